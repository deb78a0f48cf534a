"""Questions put to a fit: the response at new points, and the x behind new readings.

They are options of `pure-lsq fit`, and `saved.py` makes commands of them.
"""

from __future__ import annotations

from argparse import Namespace
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from itertools import chain
from typing import Any

from ..errors import InputError, quote
from ..report.document import Block, Heading, Paragraph, Table
from ..report.estimates import Figure, estimate_table, to_uncertainty
from .commands import Outcome
from .options import READING, Option, Options, refuse, respelled
from .points import Reading, points, readings, stated

Record = dict[str, Any]  # one answer, as JSON and CSV have it

QUESTIONS = Options(
    "questions to the fit, which may be repeated",
    Option("--predict", "POINT", "the response at 62, at a=1,b=2, or in a file", action="append"),
    Option("--invert", "Y", "the x behind this reading, or those in a file", action="append"),
)
INTERVAL = Option(
    "--interval",
    "KIND",
    "confidence (default), or prediction for a new reading",
    choices=["confidence", "prediction"],
    default="confidence",
)
REPLICATES = Option("--replicates", None, "take all the readings as one sample's")
ANSWERS = Options("their answers", INTERVAL, REPLICATES)
PRECISION = Options(
    "the precision of a new reading, as a number, an expression or a column",
    Option("--new-weights", "W", "its weight"),
    Option("--new-sigma", "S", "its standard deviation"),
)
_AS_KEYWORDS = {"weights": "--new-weights", "sigma": "--new-sigma"}
_PREDICTED = ("fit", "low", "high", "stderr")
_CALIBRATED = ("x", "stderr", "low", "high", "extrapolated")


def requested(fit: Any, args: Namespace) -> Iterator[Outcome]:
    """Most reading options describe the fit's own file, and do not carry over to another."""
    keywords = {k: v for k, v in READING.given(args).items() if k in ("decimal", "encoding", "na")}
    if args.predict:
        yield predictions(fit, args.predict, keywords, args)
    if args.invert:
        yield calibrations(fit, args.invert, None, keywords, args)


def _precision(args: Namespace) -> dict[str, str]:
    return {key.removeprefix("new_"): text for key, text in PRECISION.given(args).items()}


def predictions(
    fit: Any, words: Sequence[str], keywords: Mapping[str, Any], args: Namespace
) -> Outcome:
    if args.interval != "prediction" and not getattr(args, "invert", None):
        refuse(args, [PRECISION], "goes with --interval prediction")
    records = []
    for names, data in (points(word, fit.predictors, keywords) for word in words):
        precision = {key: stated(text, data, keywords) for key, text in _precision(args).items()}
        try:
            found = fit.predict(data, interval=args.interval, level=args.level, **precision)
        except InputError as error:
            raise InputError(respelled(str(error), _AS_KEYWORDS)) from None
        records += [{"at": at, **_fields(one, _PREDICTED)} for at, one in zip(names, found)]
    if fit.measured and fit.response != fit.measured:
        records = [record | _in_own_units(fit, record) for record in records]
    return Outcome(
        partial(_prediction_blocks, fit, records, args), lambda: {"predictions": records}
    )


def _in_own_units(fit: Any, record: Record) -> Record:
    """y and its interval, from those of the transformed response."""
    y, *ends = (fit.back_transform(record[key]) for key in ("fit", "low", "high"))
    is_whole = None not in (y, *ends) and min(ends) <= y <= max(ends)  # with no pole inside
    low, high = sorted(ends) if is_whole else (None, None)
    return {"y": y, "y_low": low, "y_high": high}


def _prediction_blocks(fit: Any, records: list[Record], args: Namespace) -> list[Block]:
    figures = [Figure(r["at"], r["fit"], r["stderr"], r["low"], r["high"]) for r in records]
    name = "fit" if fit.response == fit.measured else fit.response
    header, rows = estimate_table(figures, args.level, ("at", name))
    if records and "y" in records[0]:
        header = [*header, fit.measured, "low", "high"]
        rows = [[*row, *_own_cells(record)] for row, record in zip(rows, records)]
    return [Heading(f"Predictions, with {args.interval} intervals"), Table(header, rows)]


def _own_cells(record: Record) -> list[str]:
    y, low, high = record["y"], record["y_low"], record["y_high"]
    error = None if low is None else min(y - low, high - y) / 2  # about one standard error
    return [to_uncertainty(value, error) for value in (y, low, high)]


def calibrations(
    fit: Any, words: Sequence[str], by: str | None, keywords: Mapping[str, Any], args: Namespace
) -> Outcome:
    if fit.measured is None:
        raise InputError("invert needs a response that is a function of one column")
    given = (readings(word, fit.measured, by, _precision(args), keywords) for word in words)
    samples: dict[str | int, list[Reading]] = {}
    for i, reading in enumerate(chain.from_iterable(given)):
        samples.setdefault(reading.sample if by or args.replicates else i, []).append(reading)
    records = []
    for sample in samples.values():
        texts = " ".join(reading.text for reading in sample)
        found = _fields(_inverted(fit, sample[0].sample or texts, sample, args.level), _CALIBRATED)
        records.append({**({"sample": sample[0].sample} if by else {}), "reading": texts, **found})
    blocks = partial(_calibration_blocks, records, by or "reading", args.level)
    return Outcome(blocks, lambda: {"calibrations": records})


def _calibration_blocks(records: list[Record], head: str, level: float) -> list[Block]:
    figures = [
        Figure(r.get("sample") or r["reading"], r["x"], r["stderr"], r["low"], r["high"])
        for r in records
    ]
    outside = [figure.name for figure, r in zip(figures, records) if r["extrapolated"]]
    remarks = [Paragraph(f"The x for {name} lies outside the data.") for name in outside]
    return [Heading("Calibration"), estimate_table(figures, level, (head, "x")), *remarks]


def _inverted(fit: Any, name: str, sample: Sequence[Reading], level: float) -> Any:
    """The calibration of one sample, or None if all its readings are missing."""
    present = [reading for reading in sample if reading.value is not None]
    if not present:
        return None
    first, values = present[0], [reading.value for reading in present]
    try:
        if any(
            (reading.column, reading.precision) != (first.column, first.precision)
            for reading in present
        ):
            raise InputError("replicates must have the same name, weight and σ")
        if first.column is None:
            return fit.invert(values, level=level, **first.precision)
        named = {"y" if first.column == fit.measured else first.column: values}
        return fit.invert(**named | first.precision | {"level": level})
    except InputError as error:
        raise InputError(f"{quote(name)}: {respelled(str(error), _AS_KEYWORDS)}") from None


def _fields(answer: Any, names: Sequence[str]) -> dict[str, Any]:
    """A row with a missing value has no answer."""
    return {name: answer and getattr(answer, name) for name in names}
