"""Conjugate descent, in rounds, until it can vouch for its answer.

A gradient that is updated in rounded numbers soon holds only rounding errors. So x is kept exactly,
and each *round* of steps starts afresh from the exact gradient, as in iterative refinement.

`stopping` says when that gradient is small enough. If the rounds stall first, or x may have strayed
into the `null_space`, descent starts again with more digits.
"""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from fractions import Fraction
from itertools import islice
from math import inf

from ...arithmetic import FLOAT, Number, Rows, Vector
from ...arithmetic.numbers import Exact, rational
from ...arithmetic.precision import ladder
from ...arithmetic.scaled import Scaled, scaled
from ...errors import RangeError
from ...rounded.descent import conjugate_steps, perpendicular
from ..data_matrix import DataMatrix
from .loss import Loss, sizes
from .null_space import Drift, NullDirections
from .stopping import Demand, StoppingRule

Watcher = Callable[[Vector, Number, bool], None]  # of each x, its loss, and whether it is the start

_PROBE = Fraction(1, 10**6)  # of its start, to which a probe must shrink
_RUNGS = 8  # of the ladder, which by then has over a thousand digits
_ROUNDS = 10  # on one rung, in which the gradient must become small
_LEAST_GAIN = 1000  # by which a round must shrink the gradient
_BLUR = 100  # last places: a gradient that has shrunk to this is only rounding errors


def converge(
    A: DataMatrix, b: Vector, start: Vector, tolerance: Fraction, watch: Watcher
) -> Scaled | None:
    """An x within the tolerance of the solution, or None if no precision vouches for one."""
    tolerance = tolerance or Fraction(1, 4 << A.arithmetic.bits)  # 0 asks for the last place
    sigma = _probe(A)
    done = _climb(A, b, start, Demand(tolerance, sigma or 1), watch)
    return done.x if done and sigma else None


def _probe(A: DataMatrix) -> Exact | None:
    """About the least singular value that counts, which b may hide. None if it is out of reach.

    With b = 0, descent from an arbitrary start must go along every direction that is not null.
    """
    start = [pow(48271, j + 3, 2**31 - 1) - 2**30 for j in range(A.width)]
    done = _climb(A, [0] * A.height, start, Demand(_PROBE, is_probe=True), lambda *_: None)
    return done.rule.least_stretch if done else None


def _climb(
    A: DataMatrix, b: Vector, start: Vector, demand: Demand, watch: Watcher
) -> _Attempt | None:
    """The first attempt on the ladder of precisions that converges."""
    null: Rows = []
    for field in islice(ladder(A.arithmetic, sizes(A, b, start)), _RUNGS):
        with field.active(), suppress(RangeError):
            loss = Loss(A, b, field)
            while True:
                attempt = _Attempt(loss, scaled(start), demand, null, watch)
                if attempt.converges():
                    return attempt
                if not attempt.null.found or field is FLOAT:  # floats blur a null direction
                    break
                null += attempt.null.found
    return None


class _Attempt:
    """Descent from the start, in one field, and perpendicular to the null directions."""

    def __init__(
        self, loss: Loss, start: Scaled, demand: Demand, null: Rows, watch: Watcher
    ) -> None:
        self.x, self._loss, self._watch = start, loss, watch
        self.rule = StoppingRule(loss, start, demand)
        self.null, self._drift = NullDirections(loss, null), Drift(loss)

    def converges(self) -> bool:
        loss, field, rule, last = self._loss, self._loss.field, self.rule, None
        for count in range(_ROUNDS + loss.A.width):  # a decaying x is reached entry by entry
            r, x = loss.residual(self.x), field.vector(self.x)
            if not count:
                self._watch(x, field.nearest(r.square()), True)
            if rule.has_vanished(x):
                return True
            g, unit = loss.gradient(r)
            g = perpendicular(g, self.null.known, field)

            slope = rational(loss.slope(g)) * unit
            excess = rule.excess(x, slope)
            if excess <= 1 and rule.sums_cancel(self.x, r, slope):
                return bool(self._drift.total <= rule.allowed_error(x))
            steepness = rational(field.norm(g)) * unit
            has_stalled = last is not None and steepness * _LEAST_GAIN >= last
            if has_stalled or (excess > 1 and count >= _ROUNDS):
                return False

            goal = max(_BLUR * field.eps, 1 / (_BLUR * excess) if excess > 1 else 0)
            if not self._round(x, field.vector(r), g, unit, goal):
                return False
            last = steepness
        return False

    def _round(self, x: Vector, r: Vector, g: Vector, unit: Fraction, goal: Number) -> bool:
        """Step until the gradient, g·unit, has shrunk by `goal`. False if the attempt must end."""
        loss, field, null, drift = self._loss, self._loss.field, self.null, self._drift
        avoid = None if field is FLOAT else null.known  # floats are for the easy and the large
        steps = conjugate_steps(loss.times, loss.transposed_times, g, field, avoid)
        move, scale = [field.zero] * len(x), field.nearest(unit)
        least = goal * goal * field.dot(g, g)
        drift.restart(field.norm(g), scale)
        for step in islice(steps, 5 * len(x) + 20):
            curvature, shares = field.dot(step.Ap, step.Ap), loss.shares(step.p)
            if not least < step.length * curvature < inf:  # that product is ‖g‖²
                break
            if null.set_aside(step.p, shares, curvature):  # the next steps may find more
                continue
            if null.found:
                break

            move = field.axpy(step.length, step.p, move)
            r = field.axpy(-step.length * scale, step.Ap, r)
            here = field.axpy(scale, move, x)
            drift.add(step, curvature)
            if not drift.total <= _BLUR * self.rule.allowed_error(here):  # already beyond hope
                return False
            self.rule.observe(shares, curvature)
            self._watch(here, field.dot(r, r), False)
        self.x = self.x.plus(scaled(move).divided_by(unit.denominator))
        return not null.found
