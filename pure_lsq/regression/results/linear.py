"""`Fit`: what a regression returns."""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction
from functools import cached_property
from itertools import chain
from typing import TYPE_CHECKING, Any

from ...arithmetic import Number, Rows, Vector
from ...errors import InputError, quote
from ...report.document import Block
from ...tables.replay import Replay
from ..distributions import Distribution
from ..estimation import describe
from ..estimation.estimate import Estimate
from ..inference.linear import LinearUncertainty, variance_inflation
from ..prediction.linear import LinearPredictor
from ..prediction.link import ETA, Link
from ..summing.model import listed
from .base import DirectResult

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


class Fit(DirectResult):
    """A fitted regression. Printing it shows `summary()`."""

    _uncertainty: LinearUncertainty
    _predictor: LinearPredictor

    def __init__(
        self,
        estimate: Estimate,
        replay: Replay | None = None,
        method: str = "auto",
        estimates: list[Fraction] | None = None,
    ) -> None:
        """`estimates` are those that a textbook `method` gave, where there are no rows for it."""
        sums, link = estimate.sums, Link(ETA, estimate.arithmetic)
        super().__init__(LinearPredictor(LinearUncertainty(estimate), link), sums.account.paths)
        self._estimate, self._replay, self.method = estimate, replay, method
        self.formula, self.df_test = estimate.model.formula.text, estimate.df_test
        self.coef = dict(zip(estimate.design.names, estimate.arithmetic.vector(estimate.coef)))
        self.n_dropped, self.n_excluded = sums.n_dropped, sums.n_excluded
        self.dropped_rows, self.reading = [row for _, row in sums.dropped], str(sums.account)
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
        return variance_inflation(self._estimate)

    @property
    def centered(self) -> bool:
        """Whether `tss` and R² are about the mean. If the columns span no constant, about 0."""
        return self._estimate.spans_constant

    @property
    def df_model(self) -> int:
        return self._uncertainty.df_model

    @property
    def tss(self) -> Number:
        return self._arithmetic.figure(self._uncertainty.tss)

    @property
    def r_squared(self) -> Number:
        tss = self._uncertainty.tss
        return self._arithmetic.figure(self._uncertainty.explained / tss) if tss else None

    @property
    def adj_r_squared(self) -> Number:
        tss, mean_square = self._uncertainty.tss, self._uncertainty.mean_square
        if not tss or mean_square is None:
            return None
        return self._arithmetic.figure(1 - mean_square * (self.n - self.centered) / tss)

    @property
    def f_statistic(self) -> Number:
        return self._uncertainty.figure(self._uncertainty.f)

    @property
    def f_p(self) -> Number:
        return self._uncertainty.tail(
            Distribution(self.df_model, self.df_test), self._uncertainty.f
        )

    @cached_property
    def undefined(self) -> dict[str, str]:
        """For each figure that is None, or has a None among its terms, the reason."""
        return self._uncertainty.undefined(self._uncertainty.variances)

    @property
    def relations(self) -> list[str]:
        return describe.relations(self._estimate)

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

        return Hypothesis(
            self._uncertainty, [text for given in equations for text in listed(given)]
        )

    def estimate(self, expression: str, level: Any = 0.95) -> Contrast:
        """A linear combination of the coefficients, such as "a - 2*b", with its uncertainty."""
        from ..inference.hypotheses import Contrast

        return Contrast(self._uncertainty, expression, level)

    def saved_fields(self) -> dict[str, Any]:
        from .saved_fit import fields_of

        return {"kind": "linear"} | fields_of(self._estimate, self.method, list(self.coef.values()))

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
        return of_fit(self._uncertainty, figures, level, all_levels)

    def to_dict(self, level: Any = 0.95) -> dict[str, Any]:
        return {**{name: getattr(self, name) for name in FIGURES}, "conf_int": self.conf_int(level)}

    def picture(self, level: Any) -> Picture:
        from .plotting import of_fit

        return of_fit(self._predictor, self._batches(), level)
