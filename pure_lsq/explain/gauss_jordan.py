"""Gauss-Jordan elimination: the reduced echelon form, and the inverse."""

from __future__ import annotations

from typing import Any

from ..arithmetic.vectors import identity
from ..errors import ShapeError
from .row_operations import Reduction
from .steps import Explanation, Step, showing
from .worksheet import LIMIT, given_system, worksheet


def rref(
    A: Any,
    *,
    pivoting: bool | None = None,
    exact: bool | None = None,
    digits: int | None = None,
    limit: int = LIMIT,
) -> Explanation:
    """Bring A to reduced row echelon form, which is the result.

    >>> rref([[2, 4], [1, 3]]).steps[1].text
    'Divide row 1 by 2, to make its pivot 1.'
    """
    with worksheet(*given_system(A, None, exact, digits, limit)) as sheet:
        opening = "Start from A. Make each pivot 1, and clear the rest of its column."
        work = Reduction(sheet, sheet.rows, opening)
        work.eliminate(sheet.A.pivot_columns(), pivoting, jordan=True)
        return work.finished("Gauss-Jordan elimination", "reduced row echelon form")


def inv(
    A: Any,
    *,
    pivoting: bool | None = None,
    exact: bool | None = None,
    digits: int | None = None,
    limit: int = LIMIT,
) -> Explanation:
    """Reduce [A | I] to [I | A⁻¹]. The result is A⁻¹, or None if none is found.

    >>> print(inv([[2, 1], [1, 1]]).result)
    [ 1  -1]
    [-1   2]
    """
    title = "The inverse, by Gauss-Jordan elimination"
    with worksheet(*given_system(A, None, exact, digits, limit)) as sheet:
        m, n = sheet.A.shape
        if m != n:
            raise ShapeError(
                f"inv needs a square matrix, but this is {m}×{n}; use pinv for other shapes"
            )
        rows = [row + unit for row, unit in zip(sheet.rows, identity(n, sheet.field.one))]
        opening = "Write A with I beside it. The row operations that turn A into I turn I into A⁻¹."
        work = Reduction(sheet, rows, opening, bar=n)
        work.eliminate(sheet.A.pivot_columns(), pivoting, jordan=True)
        if work.is_stuck:
            return Explanation(title, work.steps, None)
        if (rank := len(work.pivots)) < n:
            text = f"Row {n} is zero left of the bar, so A is singular, and has no inverse."
            return Explanation(
                title, work.steps + (work.lost_rank() or [Step(text, {"rank": rank})]), None
            )
        X = [row[n:] for row in work.rows]
        ending = [
            showing(
                "Left of the bar stands I, so right of it stands the inverse.",
                A_inv=sheet.matrix(X),
            ),
            showing("Multiply, to check.", AA_inv=sheet.matrix(sheet.product(sheet.rows, X))),
        ]
        return Explanation(title, work.steps + ending, sheet.matrix(X))
