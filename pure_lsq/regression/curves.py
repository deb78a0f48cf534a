"""Curves that a transform makes straight: g(y) = α + β·h(x).

Fitting that line minimises the error in g(y), which is another error than that in y. For g = log
it is the relative error, so small readings count for more. Which is right depends on the noise in
the data. `refine=True` goes on to least squares in y itself.
"""

from __future__ import annotations

from fractions import Fraction
from functools import cached_property
from typing import TYPE_CHECKING, Any

from ..arithmetic import Number, Vector
from ..arithmetic.scaled import Scaled, concatenated, scaled
from ..arithmetic.vectors import dot
from ..errors import InputError, SingularError, choose
from ..report.document import Block, Report, render
from ..tables.columns import quoted_name
from ..tables.options import ReadOptions
from ..tables.sources import Wanted, parts
from . import gauss_newton, summary
from .calibration import Calibration
from .estimate import Estimate
from .evaluation import Evaluator
from .expressions import ONE, Node, derivative
from .fitting import fit
from .formula import Part, Term
from .gauss_newton import Y
from .inference import Interval, Likelihood, gaussian_log_likelihood
from .observations import Model
from .prediction import Prediction, new_data, points_at
from .result import Fit
from .shapes import CURVES, ETA
from .streaming import accumulate

if TYPE_CHECKING:
    from ..report.plots import Picture


def fit_curve(
    kind: str, x: Any, y: Any, data: Any = None, *, refine: bool = False, **options: Any
) -> CurveFit:
    """Fit a curve of two parameters, a and b. With `data`, x and y are its columns' names.

    `kind` is "exp", "power", "log", "reciprocal", "hyperbola", "exp_reciprocal" or "s_curve". The
    other keywords are those of `fit`. `sigma` is in y's units; `weights` weigh the error minimised.

    >>> curve = fit_curve("power", [1, 2, 4], [3, 12, 48])
    >>> round(curve.params["a"], 12), round(curve.params["b"], 12)
    (3.0, 2.0)
    """
    choose("the kind of curve", kind, tuple(CURVES))
    if data is None:
        data, x, y = {"x": x, "y": y}, "x", "y"
    elif not isinstance(x, str) or not isinstance(y, str):
        raise InputError("with data, x and y are the names of its columns")
    formula = CURVES[kind].formula.format(x=quoted_name(x), y=quoted_name(y))
    return CurveFit(kind, x, y, fit(formula, data, _sigma_of_y=True, **options), refine)


