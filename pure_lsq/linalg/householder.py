"""Householder's QR factorization: A = QR, with Q orthogonal and R upper triangular.

The reflector H = I - τvvᵀ is a mirror. One such mirror takes any vector x onto the first axis,
to (α, 0, ..., 0) with |α| = ‖x‖. Reflect the first column so, then the second from its second
entry down, and so on: what remains is R, and the product of the mirrors is Q.

Mirrors keep lengths. So they magnify no rounding error, and ‖Ax - b‖ = ‖Rx - Qᵀb‖, whose
minimum is a triangular system. An m×n matrix costs about mn² multiplications.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from ..arithmetic import FLOAT, Arithmetic, Number, Rows, Vector
from ..arithmetic.vectors import pick, scatter, swap, transpose
from .triangular import Triangle, upper


class Reflector(NamedTuple):
    """H = I - τvvᵀ, with v₀ = 1."""

    v: Vector
    tau: Number

    def apply(self, x: Vector, arithmetic: Arithmetic) -> Vector:
        along = self.tau * arithmetic.dot(self.v, x)
        return arithmetic.minus_multiple(x, along, self.v) if along else x


def reflector(x: Vector, arithmetic: Arithmetic) -> tuple[Reflector, Number]:
    """The mirror that takes x to (α, 0, ..., 0), and α."""
    if not any(x[1:]):
        return Reflector([arithmetic.one, *x[1:]], arithmetic.zero), x[0]
    if not arithmetic.is_moderate([x]):  # subnormal numbers would make a crooked mirror
        x, unit = arithmetic.normalised(x)
        mirror, alpha = reflector(x, arithmetic)
        return mirror, alpha * unit
    # α takes the sign opposite to x₀, so that x₀ - α cancels no digits.
    alpha = arithmetic.norm(x) if x[0] < 0 else -arithmetic.norm(x)
    lead = x[0] - alpha
    v = [arithmetic.one] + [entry / lead for entry in x[1:]]
    return Reflector(v, -lead / alpha), alpha  # this τ equals 2/vᵀv


class Householder:
    """The QR factorization of the columns given. Column k of QR is their column `order[k]`.

    With `pivoting`, each step takes the column that is longest below the rows already done. R's
    diagonal then descends in size.
    """

    def __init__(self, columns: Rows, arithmetic: Arithmetic, pivoting: bool = False) -> None:
        self.arithmetic = arithmetic
        self.height = len(columns[0]) if columns else 0
        self.order = list(range(len(columns)))
        self.reflectors: list[Reflector] = []
        tails = [list(column) for column in columns]
        heads: Rows = [[] for _ in columns]
        steps = min(self.height, len(columns))
        for k in range(steps):
            if pivoting:
                swap(k, self._longest(tails, k), tails, heads, self.order)
            mirror, alpha = reflector(tails[k], arithmetic)
            self.reflectors.append(mirror)
            heads[k] += [alpha] + [arithmetic.zero] * (steps - k - 1)
            for j in range(k + 1, len(columns)):
                tails[j] = mirror.apply(tails[j], arithmetic)
                heads[j].append(tails[j].pop(0))
        self.R = transpose(heads)

    def _longest(self, tails: Rows, start: int) -> int:
        arithmetic = self.arithmetic  # squares need no root, but a float's could overflow
        sizes = [
            arithmetic.norm(x) if arithmetic is FLOAT else arithmetic.dot(x, x)
            for x in tails[start:]
        ]
        return start + sizes.index(max(sizes))

    def apply_Qt(self, b: Sequence[Number]) -> Vector:
        y = list(b)
        for k, mirror in enumerate(self.reflectors):
            y[k:] = mirror.apply(y[k:], self.arithmetic)
        return y

    def apply_Q(self, top: Sequence[Number]) -> Vector:
        """Q times the vector that starts with `top` and goes on with zeros."""
        y = [*top] + [self.arithmetic.zero] * (self.height - len(top))
        for k in reversed(range(min(len(top), len(self.reflectors)))):
            y[k:] = self.reflectors[k].apply(y[k:], self.arithmetic)
        return y

    def Q_columns(self, count: int) -> Rows:
        zero, one = self.arithmetic.zero, self.arithmetic.one
        return [self.apply_Q([zero] * k + [one]) for k in range(count)]

    @cached_property
    def _triangle(self) -> Triangle:
        return upper(self.R)

    def back_substitute(self, y: Sequence[Number]) -> Vector:
        """The x with Rx = y, in the columns' first order. They must be independent."""
        n = len(self.order)
        return scatter(self._triangle.solve(y[:n], self.arithmetic), self.order, n)

    def solve(self, b: Sequence[Number]) -> Vector:
        """The x that minimises ‖Ax - b‖."""
        return self.back_substitute(self.apply_Qt(b))


def sorted_qr(columns: Rows, arithmetic: Arithmetic) -> tuple[list[int], Householder]:
    """An order of the rows, largest first, and the pivoted QR in that order.

    Together they keep the digits of rows that are far smaller than the rest.
    """
    sizes = [max(map(abs, row)) for row in zip(*columns)]
    order = sorted(range(len(sizes)), key=sizes.__getitem__, reverse=True)
    return order, Householder([pick(c, order) for c in columns], arithmetic, pivoting=True)
