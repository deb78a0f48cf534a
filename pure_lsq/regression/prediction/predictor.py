"""`predict` and `invert`, as every kind of fit shares them.

Both rest on a fit of some η, which is mostly the response itself. For a straightened curve, a
link function carries η back to y.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from functools import cached_property
from itertools import chain, repeat
from typing import TYPE_CHECKING, Any, NamedTuple

from ...arithmetic import Arithmetic, Number
from ...arithmetic.numbers import convert_each, looks_like_number, rational
from ...arithmetic.vectors import scatter
from ...errors import InputError, ShapeError, choose, quote
from ...formula.expressions import Constant, inputs
from ...formula.terms import parse_expression
from ...matrix.entries import is_sequence
from ...report.document import Block, Report, render
from ...tables.options import ReadOptions, read_options
from ..estimation.points import new_data
from ..inference.uncertainty import Interval, Uncertainty
from ..summing.model import Model
from ..summing.observations import Observations
from .bands import Prediction
from .link import ETA, Link

if TYPE_CHECKING:
    from ...report.plots import Picture
    from .answers import Answers
    from .calibration import Curve

Located = tuple[list[tuple[Fraction, Fraction]], Observations]


class Calibration(NamedTuple):
    x: Number
    stderr: Number
    low: Number
    high: Number
    extrapolated: bool  # whether x lies outside the data


class Question(NamedTuple):
    """Which interval is wanted, and how precise a new reading is."""

    interval: str | None = None
    level: Any = 0.95
    weights: Any = None
    sigma: Any = None


class Predictor(Report):
    _model: Model  # as the user stated it
    _arithmetic: Arithmetic
    _inputs: list[str]  # the data's files

    @property
    def _line(self) -> Uncertainty:
        """The fit of η."""
        raise NotImplementedError

    def _points(self, data: Any, options: ReadOptions, with_variance: bool) -> Iterator[Located]:
        """For each batch of new data, η and its variance over σ² at the rows that miss no value."""
        raise NotImplementedError

    def _curve(self) -> Curve:
        """η as a function of the lone predictor."""
        raise NotImplementedError

    @cached_property
    def _link(self) -> Link:
        return Link(ETA, self._arithmetic)

    def _band(self, eta: Fraction, variance: Fraction | None, level: Any) -> Interval:
        """The interval for y, where η has this variance."""
        margin = None if variance is None else self._line._margin(variance, level)
        return self._link.interval(eta, margin)

    @cached_property
    def _calibration_curve(self) -> Curve:
        return self._curve()

    def predict(
        self,
        data: Any = None,
        /,
        *,
        interval: str | None = None,
        level: Any = 0.95,
        weights: Any = None,
        sigma: Any = None,
        **columns: Any,
    ) -> Any:
        """The response at new points: a list, or for one point given as scalars, one value.

        With `interval="confidence"` (for the mean) or `"prediction"` (for a new reading, of these
        `weights` or `sigma`), each value is a `Prediction(fit, low, high, stderr)`.
        """
        choose("interval", interval, (None, "confidence", "prediction"))
        data, single = new_data(self._model, data, columns)
        results = list(
            self._predict(data, ReadOptions(), Question(interval, level, weights, sigma))
        )
        return results[0] if single else results

    def _predict(self, data: Any, options: ReadOptions, question: Question) -> Iterator[Any]:
        batches, nearest = (
            list(self._points(data, options, bool(question.interval))),
            self._arithmetic.nearest,
        )
        points = chain.from_iterable(in_place(*batch) for batch in batches)
        readings = self._new_readings(question, [seen for _, seen in batches])
        for point, of_reading in zip(points, readings):
            if point is None:  # a predictor is missing
                yield None
                continue
            eta, spread = point
            if question.interval is None:
                yield nearest(self._link.y(eta))
                continue
            variance = self._variance(eta, spread, of_reading, question)
            stderr = self._line._root(variance and variance * self._link.slope(eta) ** 2)
            yield Prediction(
                nearest(self._link.y(eta)), *self._band(eta, variance, question.level), stderr
            )

    def _new_readings(self, question: Question, batches: list[Observations]) -> Iterator[Any]:
        """For each row, the variance that a new reading adds.

        An expression for a weight or σ is worked out. The fit's own is the default, if it needs
        only the predictors.
        """
        if question.interval != "prediction":
            return repeat(0)
        model, given = self._model, {"weights": question.weights, "sigma": question.sigma}
        rules = {k: parse_expression(v) for k, v in given.items() if _is_expression(v)}
        if model.weights and question.weights is None and question.sigma is None:
            rules = {"sigma" if model.absolute else "weights": model.weights}
        for name, rule in rules.items():
            if set(inputs(rule.node)) <= set(model.predictors):
                found = (in_place(s.evaluate(rule.node).fractions(), s, 1) for s in batches)
                given[name] = list(chain.from_iterable(found))
            elif given[name]:
                raise InputError(f"{name}= may use only the predictors, not {quote(rule.text)}")
        question = question._replace(**given)
        return iter(self._reading_variances(question, sum(len(s.batch.rows) for s in batches)))

    def _variance(
        self, eta: Fraction, spread: Fraction, of_reading: Any, question: Question
    ) -> Any:
        """The variance of η: that of the fit, which is `spread`·σ², plus that of a reading."""
        if self._line._error_variance is None or of_reading is None:
            return None
        if of_reading and (self._model.absolute or question.sigma is not None):  # σ is that of y
            of_reading /= self._link.slope(eta) ** 2
        return self._line._error_variance * spread + of_reading

    def _reading_variances(self, question: Question, count: int) -> list[Any]:
        is_absolute, unit = question.sigma is not None, self._line._error_variance
        name, given = ("sigma", question.sigma) if is_absolute else ("weights", question.weights)
        if given is None and self._model.weights is not None:
            needed = "sigma" if self._model.absolute else "weights"
            raise InputError(f"the fit is weighted, so give the new reading's {needed}=")
        listed = list(given) if is_sequence(given) else [1 if given is None else given]
        values = convert_each(rational, listed, lambda _: name)
        if is_sequence(given) and len(values) != count:
            raise ShapeError(f"there are {count} points, but {name} has {len(values)} values")
        if any(value <= 0 for value in values):
            raise InputError(f"{name} must be above 0, not {quote(given)}")
        found = [Fraction(value) ** 2 if is_absolute else unit and unit / value for value in values]
        return found if is_sequence(given) else found * count

    def invert(
        self,
        reading: Any = None,
        /,
        *,
        level: Any = 0.95,
        weights: Any = None,
        sigma: Any = None,
        **named: Any,
    ) -> Calibration:
        """The x behind a new reading, with its uncertainty. Replicate readings are averaged.

        A reading is in the data's units, and if the response is transformed it goes by name, as in
        `invert(y=210)`. `weights` or `sigma` describes one reading, as it did in the fit.
        """
        from .calibration import solve
        from .readings import Readings

        line, curve = self._line, self._calibration_curve
        readings = Readings(self._model, self._arithmetic, reading, named)
        eta = readings.mean_response
        x, slope, spread, is_exact = solve(curve, eta)
        question = Question("prediction", level, *readings.precision(weights, sigma, x))
        (of_one,) = self._reading_variances(question, 1)
        readings.require_replicates(self._variance(eta, Fraction(0), of_one, question))
        variance = self._variance(
            eta, spread, of_one and of_one / len(readings.responses), question
        )
        variance = variance and variance / slope**2
        value = (self._arithmetic if is_exact else self._arithmetic.irrational).nearest(x)
        ends = line._interval(x, variance, level)
        return Calibration(value, line._root(variance), *ends, not curve.low <= x <= curve.high)

    def predict_table(
        self,
        *tables: Any,
        interval: str = "confidence",
        level: Any = 0.95,
        weights: Any = None,
        sigma: Any = None,
        **options: Any,
    ) -> Answers:
        """A report of `predict` at each row of the tables. Other keywords go to the reader."""
        from .answers import NewData, predictions

        data = NewData(tables, read_options(options), {"weights": weights, "sigma": sigma})
        return predictions(self, data, interval, level)

    def invert_table(
        self,
        *tables: Any,
        by: str | None = None,
        replicates: bool = False,
        level: Any = 0.95,
        weights: Any = None,
        sigma: Any = None,
        **options: Any,
    ) -> Answers:
        """A report of `invert` for each reading in the tables, or for each sample.

        The column `by` names each reading's sample. With `replicates`, all are of one sample.
        """
        from .answers import NewData, calibrations

        data = NewData(tables, read_options(options), {"weights": weights, "sigma": sigma})
        return calibrations(self, data, by, replicates, level)

    def back_transform(self, value: Any) -> Number:
        """The y at which the response has this value, or None if there is no single one."""
        from ...formula.inverse import inverse
        from .readings import value_at

        y = None if value is None else inverse(self._model.response, Constant(rational(value)))
        try:
            return y and self._arithmetic.irrational.figure(value_at(y, {}, self._arithmetic))
        except InputError:  # as for 1/y = 0
            return None

    def _bands(self, xs: Sequence[Any], level: Any) -> list[tuple[Number, Number, Number] | None]:
        """For a plot: the fit and its interval at each x, or None where it has no value."""
        curve, bands = self._calibration_curve, list[Any]()
        for x in map(Fraction, map(rational, xs)):
            try:
                eta, spread = curve.at(x), curve.variance(x)
                bands.append(None if spread is None else self._confidence(level, eta, spread))
            except InputError:  # outside the curve's domain
                bands.append(None)
        return bands

    @property
    def predictors(self) -> list[str]:
        """The columns that `predict` needs."""
        return list(dict.fromkeys(leaf.name for leaf in self._model.predictors))

    @property
    def measured(self) -> str | None:
        """The column that the response is a function of, whose readings `invert` takes."""
        return leaf.name if (leaf := self._model.measured) else None

    @property
    def response(self) -> str | None:
        """The name of what `predict` gives."""
        return self.measured

    def blocks(self, level: Any = 0.95, all_levels: bool = False) -> list[Block]:
        raise NotImplementedError

    def summary(self, level: Any = 0.95, *, all_levels: bool = False) -> str:
        """The report. A factor of over 50 levels takes one line, unless `all_levels` is true."""
        return render(self.blocks(level, all_levels), "text")

    def _confidence(self, level: Any, eta: Fraction, spread: Fraction) -> tuple[Any, Any, Any]:
        """y and the ends of its confidence interval."""
        variance = self._variance(eta, spread, 0, Question())
        return self._link.y(eta), *self._band(eta, variance, level)

    def _saved(self) -> tuple[str, dict[str, Any]]:
        """The kind of saved file, and its fields."""
        raise NotImplementedError

    def save(self, path: Any) -> None:
        """Write the fit as JSON, without its rows, for `load_fit`."""
        from ..results.saved_file import write

        write(path, *self._saved(), self._inputs)

    def _picture(self, level: Any) -> Picture:
        raise NotImplementedError

    def plot(
        self,
        path: Any = None,
        level: Any = 0.95,
        *,
        title: str | None = None,
        xlabel: str | None = None,
        ylabel: str | None = None,
    ) -> Picture:
        """The data, the fit and the residuals as an SVG picture, saved to `path` if given."""
        self._line._margin(Fraction(1), level)  # a bad level is an error, not a gap in the curve
        return self._picture(level).labelled(title, xlabel, ylabel).saved(path, self._inputs)


def _is_expression(given: Any) -> bool:
    return isinstance(given, str) and not looks_like_number(given.strip())


def in_place(values: Iterable[Any], seen: Observations, gap: Any = None) -> list[Any]:
    """With a gap for each row that misses a value."""
    return scatter(values, seen.kept, len(seen.batch.rows), gap)
