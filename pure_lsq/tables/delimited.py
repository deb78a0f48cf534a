"""Delimited text, as blocks of lines that can be parsed anywhere and in any order."""

from __future__ import annotations

import csv
import io
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple, TextIO

from .. import limits
from ..errors import InputError, quote
from .cells import is_date, is_number
from .columns import Batch, Wanted
from .footer import refuse_totals, without_footer
from .layout import Layout, find_layout
from .options import ReadOptions
from .records import BLANKS, Record, count_lines, open_quote, read_block, records

_SAMPLE = 500  # lines


class TextBlock(NamedTuple):
    text: str
    first_line: int
    layout: Layout
    source: str
    wanted: list[int]

    @property
    def names(self) -> list[str]:
        return self.layout.names

    def load(self) -> Batch:
        rows: Sequence[int]
        if columns := self._regular_columns():
            rows = range(self.first_line, self.first_line + len(columns[0]))
        else:
            found = list(self._records())
            rows = [record.line for record in found]
            columns = list(zip(*(record.cells for record in found))) or [()] * len(self.names)
        cells = {j: columns[j] for j in self.wanted}
        return Batch(self.names, cells, rows, f"{self.source}, line", self.layout.marks)

    def _regular_columns(self) -> list[Sequence[str]] | None:
        """The quick way, for a block in which every line is a full row of data."""
        text, delimiter, width = self.text, self.layout.delimiter, len(self.names)
        if "\r" in text:
            text = text.replace("\r\n", "\n").replace("\r", "\n")
        text = text.rstrip("\n") + "\n"
        split = _split_quoted if '"' in text else _split_plain
        columns = split(text, delimiter, text.count("\n"))
        if not columns or len(columns) < width or any(map(any, columns[width:])):
            return None
        may_skip = not all(columns[0]) or ("#" in text and "#" in "".join(columns[0]))
        return None if may_skip else columns

    def _records(self) -> Iterator[Record]:
        width = len(self.names)
        try:
            for record in records(self.text, self.layout.delimiter, self.first_line):
                if not self._is_comment(record):
                    self._check(*record)
                    yield Record(record.line, (record.cells + [""] * width)[:width])
        except InputError as error:
            raise type(error)(f"{self.source}, {error}") from None

    def _is_comment(self, record: Record) -> bool:
        """A # may also start a label, as in #1. Data that is commented out starts as data does."""
        if not record.has_comment_sign or self.layout.comments is not None:
            return record.has_comment_sign and bool(self.layout.comments)
        cells, numeric, rest = record.cells, self.layout.numeric, record.cells[0].strip()[1:]
        is_full = len(cells) >= len(self.names) and any(
            is_number(cells[j]) for j in numeric if j < len(cells)
        )
        if not is_full or 0 in numeric or rest[:1] in " #" or is_date(rest):
            return True
        if not rest.isdigit():
            raise InputError(
                f"line {record.line} could be a comment, or data labelled {quote(cells[0])}; "
                "give --comments or --no-comments (comments=)"
            )
        return False

    def _check(self, line: int, cells: list[str]) -> None:
        """Words beside the table are a note. An extra number means that the row has slipped."""
        width, delimiter = len(self.names), self.layout.delimiter
        # Between blanks an empty cell leaves no trace, so there any other length is ambiguous.
        if len(cells) != width and (delimiter == " " or any(map(is_number, cells[width:][:1]))):
            raise InputError(
                f"line {line} has {len(cells)} cells, but there are {width} columns; "
                "if the layout is misread, set --delimiter, --header or --names"
            )
        if any(cell[:1] in "\r\n" and cell.count(delimiter) >= max(width - 1, 1) for cell in cells):
            raise InputError(
                f"line {line} ends with a lone quote, which takes in the rows below it"
            )


def _split_plain(text: str, delimiter: str, count: int) -> list[Sequence[str]] | None:
    """Split the whole block at once. Each line's end becomes a cell, to show that rows line up."""
    cells = text.replace("\n", f"{delimiter}\0{delimiter}").split(delimiter.strip(" ") or None)
    stride = cells.index("\0") + 1
    size = count * stride
    if not size <= len(cells) <= size + 1 or cells[stride - 1 : size : stride].count("\0") != count:
        return None
    return [cells[j:size:stride] for j in range(stride - 1)]


def _split_quoted(text: str, delimiter: str, count: int) -> list[Sequence[str]] | None:
    try:
        rows = list(csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True))
    except csv.Error:
        return None
    regular = delimiter != " " and len(rows) == count and len(set(map(len, rows))) == 1
    return list(zip(*rows)) if regular else None


def text_blocks(
    file: TextIO, source: str, options: ReadOptions, wanted: Wanted
) -> Iterator[TextBlock]:
    """The file's data in blocks, of which there is at least one."""
    stretches = _stretches(file)
    text, is_last = next(stretches)
    text = text.removeprefix("\N{ZERO WIDTH NO-BREAK SPACE}")
    lines = list(islice(io.StringIO(text, newline=""), _SAMPLE + (options.header or 0)))
    sample = "".join(lines)
    if is_last and sample == text:
        sample = without_footer(sample, options.footer)
    layout = find_layout(sample, options, wanted)
    positions, line = wanted.positions(layout.names), layout.first_line
    text = text[sum(map(len, lines[: line - 1])) :]
    while True:
        while (start := open_quote(text, layout.delimiter)) is not None:
            if is_last or len(text) - start > limits.LINE_LENGTH.most:
                opening = line + count_lines(text[:start])
                raise InputError(f"a quote opens on line {opening} and is never closed")
            more, is_last = next(stretches)
            text += more
        if is_last:
            break
        yield TextBlock(text, line, layout, source, positions)
        line += count_lines(text)
        text, is_last = next(stretches)
    if options.footer is None:
        refuse_totals(text, line, layout.delimiter)
    yield TextBlock(without_footer(text, options.footer), line, layout, source, positions)


def _stretches(file: TextIO) -> Iterator[tuple[str, bool]]:
    """Whole lines, and whether they are the last. A short stretch joins the one before it."""
    text = ""
    while following := read_block(file):
        if 4 * following.count("\0") > len(following) and not text:
            raise InputError("it is not plain text; if it is UTF-16, give --encoding (encoding=)")
        following = following.replace("\0", " ")  # fixed-width exports pad with NUL
        if text and 8 * len(following.strip(BLANKS)) > min(len(text), 1 << 18):
            yield text, False
            text = ""
        text += following
    yield text, True
