"""Analysis of variance.

Gram-Schmidt splits the fitted vector into perpendicular pieces, one for each column in turn. By
Pythagoras their squares add up, and a term's sum of squares is what it explains beyond the terms
before it. If it truly adds nothing, its mean square over the residuals' follows F.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from fractions import Fraction
from typing import NamedTuple

from ..arithmetic import Number
from ..arithmetic.vectors import dot, pick
from ..errors import InputError, quote
from ..report.document import Block, Heading, Report, Table
from ..report.numbers import brief
from ..solvers.orthogonal import gram_schmidt
from ..tables.sources import Part
from .distributions import Distribution
from .estimate import Estimate
from .streaming import accumulate


class AnovaRow(NamedTuple):
    term: str
    df: int
    sum_sq: Number
    mean_sq: Number
    f_statistic: Number
    p: Number


class Anova(Report):
    """A row for each term, then the residuals. Index it by position or by a term's name."""

    def __init__(
        self, title: str, estimate: Estimate, squares: Iterable[tuple[str, int, Fraction]]
    ) -> None:
        self._title = title
        self.rows = [_row(estimate, *entry, tested=True) for entry in squares]
        self.rows.append(_row(estimate, "Residuals", estimate.df, estimate.rss, tested=False))

    def __iter__(self) -> Iterator[AnovaRow]:
        return iter(self.rows)

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, key: int | str) -> AnovaRow:
        return {row.term: row for row in self.rows}[key] if isinstance(key, str) else self.rows[key]

    def blocks(self) -> list[Block]:
        rows = [
            [term, str(df), brief(s), brief(m), brief(f, 5), brief(p, 3)]
            for term, df, s, m, f, p in self.rows
        ]
        return [
            Heading(self._title),
            Table(["term", "df", "sum of squares", "mean square", "F", "p"], rows),
        ]


class Comparison(Anova):
    """The F test of the terms that the larger of two nested fits adds."""

    @property
    def f_statistic(self) -> Number:
        return self.rows[0].f_statistic

    @property
    def p(self) -> Number:
        return self.rows[0].p


def _row(estimate: Estimate, term: str, df: int, squares: Fraction, tested: bool) -> AnovaRow:
    arithmetic, f, p = estimate.arithmetic, None, None
    if tested and df and estimate.rss:
        ratio = squares / df / (estimate.rss / estimate.df)
        f = arithmetic.figure(ratio)
        p = arithmetic.irrational.nearest(Distribution(df, estimate.df).tail(ratio, arithmetic))
    return AnovaRow(
        term, df, arithmetic.figure(squares), arithmetic.figure(squares / df) if df else None, f, p
    )


def _without_trace(squares: Fraction, estimate: Estimate) -> Fraction:
    total = estimate.product(-1, estimate.design.response)
    return Fraction(0) if squares * 4**100 < total and not estimate.arithmetic.exact else squares


def sequential(estimate: Estimate) -> Anova:
    design, G = estimate.design, estimate.G
    pieces: dict[str, list[Fraction]] = {
        term.group or term.label: [] for term in estimate.model.formula.terms
    }
    c = pick(estimate.moments(design.response).ints, estimate.basis)
    for k, (w, length) in enumerate(
        gram_schmidt(G.restricted(estimate.basis), estimate.arithmetic)
    ):
        if t := design.columns[estimate.basis[k]].term:
            term = design.terms[t]
            along = dot(w, c[: len(w)])
            pieces[term.group or term.label].append(Fraction(along * along, length * G.denominator))
    squares = [
        (name, len(p), _without_trace(sum(p, Fraction(0)), estimate)) for name, p in pieces.items()
    ]
    return Anova("Analysis of variance, with each term after those above it", estimate, squares)


def compare(small: Estimate, large: Estimate, rows: Iterable[Part] | None) -> Comparison:
    """`rows` are the larger fit's, and are read only if the formulas do not show the nesting."""
    totals = [
        (
            e.sums.n,
            [e.product(i, j) for i in (-2, -1) for j in (e.design.constant, e.design.response)],
        )
        for e in (small, large)
    ]
    if totals[0] != totals[1]:
        raise InputError(
            "the two fits must have the same response, weights and rows, but do not "
            f"(they use {small.sums.n} and {large.sums.n} rows)"
        )
    _require_nesting(small, large, rows)
    gain = _without_trace(max(small.rss - large.rss, Fraction(0)), large)
    title = f"F test of {large.model.formula.text} against {small.model.formula.text}"
    return Comparison(title, large, [("Added terms", large.rank - small.rank, gain)])


def _require_nesting(small: Estimate, large: Estimate, rows: Iterable[Part] | None) -> None:
    inner, outer = small.model.formula, large.model.formula
    known = {term.key for term in outer.terms}
    extra = tuple(term for term in inner.terms if term.key not in known)
    nested = large.spans_constant or not small.spans_constant
    if nested and extra:
        columns = {leaf.name for leaf in large.model.predictors}
        if rows is None or not all(leaf.name in columns for leaf in small.model.predictors):
            raise InputError(
                f"the F test needs nested fits, but {quote(outer.text)} does not list the term "
                f"{quote(extra[0].label)}; add it there, or compare their AIC"
            )
        joint = large.model._replace(formula=outer._replace(terms=outer.terms + extra))
        nested = Estimate(joint, accumulate(joint, rows), large.arithmetic, {}).rank == large.rank
    if not nested:
        raise InputError(
            "the F test needs nested fits, but neither model contains the other; compare their AIC"
        )
