"""Analysis of variance: tables of F tests, by term or between two fits.

If a term truly adds nothing, its mean square over that of the residuals follows F. With robust
errors that no longer holds, and F is Wald's test of the same hypothesis.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator
from fractions import Fraction
from typing import Any, NamedTuple

from ...arithmetic import Number
from ...errors import InputError, choose, quote
from ...report.document import Block, Heading, Paragraph, Table
from ...report.estimates import p_value
from ...report.numbers import brief
from ...report.rendering import Report
from ...tables.columns import quoted_name
from ...tables.sources import Part
from ..distributions import Distribution
from ..estimation.design import Design
from ..estimation.estimate import Estimate
from ..summing.streaming import accumulate
from . import squares, wald
from .squares import ExtraSquares

_TITLES = {
    1: "Analysis of variance, with each term after those above it",
    2: "Type II analysis of variance, with each term after all that do not contain it",
}


class AnovaRow(NamedTuple):
    term: str
    df: int
    sum_sq: Number
    mean_sq: Number
    f_statistic: Number
    p: Number


class Anova(Report):
    """A row for each term, then the residuals. Index it by position or by a term's name.

    A term that adds no degree of freedom has no row, and is listed in `confounded`.
    """

    def __init__(
        self,
        title: str,
        estimate: Estimate,
        gains: Iterable[ExtraSquares],
        confounded: Iterable[str] = (),
    ) -> None:
        self._title, self.confounded = title, list(confounded)
        if estimate.meat:
            self._title += f"; robust F, with {estimate.df_test} df below"
        self.rows = [_row(estimate, g.term, g.df, g.squares, _ratio(estimate, g)) for g in gains]
        self.rows.append(_row(estimate, "Residuals", estimate.df, estimate.rss, None))

    def __iter__(self) -> Iterator[AnovaRow]:
        return iter(self.rows)

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, key: int | str) -> AnovaRow:
        return {row.term: row for row in self.rows}[key] if isinstance(key, str) else self.rows[key]

    def blocks(self) -> list[Block]:
        rows = [
            [term, str(df), brief(s), brief(m), brief(f, 5), p_value(p)]
            for term, df, s, m, f, p in self.rows
        ]
        table = Table(["term", "df", "sum of squares", "mean square", "F", "p"], rows)
        blocks: list[Block] = [Heading(self._title), table]
        if self.confounded:
            blocks.append(Paragraph(f"Confounded with other terms: {', '.join(self.confounded)}."))
        return blocks


class Comparison(Anova):
    """The F test of the terms that the larger of two nested fits adds."""

    @property
    def f_statistic(self) -> Number:
        return self.rows[0].f_statistic

    @property
    def p(self) -> Number:
        return self.rows[0].p


def _ratio(estimate: Estimate, gain: ExtraSquares) -> Fraction | None:
    if not gain.df or not estimate.rss:
        return None
    size: Fraction | None = gain.squares
    if estimate.meat and gain.df > wald.MOST_HYPOTHESES:
        return None
    if estimate.meat:
        size = wald.statistic(estimate, wald.beyond(estimate, gain.before, gain.added))
    return size and size / gain.df / (estimate.rss / estimate.df)


def _row(estimate: Estimate, term: str, df: int, total: Fraction, f: Fraction | None) -> AnovaRow:
    arithmetic = estimate.arithmetic
    figures = arithmetic.figure(total), arithmetic.figure(total / df) if df else None
    if f is None:
        return AnovaRow(term, df, *figures, None, None)
    p = Distribution(df, estimate.df_test).tail(f, arithmetic)
    return AnovaRow(term, df, *figures, arithmetic.figure(f), arithmetic.irrational.nearest(p))


def by_term(estimate: Estimate, kind: Any) -> Anova:
    choose("kind", kind, (1, 2))
    if estimate.model.constraints:
        raise InputError(
            "a constrained fit has no table by term, since dropping a term may break the "
            "constraints; test an equation, or compare two fits"
        )
    gains = list(squares.sequential(estimate) if kind == 1 else squares.type_two(estimate))
    confounded = [gain.term for gain in gains if not gain.df]
    return Anova(_TITLES[kind], estimate, [gain for gain in gains if gain.df], confounded)


def compare(small: Estimate, large: Estimate, rows: Iterable[Part] | None) -> Comparison:
    """`rows` are the larger fit's, and are read only if the formulas do not show the nesting."""
    shared = _shared_columns(small, large)
    _require_same_rows(small, large)
    _require_same_columns(small, large, shared)
    _require_nesting(small, large, shared, rows)
    before, added = _split(small, large, shared) if large.meat or small.meat else ([], [])
    total = squares.unless_negligible(small.rss - large.rss, large)
    gain = ExtraSquares("Added terms", large.rank - small.rank, total, before, added)
    return Comparison(f"F test of {_named(large)} against {_named(small)}", large, [gain])


