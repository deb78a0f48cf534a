"""Least squares with equations Cx = d and bounds on x, at any rank.

‖Ax - b‖² is the quadratic xᵀGx - 2c·x plus a constant, so first find a minimum of that. If the
columns are dependent there may be others. They all have the same Ax, which is one more set of
equations, and the shortest of them is the minimum of a second quadratic, xᵀx.
"""

from __future__ import annotations

from fractions import Fraction

from ..arithmetic import Rows, Vector
from ..arithmetic.numbers import Exact
from ..arithmetic.packing import gram, product
from ..arithmetic.scaled import IntRows, Scaled, common_scale, scaled
from ..arithmetic.vectors import block, dot, identity, pick, transpose
from ..errors import ConvergenceError, InputError
from ..exact.dispatch import pivots_modulo_prime
from .active_guess import guess
from .active_set import Box, Stop
from .operand import Operand
from .quadratic import Quadratic


def solve(A: Operand, rhs: Rows, ridge: Exact, equations: Rows, box: Box) -> Rows:
    """For each b, the shortest x that minimises ‖Ax - b‖² + ridge·‖x‖² within the constraints.

    The equations are the rows of C, each with its entry of d at its end.
    """
    rows = [scaled(row).ints for row in _independent(equations, A)]
    C, d = [row[:-1] for row in rows], [Fraction(row[-1]) for row in rows]
    G, moments, fixing = _loss(A, rhs, ridge)
    found = []
    for c in moments:
        problem = Quadratic(G, c, C, d, box)
        x, pull = _minimum(problem, None)
        if len(fixing) < A.width:
            x = _shortest_like(x, pull or [], problem, fixing)
        found.append(A.arithmetic.vector(scaled(x)))
    return found


def _minimum(problem: Quadratic, feasible: Vector | None) -> Stop:
    """From the guess; or, if that cannot reach the equations, from a point that meets them."""
    stop = problem.minimum_from(guess(problem))
    if stop.pull is None:
        stop = problem.minimum_from(feasible or _feasible_point(problem))
    if stop.pull is None:
        raise ConvergenceError("the search for the active bounds did not settle", stop.x)
    return stop


def _feasible_point(problem: Quadratic) -> Vector:
    """The minimum of ‖Cx - d‖ within the bounds, which must be 0."""
    C, d, columns = problem.C, problem.d, transpose(problem.C)
    moments = [dot(column, d) for column in columns]
    x, _ = _minimum(Quadratic(gram(columns), moments, [], [], problem.box), guess(problem))
    if any(sum(a * value for a, value in zip(row, x)) != side for row, side in zip(C, d)):
        raise InputError("the constraints are infeasible: no x within bounds= satisfies equal=")
    return x


def _shortest_like(x: Vector, pull: Vector, problem: Quadratic, fixing: IntRows) -> Vector:
    """An entry that is pulled against its bound stays there in every minimum."""
    box = Box(*([v if force else b for v, force, b in zip(x, pull, side)] for side in problem.box))
    ints, denominator = scaled(x)
    C = fixing + problem.C
    d = [Fraction(dot(row, ints), denominator) for row in C]
    return _minimum(Quadratic(identity(len(x)), [Fraction(0)] * len(x), C, d, box), x).x


def _loss(A: Operand, rhs: Rows, ridge: Exact) -> tuple[IntRows, list[list[Fraction]], IntRows]:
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


def _independent(equations: Rows, A: Operand) -> Rows:
    """Without those that the others give to within noise. One that contradicts them is refused."""
    if not equations:
        return []
    left = Operand([row[:-1] for row in equations], A.width, A.arithmetic).T.equations
    for k in left.relations:
        rows = pick(equations, [*left.basis, k])
        if Operand(rows, A.width + 1, A.arithmetic).T.equations.rank > left.rank:
            others = sorted(left.relations[k].keys() - {k})
            cause = f"contradicts row{'s' * (len(others) > 1)} {', '.join(map(str, others))}"
            raise InputError(
                f"the constraints are infeasible: row {k} of equal= "
                + (cause if others else "sets 0 equal to another number")
            )
    return pick(equations, left.basis)
