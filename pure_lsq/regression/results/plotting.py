"""Which picture suits a fit, and the values that go into it.

One numeric predictor gives a curve, and with factors beside it, a curve for each group. Factors
alone put their groups on the axis. Any other model is shown as observed against fitted.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import partial
from itertools import product, repeat
from math import prod
from typing import Any

from ...arithmetic.scaled import Scaled, scaled
from ...errors import InputError, RangeError
from ...formula.evaluation import Evaluator
from ...formula.expressions import Input, Node
from ...report import fit_plots
from ...report.fit_plots import Band, Captions, Row, in_floats
from ...report.plots import Picture
from ..estimation.points import Points
from ..inference.diagnostics import RowFigures
from ..prediction.linear import LinearPredictor
from ..prediction.predictor import FittedPoints, Predictor
from ..summing.model import Model

Group = Mapping[Input, str]  # a level of each factor


def captions_of(model: Model, title: str, level: Any) -> Captions:
    """With the fitted values across."""
    weighting = None if model.weights is None else "sigma" if model.absolute else "weights"
    return Captions(title, "fitted", model.formula.response.label, level, weighting)


def bands(
    predictor: Predictor, level: Any, along: Callable[[Scaled], FittedPoints], xs: Sequence[float]
) -> list[Band]:
    """The fit and its interval at these x. Points at which it has no value are found by halving."""
    with suppress(InputError, RangeError):  # outside the model's domain
        points = along(scaled(xs))
        if points.undetermined() is None:
            return [prediction[:3] for prediction in predictor.intervals(points, level)]
    if len(xs) == 1:
        return [None]
    halves = xs[: len(xs) // 2], xs[len(xs) // 2 :]
    return [band for half in halves for band in bands(predictor, level, along, half)]


def linear_bands(
    predictor: LinearPredictor, level: Any, group: Group, x: Node | None, xs: Sequence[float]
) -> list[Band]:
    def along(values: Scaled) -> Points:
        known, arithmetic = [(x, values)] if x else [], predictor.link.arithmetic.irrational
        return Points.along(
            predictor.estimate, Evaluator(known, len(values.ints), arithmetic), group
        )

    return bands(predictor, level, along, xs)


def of_fit(predictor: LinearPredictor, batches: Iterable[RowFigures], level: Any) -> Picture:
    model, factors = predictor.model, predictor.factors
    numeric = [leaf for leaf in model.predictors if leaf not in factors]
    captions = captions_of(model, model.formula.text, level)
    captions = captions._replace(groups=", ".join(leaf.name for leaf in factors))
    count, bands_of = prod(map(len, factors.values())), partial(linear_bands, predictor, level)
    if factors and not numeric and count <= fit_plots.MOST_GROUPS:
        means = {name: bands_of(group, None, [0])[0] for name, group in _groups(factors).items()}
        return fit_plots.by_group(_rows(batches, None), means, captions._replace(x=captions.groups))
    if len(numeric) != 1 or numeric[0].kind == "level" or count > len(fit_plots.COLOURS):
        return fit_plots.against_fitted(_rows(batches, None), captions)
    (x,), groups = numeric, _groups(factors)
    return fit_plots.with_curves(
        _rows(batches, x),
        lambda name, xs: bands_of(groups[name], x, xs),
        captions._replace(x=x.name, times=x.kind == "seconds"),
        list(groups),
    )


def _groups(factors: Mapping[Input, Sequence[str]]) -> dict[str, Group]:
    return {", ".join(own): dict(zip(factors, own)) for own in product(*factors.values())}


def _rows(batches: Iterable[RowFigures], x: Input | None) -> Iterator[Row]:
    for batch in batches:
        seen = batch.seen
        labels = [seen.labels[factor] for factor in batch.estimate.design.levels]
        yield from map(
            Row,
            in_floats(seen.evaluate(x)) if x else repeat(None),
            in_floats(seen.evaluate(seen.model.response)),
            batch.residuals,
            in_floats(batch.weights),
            map(", ".join, zip(*labels)) if labels else repeat(""),
        )
