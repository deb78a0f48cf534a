"""How right is a claimed least-squares solution?"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import cached_property
from math import inf
from typing import Any

from ..arithmetic import EXACT, FLOAT, Rows, Vector
from ..arithmetic.numbers import Exact, convert_each, magnitude, rational, types_in
from ..arithmetic.scaled import scaled
from ..errors import ShapeError
from ..matrix.entries import as_rows
from ..matrix.system import System
from ..report.document import Block, Paragraph, Report, Table
from ..report.numbers import show
from ..solvers.problem import Problem
from ..tables.cells import is_missing
from .digits import WRONG_BELOW, judge, written
from .exact_problem import ExactProblem


class Verification(Report):
    """The exact solution, and how far a claimed one is from it. Printing it shows the report."""

    def __init__(
        self,
        rows: Rows,
        b: Vector,
        x: Any,
        names: Sequence[str] = (),
        weights: Vector | None = None,
    ) -> None:
        if not rows or not rows[0]:
            raise ShapeError("there is nothing to verify in an empty matrix")
        self._data, self._problem = (rows, b, weights), ExactProblem(rows, b, weights)
        given = _claimed(x, len(rows[0]))
        self.claimed = [value or 0 for value in given]
        self.names = list(names) or [f"x{j + 1}" for j in range(len(rows[0]))]
        problem, claimed = self._problem, scaled(self.claimed)
        self.exact = EXACT.vector(problem.solution)
        self.rank = len(problem.equations.basis)
        self.digits = problem.digits(self.claimed, self.exact)
        if self.rank == len(given):  # then no column may be dropped
            self.digits = [0.0 if v is None else d for v, d in zip(given, self.digits)]
        self.min_digits = min(self.digits)
        self.rss = EXACT.nearest(problem.rss(problem.solution))
        self.excess_residual = EXACT.nearest(problem.rss(claimed) - self.rss)
        self.backward_error = problem.backward_error(claimed)
        self.status, self.verdict = self._judge()

    def _judge(self) -> tuple[str, str]:
        problem, is_unique = self._problem, self.rank == len(self.exact)
        if not is_unique:
            (correction,) = problem.equations.solutions([problem.downhill(scaled(self.claimed))])
            nearest = [x + c for x, c in zip(self.claimed, correction.fractions())]
            worst = min(problem.digits(nearest, self.claimed))  # a claimed 0 is a dropped column
            if self.excess_residual:  # huge entries can agree closely and still fit badly
                fitted = (Fraction(problem.b_squared, problem.scale) or 1) / self.excess_residual
                worst = min(worst, magnitude(fitted) / 2)
            if worst > self.min_digits + WRONG_BELOW and worst > 2 * WRONG_BELOW:
                accuracy = "" if worst == inf else f", to {written(worst)} digits"
                return (
                    "not_minimum_norm",
                    f"This is a least-squares solution, but not the minimum-norm one{accuracy}.",
                )
        what = (
            "the least-squares solution" if is_unique else "the minimum-norm least-squares solution"
        )
        return judge(what, self.claimed, self.exact, self.min_digits)

    @cached_property
    def _stored(self) -> list[Fraction] | None:
        """The exact solution for the data rounded to floats, if that changes them."""
        rows, b, weights = self._data
        given = [*rows, b, weights or []]
        stored = _as_floats(given)
        if stored == given or not FLOAT.finite(stored):
            return None
        return ExactProblem(stored[:-2], stored[-2], stored[-1]).solution.fractions()

    @property
    def storage_digits(self) -> list[float] | None:
        """The digits that even a perfect solver keeps, once the data are stored as floats."""
        return None if self._stored is None else self._problem.digits(self._stored, self.exact)

    @property
    def solver_digits(self) -> list[float] | None:
        """The claim's digits against the exact solution for the data as floats."""
        return None if self._stored is None else self._problem.digits(self.claimed, self._stored)

    def to_dict(self) -> dict[str, Any]:
        names = "verdict status names exact digits min_digits storage_digits solver_digits rank rss"
        return {
            name: getattr(self, name)
            for name in [*names.split(), "excess_residual", "backward_error"]
        }

    def blocks(self) -> list[Block]:
        figures = [
            ["rank", str(self.rank)],
            ["least rss", show(self.rss, 7)],
            ["excess residual, as rss", show(self.excess_residual, 3)],
            ["backward error", show(self.backward_error, 2)],
        ]
        counts = {"digits": self.digits}
        if self.storage_digits and self.solver_digits and min(self.storage_digits) < 15.5:
            counts.update(storage=self.storage_digits, solver=self.solver_digits)
        entries = zip(self.names, self.claimed, self.exact, *counts.values())
        rows = [[n, show(c, 17), _brief_fraction(e), *map(written, d)] for n, c, e, *d in entries]
        tables = Table(["entry", "claimed", "exact", *counts], rows), Table(["", ""], figures)
        return [Paragraph(self.verdict), *tables, *map(Paragraph, self._notes(counts))]

    def _notes(self, counts: dict[str, list[float]]) -> Iterator[str]:
        if "storage" in counts:
            storage, solver = (written(min(counts[key])) for key in ("storage", "solver"))
            yield (
                f"Storing the data as floats leaves {storage} digits. "
                f"Of the solution for those floats, the claim has {solver} digits."
            )
        rows = _as_floats(self._data[0])
        in_range = FLOAT.finite(rows)
        if in_range and (rank := len(Problem(rows, len(self.exact), FLOAT).basis)) < self.rank:
            yield (
                f"To within a float's rounding the rank is only {rank}, so a solver may "
                "rightly treat the problem as deficient."
            )


def _as_floats(rows: Rows) -> Rows:
    quickly = FLOAT.ready(rows, types_in(rows))
    return quickly or [[FLOAT.figure(rational(v)) for v in row] for row in rows]


def _brief_fraction(value: Fraction) -> str:
    return show(value) if len(show(value)) <= 22 else show(value, 17)


def _claimed(x: Any, count: int) -> list[Exact | None]:
    """None stands for NA, which is how R writes the coefficient of a column that it dropped."""
    values = [v for row in as_rows(x, "x")[0] for v in row]
    if len(values) != count:
        raise ShapeError(f"there are {count} unknowns, but x has {len(values)} entries")
    return convert_each(
        lambda v: None if is_missing(v) else rational(v), values, "entry {} of x".format
    )


def verify(A: Any, b: Any, x: Any) -> Verification:
    """Judge x as a solution of min ‖Ax - b‖, at the cost of an exact solve.

    >>> verify([[3]], [1], ["0.3333"]).digits
    [4.0]
    """
    system = System(A, b, exact=True)
    if len(system.rhs) != 1:
        raise ShapeError("verify takes one right-hand side")
    return Verification(system.A.given, system.rhs[0], x)
