"""Least squares in working precision: the normal equations, QR, the SVD and descent.

Each method is given independent columns, rescaled to sizes near 1. If there were other columns,
the step to the solution of least norm is the same for all, so all give one answer.
"""

from __future__ import annotations

from decimal import InvalidOperation
from functools import partial
from operator import truediv

from ..arithmetic import Arithmetic, Rows
from ..arithmetic.scaled import scaled
from ..arithmetic.vectors import pick, scatter, transpose
from ..errors import ConvergenceError, SingularError
from ..linalg import cholesky, svd
from ..linalg.householder import sorted_qr
from ..linalg.triangular import lower
from . import spectrum
from .descent import descend, require_arrival
from .problem import Problem
from .scaling import normalised, restored


def solve(A: Problem, rhs: Rows, method: str) -> Rows:
    try:
        return _solve(A, A.arithmetic.rounded(rhs), method)
    except (ZeroDivisionError, InvalidOperation):  # the second is 0/0 in decimals
        raise SingularError(
            f'method="{method}" breaks down on this matrix in working precision; "auto" does not'
        ) from None


def _solve(A: Problem, rhs: Rows, method: str) -> Rows:
    arithmetic, rank = A.arithmetic, A.rank
    run = arithmetic.workspace(guard_digits=0).unbounded
    if 0 < rank == A.height < A.width:
        return arithmetic.rounded(run(partial(_solve_wide, method), A.rows, rhs))
    basic = run(partial(_solve_tall, method), pick(A.columns, A.basis), rhs)
    if rank == A.width:
        return arithmetic.rounded(basic)
    shortest = list(map(arithmetic.vector, A.equations.shortest_like(list(map(scaled, basic)))))
    if method == "gd":  # its errors were small beside the basic solution, which may be far longer
        for b, x in zip(rhs, shortest):
            require_arrival(A, b, x)
    return shortest


def _solve_tall(method: str, columns: Rows, rhs: Rows, arithmetic: Arithmetic) -> Rows:
    if not columns:
        return [[] for _ in rhs]
    if method == "gd":  # it rescales for itself, and must judge its errors in the user's units
        return _by_descent(columns, rhs, arithmetic)
    columns, units = normalised(columns, arithmetic)
    found = _METHODS[method](columns, rhs, arithmetic)
    return [restored(list(map(truediv, x, units)), 1, arithmetic) for x in found]


def _by_normal_equations(columns: Rows, rhs: Rows, arithmetic: Arithmetic) -> Rows:
    dot = arithmetic.dot
    G = [[dot(a, other) for other in columns[: j + 1]] for j, a in enumerate(columns)]
    try:
        L = cholesky.cholesky(G, arithmetic)
    except SingularError:
        raise SingularError(
            'AᵀA is singular in working precision, although A has full rank; use method="auto", '
            '"qr" or "svd", which do not square the condition number'
        ) from None
    return list(map(cholesky.solver(L, arithmetic), ([dot(a, b) for a in columns] for b in rhs)))


def _by_qr(columns: Rows, rhs: Rows, arithmetic: Arithmetic) -> Rows:
    order, qr = sorted_qr(columns, arithmetic)
    return [qr.solve(pick(b, order)) for b in rhs]


def _by_svd(columns: Rows, rhs: Rows, arithmetic: Arithmetic) -> Rows:
    return list(map(spectrum.solver(*svd.decompose(columns, arithmetic), arithmetic), rhs))


def _by_descent(columns: Rows, rhs: Rows, arithmetic: Arithmetic) -> Rows:
    A = Problem(transpose(columns), len(columns), arithmetic, is_rounded=True)
    A.basis = list(range(A.width)) if A.height >= A.width else A.basis
    try:
        return [descend(A, b).x for b in rhs]
    except ConvergenceError as error:  # its last iterate belongs to our problem, not the user's
        raise ConvergenceError(str(error)) from None


_METHODS = {"normal": _by_normal_equations, "qr": _by_qr, "svd": _by_svd, "gd": _by_descent}


def _solve_wide(method: str, rows: Rows, rhs: Rows, arithmetic: Arithmetic) -> Rows:
    """Independent rows can all be satisfied, so here it is the rows that may be rescaled."""
    rows, units = normalised(rows, arithmetic)
    rhs = [list(map(truediv, b, units)) for b in rhs]
    if method != "qr":
        return _METHODS[method](transpose(rows), rhs, arithmetic)
    # Aᵀ = QR turns Ax = b into Rᵀ(Qᵀx) = b, and the shortest x lies in the span of Q.
    order, qr = sorted_qr(rows, arithmetic)
    Rt = lower(transpose(qr.R))
    found = [qr.apply_Q(Rt.solve(pick(b, qr.order), arithmetic)) for b in rhs]
    return [restored(scatter(x, order, len(order)), 1, arithmetic) for x in found]
