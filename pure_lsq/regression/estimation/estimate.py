"""The least-squares solution of a regression, and its rank.

One test, that of `noise`, decides which terms depend on the others, whether they span a constant,
and whether the fit is perfect.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from fractions import Fraction
from functools import cached_property, partial
from typing import Any, NamedTuple

from ...arithmetic import Arithmetic
from ...arithmetic.numbers import Exact
from ...arithmetic.scaled import Scaled
from ...arithmetic.vectors import sparse_combination
from ...solvers.gram import Combination, Gram
from ...solvers.noise import SLACK_BITS, Noise
from ...solvers.normal.equations import NormalEquations
from ...solvers.normal.inverse import Inverse
from ...solvers.normal.rank import Relations, factor_basis
from ...solvers.refinement import Enclosure, rounds_alike
from ..summing.model import Model
from ..summing.sums import Sums
from .design import Design
from .noise import RegressionNoise
from .sandwich import Meat, Sandwich

_SPARE_BITS = 20  # by which the residual is known better than the arithmetic can show


class Decision(NamedTuple):
    """The Gram matrix, and all that was judged against noise. These give the estimate again."""

    G: Gram
    relations: Relations
    is_perfect: bool
    spans_constant: bool
    is_constant: bool  # the response


class Estimate:
    """Everything here is a fraction. Rounding for the user comes last, and once.

    `G` is the Gram matrix of [X 1 y]. `coef` is the solution of least norm, and `basic` the one
    that is zero outside the `basis`. `inverse` is (XᵀWX)⁻¹ on the basis.
    """

    meat: Meat | None = None  # for robust errors
    sandwich: Sandwich | None = None

    def __init__(
        self,
        model: Model,
        sums: Sums,
        arithmetic: Arithmetic,
        baselines: Mapping[str, Any],
        decision: Decision | None = None,
    ) -> None:
        self.model, self.sums, self.arithmetic, self._given = model, sums, arithmetic, decision
        self.design = design = Design(model, sums, baselines)
        self.G, terms = decision.G if decision else design.gram(sums.products), range(design.width)
        if decision:
            self.equations = self._equations(self.G.restricted(terms), None, decision.relations)
        else:
            self.equations = self.equations_of(terms)
        self.basis = self.equations.basis
        self.rank, self.df = len(self.basis), sums.n - len(self.basis)
        self.basic, self.rss = self._fit(design.response, decision and decision.is_perfect)
        self.coef = self.basic
        if self.rank < design.width:
            (self.coef,) = self.equations.solve([self.moments(design.response)])

    def equations_of(self, columns: Sequence[int]) -> NormalEquations:
        """The normal equations of these columns, with their rank decided.

        Rescaling rows changes no dependency, so the rank is decided on rows of like size. Otherwise
        the rounding error of one heavy row could outweigh a whole column of light ones.
        """
        G, noise = self.G.restricted(columns), self.noise(columns)
        if noise and (even := noise.equilibrated()):
            return self._equations(G, None, self._equations(even, noise, None).relations)
        return self._equations(G, noise, None)

    def _equations(
        self, G: Gram, noise: Noise | None, relations: Relations | None
    ) -> NormalEquations:
        return NormalEquations(G, self.arithmetic, noise, relations)

    def with_meat(self, meat: Meat) -> Estimate:
        """The same estimate, with robust errors."""
        from copy import copy

        twin = copy(self)
        twin.meat = meat
        twin.sandwich = Sandwich(self.inverse, meat, self.rss / self.df, self.least)
        return twin

    @property
    def df_test(self) -> int:
        """The degrees of freedom of t, and those below in F."""
        return self.meat.clusters - 1 if self.meat and self.meat.clusters else self.df

    def product(self, i: int, j: int) -> Fraction:
        """Σ w·u·v for two columns of [X 1 y]."""
        return Fraction(self.G.rows[i].get(j, 0), self.G.denominator)

    def moments(self, j: int) -> Scaled:
        """XᵀW times column j of [X 1 y]."""
        ints, denominator = self.G.column(j)
        return Scaled(ints[: self.design.width], denominator)

    def noise(self, columns: Sequence[int]) -> RegressionNoise | None:
        noise = RegressionNoise(self.design, self.sums, self.arithmetic, columns)
        return noise if any(bits is not None for bits in noise.known) else None

    def _fit(self, j: int, is_perfect: bool | None) -> tuple[Scaled, Fraction]:
        """Column j fitted on the basis, and its squared residual, which is 0 if it is noise."""
        square = self.G.rows[j].get(j, 0)
        x, v, misfit = self._solve(j, Fraction(square))
        if is_perfect is None:
            is_perfect = not self.df or not misfit or self._is_noise(v, misfit, [*self.basis, j])
        if is_perfect:
            return x, Fraction(0)
        bound = Fraction(square)
        # x is accurate beside the bound, so a far smaller misfit needs a finer x.
        while 0 < misfit * 4**_SPARE_BITS < bound and not self.arithmetic.exact:
            bound = misfit
            x, v, misfit = self._solve(j, bound)
        return x, misfit / self.G.denominator

    def _solve(self, j: int, bound: Fraction) -> tuple[Scaled, Combination, Fraction]:
        """x; the residual as a combination; and the numerator of its square, which `bound` tops."""
        (x,) = self.equations.basic_solutions([self.moments(j)], partial(_is_fine, self.G, bound))
        v = {j: x.denominator, **{k: -weight for k, weight in enumerate(x.ints) if weight}}
        return x, v, Fraction(self.G.square(v), x.denominator**2)

    def _is_noise(self, v: Combination, misfit: Fraction, columns: list[int]) -> bool:
        """Does the last of these columns depend on the others? Its best fit to them leaves v."""
        G, noise, bits = self.G, self.noise(columns), self.arithmetic.bits
        j, place = columns[-1], {column: k for k, column in enumerate(columns)}
        moves = noise.moves({place[k]: weight for k, weight in v.items()}) if noise else []
        reach = sum(
            G.square({columns[k]: w for k, w in move.items()}) >> 2 * max(0, known - SLACK_BITS)
            for known, move in moves
        )
        # Mostly the misfit is far beyond both the error of v and the reach of the noise.
        unresolved = self.negligible(G.rows[j].get(j, 0)) + (not self.arithmetic.exact)
        if misfit > unresolved and (not moves or misfit * v[j] ** 2 > 4 * len(moves) * (reach + 1)):
            return False
        even = noise.equilibrated() if noise else None
        return bool(factor_basis(even or G.restricted(columns), bits, noise)[1])

    @cached_property
    def spans_constant(self) -> bool:
        if self._given:
            return self._given.spans_constant
        return self.model.formula.intercept or not self._fit(self.design.constant, None)[1]

    def _centred(self, j: int) -> Fraction:
        one = self.design.constant
        return self.product(j, j) - self.product(j, one) ** 2 / self.product(one, one)

    @cached_property
    def _is_constant(self) -> bool:
        if self._given:
            return self._given.is_constant
        one, y, rows = self.design.constant, self.design.response, self.G.rows
        v = {y: rows[one][one], one: -rows[one].get(y, 0)}
        return not self.rss and self._is_noise(v, self._centred(y) * self.G.denominator, [one, y])

    def total_squares(self, j: int) -> Fraction:
        """Column j's sum of squares: about its mean if the model spans a constant, else about 0."""
        if not self.spans_constant:
            return self.product(j, j)
        return Fraction(0) if j == self.design.response and self._is_constant else self._centred(j)

    @property
    def decision(self) -> Decision:
        return Decision(
            self.G, self.relations, not self.rss, self.spans_constant, self._is_constant
        )

    @property
    def relations(self) -> Relations:
        """For each dependent column, a combination of it with the basis that is 0, or noise."""
        return self.equations.relations if self.rank < self.design.width else {}

    @cached_property
    def fitted_relations(self) -> list[Combination]:
        """Each relation, less the part of its noise that the basis can fit with these weights."""
        found = []
        for v in self.relations.values():
            if self.G.square(v):
                moments = sparse_combination(self.G.rows, v)
                u, d = self.inverse.times([moments.get(j, 0) for j in range(self.design.width)])
                v = {j: v.get(j, 0) * d * self.G.denominator - uj for j, uj in enumerate(u)}
            found.append(v)
        return found

    @cached_property
    def unidentified(self) -> set[int]:
        """The columns that take part in a dependency, so that the data cannot tell their effect."""
        return {j for v in self.relations.values() for j in v}

    def inverse_entry(self, i: int, j: int) -> Fraction:
        return Fraction(self.inverse.entry(i, j), self.inverse.denominator)

    @property
    def inverse(self) -> Inverse:
        return self.equations.inverse

    @cached_property
    def constant_columns(self) -> set[int]:
        """Those that take part in the best fit to a constant."""
        one = self.design.constant
        least = self.product(one, one) / 2**self.arithmetic.bits
        shares = enumerate(self._fit(one, True)[0].fractions())
        return {j for j, share in shares if share * share * self.product(j, j) > least}

    @cached_property
    def least(self) -> Fraction:
        """The share of a square below which a rounded solution cannot tell it from 0."""
        bits = self.arithmetic.bits + _SPARE_BITS - 2
        return Fraction(0 if self.arithmetic.exact else 1, 4**bits)

    def negligible(self, square: Exact) -> int:
        """Beside this square, one below the result is only a rounded solution's way of saying 0."""
        return int(square) * self.least.numerator // self.least.denominator


def _is_fine(G: Gram, bound: Fraction, x: Enclosure, arithmetic: Arithmetic) -> bool:
    """Does x round correctly, and move the fitted values by far less than the root of `bound`?"""
    error = len(x.radii) * sum(e * e * G.rows[j].get(j, 0) for j, e in enumerate(x.radii))
    allowed = bound.numerator * x.denominator**2 >> 2 * (arithmetic.bits + 2 * _SPARE_BITS)
    return error * bound.denominator <= allowed and rounds_alike(x, arithmetic)
