"""The three arithmetics: floats, exact fractions, and mpmath numbers of any precision."""

from __future__ import annotations

from collections.abc import Sequence
from decimal import Decimal
from numbers import Integral, Rational

from .. import limits
from ..errors import InputError, whole_number
from .base import Arithmetic
from .exact import EXACT
from .field import Field
from .floats import FLOAT
from .multiprecision import digits_of, multiprecision
from .numbers import PLAIN, Number, Rows, Types, Vector

__all__ = [
    "EXACT",
    "FLOAT",
    "Arithmetic",
    "Field",
    "Number",
    "Rows",
    "Vector",
    "implied_by",
    "requested",
    "wider",
]


def requested(exact: bool | None, digits: int | None) -> Arithmetic | None:
    """The arithmetic that `exact=` and `digits=` ask for, or None if they leave it open."""
    if digits is None:
        return None if exact is None else EXACT if exact else FLOAT
    if exact:
        raise InputError("choose exact=True or digits=, not both")
    limits.DIGITS.check(whole_number("digits", digits, 1))
    return multiprecision(int(digits))


def implied_by(rows: Sequence[Sequence[object]], types: Types) -> Arithmetic:
    """Floats, unless that would lose something: Fraction and Decimal entries, or mpf entries."""
    if types <= PLAIN:
        return FLOAT
    if any(hasattr(kind, "_mpf_") for kind in types):
        digits = max(digits_of(x) for row in rows for x in row if hasattr(x, "_mpf_"))
        return multiprecision(digits)
    return EXACT if any(map(_holds_fractions, types)) else FLOAT


def _holds_fractions(kind: type) -> bool:
    """Fraction, Decimal, and other libraries' rationals, such as sympy's."""
    return issubclass(kind, (Rational, Decimal)) and not issubclass(kind, Integral)


def wider(a: Arithmetic, b: Arithmetic) -> Arithmetic:
    """Where operands meet: the most digits, else exact, else floats. Nothing decays to float."""
    return a if a is b or (a.digits or 0, a.exact) >= (b.digits or 0, b.exact) else b
