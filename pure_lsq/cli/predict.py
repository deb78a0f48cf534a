"""Questions put to a fit: the response at new points, and the x behind new readings.

They are the commands `predict` and `invert` on a saved fit, and options of `pure-lsq fit`.
"""

from __future__ import annotations

import re
from argparse import Namespace
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from typing import Any

from ..errors import InputError, quote
from .command import Command, Outcome
from .inputs import names_a_file, source
from .options import (
    FORMATS,
    LEVEL,
    READING,
    Option,
    Options,
    assignments,
    output,
    refuse,
    respelled,
)

QUESTIONS = Options(
    "questions to the fit, which may be repeated",
    Option("--predict", "POINT", "the response at 62, at a=1,b=2, or in a file", action="append"),
    Option("--invert", "Y", "the x behind this reading, or those in a file", action="append"),
)
_INTERVAL = Option(
    "--interval",
    "KIND",
    "confidence (default), or prediction for a new reading",
    choices=["confidence", "prediction"],
    default="confidence",
)
_REPLICATES = Option("--replicates", None, "take all the readings as one sample's")
ANSWERS = Options("their answers", _INTERVAL, _REPLICATES)
PRECISION = Options(
    "the precision of a new reading, as a number, an expression or a column",
    Option("--new-weights", "W", "its weight"),
    Option("--new-sigma", "S", "its standard deviation"),
)
_SEVERAL_NUMBERS = r"[-+.\deE]*\d\.?([,;\s]+[-+.\deE]*\d\.?)+"


def requested(fit: Any, args: Namespace) -> Iterator[Outcome]:
    """Most reading options describe the fit's own file, and do not carry over to another."""
    reading = {k: v for k, v in READING.given(args).items() if k in ("decimal", "encoding", "na")}
    if args.predict:
        yield _predictions(fit, args, reading)
    if args.invert:
        yield _calibrations(fit, args, reading)


def _run(answer: Callable[..., Outcome], args: Namespace) -> Outcome:
    from .. import load_fit

    return answer(load_fit(args.fit), args, READING.given(args))


def _predictions(fit: Any, args: Namespace, reading: Mapping[str, Any]) -> Outcome:
    if args.interval != "prediction" and not getattr(args, "invert", None):
        refuse(args, [PRECISION], "goes with --interval prediction")
    tables = [_table(word, fit.predictors, args) for word in args.predict]
    return _answers(fit.predict_table, tables, args, interval=args.interval, **reading)


def _calibrations(fit: Any, args: Namespace, reading: Mapping[str, Any]) -> Outcome:
    words = [_named_reading(word, fit, args) for word in args.invert]
    tables = [_table(word, [fit.measured], args) for word in words]
    grouping = {"by": args.by, "replicates": bool(args.replicates)}
    return _answers(fit.invert_table, tables, args, **grouping, **reading)


def _answers(method: Any, tables: list[Any], args: Namespace, **keywords: Any) -> Outcome:
    for name, text in PRECISION.given(args).items():
        keywords[name.removeprefix("new_")] = _one_value(text, args)
    try:
        answers = method(*tables, level=args.level, **keywords)
    except InputError as error:
        flags = {"weights": "--new-weights", "sigma": "--new-sigma"}
        raise InputError(respelled(str(error), flags)) from None
    return Outcome(answers.blocks, answers.to_dict)


def _named_reading(word: str, fit: Any, args: Namespace) -> str:
    """y= stands for the column that was measured. After a transform, a name is required."""
    if names_a_file(word) or not fit.measured:
        return word
    if args.by:
        raise InputError(f"--by needs readings in a file, and {quote(word)} is none")
    if "=" not in word and fit.response != fit.measured:
        raise InputError(
            f"the response is {fit.response}, so a bare number could be on either scale; "
            f"give the reading of {fit.measured} by name, as in y={word}"
        )
    return word.removeprefix("y=")


def _table(word: str, columns: Sequence[str], args: Namespace) -> Any:
    """A word is a file, the value of a lone column such as 62, or a row such as a=1,b=2."""
    if names_a_file(word):
        return source(word)
    if "=" not in word and len(columns) != 1:
        example = ",".join(f"{name}=..." for name in columns)
        raise InputError(f"{quote(word)} does not name the predictors, as in {example}")
    pairs = assignments(word) if "=" in word else [(columns[0], word)]
    row = {name: _one_value(text, args) for name, text in pairs}
    if len(row) < len(pairs):
        raise InputError(f"{quote(word)} names a column twice; give each point on its own")
    return [row]


def _one_value(text: str, args: Namespace) -> str:
    """50,80 could be one number or two, so a comma is a decimal mark only if declared so."""
    declared = text.replace(",", ".", 1) if args.decimal == "," else text
    if re.fullmatch(_SEVERAL_NUMBERS, declared.strip()):
        raise InputError(
            f"{quote(text)} could be one number or several: give each value on its own, "
            "or for a decimal comma add --decimal ,"
        )
    return text


_SAVED = Option("fit", "FIT.json", "a file that fit --save wrote")
_SHARED = [PRECISION, output([*FORMATS, "csv"]), READING]
_POINTS = Option("predict", "POINT", "62, or a=1,b=2, or a file of points", nargs="+")
_READINGS = Option("invert", "READING", "2.5, or y=2.5, or a file of readings", nargs="+")
_BY = Option("--by", "COLUMN", "take the readings of each sample in this column as replicates")


def command(name: str) -> Command:
    if name == "predict":
        return Command(
            partial(_run, _predictions),
            [Options("the question", _SAVED, _POINTS, _INTERVAL, LEVEL), *_SHARED],
            ["predict fit.json 62 65", "predict fit.json points.csv --format csv"],
        )
    return Command(
        partial(_run, _calibrations),
        [Options("the question", _SAVED, _READINGS, _REPLICATES, _BY, LEVEL), *_SHARED],
        ["invert fit.json 2.01 1.98 2.03 --replicates", "invert fit.json today.csv --by sample"],
    )
