"""Tail probabilities and quantiles of t, F and χ², with no dependency.

t² is F with one degree of freedom above, and a normal z² is χ² with one. So two distributions
serve for all. A quantile solves log(tail) = log(p) for log(x) by Newton's method, which always
converges, because that function is concave.

>>> t_sf(2.0, 10), chi2_isf(0.05, 1)
(0.03669401738537018, 3.841458820694126)
"""

from __future__ import annotations

from contextlib import AbstractContextManager
from decimal import Decimal, localcontext
from fractions import Fraction
from functools import lru_cache
from typing import Any, NamedTuple

from .. import limits
from ..arithmetic import FLOAT, Arithmetic, Number, requested
from ..arithmetic.decimals import decimal_context, to_decimal
from ..arithmetic.numbers import Exact, rational
from ..errors import ConvergenceError, InputError, quote
from .special import Tails, beta_tails, gamma_tails, log_gamma

SPARE_DIGITS = 9


def _digits(arithmetic: Arithmetic) -> int:
    return max(arithmetic.digits or 0, 16) + SPARE_DIGITS


def precisely(arithmetic: Arithmetic, size: Exact = 10**9) -> AbstractContextManager[Any]:
    """A decimal context. Terms of this size cancel, and twice over, so it has more digits still."""
    return localcontext(decimal_context(_digits(arithmetic) + 2 * len(str(int(size)))))


def _decimal(value: Exact) -> Decimal:
    return to_decimal(value.numerator, value.denominator)


def log(value: Exact, arithmetic: Arithmetic) -> Fraction:
    with precisely(arithmetic):
        return Fraction(_decimal(value).ln())


def log_two_pi(arithmetic: Arithmetic) -> Fraction:
    with precisely(arithmetic):
        return Fraction(Decimal(2).ln() + 2 * log_gamma(Decimal("0.5")))  # Γ(½) = √π


class Distribution(NamedTuple):
    """F with these degrees of freedom above and below; χ² if there are none below."""

    above: Exact
    below: Exact | None = None

    def _tails(self, x: Decimal) -> Tails:
        a = _decimal(self.above) / 2
        if self.below is None:
            return gamma_tails(a, x / 2)
        b = _decimal(self.below) / 2
        return beta_tails(a, b, x * a / b)

    def tail(self, x: Exact, arithmetic: Arithmetic) -> Fraction:
        """P(X > x), to more digits than the arithmetic has."""
        if x <= 0:
            return Fraction(1)
        with precisely(arithmetic, max(self.above, self.below or 0)):
            logarithm = self._tails(_decimal(x)).upper
            smallest = limits.EXPONENT.most if arithmetic.digits else 330  # as a power of 1/10
            return Fraction(logarithm.exp() if logarithm > smallest * Decimal("-2.303") else 0)

    def quantile(self, p: Exact, arithmetic: Arithmetic) -> Fraction:
        """The x with P(X > x) = p."""
        return _quantile(self, p, arithmetic) if p < 1 else Fraction(0)


@lru_cache(64)
def _quantile(distribution: Distribution, p: Exact, arithmetic: Arithmetic) -> Fraction:
    with precisely(arithmetic, max(distribution.above, distribution.below or 0)):
        is_upper = 2 * p <= 1
        goal, close = _decimal(min(p, 1 - p)).ln(), Decimal(10) ** (-_digits(arithmetic) // 2)
        start = u = Decimal(0) if distribution.below else _decimal(distribution.above).ln()
        if distribution.above == 1 and is_upper:  # near z², which is about 2·log(1/p) less a little
            start = u = (goal * Decimal("-1.3")).ln()
        for _ in range(500):
            lower, upper, slope = distribution._tails(u.exp())
            tail = upper if is_upper else lower
            step = (tail - goal) * (tail - slope).exp() * (1 if is_upper else -1)
            reach = max(Decimal(1), abs(u - start))  # a first step could overshoot enormously
            u += max(-reach, min(reach, step))
            if abs(step) < close:
                return Fraction(u.exp())
    raise ConvergenceError("a quantile did not converge")


def _degrees(*given: Any) -> list[Exact]:
    degrees = list(map(rational, given))
    if not all(0 < df <= 10**12 for df in degrees):
        raise InputError(f"degrees of freedom must be above 0 and at most 1e12, not {quote(given)}")
    return degrees


def _probability(p: Any) -> Exact:
    if not 0 < rational(p) < 1:
        raise InputError(f"a probability must lie between 0 and 1, not {quote(p)}")
    return rational(p)


def f_sf(x: Any, df1: Any, df2: Any, *, digits: int | None = None) -> Number:
    """P(F > x)"""
    arithmetic = requested(None, digits) or FLOAT
    return arithmetic.nearest(Distribution(*_degrees(df1, df2)).tail(rational(x), arithmetic))


def f_isf(p: Any, df1: Any, df2: Any, *, digits: int | None = None) -> Number:
    """The x with P(F > x) = p."""
    arithmetic = requested(None, digits) or FLOAT
    return arithmetic.figure(
        Distribution(*_degrees(df1, df2)).quantile(_probability(p), arithmetic)
    )


def chi2_sf(x: Any, df: Any, *, digits: int | None = None) -> Number:
    """P(χ² > x)"""
    arithmetic = requested(None, digits) or FLOAT
    return arithmetic.nearest(Distribution(*_degrees(df)).tail(rational(x), arithmetic))


def chi2_isf(p: Any, df: Any, *, digits: int | None = None) -> Number:
    """The x with P(χ² > x) = p."""
    arithmetic = requested(None, digits) or FLOAT
    return arithmetic.figure(Distribution(*_degrees(df)).quantile(_probability(p), arithmetic))


def t_sf(t: Any, df: Any, *, digits: int | None = None) -> Number:
    """P(T > t), one-sided."""
    arithmetic, t = requested(None, digits) or FLOAT, rational(t)
    beyond = Distribution(1, *_degrees(df)).tail(t * t, arithmetic) / 2
    return arithmetic.nearest(beyond if t > 0 else 1 - beyond)


def t_isf(p: Any, df: Any, *, digits: int | None = None) -> Number:
    """The t with P(T > t) = p."""
    arithmetic, p = requested(None, digits) or FLOAT, _probability(p)
    size = arithmetic.root(Distribution(1, *_degrees(df)).quantile(2 * min(p, 1 - p), arithmetic))
    return size if 2 * p <= 1 else -size
