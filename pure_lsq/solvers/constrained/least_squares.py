"""Least squares with equations Cx = d and bounds on x, at any rank.

‖Ax - b‖² is the quadratic xᵀGx - 2c·x plus a constant, so first find a minimum of that. If the
columns are dependent there may be others. They all have the same Ax, which is one more set of
equations, and the shortest of them is the minimum of a second quadratic, xᵀx.
"""

from __future__ import annotations

from fractions import Fraction

from ...arithmetic import Rows, Vector
from ...arithmetic.numbers import Exact
from ...arithmetic.packing import product
from ...arithmetic.scaled import IntRows, Scaled, common_scale, scaled
from ...arithmetic.vectors import block, dot, identity, pick, transpose
from ...exact.dispatch import pivots_modulo_prime
from ..data_matrix import DataMatrix
from .active_set import Box
from .feasibility import independent_equations, made_feasible
from .quadratic import Quadratic, products
from .warm_start import warm_start


def solve(A: DataMatrix, rhs: Rows, ridge: Exact, equations: Rows, box: Box) -> Rows:
    """For each b, the shortest x that minimises ‖Ax - b‖² + ridge·‖x‖² within the constraints.

    The equations are the rows of C, each with its entry of d at its end.
    """
    equations = independent_equations(equations, A)
    rows = [scaled(row).ints for row in equations]
    C, d = [row[:-1] for row in rows], [Fraction(row[-1]) for row in rows]
    G, moments, fixing = _loss(A, rhs, ridge)
    found = []
    for c in moments:
        problem = Quadratic(G, c, C, d, box)
        if (stop := problem.minimum_from(warm_start(problem))).pull is None:
            problem, start = made_feasible(problem, equations, A)
            stop = problem.minimum(start)
        x, pull = stop
        if len(fixing) < A.width:
            x = _minimum_norm(x, pull or [], problem, fixing)
        found.append(A.arithmetic.vector(scaled(x)))
    return found


def _minimum_norm(x: Vector, pull: Vector, problem: Quadratic, fixing: IntRows) -> Vector:
    """An entry that is pulled against its bound stays there in every minimum."""
    box = Box(*([v if force else b for v, force, b in zip(x, pull, side)] for side in problem.box))
    C = fixing + problem.C
    length = Quadratic(identity(len(x)), [Fraction(0)] * len(x), C, products(C, x), box)
    stop = length.minimum_from(warm_start(length))  # which may be unable to reach the equations
    return (length.minimum(x) if stop.pull is None else stop).x


def _loss(A: DataMatrix, rhs: Rows, ridge: Exact) -> tuple[IntRows, list[list[Fraction]], IntRows]:
    """G, the c of each b, and independent rows whose products with x determine the loss."""
    shifted = A.columns.gram().shifted(ridge)
    G, moments = shifted.dense(), [A.columns.moments(scaled(b)).fractions() for b in rhs]
    moments = [[value * shifted.denominator for value in c] for c in moments]
    basis = list(range(A.width)) if ridge else A.equations.basis
    if (
        len(basis) in (0, A.width)
        or not A.is_noisy
        or len(pivots_modulo_prime(G).pivots) <= len(basis)
    ):
        return G, moments, pick(G, basis)
    # Some columns depend on the basis B only to within noise, which x must not exploit. Put BF in
    # the place of A.
    columns = dict(zip(basis, (Scaled(unit, 1) for unit in identity(len(basis)))))
    for k, v in A.equations.relations.items():
        columns[k] = Scaled([-v.get(j, 0) for j in basis], v[k])
    Ft, scale = common_scale([columns[j] for j in range(A.width)])
    F = transpose(Ft)
    moments = [[scale * dot(column, pick(c, basis)) for column in Ft] for c in moments]
    return product(Ft, product(block(G, basis), F)), moments, F
