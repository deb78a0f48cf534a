"""The exact moments of a regression: Σ w·u·v for each pair of its columns u and v.

They are all that least squares needs of the data, and they add. So rows can arrive in any order,
in any batches and on any machine, and the result is the same to the last bit.

A term with factors has one column for each combination of levels, which is zero in every other
row. Levels are recorded as they appear, and a baseline is chosen only at the end.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from fractions import Fraction
from itertools import combinations_with_replacement, repeat
from math import lcm
from operator import mul

from .. import limits
from ..arithmetic import FLOAT, Arithmetic, wider
from ..arithmetic.packing import gram
from ..arithmetic.scaled import Scaled
from ..arithmetic.vectors import dot, pick
from ..errors import InputError, LimitError, quote
from ..tables.columns import quoted_name
from ..tables.sources import Part
from .expressions import Node, monomial
from .observations import Levels, Model, Observations, numeric_part

Key = tuple[int, Levels]  # a column: its term's number, and the levels of that term's factors
LISTED_ROWS = 1000  # of those dropped; the rest are only counted


class Sums:
    def __init__(self) -> None:
        self.products: dict[tuple[Key, Key], int] = {}
        self.denominator = 1
        self.n = self.n_dropped = self.n_weightless = 0
        self.dropped: list[tuple[str, int]] = []
        self.levels: dict[Node, set[str]] = {}
        self.first_cells: dict[tuple[Node, bool], str] = {}  # by input, and whether it is a level
        self.ranges: dict[Node, tuple[Fraction, Fraction]] = {}  # kept for a lone predictor
        self.inexact: set[Node] = set()  # the atoms whose values may have been rounded
        self.log_density: Fraction | None = Fraction(0)  # Σ ½·log w + log|dresponse/dy|
        self.arithmetic: Arithmetic = FLOAT
        self.rounded_in: set[Arithmetic] = set()

    def absorb(self, other: Sums) -> None:
        """Add the other sums to these."""
        common = lcm(self.denominator, other.denominator)
        if (factor := common // self.denominator) > 1:
            self.products = {pair: value * factor for pair, value in self.products.items()}
        products, factor, self.denominator = self.products, common // other.denominator, common
        for pair, value in other.products.items():
            products[pair] = products.get(pair, 0) + value * factor
        self.n += other.n
        self.n_dropped += other.n_dropped
        self.n_weightless += other.n_weightless
        self.dropped = (self.dropped + other.dropped)[:LISTED_ROWS]
        for leaf, levels in other.levels.items():
            self.levels[leaf] = self.levels.get(leaf, set()) | levels
        for leaf, ends in other.ranges.items():
            both = ends + self.ranges.get(leaf, ())
            self.ranges[leaf] = min(both), max(both)
        self.first_cells = {**other.first_cells, **self.first_cells}
        self.inexact |= other.inexact
        mine, theirs = self.log_density, other.log_density
        self.log_density = None if mine is None or theirs is None else mine + theirs
        self.arithmetic = wider(self.arithmetic, other.arithmetic)
        self.rounded_in |= other.rounded_in
        self.check()

    def check(self) -> None:
        for leaf, levels in self.levels.items():
            if (leaf, False) in self.first_cells:
                raise InputError(
                    f"{self.first_cells[leaf, True]} is not a number; correct it, or if these are "
                    f"a formula's categories, write C({quoted_name(leaf[1])})"
                )
            try:
                limits.LEVELS.check(len(levels))
            except LimitError as error:
                raise LimitError(f"column {quote(leaf[1])}: {error}") from None


def sums_of(model: Model, part: Part) -> Sums:
    """The sums of one part of the data. This is the work that an executor shares out."""
    seen, sums = Observations(model, part.load(), model.terms), Sums()
    sums.n, sums.n_dropped, sums.n_weightless = len(seen.rows), len(seen.dropped), seen.weightless
    sums.dropped = [(seen.origin, row) for row in seen.dropped[:LISTED_ROWS]]
    sums.arithmetic = seen.arithmetic
    if not sums.n:
        return sums
    _describe_inputs(model, seen, sums)
    sums.check()
    limits.TERMS.check(sum(len(set(levels or [()])) for levels in seen.levels) // 2)
    d = lcm(*(values.denominator for values in seen.values))
    sums.denominator = d * d * (seen.weights.denominator if seen.weights else 1)
    factors = [d // values.denominator for values in seen.values]
    sums.products = {
        (u, v): total * factors[u[0]] * factors[v[0]] for u, v, total in _products(seen)
    }
    sums.log_density = _log_density(model, seen)
    sums.rounded_in = {seen.arithmetic} if seen.evaluate.has_rounded else set()
    return sums


def _describe_inputs(model: Model, seen: Observations, sums: Sums) -> None:
    sums.levels = {leaf: set(labels) for leaf, labels in seen.labels.items()}
    for leaf, column in seen.columns.items():
        i = column.rows.index(seen.rows[0])
        sums.first_cells[leaf, leaf in seen.labels] = f"{column.place(i)}: {quote(column.cells[i])}"
    if model.axis and not seen.labels:
        ints, d = seen.evaluate(model.axis)
        sums.ranges[model.axis] = Fraction(min(ints), d), Fraction(max(ints), d)
    atoms = {atom for term in model.terms for atom in monomial(numeric_part(term, seen.labels))}
    sums.inexact = {a for a in atoms if a[0] != "number" and not _are_counts(seen.evaluate(a))}


def _are_counts(values: Scaled) -> bool:
    """Whole numbers that a float holds exactly, such as clock readings, carry no rounding."""
    ints, d = values
    return not (d > 1 and any(map(d.__rmod__, ints))) and max(max(ints), -min(ints)) < d << 53


def _products(seen: Observations) -> Iterator[tuple[Key, Key, int]]:
    """Σ w·u·v over the integers of each pair of columns, the earlier term first."""
    plain = [values.ints for values in seen.values]
    weighted = [list(map(mul, seen.weights.ints, u)) for u in plain] if seen.weights else plain
    numeric = [i for i, levels in enumerate(seen.levels) if levels is None][1:]
    G = gram(pick(plain, numeric), pick(weighted, numeric) if seen.weights else None)
    for i in [0, *numeric]:  # a product with the constant is a plain sum
        yield (0, ()), (i, ()), sum(weighted[i])
    for (a, i), (b, j) in combinations_with_replacement(enumerate(numeric), 2):
        yield (i, ()), (j, ()), G[a][b]
    groups: dict[tuple[int, int], dict[tuple[Levels, Levels], list[int]]] = {}
    for i, j in combinations_with_replacement(range(len(plain)), 2) if seen.labels else ():
        left, right = seen.levels[i], seen.levels[j]
        if left or right:
            pattern = (i if left else 0, j if right else 0)  # numeric terms all group alike
            if pattern not in groups:
                groups[pattern] = _rows_by_levels(left, right)
            u, v = weighted[i].__getitem__, plain[j].__getitem__
            for (first, second), rows in groups[pattern].items():
                yield (i, first), (j, second), dot(map(u, rows), map(v, rows))


def _rows_by_levels(
    left: list[Levels] | None, right: list[Levels] | None
) -> dict[tuple[Levels, Levels], list[int]]:
    rows = defaultdict(list)
    for row, pair in enumerate(zip(left or repeat(()), right or repeat(()))):
        rows[pair].append(row)
    return rows


def _log_density(model: Model, seen: Observations) -> Fraction | None:
    """What weights and a transformed response add to the log-likelihood, if that is finite."""
    total = Fraction(0)
    for node, share in ((model.weight, Fraction(1, 2)), (model.stretch, Fraction(1))):
        if node:
            try:
                ints, d = seen.evaluate(("log", ("abs", node)))
            except InputError:  # as for sqrt(y) at y = 0
                return None
            total += share * Fraction(sum(ints), d)
    return total
