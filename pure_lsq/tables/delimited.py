"""Delimited text, as blocks of lines that can be parsed anywhere and in any order."""

from __future__ import annotations

import csv
import io
import re
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple, TextIO

from .. import limits
from ..errors import InputError, quote
from .columns import Batch, wanted_positions
from .layout import Layout, find_layout
from .options import ReadOptions
from .records import Record, count_lines, open_quote, read_block, records

_SAMPLE = 500  # lines
_TOTAL = re.compile(
    r"""(?<=[\r\n])[ \t,;"]{0,9}((?:grand )?totals?|sum|mean|average):?"?(?=[\t,;]| +[-\d])""", re.I
)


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
        pattern = r"\s*#\S.*" if self.layout.has_hash_labels else r"\s*#\d+\s*"
        is_full = len(cells) >= len(self.names) and 0 not in self.layout.numeric
        return is_full and bool(re.fullmatch(pattern, cells[0]))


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
    stretches = _stretches(file)
    text, is_last = next(stretches)
    text = text.removeprefix("\N{ZERO WIDTH NO-BREAK SPACE}")
    lines = list(islice(io.StringIO(text, newline=""), _SAMPLE + (options.header or 0)))
    sample = "".join(lines)
    if is_last and sample == text:
        sample = _without_footer(sample, options.footer or 0)
    layout = find_layout(sample, options, hints)
    positions, line = wanted_positions(layout.names, wanted), layout.first_line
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
        _refuse_totals(text, line)
    yield TextBlock(_without_footer(text, options.footer or 0), line, layout, source, positions)


def _stretches(file: TextIO) -> Iterator[tuple[str, bool]]:
    """Whole lines, and whether they are the last. A short stretch joins the one before it."""
    text = ""
    while following := read_block(file):
        if 4 * following.count("\0") > len(following) and not text:
            raise InputError("it is not plain text; if it is UTF-16, give --encoding (encoding=)")
        following = following.replace("\0", " ")  # fixed-width exports pad with NUL
        if text and 8 * len(following) > len(text):
            yield text, False
            text = ""
        text += following
    yield text, True


def _without_footer(text: str, count: int) -> str:
    lines = list(io.StringIO(text.rstrip(), newline="")) if count else [text]
    return "".join(lines[: max(0, len(lines) - count)])


def _refuse_totals(text: str, first_line: int) -> None:
    """A spreadsheet's row of totals holds numbers, and would pass for one more observation."""
    ending = text.rstrip()[-1000:]
    for match in list(_TOTAL.finditer(ending))[-1:]:
        start = len(text.rstrip()) - len(ending) + match.start()
        lines_left = count_lines(ending[match.start() :]) + 1
        if lines_left <= 5 and text.count(match[1]) == 1:
            raise InputError(
                f"line {first_line + count_lines(text[:start])} is labelled {quote(match[1])}, and "
                f"looks like a summary; --footer {lines_left} (footer=) leaves it out, and "
                "--footer 0 takes it as data"
            )
