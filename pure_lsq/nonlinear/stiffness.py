"""Stiff weights: a few rows so heavy that their rounding errors outweigh all the other rows.

The fit then looks perfect, or its parameters look dependent. Weights can truly cause neither, so
we look at the same point again, with no row heavier than the median.
"""

from __future__ import annotations

from ..arithmetic import Vector
from ..errors import InputError
from ..solvers.nonlinear.projection import Point
from .minimum import Minimiser
from .problems import problem_of
from .solution import Optimum

_MILD = 1000  # times the median, for the root of a weight


def refuse_stiff_weights(minimiser: Minimiser, p: Vector, solution: Optimum) -> None:
    roots = minimiser.sample.root_weights
    if not roots or (solution.rss and not solution.relations):
        return
    median = sorted(roots)[len(roots) // 2]
    if max(roots) < _MILD * median:
        return
    milder = minimiser.sample._replace(root_weights=[min(r, median) for r in roots], sigma_x=None)
    at = Point(problem_of(minimiser.model, milder, minimiser.bounds), p).linearised()
    hides_rank = len(at.R.keys() - solution.held) > solution.rank
    if hides_rank or (not solution.rss and at.misfit > _MILD * at.noise):
        raise InputError(
            "some rows weigh so much that their rounding errors hide the others; bring the weights "
            "or σ closer together, or to fix the curve at a point, write that into the model"
        )
