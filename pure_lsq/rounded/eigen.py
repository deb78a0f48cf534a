"""The eigenvalues and eigenvectors of a symmetric matrix: A = VΛVᵀ.

A reflector applied on both sides changes no eigenvalue. So clear each column below the entry under
its diagonal, and with it the matching row: a tridiagonal T remains. Then take QR steps. Factor
T - μI = QR and form QᵀTQ, which is tridiagonal again. If the shift μ is near an eigenvalue, the
last entry off the diagonal shrinks very fast. When it is negligible that eigenvalue splits off.

Q is a chain of rotations, each in the plane of two neighbours. The first one fixes all the rest:
it leaves a *bulge* outside the three diagonals, and each later one chases that a place further.
"""

from __future__ import annotations

from ..arithmetic import Field, Number, Rows, Vector
from ..arithmetic.vectors import identity, pick, transpose
from ..errors import ConvergenceError
from .qr import reflector

MAX_STEPS = 50  # for one eigenvalue; two or three are usual


def eigh(A: Rows, field: Field) -> tuple[Vector, Rows]:
    """The eigenvalues in ascending order, and a unit eigenvector for each."""
    diagonal, beside, vectors = _tridiagonalise(A, field)
    for last in reversed(range(1, len(A))):
        for _ in range(MAX_STEPS):
            if (first := _block_start(diagonal, beside, last, field)) == last:
                break
            _qr_step(diagonal, beside, vectors, range(first, last), field)
        else:
            raise ConvergenceError(f"an eigenvalue did not converge in {MAX_STEPS} steps")
    order = sorted(range(len(A)), key=diagonal.__getitem__)
    return pick(diagonal, order), pick(vectors, order)


def _tridiagonalise(A: Rows, field: Field) -> tuple[Vector, Vector, Rows]:
    """The diagonal of T, the entries beside it, and the columns of the Q with A = QTQᵀ."""
    diagonal, beside, Q = [], [], identity(len(A), field.one)
    for k in range(1, len(A)):
        H, alpha = reflector(A[0][1:], field)
        diagonal.append(A[0][0])
        beside.append(alpha)
        half = [H.apply(row[1:], field) for row in A[1:]]
        A = [H.apply(column, field) for column in transpose(half)]
        for row in Q:
            row[k:] = H.apply(row[k:], field)
    return diagonal + [row[0] for row in A], beside, transpose(Q)


def _block_start(diagonal: Vector, beside: Vector, last: int, field: Field) -> int:
    """Going up from `last`, the first row with only a rounding error to its left."""
    negligible = field.eps * max(map(abs, diagonal + beside)) / 4
    return next((k for k in range(last, 0, -1) if abs(beside[k - 1]) <= negligible), 0)


def _wilkinson_shift(a: Number, b: Number, c: Number, field: Field) -> Number:
    """The eigenvalue of [[a, b], [b, c]] that is nearer to c."""
    half = (a - c) / 2
    radius = field.norm((half, b))
    return c - b * (b / (half + radius if half >= 0 else half - radius))


def _qr_step(d: Vector, e: Vector, vectors: Rows, planes: range, field: Field) -> None:
    """On the diagonal d and the entries e beside it. Plane k turns rows k and k + 1."""
    first, end = planes.start, planes.stop
    x, bulge = d[first] - _wilkinson_shift(d[end - 1], e[end - 1], d[end], field), e[first]
    for k in planes:
        r = field.norm((x, bulge))
        c, s = (x / r, bulge / r) if r else (field.one, field.zero)
        if k > first:
            e[k - 1] = r
        gap = s * (d[k + 1] - d[k]) + 2 * c * e[k]
        d[k], d[k + 1], e[k] = d[k] + s * gap, d[k + 1] - s * gap, c * gap - e[k]
        if k + 1 < end:
            x, bulge, e[k + 1] = e[k], s * e[k + 1], c * e[k + 1]
        u, v = vectors[k], vectors[k + 1]
        vectors[k] = [c * a + s * b for a, b in zip(u, v)]
        vectors[k + 1] = [c * b - s * a for a, b in zip(u, v)]
