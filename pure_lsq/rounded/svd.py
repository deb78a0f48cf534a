"""The singular value decomposition A = UΣVᵀ, by Jacobi's rotations.

Any two vectors can be turned in their own plane until they are perpendicular. That disturbs other
pairs, but less with every sweep over all pairs. In the end the vectors are orthogonal: their
lengths are the singular values, and their directions the singular vectors.

The stages: a pivoted QR shrinks A to a square R and nearly orders it; rotations make the rows of
R orthogonal, which gives Σ and V; and U is RV with its columns normalised, carried back by Q.
Each rotation is judged by the two vectors' own lengths, so small singular values of a badly
scaled matrix keep their digits. A sweep costs 3n³/2 multiplications, and five to ten are needed.
"""

from __future__ import annotations

from itertools import combinations
from math import isqrt
from typing import NamedTuple

from ..arithmetic import Field, Number, Rows, Vector
from ..arithmetic.vectors import scatter, transpose
from ..errors import ConvergenceError
from .qr import Householder, sorted_qr

MAX_SWEEPS = 60


class SVD(NamedTuple):
    U: Rows  # by columns
    s: Vector  # in descending order
    V: Rows  # by columns


def svd(columns: Rows, field: Field) -> SVD:
    m, n = len(columns[0]), len(columns)
    if m < n:
        V, s, U = svd(transpose(columns), field)
        return SVD(U, s, V)
    order, qr = sorted_qr(columns, field)
    s, directions = _orthogonalise(qr.R, field)
    V = directions if all(s) else orthonormal(directions, n, field)
    U = orthonormal([[field.dot(row, v) for row in qr.R] for v in V], n, field)
    return SVD(
        [scatter(qr.apply_Q(u), order, m) for u in U], s, [scatter(v, qr.order, n) for v in V]
    )


def singular_values(columns: Rows, field: Field) -> Vector:
    tall = transpose(columns) if len(columns[0]) < len(columns) else columns
    return _orthogonalise(sorted_qr(tall, field)[1].R, field)[0]


class _Polar:
    """A vector as its length and its direction, so that tiny vectors have accurate angles too."""

    __slots__ = ("direction", "length", "size")

    def __init__(self, vector: Vector, field: Field) -> None:
        self.length = field.norm(vector)
        self.direction = [x / (self.length or 1) for x in vector]
        self.size = field.norm(self.direction)  # near 1, but left to drift, which saves a division

    def become(self, direction: Vector, cosine: Number, field: Field) -> None:
        """Become cosine·direction, in the scale of the old direction."""
        size = field.norm(direction)
        self.length *= cosine * size / self.size
        self.direction, self.size = direction, size


def _orthogonalise(rows: Rows, field: Field) -> tuple[Vector, Rows]:
    """Rotate pairs until all are perpendicular. Give the lengths, descending, and unit vectors."""
    vectors = [_Polar(row, field) for row in rows]
    negligible = field.eps * (3 + isqrt(len(rows)))  # a cosine that rounding can leave
    for _ in range(MAX_SWEEPS):
        turned = [_rotate(a, b, negligible, field) for a, b in combinations(vectors, 2)]
        vectors.sort(key=lambda a: a.length, reverse=True)
        for a in vectors:
            a.direction, a.size = [x / (a.size or 1) for x in a.direction], field.one
        if not any(turned):
            return [a.length for a in vectors], [a.direction for a in vectors]
    raise ConvergenceError(f"the SVD did not converge in {MAX_SWEEPS} sweeps")


def _rotate(a: _Polar, b: _Polar, negligible: Number, field: Field) -> bool:
    """Turn (a, b) into c·(a + tb, b - ta), which are perpendicular. False if they already are."""
    if a.length < b.length:
        a, b = b, a
    if not b.length:
        return False
    cosine = field.dot(a.direction, b.direction) / (a.size * b.size)
    if abs(cosine) <= negligible:
        return False
    # t is the smaller root of t²(a·b) + t(‖a‖² - ‖b‖²) = a·b. We find t/ratio: t may underflow.
    ratio = b.length / a.length
    gap = (1 - ratio * ratio) / 2
    slope = cosine / (gap + field.norm((gap, ratio * cosine)))
    t = slope * ratio
    c = 1 / field.sqrt(1 + t * t)
    u, v, scale = a.direction, b.direction, a.size / b.size
    a.become(field.axpy(t * ratio * scale, v, u), c, field)
    b.become(field.axpy(-slope / scale, u, v), c, field)
    return True


def orthonormal(vectors: Rows, count: int, field: Field) -> Rows:
    """`count` unit vectors: along these nearly orthogonal ones, or new where they give none."""
    qr = Householder(vectors, field)
    Q = qr.Q_columns(count)
    for k, row in enumerate(qr.R):
        if row[k] < 0:
            Q[k] = [-x for x in Q[k]]
    return Q
