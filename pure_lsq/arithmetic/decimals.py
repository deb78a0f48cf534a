"""The standard library's decimal numbers, in which the other arithmetics do some of their work.

For floats they offer more digits, and a range that nothing leaves. For mpmath they offer speed:
on short numbers a Decimal operation, which runs in C, is ten times faster than an mpf's.
"""

from __future__ import annotations

import sys
from collections.abc import Sequence
from contextlib import AbstractContextManager
from decimal import (
    MAX_EMAX,
    ROUND_HALF_EVEN,
    Context,
    Decimal,
    DivisionByZero,
    InvalidOperation,
    Overflow,
    getcontext,
    localcontext,
)
from functools import cache, lru_cache, partial, reduce
from math import log2
from operator import mul, sub
from typing import Any

from .. import limits
from .base import Arithmetic
from .numbers import Number, Rows, Types, are_mpfs, leading_digits

_LONG = 1800  # bits; turning a longer int into a Decimal costs more than dividing it first


def decimal_context(digits: int) -> Context:
    """A context that owes nothing to the caller's own settings, and has no practical range."""
    if sys.implementation.name == "pypy":  # its decimals are text, and obey the limit on ints
        limits.PYPY_DIGITS.check(digits)
    traps = [DivisionByZero, InvalidOperation, Overflow]
    return Context(digits, ROUND_HALF_EVEN, -MAX_EMAX, MAX_EMAX, 0, 0, [], list(traps))


class Decimals(Arithmetic):
    zero, one = Decimal(0), Decimal(1)
    digits: int

    def __init__(self, digits: int) -> None:
        self.digits, self.context = digits, decimal_context(digits)
        self.bits = int((digits - 1) * log2(10)) + 1
        self.eps = Decimal((0, (1,), 1 - digits))
        self._power_of_two = lru_cache(1000)(partial(decimal_context(digits + 20).power, 2))

    def __reduce__(self) -> tuple[Any, ...]:
        return decimals, (self.digits,)

    def active(self) -> AbstractContextManager[Any]:
        return localcontext(self.context)

    def ratio(self, numerator: int, denominator: int) -> Decimal:
        if max(numerator.bit_length(), denominator.bit_length()) < _LONG:
            return self.context.divide(numerator, denominator)
        return self.context.scaleb(*leading_digits(numerator, denominator, self.digits))

    def ready(self, rows: Rows, types: Types) -> Rows | None:
        if types <= {int, float, Decimal}:
            return [list(map(self.context.create_decimal, row)) for row in rows]
        return [list(map(self._from_mpf, row)) for row in rows] if are_mpfs(types) else None

    def _from_mpf(self, x: Number) -> Decimal:
        negative, mantissa, exponent, size = x._mpf_
        spare = max(0, size - 2 * self.bits - 64)  # bits too far down to matter, and slow to read
        leading = int(mantissa) >> spare
        power = self._power_of_two(exponent + spare)
        return self.context.multiply(power, -leading if negative else leading)

    def minus_dot(self, a: Number, u: Sequence[Number], v: Sequence[Number]) -> Number:
        """One product at a time, so that a few digits round as they do on the blackboard."""
        return reduce(sub, map(mul, u, v), a)

    def sqrt(self, x: Number) -> Number:
        return self.context.sqrt(x)

    def norm(self, u: Sequence[Number]) -> Number:
        return self.sqrt(sum(map(mul, u, u), self.zero))


@cache
def decimals(digits: int) -> Decimals:
    return Decimals(digits)


def to_decimal(top: int, bottom: int = 1) -> Decimal:
    """The ratio, rounded to the precision of the current decimal context."""
    return decimals(getcontext().prec).ratio(top, bottom)
