"""The columns of the design matrix: which levels of each factor get one, and what each is named.

A factor's indicator columns add up to the constant, so beside an intercept one level, the
baseline, must go. The same holds higher up: beside x, the term x:g needs only the other levels of
g. So split each term into *pieces*, one for each subset of its factors, and let it keep only the
pieces that no other term has taken. Then no column of ours ever repeats the others.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Iterator, Mapping
from itertools import combinations, product, repeat
from math import gcd, prod
from typing import Any, NamedTuple

from .. import limits
from ..arithmetic.scaled import IntRows, common_scale
from ..errors import InputError, quote
from ..tables.cells import label
from ..tables.columns import folded
from .expressions import Node, monomial
from .formula import Term
from .observations import Levels, Model, Observations, factors_of, numeric_part
from .sums import Key, Sums

Piece = dict[Node, bool]  # its factors, and whether each keeps its baseline level too


class DesignColumn(NamedTuple):
    name: str
    term: int  # its place among the model's terms
    levels: dict[Node, str]  # those at which it is not zero


class Design:
    def __init__(self, model: Model, sums: Sums, baselines: Mapping[str, Any]) -> None:
        self.model, self.terms = model, model.terms
        self.levels = _ordered_levels(sums.levels, baselines)
        self.factors = [factors_of(term, self.levels) for term in self.terms]
        self.columns = list(self._columns())
        self.names = _unique([column.name for column in self.columns])
        self.width = len(self.columns)
        # The constant and the response follow, so that they can be fitted like any column.
        self.constant, self.response = self.width, self.width + 1
        self.columns += [
            DesignColumn("1", 0, {}),
            DesignColumn(self.terms[-1].label, len(self.terms) - 1, {}),
        ]
        self._by_levels: dict[tuple[int, frozenset[tuple[Node, str]]], list[int]] = {}
        for j, column in enumerate(self.columns):
            self._by_levels.setdefault((column.term, frozenset(column.levels.items())), []).append(
                j
            )
        self._active: dict[Key, list[int]] = {}

    def _columns(self) -> Iterator[DesignColumn]:
        used = range(not self.model.formula.intercept, len(self.terms) - 1)
        taken: set[Hashable] = set()
        pieces = {
            t: self._pieces(t, taken) for t in sorted(used, key=lambda t: len(self.factors[t]))
        }
        count = 0
        for t in used:
            for piece in pieces[t]:
                choices = [self.levels[factor][not whole :] for factor, whole in piece.items()]
                count += prod(map(len, choices))
                limits.TERMS.check(count)
                for chosen in product(*reversed(choices)):  # the first factor changes fastest
                    levels = dict(zip(reversed(piece), chosen))
                    yield DesignColumn(self._name(self.terms[t], levels), t, levels)

    def _pieces(self, t: int, taken: set[Hashable]) -> list[Piece]:
        factors = self.factors[t]
        limits.TERMS.check(2 ** len(factors))
        numeric = frozenset(monomial(numeric_part(self.terms[t], self.levels)).items())
        subsets = [s for size in range(len(factors) + 1) for s in combinations(factors, size)]
        pieces = [dict.fromkeys(s, False) for s in subsets if (numeric, frozenset(s)) not in taken]
        taken.update((numeric, frozenset(s)) for s in subsets)
        for factor in factors:  # a piece without the factor is the baseline of the piece with it
            for piece in [p for p in pieces if factor in p]:
                rest = {f: whole for f, whole in piece.items() if f != factor}
                if rest in pieces:
                    pieces.remove(rest)
                    piece[factor] = True
        return pieces

    def _name(self, term: Term, levels: Mapping[Node, str]) -> str:
        shown = [p for p in term.parts if p.node in levels or p.node not in self.levels]
        names = [f"{p.label}[{levels[p.node]}]" if p.node in levels else p.label for p in shown]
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

    def gram(self, sums: Sums) -> tuple[IntRows, int]:
        """s·[X 1 y]ᵀW[X 1 y] in lowest terms, and that scale s."""
        G = [[0] * len(self.columns) for _ in self.columns]
        common = gcd(sums.denominator, *sums.products.values())
        for (u, v), total in sums.products.items():
            for i, j in product(self.active(u), self.active(v)):
                G[i][j] += total // common
                if u != v:
                    G[j][i] += total // common
        return G, sums.denominator // common

    def powers(self, j: int) -> Counter[Node]:
        return monomial(numeric_part(self.terms[self.columns[j].term], self.levels))

    def rows(self, seen: Observations) -> tuple[Iterator[tuple[tuple[int, ...], list[int]]], int]:
        """Each row of X, as its possibly non-zero columns and their values; and a denominator."""
        count = len(self.terms) - 1
        values, denominator = common_scale(seen.values[:count])
        keys = zip(*(levels or repeat((), len(seen.rows)) for levels in seen.levels[:count]))
        layouts: dict[tuple[Levels, ...], tuple[tuple[int, ...], list[int]]] = {}

        def sparse(
            levels: tuple[Levels, ...], row: tuple[int, ...]
        ) -> tuple[tuple[int, ...], list[int]]:
            if levels not in layouts:
                columns = [
                    j for key in enumerate(levels) for j in self.active(key) if j < self.width
                ]
                layouts[levels] = tuple(columns), [self.columns[j].term for j in columns]
            where, terms = layouts[levels]
            return where, [row[t] for t in terms]

        return map(sparse, keys, zip(*values)), denominator


def _ordered_levels(
    seen: Mapping[Node, set[str]], baselines: Mapping[str, Any]
) -> dict[Node, list[str]]:
    """Each factor's levels in the order of their code points, with the baseline first."""
    levels = {leaf: sorted(found) for leaf, found in seen.items()}
    for name, wanted in baselines.items():
        leaves = [
            leaf for leaf in levels if folded(name) in (folded(leaf[1]), folded(f"C({leaf[1]})"))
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
