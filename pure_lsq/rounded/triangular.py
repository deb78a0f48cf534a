"""Triangular systems.

In Lx = b with L lower triangular, the first equation has one unknown, the second one more, and so
on: xᵢ = (bᵢ - Lᵢ₁x₁ - Lᵢ₂x₂ - ...) / Lᵢᵢ, with the unknowns found so far. An upper triangular
system is the same thing read from the last equation up. Either costs n²/2 multiplications.
"""

from __future__ import annotations

from collections.abc import Sequence

from ..arithmetic import Field, Number, Vector

Triangle = Sequence[Sequence[Number]]  # by rows; what lies across the diagonal is not read


def forward_substitute(L: Triangle, b: Sequence[Number], field: Field) -> Vector:
    """Solve Lx = b."""
    x: Vector = []
    minus_dot = field.minus_dot
    for row, value in zip(L, b):
        x.append(minus_dot(value, row, x) / row[len(x)])
    return x


def back_substitute(U: Triangle, b: Sequence[Number], field: Field) -> Vector:
    """Solve Ux = b."""
    x: Vector = []
    for i in reversed(range(len(b))):
        x.insert(0, field.minus_dot(b[i], U[i][i + 1 :], x) / U[i][i])
    return x
