"""Gram-Schmidt without roots, from the Gram matrix alone.

It turns the columns of A into orthogonal ones, Awₖ, where wₖ combines columns 0 to k: Awₖ is what
the earlier columns leave unexplained of column k. Since (Au)·(Av) = uᵀGv, finding the wₖ takes only
G. They are the rows of L⁻¹, where G = LLᵀ, and eliminating on [G | I] leaves them where I was.
"""

from __future__ import annotations

from ...arithmetic import Arithmetic
from ...arithmetic.vectors import identity, scatter
from ...exact import bareiss, dispatch
from ...rounded.fixed_point import back_substitute
from ..gram import Gram
from .rank import factor_basis


def gram_schmidt(G: Gram, arithmetic: Arithmetic) -> list[tuple[list[int], int]]:
    """For independent columns, each wₖ at some scale, with the numerator of ‖Awₖ‖²."""
    n = len(G.rows)
    if arithmetic.exact or n <= dispatch.SMALL:
        echelon = bareiss.eliminate([g + e for g, e in zip(G.dense(), identity(n))])
        return [(row[n : n + k + 1], row[k] * row[n + k]) for k, row in enumerate(echelon.U)]
    factor, _ = factor_basis(G, arithmetic.bits, leftmost=True)
    P, top, found = factor.P, max(factor.sizes), []
    for k in range(n):
        row = back_substitute(factor.L, scatter([1 << P], [k], n), range(k + 1), P)
        w = [entry << top - size for entry, size in zip(row[: k + 1], factor.sizes)]
        found.append((w, 1 << 2 * (P + top)))  # L⁻¹ makes each Awₖ a unit vector
    return found