def _named(estimate: Estimate) -> str:
    return ", ".join([estimate.model.formula.text, *estimate.model.constraints])


def _require_same_rows(*both: Estimate) -> None:
    def totals(e: Estimate) -> object:
        one, y = e.design.constant, e.design.response
        return e.sums.n, e.product(one, one), e.product(one, y), e.product(y, y)

    small, large = both
    if totals(small) == totals(large):
        return
    if small.model.offset != large.model.offset:
        raise InputError(
            "the two fits must have the same offset; to test offset(z), make z a term and test "
            'the equation "z = 1"'
        )
    message = (
        "the two fits must have the same response, weights and rows, but do not "
        f"(they use {small.sums.n} and {large.sums.n} rows)"
    )
    mine, theirs = (set(e.model.predictor_names) for e in both)
    if small.sums.dropped != large.sums.dropped and mine != theirs:
        present = " and ".join(f'{quoted_name(name)} != ""' for name in sorted(mine ^ theirs))
        message += f"; to drop the same rows for missing values, fit both with where='{present}'"
    raise InputError(message)


def _shared_columns(small: Estimate, large: Estimate) -> dict[int, int]:
    """From the larger fit's columns to the smaller's. Names would not do: splines share them."""

    def places(design: Design) -> dict[Hashable, int]:
        columns, keys = design.columns[: design.width], [term.key for term in design.terms]
        return {(keys[c.term], frozenset(c.levels.items())): j for j, c in enumerate(columns)}

    inner, outer = places(small.design), places(large.design)
    return {j: inner[key] for key, j in outer.items() if key in inner}


def _require_same_columns(small: Estimate, large: Estimate, shared: dict[int, int]) -> None:
    if small.arithmetic != large.arithmetic:  # they would round a term differently
        return
    for j, k in shared.items():
        if large.product(j, large.design.response) != small.product(k, small.design.response):
            raise InputError(
                f"the two fits must have the same data, but {quote(large.design.names[j])} differs"
            )


def _split(small: Estimate, large: Estimate, shared: dict[int, int]) -> tuple[list[int], list[int]]:
    """For a robust F: the larger fit's columns that the smaller has too, and those that it adds."""
    if not large.meat:
        raise InputError("only the smaller fit has robust errors, but the test uses the larger's")
    before = [j for j in large.basis if j in shared]
    if len(before) != small.rank or small.model.constraints:
        raise InputError(
            "with robust errors the smaller fit must be the larger less some of its terms; "
            "otherwise test the equations that turn one into the other"
        )
    return before, [j for j in large.basis if j not in shared]


def _require_nesting(
    small: Estimate, large: Estimate, shared: dict[int, int], rows: Iterable[Part] | None
) -> None:
    inner, outer = small.model.formula, large.model.formula
    known = {term.key for term in outer.terms}
    extra = tuple(term for term in inner.terms if term.key not in known)
    nested = large.spans_constant or not small.spans_constant
    if large.model.constraints:
        is_stricter = set(large.model.constraints) <= set(small.model.constraints)
        nested = is_stricter and len(shared) == small.design.width
    if nested and extra:
        if rows is None or set(small.model.predictor_names) - set(large.model.predictor_names):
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
