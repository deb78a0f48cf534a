"""Text into records. The `csv` module does all the parsing; we only keep comments from it."""

from __future__ import annotations

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import Any, NamedTuple

from ..errors import InputError
from .cells import is_number

BLOCK_SIZE = 1 << 18  # characters; small enough to stay in the processor's cache
BLANKS = ' \t\r\n,;|"'  # all that a row with no content may hold
BOM = "\N{ZERO WIDTH NO-BREAK SPACE}"
# A Markdown fence, or what DOS and a logger's power cut leave at the end of a file.
_NOTHING = re.compile(r"(```\w*|[\0\x1a]*)\s*")
_HASH = re.compile(r"#(?!N/A|NV\b|[A-Z/0]+[!?]|#+[,;\t])")  # but not a spreadsheet's error


class Dialect(NamedTuple):
    """The options of these names, with the delimiter settled."""

    delimiter: str
    quotes: bool | None = None
    comments: bool | None = None
    comment: str | None = None

    def reader(self, lines: Iterable[str], strict: bool = False) -> Any:
        return csv.reader(
            lines,
            delimiter=self.delimiter,
            quoting=csv.QUOTE_NONE if self.quotes is False else csv.QUOTE_MINIMAL,
            skipinitialspace=True,
            strict=strict,
        )

    def comment_sign(self, line: str) -> str:
        """What makes this line a comment, if anything does."""
        start = line.lstrip(" " if self.delimiter == "\t" else " \t")
        if self.comment and start.startswith(self.comment):
            return self.comment
        return "#" if self.comments is not False and _HASH.match(start) else ""

    def columns(self, text: str) -> list[list[str]] | None:
        """At the full speed of `csv`, if each line is one row, and all are equally wide."""
        lines = split_lines(text)
        rows = self.reader([*lines, ""])  # an open quote takes in the extra line
        if self.delimiter == " " and "\t" in text:
            rows = () if '"' in text else map(str.split, map(" ".join, rows))
        cells: list[str] = []  # one long list is quicker to make and to cut than many short ones
        try:
            ends = list(map(len, map(cells.__iadd__, rows)))
        except csv.Error:
            return None
        width = ends[0] if ends else 0
        if not width or ends[:-1] != list(range(width, width * len(lines) + 1, width)):
            return None
        return [cells[j::width] for j in range(width)]


class Record(NamedTuple):
    line: int  # on which it starts
    cells: list[str]
    text: str
    sign: str  # that it starts with, if it looks like a comment
    is_open: bool  # whether it ends inside a quote

    @property
    def next_line(self) -> int:
        return self.line + len(split_lines(self.text))


def records(text: str, dialect: Dialect, first_line: int) -> Iterator[Record]:
    """The records that are not blank.

    A comment is one line, whatever quotes it holds. But #7 may be the label of a longer record.
    """
    lines, start = split_lines(text), 0
    unread = chain(lines, [""])  # an open quote takes in the extra line
    shared, by_blanks = dialect.reader(unread), dialect.delimiter == " "
    while start < len(lines):
        reader, last, sign = shared, len(lines), dialect.comment_sign(lines[start])
        if sign and (dialect.comments or not re.match(r"#\d", lines[start])):
            reader, last = dialect.reader([next(unread), ""]), start + 1
        elif lines[start][0] in "`\0\x1a" and _NOTHING.fullmatch(lines[start]):
            reader = dialect.reader([next(unread)[:0]])
        before = reader.line_num
        try:
            cells = next(reader)
        except csv.Error as error:
            raise InputError(
                f"line {first_line + start} cannot be read: {error}; is a quote left open?"
            ) from None
        end = start + reader.line_num - before
        if end > last or "".join(cells).strip():
            own = "".join(lines[start : min(end, last)])
            cells = _between_blanks(cells, own) if by_blanks else cells
            yield Record(first_line + start, cells, own, sign, end > last)
        start = min(end, last)


def _between_blanks(cells: list[str], text: str) -> list[str]:
    """`csv` knows one delimiter, so it leaves tabs in, and finds a cell after a last space."""
    if text.rstrip("\r\n").endswith(" ") and not cells[-1]:
        cells = cells[:-1]
    if "\t" not in text:
        return cells
    split = (c.split() if "\t" in c and f'"{c}"' not in text else [c] for c in cells)
    return list(chain.from_iterable(split))


def unfinished_record(text: str, dialect: Dialect, first_line: int) -> str:
    """The end of the text, from the start of a record whose quote is still open there."""
    if '"' not in text or dialect.columns(text):
        return ""
    found = list(records(text, dialect, first_line))
    return found[-1].text if found and found[-1].is_open and text.endswith(found[-1].text) else ""


def without_comments(rows: list[Record], dialect: Dialect) -> list[Record]:
    """If only rows that start with # hold numbers, those are data with labels such as #a1."""
    plain = [row for row in rows if not row.sign]
    if dialect.comments or any(is_number(cell) for row in reversed(plain) for cell in row.cells):
        return plain
    return [row for row in rows if not row.sign or re.match(r"#\w", row.text)]


def usual_width(rows: Iterable[Sequence[str]]) -> int:
    """The commonest number of cells in a row."""
    counts = Counter(map(len, rows))
    return max(counts, key=counts.__getitem__, default=0)


def filled_width(cells: Sequence[str]) -> int:
    return max((j + 1 for j, cell in enumerate(cells) if cell.strip()), default=0)


def split_lines(text: str) -> list[str]:
    """Unlike `str.splitlines`, only at the line ends that `csv` knows."""
    return list(io.StringIO(text, newline=""))
