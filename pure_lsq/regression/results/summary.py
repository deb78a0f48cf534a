"""The report of a fit, as blocks that any format can write."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from ...arithmetic import Number
from ...report.document import Block, Paragraph, Table
from ...report.estimates import Figure, estimate_table, figure_table, p_value
from ...report.numbers import brief, show
from ..estimation import describe
from ..estimation.estimate import Estimate
from ..inference.linear import DEPENDENT, LinearUncertainty
from ..summing.model import Model

MOST_LEVELS = 50  # a term with more coefficients is summarised
_SPOKEN = {
    **{"r_squared": "R²", "adj_r_squared": "adjusted R²", "f_statistic": "F", "sigma": "σ"},
    **{"stderr": "standard errors", "t": "t", "p": "p", "log_likelihood": "the likelihood"},
}


def of_fit(
    uncertainty: LinearUncertainty, figures: Mapping[str, Any], level: Any, all_levels: bool
) -> list[Block]:
    """`figures` are those of the whole fit. Only the coefficients shown get standard errors."""
    estimate, coef = uncertainty.estimate, figures["coef"].values()
    terms = [column.term for column in estimate.design.columns[: estimate.design.width]]
    large = [t for t, size in Counter(terms).items() if size > MOST_LEVELS and not all_levels]
    listed = [
        uncertainty.table_row(name, b, uncertainty.covariance(j, j), level)._replace(value=shown)
        for j, ((name, b), shown) in enumerate(zip(uncertainty.values.items(), coef))
        if terms[j] not in large
    ]
    table = estimate_table(listed, level, statistic="z" if estimate.model.absolute else "t")
    remarks = [
        *(_in_brief(estimate, term, coef) for term in large),
        *notes(
            estimate, uncertainty.undefined(figure.stderr for figure in listed), figures["chi2_p"]
        ),
        *_conventions(estimate, figures),
    ]
    return [
        Paragraph(describe.equation(estimate, coef, large)),
        table,
        figure_table(_overall(estimate.model, figures)),
        *map(Paragraph, remarks),
    ]


def _in_brief(estimate: Estimate, term: int, coef: Iterable[Number]) -> str:
    own = sorted(b for b, column in zip(coef, estimate.design.columns) if column.term == term)
    return (
        f"{estimate.design.terms[term].label} has {len(own):,} coefficients, from "
        f"{show(own[0], 4)} to {show(own[-1], 4)}; all_levels=True (--all-levels) lists them."
    )


def _overall(model: Model, figures: Mapping[str, Any]) -> dict[str, Any]:
    return {
        "rows": figures["n"],
        f"rank, of {len(figures['coef'])} terms": figures["rank"],
        "R²" if figures["centered"] else "R² (uncentred)": figures["r_squared"],
        "adjusted R²": figures["adj_r_squared"],
        **scatter(model, figures),
        f"F on {figures['df_model']} and {figures['df_test']} df": figures["f_statistic"],
        "p of F": p_value(figures["f_p"]),
        **criteria(model, figures),
    }


def scatter(model: Model, figures: Mapping[str, Any]) -> dict[str, Any]:
    df = figures["df_resid"]
    if model.absolute:
        return {f"χ² on {df} df": figures["chi2"], "p of χ²": p_value(figures["chi2_p"])}
    return {f"residual SD σ, on {df} df": figures["sigma"]}


def criteria(model: Model, figures: Mapping[str, Any]) -> dict[str, Any]:
    of = "" if model.response == model.measured else f" of {figures['likelihood_of']}"
    return {
        f"log-likelihood{of}": figures["log_likelihood"],
        f"AIC{of}": figures["aic"],
        f"BIC{of}": figures["bic"],
    }


def parameter_table(figures: Mapping[str, Any], level: Any, head: str) -> Table:
    """From the `to_dict` of a curve or a nonlinear fit."""
    estimates = [
        Figure(name, value, figures["stderr"][name], *figures["conf_int"][name])
        for name, value in figures["params"].items()
    ]
    return estimate_table(estimates, level, (head, "estimate"))


def of_curve(
    line: Estimate, equation: Callable[..., str], y: str, figures: Mapping[str, Any], level: Any
) -> list[Block]:
    """For a curve in y, fitted as a straight `line`. `equation(a=, b=)` writes it out."""
    params, needed = figures["params"], describe.digits_needed(line)
    a, b = (brief(value, max(7, digits)) for value, digits in zip(params.values(), needed))
    overall = {
        "rows": figures["n"],
        f"rss in {y}": figures["rss"],
        f"R² in {y}": figures["r_squared"],
        **(scatter(line.model, figures) if line.model.absolute else {}),
        **criteria(line.model, figures),
    }
    minimized = f"Least squares minimised the error in {figures['minimized']}"
    if figures["minimized"] != y:
        minimized += f", not in {y} itself; refine=True (--refine) does that"
    remarks = [f"{minimized}.", *notes(line, figures["undefined"], figures["chi2_p"])]
    return [
        Paragraph(equation(a=a, b=b).replace("+ -", "- ")),
        parameter_table(figures, level, "term"),
        figure_table(overall),
        *map(Paragraph, filter(None, [*remarks, figures["reading"]])),
    ]


def notes(estimate: Estimate, undefined: Mapping[str, str], chi2_p: Number) -> list[str]:
    """What needs attention."""
    found = [
        describe.dropped_note(estimate.sums),
        describe.rank_note(estimate),
        describe.lookalike_note(estimate),
    ]
    found += describe.left_out_notes(estimate.sums, estimate.model)
    if errors := describe.errors(estimate):
        found.append(f"The standard errors, intervals and tests are robust: {errors}.")
    by_reason: dict[str, list[str]] = {}
    for name, reason in undefined.items():
        if name in _SPOKEN and reason != DEPENDENT:
            by_reason.setdefault(reason, []).append(_SPOKEN[name])
    found += [
        f"{r[0].upper()}{r[1:]}. Undefined: {', '.join(names)}." for r, names in by_reason.items()
    ]
    return list(filter(None, found)) + scatter_notes(chi2_p)


def scatter_notes(chi2_p: Number) -> list[str]:
    if chi2_p is None or chi2_p >= 0.01:
        return []
    return ["χ² is too large for the stated σ: the model misses something, or σ is too small."]


def weighting_notes(model: Model) -> list[str]:
    if model.weights is None:
        return []
    if model.absolute:
        return ["Each row has its stated σ, taken as absolute."]
    return ["The rows have relative weights."]


def _conventions(estimate: Estimate, figures: Mapping[str, Any]) -> list[str]:
    model, method = estimate.model, figures["method"]
    found = [f"The baseline of {name} is {level}." for name, level in figures["baselines"].items()]
    if not figures["centered"]:
        found.append(
            "The model has no constant, so R² is uncentred: it compares with 0, not the mean."
        )
    found += weighting_notes(model)
    if model.constraints:
        found.append(f"The coefficients are constrained: {'; '.join(model.constraints)}.")
    if model.jacobian and model.measured:
        found.append(
            f"The error minimised is that of {model.formula.response.label}. The likelihood, AIC "
            f"and BIC are those of {model.measured.name} itself, so they compare across transforms."
        )
    if method != "auto":
        found.append(
            f'The estimates are by method "{method}"; the other figures are by the default.'
        )
    if figures["reading"]:
        found.append(figures["reading"])
    return found
