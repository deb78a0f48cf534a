"""A matrix with its right-hand sides: what every solver is given."""

from __future__ import annotations

from typing import Any

from ..arithmetic import Arithmetic, Rows, implied_by, requested, wider
from ..arithmetic.numbers import Types, types_in
from ..arithmetic.vectors import transpose
from ..errors import RangeError, ShapeError
from ..solvers.problem import Problem
from .algebra import Algebra
from .entries import CELL, as_given, is_flat, listed, rectangle


class System:
    """A and b at their exact values, and the arithmetic asked for, or else implied by them."""

    def __init__(
        self, A: Any, b: Any, exact: bool | None = None, digits: int | None = None
    ) -> None:
        is_matrix = isinstance(A, Algebra)
        rows, width = (A._rows, A._width) if is_matrix else rectangle(A, "A")
        b_rows, count, self.flat = _right_side(b)
        height = count if self.flat else len(b_rows)
        if height != len(rows):
            size = f"{height} entries" if self.flat else f"shape {height}×{count}"
            raise ShapeError(
                f"A has shape {len(rows)}×{width}, but b has {size}: they need as many rows"
            )
        types, b_types = set() if is_matrix else types_in(rows), types_in(b_rows)
        self.arithmetic = arithmetic = requested(exact, digits) or wider(
            _own(A, rows, types), _own(b, b_rows, b_types)
        )
        if is_matrix and A._arithmetic is arithmetic:
            self.A: Problem = A._problem
        else:
            given = as_given(rows, types or types_in(rows), arithmetic, CELL + " of A")
            self.A = Problem(given, width, arithmetic)
        if self.flat:
            self.rhs = as_given(b_rows, b_types, arithmetic, "row {1} of b")
        else:
            given = as_given(b_rows, b_types, arithmetic, CELL + " of b")
            self.rhs = transpose(given) or [[] for _ in range(count)]

    def shaped(self, columns: Rows, height: int, kind: type[Algebra]) -> Any:
        """An answer in the form that b had: a list for a flat sequence, and otherwise a matrix."""
        if not self.flat:
            return kind._of_columns(columns, height, self.arithmetic)
        if not self.arithmetic.finite(columns):
            raise RangeError
        return self.arithmetic.public(columns[0])


def _right_side(b: Any) -> tuple[Rows, int, bool]:
    """The rows of b, their length, and whether b was flat, and so is the one row."""
    if isinstance(b, Algebra):
        return b._rows, b._width, False
    items = listed(b, "b")
    if is_flat(items, b):
        return [items], len(items), True
    return *rectangle(items or b, "b"), False


def _own(operand: Any, rows: Rows, types: Types) -> Arithmetic:
    return operand._arithmetic if isinstance(operand, Algebra) else implied_by(rows, types)
