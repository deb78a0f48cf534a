"""Least squares by the textbook's direct methods, in just the precision asked for.

Nothing here is refined, so each method shows its own accuracy. The normal equations and QR need
independent columns. The SVD does not: a dependency shows as a singular value that is zero.
"""

from __future__ import annotations

from collections.abc import Callable
from decimal import InvalidOperation
from operator import truediv

from ..arithmetic import Field, Rows, Vector
from ..arithmetic.precision import working
from ..arithmetic.scaled import scaled
from ..arithmetic.vectors import pick, scatter, transpose
from ..errors import SingularError
from ..rounded.cholesky import cholesky
from ..rounded.qr import sorted_qr
from ..rounded.svd import svd
from ..rounded.triangular import back_substitute, forward_substitute
from . import least_squares
from .data_matrix import DataMatrix
from .singular_values import solve_with
from .subspaces import rank

Method = Callable[[Rows, Rows, Field], Rows]  # from the columns and each b to each x
_MIXED_UNITS = 10**5  # from this ratio of lengths on
_GUARD = 2  # digits, which match the last place of an mpf


def by_normal_equations(columns: Rows, rhs: Rows, field: Field) -> Rows:
    """AᵀAx = Aᵀb, by Cholesky's factorization."""
    G = [[field.dot(a, other) for other in columns[: j + 1]] for j, a in enumerate(columns)]
    try:
        L = cholesky(G, field)
    except SingularError:
        raise SingularError(
            'AᵀA is singular in working precision, although A has full rank; use method="auto", '
            '"qr" or "svd", which do not square the condition number'
        ) from None
    Lt, moments = transpose(L), ([field.dot(a, b) for a in columns] for b in rhs)
    return [back_substitute(Lt, forward_substitute(L, c, field), field) for c in moments]


def by_qr(columns: Rows, rhs: Rows, field: Field) -> Rows:
    """Rx = Qᵀb"""
    order, qr = sorted_qr(columns, field)
    return [qr.solve(pick(b, order)) for b in rhs]


def by_qr_of_rows(columns: Rows, rhs: Rows, field: Field) -> Rows:
    """For independent rows. Aᵀ = QR turns Ax = b into Rᵀ(Qᵀx) = b, and Q spans the row space."""
    order, qr = sorted_qr(transpose(columns), field)
    Rt = transpose(qr.R)
    found = [qr.apply_Q(forward_substitute(Rt, pick(b, qr.order), field)) for b in rhs]
    return [scatter(x, order, len(order)) for x in found]


def by_svd(columns: Rows, rhs: Rows, field: Field) -> Rows:
    """x = VΣ⁻¹Uᵀb. Independent columns may first be scaled to length 1, which scales x back."""
    lengths = list(map(field.norm, columns))
    units = [[a / length for a in column] for column, length in zip(columns, lengths)]
    return [list(map(truediv, x, lengths)) for x in _by_whole_svd(units, rhs, field)]


def by_svd_of_rows(columns: Rows, rhs: Rows, field: Field) -> Rows:
    """Independent rows can all be met, so here it is the rows that may be scaled."""
    lengths = list(map(field.norm, zip(*columns)))
    units, sides = ([list(map(truediv, v, lengths)) for v in part] for part in (columns, rhs))
    return _by_whole_svd(units, sides, field)


def _by_whole_svd(columns: Rows, rhs: Rows, field: Field) -> Rows:
    factors = svd(columns, field)
    if factors.s[-1] < field.eps * factors.s[0]:  # in working precision, that is zero
        raise ZeroDivisionError
    return [solve_with(factors, range(len(factors.s)), b, field) for b in rhs]


_METHODS: dict[str, Method] = {"normal": by_normal_equations, "qr": by_qr, "svd": by_svd}


def solve(A: DataMatrix, rhs: Rows, method: str) -> tuple[Rows, int]:
    """The solution of least norm for each b, and the rank."""
    if method == "svd" and (found := _by_svd_at_any_rank(A, rhs)):
        return found
    count = rank(A)
    if method == "normal" and count < A.width:
        raise normal_refusal(count, A.width)
    if A.arithmetic.exact or not count:  # the methods differ only in how they round
        return least_squares.solve(A, rhs)
    if count == A.width:
        return _run(_METHODS[method], A, rhs, method), count
    if count == A.height:
        return _run(by_qr_of_rows if method == "qr" else by_svd_of_rows, A, rhs, method), count
    return _on_basis(A, rhs, method), count


def _on_basis(A: DataMatrix, rhs: Rows, method: str) -> Rows:
    """Solve on the independent columns, and take the shortest solution like that one."""
    basis = A.equations.basis
    B = DataMatrix([pick(row, basis) for row in A.rows], len(basis), A.arithmetic)
    basic = _run(_METHODS[method], B, rhs, method) if basis else [[] for _ in rhs]
    shortest = A.equations.minimum_norm([scaled(scatter(z, basis, A.width)) for z in basic])
    return list(map(A.arithmetic.vector, shortest))


def normal_refusal(rank: int, width: int) -> SingularError:
    return SingularError(
        f"AᵀA is singular, as A has rank {rank} with {width} columns; the methods "
        '"auto", "qr", "svd" and "gd" give the solution of least norm'
    )


def _run(algorithm: Method, A: DataMatrix, rhs: Rows, name: str) -> Rows:
    with working(A.arithmetic, A.rows, rhs, guard=_GUARD) as field:
        try:
            found = algorithm(field.rounded(transpose(A.rows)), field.rounded(rhs), field)
        except (ZeroDivisionError, InvalidOperation):  # the second is 0/0 in decimals
            raise SingularError(
                f'method="{name}" breaks down on this matrix in working precision; "auto" does not'
            ) from None
    return A.arithmetic.rounded(found)


def _by_svd_at_any_rank(A: DataMatrix, rhs: Rows) -> tuple[Rows, int] | None:
    """A singular value σ = uᵀAv counts as zero if rounding the entries of A could make it so.

    None for mixed units, where the noise of a large column can exceed the whole of a small one.
    """
    if A.arithmetic.exact or not any(map(any, A.rows)):
        return None
    with working(A.arithmetic, A.rows, rhs, guard=_GUARD) as field:
        columns = field.rounded(transpose(A.rows))
        lengths = list(map(field.norm, columns))
        if _are_mixed(lengths) or _are_mixed(list(map(field.norm, zip(*columns)))):
            return None
        factors = svd(columns, field)
        noise = [4 * field.eps * field.dot(list(map(abs, v)), lengths) for v in factors.V]
        kept = [k for k, value in enumerate(factors.s) if value > noise[k]]
        found = [solve_with(factors, kept, b, field) for b in field.rounded(rhs)]
    return A.arithmetic.rounded(found), len(kept)


def _are_mixed(lengths: Vector) -> bool:
    return bool(max(lengths) > _MIXED_UNITS * min(filter(None, lengths)))
