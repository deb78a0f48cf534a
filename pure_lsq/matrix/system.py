"""A matrix with its right-hand sides: what every solver is given."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, NamedTuple

from ..arithmetic import Arithmetic, Rows, implied_by, requested, wider
from ..arithmetic.numbers import Types, types_in
from ..arithmetic.vectors import transpose
from ..errors import ShapeError
from ..solvers.data_matrix import DataMatrix
from .entries import CELL, as_given, is_flat, listed, rectangle, require_same_index
from .sparse import is_sparse, sparse_entries

if TYPE_CHECKING:
    from .matrix import Matrix


class System:
    """A and b at their exact values, and the arithmetic asked for, or else implied by them."""

    def __init__(
        self, A: Any, b: Any, exact: bool | None = None, digits: int | None = None
    ) -> None:
        if hasattr(A, "iloc"):
            require_same_index({"A": A, "b": b})
        left, right = _read(A, "A"), _read(b, "b")
        self.flat = right.is_flat
        height = right.width if self.flat else len(right.rows)
        if height != len(left.rows):
            size = f"{height} entries" if self.flat else f"shape {height}×{right.width}"
            raise ShapeError(
                f"A has shape {len(left.rows)}×{left.width}, but b has {size}: "
                "they need as many rows"
            )
        arithmetic = requested(exact, digits) or wider(
            left.own or implied_by(left.rows, left.types),
            right.own or implied_by(right.rows, right.types),
        )
        self.arithmetic: Arithmetic = arithmetic
        if left.own is arithmetic:
            self.A: DataMatrix = A.data_matrix  # with the factors that it has kept
        else:
            rows: list[Any] = as_given(left.rows, left.types, arithmetic, f"{CELL} of A", left.keys)
            if left.keys is not None:
                rows = [dict(zip(keys, row)) for keys, row in zip(left.keys, rows)]
            self.A = DataMatrix(rows, left.width, arithmetic)
        place = "row {1} of b" if self.flat else f"{CELL} of b"
        sides = as_given(right.rows, right.types, arithmetic, place)
        self.rhs = sides if self.flat else transpose(sides) or [[] for _ in range(right.width)]

    def shaped(self, columns: Rows, height: int, kind: type[Matrix]) -> Any:
        """An answer in the form that b had: a list for a flat sequence, and otherwise a matrix."""
        return columns[0] if self.flat else kind.of_numbers(columns, height, self.arithmetic).T


class _Table(NamedTuple):
    rows: Rows
    width: int
    types: Types
    own: Arithmetic | None  # the arithmetic of a `Matrix`
    is_flat: bool = False  # then it is held as one row
    keys: list[list[int]] | None = None  # the column of each entry, if the rows are sparse


def _read(source: Any, name: str) -> _Table:
    """A `Matrix` or rows; for A also sparse rows, and for b a flat sequence."""
    if isinstance(own := getattr(source, "data_matrix", None), DataMatrix):
        return _Table(own.rows, own.width, own.types, own.arithmetic)
    items = source if name == "A" and hasattr(source, "tocoo") else listed(source, name)
    keys, flat = None, name == "b" and is_flat(items, source)
    if flat:
        rows, width = [items], len(items)
    elif name == "A" and is_sparse(items):
        rows, keys, width = sparse_entries(items)
    else:
        rows, width = rectangle(items or source, name)
    return _Table(rows, width, types_in(rows), None, flat, keys)
