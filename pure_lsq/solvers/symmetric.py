"""The factors of a symmetric matrix: Cholesky's, LDLᵀ, and its eigenvalues and eigenvectors."""

from __future__ import annotations

from fractions import Fraction
from itertools import combinations

from ..arithmetic import Rows, Vector
from ..arithmetic.decimals import decimals
from ..arithmetic.exact import rational_root
from ..arithmetic.multiprecision import Multiprecision
from ..arithmetic.numbers import rational
from ..arithmetic.precision import working
from ..arithmetic.vectors import transpose
from ..errors import InputError, IrrationalError, SingularError
from ..rounded.cholesky import cholesky, ldl, not_positive_definite
from ..rounded.condition import ENOUGH, good_bits, lost_bits
from ..rounded.eigen import eigh
from .data_matrix import DataMatrix
from .factors import lu
from .noise import type_bits
from .subspaces import rank

_ASYMMETRY = 10**6  # last places, as a computed inverse may have
_ROUGH_DIGITS = 25


def cholesky_factor(A: DataMatrix) -> Rows:
    if A.arithmetic.exact:
        return _exact_cholesky_factor(A)
    with working(A.arithmetic, A.rows) as field:
        try:
            L = cholesky(field.rounded(symmetric_part(A)), field)
        except SingularError:
            _require_full_rank(A)
            raise
    # Rounding can leave a singular matrix with positive pivots. An estimate needs few digits.
    rough = decimals(_ROUGH_DIGITS) if isinstance(field, Multiprecision) else field
    with rough.active():
        rough_L = rough.rounded(L)
        lost = lost_bits(rough_L, transpose(rough_L), rough)
    if L and good_bits(min(type_bits(A.types, A.arithmetic), field.bits), lost, A.width) < ENOUGH:
        _require_full_rank(A)
    return A.arithmetic.rounded(L)


def _exact_cholesky_factor(A: DataMatrix) -> Rows:
    L, d = ldl_factors(A)
    roots = list(map(rational_root, d))
    if None in roots:
        raise IrrationalError(
            f"pivot {roots.index(None)} has an irrational square root, so there is no exact "
            "Cholesky factor; use digits=, or ldl(), which gives A = LDLᵀ without roots"
        )
    return [[x * root for x, root in zip(row, roots)] for row in L]


def ldl_factors(A: DataMatrix) -> tuple[Rows, Vector]:
    """A = LDLᵀ: L with a unit diagonal, and the diagonal of D."""
    rows = symmetric_part(A)
    _require_full_rank(A)
    if A.arithmetic.exact:
        return _exact_ldl_factors(A)
    with working(A.arithmetic, A.rows) as field:
        L, d = ldl(field.rounded(rows), field)
    return A.arithmetic.rounded(L), A.arithmetic.rounded([d])[0]


def _exact_ldl_factors(A: DataMatrix) -> tuple[Rows, Vector]:
    P, _, U = lu(A, pivoting=True)  # on a symmetric matrix, U is DLᵀ
    for k, row in enumerate(U):
        if not P[k][k] or row[k] <= 0:
            raise not_positive_definite(k)
    d = [row[k] for k, row in enumerate(U)]
    return transpose([x / pivot for x in row] for row, pivot in zip(U, d)), d


def eigenvalues_and_vectors(A: DataMatrix) -> tuple[Vector, Rows]:
    if A.arithmetic.exact:
        raise IrrationalError("eigenvalues are irrational in general, so use digits= for eigh")
    with working(A.arithmetic, A.rows) as field:
        w, V = eigh(field.rounded(symmetric_part(A)), field)
    # A vector's sign is free. Making its largest entry positive gives the same one everywhere.
    V = [v if max(v, key=abs) > 0 else [0 - x for x in v] for v in A.arithmetic.rounded(V)]
    return A.arithmetic.rounded([w])[0], V


def symmetric_part(A: DataMatrix) -> Rows:
    """The mean of A and Aᵀ, which must agree to within rounding."""
    rows, arithmetic = A.rows, A.arithmetic
    if transpose(rows) == rows:
        return rows
    mean = list(map(list, rows))
    slack = Fraction(0 if arithmetic.exact else _ASYMMETRY, 1 << arithmetic.bits)
    for i, j in combinations(range(A.width), 2):
        a, b, first, second = map(rational, (rows[i][j], rows[j][i], rows[i][i], rows[j][j]))
        if (a - b) ** 2 > slack**2 * max(first * second, -first * second, a * a):
            raise InputError(
                f"the matrix is not symmetric: entries [{i}, {j}] and [{j}, {i}] differ"
            )
        mean[i][j] = mean[j][i] = Fraction(a + b, 2)
    return mean


def _require_full_rank(A: DataMatrix) -> None:
    if (count := rank(A)) < A.width:
        raise SingularError(
            f"the matrix is not positive definite, but singular (rank {count} of {A.width})"
        )
