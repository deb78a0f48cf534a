"""The report of `pure-lsq fit`: the summary, and the sections that options add to it."""

from __future__ import annotations

from argparse import Namespace
from collections.abc import Iterator, Sequence
from typing import Any

from ..report.document import Block, Heading, Table
from ..report.numbers import brief
from .command import Outcome
from .options import LEVEL, Option, Options

SUMMARY = Options(
    "the summary",
    LEVEL,
    Option("--all-levels", None, "list every level of a large factor"),
)
COVARIANCE = Options("further sections", Option("--covariance", None, "the estimates' covariance"))
LINEAR = Options(
    "further sections, for linear models",
    Option("--anova", None, "the sequential analysis of variance"),
    Option("--anova2", None, "that of type II, which takes each term after the others"),
    Option("--test", "EQUATIONS", 'such as "a = b; c = 0"; may be repeated', action="append"),
    Option("--estimate", "SUM", 'a contrast such as "a - 2*b"; may be repeated', action="append"),
    Option("--compare", "FORMULA", "the F test against a nested model"),
    Option("--diagnostics", None, "variance inflation and Durbin-Watson"),
)


def requested(fit: Any, other: Any, args: Namespace) -> Iterator[Outcome]:
    yield Outcome(lambda: fit.blocks(args.level, args.all_levels), lambda: fit.to_dict(args.level))
    if args.anova:
        table = fit.anova()
        yield section(table.blocks(), anova=table.rows)
    if args.anova2:
        table = fit.anova(kind=2)
        yield section(table.blocks(), anova2=table.rows)
    if args.test:
        yield _answers("tests", [fit.test(text) for text in args.test])
    if args.estimate:
        yield _answers("contrasts", [fit.estimate(text, args.level) for text in args.estimate])
    if other:
        table = fit.anova(other)
        yield section(table.blocks(), comparison=table.rows)
    if args.covariance:
        rows = [[name, *map(brief, row.values())] for name, row in fit.covariance.items()]
        table = Table(["term", *fit.covariance], rows)
        yield section([Heading("Covariance"), table], covariance=fit.covariance)
    if args.diagnostics:
        rows = [["Durbin-Watson", brief(fit.durbin_watson)]]
        rows += [[f"variance inflation of {name}", brief(v)] for name, v in fit.vif.items()]
        figures = {"durbin_watson": fit.durbin_watson, "vif": fit.vif}
        yield section([Heading("Diagnostics"), Table(["", ""], rows)], **figures)


def _answers(name: str, answers: list[Any]) -> Outcome:
    blocks = [block for answer in answers for block in answer.blocks()]
    return section(blocks, **{name: [answer.to_dict() for answer in answers]})


def section(blocks: list[Block], **values: Any) -> Outcome:
    """Blocks for the report, and what JSON has in their place."""
    return Outcome(lambda: blocks, lambda: values)


def joined(parts: Sequence[Outcome], args: Namespace) -> Outcome:
    """One outcome of them all, worked out now in the form that was asked for."""
    if args.format == "json":
        return section([], **{key: value for part in parts for key, value in part.values().items()})
    return section([block for part in parts for block in part.blocks()])
