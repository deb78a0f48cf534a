"""What is known of a matrix's entries, and so what counts as zero.

Data that were rounded stand for any values within their last place. Let E hold those margins,
entry by entry. A combination v of the columns is *noise* if some matrix within the margins takes it
to zero, which is just when |Av| ≤ E|v| in every row (Oettli and Prager). Rescaling a row or a
column rescales both sides alike, so units decide nothing.

Whole numbers have no margin. A float has its last place, a float32 its own, and longer text the
digits that it shows. We allow four last places, and ask only that the rows keep within their
margins in the mean square, since entries that were computed carry a few roundings.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from fractions import Fraction
from functools import cached_property
from math import log2
from operator import mul
from typing import Protocol

from ..arithmetic import FLOAT, Arithmetic, Number
from ..arithmetic.floats import Single
from ..arithmetic.numbers import leading_digits, rational
from ..arithmetic.scaled import Scaled
from ..arithmetic.vectors import dot, scatter
from .columns import Columns
from .gram import Combination, Gram

SLACK_BITS = 2  # four last places
_LONG_TEXT = 10**17  # a float never needs more digits than this has zeros
_WHOLE_BITS = 48
_CHANCE_BITS = 12  # a float with fewer bits than this after its point is often whole by chance


class Noise(Protocol):
    """What `rank` asks about the margins of a matrix."""

    @property
    def known(self) -> Sequence[int | None]:
        """For each column, the `known_bits` of its length."""

    def moves(self, v: Combination) -> Iterable[tuple[int, Combination]]:
        """For each source of error, its known bits, and the part of v that it moves."""

    def explains(self, v: Combination) -> bool:
        """Is Av noise?"""

    def reweighted(self, v: Combination) -> Gram | None:
        """The Gram matrix with each row in units of its noise, unless no weights could help.

        Here v is the least-squares fit of one column to the others. It serves the large rows best,
        and so may miss a dependency that holds in every row.
        """


def known_bits(values: Sequence[Number], arithmetic: Arithmetic) -> int | None:
    """How many leading bits of these data are known. None means all: they are whole numbers."""
    if arithmetic.exact:
        return None
    types = set(map(type, values))
    bits = type_bits(types, arithmetic)
    if all(value == int(value) and abs(value) < 1 << bits for value in values):
        return None
    return max(bits, _bits_shown(values, arithmetic)) if types & {int, Fraction} else bits


def type_bits(types: set[type], arithmetic: Arithmetic) -> int:
    """The fewest bits that numbers of these types have. `digits=` takes floats as they stand."""
    narrow = [kind.bits for kind in types if issubclass(kind, Single) and arithmetic is FLOAT]
    return min(narrow, default=arithmetic.bits)


def _bits_shown(values: Sequence[Number], arithmetic: Arithmetic) -> int:
    """The length of the longest text that is more than a rounded number printed at length."""
    longest = 0
    for value in values:
        if isinstance(value, (int, Fraction)) and abs(value.numerator) >= _LONG_TEXT:
            digits = _significand(value)
            change = Fraction(rational(arithmetic.nearest(value)), value) - 1
            if digits >= _LONG_TEXT and abs(change) * digits > 1:
                longest = max(longest, digits)
    return longest.bit_length()


def _significand(value: int | Fraction) -> int:
    """Its decimal digits, without the zeros at their end."""
    top, bottom = abs(value.numerator), value.denominator
    digits, _ = leading_digits(top, bottom, int(top.bit_length() / log2(10)) + 8)
    while digits % 10 == 0:
        digits //= 10
    return digits


def column_moves(v: Combination, known: Sequence[int | None]) -> list[tuple[int, Combination]]:
    """The moves, if each column errs on its own."""
    return [(bits, {j: weight}) for j, weight in v.items() if (bits := known[j]) is not None]


def within(residuals: Scaled, margins: Scaled) -> bool:
    """Do the residuals keep within their rows' margins, in the mean square?"""
    count, total = len(margins.ints) - margins.ints.count(0), 0.0
    for r, margin in zip(residuals.ints, margins.ints):
        size, allowed = abs(r) * margins.denominator, margin * residuals.denominator
        if size > count * allowed:
            return False
        total += (size / allowed) ** 2 if size else 0
    return total <= count


def row_weights(margins: list[int]) -> list[int]:
    """Powers of two in proportion to 1/margin². A row without a margin weighs as the heaviest."""
    lengths = [margin.bit_length() for margin in margins]
    longest, shortest = max(lengths), min(filter(None, lengths), default=0)
    return [1 << 2 * (longest - (length or shortest)) for length in lengths]


class EntryNoise:
    """The noise of a matrix whose entries were rounded one by one."""

    def __init__(self, A: Columns, arithmetic: Arithmetic) -> None:
        self._A, self._bits = A, arithmetic.bits
        self.known = [known_bits(column, arithmetic) for column in A.entries]

    def moves(self, v: Combination) -> Iterable[tuple[int, Combination]]:
        return column_moves(v, self.known)

    def explains(self, v: Combination) -> bool:
        return within(*self._residuals_and_margins(v))

    def reweighted(self, v: Combination) -> Gram | None:
        r, margins = self._residuals_and_margins(v)
        # r is perpendicular to the other columns, so r·Au = r·r for every fit u, and noise can
        # take no more than |r|·margins from that.
        reach = sum(map(mul, map(abs, r.ints), margins.ints)) * r.denominator
        if dot(r.ints, r.ints) * margins.denominator > 4 * reach:
            return None
        return self._A.gram(row_weights(margins.ints))

    def _residuals_and_margins(self, v: Combination) -> tuple[Scaled, Scaled]:
        x = scatter(v.values(), v, len(self.known))
        return self._A.times(x), self._E.times(list(map(abs, x)))

    @cached_property
    def _E(self) -> Columns:
        return self._A.with_entries(list(map(self._margins, self._A.vectors, self.known)))

    def _margins(self, column: Scaled, known: int | None) -> Scaled:
        """A whole number gets a far smaller margin, but not none, since v itself is not exact."""
        ints, d = column
        bits = known or self._bits
        surely_whole = d << max(0, bits - _CHANCE_BITS if known else bits)
        margins = [
            a if a < surely_whole and not a % d else a << _WHOLE_BITS for a in map(abs, ints)
        ]
        return Scaled(margins, d << bits + _WHOLE_BITS - SLACK_BITS)
