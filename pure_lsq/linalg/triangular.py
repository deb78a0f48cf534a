"""Triangular systems.

In Lx = b with L lower triangular, the first equation has one unknown, the second one more, and so
on: xᵢ = (bᵢ - Lᵢ₁x₁ - Lᵢ₂x₂ - ...) / Lᵢᵢ, with the unknowns found so far. An upper triangular
system is the same thing read from the last equation and the last unknown.
Either costs n²/2 multiplications.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from ..arithmetic import Arithmetic, Number, Rows, Vector


def forward_unit(below: Rows, b: Iterable[Number], arithmetic: Arithmetic) -> Vector:
    """Solve Lx = b, where L has ones on its diagonal and `below[i]` to the left of the i-th."""
    dot = arithmetic.dot
    x: Vector = []
    for row, value in zip(below, b):
        x.append(value - dot(row, x))
    return x


class Triangle(NamedTuple):
    """A triangular matrix, its rows kept in the order of solving and without their zeros."""

    known: Rows  # each equation's coefficients of the unknowns found before it
    diagonal: Vector
    backward: bool

    def solve(self, b: Sequence[Number], arithmetic: Arithmetic) -> Vector:
        dot, step = arithmetic.dot, -1 if self.backward else 1
        x: Vector = []
        for row, pivot, value in zip(self.known, self.diagonal, b[::step]):
            x.append((value - dot(row, x)) / pivot)
        return x[::step]


def lower(L: Rows) -> Triangle:
    return Triangle([row[:i] for i, row in enumerate(L)], [r[i] for i, r in enumerate(L)], False)


def upper(U: Rows) -> Triangle:
    upward = range(len(U))[::-1]
    return Triangle([U[i][:i:-1] for i in upward], [U[i][i] for i in upward], True)
