"""What a fit says about its own uncertainty.

Suppose that the errors are independent and normal, with variance σ²/w. That is an assumption, and
the data may refute it. Under it, least squares is maximum likelihood, the coefficients have the
covariance σ²(XᵀWX)⁻¹, and rss/(n - rank) estimates σ². Each coefficient over its standard error
then follows Student's t. With `sigma=`, σ² is known to be 1, and t becomes the normal z.

Each figure is worked out in fractions and rounded once. One that the data leave undefined is None.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable
from fractions import Fraction
from functools import cached_property
from math import inf, isqrt
from typing import Any, NamedTuple

from ...arithmetic import Arithmetic, Number
from ...arithmetic.numbers import Exact, parse, rational
from ...errors import InputError, RangeError, quote
from ...report.estimates import Figure
from ..distributions import Distribution, log, log_two_pi


class Interval(NamedTuple):
    low: Number
    high: Number


def fine_root(square: Fraction, arithmetic: Arithmetic) -> Fraction:
    """A square root as a fraction, with bits to spare for a subtraction."""
    top, bottom = square.numerator, square.denominator
    shift = max(0, 2 * arithmetic.bits + 20 - (top.bit_length() - bottom.bit_length()) // 2)
    return Fraction(isqrt((top << 2 * shift) // bottom), 1 << shift)


class Uncertainty(ABC):
    """What follows from the estimates, their inverse Gram matrix and the rss, in any kind of fit.

    Weights that are `absolute` are 1/σ². `log_density` is what the weights and a transformed
    response add to the log-likelihood.
    """

    def __init__(
        self,
        values: dict[str, Fraction],
        rss: Fraction,
        n: int,
        rank: int,
        absolute: bool,
        log_density: Fraction | None,
        arithmetic: Arithmetic,
    ) -> None:
        self.values, self.rss, self.n, self.rank = values, rss, n, rank
        self.absolute, self._log_density, self.arithmetic = absolute, log_density, arithmetic
        self.df = self.df_test = n - rank
        self.mean_square = rss / self.df if self.df else None
        self.error_variance = Fraction(1) if absolute else self.mean_square  # σ²

    @abstractmethod
    def unscaled_covariance(self, i: int, j: int) -> Fraction | None:
        """Of two estimates, in units of σ²."""

    def covariance(self, i: int, j: int) -> Fraction | None:
        if self.error_variance is None or (unscaled := self.unscaled_covariance(i, j)) is None:
            return None
        return self.error_variance * unscaled

    @cached_property
    def variances(self) -> list[Fraction | None]:
        return [self.covariance(j, j) for j in range(len(self.values))]

    def by_name(self, figure: Callable[[Fraction, Fraction | None], Any]) -> dict[str, Any]:
        """A figure for each estimate, from its value and its variance."""
        return dict(zip(self.values, map(figure, self.values.values(), self.variances)))

    def figure(self, value: Exact | None) -> Number:
        return None if value is None else self.arithmetic.figure(value)

    def root(self, square: Exact | None) -> Number:
        try:
            return None if square is None else self.arithmetic.root(square)
        except RangeError:
            return inf

    def tail(self, distribution: Distribution, x: Fraction | None) -> Number:
        if x is None:
            return None
        return self.arithmetic.irrational.nearest(distribution.tail(x, self.arithmetic))

    @property
    def _t_squared(self) -> Distribution:
        return Distribution(1, None if self.absolute else self.df_test)

    def margin(self, variance: Fraction, level: Any) -> Fraction:
        """The half-width of an interval at this confidence level."""
        t_squared = self._t_squared.quantile(1 - confidence(level), self.arithmetic)
        return fine_root(variance * t_squared, self.arithmetic)

    def interval(self, centre: Fraction, variance: Fraction | None, level: Any) -> Interval:
        if variance is None:
            return Interval(None, None)
        margin, figure = self.margin(variance, level), self.arithmetic.irrational.figure
        return Interval(figure(centre - margin), figure(centre + margin))

    def t(self, b: Fraction, variance: Fraction | None) -> Number:
        return self.root(b * b / variance) * (-1 if b < 0 else 1) + 0 if variance else None

    def p(self, b: Fraction, variance: Fraction | None) -> Number:
        return self.tail(self._t_squared, b * b / variance if variance else None)

    def table_row(self, name: str, b: Fraction, variance: Fraction | None, level: Any) -> Figure:
        low, high = self.interval(b, variance, level)
        t, p = self.t(b, variance), self.p(b, variance)
        return Figure(name, self.figure(b), self.root(variance), low, high, t, p)

    @cached_property
    def _log_likelihood(self) -> Fraction | None:
        """At the best σ, which is √(rss/n), unless σ is known."""
        n, rss, arithmetic = self.n, self.rss, self.arithmetic
        if self._log_density is None or not (rss or self.absolute):
            return None
        misfit = rss if self.absolute else n * (log(rss / n, arithmetic) + 1)
        return self._log_density - (n * log_two_pi(arithmetic) + misfit) / 2

    def criterion(self, factor: int, penalty: Exact) -> Number:
        """A multiple of the log-likelihood, plus a penalty for each parameter. σ counts as one."""
        if self._log_likelihood is None:
            return None
        parameters = self.rank + (not self.absolute)
        return self.arithmetic.irrational.figure(
            factor * self._log_likelihood + penalty * parameters
        )


def confidence(level: Any) -> Exact:
    """The level as it was typed: 0.95 is 19/20."""
    share = parse(repr(float(level))) if isinstance(level, float) else rational(level)
    if not 0 < share < 1:
        raise InputError(f"level must lie between 0 and 1, as 0.95 does, not {quote(level)}")
    return share
