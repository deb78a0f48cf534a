"""Levenberg and Marquardt's method.

Near p the residual is r - Js after a step s, so the best step is a linear least-squares solution:
Gauss and Newton's step. Far from the minimum it may be far too long. So we minimise
‖r - Js‖² + λ‖Ds‖² instead, where the *damping* λ shortens the step and turns it downhill. D holds
the lengths of J's columns, so that the parameters' units do not matter.

The *gain ratio* is the fall in rss over the fall that the linear model promised. Near 1, the model
is good and λ shrinks. At 0 or below, the step is rejected and λ grows.
"""

from __future__ import annotations

from ...arithmetic import Number, Vector
from ...rounded.qr import Householder
from .projection import Linearised, Point, Problem

_FIRST_DAMPING, _LEAST_DAMPING, _MOST_DAMPING = 1e-4, 1e-200, 1e60
_PATIENCE = 8  # steps without progress, once rounding hides the fall in rss


def minimise(problem: Problem, start: Vector, tolerance: Number, steps: int) -> Linearised | None:
    """Go down until a step could remove only `tolerance` of the residual, or for so many steps.

    The caller must judge whether the result is a minimum. None: the model has no value at `start`.
    """
    try:
        here = Point(problem, start).linearised()
    except ArithmeticError:
        return None
    damping, D = (
        _Damping(_FIRST_DAMPING * float(here.independence) ** 2),
        [problem.field.zero] * len(start),
    )
    mark, idle = here.reducible, 0  # where progress was last made, and the steps since
    for _ in range(steps):
        if here.reducible <= max(tolerance * here.misfit, here.noise / 16):
            break
        for j, column in zip(here.free, here.J):
            D[j] = max(D[j], problem.field.norm(column))
        p = _damped_step(problem, here, D, damping.value)
        if not _is_blurred(here) or 10 * here.reducible < 9 * mark:
            mark, idle = here.reducible, 0
        idle += 1
        if p == here.p or idle > _PATIENCE or damping.value > _MOST_DAMPING:
            break
        here, gain_ratio = _try(problem, here, p)
        damping.update(gain_ratio)
    return here


class _Damping:
    """λ, which changes ever faster while it keeps moving the same way."""

    def __init__(self, value: float) -> None:
        self.value, self._factor = max(value, _LEAST_DAMPING), 1.0

    def update(self, gain_ratio: float) -> None:
        if gain_ratio > 0.75:
            self._factor = min(self._factor, 1) / 3
        elif gain_ratio > 0.25:
            self._factor = 1.0
        else:
            self._factor = max(self._factor, 1) * 2
        self.value = max(self.value * self._factor, _LEAST_DAMPING)


def _damped_step(problem: Problem, here: Linearised, D: Vector, damping: float) -> Vector:
    """Where the least-squares solution of [J; √λ·D]·s = [z; 0] leads, within the bounds."""
    field = problem.field
    root, zeros = field.ratio(*(damping**0.5).as_integer_ratio()), [field.zero] * len(here.free)
    columns = [
        [*column, *zeros[:k], root * D[j], *zeros[k + 1 :]]
        for k, (j, column) in enumerate(zip(here.free, here.J))
    ]
    p = list(here.p)
    for j, change in zip(here.free, Householder(columns, field).solve(here.z + zeros)):
        p[j] += change
    return problem.clipped(p)


def _try(problem: Problem, here: Linearised, p: Vector) -> tuple[Linearised, float]:
    """The better of here and p, and the gain ratio of that step."""
    step = [new - old for new, old in zip(p, here.p)]
    try:
        point, blur = Point(problem, p), 4 * here.noise
        if point.misfit > here.misfit + blur:
            return here, 0.0
        there, (slope, curvature) = point.linearised(), _along(here, step, here.misfit)
        if _is_blurred(here) and point.misfit > here.misfit - blur:
            fall = slope + _along(there, step, here.misfit)[0]  # by the trapezoid rule
        else:
            fall = 1 - (there.misfit / here.misfit) ** 2
        return (there, float(fall / (2 * slope - curvature))) if fall > 0 else (here, 0.0)
    except ArithmeticError:
        return here, 0.0


def _along(at: Linearised, step: Vector, unit: Number) -> tuple[Number, Number]:
    """r·Js and ‖Js‖², in a unit that keeps squares in range: rss falls by 2·r·Js - ‖Js‖²."""
    moved = [sum(entry * step[j] for entry, j in zip(row, at.free)) / unit for row in zip(*at.J)]
    return sum(z / unit * m for z, m in zip(at.z, moved)), sum(m * m for m in moved)


def _is_blurred(at: Linearised) -> bool:
    """Would rounding hide the fall in rss? The gradient still shows it, to twice the digits."""
    return bool(at.reducible / at.misfit * at.reducible < 256 * at.noise)
