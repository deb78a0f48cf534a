"""The search for the lowest minimum, where no start is known.

Each round draws many points, and goes down from the most promising. Half of the draws keep some
parameters of a minimum already found, so a model of several parts, such as two peaks, can find
them one at a time. The search ends when the lowest minimum has been reached again and again.
It is a search, and proves nothing. Its random numbers are seeded, so its results repeat.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from functools import partial
from math import copysign, dist, hypot, inf
from random import Random

from ...arithmetic import Vector
from .levenberg_marquardt import minimise
from .projection import Linearised, Point, Problem

Guess = Callable[[Random, Mapping[int, float]], Vector]  # a start that keeps the values given

_DRAWS, _DESCENTS, _STEPS = 40, 3, 30  # in each half of a round
_TOLERANCE = 1e-3
_MOST_ROUNDS = 24


def search(
    problem: Problem,
    guess: Guess,
    is_poor: Callable[[Linearised], bool],
    progress: Callable[[int], None] | None = None,
) -> list[Linearised]:
    """Rough minima, the lowest first. One that `is_poor` ends the search only much later."""
    rng, unknowns = Random(0), len(problem.lower) - len(problem.linear)

    def draw(kept: Mapping[int, float]) -> Vector:
        return list(map(partial(_within, rng), guess(rng, kept), problem.lower, problem.upper))

    found: list[Linearised] = []
    lowest_since, lowest = 0, None
    for done in range(1, _MOST_ROUNDS + 1):
        found += _descents(problem, [draw({}) for _ in range(_DRAWS)])
        found.sort(key=lambda at: at.misfit)
        if found and unknowns > 1:
            parents = distinct(found)[:3]
            found += _descents(
                problem,
                [draw(_some_of(rng, rng.choice(parents), problem)) for _ in range(_DRAWS)],
            )
            found.sort(key=lambda at: at.misfit)
        if progress:
            progress(_DRAWS * min(unknowns, 2))
        if not found:
            continue
        if not lowest or not _level_with(found[0], lowest):
            lowest_since, lowest = done, found[0]
        reached = sum(_level_with(found[0], at) for at in found)
        if reached >= 3 and done - lowest_since >= unknowns and not is_poor(found[0]):
            break
    return found


def seemingly_linear(problem: Problem, guess: Guess) -> list[int]:
    """For a model with no formula to read. Trials can err, so only a search may rely on this."""
    rng, found = Random(0), list[int]()
    points = [problem.clipped(guess(rng, {})) for _ in range(_DRAWS)]
    points = [p for p in points if hypot(*problem.residuals(p)) < inf]

    def r(p: Vector, scaled: list[int], t: float) -> Vector:
        return problem.residuals([value * t if j in scaled else value for j, value in enumerate(p)])

    def is_straight(p: Vector, scaled: list[int]) -> bool:
        u, v, w = (r(p, scaled, t) for t in (1, -2, 0))
        bend = hypot(*[2 * a + b - 3 * c for a, b, c in zip(u, v, w)])
        return bool(bend <= 1e-12 * (problem.size + hypot(*u) + hypot(*w)) < inf)

    for j, ends in enumerate(zip(problem.lower, problem.upper)):
        if ends == (-inf, inf) and all(is_straight(p, [*found, j]) for p in points):
            matters = any(dist(r(p, [j], 0), r(p, [j], 1)) > 1e-6 * problem.size for p in points)
            found += [j] * matters
    return found


def distinct(minima: list[Linearised]) -> list[Linearised]:
    """One for each height, from a sorted list."""
    return minima[:1] + [b for a, b in zip(minima, minima[1:]) if not _level_with(a, b)]


def _level_with(low: Linearised, high: Linearised) -> bool:
    return bool(high.misfit <= low.misfit * (1 + _TOLERANCE) + low.noise)


def _within(rng: Random, value: float, low: float, high: float) -> float:
    """Stray values must scatter: clipped, they would all reach one minimum, and end the search."""
    if low <= value <= high:
        return value
    near, far = (low, high) if value < low else (high, low)
    reach = min(abs(far - near), 3 * abs(near or value))
    return near + copysign(reach * rng.random(), far - near)


def _some_of(rng: Random, parent: Linearised, problem: Problem) -> dict[int, float]:
    nonlinear = [j for j in range(len(parent.p)) if j not in problem.linear]
    return {
        j: parent.p[j]
        for j in rng.sample(nonlinear, rng.randrange(len(nonlinear) // 2, len(nonlinear)))
    }


def _descents(problem: Problem, starts: list[Vector]) -> Iterator[Linearised]:
    points = []
    for start in starts:
        with suppress(ArithmeticError):
            point = Point(problem, start)
            points.append((point.misfit, point.p))
    for _, start in sorted(points)[:_DESCENTS]:
        if end := minimise(problem, start, _TOLERANCE, _STEPS):
            yield end
