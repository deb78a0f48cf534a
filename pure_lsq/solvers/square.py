"""Square systems: solutions and determinants.

Rounded numbers use Gaussian elimination where a trial solve shows that it can be trusted. Where
it cannot, the matrix is either singular, and refused, or just difficult, and given to the exact
engine. So an answer is never noise.
"""

from __future__ import annotations

from math import prod

from ..arithmetic import Number, Rows
from ..arithmetic.scaled import scaled
from ..arithmetic.vectors import permutation_sign
from ..errors import SingularError
from ..linalg import integer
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
    rounded_rhs = list(map(arithmetic.rounded, rhs))
    if A.is_moderate and arithmetic.is_moderate(rounded_rhs) and A.lu_is_reliable:
        found = list(map(A.lu.solve, rounded_rhs))
        if all(map(arithmetic.finite, found)):
            return found
    if len(A.equations.basis) < A.width:
        raise singular(A, rhs)
    return list(map(arithmetic.vector, A.equations.solutions(list(map(A.moments, rhs)))))


def singular(A: Problem, rhs: Rows) -> SingularError:
    rank, outcome = len(A.basis), ""
    if len(rhs) == 1:
        augmented = Problem(
            [[*row, b] for row, b in zip(A.given, rhs[0])], A.width + 1, A.arithmetic
        )
        count = "no solution" if len(augmented.basis) > rank else "infinitely many solutions"
        outcome = f", and the system has {count}"
    return SingularError(
        f"the matrix is singular (rank {rank} of {A.width}){outcome}; "
        "lstsq gives the least-squares solution of least norm, and pinv the pseudoinverse"
    )


def determinant(A: Problem) -> Number:
    arithmetic = A.arithmetic
    if not arithmetic.exact and A.lu_is_reliable:
        # Multiply exactly: a partial product may overflow where the whole does not.
        pivots = [scaled([row[k]]) for k, row in enumerate(A.lu.U)]
        top = permutation_sign(A.lu.order) * prod(p.ints[0] for p in pivots)
        bottom = prod(p.denominator for p in pivots)
    elif not arithmetic.exact and len(A.basis) < A.width:
        return arithmetic.zero
    else:
        top = integer.determinant(A.integer_rows)
        bottom = prod(row.denominator for row in A.scaled_rows)
    return not_vanished(arithmetic.ratio(top, bottom), top)
