"""How right is a claimed least-squares solution?

Its *forward error* is its distance from the exact solution, told in correct digits. Its *backward
error* is the least relative change to A and b that would make it the exact solution. A sound
solver has a backward error near 1e-16 even where the problem leaves it few correct digits.
"""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction
from functools import cached_property
from math import inf
from typing import Any

from ..arithmetic import EXACT, FLOAT, Rows, Vector
from ..arithmetic.numbers import Exact, convert_each, magnitude, rational
from ..arithmetic.packing import gram
from ..arithmetic.scaled import Scaled, common_scale, scaled
from ..arithmetic.vectors import block, dot
from ..errors import ShapeError
from ..linalg import integer
from ..linalg.fixed_point import invert
from ..linalg.gram_inverse import squared_distance, times
from ..linalg.normal_equations import NormalEquations
from ..matrix.entries import as_rows
from ..matrix.system import System
from ..report.document import Block, Paragraph, Report, Table
from ..report.numbers import show
from ..solvers.problem import Problem
from ..tables.cells import is_missing
from .digits import WRONG_BELOW, correct_digits, judge, written


class ExactProblem:
    """A least-squares problem by its moments: `scale` times AᵀWA, AᵀWb and bᵀWb."""

    def __init__(self, rows: Rows, b: Vector, weights: Vector | None = None) -> None:
        columns, d = common_scale([*map(scaled, zip(*rows)), scaled(b)])
        w, unit = scaled(weights or [1])
        weighted = [[p * q for p, q in zip(w, column)] for column in columns] if weights else None
        moments = gram(columns, weighted)
        *self.c, self.b_squared = moments[-1]
        self.G, self.scale = block(moments, range(len(self.c))), d * d * unit
        self.equations = NormalEquations(self.G, integer.independent_columns(self.G), EXACT)
        self.solution = self.equations.solutions([Scaled(self.c, 1)])[0]

    def rss(self, x: Scaled) -> Fraction:
        return squared_distance(self.G, self.c, self.b_squared, x) / self.scale

    def downhill(self, x: Scaled) -> Scaled:
        """Aᵀ(b - Ax), times the scale."""
        return Scaled(
            [x.denominator * c - g for c, g in zip(self.c, times(self.G, x.ints))], x.denominator
        )

    def digits(self, claimed: Sequence[Exact], true: Sequence[Exact]) -> list[float]:
        """For a true 0, the scale is the value at which that column alone would be as long as b."""
        scales = (Fraction(self.b_squared, row[j] or 1) for j, row in enumerate(self.G))
        return list(map(correct_digits, claimed, true, scales))

    def backward_error(self, x: Scaled) -> float:
        """Karlson and Waldén's estimate, which is within a small factor of the least change.

        The change is measured as √(‖ΔA‖²/‖A‖² + ‖Δb‖²/‖b‖²), in Frobenius norms. The estimate
        is ‖(AᵀA + η²I)^-½ Aᵀr‖ / (s·‖A‖), where s² = ‖x‖² + ‖b‖²/‖A‖² and η = ‖r‖/s.
        """
        g, size = self.downhill(x), sum(row[j] for j, row in enumerate(self.G))
        if not any(g.ints):
            return 0.0
        s_squared = Fraction(dot(x.ints, x.ints), x.denominator**2) + Fraction(self.b_squared, size)
        eta_squared = self.rss(x) * self.scale / s_squared
        shift = max(
            0, 60 + eta_squared.denominator.bit_length() - eta_squared.numerator.bit_length()
        )
        ridge = int(eta_squared * 2**shift)
        H = [
            [(v << shift) + ridge * (i == j) for j, v in enumerate(row)]
            for i, row in enumerate(self.G)
        ]
        inverse = invert(H, FLOAT)
        along = inverse.along(g.ints)
        return float(
            FLOAT.root(
                Fraction(
                    inverse.combine(along, along) << shift, inverse.denominator * g.denominator**2
                )
                / (s_squared * size)
            )
        )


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
        stored = [[FLOAT.figure(rational(v)) for v in row] for row in given]
        if stored == given or not all(map(FLOAT.finite, stored)):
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
        header, counts = ["entry", "claimed", "exact", "digits"], [self.digits]
        notes = []
        if self.storage_digits and self.solver_digits and min(self.storage_digits) < 15.5:
            header, counts = (
                [*header, "storage", "solver"],
                [*counts, self.storage_digits, self.solver_digits],
            )
            notes.append(
                f"Storing the data as floats leaves {written(min(self.storage_digits))} digits. "
                "Of the solution for those floats, the claim has "
                f"{written(min(self.solver_digits))} digits."
            )
        if (as_floats := self._rank_in_floats()) < self.rank:
            notes.append(
                f"To within a float's rounding the rank is only {as_floats}, so a solver may "
                "rightly treat the problem as deficient."
            )
        rows = [
            [name, show(c, 17), _brief_fraction(e), *map(written, d)]
            for name, c, e, *d in zip(self.names, self.claimed, self.exact, *counts)
        ]
        figures = {
            "rank": str(self.rank),
            "least rss": show(self.rss, 7),
            "excess residual, as rss": show(self.excess_residual, 3),
            "backward error": show(self.backward_error, 2),
        }
        return [
            Paragraph(self.verdict),
            Table(header, rows),
            Table(["", ""], list(figures.items())),
            *map(Paragraph, notes),
        ]

    def _rank_in_floats(self) -> int:
        rows = [[FLOAT.figure(rational(v)) for v in row] for row in self._data[0]]
        return (
            len(Problem(rows, len(self.exact), FLOAT).basis)
            if all(map(FLOAT.finite, rows))
            else self.rank
        )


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
    return Verification(system.A.rows, EXACT.rounded(system.rhs[0]), x)
