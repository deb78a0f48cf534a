"""The rows of a nonlinear fit. They are read as a linear fit's are, and then kept."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from fractions import Fraction
from operator import mul
from typing import Any

from ..arithmetic import FLOAT, requested
from ..arithmetic.scaled import Scaled, concatenated
from ..arithmetic.vectors import dot
from ..errors import InputError
from ..formula.evaluation import Evaluator
from ..formula.expressions import Node, apply, inputs, operands, subtrees
from ..formula.terms import Expression, Formula, Multiplicand, Term
from ..regression.estimation import describe
from ..regression.keywords import as_columns, check_hooks, read_parts, refuse_foreign, request_of
from ..regression.summing.model import Model, names_in_weights, parse_weights, require_scale
from ..regression.summing.observations import Observations
from ..regression.summing.sums import Sums, counts_of, log_density
from ..tables.columns import Batch, Wanted
from ..tables.options import read_options
from .parameters import ModelEquation, predictors_of
from .problems import ExactRows

_ANY = "y ~ 1"  # a request needs a linear formula, where only its other parts matter
_LINEAR_KEYWORDS = {"robust", "cluster", "lags", "constraints", "baseline", "method"}


class RowSource:
    """The data in batches, with the keywords that choose and weigh their rows.

    `names` are those that the formula uses.
    """

    def __init__(
        self,
        data: Any,
        names: Iterable[str],
        /,
        *,
        weights: Any = None,
        sigma: Any = None,
        sigma_x: Any = None,
        where: str | None = None,
        missing: str = "drop",
        exact: bool | None = None,
        digits: int | None = None,
        progress: Callable[[int], Any] | None = None,
        executor: Any = None,  # as `fit` takes these two; all rows are kept, in this process
        keep_rows: bool = True,
        **options: Any,
    ) -> None:
        check_hooks(executor, progress)
        refuse_foreign(options)
        for name in options.keys() & _LINEAR_KEYWORDS:
            raise InputError(f"{name}= is for linear fits, and this one is nonlinear")
        if exact:
            raise InputError("a nonlinear fit has no exact answer; digits= gives more digits")
        if sigma_x is not None and sigma is None:
            raise InputError("sigma_x= needs sigma=, the σ of y, to weigh the two errors")
        (weights, sigma, sigma_x), added = as_columns(
            data, weights=weights, sigma=sigma, sigma_x=sigma_x
        )
        self._request = request_of(_ANY, weights, sigma, where, missing, requested(exact, digits))
        self.keywords = {
            "weights": weights,
            "sigma": sigma,
            "where": where,
            "missing": missing,
            "digits": digits,
        }
        self.progress = progress
        wanted = Wanted([*names, *self._request.wanted().names, *names_in_weights(sigma_x)], False)
        self.batches = [
            part.load() for part in read_parts(read_options(options), wanted, added, data)
        ]
        if not self.batches:
            raise InputError("there are no rows to fit")
        self.columns = list(self.batches[0].names)
        self.sigma_x = parse_weights(sigma_x, self.columns)

    def model(self, formula: Formula) -> Model:
        model = self._request.model(self.columns)._replace(formula=formula)
        if model.weights and model.absolute:
            require_scale(model.weights, model)
        return model


def formula_of(equation: ModelEquation, predictors: list[Node]) -> Formula:
    """A linear formula that reads the same columns."""
    terms = tuple(map(_numeric_term, predictors))
    return Formula(
        equation.text, Term((equation.response,)), terms, True, equation.positions, False
    )


def _numeric_term(node: Node) -> Term:
    """A column that stood alone could be taken for a factor."""
    return Term((Multiplicand("", apply("+", node)),))


class KeptRows:
    """`data` has the usable rows, `lines` their places, and `sums` the count of the others."""

    def __init__(self, source: RowSource, equation: ModelEquation, columns: list[str]) -> None:
        predictors = predictors_of(equation, columns)
        model = source.model(formula_of(equation, predictors))
        sigma_x = source.sigma_x
        if sigma_x and not model.axis:
            raise InputError("sigma_x= needs a model with one predictor")
        self.columns, self.progress = columns, source.progress
        self.weights = model.weights.text if model.weights else None
        self.weighting = model.weights and (
            "sigma_x" if sigma_x else "sigma" if model.absolute else "weights"
        )
        self._predictors, self._origin = predictors, source.batches[0].origin
        self.sums, self.lines = Sums(), list[int]()
        pieces = [self._read(model, batch, sigma_x) for batch in source.batches]
        self.sums.require_rows(model.where.text if model.where else None)
        self.arithmetic = self.sums.arithmetic
        self.notes = describe.left_out_notes(self.sums, model)
        if sigma_x:
            self.notes.append("The fit allows for the errors in x as well as those in y.")
        joined = map(concatenated, zip(*filter(None, pieces)))
        x = [next(joined) for _ in predictors]
        self.data = ExactRows(
            x, next(joined), next(joined) if sigma_x else None, next(joined, None)
        )

    def _read(self, model: Model, batch: Batch, sigma_x: Expression | None) -> list[Scaled]:
        """The columns of `ExactRows`, in its order."""
        terms = [*model.terms[1:], *([_numeric_term(sigma_x.node)] if sigma_x else [])]
        seen = Observations(model, batch, terms)
        if seen.arithmetic.exact:  # as fractions among the data imply
            seen = Observations(model._replace(arithmetic=FLOAT), batch, terms)
        sums = counts_of(seen)
        if sums.n:
            sums.log_density = log_density(seen)
        self.sums.absorb(sums)
        self.lines += seen.rows
        if not sums.n:
            return []
        if sigma_x and (least := min(seen.values[-1].ints)) < 0:
            place = seen.evaluate.place(seen.values[-1].ints.index(least), inputs(sigma_x.node))
            raise InputError(f"{place}: sigma_x must not be negative")
        return [*seen.values, *filter(None, [seen.weights])]

    def name_undefined_row(self, expression: Node) -> None:
        """Raise if a part of the model that has no parameter fails at some row, as log(0) does."""
        known = dict(zip(self._predictors, self.data.x))
        evaluate = Evaluator(
            known.items(), len(self.lines), FLOAT, lambda i, _: f"{self._origin} {self.lines[i]}"
        )
        for node in subtrees(expression):
            if operands(node) and all(leaf.name in self.columns for leaf in inputs(node)):
                evaluate(node)

    def total_sum_of_squares(self) -> Fraction:
        """About the weighted mean."""
        (y, d), weights = self.data.y, self.data.weights
        w, e = weights or Scaled([1] * len(y), 1)
        wy = list(map(mul, w, y)) if weights else y
        return Fraction(dot(wy, y) * sum(w) - sum(wy) ** 2, sum(w) * d * d * e)
