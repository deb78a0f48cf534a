"""Questions put to a fit: the response at new points, and the x behind new readings."""

from __future__ import annotations

import re
from argparse import Namespace
from collections.abc import Iterator
from typing import Any

from ..errors import InputError, quote
from ..report.document import Block, Heading, Paragraph
from ..report.estimates import Figure, estimate_table
from ..tables.cells import number
from .commands import Outcome
from .inputs import names_a_file
from .options import Option, Options, assignment
from .sections import section

QUESTIONS = Options(
    "questions to the fit, which may be repeated",
    Option("--predict", "POINT", "the response at 62, at a=1,b=2, or in a file", action="append"),
    Option("--invert", "Y", "the x behind this reading", action="append"),
)
ANSWERS = Options(
    "their answers",
    Option(
        "--interval",
        "KIND",
        "confidence (default), or prediction for a new reading",
        choices=["confidence", "prediction"],
        default="confidence",
    ),
    Option("--new-weights", "W", "the weight of a new reading"),
    Option("--new-sigma", "S", "the standard deviation of a new reading"),
)
_SEVERAL_NUMBERS = r"[-+.\deE]*\d\.?([,;\s]+[-+.\deE]*\d\.?)+"


def requested(fit: Any, args: Namespace) -> Iterator[Outcome]:
    if args.predict:
        yield _predictions(fit, args)
    if args.invert:
        yield _calibrations(fit, args)


def _one_value(text: str, args: Namespace) -> str:
    """50,80 could be one number or two, so a comma is a decimal mark only if declared so."""
    declared = text.replace(",", ".", 1) if args.decimal == "," else text
    if re.fullmatch(_SEVERAL_NUMBERS, declared.strip()):
        raise InputError(
            f"{quote(text)} could be one number or several: give each value on its own, "
            "or for a decimal comma add --decimal ,"
        )
    return text


def _point(word: str, args: Namespace) -> Any:
    """62 is the value of a lone predictor, and a=1,b=2 names each one."""
    if "=" not in word:
        return _one_value(word, args)
    pairs = map(assignment, re.split(r",(?=[^,]*=)", word))
    return {name: _one_value(value, args) for name, value in pairs}


def _predictions(fit: Any, args: Namespace) -> Outcome:
    from ..regression.points import new_data
    from ..regression.predictor import Question
    from ..tables.options import ReadOptions

    question, found = Question(args.interval, args.level, args.new_weights, args.new_sigma), []
    for word in args.predict:
        given = [word] if names_a_file(word) else _point(word, args)
        data, single = (given, False) if names_a_file(word) else new_data(fit._model, given, {})
        options = ReadOptions(decimal=args.decimal, encoding=args.encoding)
        results = enumerate(fit._predict(data, options, question), 1)
        found += [(word if single else f"{word}, point {i}", r) for i, r in results]
    figures = [Figure(at, r.fit, r.stderr, r.low, r.high) for at, r in found]
    blocks: list[Block] = [
        Heading(f"Predictions, with {args.interval} intervals"),
        estimate_table(figures, args.level, ("at", "fit")),
    ]
    return section(blocks, predictions=[{"at": at, **r._asdict()} for at, r in found])


def _calibrations(fit: Any, args: Namespace) -> Outcome:
    keywords = {"level": args.level, "weights": args.new_weights, "sigma": args.new_sigma}
    readings = [number(_one_value(y, args), args.decimal or ".") for y in args.invert]
    found = [(y, fit.invert(value, **keywords)) for y, value in zip(args.invert, readings)]
    figures = [Figure(y, c.x, c.stderr, c.low, c.high) for y, c in found]
    blocks: list[Block] = [
        Heading("Calibration"),
        estimate_table(figures, args.level, ("reading", "x")),
        *(Paragraph(f"The x for {y} lies outside the data.") for y, c in found if c.extrapolated),
    ]
    return section(blocks, calibrations=[{"reading": y, **c._asdict()} for y, c in found])
