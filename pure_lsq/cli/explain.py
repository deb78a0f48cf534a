"""`pure-lsq explain`: a solution, step by step."""

from __future__ import annotations

from argparse import BooleanOptionalAction, Namespace
from typing import Any

from .. import explain
from ..errors import InputError
from .command import Command, Outcome
from .inputs import exact_matrix, files_and_formula, read_system, source
from .options import MODEL, OUTPUT, READING, Option, Options, refuse
from .solve import DESCENT

_FILES = {
    "elimination": ["A", "A B"],
    "rref": ["A"],
    "inv": ["A"],
    "qr": ["A"],
    "gram-schmidt": ["A"],
    "svd": ["A"],
    "pinv": ["A"],
    "lstsq": ["A B"],
    "descent": ["A B"],
}
_TOPICS = [*_FILES, "fit"]
_PROBLEM = Options(
    "the problem",
    Option("topic", "TOPIC", ", ".join(_TOPICS), choices=_TOPICS),
    Option("files", "FILE", "A, or A B; for a fit, a table and a formula", nargs="+"),
)
_METHODS = Options(
    "variants",
    Option("--method", "NAME", "of descent: conjugate or steepest"),
    Option("--pivoting", None, "of elimination, rref and inv", action=BooleanOptionalAction),
    Option("--modified", None, "of gram-schmidt"),
)
_TAKERS = {
    "method": ["descent"],
    "pivoting": ["elimination", "rref", "inv"],
    "modified": ["gram-schmidt"],
}
_STEPS = Options(
    "the steps",
    Option("--float", None, "work in floats", dest="exact", action="store_false"),
    Option("--exact", None, "work in exact fractions (default)"),
    Option("--digits", "N", "work with N digits (needs mpmath)", type=int),
    Option("--limit", "N", "the most rows or columns (default: 12)", type=int),
)


def run(args: Namespace) -> Outcome:
    keywords = {**_STEPS.given(args), **_METHODS.given(args)}
    for name, topics in _TAKERS.items():
        if name in keywords and args.topic not in topics:
            raise InputError(f"--{name} goes with explain {', '.join(topics)}")
    if args.topic != "descent":
        refuse(args, [DESCENT], "goes with explain descent")
    files, formula = files_and_formula(args.files)
    if args.topic == "fit" or (args.topic == "lstsq" and formula and "~" in formula):
        keywords.update(MODEL.given(args), **READING.given(args))
        steps = explain.fit(formula, list(map(source, files)), **keywords)
    else:
        refuse(args, [MODEL], "goes with explain fit")
        if args.topic == "descent":
            keywords.update(DESCENT.given(args))
        steps = getattr(explain, args.topic.replace("-", "_"))(*_operands(args), **keywords)
    return Outcome(steps.blocks, steps.to_dict)


def _operands(args: Namespace) -> tuple[Any, ...]:
    forms, given = _FILES[args.topic], " ".join("AB?"[: len(args.files)])
    if given not in forms:
        raise InputError(f"explain {args.topic} takes the files {', or '.join(forms)}")
    if given == "A":
        return (exact_matrix(args.files[0], args),)
    return read_system(args.files[0], args.files[1], args)


def command(name: str) -> Command:
    return Command(
        run,
        [_PROBLEM, _STEPS, _METHODS, DESCENT, MODEL, OUTPUT, READING],
        [
            "explain elimination A.csv b.csv --digits 4 --no-pivoting",
            "explain svd A.csv",
            'explain fit data.csv "y ~ x" --format latex',
        ],
    )
