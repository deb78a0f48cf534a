"""Curves that a transform makes straight: g(y) = α + β·h(x).

Fitting that line minimises the error in g(y), which is another error than that in y. For g = log
it is the relative error, so small readings count for more. Which is right depends on the noise in
the data. `refine=True` is a nonlinear fit, in y itself.
"""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

from ...arithmetic import Number, Vector
from ...arithmetic.scaled import scaled
from ...errors import InputError, RangeError, SingularError
from ...formula.evaluation import Evaluator
from ...formula.expressions import ONE, Input, apply, difference, square
from ...report.document import Block
from ...report.numbers import show
from ..inference.uncertainty import Interval
from ..prediction.linear import LinearPredictor
from ..prediction.link import ETA, Link
from ..prediction.shapes import CURVES
from . import summary
from .base import Result
from .linear import Fit

if TYPE_CHECKING:
    from ...report.plots import Picture

_X, _Y, _W = map(Input, "xyw")


class CurveFit(Result):
    """A fitted curve, with every figure in the data's units. `linear` is the straight-line fit."""

    _predictor: LinearPredictor
    refined = False

    def __init__(
        self,
        kind: str,
        x: str,
        y: str,
        linear: Fit,
        sums_of_squares: tuple[Fraction, Fraction] | None = None,
    ) -> None:
        """A fit without its rows must be given its `sums_of_squares`."""
        if sums_of_squares:
            self.sums_of_squares = sums_of_squares
        if linear.rank < 2:
            raise SingularError(
                f"a curve needs two different values of {linear._model.formula.terms[0].label}"
            )
        self.kind, self.linear, self._estimate = kind, linear, linear._estimate
        self._shape, self._names = CURVES[kind], {"x": x, "y": y}
        self._link = Link(self._shape.inverse_link, linear._arithmetic.irrational)
        super().__init__(LinearPredictor(linear._uncertainty, self._link), linear._inputs)
        self.minimized = self._model.formula.response.label
        self.params = dict(zip("ab", linear.coef.values()))
        self.stderr = dict(zip("ab", linear.stderr.values()))
        if self._shape.a_is_exponential:
            alpha, variance = self._intercept
            if abs(alpha) > 705 and not self._arithmetic.digits:
                raise RangeError(
                    f"the curve's a is exp({show(alpha, 6)}), beyond the range of floats; "
                    f"count {x} from a nearer origin or in larger units, or use digits="
                )
            (a,) = self._link.y(scaled([alpha])).fractions()  # which is its own slope in α
            self.params["a"] = self._arithmetic.nearest(a)
            self.stderr["a"] = self._uncertainty.root(variance and variance * a * a)

    @property
    def _intercept(self) -> tuple[Fraction, Fraction | None]:
        """α, and its variance."""
        return self._estimate.coef.fractions()[0], self._uncertainty.variances[0]

    def refuse_false_pole(self) -> None:
        """Small readings rule a fit of 1/y, and can put a pole where the data have none."""
        if not self._link.has_pole:
            return
        line = self._curve
        (a, b), low, high = self._estimate.coef.fractions(), line.low, line.high
        ends = [a * x + b if self.kind == "hyperbola" else line.at(x) for x in (low, high)]
        if ends[0] * ends[1] <= 0 and any(y * f <= 0 for _, y, f, *_ in self._rows()):
            raise InputError(
                f"the straight-line fit of {self.minimized} puts a pole of the curve inside the "
                f"data; refine=True fits {self._names['y']} itself"
            )

    def conf_int(self, level: Any = 0.95) -> dict[str, Interval]:
        (a, b), (alpha, variance) = self.linear.conf_int(level).values(), self._intercept
        if self._shape.a_is_exponential and variance is not None:
            a = self._link.interval(alpha, self._uncertainty.margin(variance, level))
        return {"a": a, "b": b}

    def _evaluators(self) -> Iterator[Evaluator]:
        """For each batch, one that knows x, y, the weight of y, and the fitted η."""
        x, y = map(Input, self._names.values())
        weight = self._model._replace(sigma_of_y=False).weight or ONE
        for batch in self.linear._batches():
            eta = batch.points.fitted()
            columns = [*map(batch.seen.evaluate, (x, y, weight)), eta]
            yield Evaluator(list(zip((_X, _Y, _W, ETA), columns)), len(eta.ints), self._arithmetic)

    def _rows(self, convert: Any = None) -> Iterator[tuple[Number, ...]]:
        """x, y, the fitted y, the residual and the weight."""
        nodes = _X, _Y, self._shape.inverse_link, difference(_Y, self._shape.inverse_link), _W
        for evaluate in self._evaluators():
            yield from zip(*map(convert or self._arithmetic.vector, map(evaluate, nodes)))

    @property
    def fitted(self) -> Vector:
        return [fitted for _, _, fitted, _, _ in self._rows()]

    @property
    def residuals(self) -> Vector:
        return [residual for *_, residual, _ in self._rows()]

    @cached_property
    def sums_of_squares(self) -> tuple[Fraction, Fraction]:
        """Of y about the curve, and about its mean."""
        summed = square(difference(_Y, self._shape.inverse_link)), ONE, _Y, square(_Y)
        totals = [Fraction(0)] * len(summed)
        for evaluate in self._evaluators():
            for k, node in enumerate(summed):
                ints, denominator = evaluate(apply("*", _W, node))
                totals[k] += Fraction(sum(ints), denominator)
        rss, w, wy, wyy = totals
        return rss if self._estimate.rss else Fraction(0), wyy - wy * wy / w

    @property
    def rss(self) -> Number:
        return self._arithmetic.figure(self.sums_of_squares[0])

    @property
    def r_squared(self) -> Number:
        rss, tss = self.sums_of_squares
        return self._arithmetic.figure(1 - rss / tss) if self.linear._uncertainty.tss else None

    def saved_fields(self) -> dict[str, Any]:
        own = {"kind": "curve", "curve": self.kind, **self._names, "squares": self.sums_of_squares}
        return self.linear.saved_fields() | own

    def to_dict(self, level: Any = 0.95) -> dict[str, Any]:
        own = "kind n params stderr minimized refined rss r_squared log_likelihood aic bic".split()
        of_line = "df_resid chi2 chi2_p likelihood_of n_dropped dropped_rows n_excluded".split()
        return {
            **{name: getattr(self, name) for name in own},
            **{name: getattr(self.linear, name) for name in of_line},
            "conf_int": self.conf_int(level),
        }

    def residual_table(self) -> tuple[list[str], Iterator[tuple[Any, ...]]]:
        lines = (line for batch in self.linear._batches() for line in batch.rows)
        rows = ((line, *row[:-1]) for line, row in zip(lines, self._rows()))
        return ["line", *self._names.values(), "fitted", "residuals"], rows

    def blocks(self, level: Any = 0.95, all_levels: bool = False) -> list[Block]:
        line, equation = self.linear, partial(self._shape.equation.format, **self._names)
        figures = self.to_dict(level) | {"undefined": line.undefined, "reading": line.reading}
        return summary.of_curve(line._estimate, equation, self._names["y"], figures, level)

    def picture(self, level: Any) -> Picture:
        from ...report.fit_plots import Row, in_floats, with_curves
        from .plotting import captions_of, linear_bands

        rows = (Row(x, y, e, w) for x, y, _, e, w in self._rows(in_floats))
        title = self._shape.equation.format(a="a", b="b", **self._names)
        captions = captions_of(self._model, title, level)._replace(
            x=self._names["x"], y=self._names["y"]
        )
        bands = partial(linear_bands, self._predictor, level, {}, self._model.axis)
        return with_curves(rows, lambda _, xs: bands(xs), captions)
