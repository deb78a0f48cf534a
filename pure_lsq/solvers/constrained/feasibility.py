"""Whether any x meets the constraints, to within what is known of their entries.

The equations Cx = d can be met within the bounds just if the least ‖Cx - d‖ there is 0. But ten
floats of 0.1 add up to a little over 1. So equations that cannot be met get a *slack*, Cx + s = d,
which may be as large as the rounding of their terms (Oettli and Prager).
"""

from __future__ import annotations

from fractions import Fraction
from math import prod

from ...arithmetic import Rows, Vector
from ...arithmetic.packing import gram
from ...arithmetic.scaled import scaled
from ...arithmetic.vectors import dot, identity, pick, transpose
from ...errors import InputError
from ..data_matrix import DataMatrix
from ..noise import SLACK_BITS, known_bits
from .active_set import Box
from .quadratic import Quadratic, products
from .warm_start import warm_start


def independent_equations(equations: Rows, A: DataMatrix) -> Rows:
    """Without those that the others give to within noise. One that contradicts them is refused."""
    if not equations:
        return []
    left = DataMatrix([row[:-1] for row in equations], A.width, A.arithmetic).T.equations
    for k in left.relations:
        rows = pick(equations, [*left.basis, k])
        if DataMatrix(rows, A.width + 1, A.arithmetic).T.equations.rank > left.rank:
            others = sorted(left.relations[k].keys() - {k})
            cause = f"contradicts row{'s' * (len(others) > 1)} {', '.join(map(str, others))}"
            raise InputError(
                f"the constraints are infeasible: row {k} of equal= "
                + (cause if others else "sets 0 equal to another number")
            )
    return pick(equations, left.basis)


def made_feasible(problem: Quadratic, equations: Rows, A: DataMatrix) -> tuple[Quadratic, Vector]:
    """The problem with the least slack that it needs, mostly none, and an x that meets it."""
    x = _nearest_to_equations(problem)
    if products(problem.C, x) != problem.d:
        margins = [_rounding(row, x, problem.box, A) for row in equations]
        x = _least_slack(problem, margins)
    return problem._replace(d=products(problem.C, x)), x


def _nearest_to_equations(problem: Quadratic) -> Vector:
    """The minimum of ‖Cx - d‖ within the bounds."""
    columns = transpose(problem.C) or [[]] * len(problem.c)
    moments = [dot(column, problem.d) for column in columns]
    distance = Quadratic(gram(columns), moments, [], [], problem.box)
    return distance.minimum(warm_start(distance)).x


def _rounding(equation: Vector, x: Vector, box: Box, A: DataMatrix) -> Fraction:
    """How far its two sides may differ at x, once it is scaled to whole numbers."""
    *row, side = equation
    free = box.inside(x)
    terms = [[a, x[j]] for j, a in enumerate(row)] + [[side]]
    margin = Fraction(0)
    for j, factors in enumerate(terms):
        data = factors[:1] if j in free else factors  # a held entry is its bound
        if A.is_noisy and (bits := known_bits(data, A.arithmetic)):
            margin += abs(prod(map(Fraction, factors))) / 2 ** (bits - SLACK_BITS)
    return margin * scaled(equation).denominator


def _least_slack(problem: Quadratic, margins: list[Fraction]) -> Vector:
    """The x that minimises sᵀs, with Cx + s = d and each s within its margin."""
    n, count = len(problem.c), len(margins)
    G = [[0] * (n + count)] * n + identity(n + count)[n:]
    C = [row + unit for row, unit in zip(problem.C, identity(count))]
    box = Box(problem.box.low + [-margin for margin in margins], problem.box.high + margins)
    relaxed = Quadratic(G, [Fraction(0)] * len(G), C, problem.d, box)
    start = _nearest_to_equations(relaxed)
    if products(C, start) != problem.d:
        raise InputError("the constraints are infeasible: no x within bounds= satisfies equal=")
    return relaxed.minimum(start).x[:n]
