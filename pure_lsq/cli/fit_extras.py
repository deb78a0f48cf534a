"""What `pure-lsq fit` adds on request: further sections of the report, and files."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Mapping
from contextlib import ExitStack
from typing import Any, NamedTuple

from ..errors import InputError
from ..regression.diagnostics import BY_ROW
from ..regression.points import new_data
from ..regression.predictor import Question
from ..regression.summary import figure_table, percent
from ..report.data import write_csv
from ..report.document import Block, Heading, Paragraph, Table
from ..report.files import refuse_inputs, replacing
from ..report.numbers import brief
from ..tables.cells import POINT_IF_ALONE, number
from ..tables.options import ReadOptions
from .shared import Outcome, assignments, inputs


class Section(NamedTuple):
    blocks: list[Block]
    values: Mapping[str, Any]


def check_options(args: Any, files: list[str]) -> None:
    """Refuse before the work, not after it."""
    read = inputs(files + args.predict)
    if args.plot:
        from ..report.plots import check_path

        check_path(args.plot, read)
    if args.residuals:
        refuse_inputs(args.residuals, read)
    if (
        args.plot
        and args.residuals
        and os.path.realpath(args.plot) == os.path.realpath(args.residuals)
    ):
        raise InputError("--plot and --residuals must name different files")
    if args.compare and not all(map(os.path.isfile, files)):
        raise InputError("--compare reads the data twice, so it must be in a file")
    for name in ("anova", "compare", "covariance", "diagnostics"):
        if args.curve and getattr(args, name):
            raise InputError(
                f'--{name} is for linear models: fit the curve as one, as in "log(y) ~ x"'
            )


def outcome(fit: Any, other: Any, args: Any) -> Outcome:
    """Files are written last, once nothing else can fail."""
    fit.conf_int(args.level)
    sections = list(_sections(fit, other, args))
    _write_files(fit, args)
    blocks = [block for section in sections for block in section.blocks]
    values = {key: value for section in sections for key, value in section.values.items()}
    return Outcome(
        lambda: fit.blocks(args.level) + blocks, lambda: fit.to_dict(args.level) | values
    )


def _sections(fit: Any, other: Any, args: Any) -> Iterator[Section]:
    if args.anova:
        yield Section((table := fit.anova()).blocks(), {"anova": table.rows})
    if other:
        yield Section((table := fit.anova(other)).blocks(), {"comparison": table.rows})
    if args.covariance:
        rows = [[name, *map(brief, row.values())] for name, row in fit.covariance.items()]
        blocks: list[Block] = [Heading("Covariance"), Table(["term", *fit.coef], rows)]
        yield Section(blocks, {"covariance": fit.covariance})
    if args.diagnostics:
        figures = {f"variance inflation of {name}": value for name, value in fit.vif.items()}
        blocks = [
            Heading("Diagnostics"),
            figure_table({"Durbin-Watson": fit.durbin_watson} | figures),
        ]
        yield Section(blocks, {"durbin_watson": fit.durbin_watson, "vif": fit.vif})
    if args.predict:
        yield _predictions(fit, args)
    if args.invert:
        yield _calibrations(fit, args)


def _ends(level: float) -> list[str]:
    return [f"{percent(level)} low", f"{percent(level)} high"]


def _predictions(fit: Any, args: Any) -> Section:
    question, labelled = Question(args.interval, args.level, args.new_weights, args.new_sigma), []
    for point in args.predict:
        is_file = os.path.isfile(point)
        if not is_file and point.lower().endswith((".csv", ".tsv", ".txt", ".xlsx")):
            raise InputError(f"cannot read {point}: there is no such file")
        pairs = re.split(r",(?=[^,]*=)", point)  # a value may have a decimal comma
        given = point if is_file or "=" not in point else assignments(pairs, "--predict")
        data, single = new_data(fit._line._estimate, given, {})
        options = ReadOptions(decimal=args.decimal, encoding=args.encoding)
        results = fit._predict(data, options, question)
        labelled += [
            (point if single else f"{point}, point {i}", r) for i, r in enumerate(results, 1)
        ]
    rows = [
        [at, brief(r.fit, 10), brief(r.stderr, 5), brief(r.low), brief(r.high)]
        for at, r in labelled
    ]
    blocks: list[Block] = [
        Heading(f"Predictions, with {args.interval} intervals"),
        Table(["at", "fit", "std error", *_ends(args.level)], rows),
    ]
    return Section(blocks, {"predictions": [{"at": at, **r._asdict()} for at, r in labelled]})


def _calibrations(fit: Any, args: Any) -> Section:
    found = [
        (
            y,
            fit.invert(
                number(y, args.decimal or POINT_IF_ALONE),
                level=args.level,
                weights=args.new_weights,
                sigma=args.new_sigma,
            ),
        )
        for y in args.invert
    ]
    rows = [
        [y, brief(c.x, 12), brief(c.stderr, 5), brief(c.low, 12), brief(c.high, 12)]
        for y, c in found
    ]
    blocks: list[Block] = [
        Heading("Calibration"),
        Table(["reading", "x", "std error", *_ends(args.level)], rows),
    ]
    blocks += [
        Paragraph(f"The x for {y} lies outside the data.") for y, c in found if c.extrapolated
    ]
    return Section(blocks, {"calibrations": [{"reading": y, **c._asdict()} for y, c in found]})


def _write_files(fit: Any, args: Any) -> None:
    """Both files are drafted before either takes its place."""
    with ExitStack() as stack:
        if args.plot:
            stack.enter_context(replacing(args.plot)).write(fit.plot(level=args.level).svg)
        if args.residuals:
            file = stack.enter_context(replacing(args.residuals))
            write_csv(file, *(_curve_rows(fit) if args.curve else _fit_rows(fit)))


def _curve_rows(curve: Any) -> tuple[list[str], Iterator[Any]]:
    lines = (line for batch in curve.linear._batches() for line in batch.rows)
    rows = ((line, *row) for line, row in zip(lines, curve._rows()))
    return ["line", *curve._names.values(), "fitted", "residuals"], rows


def _fit_rows(fit: Any) -> tuple[list[str], Iterator[Any]]:
    def rows() -> Iterator[Any]:
        for batch in fit._batches():
            y = batch.arithmetic.vector(batch.seen.values[-1])
            yield from zip(batch.rows, y, *(getattr(batch, name) for name in BY_ROW))

    return ["line", fit._estimate.model.formula.response.label, *BY_ROW], rows()
