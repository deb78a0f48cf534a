"""How a file is laid out. This is decided once, from a sample of its first lines."""

from __future__ import annotations

import re
from collections.abc import Sequence

from ..errors import InputError
from .cells import is_number, tidy
from .columns import Wanted
from .delimiters import find_delimiter
from .header import Sample, find_header, given_header
from .marks import decimal_marks
from .options import ReadOptions
from .records import Dialect, Record, filled_width, records, usual_width, without_comments
from .rows import Layout

SAMPLE = 500  # lines
_DECLARATION = re.compile(r'"?sep=([^"\r\n\0])"?\1*\s*', re.I)  # Excel's


def find_layout(lines: list[str], options: ReadOptions, wanted: Wanted) -> Layout:
    dialect, rows = _parsed(lines, options, wanted.names)
    body = without_comments(rows, dialect)
    if not body or body[-1].line < (options.first_line or 0):
        raise InputError("there is no data in it" + " from first_line= on" * bool(body))
    sample = Sample(body, options.first_line)
    if options.header is None:
        header = find_header(sample, rows, dialect, options, wanted.names)
    else:
        header = given_header(rows[0], dialect, sample.width) if options.header else None
    if header:
        sample = sample.below(header, options)
    preamble = [header, *sample.units()] if header else sample.titles() * (options.header != 0)
    first_line = options.first_line or (preamble[-1].next_line if preamble else rows[0].line)
    data = [row for row in body if row.line >= first_line]
    names = _names(header, data, dialect, options.names)
    table = [row.cells for row in data]
    layout = Layout(
        dialect._replace(comments=False) if body[-1].sign else dialect,
        names,
        decimal_marks(table, wanted.positions(names), dialect.delimiter, options),
        sample.numeric,
        usual_width(table),
        header.line if header else 0,
        first_line,
        [
            r.cells
            for r in preamble
            if header and sample.numeric and not any(map(is_number, r.cells))
        ],
    )
    if not options.names:
        layout.check_thousands([row for row in data if len(row.cells) <= len(names)])
    for row in rows:
        if row.line < first_line and not options.first_line:
            layout.check_quotes(row)
    return layout


def _parsed(
    lines: list[str], options: ReadOptions, names: Sequence[str]
) -> tuple[Dialect, list[Record]]:
    """The dialect and the sample's records. What the options put above the header is not read."""
    declared = _DECLARATION.fullmatch("".join(lines[:1]))
    top = (options.header or 1 + bool(declared)) - 1
    start = max(top, (options.first_line or 1) - 1)
    above, below = "".join(lines[top:start][:SAMPLE]), "".join(lines[start:])
    dialect = Dialect(",", options.quotes, options.comments, options.comment)
    delimiter = options.delimiter or (
        declared[1] if declared else find_delimiter(above + below, dialect, names, options.decimal)
    )
    dialect = dialect._replace(delimiter=delimiter)
    rows = [*records(above, dialect, top + 1), *records(below, dialect, start + 1)]
    if options.header and not (rows and rows[0].line == options.header):
        raise InputError("the line that header= names is blank, or past the end")
    return dialect, rows


def _names(
    header: Record | None, data: list[Record], dialect: Dialect, given: Sequence[str]
) -> list[str]:
    """A column that the header leaves blank has an empty name."""
    rows = [row.cells for row in data]
    by_blanks = dialect.delimiter == " "
    width = usual_width(rows) if by_blanks else max(map(filled_width, rows), default=0)
    if header is None or (by_blanks and len(given) >= width > 0):
        return [*given, *(f"V{j + 1}" for j in range(len(given), width))]
    names = [*given, *map(tidy, header.cells[len(given) :])]
    if not usual_width(rows) == width == len(names) + 1:
        return names
    # R's header has no name for the row names. It quotes them and the header, but no number.
    are_quoted = all(row.text.startswith('"') for row in [header, *data])
    if are_quoted and not all(f'"{cell}"' in data[0].text for cell in data[0].cells[1:]):
        return ["", *names]
    if min(map(len, rows)) == width:
        raise InputError(
            f"the header on line {header.line} has one name less than the rows have cells; "
            "name every column with names=, or set delimiter="
        )
    return names
