"""`fit` and `polyfit`: from the user's keywords to a model, its sums and its estimate."""

from __future__ import annotations

import sys
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from itertools import chain
from typing import TYPE_CHECKING, Any

from ..arithmetic import Arithmetic, requested
from ..errors import (
    InputError,
    MissingDataWarning,
    PureLsqWarning,
    RankWarning,
    choose,
    quote,
    whole_number,
)
from ..solvers import METHODS
from ..tables.options import read_options
from ..tables.replay import Replay
from ..tables.sources import Part
from .estimation import describe
from .estimation.estimate import Estimate
from .keywords import as_columns, check_hooks, read_parts, refuse_foreign, request_of, with_formula
from .results.linear import Fit
from .summing.model import Errors, Model, listed
from .summing.streaming import accumulate
from .summing.sums import Sums

if TYPE_CHECKING:
    from .results.curves import CurveFit


def summed(
    model_of: Callable[[Sequence[str]], Model],
    stream: Iterator[Part],
    executor: Any,
    progress: Callable[[int], Any] | None = None,
) -> tuple[Model | None, Sums]:
    """The model for the data's columns, unless there are no data, and its sums."""
    if (first := next(stream, None)) is None:
        return None, Sums()
    model = model_of(first.names)
    return model, accumulate(model, chain([first], stream), executor, progress)


def estimate_of(
    model: Model | None,
    sums: Sums,
    baseline: Mapping[str, Any] | None,
    constraints: Any,
    arithmetic: Arithmetic | None = None,
) -> Estimate:
    """Solve, and warn of whatever needs attention."""
    if not isinstance(baseline or {}, Mapping):
        raise InputError(f"baseline must map a factor to a level, but is {quote(baseline)}")
    sums.require_rows(model.where.text if model and model.where else None)
    assert model  # since there are rows
    arithmetic = arithmetic or sums.arithmetic
    if sums.rounded_in - {arithmetic}:
        raise InputError(
            "some terms were rounded in another arithmetic as their rows were added; "
            "give exact= or digits= from the start"
        )
    model = model._replace(constraints=listed(constraints))
    estimate = _estimator(model)(model, sums, arithmetic, baseline or {})
    warn(describe.dropped_note(sums), MissingDataWarning)
    warn(describe.rank_note(estimate), RankWarning)
    warn(describe.lookalike_note(estimate), PureLsqWarning)
    return estimate


def _estimator(model: Model) -> type[Estimate]:
    if not model.constraints:
        return Estimate
    from .estimation.constraints import ConstrainedEstimate

    return ConstrainedEstimate


def warn(message: str | None, category: type[Warning]) -> None:
    """Warn at the first caller outside this package."""
    if not message:
        return
    frame: Any = sys._getframe()
    package, level = __name__.rsplit(".", 2)[0] + ".", 1
    while frame.f_back and frame.f_globals.get("__name__", "").startswith(package):
        frame, level = frame.f_back, level + 1
    warnings.warn(message, category, stacklevel=level)


def fit(
    formula: str | None,
    data: Any,
    *,
    weights: Any = None,
    sigma: Any = None,
    where: str | None = None,
    missing: str = "drop",
    baseline: Mapping[str, Any] | None = None,
    constraints: Any = None,
    robust: str | None = None,
    cluster: str | None = None,
    lags: int | None = None,
    method: str = "auto",
    exact: bool | None = None,
    digits: int | None = None,
    executor: Any = None,
    progress: Callable[[int], Any] | None = None,
    keep_rows: bool = True,
    _sigma_of_y: bool = False,
    **options: Any,
) -> Fit:
    """Fit a linear model by least squares, in one pass of n·p²/2 steps and in constant memory.

    `data` is a path, a list of paths, an open file, a dict of columns, an iterable of dicts, or a
    data frame. `weights` (relative) or `sigma` (absolute) is a column's name, an expression
    or a sequence. `where` is a condition that chooses the rows, and `constraints` are linear
    equations in the coefficients. `robust` ("HC0" to "HC3"), `cluster` or `lags` gives robust
    errors, from a second pass. Other keywords go to the reader.

    >>> fit("y ~ x", {"x": [0, 1, 2], "y": ["1", "2", "4"]}, exact=True).coef
    {'Intercept': Fraction(5, 6), 'x': Fraction(3, 2)}
    """
    choose("method", method, METHODS)
    if constraints and method != "auto":
        raise InputError("the textbook methods take no constraints=, so leave out method=")
    errors = Errors(robust, cluster, lags).checked(absolute=sigma is not None)
    check_hooks(executor, progress)
    refuse_foreign(options)
    formula, data = with_formula(formula, data, options)
    (weights, sigma), added = as_columns(data, weights=weights, sigma=sigma)
    request = request_of(formula, weights, sigma, where, missing, requested(exact, digits))
    request = request._replace(sigma_of_y=_sigma_of_y, errors=errors)
    read = partial(read_parts, read_options(options), request.wanted(), added)
    replay = Replay(data, read) if keep_rows or errors.are_robust else None
    stream = replay.record(read(data)) if replay else read(data)
    estimate = estimate_of(
        *summed(request.model, stream, executor, progress), baseline, constraints
    )
    if errors.are_robust:
        from .inference.robust import meat_of

        estimate = estimate.with_meat(meat_of(estimate, replay))
    return Fit(estimate, replay if keep_rows else None, method)


def polyfit(x: Any, y: Any, degree: int, **options: Any) -> Fit:
    """Fit y = b₀ + b₁x + ... + b_d·x^d. The keywords are those of `fit`.

    >>> polyfit([0, 1, 2, 3], [1, 2, 5, 10], 2).coef
    {'Intercept': 1.0, 'x': 0.0, 'x^2': 1.0}
    """
    terms = f"poly(x, {degree})" if whole_number("the degree", degree, 0) else "1"
    return fit(f"y ~ {terms}", {"x": x, "y": y}, **options)


def fit_straightened(kind: str, x: str, y: str, data: Any, **options: Any) -> CurveFit:
    """One of the curves that a transform makes straight."""
    from .prediction.shapes import CURVES
    from .results.curves import CurveFit

    formula = CURVES[kind].formula_in(x, y)
    curve = CurveFit(kind, x, y, fit(formula, data, _sigma_of_y=True, **options))
    curve.refuse_false_pole()
    return curve
