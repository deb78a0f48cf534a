"""What singular values measure: norms, and the classical cut-off for rank."""

from __future__ import annotations

from fractions import Fraction
from math import inf

from ..arithmetic import Arithmetic, Number, Rows, Vector
from ..arithmetic.exact import rational_root
from ..arithmetic.numbers import Exact, rational
from ..arithmetic.vectors import dot, transpose
from ..errors import IrrationalError, choose
from ..linalg import svd
from .problem import Problem
from .scaling import not_vanished, restored

NORMS = ("fro", 1, 2, inf, "inf")


def decompose(A: Problem) -> tuple[Rows, Vector, Rows]:
    """The columns of U, the singular values, and the columns of V."""
    return svd.svd(A.columns, A.arithmetic) if _has_spectrum(A) else ([], [], [])


def _has_spectrum(A: Problem) -> bool:
    if A.arithmetic.exact:
        raise IrrationalError(
            "singular values are irrational in general, so use digits= for an SVD or for rtol=; "
            "pinv(), rank() and lstsq() are exact without them"
        )
    return min(A.height, A.width) > 0


def rank_above(A: Problem, rtol: Exact) -> int:
    """How many singular values exceed `rtol` times the largest."""
    s = svd.singular_values(A.columns, A.arithmetic) if _has_spectrum(A) else []
    return _count_above(s, rtol)


def _count_above(s: Vector, rtol: Exact) -> int:
    return sum(rational(value) > rtol * rational(s[0]) for value in s)


def solve_truncated(A: Problem, rhs: Rows, rtol: Exact) -> tuple[Rows, int]:
    """Solutions that ignore the singular values up to `rtol` times the largest, and the rank."""

    def kept_and_solutions(columns: Rows, rhs: Rows, arithmetic: Arithmetic) -> Rows:
        U, s, V = svd.svd(columns, arithmetic)
        rank = _count_above(s, rtol)
        return [s[:rank], *apply_inverse(U[:rank], s[:rank], V[:rank], rhs, arithmetic)]

    rounded, zero = A.arithmetic.rounded, A.arithmetic.zero
    if _has_spectrum(A):
        kept, *found = A.arithmetic.unbounded(kept_and_solutions, A.columns, [*map(rounded, rhs)])
        if kept:
            return list(map(rounded, found)), len(kept)
    return [[zero] * A.width for _ in rhs], 0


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
    return (
        not_vanished(arithmetic.root(square), square) if root is None else arithmetic.nearest(root)
    )
