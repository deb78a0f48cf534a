"""The commands on one matrix. Each calls the method of `Matrix` that has its name."""

from __future__ import annotations

from argparse import Namespace
from collections.abc import Mapping
from functools import partial
from typing import Any

from .. import Matrix, read_matrix
from ..report.document import Block, Equation, Grid, Paragraph, Table
from ..report.numbers import show
from .command import Command, Outcome
from .inputs import source
from .options import NUMBERS, OUTPUT, READING, Option, Options

MATRIX = Option("A", "A", "a Matrix Market file, or a grid of numbers")
RTOL = Option("--rtol", "SHARE", "ignore singular values below this share of the largest")

_KEYWORDS = {
    "pinv": [RTOL],
    "rank": [RTOL],
    "lu": [Option("--no-pivoting", None, "swap no rows", dest="pivoting", action="store_false")],
    "qr": [
        Option("--full", None, "make Q square"),
        Option("--pivoting", None, "reorder the columns: AP = QR"),
    ],
    "svd": [Option("--full", None, "make U and Vt square")],
}


def command(name: str) -> Command:
    keywords = Options(name, *_KEYWORDS.get(name, ()))
    options = [Options("file", MATRIX), keywords, OUTPUT, NUMBERS, READING]
    return Command(partial(_run, name.replace("-", "_"), keywords), options, [f"{name} A.csv"])


def _run(method: str, keywords: Options, args: Namespace) -> Outcome:
    A = read_matrix(source(args.A), **NUMBERS.given(args), **READING.given(args))
    result = getattr(A, method)(**keywords.given(args))
    is_factors = hasattr(result, "names")
    return in_full(dict(zip(result.names, result)) if is_factors else {method: result})


def in_full(values: Mapping[str, Any]) -> Outcome:
    """Named numbers, vectors and matrices with every digit, as they may go on to a program."""
    return Outcome(partial(_blocks, values), lambda: values)


def _blocks(values: Mapping[str, Any]) -> list[Block]:
    blocks: list[Block] = []
    figures = []
    for name, value in values.items():
        label = name.replace("_", " ")
        if isinstance(value, (Matrix, list)):
            rows = value if isinstance(value, Matrix) else [[entry] for entry in value]
            grid = Grid([list(map(show, row)) for row in rows])
            blocks += [Paragraph(f"{label} ="), Equation([grid])]
        else:
            figures.append([label, show(value)])
    return [*blocks, Table(["", ""], figures)] if figures else blocks
