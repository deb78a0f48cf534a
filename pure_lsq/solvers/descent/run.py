"""Running gradient descent to its end, or to an error that says what to change.

It works on A as given, dependent columns included, and calls no factorization or direct solver.
Conjugate descent judges its own convergence. Steepest descent would take too long to do so, and a
few decimal digits cannot. They take plain steps, and are judged by their distance from its answer.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from fractions import Fraction
from typing import Any, NamedTuple

from ...arithmetic import Arithmetic, Number, Vector
from ...arithmetic.multiprecision import FewDigits
from ...arithmetic.numbers import Exact, rational
from ...arithmetic.precision import working
from ...arithmetic.scaled import scaled
from ...rounded.descent import conjugate_steps, steepest_steps
from ..data_matrix import DataMatrix
from .convergence import converge
from .history import Descent, History, OutOfSteps
from .loss import Loss, sizes

MAX_FRACTION_BITS = 60_000  # exact steepest descent triples the length of its numbers each step
_ADVICE = "centre and rescale the columns, raise digits=, or solve directly with lstsq"


class _Settings(NamedTuple):
    conjugate: bool
    start: Vector
    learning_rate: Exact | None
    tolerance: Fraction


def descend(
    A: DataMatrix,
    b: Vector,
    conjugate: bool = True,
    start: Vector | None = None,
    learning_rate: Exact | None = None,
    tolerance: Exact | None = None,
    max_iterations: int | None = None,
    callback: Callable[[Vector], Any] | None = None,
) -> Descent:
    if tolerance is None:
        tolerance = _default_tolerance(A.arithmetic, conjugate)
    if max_iterations is None:
        max_iterations = 1000 + 50 * A.width if conjugate else 100_000
    settings = _Settings(conjugate, start or [0] * A.width, learning_rate, Fraction(tolerance))
    history = History(A.arithmetic, max_iterations, callback)
    try:
        return _to_the_end(A, b, settings, history)
    except OutOfSteps:
        if _is_near(history.x, _goal(A, b, settings), settings):
            return history.result(scaled(history.x), settings.tolerance)
        change = _ADVICE if conjugate else 'or use method="conjugate"'
        trouble = f"descent has not converged; raise max_iterations, {change}"
        raise history.failure(trouble) from None


def _default_tolerance(arithmetic: Arithmetic, conjugate: bool) -> Exact:
    """Two thirds of the digits, or none where descent ends exactly."""
    if arithmetic.exact and conjugate:
        return 0
    bits = 10 * arithmetic.digits // 3 if isinstance(arithmetic, FewDigits) else arithmetic.bits
    return Fraction(1, 2 ** (bits * 2 // 3))


def _to_the_end(A: DataMatrix, b: Vector, settings: _Settings, history: History) -> Descent:
    start, tolerance = settings.start, settings.tolerance
    if not any(map(any, A.columns.entries)):  # then no direction leads down
        history.record(start, scaled(b).square(), is_start=True)
        return history.result(scaled(start), None)
    if settings.conjugate and not A.arithmetic.exact and not isinstance(A.arithmetic, FewDigits):
        if x := converge(A, b, start, tolerance, history.record):
            return history.result(x, tolerance)
    elif _steps_to_goal(A, b, settings, history):
        return history.result(scaled(history.x), tolerance)
    elif A.arithmetic.exact:
        return history.result(scaled(history.x), None)
    raise history.failure(f"descent has stalled; {_ADVICE}")


def _steps_to_goal(A: DataMatrix, b: Vector, settings: _Settings, history: History) -> bool:
    """Step in just the precision asked for. False if the steps end before x is near the goal."""
    goal = _goal(A, b, settings) if settings.tolerance else None
    with working(A.arithmetic, sizes(A, b, settings.start), guard=2) as field:
        for count, (x, loss) in enumerate(_plain_steps(Loss(A, b, field), settings)):
            history.record(x, loss, is_start=not count)
            _require_progress(history, settings)
            if _is_near(x, goal, settings):
                return True
    return False


def _plain_steps(loss: Loss, settings: _Settings) -> Iterator[tuple[Vector, Number]]:
    """Each x and its loss. When rounding halts x, the gradient is taken afresh."""
    field, A, At = loss.field, loss.times, loss.transposed_times
    rate = settings.learning_rate and field.nearest(settings.learning_rate)
    x, origin = field.vector(scaled(settings.start)), None
    r = field.vector(loss.residual(scaled(settings.start)))
    yield x, field.dot(r, r)
    while x != origin:
        origin, idle = x, 0
        exact = loss.residual(scaled(x))
        r, g = field.vector(exact), field.vector(loss.A.columns.moments(exact))
        if settings.conjugate:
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


def _require_progress(history: History, settings: _Settings) -> None:
    loss = history.losses[-1]
    if not loss <= 4 * history.losses[0]:
        cure = "lower learning_rate, or leave it out for an exact line search"
        raise history.failure(f"descent diverges; {cure if settings.learning_rate else _ADVICE}")
    is_long = isinstance(loss, Fraction) and loss.denominator.bit_length() > MAX_FRACTION_BITS
    if is_long and not settings.conjugate:
        raise history.failure(
            "the fractions of steepest descent are too long to go on; use floats, or use "
            'method="conjugate"'
        )


def _goal(A: DataMatrix, b: Vector, settings: _Settings) -> Vector | None:
    """Where conjugate descent ends, if it can vouch for that."""
    if A.arithmetic.exact:
        return descend(A, b, start=settings.start).x
    x = converge(A, b, settings.start, settings.tolerance / 100, lambda *_: None)
    return x.fractions() if x else None


def _is_near(x: Vector, goal: Vector | None, settings: _Settings) -> bool:
    """Beside the goal's largest entry, or if it has none, beside the start's."""
    if goal is None:
        return False
    measure = goal if any(goal) else scaled(settings.start).fractions()
    allowed = settings.tolerance * max(map(abs, measure))
    return all(abs(rational(value) - aim) <= allowed for value, aim in zip(x, goal))
