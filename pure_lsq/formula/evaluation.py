"""Expressions on whole columns.

Sums, products and whole powers are exact. A function such as log is irrational, and a column of
quotients would need an enormous common denominator, so those are rounded, once, value by value.
(Exact arithmetic keeps quotients exact.) No result depends on which rows share a batch.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable
from fractions import Fraction
from functools import partial, reduce
from itertools import repeat
from operator import add, eq, ge, gt, le, lt, mul, ne, neg
from typing import Any

from .. import limits
from ..arithmetic import Arithmetic
from ..arithmetic.multiprecision import Multiprecision, multiprecision
from ..arithmetic.numbers import convert_each, times_power_of_two
from ..arithmetic.packing import bit_size
from ..arithmetic.scaled import Scaled, common_scale, from_ratios, scaled
from ..errors import InputError
from ..report.numbers import show
from .expressions import (
    CONDITIONS,
    Constant,
    Input,
    Node,
    Operation,
    Power,
    constant,
    inputs,
    subtrees,
)

GUARD_DIGITS = 15
_ORDER = {"==": eq, "!=": ne, "<": lt, "<=": le, ">": gt, ">=": ge}


class Evaluator:
    """`known` pairs each input with its values.

    `place(i, leaves)` says where row i of those inputs stands, and `float_bits` how long an
    input's floats are, or 0 if it has none.
    """

    def __init__(
        self,
        known: Iterable[tuple[Node, Scaled]],
        size: int,
        arithmetic: Arithmetic,
        place: Callable[[int, list[Input]], str] = lambda i, leaves: "the value",
        float_bits: Callable[[Input], int] = lambda leaf: 53,
    ) -> None:
        self.values, self.size, self.place = dict(known), size, place
        self.arithmetic, self._float_bits = arithmetic, float_bits
        self.mp = multiprecision(arithmetic.digits + GUARD_DIGITS) if arithmetic.digits else None
        self.rounded: set[Node] = set()  # the nodes whose values were rounded

    def __call__(self, node: Node) -> Scaled:
        if node not in self.values:
            self.values[node] = self._compute(node)
        return self.values[node]

    def _compute(self, node: Node) -> Scaled:
        if isinstance(node, Constant):
            return Scaled([node.value.numerator] * self.size, node.value.denominator)
        if isinstance(node, Power):
            return self._power(node)
        assert isinstance(node, Operation), "every input is known"
        if node.name in CONDITIONS:
            return Scaled(list(map(int, self._holds(node))), 1)
        operator, columns = node.name, list(map(self, node.operands))
        if operator == "*":
            return reduce(_times, columns) if columns else Scaled([1] * self.size, 1)
        if operator == "+":
            ints_by_column, d = common_scale(columns)
            return Scaled(reduce(lambda u, v: list(map(add, u, v)), ints_by_column), d)
        if operator in ("-", "abs"):
            ((ints, d),) = columns
            return Scaled(list(map(neg if operator == "-" else abs, ints)), d)
        return self._quotient(node, *columns) if operator == "/" else self._function(node, columns)

    def _power(self, node: Power) -> Scaled:
        base, exponent = self(node.base), node.exponent
        if exponent == 1:
            return base
        ints, d = base
        limits.COMPUTED_BITS.check(exponent * max(bit_size([ints]), d.bit_length()))
        if lower := self.values.get(Power(node.base, exponent - 1)):
            return _times(lower, base)
        return Scaled(list(map(pow, ints, repeat(exponent))), d**exponent)

    def _holds(self, node: Operation) -> Iterable[bool]:
        columns = list(map(self, node.operands))
        if node.name in _ORDER:
            return map(_ORDER[node.name], self._differences(node), repeat(0))
        rows = zip(*(column.ints for column in columns))
        if node.name == "not":
            return (not value for (value,) in rows)
        return map(all if node.name == "and" else any, rows)

    def _differences(self, comparison: Operation) -> list[int]:
        """The left side less the right. The float that was typed as 0.1 counts as equal to 0.1.

        So does a value that we rounded from it, such as the quotient 1/10.
        """
        precisions = set(map(self._float_bits, inputs(comparison))) - {0}
        if not self.rounded.isdisjoint(subtrees(comparison)):
            precisions.add(self.mp.bits if self.mp else 53)
        left, right = comparison.operands
        gaps, d = self(left).plus(self(right), -1)
        ties = {
            sign * _rounding_error(value, bits) * d
            for sign, value in ((1, constant(left)), (-1, constant(right)))
            for bits in precisions
            if value
        }
        return [0 if gap in ties else gap for gap in gaps]

    def _quotient(self, node: Operation, *pair: Scaled) -> Scaled:
        (top, d), (bottom, e) = pair
        if 0 in bottom:
            raise InputError(f"{self.place(bottom.index(0), inputs(node))}: division by zero")
        ratios = [(a * e, b * d) if b > 0 else (-a * e, -b * d) for a, b in zip(top, bottom)]
        if self.arithmetic.exact or not inputs(node.operands[1]):
            return from_ratios(ratios).reduced()
        self.rounded.add(node)
        if self.mp:
            return scaled([self.mp.ratio(*ratio) for ratio in ratios])
        return from_ratios([_to_53_bits(*ratio) for ratio in ratios])

    def _function(self, node: Operation, columns: list[Scaled]) -> Scaled:
        self.rounded.add(node)
        name, leaves = node.name, inputs(node)
        denominators, mp = [column.denominator for column in columns], self.mp

        compute = (
            partial(_in_mpmath, name, denominators, mp) if mp else _in_floats(name, denominators)
        )

        def apply(row: tuple[int, ...]) -> Any:
            try:
                return compute(row)
            except (ValueError, ZeroDivisionError, OverflowError) as error:
                shown = ", ".join(show(Fraction(*ratio), 12) for ratio in zip(row, denominators))
                cause = "is out of range" if isinstance(error, OverflowError) else "is undefined"
                raise InputError(f"{name}({shown}) {cause}") from None

        rows = zip(*(column.ints for column in columns))
        if not leaves and self.size:  # a constant, such as π
            ints, d = scaled(convert_each(apply, [next(rows)], lambda i: self.place(i, leaves)))
            return Scaled(ints * self.size, d)
        return scaled(convert_each(apply, rows, lambda i: self.place(i, leaves)))


def _rounding_error(value: Fraction, bits: int) -> Fraction:
    """The value less the nearest float of this many bits."""
    exponent = value.numerator.bit_length() - value.denominator.bit_length()
    exponent += abs(value) >= Fraction(2) ** exponent
    unit = Fraction(2) ** (exponent - bits)
    return value - round(value / unit) * unit


def _times(u: Scaled, v: Scaled) -> Scaled:
    return Scaled(list(map(mul, u.ints, v.ints)), u.denominator * v.denominator)


def _to_53_bits(top: int, bottom: int) -> tuple[int, int]:
    """A quotient rounded as a float is, but with no limit on its exponent."""
    shift = top.bit_length() - bottom.bit_length()
    near_one = top / (bottom << shift) if shift > 0 else (top << -shift) / bottom
    return times_power_of_two(int(near_one * 2**54), 1, shift - 54)


def _in_floats(name: str, denominators: list[int]) -> Callable[[tuple[int, ...]], float]:
    """The function at exact points, which may lie between two floats.

    Rounding a point first would cost digits wherever the function is steep, as log is near 1.
    So we interpolate between the floats on either side.
    """
    function, (bottom, *others) = getattr(math, name), denominators
    splits, bottom_bits = name in ("log", "log2", "log10"), bottom.bit_length()

    def at(row: tuple[int, ...]) -> float:
        top, rest = row[0], (row[1] / others[0],) if others else ()
        shift = top.bit_length() - bottom_bits
        if splits and top > 0 and not -1000 <= shift <= 1000:  # no float holds the point
            near_one = Fraction(top, bottom) / Fraction(2) ** shift
            return float(function(near_one) + shift * function(2))
        x = top / bottom
        value: float = function(x, *rest)
        p, q = x.as_integer_ratio()
        if (excess := top * q - p * bottom) and x:
            neighbour = math.nextafter(x, math.inf if excess > 0 else -math.inf)
            rise = function(neighbour, *rest) - value
            value += rise * (excess / (bottom * q) / (neighbour - x))
        return value

    return at


def _in_mpmath(name: str, denominators: list[int], mp: Multiprecision, row: tuple[int, ...]) -> Any:
    """Only functions that leave the context's precision alone are used, as threads share it."""
    arguments = list(map(mp.ratio, row, denominators))
    context, x = mp.context, arguments[0]
    exponent = arguments[1] * context.ln(abs(x) or 1) if name == "pow" else x
    if name in ("exp", "sinh", "cosh", "pow") and abs(exponent) > 2 * limits.EXPONENT.most:
        raise OverflowError
    if name.startswith("log"):
        value = context.ln(context.fadd(1, x, exact=True) if name == "log1p" else x)
        value /= context.ln(int(name[3:])) if name[3:].isdigit() else 1
    else:
        value = x ** arguments[1] if name == "pow" else getattr(context, name)(x)
    if not hasattr(value, "_mpf_") or not context.isfinite(value):
        raise ValueError
    return value
