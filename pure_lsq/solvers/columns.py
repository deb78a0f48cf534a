"""A matrix at its exact value, as columns of integers, and the exact products that measure.

A sparse matrix keeps only the entries that are not zero, and the row of each. Nothing else in
least squares needs to know which kind it has.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import cached_property
from itertools import compress
from math import lcm
from operator import mul
from typing import Any

from ..arithmetic import Rows, packing
from ..arithmetic.scaled import Scaled, scaled
from ..arithmetic.vectors import dot
from .gram import Gram

SparseRows = Sequence[Mapping[int, Any]]


class Columns:
    def __init__(
        self, entries: Sequence[Any], height: int, places: list[list[int]] | None = None
    ) -> None:
        """Each of `entries` is a column: as numbers of any type, or already `Scaled`."""
        self.entries, self.height, self.places = entries, height, places
        # Each column has its own denominator, which keeps its integers short.
        self.vectors = [c if isinstance(c, Scaled) else scaled(c) for c in entries]
        self.denominator = lcm(*[vector.denominator for vector in self.vectors])
        self._factors = [self.denominator // vector.denominator for vector in self.vectors]

    def times(self, x: Sequence[int]) -> Scaled:
        """Ax"""
        weights = list(map(mul, x, self._factors))
        if self.places is None and any(weights):
            dense = zip(*[vector.ints for vector in compress(self.vectors, weights)])
            used = list(filter(None, weights))
            return Scaled([dot(used, row) for row in dense], self.denominator)
        total = [0] * self.height
        terms = zip(weights, self.vectors, self.places or ())
        for weight, vector, rows in compress(terms, weights):
            for i, entry in zip(rows, vector.ints):
                total[i] += weight * entry
        return Scaled(total, self.denominator)

    def residual(self, x: Scaled, b: Scaled) -> Scaled:
        """b - Ax"""
        return b.plus(self.times(x.ints).divided_by(x.denominator), -1)

    def moments(self, b: Scaled) -> Scaled:
        """Aᵀb"""
        if self.places is None:
            products = [dot(vector.ints, b.ints) for vector in self.vectors]
        else:
            pairs = zip(self.vectors, self.places)
            products = [dot(vector.ints, map(b.ints.__getitem__, rows)) for vector, rows in pairs]
        return Scaled(list(map(mul, products, self._factors)), self.denominator * b.denominator)

    def gram(self, weights: list[int] | None = None) -> Gram:
        """AᵀWA, where W is diagonal."""
        columns = [vector.ints for vector in self.vectors]
        if self.places is None:
            weighted = [list(map(mul, weights, column)) for column in columns] if weights else None
            products = Gram.from_dense(packing.gram(columns, weighted)).rows
        else:
            products = _sparse_gram(columns, self.places, weights or [1] * self.height)
        factors = self._factors
        rows = [
            {j: g * f * factors[j] for j, g in row.items()} for row, f in zip(products, factors)
        ]
        return Gram(rows, self.denominator**2)

    def with_entries(self, vectors: list[Scaled]) -> Columns:
        """A matrix with other values in the same places."""
        return Columns(vectors, self.height, self.places)

    @cached_property
    def absolute(self) -> Columns:
        """|A|"""
        return self.with_entries([vector.absolute() for vector in self.vectors])


def _sparse_gram(
    columns: list[list[int]], places: list[list[int]], weights: list[int]
) -> list[dict[int, int]]:
    """Two columns meet only in the rows where both have an entry."""
    rows: list[list[tuple[int, int]]] = [[] for _ in weights]  # their entries in the columns so far
    G: list[dict[int, int]] = []
    for j, (column, where) in enumerate(zip(columns, places)):
        products: dict[int, int] = {}
        for i, entry in zip(where, column):
            rows[i].append((j, entry))
            weighted = weights[i] * entry
            for k, other in rows[i]:
                products[k] = products.get(k, 0) + weighted * other
        G.append(products)
        for k, product in products.items():
            G[k][j] = product
    return G


def by_columns(rows: SparseRows, width: int) -> Columns:
    entries: Rows = [[] for _ in range(width)]
    places: list[list[int]] = [[] for _ in range(width)]
    for i, row in enumerate(rows):
        for j, entry in row.items():
            entries[j].append(entry)
            places[j].append(i)
    return Columns(entries, len(rows), places)


def sparse_columns(vectors: SparseRows, height: int) -> Columns:
    """The matrix whose columns are these mappings from row to entry."""
    entries = [list(vector.values()) for vector in vectors]
    return Columns(entries, height, list(map(list, vectors)))
