"""A model at its fitted parameters: its values at any points, and their variances.

A small error e in the parameters moves a value by g·e, where g is its gradient. So the value has
the variance σ²·gᵀ(JᵀWJ)⁻¹g: the delta method.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from fractions import Fraction
from math import inf

from ..arithmetic import Arithmetic, Vector
from ..arithmetic.scaled import Scaled, common_scale, scaled
from ..arithmetic.vectors import dot, others
from ..errors import InputError
from .decimal_functions import computing_in
from .models import Evaluator, Model
from .solution import Solution

Place = Callable[[int], str]  # says where a point stands, for a message


def _anywhere(_: int) -> str:
    return "the point"


class FittedCurve:
    """`x` holds a column for each predictor."""

    def __init__(self, model: Model, solution: Solution, field: Arithmetic) -> None:
        self._model, self._solution, self._field = model, solution, field
        self._p = list(map(field.nearest, solution.values))

    def values(self, x: Sequence[Scaled], place: Place = _anywhere) -> Scaled:
        return scaled(self._finite(x, place, lambda f: f.values(self._p)))

    def slopes(self, x: Sequence[Scaled]) -> Scaled:
        return scaled(self._finite(x, _anywhere, lambda f: f.slopes(self._p)))

    def variances(self, x: Sequence[Scaled], place: Place = _anywhere) -> list[Fraction]:
        """In units of σ². A point that the data do not determine is refused."""
        columns = [[0] * len(x[0].ints)] * len(self._p)
        for j in others(self._solution.held, len(self._p)):
            columns[j] = self._finite(x, place, lambda f: f.derivative(self._p, j))  # noqa: B023
        inverse, denominator = common_scale(list(map(scaled, self._solution.inverse)))
        variances = []
        for i, (g, d) in enumerate(map(scaled, zip(*columns))):
            for relation in self._solution.relations:
                moves = [weight * g[j] for j, weight in enumerate(relation)]
                if abs(sum(moves)) * 10**5 > sum(map(abs, moves)):
                    raise InputError(f"{place(i)}: the data do not determine the curve here")
            variances.append(
                Fraction(dot(g, [dot(row, g) for row in inverse]), d * d * denominator)
            )
        return variances

    def _finite(
        self, x: Sequence[Scaled], place: Place, compute: Callable[[Evaluator], Vector]
    ) -> Vector:
        with computing_in(self._field):
            values = compute(self._model.on(list(map(self._field.vector, x)), self._field))
            for i, value in enumerate(values):
                if not abs(value) < inf:
                    raise InputError(f"{place(i)}: the model overflows or is undefined here")
        return values
