"""The pseudoinverse, by a rank factorization."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from ..arithmetic import Rows
from ..arithmetic.vectors import pick, transpose
from ..matrix.matrix import Matrix
from ..matrix.penrose import penrose_conditions
from ..report.document import Equation
from ..report.numbers import brief
from .row_operations import Reduction
from .steps import Explanation, Step, showing, written
from .worksheet import LIMIT, Worksheet, given_system, worksheet


def pinv(
    A: Any, *, exact: bool | None = None, digits: int | None = None, limit: int = LIMIT
) -> Explanation:
    """The pseudoinverse, which is the result, with the four Penrose conditions checked.

    >>> print(pinv([[1, 2], [2, 4]]).steps[1].values["F"])
    [1  2]
    """
    with worksheet(*given_system(A, None, exact, digits, limit)) as sheet:
        steps = list(_factored(sheet))
    X = steps[-1].values["A_pinv"]
    return Explanation("The Moore-Penrose pseudoinverse", [*steps, *_checked(sheet.A, X)], X)


def _factored(sheet: Worksheet) -> Iterator[Step]:
    work = Reduction(sheet, sheet.rows)
    work.eliminate(sheet.A.pivot_columns(), None, jordan=True)
    yield showing(f"A has rank {len(work.pivots)}.", A=sheet.A)
    yield from work.lost_rank()
    if not work.pivots:
        yield showing("A zero matrix has a zero pseudoinverse.", A_pinv=sheet.A.T)
        return
    C, F = [pick(row, work.pivots) for row in sheet.rows], work.rows[: len(work.pivots)]
    text = "C holds A's pivot columns, and F the non-zero rows of its reduced echelon form."
    yield showing(f"Factor A = CF. {text}", C=sheet.matrix(C), F=sheet.matrix(F))
    C_pinv, Ft_pinv = _left_inverse(sheet, C), _left_inverse(sheet, transpose(F))
    text = "C's columns are independent, so C⁺ = (CᵀC)⁻¹Cᵀ. So are F's rows, so F⁺ = Fᵀ(FFᵀ)⁻¹."
    if C_pinv is None or Ft_pinv is None:
        text += (
            " But rounding makes CᵀC or FFᵀ singular. A.pinv() keeps more digits, and finds this."
        )
        yield showing(text, A_pinv=sheet.A.pinv())
        return
    F_pinv = transpose(Ft_pinv)
    yield showing(text, C_pinv=sheet.matrix(C_pinv), F_pinv=sheet.matrix(F_pinv))
    yield showing("Then A⁺ = F⁺C⁺.", A_pinv=sheet.matrix(sheet.product(F_pinv, C_pinv)))


def _left_inverse(sheet: Worksheet, C: Rows) -> Rows | None:
    columns = sheet.solved(sheet.product(transpose(C), C), C)
    return columns and transpose(columns)


def _checked(A: Matrix, X: Matrix) -> Iterator[Step]:
    for number, (claim, left, right) in enumerate(penrose_conditions(A, X), 1):
        gap = (left - right).norm("inf")
        outcome = f"holds to within {brief(gap, 2)}" if gap else "holds"
        values = {"condition": claim, "left": left, "right": right}
        board = [Equation([f"{claim.partition('=')[0]}=", written(left)])]
        yield Step(f"Penrose condition {number}, {claim}, {outcome}.", values, board)
