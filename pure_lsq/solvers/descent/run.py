"""Running gradient descent: its options, its history, and its failures.

It works on A as given, dependent columns included, and calls no factorization or direct solver.
Conjugate descent judges its own arrival. Steepest descent would take too long to do so, and a few
decimal digits cannot. They go by the book, and are judged by their distance from where it ends.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from decimal import getcontext, localcontext
from fractions import Fraction
from functools import cached_property
from typing import Any, NamedTuple

from ...arithmetic import Arithmetic, Number, Vector
from ...arithmetic.multiprecision import FewDigits
from ...arithmetic.numbers import Exact, rational
from ...arithmetic.precision import working
from ...arithmetic.scaled import scaled
from ...errors import ConvergenceError
from ...report.numbers import show
from ...rounded.descent import conjugate_steps, steepest_steps
from ..data_matrix import DataMatrix
from .convergence import Watcher, converge
from .loss import Loss, sizes

MAX_FRACTION_BITS = 60_000  # exact steepest descent triples the length of its numbers each step
_FLAT = "the gradient is exactly zero"
_CLOSE = "the gradient is negligible, and x is within {} of the solution, relative to its size"
_ADVICE = "centre and rescale the columns, raise digits=, or solve directly with lstsq"


class Descent(NamedTuple):
    """`history` holds the loss ‖Ax - b‖² at the start and after each of the `iterations`."""

    x: Vector
    iterations: int
    history: Vector
    reason: str


class Options(NamedTuple):
    conjugate: bool = True
    start: Vector | None = None
    learning_rate: Exact | None = None
    tolerance: Exact | None = None
    max_iterations: int | None = None
    callback: Callable[[Vector], Any] | None = None


class _OutOfSteps(Exception):
    pass


def descend(A: DataMatrix, b: Vector, options: Options | None = None) -> Descent:
    run = _Run(A, b, options or Options())
    try:
        return run.to_the_end()
    except _OutOfSteps:
        if run.is_near_goal():
            return run.result()
        change = _ADVICE if run.options.conjugate else 'or use method="conjugate"'
        raise run.failure(f"descent has not converged; raise max_iterations, {change}") from None


def _default_tolerance(arithmetic: Arithmetic, conjugate: bool) -> Exact:
    """Two thirds of the digits, or none where descent ends exactly."""
    if arithmetic.exact and conjugate:
        return 0
    bits = 10 * arithmetic.digits // 3 if isinstance(arithmetic, FewDigits) else arithmetic.bits
    return Fraction(1, 2 ** (bits * 2 // 3))


class _Run:
    def __init__(self, A: DataMatrix, b: Vector, options: Options) -> None:
        self._A, self._b, self._arithmetic, self.options = A, b, A.arithmetic, options
        self._start = options.start or [0] * A.width
        usual = _default_tolerance(A.arithmetic, options.conjugate)
        self._tolerance = Fraction(usual if options.tolerance is None else options.tolerance)
        enough = 1000 + 50 * A.width if options.conjugate else 100_000
        self._most = enough if options.max_iterations is None else options.max_iterations
        is_rounded = not A.arithmetic.exact and not isinstance(A.arithmetic, FewDigits)
        self._judges_itself = options.conjugate and is_rounded
        self._callers_context = getcontext()
        self._x: Vector = []  # these two are in the numbers of the field in use
        self._history: Vector = []

    def to_the_end(self) -> Descent:
        A = self._A
        if not any(map(any, A.columns.entries)):  # then no direction leads down
            self._record(self._start, sum(v * v for v in scaled(self._b).fractions()), True)
            return self.result(_FLAT)
        if not self._judges_itself:
            with working(A.arithmetic, sizes(A, self._b, self._start), guard=2) as field:
                return self._by_the_book(Loss(A, self._b, field))
        if (x := self._arrival(self._tolerance, self._record)) is None:
            raise self.failure(f"descent has stalled; {_ADVICE}")
        self._x = x
        return self.result()

    def _arrival(self, tolerance: Fraction, watch: Watcher) -> list[Fraction] | None:
        last_place = Fraction(1, 4 << self._arithmetic.bits)
        x = converge(self._A, self._b, self._start, tolerance or last_place, watch)
        return None if x is None else x.fractions()

    def _by_the_book(self, terrain: Loss) -> Descent:
        """Plain steps in just the precision asked for, until x is near the goal."""
        field = terrain.field
        r, _ = terrain.residual_and_gradient(scaled(self._start))
        self._record(field.vector(scaled(self._start)), field.dot(r, r), True)
        steps = self._plain_steps(terrain)
        while not (self._tolerance and self.is_near_goal()):
            if (reached := next(steps, None)) is None:
                if field.exact:
                    return self.result(_FLAT)
                raise self.failure(f"descent has stalled; {_ADVICE}")
            self._record(*reached, False)
            self._require_progress()
        return self.result()

    def _plain_steps(self, terrain: Loss) -> Iterator[tuple[Vector, Number]]:
        """Each x and its loss. When rounding halts x, the gradient is taken afresh."""
        field, A, At = terrain.field, terrain.times, terrain.transposed_times
        rate = self.options.learning_rate and field.nearest(self.options.learning_rate)
        x, origin = self._x, None
        while x != origin:
            origin, idle = x, 0
            r, g = terrain.residual_and_gradient(scaled(x))
            if self.options.conjugate:
                steps = conjugate_steps(A, At, g, field)
            else:
                steps = steepest_steps(A, At, g, field, rate)
            for step in steps:
                last, x = x, field.axpy(step.length, step.p, x)
                r = field.axpy(-step.length, step.Ap, r)
                yield x, field.dot(r, r)
                idle = idle + 1 if x == last else 0
                if idle > len(x):
                    break

    def _record(self, x: Vector, loss: Number, is_start: bool) -> None:
        if is_start:
            self._history = []
        elif len(self._history) > self._most:
            raise _OutOfSteps
        self._x = x
        self._history.append(loss)
        if self.options.callback:
            iterate = self._figures(x)
            with localcontext(self._callers_context):  # ours may be the active one
                self.options.callback(iterate)

    def _require_progress(self) -> None:
        loss = self._history[-1]
        if not loss <= 4 * self._history[0]:
            cure = "lower learning_rate, or leave it out for an exact line search"
            raise self.failure(
                f"descent diverges; {cure if self.options.learning_rate else _ADVICE}"
            )
        is_long = self._arithmetic.exact and loss.denominator.bit_length() > MAX_FRACTION_BITS
        if is_long and not self.options.conjugate:
            raise self.failure(
                "the fractions of steepest descent are too long to go on; use floats, or use "
                'method="conjugate"'
            )

    @cached_property
    def _goal(self) -> list[Fraction] | None:
        """Where conjugate descent ends, if it can vouch for that."""
        if self._arithmetic.exact:
            return descend(self._A, self._b, Options(start=self._start)).x
        return self._arrival(self._tolerance / 100, lambda *_: None)

    def is_near_goal(self) -> bool:
        """Beside the goal's largest entry, or if it has none, beside the start's."""
        if (goal := self._goal) is None:
            return False
        measure = goal if any(goal) else scaled(self._start).fractions()
        allowed = self._tolerance * max(map(abs, measure))
        return all(abs(rational(value) - aim) <= allowed for value, aim in zip(self._x, goal))

    def result(self, reason: str = "") -> Descent:
        x = self._arithmetic.vector(scaled(self._x))
        close = _CLOSE.format(show(self._tolerance, 1))
        return Descent(x, len(self._history) - 1, self._figures(self._history), reason or close)

    def failure(self, trouble: str) -> ConvergenceError:
        message = f"after {max(0, len(self._history) - 1):,} steps, {trouble}"
        return ConvergenceError(message, self._figures(self._x), self._figures(self._history))

    def _figures(self, values: Vector) -> Vector:
        """As users receive them. A float that has overflowed stays as it is."""
        figure = self._arithmetic.figure
        return [
            v if type(v) is float and not self._arithmetic.digits else figure(rational(v))
            for v in values
        ]
