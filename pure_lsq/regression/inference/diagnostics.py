"""Figures for each row, from a second pass over the data.

The leverage h = w·vᵀ(XᵀWX)⁻¹v is how far a row pulls its own fitted value. A residual e has the
variance σ²(1 - h)/w, and leaving its row out would lower rss by the share u = w·e²/((1 - h)·rss).
Every measure of a row's oddness and influence follows from h and u, with no refitting.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from fractions import Fraction
from functools import cached_property
from operator import mul

from ...arithmetic import Number, Vector
from ...arithmetic.scaled import Scaled, scaled
from ...arithmetic.vectors import dot
from ...errors import InputError
from ...tables.sources import Part
from ..estimation.estimate import Estimate
from ..estimation.points import Points
from ..summing.observations import Observations
from .uncertainty import fine_root

BY_ROW = (
    "fitted",
    "residuals",
    "leverage",
    "standardized_residuals",
    "studentized_residuals",
    "cooks_distance",
)


def second_pass(estimate: Estimate, replay: Iterable[Part] | None) -> Iterator[RowFigures]:
    if replay is None:
        raise InputError(
            "this needs the rows, but Moments, saved fits and keep_rows=False keep only their sums"
        )
    model = estimate.model._replace(arithmetic=estimate.arithmetic, refuse_missing=False)
    for part in replay:
        seen = Observations(model, part.load(), model.terms, estimate.design.levels)
        if seen.rows:
            yield RowFigures(estimate, seen)


class RowFigures:
    """The figures of one batch of rows."""

    def __init__(self, estimate: Estimate, seen: Observations) -> None:
        self.estimate, self.arithmetic, self.seen = estimate, estimate.arithmetic, seen
        self.rows, self.points = seen.rows, Points.of(estimate, seen)
        self.weights = seen.weights or Scaled([1] * len(seen.rows), 1)

    @cached_property
    def exact_fitted(self) -> Scaled:
        """Without the offset."""
        if not self.estimate.rss:  # a perfect fit has no residuals but rounding noise
            return self.seen.values[-1]
        return Scaled(self.points.values(), self.points.value_denominator)

    def _weighted(self, values: Iterable[int]) -> list[int]:
        return list(map(mul, self.weights.ints, values) if self.seen.weights else values)

    @cached_property
    def _residuals_and_squares(self) -> tuple[Scaled, Scaled]:
        """e and w·e², which are 0 where they are only the rounding of the solution."""
        e, d = self.seen.values[-1].plus(self.exact_fitted, -1)
        squares, unit = self._weighted(map(mul, e, e)), d * d * self.weights.denominator
        least = self.estimate.negligible(self.estimate.rss * unit)
        for i in [i for i, square in enumerate(squares) if square < least]:
            e[i] = squares[i] = 0
        return Scaled(e, d), Scaled(squares, unit)

    @property
    def exact_residuals(self) -> Scaled:
        return self._residuals_and_squares[0]

    @cached_property
    def exact_leverage(self) -> Scaled:
        h = self._weighted(self.points.variances)
        one = self.points.variance_denominator * self.weights.denominator
        nearly_one = one - self.estimate.negligible(one << self.arithmetic.bits - 12)
        return Scaled([one if v > nearly_one else v for v in h], one)

    @cached_property
    def _shares(self) -> tuple[list[int], list[int]]:
        """The numerators and denominators of u."""
        (squares, unit), (h, one) = self._residuals_and_squares[1], self.exact_leverage
        top, bottom = one * self.estimate.rss.denominator, unit * self.estimate.rss.numerator
        return [square * top for square in squares], [(one - v) * bottom for v in h]

    def _with_signs(self, sizes: Iterable[Number]) -> Vector:
        return [
            size and (-size if e < 0 else size) for size, e in zip(sizes, self.exact_residuals.ints)
        ]

    @property
    def fitted(self) -> Vector:
        return self.arithmetic.vector(self.points.with_offset(self.exact_fitted))

    @property
    def residuals(self) -> Vector:
        return self.arithmetic.vector(self.exact_residuals)

    @property
    def leverage(self) -> Vector:
        return self.arithmetic.vector(self.exact_leverage)

    @property
    def standardized_residuals(self) -> Vector:
        root, df = self.arithmetic.root, self.estimate.df
        return self._with_signs(
            root(df * top, bottom) if bottom else None for top, bottom in zip(*self._shares)
        )

    @property
    def studentized_residuals(self) -> Vector:
        """With σ estimated from the other rows. Undefined if those fit perfectly."""
        root, df, bits = self.arithmetic.root, self.estimate.df, self.arithmetic.bits + 40
        return self._with_signs(
            root((df - 1) * top, bottom - top)
            if df > 1 and bottom and bottom - top > bottom >> bits
            else None
            for top, bottom in zip(*self._shares)
        )

    @property
    def cooks_distance(self) -> Vector:
        (h, one), df, rank = self.exact_leverage, self.estimate.df, self.estimate.rank
        ratio = self.arithmetic.ratio
        return [
            ratio(top * (df * v), bottom * (rank * (one - v))) if bottom and rank else None
            for top, bottom, v in zip(*self._shares, h)
        ]


def durbin_watson(estimate: Estimate, batches: Iterable[RowFigures]) -> Number:
    """Σ(eᵢ - eᵢ₋₁)² / Σeᵢ², for weighted residuals: near 2 if neighbours are uncorrelated."""
    total, last = Fraction(0), None
    for batch in batches:
        e, d = batch.exact_residuals
        if batch.seen.weights:
            roots = scaled([fine_root(w, estimate.arithmetic) for w in batch.weights.fractions()])
            e, d = [a * b for a, b in zip(e, roots.ints)], d * roots.denominator
        steps = [b - a for a, b in zip(e, e[1:])]
        total += Fraction(dot(steps, steps), d * d)
        total += 0 if last is None else (Fraction(e[0], d) - last) ** 2
        last = Fraction(e[-1], d)
    arithmetic = estimate.arithmetic.irrational if estimate.model.weights else estimate.arithmetic
    return arithmetic.nearest(total / estimate.rss) if estimate.rss else None
