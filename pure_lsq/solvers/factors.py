"""The factors of a matrix, in its arithmetic."""

from __future__ import annotations

from fractions import Fraction
from itertools import combinations
from math import prod

from ..arithmetic import EXACT, Rows, Vector
from ..arithmetic.exact import rational_root
from ..arithmetic.vectors import block, identity, pick, scatter, transpose
from ..errors import InputError, IrrationalError, SingularError
from ..linalg import cholesky, fraction_free
from ..linalg.elimination import Elimination
from ..linalg.fixed_point import invert
from ..linalg.householder import Householder
from ..linalg.trial import trial
from .problem import Problem
from .scaling import headroom, restored
from .subspaces import pivot_columns

WELL_CONDITIONED = 10**5  # up to here, solving with rounded factors loses few digits


def elimination(A: Problem) -> Elimination:
    """PA = LU. Fractions run on integers, and swap rows only at a zero pivot."""
    if not A.arithmetic.exact:
        return A.lu
    stairs = fraction_free.eliminate(A.integer_rows)
    minors, scales = stairs.minors, [A.scaled_rows[i].denominator for i in stairs.order]
    U = [[Fraction(x, minors[k] * scales[k]) for x in row] for k, row in enumerate(stairs.U)]
    L = [
        [Fraction(f * scales[k], minors[k + 1] * scale) for k, f in enumerate(row)]
        for row, scale in zip(stairs.cleared, scales)
    ]
    return Elimination(stairs.order, L, U, stairs.pivots, EXACT)


def householder(A: Problem, pivoting: bool, size: int) -> tuple[Householder, Rows, Rows]:
    """The factorization, made in the workspace; and from it `size` columns of Q, and R."""
    arithmetic, workspace = A.arithmetic, A.arithmetic.workspace()
    factor = headroom(A.rows, arithmetic)
    with workspace.active():
        columns = map(workspace.public, workspace.rounded(A.columns))
        try:
            qr = Householder(
                [restored(c, 1 / factor, workspace) for c in columns], workspace, pivoting
            )
        except IrrationalError as error:
            raise IrrationalError(
                f"{error}, so there is no exact QR; use digits=, or orthogonalize(), which gives "
                "orthogonal columns without normalising them"
            ) from None
        Q = qr.Q_columns(size) if A.width else identity(size)
    R = [restored(row, factor, arithmetic) for row in arithmetic.rounded(qr.R)]
    return qr, arithmetic.rounded(Q), R


def is_well_conditioned(R: Rows) -> bool:
    """Does each column of this triangle keep a fair part of its size on the diagonal?"""
    return isinstance(R[0][0], Fraction) or all(
        column[j] and max(map(abs, column)) / WELL_CONDITIONED < abs(column[j])
        for j, column in enumerate(zip(*R))
    )


def cholesky_factor(A: Problem) -> Rows:
    if not A.arithmetic.exact:
        _require_symmetry(A)
        if A.is_moderate and (L := A.in_workspace(_clearly_definite, [])):
            return L
        _require_full_rank(A)
        return cholesky.cholesky(A.rows, A.arithmetic)
    L, d = ldl(A)
    roots = list(map(rational_root, d))
    if None in roots:
        raise IrrationalError(
            f"pivot {roots.index(None)} has an irrational square root, so there is no exact "
            "Cholesky factor; use digits=, or ldl(), which gives A = LDLᵀ without roots"
        )
    return [[x * root for x, root in zip(row, roots)] for row in L]


def _clearly_definite(A: Problem, _: Rows) -> Rows:
    """Cholesky's factor, if it shows that A is far from singular; or else nothing."""
    arithmetic = A.arithmetic
    try:
        L = cholesky.cholesky(A.rows, arithmetic)
    except SingularError:
        return []
    # Scaled to a unit diagonal, A has this determinant, and no eigenvalue below a third of it.
    volume = prod([row[k] / A.rows[k][k] * row[k] for k, row in enumerate(L)])
    if volume > arithmetic.eps * 10**10 * len(L) ** 2:  # room for the guard digits too
        return L
    tried = trial(A.rows, cholesky.solver(L, arithmetic), arithmetic)
    return L if tried.shows_full_rank(arithmetic) else []


def ldl(A: Problem) -> tuple[Rows, Vector]:
    """A = LDLᵀ: L with a unit diagonal, and the diagonal of D."""
    if not A.arithmetic.exact:
        L = cholesky_factor(A)
        roots = [row[k] for k, row in enumerate(L)]
        return [[x / root for x, root in zip(row, roots)] for row in L], [r * r for r in roots]
    _require_symmetry(A)
    _require_full_rank(A)
    found = elimination(A)  # on a symmetric matrix, U is DLᵀ
    for k, row in enumerate(found.U):
        if found.order[k] != k or row[k] <= 0:
            raise cholesky.not_positive_definite(k)
    d = [row[k] for k, row in enumerate(found.U)]
    return transpose([x / pivot for x in row] for row, pivot in zip(found.U, d)), d


def _require_symmetry(A: Problem) -> None:
    """To within rounding."""
    if transpose(A.rows) == A.rows:
        return
    rows, slack = A.rows, 4 * A.width * A.arithmetic.eps
    for i, j in combinations(range(A.width), 2):
        size = abs(rows[i][i]) ** 0.5 * abs(rows[j][j]) ** 0.5 if slack else 0
        if abs(rows[i][j] - rows[j][i]) > slack * size:
            raise InputError(
                f"the matrix is not symmetric: entries [{i}, {j}] and [{j}, {i}] differ"
            )


def _require_full_rank(A: Problem) -> None:
    if A.rank < A.width:
        raise SingularError(
            f"the matrix is not positive definite, but singular (rank {A.rank} of {A.width})"
        )


def orthogonal_columns(A: Problem) -> tuple[Rows, Rows]:
    """Gram-Schmidt without roots: the columns of Q, orthogonal or zero, and a unit triangle R.

    Subtracting rounded projections would leave noise where a column is close to those before it.
    So each q is Aw, formed exactly, with the weights w that `gram_inverse` finds from AᵀA.
    """
    arithmetic, pivots = A.arithmetic, pivot_columns(A)
    inverse = invert(block(A.G, pivots), arithmetic)
    along = [inverse.along(pick(moments, pivots)) for moments in A.G]
    Q = [[arithmetic.zero] * A.height for _ in range(A.width)]
    R = identity(A.width, arithmetic.one)
    for k, (j, w) in enumerate(zip(pivots, inverse.W)):
        Q[j] = arithmetic.vector(A.times(scatter(w, pivots, A.width)).divided_by(w[k]))
        R[j][j + 1 :] = [arithmetic.ratio(w[k] * a[k], inverse.length(k)) for a in along[j + 1 :]]
    return Q, R
