"""`Fit`: what a regression returns."""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction
from functools import cached_property
from itertools import chain, repeat
from typing import TYPE_CHECKING, Any

from ..arithmetic import Number, Vector
from ..arithmetic.numbers import convert_each, rational
from ..arithmetic.scaled import scaled
from ..errors import InputError, ShapeError, choose, quote
from ..matrix.entries import is_sequence
from ..report.document import Block, Report, render
from ..tables.options import ReadOptions
from ..tables.replay import Replay
from . import describe, summary
from .estimate import Estimate
from .evaluation import Evaluator
from .expressions import inputs
from .inference import Inference
from .prediction import Prediction, new_data, points_at

if TYPE_CHECKING:
    from ..report.plots import Picture
    from .anova import Anova
    from .calibration import Calibration
    from .diagnostics import RowFigures

FIGURES = [
    "formula",
    "n",
    "rank",
    "df_resid",
    "df_model",
    "coef",
    "stderr",
    "t",
    "p",
    "rss",
    "tss",
    "sigma",
    "sigma_squared",
    "r_squared",
    "adj_r_squared",
    "centered",
    "f_statistic",
    "f_p",
    "chi2",
    "chi2_p",
    "log_likelihood",
    "aic",
    "bic",
    "n_dropped",
    "dropped_rows",
    "baselines",
    "relations",
    "undefined",
]


def _by_row(name: str, meaning: str) -> cached_property[Vector]:
    def collect(self: Fit) -> Vector:
        return list(chain.from_iterable(getattr(batch, name) for batch in self._batches()))

    collect.__doc__ = meaning
    return cached_property(collect)


