"""The least-squares solution of a regression, and its rank.

The rank rule is the matrices': a column is dependent when the others give it to within rounding.
But the entries of X are not rounded one by one. It is the *data* that were rounded, and t, t² and
t³ move together when t moves. Call t, or log(x), an *atom*: the columns are products of their
powers. If an atom t changes by a small fraction ε, a combination Σ cⱼ·Xⱼ changes by ε·Σ kⱼcⱼ·Xⱼ,
where kⱼ is the power of t in column j. The Gram matrix gives the size of that. For a cubic in Unix
timestamps it is far below what the cubic term adds, so the rank is 4.

The same test says whether the columns span a constant, and whether the fit is perfect.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from fractions import Fraction
from functools import cached_property
from typing import Any

from ..arithmetic import FLOAT, Arithmetic
from ..arithmetic.numbers import Exact
from ..arithmetic.scaled import IntRows, Scaled
from ..arithmetic.vectors import block, dot, pick, scatter
from ..linalg import integer
from ..linalg.fixed_point import GUARD
from ..linalg.gram_inverse import ExactInverse, squared_distance, times
from ..linalg.normal_equations import NormalEquations, solve_with
from .design import Design
from .expressions import Node, is_irrational
from .observations import Model
from .sums import Sums


class Estimate:
    """Everything here is a fraction. Rounding for the user comes last, and once."""

    def __init__(
        self, model: Model, sums: Sums, arithmetic: Arithmetic, baselines: Mapping[str, Any]
    ) -> None:
        self.model, self.sums, self.arithmetic = model, sums, arithmetic
        self.design = design = Design(model, sums, baselines)
        self.G, self.scale = design.gram(sums)
        self.powers = list(map(design.powers, range(len(self.G))))
        self.tolerances = {atom: t for atom in sums.inexact if (t := self.tolerance(atom))}
        self.equations = self._independent_equations()
        self.basis, self.inverse = self.equations.basis, self.equations.inverse
        self.rank, self.df = len(self.basis), sums.n - len(self.basis)
        basic, self.rss = self._project(design.response)
        self.basic = Scaled(scatter(basic.ints, self.basis, design.width), basic.denominator)
        self.coef = self.basic
        if self.equations.dependent:
            (self.coef,) = self.equations.solutions([Scaled(self.G[design.response], 1)])

    def tolerance(self, atom: Node) -> Fraction:
        """The relative error that rounding may have left in this atom."""
        return (
            FLOAT if self.arithmetic.exact and is_irrational(atom) else self.arithmetic
        ).tolerance

    def _independent_equations(self) -> NormalEquations:
        G = block(self.G, range(self.design.width))
        basis = integer.independent_columns(G) if G else []
        while True:
            equations = NormalEquations(G, basis, self.arithmetic)
            if (k := self._nearly_dependent(equations)) is None:
                return equations
            basis = basis[:k] + basis[k + 1 :]

    def _nearly_dependent(self, equations: NormalEquations) -> int | None:
        """The place in the basis of a column that the others give to within rounding."""
        inverse, basis = equations.inverse, equations.basis
        worst = max(self.tolerances.values(), default=0) * max(sum(p.values()) for p in self.powers)
        if not worst or inverse.inflation * (2 * worst * len(basis)) ** 2 < 1:
            return None
        for k, w in enumerate(inverse.W):
            if inverse.length(k) <= self._noise(w, basis):
                # Drop the latest column that plays a large part, so that the rest stay well apart.
                parts = [c * c * inverse.G[j][j] for j, c in enumerate(w)]
                return max(j for j, part in enumerate(parts) if part << 20 >= max(parts))
        return None

    def _noise(self, weights: Sequence[int], columns: Sequence[int]) -> Fraction:
        """How far, squared, the rounding of the data could move this combination of columns."""
        moves: dict[Node, dict[int, int]] = {}
        for j, weight in zip(columns, weights):
            for atom, power in self.powers[j].items():
                moves.setdefault(atom, {})[j] = power * weight
        total = Fraction(0)
        for atom in moves.keys() & self.tolerances.keys():
            move = list(moves[atom].values())
            size = dot(move, times(block(self.G, list(moves[atom])), move))
            total += (2 * self.tolerances[atom]) ** 2 * size
        return total

    def _project(self, j: int) -> tuple[Scaled, Fraction]:
        """Column j fitted on the basis, and its squared residual, which is 0 if it is noise."""
        c, square = Scaled(pick(self.G[j], self.basis), 1), self.G[j][j]
        (x,) = solve_with(self.inverse, [c])
        misfit = squared_distance(self.inverse.G, c.ints, square, x)
        noise = self._noise([-x.denominator, *x.ints], [j, *self.basis]) / x.denominator**2
        if self.df == 0 or misfit <= noise:
            return x, Fraction(0)
        if misfit * 4 ** (self.arithmetic.bits + 20) < square:  # too small for x to resolve
            (x,) = solve_with(ExactInverse(self.inverse.G), [c])
            misfit = squared_distance(self.inverse.G, c.ints, square, x)
        return x, misfit / self.scale

    @cached_property
    def spans_constant(self) -> bool:
        return self.model.formula.intercept or not self._project(self.design.constant)[1]

    def spread(self, j: int) -> Fraction:
        """Column j's sum of squares: about its mean if the model spans a constant, else about 0."""
        G, one = self.G, self.design.constant
        if not self.spans_constant:
            return Fraction(G[j][j], self.scale)
        centred = G[j][j] - Fraction(G[j][one] ** 2, G[one][one])
        return Fraction(0) if centred <= self._noise([1], [j]) else centred / self.scale

    @cached_property
    def unidentified(self) -> set[int]:
        """The columns that take part in a dependency, so that the data cannot tell their effect."""
        relations = self.equations.relations
        return {
            *relations,
            *(j for r in relations.values() for j, w in zip(self.basis, r.ints) if w),
        }

    @cached_property
    def _place_in_basis(self) -> dict[int, int]:
        return {j: k for k, j in enumerate(self.basis)}

    def inverse_block(self, columns: Sequence[int]) -> IntRows:
        """A block of (XᵀWX)⁻¹, over `inverse.denominator`. A dependent column has zeros."""
        places = list(map(self._place_in_basis.get, columns))
        entry, scale = self.inverse.entry, self.scale
        return [
            [0 if i is None or j is None else scale * entry(i, j) for j in places] for i in places
        ]

    def inverse_entry(self, i: int, j: int) -> Fraction:
        i, j, entry = self._place_in_basis[i], self._place_in_basis[j], self.inverse.entry
        is_trace = i != j and self.is_trace(entry(i, j) ** 2, entry(i, i) * entry(j, j))
        return Fraction(0 if is_trace else self.scale * entry(i, j), self.inverse.denominator)

    def is_trace(self, square: Exact, beside: Exact) -> bool:
        """Is this so small beside that, that it is only the rounded inverse's way of saying 0?"""
        is_rounded = not isinstance(self.inverse, ExactInverse)
        return is_rounded and square * 4 ** (self.arithmetic.bits + GUARD - 10) < beside
