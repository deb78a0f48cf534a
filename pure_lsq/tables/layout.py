"""How a file is laid out: its delimiter, its columns' names and their decimal marks."""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import zip_longest
from typing import NamedTuple

from ..errors import InputError
from .cells import COMMA_IF_ALONE, POINT_IF_ALONE, evident_mark, tidy
from .columns import Wanted
from .delimiters import find_delimiter
from .header import Sample
from .options import ReadOptions
from .records import Record, count_lines, filled_width, records, without_comments


class Layout(NamedTuple):
    delimiter: str
    names: list[str]  # a column that the header leaves blank has an empty name
    marks: dict[int, str | None]
    numeric: list[int]
    first_line: int  # of the data
    comments: bool | None  # whether lines that start with # are comments, if that is known


def find_layout(text: str, options: ReadOptions, wanted: Wanted) -> Layout:
    declared = re.match(r'"?sep=(.)"?\1*\s*?[\r\n]', text, re.I)
    delimiter = options.delimiter or (
        declared[1] if declared else find_delimiter(text, wanted.names)
    )
    rows = [row for row in records(text, delimiter, 1) if not (declared and row.line == 1)]
    body = rows if options.comments is False else without_comments(rows)
    if not body:
        raise InputError("there is no data in it")
    signed = [row for row in rows if row.has_comment_sign]
    sample = Sample(body, signed + [_uncommented(row, delimiter) for row in signed])
    header = _header(sample, rows, options.header, wanted.names, delimiter)
    if (
        header
        and header is not body[0]
        and (below := [row for row in body if row.line > header.line])
    ):
        sample = Sample(below, [])  # whatever stands above the header says nothing of the data
    last = None if options.header == 0 else sample.last_of_preamble(header)
    first_line = last.line + count_lines("".join(last.cells)) + 1 if last else 1 + bool(declared)
    data = [row.cells for row in body if row.line >= first_line]
    names = _names(header, data, has_row_names=delimiter in " \t" and text.startswith('"'))
    names[: len(options.names)] = options.names
    marks = _decimal_marks(data, wanted.positions(names), delimiter, options.decimal)
    comments = False if options.comments is None and body[-1].has_comment_sign else options.comments
    return Layout(delimiter, names, marks, sample.numeric, first_line, comments)


def _header(
    sample: Sample, rows: list[Record], line: int | None, names: Sequence[str], delimiter: str
) -> Record | None:
    if line is None:
        return sample.named_row(names) or sample.likely_header()
    header = next((_uncommented(row, delimiter) for row in rows if row.line == line), None)
    if line and not header:
        raise InputError(f"line {line} cannot be the header, as it is blank")
    return header


def _uncommented(row: Record, delimiter: str) -> Record:
    if not row.has_comment_sign:
        return row
    first = row.cells[0].strip().lstrip("#")
    return Record(row.line, [first] * bool(first or delimiter != " ") + row.cells[1:])


def _names(header: Record | None, data: list[list[str]], has_row_names: bool) -> list[str]:
    """R's write.table quotes its header, and leaves out the name of the first column."""
    if header is None:
        return [f"V{j + 1}" for j in range(max(map(filled_width, data), default=0))]
    is_one_short = set(map(filled_width, data)) == {len(header.cells) + 1}
    return [""] * (has_row_names and is_one_short) + list(map(tidy, header.cells))


def _decimal_marks(
    data: list[list[str]], wanted: list[int], delimiter: str, given: str | None
) -> dict[int, str | None]:
    """Each column's own evidence; else that of the other columns in use; else the delimiter's."""
    if given:
        return dict.fromkeys(wanted, given)
    columns = dict(enumerate(zip_longest(*data, fillvalue="")))
    evident = {j: evident_mark(columns.get(j, ())) for j in wanted}
    seen = set(filter(None, evident.values()))
    agreed = seen.pop() if len(seen) == 1 else None
    usual = COMMA_IF_ALONE if delimiter == ";" else POINT_IF_ALONE

    def unproved(j: int) -> str | None:
        is_disputed = agreed not in (None, usual[0]) and usual[0] in "".join(columns.get(j, ()))
        return None if is_disputed else agreed or usual

    return {j: evident[j] or unproved(j) for j in wanted}
