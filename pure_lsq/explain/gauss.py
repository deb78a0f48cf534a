"""Gaussian elimination and back substitution."""

from __future__ import annotations

from typing import Any

from ..arithmetic import Rows
from ..arithmetic.vectors import others, transpose
from ..report.document import Equation
from ..report.numbers import linear_sum
from .row_operations import Reduction
from .steps import Explanation, Step, numbered, rounding_note, short, written
from .worksheet import LIMIT, given_system, worksheet

_TITLE = "Gaussian elimination"


def elimination(
    A: Any,
    b: Any = None,
    *,
    pivoting: bool | None = None,
    exact: bool | None = None,
    digits: int | None = None,
    limit: int = LIMIT,
) -> Explanation:
    """Solve Ax = b, or with no b, bring A to echelon form.

    With `pivoting` each pivot is its column's largest entry, and with `pivoting=False` no rows are
    swapped. By default rounded numbers pivot, and fractions swap only at a zero. The result is x,
    with any free unknowns at 0, or None if none is found.

    >>> elimination([[1, 1], [1, 3]], [3, 7]).steps[1].text
    'Subtract row 1 from row 2.'
    """
    with worksheet(*given_system(A, b, exact, digits, limit)) as sheet:
        independent = sheet.A.pivot_columns()
        if b is None:
            work = Reduction(sheet, sheet.rows, "Start from A.")
            work.eliminate(independent, pivoting, jordan=False)
            return work.finished(_TITLE, "row echelon form")
        n = len(sheet.rows[0])
        augmented = [[*row, value] for row, value in zip(sheet.rows, sheet.rhs)]
        work = Reduction(sheet, augmented, "Write A with b beside it.", bar=n)
        work.eliminate(independent, pivoting, jordan=False)
        if work.is_stuck:
            return Explanation(_TITLE, work.steps, None)
        if len(sheet.A.hstack(sheet.b).pivot_columns()) <= len(independent):
            work.discard_errors(n)
        if any(row[n] for row in work.rows[len(work.pivots) :]):
            return Explanation(
                _TITLE, work.steps + (work.lost_rank() or [_contradiction(work)]), None
            )
        solution = sheet.matrix(_general_solution(work, n)).tolist()
        ending = [_back_substitution(work, solution), _solution_set(work, solution)]
        return Explanation(_TITLE, work.steps + ending + work.lost_rank(), [x[0] for x in solution])


def _contradiction(work: Reduction) -> Step:
    i = next(i for i in range(len(work.pivots), len(work.rows)) if work.rows[i][-1])
    if not work.sheet.A.exact:  # the smaller ones may be rounding errors
        i = max(range(i, len(work.rows)), key=lambda i: abs(work.rows[i][-1]))
    text = (
        f"Row {i + 1} says that 0 = {short(work.matrix[i, -1])}. That is a contradiction, so the "
        "system has no solution. Least squares finds the x that comes closest."
    )
    return Step(text, {"contradiction": i + 1})


def _general_solution(work: Reduction, n: int) -> Rows:
    """For each unknown: its constant, then its multiple of each free unknown."""
    field, free = work.sheet.field, others(work.pivots, n)
    x = {j: [field.one * (j == f) for f in [None, *free]] for j in free}
    for row, j in reversed(list(zip(work.rows, work.pivots))):
        rest = [row[n], *[field.zero] * len(free)]
        for later in range(j + 1, n):
            rest = [value - row[later] * part for value, part in zip(rest, x[later])]
        x[j] = [value / row[j] for value in rest]
    return [x[j] for j in range(n)]


def _back_substitution(work: Reduction, solution: Rows) -> Step:
    free = others(work.pivots, len(solution))
    names, board = ["", *(numbered("x", j) for j in free)], []
    for (*row, right), j in reversed(list(zip(work.matrix, work.pivots))):
        left = linear_sum((short(a), numbered("x", i)) for i, a in enumerate(row) if a)
        value = linear_sum((short(c), name) for c, name in zip(solution[j], names) if c)
        board.append(Equation([f"{left} = {short(right)}   ⇒   {numbered('x', j)} = {value}"]))
    text = "Substitute backwards: from the last row up, each row gives one more unknown."
    if free:
        text += f" No row gives {', '.join(names[1:])}, which may be anything."
    return Step(text, {"free": [j + 1 for j in free]}, board)


def _solution_set(work: Reduction, solution: Rows) -> Step:
    free, (x, *directions) = others(work.pivots, len(solution)), transpose(solution)
    parts = ["x =", written(x)]
    for j, direction in zip(free, directions):
        parts += [f"+ {numbered('x', j)}", written(direction)]
    if not free:
        text = "The solution is unique." + rounding_note(x, work.sheet.accurate_solution())
    elif work.lost_rank():
        text = "At this precision, each choice seems to give a solution."
    else:
        text = "There are infinitely many solutions: one for each choice."
    return Step(text, {"x": x, "directions": directions}, [Equation(parts)])
