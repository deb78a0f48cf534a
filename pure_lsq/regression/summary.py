"""The report of a fit, as blocks that any format can write."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from ..arithmetic import Number
from ..arithmetic.numbers import rational
from ..report.document import Block, Paragraph, Table
from ..report.numbers import brief
from . import describe

if TYPE_CHECKING:
    from .curves import CurveFit
    from .inference import Interval
    from .result import Fit

_SPOKEN = {
    **{"r_squared": "R²", "adj_r_squared": "adjusted R²", "f_statistic": "F", "sigma": "σ"},
    **{"stderr": "standard errors", "t": "t", "p": "p", "log_likelihood": "the likelihood"},
}


def percent(level: Any) -> str:
    return f"{float(rational(level)) * 100:g}%"


def coefficient_table(
    values: Mapping[str, Number],
    digits: Sequence[int],
    columns: Mapping[str, tuple[Mapping[str, Number], int]],
    intervals: Mapping[str, Interval],
    level: Any,
) -> Table:
    """Estimates, further `columns` with their digits, and intervals."""
    header = ["term", "estimate", *columns, f"{percent(level)} low", f"{percent(level)} high"]
    rows = []
    for (name, value), needed in zip(values.items(), digits):
        middle = [brief(figures[name], shown) for figures, shown in columns.values()]
        ends = intervals[name]
        apart = next((d for d in range(5, 17) if len({brief(end, d - 1) for end in ends}) > 1), 7)
        rows.append(
            [name, brief(value, max(8, needed)), *middle, *(brief(end, apart) for end in ends)]
        )
    return Table(header, rows)


def figure_table(figures: Mapping[str, Number]) -> Table:
    return Table(["", ""], [[name, brief(value)] for name, value in figures.items()])


def criteria(fit: Any) -> dict[str, Number]:
    return {"log-likelihood": fit.log_likelihood, "AIC": fit.aic, "BIC": fit.bic}


def of_fit(fit: Fit, level: Any) -> list[Block]:
    estimate = fit._estimate
    columns = {
        "std error": (fit.stderr, 5),
        "z" if fit._absolute else "t": (fit.t, 4),
        "p": (fit.p, 3),
    }
    figures = {
        "rows": fit.n,
        f"rank, of {len(fit.coef)} terms": fit.rank,
        "R²" if fit.centered else "R² (uncentred)": fit.r_squared,
        "adjusted R²": fit.adj_r_squared,
    }
    if fit._absolute:
        figures.update({f"χ² on {fit.df_resid} df": fit.chi2, "p of χ²": fit.chi2_p})
    else:
        figures[f"residual SD σ, on {fit.df_resid} df"] = fit.sigma
    figures.update(
        {f"F on {fit.df_model} and {fit.df_resid} df": fit.f_statistic, "p of F": fit.f_p}
    )
    return [
        Paragraph(describe.equation(estimate, fit.coef.values())),
        coefficient_table(
            fit.coef, describe.digits_needed(estimate), columns, fit.conf_int(level), level
        ),
        figure_table({**figures, **criteria(fit)}),
        *map(Paragraph, notes(fit) + _conventions(fit)),
    ]


def of_curve(curve: CurveFit, level: Any) -> list[Block]:
    y, needed = curve._names["y"], describe.digits_needed(curve._line._estimate)
    shown = {k: brief(v, max(7, digits)) for (k, v), digits in zip(curve.params.items(), needed)}
    figures = {"rows": curve.n, f"rss in {y}": curve.rss, f"R² in {y}": curve.r_squared}
    if curve._model.absolute:
        figures.update({f"χ² on {curve.n - 2} df": curve._line.chi2, "p of χ²": curve._line.chi2_p})
    minimized = f"Least squares minimised the error in {curve.minimized}"
    if curve.minimized != y:
        minimized += f", not in {y} itself; refine=True (--refine) does that"
    return [
        Paragraph(curve._shape.equation.format(**shown, **curve._names).replace("+ -", "- ")),
        coefficient_table(
            curve.params, needed, {"std error": (curve.stderr, 5)}, curve.conf_int(level), level
        ),
        figure_table({**figures, **criteria(curve)}),
        *map(Paragraph, [f"{minimized}.", *notes(curve.linear)]),
    ]


def notes(fit: Fit) -> list[str]:
    """What needs attention."""
    estimate = fit._estimate
    found = [
        describe.dropped_note(estimate.sums),
        describe.rank_note(estimate),
        describe.lookalike_note(estimate),
    ]
    if count := estimate.sums.n_weightless:
        found.append(f"Left out {count:,} row{'s' * (count > 1)} of zero weight.")
    if where := estimate.model.where:
        count = estimate.sums.n_excluded
        found.append(f"Left out {count:,} row{'s' * (count != 1)} that fail: {where.text}.")
    by_reason: dict[str, list[str]] = {}
    for name, reason in fit.undefined.items():
        if name in _SPOKEN and "dependent" not in reason:
            by_reason.setdefault(reason, []).append(_SPOKEN[name])
    found += [
        f"{r[0].upper()}{r[1:]}. Undefined: {', '.join(names)}." for r, names in by_reason.items()
    ]
    if fit.chi2_p is not None and fit.chi2_p < 0.01:
        found.append(
            "χ² is too large for the stated σ: the model misses something, or σ is too small."
        )
    return list(filter(None, found))


def _conventions(fit: Fit) -> list[str]:
    model, found = fit._estimate.model, []
    found += [f"The baseline of {name} is {level}." for name, level in fit.baselines.items()]
    if not fit.centered:
        found.append(
            "The model has no constant, so R² is uncentred: it compares with 0, not the mean."
        )
    if model.weights is not None:
        found.append(
            "Each row has its stated σ, taken as absolute."
            if model.absolute
            else "The rows have relative weights."
        )
    if model.jacobian and model.measured:
        found.append(
            f"The error minimised is that of {model.formula.response.label}. The likelihood, AIC "
            f"and BIC are those of {model.measured.name} itself, so they compare across transforms."
        )
    if fit.method != "auto":
        found.append(
            f'The estimates are by method "{fit.method}"; the other figures are by the default.'
        )
    return found
