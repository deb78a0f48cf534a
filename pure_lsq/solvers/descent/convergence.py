"""Conjugate descent that knows when it has converged, with no other solver to ask.

A small gradient proves little: along the floor of a narrow valley it is tiny far from the minimum.
The error is at most ‖g‖/σ², where σ is the least singular value. But a direction that A takes to
less than the noise of its entries counts as *null*, and is left alone. So with the columns measured
in their own lengths, σ is at least that noise, and a gradient far below its square is small enough.
Zeros carry no noise, so in a triangular A, say, σ can be smaller still. Some sums are then small
only because their terms are, while at a minimum they cancel. So descent goes on while any does not.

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

from ...arithmetic import FLOAT, Field, Number, Rows, Vector
from ...arithmetic.numbers import rational
from ...arithmetic.precision import ladder
from ...arithmetic.scaled import Scaled, scaled
from ...errors import RangeError
from ...rounded.descent import DescentStep, conjugate_steps, perpendicular, unit_vector
from ..data_matrix import DataMatrix
from .loss import Loss, sizes

Watcher = Callable[[Vector, Number, bool], None]  # of each x, its loss, and whether it is the start

_RUNGS = 8  # of the ladder, which by then has over a thousand digits
_ROUNDS = 10  # on one rung, in which the gradient must become small
_LEAST_GAIN = 1000  # by which a round must shrink the gradient
_BLUR = 100  # last places: a gradient that has shrunk to this is only rounding errors


def converge(
    A: DataMatrix, b: Vector, start: Vector, tolerance: Fraction, watch: Watcher
) -> Scaled | None:
    """An x within the tolerance of the solution, or None if no precision vouches for one."""
    tolerance = tolerance or Fraction(1, 4 << A.arithmetic.bits)  # 0 asks for the last place
    null: Rows = []
    for field in islice(ladder(A.arithmetic, sizes(A, b, start)), _RUNGS):
        with field.active(), suppress(RangeError):
            loss = Loss(A, b, field)
            while not (attempt := _Attempt(loss, start, tolerance, null, watch)).converges():
                if not attempt.found_null or field is FLOAT:  # floats blur a null direction
                    break
                null += attempt.found_null
            else:
                return attempt.x
    return None


class _Attempt:
    """Descent from the start, in one field, and perpendicular to the null directions."""

    def __init__(
        self, loss: Loss, start: Vector, tolerance: Fraction, null: Rows, watch: Watcher
    ) -> None:
        self._loss, self._field, self._watch = loss, (field := loss.field), watch
        self.x, self._tolerance = scaled(start), field.nearest(tolerance)
        self._null: Rows = []
        for v in field.rounded(null):
            self._null.append(unit_vector(perpendicular(v, self._null, field), field))
        self.found_null: Rows = []
        self._least_curvature = field.one  # in the columns' own lengths
        self._drift = _Drift(max(loss.lengths), field)
        # If Aᵀb = 0 the solution may be 0, and its error is then measured beside the start.
        may_be_zero = not any(loss.A.columns.moments(loss.b).ints)
        self._floor = max(map(abs, field.vector(self.x))) if may_be_zero else field.zero

    def converges(self) -> bool:
        loss, field, last = self._loss, self._field, None
        for count in range(_ROUNDS + loss.A.width):  # a decaying x is reached entry by entry
            r, x = loss.residual(self.x), field.vector(self.x)
            g, unit = loss.gradient(r)
            g = perpendicular(g, self._null, field)
            if not count:
                self._watch(x, field.nearest(r.square()), True)
            slope, steepness = rational(self._slope(g)) * unit, rational(field.norm(g)) * unit
            excess = self._excess(x, field.nearest(slope))
            error = _BLUR * slope / rational(self._least_curvature)  # if the steps have shown σ
            if excess <= 1 and loss.sums_cancel(self.x, r, error):
                return bool(self._drift.total <= self._tolerance * self._size(x))
            has_stalled = last is not None and steepness * _LEAST_GAIN >= last
            if has_stalled or (excess > 1 and count >= _ROUNDS):
                break
            goal = max(_BLUR * field.eps, 1 / (_BLUR * excess) if excess > 1 else 0)
            if not self._round(x, field.vector(r), g, unit, goal):
                break
            last = steepness
        return False

    def _size(self, x: Vector) -> Number:
        return max(max(map(abs, x)), self._floor)

    def _slope(self, g: Vector) -> Number:
        """The steepest, in the columns' own lengths."""
        return max(abs(v) / length for v, length in zip(g, self._loss.lengths) if length)

    def _excess(self, x: Vector, slope: Number) -> Number:
        """How many times the gradient exceeds one that shows convergence."""
        loss, one = self._loss, self._field.one
        if not slope:
            return slope
        # The error must be small beside the largest entry, even in the shortest column.
        size = self._size(x) * min(filter(None, loss.lengths))
        least = loss.least_singular_value
        curvature = least * min(least, self._least_curvature) / loss.row_spread**2
        allowed = self._tolerance * curvature * size
        return slope / allowed if allowed else one / self._field.eps

    def _round(self, x: Vector, r: Vector, g: Vector, unit: Fraction, goal: Number) -> bool:
        """Step until the gradient, g·unit, has shrunk by `goal`. False if the attempt must end."""
        loss, field, scale = self._loss, self._field, self._field.nearest(unit)
        avoid = None if field is FLOAT else self._null  # floats are for the easy and the large
        steps = conjugate_steps(loss.times, loss.transposed_times, g, field, avoid)
        move, least = [field.zero] * len(x), goal * goal * field.dot(g, g)
        self._drift.restart(field.norm(g), scale)
        for step in islice(steps, 5 * len(x) + 20):
            if not least < step.length * (curvature := field.dot(step.Ap, step.Ap)) < inf:
                break
            shares, known = loss.shares(step.p), self._null + self.found_null
            if null := loss.null_direction(step.p, shares, curvature, known):
                self.found_null.append(null)
                continue
            if self.found_null:
                break
            move = field.axpy(step.length, step.p, move)
            r = field.axpy(-step.length * scale, step.Ap, r)
            here, drift = field.axpy(scale, move, x), self._drift.add(step, curvature)
            if not drift <= _BLUR * self._tolerance * self._size(here):  # already beyond hope
                return False
            slope = field.sqrt(curvature) / max(shares)
            self._least_curvature = min(self._least_curvature, slope * slope)
            self._watch(here, field.dot(r, r), False)
        self.x = self.x.plus(scaled(move).divided_by(unit.denominator))
        return not self.found_null


class _Drift:
    """The rounding errors of g that lie in the null space, carried through the steps as g is."""

    def __init__(self, longest_column: Number, field: Field) -> None:
        self._longest, self._eps = longest_column, field.eps / 4  # a typical rounding error
        self._field = field
        self.total = self._in_g = self._in_p = self._scale = field.zero

    def restart(self, steepness: Number, scale: Number) -> None:
        self._in_g, self._scale = self._eps * steepness, scale

    def add(self, step: DescentStep, curvature: Number) -> Number:
        self._in_p = self._in_g + step.bend * self._in_p
        self.total += step.length * self._in_p * self._scale
        fresh = self._eps * step.length * self._longest * self._field.sqrt(curvature)
        self._in_g = self._field.norm([self._in_g, fresh])  # independent errors add as squares
        return self.total
