"""Rescaling by powers of two, which rounds nothing and keeps floats within their range."""

from __future__ import annotations

from collections.abc import Sequence

from ..arithmetic import FLOAT, Arithmetic, Number, Rows, Vector
from ..arithmetic.numbers import Exact
from ..errors import RangeError


def normalised(vectors: Rows, arithmetic: Arithmetic) -> tuple[Rows, Vector]:
    """The vectors at sizes near 1, and the units that they were divided by."""
    pairs = list(map(arithmetic.normalised, vectors))
    return [v for v, _ in pairs], [unit for _, unit in pairs]


def headroom(rows: Rows, arithmetic: Arithmetic) -> int:
    """What to divide by, so that sums of these entries stay finite. Nearly always 1."""
    huge = arithmetic is FLOAT and any(max(map(abs, row), default=0) > 2.0**1000 for row in rows)
    return 2**24 if huge else 1


def restored(vector: Sequence[Number], factor: Number, arithmetic: Arithmetic) -> Vector:
    """The vector times the factor. It must fit the arithmetic."""
    result = [x * factor for x in vector] if factor != 1 else list(vector)
    if not arithmetic.finite([result]):
        raise RangeError
    return result


def not_vanished(result: Number, exact: Exact) -> Number:
    """The result, unless it underflowed: a determinant or a norm of 0 would say something false."""
    if exact and not result:
        raise RangeError
    return result
