"""mpmath numbers, of any precision.

Each precision has an mpmath context of its own, whose setting never changes. So mpmath's global
precision is untouched, threads cannot disturb each other, and a result keeps its digits in the
user's further arithmetic.

An mpf is ±mantissa·2^exponent. Its operators round after every step, which is slow. The vector
operations here work on the integer mantissas and round once.
"""

from __future__ import annotations

import copyreg
from collections.abc import Sequence
from fractions import Fraction
from functools import cache
from math import log10
from typing import Any

from ..extras import require
from . import packing
from .base import Arithmetic
from .floats import FLOAT
from .numbers import (
    PLAIN,
    Number,
    Rows,
    Types,
    Vector,
    are_mpfs,
    are_ordinary,
    leading_digits,
    rational,
)

FLOAT_DIGITS = 15


class Multiprecision(Arithmetic):
    def __init__(self, digits: int) -> None:
        mpmath = require("mpmath", "mp", "digits=")
        self.digits = digits
        self.context = mpmath.MPContext()
        # At least a float's precision: with less, the rank rule would swallow real data.
        self.context.dps = max(digits, FLOAT_DIGITS)
        self.bits = self.context.prec
        self._round, self._make = mpmath.libmp.normalize, self.context.make_mpf
        self._integer = mpmath.libmp.MPZ  # int, unless mpmath has found gmpy2
        self.zero, self.one = self.context.zero, self.context.one
        self.eps = self.binary(1, 1 - self.bits)
        copyreg.pickle(self.context.mpf, self._pickle)  # a context's own class has no global name

    def __reduce__(self) -> tuple[Any, ...]:
        return multiprecision, (self.digits,)

    def _pickle(self, x: Number) -> tuple[Any, ...]:
        return self._unpickle, tuple(map(int, x._mpf_))

    def _unpickle(self, negative: int, mantissa: int, exponent: int, size: int) -> Number:
        return self._make((negative, self._integer(mantissa), exponent, size))

    def binary(self, mantissa: int, exponent: int) -> Number:
        """The number nearest to mantissa·2^exponent."""
        sign, size = 1 if mantissa < 0 else 0, self._integer(abs(mantissa))
        return self._make(self._round(sign, size, exponent, size.bit_length(), self.bits, "n"))

    def ratio(self, numerator: int, denominator: int) -> Number:
        if denominator & (denominator - 1) == 0:
            return self.binary(numerator, 1 - denominator.bit_length())
        shift = max(0, self.bits + 4 + denominator.bit_length() - numerator.bit_length())
        quotient, remainder = divmod(numerator << shift, denominator)
        return self.binary(2 * quotient + bool(remainder), -shift - 1)  # no false tie, as in root

    def ready(self, rows: Rows, types: Types) -> Rows | None:
        if types <= PLAIN and FLOAT.ready(rows, types):
            return [[self.ratio(*x.as_integer_ratio()) for x in row] for row in rows]
        if not are_mpfs(types) or not are_ordinary(rows):
            return None
        if types == {self.context.mpf}:
            return list(map(list, rows))
        return [list(map(self._adopt, row)) for row in rows]

    def _adopt(self, x: Number) -> Number:
        """Another context's mpf, as one of ours."""
        negative, mantissa, exponent, size = parts = x._mpf_
        if size <= self.bits:
            return self._make(parts)
        return self.binary(-mantissa if negative else mantissa, exponent)

    def sqrt(self, x: Number) -> Number:
        return self.context.sqrt(x)

    def dot(self, u: Sequence[Number], v: Sequence[Number]) -> Number:
        total = low = 0  # the sum so far is total·2^low, exactly
        for x, y in zip(u, v):
            sign, mantissa, exponent, _ = x._mpf_
            other_sign, other_mantissa, other_exponent, _ = y._mpf_
            term = mantissa * other_mantissa if sign == other_sign else -mantissa * other_mantissa
            gap = exponent + other_exponent - low
            if gap >= 0:
                total += term << gap
            else:
                total, low = (total << -gap) + term, low + gap
        return self.binary(total, low)

    def product(self, A: Rows, B: Rows) -> Rows:
        if min(len(A), len(B[0])) > packing.FEW_LINES:
            return super().product(A, B)
        columns = list(zip(*B))
        return [[self.dot(row, column) for column in columns] for row in A]

    def axpy(self, a: Number, x: Sequence[Number], y: Sequence[Number]) -> Vector:
        negative, factor, shift, _ = a._mpf_
        result = []
        for xi, yi in zip(x, y):
            sign, mantissa, exponent, _ = xi._mpf_
            term = factor * (mantissa if sign == negative else -mantissa)
            exponent += shift
            sign, mantissa, other_exponent, _ = yi._mpf_
            other = -mantissa if sign else mantissa
            low = min(exponent, other_exponent)
            total = (term << exponent - low) + (other << other_exponent - low)
            result.append(self.binary(total, low))
        return result


class FewDigits(Multiprecision):
    """Fewer digits than a float has, and decimal ones, so that a class can check them by hand.

    Each number is the 15-digit mpf nearest to such a decimal, which it stands for.
    """

    digits: int
    product = Arithmetic.product  # of the decimals, which are no mpfs

    def ratio(self, numerator: int, denominator: int) -> Number:
        return super().ratio(*self._decimal(numerator, denominator).as_integer_ratio())

    def ready(self, rows: Rows, types: Types) -> Rows | None:
        return None

    def values(self, rows: Rows) -> Rows:
        return [[self._decimal(*rational(x).as_integer_ratio()) for x in row] for row in rows]

    def _decimal(self, numerator: int, denominator: int) -> Fraction:
        n, exponent = leading_digits(numerator, denominator, self.digits)
        return n * Fraction(10) ** exponent


@cache
def multiprecision(digits: int) -> Multiprecision:
    return Multiprecision(digits) if digits >= FLOAT_DIGITS else FewDigits(digits)


def digits_of(x: Any) -> int:
    """The digits that an mpf carries: its context's, or more if it was made with more."""
    bits, context = x._mpf_[3], getattr(x, "context", None)
    if context and bits <= context.prec:
        return int(context.dps)
    return max(int(bits * log10(2)) + 1, FLOAT_DIGITS)
