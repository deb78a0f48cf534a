"""Delimited text, as blocks of whole records that can be parsed anywhere and in any order."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

from ..errors import InputError
from . import records as text_records
from .account import Account, Extent, Source
from .advice import layout_advice
from .cells import UNSAVED
from .columns import Batch, Wanted
from .files import Opened
from .footer import (
    refuse_column_means,
    refuse_column_sums,
    refuse_subtotals,
    refuse_summary,
    without_footer,
)
from .layout import SAMPLE, find_layout
from .options import ReadOptions
from .records import BLANKS, BOM, Record, records, split_lines, unfinished_record
from .rows import Layout

_DELIMITERS = {",": "commas", ";": "semicolons", "\t": "tabs", " ": "blanks", "|": "bars"}


class TextBlock(NamedTuple):
    layout: Layout
    source: Source
    options: ReadOptions
    text: str
    first_line: int
    is_last: bool = False

    @property
    def names(self) -> list[str]:
        return self.layout.names

    @property
    def numeric(self) -> list[int]:
        return self.layout.numeric

    def load(self) -> Batch:
        layout, origin = self.layout, f"{self.source.name}, line"
        lines: Sequence[int]
        columns: Sequence[Sequence[str]] | None
        if columns := self._regular_columns():
            lines, skipped = range(self.first_line, self.first_line + len(columns[0])), 0
        else:
            rows, skipped = self._checked_rows()
            lines, gaps = [row.line for row in rows], [""] * len(self.names)
            columns = list(zip(*(row.cells + gaps for row in rows))) or [()] * len(gaps)
        cells = {j: columns[j] for j in layout.marks}
        batch = Batch(self.names, cells, lines, origin, layout.marks, self.numeric)
        batch = batch.settled(self.options.na, may_have_thousands=layout.dialect.delimiter != ",")
        if UNSAVED in self.text:
            _refuse_unsaved(batch)
        if not lines:
            return batch
        self._refuse_totals(batch, columns)
        marks = {mark for mark in layout.marks.values() if mark in (".", ",")}
        marks.update(mark for mark, _ in batch.account.marks.values())
        extent = Extent(lines[0], lines[-1], len(lines), skipped, frozenset(marks))
        return batch._replace(account=batch.account + Account({self.source: extent}))

    def _refuse_totals(self, batch: Batch, columns: Sequence[Sequence[str]]) -> None:
        labels = [cells for j, cells in enumerate(columns) if j not in self.numeric]
        if self.options.footer != 0:
            refuse_subtotals(batch, self.text, labels)
        if self.is_last and self.options.footer is None:
            is_whole_file = self.first_line == self.layout.first_line
            refuse_column_sums(batch, is_whole_file)
            if is_whole_file:
                refuse_column_means(batch)

    def _regular_columns(self) -> list[list[str]] | None:
        """The quick way, for a block in which every line is plainly a full row of data."""
        layout, dialect, width = self.layout, self.layout.dialect, len(self.names)
        text = self.text.rstrip("\r\n")
        if any(character in text for character in f"`\x1a{BOM}"):
            return None
        if ("#" in text or dialect.comment) and any(map(dialect.comment_sign, split_lines(text))):
            return None
        columns = dialect.columns(text)
        if not columns or len(columns) not in (width, max(width, layout.usual_width)):
            return None
        first, rows = columns[0], partial(zip, *columns)
        if any(own[0] in first and tuple(own) in rows() for own in layout.headings):
            return None
        if dialect.delimiter == " " and not all(columns[width - 1]):
            return None
        has_blank_rows = not all(first) and not all(map(any, rows()))
        return None if has_blank_rows or any(map(any, columns[width:])) else columns

    def _checked_rows(self) -> tuple[list[Record], int]:
        """The rows of data, and the number of records that were part of the layout."""
        layout = self.layout
        try:
            found = list(records(self.text, layout.dialect, self.first_line))
            rows = [record for record in found if not layout.is_skipped(record)]
            for record in found:
                layout.check_quotes(record)
            for i, row in enumerate(rows):
                if not layout.is_aligned(row):
                    raise InputError(self._misfit(rows, i))
        except InputError as error:
            raise type(error)(f"{self.source.name}, {error}") from None
        return rows, len(found) - len(rows)

    def _misfit(self, rows: list[Record], i: int) -> str:
        layout, row = self.layout, rows[i]
        is_data = [layout.has_figures(r.cells) and layout.is_aligned(r) for r in rows]
        advice = layout_advice(row.text, i, [r.line for r in rows], is_data)
        advice.append("set delimiter=, header= or names= if the layout is misread")
        return (
            f"line {row.line} has {len(row.cells)} cells, but there are {len(self.names)} columns; "
            + ", or ".join(advice)
        )


def _refuse_unsaved(batch: Batch) -> None:
    for column in map(batch.at, batch.cells):
        if UNSAVED in column.cells:
            raise InputError(
                f"{column.place(column.cells.index(UNSAVED))}: the workbook has no value for this "
                "formula; open it in a spreadsheet program, recalculate and save it"
            )


def text_blocks(file: Opened, wanted: Wanted) -> Iterator[TextBlock]:
    """The file's data in blocks, of which there is at least one."""
    options = file.options
    stretches = without_footer(file.text, options.footer) if options.footer else file.text
    lines, sampled = _first_lines(stretches, options)
    layout = find_layout(lines[:sampled], options, wanted)
    delimiter = layout.dialect.delimiter
    form = f"{_DELIMITERS.get(delimiter, repr(delimiter))} between cells"
    source = Source(file.name, layout.header, f"sheet {file.sheet!r}" if file.sheet else form)
    block = partial(TextBlock, layout, source, options)
    text, line = "".join(lines[layout.first_line - 1 :]), layout.first_line
    for following in stretches:
        # A short last stretch joins the one before it, so that a row of totals is seen in context.
        if 8 * len(following.strip(BLANKS)) > min(len(text), text_records.BLOCK_SIZE):
            end = len(text) - len(unfinished_record(text, layout.dialect, line))
            yield block(text[:end], line)
            text, line = text[end:], line + len(split_lines(text[:end]))
        text += following
    if options.footer is None:
        refuse_summary(text, layout.dialect, line)
    yield block(text, line, is_last=True)


def _first_lines(stretches: Iterator[str], options: ReadOptions) -> tuple[list[str], int]:
    """The lines so far, and how many of them make the sample. Leading comments come on top."""
    lines: list[str] = []
    start = end = size = 0
    for stretch in stretches:
        lines += split_lines(stretch)
        while end < len(lines) and end - start < SAMPLE and size < text_records.BLOCK_SIZE:
            is_above = end < max(options.header or 0, (options.first_line or 1) - 1)
            if is_above or (start == end and lines[end][:2].strip() in ("", "#")):
                start += 1
            else:
                size += len(lines[end])
            end += 1
        if end < len(lines):
            break
    return lines, end
