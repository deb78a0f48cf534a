"""`pure-lsq predict` and `pure-lsq invert`, which put questions to a saved fit."""

from __future__ import annotations

from argparse import Namespace

from .. import load_fit
from .commands import Command, Outcome
from .options import FORMATS, LEVEL, READING, Option, Options, output
from .predict import INTERVAL, PRECISION, REPLICATES, calibrations, predictions

_SAVED = Option("fit", "FIT.json", "a file that fit --save wrote")
_SHARED = [PRECISION, output([*FORMATS, "csv"]), READING]
_POINTS = Option("points", "POINT", "62, or a=1,b=2, or a file of points", nargs="+")
_READINGS = Option("readings", "READING", "2.5, or y=2.5, or a file of readings", nargs="+")
_BY = Option("--by", "COLUMN", "take the readings of each sample in this column as replicates")


def run(args: Namespace) -> Outcome:
    fit, keywords = load_fit(args.fit), READING.given(args)
    if args.command == "predict":
        return predictions(fit, args.points, keywords, args)
    return calibrations(fit, args.readings, args.by, keywords, args)


COMMANDS = {
    "predict": Command(
        run,
        [Options("the question", _SAVED, _POINTS, INTERVAL, LEVEL), *_SHARED],
        ["predict fit.json 62 65", "predict fit.json points.csv --format csv"],
    ),
    "invert": Command(
        run,
        [Options("the question", _SAVED, _READINGS, REPLICATES, _BY, LEVEL), *_SHARED],
        ["invert fit.json 2.01 1.98 2.03 --replicates", "invert fit.json today.csv --by sample"],
    ),
}
