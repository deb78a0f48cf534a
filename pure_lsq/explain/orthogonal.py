"""Two ways to A = QR: Householder's reflections, and the projections of Gram and Schmidt."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from ..arithmetic import Rows, Vector
from ..arithmetic.vectors import transpose
from ..errors import InputError, IrrationalError
from ..matrix.matrix import Matrix
from ..report.document import Equation
from ..report.numbers import linear_sum
from ..rounded.qr import reflector
from .steps import Explanation, Step, numbered, short, showing, written
from .worksheet import LIMIT, Worksheet, given_system, worksheet

_IRRATIONAL = " A column's length is irrational here, so the numbers are rounded."


def qr(
    A: Any, *, exact: bool | None = None, digits: int | None = None, limit: int = LIMIT
) -> Explanation:
    """Factor A = QR. Each reflector's values are `v`, `tau` and the `matrix` after it.

    >>> qr([[3, 1], [4, 2]]).steps[1].values["v"]
    [Fraction(1, 1), Fraction(1, 2)]
    """
    matrix, _ = given_system(A, None, exact, digits, limit)
    text = "Each reflector H = I - τ·vvᵀ will clear one column of A below its diagonal."
    try:
        factors = matrix.qr()
    except IrrationalError:
        matrix, text = Matrix(matrix, exact=False), text + _IRRATIONAL
        factors = matrix.qr()
    closing = "What is left is R. The reflectors, multiplied in order, give the orthonormal Q."
    with worksheet(matrix) as sheet:
        steps = [showing(text, A=matrix), *_reflections(sheet)]
    return Explanation(
        "Householder QR", [*steps, showing(closing, Q=factors.Q, R=factors.R)], factors
    )


def _reflections(sheet: Worksheet) -> Iterator[Step]:
    field, columns, product = sheet.field, transpose(sheet.rows), "A"
    for k, column in enumerate(columns[: len(sheet.rows) - 1]):
        H, alpha = reflector(column[k:], field)
        if not H.tau:
            yield Step(f"Column {k + 1} has only zeros below the diagonal, and needs no reflector.")
            continue
        for later in columns[k + 1 :]:
            later[k:] = H.apply(later[k:], field)
        column[k:] = [alpha] + [field.zero] * (len(column) - k - 1)
        v, now = sheet.vector([field.zero] * k + H.v), sheet.matrix(transpose(columns))
        tau, product = sheet.number(H.tau), numbered("H", k) + product
        text = (
            f"From row {k + 1} down, column {k + 1} has length {short(abs(now[k, k]))}. Reflect it "
            f"onto {short(now[k, k])}, the sign that avoids cancellation, which clears it below "
            f"row {k + 1}. The normal v is the column less its image, scaled to start with 1."
        )
        board = [
            Equation(["v =", written(v), f"   τ = {short(tau)}"]),
            Equation([f"{product} =", written(now)]),
        ]
        yield Step(text, {"v": v, "tau": tau, "matrix": now}, board)


def gram_schmidt(
    A: Any,
    *,
    modified: bool = False,
    exact: bool | None = None,
    digits: int | None = None,
    limit: int = LIMIT,
) -> Explanation:
    """Make A's columns orthonormal. The result is Q and R. A dependent column adds nothing to Q.

    The classical method projects each column as it was given. The `modified` one projects what is
    left of it so far, which loses less to rounding.

    >>> gram_schmidt([[1, 1], [1, 2]]).steps[2].values["u"]
    [Fraction(-1, 2), Fraction(1, 2)]
    """
    with worksheet(*given_system(A, None, exact, digits, limit)) as sheet:
        if not (independent := sheet.A.pivot_columns()):
            raise InputError("a zero matrix has no columns to make orthonormal")
        text = "From each column a, take away its projection (a·u / u·u)·u on each earlier u."
        if modified:
            text += " Each time, a stands for what is left of the column so far."
        steps = [showing(text, A=sheet.A)]
        basis: dict[int, Vector] = {}
        weights: Rows = []  # for each column of A, of the u's that make it up
        for k, column in enumerate(transpose(sheet.rows)):
            u, parts = _less_projections(sheet, column, list(basis.values()), modified)
            is_new = k in independent and any(u)
            steps.append(_projection_step(sheet, k, dict(zip(basis, parts)), u, is_new))
            if is_new:
                basis[k] = u
            weights.append(parts + [sheet.field.one] * is_new)
        rows = transpose(w + [sheet.field.zero] * (len(basis) - len(w)) for w in weights)
        U, W = sheet.matrix(transpose(basis.values())), sheet.matrix(rows)
    try:
        ending = _normalised(U, W, "")
    except IrrationalError:
        ending = _normalised(Matrix(U, exact=False), Matrix(W, exact=False), _IRRATIONAL)
    title = "Modified Gram-Schmidt" if modified else "Gram-Schmidt"
    return Explanation(title, steps + ending, (ending[0].values["Q"], ending[0].values["R"]))


def _less_projections(
    sheet: Worksheet, a: Vector, basis: Rows, modified: bool
) -> tuple[Vector, Vector]:
    """What is left of a, and the multiple of each basis vector that was taken away."""
    field, rest, parts = sheet.field, a, []
    for u in basis:
        parts.append(field.dot(rest if modified else a, u) / field.dot(u, u))
        rest = field.axpy(-parts[-1], u, rest)
    return rest, parts


def _projection_step(
    sheet: Worksheet, k: int, parts: dict[int, Any], u: Vector, is_new: bool
) -> Step:
    multiples, rest = sheet.vector(list(parts.values())), sheet.vector(u)
    terms = [(short(-c), numbered("u", j)) for j, c in zip(parts, multiples) if c]
    formula = linear_sum([("1", numbered("a", k)), *terms])
    text = f"Column {k + 1}, less its projections." if terms else f"Column {k + 1} stays as it is."
    if not is_new:
        text += f" Nothing is left{' but rounding errors' * any(u)}, so it adds no direction."
    board = [Equation([f"{numbered('u', k)} = {formula} =", written(rest)])]
    return Step(text, {"u": rest, "projections": multiples}, board)


def _normalised(U: Matrix, W: Matrix, note: str) -> list[Step]:
    """From A = UW to A = QR: the lengths of U's columns move into the rows of W."""
    with worksheet(U) as sheet:
        columns = transpose(sheet.rows)
        lengths = list(map(sheet.field.norm, columns))
        Qt = [[x / length for x in u] for u, length in zip(columns, lengths)]
        R = [[length * w for w in row] for row, length in zip(sheet.numbers(W), lengths)]
        text = "Divide each u by its length, for Q. R then says how Q's columns make up A's."
        check = "Check that Q's columns are orthonormal."
        return [
            showing(text + note, Q=sheet.matrix(Qt).T, R=sheet.matrix(R)),
            showing(check, QTQ=sheet.matrix(sheet.product(Qt, transpose(Qt)))),
        ]
