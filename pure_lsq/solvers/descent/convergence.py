"""Conjugate descent that knows when it has arrived, with no other solver to ask.

A small gradient proves little: along the floor of a narrow valley it is tiny far from the minimum.
The error is at most ‖g‖/σ², where σ is the least slope of any wall. But a direction that is flatter
than the noise of A's entries counts as *level*, and is left alone. So with the columns measured in
their own lengths, σ is at least that noise, and a gradient far below its square shows arrival.

Rounded gradients cannot get so small. So x is kept exactly, and each round starts afresh from the
exact gradient, as in iterative refinement. Rounding also lets x drift into the null space, which no
gradient can show, so we keep an estimate of that. If the rounds stall, or the drift could matter,
descent starts again with more digits.
"""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from fractions import Fraction
from itertools import islice
from math import inf
from operator import add

from ...arithmetic import FLOAT, Field, Number, Rows, Vector
from ...arithmetic.precision import ladder
from ...arithmetic.scaled import Scaled, common_scale, scaled
from ...errors import RangeError
from ...rounded.descent import Step, conjugate_steps, perpendicular, unit_vector
from ..data_matrix import DataMatrix
from .loss import Loss, sizes

Watcher = Callable[[Vector, Number, bool], None]  # of each x, its loss, and whether it is the start

_RUNGS = 8  # of the ladder, which by then has over a thousand digits
_ROUNDS = 10  # on one rung
_LEAST_GAIN = 1000  # by which a round must shrink the gradient
_BLUR = 100  # last places: a gradient that has shrunk to this is only rounding errors


def converge(
    A: DataMatrix, b: Vector, start: Vector, tolerance: Fraction, watch: Watcher
) -> Scaled | None:
    """An x within the tolerance of the solution, or None if no precision vouches for one."""
    level: Rows = []
    for field in islice(ladder(A.arithmetic, sizes(A, b, start)), _RUNGS):
        with field.active(), suppress(RangeError):
            terrain = Loss(A, b, field)
            while not (attempt := _Attempt(terrain, start, tolerance, level, watch)).arrives():
                if not attempt.found_level or field is FLOAT:  # floats blur a level direction
                    break
                level += attempt.found_level
            else:
                return attempt.x
    return None


class _Attempt:
    """Descent from the start, in one field, and perpendicular to the level directions."""

    def __init__(
        self, terrain: Loss, start: Vector, tolerance: Fraction, level: Rows, watch: Watcher
    ) -> None:
        self._terrain, self._field, self._watch = terrain, (field := terrain.field), watch
        self.x, self._tolerance = scaled(start), field.nearest(tolerance)
        self._level: Rows = []
        for v in field.rounded(level):
            self._level.append(unit_vector(perpendicular(v, self._level, field), field))
        self.found_level: Rows = []
        self._least_curvature = field.one  # in the columns' own lengths
        self._drift = _Drift(max(terrain.lengths), field)
        self._floor = terrain.size_for_zero(field.vector(self.x))

    def arrives(self) -> bool:
        field, last = self._field, inf
        for count in range(_ROUNDS):
            r, g = self._terrain.residual_and_gradient(self.x)
            x, g = field.vector(self.x), perpendicular(g, self._level, field)
            if not count:
                self._watch(x, field.dot(r, r), True)
            if (excess := self._excess(x, g)) <= 1:
                return bool(self._drift.total <= self._tolerance * self._size(x))
            if not field.norm(g) * _LEAST_GAIN < last:
                break
            last = field.norm(g)
            if not self._round(x, r, g, max(_BLUR * field.eps, 1 / (_BLUR * excess))):
                break
        return False

    def _size(self, x: Vector) -> Number:
        return max(max(map(abs, x)), self._floor)

    def _excess(self, x: Vector, g: Vector) -> Number:
        """How many times the gradient exceeds one that shows arrival."""
        terrain, one = self._terrain, self._field.one
        if not (slope := max(abs(v) / (length or one) for v, length in zip(g, terrain.lengths))):
            return slope
        # The error must be small beside the largest entry, even in the shortest column.
        size = self._size(x) * min(filter(None, terrain.lengths))
        least = terrain.least_slope
        curvature = least * min(least, self._least_curvature) / terrain.row_spread**2
        allowed = self._tolerance * curvature * size
        return slope / allowed if allowed else one / self._field.eps

    def _round(self, x: Vector, r: Vector, g: Vector, goal: Number) -> bool:
        """Step until the gradient has shrunk by this factor. False if the attempt must end."""
        terrain, field = self._terrain, self._field
        avoid = None if field is FLOAT else self._level  # floats are for the easy and the large
        steps = conjugate_steps(terrain.times, terrain.transposed_times, g, field, avoid)
        move, least = [field.zero] * len(x), goal * goal * field.dot(g, g)
        self._drift.restart(field.norm(g))
        for step in islice(steps, 5 * len(x) + 20):
            if not least < step.length * (curvature := field.dot(step.Ap, step.Ap)) < inf:
                break
            shares, known = terrain.shares(step.p), self._level + self.found_level
            if level := terrain.level_direction(step.p, shares, curvature, known):
                self.found_level.append(level)
                continue
            if self.found_level:
                break
            move = field.axpy(step.length, step.p, move)
            r = field.axpy(-step.length, step.Ap, r)
            here, drift = list(map(add, x, move)), self._drift.add(step, curvature)
            if not drift <= _BLUR * self._tolerance * self._size(here):  # already beyond hope
                return False
            slope = field.sqrt(curvature) / max(shares)
            self._least_curvature = min(self._least_curvature, slope * slope)
            self._watch(here, field.dot(r, r), False)
        (old, new), denominator = common_scale([self.x, scaled(move)])
        self.x = Scaled(list(map(add, old, new)), denominator)
        return not self.found_level


class _Drift:
    """The rounding errors of g that lie in the null space, carried through the steps as g is."""

    def __init__(self, longest_column: Number, field: Field) -> None:
        self._longest, self._eps = longest_column, field.eps / 4  # a typical rounding error
        self._field = field
        self.total = self._in_g = self._in_p = field.zero

    def restart(self, steepness: Number) -> None:
        self._in_g = self._eps * steepness

    def add(self, step: Step, curvature: Number) -> Number:
        self._in_p = self._in_g + step.bend * self._in_p
        self.total += step.length * self._in_p
        fresh = self._eps * step.length * self._longest * self._field.sqrt(curvature)
        self._in_g = self._field.norm([self._in_g, fresh])  # independent errors add as squares
        return self.total
