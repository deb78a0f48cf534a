"""Claimed numbers. Text claims the digits that it shows, so "0.50" says more than "0.5" does."""

from __future__ import annotations

import re
from decimal import Decimal
from fractions import Fraction
from functools import partial
from math import inf
from os import PathLike
from typing import Any, NamedTuple

from ..arithmetic.numbers import Exact, convert_each, magnitude, rational
from ..errors import ShapeError
from ..matrix.entries import as_rows, rectangle
from ..report.document import printable
from ..report.numbers import show
from ..tables.cells import is_missing

_DECIMAL = re.compile(r"[^./eEdD]*\.?([0-9]*)(?:[eEdD]([+-]?[0-9]+))?")


class Claim(NamedTuple):
    value: Exact
    margin: Exact  # half a unit of the last digit printed; 0 unless this is decimal text
    given: Any

    @property
    def is_missing(self) -> bool:
        """NA is how R writes the coefficient of a column that it dropped. Its value is 0."""
        return not self.value and is_missing(self.given)

    def __str__(self) -> str:
        if isinstance(self.given, (str, Decimal)):
            return printable(str(self.given).strip())
        if self.is_missing:
            return "NA"
        return show(float(self.given)) if isinstance(self.given, float) else legible(self.value)


def claim(given: Any) -> Claim:
    """
    >>> claim("-3.88").margin, claim("1.5e3").margin, claim("1/3").margin
    (Fraction(1, 200), Fraction(50, 1), 0)
    """
    if is_missing(given):
        return Claim(0, 0, given)
    value = rational(given)
    if isinstance(given, (str, Decimal)):
        text = str(given).strip().replace("\N{MINUS SIGN}", "-")
        if parts := _DECIMAL.fullmatch(text):
            last_place = int(Decimal(parts[2] or 0)) - len(parts[1])
            return Claim(value, Fraction(10) ** last_place / 2, given)
    return Claim(value, 0, given)


def is_file(claimed: Any) -> bool:
    return isinstance(claimed, (str, PathLike)) or hasattr(claimed, "read")


def claimed_rows(
    values: Any, name: str, decimal: str | None = None, encoding: str | None = None
) -> list[list[Claim]]:
    """From rows, or from a file. A flat sequence is taken as a column."""
    if is_file(values):
        from .reading import read_claim

        values = read_claim(values, decimal=decimal, encoding=encoding)
    rows, is_flat = as_rows(values, name)
    place = f"entry {{0}} of {name}" if is_flat else f"row {{0}}, column {{1}} of {name}"
    return [
        convert_each(claim, row, partial(place.format, i))
        for i, row in enumerate(rectangle(rows, name)[0])
    ]


def one_solution(rows: list[list[Claim]], count: int) -> list[Claim]:
    """It may be a row or a column."""
    claims = [entry for row in rows for entry in row]
    if len(claims) != count:
        raise ShapeError(f"there are {count} unknowns, but x has {len(claims)} entries")
    return claims


def legible(value: Exact) -> str:
    """A short fraction as it is, and a long one to the digits that tell floats apart."""
    is_short = value.numerator.bit_length() + value.denominator.bit_length() < 60
    return show(value) if is_short else show(value, 17)


def log_size(value: Exact) -> float:
    """log₁₀|value|. Sizes are compared as logarithms, which no exact number overflows."""
    return magnitude(value) if value else -inf
