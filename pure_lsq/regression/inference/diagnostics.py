"""Figures for each row, from a second pass over the data.

The leverage h = w·vᵀ(XᵀWX)⁻¹v is how far a row pulls its own fitted value. A residual e has the
variance σ²(1 - h)/w, and leaving its row out would lower rss by the share u = w·e²/((1 - h)·rss).
Every measure of a row's oddness and influence follows from h and u, with no refitting.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from fractions import Fraction
from functools import cached_property
from operator import mul, sub

from ...arithmetic import Arithmetic, Number, Vector
from ...arithmetic.scaled import Scaled, common_scale, scaled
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

    @cached_property
    def exact_residuals(self) -> Scaled:
        (y, fitted), d = common_scale([self.seen.values[-1], self.exact_fitted])
        w, unit = self.weights
        least = self.estimate.trace(self.estimate.rss * d * d * unit)
        return Scaled([e if e * e * wi >= least else 0 for e, wi in zip(map(sub, y, fitted), w)], d)

    @cached_property
    def exact_leverage(self) -> Scaled:
        one = self.points.variance_denominator * self.weights.denominator
        nearly_one = one - self.estimate.trace(one << self.arithmetic.bits - 12)
        h = map(mul, self.weights.ints, self.points.variances)
        return Scaled([one if v > nearly_one else v for v in h], one)

    @cached_property
    def _shares(self) -> list[tuple[int, int, int]]:
        """For each row, the sign of its residual, and the numerator and denominator of u."""
        (e, d), (h, one), (w, unit), rss = (
            self.exact_residuals,
            self.exact_leverage,
            self.weights,
            self.estimate.rss,
        )
        top, bottom = one * rss.denominator, d * d * unit * rss.numerator
        if not self.arithmetic.exact:
            top, bottom = _shortened(top, bottom, self.arithmetic)
        return [
            (-1 if ei < 0 else 1, wi * ei * ei * top, (one - hi) * bottom)
            for ei, hi, wi in zip(e, h, w)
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
        return [
            sign * root(df * top, bottom) if bottom else None for sign, top, bottom in self._shares
        ]

    @property
    def studentized_residuals(self) -> Vector:
        """With σ estimated from the other rows. Undefined if those fit perfectly."""
        root, df, bits = self.arithmetic.root, self.estimate.df, self.arithmetic.bits + 40
        return [
            sign * root((df - 1) * top, bottom - top)
            if df > 1 and bottom and bottom - top > bottom >> bits
            else None
            for sign, top, bottom in self._shares
        ]

    @property
    def cooks_distance(self) -> Vector:
        (h, one), df, rank = self.exact_leverage, self.estimate.df, self.estimate.rank
        return [
            self.arithmetic.ratio(df * top * hi, bottom * (one - hi) * rank)
            if bottom and rank
            else None
            for (_, top, bottom), hi in zip(self._shares, h)
        ]


def _shortened(top: int, bottom: int, arithmetic: Arithmetic) -> tuple[int, int]:
    """A ratio without the bits that could not show, even after a subtraction."""
    spare = max(0, min(top.bit_length(), bottom.bit_length()) - 2 * arithmetic.bits - 40)
    return top >> spare, bottom >> spare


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


def variance_inflation(estimate: Estimate) -> dict[str, Number]:
    """For each term, how many times its variance exceeds what it would be beside no other term."""
    design = estimate.design
    return {
        name: None
        if j in estimate.unidentified or estimate.model.constraints
        else estimate.arithmetic.figure(_unshared(estimate, j) * estimate.inverse_entry(j, j))
        for j, name in enumerate(design.names)
        if design.columns[j].term or design.columns[j].levels
    }


def _unshared(estimate: Estimate, j: int) -> Fraction:
    """Column j's sum of squares about its mean, unless it helps to make up the constant."""
    is_part = not estimate.model.formula.intercept and j in estimate.constant_columns
    return estimate.product(j, j) if is_part else estimate.spread(j)
