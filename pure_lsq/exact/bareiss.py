"""Gaussian elimination without fractions, after Bareiss.

Replace each row below the pivot p by p·row - f·(pivot row), where f is its entry in the pivot's
column. That stays in the integers, but doubles their length at each step. Sylvester's identity
saves it: the new row is exactly divisible by the *previous* pivot. After that division every
entry is a minor of A, no longer than it must be, and the last pivot is the determinant.

Row k of the result is row k of ordinary elimination, times the pivot of row k - 1.
"""

from __future__ import annotations

from typing import NamedTuple

from ..arithmetic.scaled import IntRows, Scaled
from ..arithmetic.vectors import dot, permutation_sign, pick, swap


class Echelon(NamedTuple):
    order: list[int]  # the original number of each row
    cleared: IntRows  # for each row, the f that it had under each pivot above it
    U: IntRows  # the non-zero rows
    pivots: list[int]  # the column in which each of them starts

    @property
    def minors(self) -> list[int]:
        """1, then the pivots: the determinants of ever larger blocks of pivot rows and columns."""
        return [1] + [row[j] for row, j in zip(self.U, self.pivots)]

    def combination(self, column: int) -> Scaled:
        """The weights with which the pivot columns add up to this column."""
        U, pivots = self.U, self.pivots
        determinant = abs(U[-1][pivots[-1]]) if U else 1  # by Cramer's rule, it makes them whole
        x = [0] * (pivots[-1] + 1 if U else 0)
        for row, j in zip(reversed(U), reversed(pivots)):
            x[j] = (determinant * row[column] - dot(row[j : len(x)], x[j:])) // row[j]
        return Scaled(pick(x, pivots), determinant)


def eliminate(A: IntRows) -> Echelon:
    """Bring A to echelon form, swapping rows only at a zero pivot. About n³ operations."""
    rows, previous = list(map(list, A)), 1  # each row keeps only the columns still to do
    order, cleared, U, pivots = done = Echelon(list(range(len(A))), [[] for _ in A], [], [])
    for j in range(len(A[0]) if A else 0):
        k = len(pivots)
        if k == len(A):
            break
        if not rows[k][0]:
            swap(k, next((i for i in range(k, len(A)) if rows[i][0]), k), rows, order, cleared)
        top = rows[k]
        if not top[0]:  # this column has no pivot
            for row in rows[k:]:
                del row[0]
            continue
        U.append([0] * j + top)
        pivots.append(j)
        pivot = top.pop(0)
        for i in range(k + 1, len(A)):
            f = rows[i].pop(0)
            cleared[i].append(f)
            rows[i] = [(pivot * a - f * b) // previous for a, b in zip(rows[i], top)]
        previous = pivot
    return done


def determinant(A: IntRows) -> int:
    echelon = eliminate(A)
    return permutation_sign(echelon.order) * echelon.minors[-1] if len(echelon.U) == len(A) else 0
