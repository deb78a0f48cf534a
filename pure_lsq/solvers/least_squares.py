"""Least squares: the x that minimises ‖Ax - b‖, and of several such the shortest.

A tall matrix goes to the normal equations AᵀAx = Aᵀb, formed exactly and solved by refinement. A
wide matrix with independent rows can meet Ax = b. The shortest such x lies in the row space, so it
is Aᵀy, where AAᵀy = b: the same kind of system, and a smaller one.
"""

from __future__ import annotations

from collections.abc import Sequence
from operator import sub

from ..arithmetic import Rows
from ..arithmetic.numbers import Exact
from ..arithmetic.scaled import Scaled, common_scale, scaled
from .normal_equations import NormalEquations
from .operand import Operand
from .refinement import solutions


def solve(A: Operand, rhs: Rows) -> tuple[Rows, int]:
    """A⁺b for each b, correctly rounded; and the rank."""
    if A.is_wide and A.T.equations.rank == A.height:
        return _by_rows(A, rhs, A.T.equations), A.height
    return _by_columns(A, rhs, A.equations), A.equations.rank


def solve_ridge(A: Operand, rhs: Rows, ridge: Exact) -> Rows:
    """Minimise ‖Ax - b‖² + ridge·‖x‖². The penalty adds to the diagonal of AᵀA, or of AAᵀ."""
    lines, solve_with = (A.T.columns, _by_rows) if A.is_wide else (A.columns, _by_columns)
    return solve_with(A, rhs, NormalEquations(lines.gram().shifted(ridge), A.arithmetic))


def _by_columns(A: Operand, rhs: Rows, equations: NormalEquations) -> Rows:
    """AᵀAx = Aᵀb"""
    found = equations.solve([A.columns.moments(scaled(b)) for b in rhs])
    return list(map(A.arithmetic.vector, found))


def _by_rows(A: Operand, rhs: Rows, equations: NormalEquations) -> Rows:
    """x = Aᵀy, where AAᵀy = b"""
    found = solutions(equations.image(A.T.columns), list(map(scaled, rhs)), A.arithmetic)
    return list(map(A.arithmetic.vector, found))


def residuals(A: Operand, x: Sequence[Exact], b: Sequence[Exact]) -> Scaled:
    """b - Ax, exactly."""
    ints, d = scaled(x)
    (target, fitted), denominator = common_scale([scaled(b), A.columns.times(ints).divided_by(d)])
    return Scaled(list(map(sub, target, fitted)), denominator)
