"""Approximate factors of a Gram matrix, with a proof of how good they are.

Scale G by powers of two to H, whose diagonal is near 1. Fixed point gives LLᵀ within δ = 3n·2⁻ᴾ of
H. Suppose that ‖L⁻¹‖² ≤ K, and raise P until δK is tiny. Then ‖H⁻¹‖ ≤ 2K. So any x with the exact
residual r lies within 2K‖r‖ of the solution, in H's scale, which is what refinement needs.

K comes in two parts. If a rough Cholesky succeeds on H - 2σI, then no eigenvalue of H is below σ,
and K = 1/σ (Rump). That covers the columns that are *clearly* independent, which is usually all.
Any others join L one at a time. Each brings a new row w of L⁻¹, and adds ‖w‖² to K.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import cached_property
from math import isqrt
from typing import NamedTuple

from ..arithmetic.scaled import Scaled
from ..arithmetic.vectors import dot, pick
from ..rounded import fixed_point
from ..rounded.fixed_point import Column, Sparse
from ..rounded.ordering import minimum_degree
from .gram import Combination, Gram
from .noise import SLACK_BITS

SPARE_BITS = 64  # by which L⁻¹ is more accurate than the arithmetic
_SIGMA_BITS = 33  # σ is 2 to minus this
_ROUGH = 60  # bits; this P keeps δ below σ, up to millions of columns


class Order(NamedTuple):
    """Columns in the order of their elimination. The first `sparse_count` of them are sparse."""

    columns: list[int]
    sparse_count: int


def lengths(G: Gram) -> list[int]:
    """Each column is shorter than 2 to this power, and at least half as long."""
    return [(row.get(j, 0).bit_length() + 1) // 2 for j, row in enumerate(G.rows)]


def _equilibrated(G: Gram, columns: list[int], P: int) -> list[Sparse]:
    """H for these columns, in multiples of 2⁻²ᴾ, each row from its diagonal on."""
    s, place = lengths(G), [-1] * len(G.rows)
    for k, j in enumerate(columns):
        place[j] = k
    return [
        {place[j]: (g << 2 * P) >> s[i] + s[j] for j, g in G.rows[i].items() if place[j] >= k}
        for k, i in enumerate(columns)
    ]


def clearly_independent(G: Gram, known: Sequence[int | None]) -> Order:
    """The columns that stand well apart from those before them, even if noise is against them."""
    order, sparse_count = minimum_degree(G.rows)
    H = _equilibrated(G, order, _ROUGH)
    for k, (row, bits) in enumerate(zip(H, pick(known, order))):
        noise = 0 if bits is None else len(H) << max(0, 2 * (_ROUGH + SLACK_BITS - bits))
        row[k] = row.get(k, 0) - (2 << 2 * _ROUGH - _SIGMA_BITS) - noise
    clear = [bool(column.diagonal) for column in fixed_point.cholesky(H, sparse_count)]
    return Order([j for j, kept in zip(order, clear) if kept], sum(clear[:sparse_count]))


class Candidate(NamedTuple):
    """A column that might join a factor."""

    column: int
    row: list[int]  # the row that it would add to L
    pivot: int  # its squared distance from the factor's columns, in multiples of 2⁻²ᴾ


class GramFactor:
    """LLᵀ ≈ H on some independent columns. Vectors for `refine` hold only those, in their order."""

    def __init__(self, G: Gram, order: Order, L: list[Column], P: int, K: int) -> None:
        self.G, self.order, self.L, self.P, self.K = G, order, L, P, K
        self.lengths = lengths(G)
        self.sizes = pick(self.lengths, order.columns)
        self.good_bits = P - (12 * len(G.rows) * K).bit_length()

    @classmethod
    def of_clear(cls, G: Gram, clear: Order, P: int) -> GramFactor:
        L = fixed_point.cholesky(_equilibrated(G, clear.columns, P), clear.sparse_count)
        return cls(G, clear, L, P, 1 << _SIGMA_BITS)

    @staticmethod
    def least_precision(G: Gram, bits: int) -> int:
        """The P at which clear columns have their spare bits."""
        return bits + SPARE_BITS + _SIGMA_BITS + (12 * len(G.rows)).bit_length()

    def candidate(self, k: int) -> Candidate:
        h = [self._entry(k, j) for j in self.order.columns]
        row = fixed_point.forward_substitute(self.L, h, range(len(h)))
        return Candidate(k, row, self._entry(k, k) - dot(row, row))

    def updated(self, candidate: Candidate, joined: Candidate) -> Candidate:
        """A candidate for the factor that we were before our last column joined, as one for us."""
        k, row, pivot = candidate
        last = (self._entry(k, joined.column) - dot(row, joined.row)) // self.L[-1].diagonal
        return Candidate(k, [*row, last], pivot - last * last)

    def _entry(self, i: int, j: int) -> int:
        return (self.G.rows[i].get(j, 0) << 2 * self.P) >> self.lengths[i] + self.lengths[j]

    def weights(self, candidate: Candidate) -> Sparse:
        """The candidate less its least-squares fit to our columns, in multiples of 2⁻ᴾ."""
        x = fixed_point.back_substitute(self.L, candidate.row, self.P)
        return {**{j: -v for j, v in zip(self.order.columns, x)}, candidate.column: 1 << self.P}

    def with_column(self, candidate: Candidate, weights: Sparse) -> GramFactor:
        """Its pivot must be positive. Its weights, over the pivot's root, are the new w."""
        k, row, pivot = candidate
        K = self.K + 2 * dot(weights.values(), weights.values()) // pivot + 1
        order = Order([*self.order.columns, k], self.order.sparse_count)
        L = fixed_point.bordered(self.L, row, isqrt(pivot))
        return GramFactor(self.G, order, L, self.P, K)

    def combination(self, weights: Mapping[int, int]) -> Combination:
        """Weights in H's scale, as weights of the columns of A."""
        top = max(map(self.lengths.__getitem__, weights))
        return {j: weight << top - self.lengths[j] for j, weight in weights.items() if weight}

    @cached_property
    def _block(self) -> Gram:
        return self.G.restricted(self.order.columns)

    def times(self, x: list[int]) -> list[int]:
        return self._block.times(x)

    def approximate(self, r: list[int]) -> Scaled:
        size, top, P = self._size(r), max(self.sizes, default=0), self.P
        h = [(v << 2 * P + top) >> size + s + top for v, s in zip(r, self.sizes)]
        x = fixed_point.back_substitute(
            self.L, fixed_point.forward_substitute(self.L, h, range(len(h))), P
        )
        return Scaled([v << 2 * top + size - s for v, s in zip(x, self.sizes)], 1 << P + 2 * top)

    def error_bits(self, step_bits: int, r: list[int]) -> int:
        return (2 * self.K * len(r)).bit_length() + self._size(r)

    def _size(self, r: list[int]) -> int:
        """In H's scale, every entry is below 2 to this power."""
        return max([v.bit_length() - s for v, s in zip(r, self.sizes) if v], default=0)
