"""What every kind of fit offers its user."""

from __future__ import annotations

from abc import ABC, abstractmethod
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

from ...arithmetic import Number
from ...arithmetic.numbers import rational
from ...errors import InputError, choose
from ...formula.expressions import Constant
from ...report.document import Block
from ...report.rendering import Report, render
from ...tables.options import read_options
from ..distributions import Distribution, log
from ..inference.uncertainty import Interval, confidence
from ..prediction.new_data import new_data
from ..prediction.predictor import Precision, Predictor

if TYPE_CHECKING:
    from ...report.plots import Picture
    from ..prediction.answers import Answers
    from ..prediction.calibration import Calibration, Curve


class Result(Report, ABC):
    """A fit that predicts, inverts, draws and saves. `inputs` are its data's files."""

    def __init__(self, predictor: Predictor, inputs: list[str]) -> None:
        self._predictor, self._uncertainty, self._inputs = predictor, predictor.uncertainty, inputs
        self._model, self._arithmetic = predictor.model, predictor.link.arithmetic
        self.n = predictor.uncertainty.n

    @abstractmethod
    def to_dict(self, level: Any = 0.95) -> dict[str, Any]:
        """The figures that need no second pass over the data, by their attributes' names."""

    @abstractmethod
    def blocks(self, level: Any = 0.95, all_levels: bool = False) -> list[Block]:
        """The summary, in no format yet."""

    @abstractmethod
    def picture(self, level: Any) -> Picture:
        """The plot, with its default labels."""

    @abstractmethod
    def saved_fields(self) -> dict[str, Any]:
        """What `save` writes, beginning with the kind of fit."""

    @property
    def predictors(self) -> list[str]:
        """The columns that `predict` needs."""
        return self._model.predictor_names

    @property
    def measured(self) -> str | None:
        """The column that the response is a function of, whose readings `invert` takes."""
        return leaf.name if (leaf := self._model.measured) else None

    @property
    def response(self) -> str | None:
        """The name of what `predict` gives."""
        return self.measured

    @property
    def likelihood_of(self) -> str:
        """The variable whose density the likelihood is. AIC compares only fits that share it."""
        return self.measured or self._model.formula.response.label

    @property
    def log_likelihood(self) -> Number:
        return self._uncertainty.criterion(1, 0)

    @property
    def aic(self) -> Number:
        return self._uncertainty.criterion(-2, 2)

    @property
    def bic(self) -> Number:
        return self._uncertainty.criterion(-2, log(self.n, self._arithmetic))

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
        given = Precision(weights, sigma)
        data, single = new_data(self._model, data, columns, given._asdict())
        results = self._predictor.predict(data, interval, level, given)
        return results[0] if single else results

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
        from ..prediction.calibration import invert
        from ..prediction.readings import Readings

        curve, readings = self._curve, Readings(self._model, self._arithmetic, reading, named, {})
        return invert(curve, readings, Precision(weights, sigma), level)

    @cached_property
    def _curve(self) -> Curve:
        from ..prediction.calibration import Curve

        return Curve(self._predictor)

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
        from ..prediction.answers import NewData, predictions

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
        from ..prediction.answers import NewData, calibrations

        data = NewData(tables, read_options(options), {"weights": weights, "sigma": sigma})
        return calibrations(self._curve, data, by, replicates, level)

    def summary(self, level: Any = 0.95, *, all_levels: bool = False) -> str:
        """The report. A factor of over 50 levels takes one line, unless `all_levels` is true."""
        return render(self.blocks(level, all_levels), "text")

    def to_json(self, level: Any = 0.95) -> str:
        """`to_dict` as JSON, in which fractions, mpmath numbers and infinity are strings."""
        from ...report.data import to_json

        return to_json(self.to_dict(level))

    def save(self, path: Any) -> None:
        """Write the fit as JSON, without its rows, for `load_fit`."""
        from .saved_file import write

        write(path, self.saved_fields(), self._inputs)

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
        confidence(level)  # a bad level is an error, not a gap in the curve
        return self.picture(level).labelled(title, xlabel, ylabel).saved(path, self._inputs)


class DirectResult(Result):
    """A fit whose own parameters were estimated, with no link between. It has tests of them too."""

    def __init__(self, predictor: Predictor, inputs: list[str]) -> None:
        super().__init__(predictor, inputs)
        self.rank, self.df_resid = self._uncertainty.rank, self._uncertainty.df

    @property
    def response(self) -> str | None:
        model = self._model
        return self.measured if model.response == model.measured else model.formula.response.label

    def back_transform(self, value: Any) -> Number:
        """The y at which the response has this value, or None if there is no single one."""
        from ...formula.inverse import inverse
        from ..prediction.readings import value_at

        y = None if value is None else inverse(self._model.response, Constant(rational(value)))
        try:
            return y and self._arithmetic.irrational.figure(value_at(y, {}, self._arithmetic))
        except InputError:  # as for 1/y = 0
            return None

    @cached_property
    def covariance(self) -> dict[str, dict[str, Number]]:
        figure, entry = self._uncertainty.figure, self._uncertainty.covariance
        terms = list(enumerate(self._uncertainty.values))
        return {a: {b: figure(entry(i, j)) for j, b in terms} for i, a in terms}

    @cached_property
    def stderr(self) -> dict[str, Number]:
        return self._uncertainty.by_name(lambda _, variance: self._uncertainty.root(variance))

    @cached_property
    def t(self) -> dict[str, Number]:
        return self._uncertainty.by_name(self._uncertainty.t)

    @cached_property
    def p(self) -> dict[str, Number]:
        """Two-sided: the chance of so large a t, if the true coefficient were 0."""
        return self._uncertainty.by_name(self._uncertainty.p)

    def conf_int(self, level: Any = 0.95) -> dict[str, Interval]:
        return self._uncertainty.by_name(partial(self._uncertainty.interval, level=level))

    @property
    def rss(self) -> Number:
        return self._uncertainty.figure(self._uncertainty.rss)

    @property
    def sigma_squared(self) -> Number:
        return self._uncertainty.figure(self._uncertainty.mean_square)

    @property
    def sigma(self) -> Number:
        return self._uncertainty.root(self._uncertainty.mean_square)

    @property
    def chi2(self) -> Number:
        """With `sigma=`: the sum of the squared residuals, each in units of its σ."""
        return self.rss if self._model.absolute else None

    @property
    def chi2_p(self) -> Number:
        if not self._model.absolute or not self.df_resid:
            return None
        return self._uncertainty.tail(Distribution(self.df_resid), self._uncertainty.rss)
