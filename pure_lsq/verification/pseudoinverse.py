"""`verify_pinv`. The columns of A⁺ are the least-squares solutions for the columns of I."""

from __future__ import annotations

from functools import cached_property
from typing import Any

from ..arithmetic import Rows
from ..arithmetic.scaled import scaled
from ..arithmetic.vectors import identity, transpose
from ..errors import ShapeError
from ..matrix.entries import rectangle
from ..matrix.matrix import Matrix
from ..matrix.penrose import penrose_conditions
from ..report.document import Block, Equation, Grid, Paragraph, Table
from ..report.numbers import show
from ..solvers.data_matrix import DataMatrix
from .assessment import assess
from .claims import Claim, claimed_rows
from .data import Data, exact_system
from .problem import root
from .verdicts import Verdict, digits_text, required_digits


class PseudoinverseVerification(Verdict):
    """`digits` has a figure for each entry. `penrose` has each condition's relative error."""

    _KEYS = "exact digits min_digits rank penrose"

    def __init__(self, A: DataMatrix, X: list[list[Claim]], required: float) -> None:
        self._A, self._X = A, X
        # (Aᵀ)⁺ = (A⁺)ᵀ, and a tall matrix has the smaller normal equations.
        m, n = A.height, A.width
        self._is_wide = m < n
        if list(map(len, X)) != [m] * n:
            size = f"{len(X)}×{len(X[0]) if X else 0}"
            raise ShapeError(f"the pseudoinverse of a {m}×{n} matrix is {n}×{m}, but X is {size}")
        found = assess(
            Data(A.T if m < n else A), identity(max(m, n)), X if self._is_wide else transpose(X)
        )
        self._found, self.rank, self.min_digits = found, found.problem.rank, found.min_digits
        self.digits = self._by_rows([[e.digits for e in column] for column in found.columns])
        reason = found.reason("the pseudoinverse", self._name)
        self._conclude(found.status, reason, self.min_digits, required)

    def _by_rows(self, solutions: Rows) -> Rows:
        return solutions if self._is_wide else transpose(solutions)

    def _name(self, unknown: int, side: int) -> str:
        row, column = (side, unknown) if self._is_wide else (unknown, side)
        return f"row {row + 1}, column {column + 1} of the pseudoinverse"

    @cached_property
    def exact(self) -> Matrix:
        return Matrix(self._by_rows(self._found.exact), exact=True)

    @cached_property
    def penrose(self) -> dict[str, float]:
        X = Matrix([[claim.value for claim in row] for row in self._X], exact=True)
        conditions = penrose_conditions(Matrix(self._A.rows, exact=True), X)
        return {name: _relative_gap(left, right) for name, left, right in conditions}

    def blocks(self) -> list[Block]:
        conditions = [[name, show(gap, 2)] for name, gap in self.penrose.items()]
        return [
            Paragraph(self.verdict),
            Table(["Penrose condition", "relative error"], conditions),
            Paragraph("The correct digits of each entry:"),
            Equation([Grid([list(map(digits_text, row)) for row in self.digits])]),
        ]


def _relative_gap(left: Matrix, right: Matrix) -> float:
    gap, size = (sum(scaled(row).square() for row in M) for M in (left - right, right))
    return root(gap / size) if size else float(bool(gap))


def verify_pinv(
    A: Any,
    X: Any,
    *,
    min_digits: Any = None,
    decimal: str | None = None,
    encoding: str | None = None,
) -> PseudoinverseVerification:
    """Judge X as the pseudoinverse of A. The result is true if X passes.

    >>> verify_pinv([[1, 1]], [[1], [0]])
    <Fails: row 1, column 1 of the pseudoinverse is 0.5, not 1 (0.0 correct digits).>
    """
    rows, _ = rectangle(A, "A")
    matrix, _ = exact_system(rows, [0] * len(rows))
    claims = claimed_rows(X, "X", decimal, encoding)
    return PseudoinverseVerification(matrix, claims, required_digits(min_digits))
