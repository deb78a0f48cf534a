"""Prediction, as every kind of fit shares it.

It rests on a fit of some η, which is mostly the response itself. For a straightened curve, a link
function carries η back to y.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from itertools import chain
from typing import Any, NamedTuple, Protocol

from ...arithmetic.numbers import Exact, convert_each, looks_like_number, rational
from ...arithmetic.scaled import Scaled
from ...arithmetic.vectors import pick, scatter
from ...errors import InputError, ShapeError, quote
from ...formula.expressions import inputs
from ...formula.terms import parse_expression
from ...matrix.entries import is_sequence
from ...report.numbers import show
from ..inference.uncertainty import Uncertainty
from ..summing.model import Model
from ..summing.observations import Factors, Observations
from .bands import Prediction, predictions, standard_errors
from .link import Link
from .new_data import observed


class FittedPoints(Protocol):
    """A fit at some points."""

    def fitted(self) -> Scaled:
        """η"""

    def unscaled_variances(self) -> Scaled:
        """The variances of η, in units of σ²."""

    def undetermined(self) -> int | None:
        """The first point at which the data do not determine η."""


class Precision(NamedTuple):
    """Of a new reading: its relative weight, or its σ. Either may be a list."""

    weights: Any = None
    sigma: Any = None


class Predictor(ABC):
    """Each kind of fit says what η is at given points. `ends` span a lone predictor's data."""

    factors: Factors = {}

    def __init__(
        self, model: Model, uncertainty: Uncertainty, ends: Sequence[Fraction], link: Link
    ) -> None:
        self.model, self.uncertainty, self.ends, self.link = model, uncertainty, ends, link

    @abstractmethod
    def at(self, seen: Observations) -> FittedPoints:
        """At new rows. One that the data do not determine is refused."""

    @abstractmethod
    def along(self, xs: Scaled) -> FittedPoints:
        """At these values of a lone predictor. InputError is raised outside the model's domain."""

    @abstractmethod
    def slopes(self, xs: Scaled) -> Scaled:
        """dη/dx, likewise."""

    def predict(self, data: Any, interval: str | None, level: Any, given: Precision) -> list[Any]:
        """For each row a value or a `Prediction`, or None if it misses a predictor."""
        model = self.model._replace(arithmetic=self.uncertainty.arithmetic)
        batches = list(observed(model, data, self.factors))
        located = list(map(self.at, batches))
        readings = self._new_readings(given, batches) if interval == "prediction" else [0]
        is_sigma = model.absolute or given.sigma is not None
        found: list[Any] = []
        for points, seen in zip(located, batches):
            if interval is None:
                found += _in_place(self.link.arithmetic.vector(self.link.y(points.fitted())), seen)
                continue
            own = pick(readings, (len(found) + i for i in seen.kept)) if readings[1:2] else readings
            found += _in_place(self.intervals(points, level, own, is_sigma), seen)
        return found

    def intervals(
        self,
        points: FittedPoints,
        level: Any,
        readings: Sequence[Exact] = (0,),
        is_sigma: bool = False,
    ) -> Iterator[Prediction]:
        """`readings` are the variances that new readings add; if `is_sigma`, those of y."""
        etas, link, unit = points.fitted(), self.link, self.uncertainty.error_variance
        if unit is None:
            return (Prediction(y, None, None, None) for y in link.arithmetic.vector(link.y(etas)))
        if is_sigma:
            readings = link.carried_to_eta(readings, etas)
        errors = standard_errors(points.unscaled_variances(), unit, readings, link.arithmetic)
        return predictions(etas, errors, self.uncertainty.margin(Fraction(1), level), link)

    def _new_readings(self, given: Precision, batches: list[Observations]) -> list[Any]:
        """An expression for a weight or σ is worked out.

        The fit's own is the default, if it needs only the predictors.
        """
        model, values = self.model, given._asdict()
        rules = {k: parse_expression(v) for k, v in values.items() if _is_expression(v)}
        if model.weights and given.weights is None and given.sigma is None:
            rules = {"sigma" if model.absolute else "weights": model.weights}
        for name, rule in rules.items():
            if set(inputs(rule.node)) <= set(model.predictors):
                found = (_in_place(s.evaluate(rule.node).fractions(), s, 1) for s in batches)
                values[name] = list(chain.from_iterable(found))
            elif values[name]:
                raise InputError(f"{name}= may use only the predictors, not {quote(rule.text)}")
        return self.reading_variances(Precision(**values), sum(len(s.batch.rows) for s in batches))

    def reading_variances(self, precision: Precision, count: int) -> list[Any]:
        """Of `count` new readings: one for each, or one for all."""
        if precision.weights is not None and precision.sigma is not None:
            raise InputError("give weights= or sigma=, not both")
        is_absolute, unit = precision.sigma is not None, self.uncertainty.error_variance
        name, given = ("sigma", precision.sigma) if is_absolute else ("weights", precision.weights)
        if given is None and self.model.weights is not None:
            needed = "sigma" if self.model.absolute else "weights"
            raise InputError(f"the fit is weighted, so give the new reading's {needed}=")
        listed = list(given) if is_sequence(given) else [1 if given is None else given]
        values = convert_each(rational, listed, lambda _: name)
        if is_sequence(given) and len(values) != count:
            raise ShapeError(f"there are {count} points, but {name} has {len(values)} values")
        if values and min(values) <= 0:
            raise InputError(f"{name} must be above 0, not {show(min(values), 7)}")
        return [Fraction(value) ** 2 if is_absolute else unit and unit / value for value in values]


def _is_expression(given: Any) -> bool:
    return isinstance(given, str) and not looks_like_number(given.strip())


def _in_place(values: Iterable[Any], seen: Observations, gap: Any = None) -> list[Any]:
    """With a gap for each row that misses a value."""
    return scatter(values, seen.kept, len(seen.batch.rows), gap)
