"""Gaussian elimination with partial pivoting: PA = LU.

Elimination subtracts multiples of a pivot row from the rows below it, until the matrix is in
echelon form, U. L records the multiples, and P the swaps that bring each column's largest entry
into the pivot's place, so that no multiple exceeds 1 and rounding errors are not magnified.

By hand, one pivot at a time changes every entry below it and to its right:

    for each pivot k:
        for each row i below it:  lᵢₖ = aᵢₖ / aₖₖ
            for each column j to its right:  aᵢⱼ ← aᵢⱼ - lᵢₖ·uₖⱼ      (uₖⱼ is aₖⱼ by then)

Follow one entry through those loops. Pivot by pivot it becomes aᵢⱼ - lᵢ₁u₁ⱼ - lᵢ₂u₂ⱼ - ..., and
nothing reads it until its own column's turn. So its subtractions can wait until then, when they
are one dot product, which Python does several times faster. That is Crout's order: the same
operations, with the loop over j outermost. A square matrix costs n³/3 multiplications.
"""

from __future__ import annotations

from collections.abc import Sequence
from itertools import zip_longest
from typing import NamedTuple

from ..arithmetic import Field, Number, Rows, Vector
from ..arithmetic.vectors import pick, swap
from ..errors import SingularError
from .triangular import back_substitute, forward_substitute


class LU(NamedTuple):
    order: list[int]  # row i of PA is row order[i] of A
    L: Rows  # each row's multiples, and then the 1 on the diagonal if it is a pivot row
    U: Rows  # the non-zero rows of the echelon form
    field: Field

    def solve(self, b: Sequence[Number]) -> Vector:
        """Solve Ax = b, in n² steps. Every column must have a pivot."""
        y = forward_substitute(self.L, pick(b, self.order), self.field)
        return back_substitute(self.U, y, self.field)


def eliminate(A: Rows, field: Field, pivoting: bool = True) -> LU:
    order = list(range(len(A)))
    L: Rows = [[] for _ in A]
    U_columns: Rows = []
    minus_dot = field.minus_dot
    k = 0  # the pivots found so far
    for column in zip(*A):
        # Catch up with the row operations: first in the pivot rows, and then below them.
        a = pick(column, order)
        u = forward_substitute(L, a[:k], field)
        below = [minus_dot(value, row, u) for value, row in zip(a[k:], L[k:])]
        if any(below):
            sizes = list(map(abs, below))
            i = sizes.index(max(sizes)) if pivoting else 0
            swap(0, i, below)
            swap(k, k + i, order, L)
            if not (pivot := below[0]):
                raise zero_pivot(k)
            for row, value in zip(L[k:], below):
                row.append(value / pivot)
            u.append(pivot)
            k += 1
        U_columns.append(u)
    U = list(map(list, zip_longest(*U_columns, fillvalue=field.zero)))
    return LU(order, L, U, field)


def zero_pivot(k: int) -> SingularError:
    return SingularError(
        f"the pivot in row {k} is 0, so there is no LU without a swap of rows; use pivoting=True"
    )
