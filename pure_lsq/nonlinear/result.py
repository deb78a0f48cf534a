"""`NonlinearFit`: what a nonlinear fit returns."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from itertools import repeat
from operator import sub
from typing import TYPE_CHECKING, Any

from ..arithmetic import Number, Vector
from ..arithmetic.scaled import Scaled, common_scale
from ..errors import InputError
from ..formula.expressions import Input, Node, inputs
from ..formula.terms import parse_expression
from ..regression.prediction.shapes import CURVES
from ..regression.results.base import DirectResult
from ..regression.summing.model import Model
from ..report.document import Block
from . import summary
from .fitted_curve import CurvePoints, FittedCurve
from .models import FormulaModel
from .parameters import ModelEquation, parse_equation, predictors_of, symbols
from .reading import KeptRows, formula_of
from .record import FitRecord

if TYPE_CHECKING:
    from ..regression.results.curves import CurveFit
    from ..regression.results.linear import Fit
    from ..report.plots import Picture
    from .functions import FunctionModel

FIGURES = """formula kind n rank df_resid params stderr t p covariance rss sigma r_squared chi2
chi2_p log_likelihood aic bic minimized refined n_dropped dropped_rows n_excluded likelihood_of
reading notes""".split()


def model_of(
    equation: ModelEquation,
    names: list[str],
    columns: list[str],
    function: Callable[..., Any] | None,
) -> FormulaModel | FunctionModel:
    if function:
        from .functions import FunctionModel

        return FunctionModel(function, names)
    leaves = list(map(Input, symbols(names, columns)))
    return FormulaModel(equation.expression, names, leaves, predictors_of(equation, columns))


def _heading(predictor: Node) -> str:
    """A level is read as 1 or 0, and a time as a number, so the column's name would mislead."""
    (leaf,) = inputs(predictor)
    if leaf.kind == "seconds":
        return f"{'seconds' if predictor == leaf else 'days'}({leaf.name})"
    return f"{leaf.name}[{leaf.detail}]" if leaf.kind == "level" else leaf.name


class NonlinearFit(DirectResult):
    """A fitted nonlinear model. Printing it shows `summary()`."""

    def __init__(
        self,
        record: FitRecord,
        table: KeptRows | None = None,
        function: Callable[..., Any] | None = None,
    ) -> None:
        equation = parse_equation(record.formula, record.columns)
        self._x = predictors_of(equation, record.columns)
        weights = parse_expression(record.weights, record.columns) if record.weights else None
        model = Model(
            formula_of(equation, self._x), weights, record.weighting in ("sigma", "sigma_x")
        )
        self._fitted = FittedCurve(
            model_of(equation, record.parameters, record.columns, function), model, record
        )
        super().__init__(self._fitted, table.sums.account.paths if table else [])
        self.record, self._table, self.function = record, table, function
        self._field = self._fitted.uncertainty.arithmetic
        self.params = dict(zip(record.parameters, map(self._field.nearest, record.solution.values)))
        self.formula, self.kind, self.notes = record.formula, record.kind, record.notes
        self.n_dropped, self.dropped_rows = record.n_dropped, record.dropped_rows
        self.n_excluded, self.reading = record.n_excluded, record.reading
        self.minimized = equation.response.label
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

    @property
    def r_squared(self) -> Number:
        """Beside the mean, so it can be negative. Errors in x leave it undefined."""
        if not self.record.tss or self.record.weighting == "sigma_x":
            return None
        return self._field.figure(1 - self.record.solution.rss / self.record.tss)

    @property
    def table(self) -> KeptRows:
        if not self._table:
            raise InputError("this figure needs the rows, which a saved fit does not have")
        return self._table

    @cached_property
    def _fitted_and_residuals(self) -> tuple[Vector, Vector]:
        data, vector = self.table.data, self._field.vector
        (y, f), d = common_scale([data.y, CurvePoints(self._fitted, data.x).fitted()])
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
        columns = map(self._field.vector, [*data.x, data.y])
        names = list(map(_heading, self._x))
        header = ["line", *names, self.minimized, "fitted", "residuals"]
        return header, zip(self.table.lines, *columns, self.fitted, self.residuals)

    def saved_fields(self) -> dict[str, Any]:
        from .saved import fields_of

        if self.function:
            raise InputError(
                "a fit of a Python function cannot be saved, since a saved fit holds no code; "
                "write the model as a formula for fit_nonlinear"
            )
        return {"kind": "nonlinear"} | fields_of(self.record)

    def to_dict(self, level: Any = 0.95) -> dict[str, Any]:
        return {**{name: getattr(self, name) for name in FIGURES}, "conf_int": self.conf_int(level)}

    def blocks(self, level: Any = 0.95, all_levels: bool = False) -> list[Block]:
        return summary.blocks(self._title, self._fitted.model, self.to_dict(level), level)

    @property
    def _title(self) -> str:
        if not self.function:
            return self.formula
        name = getattr(self.function, "__name__", "")
        arguments = ", ".join([*self.predictors, *self.params])
        return f"{self.minimized} ~ {name if name.isidentifier() else 'f'}({arguments})"

    def picture(self, level: Any) -> Picture:
        from ..regression.results.plotting import bands, captions_of
        from ..report.fit_plots import Row, against_fitted, in_floats, with_curves

        curve, data = self._fitted, self.table.data
        axis, captions = curve.model.axis, captions_of(curve.model, self._title, level)
        weights = in_floats(data.weights) if data.weights else repeat(1)
        across = in_floats(data.x[0]) if axis else repeat(None)
        rows = map(Row, across, in_floats(data.y), self.residuals, weights)
        if not axis:
            return against_fitted(rows, captions)
        is_time = isinstance(axis, Input) and axis.kind == "seconds"
        name = self.predictors[0] if isinstance(axis, Input) else f"days({self.predictors[0]})"
        captions = captions._replace(x=name, times=is_time)
        return with_curves(rows, lambda _, xs: bands(curve, level, curve.along, xs), captions)
