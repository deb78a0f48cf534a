"""Predictions with their intervals, a batch at a time.

The interval is v·b ± t·s, where s² is the variance of the fit plus that of a new reading. Fractions
would spend most of their time on gcds, so here s is an integer over a power of two.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from fractions import Fraction
from functools import partial
from math import inf, isqrt
from typing import NamedTuple

from ...arithmetic import Arithmetic, Number
from ...arithmetic.numbers import Exact
from ...arithmetic.scaled import Scaled
from ...errors import RangeError


class Prediction(NamedTuple):
    fit: Number
    low: Number
    high: Number
    stderr: Number  # of the mean, or for a prediction interval, of a new reading


def shortened(top: int, bottom: int, arithmetic: Arithmetic) -> tuple[int, int]:
    """A ratio without the bits that could not show, even after a subtraction."""
    spare = max(0, min(top.bit_length(), bottom.bit_length()) - 2 * arithmetic.bits - 40)
    return top >> spare, bottom >> spare


def predictions(
    fitted: Scaled,
    spreads: Scaled,
    unit: Fraction,
    readings: Iterable[Exact],
    t: Fraction,
    arithmetic: Arithmetic,
) -> Iterator[Prediction]:
    """The fit's variances are `spreads` times `unit`. `readings` are what new readings add."""
    d, bits, (t_top, t_bottom) = fitted.denominator, 2 * arithmetic.bits + 20, t.as_integer_ratio()
    figure = partial(_figure, arithmetic.irrational)
    above, below = shortened(unit.numerator, unit.denominator * spreads.denominator, arithmetic)
    last, (extra, over) = None, (0, 1)
    for value, spread, reading in zip(fitted.ints, spreads.ints, readings):
        if reading is not last:
            last, (extra, over) = reading, shortened(*reading.as_integer_ratio(), arithmetic)
        top, bottom = shortened(spread * above, below, arithmetic)
        top, bottom = top * over + extra * bottom, bottom * over
        shift = max(0, bits - (top.bit_length() - bottom.bit_length()) // 2)
        s = isqrt((top << 2 * shift) // bottom)
        centre, margin, scale = value * t_bottom << shift, s * t_top * d, d * t_bottom << shift
        ends = figure(centre - margin, scale), figure(centre + margin, scale)
        yield Prediction(arithmetic.ratio(value, d), *ends, figure(s, 1 << shift))


def _figure(arithmetic: Arithmetic, top: int, bottom: int) -> Number:
    try:
        return arithmetic.ratio(top, bottom)
    except RangeError:
        return inf if top > 0 else -inf
