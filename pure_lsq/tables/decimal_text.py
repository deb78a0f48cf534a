"""A column of decimal text as integers over a power of ten, without a loop in Python.

Turn every digit into 0, and "-12.50" becomes the *shape* "-00.00". A column of thousands of
numbers has only a few shapes. So we check each shape once, and it tells how many decimals every
number of that shape has. With the points deleted, `int` does the rest.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from contextlib import suppress
from itertools import repeat
from operator import mul, sub

from ..arithmetic.scaled import Scaled

_TO_SHAPE = bytes.maketrans(b"123456789,E", b"000000000.e")
_SHAPE = re.compile(rb" *[+-]?(?=\.?0)0{0,40}(?:\.(0{0,40}))?(e[+-]?00?)? *")


def plain_decimals(cells: Sequence[str], mark: str) -> Scaled | None:
    """The cells' exact values, or None unless all are ordinary numbers with this decimal mark.

    >>> plain_decimals(["1.5", "-0.25", "3e1"], ".")
    Scaled(ints=[150, -25, 3000], denominator=100)
    """
    text = "\n".join(cells).encode("ascii", "replace")  # bytes are quicker to cut and to convert
    if (b"," if mark == "." else b".") in text:
        return None
    outline, bare = text.translate(_TO_SHAPE), text.translate(None, b".,")
    if len(digits := bare.split(b"\n")) != len(cells):
        return None
    if (places := _common_decimals(outline, len(cells), len(text) - len(bare))) is not None:
        with suppress(ValueError):
            return Scaled(list(map(int, digits)), 10**places)
    shapes = outline.split(b"\n")
    matches = {shape: _SHAPE.fullmatch(shape) for shape in set(shapes)}
    decimals = {shape: len(match[1] or "") for shape, match in matches.items() if match}
    if len(decimals) < len(matches):
        return None
    if b"e" in outline:
        return _with_exponents(digits, list(map(decimals.__getitem__, shapes)))
    most = max(decimals.values())
    factors = {shape: 10 ** (most - count) for shape, count in decimals.items()}
    return Scaled(list(map(mul, map(int, digits), map(factors.__getitem__, shapes))), 10**most)


def _common_decimals(outline: bytes, count: int, marks: int) -> int | None:
    """The commonest case: every number has as many decimals as the first."""
    if b"_" in outline or len(outline) > 80 * count:
        return None
    if not marks:
        return 0
    outline += b"\n"
    ending = re.match(rb"[^.\n]*(\.0+\n)", outline)
    is_common = ending and marks == count == outline.count(ending[1])
    return len(ending[1]) - 2 if ending and is_common else None


def _with_exponents(digits: list[bytes], decimals: list[int]) -> Scaled:
    mantissas, _, exponents = zip(*map(bytes.partition, map(bytes.lower, digits), repeat(b"e")))
    powers = {exponent: int(exponent or 0) for exponent in set(exponents)}
    decimals = list(map(sub, decimals, map(powers.__getitem__, exponents)))
    most = max(0, *decimals)
    factors = {count: 10 ** (most - count) for count in set(decimals)}
    return Scaled(list(map(mul, map(int, mantissas), map(factors.__getitem__, decimals))), 10**most)
