"""`verify`: how right is a claimed least-squares solution?"""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction
from functools import cached_property
from math import inf
from typing import Any

from ..arithmetic import FLOAT, Vector
from ..arithmetic.scaled import Scaled, scaled
from ..arithmetic.vectors import transpose
from ..errors import RangeError, ShapeError
from ..matrix.entries import at_least_zero
from ..matrix.matrix import Matrix
from ..report.document import Block, Heading, Paragraph, Table
from ..report.numbers import show
from ..solvers.data_matrix import DataMatrix
from .assessment import assess
from .claims import Claim, claim, claimed_rows, legible, one_solution
from .comparison import compare
from .data import Data, exact_system
from .verdicts import STATUSES, Verdict, digits_text, required_digits


class Verification(Verdict):
    """The verdict on one solution, with the exact solution and the measures of the claim."""

    _KEYS = (
        "names exact digits min_digits storage_digits solver_digits rank rss excess_residual "
        "backward_error columnwise_error"
    )

    def __init__(
        self,
        data: Data,
        b: Vector,
        claims: list[Claim],
        names: Sequence[str],
        required: float,
        minimum_norm: bool,
    ) -> None:
        self._data, self._b, self._claims = data, b, claims
        self._found = found = assess(data, [b], [claims])
        self._problem, (self._side,) = found.problem, found.sides
        self.names = list(names)
        self.digits = [entry.digits for entry in found.columns[0]]
        self.rank, self.min_digits = found.problem.rank, found.min_digits
        what = "least-squares solution" if self.rank == len(names) else "minimum-norm solution"
        reason = found.reason(
            "the ridge solution" if data.ridge else f"the {what}", lambda j, _: names[j]
        )
        if found.status == "not_minimum_norm" and not minimum_norm:
            self._conclude(found.status, reason, found.other_digits or 0, required, is_excused=True)
        else:
            self._conclude(found.status, reason, self.min_digits, required)

    @property
    def exact(self) -> list[Fraction]:
        return self._found.exact[0]

    @cached_property
    def rss(self) -> Fraction:
        return self._problem.candidate(self._side, scaled(self.exact)).rss

    @property
    def excess_residual(self) -> Fraction:
        return self._found.candidates[0].rss - self.rss

    @cached_property
    def backward_error(self) -> float:
        return self._problem.backward_error(self._found.candidates, False)

    @property
    def columnwise_error(self) -> float:
        return self._found.backward_error

    @cached_property
    def _stored(self) -> Scaled | None:
        """The solution for the data rounded to floats, if that changes them."""
        data = self._data
        given = [*data.A.rows, self._b, data.weights or []]
        try:
            *rows, b, weights = stored = FLOAT.rounded(given)
        except RangeError:
            return None
        if stored == given:
            return None
        floats = Data(DataMatrix(rows, data.A.width, FLOAT), weights, data.ridge)
        problem = floats.exactly if self.rank == len(self.names) else floats.in_floats
        return scaled(floats.exact_solutions(problem, [b])[0])

    @property
    def storage_digits(self) -> list[float] | None:
        """The digits that even a perfect solver keeps, once the data are stored as floats."""
        if self._stored is None:
            return None
        return self._digits(list(map(claim, self._stored.fractions())), scaled(self.exact))

    @property
    def solver_digits(self) -> list[float] | None:
        """The claim's digits against the exact solution for the data as floats."""
        return None if self._stored is None else self._digits(self._claims, self._stored)

    def _digits(self, claims: list[Claim], true: Scaled) -> list[float]:
        return [entry.digits for entry in compare(self._problem, self._side, claims, true)]

    def blocks(self) -> list[Block]:
        counts, notes = {"digits": self.digits}, []
        storage, solver = self.storage_digits, self.solver_digits
        if storage and solver and min(storage) < 15.5:
            counts.update(storage=storage, solver=solver)
            kept, found = digits_text(min(storage)), digits_text(min(solver))
            notes.append(
                f"Storing the data as floats leaves {kept} digits. "
                f"Of the solution for those floats, the claim has {found} digits."
            )
        if any(entry.is_negligible and entry.digits < inf for entry in self._found.columns[0]):
            notes.append("For an entry that is nearly 0, the digits are those of its effect on Ax.")
        entries = zip(self.names, self._claims, self.exact, *counts.values())
        rows = [
            [name, str(c), legible(e), *map(digits_text, digits)] for name, c, e, *digits in entries
        ]
        figures = [
            ["rank", str(self.rank)],
            ["least rss", show(self.rss, 7)],
            ["excess residual, as rss", show(self.excess_residual, 3)],
            ["backward error", show(self.backward_error, 2)],
            ["columnwise", show(self.columnwise_error, 2)],
        ]
        tables = Table(["entry", "claimed", "exact", *counts], rows), Table(["", ""], figures)
        return [Paragraph(self.verdict), *tables, *map(Paragraph, notes)]


class Verifications(Verdict):
    """For several right-hand sides: the verdict of the worst of the `columns`."""

    _KEYS = "min_digits columns"

    def __init__(self, columns: list[Verification]) -> None:
        self.columns = columns
        self.digits = transpose(column.digits for column in columns)
        self.min_digits = min(column.min_digits for column in columns)
        worst = max(columns, key=lambda v: (not v.passed, STATUSES.index(v.status), -v.min_digits))
        self.status, self.passed = worst.status, worst.passed
        place = f"in column {columns.index(worst) + 1} of x, the worst of {len(columns)}"
        self.reason = f"{place}, {worst.reason}"

    @property
    def exact(self) -> Matrix:
        return Matrix.from_columns([column.exact for column in self.columns], exact=True)

    def blocks(self) -> list[Block]:
        blocks: list[Block] = [Paragraph(self.verdict)]
        for number, column in enumerate(self.columns, 1):
            blocks += [Heading(f"Column {number}"), *column.blocks()]
        return blocks


def verify(
    A: Any,
    b: Any,
    x: Any,
    *,
    ridge: Any = 0,
    min_digits: Any = None,
    minimum_norm: bool = True,
    decimal: str | None = None,
    encoding: str | None = None,
) -> Any:
    """Judge x as the solution of min ‖Ax - b‖² + ridge·‖x‖². The result is true if x passes.

    `min_digits` also requires that many correct digits of every entry. At deficient rank only the
    shortest solution passes, unless `minimum_norm` is false. x may be a file, with its `decimal`
    mark and `encoding` if need be.

    >>> verify([[3]], [1], ["0.3333"])
    <Passes: this is right as printed, to 4.0 correct digits.>
    >>> verify([[3]], [1], [0.3333])
    <Fails: x1 is 0.3333333, not 0.3333 (4.0 correct digits).>
    """
    matrix, rhs = exact_system(A, b)
    data = Data(matrix, ridge=at_least_zero("ridge", ridge))
    X = claimed_rows(x, "x", decimal, encoding)
    names = [f"x{j + 1}" for j in range(matrix.width)]
    solutions = [[column] for column in transpose(X)] if len(rhs) > 1 else [X]
    claims = [one_solution(rows, matrix.width) for rows in solutions]
    if len(claims) != len(rhs):
        raise ShapeError(f"b has {len(rhs)} columns, but x has {len(claims)}")
    required = required_digits(min_digits)
    found = [Verification(data, *own, names, required, minimum_norm) for own in zip(rhs, claims)]
    return found[0] if len(found) == 1 else Verifications(found)
