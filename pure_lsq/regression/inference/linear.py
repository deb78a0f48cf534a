"""The uncertainty of a linear fit, and how much of the response it explains."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from fractions import Fraction
from functools import cached_property
from typing import Any

from ...arithmetic import Number
from ..estimation.estimate import Estimate
from . import wald
from .uncertainty import Uncertainty

DEPENDENT = "the data cannot tell dependent terms apart"


class LinearUncertainty(Uncertainty):
    def __init__(self, estimate: Estimate) -> None:
        values, sums = dict(zip(estimate.design.names, estimate.coef.fractions())), estimate.sums
        super().__init__(
            values,
            estimate.rss,
            sums.n,
            estimate.rank,
            estimate.model.absolute,
            sums.log_density,
            estimate.arithmetic,
        )
        self.estimate, self.df_test = estimate, estimate.df_test

    def unscaled_covariance(self, i: int, j: int) -> Fraction | None:
        estimate = self.estimate
        if not estimate.unidentified.isdisjoint((i, j)):
            return None
        if not estimate.sandwich:
            return estimate.inverse_entry(i, j)
        return estimate.sandwich.variance({j: 1}) if i == j else self._robust[i][j]

    @cached_property
    def _robust(self) -> list[list[Fraction]]:
        return wald.whole_covariance(self.estimate)

    @property
    def df_model(self) -> int:
        return max(0, self.rank - self.estimate.spans_constant)

    @cached_property
    def tss(self) -> Fraction:
        return self.estimate.total_squares(self.estimate.design.response)

    @cached_property
    def explained(self) -> Fraction:
        fall = self.tss - self.rss  # constraints can make a fit worse than a constant
        if self.estimate.model.constraints:
            return fall
        return max(fall, Fraction(0)) * bool(self.df_model)

    @cached_property
    def f(self) -> Fraction | None:
        """The F statistic of all the terms."""
        if not self.mean_square or not self.df_model or self.estimate.model.constraints:
            return None
        size = wald.overall(self.estimate) if self.estimate.meat else self.explained
        return size and size / self.df_model / self.mean_square

    def undefined(self, variances: Iterable[Any]) -> dict[str, str]:
        """Why each figure is None. Only coefficients with these variances or errors count."""
        reasons: dict[str, str] = {}
        for reason, names in self._causes(variances):
            reasons.update({name: reason for name in names.split() if name not in reasons})
        return reasons

    def _causes(self, variances: Iterable[Any]) -> Iterator[tuple[str, str]]:
        estimate, likelihood = self.estimate, "log_likelihood aic bic"
        tests = "f_statistic f_p" if self.absolute else f"f_statistic f_p t p {likelihood}"
        spread = "sigma adj_r_squared " + ("chi2_p" if self.absolute else "stderr")
        if not self.tss:
            reason = "the response is constant, and has no variance to explain"
            yield reason, f"r_squared adj_r_squared {tests}"
        if not self.df:
            reason = "there are no more rows than parameters, so none is left to estimate σ"
            yield reason, f"{spread} {tests}"
        if not estimate.rss:
            yield "the fit is perfect, and leaves no scatter to test against", tests
        if estimate.unidentified:
            yield DEPENDENT, "stderr t p"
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
            cause = "constraints" if self.estimate.model.constraints else "residuals"
            yield f"the {cause} leave some coefficient no variance", "t p"
        if self.df_model > wald.MOST_HYPOTHESES:
            yield "the terms are too many for a robust test of them all", "f_statistic f_p"
        elif self.df_model and self.f is None:
            yield "the robust covariance of all the terms is singular", "f_statistic f_p"


def variance_inflation(estimate: Estimate) -> dict[str, Number]:
    """For each term, how many times its variance exceeds what it would be beside no other term."""
    design = estimate.design
    return {
        name: None
        if j in estimate.unidentified or estimate.model.constraints
        else estimate.arithmetic.figure(_unshared(estimate, j) * estimate.inverse_entry(j, j))
        for j, name in enumerate(design.names)
        if design.columns[j].term or design.columns[j].levels
    }


def _unshared(estimate: Estimate, j: int) -> Fraction:
    """Column j's sum of squares about its mean, unless it helps to make up the constant."""
    is_part = not estimate.model.formula.intercept and j in estimate.constant_columns
    return estimate.product(j, j) if is_part else estimate.total_squares(j)
