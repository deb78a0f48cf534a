"""What an algorithm may ask of an arithmetic, beyond the operators + - * / on its numbers."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from contextlib import AbstractContextManager, nullcontext
from fractions import Fraction
from math import inf, isqrt, prod
from typing import Any

from ..errors import RangeError
from . import packing
from .numbers import Exact, Number, Rows, Types, Vector, ratio_getter, rational, types_in
from .scaled import Scaled, scaled_each
from .vectors import dot, transpose

Algorithm = Callable[..., Rows]

GUARD_DIGITS = 7  # they absorb a factorization's rounding errors
_ALWAYS = nullcontext()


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

    def workspace(self, guard_digits: int = GUARD_DIGITS) -> Arithmetic:
        """The arithmetic in which a factorization at our precision runs best."""
        return self

    def widened(self, more_digits: int) -> Arithmetic:
        """A workspace with the guard digits and these."""
        return self.workspace(GUARD_DIGITS + more_digits)

    def active(self) -> AbstractContextManager[Any]:
        """The `with` block inside which this arithmetic's operators round as they should."""
        return _ALWAYS

    def run(self, algorithm: Algorithm, *matrices: Rows) -> Rows:
        """algorithm(*matrices, self), on the matrices rounded to our numbers."""
        with self.active():
            return algorithm(*map(self.rounded, matrices), self)

    def unbounded(self, algorithm: Algorithm, *matrices: Rows) -> Rows:
        """As `run`, in numbers whose range the algorithm cannot leave. The caller rounds."""
        return self.run(algorithm, *matrices)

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

    def ready(self, rows: Rows, types: Types) -> Rows | None:
        """A copy in our numbers of rows that hold these types, if that is quick and certain."""
        return None

    def rounded(self, rows: Rows) -> Rows:
        """The numbers nearest to values that are known to be good."""
        types = types_in(rows)
        if ready := self.ready(rows, types):
            return ready
        convert = ratio_getter(types)
        return [[self.ratio(*convert(x)) for x in row] for row in rows]

    def vector(self, values: Scaled) -> Vector:
        return [self.ratio(n, values.denominator) for n in values.ints]

    def public(self, vector: Sequence[Number]) -> Vector:
        """The vector as users receive it."""
        return list(vector)

    def finite(self, rows: Rows) -> bool:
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

    def multiply_all(self, factors: Vector) -> Number:
        return prod(factors)

    def minus_multiple(self, y: Sequence[Number], c: Number, x: Sequence[Number]) -> Vector:
        """y - c·x"""
        return [a - c * b for a, b in zip(y, x)]

    def product(self, A: Rows, B: Rows) -> Rows:
        """A·B, formed exactly on integers and then rounded once."""
        rows, columns = scaled_each(A), scaled_each(list(zip(*B)))
        C = packing.product([r.ints for r in rows], transpose([c.ints for c in columns]))
        return [
            [self.ratio(n, row.denominator * c.denominator) for n, c in zip(ints, columns)]
            for ints, row in zip(C, rows)
        ]

    @property
    def tolerance(self) -> Fraction:
        """The relative error that the rank rule puts down to rounding: a few last places."""
        return Fraction(0) if self.exact else Fraction(4, 1 << self.bits)
