"""The list of commands, and the parsing of a command line into one of them."""

from __future__ import annotations

import re
from argparse import ArgumentParser, Namespace, RawDescriptionHelpFormatter
from collections.abc import Sequence
from functools import partial
from importlib import import_module

from .. import __version__
from .command import Command

_ON_ONE_MATRIX = {
    "pinv": "the Moore-Penrose pseudoinverse",
    "inv": "the inverse",
    "det": "the determinant",
    "rank": "the rank",
    "cond": "the condition number",
    "rref": "the reduced row echelon form",
    "null-space": "a basis of the null space",
    "column-space": "a basis of the column space",
    "trace": "the sum of the diagonal",
    "lu": "the factors PA = LU",
    "qr": "the factors A = QR",
    "cholesky": "the factor of A = LLᵀ",
    "svd": "the singular value decomposition",
    "eigh": "the eigenvalues and eigenvectors of a symmetric matrix",
}
# Each command's file and purpose. Only the file of the command that runs is imported.
_INDEX = {
    "fit": ("fit", "a regression from a table"),
    "predict": ("predict", "the response at new points, from a saved fit"),
    "invert": ("predict", "the x behind new readings, from a saved fit"),
    "solve": ("solve", "least squares for Ax = b"),
    "verify": ("verify", "judge another tool's answer exactly"),
    "explain": ("explain", "a solution, step by step"),
    **{name: ("matrices", purpose) for name, purpose in _ON_ONE_MATRIX.items()},
}
_EXAMPLES = ['fit data.csv "emf ~ T"', "solve A.mtx b.mtx", "fit --help"]


def parse(argv: list[str]) -> tuple[Command, Namespace]:
    name = argv[0] if argv and argv[0] in _INDEX else _overview().parse_args(argv).command
    file, purpose = _INDEX[name]
    command = import_module(f".{file}", __package__).command(name)
    parser = _parser(f"pure-lsq {name}", purpose, command.examples)
    # By itself argparse takes the values -1e-3 and -1,2 for options.
    parser._negative_number_matcher = re.compile(r"-\.?\d|-inf")
    for options in command.options:
        options.add_to(parser)
    parser.usage = (
        f"%(prog)s [options] {' '.join(filter(None, (o.usage for o in command.options)))}"
    )
    # Intermixed, so that options may stand between the files and the formula.
    return command, parser.parse_intermixed_args(argv[1:])


def _overview() -> ArgumentParser:
    """The parser that answers --help, --version, and a command that does not exist."""
    purpose = "Least squares and linear algebra in plain Python. A file named - is stdin."
    parser = _parser("pure-lsq", purpose, _EXAMPLES)
    parser.add_argument("--version", action="version", version=f"pure-lsq {__version__}")
    commands = parser.add_subparsers(dest="command", metavar="COMMAND", required=True)
    for name, (_, purpose) in _INDEX.items():
        commands.add_parser(name, help=purpose)
    return parser


def _parser(program: str, purpose: str, examples: Sequence[str]) -> ArgumentParser:
    return ArgumentParser(
        program,
        description=purpose,
        epilog="examples:" + "".join(f"\n  pure-lsq {line}" for line in examples),
        formatter_class=partial(RawDescriptionHelpFormatter, width=80),
    )
