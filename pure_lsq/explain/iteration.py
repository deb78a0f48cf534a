"""Gradient descent, as a table of its iterates."""

from __future__ import annotations

from typing import Any

from ..arithmetic import Number, Vector
from ..errors import ConvergenceError
from ..matrix.solving import gradient_descent
from ..report.document import Table
from ..report.numbers import show
from .steps import LIMIT, Explanation, Step, numbered, operands, short, showing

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
    matrix, rhs = operands(
        A, b, False if is_fixed and exact is None and not digits else exact, digits, limit
    )
    iterates: list[Vector] = []
    try:
        found = gradient_descent(matrix, rhs, method, callback=iterates.append, **options)
        x, history, ending = (
            found.x,
            found.history,
            f"Descent stops after {found.iterations:,} steps: {found.reason}.",
        )
    except ConvergenceError as error:
        x, history, ending = None, error.history, f"Descent fails: {error}."
    header = ["step", *(numbered("x", j) for j in range(matrix.shape[1])), "loss"]
    rows = [
        [str(k), *map(_legible, [*point, loss])]
        for k, (point, loss) in enumerate(zip(iterates, history))
    ]
    rows = rows if len(rows) <= limit + 2 else [*rows[: limit + 1], ["..."] * len(header), rows[-1]]
    rule = _RULES["fixed" if is_fixed else method or "conjugate"]
    steps = [
        showing("Lower the loss ‖Ax - b‖², one step at a time.", A=matrix, b=rhs),
        Step(rule, {"iterates": iterates, "history": history}, [Table(header, rows)]),
        showing(
            ending,
            **(
                {}
                if x is None
                else {"x": x if max(len(show(v)) for v in x) < 200 else list(map(float, x))}
            ),
        ),
    ]
    return Explanation("Gradient descent", steps, x)


def _legible(value: Number) -> str:
    """A long fraction would hide the trend that the table is there to show."""
    text = short(value)
    return text if len(text) <= 14 else f"≈{show(value, 8)}"
