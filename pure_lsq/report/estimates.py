"""Uncertain figures as text, with no more digits than their uncertainty gives meaning to.

A standard error keeps two digits, and the value and its interval end at the same decimal place:
64.5 ± 1.7. Fractions and mpmath numbers were asked for, so such a value stays whole.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from fractions import Fraction
from functools import lru_cache
from math import inf
from typing import Any, NamedTuple

from ..arithmetic import Number
from ..arithmetic.numbers import leading_digits, rational
from .document import Table
from .numbers import brief, decimal_text, show

_PLAIN_PLACES = range(-7, 4)  # powers of ten at which a number ends without needing an exponent
_DECIMALS = range(_PLAIN_PLACES.start, 0)


class Figure(NamedTuple):
    name: str
    value: Number
    stderr: Number
    low: Number
    high: Number
    t: Number = None
    p: Number = None


def to_uncertainty(value: Number, stderr: Number) -> str:
    """The value, down to the place of its standard error's second digit.

    >>> to_uncertainty(64.5288, 1.7166), to_uncertainty(1234567.0, 8e4), to_uncertainty(2.0, 0.0996)
    ('64.5', '1235000', '2.00')
    """
    if value in (None, inf, -inf) or stderr in (None, 0, inf):
        return show(value, 10)
    place = _second_place(stderr)
    if isinstance(value, float) and place in _DECIMALS and abs(value) < 1e9:  # the usual case
        text = f"{value:.{-place}f}"
        return text if float(text) else text.lstrip("-")
    count = round(rational(value) / Fraction(10) ** place)
    if isinstance(value, float) and abs(count) >= 10**17:  # a float has no more digits
        return show(value)
    is_plain = place in _PLAIN_PLACES
    return decimal_text(count, place, not is_plain) if count or is_plain else "0"


@lru_cache(maxsize=1)  # a row's figures share it
def _second_place(stderr: Number) -> int:
    exact = stderr if isinstance(stderr, float) else rational(stderr)
    return leading_digits(*exact.as_integer_ratio(), 2)[1]


def _value(value: Number, stderr: Number) -> str:
    return to_uncertainty(value, stderr) if isinstance(value, float) else show(value)


def plus_minus(value: Number, stderr: Number) -> str:
    error = "" if stderr is None else f" ± {to_uncertainty(stderr, stderr)}"
    return _value(value, stderr) + error


def p_value(p: Number) -> str:
    """A p that has underflowed is tiny, and not 0."""
    return "<1e-300" if p is not None and p < 1e-300 else show(p, 3)


def percent(level: Any) -> str:
    return f"{show(rational(level) * 100, 12)}%"


def estimate_table(
    figures: Iterable[Figure],
    level: Any,
    heads: tuple[str, str] = ("term", "estimate"),
    statistic: str | None = None,
) -> Table:
    """With a `statistic`, which is "t" or "z", the table has that and p too."""
    rows = []
    for name, value, stderr, low, high, t, p in figures:
        error, *ends = (to_uncertainty(number, stderr) for number in (stderr, low, high))
        tests = [show(t, 4), p_value(p)] if statistic else []
        rows.append([name, _value(value, stderr), error, *tests, *ends])
    tests = [statistic, "p"] if statistic else []
    ends = [f"{percent(level)} low", f"{percent(level)} high"]
    return Table([*heads, "std error", *tests, *ends], rows)


def figure_table(figures: Mapping[str, Number | str]) -> Table:
    rows = [[name, v if isinstance(v, str) else brief(v)] for name, v in figures.items()]
    return Table(["", ""], rows)
