"""Least squares: the x that minimises ‖Ax - b‖, and of several such the shortest.

A tall matrix goes to the normal equations AᵀAx = Aᵀb, formed exactly and solved by refinement. For
a wide one, the shortest x lies in the row space, so it is Aᵀy, where AAᵀy = b: the same kind of
system, and a smaller one. If its rows are dependent, b first gives way to its projection on the
column space, which has the same least-squares solutions and can be met.
"""

from __future__ import annotations

from ..arithmetic import Rows
from ..arithmetic.numbers import Exact
from ..arithmetic.scaled import Scaled, scaled
from .data_matrix import DataMatrix
from .normal.equations import NormalEquations
from .refinement import solutions

VERY_WIDE = 4  # columns to a row, from which AᵀA costs more than an exact projection of b


def solve(A: DataMatrix, rhs: Rows) -> tuple[Rows, int]:
    """A⁺b for each b, correctly rounded; and the rank."""
    sides = list(map(scaled, rhs))
    if A.is_wide and (reachable := _in_column_space(A, sides)):
        equations = A.T.equations
        found = solutions(equations.image(A.T.columns), reachable, A.arithmetic)
    else:
        equations = A.equations
        found = equations.solve(list(map(A.columns.moments, sides)))
    return list(map(A.arithmetic.vector, found)), equations.rank


def _in_column_space(A: DataMatrix, sides: list[Scaled]) -> list[Scaled] | None:
    """The projection of each b, exactly. None if that costs too much."""
    if A.T.equations.rank == A.height:
        return sides
    return A.T.equations.exact_minimum_norm(sides) if A.width > VERY_WIDE * A.height else None


def solve_ridge(A: DataMatrix, rhs: Rows, ridge: Exact) -> Rows:
    """Minimise ‖Ax - b‖² + ridge·‖x‖². The penalty adds to the diagonal of AᵀA, or of AAᵀ."""
    sides = list(map(scaled, rhs))
    if A.is_wide:
        equations = NormalEquations(A.T.columns.gram().shifted(ridge), A.arithmetic)
        found = solutions(equations.image(A.T.columns), sides, A.arithmetic)
    else:
        equations = NormalEquations(A.columns.gram().shifted(ridge), A.arithmetic)
        found = equations.solve(list(map(A.columns.moments, sides)))
    return list(map(A.arithmetic.vector, found))
