"""Predictions with their intervals, a batch at a time.

The interval is η ± t·s, where s² is the variance of the fit plus that of a new reading. Fractions
would spend most of their time on gcds, so here every s is an integer over one power of two.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import cycle
from math import floor, isqrt
from operator import add, sub
from typing import NamedTuple

from ...arithmetic import Arithmetic, Number, Vector
from ...arithmetic.numbers import Exact
from ...arithmetic.scaled import Scaled, common_scale
from ...errors import RangeError
from .link import Link


class Prediction(NamedTuple):
    fit: Number
    low: Number
    high: Number
    stderr: Number  # of the mean, or for a prediction interval, of a new reading


def standard_errors(
    unscaled: Scaled, unit: Fraction, readings: Sequence[Exact], arithmetic: Arithmetic
) -> Scaled:
    """√(unscaled·unit + reading) for each point. A lone reading serves for all.

    Even the least has twice the arithmetic's bits, since an end of an interval may cancel.
    """
    bits, unit = 2 * arithmetic.bits + 20, unit / unscaled.denominator
    least = min(readings, default=0) or unit * min(filter(None, unscaled.ints), default=0)
    shift = max(0, bits - _log2(least) // 2)
    spare = max(0, bits - _log2(unit) - 2 * shift)  # so that the unit keeps its bits
    factor = floor(unit * (1 << 2 * shift + spare))
    extras = cycle([(r.numerator << 2 * shift) // r.denominator for r in readings])
    roots = [isqrt((v * factor >> spare) + extra) for v, extra in zip(unscaled.ints, extras)]
    return Scaled(roots, 1 << shift)


def _log2(value: Exact) -> int:
    return value.numerator.bit_length() - value.denominator.bit_length()


def predictions(etas: Scaled, errors: Scaled, t: Fraction, link: Link) -> Iterator[Prediction]:
    """In y's units, from each η and its standard error."""
    arithmetic, t_top = link.arithmetic, t.numerator
    margins = Scaled([t_top * s for s in errors.ints], t.denominator * errors.denominator)
    if link.is_identity:
        (centres, widths), d = common_scale([etas, margins])
        ends = (Scaled(list(map(op, centres, widths)), d) for op in (sub, add))
        columns = [_figures(column, arithmetic.irrational) for column in (*ends, errors)]
        return map(Prediction, arithmetic.vector(etas), *columns)
    intervals = map(link.interval, etas.fractions(), margins.fractions())
    sizes = (arithmetic.figure(abs(m) * s) for m, s in zip(link.slopes(etas), errors.fractions()))
    rows = zip(arithmetic.vector(link.y(etas)), intervals, sizes)
    return (Prediction(y, low, high, size) for y, (low, high), size in rows)


def _figures(values: Scaled, arithmetic: Arithmetic) -> Vector:
    """Those that overflow are infinite."""
    try:
        return arithmetic.vector(values)
    except RangeError:
        return list(map(arithmetic.figure, values.fractions()))
