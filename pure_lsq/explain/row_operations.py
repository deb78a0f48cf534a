"""Gaussian elimination, one row operation at a time: P gives the swaps, and L the multiples."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, NamedTuple

from ..arithmetic import Number, Rows, Vector
from ..arithmetic.vectors import others, swap
from ..matrix.matrix import Matrix
from ..report.document import Equation
from ..report.numbers import linear_sum
from ..rounded.lu import LU
from ..solvers import factors, subspaces
from .steps import LIMIT, Explanation, Step, numbered, operands, short, written


class RowOperation(NamedTuple):
    """A "swap" of two rows, or "subtract": `factor` times `other` from `row`. Rows count from 1."""

    kind: str
    row: int
    other: int
    factor: Number = None


def elimination(
    A: Any,
    b: Any = None,
    *,
    exact: bool | None = None,
    digits: int | None = None,
    limit: int = LIMIT,
) -> Explanation:
    """Solve Ax = b, or with no b, bring A to echelon form.

    Each step's values hold its `operation` and the `matrix` after it. The result is x, or the
    solution with the free unknowns at 0, or None if there is no solution.

    >>> elimination([[1, 1], [1, 3]], [3, 7]).steps[1].text
    'Subtract row 1 from row 2.'
    """
    matrix, rhs = operands(A, b, exact, digits, limit)
    n, problem = matrix.shape[1], (matrix if b is None else matrix.hstack(rhs)).operand
    pivots, relations = subspaces._rounded_dependencies(problem)
    arithmetic, bar = problem.arithmetic, None if b is None else n
    found = factors.lu(problem)
    steps = []
    for operation, rows in _replay(problem.rows, found, pivots, n):
        now = Matrix.of_numbers([list(row) for row in rows], problem.width, arithmetic)
        steps.append(_step(operation, now, bar))
    if b is None:
        steps.append(
            Step(
                f"This is row echelon form, and its {len(pivots)} pivots give the rank.",
                {"rank": len(pivots)},
                [],
            )
        )
        return Explanation("Gaussian elimination", steps, now)
    if n in pivots:
        return Explanation(
            "Gaussian elimination", [*steps, _contradiction(now, len(pivots) - 1)], None
        )
    solution = _general_solution(pivots, relations, n, arithmetic.one)
    steps += [_back_substitution(now, pivots, solution), _solution_set(solution, others(pivots, n))]
    return Explanation("Gaussian elimination", steps, [row[0] for row in solution])


def _replay(
    A: Rows, found: LU, pivots: list[int], n: int
) -> Iterator[tuple[RowOperation | None, Rows]]:
    """The matrix at the start, and after each operation that the factors record."""
    arithmetic, rows, order = found.field, [list(row) for row in A], list(range(len(A)))
    multipliers = dict(zip(found.order, found.L))
    yield None, rows
    for k in range(sum(column < n for column in pivots)):
        if (i := order.index(found.order[k])) != k:
            swap(k, i, rows, order)
            yield RowOperation("swap", k + 1, i + 1), rows
        next_pivot = (*pivots, len(A[0]))[k + 1]
        for i in range(k + 1, len(rows)):
            if factor := multipliers[order[i]][k]:
                cleared = arithmetic.axpy(-factor, rows[k], rows[i])
                # Left of the next pivot, rounding may leave dust where zeros belong.
                rows[i] = [arithmetic.zero] * next_pivot + cleared[next_pivot:]
                yield RowOperation("subtract", i + 1, k + 1, factor), rows


def _step(operation: RowOperation | None, matrix: Matrix, bar: int | None) -> Step:
    values, grid = {"operation": operation, "matrix": matrix}, written(matrix, bar)
    if operation is None:
        return Step(
            "Start from A." if bar is None else "Write A with b beside it.",
            values,
            [Equation([grid])],
        )
    kind, i, k, factor = operation
    row, other = numbered("R", i - 1), numbered("R", k - 1)
    if kind == "swap":
        reason = "since the pivot is 0" if matrix.exact else "to make the largest entry the pivot"
        return Step(
            f"Swap rows {i} and {k}, {reason}.", values, [Equation([f"{row} ↔ {other}   ", grid])]
        )
    amount = f"row {k}" if abs(factor) == 1 else f"{short(abs(factor))} times row {k}"
    text = f"Subtract {amount} from row {i}." if factor > 0 else f"Add {amount} to row {i}."
    change = linear_sum([("1", row), (short(-factor), other)])
    return Step(text, values, [Equation([f"{row} ← {change}   ", grid])])


def _contradiction(matrix: Matrix, rank: int) -> Step:
    i = max(
        range(rank, len(matrix)),
        key=lambda i: bool(matrix[i, -1]) if matrix.exact else abs(matrix[i, -1]),
    )
    text = (
        f"Row {i + 1} says that 0 = {short(matrix[i, -1])}. That is a contradiction, so the system "
        "has no solution. Least squares finds the x that comes closest."
    )
    return Step(text, {"contradiction": i + 1}, [])


def _general_solution(pivots: list[int], relations: dict[int, Vector], n: int, one: Number) -> Rows:
    """For each unknown: its constant, then its multiple of each free unknown."""
    free = others(pivots, n)
    solved = {
        j: [relations[n][k], *(0 - relations[f][k] for f in free)] for k, j in enumerate(pivots)
    }
    return [solved.get(j) or [one * (j == f) for f in [None, *free]] for j in range(n)]


def _back_substitution(U: Matrix, pivots: list[int], solution: Rows) -> Step:
    free = others(pivots, len(solution))
    names, board = ["", *(numbered("x", j) for j in free)], []
    for k, j in reversed(list(enumerate(pivots))):
        *row, right = U[k]
        left = linear_sum((short(a), numbered("x", i)) for i, a in enumerate(row) if a)
        value = linear_sum((short(c), name) for c, name in zip(solution[j], names) if c)
        board.append(Equation([f"{left} = {short(right)}   ⇒   {numbered('x', j)} = {value}"]))
    text = "Substitute backwards: from the last row up, each row gives one more unknown."
    if free:
        text += f" No row gives {', '.join(names[1:])}, which may be anything."
    return Step(text, {"free": [j + 1 for j in free]}, board)


def _solution_set(solution: Rows, free: list[int]) -> Step:
    x, *directions = map(list, zip(*solution))
    parts = ["x =", written(x)]
    for j, direction in zip(free, directions):
        parts += [f"+ {numbered('x', j)}", written(direction)]
    text = (
        "There are infinitely many solutions: one for each choice."
        if free
        else "The solution is unique."
    )
    return Step(text, {"x": x, "directions": directions}, [Equation(parts)])
