"""An estimate whose coefficients must satisfy linear equations."""

from __future__ import annotations

from fractions import Fraction
from functools import cached_property

from ...arithmetic.scaled import scaled
from ...arithmetic.vectors import scatter
from ...formula.linear import CONSTANT, equations
from ...solvers.constrained.substitution import ConstrainedEquations, Substitution
from ...solvers.gram import Combination, Gram
from ...solvers.noise import Noise
from ...solvers.normal.equations import NormalEquations
from ...solvers.normal.rank import Relations
from .estimate import Estimate
from .noise import RegressionNoise


class ConstrainedEstimate(Estimate):
    """The `basis` holds only coefficients that are free, and `rank` counts those."""

    def _equations(
        self, G: Gram, noise: Noise | None, relations: Relations | None
    ) -> NormalEquations:
        solved = equations(self.model.constraints, self.design.names)
        values = [-form.get(CONSTANT, 0) for form in solved.values()]
        x0 = scaled(scatter(values, solved, self.design.width))
        return ConstrainedEquations(G, self.arithmetic, noise, relations, Substitution(solved, x0))

    def _is_noise(self, v: Combination, misfit: Fraction, columns: list[int]) -> bool:
        """A better fit might break the constraints, so the residual is judged as it stands."""
        if self.arithmetic.exact and not self.sums.rounded_in:
            return not misfit
        every = range(len(self.G.rows))
        return RegressionNoise(self.design, self.sums, self.arithmetic, every).explains(v)

    @cached_property
    def spans_constant(self) -> bool:
        if self._given or self.model.formula.intercept:
            return super().spans_constant
        baselines = {leaf.name: levels[0] for leaf, levels in self.design.levels.items()}
        return Estimate(self.model, self.sums, self.arithmetic, baselines).spans_constant
