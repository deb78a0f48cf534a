"""The given numbers, and each problem that they can fairly be taken to pose."""

from __future__ import annotations

from functools import cached_property
from operator import mul
from typing import Any

from ..arithmetic import EXACT, FLOAT, Rows, Vector
from ..arithmetic.numbers import Exact
from ..arithmetic.scaled import Scaled, scaled
from ..errors import InputError, RangeError, ShapeError
from ..matrix.system import System
from ..solvers import least_squares
from ..solvers.data_matrix import DataMatrix
from ..solvers.noise import EntryNoise
from ..solvers.noise_columns import screened
from .problem import LinearProblem, Side, inner


def exact_system(A: Any, b: Any) -> tuple[DataMatrix, Rows]:
    """A and each right-hand side, at their exact values."""
    try:
        system = System(A, b, exact=False)
    except (InputError, RangeError):  # beyond the range of floats; any other fault recurs
        system = System(A, b, exact=True)
    if not system.A.height or not system.A.width or not system.rhs:
        raise ShapeError("there is nothing to verify in an empty matrix")
    return system.A, system.rhs


class Data:
    """A matrix, with any weights and penalty."""

    def __init__(
        self,
        A: DataMatrix,
        weights: Vector | None = None,
        ridge: Exact = 0,
        is_cleaned: bool = False,
    ) -> None:
        self.is_cleaned = is_cleaned  # of columns at the level of rounding errors
        self.A, self.weights, self.ridge = A, weights, ridge
        self._w = scaled(weights or [1] * A.height)
        G = A.columns.gram(self._w.ints if weights else None)
        G = G._replace(denominator=G.denominator * self._w.denominator)
        self._G = G.shifted(ridge) if ridge else G
        self._most = A.width if ridge else min(A.height, A.width)

    def side(self, b: Vector) -> Side:
        target, (w, unit) = scaled(b), self._w
        weighted = Scaled(list(map(mul, w, target.ints)), unit * target.denominator)
        return Side(self.A.columns.moments(weighted), inner(weighted, target))

    @cached_property
    def exactly(self) -> LinearProblem:
        return LinearProblem(self._G, self._most)

    @cached_property
    def in_floats(self) -> LinearProblem:
        """At the rank that floats give. A penalty leaves no dependent columns."""
        if self.ridge or not self.A.is_noisy:
            return self.exactly
        return LinearProblem(self._G, self._most, EntryNoise(self.A.columns, FLOAT))

    def exact_solutions(self, problem: LinearProblem, rhs: Rows) -> Rows:
        A = self.A
        if self.weights or self.ridge or problem.is_rounded_down:
            return [x.fractions() for x in problem.exact_solutions(list(map(self.side, rhs)))]
        return least_squares.solve(DataMatrix(A.given, A.width, EXACT), rhs)[0]  # quick when wide

    def without_noise_columns(self, rhs: Rows) -> Data | None:
        """Where `lstsq` cannot tell whether a tiny column is noise, a solver may take it for 0."""
        try:
            screened(self.A, None, rhs)
        except InputError:
            squares = self.in_floats.squares
            kept = [square * 10**24 > max(squares) for square in squares]
            rows = [list(map(mul, row, kept)) for row in self.A.rows]
            return Data(DataMatrix(rows, self.A.width, FLOAT), self.weights, self.ridge, True)
        return None
