"""Delimited text, as blocks of lines that can be parsed anywhere and in any order."""

from __future__ import annotations

import csv
import io
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple, TextIO

from .. import limits
from ..errors import InputError
from .cells import is_number
from .columns import Batch, wanted_positions
from .layout import Layout, find_layout
from .options import ReadOptions
from .records import Record, count_lines, open_quote, read_block, records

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
        width, delimiter = len(self.names), self.layout.delimiter
        try:
            for record in records(self.text, delimiter, self.first_line):
                line, cells = record
                if record.has_comment_sign and not self._is_labelled_row(cells):
                    continue
                # Between blanks an empty cell leaves no trace, so there a short row is ambiguous.
                if "".join(cells[width:]).strip() or (delimiter == " " and len(cells) < width):
                    raise InputError(
                        f"line {line} has {len(cells)} cells, but there are {width} columns; if "
                        "the "
                        "layout is misread, set --delimiter, --header or --names"
                    )
                yield Record(line, cells[:width] + [""] * (width - len(cells)))
        except InputError as error:
            raise type(error)(f"{self.source}, {error}") from None

    def _is_labelled_row(self, cells: list[str]) -> bool:
        """Is this data under a label such as #1, and not a comment?"""
        numeric = self.layout.numeric
        is_full = (
            len(cells) >= len(self.names) and 0 not in numeric and cells[0].lstrip()[1:2] != " "
        )
        return is_full and any(is_number(cells[j]) for j in numeric if j < len(cells))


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
    file: TextIO,
    source: str,
    options: ReadOptions,
    wanted: Sequence[str] | None,
    hints: Sequence[str],
) -> Iterator[TextBlock]:
    """The file's data in blocks, of which there is at least one."""
    text = read_block(file).removeprefix("\N{ZERO WIDTH NO-BREAK SPACE}")
    if "\0" in text:
        raise InputError("it is not plain text; if it is UTF-16, give --encoding (encoding=)")
    lines = list(islice(io.StringIO(text, newline=""), _SAMPLE + (options.header or 0)))
    layout = find_layout("".join(lines), options, hints)
    positions, line = wanted_positions(layout.names, wanted), layout.first_line
    text = text[sum(map(len, lines[: line - 1])) :]
    while True:
        while (start := open_quote(text, layout.delimiter)) is not None:
            more = read_block(file)
            if not more or len(text) - start > limits.LINE_LENGTH.most:
                raise InputError(
                    f"a quote opens on line {line + count_lines(text[:start])} and is never closed"
                )
            text += more
        yield TextBlock(text, line, layout, source, positions)
        line += count_lines(text)
        if not (text := read_block(file)):
            return
