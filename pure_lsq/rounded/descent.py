"""Gradient descent on the loss ‖Ax - b‖².

With the residual r = b - Ax, the way downhill is g = Aᵀr. Along any direction p the loss is a
parabola, lowest at the step (g·p) / ‖Ap‖². *Steepest descent* takes p = g, and zigzags down a
narrow valley. *Conjugate directions* (CGLS) add just enough of the last p that Ap is perpendicular
to all the earlier ones, so no step undoes another: without rounding, they end within rank(A) steps.
Each g is then perpendicular to all before it too. Rounding spoils that, unless it is enforced.

Every step is a combination of the rows of A. So descent never changes the part of x that lies in
the null space, and from x = 0 it arrives at the solution of least norm, A⁺b.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import NamedTuple

from ..arithmetic import Field, Number, Rows, Vector

Map = Callable[[Vector], Vector]


class DescentStep(NamedTuple):
    """x moves by length·p, and so Ax by length·Ap."""

    length: Number
    p: Vector
    Ap: Vector
    bend: Number  # the share of the last direction in this one


def steepest_steps(
    A: Map, At: Map, g: Vector, field: Field, rate: Number = None
) -> Iterator[DescentStep]:
    """To the lowest point of each line, or by a fixed learning rate."""
    while curvature := field.dot(Ag := A(g), Ag):
        length = field.dot(g, g) / curvature if rate is None else rate
        yield DescentStep(length, g, Ag, field.zero)
        g = field.axpy(-length, At(Ag), g)


def conjugate_steps(
    A: Map, At: Map, g: Vector, field: Field, avoid: Rows | None = None
) -> Iterator[DescentStep]:
    """Given `avoid`, each g is made perpendicular to those unit vectors, and then joins them."""
    p, bend, steepness = g, field.zero, field.dot(g, g)
    while steepness and (curvature := field.dot(Ap := A(p), Ap)):
        length = steepness / curvature
        yield DescentStep(length, p, Ap, bend)
        previous, g = g, field.axpy(-length, At(Ap), g)
        if avoid is not None:
            avoid = [*avoid, unit_vector(previous, field)]
            g = perpendicular(g, avoid, field)
        last, steepness = steepness, field.dot(g, g)
        bend = steepness / last
        p = field.axpy(bend, p, g)


def perpendicular(v: Vector, units: Rows, field: Field) -> Vector:
    """v less its parts along these orthogonal unit vectors.

    If most of v cancels, rounding errors are left along them. Twice is enough (Kahan).
    """
    for _ in range(2 if units else 0):
        before = field.dot(v, v)
        for u in units:
            v = field.axpy(-field.dot(u, v), u, v)
        if 2 * field.dot(v, v) > before:
            break
    return v


def unit_vector(v: Vector, field: Field) -> Vector:
    length = field.norm(v)
    return [entry / length for entry in v]
