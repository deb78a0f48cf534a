"""A matrix as a value: construction, indexing, arithmetic and printing."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property, reduce
from operator import add, index, mul, sub, truediv
from typing import Any, TypeVar

from ..arithmetic import Arithmetic, Number, Rows, Vector, implied_by, requested, wider
from ..arithmetic.numbers import rational, types_in
from ..arithmetic.vectors import identity, scatter, transpose
from ..errors import InputError, RangeError, ShapeError, quote, whole_number
from ..report.document import Equation, Grid, render
from ..report.numbers import brief, show
from ..solvers.problem import Problem
from .entries import as_rows, converted, is_sequence, listed, one_number, rectangle

Self = TypeVar("Self", bound="Algebra")
_SHOWN = 20  # rows or columns; of more, printing shows the two ends


class Algebra:
    _rows: Rows
    _width: int
    _arithmetic: Arithmetic
    __array_ufunc__ = None  # numpy then leaves `array @ A` and `scalar * A` to us

    def __init__(
        self, rows: Iterable[Any], *, exact: bool | None = None, digits: int | None = None
    ) -> None:
        arithmetic = requested(exact, digits)
        if isinstance(rows, Algebra):
            table, self._width = rows._rows, rows._width
            arithmetic = arithmetic or rows._arithmetic
        else:
            table, self._width = rectangle(rows)
        types = types_in(table)
        self._arithmetic = arithmetic or implied_by(table, types)
        self._rows = converted(table, types, self._arithmetic)

    @classmethod
    def _of(cls: type[Self], rows: Rows, width: int, arithmetic: Arithmetic) -> Self:
        """A matrix of numbers that we made, and need not convert."""
        if not arithmetic.finite(rows):
            raise RangeError
        matrix = cls.__new__(cls)
        matrix._rows, matrix._width, matrix._arithmetic = rows, width, arithmetic
        return matrix

    @classmethod
    def _of_columns(cls: type[Self], columns: Rows, height: int, arithmetic: Arithmetic) -> Self:
        return cls._of(transpose(columns) or [[] for _ in range(height)], len(columns), arithmetic)

    @classmethod
    def from_columns(cls: type[Self], columns: Iterable[Any], **arithmetic: Any) -> Self:
        table, height = rectangle(columns, line="column")
        return (
            cls(transpose(table), **arithmetic)
            if height
            else cls.zeros(0, len(table), **arithmetic)
        )

    @classmethod
    def zeros(cls: type[Self], height: int, width: int | None = None, **arithmetic: Any) -> Self:
        width = whole_number("the width", height if width is None else width, 0)
        row = cls([[0] * width], **arithmetic)
        return cls._of(row._rows * whole_number("the height", height, 0), width, row._arithmetic)

    @classmethod
    def identity(cls: type[Self], size: int, **arithmetic: Any) -> Self:
        return cls(identity(whole_number("the size", size, 0)), **arithmetic)

    @classmethod
    def diagonal(cls: type[Self], entries: Iterable[Any], **arithmetic: Any) -> Self:
        values = listed(entries, "the diagonal")
        return cls([scatter([v], [i], len(values)) for i, v in enumerate(values)], **arithmetic)

    @property
    def shape(self) -> tuple[int, int]:
        return len(self._rows), self._width

    @property
    def exact(self) -> bool:
        return self._arithmetic.exact

    @property
    def digits(self) -> int | None:
        return self._arithmetic.digits

    def transpose(self: Self) -> Self:
        return self._of_columns(self._rows, self._width, self._arithmetic)

    T = property(transpose)

    def tolist(self) -> Rows:
        return list(map(self._arithmetic.public, self._rows))

    def __iter__(self) -> Iterator[Vector]:
        return map(self._arithmetic.public, self._rows)

    def __len__(self) -> int:
        return len(self._rows)

    def __getitem__(self, key: Any) -> Any:
        """A[i, j] is a number. A[i, :] and A[:, j] are lists. Two slices give a matrix."""
        if isinstance(key, tuple) and len(key) != 2:
            raise IndexError(f"a matrix takes a row and a column, not {len(key)} indices")
        i, j = key if isinstance(key, tuple) else (key, slice(None))
        public = self._arithmetic.public
        for k, size, line in ((i, len(self), "row"), (j, self._width, "column")):
            if not isinstance(k, slice) and not -size <= index(k) < size:
                raise IndexError(f"a {self._size} matrix has no {line} {k}")
        if not isinstance(i, slice):
            return (
                public(self._rows[i][j]) if isinstance(j, slice) else public([self._rows[i][j]])[0]
            )
        part = [row[j] for row in self._rows[i]]
        if isinstance(j, slice):
            return self._of(part, len(range(self._width)[j]), self._arithmetic)
        return public(part)

    def hstack(self: Self, *others: Any) -> Self:
        """This matrix with the others, or with flat sequences as columns, to its right."""
        parts = [self, *(self._operand(other)[0] for other in others)]
        for part in parts:
            self._require(len(part) == len(self), "set {} beside {}", part)
        blocks, arithmetic = _together(parts)
        rows = [[x for piece in pieces for x in piece] for pieces in zip(*blocks)]
        return self._of(rows, sum(part._width for part in parts), arithmetic)

    def vstack(self: Self, *others: Any) -> Self:
        """This matrix with the others, or with flat sequences as rows, below it."""
        parts = [self, *(m.T if flat else m for m, flat in map(self._operand, others))]
        for part in parts:
            self._require(part._width == self._width, "set {} above {}", part)
        blocks, arithmetic = _together(parts)
        return self._of([row for rows in blocks for row in rows], self._width, arithmetic)

    def __matmul__(self, other: Any) -> Any:
        """A·B, or a list for a flat sequence. An m×k by k×n product costs mkn multiplications."""
        B, flat = self._operand(other)
        self._require(self._width == len(B._rows), "multiply {} by {}", B)
        arithmetic = wider(self._arithmetic, B._arithmetic)
        if self._width and B._width and self._rows:
            rows = arithmetic.product(self._rows_in(arithmetic), B._rows_in(arithmetic))
        else:
            rows = [[arithmetic.zero] * B._width] * len(self)
        C = self._of(rows, B._width, arithmetic)
        return C[:, 0] if flat else C

    def __rmatmul__(self, other: Any) -> Any:
        B, flat = self._operand(other)
        return (B.T @ self)[0] if flat else B @ self

    def __add__(self: Self, other: Any) -> Self:
        return self._entrywise(add, other, "add {} and {}")

    __radd__ = __add__

    def __sub__(self: Self, other: Any) -> Self:
        return self._entrywise(sub, other, "subtract from {} {}")

    def __rsub__(self: Self, other: Any) -> Self:
        return (-self).__add__(other)

    def __neg__(self: Self) -> Self:
        return self._of([[0 - x for x in row] for row in self._rows], self._width, self._arithmetic)

    def __mul__(self: Self, scalar: Any) -> Self:
        return self._scaled(mul, scalar)

    __rmul__ = __mul__

    def __truediv__(self: Self, scalar: Any) -> Self:
        return self._scaled(truediv, scalar)

    def __eq__(self, other: object) -> bool:
        """The same shape and exactly the same values, in whatever arithmetics."""
        if not isinstance(other, Algebra):
            return NotImplemented
        if self._arithmetic is other._arithmetic:
            return self.shape == other.shape and self._rows == other._rows
        return self.shape == other.shape and self._values() == other._values()

    def __hash__(self) -> int:
        return hash((self.shape, self._values()))

    def __reduce__(self) -> tuple[Any, ...]:
        return self._of, (self._rows, self._width, self._arithmetic)

    def __str__(self) -> str:
        from ..report.text import grid_lines

        return "\n".join(grid_lines(self._grid()))

    def __repr__(self) -> str:
        option = ", exact=True" if self.exact else f", digits={self.digits}" if self.digits else ""
        rows = [[show(x) if option else x for x in row] for row in self._rows]
        return f"Matrix({rows}{option})" if rows else f"Matrix.zeros(0, {self._width}{option})"

    def _repr_html_(self) -> str:
        return render([Equation([self._grid()])], "html")

    def _grid(self) -> Grid:
        def ends(items: Sequence[Any], gap: Any) -> Sequence[Any]:
            half = _SHOWN // 2
            return items if len(items) <= _SHOWN else [*items[:half], gap, *items[-half:]]

        rows = [ends(row, None) for row in ends(self._rows, [None] * self._width)]
        return Grid([["..." if x is None else brief(x) for x in row] for row in rows])

    @cached_property
    def _problem(self) -> Problem:
        """A matrix never changes, so its rank and factors, once found, are kept."""
        return Problem(self._rows, self._width, self._arithmetic, is_rounded=True)

    @property
    def _size(self) -> str:
        return "{}×{}".format(*self.shape)

    def _values(self) -> tuple[Number, ...]:
        return tuple(rational(x) for row in self._rows for x in row)

    def _require(self, holds: bool, action: str, other: Algebra) -> None:
        if not holds:
            raise ShapeError(
                "cannot " + action.format(*(f"a {m._size} matrix" for m in (self, other)))
            )

    def _operand(self: Self, other: Any) -> tuple[Self, bool]:
        """The other operand as a matrix, and whether it was flat, and so became a column."""
        if isinstance(other, type(self)):
            return other, False
        rows, flat = as_rows(other, "the other operand")
        table, width = rectangle(rows)
        types = types_in(table)
        arithmetic = wider(self._arithmetic, implied_by(table, types))
        return self._of(converted(table, types, arithmetic), 1 if flat else width, arithmetic), flat

    def _rows_in(self, arithmetic: Arithmetic) -> Rows:
        same = arithmetic is self._arithmetic
        return self._rows if same else converted(self._rows, types_in(self._rows), arithmetic)

    def _entrywise(self: Self, operation: Callable[..., Any], other: Any, action: str) -> Self:
        B, _ = self._operand(other)
        self._require(self.shape == B.shape, action, B)
        arithmetic = wider(self._arithmetic, B._arithmetic)
        pairs = zip(self._rows_in(arithmetic), B._rows_in(arithmetic))
        return self._of([list(map(operation, a, b)) for a, b in pairs], self._width, arithmetic)

    def _scaled(self: Self, operation: Callable[..., Any], scalar: Any) -> Self:
        if is_sequence(scalar):
            raise InputError("* and / take a number; the matrix product is A @ B")
        if not one_number("the scalar", scalar) and operation is truediv:
            raise InputError(f"cannot divide a matrix by {quote(scalar)}")
        single, _ = self._operand([scalar])
        c = single[0, 0] if operation is truediv else single._rows[0][0]  # int / int is a float
        if operation is truediv and not c:  # too small for a float
            raise RangeError
        rows = [[operation(x, c) for x in row] for row in self._rows_in(single._arithmetic)]
        return self._of(rows, self._width, single._arithmetic)


def _together(matrices: Sequence[Algebra]) -> tuple[list[Rows], Arithmetic]:
    """Each one's rows, in the one arithmetic that loses nothing."""
    arithmetic = reduce(wider, (m._arithmetic for m in matrices))
    return [m._rows_in(arithmetic) for m in matrices], arithmetic
