"""Householder's QR factorization: A = QR, with Q orthogonal and R upper triangular.

The reflector H = I - τvvᵀ, with τ = 2/vᵀv, mirrors space in the plane perpendicular to v. One
reflector takes any vector x onto the first axis, to (α, 0, ..., 0) with |α| = ‖x‖. Reflect the
first column so, then the second from its second entry down, and so on: what remains is R, and the
product of the reflectors is Q.

Reflectors keep lengths. So they magnify no rounding error, and ‖Ax - b‖ = ‖Rx - Qᵀb‖, whose
minimum is a triangular system. An m×n matrix costs about mn² multiplications.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from ..arithmetic import Field, Number, Rows, Vector
from ..arithmetic.vectors import pick, scatter, swap, transpose
from .triangular import back_substitute


class Reflector(NamedTuple):
    """H = I - τvvᵀ, with v₀ = 1."""

    v: Vector
    tau: Number

    def apply(self, x: Vector, field: Field) -> Vector:
        along = self.tau * field.dot(self.v, x)
        return field.axpy(-along, self.v, x) if along else x


def reflector(x: Vector, field: Field) -> tuple[Reflector, Number]:
    """The reflector that takes x to (α, 0, ..., 0), and α."""
    if not any(x[1:]):
        return Reflector([field.one, *x[1:]], field.zero), x[0]
    # α takes the sign opposite to x₀, so that x₀ - α cancels no digits.
    alpha = field.norm(x) if x[0] < 0 else -field.norm(x)
    lead = x[0] - alpha
    v = [field.one] + [entry / lead for entry in x[1:]]
    return Reflector(v, 2 / field.dot(v, v)), alpha


class Householder:
    """The QR factorization of the columns given. Column k of QR is their column `order[k]`.

    With `pivoting`, each step takes the column that is longest below the rows already done. R's
    diagonal then descends in size.
    """

    def __init__(self, columns: Rows, field: Field, pivoting: bool = False) -> None:
        self.field = field
        self.height = len(columns[0]) if columns else 0
        self.order = list(range(len(columns)))
        self.reflectors: list[Reflector] = []
        tails = [list(column) for column in columns]  # each column's part below the rows done
        heads: Rows = [[] for _ in columns]  # and its part in them, which is a column of R
        steps = min(self.height, len(columns))
        for k in range(steps):
            if pivoting:
                swap(k, k + _longest(tails[k:], field), tails, heads, self.order)
            H, alpha = reflector(tails[k], field)
            self.reflectors.append(H)
            heads[k] += [alpha] + [field.zero] * (steps - k - 1)
            for j in range(k + 1, len(columns)):
                tails[j] = H.apply(tails[j], field)
                heads[j].append(tails[j].pop(0))
        self.R = transpose(heads)

    def apply_Qt(self, b: Sequence[Number]) -> Vector:
        y = list(b)
        for k, H in enumerate(self.reflectors):
            y[k:] = H.apply(y[k:], self.field)
        return y

    def apply_Q(self, top: Sequence[Number]) -> Vector:
        """Q times the vector that starts with `top` and goes on with zeros."""
        y = [*top] + [self.field.zero] * (self.height - len(top))
        for k in reversed(range(min(len(top), len(self.reflectors)))):
            y[k:] = self.reflectors[k].apply(y[k:], self.field)
        return y

    def Q_columns(self, count: int) -> Rows:
        return [self.apply_Q([self.field.zero] * k + [self.field.one]) for k in range(count)]

    def solve(self, b: Sequence[Number]) -> Vector:
        """The x that minimises ‖Ax - b‖. The columns must be independent."""
        n = len(self.order)
        return scatter(back_substitute(self.R, self.apply_Qt(b)[:n], self.field), self.order, n)


def _longest(vectors: Rows, field: Field) -> int:
    # A fraction's square needs no root, and a float's could underflow.
    sizes = [field.norm(x) if field.eps else field.dot(x, x) for x in vectors]
    return sizes.index(max(sizes))


def sorted_qr(columns: Rows, field: Field) -> tuple[list[int], Householder]:
    """An order of the rows, largest first, and the pivoted QR in that order.

    Together they keep the digits of rows that are far smaller than the rest.
    """
    sizes = [max(map(abs, row)) for row in zip(*columns)]
    order = sorted(range(len(sizes)), key=sizes.__getitem__, reverse=True)
    return order, Householder([pick(c, order) for c in columns], field, pivoting=True)
