"""The rank rule: a column is dependent when the others give it to within the rounding of entries.

Let L and U factor the block of pivots found so far. In each remaining place elimination leaves
s = a - l·u, the part of a that they fail to explain; l and u are its row of L and column of U.
In rounded numbers s is rarely zero, so the question is whether it is *noise*. If every entry of A
moves by a fraction ε of its own size, s moves by at most

    ε · (|l| + |y||L|) · (|u| + |U||x|),    where  yL = l  and  Ux = u.

An s below that bound could be made zero by rounding, and counts as zero. Rescaling a row or a
column rescales s and its bound alike, so units never decide the rank.

That test costs several eliminations. Most matrices are far from singular, and a `trial` shows
it with one extra solve.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from fractions import Fraction
from functools import partial
from itertools import chain
from operator import mul

from ..arithmetic import FLOAT, Arithmetic, Number, Rows
from ..arithmetic.vectors import pick, transpose
from ..errors import RangeError
from .elimination import eliminate
from .trial import lu_trial
from .triangular import upper

EVENING_ROUNDS = 40


def independent_columns(A: Rows, arithmetic: Arithmetic) -> list[int]:
    """A largest set of independent columns, chosen to be far from dependent."""
    if not A or not A[0]:
        return []
    if clear := _at_a_glance(A, arithmetic):
        return sorted(clear)
    (found,) = arithmetic.workspace().unbounded(partial(_search, arithmetic.tolerance), A)
    return sorted(map(int, found))


def _at_a_glance(A: Rows, arithmetic: Arithmetic) -> list[int] | None:
    """Full rank, shown cheaply: by a sample of a tall matrix's rows, and in floats.

    Columns that are far from dependent stay so with more rows, and at any higher precision.
    """
    step = max(1, len(A) // (2 * len(A[0])))
    if step == 1 and not arithmetic.digits:
        return None
    sample = [list(map(float, row)) for row in A[::step]]
    in_range = FLOAT.is_moderate(sample) and FLOAT.is_moderate(zip(*sample))
    return _if_reliable(sample, FLOAT) if in_range else None


def _if_reliable(A: Rows, arithmetic: Arithmetic) -> list[int] | None:
    """The pivot columns, if plain elimination shows that the rank is full."""
    wide = len(A) < len(A[0])
    tall = transpose(A) if wide else A
    factors = eliminate(tall, arithmetic)
    if not lu_trial(tall, factors).slack():
        return None
    return factors.order[: len(A)] if wide else factors.pivots


def _search(tolerance: Fraction, A: Rows, arithmetic: Arithmetic) -> Rows:
    B = balance(A, arithmetic)
    if clear := _if_reliable(B, arithmetic):
        return [clear]
    _require_range(chain(*A), arithmetic)
    return [_complete_pivoting(_evened(B, arithmetic), arithmetic.nearest(tolerance), arithmetic)]


def _require_range(factors: Iterable[Number], arithmetic: Arithmetic) -> None:
    """A product that underflowed would pass for a dependency. `unbounded` then starts again."""
    if not arithmetic.is_moderate(zip(factors)):
        raise RangeError


def leftmost_columns(A: Rows, rank: int, arithmetic: Arithmetic) -> list[int]:
    """The columns at which the rank grows, from left to right, found by bisection."""

    def between(start: int, stop: int, before: int, after: int) -> list[int]:
        gain = after - before
        if gain in (0, stop - start):
            return list(range(start, start + gain))
        middle = start + gain if start == 0 and gain == rank > 1 else (start + stop) // 2
        found = len(independent_columns([row[:middle] for row in A], arithmetic))
        found = min(max(found, before, after - (stop - middle)), after, before + middle - start)
        return between(start, middle, before, found) + between(middle, stop, found, after)

    return between(0, len(A[0]) if A else 0, 0, rank)


def balance(A: Rows, arithmetic: Arithmetic) -> Rows:
    """A with its columns, then its rows, rescaled to sizes near 1, without rounding."""
    for _ in range(2):
        A = [arithmetic.normalised(line)[0] for line in zip(*A)]
    return A


def _evened(A: Rows, arithmetic: Arithmetic) -> Rows:
    """A rescaled so that its rows have equal sums of sizes, and so have its columns (Sinkhorn).

    One small entry in a huge row misleads `balance`, and poor pivots then inflate the noise bound.
    """
    rows = [list(map(abs, row)) for row in A]
    columns, one = transpose(rows), arithmetic.one
    c = [one] * len(columns)
    for _ in range(EVENING_ROUNDS):
        r = [one / (arithmetic.dot(row, c) or one) for row in rows]
        shares = [old * arithmetic.dot(column, r) for old, column in zip(c, columns)]
        c = [old / (share or one) for old, share in zip(c, shares)]
        if 4 * max(shares) <= 5 * min(filter(None, shares), default=one):
            break
    if max(c) <= 16 * min(c):  # it was even enough
        return A
    units = list(map(arithmetic.unit, c))
    return [arithmetic.normalised(list(map(mul, row, units)))[0] for row in A]


def _complete_pivoting(A: Rows, tolerance: Number, arithmetic: Arithmetic) -> list[int]:
    """Eliminate on the largest remaining entry, until only noise is left. Give the columns used."""
    S, columns = [list(row) for row in A], list(range(len(A[0])))
    left: Rows = [[] for _ in S]  # l, for each remaining row
    top: Rows = [[] for _ in columns]  # u, for each remaining column
    L: Rows = []
    U_columns: Rows = []
    used = []

    def clear_noise(rows: Sequence[int], places: Sequence[int]) -> None:
        ls = _amplified(L, pick(left, rows), arithmetic)
        us = _amplified(U_columns, pick(top, places), arithmetic)
        for i, l_bound in zip(rows, ls):
            for j, u_bound in zip(places, us):
                if S[i][j] and not abs(S[i][j]) > tolerance * arithmetic.dot(l_bound, u_bound):
                    S[i][j] = arithmetic.zero

    while S and columns:
        peaks = [max(map(abs, row)) for row in S]
        i = peaks.index(max(peaks))
        if not peaks[i]:
            break
        j = list(map(abs, S[i])).index(peaks[i])
        clear_noise([i], [j])
        if not S[i][j]:  # where the largest is noise, the rest are likely to be
            clear_noise(range(len(S)), range(len(columns)))
            continue
        pivot_row = S.pop(i)
        pivot = pivot_row.pop(j)
        L.append([*left.pop(i), arithmetic.one])
        U_columns.append([*top.pop(j), pivot])
        used.append(columns.pop(j))
        for u, value in zip(top, pivot_row):
            u.append(value)
        for k, row in enumerate(S):
            left[k].append(row.pop(j) / pivot)
            if left[k][-1]:
                S[k] = arithmetic.minus_multiple(row, left[k][-1], pivot_row)
        _require_range(pivot_row + [multipliers[-1] for multipliers in left], arithmetic)
    return used


def _amplified(columns: Rows, vectors: Rows, arithmetic: Arithmetic) -> Rows:
    """|v| + |T||T⁻¹v| for each v, where the upper triangular T has these columns."""
    T = transpose(c + [arithmetic.zero] * (len(columns) - len(c)) for c in columns)
    triangle, sizes = upper(T), [list(map(abs, row)) for row in T]
    bounds = []
    for v in vectors:
        x = list(map(abs, triangle.solve(v, arithmetic)))
        bounds.append([abs(entry) + arithmetic.dot(row, x) for entry, row in zip(v, sizes)])
    return bounds
