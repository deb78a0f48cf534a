"""Prediction and calibration from a linear estimate."""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction
from itertools import islice
from typing import TYPE_CHECKING, Any

from ...arithmetic.vectors import pick
from ...tables.options import ReadOptions
from ..estimation.estimate import Estimate
from ..estimation.points import points_at
from .bands import predictions
from .predictor import Located, Predictor, Question, in_place

if TYPE_CHECKING:
    from .calibration import Curve


class LinearPredictor(Predictor):
    """Where η is linear in the coefficients."""

    _estimate: Estimate

    def _points(self, data: Any, options: ReadOptions, with_variance: bool) -> Iterator[Located]:
        for points, seen in points_at(self._estimate, data, options):
            yield points.fractions(with_variance), seen

    def _curve(self) -> Curve:
        from .calibration import LinearCurve

        return LinearCurve(self._estimate)


class PlainPredictor(LinearPredictor):
    """Where η is also the response itself, which is several times as quick."""

    def _predict(self, data: Any, options: ReadOptions, question: Question) -> Iterator[Any]:
        unit, arithmetic = self._line._error_variance, self._arithmetic
        if unit is None:
            yield from super()._predict(data, options, question)
            return
        batches = list(points_at(self._estimate, data, options))
        readings = self._new_readings(question, [seen for _, seen in batches])
        for points, seen in batches:
            if not question.interval:
                yield from in_place(arithmetic.vector(points.fitted()), seen)
                continue
            own = pick(list(islice(readings, len(seen.batch.rows))), seen.kept)
            t = self._line._margin(Fraction(1), question.level)
            yield from in_place(
                predictions(points.fitted(), points.spreads(), unit, own, t, arithmetic), seen
            )
