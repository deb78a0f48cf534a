"""The three arithmetics: floats, exact fractions, and mpmath numbers of any precision."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from decimal import Decimal
from itertools import chain
from numbers import Integral, Rational

from .. import limits
from ..errors import InputError, whole_number
from .base import Arithmetic
from .exact import EXACT
from .floats import FLOAT
from .multiprecision import digits_of, multiprecision
from .numbers import Number, Rows, Vector

__all__ = [
    "EXACT",
    "FLOAT",
    "Arithmetic",
    "Number",
    "Rows",
    "Vector",
    "implied_by",
    "requested",
    "widest",
]


def requested(exact: bool | None, digits: int | None) -> Arithmetic | None:
    """The arithmetic that `exact=` and `digits=` ask for, or None if they leave it open."""
    if digits is None:
        return None if exact is None else EXACT if exact else FLOAT
    if exact:
        raise InputError("choose exact=True or digits=, not both")
    limits.DIGITS.check(whole_number("digits", digits, 1))
    return multiprecision(int(digits))


def implied_by(rows: Sequence[Sequence[object]]) -> Arithmetic:
    """Floats, unless that would lose something: Fraction and Decimal entries, or mpf entries."""
    types = set(map(type, chain.from_iterable(rows)))
    if any(hasattr(kind, "_mpf_") for kind in types):
        digits = max(digits_of(x) for row in rows for x in row if hasattr(x, "_mpf_"))
        return multiprecision(digits)
    return EXACT if any(map(_holds_fractions, types)) else FLOAT


def _holds_fractions(kind: type) -> bool:
    """Fraction, Decimal, and other libraries' rationals, such as sympy's."""
    return issubclass(kind, (Rational, Decimal)) and not issubclass(kind, Integral)


def widest(arithmetics: Iterable[Arithmetic]) -> Arithmetic:
    """Where operands meet: the most digits, else exact, else floats. Nothing decays to float."""
    return max(arithmetics, key=lambda a: (a.digits or 0, a.exact), default=FLOAT)
