"""The meat of a robust covariance, from one more pass over the rows.

Residuals are smaller than the errors that they stand for, since the fit has leaned towards them.
HC0 ignores that. HC1 scales by n/(n - rank), HC2 divides each squared score by 1 - h, where h is
the row's leverage, and HC3 by (1 - h)². G clusters scale by G/(G - 1)·(n - 1)/(n - rank).
"""

from __future__ import annotations

from collections import deque
from collections.abc import Iterable, Iterator
from fractions import Fraction
from math import lcm
from operator import mul
from typing import NamedTuple

from ...arithmetic.scaled import Scaled, from_ratios
from ...errors import InputError, quote
from ...rounded.fixed_point import Sparse
from ...solvers.columns import Columns, by_columns, sparse_columns
from ...solvers.normal.factor import SPARE_BITS
from ...tables.sources import Part
from ..estimation.estimate import Estimate
from ..estimation.sandwich import Meat
from .diagnostics import RowFigures, second_pass

_MOST_MULTIPLIED = 100  # columns; beyond that SᵀS may be far larger than the clusters' totals S


class _Matrix(NamedTuple):
    columns: list[Sparse]
    denominator: int


def meat_of(estimate: Estimate, rows: Iterable[Part] | None) -> Meat:
    batches = second_pass(estimate, rows)
    n, width, errors = estimate.sums.n, estimate.design.width, estimate.model.errors
    if not estimate.df:
        raise InputError(f"robust errors need more rows than parameters, but there are {n} of each")
    if errors.cluster is not None:
        return _of_clusters(batches, width, Fraction(n - 1, estimate.df), errors.cluster)
    if errors.lags is not None:
        if errors.lags >= n:
            raise InputError(f"lags={errors.lags} must be below the number of rows, which is {n}")
        windows = _moving_totals(batches, errors.lags)
        M = _sum((_gram(totals, d, width) for totals, d in windows), width)
        return Meat(M.columns, Fraction(1, M.denominator * (errors.lags + 1)))
    power = {"HC2": 1, "HC3": 2}.get(errors.robust or "", 0)
    M = _sum((_gram(*_scores(batch), width, _inflation(batch, power)) for batch in batches), width)
    correction = Fraction(n, estimate.df) if errors.robust == "HC1" else Fraction(1)
    return Meat(M.columns, correction / M.denominator)


def _scores(batch: RowFigures) -> tuple[Iterator[Sparse], int]:
    """w·e·x for each row, and their denominator."""
    (w, unit), (e, d), points = batch.weights, batch.exact_residuals, batch.points
    rows = zip(map(mul, w, e), points.rows)
    scores = ({j: we * x for j, x in zip(where, values)} for we, (where, values) in rows)
    return scores, unit * d * points.denominator


def _inflation(batch: RowFigures, power: int) -> Scaled | None:
    """1/(1 - h)^power. Unless fractions were asked for it is rounded, to keep the sums short."""
    if not power:
        return None
    leverages, one = batch.exact_leverage
    if one in leverages:
        raise InputError(
            f"{batch.seen.origin} {batch.rows[leverages.index(one)]} has a leverage of 1, as the "
            'only row of a level has, so HC2 and HC3 divide by 0; use robust="HC1"'
        )
    if batch.arithmetic.exact:
        return from_ratios([(one**power, (one - h) ** power) for h in leverages])
    unit = 1 << batch.arithmetic.bits + SPARE_BITS
    return Scaled([(unit * one // (one - h)) ** power for h in leverages], unit**power)


def _moving_totals(batches: Iterable[RowFigures], lags: int) -> Iterator[tuple[list[Sparse], int]]:
    """The sum of each lags + 1 scores in a row. Two that lie l apart share lags + 1 - l of them."""
    window: deque[Sparse] = deque({} for _ in range(lags + 1))
    denominator = 1
    for scores, d in map(_scores, batches):
        common = lcm(denominator, d)
        window = deque(_multiples(window, common // denominator))
        denominator = common
        yield _slide(window, _multiples(scores, common // d)), denominator
    yield _slide(window, [{}] * lags), denominator


def _slide(window: deque[Sparse], scores: Iterable[Sparse]) -> list[Sparse]:
    total: Sparse = {}
    for score in window:
        _add(total, score)
    totals = []
    for score in scores:
        window.append(score)
        _add(total, score)
        _add(total, window.popleft(), -1)
        total = {j: value for j, value in total.items() if value}
        totals.append(total.copy())
    return totals


def _of_clusters(batches: Iterable[RowFigures], width: int, scale: Fraction, name: str) -> Meat:
    numbers: dict[str, int] = {}
    S = _sum((_cluster_totals(batch, numbers, width) for batch in batches), width)
    if (count := len(numbers)) < 2:
        raise InputError(
            f"clustered errors need two clusters or more, but {quote(name)} is "
            f"{quote(*numbers)} in every row"
        )
    scale *= Fraction(count, (count - 1) * S.denominator**2)
    if width > _MOST_MULTIPLIED:
        return Meat(S.columns, scale, is_factored=True, clusters=count)
    return Meat(sparse_columns(S.columns, count).gram().rows, scale, clusters=count)


def _cluster_totals(batch: RowFigures, numbers: dict[str, int], width: int) -> _Matrix:
    scores, denominator = _scores(batch)
    columns: list[Sparse] = [{} for _ in range(width)]
    for label, score in zip(batch.seen.clusters, scores):
        g = numbers.setdefault(label, len(numbers))
        for j, value in score.items():
            columns[j][g] = columns[j].get(g, 0) + value
    return _Matrix(columns, denominator)


def _gram(
    scores: Iterable[Sparse], denominator: int, width: int, weights: Scaled | None = None
) -> _Matrix:
    rows = list(scores)
    S = by_columns(rows, width)
    if all(len(row) == width for row in rows):
        S = Columns(S.vectors, len(rows))
    G = S.gram(weights.ints if weights else None)
    return _Matrix(G.rows, denominator**2 * (weights.denominator if weights else 1))


def _sum(parts: Iterable[_Matrix], width: int) -> _Matrix:
    total = _Matrix([{} for _ in range(width)], 1)
    for part in parts:
        common = lcm(total.denominator, part.denominator)
        total = _Matrix(_multiples(total.columns, common // total.denominator), common)
        for column, addend in zip(total.columns, part.columns):
            _add(column, addend, common // part.denominator)
    return total


def _add(total: Sparse, addend: Sparse, multiple: int = 1) -> None:
    for i, value in addend.items():
        total[i] = total.get(i, 0) + multiple * value


def _multiples(vectors: Iterable[Sparse], multiple: int) -> list[Sparse]:
    if multiple == 1:
        return list(vectors)
    return [{i: multiple * value for i, value in vector.items()} for vector in vectors]
