"""Calibration: the x at which the fitted curve takes a newly read value.

Near that x the curve is a line of slope m. An error in the reading, or in the fitted curve, then
moves x by that error over m. So var(x) = (var(reading) + var(curve at x)) / m²: the delta method.
"""

from __future__ import annotations

from collections.abc import Callable
from fractions import Fraction
from functools import cached_property
from typing import Any, NamedTuple

from ...arithmetic import Number
from ...arithmetic.scaled import scaled
from ...errors import ConvergenceError, InputError
from ...report.numbers import show
from .predictor import Precision, Predictor
from .readings import Readings

_GRID = 256  # intervals of the data's range, on which the slope must keep its sign


class Calibration(NamedTuple):
    x: Number
    stderr: Number
    low: Number
    high: Number
    extrapolated: bool  # whether x lies outside the data


class Trend(NamedTuple):
    direction: int  # 1 if the curve rises, and -1 if it falls
    slope: Fraction  # if it is straight; otherwise 0
    heights: list[Fraction]  # on the grid


class Curve:
    """η as a function of a lone numeric predictor. Outside its domain, InputError is raised."""

    def __init__(self, predictor: Predictor) -> None:
        if not predictor.ends:
            raise InputError("invert needs a model with one predictor, which must be numeric")
        self.predictor, (self.low, self.high) = predictor, predictor.ends

    def at(self, x: Fraction) -> Fraction:
        return self.predictor.along(scaled([x])).fitted().fractions()[0]

    def slope(self, x: Fraction) -> Fraction:
        return self.predictor.slopes(scaled([x])).fractions()[0]

    def unscaled_variance(self, x: Fraction) -> Fraction | None:
        """The variance of η over σ², or None where the data do not determine it."""
        points = self.predictor.along(scaled([x]))
        return points.unscaled_variances().fractions()[0] if points.undetermined() is None else None

    @cached_property
    def trend(self) -> Trend:
        """Found once, since it takes far longer than inverting a reading does."""
        grid = [self.low + (self.high - self.low) * i / _GRID for i in range(_GRID + 1)]
        try:
            slopes = self.predictor.slopes(scaled(grid[1:-1]))
            heights = self.predictor.along(scaled(grid)).fitted()
        except InputError:
            raise InputError("the fitted curve has a gap within the range of the data") from None
        changes = slopes.ints + [b - a for a, b in zip(heights.ints, heights.ints[1:])]
        if not any(changes) or min(changes) < 0 < max(changes):
            raise InputError(
                "the fitted curve is not monotonic over the data, so a reading has no single x"
            )
        slope = Fraction(slopes.ints[0] * (len(set(slopes.ints)) == 1), slopes.denominator)
        return Trend(1 if max(changes) > 0 else -1, slope, heights.fractions())


def invert(curve: Curve, readings: Readings, given: Precision, level: Any) -> Calibration:
    predictor, eta = curve.predictor, readings.mean_response
    uncertainty, link = predictor.uncertainty, predictor.link
    x, slope, unscaled, is_exact = _solve(curve, eta)
    precision, variance = readings.precision(given, x), None
    (of_one,) = predictor.reading_variances(precision, 1)
    if uncertainty.error_variance is not None:
        if predictor.model.absolute or precision.sigma is not None:
            (of_one,) = link.carried_to_eta([of_one], scaled([eta]))
        readings.require_replicates(of_one)
        of_mean = of_one / len(readings.responses)
        variance = (uncertainty.error_variance * unscaled + of_mean) / slope**2
    value = (link.arithmetic if is_exact else link.arithmetic.irrational).nearest(x)
    ends = uncertainty.interval(x, variance, level)
    return Calibration(value, uncertainty.root(variance), *ends, not curve.low <= x <= curve.high)


def _solve(curve: Curve, y: Fraction) -> tuple[Fraction, Fraction, Fraction, bool]:
    """The x at which the fit is y, the slope and the variance over σ² there, and if x is exact."""
    direction, line_slope, heights = curve.trend
    is_line = bool(line_slope)
    if is_line:
        x = curve.low + (y - heights[0]) / line_slope
    if not is_line or curve.at(x) != y:
        is_line = False
        x = _root(lambda t: direction * (curve.at(t) - y), *_bracket(curve, y, direction), curve)
    variance, slope = curve.unscaled_variance(x), line_slope if is_line else curve.slope(x)
    size = abs(y) + abs(slope * x) + abs(heights[-1] - heights[0])
    if not is_line and abs(curve.at(x) - y) > size / 2**30:
        raise InputError(f"the fitted curve jumps past {show(y, 7)}, so no x gives that reading")
    if not slope or variance is None:
        raise InputError(f"the data do not determine the x at which the fit is {show(y, 7)}")
    return x, slope, variance, is_line


def _bracket(curve: Curve, y: Fraction, direction: int) -> tuple[Fraction, Fraction]:
    """Two x with y between their values, going past the data while the curve is monotonic."""
    below, above = (direction * (curve.at(x) - y) for x in (curve.low, curve.high))
    if below <= 0 <= above:
        return curve.low, curve.high
    here, way = (curve.low, -1) if below > 0 else (curve.high, 1)
    step = way * (curve.high - curve.low) / 16
    for _ in range(200):
        try:
            rises = direction * way * (curve.at(here + step) - curve.at(here)) > 0
            onward = rises and direction * curve.slope(here + step) > 0
        except InputError:  # outside the curve's domain
            onward = False
        if onward and direction * way * (curve.at(here + step) - y) >= 0:
            return min(here, here + step), max(here, here + step)
        here, step = (here + step, 2 * step) if onward else (here, step / 4)
    raise InputError(f"the fitted curve does not reach {show(y, 7)} while it is monotonic")


def _root(
    excess: Callable[[Fraction], Fraction], low: Fraction, high: Fraction, curve: Curve
) -> Fraction:
    """The root of a rising function, by false position with halving of the stale end."""
    bits = curve.predictor.link.arithmetic.bits + 10
    floor = (high - low) / 4**bits
    ends, values, last = [low, high], [excess(low), excess(high)], None
    for step in range(8 * bits):
        width = ends[1] - ends[0]
        if not all(values):
            return ends[values.index(Fraction(0))]
        if width <= max(abs(ends[0]) / 2**bits, floor):
            return ends[0] + width / 2
        share = values[0] / (values[0] - values[1]) if step % 3 else Fraction(1, 2)
        x = ends[0] + width * Fraction(min(max(int(share * 2**40), 1), 2**40 - 1), 2**40)
        value = excess(x)
        side = int(value > 0)
        values[1 - side] /= 2 if side == last else 1
        ends[side], values[side], last = x, value, side
    raise ConvergenceError("the search for x did not converge", ends)
