"""Where the table is in a file: its header, its first row of data, and its decimal marks.

The last rows of a sample show which columns hold numbers. Data starts where those columns start
to hold them. Of the rows of words above that, one is the header: the one with the names that the
formula asks for, or else the last that is not a row of units.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import zip_longest
from typing import NamedTuple

from ..errors import InputError
from .cells import evident_mark, is_date, is_missing, is_nearly_a_number, is_number, tidy
from .columns import folded
from .delimiters import find_delimiter
from .options import ReadOptions
from .records import Record, records, without_comments

_UNIT = re.compile(
    r"[\[(].*[\])]|.*[°%/µμΩ].*|-|deg.*|[pnumckMG]?(?:[smgVAWJNKLlFC]|Hz|Pa|bar|mol|[oO]hms?|eV)\^?\d?"
    r"|sec|min|h|d|ppm|rpm|dB|rad|in|ft|lb|psi|mph|counts?|a\.?u\.?"
)


class Layout(NamedTuple):
    delimiter: str
    names: list[str]  # a column that the header leaves blank has an empty name
    marks: dict[int, str | None]
    numeric: list[int]
    first_line: int  # of the data
    has_hash_labels: bool


def find_layout(sample: str, options: ReadOptions, wanted: Sequence[str]) -> Layout:
    declared = re.match(r'"?sep=(.)"?\1*\s*?[\r\n]', sample, re.I)
    delimiter = options.delimiter or (declared[1] if declared else find_delimiter(sample))
    rows = [row for row in records(sample, delimiter, 1) if not (declared and row.line == 1)]
    body = without_comments(rows)
    if not body:
        raise InputError("there is no data in it")
    table = _Sample(body, [_uncommented(r, delimiter) for r in rows if r.has_comment_sign])
    if options.header is None:
        header = table.named_row(wanted) or table.likely_header()
    else:
        header = next((_uncommented(r, delimiter) for r in rows if r.line == options.header), None)
        if options.header and not header:
            raise InputError(f"line {options.header} cannot be the header, as it is blank")
    first_line = table.start_of_data(header) if options.header != 0 else rows[0].line
    data = [row.cells for row in body if row.line >= first_line]
    if header:
        names = list(map(tidy, header.cells))
    else:
        names = [f"V{j + 1}" for j in range(max(map(_filled_width, data), default=0))]
    names[: len(options.names)] = options.names
    marks = _decimal_marks(data, len(names), delimiter, options.decimal)
    return Layout(delimiter, names, marks, table.numeric, first_line, body[-1].has_comment_sign)


def _uncommented(row: Record, delimiter: str) -> Record:
    if not row.has_comment_sign:
        return row
    first = row.cells[0].strip().lstrip("#")
    return Record(
        row.line, row.cells[1:] if delimiter == " " and not first else [first, *row.cells[1:]]
    )


def _filled_width(cells: Sequence[str]) -> int:
    return max((j + 1 for j, cell in enumerate(cells) if cell.strip()), default=0)


class _Sample:
    def __init__(self, rows: list[Record], comments: list[Record]) -> None:
        self.rows, self.comments = rows, comments
        self.tail = tail = rows[max(len(rows) // 2, len(rows) - 30) :]
        columns = zip_longest(*(row.cells for row in tail), fillvalue="")
        self.numeric = [j for j, column in enumerate(columns) if _mostly_numbers(column)]
        self.first = next((i for i, row in enumerate(rows) if self._is_data(row)), len(rows))

    def _figures(self, row: Record) -> list[str]:
        """What the row has in the columns of numbers."""
        cells = [row.cells[j].strip() for j in self.numeric if j < len(row.cells)]
        return [cell for cell in cells if cell]

    def _is_data(self, row: Record) -> bool:
        cells = [cell for cell in self._figures(row) if not is_missing(cell)]
        return 2 * len(cells) > len(self.numeric) and all(map(is_number, cells))

    def _is_wordy(self, row: Record) -> bool:
        """Could this be a row of names or units? A row of mistyped numbers could not."""
        cells = self._figures(row)
        numberless = not any(is_number(cell) for cell in cells)
        return numberless and not all(is_nearly_a_number(c) or is_missing(c) for c in cells)

    def _could_be_header(self, row: Record) -> bool:
        unnamed = 0 in self.numeric and not row.cells[0].strip()  # a column of row numbers
        return self._is_wordy(row) and 2 * (len(self._figures(row)) + unnamed) > len(self.numeric)

    def named_row(self, wanted: Sequence[str]) -> Record | None:
        keys = set(map(folded, wanted))
        nearby = self.rows[: self.first + 30] + self.comments
        named = [row for row in nearby if keys and keys <= set(map(folded, row.cells))]
        return next(
            (row for row in named if self._could_be_header(row)), named[0] if named else None
        )

    def likely_header(self) -> Record | None:
        if not self.numeric:
            return self.rows[0]
        above = self.rows[: self.first]
        found = [i for i, row in enumerate(above) if self._could_be_header(row)]
        if not found:
            start = self.start_of_data(None)
            comments = [row for row in self.comments if row.line < start and row.cells]
            width = _filled_width(self.rows[-1].cells)
            fits = comments and _filled_width(comments[-1].cells) == width
            return comments[-1] if fits and self._could_be_header(comments[-1]) else None
        i = found[-1]
        while i - 1 in found and all(_UNIT.fullmatch(cell) for cell in self._figures(above[i])):
            i -= 1
        return above[i]

    def start_of_data(self, header: Record | None) -> int:
        if header is None:  # rows that may be data with a slip in them must not pass for titles
            above = self.rows[: self.first + 1]
            return next(
                (r for r in above if self._figures(r) and not self._is_wordy(r)), self.rows[0]
            ).line
        below = [row for row in self.rows if row.line > header.line]
        after_last = header.line + 1 + sum(cell.count("\n") for cell in header.cells)
        return next(
            (row.line for row in below if not self._holds_units(row)),
            below[0].line if below else after_last,
        )

    def _holds_units(self, row: Record) -> bool:
        """Words where the numbers go, and in the other columns nothing that looks like data."""
        if all(re.fullmatch(r"\s*[-=:]{3,}\s*|", cell) for cell in row.cells):  # a ruled line
            return True
        labels = [
            (j, cell) for j, cell in enumerate(row.cells) if j not in self.numeric and cell.strip()
        ]
        others = [other.cells for other in self.rows if other.line > row.line]
        return self._is_wordy(row) and not any(
            is_date(cell) or any(cells[j : j + 1] == [cell] for cells in others)
            for j, cell in labels
        )


def _mostly_numbers(cells: Sequence[str]) -> bool:
    filled = [cell for cell in cells if not is_missing(cell)]
    return bool(filled) and 2 * sum(map(is_number, filled)) >= len(filled)


def _decimal_marks(
    data: list[list[str]], width: int, delimiter: str, given: str | None
) -> dict[int, str | None]:
    """Each column's own evidence; else the file's, if unanimous; else the delimiter's hint."""
    if given:
        return dict.fromkeys(range(width), given)
    columns = list(zip_longest(*data, fillvalue=""))[:width]
    evident = list(map(evident_mark, columns))
    seen = set(filter(None, evident))
    marks: dict[int, str | None] = dict.fromkeys(range(width))
    for j, column in enumerate(columns):
        has_comma = "," in "".join(column)
        agreed = next(iter(seen)) if len(seen) == 1 and (has_comma or delimiter != ",") else None
        # Semicolons are used where the decimal mark is a comma. Elsewhere a point is a point.
        usual = ("," if has_comma else None) if delimiter == ";" else (None if has_comma else ".")
        marks[j] = evident[j] or agreed or (usual if has_comma or "." in "".join(column) else None)
    return marks
