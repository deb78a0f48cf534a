"""The end of a file, where a spreadsheet may have rows that are not data."""

from __future__ import annotations

import io
import re

from ..errors import InputError, quote
from .records import BLANKS, records

_SUMMARY = re.compile(r"\s*((?:grand |sub)?totals?|sum|mean|average|avg|median)\s*:?\s*", re.I)
_SEARCHED = 8  # lines


def _last_lines(lines: list[str], count: int) -> list[int]:
    """The positions of the last lines that are not blank, from the end."""
    filled = (i for i in reversed(range(len(lines))) if lines[i].strip(BLANKS))
    return [i for i, _ in zip(filled, range(count))]


def without_footer(text: str, count: int | None) -> str:
    if not count:
        return text
    lines = list(io.StringIO(text, newline=""))
    return "".join(lines[: min(_last_lines(lines, count), default=0)])


def refuse_totals(text: str, first_line: int, delimiter: str) -> None:
    """A row of totals holds numbers, and would pass for one more observation."""
    lines = list(io.StringIO(text, newline=""))
    for count, i in reversed(list(enumerate(_last_lines(lines, _SEARCHED), 1))):
        cells = (cell for record in records(lines[i], delimiter, 1) for cell in record.cells)
        for label in (match[1] for match in map(_SUMMARY.fullmatch, cells) if match):
            if text.count(label) == 1:  # a label that recurs is a level
                raise InputError(
                    f"line {first_line + i} is labelled {quote(label)}, and looks like a summary; "
                    f"--footer {count} (footer=) leaves it out, and --footer 0 takes it as data"
                )
