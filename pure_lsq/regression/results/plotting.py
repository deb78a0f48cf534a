"""Which picture suits a linear fit, and the values that go into it.

One numeric predictor gives a curve, and with factors beside it, a curve for each group. Factors
alone put their groups on the axis. Any other model is shown as observed against fitted.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from itertools import product, repeat
from math import prod
from typing import Any

from ...arithmetic.scaled import common_scale, scaled
from ...errors import InputError
from ...formula.evaluation import Evaluator
from ...formula.expressions import Input
from ...report import fit_plots
from ...report.fit_plots import Band, Captions, Row, in_floats
from ...report.plots import Picture
from ..estimation.estimate import Estimate
from ..estimation.points import Points
from ..inference.diagnostics import RowFigures
from ..summing.observations import numeric_part

Group = Mapping[Input, str]  # a level of each factor
ToBand = Callable[[Fraction, Fraction], Band]  # from a fitted value and its variance over σ²


def of_fit(
    estimate: Estimate, batches: Iterable[RowFigures], to_band: ToBand, level: Any
) -> Picture:
    model, factors = estimate.model, estimate.design.levels
    numeric = [leaf for leaf in model.predictors if leaf not in factors]
    weighting = None if model.weights is None else "sigma" if model.absolute else "weights"
    captions = Captions(
        model.formula.text, "fitted", model.formula.response.label, level, weighting
    )
    captions = captions._replace(groups=", ".join(leaf.name for leaf in factors))
    count = prod(map(len, factors.values()))
    if factors and not numeric and count <= fit_plots.MOST_GROUPS:
        means = {
            name: _bands(estimate, group, None, [0], to_band)[0]
            for name, group in _groups(factors).items()
        }
        return fit_plots.by_group(_rows(batches, None), means, captions._replace(x=captions.groups))
    if len(numeric) != 1 or numeric[0].kind == "level" or count > len(fit_plots.COLOURS):
        return fit_plots.against_fitted(_rows(batches, None), captions)
    (x,), groups = numeric, _groups(factors)
    return fit_plots.with_curves(
        _rows(batches, x),
        lambda name, xs: _bands(estimate, groups[name], x, xs, to_band),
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


def _bands(
    estimate: Estimate, group: Group, x: Input | None, xs: Sequence[float], to_band: ToBand
) -> list[Band]:
    """The fit at these x. Points at which it has no value are found by halving."""
    try:
        points = _points(estimate, group, x, xs)
        if points.undetermined() is None:
            return [to_band(*pair) for pair in points.fractions()]
    except InputError:  # outside the model's domain
        pass
    if len(xs) == 1:
        return [None]
    halves = xs[: len(xs) // 2], xs[len(xs) // 2 :]
    return [band for half in halves for band in _bands(estimate, group, x, half, to_band)]


def _points(estimate: Estimate, group: Group, x: Input | None, xs: Sequence[float]) -> Points:
    design, offset = estimate.design, estimate.model.offset
    known = [(x, scaled(xs))] if x else []
    evaluate = Evaluator(known, len(xs), estimate.arithmetic.irrational)
    keys = [(t, tuple(group[factor] for factor in own)) for t, own in enumerate(design.factors)]
    where = tuple(j for key in keys for j in design.active(key) if j < design.width)
    nodes = [numeric_part(design.terms[design.columns[j].term], group) for j in where]
    columns, denominator = common_scale(list(map(evaluate, nodes)))
    rows = [(where, [column[i] for column in columns]) for i in range(len(xs))]
    return Points(estimate, rows, denominator, evaluate(offset) if offset else None)
