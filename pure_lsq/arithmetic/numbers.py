"""Single numbers, exactly: from text and other types to fractions, and back to text.

Text is decimal, so "1.16" is 29/25. A float is its binary value, so 0.1 is a little more than a
tenth. Either way a number is a ratio of integers, and nothing here rounds.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from decimal import Decimal
from fractions import Fraction
from itertools import chain, repeat
from math import floor, log10
from numbers import Complex, Rational, Real
from operator import attrgetter, index, methodcaller
from typing import Any, TypeVar, Union

from .. import limits
from ..errors import InputError, quote

Number = Any  # a float, Fraction or mpf: the algorithms are written once for all three
Vector = list[Number]
Rows = list[Vector]
Exact = Union[int, Fraction]
Types = set[type]
T = TypeVar("T")

PLAIN: Types = {int, float}
RATIONAL: Types = {int, Fraction}

_SHORT = 600  # digits; Python's limit cannot be set lower than this
_DECIMAL = re.compile(r"([+-]?(?=\.?[0-9])[0-9]*)(?:\.([0-9]*))?(?:[eEdD]([+-]?[0-9]+))?")
_RATIO = re.compile(r"([+-]?[0-9]+) ?/ ?([0-9]+)")


def _integer(digits: str) -> int:
    """int() refuses text past a global limit, which is not ours to change. So we go by halves."""
    if len(digits) < _SHORT:
        return int(digits)
    half, sign = len(digits) // 2, -1 if digits[0] == "-" else 1
    return _integer(digits[:-half]) * int(10**half) + sign * _integer(digits[-half:])


def _integer_text(n: int) -> str:
    if n.bit_length() < 3 * _SHORT:
        return str(n)
    half = n.bit_length() // 7
    high, low = divmod(abs(n), 10**half)
    return "-" * (n < 0) + _integer_text(high) + _integer_text(low).zfill(half)


def looks_like_number(text: str) -> bool:
    return bool(_DECIMAL.fullmatch(text) or _RATIO.fullmatch(text))


def parse(text: str) -> Exact:
    """The value of decimal text, or of a ratio.

    >>> parse("1.16"), parse("2/3"), parse("-2e3")
    (Fraction(29, 25), Fraction(2, 3), -2000)
    """
    limits.NUMBER_LENGTH.check(len(text))
    plain = text.strip().replace("\N{MINUS SIGN}", "-")
    if match := _DECIMAL.fullmatch(plain):
        whole, decimals, exponent = match.groups("")
        power = _integer(exponent or "0")
        limits.EXPONENT.check(abs(power))
        power -= len(decimals)
        digits = _integer(whole + decimals)
        return digits * int(10**power) if power >= 0 else Fraction(digits, 10**-power)
    if (match := _RATIO.fullmatch(plain)) and match[2].strip("0"):
        return Fraction(_integer(match[1]), _integer(match[2]))
    if plain.lower().lstrip("+-") in ("inf", "infinity", "nan"):
        raise InputError(f"{quote(text)} is not finite")
    raise InputError(f"{quote(text)} is not a number")


def rational(value: Any) -> Exact:
    """The exact value of any finite real number, or of its text."""
    if type(value) is int or (type(value) is Fraction and are_plain_fractions([[value]])):
        return value
    if isinstance(value, (str, Decimal)):
        return 0 if isinstance(value, Decimal) and value.is_zero() else parse(str(value))
    if hasattr(value, "_mpf_"):
        return _from_mpf(value)
    if type(value).__name__ in ("bool", "bool_"):  # numpy's is no index
        return int(value)
    if hasattr(value, "__index__") and not hasattr(value, "__len__"):
        return index(value)
    if isinstance(value, Rational):
        return Fraction(int(value.numerator), int(value.denominator))
    if hasattr(value, "as_integer_ratio"):
        try:
            return Fraction(*map(int, value.as_integer_ratio()))
        except (OverflowError, ValueError):
            raise InputError(f"{value} is not finite") from None
    if hasattr(value, "_mpc_") or (isinstance(value, Complex) and not isinstance(value, Real)):
        raise InputError(f"{quote(value)} is complex, and only real numbers are supported")
    raise InputError(f"{quote(value)} is not a number")


def _from_mpf(value: Any) -> Fraction:
    negative, mantissa, exponent, size = value._mpf_
    if not mantissa and exponent:
        raise InputError(f"{value} is not finite")
    limits.EXPONENT.check(int(abs(exponent + size)) * 3 // 10)
    return Fraction(*times_power_of_two(int(-mantissa if negative else mantissa), 1, int(exponent)))


def types_in(rows: Iterable[Iterable[object]]) -> Types:
    """One pass over the entries, after which most need no attention of their own."""
    return set(map(type, chain.from_iterable(rows)))


def ratio_getter(types: Types) -> Callable[[Any], tuple[int, int]]:
    """The quickest way to the numerator and denominator of finite numbers of these types."""
    if types <= {int, float, Fraction, Decimal}:
        return methodcaller("as_integer_ratio")
    return lambda x: rational(x).as_integer_ratio()


def are_plain_fractions(rows: Iterable[Iterable[Exact]]) -> bool:
    """A Fraction made from numpy's integers keeps them inside, where they overflow."""
    parts = map(attrgetter("numerator", "denominator"), chain.from_iterable(rows))
    return types_in(parts) <= {int}


def are_mpfs(types: Types) -> bool:
    return all(map(hasattr, types, repeat("_mpf_")))


def are_ordinary(mpfs: Rows) -> bool:
    """A quick test that these mpmath numbers are finite, and well within the limit on exponents."""
    most = 3 * limits.EXPONENT.most
    for x in chain.from_iterable(mpfs):
        _, _, exponent, size = x._mpf_
        if size < 0 or not -most < exponent + size < most:
            return False
    return True


def times_power_of_two(numerator: int, denominator: int, exponent: int) -> tuple[int, int]:
    if exponent >= 0:
        return numerator << exponent, denominator
    return numerator, denominator << -exponent


def convert_each(
    convert: Callable[[Any], T], values: Iterable[Any], place: Callable[[int], str]
) -> list[T]:
    """`convert` applied to every value. An error gains the place of the value that caused it."""
    done: list[T] = []
    try:
        for value in values:
            done.append(convert(value))
    except InputError as error:
        raise type(error)(f"{place(len(done))}: {error}") from None
    return done


def fraction_text(value: Exact) -> str:
    """ "p/q", or "p" for a whole number, of any length."""
    top = _integer_text(value.numerator)
    return top if value.denominator == 1 else f"{top}/{_integer_text(value.denominator)}"


def leading_digits(top: int, bottom: int, count: int) -> tuple[int, int]:
    """(n, e) with n·10^e the nearest such number to top/bottom, where n has `count` digits."""
    if not top:
        return 0, 0
    exponent = floor(log10(abs(top)) - log10(bottom) - 1e-9) - count + 1  # right, or one too low
    while True:
        up, down = (10**-exponent, 1) if exponent < 0 else (1, 10**exponent)
        n, rest = divmod(2 * top * up + bottom * down, 2 * bottom * down)
        n -= not rest and n % 2  # a tie goes to the even one
        if abs(n) < 10**count:
            return n, exponent
        exponent += 1


def magnitude(value: Exact) -> float:
    """log₁₀ of a non-zero fraction of any size."""
    return log10(abs(value.numerator)) - log10(value.denominator)
