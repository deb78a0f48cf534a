"""Least squares in working precision: the normal equations, QR, the SVD and descent.

Each method is given independent columns, rescaled to sizes near 1. If there were other columns,
the step to the solution of least norm is the same for all, so all give one answer.
"""

from __future__ import annotations

from fractions import Fraction

from ..arithmetic import Arithmetic, Rows
from ..arithmetic.numbers import rational
from ..arithmetic.scaled import Scaled, scaled
from ..arithmetic.vectors import pick, scatter, transpose
from ..errors import SingularError
from ..linalg import cholesky, svd
from ..linalg.householder import sorted_qr
from ..linalg.triangular import lower
from .descent import descend
from .problem import Problem, rounded
from .scaling import normalised, restored
from .spectrum import apply_inverse


def solve(A: Problem, rhs: Rows, method: str) -> Rows:
    arithmetic, rank = A.arithmetic, len(A.basis)
    rhs = [rounded(b, arithmetic) for b in rhs]
    try:
        if 0 < rank == A.height < A.width:
            return _solve_wide(A.rows, rhs, method, arithmetic)
        basic = _solve_tall(pick(A.columns, A.basis), rhs, method, arithmetic)
    except ZeroDivisionError:
        raise SingularError(
            f'method="{method}" breaks down on this matrix in working precision; "auto" does not'
        ) from None
    return list(
        map(arithmetic.vector, A.equations.shortest_like(basic) if rank < A.width else basic)
    )


def _solve_tall(columns: Rows, rhs: Rows, method: str, arithmetic: Arithmetic) -> list[Scaled]:
    if not columns:
        return [Scaled([], 1) for _ in rhs]
    (columns, units), (rhs, b_units) = normalised(columns, arithmetic), normalised(rhs, arithmetic)
    solutions = _METHODS[method](columns, rhs, arithmetic)
    reciprocals, d = scaled([1 / Fraction(rational(unit)) for unit in units])
    unscaled = []
    for x, unit in zip(solutions, b_units):  # in integers, since a ratio of units may overflow
        (ints, denominator), u = scaled(restored(x, 1, arithmetic)), rational(unit)
        numerators = [v * r * u.numerator for v, r in zip(ints, reciprocals)]
        unscaled.append(Scaled(numerators, denominator * d * u.denominator))
    return unscaled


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
    return cholesky.solve(L, [[dot(a, b) for a in columns] for b in rhs], arithmetic)


def _by_qr(columns: Rows, rhs: Rows, arithmetic: Arithmetic) -> Rows:
    order, qr = sorted_qr(columns, arithmetic)
    return [qr.solve(pick(b, order)) for b in rhs]


def _by_svd(columns: Rows, rhs: Rows, arithmetic: Arithmetic) -> Rows:
    return apply_inverse(*svd.svd(columns, arithmetic), rhs, arithmetic)


def _by_descent(columns: Rows, rhs: Rows, arithmetic: Arithmetic) -> Rows:
    A = Problem(transpose(columns), len(columns), arithmetic)
    A.basis = list(range(A.width)) if A.height >= A.width else A.basis
    return [descend(A, b).x for b in rhs]


_METHODS = {"normal": _by_normal_equations, "qr": _by_qr, "svd": _by_svd, "gd": _by_descent}


def _solve_wide(rows: Rows, rhs: Rows, method: str, arithmetic: Arithmetic) -> Rows:
    """Independent rows can all be satisfied, so here it is the rows that may be rescaled."""
    rows, units = normalised(rows, arithmetic)
    rhs = [restored([v / unit for v, unit in zip(b, units)], 1, arithmetic) for b in rhs]
    if method != "qr":
        return _METHODS[method](transpose(rows), rhs, arithmetic)
    # Aᵀ = QR turns Ax = b into Rᵀ(Qᵀx) = b, and the shortest x lies in the span of Q.
    order, qr = sorted_qr(rows, arithmetic)
    Rt = lower(transpose(qr.R))
    found = [qr.apply_Q(Rt.solve(pick(b, qr.order), arithmetic)) for b in rhs]
    return [restored(scatter(x, order, len(order)), 1, arithmetic) for x in found]
