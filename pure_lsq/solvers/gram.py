"""The Gram matrix G = AᵀWA, exactly: every dot product of two columns.

It is all that least squares needs of A, since ‖Av‖² = vᵀGv. In floats, forming G doubles the
digits that are lost. In integers it loses nothing.
"""

from __future__ import annotations

from collections.abc import Collection, Sequence
from fractions import Fraction
from itertools import compress, repeat
from typing import NamedTuple

from ..arithmetic.numbers import Exact
from ..arithmetic.scaled import IntRows, Scaled
from ..arithmetic.vectors import dot, scatter, sparse_dot

Combination = dict[int, int]  # of columns: the weight of each that takes part


class Gram(NamedTuple):
    """Row i maps j to the numerator of Gᵢⱼ, and may leave out zeros."""

    rows: list[dict[int, int]]
    denominator: int = 1

    @classmethod
    def from_dense(cls, rows: IntRows, denominator: int = 1) -> Gram:
        return cls([dict(compress(enumerate(row), row)) for row in rows], denominator)

    def dense(self) -> IntRows:
        return [list(map(row.get, range(len(self.rows)), repeat(0))) for row in self.rows]

    def column(self, j: int) -> Scaled:
        """AᵀWaⱼ: the right-hand side for a fit to column j."""
        row = self.rows[j]
        return Scaled(scatter(row.values(), row, len(self.rows)), self.denominator)

    def restricted(self, columns: Sequence[int]) -> Gram:
        """The Gram matrix of these columns alone, in this order."""
        place = {j: k for k, j in enumerate(columns)}
        rows = [{place[j]: g for j, g in self.rows[i].items() if j in place} for i in columns]
        return Gram(rows, self.denominator)

    def without(self, columns: Collection[int]) -> Gram:
        """With these columns of A set to zero."""
        rows = [{j: g for j, g in row.items() if j not in columns} for row in self.rows]
        return Gram([{} if i in columns else row for i, row in enumerate(rows)], self.denominator)

    def component(self, k: int) -> set[int]:
        """The columns that some chain of entries links to column k. No other helps to fit it."""
        found, waiting = {k}, [k]
        while waiting and len(found) < len(self.rows):
            new = set(self.rows[waiting.pop()]) - found
            found |= new
            waiting += new
        return found

    def shifted(self, ridge: Exact) -> Gram:
        """G + ridge·I"""
        top, bottom = Fraction(ridge * self.denominator).as_integer_ratio()
        rows = [{j: g * bottom for j, g in row.items()} for row in self.rows]
        for i, row in enumerate(rows):
            row[i] = row.get(i, 0) + top
        return Gram(rows, self.denominator * bottom)

    def times(self, x: Sequence[int]) -> list[int]:
        """The numerators of Gx."""
        return [dot(row.values(), map(x.__getitem__, row)) for row in self.rows]

    def square(self, v: Combination) -> int:
        """The numerator of ‖Av‖²."""
        return sum(weight * sparse_dot(self.rows[i], v) for i, weight in v.items())
