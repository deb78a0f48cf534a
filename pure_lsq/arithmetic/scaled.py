"""Vectors of rational numbers as integers over one denominator.

Adding two Fractions costs a gcd, and adding two ints costs almost nothing. So exact work clears
the denominators once, runs on integers, and divides once at the end.
"""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction
from itertools import repeat
from math import frexp, gcd, lcm, ldexp
from operator import itemgetter, mul
from typing import Any, NamedTuple

from .. import limits
from .numbers import are_mpfs, ratio_getter
from .vectors import dot

IntRows = list[list[int]]


class Scaled(NamedTuple):
    """The numbers ints[i] / denominator. The denominator is positive."""

    ints: list[int]
    denominator: int

    def fractions(self) -> list[Fraction]:
        return [Fraction(n, self.denominator) for n in self.ints]

    def over(self, denominator: int) -> list[int]:
        """The numerators over a multiple of our denominator."""
        factor = denominator // self.denominator
        return self.ints if factor == 1 else list(map(mul, self.ints, repeat(factor)))

    def divided_by(self, divisor: int) -> Scaled:
        return Scaled(self.ints, self.denominator * divisor)

    def plus(self, other: Scaled, sign: int = 1) -> Scaled:
        common = lcm(self.denominator, other.denominator)
        own, others = common // self.denominator, sign * common // other.denominator
        return Scaled([u * own + v * others for u, v in zip(self.ints, other.ints)], common)

    def absolute(self) -> Scaled:
        return Scaled(list(map(abs, self.ints)), self.denominator)

    def square(self) -> Fraction:
        """Its squared length."""
        return Fraction(dot(self.ints, self.ints), self.denominator**2)

    def reduced(self) -> Scaled:
        common = gcd(self.denominator, *self.ints)
        if common == 1:
            return self
        return Scaled([n // common for n in self.ints], self.denominator // common)


def scaled(values: Sequence[Any]) -> Scaled:
    """Finite numbers of any type, exactly.

    >>> scaled([0.5, 3, Fraction(1, 3)])
    Scaled(ints=[3, 18, 2], denominator=6)
    """
    types = set(map(type, values))
    if types <= {int}:
        return Scaled(list(values), 1)
    if types == {float} or all(issubclass(kind, float) for kind in types):
        return _scaled_floats(values)
    if are_mpfs(types):
        return _scaled_mpfs(values)
    return from_ratios(list(map(ratio_getter(types), values)))


def from_ratios(ratios: Sequence[tuple[int, int]]) -> Scaled:
    denominators = {d for _, d in ratios}
    common = lcm(*denominators)
    factor = {d: common // d for d in denominators}
    return Scaled([n * factor[d] for n, d in ratios], common)


def _scaled_floats(values: Sequence[float]) -> Scaled:
    """One power of two makes every float whole: the one that does it for the smallest."""
    if all(map(float.is_integer, values)):
        return Scaled(list(map(int, values)), 1)
    shift = 53 - frexp(min(filter(None, map(abs, values))))[1]
    try:
        ints = list(map(float.__trunc__, map(mul, values, repeat(ldexp(1, shift)))))
    except OverflowError:  # their exponents span more than one float can
        return from_ratios(list(map(float.as_integer_ratio, values)))
    return Scaled(ints, 1 << shift)


def _scaled_mpfs(values: Sequence[Any]) -> Scaled:
    parts = [x._mpf_ for x in values]
    exponents = [0, *map(itemgetter(2), parts)]
    low = min(exponents)
    limits.COMPUTED_BITS.check(max(exponents) - low)
    return Scaled([int(-m if sign else m) << e - low for sign, m, e, _ in parts], 1 << -low)


def concatenated(vectors: Sequence[Scaled]) -> Scaled:
    parts, denominator = common_scale(vectors)
    return Scaled([n for part in parts for n in part], denominator)


def common_scale(vectors: Sequence[Scaled]) -> tuple[IntRows, int]:
    """All the vectors over one denominator."""
    denominator = lcm(*(v.denominator for v in vectors))
    return [v.over(denominator) for v in vectors], denominator
