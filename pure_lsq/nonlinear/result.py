"""`NonlinearFit`: what a nonlinear fit returns."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from functools import cached_property
from itertools import repeat
from operator import sub
from typing import TYPE_CHECKING, Any

from ..arithmetic import FLOAT, Arithmetic, Number, Vector, requested
from ..arithmetic.decimals import decimals
from ..arithmetic.scaled import Scaled, common_scale, scaled
from ..errors import InputError
from ..formula.expressions import Input, inputs
from ..formula.terms import parse_expression
from ..regression.inference.likelihood import gaussian_log_likelihood
from ..regression.inference.uncertainty import Uncertainty
from ..regression.prediction.calibration import Curve
from ..regression.prediction.predictor import Located, Predictor
from ..regression.prediction.shapes import CURVES
from ..regression.summing.model import Model
from ..regression.summing.observations import Observations
from ..report.document import Block
from ..tables.columns import Wanted
from ..tables.options import ReadOptions
from ..tables.sources import batches, parts
from . import summary
from .fitted_curve import FittedCurve
from .models import FormulaModel
from .models import Model as NonlinearModel
from .parameters import Equation, parse_equation, predictors_of, symbols
from .reading import Table, formula_of
from .record import Record

if TYPE_CHECKING:
    from ..regression.results.curves import CurveFit
    from ..regression.results.linear import Fit
    from ..report.plots import Picture

FIGURES = """formula kind n rank df_resid params stderr t p covariance rss sigma r_squared chi2
chi2_p log_likelihood aic bic minimized refined n_dropped dropped_rows n_excluded likelihood_of
reading notes""".split()


def model_of(
    equation: Equation, names: list[str], columns: list[str], function: Callable[..., Any] | None
) -> NonlinearModel:
    if function:
        from .functions import FunctionModel

        return FunctionModel(function, names)
    leaves = list(map(Input, symbols(names, columns)))
    return FormulaModel(equation.expression, names, leaves, predictors_of(equation, columns))


class NonlinearFit(Uncertainty, Predictor):
    """A fitted nonlinear model. Printing it shows `summary()`."""

    def __init__(
        self, record: Record, table: Table | None = None, function: Callable[..., Any] | None = None
    ) -> None:
        solution, arithmetic = record.solution, requested(None, record.digits) or FLOAT
        values = dict(zip(record.parameters, solution.values))
        absolute = record.weighting in ("sigma", "sigma_x")
        super().__init__(values, solution.rss, record.n, solution.rank, absolute, arithmetic)
        self.record, self._table, self.function = record, table, function
        self._inputs = table.paths if table else []
        self.params = {name: arithmetic.nearest(value) for name, value in values.items()}
        self.formula, self.kind, self.notes = record.formula, record.kind, record.notes
        self.n_dropped, self.dropped_rows = record.n_dropped, record.dropped_rows
        self.n_excluded, self.reading = record.n_excluded, record.reading

        equation = parse_equation(record.formula, record.columns)
        self._predictors = predictors_of(equation, record.columns)
        weights = parse_expression(record.weights, record.columns) if record.weights else None
        self._model = Model(formula_of(equation, self._predictors), weights, absolute)
        self.minimized = equation.response.label
        self.likelihood_of = self.measured or self.minimized
        field = decimals(record.working_digits) if record.working_digits else FLOAT
        self._fitted = FittedCurve(
            model_of(equation, record.parameters, record.columns, function), solution, field
        )
        self.straighten: Callable[[], CurveFit] | None = None

    @property
    def refined(self) -> bool:
        return self.kind in CURVES

    @cached_property
    def linear(self) -> Fit:
        """For a refined curve, the straight-line fit."""
        if not self.straighten:
            raise AttributeError("only a refined curve that has its rows has a straight-line fit")
        return self.straighten().linear

    def _covariance(self, i: int, j: int) -> Fraction | None:
        solution = self.record.solution
        if self._error_variance is None or {i, j} & {*solution.held, *solution.unidentified}:
            return None
        return self._error_variance * solution.inverse[i][j]

    @property
    def r_squared(self) -> Number:
        """Beside the mean, so it can be negative. Errors in x leave it undefined."""
        is_defined = self.record.tss and self.record.weighting != "sigma_x"
        return self._figure(1 - self._rss / self.record.tss if is_defined else None)

    @cached_property
    def _log_likelihood(self) -> Fraction | None:
        density = self.record.log_density
        return gaussian_log_likelihood(self.n, self._rss, density, self._absolute, self._arithmetic)

    @property
    def table(self) -> Table:
        if not self._table:
            raise InputError("this figure needs the rows, which a saved fit does not have")
        return self._table

    @cached_property
    def _fitted_and_residuals(self) -> tuple[Vector, Vector]:
        data, vector = self.table.data, self._arithmetic.vector
        (y, f), d = common_scale([data.y, self._fitted.values(data.x)])
        return vector(Scaled(f, d)), vector(Scaled(list(map(sub, y, f)), d))

    @property
    def fitted(self) -> Vector:
        return self._fitted_and_residuals[0]

    @property
    def residuals(self) -> Vector:
        """The response less the fitted value, unweighted."""
        return self._fitted_and_residuals[1]

    def residual_table(self) -> tuple[list[str], Iterator[Sequence[Any]]]:
        data = self.table.data
        columns = map(self._arithmetic.vector, [*data.x, data.y])
        header = [
            "line",
            *(inputs(x)[0].name for x in self._predictors),
            self.minimized,
            "fitted",
            "residuals",
        ]
        return header, zip(self.table.lines, *columns, self.fitted, self.residuals)

    @property
    def _line(self) -> Uncertainty:
        return self

    def _points(self, data: Any, options: ReadOptions, with_variance: bool) -> Iterator[Located]:
        model = self._model._replace(weights=None, arithmetic=self._arithmetic)
        wanted = Wanted([x.name for x in model.predictors], False)
        for batch in batches(parts(data, options, wanted)):
            seen = Observations(model, batch, model.formula.terms)
            x, place = seen.values, lambda i, seen=seen: f"{seen.origin} {seen.rows[i]}"
            values = self._fitted.values(x, place).fractions()
            # A point that the data do not determine must be refused, even without an interval.
            is_needed = with_variance or self.record.solution.relations
            variances = (
                self._fitted.variances(x, place) if is_needed else [Fraction(0)] * len(values)
            )
            yield list(zip(values, variances)), seen

    def _curve(self) -> Curve:
        return _Curve(self._fitted, self.record.ends, self._arithmetic)

    def _saved(self) -> tuple[str, dict[str, Any]]:
        from .saved import fields_of

        if self.function:
            raise InputError(
                "a fit of a Python function cannot be saved, since a saved fit holds no code; "
                "write the model as a formula for fit_nonlinear"
            )
        return "nonlinear", fields_of(self.record)

    def to_dict(self, level: Any = 0.95) -> dict[str, Any]:
        return {**{name: getattr(self, name) for name in FIGURES}, "conf_int": self.conf_int(level)}

    def blocks(self, level: Any = 0.95, all_levels: bool = False) -> list[Block]:
        return summary.blocks(self._title, self._model, self.to_dict(level), level)

    @property
    def _title(self) -> str:
        if not self.function:
            return self.formula
        name = getattr(self.function, "__name__", "")
        arguments = ", ".join([*self.predictors, *self.params])
        return f"{self.minimized} ~ {name if name.isidentifier() else 'f'}({arguments})"

    def _picture(self, level: Any) -> Picture:
        from ..report.fit_plots import Captions, Row, against_fitted, in_floats, with_curves

        data, axis = self.table.data, self._model.axis
        weights = in_floats(data.weights) if data.weights else repeat(1)
        across = in_floats(data.x[0]) if axis else repeat(None)
        rows = map(Row, across, in_floats(data.y), self.residuals, weights)
        weighting = self.record.weighting and self.record.weighting.removesuffix("_x")
        captions = Captions(self._title, "fitted", self.minimized, level, weighting)
        if not axis:
            return against_fitted(rows, captions)
        is_time = isinstance(axis, Input) and axis.kind == "seconds"
        name = self.predictors[0] if isinstance(axis, Input) else f"days({self.predictors[0]})"
        captions = captions._replace(x=name, times=is_time)
        return with_curves(rows, lambda _, xs: self._bands(xs, level), captions)


class _Curve(Curve):
    def __init__(
        self, fitted: FittedCurve, ends: Sequence[Fraction], arithmetic: Arithmetic
    ) -> None:
        super().__init__(ends, arithmetic)
        self._fitted = fitted

    def values(self, xs: Sequence[Fraction], slope: bool = False) -> Scaled:
        return self._fitted.slopes([scaled(xs)]) if slope else self._fitted.values([scaled(xs)])

    def variance(self, x: Fraction) -> Fraction | None:
        try:
            return self._fitted.variances([scaled([x])])[0]
        except InputError:
            return None
