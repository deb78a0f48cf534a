"""The end of a file, where a spreadsheet may have rows that are not data."""

from __future__ import annotations

import re
from collections import deque
from collections.abc import Iterator

from ..errors import InputError, quote
from .records import BLANKS, records, split_lines
from .rows import Layout

_WORDS = ("total", "sum", "mean", "average", "avg", "median")
_SUMMARY = rf"(?i)\s*(grand |sub)?({'|'.join(_WORDS)})s?\s*(\(.*\))?\s*[:=]?\s*"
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


def refuse_totals(text: str, layout: Layout, first_line: int) -> None:
    """A row of totals holds numbers, and would pass for one more observation."""
    if not any(map(text.lower().__contains__, _WORDS)):
        return
    rows = [row for row in records(text, layout.dialect, first_line) if not row.sign]
    for row in (row for row in rows[-_SEARCHED:] if layout.has_figures(row.cells)):
        for j, cell in enumerate(row.cells):
            # A label that recurs in its column is a level.
            if (
                re.fullmatch(_SUMMARY, cell)
                and sum(r.cells[j : j + 1] == [cell] for r in rows) == 1
            ):
                count = sum(map(_is_filled, split_lines(text)[row.line - first_line :]))
                raise InputError(
                    f"line {row.line} is labelled {quote(cell.strip())}, and looks like a summary; "
                    f"footer={count} leaves it out, and footer=0 takes it as data"
                )
