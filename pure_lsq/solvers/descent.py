"""Running gradient descent, and deciding when it has arrived.

A small gradient proves nothing: along the floor of a narrow valley it is tiny far from the
minimum. No test that sees only the gradient can tell the two apart. So a small gradient merely
proposes to stop, and the iterate is accepted only if the exact engine finds no error left in it.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from fractions import Fraction
from typing import TYPE_CHECKING, Any, NamedTuple

from ..arithmetic import Arithmetic, Number, Vector
from ..arithmetic.numbers import Exact
from ..arithmetic.scaled import Scaled, scaled
from ..errors import ConvergenceError
from ..linalg.descent import Iterate, iterates
from ..report.numbers import show
from .operand import Operand
from .problem import Problem
from .problem import unit as unit_of

if TYPE_CHECKING:
    from ..report.plots import Picture

MAX_FRACTION_BITS = 60_000  # exact steepest descent triples the length of its numbers each step


class Descent(NamedTuple):
    """`history` holds the loss ‖Ax - b‖² at the start and after each of the `iterations`."""

    x: Vector
    iterations: int
    history: Vector
    reason: str

    def plot(self, path: Any = None) -> Picture:
        """The loss by step, as an SVG picture, saved to `path` if that is given."""
        from ..report.plots import loss_by_step

        return loss_by_step(self.history).saved(path)


def descend(
    operand: Operand,
    b: Vector,
    conjugate: bool = True,
    start: Vector | None = None,
    learning_rate: Number | None = None,
    tolerance: Exact | None = None,
    max_iterations: int | None = None,
    callback: Callable[[Vector], Any] | None = None,
) -> Descent:
    A = Problem(operand.rows, operand.width, operand.arithmetic)
    arithmetic = A.arithmetic
    start = arithmetic.rounded([start])[0] if start else [arithmetic.zero] * A.width
    tolerance = _default_tolerance(arithmetic, conjugate) if tolerance is None else tolerance
    if max_iterations is None:
        max_iterations = 1000 + 50 * A.width if conjugate else 100_000
    goal = _Goal(A, b, start, tolerance)
    run = _Run(A, b, start, conjugate, arithmetic.number(tolerance))
    history: Vector = []
    for step, now in enumerate(run.iterates(learning_rate)):
        x = run.in_user_units(now.x)
        history.append(now.loss * run.b_unit * run.b_unit)
        if callback:
            callback(x)
        if (step == max_iterations or run.is_flat(now)) and goal.is_near(x):
            break
        trouble = run.trouble(now, step == max_iterations, learning_rate is not None)
        if trouble:
            raise ConvergenceError(f"after {step:,} steps, {trouble}", x, history)
    if not goal.is_near(x):
        raise ConvergenceError(f"after {step:,} steps, descent has stalled; {_ADVICE}", x, history)
    exact = arithmetic.exact and not any(now.downhill)
    reason = "the gradient is exactly zero" if exact else _CLOSE.format(show(tolerance, 1))
    return Descent(arithmetic.public(x), step, arithmetic.public(history), reason)


_ADVICE = "centre and rescale the columns, raise digits=, or solve directly with lstsq"
_CLOSE = "the gradient is negligible, and x is within {} of the solution, relative to its size"


def require_arrival(A: Problem, b: Vector, x: Vector) -> None:
    """Refuse an x that descent from zero would not accept."""
    if not _Goal(A, b, [0] * A.width, _default_tolerance(A.arithmetic, True)).is_near(x):
        raise ConvergenceError(f"descent has not found every entry of x; {_ADVICE}", x)


def _default_tolerance(arithmetic: Arithmetic, conjugate: bool) -> Exact:
    ends_exactly = arithmetic.exact and conjugate
    return 0 if ends_exactly else Fraction(1, 2 ** (arithmetic.bits * 2 // 3))


class _Goal:
    """Where descent must end: at A⁺b, plus the part of its start that lies in the null space."""

    def __init__(self, A: Problem, b: Vector, start: Vector, tolerance: Exact) -> None:
        start = scaled(start).fractions()
        x = A.solve([b])[0].fractions()
        if any(start) and A.rank < A.width:
            (seen,) = A.solve([A.times(start).fractions()])
            x = [v + s - part for v, s, part in zip(x, start, seen.fractions())]
        self.x: Vector = scaled(A.arithmetic.rounded([x])[0]).fractions()
        self.arithmetic, self.tolerance = A.arithmetic, tolerance
        sizes = [_peak(column) for column in A.scaled_columns]
        terms = [size * max(abs(s), abs(v)) for size, s, v in zip(sizes, start, self.x)]
        reach = max([_peak(scaled(b)), *terms])
        largest = max(map(abs, self.x), default=0)
        # An entry that is small is judged both beside the largest and by its effect on Ax.
        self.floors = [min(filter(None, (largest, s and reach / s)), default=0) for s in sizes]

    def is_near(self, x: Vector) -> bool:
        return self.arithmetic.finite([x]) and all(
            abs(value - goal) <= self.tolerance * max(abs(goal), floor)
            for value, goal, floor in zip(scaled(x).fractions(), self.x, self.floors)
        )


def _peak(vector: Scaled) -> Fraction:
    return Fraction(max(map(abs, vector.ints), default=0), vector.denominator)


class _Run:
    """The problem at sizes near 1, where no square overflows, and the tests for stopping."""

    def __init__(
        self, A: Problem, b: Vector, start: Vector, conjugate: bool, tolerance: Number
    ) -> None:
        self.arithmetic = arithmetic = A.arithmetic
        self.start, self.conjugate, self.tolerance = start, conjugate, tolerance
        self.sizes = [max(map(abs, column), default=arithmetic.zero) for column in A.columns]
        (b,) = arithmetic.rounded([b])
        reach = [size * abs(s) for size, s in zip(self.sizes, start)]
        self.b_size = max([*map(abs, b), *reach], default=0) or arithmetic.one
        self.b_unit = unit_of(self.b_size, arithmetic)
        # A scale for each column speeds things up, but would change which solution is shortest.
        separately = conjugate and A.rank == A.width
        self.units = [
            unit_of(size if separately else max(self.sizes), arithmetic) for size in self.sizes
        ]
        self.columns = [[a / unit for a in column] for column, unit in zip(A.columns, self.units)]
        self.b = [value / self.b_unit for value in b]
        self.lowest: Number = None

    def iterates(self, learning_rate: Number | None) -> Iterator[Iterate]:
        if not self.columns or not self.b:
            return iter([Iterate(self.start, self.arithmetic.dot(self.b, self.b), [])])
        x = [s * unit / self.b_unit for s, unit in zip(self.start, self.units)]
        if learning_rate is not None:
            learning_rate = self.arithmetic.number(learning_rate) * self.units[0] * self.units[0]
        return iterates(self.columns, self.b, x, self.arithmetic, self.conjugate, learning_rate)

    def in_user_units(self, x: Vector) -> Vector:
        return [value and value * (self.b_unit / unit) for value, unit in zip(x, self.units)]

    def is_flat(self, now: Iterate) -> bool:
        bar = self.tolerance * (self.b_size / self.b_unit) / 1000
        return all(abs(g) <= bar * (s / u) for g, s, u in zip(now.downhill, self.sizes, self.units))

    def trouble(self, now: Iterate, out_of_steps: bool, fixed_rate: bool) -> str | None:
        """Why descent cannot go on, and what to change."""
        self.lowest = now.loss if self.lowest is None else min(self.lowest, now.loss)
        if not self.arithmetic.finite([[now.loss]]) or now.loss > 4 * self.lowest + self.tolerance:
            cure = "lower learning_rate, or leave it out for an exact line search"
            return f"descent diverges; {cure if fixed_rate else _ADVICE}"
        change = _ADVICE if self.conjugate else 'or use method="conjugate"'
        if out_of_steps:
            return f"descent has not converged; raise max_iterations, {change}"
        long = self.arithmetic.exact and now.loss.denominator.bit_length() > MAX_FRACTION_BITS
        if long and not self.conjugate:
            return f"the fractions of steepest descent are too long to go on; use floats, {change}"
        return None
