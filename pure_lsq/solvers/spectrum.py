"""What singular values measure: norms, and the classical cut-off for rank."""

from __future__ import annotations

from collections.abc import Callable
from fractions import Fraction
from itertools import chain
from math import inf

from ..arithmetic import Arithmetic, Number, Rows, Vector
from ..arithmetic.exact import rational_root
from ..arithmetic.numbers import Exact, rational, times_power_of_two
from ..arithmetic.packing import bit_size
from ..arithmetic.scaled import Scaled, scaled
from ..arithmetic.vectors import dot, transpose
from ..errors import IrrationalError, choose
from ..linalg import svd
from ..linalg.bidiagonal import largest_singular_value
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
    return (
        _count_above(svd.singular_values(A.columns, A.arithmetic), rtol) if _has_spectrum(A) else 0
    )


def _count_above(s: Scaled, rtol: Exact) -> int:
    return sum(value > rtol * s.ints[0] for value in s.ints)


def solve_truncated(A: Problem, rhs: Rows, rtol: Exact) -> tuple[Rows, int]:
    """Solutions that ignore the singular values up to `rtol` times the largest, and the rank."""

    def kept_and_solutions(columns: Rows, rhs: Rows, arithmetic: Arithmetic) -> Rows:
        U, s, V = svd.decompose(columns, arithmetic)
        rank = _count_above(scaled(s), rtol)
        return [s[:rank], *map(solver(U[:rank], s[:rank], V[:rank], arithmetic), rhs)]

    arithmetic = A.arithmetic
    if _has_spectrum(A):
        run = arithmetic.workspace().unbounded
        kept, *found = run(kept_and_solutions, A.columns, arithmetic.rounded(rhs))
        if kept:
            return arithmetic.rounded(found), len(kept)
    return [[arithmetic.zero] * A.width for _ in rhs], 0


def solver(U: Rows, s: Vector, V: Rows, arithmetic: Arithmetic) -> Callable[[Vector], Vector]:
    """The map from b to VΣ⁻¹Uᵀb."""
    dot, V_rows = arithmetic.dot, transpose(V)

    def solve(b: Vector) -> Vector:
        along = [dot(u, b) / value for u, value in zip(U, s)]
        return restored([dot(row, along) for row in V_rows], 1, arithmetic)

    return solve


def norm(A: Problem, kind: object) -> Number:
    choose("the kind of norm", kind, NORMS)
    arithmetic = A.arithmetic
    if kind == "fro" and not arithmetic.exact:
        return restored([arithmetic.norm(list(chain(*A.rows)))], 1, arithmetic)[0]
    return root_of(norm_squared(A, kind), kind, arithmetic)


def norm_squared(A: Problem, kind: object) -> Exact:
    """The norm's square, as a fraction: it needs no root and cannot overflow."""
    lines = A.scaled_columns if kind == 1 else A.scaled_rows
    if kind not in ("fro", 2):
        return max([Fraction(sum(map(abs, v)), d) for v, d in lines], default=0) ** 2
    if kind == "fro" or 1 in (A.height, A.width) or not any(map(any, A.given)):
        return sum(Fraction(dot(v, v), d * d) for v, d in lines)
    exponent = max(bit_size([v]) - d.bit_length() for v, d in lines if any(v))
    up, down = times_power_of_two(1, 1, -exponent)
    workspace = A.arithmetic.irrational.workspace()
    with workspace.active():
        near_one = [[workspace.ratio(n * up, d * down) for n in v] for v, d in lines]
        top, bottom = rational(largest_singular_value(near_one, workspace)).as_integer_ratio()
    return Fraction(top * down, bottom * up) ** 2


def root_of(square: Exact, kind: object, arithmetic: Arithmetic) -> Number:
    """A norm from its square. In fractions it is exact if it is rational, and otherwise a float."""
    root = rational_root(square) if arithmetic.exact and kind != 2 else None
    return (
        not_vanished(arithmetic.root(square), square) if root is None else arithmetic.nearest(root)
    )
