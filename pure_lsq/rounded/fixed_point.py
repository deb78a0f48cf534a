"""Cholesky's factorization H = LLᵀ in fixed point, for dense and for sparse matrices.

The entries of H are below 1 in size, and so then are those of L. So no exponents are needed: an
integer stands for that multiple of 2⁻ᴾ in L, and of 2⁻²ᴾ in H. Products and sums are exact, only
divisions and roots round, and each entry of LLᵀ - H is below 3·2⁻ᴾ, for any P, on every Python.

Column k of L is what is left of column k of H, divided by the root of its pivot. A sparse column
at once subtracts its share from the few entries that it touches. The dense columns at the end
collect theirs by dot products instead, in Crout's order. A pivot that is not positive gives a
column of zeros, so that the factorization goes on as if H lacked that row and column.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import takewhile
from math import isqrt
from typing import NamedTuple, TypeVar

from ..arithmetic.vectors import dot

Sparse = dict[int, int]
Entries = TypeVar("Entries", list[int], Sparse)


class FactorColumn(NamedTuple):
    diagonal: int
    rows: list[int]  # of the entries below the diagonal, in ascending order
    values: list[int]


def cholesky(H: list[Sparse], sparse_count: int) -> list[FactorColumn]:
    """L, from each row of H from its diagonal on. This uses H up."""
    L = [_sparse_column(H, k) for k in range(sparse_count)]
    left: list[list[int]] = [[] for _ in H]  # each row of L, in the dense columns so far
    return L + [_dense_column(H[k], left, k) for k in range(sparse_count, len(H))]


def _sparse_column(H: list[Sparse], k: int) -> FactorColumn:
    if (pivot := H[k].pop(k)) <= 0:
        return FactorColumn(0, [], [])
    diagonal, rows = isqrt(pivot), sorted(H[k])
    values = [H[k][i] // diagonal for i in rows]
    below = list(zip(rows, values))
    for start, (i, multiple) in enumerate(below):
        target = H[i]
        for j, value in below[start:]:
            target[j] = target.get(j, 0) - multiple * value
    H[k].clear()
    return FactorColumn(diagonal, rows, values)


def _dense_column(h: Sparse, left: list[list[int]], k: int) -> FactorColumn:
    own = left[k]
    if (pivot := h[k] - dot(own, own)) <= 0:
        return FactorColumn(0, [], [])
    diagonal, rows = isqrt(pivot), list(range(k + 1, len(left)))
    values = [(h.get(i, 0) - dot(left[i], own)) // diagonal for i in rows]
    for i, value in zip(rows, values):
        left[i].append(value)
    return FactorColumn(diagonal, rows, values)


def bordered(L: list[FactorColumn], row: Sparse, diagonal: int) -> list[FactorColumn]:
    """L with one more row and column."""
    longer = [
        FactorColumn(own, [*rows, len(L)], [*values, row.get(k, 0)])
        for k, (own, rows, values) in enumerate(L)
    ]
    return [*longer, FactorColumn(diagonal, [], [])]


def forward_substitute(L: list[FactorColumn], y: Entries, steps: Iterable[int]) -> Entries:
    """Turn y into L⁻¹y. It comes in multiples of 2⁻²ᴾ, and leaves in multiples of 2⁻ᴾ.

    `steps` are the entries that can be other than zero, in ascending order.
    """
    for k in steps:
        diagonal, rows, values = L[k]
        y[k] = found = y[k] // diagonal
        for i, value in zip(rows, values):
            y[i] -= value * found
    return y


def back_substitute(L: list[FactorColumn], y: Entries, steps: Sequence[int], P: int) -> Entries:
    """Turn y into L⁻ᵀy, both in multiples of 2⁻ᴾ."""
    for k in reversed(steps):
        diagonal, rows, values = L[k]
        y[k] = ((y[k] << P) - dot(values, map(y.__getitem__, rows))) // diagonal
    return y


def inverse_column(L: list[FactorColumn], k: int, P: int) -> Sparse:
    """Column k of L⁻¹, visiting only the entries that can be other than zero."""
    return forward_substitute(L, defaultdict(int, {k: 1 << 2 * P}), _path_to_root(L, k))


def partial_inverse_column(L: list[FactorColumn], k: int, P: int, stop: int) -> Sparse:
    """The same down to row `stop`, and from there on, what is left for the other rows to solve."""
    steps = takewhile(stop.__gt__, _path_to_root(L, k))
    y = forward_substitute(L, defaultdict(int, {k: 1 << 2 * P}), steps)
    return {i: value if i < stop else value >> P for i, value in y.items()}


def _path_to_root(L: list[FactorColumn], k: int) -> Iterator[int]:
    """In the elimination tree, where a column's parent is the first row below its diagonal."""
    yield k
    while L[k].rows:
        k = L[k].rows[0]
        yield k
