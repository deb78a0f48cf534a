"""The condition estimate: by how much a solve with A = LU magnifies rounding errors.

Rounding makes the factors those of a nearby matrix, each entry off by about eps·|L||U|. Let x be
of size d, entry by entry. Equation i is then missed by about eps·gᵢ, where g = |L||U|d, and x moves
by A⁻¹ times those misses. The condition number (Skeel's) is the largest such move beside dᵢ, in
units of eps. Errors of random sign add up as squares do, so sums here are norms.

All of A⁻¹ would cost n³ steps. But one solve, with misses of arbitrary sizes and signs, shows
which entry of x moves most, and a solve with Aᵀ gives that one row of A⁻¹ (after Hager).
"""

from __future__ import annotations

from itertools import zip_longest
from operator import mul, truediv

from ..arithmetic import Field, Number, Rows, Vector
from .triangular import back_substitute, forward_substitute


def condition_estimate(L: Rows, U: Rows, d: Vector, field: Field) -> Number:
    through_U = [field.norm(list(map(mul, row, d))) for row in U]
    g = [field.norm(list(map(mul, row, through_U))) for row in L]

    misses = [size * (pow(48271, i + 3, 2**31 - 1) - 2**30) for i, size in enumerate(g)]
    move = back_substitute(U, forward_substitute(L, misses, field), field)
    beside_d = list(map(abs, map(truediv, move, d)))
    worst = max(range(len(d)), key=beside_d.__getitem__)

    unit = [field.zero] * len(d)
    unit[worst] = field.one
    Ut, Lt = list(zip(*U)), list(zip_longest(*L))
    row = back_substitute(Lt, forward_substitute(Ut, unit, field), field)
    return field.norm(list(map(mul, row, g))) / d[worst]
