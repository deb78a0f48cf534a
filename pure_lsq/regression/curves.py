"""Curves that a transform makes straight: g(y) = α + β·h(x).

Fitting that line minimises the error in g(y), which is another error than that in y. For g = log
it is the relative error, so small readings count for more. Which is right depends on the noise in
the data. `refine=True` goes on to least squares in y itself.
"""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction
from functools import cached_property
from typing import TYPE_CHECKING, Any

from ..arithmetic import Number, Vector
from ..arithmetic.scaled import Scaled, concatenated, scaled
from ..errors import InputError, RangeError, SingularError, choose
from ..formula.evaluation import Evaluator
from ..formula.expressions import ONE, Input, Node, derivative, operator_of
from ..formula.terms import Expression, Part, Term
from ..report.document import Block
from ..report.numbers import show
from ..tables.columns import Wanted, quoted_name
from ..tables.options import ReadOptions
from ..tables.sources import parts
from . import gauss_newton, summary
from .estimate import Estimate
from .fitting import fit
from .gauss_newton import Problem
from .inference import Inference, Interval, Likelihood, gaussian_log_likelihood
from .model import Model
from .predictor import LinearPredictor, Question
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


class CurveFit(Likelihood, LinearPredictor):
    """A fitted curve, with every figure in the data's units. `linear` is the straight-line fit."""

    def __init__(self, kind: str, x: str, y: str, linear: Fit, refine: bool) -> None:
        if linear.rank < 2:
            raise SingularError(
                f"a curve needs two different values of {linear._model.formula.terms[0].label}"
            )
        self.kind, self.linear, self.n = kind, linear, linear.n
        self._shape, self._names = CURVES[kind], {"x": x, "y": y}
        self._model, self._inputs = linear._model, linear._inputs
        self._arithmetic, self._parameters = linear._arithmetic.irrational, linear._parameters
        self.refined = refine and self._shape.back != ETA
        self.minimized = y if self.refined else self._model.formula.response.label
        self._estimate = self._line._estimate
        self.params = dict(zip("ab", self._line.coef.values()))
        self.stderr = dict(zip("ab", self._line.stderr.values()))
        if self._shape.a_is_exponential:
            alpha, variance = self._line._moments[0]
            if abs(alpha) > 705 and not self._arithmetic.digits:
                raise RangeError(
                    f"the curve's a is exp({show(alpha, 6)}), beyond the range of floats; "
                    f"count {x} from a nearer origin or in larger units, or use digits="
                )
            self.params["a"] = self._arithmetic.nearest(self._y(alpha))
            self.stderr["a"] = self._line._root(variance and variance * self._slope(alpha) ** 2)

    @cached_property
    def _line(self) -> Inference:
        """After refining, the last straight line of Gauss-Newton, whose figures are the curve's."""
        if not self.refined:
            return self.linear
        xs, problems = zip(*self._batches())
        problem, x = Problem.joined(problems), self._names["x"]
        found = gauss_newton.refine(problem, self.linear._estimate.coef.fractions())
        eta, weights = f"η of {x}", f"weights of {x}"
        columns = {
            x: concatenated(xs),
            eta: problem.working_response(*found),
            weights: problem.at(*found).weights,
        }
        formula = self._model.formula._replace(response=Term((Part("η", Input(eta)),)))
        line = Model(formula, Expression(weights, Input(weights), {}), arithmetic=self._arithmetic)
        data = {name: values.fractions() for name, values in columns.items()}
        sums = accumulate(line, parts(data, ReadOptions(), Wanted()))
        return Inference(
            Estimate(line._replace(absolute=self._model.absolute), sums, self._arithmetic, {})
        )

    def _at(self, node: Node, eta: Fraction) -> Fraction:
        evaluate = Evaluator([(ETA, scaled([eta]))], 1, self._arithmetic, lambda *_: "the curve")
        return evaluate(node).fractions()[0]

    def _y(self, eta: Fraction) -> Fraction:
        return self._at(self._shape.back, eta)

    def _slope(self, eta: Fraction) -> Fraction:
        return self._at(derivative(self._shape.back, ETA), eta)

    def _reads_in_y(self, question: Question) -> bool:
        return self.refined or self._model.absolute or question.sigma is not None

    def _band(self, eta: Fraction, variance: Fraction | None, level: Any) -> Interval:
        """An interval that holds a pole of the curve has no ends."""
        if variance is None:
            return Interval(None, None)
        if self.refined:  # the errors are normal in y, so the interval is symmetric there
            return self._line._interval(self._y(eta), variance * self._slope(eta) ** 2, level)
        margin = self._line._margin(variance, level)
        if operator_of(self._shape.back) == "/" and margin >= abs(eta):
            return Interval(None, None)
        try:
            ends = sorted(self._y(eta + way * margin) for way in (-1, 1))
        except InputError:  # beyond any number
            return Interval(None, None)
        return Interval(*map(self._arithmetic.figure, ends))

    def conf_int(self, level: Any = 0.95) -> dict[str, Interval]:
        a, b = self._line.conf_int(level).values()
        is_exponential = self._shape.a_is_exponential
        return {"a": self._band(*self._line._moments[0], level) if is_exponential else a, "b": b}

    def _batches(self) -> Iterator[tuple[Scaled, Problem]]:
        """Each batch's x, and its data as Gauss-Newton takes them."""
        x, y = (Input(name) for name in self._names.values())
        h, w = self._model.formula.terms[0].node, self._model._replace(sigma_of_y=False).weight
        for batch in self.linear._batches():
            data = list(map(batch.seen.evaluate, (h, y, w or ONE)))
            yield batch.seen.evaluate(x), Problem(self._shape.back, data, self._arithmetic)

    def _rows(self) -> Iterator[tuple[Number, Number, Number, Number]]:
        """x, y, the fitted y and the residual."""
        coef = self._line._estimate.coef.fractions()
        for x, problem in self._batches():
            yield from zip(
                *map(self._arithmetic.vector, (x, problem.y, *problem.fitted_and_residuals(*coef)))
            )

    @property
    def fitted(self) -> Vector:
        return [fitted for _, _, fitted, _ in self._rows()]

    @property
    def residuals(self) -> Vector:
        return [residual for *_, residual in self._rows()]

    @cached_property
    def _totals(self) -> gauss_newton.Totals:
        coef = self._line._estimate.coef.fractions()
        batches = [problem.totals(*coef) for _, problem in self._batches()]
        totals = gauss_newton.Totals(*(sum(column, Fraction(0)) for column in zip(*batches)))
        return totals if self._line._estimate.rss else totals._replace(rss=Fraction(0))

    @property
    def rss(self) -> Number:
        return self._arithmetic.figure(self._totals.rss)

    @property
    def r_squared(self) -> Number:
        rss, w, wy, wyy, _ = self._totals
        return self._arithmetic.figure(1 - rss / (wyy - wy * wy / w)) if self.linear._tss else None

    @cached_property
    def _log_likelihood(self) -> Fraction | None:
        if not self.refined:
            return self.linear._log_likelihood
        rss, log_density = self._totals.rss, self._totals.log_w / 2
        return gaussian_log_likelihood(
            self.n, rss, log_density, self._model.absolute, self._arithmetic
        )

    def to_dict(self, level: Any = 0.95) -> dict[str, Any]:
        own = "kind n params stderr minimized refined rss r_squared log_likelihood aic bic".split()
        dropped = {name: getattr(self.linear, name) for name in ("n_dropped", "dropped_rows")}
        return (
            {name: getattr(self, name) for name in own}
            | dropped
            | {"conf_int": self.conf_int(level)}
        )

    def residual_table(self) -> tuple[list[str], Iterator[tuple[Any, ...]]]:
        lines = (line for batch in self.linear._batches() for line in batch.rows)
        rows = ((line, *row) for line, row in zip(lines, self._rows()))
        return ["line", *self._names.values(), "fitted", "residuals"], rows

    def blocks(self, level: Any = 0.95, all_levels: bool = False) -> list[Block]:
        return summary.of_curve(self, level)

    def _picture(self, level: Any) -> Picture:
        from ..report.fit_plots import Captions, Row, with_curves

        model = self._model
        weights = (
            w for _, problem in self._batches() for w in problem.known[gauss_newton.W].fractions()
        )
        rows = (Row(x, y, e, w) for (x, y, _, e), w in zip(self._rows(), weights))
        weighting = None if model.weights is None else "sigma" if model.absolute else "weights"
        title = self._shape.equation.format(a="a", b="b", **self._names)
        captions = Captions(title, self._names["x"], self._names["y"], level, weighting)
        return with_curves(rows, lambda _, xs: self._bands(xs, level), captions)
