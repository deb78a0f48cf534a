"""Least squares from exact moments, at any rank.

‖Ax - b‖ is least when the residual is perpendicular to every column. Those are the normal
equations Gx = c, with G = AᵀA and c = Aᵀb. They have one solution on a *basis* of independent
columns, the basic solution. `minimum_norm` turns that into the shortest of all.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property

from ...arithmetic import Arithmetic
from ...arithmetic.scaled import Scaled
from ...arithmetic.vectors import others
from ...exact import dispatch
from ..columns import Columns
from ..gram import Gram
from ..noise import Noise
from ..refinement import Solver, Test, rounds_alike, solutions
from .factor import ExactBasis, GramFactor
from .inverse import ExactInverse, FixedPointInverse, Inverse
from .minimum_norm import Given, Image, MinimumNorm, smaller_subspace
from .rank import Relations, factor_basis, relation


class NormalEquations:
    """Gx = c. Without `noise` the data are exact, and only exact dependence counts.

    `relations` that were found earlier are taken as they stand.
    """

    def __init__(
        self,
        G: Gram,
        arithmetic: Arithmetic,
        noise: Noise | None = None,
        relations: Relations | None = None,
    ) -> None:
        self.G, self.arithmetic = G, arithmetic
        self._basic: GramFactor | ExactBasis
        if noise or relations or not arithmetic.exact:
            undecided = G.without(relations) if relations else G
            self._basic, found = factor_basis(undecided, arithmetic.bits, noise)
            self.relations = relations or found
            self.basis = sorted(self._basic.order.columns)
        else:
            self.basis = dispatch.independent_columns(G.dense())
        if arithmetic.exact:
            self._basic = ExactBasis(G, self.basis)
        self.rank = len(self.basis)

    def solve(self, rhs: Sequence[Scaled], test: Test = rounds_alike) -> list[Scaled]:
        """For each c, the solution of least norm, so accurate that it rounds correctly."""
        solver = self._basic if self.rank == len(self.G.rows) else self._shortest(self._basic)
        return solutions(solver, rhs, self.arithmetic, test)

    def basic_solutions(self, rhs: Sequence[Scaled], test: Test = rounds_alike) -> list[Scaled]:
        """Likewise, but with zeros for the dependent columns."""
        return solutions(self._basic, rhs, self.arithmetic, test)

    def minimum_norm(self, vectors: Sequence[Scaled]) -> list[Scaled]:
        """For each z, the shortest x with Ax = Az."""
        return solutions(self._shortest(Given()), vectors, self.arithmetic)

    def exact_minimum_norm(self, vectors: Sequence[Scaled]) -> list[Scaled] | None:
        """The same with no rounding, unless that is out of reach."""
        return self._shortest(Given()).exactly(vectors)

    def image(self, M: Columns) -> Solver:
        """The map from c to M times its basic solution."""
        return Image(M, self._basic)

    def _shortest(self, solver: Solver) -> Solver:
        N, is_null_space = smaller_subspace(self.relations, len(self.G.rows))
        projection = NormalEquations(N.gram(), self.arithmetic).image(N)
        return MinimumNorm(solver, self.relations, N, projection, is_null_space)

    @cached_property
    def relations(self) -> Relations:
        """In rounded numbers they come with the basis. In exact ones they cost a solve each."""
        dependent = others(self.basis, len(self.G.rows))
        fits = self.basic_solutions(list(map(self.G.column, dependent)))
        return {k: relation(k, range(len(x.ints)), x.reduced()) for k, x in zip(dependent, fits)}

    @cached_property
    def inverse(self) -> Inverse:
        if isinstance(self._basic, GramFactor):
            return FixedPointInverse(self._basic)
        return ExactInverse(self.G, self.basis)
