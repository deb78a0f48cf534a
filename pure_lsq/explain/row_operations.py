"""Row operations, one at a time: what Gauss's and Gauss-Jordan's eliminations are made of."""

from __future__ import annotations

from collections.abc import Container
from typing import NamedTuple

from ..arithmetic import Number, Rows
from ..arithmetic.vectors import swap
from ..errors import choose
from ..matrix.matrix import Matrix
from ..report.document import Equation
from ..report.numbers import linear_sum
from .steps import Explanation, Step, grouped, numbered, short, written
from .worksheet import MORE_DIGITS, Worksheet


class RowOperation(NamedTuple):
    """What is done to `row`, counting from 1.

    "swap" it with `other`, "subtract" `factor` times `other` from it, or "divide" it by `factor`.
    """

    kind: str
    row: int
    other: int
    factor: Number = None


class Reduction:
    """A matrix on its way to echelon form, and the `steps` so far. A bar may follow A's columns."""

    def __init__(
        self, sheet: Worksheet, rows: Rows, opening: str = "", bar: int | None = None
    ) -> None:
        self.sheet, self.rows, self._bar = sheet, [list(row) for row in rows], bar
        self.pivots: list[int] = []
        self.steps: list[Step] = []
        self.is_stuck = False  # at a pivot of 0, with no leave to swap
        self._record(opening, None)

    @property
    def matrix(self) -> Matrix:
        return self.sheet.matrix(self.rows)

    def eliminate(self, independent: Container[int], pivoting: bool | None, jordan: bool) -> None:
        """Clear below each pivot. `jordan` makes the pivot 1 first, and clears above it too.

        Only the `independent` columns get a pivot: what is left of the others is rounding error.
        """
        choose("pivoting", pivoting, (None, True, False))
        for j in range(self._bar or len(self.rows[0])):
            k = len(self.pivots)
            if j not in independent:
                self.discard_errors(j)
            if not any(row[j] for row in self.rows[k:]):
                continue
            self._bring_up_pivot(k, j, pivoting)
            if self.is_stuck:
                return
            if jordan and self.rows[k][j] != 1:
                self._divide(k, j)
            for i in range(0 if jordan else k + 1, len(self.rows)):
                if i != k and self.rows[i][j]:
                    self._subtract(i, k, j)
            self.pivots.append(j)

    def discard_errors(self, j: int) -> None:
        k = len(self.pivots)
        if any(row[j] for row in self.rows[k:]):
            for row in self.rows[k:]:
                row[j] = self.sheet.field.zero
            text = f"From row {k + 1} down, column {j + 1} holds only rounding errors. Write 0."
            self._record(text, None)

    def _bring_up_pivot(self, k: int, j: int, pivoting: bool | None) -> None:
        sizes = [abs(row[j]) for row in self.rows]
        if pivoting or (pivoting is None and not self.sheet.A.exact):
            i, reason = sizes.index(max(sizes[k:]), k), "to make the largest entry the pivot"
        else:
            i, reason = next(i for i in range(k, len(sizes)) if sizes[i]), "since the pivot is 0"
        if i != k and pivoting is False:
            self.is_stuck = True
            self.steps.append(
                Step(f"The pivot in row {k + 1} is 0. Without a swap, this is the end.")
            )
        elif i != k:
            swap(k, i, self.rows)
            change = f"{numbered('R', k)} ↔ {numbered('R', i)}"
            text = f"Swap rows {k + 1} and {i + 1}, {reason}."
            self._record(text, RowOperation("swap", k + 1, i + 1), change)

    def _divide(self, k: int, j: int) -> None:
        pivot, name = self.sheet.number(self.rows[k][j]), numbered("R", k)
        self.rows[k] = [x / self.rows[k][j] for x in self.rows[k]]
        text = f"Divide row {k + 1} by {short(pivot)}, to make its pivot 1."
        change = f"{name} ← {name} / {grouped(pivot)}"
        self._record(text, RowOperation("divide", k + 1, k + 1, pivot), change)

    def _subtract(self, i: int, k: int, j: int) -> None:
        multiple = self.rows[i][j] / self.rows[k][j]
        self.rows[i] = [x - multiple * y for x, y in zip(self.rows[i], self.rows[k])]
        self.rows[i][j] = self.sheet.field.zero  # as intended, whatever the rounding
        factor, name = self.sheet.number(multiple), numbered("R", i)
        amount = f"row {k + 1}" if abs(factor) == 1 else f"{short(abs(factor))} times row {k + 1}"
        text = (
            f"Subtract {amount} from row {i + 1}."
            if factor > 0
            else f"Add {amount} to row {i + 1}."
        )
        change = linear_sum([("1", name), (short(-factor), numbered("R", k))])
        self._record(text, RowOperation("subtract", i + 1, k + 1, factor), f"{name} ← {change}")

    def _record(self, text: str, operation: RowOperation | None, change: str = "") -> None:
        matrix = self.matrix
        parts = [f"{change}   "] * bool(change) + [written(matrix, self._bar)]
        self.steps.append(Step(text, {"operation": operation, "matrix": matrix}, [Equation(parts)]))

    def finished(self, title: str, form: str) -> Explanation:
        """An explanation whose result is the matrix as it now stands."""
        if self.is_stuck:
            return Explanation(title, self.steps, None)
        rank = len(self.pivots)
        ending = Step(
            f"This is {form}. The count of its pivots, {rank}, is the rank.", {"rank": rank}
        )
        return Explanation(title, [*self.steps, ending, *self.lost_rank()], self.matrix)

    def lost_rank(self) -> list[Step]:
        """A warning, if rounding has cost A a pivot."""
        A, rank = self.sheet.A, len(self.pivots)
        if A.exact or rank >= (exact_rank := Matrix(A, exact=True).rank()):
            return []
        text = (
            f"A is {'singular' if exact_rank == len(A) == len(A.T) else 'deficient'} to working "
            f"precision: its rank is {rank} here, but {exact_rank} if its entries are exact. "
            f"Working with {MORE_DIGITS}."
        )
        return [Step(text, {"rank": rank, "exact_rank": exact_rank})]
