"""The pseudoinverse, by a rank factorization."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from ..matrix.matrix import Matrix, penrose_conditions
from ..report.document import Equation
from ..report.numbers import brief
from .steps import LIMIT, Explanation, Step, operands, showing, written


def pinv(
    A: Any, *, exact: bool | None = None, digits: int | None = None, limit: int = LIMIT
) -> Explanation:
    """The pseudoinverse, which is the result, with the four Penrose conditions checked.

    >>> print(pinv([[1, 2], [2, 4]]).steps[1].values["F"])
    [1  2]
    """
    M, _ = operands(A, None, exact, digits, limit)
    X = M.pinv()
    steps = [showing(f"A has rank {M.rank()}.", A=M), *_factored(M, X), *_checked(M, X)]
    return Explanation("The Moore-Penrose pseudoinverse", steps, X)


def _factored(A: Matrix, X: Matrix) -> Iterator[Step]:
    if not (pivots := A.pivot_columns()):
        yield showing("A zero matrix has a zero pseudoinverse.", A_pinv=X)
        return
    C, F = Matrix.from_columns([A[:, j] for j in pivots]), A.rref()[: len(pivots), :]
    text = "C holds A's pivot columns, and F the non-zero rows of its reduced echelon form."
    yield showing(f"Factor A = CF. {text}", C=C, F=F)
    text = "C's columns are independent, so C⁺ = (CᵀC)⁻¹Cᵀ. So are F's rows, so F⁺ = Fᵀ(FFᵀ)⁻¹."
    yield showing(text, C_pinv=C.pinv(), F_pinv=F.pinv())
    yield showing("Then A⁺ = F⁺C⁺.", A_pinv=X)


def _checked(A: Matrix, X: Matrix) -> Iterator[Step]:
    for number, (claim, left, right) in enumerate(penrose_conditions(A, X), 1):
        gap = (left - right).norm("inf")
        outcome = f"holds to within {brief(gap, 2)}" if gap else "holds"
        values = {"condition": claim, "left": left, "right": right}
        board = [Equation([f"{claim.partition('=')[0]}=", written(left)])]
        yield Step(f"Penrose condition {number}, {claim}, {outcome}.", values, board)
