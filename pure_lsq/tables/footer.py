"""Rows that a spreadsheet adds to its data, and that would pass for more observations.

One near the end is known by its label. One without a label, or among the data, is known by its
numbers: they are the sums or the means of those above.
"""

from __future__ import annotations

import re
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from itertools import compress, islice, takewhile
from math import gcd, isqrt
from operator import itemgetter

from ..arithmetic import FLOAT
from ..arithmetic.scaled import Scaled
from ..errors import InputError, quote
from .cells import is_number
from .columns import Batch
from .records import BLANKS, Dialect, Record, records, split_lines

_SUMS = "total|sum|gesamt"
_WORDS = f"{_SUMS}|summe|mean|average|avg|median|mittelwert|minimum|maximum|stdev|std dev"
_SUMMARY = rf"(?i)\s*((grand|sub)[ -]?)?({_WORDS})s?\s*(\(.*\))?\s*[:=]?\s*"
_VAGUE = "min max sd std se sem n count".split()  # also names and units: one proves nothing
_SEARCHED, _MANY = 8, 100  # rows
_MOST_DECIMALS = 350  # enough for the smallest float


def without_footer(stretches: Iterator[str], count: int) -> Iterator[str]:
    """The text without its last `count` lines that are not blank."""
    held: deque[str] = deque()
    filled = 0
    for stretch in stretches:
        lines, released = split_lines(stretch), []
        held.extend(lines)
        filled += sum(map(_is_filled, lines))
        while filled > count:
            released.append(held.popleft())
            filled -= _is_filled(released[-1])
        yield "".join(released)


def _is_filled(line: str) -> bool:
    return bool(line.strip(BLANKS))


def _mentions(text: str, words: str) -> bool:
    return any(map(text.lower().__contains__, words.split("|")))


def refuse_summary(text: str, dialect: Dialect, first_line: int) -> None:
    """Among the last rows of the file's last block."""
    if not _mentions(text, f"{_WORDS}|max"):
        return
    rows = [row for row in records(text, dialect, first_line) if not row.sign]
    with_numbers = (row for row in reversed(rows) if any(map(is_number, row.cells)))
    last = [(row.line, _summary_label(row, rows)) for row in islice(with_numbers, _SEARCHED)]
    certain = [(line, label) for line, label in last if label and label.lower() not in _VAGUE]
    closing = list(takewhile(itemgetter(1), last))  # only here does a vague label count
    if certain or {"min", "max"} <= {label.lower() for _, label in closing}:
        line, label = min(certain + closing)
        count = sum(map(_is_filled, split_lines(text)[line - first_line :]))
        raise InputError(
            f"line {line} is labelled {quote(label)}, and looks like a summary; "
            f"footer={count} leaves it out, and footer=0 takes it as data"
        )


def _summary_label(row: Record, rows: list[Record]) -> str:
    for j, cell in enumerate(row.cells):
        is_summary = re.fullmatch(_SUMMARY, cell) or (j == 0 and re.match("(?i)total ", cell))
        if (is_summary or cell.strip().lower() in _VAGUE) and not _is_level(cell, j, rows):
            return cell.strip()
    return ""


def _is_level(label: str, j: int, rows: list[Record]) -> bool:
    """A label that recurs in its column is a level, unless it marks subtotals."""
    recurs = sum(row.cells[j : j + 1] == [label] for row in rows) > 1
    return recurs and not label.strip().lower().startswith("sub")


def refuse_subtotals(batch: Batch, text: str, labels: Sequence[Sequence[str]]) -> None:
    """A label such as "East Total" proves nothing, unless its row adds up the ones above."""
    if not labels or not _mentions(text, _SUMS):
        return
    is_named = re.compile(r"(?i)totals?\b|\bsum\b|summe|gesamt").search
    named = {i for cells in labels for i in compress(range(len(cells)), map(is_named, cells))}
    ends, columns = sorted(named), _numbers(batch) if named else []
    for start, end in zip([0] + [i + 1 for i in ends], ends):
        if end - start > 1 and columns and all(_adds_up(own, start, end) for own in columns):
            raise InputError(
                f"{batch.origin} {batch.rows[end]} is a total of the {end - start} rows above it; "
                "remove such rows, or give footer=0 to read them as data for where= to leave out"
            )


def refuse_column_sums(batch: Batch, is_whole_file: bool) -> None:
    """In the last row. If earlier blocks are gone, a sum still dwarfs the rows of its own."""
    columns, last = _numbers(batch), len(batch.rows) - 1
    if is_whole_file:
        are_sums = last > 2 and all(_adds_up(own, 0, last) for own in columns)
    else:
        are_sums = last > _MANY and all(_dwarfs(u[-1], u[:-1]) for u, _ in columns)
    if are_sums and len(columns) > 1:
        raise InputError(
            f"{batch.origin} {batch.rows[last]} looks like the sum of the rows above it; "
            "footer=1 leaves it out, and footer=0 takes it as data"
        )


def refuse_column_means(batch: Batch) -> None:
    """Among the last rows of a whole file, which may also hold the sums, the SD or the count."""
    columns, lines = _numbers(batch), batch.rows
    for end in range(len(lines) - 1, max(len(lines) - 5, 3), -1) if len(columns) > 1 else ():
        follows_gap = lines[end] - lines[end - 1] > 1 and lines[end - 1] - lines[0] == end - 1
        for i in range(end, len(lines)):
            # A measurement at the centre of the design can be the mean too, so more must show.
            if all(_is_mean(own, end, i) for own in columns) and (
                (follows_gap and i == end) or any(_looks_computed(own, end, i) for own in columns)
            ):
                raise InputError(
                    f"{batch.origin} {lines[i]} looks like the mean of the rows above it; "
                    f"footer={len(lines) - end} leaves it out, and footer=0 takes it as data"
                )


def _is_mean(column: Scaled, end: int, i: int) -> bool:
    """To within the rounding of the last decimal, or of the floats that were added."""
    terms, value = column.ints[:end], column.ints[i]
    slack = _last_place([*terms, value], column.denominator) * 2 / 3
    return abs(Fraction(sum(terms), end) - value) <= slack + max(map(abs, terms)) // 10**12


def _looks_computed(column: Scaled, end: int, i: int) -> bool:
    """Has it more decimals than the data, or so many digits that it is no coincidence?"""
    terms, value = column.ints[:end], column.ints[i]
    place = _last_place(terms, column.denominator)
    return (
        _last_place([value], column.denominator) < place or max(terms) - min(terms) > 10**6 * place
    )


def _last_place(ints: list[int], denominator: int) -> Fraction:
    """One in the last decimal that these numbers need, as a numerator over their denominator."""
    least = denominator // gcd(denominator, *ints)
    decimals = next((k for k in range(_MOST_DECIMALS) if not 10**k % least), _MOST_DECIMALS)
    return Fraction(denominator, 10**decimals)


def _numbers(batch: Batch) -> list[Scaled]:
    with suppress(InputError):  # whoever reads the column reports that
        return [batch.at(j).numbers(FLOAT)[0] for j in batch.cells if j in batch.numeric]
    return []


def _dwarfs(total: int, terms: list[int]) -> bool:
    return abs(total) > 10 * max(map(abs, terms)) > 0 and abs(total) >= abs(sum(terms))


def _adds_up(column: Scaled, start: int, end: int) -> bool:
    """To within the rounding of the printed terms, or of the floats that were added."""
    total = column.ints[end]
    slack = isqrt(end - start) // 2 * (column.denominator > 1) + abs(total) // 10**12
    return abs(sum(column.ints[start:end]) - total) <= slack < abs(total) / 8
