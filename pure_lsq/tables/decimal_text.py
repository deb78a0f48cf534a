"""A column of decimal text as integers over a power of ten, without a loop in Python.

Turn every digit into 0, and "-12.50" becomes the *shape* "-00.00". A column of thousands of
numbers has only a few shapes. So we check each shape once, and it tells how many decimals every
number of that shape has. With the points deleted, `int` does the rest.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from operator import mul

from ..arithmetic.scaled import Scaled

_TO_SHAPE = str.maketrans("123456789E", "000000000e")
_SHAPE = re.compile(r" *[+-]?(?=\.?0)0{0,40}(?:\.(0{0,40}))?(e[+-]?00?)? *")


def plain_decimals(cells: Sequence[str], mark: str) -> Scaled | None:
    """The cells' exact values, or None unless all are ordinary numbers with this decimal mark.

    >>> plain_decimals(["1.5", "-0.25", "3e1"], ".")
    Scaled(ints=[150, -25, 3000], denominator=100)
    """
    text = "\n".join(cells) + "\n"
    if not text.isascii() or text.count("\n") != len(cells) or (mark == "," and "." in text):
        return None
    text = text.replace(mark, ".")
    outline = text.translate(_TO_SHAPE)
    if (same := _equally_long(text, outline, len(cells))) is not None:
        return same
    shapes = outline.split("\n")[:-1]
    matches = {shape: _SHAPE.fullmatch(shape) for shape in set(shapes)}
    decimals = {shape: len(match[1] or "") for shape, match in matches.items() if match}
    if len(decimals) < len(matches):
        return None
    digits = text.replace(".", "").split("\n")[:-1]
    if "e" in outline:
        return _with_exponents(digits, list(map(decimals.__getitem__, shapes)))
    most = max(decimals.values())
    factors = {shape: 10 ** (most - count) for shape, count in decimals.items()}
    return Scaled(list(map(mul, map(int, digits), map(factors.__getitem__, shapes))), 10**most)


def _equally_long(text: str, outline: str, count: int) -> Scaled | None:
    """The commonest case: all numbers have as many decimals as the first, and nothing else."""
    first = outline[: outline.index("\n")]
    ending = first[first.index(".") :] if "." in first else "0"
    is_plain = not ending.lstrip(".").strip("0") and "_" not in outline and len(text) < 80 * count
    if (
        not is_plain
        or outline.count(ending + "\n") != count
        or outline.count(".") != count * ("." in first)
    ):
        return None
    try:
        ints = list(map(int, text.replace(".", "").split("\n")[:-1]))
    except ValueError:
        return None
    return Scaled(ints, 10 ** (len(ending) - 1))


def _with_exponents(digits: list[str], decimals: list[int]) -> Scaled:
    for i in [i for i, cell in enumerate(digits) if "e" in cell or "E" in cell]:
        digits[i], _, exponent = digits[i].lower().partition("e")
        decimals[i] -= int(exponent)
    most = max(0, *decimals)
    factors = {count: 10 ** (most - count) for count in set(decimals)}
    return Scaled(list(map(mul, map(int, digits), map(factors.__getitem__, decimals))), 10**most)
