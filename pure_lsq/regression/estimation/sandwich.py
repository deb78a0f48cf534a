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
from itertools import combinations_with_replacement, filterfalse
from typing import NamedTuple

from ...arithmetic.scaled import scaled
from ...arithmetic.vectors import dot, sparse_combination, sparse_dot
from ...rounded.fixed_point import Sparse
from ...solvers.gram import Gram
from ...solvers.normal.inverse import Inverse


class Meat(NamedTuple):
    """M = scale·S, or if it `is_factored`, scale·SᵀS, where S has these sparse columns."""

    columns: list[Sparse]
    scale: Fraction
    is_factored: bool = False
    clusters: int | None = None


class Sandwich:
    """V/σ², which stands in for B wherever a variance is wanted."""

    def __init__(
        self, inverse: Inverse, meat: Meat, mean_square: Fraction, least: Fraction
    ) -> None:
        """A variance of at most `least` times the usual one is only rounding, and counts as 0."""
        self._U, self._R, scale = inverse.factors()
        self._scale = mean_square and meat.scale * scale**2 / mean_square
        self._floor = self._scale and least * scale / self._scale
        self._right = [sparse_combination(meat.columns, row) for row in self._R]
        self._left = self._right if meat.is_factored else self._R
        self._known: list[Sparse] = [{} for _ in self._R]

    def block(self, vectors: Sequence[Sparse]) -> Gram:
        """uᵀVv/σ² for each two of these vectors, less what counts as 0.

        So a block that would be singular but for rounding is not positive definite.
        """
        images = [sparse_combination(self._U, v) for v in vectors]
        breads = [sparse_combination(self._R, image) for image in images]  # Bv
        rights = [sparse_combination(self._right, image) for image in images]
        lefts = rights if self._left is self._right else breads
        (keep, lower), denominator = scaled([self._scale, self._scale * self._floor])
        rows: list[Sparse] = [{} for _ in vectors]
        for i, j in combinations_with_replacement(range(len(vectors)), 2):
            robust, usual = sparse_dot(lefts[i], rights[j]), sparse_dot(breads[i], vectors[j])
            rows[i][j] = rows[j][i] = keep * robust - lower * usual
        return Gram(rows, denominator)

    def variance(self, v: Sparse) -> Fraction:
        """vᵀVv/σ²"""
        image = sorted(sparse_combination(self._U, v).items())
        places, weights = [a for a, _ in image], [weight for _, weight in image]
        total = usual = 0
        for k, (a, weight) in enumerate(image):
            *beside, diagonal = self._middle(a, places[: k + 1])
            total += weight * (2 * dot(beside, weights[:k]) + diagonal * weight)
            usual += weight * sparse_dot(self._R[a], v)
        is_negligible = total * self._floor.denominator <= usual * self._floor.numerator
        return Fraction(0) if is_negligible else self._scale * total

    def _middle(self, a: int, places: list[int]) -> list[int]:
        """Some entries in row a of RMRᵀ. Each is worked out when first asked for."""
        known = self._known[a]
        for b in filterfalse(known.__contains__, places):
            known[b] = sparse_dot(self._left[a], self._right[b])
        return list(map(known.__getitem__, places))
