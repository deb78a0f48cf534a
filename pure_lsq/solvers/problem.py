"""A matrix as the solvers see it, with each costly fact about it worked out once."""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property
from math import lcm

from ..arithmetic import FLOAT, Arithmetic, Rows, Vector
from ..arithmetic.packing import gram
from ..arithmetic.scaled import IntRows, Scaled, scaled, scaled_each
from ..arithmetic.vectors import dot, transpose
from ..linalg import elimination, integer, rank
from ..linalg.normal_equations import NormalEquations
from ..linalg.trial import Trial, lu_trial


class Problem:
    """`given` holds the rows exactly as the user gave them, and `rows` holds them rounded."""

    def __init__(
        self, given: Rows, width: int, arithmetic: Arithmetic, is_rounded: bool = False
    ) -> None:
        self.given, self.arithmetic = given, arithmetic
        self.height, self.width = len(given), width
        self._working: dict[int, Problem] = {}
        if is_rounded:
            self.rows = given

    @cached_property
    def rows(self) -> Rows:
        return self.arithmetic.rounded(self.given)

    @cached_property
    def columns(self) -> Rows:
        return transpose(self.rows) or [[] for _ in range(self.width)]

    @cached_property
    def scaled_rows(self) -> list[Scaled]:
        return scaled_each(self.given)

    @cached_property
    def scaled_columns(self) -> list[Scaled]:
        return scaled_each(list(zip(*self.given))) or [Scaled([], 1)] * self.width

    @cached_property
    def integer_rows(self) -> IntRows:
        """Each row times its denominator, which changes no solution and no dependency."""
        return [row.ints for row in self.scaled_rows]

    def scaled_like_rows(self, b: Vector) -> Scaled:
        """The right-hand side that goes with `integer_rows`."""
        ints, denominator = scaled(b)
        return Scaled([v * row.denominator for v, row in zip(ints, self.scaled_rows)], denominator)

    @cached_property
    def basis(self) -> list[int]:
        """A largest set of independent columns, by the rank rule."""
        if not self.height or not self.width:
            return []
        if self.arithmetic.exact:
            return integer.independent_columns(self.integer_rows)
        square = self.height == self.width and self.arithmetic is FLOAT
        if square and self.is_moderate and self.lu_trial.slack():  # solving needs these anyway
            return self.lu.pivots
        return rank.independent_columns(self.rows, self.arithmetic)

    @cached_property
    def rank(self) -> int:
        return len(self.basis)

    def in_workspace(
        self, algorithm: Callable[[Problem, Rows], Rows], rhs: Rows, more_digits: int = 0
    ) -> Rows:
        """algorithm(A, rhs), run on `working`, and rounded."""
        A = self.working(more_digits)
        if A is self:
            return algorithm(A, self.arithmetic.rounded(rhs))
        return self.arithmetic.rounded(A.arithmetic.run(lambda b, _: algorithm(A, b), rhs))

    def working(self, more_digits: int = 0) -> Problem:
        """This problem in its arithmetic's workspace, or in one with more digits."""
        if not more_digits and not self.arithmetic.digits:
            return self
        if more_digits not in self._working:
            workspace = self.arithmetic.widened(more_digits)
            self._working[more_digits] = Problem(self.given, self.width, workspace)
        return self._working[more_digits]

    @cached_property
    def lu(self) -> elimination.Elimination:
        return elimination.eliminate(self.rows, self.arithmetic)

    @cached_property
    def lu_trial(self) -> Trial:
        with self.arithmetic.active():
            return lu_trial(self.rows, self.lu)

    @cached_property
    def is_moderate(self) -> bool:
        """If not, rounded factors may have lost to underflow something that counts."""
        return self.arithmetic.is_moderate(self.rows)

    @cached_property
    def denominator(self) -> int:
        """The d that makes dA whole."""
        return lcm(*[column.denominator for column in self.scaled_columns])

    @cached_property
    def G(self) -> IntRows:
        """d²·AᵀA. The columns meet at their own scales, where their integers are shortest."""
        products = gram([column.ints for column in self.scaled_columns])
        if self.denominator == 1:
            return products
        factors = [self.denominator // column.denominator for column in self.scaled_columns]
        return [[g * f * e for g, e in zip(row, factors)] for row, f in zip(products, factors)]

    def moments(self, b: Vector) -> Scaled:
        """d²·Aᵀb, the right-hand side that goes with G."""
        ints, denominator = scaled(b)
        square = self.denominator**2
        return Scaled([dot(a, ints) * (square // d) for a, d in self.scaled_columns], denominator)

    @cached_property
    def equations(self) -> NormalEquations:
        rank_unknown = "basis" not in vars(self) and self.height >= self.width > 0  # not yet cached
        clear = rank_unknown and NormalEquations.if_clearly_independent(self.G, self.arithmetic)
        if clear:
            self.basis = clear.basis
        return clear or NormalEquations(self.G, self.basis, self.arithmetic)

    def times(self, x: Vector) -> Scaled:
        """Ax, exactly."""
        return self.residuals([-v for v in x], [0] * self.height)

    def residuals(self, x: Vector, b: Vector) -> Scaled:
        """b - Ax, exactly."""
        columns = [scaled(b), *self.scaled_columns]
        ints, denominator = scaled([1, *x])
        common = lcm(self.denominator, columns[0].denominator)
        weights = [-v * (common // column.denominator) for v, column in zip(ints, columns)]
        weights[0] = -weights[0]
        rows = zip(*(column.ints for column in columns))
        return Scaled([dot(weights, row) for row in rows], common * denominator)
