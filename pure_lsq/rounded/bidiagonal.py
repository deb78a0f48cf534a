"""The largest singular value alone, for a tenth of the cost of all of them.

Reflectors change no singular value. So reflect the first column onto an axis, then what is left of
the first row, and so on by turns: only two diagonals remain. Set their entries e₁, e₂, ... on both
sides of a zero diagonal, and the eigenvalues of that matrix T are ± the singular values.

An x lies above them all just when xI - T is positive definite, which is when the pivots of its
elimination are all positive. Their product is det(xI - T), and from above, Newton's method runs
down to the largest root of that polynomial without ever passing it.
"""

from __future__ import annotations

from operator import add

from ..arithmetic import Field, Number, Rows, Vector
from ..arithmetic.vectors import transpose
from .qr import Householder, reflector


def largest_singular_value(columns: Rows, field: Field) -> Number:
    if len(columns[0]) < len(columns):
        columns = transpose(columns)
    if len(columns[0]) > 2 * len(columns):  # R has the same singular values, and far fewer rows
        columns = Householder(columns, field).R
    return _largest_eigenvalue(_bidiagonalise(columns, field))


def _bidiagonalise(lines: Rows, field: Field) -> Vector:
    """The sizes of their entries, in the order of the zigzag that joins them."""
    entries = []
    while lines:
        H, alpha = reflector(lines[0], field)
        entries.append(abs(alpha))
        lines = transpose([H.apply(line, field) for line in lines[1:]])
    return entries


def _largest_eigenvalue(entries: Vector) -> Number:
    squares = [e * e for e in entries]
    x = max(map(add, entries, [0, *entries]))  # no eigenvalue exceeds the largest row sum
    step, stride = _newton_step(x, squares), 1
    # Where roots crowd, the steps fall short. So we try several at once, as many as prove safe.
    while (lower := x - stride * step) < x:
        if next_step := _newton_step(lower, squares):
            x, step, stride = lower, next_step, 2 * stride
        elif stride > 1:
            stride //= 2
        else:  # a single step passes the root only by rounding
            return lower
    return x


def _newton_step(x: Number, squares: Vector) -> Number:
    """p/p′ for p = det(xI - T), or 0 if x is not above every root."""
    pivot, slope, total = x, 1, 0  # p′/p is the sum of each pivot's slope over itself
    for square in [*squares, 0]:
        if not pivot > 0:
            return 0
        share, removed = slope / pivot, square / pivot
        pivot, slope, total = x - removed, 1 + removed * share, total + share
    return 1 / total
