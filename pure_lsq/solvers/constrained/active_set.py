"""The minimum of a convex quadratic within bounds, by active sets (after Lawson and Hanson).

At the minimum each xⱼ is either *free*, and then the loss is flat along it, or *held* at a bound,
and then the loss does not pull it inward. So guess which are free, and head for the minimum over
those. If one reaches a bound on the way, hold it there and start again. On arrival, free one that
is pulled inward. The loss never rises, so a finite search ends where none is.

In the books the held entries are the *active set*, their pulls are Lagrange multipliers, and the
test for the minimum is the Karush-Kuhn-Tucker conditions.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple, Optional

from ...arithmetic import Number, Vector

# From x and its free entries: the step to their minimum, and the downhill pull there. Or None.
FaceSolver = Callable[[Vector, list[int]], Optional[tuple[Vector, Vector]]]


class Box(NamedTuple):
    """An absent bound is infinite."""

    low: Vector
    high: Vector

    def nearest(self, x: Vector) -> Vector:
        return [min(max(value, low), high) for value, low, high in zip(x, *self)]

    def inside(self, x: Vector) -> list[int]:
        return [j for j, (value, low, high) in enumerate(zip(x, *self)) if low < value < high]

    def bound_towards(self, j: int, direction: Number) -> Number:
        return self.high[j] if direction > 0 else self.low[j]


class Stop(NamedTuple):
    x: Vector
    pull: Vector | None  # None if the search gave up


def search(solve: FaceSolver, box: Box, x: Vector, most_steps: int) -> Stop:
    """From an x in the box."""
    free = box.inside(x)
    for count in range(most_steps):
        if (found := solve(x, free)) is None:
            break
        step, pull = found
        x, blocked = _advance(x, step, box)
        if blocked is not None:
            free.remove(blocked)
            continue
        held = (j for j, force in enumerate(pull) if force and j not in free)
        if not (pulled := [j for j in held if x[j] != box.bound_towards(j, pull[j])]):
            return Stop(x, pull)
        # The hardest pulled is the quickest way, and the first prevents cycles (Bland's rule).
        freed = max(pulled, key=lambda j: abs(pull[j])) if count < 2 * len(x) else pulled[0]
        free = sorted([*free, freed])
    return Stop(x, None)


def _advance(x: Vector, step: Vector, box: Box) -> tuple[Vector, int | None]:
    """As much of the step as the bounds allow, and the entry that stopped it."""
    goal = [value + move for value, move in zip(x, step)]
    past = [j for j, allowed in enumerate(box.nearest(goal)) if allowed != goal[j]]
    if not past:
        return goal, None
    share, j = min(((box.bound_towards(j, step[j]) - x[j]) / step[j], j) for j in past)
    x = box.nearest([value + share * move for value, move in zip(x, step)])
    x[j] = box.bound_towards(j, step[j])
    return x, j
