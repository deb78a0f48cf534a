"""Predictions and calibrations for whole tables of new data, as reports with a row for each."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from itertools import chain
from typing import Any, NamedTuple

from ...arithmetic import EXACT
from ...errors import InputError, choose, quote
from ...formula.expressions import Node, inputs
from ...formula.terms import parse_expression
from ...matrix.entries import is_sequence
from ...report.document import Block, Heading, Paragraph, Table
from ...report.estimates import Figure, estimate_table, to_uncertainty
from ...report.rendering import Report
from ...tables.cells import is_number, number
from ...tables.columns import Batch, Column, Wanted, quoted_name
from ...tables.options import ReadOptions
from ...tables.sources import batches, parts
from ..summing.model import Model
from ..summing.selection import find_column
from .calibration import Curve, invert
from .predictor import Precision
from .readings import Readings

Row = dict[str, Any]


class Answers(Report):
    """`rows` has a dict for each answer. Its figures are None if the question missed a value."""

    def __init__(self, name: str, rows: list[Row], layout: Callable[[list[Row]], list[Block]]):
        self._name, self.rows, self._layout = name, rows, layout

    def blocks(self) -> list[Block]:
        return self._layout(self.rows)

    def to_dict(self) -> dict[str, Any]:
        return {self._name: self.rows}


class NewData(NamedTuple):
    """Tables, and the `weights` and `sigma` of a reading in them."""

    tables: Sequence[Any]
    options: ReadOptions
    precision: Mapping[str, Any]

    def read(self) -> Iterator[tuple[Batch, dict[str, Any]]]:
        """Each batch, and a precision whose text is a column's name or an expression."""
        precision = dict(self.precision)
        for key, given in self.precision.items():
            if is_sequence(given):
                raise InputError(f"{key}= must be a number, a column or an expression")
            if isinstance(given, str) and is_number(given):
                precision[key] = number(given, self.options.decimal or ".")
        for table in self.tables:
            for batch in batches(parts(table, self.options, Wanted())):
                yield batch, dict(precision)


def predictions(fit: Any, data: NewData, interval: str, level: Any) -> Answers:
    choose("interval", interval, ("confidence", "prediction"))
    rows = []
    for batch, precision in data.read():
        gaps: set[int] = set()
        for key in [key for key, given in precision.items() if given in batch.names]:
            values = _values(batch.column(precision[key]))
            precision[key] = [1 if value is None else value for value in values]
            gaps.update(i for i, value in enumerate(values) if value is None)
        columns = [find_column(batch, name, []) for name in fit.predictors]
        labels = [[f"{column.name}={text}" for text in _texts(column)] for column in columns]
        names = map(",".join, zip(*labels)) if labels else [""] * len(batch.rows)
        found = fit.predict([batch], interval=interval, level=level, **precision)
        for i, (name, answer) in enumerate(zip(names, found)):
            value, low, high, stderr = answer if answer and i not in gaps else (None,) * 4
            rows.append({"at": name, "fit": value, "low": low, "high": high, "stderr": stderr})
    if fit.measured and fit.response != fit.measured:
        rows = [row | _in_own_units(fit, row) for row in rows]
    return Answers("predictions", rows, partial(_prediction_blocks, fit, interval, level))


def _in_own_units(fit: Any, row: Row) -> Row:
    """y and its interval, from those of the transformed response."""
    y, *ends = (fit.back_transform(row[key]) for key in ("fit", "low", "high"))
    is_whole = None not in (y, *ends) and min(ends) <= y <= max(ends)  # with no pole inside
    low, high = sorted(ends) if is_whole else (None, None)
    return {"y": y, "y_low": low, "y_high": high}


def _prediction_blocks(fit: Any, interval: str, level: Any, rows: list[Row]) -> list[Block]:
    figures = [Figure(r["at"], r["fit"], r["stderr"], r["low"], r["high"]) for r in rows]
    name = "fit" if fit.response == fit.measured else fit.response
    header, cells = estimate_table(figures, level, ("at", name))
    if rows and "y" in rows[0]:
        header = [*header, fit.measured, "low", "high"]
        cells = [[*own, *_own_cells(row)] for own, row in zip(cells, rows)]
    return [Heading(f"Predictions, with {interval} intervals"), Table(header, cells)]


