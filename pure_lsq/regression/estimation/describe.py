"""A fit in words: its equation, the relations among its terms, and what needs attention."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from fractions import Fraction
from unicodedata import normalize

from ...arithmetic import Number
from ...arithmetic.numbers import magnitude
from ...report.numbers import linear_sum, show
from ..summing.model import Model
from ..summing.sums import Sums
from .estimate import Estimate


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def _factor_names(estimate: Estimate) -> list[str]:
    design = estimate.design
    return [
        name if column.term or column.levels else ""
        for name, column in zip(design.names, design.columns)
    ]


def digits_needed(estimate: Estimate) -> list[int]:
    """For each coefficient, the digits with which the equation still gives the fitted values."""
    y = estimate.design.response
    unseen = max(estimate.rss, estimate.total_squares(y) / 10**6) / 10**4
    effects = (b * b * estimate.product(j, j) for j, b in enumerate(estimate.coef.fractions()))
    return [min(17, int(magnitude(e / unseen) / 2) + 2) if e and unseen else 1 for e in effects]


def equation(
    estimate: Estimate, coefficients: Iterable[Number], abridged: Sequence[int] = ()
) -> str:
    """The `abridged` terms are only named."""
    shown = []
    for b, needed in zip(coefficients, digits_needed(estimate)):
        usual = 7 if abs(b) >= 1 else 6 if abs(b) >= 0.1 else 5
        shown.append(show(b, max(usual, needed) if isinstance(b, float) else None))
    terms = zip(shown, _factor_names(estimate), estimate.design.columns)
    products = [(b, name) for b, name, column in terms if column.term not in abridged]
    right = linear_sum(
        products + [("1", f"{estimate.design.terms[t].label}[...]") for t in abridged]
    )
    offsets = [f"offset({part.label})" for part in estimate.model.formula.offsets]
    return f"{estimate.model.formula.response.label} = {' + '.join([right, *offsets])}"


def relations(estimate: Estimate) -> list[str]:
    """Each dependent term in terms of the others, such as "c2 = 2·cost"."""
    names, digits = _factor_names(estimate), None if estimate.arithmetic.exact else 12
    found = []
    for dependent, v in estimate.relations.items():
        j = max(v) if len(estimate.relations) == 1 else dependent
        terms = [(show(Fraction(-v[k], v[j]), digits), names[k]) for k in sorted(v) if k != j]
        found.append(f"{names[j] or 'Intercept'} = {linear_sum(terms)}")
    return found


def rank_note(estimate: Estimate) -> str | None:
    if not estimate.relations:
        return None
    found = relations(estimate)
    listed = "; ".join(found[:5]) + (f"; and {len(found) - 5} more" if len(found) > 5 else "")
    return (
        f"The model is singular, with rank {estimate.rank} of {estimate.design.width}. Its terms "
        f"are dependent: {listed}. Of the many equally good fits this is the one of least "
        "norm, and the terms involved have no standard errors."
    )


def dropped_note(sums: Sums) -> str | None:
    count, listed = sums.n_dropped, sums.dropped[:20]
    if not count:
        return None
    by_origin: dict[str, list[str]] = {}
    for origin, row in listed:
        by_origin.setdefault(origin, []).append(str(row))
    places = "; ".join(
        f"{o}{'s' * (len(rows) > 1)} {', '.join(rows)}" for o, rows in by_origin.items()
    )
    more = f", and {count - len(listed):,} more" if count > len(listed) else ""
    return f"Dropped {counted(count, 'row')} with missing values: {places}{more}."


def left_out_notes(sums: Sums, model: Model) -> list[str]:
    found = []
    if count := sums.n_weightless:
        found.append(f"Left out {counted(count, 'row')} of zero weight.")
    if model.where:
        count = sums.n_excluded
        rows = "row that fails" if count == 1 else "rows that fail"
        found.append(f"Left out {count:,} {rows}: {model.where.text}.")
    return found


def lookalike_note(estimate: Estimate) -> str | None:
    for leaf, levels in estimate.design.levels.items():
        first: dict[str, str] = {}
        for level in levels:
            twin = first.setdefault(normalize("NFKC", level).casefold().rstrip("."), level)
            if twin != level and len(level) > 1:
                return (
                    f"{leaf.name} has the levels {twin} and {level}, which are fitted separately."
                )
    return None


def errors(estimate: Estimate) -> str | None:
    """The kind of robust errors, if any are in use."""
    robust, cluster, lags = estimate.model.errors
    if estimate.meat and estimate.meat.clusters:
        return f"clustered by {cluster}, in {estimate.meat.clusters:,} clusters"
    return robust if lags is None else f"Newey-West, with {counted(lags, 'lag')}"
