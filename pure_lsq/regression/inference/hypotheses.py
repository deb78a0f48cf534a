"""`test` and `estimate`: questions about linear combinations of a fit's coefficients."""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction
from typing import Any

from ...arithmetic.scaled import scaled
from ...errors import InputError, quote
from ...formula.linear import CONSTANT, Linear, contrast, equations
from ...report.document import Block, Heading
from ...report.estimates import Figure, estimate_table, figure_table, p_value
from ...report.rendering import Report
from ...solvers.gram import Combination
from ..distributions import Distribution
from ..estimation import describe
from ..estimation.estimate import Estimate
from ..estimation.points import Points
from . import wald
from .linear import LinearUncertainty


class Hypothesis(Report):
    """Wald's test. With known σ the `statistic` is χ², and the second of `df` is None."""

    def __init__(self, fit: LinearUncertainty, texts: Sequence[Any]) -> None:
        estimate, self.equations = fit.estimate, list(texts)
        if not texts:
            raise InputError('test needs an equation, such as "a = b"')
        forms = equations(texts, estimate.design.names).values()
        L, d, _ = zip(*(_whole(estimate, form, "; ".join(texts)) for form in forms))
        if not fit.error_variance:
            raise InputError("the fit is perfect, and leaves no scatter to test against")
        if (size := wald.statistic(estimate, L, d)) is None:
            raise InputError(f"{quote('; '.join(texts))} cannot be tested: {_cause(estimate)}")
        self.df = len(L), None if fit.absolute else estimate.df_test
        statistic = size if fit.absolute else size / len(L) / fit.error_variance
        self.statistic = fit.figure(statistic)
        self.p = fit.tail(Distribution(*self.df), statistic)

    def to_dict(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in ("equations", "statistic", "df", "p")}

    def blocks(self) -> list[Block]:
        above, below = self.df
        name = f"χ² on {above} df" if below is None else f"F on {above} and {below} df"
        figures = {name: self.statistic, "p": p_value(self.p)}
        return [Heading(f"Test of {'; '.join(self.equations)}"), figure_table(figures)]


class Contrast(Report):
    """A combination of coefficients, with its interval and its test against 0."""

    def __init__(self, fit: LinearUncertainty, text: str, level: Any) -> None:
        estimate, self.expression, self.level = fit.estimate, text, level
        row, side, scale = _whole(estimate, contrast(text, estimate.design.names), text)
        unscaled = wald.variance(estimate, row)
        value = wald.miss(estimate, row, side, unscaled) / scale
        variance = fit.error_variance and fit.error_variance * unscaled / scale**2
        self._row = fit.table_row(text, value, variance, level)
        _, self.value, self.stderr, self.low, self.high, self.t, self.p = self._row
        self._statistic = "z" if fit.absolute else "t"

    def to_dict(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in ("expression", *Figure._fields[1:])}

    def blocks(self) -> list[Block]:
        return [estimate_table([self._row], self.level, ("contrast", "estimate"), self._statistic)]


def _whole(estimate: Estimate, form: Linear, text: str) -> tuple[Combination, int, int]:
    """The form as (row·β - side)/scale, in integers. The data must determine it."""
    ints, scale = scaled([Fraction(0), *form.values()])
    row = dict(zip(form, ints[1:]))
    side = -row.pop(CONSTANT, 0)
    if Points(estimate, [(tuple(row), list(row.values()))], scale).undetermined() is not None:
        raise InputError(
            f"the data do not determine {quote(text)}, since the terms are dependent: "
            + "; ".join(describe.relations(estimate)[:5])
        )
    return row, side, scale


def _cause(estimate: Estimate) -> str:
    if estimate.meat and estimate.meat.clusters:
        return f"its covariance is singular, as estimated from {estimate.meat.clusters} clusters"
    if estimate.model.constraints:
        return "the constraints already settle some of it"
    return "its covariance is singular"
