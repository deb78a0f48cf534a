"""IEEE 754 doubles: 53 bits, and sizes from about 1e-308 to 1e308."""

from __future__ import annotations

import math
import sys
from collections.abc import Iterable, Sequence
from contextlib import suppress
from itertools import chain, starmap
from typing import Any

from ..errors import InputError, RangeError, quote
from .base import GUARD_DIGITS, Algorithm, Arithmetic
from .decimals import decimals
from .numbers import RATIONAL, Number, Rows, Types, Vector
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

    def ready(self, rows: Rows, types: Types) -> Rows | None:
        if types == {float}:
            floats = list(map(list, rows))
        elif all(kind in RATIONAL or issubclass(kind, float) for kind in types):
            try:
                floats = [list(map(float, row)) for row in rows]
            except OverflowError:
                return None
        else:
            return None
        return floats if self.finite(floats) else None

    def finite(self, rows: Rows) -> bool:
        # A finite sum has only finite terms, and adding is quicker than testing.
        return math.isfinite(sum(map(sum, rows))) or all(map(math.isfinite, chain(*rows)))

    def is_moderate(self, vectors: Iterable[Sequence[Number]]) -> bool:
        sizes = [*filter(None, starmap(math.hypot, vectors)), 1.0]
        return min(sizes) > 1 / _MODERATE and sum(sizes) < _MODERATE  # a NaN spoils the sum

    def unbounded(self, algorithm: Algorithm, *matrices: Rows) -> Rows:
        if all(self.is_moderate(M) and self.is_moderate(zip(*M)) for M in matrices):
            with suppress(RangeError):
                return algorithm(*matrices, self)
        return self.widened(0).run(algorithm, *matrices)

    def widened(self, more_digits: int) -> Arithmetic:
        return decimals(sys.float_info.dig, GUARD_DIGITS + more_digits)

    def sqrt(self, x: Number) -> float:
        return math.sqrt(x)

    def unit(self, x: Number) -> float:
        return math.ldexp(0.5, math.frexp(x)[1]) if x else 1.0

    def norm(self, u: Sequence[Number]) -> float:
        return math.hypot(*u)  # squares nothing, so neither overflows nor underflows

    def multiply_all(self, factors: Vector) -> Number:
        """Exactly, since a partial product may overflow or underflow where the whole does not."""
        tops, bottoms = zip(*map(float.as_integer_ratio, factors))
        return self.ratio(math.prod(tops), math.prod(bottoms))

    def product(self, A: Rows, B: Rows) -> Rows:
        columns = list(zip(*B))
        C = [[dot(row, column) for column in columns] for row in A]
        # A term may overflow although the sum fits. Exact integers settle that.
        return C if self.finite(C) else super().product(A, B)


FLOAT = Floats()
