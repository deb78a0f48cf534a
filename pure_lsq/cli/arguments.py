"""The commands and their options."""

from __future__ import annotations

import argparse
from functools import partial
from typing import Any

from .. import __version__
from ..solvers import METHODS

OPERATIONS = {
    "pinv": "the Moore-Penrose pseudoinverse",
    "inv": "the inverse",
    "det": "the determinant",
    "rank": "the rank",
    "cond": "the condition number",
    "rref": "the reduced row echelon form",
    "null-space": "a basis of the null space",
    "lu": "the factors PA = LU",
    "qr": "the factors A = QR",
    "cholesky": "the factor of A = LLᵀ",
    "svd": "the singular value decomposition",
}
_EXAMPLES = {
    "fit": [
        'fit data.csv "emf ~ T"',
        'fit data.xlsx "log(y) ~ x + C(batch)" --sheet Results --anova',
        'fit data.csv "emf ~ T" --predict T=62 --invert 2.00 --plot fit.svg',
        'fit data.csv "sales ~ cost" --curve exp --refine --format json',
    ],
    "solve": ["solve A.mtx b.mtx", "solve A.csv b.csv --method qr --digits 50"],
    "verify": [
        "verify A.csv b.csv x.csv --min-digits 10",
        "verify --pinv A.csv X.csv",
        'verify --fit "y ~ x" data.csv coefficients.csv',
    ],
    "explain": ["explain elimination A.csv b.csv", 'explain fit data.csv "y ~ x" --format latex'],
}


