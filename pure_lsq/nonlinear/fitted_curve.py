"""A model at its fitted parameters: its values at any points, and their variances.

A small error e in the parameters moves a value by g·e, where g is its gradient. So the value has
the variance σ²·gᵀ(JᵀWJ)⁻¹g: the delta method.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import cached_property, partial
from math import inf
from operator import mul

from ..arithmetic import FLOAT, Arithmetic, Vector, requested
from ..arithmetic.decimals import decimals
from ..arithmetic.scaled import IntRows, Scaled, common_scale, scaled
from ..arithmetic.vectors import dot, others, transpose
from ..errors import InputError
from ..regression.inference.uncertainty import Uncertainty
from ..regression.prediction.link import ETA, Link
from ..regression.prediction.predictor import Predictor
from ..regression.summing.model import Model
from ..regression.summing.observations import Observations
from .decimal_functions import computing_in
from .models import NonlinearModel
from .record import FitRecord

Place = Callable[[int], str]  # says where a point stands, for a message


class _Uncertainty(Uncertainty):
    def __init__(self, record: FitRecord, absolute: bool, arithmetic: Arithmetic) -> None:
        self._solution = solution = record.solution
        values = dict(zip(record.parameters, solution.values))
        super().__init__(
            values, solution.rss, record.n, solution.rank, absolute, record.log_density, arithmetic
        )

    def unscaled_covariance(self, i: int, j: int) -> Fraction | None:
        solution = self._solution
        is_defined = {i, j}.isdisjoint([*solution.held, *solution.unidentified])
        return solution.inverse[i][j] if is_defined else None


class FittedCurve(Predictor):
    """`function` gives the curve's values, and `model` says how to read its predictors."""

    def __init__(self, function: NonlinearModel, model: Model, record: FitRecord) -> None:
        arithmetic = requested(None, record.digits) or FLOAT
        uncertainty = _Uncertainty(record, model.absolute, arithmetic)
        super().__init__(model, uncertainty, record.ends, Link(ETA, arithmetic))
        self.function, self.solution = function, record.solution
        self.field = decimals(record.working_digits) if record.working_digits else FLOAT

    def at(self, seen: Observations) -> CurvePoints:
        points = CurvePoints(self, seen.values[1:], lambda i: f"{seen.origin} {seen.rows[i]}")
        if (i := points.undetermined()) is not None:
            raise InputError(f"{points.place(i)}: the data do not determine the curve here")
        return points

    def along(self, xs: Scaled) -> CurvePoints:
        return CurvePoints(self, [xs])

    def slopes(self, xs: Scaled) -> Scaled:
        return self.along(xs).slopes()


class CurvePoints:
    """`x` holds a column for each predictor."""

    def __init__(
        self, curve: FittedCurve, x: Sequence[Scaled], place: Place = lambda _: "the point"
    ) -> None:
        self._field, self._solution, self.place = curve.field, curve.solution, place
        self._p = list(map(curve.field.nearest, curve.solution.values))
        with computing_in(curve.field):
            self._f = curve.function.on(list(map(curve.field.vector, x)), curve.field)

    def fitted(self) -> Scaled:
        return scaled(self._finite(self._f.values))

    def slopes(self) -> Scaled:
        return scaled(self._finite(self._f.slopes))

    def unscaled_variances(self) -> Scaled:
        inverse, denominator = common_scale(list(map(scaled, self._solution.inverse)))
        gradients, d = self._gradients
        forms = [dot(g, [dot(row, g) for row in inverse]) for g in gradients]
        if min(forms, default=0) < 0:
            raise InputError("the saved fit is damaged: its field 'inverse' is not positive")
        return Scaled(forms, d * d * denominator)

    def undetermined(self) -> int | None:
        """The first point that moves under a change of parameters which the data cannot see."""
        for i, g in enumerate(self._gradients[0] if self._solution.relations else ()):
            for relation in self._solution.relations:
                moves = list(map(mul, relation, g))
                if abs(sum(moves)) * 10**5 > sum(map(abs, moves)):
                    return i
        return None

    @cached_property
    def _gradients(self) -> tuple[IntRows, int]:
        """One for each point, and their denominator. A held parameter counts as constant."""
        columns = [[0] * len(self._f.x[0])] * len(self._p)
        for j in others(self._solution.held, len(self._p)):
            columns[j] = self._finite(partial(self._f.derivative, j=j))
        ints, denominator = common_scale(list(map(scaled, columns)))
        return transpose(ints), denominator

    def _finite(self, compute: Callable[[Vector], Vector]) -> Vector:
        with computing_in(self._field):
            values = compute(self._p)
            for i, value in enumerate(values):
                if not abs(value) < inf:
                    raise InputError(f"{self.place(i)}: the model overflows or is undefined here")
        return values
