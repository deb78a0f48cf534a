"""The factors of a matrix, as users see them: worked in its working precision, and rounded."""

from __future__ import annotations

from fractions import Fraction

from ..arithmetic import EXACT, Rows
from ..arithmetic.precision import working
from ..arithmetic.vectors import identity, pick, scatter, sparse_dot, transpose
from ..errors import IrrationalError
from ..exact import bareiss
from ..rounded.lu import LU, eliminate, zero_pivot
from ..rounded.qr import Householder
from ..rounded.svd import SVD, orthonormal, svd
from .data_matrix import DataMatrix
from .normal.gram_schmidt import gram_schmidt
from .singular_values import has_singular_values
from .subspaces import echelon


def lu(A: DataMatrix, pivoting: bool) -> tuple[Rows, Rows, Rows]:
    """P, L and U with PA = LU, with their zeros written out."""
    arithmetic = A.arithmetic
    if arithmetic.exact:
        order, multiples, U, _ = _exact_lu(A, pivoting)
    else:
        with working(arithmetic, A.rows) as field:
            order, multiples, U, _ = eliminate(field.rounded(A.rows), field, pivoting)
        multiples, U = arithmetic.rounded(multiples), arithmetic.rounded(U)
    units = identity(A.height, arithmetic.one)
    L = [row + unit[len(row) :] for row, unit in zip(multiples, units)]
    return pick(units, order), L, U + [[arithmetic.zero] * A.width] * (A.height - len(U))


def _exact_lu(A: DataMatrix, pivoting: bool) -> LU:
    """Fractions run on integers, and swap rows only at a zero pivot."""
    found = bareiss.eliminate([row.ints for row in A.scaled_rows])
    swapped = [k for k, i in enumerate(found.order) if i != k]
    if swapped and not pivoting:
        raise zero_pivot(swapped[0])
    minors, scales = found.minors, [A.scaled_rows[i].denominator for i in found.order]
    U = [[Fraction(x, minors[k] * scales[k]) for x in row] for k, row in enumerate(found.U)]
    L = [
        [Fraction(f * scales[k], minors[k + 1] * scale) for k, f in enumerate(row)]
        for row, scale in zip(found.cleared, scales)
    ]
    return LU(found.order, L, U, EXACT)


def qr(A: DataMatrix, pivoting: bool, size: int) -> tuple[Rows, Rows, Rows]:
    """Q, R and P with AP = QR, where Q has `size` columns. Without pivoting, P is left empty."""
    with working(A.arithmetic, A.rows) as field:
        # `public` turns exact whole numbers into Fractions, which divide exactly.
        columns = list(map(field.public, field.rounded(transpose(A.rows))))
        try:
            found = Householder(columns or [[] for _ in range(A.width)], field, pivoting)
        except IrrationalError as error:
            raise IrrationalError(
                f"{error}, so there is no exact QR; use digits=, or orthogonalize(), which gives "
                "orthogonal columns without normalising them"
            ) from None
        Q = found.Q_columns(size) if A.width else identity(size)
    R = found.R + [[field.zero] * A.width] * (size - len(found.R))
    P = transpose(pick(identity(A.width, A.arithmetic.one), found.order)) if pivoting else []
    return A.arithmetic.rounded(transpose(Q) or [[]] * A.height), A.arithmetic.rounded(R), P


def singular_value_decomposition(A: DataMatrix, full: bool) -> SVD:
    arithmetic = A.arithmetic
    if not has_singular_values(A):
        U, V = (identity(size * full, arithmetic.one) for size in (A.height, A.width))
        return SVD(U, [], V)
    with working(arithmetic, A.rows) as field:
        U, s, V = svd(field.rounded(transpose(A.rows)), field)
        if full:  # any further orthonormal columns will do
            U += orthonormal(U, A.height, field)[len(s) :]
            V += orthonormal(V, A.width, field)[len(s) :]
    return SVD(arithmetic.rounded(U), arithmetic.rounded([s])[0], arithmetic.rounded(V))


def orthogonal_columns(A: DataMatrix) -> tuple[Rows, Rows]:
    """Gram-Schmidt without roots: the columns of Q, orthogonal or zero, and a unit triangle R.

    Subtracting rounded projections would leave noise where a column is close to those before it.
    So each q is Aw, formed exactly, with the weights w that `gram_schmidt` finds from AᵀA.
    """
    arithmetic, G = A.arithmetic, A.equations.G
    pivots, _ = echelon(A)
    Q = [[arithmetic.zero] * A.height for _ in range(A.width)]
    R = identity(A.width, arithmetic.one)
    for j, (w, length) in zip(pivots, gram_schmidt(G.restricted(pivots), arithmetic)):
        q = A.columns.times(scatter(w, pivots, A.width))
        Q[j] = arithmetic.vector(q.divided_by(w[-1]))  # so that column j has the weight 1
        v = dict(zip(pivots, w))
        for k in range(j + 1, A.width):  # q·aₖ / q·q
            R[j][k] = arithmetic.ratio(w[-1] * sparse_dot(v, G.rows[k]), length)
    return Q, R
