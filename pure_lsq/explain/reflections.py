"""Householder QR, one reflector at a time."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from ..arithmetic.vectors import transpose
from ..errors import IrrationalError
from ..matrix.factorizations import QR
from ..matrix.matrix import Matrix
from ..report.document import Equation
from ..rounded.qr import Householder
from .steps import LIMIT, Explanation, Step, numbered, operands, short, showing, written


def qr(
    A: Any, *, exact: bool | None = None, digits: int | None = None, limit: int = LIMIT
) -> Explanation:
    """Factor A = QR. Each reflector's values are `v`, `tau` and the `matrix` after it.

    >>> qr([[3, 1], [4, 2]]).steps[1].values["v"]
    [Fraction(1, 1), Fraction(1, 2)]
    """
    matrix, _ = operands(A, None, exact, digits, limit)
    text = "Each mirror H = I - τ·vvᵀ will clear one column of A below its diagonal."
    try:
        factors = matrix.qr()
    except IrrationalError:
        matrix = Matrix(matrix, exact=False)
        factors = matrix.qr()
        text += " A column's length is irrational here, so the numbers are rounded."
    closing = (
        "What is left is R. The mirrors, multiplied in order, give Q, whose columns are "
        "orthonormal."
    )
    steps = [
        showing(text, A=matrix),
        *_reflections(matrix, factors),
        showing(closing, Q=factors.Q, R=factors.R),
    ]
    return Explanation("Householder QR", steps, factors)


def _reflections(matrix: Matrix, factors: QR) -> Iterator[Step]:
    arithmetic, columns, product = matrix.arithmetic, matrix.T.tolist(), "A"
    for k, mirror in enumerate(Householder(columns, arithmetic).reflectors[: len(matrix) - 1]):
        if not mirror.tau:
            yield Step(
                f"Column {k + 1} has only zeros below the diagonal, and needs no mirror.", {}, []
            )
            continue
        alpha = factors.R[k, k]
        for column in columns[k + 1 :]:
            column[k:] = mirror.apply(column[k:], arithmetic)
        columns[k][k:] = [alpha] + [arithmetic.zero] * (len(matrix) - k - 1)
        v, now = (
            [arithmetic.zero] * k + mirror.v,
            Matrix.of_numbers(transpose(columns), len(columns), arithmetic),
        )
        product = numbered("H", k) + product
        text = (
            f"From row {k + 1} down, column {k + 1} has length {short(abs(alpha))}. Reflect it "
            f"onto {short(alpha)}, the sign that avoids cancellation, which clears it below row "
            f"{k + 1}. "
            "The mirror's normal v is the column less its image, scaled to start with 1."
        )
        board = [
            Equation(["v =", written(v), f"   τ = {short(mirror.tau)}"]),
            Equation([f"{product} =", written(now)]),
        ]
        yield Step(text, {"v": v, "tau": mirror.tau, "matrix": now}, board)
