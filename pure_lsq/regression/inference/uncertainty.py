"""What a fit says about its own uncertainty.

Suppose that the errors are independent and normal, with variance σ²/w. That is an assumption, and
the data may refute it. Under it, least squares is maximum likelihood, the coefficients have the
covariance σ²(XᵀWX)⁻¹, and rss/(n - rank) estimates σ². Each coefficient over its standard error
then follows Student's t. With `sigma=`, σ² is known to be 1, and t becomes the normal z.

Each figure is worked out in fractions and rounded once. One that the data leave undefined is
None, and `undefined` gives the reason.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from fractions import Fraction
from functools import cached_property
from math import inf, isqrt
from typing import Any, NamedTuple

from ...arithmetic import Arithmetic, Number
from ...arithmetic.numbers import Exact, parse, rational
from ...errors import InputError, RangeError, quote
from ..distributions import Distribution
from ..estimation.estimate import Estimate
from . import wald
from .likelihood import Likelihood, gaussian_log_likelihood


class Interval(NamedTuple):
    low: Number
    high: Number


def fine_root(square: Fraction, arithmetic: Arithmetic) -> Fraction:
    """A square root as a fraction, with bits to spare for a subtraction."""
    top, bottom = square.numerator, square.denominator
    shift = max(0, 2 * arithmetic.bits + 20 - (top.bit_length() - bottom.bit_length()) // 2)
    return Fraction(isqrt((top << 2 * shift) // bottom), 1 << shift)


class Uncertainty(Likelihood):
    """The figures that follow from the estimates, their inverse Gram matrix and the rss."""

    def __init__(
        self,
        values: dict[str, Fraction],
        rss: Fraction,
        n: int,
        rank: int,
        absolute: bool,
        arithmetic: Arithmetic,
    ) -> None:
        self._values, self._rss, self._absolute, self._arithmetic = (
            values,
            rss,
            absolute,
            arithmetic,
        )
        self.n, self.rank, self.df_resid = n, rank, n - rank
        self._parameters = rank + (not absolute)
        self._mean_square = rss / self.df_resid if self.df_resid else None
        self._error_variance = Fraction(1) if absolute else self._mean_square
        self._critical: dict[tuple[type, str], Fraction] = {}  # t², by confidence level
        self._t_squared = Distribution(1, None if absolute else self.df_resid)

    def _covariance(self, i: int, j: int) -> Fraction | None:
        raise NotImplementedError

    def _figure(self, value: Exact | None) -> Number:
        return None if value is None else self._arithmetic.figure(value)

    def _root(self, square: Exact | None) -> Number:
        try:
            return None if square is None else self._arithmetic.root(square)
        except RangeError:
            return inf

    def _tail(self, distribution: Distribution, x: Fraction | None) -> Number:
        arithmetic = self._arithmetic
        return (
            None if x is None else arithmetic.irrational.nearest(distribution.tail(x, arithmetic))
        )

    def _margin(self, variance: Fraction, level: Any) -> Fraction:
        """The half-width of an interval at this confidence level."""
        key = (type(level), str(level))
        if key not in self._critical:
            share = parse(repr(float(level))) if isinstance(level, float) else rational(level)
            if not 0 < share < 1:
                raise InputError(
                    f"level must lie between 0 and 1, as 0.95 does, not {quote(level)}"
                )
            self._critical[key] = self._t_squared.quantile(1 - share, self._arithmetic)
        return fine_root(variance * self._critical[key], self._arithmetic)

    def _interval(self, centre: Fraction, variance: Fraction | None, level: Any) -> Interval:
        if variance is None:
            return Interval(None, None)
        margin, figure = self._margin(variance, level), self._arithmetic.irrational.figure
        return Interval(figure(centre - margin), figure(centre + margin))

    @cached_property
    def _moments(self) -> list[tuple[Fraction, Fraction | None]]:
        """Each coefficient, and its variance."""
        return [(b, self._covariance(j, j)) for j, b in enumerate(self._values.values())]

    def _by_term(self, figure: Callable[[Fraction, Any], Any]) -> dict[str, Any]:
        return {name: figure(*pair) for name, pair in zip(self._values, self._moments)}

    @cached_property
    def covariance(self) -> dict[str, dict[str, Number]]:
        terms = list(enumerate(self._values))
        return {a: {b: self._figure(self._covariance(i, j)) for j, b in terms} for i, a in terms}

    @cached_property
    def stderr(self) -> dict[str, Number]:
        return self._by_term(lambda _, variance: self._root(variance))

    def _t(self, b: Fraction, variance: Fraction | None) -> Number:
        return self._root(b * b / variance) * (-1 if b < 0 else 1) + 0 if variance else None

    def _p(self, b: Fraction, variance: Fraction | None) -> Number:
        return self._tail(self._t_squared, b * b / variance if variance else None)

    @cached_property
    def t(self) -> dict[str, Number]:
        return self._by_term(self._t)

    @cached_property
    def p(self) -> dict[str, Number]:
        """Two-sided: the chance of so large a t, if the true coefficient were 0."""
        return self._by_term(self._p)

    def conf_int(self, level: Any = 0.95) -> dict[str, Interval]:
        return self._by_term(lambda b, variance: self._interval(b, variance, level))

    @property
    def rss(self) -> Number:
        return self._figure(self._rss)

    @property
    def sigma_squared(self) -> Number:
        return self._figure(self._mean_square)

    @property
    def sigma(self) -> Number:
        return self._root(self._mean_square)

    @property
    def chi2(self) -> Number:
        """With `sigma=`: the sum of the squared residuals, each in units of its σ."""
        return self.rss if self._absolute else None

    @property
    def chi2_p(self) -> Number:
        defined = self._absolute and self.df_resid
        return self._tail(Distribution(self.df_resid), self._rss if defined else None)


class Inference(Uncertainty):
    """A linear fit has these figures too."""

    def __init__(self, estimate: Estimate) -> None:
        names, model, arithmetic = estimate.design.names, estimate.model, estimate.arithmetic
        values = dict(zip(names, estimate.coef.fractions()))
        super().__init__(
            values, estimate.rss, estimate.sums.n, estimate.rank, model.absolute, arithmetic
        )
        self._estimate: Estimate = estimate
        self.formula = model.formula.text
        self.coef = dict(zip(names, arithmetic.vector(estimate.coef)))
        self.df_test = estimate.df_test
        if estimate.meat:
            self._t_squared = Distribution(1, self.df_test)

    def _covariance(self, i: int, j: int) -> Fraction | None:
        if self._error_variance is None or not self._estimate.unidentified.isdisjoint((i, j)):
            return None
        if not self._estimate.sandwich:
            return self._error_variance * self._estimate.inverse_entry(i, j)
        unscaled = wald.variance(self._estimate, {j: 1}) if i == j else self._robust[i][j]
        return self._error_variance * unscaled

    @cached_property
    def _robust(self) -> list[list[Fraction]]:
        return wald.whole_covariance(self._estimate)

    @property
    def centered(self) -> bool:
        """Whether `tss` and R² are about the mean. If the columns span no constant, about 0."""
        return self._estimate.spans_constant

    @property
    def df_model(self) -> int:
        return max(0, self.rank - self.centered)

    @cached_property
    def _tss(self) -> Fraction:
        return self._estimate.spread(self._estimate.design.response)

    @property
    def tss(self) -> Number:
        return self._figure(self._tss)

    @cached_property
    def _explained(self) -> Fraction:
        fall = self._tss - self._rss  # constraints can make a fit worse than a constant
        if self._estimate.model.constraints:
            return fall
        return max(fall, Fraction(0)) * bool(self.df_model)

    @property
    def r_squared(self) -> Number:
        return self._figure(self._explained / self._tss if self._tss else None)

    @property
    def adj_r_squared(self) -> Number:
        if not self._tss or self._mean_square is None:
            return None
        return self._figure(1 - self._mean_square * (self.n - self.centered) / self._tss)

    @cached_property
    def _f(self) -> Fraction | None:
        if not self._mean_square or not self.df_model or self._estimate.model.constraints:
            return None
        size = wald.overall(self._estimate) if self._estimate.meat else self._explained
        return size and size / self.df_model / self._mean_square

    @property
    def f_statistic(self) -> Number:
        return self._figure(self._f)

    @property
    def f_p(self) -> Number:
        return self._tail(Distribution(self.df_model, self.df_test), self._f)

    @cached_property
    def _log_likelihood(self) -> Fraction | None:
        estimate = self._estimate
        return gaussian_log_likelihood(
            self.n, estimate.rss, estimate.sums.log_density, self._absolute, self._arithmetic
        )

    @cached_property
    def undefined(self) -> dict[str, str]:
        """For each figure that is None, or has a None among its terms, the reason."""
        return self._undefined_among(variance for _, variance in self._moments)

    def _undefined_among(self, variances: Iterable[Any]) -> dict[str, str]:
        """The same, if only the coefficients with these variances or standard errors count."""
        reasons: dict[str, str] = {}
        for reason, names in self._causes(variances):
            reasons.update({name: reason for name in names.split() if name not in reasons})
        return reasons

    def _causes(self, variances: Iterable[Any]) -> Iterator[tuple[str, str]]:
        estimate, likelihood = self._estimate, "log_likelihood aic bic"
        tests = "f_statistic f_p" if self._absolute else f"f_statistic f_p t p {likelihood}"
        spread = "sigma adj_r_squared " + ("chi2_p" if self._absolute else "stderr")
        if not self._tss:
            reason = "the response is constant, and has no variance to explain"
            yield reason, f"r_squared adj_r_squared {tests}"
        if not self.df_resid:
            reason = "there are no more rows than parameters, so none is left to estimate σ"
            yield reason, f"{spread} {tests}"
        if not estimate.rss:
            yield "the fit is perfect, and leaves no scatter to test against", tests
        if estimate.unidentified:
            yield "the data cannot tell dependent terms apart", "stderr t p"
        if estimate.model.constraints:
            yield "a constant alone may break the constraints", "f_statistic f_p"
        if (estimate.meat or estimate.model.constraints) and estimate.rss:
            yield from self._without_variance(variances)
        if not self.df_model:
            yield "the model has no term but a constant", "f_statistic f_p"
        if estimate.sums.log_density is None:
            yield "the transform of the response is flat or vertical at some row", likelihood

    def _without_variance(self, variances: Iterable[Any]) -> Iterator[tuple[str, str]]:
        if 0 in variances:
            cause = "constraints" if self._estimate.model.constraints else "residuals"
            yield f"the {cause} leave some coefficient no variance", "t p"
        if self.df_model > wald.MOST_HYPOTHESES:
            yield "the terms are too many for a robust test of them all", "f_statistic f_p"
        elif self.df_model and self._f is None:
            yield "the robust covariance of all the terms is singular", "f_statistic f_p"
