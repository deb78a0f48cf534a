"""The standard library's decimal numbers, as a workspace for the other arithmetics.

For mpmath it is a faster one: on short numbers a Decimal operation, which runs in C, is ten times
faster than an mpf's. For floats it is a roomier one, in which nothing overflows or underflows.
"""

from __future__ import annotations

import sys
from contextlib import AbstractContextManager
from decimal import (
    MAX_EMAX,
    ROUND_HALF_EVEN,
    Context,
    Decimal,
    DivisionByZero,
    InvalidOperation,
    Overflow,
    localcontext,
)
from functools import cache, lru_cache, partial
from math import isqrt, log2
from typing import Any

from .. import limits
from .base import Arithmetic
from .numbers import Number, Rows, Types, are_mpfs, to_decimal

# Longer numbers multiply faster as the ints inside an mpf. PyPy's decimals are slow at any length.
MOST_QUICK_DIGITS = 300 if sys.implementation.name == "cpython" else 0


def decimal_context(digits: int) -> Context:
    """A context that owes nothing to the caller's own settings, and has no practical range."""
    if sys.implementation.name == "pypy":  # its decimals are text, and obey the limit on ints
        limits.PYPY_DIGITS.check(digits)
    traps = [DivisionByZero, InvalidOperation, Overflow]
    return Context(digits, ROUND_HALF_EVEN, -MAX_EMAX, MAX_EMAX, 0, 0, [], list(traps))


class Decimals(Arithmetic):
    zero, one = Decimal(0), Decimal(1)

    def __init__(self, digits: int, guard_digits: int) -> None:
        self._arguments = digits, guard_digits
        self.digits = digits + max(guard_digits, 2)  # two more match the last place of an mpf
        self.context = decimal_context(self.digits)
        self.bits = int(digits * log2(10))  # those that are handed back
        self.eps = Decimal((0, (1,), 1 - self.digits))
        self._power_of_two = lru_cache(1000)(partial(decimal_context(self.digits + 3).power, 2))

    def __reduce__(self) -> tuple[Any, ...]:
        return decimals, self._arguments

    def active(self) -> AbstractContextManager[Any]:
        return localcontext(self.context)

    def ratio(self, numerator: int, denominator: int) -> Decimal:
        return to_decimal(numerator, denominator)

    def ready(self, rows: Rows, types: Types) -> Rows | None:
        if types <= {int, float, Decimal}:
            return [list(map(self.context.create_decimal, row)) for row in rows]
        return [list(map(self._from_mpf, row)) for row in rows] if are_mpfs(types) else None

    def _from_mpf(self, x: Number) -> Decimal:
        negative, mantissa, exponent, _ = x._mpf_
        return self._power_of_two(exponent) * int(-mantissa if negative else mantissa)

    def sqrt(self, x: Number) -> Number:
        # Decimal's own root is correctly rounded, and several times slower than this.
        shift = self.context.prec - x.adjusted() // 2
        return Decimal(isqrt(int(x.scaleb(2 * shift)))).scaleb(-shift)

    def unit(self, x: Number) -> Decimal:
        return self.one.scaleb(x.adjusted()) if x else self.one


@cache
def decimals(digits: int, guard_digits: int) -> Decimals:
    return Decimals(digits, guard_digits)