class CurveFit(Likelihood, Report):
    """A fitted curve, with every figure in the data's units. `linear` is the straight-line fit."""

    def __init__(self, kind: str, x: str, y: str, linear: Fit, refine: bool) -> None:
        if linear.rank < 2:
            raise SingularError(f"a curve needs at least two different values of {x}")
        self.kind, self.linear, self._shape, self._names = (
            kind,
            linear,
            CURVES[kind],
            {"x": x, "y": y},
        )
        self.n, self._parameters, self._absolute = linear.n, linear._parameters, linear._absolute
        self._arithmetic = linear._arithmetic.irrational
        self.refined = refine and self._shape.back != ETA
        self.minimized = y if self.refined else linear._estimate.model.formula.response.label
        self._line = self._refine() if self.refined else linear
        (alpha, variance), _ = self._line._moments
        a, b = self._line.coef.values()
        stderr_a, stderr_b = self._line.stderr.values()
        if self._shape.a_is_exponential:
            size = self._back(alpha)
            a, stderr_a = (
                self._arithmetic.nearest(size),
                self._line._root(variance and variance * size**2),
            )
        self.params, self.stderr = {"a": a, "b": b}, {"a": stderr_a, "b": stderr_b}

    def _evaluate(self, node: Node, leaf: Node, value: Fraction) -> Fraction:
        evaluate = Evaluator(
            {leaf: scaled([value])}, 1, self.linear._arithmetic, lambda *_: "the curve"
        )
        return evaluate(node).fractions()[0]

    def _back(self, eta: Fraction, slope: bool = False) -> Fraction:
        back = self._shape.back
        return self._evaluate(derivative(back, ETA) if slope else back, ETA, eta)

    @cached_property
    def _data(self) -> dict[str, Scaled]:
        """x, h(x), y and the weights of y, for all rows."""
        model = self.linear._estimate.model
        given = model._replace(sigma_of_y=False).weight or ONE
        x, y = (("column", name) for name in self._names.values())
        nodes = {"x": x, "h": model.formula.terms[0].node, "y": y, "w": given}
        batches = [
            [batch.seen.evaluate(node) for node in nodes.values()]
            for batch in self.linear._batches()
        ]
        return dict(zip(nodes, map(concatenated, zip(*batches))))

    @cached_property
    def _problem(self) -> gauss_newton.Problem:
        data = self._data
        return gauss_newton.Problem(
            self._shape.back, data["h"], data["y"], data["w"], self._arithmetic
        )

    def _refine(self) -> Fit:
        """The last straight line of Gauss-Newton. Its figures are those of the refined curve."""
        found = gauss_newton.refine(self._problem, self.linear._estimate.coef.fractions())
        model, x = self.linear._estimate.model, self._names["x"]
        columns = {
            x: self._data["x"],
            f"{x}'": self._problem.working_response(*found),
            f"{x}''": self._problem.at(*found).weights,
        }
        formula = model.formula._replace(response=Term((Part("η", ("column", f"{x}'")),)))
        line = Model(formula, f"{x}''", arithmetic=self._arithmetic)
        data = {name: values.fractions() for name, values in columns.items()}
        sums = accumulate(line, parts(data, ReadOptions(), Wanted()))
        return Fit(Estimate(line._replace(absolute=model.absolute), sums, self._arithmetic, {}))

    @cached_property
    def _in_y(self) -> gauss_newton.Linearised:
        return self._problem.at(*self._line._estimate.coef.fractions())

    @cached_property
    def _rss(self) -> Fraction:
        return self._in_y.rss if self._line._estimate.rss else Fraction(0)

    @property
    def rss(self) -> Number:
        return self._arithmetic.figure(self._rss)

    @property
    def r_squared(self) -> Number:
        (w, d), (y, e) = self._data["w"], self._data["y"]
        wy = [a * b for a, b in zip(w, y)]
        tss = (dot(wy, y) - Fraction(sum(wy) ** 2, sum(w))) / (d * e * e)
        return self._arithmetic.figure(1 - self._rss / tss) if tss and self.linear._tss else None

    @property
    def residuals(self) -> Vector:
        return self._arithmetic.vector(self._in_y.residuals)

    @property
    def fitted(self) -> Vector:
        pairs = zip(self._data["y"].fractions(), self._in_y.residuals.fractions())
        return [self._arithmetic.nearest(y - residual) for y, residual in pairs]

    @cached_property
    def _log_likelihood(self) -> Fraction | None:
        if not self.refined:
            return self.linear._log_likelihood
        logs, d = Evaluator({Y: self._data["w"]}, self.n, self._arithmetic)(("log", Y))
        return gaussian_log_likelihood(
            self.n, self._rss, Fraction(sum(logs), 2 * d), self._absolute, self._arithmetic
        )

    def conf_int(self, level: Any = 0.95) -> dict[str, Interval]:
        a, b = self._line.conf_int(level).values()
        if self._shape.a_is_exponential:
            a = self._interval(*self._line._moments[0], level)
        return {"a": a, "b": b}

    def _interval(self, eta: Fraction, variance: Fraction | None, level: Any) -> Interval:
        """An interval for η, carried back to y. One that holds a pole of the curve has no ends."""
        if variance is None:
            return Interval(None, None)
        margin = self._line._margin(variance, level)
        if self.refined:  # the errors are normal in y, so the interval is symmetric there
            y, reach = self._back(eta), abs(self._back(eta, slope=True)) * margin
            return Interval(self._arithmetic.figure(y - reach), self._arithmetic.figure(y + reach))
        if self._shape.back[0] == "/" and margin >= abs(eta):
            return Interval(None, None)
        try:
            ends = sorted(self._back(eta + way * margin) for way in (-1, 1))
        except InputError:  # beyond any number
            return Interval(None, None)
        return Interval(*map(self._arithmetic.figure, ends))

    def _on_line(self, variance: Any, eta: Fraction, sigma: Any) -> Any:
        """A reading's variance on the scale of η. It is in y's units if σ is given, or refined."""
        in_y = self.refined or sigma is not None or self._absolute
        return variance / self._back(eta, slope=True) ** 2 if variance and in_y else variance

    def predict(
        self,
        x: Any,
        *,
        interval: str | None = None,
        level: Any = 0.95,
        weights: Any = None,
        sigma: Any = None,
    ) -> Any:
        """y at these x, as `Fit.predict` gives it. After a log transform it is the median of y."""
        choose("interval", interval, (None, "confidence", "prediction"))
        data, single = new_data(self._line._estimate, x, {})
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
        line = self._line
        points = [
            pair for batch in points_at(line._estimate, data, options) for pair in batch.fractions()
        ]
        noise = (
            self._reading_variances(weights, sigma, len(points))
            if interval == "prediction"
            else [0] * len(points)
        )
        results = []
        for (eta, spread), extra in zip(points, noise):
            y = self._arithmetic.nearest(self._back(eta))
            if interval:
                variance = line._variance(spread, self._on_line(extra, eta, sigma))
                stderr = line._root(variance and variance * self._back(eta, slope=True) ** 2)
                y = Prediction(y, *self._interval(eta, variance, level), stderr)
            results.append(y)
        return results

    def _reading_variances(self, weights: Any, sigma: Any, count: int) -> list[Any]:
        unweighted = self.linear._estimate.model.weights is None and weights is None
        return self._line._reading_variances(1 if unweighted else weights, sigma, count)

    def invert(
        self, y: Any, *, level: Any = 0.95, weights: Any = None, sigma: Any = None
    ) -> Calibration:
        """The x behind a new reading y, as `Fit.invert` gives it."""
        eta, count = self.linear._mean_response(y)
        (variance,) = self._reading_variances(weights, sigma, 1)
        return self._line._invert(
            eta, self._on_line(variance and variance / count, eta, sigma), level
        )

    def to_dict(self, level: Any = 0.95) -> dict[str, Any]:
        names = [
            "kind",
            "n",
            "params",
            "stderr",
            "minimized",
            "refined",
            "rss",
            "r_squared",
            "log_likelihood",
            "aic",
            "bic",
        ]
        dropped = {"n_dropped": self.linear.n_dropped, "dropped_rows": self.linear.dropped_rows}
        return {
            **{name: getattr(self, name) for name in names},
            "conf_int": self.conf_int(level),
            **dropped,
        }

    def summary(self, level: Any = 0.95) -> str:
        return render(self.blocks(level), "text")

    def blocks(self, level: Any = 0.95) -> list[Block]:
        return summary.of_curve(self, level)

    def plot(self, path: Any = None, level: Any = 0.95) -> Picture:
        from .plotting import of_curve

        return of_curve(self, level).saved(path, self.linear._inputs)
