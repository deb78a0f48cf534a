"""From a start to a minimum that has been checked, at the precision that it needs.

A point counts as a minimum if its residual is perpendicular to every derivative, to within
rounding. Floats settle most fits. They cannot if the residual is nearly as small as their rounding
errors, or the derivatives are nearly dependent. Then the descent goes on with more digits, until
two precisions agree. They never do where the rss falls for ever as a parameter runs off.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from math import dist
from typing import NamedTuple

from ..arithmetic import FLOAT, Arithmetic, Number, Vector
from ..arithmetic.decimals import decimals
from ..arithmetic.multiprecision import FLOAT_DIGITS
from ..arithmetic.vectors import dot
from ..solvers.nonlinear.levenberg_marquardt import minimise
from ..solvers.nonlinear.projection import Linearised, Point, Problem
from .decimal_functions import without_traps
from .models import FormulaModel, NonlinearModel
from .problems import Bounds, ExactRows, problem_of

_GUARD_DIGITS = 20
_STEPS = 500


class Minimum(NamedTuple):
    """Where a descent ended. If it is no minimum, `unsettled` lists the parameters at fault."""

    at: Linearised
    problem: Problem
    unsettled: list[int]

    @property
    def p(self) -> Vector:
        return list(map(float, self.at.p))

    @property
    def misfit(self) -> float:
        return float(self.at.misfit)

    @property
    def has_full_rank(self) -> bool:
        return len({*self.at.R, *self.on_bounds}) == len(self.at.p)

    @property
    def on_bounds(self) -> list[int]:
        limits = zip(self.at.p, self.problem.lower, self.problem.upper)
        return [j for j, (value, *ends) in enumerate(limits) if value in ends]


class Minimiser:
    """`arithmetic` is that of the results."""

    def __init__(
        self, model: NonlinearModel, data: ExactRows, bounds: Bounds, arithmetic: Arithmetic
    ) -> None:
        self.model, self.data, self.bounds = model, data, bounds
        self.digits = max(arithmetic.digits or 0, FLOAT_DIGITS)
        self.wants_more_digits = bool(arithmetic.digits)
        self.eps = Fraction(2, 1 << max(arithmetic.bits, FLOAT.bits))
        self.sample = data.rounded(FLOAT)
        self.problem = problem_of(model, self.sample, bounds)

    def in_floats(self, start: Vector) -> Minimum | None:
        """None if the model has no value at the start."""
        if self.sample.sigma_x:  # the fit with errors in y alone is near, and easier to reach
            ordinary = problem_of(self.model, self.sample._replace(sigma_x=None), self.bounds)
            nearer = minimise(ordinary, start, 1e-3, _STEPS)
            start = nearer.p if nearer else start
        rough = _descend_in_floats(self.problem, start)
        if rough and (moved := _with_jumps_placed(self.problem, rough.at)) != rough.at.p:
            rough = _descend_in_floats(self.problem, moved)
        return (self._at_corner(rough) or rough) if rough and rough.unsettled else rough

    def confirmed(self, rough: Minimum) -> Minimum:
        """With as many digits as it takes. A Python function has only floats."""
        is_corner = rough.problem.lower != self.problem.lower
        if is_corner or not isinstance(self.model, FormulaModel):
            return rough
        simpler = _without_vanished_terms(rough)
        rough = simpler or rough
        if rough.unsettled or ((simpler or _floats_suffice(rough)) and not self.wants_more_digits):
            return rough
        for digits in (self.digits + _GUARD_DIGITS, 2 * (self.digits + _GUARD_DIGITS)):
            with without_traps(digits):
                finer = self._polished(rough, decimals(digits))
                if simpler := _without_vanished_terms(finer):
                    return simpler
                if finer.unsettled or not (moved := list(_moved(rough.at, finer.at))):
                    return finer
            rough = finer
        return rough._replace(unsettled=moved)

    def _at_corner(self, stalled: Minimum) -> Minimum | None:
        """With abs(x - c), the least rss may lie at a corner. Hold c there, as a bound would."""
        problem, p = stalled.problem, stalled.at.p
        corners = [j for j in stalled.unsettled if _is_corner(problem, stalled.at, j)]
        if not corners:
            return None
        held = _descend_in_floats(_holding(problem, corners, p), p)
        return held if held and all(_is_corner(problem, held.at, j) for j in corners) else None

    def _polished(self, rough: Minimum, field: Arithmetic) -> Minimum:
        problem = problem_of(self.model, self.data.rounded(field), self.bounds)
        if len(self.data.x) > 1 and any(x.denominator > 1 for x in self.data.x):
            # One predictor may repeat others, but for the rounding of the data.
            problem = problem._replace(accuracy=field.nearest(self.eps))
        steps = 120 + 40 * (self.digits - FLOAT_DIGITS)
        start, goal = field.rounded([rough.at.p])[0], field.nearest(self.eps / 10)
        finer = _descend(problem, problem.clipped(start), goal, 1000 * goal, steps)
        return finer or rough._replace(unsettled=sorted(rough.at.R))


def _descend(
    problem: Problem, start: Vector, goal: Number, enough: Number, steps: int
) -> Minimum | None:
    """Aim for a residual of which only the share `goal` is reducible, and accept `enough`.

    Where a bound or a dependency has left parameters out, a last descent with nothing projected out
    judges them all alike.
    """

    def is_stationary(at: Linearised) -> bool:
        return bool(at.reducible <= 4 * at.noise + enough * at.misfit)

    at = minimise(problem, start, goal, steps)
    if at and problem.linear and len(at.R) < len(at.p) and is_stationary(at):
        at = minimise(problem._replace(linear=[]), at.p, goal, steps)
    return at and Minimum(at, problem, [] if is_stationary(at) else at.free)


def _descend_in_floats(problem: Problem, start: Vector) -> Minimum | None:
    return _descend(problem, start, max(1e-13, problem.accuracy), problem.accuracy**0.5, _STEPS)


def _holding(problem: Problem, held: list[int], p: Vector) -> Problem:
    """With these parameters fixed at their values in p."""
    lower, upper = (
        [p[j] if j in held else end for j, end in enumerate(ends)]
        for ends in (problem.lower, problem.upper)
    )
    return problem._replace(lower=lower, upper=upper)


def _with_jumps_placed(problem: Problem, at: Linearised) -> Vector:
    """No derivative leads the c of (x > c), so try ever smaller steps either way."""
    p, misfit = at.p, at.misfit
    for j in (j for j, size in at.lengths.items() if not size and j not in problem.linear):
        step = abs(p[j]) or 1.0
        for _ in range(FLOAT.bits):
            step /= 2
            for value in (p[j] - step, p[j] + step):
                with suppress(ArithmeticError):
                    trial = Point(problem, problem.clipped([*p[:j], value, *p[j + 1 :]]))
                    if trial.misfit < misfit - at.noise:
                        p, misfit = trial.p, trial.misfit
    return p


def _is_corner(problem: Problem, at: Linearised, j: int) -> bool:
    """Does the derivative jump within rounding of here, with the way down leading back?"""
    try:
        h, r = 1000 * at.noise / at.lengths[j], problem.residuals(at.p)
        left, right = (
            problem.derivative([*at.p[:j], at.p[j] + step, *at.p[j + 1 :]], j) for step in (-h, h)
        )
    except ArithmeticError:
        return False
    return bool(dist(left, right) > at.lengths[j] / 1000 and dot(left, r) > 0 > dot(right, r))


def _without_vanished_terms(found: Minimum) -> Minimum | None:
    """A tiny term that a perfect fit can do without is 0, and its shape is not determined."""
    at, problem = found.at, found.problem
    tiny = [j for j in problem.linear if abs(at.p[j]) * at.lengths[j] * 10**6 < problem.size]
    if at.misfit > 4 * at.noise or not tiny:
        return None
    p = problem.clipped([problem.field.zero if j in tiny else v for j, v in enumerate(at.p)])
    rest = minimise(_holding(problem, tiny, p), p, problem.accuracy, _STEPS)
    if not rest or rest.misfit > 4 * rest.noise or rest.independence < 1e-6:
        return None
    simpler = Point(problem._replace(linear=[]), rest.p).linearised()
    return None if all(simpler.lengths.values()) else Minimum(simpler, problem, [])


def _floats_suffice(found: Minimum) -> bool:
    """For about ten digits of the parameters and their standard errors."""
    at = found.at
    return found.has_full_rank and at.independence > 1e-6 and at.noise < 3e-9 * at.misfit


def _moved(rough: Linearised, finer: Linearised) -> Iterator[int]:
    """The parameters whose effect on the curve, or whose independence, changed with the digits."""
    for j, size in finer.lengths.items():
        old = type(size)(rough.lengths[j])
        if not old / 2 <= size <= 2 * old or (j in finer.R) > (j in rough.R):
            yield j
