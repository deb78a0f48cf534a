"""`pure-lsq solve`, and the commands on one matrix."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from ..errors import InputError
from ..matrix.matrix import Matrix
from ..matrix.solving import Solution, gradient_descent, lstsq
from ..matrix.system import System
from ..report.document import Block, Equation, Grid, Paragraph, Table
from ..report.numbers import show
from ..solvers.descent import Descent
from ..tables.reading import read_matrix
from .shared import Outcome, inputs, progress, reading, source


def read_system(A: str, B: str, args: Any) -> tuple[Matrix, Any]:
    """The files' exact values. One right-hand side, as a column or as a row, becomes a list."""
    matrix, b = (read_matrix(source(name), exact=True, **reading(args)) for name in (A, B))
    b = b.T if b.shape == (1, len(matrix)) else b
    return matrix, b[:, 0] if b.shape[1] == 1 else b


def descent_options(args: Any) -> dict[str, Any]:
    start = args.start and args.start.split(",")
    return {
        "start": start,
        "learning_rate": args.learning_rate,
        "max_iterations": args.max_iterations,
    }


def run(args: Any) -> Outcome:
    values = _solve(args) if args.command == "solve" else _operate(args)
    return Outcome(lambda: _blocks(values), lambda: values)


def _solve(args: Any) -> dict[str, Any]:
    numbers = {"exact": bool(args.exact), "digits": args.digits}
    penalties = {"rtol": args.rtol, "ridge": args.ridge, "nonnegative": args.nonnegative}
    is_tuned = args.plot or any(value is not None for value in descent_options(args).values())
    _check_options(args, bool(is_tuned), any(penalties.values()))
    A, b = read_system(args.A, args.B, args)
    more = {}
    if args.method == "lu":
        result = _solution(A, b, A.solve(b, **numbers), numbers)
    elif args.method == "steepest" or is_tuned:
        descent = _descend(A, b, args, numbers)
        result, more = _solution(A, b, descent.x, numbers), {"iterations": descent.iterations}
    else:
        result = lstsq(A, b, args.method, **penalties, **numbers)
    return {name: getattr(result, name) for name in ("x", "rank", "rss", "residual_norm")} | more


def _check_options(args: Any, is_tuned: bool, is_constrained: bool) -> None:
    if is_tuned and args.method not in ("gd", "steepest"):
        raise InputError(
            "--plot, --start, --learning-rate and --max-iterations go with --method gd or steepest"
        )
    if is_constrained and (is_tuned or args.method in ("lu", "steepest")):
        raise InputError("--rtol, --ridge and --nonnegative go with the least-squares methods")
    if args.plot:
        from ..report.plots import check_path

        check_path(args.plot, inputs([args.A, args.B]))


def _descend(A: Matrix, b: Any, args: Any, numbers: Mapping[str, Any]) -> Descent:
    method = "steepest" if args.method == "steepest" else None
    with progress("steps") as advance:
        callback = (lambda _: advance(1)) if advance else None
        found = gradient_descent(
            A, b, method, callback=callback, **descent_options(args), **numbers
        )
    if args.plot:
        found.plot(args.plot)
    return found


def _solution(A: Matrix, b: Any, x: Any, numbers: Mapping[str, Any]) -> Solution:
    system = System(A, b, **numbers)
    return Solution(system, [x] if system.flat else x.T.tolist(), system.A.rank)


def _operate(args: Any) -> dict[str, Any]:
    A = read_matrix(source(args.A), exact=args.exact, digits=args.digits, **reading(args))
    name = args.command.replace("-", "_")
    options = {
        key: getattr(args, key) for key in ("rtol", "full", "pivoting") if hasattr(args, key)
    }
    result = getattr(A, name)(**options)
    return dict(zip(result.names, result)) if hasattr(result, "names") else {name: result}


def _blocks(values: Mapping[str, Any]) -> list[Block]:
    """Every digit is shown, since these numbers may go on to another program."""
    blocks: list[Block] = []
    figures = []
    for name, value in values.items():
        label = name.replace("_", " ")
        if isinstance(value, (Matrix, list)):
            rows = value if isinstance(value, Matrix) else [[entry] for entry in value]
            blocks += [
                Paragraph(f"{label} ="),
                Equation([Grid([list(map(show, row)) for row in rows])]),
            ]
        else:
            figures.append([label, show(value)])
    return blocks + [Table(["", ""], figures)] * bool(figures)
