"""Which minimum is the answer, and what the user must be told of the others.

A start that leads to a good fit is taken at its word. If it leads nowhere, or to a curve that
plainly misses the data, the search runs too. Its minimum wins if it is clearly lower, unless the
start had described its own minimum well, as one does to pick a peak among several.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import cached_property
from itertools import islice

from ..arithmetic import Vector
from ..arithmetic.vectors import pick
from ..errors import ConvergenceError
from .minimum import Minimiser, Minimum
from .survey import Start, Survey, has_pattern, in_order, spread

_FEW_ROWS = 100  # too few to be sure of seeing a pattern
_MOST_CURVES = 4  # of the search's, to follow down on all the rows


class Choice:
    """`best` is the answer, and `warnings` has what casts doubt on it.

    A start that is not the user's comes from a named model's rule.
    """

    def __init__(
        self,
        minimiser: Minimiser,
        start: Start,
        progress: Callable[[int], None] | None = None,
        is_users: bool = True,
    ) -> None:
        self._minimiser, self._start, self._progress = minimiser, start, progress
        self._names, self._is_users = minimiser.model.names, is_users
        self.notes: list[str] = []
        self.warnings: list[str] = []
        own = self._from_start()
        if own and not self._is_doubtful(own):
            self.best = own
            return
        ends = self._searched(own)
        self.best = self._lowest(ends)
        if own and not own.unsettled and self._keeps(own):
            self.best = own
        elif start and is_users:
            self.notes.append("The start led to no good minimum, so this one is from the search.")
        self.warnings += self._doubts(ends)

    def restate(self, same: Vector) -> None:
        """Take these other values for the best curve, if the start and the bounds allow them."""
        minimiser = self._minimiser
        if self._is_users and any(same[j] != self.best.p[j] for j in self._start):
            return
        outside = [j for j, value in enumerate(minimiser.problem.clipped(same)) if value != same[j]]
        if not outside:
            end = minimiser.in_floats(same) if same != self.best.p else None
            if end and not (end := minimiser.confirmed(end)).unsettled:
                self.best = end
        elif set(outside) <= set(minimiser.model.linear):  # such a bound was meant for that form
            self.warnings.append(
                f"In its usual form this curve has {self._listed(same)}, outside the bounds. "
                "To keep to that form, give a start= in it."
            )

    def _keeps(self, own: Minimum) -> bool:
        """Does the start's minimum stand, beside the search's?"""
        if own.has_full_rank and self._is_described(own):
            return True
        if own.has_full_rank and not self._is_users and self._is_alias(own):
            return True
        return own.has_full_rank >= self.best.has_full_rank and not self._is_below(self.best, own)

    def _doubts(self, ends: list[Minimum]) -> list[str]:
        lowest = self._lowest(ends)
        lower = lowest if self._is_below(lowest, self.best) else None
        if lower and self._is_users:
            return [f"The start led to a local minimum. A lower one is at {self._shown(lower)}."]
        if rival := lower or next(filter(self._is_rival, ends), None):
            return [f"Another curve fits about as well: {self._shown(rival)}."]
        return []

    @cached_property
    def _survey(self) -> Survey:
        minimiser = self._minimiser
        return Survey(minimiser.model, minimiser.sample, minimiser.bounds, self._start)

    def _from_start(self) -> Minimum | None:
        start, positions = self._start, range(len(self._names))
        is_whole = all(j in start or j in self._minimiser.model.linear for j in positions)
        if is_whole:
            p: Vector | None = [start.get(j, 0.0) for j in positions]
        else:
            p = self._survey.completed_start() if start else None
        end = self._minimiser.in_floats(p) if p else None
        if end and (not is_whole or any(end.p[j] * start[j] < 0 for j in start)):
            end = self._tidied(end)
        return end and self._minimiser.confirmed(end)

    def _tidied(self, end: Minimum) -> Minimum:
        p = end.p if end.unsettled else self._survey.tidied(end.p)
        return (p != end.p and self._minimiser.in_floats(p)) or end

    def _is_doubtful(self, end: Minimum) -> bool:
        """Was the start wild? Does the curve leave much of the variance, or some in a pattern?"""
        minimiser, sample = self._minimiser, self._minimiser.sample
        if len(minimiser.model.linear) == len(self._names):  # there is only one valley
            return bool(end.unsettled)
        if end.unsettled or not end.has_full_rank or not self._is_near_start(end, 100):
            return True
        about_a_line = spread(sample, sample.x)  # since a slope can hide a peak
        if end.misfit <= about_a_line / 10 + self._rounding():
            return False
        share = (end.misfit / (spread(sample) or math.inf)) ** 2
        if share > 0.5 or (len(sample.y) < _FEW_ROWS and not self._is_described(end)):
            return True
        return has_pattern(pick(minimiser.problem.residuals(end.p), in_order(sample)))

    def _searched(self, own: Minimum | None) -> list[Minimum]:
        """The start's minimum and the search's, each curve once, the lowest first."""
        ends, lowest = [own] if own else [], math.inf
        for misfit, p in islice(self._survey.minima(self._progress), _MOST_CURVES):
            lowest = min(lowest, misfit)
            end = self._minimiser.in_floats(p) if misfit <= 1.2 * lowest else None
            if end and not any(self._is_repeat(end, other) for other in ends):
                ends.append(self._minimiser.confirmed(self._tidied(end)))
        return sorted(ends, key=lambda end: end.misfit)

    def _is_repeat(self, end: Minimum, other: Minimum) -> bool:
        is_sound = other.has_full_rank and not other.unsettled
        return is_sound and self._gap(end, other) <= end.misfit / 1000 + 100 * end.at.noise

    def _gap(self, end: Minimum, other: Minimum) -> float:
        """Between their curves."""
        return math.dist(*map(self._minimiser.problem.residuals, (end.p, other.p)))

    def _lowest(self, ends: list[Minimum]) -> Minimum:
        """The lowest true minimum, unless a descent that found none went clearly lower."""
        if not ends:
            edge = ". With sigma_x= it also needs a slope at each x, which sqrt(x) lacks at 0"
            raise ConvergenceError(
                "the model has no value at any point tried: it overflows, or is undefined at some "
                "row; give start=, or check the formula"
                + (edge if self._minimiser.sample.sigma_x else "")
            )
        near = [end for end in ends if not end.unsettled and self._is_level(end, ends[0])]
        if near:
            return next((end for end in near if end.has_full_rank), near[0])
        names = ", ".join(pick(self._names, ends[0].unsettled))
        raise ConvergenceError(
            f"found no minimum: {self._origin_advice()}{names} did not settle. The best point was "
            f"{self._shown(ends[0])}. The data may not show all that the model has: try a simpler "
            "one, bounds= or another start=",
            ends[0].p,
        )

    def _origin_advice(self) -> str:
        for x in self._minimiser.sample.x:
            if abs(min(x)) > 10 * (max(x) - min(x)) > 0:
                return (
                    f"subtract {min(x):.12g} from the predictor, and fit again. It lies so far "
                    "from 0 that an amplitude, which is the curve's height at 0, may not fit in a "
                    "float. As it stands, "
                )
        return ""

    def _sigma(self, end: Minimum) -> float:
        """Of one weighted residual."""
        return end.misfit / math.sqrt(max(len(self._minimiser.sample.y) - len(self._names), 1))

    def _rounding(self) -> float:
        return float(self._minimiser.problem.size * 1e-14)

    def _is_below(self, end: Minimum, other: Minimum) -> bool:
        return end.misfit * (1 + 1e-6) + self._rounding() < other.misfit

    def _is_level(self, end: Minimum, lowest: Minimum) -> bool:
        """Is its rss within 4σ² of the lowest, so that the data hardly prefer either?"""
        return end.misfit <= math.hypot(lowest.misfit, 2 * self._sigma(lowest), self._rounding())

    def _is_rival(self, end: Minimum) -> bool:
        """Within one minimum's valley, curves that are level differ by less than 2σ."""
        if end.unsettled or not self._is_level(end, self.best):
            return False
        return self._gap(end, self.best) > 3 * self._sigma(self.best) + 1e5 * self._rounding()

    def _is_alias(self, end: Minimum) -> bool:
        """Is it the best curve, as far as the rows can tell?"""
        return self._is_level(end, self.best) and not self._is_rival(end)

    def _is_described(self, end: Minimum) -> bool:
        return self._is_users and self._is_near_start(end, 3)

    def _is_near_start(self, end: Minimum, factor: float) -> bool:
        sizes = [abs(end.p[j] / value) for j, value in self._start.items() if value]
        return all(1 / factor < size < factor for size in sizes)

    def _shown(self, end: Minimum) -> str:
        return f"{self._listed(end.p)}, with rss {end.misfit * end.misfit:.6g}"

    def _listed(self, p: Vector) -> str:
        return ", ".join(f"{name} = {value:.12g}" for name, value in zip(self._names, p))
