"""An arithmetic is a field, with the ways into it from exact values and out of it to the user."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from math import inf, isqrt
from typing import Any

from ..errors import RangeError
from . import packing
from .field import Field
from .numbers import Exact, Number, Rows, Types, Vector, ratio_getter, rational, types_in
from .scaled import Scaled, scaled
from .vectors import transpose

_ALWAYS = nullcontext()


class Arithmetic(Field):
    exact = False
    digits: int | None = None
    bits: int  # of a number's mantissa; in exact arithmetic, of its irrational results

    @abstractmethod
    def ratio(self, numerator: int, denominator: int) -> Number:
        """The number nearest to numerator / denominator."""

    @property
    def irrational(self) -> Arithmetic:
        """The arithmetic that holds results such as √2."""
        return self

    def active(self) -> AbstractContextManager[Any]:
        """The `with` block inside which this arithmetic's operators round as they should."""
        return _ALWAYS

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

    def root(self, square: Exact, divisor: int = 1) -> Number:
        """The number nearest to the square root of square / divisor."""
        top, bottom = square.numerator, square.denominator * divisor
        shift = max(0, self.bits + 4 - (top.bit_length() - bottom.bit_length()) // 2)
        floor = isqrt((top << 2 * shift) // bottom)
        # An extra last bit records that something was cut off, so that no false tie arises.
        inexact = floor * floor * bottom != top << 2 * shift
        return self.irrational.ratio(2 * floor + inexact, 2 << shift)

    def vector(self, values: Scaled) -> Vector:
        return [self.ratio(n, values.denominator) for n in values.ints]

    def ready(self, rows: Rows, types: Types) -> Rows | None:
        """A copy in our numbers of rows that hold these types, if that is quick and certain."""
        return None

    def rounded(self, rows: Rows) -> Rows:
        """The numbers nearest to values that we have checked or computed."""
        types = types_in(rows)
        if (ready := self.ready(rows, types)) is not None:
            return ready
        convert = ratio_getter(types)
        try:
            return [[self.ratio(*convert(x)) for x in row] for row in rows]
        except (OverflowError, ValueError):  # floats that have overflowed have no ratio
            raise RangeError from None

    def values(self, rows: Rows) -> Rows:
        """The exact values that these numbers of ours stand for."""
        return rows

    def public(self, vector: Sequence[Number]) -> Vector:
        """The vector as users receive it."""
        return list(vector)

    def product(self, A: Rows, B: Rows) -> Rows:
        """A·B, formed exactly on integers and then rounded once."""
        rows, columns = list(map(scaled, A)), list(map(scaled, zip(*B)))
        C = packing.product([r.ints for r in rows], transpose([c.ints for c in columns]))
        return [
            [self.ratio(n, row.denominator * c.denominator) for n, c in zip(ints, columns)]
            for ints, row in zip(C, rows)
        ]
