"""Norms, held as exact squares: those need no root, and cannot overflow."""

from __future__ import annotations

from fractions import Fraction
from itertools import chain
from math import inf

from ..arithmetic import EXACT, Arithmetic, Number
from ..arithmetic.exact import rational_root
from ..arithmetic.numbers import Exact, rational
from ..arithmetic.precision import ladder
from ..arithmetic.scaled import Scaled, scaled
from ..arithmetic.vectors import transpose
from ..errors import RangeError
from ..rounded.bidiagonal import largest_singular_value
from .data_matrix import DataMatrix
from .pseudoinverse import pseudoinverse
from .square import inverse
from .subspaces import rank

NORMS = ("fro", 1, 2, inf, "inf")


def norm(A: DataMatrix, kind: object) -> Number:
    arithmetic = A.arithmetic
    if kind == "fro" and not arithmetic.exact:
        entries = arithmetic.rounded([list(chain(*A.rows))])[0]
        return arithmetic.rounded([[arithmetic.norm(entries)]])[0][0]
    return root_of(norm_squared(A, kind), kind, arithmetic)


def norm_squared(A: DataMatrix, kind: object) -> Exact:
    if kind == 2 and min(A.height, A.width) > 1 and any(map(any, A.rows)):
        field = next(ladder(A.arithmetic.irrational, A.rows))
        with field.active():
            return Fraction(rational(largest_singular_value(field.rounded(A.rows), field))) ** 2
    lines = list(map(scaled, zip(*A.rows))) if kind == 1 else A.scaled_rows
    if kind in ("fro", 2):
        return sum(map(Scaled.square, lines))
    return max([Fraction(sum(map(abs, v)), d) for v, d in lines], default=0) ** 2


def root_of(square: Exact, kind: object, arithmetic: Arithmetic) -> Number:
    """A norm from its square. In fractions it is exact if it is rational, and otherwise a float."""
    if arithmetic.exact and kind != 2 and (root := rational_root(square)) is not None:
        return arithmetic.nearest(root)
    if not (nearest := arithmetic.root(square)) and square:  # a norm of 0 would be false
        raise RangeError
    return nearest


def condition_number(A: DataMatrix, kind: object) -> Number:
    """‖A‖·‖A⁺‖"""
    arithmetic = A.arithmetic
    if rank(A) < min(A.height, A.width):
        return arithmetic.irrational.one * inf
    invert = inverse if A.height == A.width else pseudoinverse
    try:
        columns = invert(A)
    except RangeError:  # of a tiny matrix; the product may still fit
        columns = invert(DataMatrix(A.rows, A.width, EXACT))
    X = DataMatrix(transpose(columns), A.height, arithmetic)
    return root_of(norm_squared(A, kind) * norm_squared(X, kind), kind, arithmetic)
