"""Entries of G⁻¹, which regression needs for its variances. Dependent columns have zeros.

With G = LLᵀ, entry (i, j) of the inverse is the dot product of columns i and j of L⁻¹. Those are
found only when asked for, and are sparse where G is.
"""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction
from itertools import repeat
from typing import NamedTuple, Protocol

from ...arithmetic.scaled import Scaled, common_scale
from ...arithmetic.vectors import dot, identity, scatter, sparse_dot
from ...exact import dispatch
from ...rounded.fixed_point import Sparse, back_substitute, inverse_column, partial_inverse_column
from ..gram import Gram
from .factor import GramFactor


class Factors(NamedTuple):
    """G⁻¹ = scale·UᵀR, where U and R are about as sparse as G."""

    U: list[Sparse]  # by columns
    R: list[Sparse]  # by rows
    scale: Fraction


class Inverse(Protocol):
    denominator: int

    def entry(self, i: int, j: int) -> int:
        """The numerator of (G⁻¹)ᵢⱼ."""

    def times(self, c: Sequence[int]) -> Scaled:
        """G⁻¹c"""

    def factors(self) -> Factors: ...


class FixedPointInverse:
    """Each entry has the factor's spare bits, counted from the diagonal entries that it joins."""

    def __init__(self, factor: GramFactor) -> None:
        self._factor, self._top = factor, max(factor.sizes, default=0)
        self._columns: dict[int, tuple[Sparse, int]] = {}
        scale = Fraction(factor.G.denominator, 1 << 2 * (factor.P + self._top))
        self._numerator, self.denominator = scale.as_integer_ratio()

    def entry(self, i: int, j: int) -> int:
        (u, u_square), (v, v_square) = self._column(i), self._column(j)
        product, factor = u_square if i == j else sparse_dot(u, v), self._factor
        lengths = (u_square.bit_length() + v_square.bit_length()) // 2
        if product.bit_length() < lengths - factor.good_bits or not product:  # only rounding errors
            return 0
        return product * self._numerator << 2 * self._top - factor.sizes[i] - factor.sizes[j]

    def _column(self, j: int) -> tuple[Sparse, int]:
        """Of L⁻¹, with its squared length."""
        if j not in self._columns:
            factor = self._factor
            k = factor.place.get(j)
            w = {} if k is None else inverse_column(factor.L, k, factor.P)
            self._columns[j] = w, dot(w.values(), w.values())
        return self._columns[j]

    def times(self, c: Sequence[int]) -> Scaled:
        return self._factor.approximate([v * self._factor.denominator for v in c])

    def factors(self) -> Factors:
        """Substitute through L's sparse columns only, and keep whole rows of G⁻¹ for the rest."""
        factor = self._factor
        L, P, (columns, sparse_count) = factor.L, factor.P, factor.order
        shifts = [self._top - factor.sizes[j] for j in columns]
        U: list[Sparse] = [{} for _ in factor.sizes]
        R: list[Sparse] = [{} for _ in columns]
        for k, (j, shift) in enumerate(zip(columns, shifts)):
            for i, value in partial_inverse_column(L, k, P, sparse_count).items():
                U[j][i] = value << shift
                if i < sparse_count:
                    R[i][j] = value << shift
        for k in range(sparse_count, len(columns)):
            y = list(map(inverse_column(L, k, P).get, range(len(L)), repeat(0)))
            row = zip(columns, back_substitute(L, y, range(len(L)), P), shifts)
            R[k] = {j: value << shift for j, value, shift in row}
        return Factors(U, R, Fraction(self._numerator, self.denominator))


class ExactInverse:
    def __init__(self, G: Gram, basis: list[int]) -> None:
        columns = dispatch.solve(G.restricted(basis).dense(), identity(len(basis)))
        rows, self.denominator = common_scale(columns)
        n = len(G.rows)
        spread = [scatter([v * G.denominator for v in row], basis, n) for row in rows]
        self._rows = scatter(spread, basis, n, [0] * n)

    def entry(self, i: int, j: int) -> int:
        return int(self._rows[i][j])

    def times(self, c: Sequence[int]) -> Scaled:
        return Scaled([dot(row, c) for row in self._rows], self.denominator)

    def factors(self) -> Factors:
        units = [{j: 1} for j in range(len(self._rows))]
        return Factors(units, Gram.from_dense(self._rows).rows, Fraction(1, self.denominator))
