"""The numbers that an explanation works with.

Steps are worked in a `field` that rounds every operation and keeps no guard digits, so `digits=4`
gives what a student gets who writes down four digits. They are handed out as ordinary matrices.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from ..arithmetic import Arithmetic, Number, Rows, Vector
from ..arithmetic.numbers import rational
from ..arithmetic.precision import working
from ..errors import LimitError, ShapeError, SingularError, whole_number
from ..matrix.entries import as_rows, rectangle
from ..matrix.matrix import Matrix
from ..matrix.solving import lstsq
from ..matrix.system import System
from ..rounded.lu import eliminate

LIMIT = 12  # rows or columns
MORE_DIGITS = "exact=True or a larger digits= keeps the digits that were lost"


class Worksheet:
    """`A` and `b` as the user sees them, and `rows` and `rhs` as numbers of the field."""

    def __init__(self, A: Matrix, b: Vector, field: Arithmetic) -> None:
        self.A, self.b, self.field = A, b, field
        self.rows, self.rhs = self.numbers(A), self.numbers([b])[0] if b else []

    def numbers(self, rows: Any) -> Rows:
        values = self.A.arithmetic.values(list(rows))
        return list(map(self.field.public, self.field.rounded(values)))

    def matrix(self, rows: Rows) -> Matrix:
        arithmetic = self.A.arithmetic
        return Matrix.of_numbers(arithmetic.rounded(rows), len(rows[0]), arithmetic)

    def vector(self, values: Vector) -> Vector:
        return self.matrix([values]).tolist()[0]

    def number(self, value: Number) -> Number:
        return self.vector([value])[0]

    def exact(self, values: Vector) -> Vector:
        """The fractions that these numbers of the user's stand for."""
        return list(map(rational, self.A.arithmetic.values([values])[0]))

    def product(self, left: Rows, right: Rows) -> Rows:
        return [self.times(list(zip(*right)), row) for row in left]

    def times(self, rows: Any, x: Vector) -> Vector:
        return [self.field.dot(row, x) for row in rows]

    def solved(self, G: Rows, columns: Rows) -> Rows | None:
        """G⁻¹ times each column, by an elimination that is not shown. None at a pivot of 0.

        G is positive definite, and so needs no swaps.
        """
        try:
            factors = eliminate(G, self.field, pivoting=False)
        except SingularError:
            return None
        return list(map(factors.solve, columns)) if len(factors.U) == len(G) else None

    def accurate_solution(self) -> Vector:
        """The exact least-squares solution, rounded once, beside which to set the worked one."""
        return self.vector(lstsq(Matrix(self.A, exact=True), self.exact(self.b), exact=True).x)


@contextmanager
def worksheet(A: Matrix, b: Vector | None = None) -> Iterator[Worksheet]:
    with working(A.arithmetic, A.tolist(), [b or []], guard=0) as field:
        yield Worksheet(A, b or [], field)


def given_system(
    A: Any, b: Any, exact: bool | None, digits: int | None, limit: int
) -> tuple[Matrix, Vector]:
    """A and a flat b in one arithmetic, which is exact unless they hold rounded numbers."""
    rows, width = rectangle(A, "A")
    check_size(max(len(rows), width), limit)
    if not rows or not width:
        raise ShapeError("there is nothing to explain in an empty matrix")
    sides = [] if b is None else rectangle(as_rows(b, "b")[0], "b")[0]
    entries = (x for row in rows + sides for x in row)
    if exact is None and digits is None and not any(map(_is_rounded, entries)):
        exact = True
    system = System(A, [0] * len(rows) if b is None else b, exact, digits)
    if len(system.rhs) != 1:
        raise ShapeError("an explanation takes one right-hand side")
    arithmetic = system.arithmetic
    matrix = Matrix.of_numbers(arithmetic.rounded(system.A.rows), width, arithmetic)
    return matrix, [] if b is None else arithmetic.public(arithmetic.rounded(system.rhs)[0])


def _is_rounded(value: Any) -> bool:
    return isinstance(value, float) or hasattr(value, "_mpf_")


def check_size(size: int, limit: int) -> None:
    if size > whole_number("limit", limit, 1):
        raise LimitError(
            f"steps for {size} rows or columns would be too long to read; the limit is {limit}, "
            "and limit= raises it"
        )
