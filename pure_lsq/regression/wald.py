"""Wald's test of the linear hypothesis Lβ = d.

If it is true, the misses z = Lb - d have mean 0 and the covariance LVLᵀ. Their squared size in the
units of that covariance, zᵀ(LVLᵀ)⁻¹z, then follows χ² on as many degrees of freedom as L has rows.
With the usual V and σ = 1 this is exactly the rise in rss that the hypothesis would cost.
"""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction

from ..arithmetic.scaled import IntRows, Scaled, scaled
from ..arithmetic.vectors import dot, sparse_combination
from ..solvers.gram import Combination, Gram
from ..solvers.normal_equations import NormalEquations
from .estimate import Estimate

MOST_HYPOTHESES = 100  # for a robust F that was not asked for by name; it takes their cube in steps


def miss(estimate: Estimate, row: Combination, side: int = 0) -> Fraction:
    """row·b - side"""
    ints, denominator = estimate.basic
    value = Fraction(dot(row.values(), map(ints.__getitem__, row)), denominator) - side
    is_trace = value * value < estimate.least * estimate.rss * _usual_variance(estimate, row)
    return Fraction(0) if is_trace else value


def variance(estimate: Estimate, row: Combination) -> Fraction:
    """Of row·b, in units of σ²."""
    if estimate.sandwich:
        return estimate.sandwich.variance(row)
    return _usual_variance(estimate, row)


def robust_covariances(estimate: Estimate) -> list[list[Fraction]]:
    """The whole robust V, in units of σ²."""
    units = [{j: 1} for j in range(estimate.design.width)]
    assert estimate.sandwich
    block, scale = estimate.sandwich.block(units)
    diagonal = [block[j][j] if variance(estimate, unit) else 0 for j, unit in enumerate(units)]
    return [
        [
            scale * (v if a * b and v * v >= estimate.trace(a * b) else 0)
            for v, b in zip(row, diagonal)
        ]
        for row, a in zip(block, diagonal)
    ]


def _usual_variance(estimate: Estimate, row: Combination) -> Fraction:
    ((usual,),), scale = usual_block(estimate, [row])
    return usual * scale


def usual_block(estimate: Estimate, L: Sequence[Combination]) -> tuple[IntRows, Fraction]:
    """L(XᵀWX)⁻¹Lᵀ, as integers times a scale."""
    entry, places = estimate.inverse.entry, {j for row in L for j in row}
    halves = [{j: sum(w * entry(i, j) for i, w in row.items()) for j in places} for row in L]
    block = [[dot(row.values(), map(half.get, row)) for half in halves] for row in L]
    return block, Fraction(1, estimate.inverse.denominator)


def squared_size(
    estimate: Estimate, misses: Sequence[Fraction], block: IntRows, scale: Fraction
) -> Fraction | None:
    """zᵀ(scale·block)⁻¹z. None if the block is singular, or would be but for our rounding."""
    arithmetic, z = estimate.arithmetic, scaled(misses)
    equations = NormalEquations(Gram.from_dense(block), arithmetic)
    if equations.rank < len(block) or not scale:
        return None
    if not arithmetic.exact:
        inverse = equations.inverse
        inflation = max(row[k] * inverse.entry(k, k) for k, row in enumerate(block))
        if inflation > inverse.denominator << 2 * arithmetic.bits:
            return None
    (x,) = equations.solve([z])
    return Fraction(dot(z.ints, x.ints), z.denominator * x.denominator) / scale


def statistic(
    estimate: Estimate, L: Sequence[Combination], d: Sequence[int] | None = None
) -> Fraction | None:
    """zᵀ(LVLᵀ)⁻¹z, with V in units of σ². None if some combination of the rows has no variance."""
    misses = [miss(estimate, row, side) for row, side in zip(L, d or [0] * len(L))]
    if not estimate.sandwich:
        return squared_size(estimate, misses, *usual_block(estimate, L))
    if len(L) > estimate.df_test or not all(variance(estimate, row) for row in L):
        return None
    return squared_size(estimate, misses, *estimate.sandwich.block(L))


def beyond(estimate: Estimate, before: list[int], added: Sequence[int]) -> list[Combination]:
    """The L which says that some columns of [X 1] explain nothing beyond those before them.

    It has a row uᵀWX for each added column, where u is what the earlier ones leave of that column.
    """
    G, width = estimate.G, estimate.design.width
    moments = [Scaled([G.rows[j].get(k, 0) for k in before], G.denominator) for j in added]
    fits = NormalEquations(G.restricted(before), estimate.arithmetic).basic_solutions(moments)
    leftovers = (
        {j: denominator, **{k: -weight for k, weight in zip(before, x)}}
        for j, (x, denominator) in zip(added, fits)
    )
    rows, zeros = (sparse_combination(G.rows, u) for u in leftovers), set(before)
    return [{k: g for k, g in row.items() if k < width and k not in zeros} for row in rows]


def overall(estimate: Estimate) -> Fraction | None:
    """The statistic for the hypothesis that the model is only a constant, or 0 if it spans none."""
    if estimate.rank - estimate.spans_constant > MOST_HYPOTHESES:
        return None
    if not estimate.spans_constant:
        return statistic(estimate, [{j: 1} for j in estimate.basis])
    spare = min(estimate.constant_columns)
    added = [j for j in estimate.basis if j != spare]
    return statistic(estimate, beyond(estimate, [estimate.design.constant], added))