def _own_cells(row: Row) -> list[str]:
    y, low, high = row["y"], row["y_low"], row["y_high"]
    error = None if low is None else min(y - low, high - y) / 2  # about one standard error
    return [to_uncertainty(value, error) for value in (y, low, high)]


class _Reading(NamedTuple):
    text: str
    value: Any  # None if it is missing
    sample: str  # readings of one sample are replicates
    precision: Precision
    beside: dict[Node, Any]  # the other cells of its row that its precision uses


def calibrations(
    curve: Curve, data: NewData, by: str | None, replicates: bool, level: Any
) -> Answers:
    model = curve.predictor.model
    readings = chain.from_iterable(_readings(*batch, model, by) for batch in data.read())
    samples: dict[str | int, list[_Reading]] = {}
    for i, reading in enumerate(readings):
        samples.setdefault(reading.sample if by or replicates else i, []).append(reading)
    rows = []
    for sample in samples.values():
        name, texts = sample[0].sample, " ".join(reading.text for reading in sample)
        try:
            row = {"reading": texts, **_inverted(curve, sample, level)}
        except InputError as error:
            raise InputError(f"{quote(name or texts)}: {error}") from None
        rows.append({"sample": name, **row} if by else row)
    return Answers("calibrations", rows, partial(_calibration_blocks, by or "reading", level))


def _readings(
    batch: Batch, given: dict[str, Any], model: Model, by: str | None
) -> Iterator[_Reading]:
    if model.measured is None:
        raise InputError("invert needs a response that is a function of one column")
    column = find_column(batch, model.measured.name, [])
    precision = Precision(
        **{k: quoted_name(v) if v in batch.names else v for k, v in given.items()}
    )
    used = inputs(*(parse_expression(text).node for text in precision if isinstance(text, str)))
    others = set(used) - {model.measured, *model.predictors}
    cells = {leaf: _values(find_column(batch, leaf.name, [])) for leaf in others}
    samples = _samples(find_column(batch, by, [])) if by else [""] * len(batch.rows)
    for i, (text, value, sample) in enumerate(zip(_texts(column), _values(column), samples)):
        beside: dict[Node, Any] = {leaf: values[i] for leaf, values in cells.items()}
        yield _Reading(text, None if None in beside.values() else value, sample, precision, beside)


def _inverted(curve: Curve, sample: Sequence[_Reading], level: Any) -> Row:
    present = [reading for reading in sample if reading.value is not None]
    if not present:
        return dict.fromkeys(["x", "stderr", "low", "high", "extrapolated"])
    first, predictor = present[0], curve.predictor
    if any(reading.beside != first.beside for reading in present):
        raise InputError("replicates must have the same weight and σ")
    named = {"y": [reading.value for reading in present]}
    readings = Readings(predictor.model, predictor.link.arithmetic, None, named, first.beside)
    return invert(curve, readings, first.precision, level)._asdict()


def _calibration_blocks(head: str, level: Any, rows: list[Row]) -> list[Block]:
    figures = [
        Figure(r.get("sample") or r["reading"], r["x"], r["stderr"], r["low"], r["high"])
        for r in rows
    ]
    outside = [figure.name for figure, row in zip(figures, rows) if row["extrapolated"]]
    remarks = [Paragraph(f"The x for {name} lies outside the data.") for name in outside]
    return [Heading("Calibration"), estimate_table(figures, level, (head, "x")), *remarks]


def _texts(column: Column) -> list[str]:
    return [str(cell).strip() for cell in column.cells]


def _values(column: Column) -> list[Any]:
    values, gaps = column.numbers(EXACT)
    missing = set(gaps)
    return [None if i in missing else value for i, value in enumerate(values.fractions())]


def _samples(column: Column) -> list[str]:
    labels, gaps = column.labels()
    if gaps:
        raise InputError(f"{column.place(gaps[0])}: the sample has no name")
    return labels
