"""The singular value decomposition A = UΣVᵀ, by Jacobi's rotations.

Any two columns can be turned in their own plane until they are perpendicular. That disturbs other
pairs, but less with every sweep over all pairs. In the end the columns are orthogonal: their
lengths are the singular values, and their directions the singular vectors.

The stages: a pivoted QR shrinks A to a square R and nearly orders it; rotations make the rows of
R orthogonal, which gives Σ and V; and U is RV with its columns normalised, carried back by Q.
Each rotation is judged by the two vectors' own lengths, so small singular values of a badly
scaled matrix keep their digits. A sweep costs 3n³/2 multiplications, and five to ten are needed.
"""

from __future__ import annotations

from itertools import combinations
from math import isqrt

from ..arithmetic import Arithmetic, Number, Rows, Vector
from ..arithmetic.multiprecision import multiprecision
from ..arithmetic.scaled import Scaled, scaled
from ..arithmetic.vectors import scatter, transpose
from ..errors import ConvergenceError
from .householder import Householder, sorted_qr

MAX_SWEEPS = 60
_LONG = 100  # digits; from here on, shorter numbers are much quicker


def svd(columns: Rows, arithmetic: Arithmetic) -> tuple[Rows, Vector, Rows]:
    """The columns of U, the singular values in descending order, and the columns of V."""

    def as_one_list(columns: Rows, arithmetic: Arithmetic) -> Rows:
        U, s, V = decompose(columns, arithmetic)
        return [s, *U, *V]

    s, *vectors = arithmetic.rounded(arithmetic.workspace().unbounded(as_one_list, columns))
    return vectors[: len(s)], s, vectors[len(s) :]


def decompose(columns: Rows, arithmetic: Arithmetic) -> tuple[Rows, Vector, Rows]:
    """As `svd`, in just this arithmetic."""
    m, n = len(columns[0]), len(columns)
    if m < n:
        V, s, U = decompose(transpose(columns), arithmetic)
        return U, s, V
    order, qr = sorted_qr(columns, arithmetic)
    s, directions = _orthogonalise(qr.R, arithmetic)
    V = directions if all(s) else _orthonormal(directions, arithmetic)
    U = _left_vectors(qr.R, V, arithmetic)
    return [scatter(qr.apply_Q(u), order, m) for u in U], s, [scatter(v, qr.order, n) for v in V]


def singular_values(columns: Rows, arithmetic: Arithmetic) -> Scaled:
    """Unrounded, since their ratios count even where floats cannot hold them."""
    tall = transpose(columns) if len(columns[0]) < len(columns) else columns
    run = arithmetic.workspace().unbounded
    (s,) = run(lambda A, a: [_orthogonalise(sorted_qr(A, a)[1].R, a)[0]], tall)
    return scaled(s)


def _left_vectors(R: Rows, V: Rows, arithmetic: Arithmetic) -> Rows:
    return _orthonormal([[arithmetic.dot(row, v) for row in R] for v in V], arithmetic)


def _head_start(R: Rows, arithmetic: Arithmetic) -> Rows:
    """UᵀR, for a U found with about half the digits. One sweep then doubles them.

    This mixes all the rows, which would cost a row that is far smaller than the rest its digits.
    """
    digits = arithmetic.digits or 0
    if digits < _LONG or len(R) < 5 or not abs(R[0][0]) < 10**4 * abs(R[-1][-1]):
        return R
    rougher = multiprecision(digits // 2 + 5).workspace(0)
    V = arithmetic.rounded(rougher.run(lambda R, a: _orthogonalise(R, a)[1], R))
    columns = transpose(R)
    return [[arithmetic.dot(u, c) for c in columns] for u in _left_vectors(R, V, arithmetic)]


class _Arrow:
    """A vector kept as its length and a direction of size near 1, so that no square overflows."""

    __slots__ = ("direction", "length", "size")

    def __init__(self, vector: Vector, arithmetic: Arithmetic) -> None:
        unit = arithmetic.unit(max(map(abs, vector)))
        self.direction = [x / unit for x in vector]
        self.size = arithmetic.norm(self.direction)
        self.length = self.size * unit

    def move(self, direction: Vector, cosine: Number, arithmetic: Arithmetic) -> None:
        """Become cosine·direction, in the scale of the old direction."""
        size = arithmetic.norm(direction)
        self.length *= cosine * size / self.size
        self.direction, self.size = direction, size


def _orthogonalise(vectors: Rows, arithmetic: Arithmetic) -> tuple[Vector, Rows]:
    """Rotate pairs until all are perpendicular. Give the lengths, descending, and unit vectors."""
    arrows = [_Arrow(v, arithmetic) for v in _head_start(vectors, arithmetic)]
    negligible = arithmetic.eps * (3 + isqrt(len(vectors)))  # a cosine that rounding can leave
    for _ in range(MAX_SWEEPS):
        turned = [_rotate(a, b, negligible, arithmetic) for a, b in combinations(arrows, 2)]
        arrows.sort(key=lambda a: a.length, reverse=True)
        for a in arrows:
            a.direction, a.size = [x / (a.size or 1) for x in a.direction], arithmetic.one
        if not any(turned):
            return [a.length for a in arrows], [a.direction for a in arrows]
    raise ConvergenceError(f"the SVD did not converge in {MAX_SWEEPS} sweeps")


def _rotate(a: _Arrow, b: _Arrow, negligible: Number, arithmetic: Arithmetic) -> bool:
    """Turn (a, b) into c·(a + tb, b - ta), which are perpendicular. False if they already are."""
    if a.length < b.length:
        a, b = b, a
    if not b.length:
        return False
    cosine = arithmetic.dot(a.direction, b.direction) / (a.size * b.size)
    if abs(cosine) <= negligible:
        return False
    # t is the smaller root of t²(a·b) + t(‖a‖² - ‖b‖²) = a·b. We find t/ratio: t may underflow.
    ratio = b.length / a.length
    gap = (1 - ratio * ratio) / 2
    slope = cosine / (gap + arithmetic.norm((gap, ratio * cosine)))
    t = slope * ratio
    c = 1 / arithmetic.sqrt(1 + t * t)
    u, v, scale = a.direction, b.direction, a.size / b.size
    a.move(arithmetic.minus_multiple(u, -t * ratio * scale, v), c, arithmetic)
    b.move(arithmetic.minus_multiple(v, slope / scale, u), c, arithmetic)
    return True


def _orthonormal(vectors: Rows, arithmetic: Arithmetic) -> Rows:
    """Unit vectors along these nearly orthogonal ones, with new directions for those that are 0."""
    qr = Householder(vectors, arithmetic)
    Q = qr.Q_columns(len(vectors))
    return [[-x for x in q] if qr.R[k][k] < 0 else q for k, q in enumerate(Q)]
