"""Gaussian elimination with partial pivoting: PA = LU.

Elimination subtracts multiples of a pivot row from the rows below it, until the matrix is the
staircase U. L records the multiples, and P the swaps that bring each column's largest entry into
the pivot's place, so that no multiple exceeds 1 and rounding errors are not magnified.

Reading A = LU one column at a time (Crout's order) gives the same numbers as dot products. The
top of the column is a triangular system for a column of U. What is left below it, divided by the
pivot, is a column of L. A square matrix costs n³/3 multiplications.
"""

from __future__ import annotations

from collections.abc import Container, Sequence
from functools import cached_property
from itertools import zip_longest

from ..arithmetic import Arithmetic, Number, Rows, Vector
from ..arithmetic.vectors import pick, swap
from .triangular import Triangle, forward_unit, upper


class Elimination:
    """The factors of PA = LU. Row i of PA is row `order[i]` of A."""

    def __init__(
        self,
        order: list[int],
        multipliers: Rows,
        U: Rows,
        pivots: list[int],
        arithmetic: Arithmetic,
    ) -> None:
        self.order = order
        self.multipliers = multipliers  # row i of L, as far as it lies left of the diagonal
        self.U = U  # the non-zero rows of the staircase
        self.pivots = pivots  # the column in which each of them starts
        self.arithmetic = arithmetic

    @cached_property
    def _triangle(self) -> Triangle:
        return upper(self.U)

    def solve(self, b: Sequence[Number]) -> Vector:
        """Solve the pivot rows of Ax = b, in n² steps. Every column must have a pivot."""
        top = map(b.__getitem__, self.order[: len(self.pivots)])
        y = forward_unit(self.multipliers, top, self.arithmetic)
        return self._triangle.solve(y, self.arithmetic)


def eliminate(A: Rows, arithmetic: Arithmetic, dependent: Container[int] = ()) -> Elimination:
    """Factor A. Columns known to be `dependent` get no pivot, whatever rounding leaves in them."""
    m, dot = len(A), arithmetic.dot
    order = list(range(m))
    pivots: list[int] = []
    L: Rows = [[] for _ in A]
    U_columns: Rows = []
    for j, column in enumerate(zip(*A)):
        k, a = len(pivots), pick(column, order)
        u = forward_unit(L, a[:k], arithmetic)
        rest = [value - dot(row, u) for value, row in zip(a[k:], L[k:])]
        if any(rest) and j not in dependent:
            sizes = list(map(abs, rest))
            i = sizes.index(max(sizes))
            swap(k, k + i, order, L)
            pivot, rest[i] = rest[i], rest[0]  # the old top entry takes the pivot's place
            for row, value in zip(L[k + 1 :], rest[1:]):
                row.append(value / pivot)
            u.append(pivot)
            pivots.append(j)
        U_columns.append(u)
    U = list(map(list, zip_longest(*U_columns, fillvalue=arithmetic.zero)))
    return Elimination(order, L, U, pivots, arithmetic)