class Fit(Inference, Report):
    """A fitted regression. Printing it shows `summary()`."""

    def __init__(
        self, estimate: Estimate, replay: Replay | None = None, method: str = "auto"
    ) -> None:
        super().__init__(estimate)
        self._replay, self.method = replay, method
        self._inputs = replay.paths if replay else []
        self.n_dropped = estimate.sums.n_dropped
        self.dropped_rows = [row for _, row in estimate.sums.dropped]
        self.baselines = {leaf[1]: levels[0] for leaf, levels in estimate.design.levels.items()}
        if method != "auto":
            from .textbook import coefficients

            self.coef = dict(zip(self.coef, coefficients(estimate, self._batches(), method)))

    rows = _by_row("rows", "The line, or the position from 0, of each row that was used.")
    fitted = _by_row("fitted", "The model's value at each row.")
    residuals = _by_row("residuals", "The response less the fitted value, unweighted.")
    leverage = _by_row("leverage", "The diagonal of the hat matrix.")
    standardized_residuals = _by_row(
        "standardized_residuals", "Residuals over their standard errors."
    )
    studentized_residuals = _by_row(
        "studentized_residuals", "The same, with σ from the other rows."
    )
    cooks_distance = _by_row("cooks_distance", "How far leaving a row out would move the fit.")

    def _batches(self) -> Iterator[RowFigures]:
        from .diagnostics import second_pass

        return second_pass(self._estimate, self._replay)

    @cached_property
    def durbin_watson(self) -> Number:
        from .diagnostics import durbin_watson

        return durbin_watson(self._estimate, self._batches())

    @cached_property
    def vif(self) -> dict[str, Number]:
        from .diagnostics import variance_inflation

        return variance_inflation(self._estimate)

    @property
    def relations(self) -> list[str]:
        return describe.relations(self._estimate)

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
        data, single = new_data(self._estimate, data, columns)
        results = self._predict(data, ReadOptions(), interval, level, weights, sigma)
        return results[0] if single else results

    def _predict(
        self,
        data: Any,
        options: ReadOptions,
        interval: str | None,
        level: Any,
        weights: Any,
        sigma: Any,
    ) -> list[Any]:
        batches = points_at(self._estimate, data, options)
        if interval is None:
            return [
                self._arithmetic.ratio(v, p.value_denominator) for p in batches for v in p.values()
            ]
        points = list(chain.from_iterable(batch.fractions() for batch in batches))
        is_new = interval == "prediction"
        noise = self._reading_variances(weights, sigma, len(points)) if is_new else repeat(0)
        results = []
        for (value, spread), extra in zip(points, noise):
            variance = self._variance(spread, extra)
            ends = self._interval(value, variance, level)
            results.append(Prediction(self._arithmetic.nearest(value), *ends, self._root(variance)))
        return results

    def _variance(self, spread: Fraction, of_reading: Fraction | int | None) -> Fraction | None:
        """Of the fit at a point, whose variance is `spread`·σ², plus that of a reading."""
        if self._error_variance is None or of_reading is None:
            return None
        return self._error_variance * spread + of_reading

    def _reading_variances(self, weights: Any, sigma: Any, count: int) -> list[Any]:
        name, given = ("weights", weights) if sigma is None else ("sigma", sigma)
        if given is None and self._estimate.model.weights is not None:
            needed = "sigma" if self._absolute else "weights"
            raise InputError(
                f"the fit is weighted, so give the new reading's {needed}= (--new-{needed})"
            )
        listed = list(given) if is_sequence(given) else [1 if given is None else given] * count
        values = convert_each(rational, listed, lambda _: name)
        if len(values) != count:
            raise ShapeError(f"there are {count} points, but {name} has {len(values)} values")
        if any(value <= 0 for value in values):
            raise InputError(f"{name} must be above 0, not {quote(given)}")
        if sigma is not None:
            return [value * value for value in values]
        return [self._variance(1 / Fraction(value), 0) for value in values]

    def invert(
        self, y: Any, *, level: Any = 0.95, weights: Any = None, sigma: Any = None
    ) -> Calibration:
        """The x behind a new reading y, with its uncertainty. Repeated readings are averaged.

        y is in the data's units. `weights` or `sigma` describes one reading, as it did in the fit.
        """
        response, count = self._mean_response(y)
        (variance,) = self._reading_variances(weights, sigma, 1)
        return self._invert(response, variance and variance / count, level)

    def _mean_response(self, y: Any) -> tuple[Fraction, int]:
        """The mean of the readings after the response's transform, and their number."""
        readings = convert_each(rational, y if is_sequence(y) else [y], lambda _: "the reading")
        response, measured = (
            self._estimate.model.formula.response.node,
            self._estimate.model.measured,
        )
        if not readings or not measured or inputs(response) != [measured]:
            raise InputError(
                "invert needs a reading, of a response that is a function of one column"
            )
        known, count = {measured: scaled(readings)}, len(readings)
        ints, d = Evaluator(known, count, self._arithmetic, lambda *_: "the reading")(response)
        return Fraction(sum(ints), d * count), count

    def _invert(self, response: Any, of_reading: Fraction | None, level: Any) -> Calibration:
        from .calibration import Calibration, solve

        x, slope, spread, is_exact = solve(self._estimate, response)
        variance = self._variance(spread, of_reading)
        variance = variance and variance / slope**2
        ((low, high),) = self._estimate.sums.ranges.values()
        value = (self._arithmetic if is_exact else self._arithmetic.irrational).nearest(x)
        return Calibration(
            value, self._root(variance), *self._interval(x, variance, level), not low <= x <= high
        )

    def anova(self, other: Fit | None = None) -> Anova:
        """The sequential table. Given another fit, nested either way, the F test between them."""
        from .anova import compare, sequential

        if other is None:
            return sequential(self._estimate)
        if not isinstance(other, Fit):
            raise InputError(f"anova compares with another fit, not {quote(other)}")
        small, large = sorted((self, other), key=lambda fit: fit.rank)
        return compare(small._estimate, large._estimate, large._replay)

    def summary(self, level: Any = 0.95) -> str:
        return render(self.blocks(level), "text")

    def blocks(self, level: Any = 0.95) -> list[Block]:
        return summary.of_fit(self, level)

    def to_dict(self, level: Any = 0.95) -> dict[str, Any]:
        """The figures that need no second pass over the data, by their attributes' names."""
        return {**{name: getattr(self, name) for name in FIGURES}, "conf_int": self.conf_int(level)}

    def plot(self, path: Any = None, level: Any = 0.95) -> Picture:
        """The data, the fit and the residuals as an SVG picture, saved to `path` if given."""
        from .plotting import of_fit

        return of_fit(self, level).saved(path, self._inputs)
