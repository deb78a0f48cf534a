"""Natural cubic splines: cubics joined smoothly at knots k₁ < ... < kₙ, and straight beyond them.

The function (x - k)₊³, which is 0 up to k and a cube after it, changes only the third derivative at
k. So dᵢ = ((x - kᵢ)₊³ - (x - kₙ)₊³) / (kₙ - kᵢ) is smooth, and past kₙ it is a parabola 3x² + ...
The differences dᵢ - dₙ₋₁ are therefore straight at both ends. With 1 and x they span the splines.
"""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction

from .expressions import Constant, Node, Power, apply, difference


def natural_spline(x: Node, knots: Sequence[Fraction]) -> list[Node]:
    """A basis of the splines that are 0 at the first knot."""

    def cube_after(knot: Fraction) -> Node:
        return apply("*", apply(">", x, Constant(knot)), Power(difference(x, Constant(knot)), 3))

    *earlier, last = knots
    *d, final = (
        apply("/", difference(cube_after(knot), cube_after(last)), Constant(last - knot))
        for knot in earlier
    )
    return [difference(x, Constant(knots[0])), *(difference(node, final) for node in d)]
