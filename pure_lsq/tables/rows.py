"""What each record is under a file's layout: a row of data, a part of the layout, or an error."""

from __future__ import annotations

import csv
import re
from collections.abc import Sequence
from typing import NamedTuple

from ..errors import InputError, quote
from .cells import is_date, is_missing, is_number
from .records import BOM, Dialect, Record, records, split_lines

_THOUSAND = r"(^|,) *[-+]?\d{1,3},\d{3}\b"


class Layout(NamedTuple):
    dialect: Dialect
    names: list[str]
    marks: dict[int, str | None]  # of the columns that are wanted
    numeric: list[int]  # the positions of the columns of numbers
    usual_width: int  # of a row, with any empty cells at its end
    header: int  # its line, or 0
    first_line: int  # of the data
    headings: list[list[str]]  # the header and the rows of units, which joined files repeat

    def has_figures(self, cells: Sequence[str]) -> bool:
        """Does this row reach the last column of numbers, and have a number in one of them?"""
        numeric = self.numeric
        return len(cells) > max(numeric, default=0) and any(is_number(cells[j]) for j in numeric)

    def is_skipped(self, record: Record) -> bool:
        if record.sign:
            return self._is_comment(record)
        return [record.cells[0].lstrip(BOM).strip('"'), *record.cells[1:]] in self.headings

    def _is_comment(self, record: Record) -> bool:
        """A # may also start a label, as in #1. Data that is commented out starts as data does."""
        rest = record.cells[0].strip()[1:]
        if self.dialect.comments or record.sign == self.dialect.comment or is_date(rest):
            return True
        if 0 in self.numeric and (is_number(rest) or 0 in self.marks):
            return True
        if not (record.is_open or (self.has_figures(record.cells) and self.is_aligned(record))):
            return True
        if record.is_open or not rest.isdigit():
            raise InputError(
                f"line {record.line} could be a comment, or data labelled "
                f"{quote(record.cells[0])}; give comments=True or comments=False"
            )
        return False

    def is_aligned(self, record: Record) -> bool:
        """Is each cell in its column? Words beside the table are a note, if nothing has slipped."""
        cells, width = record.cells, len(self.names)
        by_blanks = self.dialect.delimiter == " "
        if len(cells) <= width:
            return len(cells) == width or not by_blanks  # there an empty cell leaves no trace
        if by_blanks and width - 1 not in self.numeric:
            return False  # the last label may be two words
        extra = [cell.strip() for cell in cells[width:]]
        if not any(extra):  # trailing delimiters, unless 1,000 has pushed out an empty cell
            could_be_split = self.dialect.delimiter == "," and re.search(_THOUSAND, record.text)
            return len(cells) <= self.usual_width or not could_be_split
        if extra[0] and (is_number(extra[0]) or is_missing(extra[0])):
            return False
        return not any(is_number(cells[j]) for j in range(width) if j not in self.numeric)

    def check_thousands(self, data: Sequence[Record]) -> None:
        """Where rows may stop short, 1,000 can push a number into an empty last column."""
        full = [row for row in data if len(row.cells) == len(self.names)]
        are_split = all(re.search(_THOUSAND, row.text) and is_number(row.cells[-1]) for row in full)
        if self.dialect.delimiter == "," and are_split and 0 < len(full) < len(data):
            raise InputError(
                f"line {full[0].line} may have a comma inside a number, as only such rows reach "
                "the last column; remove those commas, or give names= if the columns are right"
            )

    def check_quotes(self, record: Record) -> None:
        """A stray quote takes in the lines below it, as far as the next one."""
        advice = "give quotes=False if it is an ordinary character"
        if record.is_open and not record.sign:
            raise InputError(f"a quote opens on line {record.line} and is never closed; {advice}")
        if '"' not in record.text or self.dialect.quotes:
            return
        if len(lines := split_lines(record.text)) > 1 and not self._is_one_row(lines):
            raise InputError(
                f"a quote on line {record.line} takes in the lines down to "
                f"{record.next_line - 1}; {advice}, or quotes=True if they are one row"
            )

    def _is_one_row(self, lines: list[str]) -> bool:
        """It is, if its quotes close where cells end, and its lines are not rows themselves."""
        try:
            next(self.dialect.reader(lines, strict=True))
        except csv.Error:
            return False
        unquoted = records("".join(lines), self.dialect._replace(quotes=False), 1)
        return sum(self.has_figures(row.cells) for row in unquoted) < 2
