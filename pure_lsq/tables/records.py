"""Text into records: whole lines, split at a delimiter, with quotes respected."""

from __future__ import annotations

import csv
import io
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple, TextIO

from .. import limits
from ..errors import InputError
from .cells import is_number

BLOCK_SIZE = 1 << 18  # characters; small enough to stay in the processor's cache
BLANKS = ' \t\r\n,;|"'  # all that a row with no content may hold
_WORD = re.compile(r'"((?:[^"]|"")*)"(?!\S)|(\S+)')
_SPREADSHEET_ERROR = re.compile(r"#(N/A|NV$|[A-Z/0]+[!?]|#+$)")


class Record(NamedTuple):
    line: int
    cells: list[str]

    @property
    def is_blank(self) -> bool:
        """A Markdown fence, or the mark with which DOS ended a file, counts as nothing."""
        text = "".join(self.cells).strip()
        return text in ("", "\x1a") or (len(self.cells) == 1 and text.startswith("```"))

    @property
    def has_comment_sign(self) -> bool:
        first = self.cells[0].lstrip()
        return first.startswith("#") and not _SPREADSHEET_ERROR.match(first)


def records(text: str, delimiter: str, first_line: int) -> Iterator[Record]:
    """The records that are not blank, each with the number of the line on which it starts."""
    for record in _split(io.StringIO(text, newline=""), delimiter, first_line):
        if not record.is_blank:
            yield record


def _split(lines: TextIO, delimiter: str, first_line: int) -> Iterator[Record]:
    if delimiter == " ":
        for number, line in enumerate(lines, first_line):
            yield Record(number, [b or a.replace('""', '"') for a, b in _WORD.findall(line)])
        return
    # A quote in a comment opens no field.
    plain = (line.replace('"', "'") if line.startswith("# ") else line for line in lines)
    reader, number = csv.reader(plain, delimiter=delimiter, skipinitialspace=True), first_line
    try:
        for cells in reader:
            yield Record(number, cells)
            number = first_line + reader.line_num
    except csv.Error as error:
        raise InputError(f"line {number} cannot be read: {error}; is a quote left open?") from None


def filled_width(cells: Sequence[str]) -> int:
    return max((j + 1 for j, cell in enumerate(cells) if cell.strip()), default=0)


def count_lines(text: str) -> int:
    ends = text.count("\n")
    return ends + text.count("\r") - text.count("\r\n") if "\r" in text else ends


def read_block(file: TextIO) -> str:
    """The next stretch of whole lines, or nothing at the end."""
    text = file.read(BLOCK_SIZE)
    rest = file.readline(limits.LINE_LENGTH.most + 1) if text else ""
    begun = len(text) - 1 - max(text.rfind("\n"), text.rfind("\r"))
    limits.LINE_LENGTH.check(begun + len(rest.rstrip("\r\n")))
    return text + rest


def open_quote(text: str, delimiter: str) -> int | None:
    """Where a quoted field starts that is still open at the end of the text."""
    if '"' not in text or delimiter == " ":
        return None
    field = re.compile(
        rf'^# .*|(?:^|(?<=[{re.escape(delimiter)}\r])) *"[^"]*(?:""[^"]*)*("?)', re.M
    )
    return next((match.start() for match in field.finditer(text) if match[1] == ""), None)


def without_comments(rows: list[Record]) -> list[Record]:
    """If only rows that start with # hold numbers, those are data with labels such as #a1."""
    plain = [row for row in rows if not row.has_comment_sign]
    if any(is_number(cell) for row in reversed(plain) for cell in row.cells):
        return plain
    return [row for row in rows if row.cells[0].lstrip()[:2].strip() != "#"] or rows
