"""Approximate factors of a Gram matrix, with a proof of how good they are.

Scale G by powers of two to H, whose diagonal is near 1. Fixed point gives LLᵀ within δ = 3n·2⁻ᴾ of
H. Suppose that ‖L⁻¹‖² ≤ K, and raise P until δK is tiny. Then ‖H⁻¹‖ ≤ 2K. So any x with the exact
residual r lies within 2K‖r‖ of the solution, in H's scale, which is what refinement needs.

K comes in two parts. If a rough Cholesky succeeds on H - 2σI, then no eigenvalue of H is below σ,
and K = 1/σ (Rump). That covers the columns that are *clearly* independent, which is usually all.
Any others join L one at a time. Each brings a new row w of L⁻¹, and adds ‖w‖² to K.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import compress
from math import isqrt
from typing import NamedTuple

from ...arithmetic.scaled import Scaled
from ...arithmetic.vectors import dot, pick, scatter, sparse_dot
from ...exact import dispatch
from ...rounded import fixed_point
from ...rounded.fixed_point import FactorColumn, Sparse
from ...rounded.ordering import minimum_degree
from ..gram import Combination, Gram
from ..noise import SLACK_BITS
from ..refinement import Factored, Solver

SPARE_BITS = 64  # by which L⁻¹ is more accurate than the arithmetic
SIGMA_BITS = 33  # σ is 2 to minus this
_MOST_DENSE = 400  # unknowns of a sparse system, for an exact method, which fills in its zeros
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
    for k, (row, j) in enumerate(zip(H, order)):
        bits = known[j]
        # Take 2σ from the diagonal, and the most that noise could add to ‖Av‖².
        noise = 0 if bits is None else len(H) << max(0, 2 * (_ROUGH + SLACK_BITS - bits))
        row[k] = row.get(k, 0) - (2 << 2 * _ROUGH - SIGMA_BITS) - noise
    clear = [bool(column.diagonal) for column in fixed_point.cholesky(H, sparse_count)]
    return Order(list(compress(order, clear)), sum(clear[:sparse_count]))


class Candidate(NamedTuple):
    """A column that might join a factor."""

    column: int
    row: Sparse  # the row that it would add to L
    pivot: int  # its squared distance from the factor's columns, in multiples of 2⁻²ᴾ


class GramFactor(Factored):
    """LLᵀ ≈ H on some independent columns. The other entries of every x are 0."""

    def __init__(
        self,
        G: Gram,
        order: Order,
        P: int,
        L: list[FactorColumn] | None = None,
        K: int = 1 << SIGMA_BITS,
    ) -> None:
        """Without L and K, the columns must be clearly independent."""
        self.G, self.order, self.P, self.K = G, order, P, K
        self.L = L or fixed_point.cholesky(_equilibrated(G, order.columns, P), order.sparse_count)
        self.sizes, self.denominator = lengths(G), G.denominator
        self.place = {j: k for k, j in enumerate(order.columns)}  # in L, of each column of G
        # A solve is off by δK of its size, where δ = 3n·2⁻ᴾ, and we allow four times that.
        self.good_bits = P - (12 * len(G.rows) * K).bit_length()

    def approximate(self, r: list[int]) -> Scaled:
        s, columns, P = self.sizes, self.order.columns, self.P
        size = max([r[j].bit_length() - s[j] for j in columns if r[j]], default=0)
        top = max(s)  # added to both sides of a shift, it keeps them from being negative
        h = [(r[j] << 2 * P + top) >> size + s[j] + top for j in columns]  # near 1, in H's scale
        steps = range(len(h))
        y = fixed_point.forward_substitute(self.L, h, steps)
        x = [0] * len(r)
        for j, value in zip(columns, fixed_point.back_substitute(self.L, y, steps, P)):
            x[j] = value << 2 * top + size - s[j]
        return Scaled(x, 1 << P + 2 * top)

    def measure(self, r: list[int], step: list[int], step_bits: int) -> tuple[list[int], int]:
        residual, taken = [0] * len(r), self.G.times(step)
        for j in self.order.columns:
            residual[j] = r[j] - taken[j]
        size = max([v.bit_length() - s for v, s in zip(residual, self.sizes) if v], default=0)
        return residual, (2 * self.K * len(r)).bit_length() + size

    def exactly(self, rhs: Sequence[Scaled]) -> list[Scaled] | None:
        if self.order.sparse_count and len(self.order.columns) > _MOST_DENSE:
            return None
        return ExactBasis(self.G, self.order.columns).exactly(rhs)

    def candidate(self, k: int) -> Candidate:
        place = self.place
        h = defaultdict(int, {place[j]: self._entry(k, j) for j in self.G.rows[k] if j in place})
        steps = sorted(place[j] for j in self.G.component(k) if j in place)
        row: Sparse = fixed_point.forward_substitute(self.L, h, steps)
        return Candidate(k, row, self._entry(k, k) - dot(row.values(), row.values()))

    def updated(self, candidate: Candidate, joined: Candidate) -> Candidate:
        """A candidate for the factor that we were before our last column joined, as one for us."""
        k, row, pivot = candidate
        last = (self._entry(k, joined.column) - sparse_dot(row, joined.row)) // self.L[-1].diagonal
        return Candidate(k, {**row, len(self.L) - 1: last}, pivot - last * last)

    def _entry(self, i: int, j: int) -> int:
        return (self.G.rows[i].get(j, 0) << 2 * self.P) >> self.sizes[i] + self.sizes[j]

    def length(self, v: Sparse) -> int:
        """At least ‖Av‖, for weights in H's scale."""
        crude = sum(map(abs, v.values()))
        if len(v) == 1:
            return crude
        rows = ({j: self._entry(i, j) for j in self.G.rows[i] if j in v} for i in v)
        square = dot(v.values(), [sparse_dot(row, v) for row in rows])
        return isqrt(square + crude * crude >> 2 * self.P) + 1

    def weights(self, candidate: Candidate) -> Sparse:
        """The candidate less its least-squares fit to our columns, in multiples of 2⁻ᴾ."""
        steps = sorted(candidate.row)
        x = fixed_point.back_substitute(self.L, defaultdict(int, candidate.row), steps, self.P)
        fit = {self.order.columns[k]: -x[k] for k in steps}
        return {**fit, candidate.column: 1 << self.P}

    def with_column(self, candidate: Candidate, weights: Sparse) -> GramFactor:
        """Its pivot must be positive. Its weights, over the pivot's root, are the new w."""
        k, row, pivot = candidate
        K = self.K + 2 * dot(weights.values(), weights.values()) // pivot + 1
        order = Order([*self.order.columns, k], self.order.sparse_count)
        L = fixed_point.bordered(self.L, row, isqrt(pivot))
        return GramFactor(self.G, order, self.P, L, K)

    def combination(self, weights: Mapping[int, int]) -> Combination:
        """Weights in H's scale, as weights of the columns of A."""
        top = max(map(self.sizes.__getitem__, weights))
        return {j: weight << top - self.sizes[j] for j, weight in weights.items() if weight}


class ExactBasis(Solver):
    """The same solutions without factors, for exact arithmetic and for ties."""

    def __init__(self, G: Gram, columns: list[int]) -> None:
        self.G, self.columns = G, columns

    def exactly(self, rhs: Sequence[Scaled]) -> list[Scaled]:
        G, columns = self.G, self.columns
        found = dispatch.solve(G.restricted(columns).dense(), [pick(c.ints, columns) for c in rhs])
        return [
            Scaled(scatter([v * G.denominator for v in x], columns, len(G.rows)), d * c.denominator)
            for (x, d), c in zip(found, rhs)
        ]
