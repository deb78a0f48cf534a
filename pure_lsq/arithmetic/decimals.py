"""The standard library's decimal numbers, as a workspace for the other arithmetics.

For mpmath it is a faster one: a Decimal operation runs in C, ten times faster than an mpf's. For
floats it is a roomier one, in which nothing overflows or underflows. A few guard digits absorb
the rounding errors, so that the digits handed back are right.
"""

from __future__ import annotations

import sys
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
from fractions import Fraction
from math import isqrt, log2

from .. import limits
from .base import Algorithm, Arithmetic
from .numbers import Number, Rows, to_decimal
from .scaled import scaled

GUARD_DIGITS = 7


def decimal_context(digits: int) -> Context:
    """A context that owes nothing to the caller's own settings, and has no practical range."""
    if sys.implementation.name == "pypy":  # its decimals are text, and obey the limit on ints
        limits.PYPY_DIGITS.check(digits)
    traps = [DivisionByZero, InvalidOperation, Overflow]
    return Context(digits, ROUND_HALF_EVEN, -MAX_EMAX, MAX_EMAX, 0, 0, [], list(traps))


class Decimals(Arithmetic):
    """To be used under `decimal.localcontext(self.context)`."""

    zero, one = Decimal(0), Decimal(1)

    def __init__(self, digits: int) -> None:
        self.context, self.digits = decimal_context(digits), digits
        self.bits = int((digits - GUARD_DIGITS) * log2(10))  # those that are handed back
        self.eps = Decimal((0, (1,), 1 - digits))

    def ratio(self, numerator: int, denominator: int) -> Decimal:
        return to_decimal(numerator, denominator)

    def sqrt(self, x: Number) -> Number:
        # Decimal's own root is correctly rounded, and several times slower than this.
        shift = self.context.prec - x.adjusted() // 2
        return Decimal(isqrt(int(x.scaleb(2 * shift)))).scaleb(-shift)

    def unit(self, x: Number) -> Decimal:
        return self.one.scaleb(x.adjusted()) if x else self.one


def on_decimals(algorithm: Algorithm, matrices: tuple[Rows, ...], digits: int) -> Rows:
    """The algorithm's results as Fractions, from a run with `digits` and the guard digits."""
    workspace = Decimals(digits + GUARD_DIGITS)
    with localcontext(workspace.context):
        converted = ([workspace.vector(scaled(v)) for v in vectors] for vectors in matrices)
        return [list(map(Fraction, vector)) for vector in algorithm(*converted, workspace)]
