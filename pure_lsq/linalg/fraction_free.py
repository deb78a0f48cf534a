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
from ..arithmetic.vectors import dot, swap


class Staircase(NamedTuple):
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
        determinant = abs(self.minors[-1])  # by Cramer's rule, it makes the weights whole
        x: list[int] = []
        for k in reversed(range(len(self.U))):
            row = self.U[k]
            known = dot([row[j] for j in self.pivots[k + 1 :]], x)
            x.insert(0, (determinant * row[column] - known) // row[self.pivots[k]])
        return Scaled(x, determinant)


def eliminate(A: IntRows) -> Staircase:
    """Bring A to staircase form, swapping rows only at a zero pivot. About n³ operations."""
    rows, previous = [list(row) for row in A], 1  # each row keeps only the columns still to do
    done = Staircase(list(range(len(A))), [[] for _ in A], [], [])
    for j in range(len(A[0]) if A else 0):
        k = len(done.pivots)
        i = next((i for i in range(k, len(A)) if rows[i][0]), None)
        if i is None:
            for row in rows[k:]:
                del row[0]
            continue
        swap(k, i, rows, done.order, done.cleared)
        done.U.append([0] * j + rows[k])
        done.pivots.append(j)
        pivot = rows[k].pop(0)
        for i in range(k + 1, len(A)):
            f = rows[i].pop(0)
            done.cleared[i].append(f)
            rows[i] = [(pivot * a - f * b) // previous for a, b in zip(rows[i], rows[k])]
        previous = pivot
    return done
