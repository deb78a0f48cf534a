"""Cholesky's factorization of a symmetric positive definite matrix: A = LLᵀ.

Suppose the first k rows of L are known. The next row (l, d) must give the next row (a, α) of A,
so Ll = a, a triangular system, and l·l + d² = α. If α - l·l is not positive, A is not positive
definite. Symmetry halves the work of elimination, to n³/6 multiplications, and no pivoting is
needed.
"""

from __future__ import annotations

from collections.abc import Callable

from ..arithmetic import Arithmetic, Rows, Vector
from ..arithmetic.vectors import transpose
from ..errors import SingularError
from .triangular import Triangle, lower, upper


def cholesky(A: Rows, arithmetic: Arithmetic) -> Rows:
    """L, from the lower triangle of A."""
    L = Triangle([], [], backward=False)
    for k, a in enumerate(A):
        row = L.solve(a[:k], arithmetic)
        square = a[k] - arithmetic.dot(row, row)
        if not square > 0:
            raise not_positive_definite(k)
        L.known.append(row)
        L.diagonal.append(arithmetic.sqrt(square))
    zeros = [arithmetic.zero] * len(A)
    return [[*row, d, *zeros[len(row) + 1 :]] for row, d in zip(L.known, L.diagonal)]


def solver(L: Rows, arithmetic: Arithmetic) -> Callable[[Vector], Vector]:
    """The map from b to the x with LLᵀx = b."""
    down, up = lower(L), upper(transpose(L))
    return lambda b: up.solve(down.solve(b, arithmetic), arithmetic)


def not_positive_definite(k: int) -> SingularError:
    return SingularError(
        f"the matrix is not positive definite: its leading {k + 1}×{k + 1} block is not"
    )
