"""Columns that may be rounding noise, or may be data in tiny units.

A column of 1e-16s beside columns of 1s is what sin(πk) leaves, and is also a fair column of
lengths in metres. Nothing in the matrix tells which. Kept, noise gets a huge coefficient; dropped,
data is lost. So the user is asked, once, before any solver starts.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import partial
from itertools import starmap
from math import hypot, log10

from ..arithmetic import FLOAT, Rows, Vector
from ..arithmetic.numbers import magnitude
from ..arithmetic.scaled import scaled
from ..arithmetic.vectors import others, pick
from ..errors import InputError
from .data_matrix import DataMatrix

Solver = Callable[[DataMatrix, Vector], Vector]

_LOWEST, _HIGHEST = 1e-18, 1e-13  # of another column's length: the level of its rounding errors
_GAP = 1e-9  # of every other column's length; sizes that descend by degrees are units
_SHORT = 10  # digits, up to which a number looks typed and not computed
_CHANCE = 1e-6  # that noise would explain as much of b


def screened(
    A: DataMatrix, rtol: object, rhs: Rows | None = None, iterate: Solver | None = None
) -> DataMatrix:
    """The matrix, once past this check. `rtol=0` skips it, and takes every entry as exact.

    A method that factors nothing passes itself as `iterate`, and is then the only solver used.
    """
    if rtol is not None:
        return DataMatrix(A.given, A.width, A.arithmetic, is_noisy=False)
    if A.arithmetic is FLOAT and (suspects := _suspects(A.columns.entries)):
        _refuse(A, suspects, rhs, iterate)
    return A


def _refuse(A: DataMatrix, suspects: list[int], rhs: Rows | None, iterate: Solver | None) -> None:
    """Unless they add nothing to the rank, or every b plainly depends on them."""
    rest = others(suspects, A.width)
    basis = list(range(A.width)) if iterate else A.equations.basis
    if set(basis) <= set(rest):
        return
    if rhs and all(_is_needed(partial(_rss, A, iterate, b), rest, basis, b) for b in rhs):
        return
    raise InputError(
        f"column {suspects[0]} is as small as the rounding errors of the others, so it may be "
        "noise or data in tiny units; rtol=1e-12 drops it, and rtol=0 keeps it"
    )


def _suspects(columns: Sequence[Vector]) -> list[int]:
    """The columns below the first wide gap in the lengths, if they look like rounding errors."""
    lengths = list(starmap(hypot, columns))
    ascending = sorted(filter(None, lengths))
    gaps = (k for k in range(1, len(ascending)) if ascending[k - 1] <= _GAP * ascending[k])
    if (k := next(gaps, None)) is None:
        return []
    level = ascending[k - 1]
    small = [j for j, length in enumerate(lengths) if 0 < length <= level]
    is_at_rounding = any(_LOWEST * other <= level <= _HIGHEST * other for other in ascending[k:])
    return small if is_at_rounding and all(_is_computed(columns[j]) for j in small) else []


def _is_computed(column: Vector) -> bool:
    floats = (x for x in column if isinstance(x, float) and not x.is_integer())
    return any(float(f"{x:.{_SHORT}g}") != x for x in floats)


def _is_needed(
    rss: Callable[[list[int]], Fraction], rest: list[int], basis: list[int], b: Vector
) -> bool:
    """A column of noise leaves a share s of the squared residual with a chance near s^(rows/2)."""
    spare_rows, without = len(b) - len(basis), rss(rest)
    if spare_rows <= 0 or without <= scaled(b).square() * Fraction(_HIGHEST) ** 2:
        return False
    left = rss(basis)
    return left <= 0 or magnitude(left / without) * spare_rows / 2 < log10(_CHANCE)


def _rss(A: DataMatrix, iterate: Solver | None, b: Vector, columns: list[int]) -> Fraction:
    """The squared residual of b on these columns."""
    part, target = DataMatrix(pick(A.T.given, columns), A.height, FLOAT).T, scaled(b)
    if iterate:
        x = scaled(iterate(part, b))
    else:
        (x,) = part.equations.basic_solutions([part.columns.moments(target)])
    return part.columns.residual(x, target).square()
