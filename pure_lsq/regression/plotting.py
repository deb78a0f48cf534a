"""What the picture of a fit shows: the data with the fit, and below them the residuals."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from heapq import heappush, heappushpop
from random import Random
from typing import TYPE_CHECKING, Any

from ..formula.expressions import Input
from ..report.plots import BLUE, GREY, MOST_POINTS, RED, Chart, Picture, Series
from .predictor import Predictor
from .summary import percent

if TYPE_CHECKING:
    from .curves import CurveFit
    from .result import Fit

Point = tuple[Any, Any, Any]  # x, y and the residual
_OUTLIERS = 20  # the largest residuals survive any thinning


def of_fit(fit: Fit, level: Any) -> Picture:
    estimate = fit._estimate
    x, y_name = next(iter(estimate.sums.ranges), None), estimate.model.formula.response.label

    def points() -> Iterator[Point]:
        for batch in fit._batches():
            across = fit._arithmetic.vector(batch.seen.evaluate(x)) if x else batch.fitted
            yield from zip(
                across,
                fit._arithmetic.vector(batch.seen.evaluate(estimate.model.response)),
                batch.residuals,
            )

    shown = _thinned(points(), fit.n)
    if x is None:
        ends = [(value, value) for value in (min(shown)[0], max(shown)[0])]
        return _picture(
            fit.formula,
            "fitted",
            y_name,
            shown,
            fit.n,
            [Series("observed = fitted", ends, "line", RED)],
        )
    name = estimate.model.predictors[0].name
    x_name = (
        f"days({name})"
        if not isinstance(x, Input)
        else name
        if x.kind == "column"
        else f"seconds({name})"
    )
    return _picture(fit.formula, x_name, y_name, shown, fit.n, _curve_and_band(fit, level))


def of_curve(curve: CurveFit, level: Any) -> Picture:
    names, lines = curve._names, _curve_and_band(curve, level)
    shown = _thinned(((x, y, residual) for x, y, _, residual in curve._rows()), curve.n)
    title = curve._shape.equation.format(a="a", b="b", **names)
    return _picture(title, names["x"], names["y"], shown, curve.n, lines)


def _thinned(points: Iterable[Point], count: int) -> list[Point]:
    """A random sample, since every k-th row could hide a pattern of period k."""
    if count <= MOST_POINTS:
        return list(points)
    chance, kept = Random(0).random, {}
    largest: list[tuple[Any, int, Point]] = []
    for i, point in enumerate(points):
        if chance() * count < MOST_POINTS:
            kept[i] = point
        (heappush if i < _OUTLIERS else heappushpop)(largest, (abs(point[2]), i, point))
    return list({**kept, **{i: point for _, i, point in largest}}.values())


def _curve_and_band(fit: Predictor, level: Any) -> list[Series]:
    xs = fit._curve().grid(160)
    bands = [band or (None, None, None) for band in fit._bands(xs, level)]
    fitted, low, high = (list(zip(xs, values)) for values in zip(*bands))
    band = Series(f"{percent(level)} confidence", [*low, (None, None), *high], "dashes", GREY)
    return [band, Series("fit", fitted, "line", RED)]


def _picture(
    title: str, x_name: str, y_name: str, shown: list[Point], count: int, lines: list[Series]
) -> Picture:
    name = "data" if len(shown) == count else f"data, thinned to {len(shown):,} of {count:,}"
    data = Series(name, [(x, y) for x, y, _ in shown])
    zero = Series("fit", [(min(shown)[0], 0), (max(shown)[0], 0)], "line", RED)
    residuals = Series("residual", [(x, e) for x, _, e in shown], colour=BLUE)
    return Picture(
        [
            Chart(title, x_name, y_name, [data, *lines]),
            Chart("", x_name, "residual", [residuals, zero], 260),
        ]
    )
