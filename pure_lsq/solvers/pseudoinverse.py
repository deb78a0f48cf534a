"""The Moore-Penrose pseudoinverse: the matrix A⁺ that takes each b to its least-squares solution.

Of several solutions A⁺b is the shortest. That is a linear map, so its columns are the solutions
for the columns of I, and the right-hand sides Aᵀb of their normal equations are the rows of A.

At full column rank this is A⁺ = (AᵀA)⁻¹Aᵀ, and only then. At any rank, A = BF, where B holds a
basis of the columns and F says how each column combines them. Then A⁺ = F⁺B⁺: B⁺ gives the basic
solution, and F⁺ the shortest one like it.
"""

from __future__ import annotations

from ..arithmetic import Rows
from ..arithmetic.vectors import transpose
from . import square
from .data_matrix import DataMatrix


def pseudoinverse(A: DataMatrix) -> Rows:
    """The columns of A⁺."""
    if not A.height or not A.width:
        return [[] for _ in range(A.height)]
    if A.height < A.width:
        return transpose(pseudoinverse(A.T))
    if A.height == A.width == A.equations.rank:  # then A⁺ = A⁻¹, which is far quicker
        return square.inverse(A)
    return list(map(A.arithmetic.vector, A.equations.solve(A.scaled_rows)))
