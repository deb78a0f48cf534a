"""What singular values measure: norms, and the classical cut-off for rank."""

from __future__ import annotations

from fractions import Fraction
from math import inf

from ..arithmetic import Arithmetic, Number, Rows, Vector
from ..arithmetic.exact import rational_root
from ..arithmetic.numbers import Exact, rational
from ..arithmetic.vectors import dot, transpose
from ..errors import InputError, IrrationalError, choose, quote
from ..linalg import svd
from .problem import Problem
from .scaling import headroom, restored

NORMS = ("fro", 1, 2, inf, "inf")


def decompose(A: Problem, vectors: bool = True) -> tuple[Rows, Vector, Rows]:
    """The columns of U, the singular values, and the columns of V."""
    arithmetic = A.arithmetic
    if arithmetic.exact:
        raise IrrationalError(
            "singular values are irrational in general, so use digits= for an SVD; "
            "pinv(), rank() and lstsq() are exact without one"
        )
    if not A.height or not A.width:
        return [], [], []
    factor = headroom(A.columns, arithmetic)
    columns = [restored(column, 1 / factor, arithmetic) for column in A.columns]
    U, s, V = (
        svd.svd(columns, arithmetic)
        if vectors
        else ([], svd.singular_values(columns, arithmetic), [])
    )
    return U, restored(s, factor, arithmetic), V


def count_above(s: Vector, rtol: Number) -> int:
    """How many singular values exceed `rtol` times the largest."""
    if rational(rtol) < 0:
        raise InputError(f"rtol must not be negative, but is {quote(rtol)}")
    return sum(rational(value) > rational(rtol) * rational(s[0]) for value in s)


def apply_inverse(U: Rows, s: Vector, V: Rows, rhs: Rows, arithmetic: Arithmetic) -> Rows:
    """VΣ⁻¹Uᵀb for each b."""
    along = [[arithmetic.dot(u, b) / value for u, value in zip(U, s)] for b in rhs]
    V_rows = transpose(V)
    return [restored([arithmetic.dot(row, y) for row in V_rows], 1, arithmetic) for y in along]


def norm_squared(A: Problem, kind: object) -> Exact:
    """The norm's square, as a fraction: it needs no root and cannot overflow."""
    choose("the kind of norm", kind, NORMS)
    lines = A.scaled_columns if kind == 1 else A.scaled_rows
    if kind not in ("fro", 2):
        return max((Fraction(sum(map(abs, v)), d) for v, d in lines), default=0) ** 2
    square = sum(Fraction(dot(v, v), d * d) for v, d in lines)
    if kind == "fro" or not square or 1 in (A.height, A.width):
        return square
    working = A.arithmetic.irrational
    unit = Fraction(2) ** ((square.numerator.bit_length() - square.denominator.bit_length()) // 2)
    rows = [[working.ratio(n * unit.denominator, d * unit.numerator) for n in v] for v, d in lines]
    return (unit * rational(svd.singular_values(rows, working)[0])) ** 2


def root_of(square: Exact, kind: object, arithmetic: Arithmetic) -> Number:
    """A norm from its square. In fractions it is exact if it is rational, and otherwise a float."""
    root = rational_root(square) if arithmetic.exact and kind != 2 else None
    return arithmetic.root(square) if root is None else arithmetic.nearest(root)
