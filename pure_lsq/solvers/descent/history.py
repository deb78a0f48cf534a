"""The iterates of a descent and their losses, as its user sees them."""

from __future__ import annotations

from collections.abc import Callable
from decimal import getcontext, localcontext
from fractions import Fraction
from typing import Any, NamedTuple

from ...arithmetic import Arithmetic, Number, Vector
from ...arithmetic.numbers import rational
from ...arithmetic.scaled import Scaled
from ...errors import ConvergenceError


class Descent(NamedTuple):
    x: Vector
    losses: Vector  # ‖Ax - b‖², at the start and after each step
    tolerance: Fraction | None  # within which x lies of the solution. None: it is exact.


class OutOfSteps(Exception):
    pass


class History:
    """The last `x` and all the `losses` are in the numbers of the field in use."""

    def __init__(
        self, arithmetic: Arithmetic, most_steps: int, callback: Callable[[Vector], Any] | None
    ) -> None:
        self._arithmetic, self._most_steps, self._callback = arithmetic, most_steps, callback
        self._callers_context = getcontext()
        self.x: Vector = []
        self.losses: Vector = []

    def record(self, x: Vector, loss: Number, is_start: bool = False) -> None:
        if is_start:
            self.losses = []
        elif len(self.losses) > self._most_steps:
            raise OutOfSteps
        self.x = x
        self.losses.append(loss)
        if self._callback:
            iterate = self._figures(x)
            with localcontext(self._callers_context):  # ours may be the active one
                self._callback(iterate)

    def result(self, x: Scaled, tolerance: Fraction | None) -> Descent:
        return Descent(self._arithmetic.vector(x), self._figures(self.losses), tolerance)

    def failure(self, trouble: str) -> ConvergenceError:
        message = f"after {max(0, len(self.losses) - 1):,} steps, {trouble}"
        return ConvergenceError(message, self._figures(self.x), self._figures(self.losses))

    def _figures(self, values: Vector) -> Vector:
        """As users receive them. A float that has overflowed stays as it is."""
        figure = self._arithmetic.figure
        return [
            v if type(v) is float and not self._arithmetic.digits else figure(rational(v))
            for v in values
        ]
