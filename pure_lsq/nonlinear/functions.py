"""A Python function as a model, with derivatives by central differences.

(f(p + h) - f(p - h)) / 2h errs in two ways: by the curve's bending if h is long, and by rounding if
h is short. The size of p says little about the right h: a peak at 1,700,000,000 may be 1 wide. So
we measure both errors, and move h until they are small.
"""

from __future__ import annotations

import inspect
import math
from collections.abc import Callable, Mapping
from functools import partial
from operator import sub
from random import Random
from typing import Any

from .. import limits
from ..arithmetic import FLOAT, Arithmetic, Rows, Vector
from ..errors import InputError, quote
from ..matrix.entries import is_sequence
from ..solvers.nonlinear.search import Guess
from .guesses import near_one, two_rows

_ACCURACY, _POOR = 1e-9, 1e-4  # relative errors of a derivative


def argument_names(function: Callable[..., Any], start: Any) -> list[str]:
    """Those after x. Where the function leaves their number open, the start settles it."""
    try:
        arguments = list(inspect.signature(function).parameters.values())
    except ValueError:  # some built-in functions have no signature
        arguments = []
    named = [a for a in arguments if a.kind in (a.POSITIONAL_ONLY, a.POSITIONAL_OR_KEYWORD)][1:]
    count = (
        len(start) if is_sequence(start) else sum(a.default is a.empty for a in named) or len(named)
    )
    if not count:
        raise InputError(
            "the function must take x and then its parameters; or give start= as a list"
        )
    limits.PARAMETERS.check(count)
    names = [a.name for a in named] + [f"p{j + 1}" for j in range(len(named), count)]
    try:
        if arguments:
            inspect.signature(function).bind(*range(count + 1))
    except TypeError as error:
        raise InputError(
            f"start has {count} values, which the function cannot take: {error}"
        ) from None
    return names[:count]


class FunctionModel:
    def __init__(self, function: Callable[..., Any], names: list[str]) -> None:
        self.function, self.names = function, names
        self.linear: list[int] = []
        self._mistake: TypeError | None = None

    def on(self, x: Rows, field: Arithmetic) -> _FunctionOnRows:
        return _FunctionOnRows(self.values, x)

    def guesser(self, x: Rows, y: Vector) -> Guess:
        return partial(_guess, len(self.names), x[0], y)

    def values(self, xs: Vector, p: Vector) -> Vector:
        """NaN where the function has none."""
        try:
            values = [self.function(x, *p) for x in xs]
        except (ArithmeticError, ValueError):  # an overflow, a pole, or the log of 0
            return [math.nan] * len(xs)
        except TypeError as error:  # Python's (-1)**0.5 is complex, which `math` refuses
            self._mistake = self._mistake or error
            return [math.nan] * len(xs)
        try:
            return [math.nan if isinstance(v, complex) else float(v) for v in values]
        except (TypeError, ValueError, OverflowError):
            raise InputError(
                f"the function must return one number, but gave {quote(values[0])}"
            ) from None

    def raise_mistake(self) -> None:
        """If no point gave a value, a TypeError was more likely a mistake in the function."""
        if self._mistake:
            raise self._mistake


def _guess(count: int, x: Vector, y: Vector, rng: Random, kept: Mapping[int, float]) -> Vector:
    """With no formula to read, each parameter may have any of the data's units."""

    def draw() -> float:
        i, k = two_rows(rng, len(y))
        run, rise = abs(x[i] - x[k]) or 1.0, abs(y[i] - y[k])
        size = rng.choice([1.0, run, 1 / run, rise, rise / run, max(map(abs, y))])
        beyond = rng.choice([x[0] - run, x[-1] + run])  # as c must be in (c - x)**b
        return float(rng.choice([x[i], y[i], beyond, *[size * near_one(rng, 3)] * 6]))

    return [kept[j] if j in kept else draw() for j in range(count)]


class _FunctionOnRows:
    accuracy = _ACCURACY

    def __init__(self, call: Callable[[Vector, Vector], Vector], x: Rows) -> None:
        self.x, self._call = x, call
        self._last: tuple[Vector, Vector, Vector] = [], [], []  # x, p and the values there
        self._steps: dict[int | None, float] = {}  # the h that served last time

    def values(self, p: Vector) -> Vector:
        if self._last[:2] != (self.x[0], p):
            self._last = self.x[0], list(p), self._call(self.x[0], p)
        return self._last[2]

    def derivative(self, p: Vector, j: int) -> Vector:
        def moved(h: float) -> Vector:
            return self._call(self.x[0], [*p[:j], p[j] + h, *p[j + 1 :]])

        return self._difference(moved, self.values(p), abs(p[j]), j)

    def slopes(self, p: Vector) -> Vector:
        def moved(h: float) -> Vector:
            return self._call([x + h for x in self.x[0]], p)

        return self._difference(moved, self.values(p), max(map(abs, self.x[0])), None)

    def _difference(
        self, moved: Callable[[float], Vector], middle: Vector, size: float, key: int | None
    ) -> Vector:
        rounding = FLOAT.eps * math.hypot(*middle)
        h = self._steps.get(key, 1e-5 * (size or 1))
        trials: dict[float, tuple[float, Vector]] = {}
        for _ in range(12):
            h = max(2.0 ** math.frexp(h)[1] / 2, math.ulp(size))  # so that p + h is exact
            if h in trials:
                break
            up, down = moved(h), moved(-h)
            rise = list(map(sub, up, down))
            bend = math.hypot(*[a + b - 2 * m for a, m, b in zip(up, middle, down)])
            change = math.hypot(*rise)
            is_long = not bend * bend <= rounding * change + 64 * rounding * rounding
            error = (
                (bend / change) * (bend / change) + rounding / change if change > 0 else math.inf
            )
            trials[h] = error, rise
            if error < _ACCURACY:
                break
            h = h / 32 if is_long else h * 32
        h = min(trials, key=lambda h: trials[h][0])
        if trials[h][0] > _POOR and key in self._steps:  # that h was for a distant point
            del self._steps[key]
            return self._difference(moved, middle, size, key)
        if trials[h][0] <= _POOR:
            self._steps[key] = h
        return [rise / (2 * h) for rise in trials[h][1]]
