"""IEEE 754 doubles: 53 bits, and sizes from about 1e-308 to 1e308."""

from __future__ import annotations

import math
from collections.abc import Sequence
from contextlib import suppress
from itertools import chain
from typing import Any

from ..errors import InputError, RangeError, quote
from .base import Arithmetic
from .numbers import RATIONAL, Number, Rows, Types, Vector
from .scaled import Scaled
from .vectors import dot, minus_dot


class Single(float):
    """A float that was given as a float32, so that only its first 24 bits are known."""

    __slots__ = ()
    bits = 24


class Half(Single):
    """The same for a float16."""

    __slots__ = ()
    bits = 11


NARROW_FLOATS = {"float32": Single, "float16": Half, "Single": Single, "Half": Half}


class Floats(Arithmetic):
    bits = 53
    eps = 2.0**-52
    zero, one = 0.0, 1.0
    dot: Any = staticmethod(dot)
    minus_dot = staticmethod(minus_dot)

    def __reduce__(self) -> str:
        return "FLOAT"

    def sqrt(self, x: Number) -> float:
        return math.sqrt(x)

    def norm(self, u: Sequence[Number]) -> float:
        return math.hypot(*u)  # squares nothing, so neither overflows nor underflows

    def ratio(self, numerator: int, denominator: int) -> float:
        try:
            return numerator / denominator + 0.0  # Python rounds this correctly; -0.0 becomes 0.0
        except OverflowError:
            raise RangeError from None

    def number(self, value: Any) -> Number:
        try:
            number = super().number(value)
        except RangeError:
            raise InputError(
                f"{quote(value)} is not finite as a float; use exact=True or digits="
            ) from None
        return NARROW_FLOATS.get(type(value).__name__, float)(number)

    def vector(self, values: Scaled) -> Vector:
        ints, d = values
        if d & (d - 1) == 0 and d.bit_length() < 1000:  # as for all data that came as floats
            with suppress(OverflowError):
                unit = 1 / d  # exact, and multiplying is four times as fast as dividing integers
                return [n * unit for n in ints]
        return super().vector(values)

    def ready(self, rows: Rows, types: Types) -> Rows | None:
        if types <= {float, Single, Half}:
            floats = list(map(list, rows))
        elif all(kind in RATIONAL or _is_double(kind) for kind in types):
            try:
                floats = [list(map(float, row)) for row in rows]
            except OverflowError:
                return None
        else:
            return None
        return floats if _are_finite(floats) else None

    def public(self, vector: Sequence[Number]) -> Vector:
        return list(map(float, vector))

    def product(self, A: Rows, B: Rows) -> Rows:
        columns = list(zip(*B))
        C = [[dot(row, column) for column in columns] for row in A]
        # A term may overflow although the sum fits. Exact integers settle that.
        return C if _are_finite(C) else super().product(A, B)


def _are_finite(rows: Rows) -> bool:
    return all(map(math.isfinite, chain(*rows)))


def _is_double(kind: type) -> bool:
    return issubclass(kind, float) and not issubclass(kind, Single)


FLOAT = Floats()
