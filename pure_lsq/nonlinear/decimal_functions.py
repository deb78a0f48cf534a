"""The functions of a formula on decimal numbers, for fits that need more digits than floats have.

The standard library's decimals have exp, log and roots. The rest come from those, and from the
Taylor series of sin and atan. As in floating point, an overflow is infinite and an undefined value
is NaN.
"""

from __future__ import annotations

from collections.abc import Callable
from contextlib import AbstractContextManager
from decimal import Context, Decimal, getcontext, localcontext
from functools import cache
from itertools import count
from typing import Any

from .. import limits
from ..arithmetic import Arithmetic

Function = Callable[[Decimal], Decimal]


def without_traps(digits: int) -> AbstractContextManager[Any]:
    most = limits.EXPONENT.most
    return localcontext(Context(digits, "ROUND_HALF_EVEN", -most, most, 0, 0, [], []))


def computing_in(field: Arithmetic) -> AbstractContextManager[Any]:
    """The `with` block for a model's numbers, which are floats or decimals."""
    return without_traps(field.digits) if field.digits else field.active()


def _guarded(function: Function) -> Function:
    """With digits to spare: as many as a very large or small x can cancel, and a few more."""

    def with_guard_digits(x: Decimal) -> Decimal:
        digits = getcontext().prec
        with without_traps(digits + 5 + min(abs(x.adjusted()), 2 * digits)):
            value = function(x)
        return +value

    return with_guard_digits


def _sin(x: Decimal) -> Decimal:
    total = term = x = x.remainder_near(2 * _pi(getcontext().prec))
    for k in count(2, 2):
        term *= -x * x / (k * (k + 1))
        if total.is_nan() or total + term == total:
            break
        total += term
    return total


def _cos(x: Decimal) -> Decimal:
    return _sin(x + _pi(getcontext().prec) / 2)


def _atan(x: Decimal) -> Decimal:
    if x.is_infinite():
        return (_pi(getcontext().prec) / 2).copy_sign(x)
    if abs(x) * 16 > 1:  # halve the angle, until the series is quick
        return 2 * _atan(x / (1 + (1 + x * x).sqrt()))
    total = power = x
    for k in count(3, 2):
        power *= -x * x
        if total.is_nan() or total + power / k == total:
            break
        total += power / k
    return total


def _asin(x: Decimal) -> Decimal:
    return _atan(x / ((1 - x) * (1 + x)).sqrt())


@cache
def _pi(digits: int) -> Decimal:
    with without_traps(digits + 5):
        return 4 * _atan(Decimal(1))


DECIMAL_FUNCTIONS: dict[str, Callable[..., Decimal]] = {
    "exp": Decimal.exp,
    "log": Decimal.ln,
    "log10": Decimal.log10,
    "sqrt": Decimal.sqrt,
    "pow": lambda x, y: x**y if y else Decimal(1),
    "log2": _guarded(lambda x: x.ln() / Decimal(2).ln()),
    "log1p": _guarded(lambda x: (1 + x).ln()),
    "sin": _guarded(_sin),
    "cos": _guarded(_cos),
    "tan": _guarded(lambda x: _sin(x) / _cos(x)),
    "asin": _guarded(_asin),
    "acos": _guarded(lambda x: 2 * _atan(((1 - x) / (1 + x)).sqrt())),
    "atan": _guarded(_atan),
    "sinh": _guarded(lambda x: (x.exp() - (-x).exp()) / 2),
    "cosh": _guarded(lambda x: (x.exp() + (-x).exp()) / 2),
    "tanh": _guarded(lambda x: 1 - 2 / ((2 * x).exp() + 1)),
}
