"""Exact rational numbers. Whole numbers stay ints inside, and become Fractions on the way out."""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction
from math import isqrt
from typing import Any

from ..errors import IrrationalError
from . import packing
from .base import Arithmetic
from .floats import FLOAT
from .numbers import (
    RATIONAL,
    Exact,
    Number,
    Rows,
    Types,
    Vector,
    are_plain_fractions,
    fraction_text,
    types_in,
)

_PRINTABLE = 10**640  # Python may refuse to print an int from here on


class LongFraction(Fraction):
    """A Fraction that prints however long it is. Python refuses an int past 4,300 digits."""

    __slots__ = ()

    def __str__(self) -> str:
        return fraction_text(self)

    def __repr__(self) -> str:
        return f"Fraction({fraction_text(self.numerator)}, {fraction_text(self.denominator)})"

    def __format__(self, specification: str) -> str:
        return format(Fraction(self), specification) if specification else str(self)

    def __reduce__(self) -> tuple[Any, ...]:
        return LongFraction, (self.numerator, self.denominator)


def _printable(x: Fraction) -> Fraction:
    return x if abs(x.numerator) < _PRINTABLE > x.denominator else LongFraction(x)


def rational_root(square: Exact) -> Fraction | None:
    root = Fraction(isqrt(square.numerator), isqrt(square.denominator))
    return root if root * root == square else None


class Fractions(Arithmetic):
    exact = True
    bits = FLOAT.bits
    eps = zero = Fraction(0)
    one = Fraction(1)

    def __reduce__(self) -> str:
        return "EXACT"

    @property
    def irrational(self) -> Arithmetic:
        return FLOAT

    def ratio(self, numerator: int, denominator: int) -> Fraction:
        return _printable(Fraction(numerator, denominator))

    def ready(self, rows: Rows, types: Types) -> Rows | None:
        is_plain = types <= RATIONAL and (Fraction not in types or are_plain_fractions(rows))
        return list(map(list, rows)) if is_plain else None

    def product(self, A: Rows, B: Rows) -> Rows:
        return packing.product(A, B) if types_in(A + B) == {int} else super().product(A, B)

    def public(self, vector: Sequence[Number]) -> Vector:
        if set(map(type, vector)) == {int} and max(map(abs, vector)) < _PRINTABLE:
            return list(map(Fraction, vector))
        return [_printable(Fraction(x) if type(x) is int else x) for x in vector]

    def sqrt(self, x: Number) -> Fraction:
        root = rational_root(x)
        if root is None:
            raise IrrationalError(f"the square root of {fraction_text(x)} is irrational")
        return root


EXACT = Fractions()
