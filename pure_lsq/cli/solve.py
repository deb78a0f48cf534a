"""`pure-lsq solve`: least squares for Ax = b, directly or by descent."""

from __future__ import annotations

from argparse import Namespace
from typing import Any

from .. import gradient_descent, lstsq, read_matrix
from .command import Command, Outcome
from .inputs import exact_matrix, protected, right_side, source
from .matrices import MATRIX, RTOL, in_full
from .options import NUMBERS, OUTPUT, READING, Option, Options, comma_list, refuse
from .progress import progress


def _bound(text: str) -> Any:
    values = [None if item.lower() in ("", "none") else item for item in comma_list(text)]
    return values if len(values) > 1 else values[0]


_METHODS = ["auto", "normal", "qr", "svd", "lu", "gd", "steepest"]
_SYSTEM = Options(
    "the system",
    MATRIX,
    Option("B", "B", "one right-hand side, or a column for each"),
    Option("--method", "NAME", ", ".join(_METHODS), choices=_METHODS, default="auto"),
)
_LEAST_SQUARES = Options(
    "least squares",
    RTOL,
    Option("--ridge", "AMOUNT", "add this times the squared length of x to the loss"),
    Option("--equal", "FILE", "keep Cx = d, for the files C and d", nargs=2, metavar=("C", "D")),
    Option(
        "--bounds",
        "BOUND",
        "keep x within these: each a number, a list such as 0,none,-1, or none",
        nargs=2,
        metavar=("LOW", "HIGH"),
        type=_bound,
    ),
    Option("--nonnegative", None, "keep every entry of x at 0 or above"),
)
DESCENT = Options(
    "descent",
    Option("--learning-rate", "RATE", "a fixed step for steepest descent"),
    Option("--start", "X1,X2,...", "where descent starts (default: 0)", type=comma_list),
    Option("--max-iterations", "N", "give up after this many steps", type=int),
)
_ITERATION = Options(
    "descent",
    *DESCENT.options,
    Option("--tolerance", "SHARE", "the relative error at which to stop"),
)
_PLOT = Options("picture", Option("--plot", "OUT.svg", "descent's loss by step (needs leather)"))


def run(args: Namespace) -> Outcome:
    numbers = {"exact": False, **NUMBERS.given(args)}  # the files are read exactly in any case
    is_descent = bool(args.method == "steepest" or args.plot or _ITERATION.given(args))
    _check(args, is_descent)
    A = read_matrix(source(args.A), sparse=True, **READING.given(args))
    b = right_side(args.B, len(A), args)
    if is_descent:
        return in_full(_descend(A, b, args, numbers))
    keywords = _LEAST_SQUARES.given(args)
    if args.equal:
        C = exact_matrix(args.equal[0], args)
        keywords["equal"] = C, right_side(args.equal[1], len(C), args)
    return in_full(_figures(lstsq(A, b, args.method, **keywords, **numbers)))


def _check(args: Namespace, is_descent: bool) -> None:
    if args.method not in ("gd", "steepest"):
        refuse(args, [_ITERATION, _PLOT], "goes with --method gd or steepest")
    if is_descent or args.method == "lu":
        refuse(args, [_LEAST_SQUARES], "goes with the least-squares methods")
    if args.plot:
        from ..report.plots import check_path

        check_path(args.plot, protected([args.A, args.B]))


def _descend(A: Any, b: Any, args: Namespace, numbers: dict[str, Any]) -> dict[str, Any]:
    method = "steepest" if args.method == "steepest" else None
    with progress("steps") as advance:
        callback = (lambda _: advance(1)) if advance else None
        found = gradient_descent(
            A, b, method, callback=callback, **_ITERATION.given(args), **numbers
        )
    if args.plot:
        found.plot(args.plot)
    return _figures(found) | {"iterations": found.iterations}


def _figures(solution: Any) -> dict[str, Any]:
    return {name: getattr(solution, name) for name in ("x", "rank", "rss", "residual_norm")}


def command(name: str) -> Command:
    return Command(
        run,
        [_SYSTEM, _LEAST_SQUARES, _ITERATION, _PLOT, OUTPUT, NUMBERS, READING],
        ["solve A.mtx b.mtx", "solve A.csv b.csv --method qr --digits 50"],
    )
