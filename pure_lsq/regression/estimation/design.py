"""The columns of the design matrix: which levels of each factor get one, and what each is named.

A factor's indicator columns add up to the constant, so beside an intercept one level, the
baseline, must go. The same holds higher up: beside x, the term x:g needs only the other levels of
g. So split each term into *pieces*, one for each subset of its factors, and let it keep only the
pieces that no other term has taken. Then no column of ours ever repeats the others.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from itertools import combinations, product, repeat
from math import gcd, prod
from operator import add, mul
from typing import Any, NamedTuple

from ... import limits
from ...arithmetic.numbers import Exact, looks_like_number, parse
from ...arithmetic.scaled import common_scale
from ...errors import InputError, quote
from ...formula.expressions import Input, monomial
from ...formula.terms import Term
from ...solvers.gram import Gram
from ...tables.cells import label
from ...tables.columns import folded
from ..summing.model import Model
from ..summing.observations import Observations, factors_of, numeric_part
from ..summing.products import Key, Products
from ..summing.sums import Sums

Row = tuple[tuple[int, ...], Sequence[int]]  # the columns that may be non-zero, and their values
Piece = dict[Input, bool]  # its factors, and whether each keeps its baseline level too


class DesignColumn(NamedTuple):
    name: str
    term: int  # its place among the model's terms
    levels: dict[Input, str]  # those at which it is not zero


class Design:
    def __init__(self, model: Model, sums: Sums, baselines: Mapping[str, Any]) -> None:
        self.model, self.terms = model, model.terms
        self.levels = _ordered_levels(sums, baselines)
        self.factors = [factors_of(term, self.levels) for term in self.terms]
        self.owners: dict[int, set[int]] = {}  # for each term, those that keep its pieces
        self.columns = list(self._columns())
        self.names = _unique([column.name for column in self.columns])
        self.width = len(self.columns)
        # The constant and the response follow, so that they can be fitted like any column.
        self.constant, self.response = self.width, self.width + 1
        self.columns += [
            DesignColumn("1", 0, {}),
            DesignColumn(self.terms[-1].label, len(self.terms) - 1, {}),
        ]
        by_term = [monomial(numeric_part(term, self.levels)) for term in self.terms]
        self.powers = [by_term[column.term] for column in self.columns]  # of each one's atoms
        self._by_levels: dict[tuple[int, frozenset[tuple[Input, str]]], list[int]] = {}
        for j, column in enumerate(self.columns):
            self._by_levels.setdefault((column.term, frozenset(column.levels.items())), []).append(
                j
            )
        self._active: dict[Key, list[int]] = {}

    def _columns(self) -> Iterator[DesignColumn]:
        used = range(not self.model.formula.intercept, len(self.terms) - 1)
        taken: dict[Hashable, int] = {}
        pieces = {
            t: self._pieces(t, taken) for t in sorted(used, key=lambda t: len(self.factors[t]))
        }
        counts = [sum(prod(map(len, self._choices(piece))) for piece in pieces[t]) for t in used]
        limits.LEVELS.check(max(counts, default=0))
        limits.COLUMNS.check(sum(counts) - max(counts, default=0))
        for t in used:
            for piece in pieces[t]:
                choices = self._choices(piece)
                for chosen in product(*reversed(choices)):  # the first factor changes fastest
                    levels = dict(zip(reversed(piece), chosen))
                    yield DesignColumn(self._name(self.terms[t], levels), t, levels)

    def _choices(self, piece: Piece) -> list[list[str]]:
        return [self.levels[factor][not whole :] for factor, whole in piece.items()]

    def _pieces(self, t: int, taken: dict[Hashable, int]) -> list[Piece]:
        factors = self.factors[t]
        limits.TERMS.check(2 ** len(factors))
        numeric = frozenset(monomial(numeric_part(self.terms[t], self.levels)).items())
        subsets = [s for size in range(len(factors) + 1) for s in combinations(factors, size)]
        pieces = [dict.fromkeys(s, False) for s in subsets if (numeric, frozenset(s)) not in taken]
        self.owners[t] = {taken.setdefault((numeric, frozenset(s)), t) for s in subsets}
        for factor in factors:  # a piece without the factor is the baseline of the piece with it
            for piece in [p for p in pieces if factor in p]:
                rest = {f: whole for f, whole in piece.items() if f != factor}
                if rest in pieces:
                    pieces.remove(rest)
                    piece[factor] = True
        return pieces

    def _name(self, term: Term, levels: Mapping[Input, str]) -> str:
        names = []
        for name, node in term.parts:
            if not isinstance(node, Input) or node not in self.levels:
                names.append(name)
            elif node in levels:
                names.append(f"{name}[{levels[node]}]")
        return ":".join(names) or "Intercept"

    def active(self, key: Key) -> list[int]:
        """The columns that take a term's value in a row with these levels."""
        if key not in self._active:
            t, levels = key
            pairs = list(zip(self.factors[t], levels))
            subsets = (s for size in range(len(pairs) + 1) for s in combinations(pairs, size))
            self._active[key] = [
                j for s in subsets for j in self._by_levels.get((t, frozenset(s)), ())
            ]
        return self._active[key]

    def gram(self, products: Products) -> Gram:
        """[X 1 y]ᵀW[X 1 y], in lowest terms."""
        G: list[dict[int, int]] = [{} for _ in self.columns]
        common = gcd(products.denominator, *products.totals.values())
        for (u, v), total in products.totals.items():
            share = total // common
            for i, j in product(self.active(u), self.active(v)) if total else ():
                G[i][j] = G[i].get(j, 0) + share
                if u != v:
                    G[j][i] = G[j].get(i, 0) + share
        return Gram([dict(sorted(row.items())) for row in G], products.denominator // common)

    def rows(self, seen: Observations) -> tuple[list[Row], int]:
        """The rows of X, and their denominator."""
        count = len(self.terms) - 1
        values, denominator = common_scale(seen.values[:count])
        if not self.levels:  # every row has every column
            everywhere = tuple(range(self.width))
            return list(zip(repeat(everywhere), zip(*values[count - self.width :]))), denominator
        where = entries = [()] * len(seen.rows)
        for t, own in enumerate(values):  # each term lengthens each row by its active columns
            levels = seen.levels[t] or [()] * len(own)
            active = {key: self.in_X((t, key)) for key in set(levels)}
            columns = list(map(active.__getitem__, levels))
            where = list(map(add, where, columns))
            entries = list(map(add, entries, map(mul, zip(own), map(len, columns))))
        return list(zip(where, entries)), denominator

    def in_X(self, key: Key) -> tuple[int, ...]:
        """Of the `active` columns, those that have a coefficient."""
        return tuple(j for j in self.active(key) if j < self.width)


def in_order(levels: Iterable[str], declared: Sequence[str] = ()) -> list[str]:
    """In their declared order. Otherwise numbers by value, and then labels by code points."""
    place = {level: k for k, level in enumerate(declared)}

    def key(level: str) -> tuple[int, bool, Exact, str]:
        is_number = looks_like_number(level) and not set(level) & set("eE/")
        return place.get(level, len(place)), not is_number, parse(level) if is_number else 0, level

    return sorted(levels, key=key)


def _ordered_levels(sums: Sums, baselines: Mapping[str, Any]) -> dict[Input, list[str]]:
    """Each factor's levels in order, with the baseline first."""
    levels = {leaf: in_order(own, sums.orders.get(leaf, ())) for leaf, own in sums.levels.items()}
    for name, wanted in baselines.items():
        leaves = [
            leaf
            for leaf in levels
            if folded(name) in (folded(leaf.name), folded(f"C({leaf.name})"))
        ]
        if not leaves:
            raise InputError(
                f"a baseline is given for {quote(name)}, which is not a factor of the model"
            )
        for leaf in leaves:
            if label(wanted) not in levels[leaf]:
                raise InputError(
                    f"{quote(name)} has no level {quote(wanted)}, only {quote(levels[leaf])}"
                )
            levels[leaf].sort(key=lambda level: level != label(wanted))
    return levels


def _unique(names: list[str]) -> list[str]:
    """A column named Intercept, say, must not hide the intercept."""
    taken: dict[str, None] = {}
    for name in names:
        while name in taken:
            name = f"`{name}`"
        taken[name] = None
    return list(taken)
