"""The incomplete gamma and beta functions, which are the tails of χ², t and F.

Each is a simple factor times a series or a continued fraction. In floats the factor is a
difference of huge logarithms, and loses up to half its digits. So we work in the standard
library's decimal numbers, with digits to spare, under the caller's decimal context. The same code
then serves any `digits=`, and gives the same result on every machine.
"""

from __future__ import annotations

from collections.abc import Callable
from decimal import Decimal, getcontext
from functools import lru_cache
from typing import NamedTuple

from ..errors import ConvergenceError

MAX_TERMS = 5_000_000


class Tails(NamedTuple):
    """Logarithms, since a far tail is too small for any number."""

    lower: Decimal  # of P(X ≤ x)
    upper: Decimal  # of P(X > x)
    slope: Decimal  # of x times the density at x, which is dP/d(log x)


def _series(a: Decimal, x: Decimal) -> Decimal:
    """∫₀ˣ tᵃ⁻¹e⁻ᵗ dt / (xᵃe⁻ˣ) = 1/a + x/(a(a+1)) + x²/(a(a+1)(a+2)) + ..."""
    total = term = 1 / a
    for n in range(1, MAX_TERMS):
        term *= x / (a + n)
        if total + term == total:
            return total
        total += term
    raise ConvergenceError("the series of a tail probability did not converge")


def _continued_fraction(first: Decimal, terms: Callable[[int], tuple[Decimal, Decimal]]) -> Decimal:
    """1 / (first + a₁/(b₁ + a₂/(b₂ + ...))), where terms(n) is (aₙ, bₙ), by Lentz's method."""
    close = Decimal(10) ** (4 - getcontext().prec)
    value, c, d, was_close = first, first, Decimal(0), False
    for n in range(1, MAX_TERMS):
        a, b = terms(n)
        c, d = (b + a / c) or close, 1 / ((b + a * d) or close)
        value *= c * d
        is_close = abs(c * d - 1) < close
        if is_close and was_close:  # odd and even terms can differ greatly in their effect
            return 1 / value
        was_close = is_close
    raise ConvergenceError("the continued fraction of a tail probability did not converge")


def _gamma_fraction(a: Decimal, x: Decimal) -> Decimal:
    """∫ₓ^∞ tᵃ⁻¹e⁻ᵗ dt / (xᵃe⁻ˣ), quick for x well above a."""
    return _continued_fraction(x + 1 - a, lambda n: (n * (a - n), x + 2 * n + 1 - a))


def log_gamma(a: Decimal) -> Decimal:
    return _log_gamma(a, getcontext().prec)


@lru_cache(256)
def _log_gamma(a: Decimal, digits: int) -> Decimal:
    """Γ(a) is the two integrals added, split at any x at which both converge quickly."""
    x = a + digits
    return a * x.ln() - x + (_series(a, x) + _gamma_fraction(a, x)).ln()


def _log_of_rest(log_tail: Decimal) -> Decimal:
    return (1 - log_tail.exp()).ln() if log_tail > -3 * getcontext().prec else Decimal(0)


def gamma_tails(a: Decimal, x: Decimal) -> Tails:
    slope = a * x.ln() - x - log_gamma(a)
    if x < a + 5:
        lower = slope + _series(a, x).ln()
        return Tails(lower, _log_of_rest(lower), slope)
    upper = slope + _gamma_fraction(a, x).ln()
    return Tails(_log_of_rest(upper), upper, slope)


def beta_tails(a: Decimal, b: Decimal, odds: Decimal) -> Tails:
    """The tails of the beta distribution at x = odds/(1 + odds), a form that keeps 1 - x too."""
    x = odds / (1 + odds)
    if x > (a + 1) / (a + b + 2):  # the fraction converges quickly only below the mean
        upper, lower, slope = _beta_below_mean(b, a, 1 / (1 + odds), x)
        return Tails(lower, upper, slope)
    return _beta_below_mean(a, b, x, 1 / (1 + odds))


def _beta_below_mean(a: Decimal, b: Decimal, x: Decimal, rest: Decimal) -> Tails:
    def terms(n: int) -> tuple[Decimal, Decimal]:
        m = n // 2
        top = -(a + m) * (a + b + m) if n % 2 else m * (b - m)
        return top * x / ((a + n - 1) * (a + n)), one

    one = Decimal(1)
    slope = a * x.ln() + b * rest.ln() + log_gamma(a + b) - log_gamma(a) - log_gamma(b)
    lower = slope + (_continued_fraction(one, terms) / a).ln()
    return Tails(lower, _log_of_rest(lower), slope)
