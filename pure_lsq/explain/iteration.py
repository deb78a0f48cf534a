"""Gradient descent, as a table of its iterates."""

from __future__ import annotations

from typing import Any

from ..arithmetic import Number, Vector
from ..errors import ConvergenceError
from ..matrix.solving import gradient_descent
from ..report.document import Equation, Grid, Table
from ..report.numbers import show
from .steps import Explanation, Step, numbered, short, showing
from .worksheet import LIMIT, given_system

_RULES = {
    "conjugate": (
        "Each step goes downhill, bent so that it undoes no earlier step, to the lowest point on "
        "its line."
    ),
    "steepest": (
        "Each step goes straight downhill, along Aᵀ(b - Ax), to the lowest point on its line."
    ),
    "fixed": "Each step adds the learning rate times Aᵀ(b - Ax), which points straight downhill.",
}


def descent(
    A: Any,
    b: Any,
    method: str | None = None,
    *,
    exact: bool | None = None,
    digits: int | None = None,
    limit: int = LIMIT,
    **options: Any,
) -> Explanation:
    """Minimise ‖Ax - b‖² by descent. The keywords are those of `gradient_descent`.

    The result is x, or None if descent failed. The table shows `limit` steps, and the last.

    >>> descent([[1, 0], [0, 2]], [1, 2]).steps[1].values["history"]
    [Fraction(5, 1), Fraction(36, 65), Fraction(0, 1)]
    """
    is_fixed = options.get("learning_rate") is not None
    if is_fixed and exact is None and not digits:  # thousands of steps would swamp fractions
        exact = False
    matrix, rhs = given_system(A, b, exact, digits, limit)
    iterates: list[Vector] = []
    try:
        found = gradient_descent(matrix, rhs, method, callback=iterates.append, **options)
        x, history = found.x, found.history
        text = f"Descent stops after {found.iterations:,} steps: {found.reason}."
        ending = Step(text, {"x": x}, [Equation(["x =", Grid([[_legible(v, 40)] for v in x])])])
    except ConvergenceError as error:
        x, history, ending = None, error.history, Step(f"Descent fails: {error}.", {}, [])
    iterates = iterates[-len(history) :]  # descent may have started again, with more digits
    rule = _RULES["fixed" if is_fixed else method or "conjugate"]
    path = Step(
        rule, {"iterates": iterates, "history": history}, [_table(iterates, history, limit)]
    )
    opening = showing("Lower the loss ‖Ax - b‖², one step at a time.", A=matrix, b=rhs)
    return Explanation("Gradient descent", [opening, path, ending], x)


def _table(iterates: list[Vector], history: Vector, limit: int) -> Table:
    header = ["step", *(numbered("x", j) for j in range(len(iterates[0]))), "loss"]
    last = len(history) - 1
    shown = sorted({*range(min(limit + 1, last)), last})
    rows = [[str(k), *(_legible(v, 14) for v in [*iterates[k], history[k]])] for k in shown]
    if len(shown) <= last:
        rows.insert(-1, ["..."] * len(header))
    return Table(header, rows)


def _legible(value: Number, most: int) -> str:
    """A long fraction would hide the trend that is there to be seen."""
    text = short(value)
    return text if len(text) <= most else f"≈{show(value, 8)}"
