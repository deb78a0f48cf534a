"""The exact products Σ w·u·v, for each pair of a regression's columns u and v.

A term with factors has one column for each combination of levels, which is zero in every other
row. So two such columns meet only in the rows that have both their levels.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import accumulate, chain, combinations_with_replacement, product, repeat, takewhile
from math import lcm
from operator import itemgetter, mul, sub
from typing import Any, NamedTuple

from ...arithmetic.packing import gram
from ...arithmetic.scaled import Scaled
from ...arithmetic.vectors import dot, pick
from ...formula.expressions import Power
from ...formula.terms import Term
from .observations import Levels, Observations

Key = tuple[int, Levels]  # a column: its term's number, and the levels of that term's factors
Pair = tuple[Key, Key]  # the earlier term first
Total = tuple[Key, Key, int]

_LONG_POLYNOMIAL = 8  # the degree from which its own route is twice as quick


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

    values: list[Sequence[int]]
    levels: list[Sequence[Levels]]  # empty for a term without factors
    weights: Sequence[int]  # empty if there are none


def products_of(seen: Observations, chosen: Sequence[int]) -> Products:
    """Over the rows at these positions."""
    w = seen.weights or Scaled([], 1)
    rows = _Rows([ints for ints, _ in seen.values], [own or [] for own in seen.levels], w.ints)
    if len(chosen) < len(seen.rows):
        take = itemgetter(*chosen) if len(chosen) > 1 else lambda own: [own[chosen[0]]]
        levels = [own and take(own) for own in rows.levels]
        rows = _Rows(list(map(take, rows.values)), levels, w.ints and take(w.ints))
    d = lcm(*(values.denominator for values in seen.values))
    factors = [d // values.denominator for values in seen.values]
    totals = _totals(rows, _polynomial(seen.terms))
    scaled = {(u, v): total * factors[u[0]] * factors[v[0]] for u, v, total in totals}
    return Products(scaled, d * d * w.denominator)


def _polynomial(terms: Sequence[Term]) -> list[int]:
    """The terms x, x², x³, ... of a poly() that opens the model, if it is long."""
    nodes = [term.parts[0].node if len(term.parts) == 1 else None for term in terms[1:-1]]
    if len(nodes) < _LONG_POLYNOMIAL or not isinstance(first := nodes[0], Power):
        return []
    powers = enumerate(nodes, 1)
    run = [k for k, _ in takewhile(lambda own: own[1] == Power(first.base, own[0]), powers)]
    return run if len(run) >= _LONG_POLYNOMIAL else []


def _polynomial_totals(x: Sequence[int], weights: Sequence[int], degree: int) -> Iterator[Total]:
    """xⁱ·xʲ is xⁱ⁺ʲ, so 2·degree sums fill the whole block (a Hankel matrix)."""
    sums = []
    for _ in range(2 * degree + 1):
        sums.append(sum(weights))
        weights = list(map(mul, weights, x))
    for i, j in combinations_with_replacement(range(1, degree + 1), 2):
        yield (i, ()), (j, ()), sums[i + j]


def _totals(rows: _Rows, polynomial: list[int]) -> Iterator[Total]:
    plain, levels, weights = rows
    weighted: list[Any] = [list(map(mul, weights, u)) for u in plain] if weights else plain
    numeric = [i for i, own in enumerate(levels) if not own]
    for i in numeric:  # a product with the constant is a plain sum
        yield (0, ()), (i, ()), sum(weighted[i])
    rest = numeric[1 + len(polynomial) :]
    G = gram([list(plain[i]) for i in rest], pick(weighted, rest) if weights else None)
    for (a, i), (b, j) in combinations_with_replacement(enumerate(rest), 2):
        yield (i, ()), (j, ()), G[a][b]
    if polynomial:
        yield from _polynomial_totals(plain[1], weighted[0], len(polynomial))
        for i, j in product(polynomial, rest):
            yield (i, ()), (j, ()), dot(plain[i], weighted[j])
    if any(levels):
        yield from _factor_totals(plain, weighted, levels)


def _factor_totals(
    plain: list[Sequence[int]], weighted: list[Sequence[int]], levels: list[Sequence[Levels]]
) -> Iterator[Total]:
    groupings: dict[tuple[int, int], _Grouping] = {}
    for i, j in combinations_with_replacement(range(len(plain)), 2):
        if levels[i] or levels[j]:
            pattern = (
                i if levels[i] else 0,
                j if levels[j] else 0,
            )  # numeric terms group alike
            if pattern not in groupings:
                groupings[pattern] = _Grouping(levels[i], levels[j])
            groups = groupings[pattern]
            totals = groups.sums(list(map(mul, weighted[i], plain[j])))
            yield from zip(zip(repeat(i), groups.left), zip(repeat(j), groups.right), totals)


class _Grouping:
    """The rows, in runs that share their levels. `left` and `right` have those of each run."""

    def __init__(self, left: Sequence[Levels], right: Sequence[Levels]) -> None:
        runs = defaultdict(list)
        for row, pair in enumerate(zip(left or repeat(()), right or repeat(()))):
            runs[pair].append(row)
        self.left, self.right = zip(*runs)
        self._order = list(chain.from_iterable(runs.values()))
        self._ends = list(accumulate(map(len, runs.values()), initial=0))

    def sums(self, values: list[int]) -> Iterator[int]:
        """Over each run: the difference of the running totals at its ends."""
        running = list(accumulate(map(values.__getitem__, self._order), initial=0))
        at_ends = pick(running, self._ends)
        return map(sub, at_ends[1:], at_ends)
