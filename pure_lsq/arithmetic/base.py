"""What an algorithm may ask of an arithmetic, beyond the operators + - * / on its numbers."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction
from math import inf, isqrt
from typing import Any

from ..errors import RangeError
from . import packing
from .numbers import Exact, Number, Rows, Vector, rational
from .scaled import Scaled, scaled
from .vectors import dot, transpose

Algorithm = Callable[..., Rows]


class Arithmetic(ABC):
    exact = False
    digits: int | None = None
    bits: int  # of a number's mantissa; in exact arithmetic, of its irrational results
    eps: Number  # the gap between 1 and the next number
    zero: Number
    one: Number

    @abstractmethod
    def ratio(self, numerator: int, denominator: int) -> Number:
        """The number nearest to numerator / denominator."""

    @abstractmethod
    def sqrt(self, x: Number) -> Number: ...

    @abstractmethod
    def unit(self, x: Number) -> Number:
        """A power of the base near |x|, or 1 for zero. Dividing by it rescales without rounding."""

    @property
    def irrational(self) -> Arithmetic:
        """The arithmetic that holds results such as √2."""
        return self

    def is_moderate(self, vectors: Iterable[Sequence[Number]]) -> bool:
        """Are these vectors' lengths far from overflow and underflow, or else zero?"""
        return True

    def unbounded(self, algorithm: Algorithm, *matrices: Rows) -> Rows:
        """algorithm(*matrices, arithmetic), in numbers whose range it cannot leave.

        The results may be of any type and size: the caller rounds them.
        """
        return algorithm(*matrices, self)

    def iterate(self, algorithm: Algorithm, *matrices: Rows) -> Rows:
        """As `unbounded`, for a long iteration, in whatever numbers do that best."""
        return self.unbounded(algorithm, *matrices)

    def nearest(self, value: Exact) -> Number:
        return self.ratio(value.numerator, value.denominator)

    def figure(self, value: Exact) -> Number:
        """As `nearest`, for a side result: it overflows to infinity instead of raising."""
        try:
            return self.nearest(value)
        except RangeError:
            return inf if value > 0 else -inf

    def number(self, value: Any) -> Number:
        """The number nearest to a user's value, which is checked."""
        return self.nearest(rational(value))

    def ready(self, values: Sequence[Any]) -> Vector | None:
        """The values as our numbers, if that is quick and certain; else None."""
        return None

    def rounded(self, values: Sequence[Any]) -> Vector:
        """The numbers nearest to values that are known to be good."""
        return self.ready(values) or [self.nearest(rational(x)) for x in values]

    def vector(self, values: Scaled) -> Vector:
        return [self.ratio(n, values.denominator) for n in values.ints]

    def public(self, vector: Sequence[Number]) -> Vector:
        """The vector as users receive it."""
        return list(vector)

    def finite(self, vector: Sequence[Number]) -> bool:
        return True

    def root(self, square: Exact, divisor: int = 1) -> Number:
        """The number nearest to the square root of square / divisor."""
        top, bottom = square.numerator, square.denominator * divisor
        shift = max(0, self.bits + 4 - (top.bit_length() - bottom.bit_length()) // 2)
        floor = isqrt((top << 2 * shift) // bottom)
        # An extra last bit records that something was cut off, so that no false tie arises.
        inexact = floor * floor * bottom != top << 2 * shift
        return self.irrational.ratio(2 * floor + inexact, 2 << shift)

    def dot(self, u: Sequence[Number], v: Sequence[Number]) -> Number:
        return dot(u, v)

    def norm(self, u: Sequence[Number]) -> Number:
        return self.sqrt(self.dot(u, u))

    def normalised(self, u: Sequence[Number]) -> tuple[Vector, Number]:
        """The vector at a size near 1, and the `unit` that it was divided by."""
        unit = self.unit(max(map(abs, u), default=self.zero))
        return [x / unit for x in u], unit

    def minus_multiple(self, y: Sequence[Number], c: Number, x: Sequence[Number]) -> Vector:
        """y - c·x"""
        return [a - c * b for a, b in zip(y, x)]

    def product(self, A: Rows, B: Rows) -> Rows:
        """A·B, formed exactly on integers and then rounded once."""
        rows, columns = list(map(scaled, A)), list(map(scaled, zip(*B)))
        C = packing.product([r.ints for r in rows], transpose(c.ints for c in columns))
        if self.exact and all(v.denominator == 1 for v in rows + columns):
            return C
        return [
            [self.ratio(n, row.denominator * c.denominator) for n, c in zip(ints, columns)]
            for ints, row in zip(C, rows)
        ]

    @property
    def tolerance(self) -> Fraction:
        """The relative error that the rank rule puts down to rounding: a few last places."""
        return Fraction(0) if self.exact else Fraction(4, 1 << self.bits)
