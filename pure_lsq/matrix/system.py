"""A matrix with its right-hand sides: what every solver is given."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from ..arithmetic import Arithmetic, Rows, implied_by, requested, wider
from ..arithmetic.numbers import Types, types_in
from ..arithmetic.vectors import transpose
from ..errors import ShapeError
from ..solvers.operand import Operand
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
        left, right = _Given(A, "A"), _Given(b, "b")
        self.flat = right.flat
        if right.height != left.height:
            size = f"{right.height} entries" if self.flat else f"shape {right.height}×{right.width}"
            raise ShapeError(
                f"A has shape {left.height}×{left.width}, but b has {size}: they need as many rows"
            )
        self.arithmetic = requested(exact, digits) or wider(left.arithmetic, right.arithmetic)
        self.A, sides = left.operand(self.arithmetic), right.operand(self.arithmetic).rows
        self.rhs = sides if self.flat else transpose(sides) or [[] for _ in range(right.width)]

    def shaped(self, columns: Rows, height: int, kind: type[Matrix]) -> Any:
        """An answer in the form that b had: a list for a flat sequence, and otherwise a matrix."""
        if self.flat:
            return self.arithmetic.public(columns[0])
        return kind.of_columns(columns, height, self.arithmetic)


class _Given:
    """A `Matrix`, rows, sparse rows or, for b, a flat sequence, which is held as one row."""

    def __init__(self, source: Any, name: str) -> None:
        self._own: Operand | None = getattr(source, "operand", None)
        self._keys: list[list[int]] | None = None  # the column of each entry, if it is sparse
        self._place, self.flat = f"{CELL} of {name}", False
        if isinstance(self._own, Operand):
            self._rows, self.width = self._own.rows, self._own.width
        else:
            self._own = None
            self._read(source, name)
        self.height = self.width if self.flat else len(self._rows)
        self._types: Types = set() if self._own else types_in(self._rows)
        self.arithmetic: Arithmetic = (
            self._own.arithmetic if self._own else implied_by(self._rows, self._types)
        )

    def _read(self, source: Any, name: str) -> None:
        items = source if hasattr(source, "tocoo") else listed(source, name)
        if name == "A" and is_sparse(items):
            self._rows, self._keys, self.width = sparse_entries(items)
        elif name == "b" and is_flat(items := listed(items, name), source):
            self._rows, self.width, self.flat, self._place = (
                [items],
                len(items),
                True,
                "row {1} of b",
            )
        else:
            self._rows, self.width = rectangle(items or source, name)

    def operand(self, arithmetic: Arithmetic) -> Operand:
        if self._own and self._own.arithmetic is arithmetic:
            return self._own
        rows = as_given(
            self._rows, self._types or types_in(self._rows), arithmetic, self._place, self._keys
        )
        if self._keys is None:
            return Operand(rows, self.width, arithmetic)
        return Operand(list(map(dict, map(zip, self._keys, rows))), self.width, arithmetic)
