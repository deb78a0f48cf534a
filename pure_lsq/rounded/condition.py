"""The condition estimate: how many bits a solve with A = LU loses.

Rounding makes the factors those of a nearby matrix, each entry off by about eps·|L||U|. Let x be
of size d, entry by entry. Equation i is then missed by about eps·gᵢ, where g = |L||U|d, and x moves
by A⁻¹ times those misses. The condition number (Skeel's) is the largest such move beside dᵢ, in
units of eps. Errors of random sign add up as squares do, so sums here are norms.

All of A⁻¹ would cost n³ steps. But one solve, with misses of arbitrary sizes and signs, shows
which entry of x moves most, and a solve with Aᵀ gives that one row of A⁻¹ (after Hager).
"""

from __future__ import annotations

from itertools import zip_longest
from math import inf, log2
from operator import mul, truediv

from ..arithmetic import Field, Rows, Vector
from .triangular import back_substitute, forward_substitute

_MARGIN = 4  # bits beyond the estimate, and half those of n, for errors that do not cancel
ENOUGH = 4  # good bits; with fewer, refinement may not converge, and noise may hide a dependency


def lost_bits(L: Rows, U: Rows, field: Field, d: Vector | None = None) -> float:
    """log₂ of the estimate. By default x is such that every column has an equal share of Ax."""
    n, Ut = len(U), list(zip(*U))
    if not U or n < len(Ut):  # a column lacks a pivot
        return inf
    d = d or [1 / field.norm(column) for column in Ut]
    through_U = [field.norm(list(map(mul, row[k:], d[k:]))) for k, row in enumerate(U)]
    g = [field.norm(list(map(mul, row, through_U))) for row in L[:n]]

    misses = [size * (pow(48271, i + 3, 2**31 - 1) - 2**30) for i, size in enumerate(g)]
    move = back_substitute(U, forward_substitute(L, misses, field), field)
    moves = list(map(abs, map(truediv, move, d)))
    if not sum(moves) < inf:  # an overflow may leave no number, and then hides the largest
        return inf
    worst = moves.index(max(moves))

    unit = [field.one if i == worst else field.zero for i in range(n)]
    row = back_substitute(list(zip_longest(*L[:n])), forward_substitute(Ut, unit, field), field)
    estimate = field.norm(list(map(mul, row, g))) / d[worst]
    return log2(int(estimate) + 1) if estimate < inf else inf


def good_bits(bits: int, lost: float, n: int) -> float:
    """Those that a solution is sure to keep, of numbers with this many."""
    return bits - lost - _MARGIN - log2(n) / 2
