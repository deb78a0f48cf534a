"""The working precision: the one way to more digits, and the one defence against overflow.

An algorithm never looks after its own accuracy or range. It runs in the field that it is given.
Floats are given only matrices whose sizes keep well inside their range. All others get decimals,
which have no range to leave. A caller that finds a result too rough climbs the `ladder`, and runs
the same algorithm again.
"""

from __future__ import annotations

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import starmap
from math import hypot

from .base import Arithmetic
from .decimals import decimals
from .floats import FLOAT
from .multiprecision import FLOAT_DIGITS, multiprecision
from .numbers import Rows

GUARD_DIGITS = 10  # they absorb a factorization's rounding errors
_FIRST_RUNG = 20  # more digits; with these, one step of refinement is usually enough
_MODERATE = 2.0**240  # a product of four such numbers is still a float
# Longer numbers multiply faster as the ints inside an mpf. PyPy's decimals are slow at any length.
_MOST_QUICK_DIGITS = 320 if sys.implementation.name == "cpython" else 0


def ladder(arithmetic: Arithmetic, rows: Rows) -> Iterator[Arithmetic]:
    """Ever more precise fields in which to work on this matrix: floats, then more digits."""
    if arithmetic is FLOAT and in_range(rows):
        yield FLOAT
    digits = max(arithmetic.digits or 0, FLOAT_DIGITS) + _FIRST_RUNG
    while True:  # doubling keeps the cost of all the failed attempts below that of the last
        yield _with_digits(arithmetic, digits)
        digits *= 2


@contextmanager
def working(
    arithmetic: Arithmetic, *matrices: Rows, guard: int = GUARD_DIGITS
) -> Iterator[Arithmetic]:
    """The field for one run of an algorithm on these matrices, active inside the `with` block.

    Fewer digits than a float has get no guard, since they are asked for to watch them round.
    """
    if arithmetic.exact:
        field = arithmetic
    elif not arithmetic.digits:
        field = FLOAT if all(map(in_range, matrices)) else decimals(FLOAT_DIGITS + GUARD_DIGITS)
    elif arithmetic.digits < FLOAT_DIGITS:
        field = decimals(arithmetic.digits)
    else:
        field = _with_digits(arithmetic, arithmetic.digits + guard)
    with field.active():
        yield field


def _with_digits(arithmetic: Arithmetic, digits: int) -> Arithmetic:
    if arithmetic.digits and digits > _MOST_QUICK_DIGITS:  # only digits= may count on mpmath
        return multiprecision(digits)
    return decimals(digits)


def in_range(rows: Rows) -> bool:
    """Is each row and column zero, or of a length far from overflow and underflow?"""
    lines = filter(any, [*rows, *zip(*rows)])
    try:
        lengths = [1.0, *starmap(hypot, lines)]
    except OverflowError:  # of a fraction that no float holds
        return False
    return min(lengths) > 1 / _MODERATE and max(lengths) < _MODERATE
