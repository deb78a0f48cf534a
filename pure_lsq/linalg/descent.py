"""Gradient descent on the loss ‖Ax - b‖².

With the residual r = b - Ax, the way downhill is g = Aᵀr. Along any direction p the loss is a
parabola, lowest at the step (g·p) / ‖Ap‖². *Steepest descent* takes p = g, and zigzags down a
narrow valley. *Conjugate directions* add just enough of the last p that Ap is perpendicular to
all the earlier ones, so no step undoes another: without rounding, they end within rank(A) steps.

Every step is a combination of the rows of A. So descent never changes the part of x that lies in
the null space, and from x = 0 it arrives at the solution of least norm, A⁺b.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import NamedTuple

from ..arithmetic import Arithmetic, Number, Rows, Vector
from ..arithmetic.vectors import pick, transpose


class Iterate(NamedTuple):
    x: Vector
    loss: Number
    downhill: Vector


def iterates(
    columns: Rows,
    b: Vector,
    x: Vector,
    arithmetic: Arithmetic,
    conjugate: bool,
    learning_rate: Number | None = None,
) -> Iterator[Iterate]:
    """x, and then the result of each step, for as long as there is a way down."""
    dot = arithmetic.dot

    def minus_multiple(y: Vector, c: Number, x: Vector) -> Vector:
        return arithmetic.axpy(-c, x, y)

    A, At = _multiplier(transpose(columns), arithmetic), _multiplier(columns, arithmetic)
    r = minus_multiple(b, arithmetic.one, A(x))
    p = g = At(r)
    while True:
        yield Iterate(x, dot(r, r), g)
        Ap = A(p)
        curvature, steepness = dot(Ap, Ap), dot(g, g)
        if not curvature or not steepness:
            return
        step = dot(g, p) / curvature if learning_rate is None else learning_rate
        x, r = minus_multiple(x, -step, p), minus_multiple(r, step, Ap)
        g = At(r)
        p = minus_multiple(g, -dot(g, g) / steepness, p) if conjugate else g


def _multiplier(rows: Rows, arithmetic: Arithmetic) -> Callable[[Vector], Vector]:
    """The map x → rows·x. Descent only ever multiplies, so it can skip a sparse matrix's zeros."""
    dot = arithmetic.dot
    places = [[j for j, entry in enumerate(row) if entry] for row in rows]
    if 4 * sum(map(len, places)) > sum(map(len, rows)):
        return lambda x: [dot(row, x) for row in rows]
    sparse = [(pick(row, where), where) for row, where in zip(rows, places)]
    return lambda x: [dot(values, pick(x, where)) or arithmetic.zero for values, where in sparse]
