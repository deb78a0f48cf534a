"""The exact products Σ w·u·v, for each pair of a regression's columns u and v.

A term with factors has one column for each combination of levels, which is zero in every other
row. So two such columns meet only in the rows that have both their levels.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import combinations_with_replacement, repeat
from math import lcm
from operator import mul
from typing import NamedTuple

from ..arithmetic.packing import gram
from ..arithmetic.scaled import IntRows, Scaled
from ..arithmetic.vectors import dot, pick
from .observations import Levels, Observations

Key = tuple[int, Levels]  # a column: its term's number, and the levels of that term's factors
Pair = tuple[Key, Key]  # the earlier term first


class Products:
    def __init__(self, totals: dict[Pair, int] | None = None, denominator: int = 1) -> None:
        self.totals, self.denominator = totals or {}, denominator

    def absorb(self, other: Products) -> None:
        common = lcm(self.denominator, other.denominator)
        if (factor := common // self.denominator) > 1:
            self.totals = {pair: value * factor for pair, value in self.totals.items()}
        totals, factor, self.denominator = self.totals, common // other.denominator, common
        for pair, value in other.totals.items():
            totals[pair] = totals.get(pair, 0) + value * factor


class _Rows(NamedTuple):
    """Each term's integers and levels, and the integers of the weights."""

    values: IntRows
    levels: list[list[Levels] | None]
    weights: list[int] | None


def products_of(seen: Observations, chosen: Sequence[int]) -> Products:
    """Over the rows at these positions."""
    w = seen.weights or Scaled([], 1)
    rows = _Rows([values.ints for values in seen.values], seen.levels, w.ints)
    if len(chosen) < len(seen.rows):
        rows = _Rows(
            [pick(ints, chosen) for ints in rows.values],
            [levels and pick(levels, chosen) for levels in rows.levels],
            w.ints and pick(w.ints, chosen),
        )
    d = lcm(*(values.denominator for values in seen.values))
    factors = [d // values.denominator for values in seen.values]
    totals = {(u, v): total * factors[u[0]] * factors[v[0]] for u, v, total in _totals(rows)}
    return Products(totals, d * d * w.denominator)


def _totals(rows: _Rows) -> Iterator[tuple[Key, Key, int]]:
    plain, levels, weights = rows
    weighted = [list(map(mul, weights, u)) for u in plain] if weights else plain
    numeric = [i for i, own in enumerate(levels) if own is None][1:]
    G = gram(pick(plain, numeric), pick(weighted, numeric) if weights else None)
    for i in [0, *numeric]:  # a product with the constant is a plain sum
        yield (0, ()), (i, ()), sum(weighted[i])
    for (a, i), (b, j) in combinations_with_replacement(enumerate(numeric), 2):
        yield (i, ()), (j, ()), G[a][b]
    groups: dict[tuple[int, int], dict[tuple[Levels, Levels], list[int]]] = {}
    for i, j in combinations_with_replacement(range(len(plain)), 2) if any(levels) else ():
        left, right = levels[i], levels[j]
        if left or right:
            pattern = (i if left else 0, j if right else 0)  # numeric terms all group alike
            if pattern not in groups:
                groups[pattern] = _rows_by_levels(left, right)
            u, v = weighted[i].__getitem__, plain[j].__getitem__
            for (first, second), own in groups[pattern].items():
                yield (i, first), (j, second), dot(map(u, own), map(v, own))


def _rows_by_levels(
    left: list[Levels] | None, right: list[Levels] | None
) -> dict[tuple[Levels, Levels], list[int]]:
    rows = defaultdict(list)
    for row, pair in enumerate(zip(left or repeat(()), right or repeat(()))):
        rows[pair].append(row)
    return rows
