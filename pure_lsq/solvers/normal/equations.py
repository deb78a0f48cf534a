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
from ..gram import Gram
from ..noise import Noise
from ..refinement import Solver, Test, rounds_alike, solutions
from .factor import ExactBasis, GramFactor
from .inverse import ExactInverse, FixedPointInverse, Inverse
from .minimum_norm import Given, MinimumNorm
from .rank import Relations, factor_basis, relation


class NormalEquations:
    """Gx = c. Without `noise` the data are exact, and only exact dependence counts.

    `relations` that were found earlier are taken as they stand.
    """

    basic: Solver  # from each c to its basic solution

    def __init__(
        self,
        G: Gram,
        arithmetic: Arithmetic,
        noise: Noise | None = None,
        relations: Relations | None = None,
    ) -> None:
        self.G, self.arithmetic = G, arithmetic
        if noise or relations or not arithmetic.exact:
            undecided = G.without(relations) if relations else G
            self.basic, found = factor_basis(undecided, arithmetic.bits, noise)
            self.relations = relations or found
            self.basis = sorted(self.basic.order.columns)
        else:
            self.basis = dispatch.independent_columns(G.dense())
        if arithmetic.exact:
            self.basic = ExactBasis(G, self.basis)
        self.rank = len(self.basis)

    def solve(self, rhs: Sequence[Scaled], test: Test = rounds_alike) -> list[Scaled]:
        """For each c, the solution of least norm, so accurate that it rounds correctly."""
        is_unique = self.rank == len(self.G.rows) or not self.relations
        solver = self.basic if is_unique else self.shortest(self.basic)
        return solutions(solver, rhs, self.arithmetic, test)

    def basic_solutions(self, rhs: Sequence[Scaled], test: Test = rounds_alike) -> list[Scaled]:
        """Likewise, but with zeros for the dependent columns."""
        return solutions(self.basic, rhs, self.arithmetic, test)

    def minimum_norm(self, vectors: Sequence[Scaled]) -> list[Scaled]:
        """For each z, the shortest x with Ax = Az."""
        return solutions(self.shortest(Given()), vectors, self.arithmetic)

    def shortest(self, solver: Solver) -> Solver:
        """The solver that gives the shortest x with the same Ax as this one's."""
        return MinimumNorm(solver, self.relations, len(self.G.rows), self.arithmetic)

    @cached_property
    def relations(self) -> Relations:
        """In rounded numbers they come with the basis. In exact ones they cost a solve each."""
        dependent = others(self.basis, len(self.G.rows))
        fits = self.basic_solutions(list(map(self.G.column, dependent)))
        return {k: relation(k, range(len(x.ints)), x.reduced()) for k, x in zip(dependent, fits)}

    @cached_property
    def inverse(self) -> Inverse:
        if isinstance(self.basic, GramFactor):
            return FixedPointInverse(self.basic)
        return ExactInverse(self.G, self.basis)
