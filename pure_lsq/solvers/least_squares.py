"""Least squares and the pseudoinverse: from the options to a method."""

from __future__ import annotations

from ..arithmetic import Rows
from ..arithmetic.numbers import Exact
from ..arithmetic.vectors import identity, scatter, transpose
from ..errors import InputError, SingularError, choose
from ..linalg.householder import sorted_qr
from . import METHODS, engine, square, textbook
from .descent import descend
from .factors import is_well_conditioned
from .problem import Problem
from .scaling import normalised


def solve(A: Problem, rhs: Rows, method: str = "auto") -> Rows:
    """The least-squares solution of least norm, for each b."""
    choose("method", method, METHODS)
    arithmetic = A.arithmetic
    if method == "normal" and A.rank < A.width:
        raise normal_refusal(A.rank, A.width)
    if method != "auto" and not arithmetic.exact:
        return textbook.solve(A, rhs, method)
    # The direct methods differ only in how they round, so in fractions one serves for all.
    if method == "gd":
        return [descend(A, b).x for b in rhs]
    if arithmetic.exact and A.height == A.width == A.rank:
        return square.solve(A, rhs)
    return list(map(arithmetic.vector, engine.solve(A, rhs)))


def normal_refusal(rank: int, width: int) -> SingularError:
    return SingularError(
        f"AᵀA is singular, as A has rank {rank} with {width} columns; the methods "
        '"auto", "qr", "svd" and "gd" give the solution of least norm'
    )


def solve_constrained(A: Problem, rhs: Rows, method: str, ridge: Exact, nonnegative: bool) -> Rows:
    arithmetic = A.arithmetic
    if nonnegative and method != "auto":
        raise InputError('nonnegative=True has its own algorithm: leave method="auto"')
    if not A.width:
        return [[] for _ in rhs]
    if method == "auto" or arithmetic.exact:
        return list(map(arithmetic.vector, engine.solve_constrained(A, rhs, ridge, nonnegative)))
    # The penalty is the squared residual of the extra equations √ridge·x = 0.
    taller = Problem(A.rows + identity(A.width, arithmetic.root(ridge)), A.width, arithmetic)
    return solve(taller, [[*b, *[0] * A.width] for b in rhs], method)


def pseudoinverse(A: Problem) -> Rows:
    """The columns of A⁺."""
    arithmetic = A.arithmetic
    if not A.height or not A.width:
        return [[] for _ in range(A.height)]
    if A.height < A.width:
        return transpose(pseudoinverse(Problem(transpose(A.given), A.height, arithmetic)))
    if A.height == A.width == A.rank:
        return square.solve(A, identity(A.width))
    by_qr = not arithmetic.exact and A.rank == A.width
    found = by_qr and A.in_workspace(_pseudoinverse_by_qr, [])
    return found or list(map(arithmetic.vector, engine.pseudoinverse(A)))


def _pseudoinverse_by_qr(A: Problem, _: Rows) -> Rows:
    """R⁻¹Qᵀ, or nothing if that would be wrong, or lose many digits."""
    if not A.is_moderate:
        return []
    columns, units = normalised(A.columns, A.arithmetic)
    order, qr = sorted_qr(columns, A.arithmetic)
    if not is_well_conditioned(qr.R):
        return []
    found = map(qr.back_substitute, zip(*qr.Q_columns(A.width)))
    unscaled = [[v / unit for v, unit in zip(x, units)] for x in found]
    return scatter(unscaled, order, A.height) if A.arithmetic.finite(unscaled) else []
