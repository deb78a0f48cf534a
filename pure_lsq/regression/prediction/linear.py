"""Prediction from a linear estimate."""

from __future__ import annotations

from ...arithmetic.scaled import Scaled
from ...errors import InputError
from ...formula.evaluation import Evaluator
from ..estimation.describe import relations
from ..estimation.points import Points
from ..inference.linear import LinearUncertainty
from ..summing.observations import Observations
from .link import Link
from .predictor import Predictor


class LinearPredictor(Predictor):
    def __init__(self, uncertainty: LinearUncertainty, link: Link) -> None:
        self.estimate = estimate = uncertainty.estimate
        ends = next(iter(estimate.sums.ranges.values()), ())
        super().__init__(estimate.model, uncertainty, ends, link)
        self.factors = estimate.design.levels

    def at(self, seen: Observations) -> Points:
        points = Points.of(self.estimate, seen)
        if (i := points.undetermined()) is not None:
            raise InputError(
                f"{seen.origin} {seen.rows[i]}: the data do not determine a prediction here, as "
                "this point breaks a relation that holds in them: "
                + "; ".join(relations(self.estimate))
            )
        return points

    def along(self, xs: Scaled) -> Points:
        return Points.along(self.estimate, self._evaluator(xs), {})

    def slopes(self, xs: Scaled) -> Scaled:
        return Points.along(self.estimate, self._evaluator(xs), {}, self.model.axis).fitted()

    def _evaluator(self, xs: Scaled) -> Evaluator:
        assert self.model.axis
        return Evaluator([(self.model.axis, xs)], len(xs.ints), self.estimate.arithmetic)
