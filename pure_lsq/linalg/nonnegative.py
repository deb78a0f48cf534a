"""Least squares with x ≥ 0, by Lawson and Hanson's active sets, in exact arithmetic.

At the optimum each xⱼ is either free, and then the gradient c - Gx is 0 there, or held at 0, and
then the gradient does not pull it upward. So free the variable that is pulled hardest, and solve
for the free ones. If that makes some negative, go only as far as the first reaches 0, hold it,
and solve again. The loss falls each time, so no set of free variables returns.
"""

from __future__ import annotations

from fractions import Fraction

from ..arithmetic.packing import gram, product
from ..arithmetic.scaled import IntRows, Scaled, common_scale, scaled
from ..arithmetic.vectors import block, dot, pick, scatter, transpose
from ..errors import ConvergenceError
from . import integer
from .gram_inverse import times


def minimise(G: IntRows, c: list[int]) -> Scaled:
    """An x ≥ 0 that minimises xᵀGx - 2c·x."""
    free = integer.independent_columns(G)
    x = _solve_on(free, G, c)
    while any(x.ints[j] <= 0 for j in free):  # a head start: usually close to the final set
        free = [j for j in free if x.ints[j] > 0]
        x = _solve_on(free, G, c)
    for _ in range(30 * len(G) + 1):
        pull = [x.denominator * cj - g for cj, g in zip(c, times(G, x.ints))]
        if max(pull) <= 0:
            return x
        free = [j for j, value in enumerate(x.ints) if value] + [pull.index(max(pull))]
        x = _advance(x, free, G, c)
    raise ConvergenceError("non-negative least squares did not settle", x.fractions())


def _solve_on(free: list[int], G: IntRows, c: list[int]) -> Scaled:
    ((x, denominator),) = integer.solve(block(G, free), [pick(c, free)])
    return Scaled(scatter(x, free, len(G)), denominator)


def _advance(start: Scaled, free: list[int], G: IntRows, c: list[int]) -> Scaled:
    """Head for the optimum on `free`, holding each variable that reaches 0 on the way."""
    x = start.fractions()
    while min((goal := _solve_on(free, G, c)).ints) < 0:
        z = goal.fractions()
        step = min(x[j] / (x[j] - z[j]) for j in free if z[j] < 0)
        x = [here + step * (there - here) for here, there in zip(x, z)]
        free = [j for j in free if x[j]]
    return goal


def shortest_like(x: Scaled, F: IntRows) -> Scaled:
    """The shortest vector ≥ 0 that F maps where it maps x. The rows of F must be independent.

    Such vectors are h + Pu, where P projects on the null space of F, and h = x - Px. By duality
    the shortest has u = v / (1 + h·v), where v ≥ 0 minimises vᵀ(P + hhᵀ)v + 2h·v.
    """
    weights, d = common_scale(integer.solve(gram(F), transpose(F)))
    onto_rows = product(weights, F)  # d·(I - P)
    P = [[d * (i == j) - e for j, e in enumerate(row)] for i, row in enumerate(onto_rows)]
    h = times(onto_rows, x.ints)  # scaling x scales the answer, so any multiple serves
    v, scale = minimise(
        [[p + a * b for p, b in zip(row, h)] for row, a in zip(P, h)], [-a for a in h]
    )
    shift = [Fraction(p, scale + dot(h, v)) for p in times(P, v)]
    return scaled([a + s for a, s in zip(h, shift)]).divided_by(d * x.denominator)
