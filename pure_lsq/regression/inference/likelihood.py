"""The likelihood of a fit whose errors are independent and normal, and the criteria built on it."""

from __future__ import annotations

from fractions import Fraction
from functools import cached_property

from ...arithmetic import Arithmetic, Number
from ...arithmetic.numbers import Exact
from ..distributions import log, log_two_pi


def gaussian_log_likelihood(
    n: int, rss: Fraction, log_density: Fraction | None, absolute: bool, arithmetic: Arithmetic
) -> Fraction | None:
    """At the best σ, which is √(rss/n), unless the weights are `absolute`."""
    if log_density is None or not (rss or absolute):
        return None
    misfit = rss if absolute else n * (log(rss / n, arithmetic) + 1)
    return log_density - (n * log_two_pi(arithmetic) + misfit) / 2


class Likelihood:
    """The log-likelihood and the criteria that penalise it, which count σ as a parameter."""

    n: int
    _arithmetic: Arithmetic
    _parameters: int

    @cached_property
    def _log_likelihood(self) -> Fraction | None:
        raise NotImplementedError

    def _criterion(self, factor: int, penalty: Exact) -> Number:
        if self._log_likelihood is None:
            return None
        value = factor * self._log_likelihood + penalty * self._parameters
        return self._arithmetic.irrational.figure(value)

    @property
    def log_likelihood(self) -> Number:
        return self._criterion(1, 0)

    @property
    def aic(self) -> Number:
        return self._criterion(-2, 2)

    @property
    def bic(self) -> Number:
        return self._criterion(-2, log(self.n, self._arithmetic))
