"""IEEE 754 doubles: 53 bits, and sizes from about 1e-308 to 1e308."""

from __future__ import annotations

import math
import sys
from collections.abc import Iterable, Sequence
from contextlib import suppress
from fractions import Fraction
from typing import Any

from ..errors import InputError, RangeError, quote
from .base import Algorithm, Arithmetic
from .decimals import on_decimals
from .numbers import Number, Rows, Vector
from .vectors import dot

_MODERATE = 2.0**240  # a product of four such numbers is still a float


class Floats(Arithmetic):
    bits = 53
    eps = 2.0**-52
    zero, one = 0.0, 1.0
    dot = staticmethod(dot)

    def __reduce__(self) -> str:
        return "FLOAT"

    def ratio(self, numerator: int, denominator: int) -> float:
        try:
            return numerator / denominator + 0.0  # Python rounds this correctly; -0.0 becomes 0.0
        except OverflowError:
            raise RangeError from None

    def number(self, value: Any) -> Number:
        try:
            return super().number(value)
        except RangeError:
            raise InputError(
                f"{quote(value)} is not finite as a float; use exact=True or digits="
            ) from None

    def ready(self, values: Sequence[Any]) -> Vector | None:
        types = set(map(type, values))
        if not all(kind in (int, Fraction) or issubclass(kind, float) for kind in types):
            return None
        try:
            floats = list(values) if types == {float} else list(map(float, values))
        except OverflowError:
            return None
        return floats if self.finite(floats) else None

    def finite(self, vector: Sequence[Number]) -> bool:
        return math.isfinite(sum(vector)) or all(map(math.isfinite, vector))

    def is_moderate(self, vectors: Iterable[Sequence[Number]]) -> bool:
        return all(1 / _MODERATE < size < _MODERATE for size in map(self.norm, vectors) if size)

    def unbounded(self, algorithm: Algorithm, *matrices: Rows) -> Rows:
        if all(self.is_moderate(M) and self.is_moderate(zip(*M)) for M in matrices):
            with suppress(RangeError):
                return algorithm(*matrices, self)
        return on_decimals(algorithm, matrices, sys.float_info.dig)

    def sqrt(self, x: Number) -> float:
        return math.sqrt(x)

    def unit(self, x: Number) -> float:
        return math.ldexp(0.5, math.frexp(x)[1]) if x else 1.0

    def norm(self, u: Sequence[Number]) -> float:
        return math.hypot(*u)  # squares nothing, so neither overflows nor underflows

    def product(self, A: Rows, B: Rows) -> Rows:
        columns = list(zip(*B))
        C = [[dot(row, column) for column in columns] for row in A]
        # A term may overflow although the sum fits. Exact integers settle that.
        return C if all(map(self.finite, C)) else super().product(A, B)


FLOAT = Floats()
