"""The end of a file, where a spreadsheet may have rows that are not data."""

from __future__ import annotations

import re
from collections import deque
from collections.abc import Iterator
from itertools import islice

from ..errors import InputError, quote
from .cells import is_number
from .records import BLANKS, Dialect, Record, records, split_lines

_WORDS = "total|sum|summe|gesamt|mean|average|avg|median|mittelwert"
_SUMMARY = rf"(?i)\s*((grand|sub)[ -]?)?({_WORDS})s?\s*(\(.*\))?\s*[:=]?\s*"
_SEARCHED = 8  # rows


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


def refuse_totals(text: str, dialect: Dialect, first_line: int) -> None:
    """A row of totals holds numbers, and would pass for one more observation."""
    if not any(map(text.lower().__contains__, _WORDS.split("|"))):
        return
    rows = [row for row in records(text, dialect, first_line) if not row.sign]
    with_numbers = (row for row in reversed(rows) if any(map(is_number, row.cells)))
    for row in reversed(list(islice(with_numbers, _SEARCHED))):
        for j, cell in enumerate(row.cells):
            is_summary = re.fullmatch(_SUMMARY, cell) or (j == 0 and re.match("(?i)total ", cell))
            if is_summary and not _is_level(cell, j, rows):
                count = sum(map(_is_filled, split_lines(text)[row.line - first_line :]))
                raise InputError(
                    f"line {row.line} is labelled {quote(cell.strip())}, and looks like a summary; "
                    f"footer={count} leaves it out, and footer=0 takes it as data"
                )


def _is_level(label: str, j: int, rows: list[Record]) -> bool:
    """A label that recurs in its column is a level, unless it marks subtotals."""
    recurs = sum(row.cells[j : j + 1] == [label] for row in rows) > 1
    return recurs and not label.strip().lower().startswith("sub")
