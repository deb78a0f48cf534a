"""The search on a sample of the rows, and the choice among minima that fit alike.

One curve often has several sets of parameters: two peaks can swap names, and a width can change
sign. We take the set nearest the user's start, or else positive values in rising order. Evenly
spaced rows also fit a slow wave and its fast aliases alike, and we take the smoothest.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import combinations
from random import Random

from ..arithmetic import FLOAT, Vector
from ..arithmetic.vectors import dot, others, pick
from ..rounded.cholesky_qr import CholeskyQR
from ..solvers.nonlinear.projection import Linearised, Point
from ..solvers.nonlinear.search import search, seemingly_linear
from .models import FormulaModel, NonlinearModel
from .problems import Bounds, RoundedRows, problem_of

Start = Mapping[int, float]  # by position

_MOST_ROWS = 120  # in a search, beside the extremes
_EXTREMES = 10


def has_pattern(residuals: Vector) -> bool:
    """Are neighbours alike, as noise would not be? The rows must be in order of x."""
    size = math.hypot(*residuals) or 1.0
    r = [value / size for value in residuals]
    return bool(dot(r[1:], r[:-1]) > min(0.5, 5 / math.sqrt(len(r))))


def spread(sample: RoundedRows, trends: Sequence[Vector] = ()) -> float:
    """The misfit of the best constant, with a slope in each of these columns."""
    qr, y = CholeskyQR(FLOAT), sample.weighted(sample.y)
    for column in map(sample.weighted, [[1.0] * len(y), *trends]):
        part = qr.split(column, size := math.hypot(*column))
        if part.distance > 1e-14 * size:
            qr = qr.with_column(part)
    return float(qr.split(y, math.hypot(*y)).distance)


def in_order(sample: RoundedRows) -> list[int]:
    keys = list(zip(*sample.x))
    return sorted(range(len(keys)), key=keys.__getitem__)


class Survey:
    def __init__(
        self, model: NonlinearModel, whole: RoundedRows, bounds: Bounds, start: Start
    ) -> None:
        self.start = start
        order = in_order(whole)
        self.sample = whole.only(_thinned(whole, order))
        self.problem = problem_of(model, self.sample, bounds)
        self._between = problem_of(model, _between_rows(self.sample), bounds)
        self._guess = model.guesser([pick(x, order) for x in whole.x], pick(whole.y, order))
        self._spread = spread(self.sample)
        if not isinstance(model, FormulaModel):
            self.problem = self.problem._replace(linear=seemingly_linear(self.problem, self._guess))

    def completed_start(self) -> Vector | None:
        """The user's start, with good values for the parameters that it leaves out."""
        found = search(self.problem, lambda rng, _: self._guess(rng, self.start), lambda _: False)
        return found[0].p if found else None

    def minima(self, progress: Callable[[int], None] | None) -> Iterator[tuple[float, Vector]]:
        """The misfit and parameters of each different curve that was found, the best first."""
        found = search(self.problem, self._guess, self._is_poor, progress)
        residuals = [self.problem.residuals(at.p) for at in found]
        left = list(range(len(found)))
        while left:
            best, r = found[left[0]], residuals[left[0]]
            alike = [i for i in left if not math.dist(residuals[i], r) > _margin(best)]
            left = [i for i in left if i not in alike]
            yield best.misfit, self.preferred(pick(found, alike))

    def _is_poor(self, at: Linearised) -> bool:
        is_exact = at.misfit < 1000 * at.noise
        return at.misfit > 0.7 * self._spread or (
            has_pattern(self.problem.residuals(at.p)) and not is_exact
        )

    def preferred(self, alike: list[Linearised]) -> Vector:
        """Among parameters that give one curve at the rows."""
        roughness = [math.hypot(*self._between.residuals(at.p)) for at in alike]
        most = 2 * min(filter(math.isfinite, roughness), default=0) + _margin(alike[0])
        smooth = [at for at, own in zip(alike, roughness) if own <= most] or alike
        return min((self.tidied(at.p) for at in smooth), key=self._distance)

    def tidied(self, p: Vector) -> Vector:
        """With the expected signs, and angles within ±π, where the curve stays as it is."""
        for changes in self._changes(p):
            with suppress(ArithmeticError):
                own = Point(self.problem, p).linearised()
                changed = [changes.get(j, value) for j, value in enumerate(p)]
                other = Point(self.problem, changed).p
                gap = math.dist(self.problem.residuals(own.p), self.problem.residuals(other))
                if gap <= 1000 * own.noise and changed == self.problem.clipped(changed):
                    return self.tidied(other)
        return p

    def _changes(self, p: Vector) -> list[dict[int, float]]:
        nonlinear = others(self.problem.linear, len(p))
        wrong = [j for j in nonlinear if p[j] * (self.start.get(j) or 1) < 0]
        flips = [*combinations(wrong, 1), *combinations(wrong, 2)]
        wound = [j for j in nonlinear if abs(p[j]) > math.pi and j not in self.start]
        return [{j: -p[j] for j in some} for some in flips] + [
            {j: math.remainder(p[j], math.tau)} for j in wound
        ]

    def _distance(self, p: Vector) -> tuple[float, ...]:
        """From what the user would expect. Without a start, rank the sizes to three digits."""
        ratios = [p[j] / value for j, value in self.start.items() if value and p[j]]
        far = sum(math.log(abs(ratio)) ** 2 + (ratio < 0) for ratio in ratios)
        sizes = [float(f"{abs(v):.0e}") for j, v in enumerate(p) if j not in self.problem.linear]
        return round(far, 1), sum(value < 0 for value in p), *sizes


def _margin(at: Linearised) -> float:
    """How far apart two rough descents may end, in one minimum."""
    return float(at.misfit / 100 + 100 * at.noise)


def _thinned(sample: RoundedRows, order: list[int]) -> list[int]:
    """Rows in order of x: a random one from each stretch, and the extremes, lest a peak be lost."""
    count = len(order)
    if count <= 1.5 * _MOST_ROWS:
        return order
    rng, by_height = Random(0), sorted(range(count), key=sample.y.__getitem__)
    kept = {order[int((k + rng.random()) * count / _MOST_ROWS)] for k in range(_MOST_ROWS)}
    kept.update(by_height[:_EXTREMES], by_height[-_EXTREMES:])
    return list(filter(kept.__contains__, order))


def _between_rows(sample: RoundedRows) -> RoundedRows:
    """Points on the lines that join the rows, at an irrational share of the way."""

    def along(column: Vector) -> Vector:
        return [a + (b - a) / math.e for a, b in zip(column, [*column[1:], column[-1]])]

    return sample._replace(x=list(map(along, sample.x)), y=along(sample.y))
