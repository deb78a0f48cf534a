"""Columns that may be rounding noise, or may be data in tiny units.

A column of 1e-16s beside columns of 1s is what sin(πk) leaves, and is also a fair column of
lengths in metres. Nothing in the matrix tells which. Kept, noise gets a huge coefficient; dropped,
data is lost. So the user is asked, once, before any solver starts.
"""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction
from itertools import starmap
from math import hypot, log10

from ..arithmetic import FLOAT, Rows, Vector
from ..arithmetic.numbers import magnitude
from ..arithmetic.scaled import Scaled, scaled
from ..arithmetic.vectors import dot, others, pick
from ..errors import InputError
from .gram import Gram
from .normal_equations import NormalEquations
from .operand import Operand

_LOWEST, _HIGHEST = 1e-18, 1e-13  # of another column's length: the level of its rounding errors
_GAP = 1e-9  # of every other column's length; sizes that descend by degrees are units
_SHORT = 10  # digits, up to which a number looks typed and not computed
_CHANCE = 1e-6  # that noise would explain as much of b


def admitted(A: Operand, rtol: object, rhs: Rows | None = None) -> Operand:
    """The matrix, once past this check. `rtol=0` skips it, and takes every entry as exact."""
    if rtol is not None:
        return Operand(A.given, A.width, A.arithmetic, is_noisy=False)
    if A.arithmetic is FLOAT and (suspects := _suspects(A.columns.entries)):
        _refuse(A, suspects, rhs)
    return A


def _refuse(A: Operand, suspects: list[int], rhs: Rows | None) -> None:
    """Unless they add nothing to the rank, or every b plainly depends on them."""
    rest = others(suspects, A.width)
    spare_rows = A.height - A.equations.rank
    if len(set(A.equations.basis).intersection(rest)) == A.equations.rank:
        return
    if rhs and all(_is_needed(A, rest, b, spare_rows) for b in rhs):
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


def _is_needed(A: Operand, rest: list[int], b: Vector, spare_rows: int) -> bool:
    """A column of noise leaves a share s of the squared residual with a chance near s^(rows/2)."""
    target = scaled(b)
    total = Fraction(dot(target.ints, target.ints), target.denominator**2)
    moments = A.columns.moments(target)
    without = _rss(A.equations.G, rest, moments, total)
    if not spare_rows or without <= total * Fraction(_HIGHEST) ** 2:
        return False
    left = _rss(A.equations.G, A.equations.basis, moments, total)
    return left <= 0 or magnitude(left / without) * spare_rows / 2 < log10(_CHANCE)


def _rss(G: Gram, columns: list[int], moments: Scaled, total: Fraction) -> Fraction:
    """The squared residual of b on these columns: b·b - x·Aᵀb."""
    c = Scaled(pick(moments.ints, columns), moments.denominator)
    (x,) = NormalEquations(G.restricted(columns), FLOAT).basic_solutions([c])
    return total - Fraction(dot(x.ints, c.ints), x.denominator * c.denominator)
