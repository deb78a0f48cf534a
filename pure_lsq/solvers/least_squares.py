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
from .normal.minimum_norm import Given, Image
from .refinement import solutions

VERY_WIDE = 4  # columns to a row, from which AᵀA costs more than an exact projection of b


def solve(A: DataMatrix, rhs: Rows) -> tuple[Rows, int]:
    """A⁺b for each b, correctly rounded; and the rank."""
    sides = list(map(scaled, rhs))
    if not A.is_wide or not (reachable := _in_column_space(A, sides)):
        equations = A.equations  # AᵀAx = Aᵀb
        found = equations.solve(list(map(A.columns.moments, sides)))
    else:
        equations = A.T.equations  # AAᵀy = b, and x = Aᵀy
        found = solutions(Image(A.T.columns, equations.basic), reachable, A.arithmetic)
    return list(map(A.arithmetic.vector, found)), equations.rank


def _in_column_space(A: DataMatrix, sides: list[Scaled]) -> list[Scaled] | None:
    """The projection of each b, exactly. None if that costs too much."""
    rows = A.T.equations
    if rows.rank == A.height:
        return sides
    return rows.shortest(Given()).exactly(sides) if A.width > VERY_WIDE * A.height else None


def solve_ridge(A: DataMatrix, rhs: Rows, ridge: Exact) -> Rows:
    """Minimise ‖Ax - b‖² + ridge·‖x‖². The penalty adds to the diagonal of AᵀA, or of AAᵀ."""
    sides = list(map(scaled, rhs))
    if not A.is_wide:
        equations = NormalEquations(A.columns.gram().shifted(ridge), A.arithmetic)
        found = equations.solve(list(map(A.columns.moments, sides)))
    else:
        equations = NormalEquations(A.T.columns.gram().shifted(ridge), A.arithmetic)
        found = solutions(Image(A.T.columns, equations.basic), sides, A.arithmetic)
    return list(map(A.arithmetic.vector, found))
