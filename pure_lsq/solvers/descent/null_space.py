"""Keeping descent out of the null space, where no gradient can correct it.

In floats a dependency is rarely exact: A takes its direction to noise, and not to zero. A step
along it would divide noise by noise. So such a direction is set aside once a step finds it.

Rounding also lets x drift along a direction that A does take to zero. That can only be estimated.
"""

from __future__ import annotations

from ...arithmetic import Number, Rows, Vector
from ...arithmetic.scaled import Scaled, scaled
from ...rounded.descent import DescentStep, perpendicular, unit_vector
from ..noise import SLACK_BITS, within
from .loss import Loss

_ALLOWANCE = 4  # times the noise, since a step's direction is not the flattest that there is
_INNOCENT = 100  # times the noise: a column with a smaller share may only be fitting that noise


class NullDirections:
    """Perpendicular unit vectors: those `known` from earlier attempts, and those `found` since."""

    def __init__(self, loss: Loss, earlier: Rows) -> None:
        A, field = loss.A, loss.field
        self._A, self._field = A.columns, field
        self._margins = [  # the relative noise of each column
            field.ratio(_ALLOWANCE << SLACK_BITS, 1 << bits) if bits and A.is_noisy else field.zero
            for bits in A.noise.known
        ]
        self.known: Rows = []
        self.found: Rows = []
        for v in field.rounded(earlier):
            self.known.append(unit_vector(perpendicular(v, self.known, field), field))

    def set_aside(self, p: Vector, shares: Vector, curvature: Number) -> bool:
        """Add p, without its innocent columns if possible. False if Ap is more than noise."""
        field = self._field
        if field.sqrt(curvature) > (noise := field.dot(shares, self._margins)):
            return False
        cleaned = [v if share > _INNOCENT * noise else field.zero for v, share in zip(p, shares)]
        for candidate in (cleaned, p):
            v = perpendicular(candidate, self.known + self.found, field)
            if any(v) and self._is_noise_in_each_row(v):
                self.found.append(unit_vector(v, field))
                return True
        return False

    def _is_noise_in_each_row(self, p: Vector) -> bool:
        """Or the noise of a heavy row could pass for all that the light ones say."""
        v, ((margin,), unit) = scaled(p).ints, scaled([max(self._margins)])
        sizes, d = self._A.absolute.times(list(map(abs, v)))
        return within(self._A.times(v), Scaled([size * margin for size in sizes], d * unit))


class Drift:
    """The rounding errors of g that lie in the null space, carried through the steps as g is."""

    def __init__(self, loss: Loss) -> None:
        self._field = field = loss.field
        self._longest, self._eps = max(loss.lengths), field.eps / 4  # a typical rounding error
        self.total = self._in_g = self._in_p = self._scale = field.zero

    def restart(self, steepness: Number, scale: Number) -> None:
        self._in_g, self._scale = self._eps * steepness, scale

    def add(self, step: DescentStep, curvature: Number) -> None:
        self._in_p = self._in_g + step.bend * self._in_p
        self.total += step.length * self._in_p * self._scale
        fresh = self._eps * step.length * self._longest * self._field.sqrt(curvature)
        self._in_g = self._field.norm([self._in_g, fresh])  # independent errors add as squares
