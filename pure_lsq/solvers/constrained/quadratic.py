"""Minimise xᵀGx - 2c·x, with Cx = d and x within bounds, exactly.

With some entries held at their bounds, the step p and the multipliers λ solve

    Cᵀλ + Gp = c - Gx    (on the free entries)    and    Cp = d - Cx,

which are Lagrange's conditions. What is left of the first line on a held entry is its pull.
"""

from __future__ import annotations

from fractions import Fraction
from typing import NamedTuple

from ...arithmetic import Vector
from ...arithmetic.scaled import IntRows, scaled
from ...arithmetic.vectors import dot, pick, scatter, transpose
from ...errors import ConvergenceError
from ...exact.dispatch import basic_solution
from .active_set import Box, Stop, search


class Quadratic(NamedTuple):
    G: IntRows
    c: list[Fraction]
    C: IntRows
    d: list[Fraction]
    box: Box

    def minimum(self, feasible: Vector) -> Stop:
        """From a point that meets the constraints."""
        if (stop := self.minimum_from(feasible)).pull is None:
            raise ConvergenceError("the search for the active bounds did not settle", stop.x)
        return stop

    def minimum_from(self, x: Vector) -> Stop:
        """The search may give up if x, which is in the box, is off the equations."""
        return search(self._solve_face, self.box, x, 100 * (len(x) + 1))

    def _solve_face(self, x: Vector, free: list[int]) -> tuple[Vector, Vector] | None:
        downhill, missing = _residuals(self.c, self.G, x), _residuals(self.d, self.C, x)
        count, C_columns = len(self.C), transpose(self.C) or [[]] * len(x)
        # The multipliers come first, so that the step is 0 wherever they suffice.
        rows = [C_columns[j] + pick(self.G[j], free) for j in free]
        rows += [[0] * count + pick(row, free) for row in self.C]
        sides = scaled(pick(downhill, free) + missing)
        if (found := basic_solution(rows, sides.ints, count + len(free))) is None:
            return None
        unknowns = found.divided_by(sides.denominator).fractions()
        terms = [column + pick(row, free) for column, row in zip(C_columns, self.G)]
        return scatter(unknowns[count:], free, len(x)), _residuals(downhill, terms, unknowns)


def products(A: IntRows, x: Vector) -> list[Fraction]:
    ints, denominator = scaled(x)
    return [Fraction(dot(row, ints), denominator) for row in A]


def _residuals(b: list[Fraction], A: IntRows, x: Vector) -> list[Fraction]:
    return [side - value for side, value in zip(b, products(A, x))]
