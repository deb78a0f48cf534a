"""`Fit`: what a regression returns."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import cached_property, partial
from itertools import chain
from typing import TYPE_CHECKING, Any

from ...arithmetic import Number, Rows, Vector
from ...errors import InputError, quote
from ...report.document import Block
from ...report.estimates import Figure
from ...tables.replay import Replay
from ..estimation import describe
from ..estimation.estimate import Estimate
from ..inference.uncertainty import Inference
from ..prediction.linear import PlainPredictor
from ..summing.model import listed

if TYPE_CHECKING:
    from ...report.plots import Picture
    from ..inference.anova import Anova
    from ..inference.diagnostics import RowFigures
    from ..inference.hypotheses import Contrast, Hypothesis

FIGURES = """formula n rank df_resid df_model coef stderr t p rss tss sigma sigma_squared r_squared
adj_r_squared centered f_statistic f_p chi2 chi2_p log_likelihood aic bic n_dropped dropped_rows
n_excluded likelihood_of baselines relations undefined df_test errors""".split()


def _by_row(name: str, meaning: str) -> cached_property[Vector]:
    def collect(self: Fit) -> Vector:
        return list(chain.from_iterable(getattr(batch, name) for batch in self._batches()))

    collect.__doc__ = meaning
    return cached_property(collect)


class Fit(Inference, PlainPredictor):
    """A fitted regression. Printing it shows `summary()`."""

    def __init__(
        self,
        estimate: Estimate,
        replay: Replay | None = None,
        method: str = "auto",
        estimates: list[Fraction] | None = None,
    ) -> None:
        """`estimates` are those that a textbook `method` gave, where there are no rows for it."""
        super().__init__(estimate)
        self._model, self._replay, self.method = estimate.model, replay, method
        self._inputs = replay.paths if replay else [f.name for f in estimate.sums.account.files]
        self.n_dropped = estimate.sums.n_dropped
        self.n_excluded, self.reading = estimate.sums.n_excluded, str(estimate.sums.account)
        self.dropped_rows = [row for _, row in estimate.sums.dropped]
        self.baselines = {leaf.name: levels[0] for leaf, levels in estimate.design.levels.items()}
        if estimates:
            self.coef = dict(zip(self.coef, map(self._arithmetic.nearest, estimates)))
        elif method != "auto":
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
        from ..inference.diagnostics import second_pass

        return second_pass(self._estimate, self._replay)

    @cached_property
    def durbin_watson(self) -> Number:
        from ..inference.diagnostics import durbin_watson

        return durbin_watson(self._estimate, self._batches())

    @cached_property
    def vif(self) -> dict[str, Number]:
        from ..inference.diagnostics import variance_inflation

        return variance_inflation(self._estimate)

    @property
    def response(self) -> str | None:
        model = self._model
        return self.measured if model.response == model.measured else model.formula.response.label

    @property
    def likelihood_of(self) -> str:
        """The variable whose density the likelihood is. AIC compares only fits that share it."""
        measured = self._model.measured
        return measured.name if measured else self._model.formula.response.label

    @property
    def relations(self) -> list[str]:
        return describe.relations(self._estimate)

    @property
    def _line(self) -> Inference:
        return self

    @property
    def errors(self) -> str | None:
        """The kind of robust errors, if any are in use."""
        return describe.errors(self._estimate)

    def anova(self, other: Fit | None = None, *, kind: int = 1) -> Anova:
        """The sequential table, or that of type II. Or the F test against a nested fit."""
        from ..inference.anova import by_term, compare

        if other is None:
            return by_term(self._estimate, kind)
        if not isinstance(other, Fit):
            raise InputError(f"anova compares with another fit, not {quote(other)}")
        small, large = sorted((self, other), key=lambda fit: fit.rank)
        return compare(small._estimate, large._estimate, large._replay)

    def test(self, *equations: str) -> Hypothesis:
        """Wald's test that linear equations in the coefficients all hold, such as "a = b"."""
        from ..inference.hypotheses import Hypothesis

        return Hypothesis(self, [text for given in equations for text in listed(given)])

    def estimate(self, expression: str, level: Any = 0.95) -> Contrast:
        """A linear combination of the coefficients, such as "a - 2*b", with its uncertainty."""
        from ..inference.hypotheses import Contrast

        return Contrast(self, expression, level)

    def _saved(self) -> tuple[str, dict[str, Any]]:
        from .saved_fit import fields_of

        return "linear", fields_of(self._estimate, self.method, list(self.coef.values()))

    def design_matrix(self) -> tuple[Rows, Vector, Vector | None]:
        """The rows of X, the response, and the weights if there are any, as fractions."""
        from .textbook import design_matrix

        rows, y, weights = design_matrix(self._estimate, self._batches())
        return rows, y, weights if self._model.weights else None

    @property
    def equation(self) -> str:
        return describe.equation(self._estimate, self.coef.values())

    def residual_table(self) -> tuple[list[str], Iterator[tuple[Any, ...]]]:
        """The names of the figures that each row has, and those figures, in constant memory."""
        from ..inference.diagnostics import BY_ROW

        def rows(batch: RowFigures) -> Iterator[tuple[Any, ...]]:
            y = self._arithmetic.vector(batch.seen.evaluate(self._model.response))
            return zip(batch.rows, y, *(getattr(batch, name) for name in BY_ROW))

        names = ["line", self._model.formula.response.label, *BY_ROW]
        return names, chain.from_iterable(map(rows, self._batches()))

    def blocks(self, level: Any = 0.95, all_levels: bool = False) -> list[Block]:
        from .summary import of_fit

        overall = {*FIGURES, "method", "reading"} - {"stderr", "t", "p", "relations", "undefined"}
        figures = {name: getattr(self, name) for name in overall}
        coefficient, undefined = self._by_column(level), self._undefined_among
        return of_fit(self._estimate, figures, coefficient, undefined, level, all_levels)

    def _by_column(self, level: Any) -> Callable[[int], Figure]:
        """One coefficient's figures at a time, since a summary may leave out thousands."""
        named, exact = list(self.coef.items()), self._estimate.coef.fractions()

        def figure(j: int) -> Figure:
            b, variance = exact[j], self._covariance(j, j)
            t, p = self._t(b, variance), self._p(b, variance)
            return Figure(
                *named[j], self._root(variance), *self._interval(b, variance, level), t, p
            )

        return figure

    def to_dict(self, level: Any = 0.95) -> dict[str, Any]:
        """The figures that need no second pass over the data, by their attributes' names."""
        return {**{name: getattr(self, name) for name in FIGURES}, "conf_int": self.conf_int(level)}

    def _picture(self, level: Any) -> Picture:
        from .plotting import of_fit

        return of_fit(self._estimate, self._batches(), partial(self._confidence, level), level)
