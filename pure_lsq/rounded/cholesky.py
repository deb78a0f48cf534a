"""Cholesky's factorization of a symmetric positive definite matrix: A = LLᵀ.

Suppose the first k rows of L are known. The next row (l, d) must give the next row (a, α) of A,
so Ll = a, a triangular system, and l·l + d² = α. If α - l·l is not positive, A is not positive
definite. Symmetry halves the work of elimination, to n³/6 multiplications, and no pivoting is
needed.

Moving L's diagonal into a matrix of its own gives A = LDLᵀ, which takes no square roots.
"""

from __future__ import annotations

from operator import truediv

from ..arithmetic import Field, Rows, Vector
from ..errors import SingularError
from .triangular import forward_substitute


def cholesky(A: Rows, field: Field) -> Rows:
    """L, from the lower triangle of A."""
    L: Rows = []
    for k, a in enumerate(A):
        row = forward_substitute(L, a[:k], field)
        square = field.minus_dot(a[k], row, row)
        if not square > 0:
            raise not_positive_definite(k)
        L.append([*row, field.sqrt(square)] + [field.zero] * (len(A) - k - 1))
    return L


def ldl(A: Rows, field: Field) -> tuple[Rows, Vector]:
    """L with a unit diagonal, and the diagonal of D."""
    L: Rows = []
    d: Vector = []
    for k, a in enumerate(A):
        Dl = forward_substitute(L, a[:k], field)
        row = list(map(truediv, Dl, d))
        d.append(field.minus_dot(a[k], row, Dl))
        if not d[k] > 0:
            raise not_positive_definite(k)
        L.append([*row, field.one] + [field.zero] * (len(A) - k - 1))
    return L, d


def not_positive_definite(k: int) -> SingularError:
    return SingularError(
        f"the matrix is not positive definite: its leading {k + 1}×{k + 1} block is not"
    )
