"""The default least-squares solver: exact moments in, answers that round correctly out."""

from __future__ import annotations

from fractions import Fraction

from ..arithmetic import Rows
from ..arithmetic.numbers import Exact
from ..arithmetic.packing import gram, product
from ..arithmetic.scaled import Scaled
from ..arithmetic.vectors import pick, transpose
from ..linalg import nonnegative
from ..linalg.fixed_point import invert
from ..linalg.gram_inverse import times
from ..linalg.normal_equations import NormalEquations, small_solutions, solve_with
from .problem import Problem


def solve(A: Problem, rhs: Rows) -> list[Scaled]:
    """A⁺b for each b."""
    if 0 < A.height < A.width:
        found = _with_independent_rows(A, rhs)
        return found or A.equations.solutions(list(map(A.moments, rhs)))
    moments = list(map(A.moments, rhs))
    if found := small_solutions(A.G, moments, A.arithmetic):
        A.basis = list(range(A.width))
    return found or A.equations.solutions(moments)


def _with_independent_rows(A: Problem, rhs: Rows) -> list[Scaled]:
    """x = Aᵀy with AAᵀy = b, which is the smaller Gram matrix. Nothing if the rows depend."""
    F, arithmetic = A.integer_rows, A.arithmetic
    G, sides = gram(F), list(map(A.scaled_like_rows, rhs))
    if found := small_solutions(G, sides, arithmetic):
        A.rank = A.height
        return [Scaled(times(transpose(F), y), d) for y, d in found]
    if clear := NormalEquations.if_clearly_independent(G, arithmetic):
        A.rank = A.height
    elif A.rank < A.height:
        return []
    return solve_with(clear.inverse if clear else invert(G, arithmetic), sides, transpose(F))


def pseudoinverse(A: Problem) -> list[Scaled]:
    """The columns of A⁺. They solve for the columns of I, whose moments are the rows of A."""
    square = A.denominator**2
    return A.equations.solutions([Scaled(row.over(square), 1) for row in A.scaled_rows])


def solve_constrained(A: Problem, rhs: Rows, ridge: Exact, only_positive: bool) -> list[Scaled]:
    """Minimise ‖Ax - b‖² + ridge·‖x‖², perhaps with x ≥ 0."""
    moments = list(map(A.moments, rhs))
    if not ridge:
        return [_nonnegative(A.equations, c) for c in moments]
    # The penalty adds to G's diagonal, and then no column is dependent.
    top, bottom = Fraction(ridge * A.denominator**2).as_integer_ratio()
    G = [[bottom * g + top * (i == j) for j, g in enumerate(row)] for i, row in enumerate(A.G)]
    moments = [Scaled([bottom * v for v in c.ints], c.denominator) for c in moments]
    if only_positive:
        return [nonnegative.minimise(G, c.ints).divided_by(c.denominator) for c in moments]
    return NormalEquations(G, list(range(A.width)), A.arithmetic).solutions(moments)


def _nonnegative(equations: NormalEquations, c: Scaled) -> Scaled:
    G, basis = equations.G, equations.basis
    if not basis:
        return Scaled([0] * len(G), 1)
    F, moments = pick(G, basis), c.ints
    if not equations.exactly_dependent:  # make them so: put BF in the place of A
        F, d = equations.F
        G = product(transpose(F), product(equations.inverse.G, F))
        (moments,) = product([[d * c.ints[j] for j in basis]], F)
    x = nonnegative.minimise(G, moments).divided_by(c.denominator)
    return nonnegative.shortest_like(x, F) if equations.dependent else x