def parse_arguments(argv: list[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        "pure-lsq",
        description="Least squares and linear algebra in plain Python. A file named - is stdin.",
        epilog=_examples([lines[0] for lines in _EXAMPLES.values()]),
        formatter_class=partial(argparse.RawDescriptionHelpFormatter, width=80),
    )
    parser.add_argument("--version", action="version", version=f"pure-lsq {__version__}")
    commands = parser.add_subparsers(dest="command", metavar="COMMAND", required=True)
    table: dict[str, tuple[str, str, Any]] = {
        "fit": ("a regression from a table", "fitting", _fit),
        "solve": ("least squares for Ax = b", "matrices", _solve),
        "verify": ("judge another tool's answer exactly", "checking", _verify),
        "explain": ("a solution, step by step", "explaining", _explain),
        **{
            name: (text, "matrices", partial(_operation, name)) for name, text in OPERATIONS.items()
        },
    }
    for name in argv[:1] if argv[:1] and argv[0] in table else table:  # each parser takes time
        text, module, add_arguments = table[name]
        epilog = _examples(_EXAMPLES.get(name, [f"{name} A.csv"]))
        command = commands.add_parser(
            name, help=text, description=text, epilog=epilog, formatter_class=parser.formatter_class
        )
        command.set_defaults(module=module)
        add_arguments(command.add_argument)
        _common(command)
        if argv[:1] == [name]:  # so that options may stand between the files and the formula
            return command.parse_intermixed_args(argv[1:], argparse.Namespace(command=name))
    return parser.parse_args(argv)


def _examples(lines: list[str]) -> str:
    return "examples:\n" + "\n".join(f"  pure-lsq {line}" for line in lines)


def _common(command: argparse.ArgumentParser) -> None:
    add = command.add_argument_group("numbers and output").add_argument
    add("--exact", action="store_true", default=None, help="work in exact fractions")
    add("--digits", type=int, metavar="N", help="work with N digits (needs mpmath)")
    add("--format", choices=["text", "json", "markdown", "latex"], default="text")
    add = command.add_argument_group("reading, where a file leaves it open").add_argument
    add("--delimiter", metavar="C", help="one character, tab or space")
    add("--decimal", choices=[".", ","], metavar="MARK", help="the decimal mark: . or ,")
    add("--header", type=int, metavar="LINE", help="the line of the column names, or 0 for none")
    add("--footer", type=int, metavar="N", help="how many lines at the end are not data")
    add("--comments", action=argparse.BooleanOptionalAction, help="whether # starts a comment line")
    add("--names", metavar="A,B,...", default=(), help="names for the first columns")
    add("--encoding", help="such as cp1252 or utf-16 (default: UTF-8)")
    add("--sheet", help="an xlsx sheet's name, or its position from 1")


def _model(add: Any) -> None:
    add("--weights", metavar="COLUMN", help="relative weights")
    add("--sigma", metavar="COLUMN", help="each row's known standard deviation")
    add("--baseline", metavar="FACTOR=LEVEL", action="append", default=[])
    add("--missing", choices=["drop", "error"], default="drop", help="for rows with missing values")


def _fit(add: Any) -> None:
    add(
        "files",
        metavar="FILE",
        nargs="+",
        help='tables, then a FORMULA such as "y ~ x" (default: the second column on the first)',
    )
    _model(add)
    add(
        "--curve",
        metavar="KIND",
        help="exp, power, log, reciprocal, hyperbola, exp_reciprocal or s_curve",
    )
    add("--refine", action="store_true", help="take the curve on to least squares in y itself")
    add("--method", choices=METHODS, default="auto")
    add("--level", type=float, default=0.95, help="of all intervals (default: 0.95)")
    add("--anova", action="store_true", help="add the sequential analysis of variance")
    add("--compare", metavar="FORMULA", help="add the F test against a nested model")
    add("--covariance", action="store_true", help="add the coefficients' covariance")
    add("--diagnostics", action="store_true", help="add variance inflation and Durbin-Watson")
    add("--predict", metavar="POINT", action="append", default=[], help="62, or a=1,b=2, or a file")
    add(
        "--interval",
        choices=["confidence", "prediction"],
        default="confidence",
        help="of --predict",
    )
    add("--invert", metavar="Y", action="append", default=[], help="find the x behind this reading")
    add("--new-weights", metavar="W", help="the weight of a new reading")
    add("--new-sigma", metavar="S", help="the standard deviation of a new reading")
    add("--residuals", metavar="OUT.csv", help="write each row's fit, residual and influence")
    add("--plot", metavar="OUT.svg", help="draw the fit (needs leather)")
    add(
        "--jobs",
        type=int,
        metavar="N",
        help="processes to use (default: all cores, on large input)",
    )


def _descent(add: Any) -> None:
    add("--learning-rate", metavar="RATE", help="a fixed step for steepest descent")
    add("--start", metavar="X1,X2,...", help="where descent starts (default: 0)")
    add("--max-iterations", type=int, metavar="N")


def _solve(add: Any) -> None:
    add("A", help="a Matrix Market file, or a grid of numbers")
    add("B", help="one right-hand side, or a column for each")
    add("--method", choices=[*METHODS, "steepest", "lu"], default="auto")
    add("--rtol", help="ignore singular values below this share of the largest")
    add("--ridge", default=0, help="add this times the squared length of x to the loss")
    add("--nonnegative", action="store_true", help="keep every entry of x at 0 or above")
    _descent(add)
    add("--plot", metavar="OUT.svg", help="draw descent's loss by step (needs leather)")


def _operation(name: str, add: Any) -> None:
    add("A", help="a Matrix Market file, or a grid of numbers")
    if name in ("pinv", "rank"):
        add("--rtol", help="ignore singular values below this share of the largest")
    if name == "qr":
        add("--full", action="store_true", help="make Q square")
        add("--pivoting", action="store_true", help="reorder the columns: AP = QR")


def _verify(add: Any) -> None:
    add("files", metavar="FILE", nargs="+", help="A B X; with --pinv, A X; with --fit, DATA X")
    add("--pinv", action="store_true", help="X is a claimed pseudoinverse")
    add("--fit", metavar="FORMULA", help="X holds this fit's claimed coefficients")
    add("--min-digits", type=float, metavar="N", help="exit with 1 if an entry has fewer right")
    _model(add)


def _explain(add: Any) -> None:
    add("topic", choices=["elimination", "qr", "lstsq", "fit", "pinv", "descent"])
    add("files", metavar="FILE", nargs="+", help="A, or A B; for a fit, a table and a formula")
    add(
        "--float",
        dest="exact",
        action="store_false",
        default=None,
        help="work in floats, not fractions",
    )
    add("--limit", type=int, default=12, help="the most rows or columns (default: 12)")
    add("--method", choices=["conjugate", "steepest"], help="of descent")
    _descent(add)
    _model(add)
