"""When a gradient is small enough, with no other solver to ask.

A small gradient proves little: along the floor of a narrow valley it is tiny far from the minimum.
The error is at most ‖g‖/σ², where σ is the least singular value. But a direction that A takes to
less than the noise of its entries counts as null, and is left alone. So with the columns measured
in their own lengths, σ is at least that noise, and a gradient far below its square is small enough.

Zeros carry no noise, so in a triangular A, say, σ can be smaller still. Some sums are then small
only because their terms are, while at a minimum they cancel. So descent goes on while any does not.
A b can hide such a σ, so a probe looks for it first, by a descent of its own.
"""

from __future__ import annotations

from collections.abc import Iterable
from fractions import Fraction
from itertools import repeat
from math import prod
from typing import NamedTuple

from ...arithmetic import Number, Vector
from ...arithmetic.numbers import Exact, rational
from ...arithmetic.scaled import Scaled
from .loss import Loss

_CANCELLATION = 1000  # a sum that has not cancelled is about as large as its terms
_SAFETY = 100  # times the error that the steps suggest, since they may not have shown σ


class Demand(NamedTuple):
    tolerance: Fraction
    sigma: Exact = 1  # the least singular value that the probe has met
    is_probe: bool = False


class StoppingRule:
    """Slopes and curvatures are measured in the columns' own lengths."""

    def __init__(self, loss: Loss, start: Scaled, demand: Demand) -> None:
        field = loss.field
        self._loss, self._tolerance = loss, field.nearest(demand.tolerance)
        self._least_curvature, self._sigma = (
            field.one,
            min(_least_singular_value(loss), field.nearest(demand.sigma)),
        )
        self._is_probe = demand.is_probe
        # A direction may rest on the short rows alone.
        lengths = list(map(field.norm, loss.rows))
        self._row_spread = max(lengths) / min(filter(None, lengths))
        # If Aᵀb = 0 the solution may be 0, and its error is then measured beside the start.
        may_be_zero = not any(loss.A.columns.moments(loss.b).ints)
        self._least_size = max(map(abs, field.vector(start))) if may_be_zero else field.zero

    def allowed_error(self, x: Vector) -> Number:
        return self._tolerance * max(self._least_size, *map(abs, x))

    def has_vanished(self, x: Vector) -> bool:
        """Then a probe has been through every direction."""
        return self._is_probe and max(map(abs, x)) <= self.allowed_error(x)

    @property
    def least_stretch(self) -> Exact:
        return rational(self._loss.field.sqrt(self._least_curvature))

    def observe(self, shares: Vector, curvature: Number) -> None:
        """The flattest direction that a step has met is the best guess at σ²."""
        stretch = self._loss.field.sqrt(curvature) / max(shares)
        self._least_curvature = min(self._least_curvature, stretch * stretch)

    def excess(self, x: Vector, slope: Fraction) -> Number:
        """How many times the gradient exceeds one that shows convergence."""
        field, sigma = self._loss.field, self._sigma
        if not slope:
            return field.zero
        curvature = sigma * min(sigma, self._least_curvature) / self._row_spread**2
        # The error must be small beside the largest entry, even in the shortest column.
        allowed = curvature * self.allowed_error(x) * min(filter(None, self._loss.lengths))
        return field.nearest(slope) / allowed if allowed else field.one / field.eps

    def sums_cancel(self, x: Scaled, r: Scaled, slope: Fraction) -> bool:
        """Is each entry of Aᵀr, and of b - Ax - r, far below its own terms (Oettli and Prager)?

        Parts of r and of Ax that are within the error count as zeros.
        """
        A, b = self._loss.A.columns, self._loss.b
        error = _SAFETY * slope / rational(self._least_curvature)
        x = _without_small(x, error, map(rational, self._loss.lengths))
        r = _without_small(r, error, repeat(1))
        misses = A.residual(x, b).plus(r, -1)
        in_rows = A.absolute.times(x.absolute().ints).divided_by(x.denominator).plus(b.absolute())
        in_columns = A.absolute.moments(r.absolute())
        return _is_far_below(A.moments(r), in_columns) and _is_far_below(misses, in_rows)


def _least_singular_value(loss: Loss) -> Number:
    """The least that must not be missed. Mostly it is the noise.

    Whole numbers have none. The volume that such columns span is at least 1, which bounds the
    singular values. We follow that bound for up to twice as many digits.
    """
    A, field = loss.A, loss.field
    noise = field.ratio(2, 1 << A.arithmetic.bits)
    if not A.is_noisy:
        return noise * noise
    whole = (length for length, bits in zip(loss.lengths, A.noise.known) if length and not bits)
    return min(noise, max(noise * noise, 1 / prod(whole, start=field.one)))


def _without_small(v: Scaled, error: Fraction, weights: Iterable[Exact]) -> Scaled:
    least = error * v.denominator
    return Scaled([n * (abs(n) * w > least) for n, w in zip(v.ints, weights)], v.denominator)


def _is_far_below(sums: Scaled, terms: Scaled) -> bool:
    left, right = _CANCELLATION * terms.denominator, sums.denominator
    return all(left * abs(total) <= right * size for total, size in zip(sums.ints, terms.ints))
