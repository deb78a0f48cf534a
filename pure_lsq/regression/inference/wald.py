"""Wald's test of the linear hypothesis Lβ = d.

If it is true, the misses z = Lb - d have mean 0 and the covariance LVLᵀ. Their squared size in the
units of that covariance, zᵀ(LVLᵀ)⁻¹z, then follows χ² on as many degrees of freedom as L has rows.
With the usual V and σ = 1 this is exactly the rise in rss that the hypothesis would cost.
"""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction
from functools import partial

from ...arithmetic import Arithmetic
from ...arithmetic.scaled import Scaled, scaled
from ...arithmetic.vectors import dot, sparse_combination, sparse_dot
from ...errors import SingularError
from ...solvers.gram import Combination, Gram
from ...solvers.normal.equations import NormalEquations
from ...solvers.normal.factor import SPARE_BITS
from ...solvers.refinement import Enclosure
from ..estimation.estimate import Estimate

MOST_HYPOTHESES = 100  # for a robust F that was not asked for by name; it takes their cube in steps


def miss(estimate: Estimate, row: Combination, side: int, variance: Fraction) -> Fraction:
    """row·b - side, or 0 if that is only rounding beside its variance in units of σ²."""
    ints, denominator = estimate.basic
    value = Fraction(dot(row.values(), map(ints.__getitem__, row)), denominator) - side
    return Fraction(0) if value**2 < estimate.least * estimate.rss * variance else value


def variance(estimate: Estimate, row: Combination) -> Fraction:
    """Of row·b, in units of σ²."""
    if estimate.sandwich:
        return estimate.sandwich.variance(row)
    return _entry(covariance(estimate, [row]), 0, 0)


def covariance(estimate: Estimate, L: Sequence[Combination]) -> Gram:
    """LVLᵀ, in units of σ²."""
    if estimate.sandwich:
        return estimate.sandwich.block(L)
    entry, places = estimate.inverse.entry, {j for row in L for j in row}
    halves = [{j: sum(w * entry(i, j) for i, w in row.items()) for j in places} for row in L]
    block = [[sparse_dot(row, half) for half in halves] for row in L]
    return Gram.from_dense(block, estimate.inverse.denominator)


def whole_covariance(estimate: Estimate) -> list[list[Fraction]]:
    """V in units of σ², with 0 for a correlation that is only rounding."""
    columns = range(estimate.design.width)
    V = covariance(estimate, [{j: 1} for j in columns])
    sizes = [max(0, V.rows[j].get(j, 0)) for j in columns]

    def entry(i: int, j: int) -> Fraction:
        size = sizes[i] * sizes[j]
        is_real = size and V.rows[i].get(j, 0) ** 2 >= estimate.negligible(size)
        return _entry(V, i, j) if is_real else Fraction(0)

    return [[entry(i, j) for j in columns] for i in columns]


def _entry(V: Gram, i: int, j: int) -> Fraction:
    return Fraction(V.rows[i].get(j, 0), V.denominator)


def statistic(
    estimate: Estimate, L: Sequence[Combination], d: Sequence[int] | None = None
) -> Fraction | None:
    """zᵀ(LVLᵀ)⁻¹z, with V in units of σ². None if some combination of the rows has no variance."""
    if estimate.meat and estimate.meat.clusters and len(L) >= estimate.meat.clusters:
        return None
    V, sides = covariance(estimate, L), d or [0] * len(L)
    try:
        equations = NormalEquations(V, estimate.arithmetic)
    except SingularError:
        return None
    if equations.rank < len(L):
        return None
    z = scaled([miss(estimate, row, sides[k], _entry(V, k, k)) for k, row in enumerate(L)])
    (x,) = equations.solve([z], partial(_gives_form, z))
    return Fraction(dot(z.ints, x.ints), z.denominator * x.denominator)


def _gives_form(z: Scaled, x: Enclosure, arithmetic: Arithmetic) -> bool:
    """Is x so narrow that z·x, whose terms may cancel, has bits to spare?"""
    error = dot(map(abs, z.ints), x.radii)
    return bool(error << arithmetic.bits + SPARE_BITS <= abs(dot(z.ints, x.centre)))


def beyond(estimate: Estimate, before: list[int], added: Sequence[int]) -> list[Combination]:
    """The L which says that some columns of [X 1] explain nothing beyond those before them.

    It has a row uᵀWX for each added column, where u is what the earlier ones leave of that column.
    """
    if sorted([*before, *added]) == estimate.basis:  # then it just says that theirs are 0
        return [{j: 1} for j in added]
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
    first, *rest = sorted(estimate.constant_columns)
    constant = estimate.design.constant if rest else first
    added = [j for j in estimate.basis if j != first]
    return statistic(estimate, beyond(estimate, [constant], added))
