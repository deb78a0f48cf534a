"""Robust covariance: V = BMB, the "sandwich", with the bread B = (XᵀWX)⁻¹.

The error of the coefficients is B·Σ wᵢεᵢxᵢ. Its variance needs no model of the errors ε if we let
the residuals e stand in for them. Call sᵢ = wᵢeᵢxᵢ the *score* of row i. The meat M is Σ ssᵀ over
whatever is independent: single rows (White), the totals of clusters (Liang and Zeger), or the
totals of a moving window, which is Newey and West's sum with Bartlett's weights.

With a factor of many levels, B and V are dense and far too large to hold. But B = UᵀR for sparse U
and R, so that uᵀVv = (Uu)ᵀ·RMRᵀ·(Uv), and only a few entries of RMRᵀ are ever asked for.
"""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction
from itertools import repeat
from typing import NamedTuple

from ..arithmetic.scaled import IntRows
from ..arithmetic.vectors import dot, sparse_combination, sparse_dot
from ..rounded.fixed_point import Sparse
from ..solvers.inverse import Inverse


class Meat(NamedTuple):
    """M = scale·S, or if it `is_factored`, scale·SᵀS, where S has these sparse columns."""

    columns: list[Sparse]
    scale: Fraction
    is_factored: bool = False
    clusters: int | None = None


class Sandwich:
    """V/σ², which stands in for B wherever a variance is wanted."""

    def __init__(self, inverse: Inverse, meat: Meat, mean_square: Fraction) -> None:
        self._scale = mean_square and meat.scale / mean_square / inverse.denominator**2
        self._U, R = inverse.factors()
        right = [sparse_combination(meat.columns, row) for row in R]
        self._middle = [_Products(row, right) for row in (right if meat.is_factored else R)]

    def block(self, vectors: Sequence[Sparse]) -> tuple[IntRows, Fraction]:
        """uᵀVv/σ² for each two of these vectors, as integers times a scale."""
        images = [sparse_combination(self._U, v) for v in vectors]
        places = list({a for image in images for a in image})
        dense = [list(map(image.get, places, repeat(0))) for image in images]
        middle = [list(map(self._middle[a].__getitem__, places)) for a in places]
        halves = [[dot(row, v) for row in middle] for v in dense]
        return [[dot(u, half) for half in halves] for u in dense], self._scale


class _Products(dict[int, int]):
    """A row of RMRᵀ, whose entries are worked out when first asked for."""

    def __init__(self, left: Sparse, right: list[Sparse]) -> None:
        self.left, self.right = left, right

    def __missing__(self, b: int) -> int:
        return self.setdefault(b, sparse_dot(self.left, self.right[b]))
