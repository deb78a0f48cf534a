"""Least squares from exact moments, at any rank.

‖Ax - b‖ is least when the residual is perpendicular to every column. Those are the normal
equations Gx = c, with G = AᵀA and c = Aᵀb. They have one solution on a *basis* of independent
columns, the basic solution. `minimum_norm` turns that into the shortest of all.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property

from ..arithmetic import Arithmetic
from ..arithmetic.scaled import Scaled
from ..arithmetic.vectors import others, pick, scatter
from ..exact import dispatch
from .gram import Gram
from .gram_factor import GramFactor
from .inverse import ExactInverse, FixedPointInverse, Inverse
from .minimum_norm import Given, MinimumNorm
from .noise import Noise
from .rank import Relations, factor_basis
from .refinement import Enclosure, Enclosures, Solver, Test, refine, rounds_alike, solutions

_MOST_DENSE = 400  # unknowns of a sparse system, for an exact method, which fills in its zeros


class NormalEquations:
    """Gx = c. Without `noise` the data are exact, and only exact dependence counts."""

    def __init__(self, G: Gram, arithmetic: Arithmetic, noise: Noise | None = None) -> None:
        self.G, self.arithmetic, self._noise = G, arithmetic, noise
        self._is_exact = arithmetic.exact and noise is None
        if self._is_exact:
            self.basis = dispatch.independent_columns(G.dense())
        else:
            self.basis = sorted(self._factored[0].order.columns)
        self.rank = len(self.basis)

    def solve(self, rhs: Sequence[Scaled], test: Test = rounds_alike) -> list[Scaled]:
        """For each c, the solution of least norm, so accurate that it rounds correctly."""
        return solutions(self._shortest(self), rhs, self.arithmetic, test)

    def basic_solutions(self, rhs: Sequence[Scaled]) -> list[Scaled]:
        """Likewise, but with zeros for the dependent columns."""
        return solutions(self, rhs, self.arithmetic)

    def minimum_norm(self, vectors: Sequence[Scaled]) -> list[Scaled]:
        """For each z, the shortest x with Ax = Az."""
        return solutions(self._shortest(Given()), vectors, self.arithmetic)

    def _shortest(self, solver: Solver) -> Solver:
        if self.rank == len(self.G.rows):
            return solver
        return MinimumNorm(
            solver, self.relations, lambda G: NormalEquations(G, self.arithmetic), len(self.G.rows)
        )

    def enclosures(self, b: Scaled) -> Enclosures:
        factor, n = self._factored[0], len(self.G.rows)
        columns = factor.order.columns
        for x, radii, d in refine(factor, self._numerators(b, columns)):
            yield Enclosure(scatter(x, columns, n), scatter(radii, columns, n), d)

    def exactly(self, rhs: Sequence[Scaled]) -> list[Scaled] | None:
        if (
            self.rank > _MOST_DENSE
            and not self.arithmetic.exact
            and self._factored[0].order.sparse_count
        ):
            return None
        sides = [self._numerators(c, self.basis) for c in rhs]
        found = dispatch.solve(self.G.restricted(self.basis).dense(), [c.ints for c in sides])
        return [
            Scaled(scatter(x, self.basis, len(self.G.rows)), d * c.denominator)
            for (x, d), c in zip(found, sides)
        ]

    def _numerators(self, c: Scaled, columns: list[int]) -> Scaled:
        """The right-hand side that goes with the numerators of G."""
        scaled = [v * self.G.denominator for v in pick(c.ints, columns)]
        return Scaled(scaled, c.denominator).reduced()

    @cached_property
    def _factored(self) -> tuple[GramFactor, Relations]:
        return factor_basis(self.G, self.arithmetic.bits, self._noise)

    @cached_property
    def relations(self) -> Relations:
        if not self._is_exact:
            return self._factored[1]
        dependent = others(self.basis, len(self.G.rows))
        fits = self.basic_solutions(list(map(self.G.column, dependent)))
        return {
            k: {k: d, **{j: -weight for j, weight in enumerate(x) if weight}}
            for k, (x, d) in zip(dependent, map(Scaled.reduced, fits))
        }

    @cached_property
    def inverse(self) -> Inverse:
        if self.arithmetic.exact:
            return ExactInverse(self.G, self.basis)
        return FixedPointInverse(self._factored[0])
