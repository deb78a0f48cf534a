"""A matrix with its right-hand sides: what every solver is given."""

from __future__ import annotations

from typing import Any

from ..arithmetic import Arithmetic, Rows, implied_by, requested, widest
from ..arithmetic.vectors import transpose
from ..errors import ShapeError
from ..solvers.problem import Problem
from .algebra import Algebra
from .entries import as_given, as_rows, rectangle, vector_as_given


class System:
    """A and b at their exact values, and the arithmetic asked for, or else implied by them."""

    def __init__(
        self, A: Any, b: Any, exact: bool | None = None, digits: int | None = None
    ) -> None:
        rows, width = _table(A, "A")
        b_rows, self.flat = (b, False) if isinstance(b, Algebra) else as_rows(b, "b")
        b_rows, count = _table(b_rows, "b")
        arithmetic = requested(exact, digits) or widest([_own(A, rows), _own(b, b_rows)])
        self.arithmetic = arithmetic
        if len(b_rows) != len(rows):
            size = f"{len(b_rows)} entries" if self.flat else f"shape {len(b_rows)}×{count}"
            raise ShapeError(
                f"A has shape {len(rows)}×{width}, but b has {size}: they need as many rows"
            )
        if isinstance(A, Algebra) and A._arithmetic is arithmetic:
            self.A = A._problem
        else:
            self.A = Problem(as_given(rows, arithmetic, "A"), width, arithmetic)
        if self.flat:
            self.rhs = [vector_as_given([v for (v,) in b_rows], arithmetic, "row {} of b".format)]
        else:
            self.rhs = transpose(as_given(b_rows, arithmetic, "b")) or [[] for _ in range(count)]

    def shaped(self, columns: Rows, height: int, kind: type[Algebra]) -> Any:
        """An answer in the form that b had: a list for a flat sequence, and otherwise a matrix."""
        matrix = kind._of_columns(columns, height, self.arithmetic)
        return matrix[:, 0] if self.flat else matrix


def _table(rows: Any, name: str) -> tuple[Rows, int]:
    return (rows._rows, rows._width) if isinstance(rows, Algebra) else rectangle(rows, name)


def _own(operand: Any, rows: Rows) -> Arithmetic:
    return operand._arithmetic if isinstance(operand, Algebra) else implied_by(rows)
