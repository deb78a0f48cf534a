"""Square systems: solutions and determinants.

Rounded numbers use Gaussian elimination where a trial solve shows that it can be trusted. Where
it cannot, the matrix is either singular, and refused, or just difficult, and given to the exact
engine. So an answer is never noise.
"""

from __future__ import annotations

from math import prod

from ..arithmetic import Number, Rows
from ..arithmetic.vectors import permutation_sign
from ..errors import SingularError
from ..linalg import integer
from ..linalg.determinant import determinant as integer_determinant
from .problem import Problem
from .scaling import not_vanished


def solve(A: Problem, rhs: Rows) -> Rows:
    """The x with Ax = b, for each b."""
    arithmetic = A.arithmetic
    if arithmetic.exact:
        scaled_rhs = list(map(A.scaled_like_rows, rhs))
        try:
            solutions = integer.solve(A.integer_rows, [b.ints for b in scaled_rhs])
        except SingularError:
            raise singular(A, rhs) from None
        return [
            arithmetic.vector(x.divided_by(b.denominator)) for x, b in zip(solutions, scaled_rhs)
        ]
    if found := A.in_workspace(_by_elimination, rhs):
        return found
    if len(A.equations.basis) < A.width:
        raise singular(A, rhs)
    return list(map(arithmetic.vector, A.equations.solutions(list(map(A.moments, rhs)))))


def _by_elimination(A: Problem, rhs: Rows) -> Rows:
    """The solutions, or none if they could not be trusted."""
    if A.is_moderate and A.arithmetic.is_moderate(rhs) and A.lu_is_reliable:
        found = list(map(A.lu.solve, rhs))
        if A.arithmetic.finite(found):
            return found
    return []


def singular(A: Problem, rhs: Rows) -> SingularError:
    rank, outcome = A.rank, ""
    if len(rhs) == 1:
        augmented = Problem(
            [[*row, b] for row, b in zip(A.given, rhs[0])], A.width + 1, A.arithmetic
        )
        count = "no solution" if augmented.rank > rank else "infinitely many solutions"
        outcome = f", and the system has {count}"
    return SingularError(
        f"the matrix is singular (rank {rank} of {A.width}){outcome}; "
        "lstsq gives the least-squares solution of least norm, and pinv the pseudoinverse"
    )


def determinant(A: Problem) -> Number:
    arithmetic = A.arithmetic
    if not arithmetic.exact:
        if found := A.in_workspace(_product_of_pivots, []):
            return found[0][0]
        if A.rank < A.width:
            return arithmetic.zero
    top = integer_determinant(A.integer_rows)
    return not_vanished(arithmetic.ratio(top, prod([d for _, d in A.scaled_rows])), top)


def _product_of_pivots(A: Problem, _: Rows) -> Rows:
    """The signed product as a 1×1 matrix, or nothing if the pivots cannot be trusted."""
    if not A.lu_is_reliable:
        return []
    pivots = [row[k] for k, row in enumerate(A.lu.U)]
    return [[permutation_sign(A.lu.order) * A.arithmetic.multiply_all(pivots)]]
