"""Square systems: solutions and determinants.

Rounded numbers use Gaussian elimination where a trial solve shows that it can be trusted. Where
it cannot, the matrix is either singular, and refused, or just difficult. Then elimination starts
again with as many more digits as it lost, and failing that the exact engine takes over. So an
answer is never noise.
"""

from __future__ import annotations

from functools import partial
from math import ceil, log10, prod

from ..arithmetic import Number, Rows
from ..arithmetic.base import GUARD_DIGITS
from ..arithmetic.decimals import MOST_QUICK_DIGITS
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
    if found := _by_elimination(A, rhs):
        return found
    if A.rank < A.width:
        raise singular(A, rhs)
    return list(map(arithmetic.vector, A.equations.solutions(list(map(A.moments, rhs)))))


def _by_elimination(A: Problem, rhs: Rows, slack: int = 1) -> Rows:
    """The solutions, from factors that can be trusted, or nothing if there are none."""
    more = _digits_lacking(A, slack)
    if more is None:
        return []
    found = A.in_workspace(partial(_substitute, _slack(A, more)), rhs, more)
    if found or slack > 1:
        return found
    # These solutions may rest on small columns, and so need more digits than the trial did.
    return _by_elimination(A, rhs, A.working(more).lu_trial.slack_for_any_solution())


def _slack(A: Problem, more_digits: int) -> int:
    """The trial's slack, where spare digits absorb errors that the answer would otherwise show."""
    tried = A.working(more_digits).lu_trial
    if more_digits:
        return tried.slack(10 ** (more_digits + GUARD_DIGITS - 2))
    return tried.slack(100 * 10**GUARD_DIGITS if A.arithmetic.digits else 0)


def _digits_lacking(A: Problem, slack: int = 1) -> int | None:
    """How many more digits elimination needs for this slack, if more digits are the cure."""
    arithmetic, first = A.arithmetic, A.working().lu_trial
    if _slack(A, 0) >= slack:
        return 0
    if not arithmetic.digits and not (MOST_QUICK_DIGITS and A.is_moderate):
        return None  # floats have only decimals to turn to, and there the engine is quicker
    if not first.shows_full_rank(arithmetic) and A.rank < A.width:
        return None
    lost = min(log10(first.magnification + 1), arithmetic.bits * log10(2)) + log10(slack)
    more = 10 * ceil(lost / 10)  # in steps of ten, since each precision is set up once and kept
    return more if _slack(A, more) >= slack else None


def _substitute(slack: int, A: Problem, rhs: Rows) -> Rows:
    """The solutions, or none if rounding, overflow or underflow may have spoilt them."""
    if A.is_moderate and A.arithmetic.is_moderate(rhs):
        found = list(map(A.lu.solve, rhs))
        if A.arithmetic.finite(found) and A.lu_trial.vouches_for(found, slack):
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
        if (more := _digits_lacking(A)) is not None:
            return not_vanished(A.in_workspace(_pivots_product, [], more)[0][0], 1)
        if A.rank < A.width:
            return arithmetic.zero
    top = integer_determinant(A.integer_rows)
    return not_vanished(arithmetic.ratio(top, prod([d for _, d in A.scaled_rows])), top)


def _pivots_product(A: Problem, _: Rows) -> Rows:
    pivots = [row[k] for k, row in enumerate(A.lu.U)]
    return [[permutation_sign(A.lu.order) * A.arithmetic.multiply_all(pivots)]]
