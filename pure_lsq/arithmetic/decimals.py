"""The standard library's decimal numbers, as a workspace for long multiprecision iterations.

A Decimal operation runs in C, ten times faster than an mpf's. And a few guard digits absorb the
iteration's rounding errors, so that the digits handed back are right.
"""

from __future__ import annotations

from decimal import (
    MAX_EMAX,
    ROUND_HALF_EVEN,
    Context,
    Decimal,
    DivisionByZero,
    InvalidOperation,
    Overflow,
)
from math import isqrt

from .base import Arithmetic
from .numbers import Number

GUARD_DIGITS = 7


def decimal_context(digits: int) -> Context:
    """A context that owes nothing to the caller's own settings, and has no practical range."""
    traps = [DivisionByZero, InvalidOperation, Overflow]
    return Context(digits, ROUND_HALF_EVEN, -MAX_EMAX, MAX_EMAX, 0, 0, [], list(traps))


class Decimals(Arithmetic):
    """To be used under `decimal.localcontext(self.context)`."""

    zero, one = Decimal(0), Decimal(1)

    def __init__(self, digits: int) -> None:
        self.context = decimal_context(digits)
        self.eps = Decimal((0, (1,), 1 - digits))

    def ratio(self, numerator: int, denominator: int) -> Decimal:
        return Decimal(numerator) / denominator

    def sqrt(self, x: Number) -> Number:
        # Decimal's own root is correctly rounded, and several times slower than this.
        shift = self.context.prec - x.adjusted() // 2
        return Decimal(isqrt(int(x.scaleb(2 * shift)))).scaleb(-shift)

    def unit(self, x: Number) -> Decimal:
        return self.one
