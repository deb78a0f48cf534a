"""What the SVD gives least squares: x = VΣ⁺Uᵀb, where Σ⁺ inverts the singular values that count.

`rtol` says which those are by the classical cut-off, a fraction of the largest.
"""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction

from ..arithmetic import FLOAT, Arithmetic, Field, Rows, Vector
from ..arithmetic.numbers import Exact, rational
from ..arithmetic.precision import working
from ..arithmetic.vectors import transpose
from ..errors import IrrationalError
from ..rounded.svd import SVD, singular_values, svd
from .data_matrix import DataMatrix

_CLOSE = Fraction(1, 10**11)  # of the largest singular value; floats err by far less


def has_singular_values(A: DataMatrix) -> bool:
    if A.arithmetic.exact:
        raise IrrationalError(
            "singular values are irrational in general, so use digits= for an SVD or for rtol=; "
            "pinv(), rank() and lstsq() are exact without them"
        )
    return min(A.height, A.width) > 0


def rank_above(A: DataMatrix, rtol: Exact) -> int:
    if not has_singular_values(A):
        return 0
    if A.arithmetic.bits > FLOAT.bits:  # floats settle it, unless a value is close to the cut-off
        s = _singular_values(A, FLOAT)
        if (count := len(_above(s, rtol + _CLOSE))) == len(_above(s, rtol - _CLOSE)):
            return count
    return len(_above(_singular_values(A, A.arithmetic), rtol))


def _singular_values(A: DataMatrix, arithmetic: Arithmetic) -> Vector:
    with working(arithmetic, A.rows) as field:
        return singular_values(field.rounded(transpose(A.rows)), field)


def _above(s: Vector, rtol: Exact) -> list[int]:
    return [k for k, value in enumerate(s) if rational(value) > rtol * rational(s[0])]


def solve_truncated(A: DataMatrix, rhs: Rows, rtol: Exact) -> tuple[Rows, int]:
    """The solutions, and the count of singular values that they use."""
    if not has_singular_values(A):
        return [[A.arithmetic.zero] * A.width for _ in rhs], 0
    with working(A.arithmetic, A.rows, rhs) as field:
        factors = svd(field.rounded(transpose(A.rows)), field)
        kept = _above(factors.s, rtol)
        found = [solve_with(factors, kept, b, field) for b in field.rounded(rhs)]
    return A.arithmetic.rounded(found), len(kept)


def solve_with(factors: SVD, kept: Sequence[int], b: Vector, field: Field) -> Vector:
    """The sum of (uₖ·b / σₖ)·vₖ."""
    U, s, V = factors
    x = [field.zero] * len(V[0])
    for k in kept:
        x = field.axpy(field.dot(U[k], b) / s[k], V[k], x)
    return x
