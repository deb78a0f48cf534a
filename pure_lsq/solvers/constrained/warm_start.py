"""A guess at a quadratic's active set, in rounded numbers, which exact ones then only confirm.

The equations become a heavy penalty, and a light ridge makes the minimum unique. What is left has
only bounds, and Cholesky solves for any set of free entries. A poor guess costs only time.
"""

from __future__ import annotations

from contextlib import suppress
from fractions import Fraction
from functools import partial
from math import inf
from operator import truediv

from ...arithmetic import FLOAT, Arithmetic, Rows, Vector
from ...arithmetic.decimals import decimals
from ...arithmetic.numbers import rational
from ...arithmetic.precision import in_range
from ...arithmetic.vectors import block, pick, scatter, transpose
from ...errors import SingularError
from ...rounded.cholesky import cholesky
from ...rounded.triangular import back_substitute, forward_substitute
from .active_set import Box, search
from .quadratic import Quadratic

_PENALTY_DIGITS = 14  # by which the equations outweigh the loss
_RIDGE_DIGITS = 10  # by which the loss outweighs the length of x


def warm_start(problem: Quadratic) -> Vector:
    """A point of the box, in fractions."""
    box, units = problem.box, [1 << row[j].bit_length() // 2 for j, row in enumerate(problem.G)]
    bounds = [b * unit for side in box for b, unit in zip(side, units) if -inf < b < inf]
    if bounds:
        # Floats have too few digits to hold a penalty and a ridge at once.
        floats_do = not problem.C and in_range([[*bounds, *map(truediv, problem.c, units)]])
        field = FLOAT if floats_do else decimals(_PENALTY_DIGITS + _RIDGE_DIGITS + 10)
        with field.active(), suppress(SingularError):
            return box.nearest(_guess_in(field, problem, units))
    return box.nearest([Fraction(0)] * len(problem.c))


def _guess_in(field: Arithmetic, problem: Quadratic, units: list[int]) -> Vector:
    low, high = (
        [field.nearest(b * unit) if -inf < b < inf else b for b, unit in zip(side, units)]
        for side in problem.box
    )
    (y,) = field.rounded([_minimum(*_penalised(problem, units, field), Box(low, high), field)])
    exact = [Fraction(rational(value), unit) for value, unit in zip(y, units)]
    return [-inf if v == a else inf if v == b else x for x, v, a, b in zip(exact, y, low, high)]


def _penalised(problem: Quadratic, units: list[int], field: Arithmetic) -> tuple[Rows, Vector]:
    """The quadratic's two parts, in units that bring the diagonal of G near 1."""
    H = [[field.ratio(g, u * v) for g, v in zip(row, units)] for row, u in zip(problem.G, units)]
    h = [field.nearest(c / unit) for c, unit in zip(problem.c, units)]
    for row, side in zip(problem.C, problem.d):
        a = list(map(field.ratio, row, units))
        weight = 10**_PENALTY_DIGITS / (field.dot(a, a) or field.one)
        H = [field.axpy(weight * entry, a, old) for entry, old in zip(a, H)]
        h = field.axpy(weight * field.nearest(side), a, h)
    for j, own in enumerate(H):
        own[j] += field.ratio(1, 10**_RIDGE_DIGITS)
    return H, h


def _minimum(H: Rows, h: Vector, box: Box, field: Arithmetic) -> Vector:
    """First hold all that overshoot at once, until none does, which comes close in a few solves."""
    solve = partial(_solve_face, H, h, field)
    x, free = box.nearest([field.zero] * len(h)), list(range(len(h)))
    while True:
        x = box.nearest(field.axpy(field.one, solve(x, free)[0], x))
        if (inside := box.inside(x)) == free:
            return search(solve, box, x, 5 * len(h)).x
        free = inside


def _solve_face(
    H: Rows, h: Vector, field: Arithmetic, x: Vector, free: list[int]
) -> tuple[Vector, Vector]:
    downhill = [field.minus_dot(side, row, x) for side, row in zip(h, H)]
    L = cholesky(block(H, free), field)
    p = back_substitute(transpose(L), forward_substitute(L, pick(downhill, free), field), field)
    pull = [field.minus_dot(g, pick(row, free), p) for g, row in zip(downhill, H)]
    return scatter(p, free, len(x), field.zero), pull
