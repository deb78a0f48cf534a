"""How a file is laid out. This is decided once, from a sample of its first lines."""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import zip_longest

from ..errors import InputError
from .cells import tidy
from .columns import Wanted, folded
from .delimiters import find_delimiter
from .header import Sample, lead
from .marks import decimal_marks
from .options import ReadOptions
from .records import (
    Dialect,
    Record,
    count_lines,
    filled_width,
    records,
    usual_width,
    without_comments,
)
from .rows import Layout

SAMPLE = 500  # lines
_DECLARATION = re.compile(r'"?sep=([^"\r\n\0])"?\1*\s*', re.I)  # Excel's


def find_layout(lines: list[str], options: ReadOptions, wanted: Wanted) -> Layout:
    dialect, rows = _parsed(lines, options, wanted.names)
    body = without_comments(rows, dialect)
    if not body or body[-1].line < (options.first_line or 0):
        raise InputError("there is no data in it" + " from first_line= on" * bool(body))
    sample = Sample(body, options.first_line)
    header = _header(sample, rows, dialect, options, wanted.names)
    if header and (below := [row for row in body if row.line > header.line]):
        # What stands above the header says nothing of the columns, nor do rows that overrun it.
        width = max(len(header.cells), len(options.names))
        fitting = [row for row in below if filled_width(row.cells) <= width]
        sample = Sample(fitting or below, options.first_line or below[0].line)
    preamble = (
        [header, *sample.units()] if header else [] if options.header == 0 else sample.titles()
    )
    first_line = options.first_line or _line_below(preamble) or rows[0].line
    data = [row for row in body if row.line >= first_line]
    names = _names(header, data, dialect, options.names)
    columns = dict(enumerate(zip_longest(*(row.cells for row in data), fillvalue="")))
    marks = decimal_marks(
        {j: columns.get(j, ()) for j in wanted.positions(names)}, dialect.delimiter
    )
    layout = Layout(
        dialect._replace(comments=False) if body[-1].sign else dialect,
        names,
        dict.fromkeys(marks, options.decimal) if options.decimal else marks,
        sample.numeric,
        usual_width(row.cells for row in data),
        header.line if header else 0,
        first_line,
        [],
    )
    above = [row for row in body if row.line < first_line]
    for row in rows:
        if row.line < first_line and not options.first_line:
            layout.check_quotes(row)
    if header and options.header is None and not options.first_line:
        _refuse_data_above(header, above, sample)
    headings = (r for r in above if r.line >= layout.header and not layout.has_figures(r.cells))
    return layout._replace(headings=[r.cells for r in headings if sample.numeric][:4])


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
        declared[1] if declared else find_delimiter(above + below, dialect, names)
    )
    dialect = dialect._replace(delimiter=delimiter)
    rows = [*records(above, dialect, top + 1), *records(below, dialect, start + 1)]
    if options.header and not (rows and rows[0].line == options.header):
        raise InputError("the line that header= names is blank, or past the end")
    return dialect, rows


def _header(
    sample: Sample, rows: list[Record], dialect: Dialect, options: ReadOptions, names: Sequence[str]
) -> Record | None:
    if options.header is not None:
        return _without_lead(rows[0], dialect, sample.width) if options.header else None
    # Between blanks a lead would pass for the first name, and shift the others.
    plain = [row for row in sample.rows if row.line < (options.first_line or row.line + 1)]
    plain = [row for row in plain if not (dialect.delimiter == " " and lead(row))]
    led = [row for row in rows if lead(row) and row.line < sample.start]
    comments = [_without_lead(row, dialect, sample.width) for row in led]
    cut = [row for row in led + comments if dialect.delimiter in row.text.strip().replace(" ", "")]
    keys = set(map(folded, names))
    proved = cut + [row for row in comments if set(map(folded, row.cells)) <= keys]
    proved = [row for row in proved if filled_width(row.cells) == sample.width]
    if header := sample.named_row(plain + proved, names):
        return header
    if not options.names and (header := sample.named_row(comments, names)):
        raise InputError(
            f"line {header.line} is a comment, so its words are not known to be the columns' "
            f"names; give header={header.line} if they are, or else names="
        )
    last = [row for row in comments[-1:] if row in cut and sample.fits(row)]
    header = sample.likely_header(plain) or next(iter(last), None)
    if not header and not options.first_line:
        sample.refuse_years()
    return header


def _without_lead(row: Record, dialect: Dialect, width: int) -> Record:
    """The names in a comment, which may stand between blanks whatever the delimiter."""
    if not row.sign and (not lead(row) or len(row.cells) == width and dialect.delimiter != " "):
        return row
    text = row.text.lstrip().removeprefix(lead(row)).lstrip("#")
    found = records(text, dialect._replace(comments=False, comment=None), row.line)
    cells = next((own.cells for own in found), [""])
    if len(cells) > width and not cells[0].strip():
        cells = cells[1:]
    return row._replace(cells=text.split() or cells if len(cells) == 1 < width else cells)


def _line_below(rows: list[Record]) -> int | None:
    return rows[-1].line + count_lines(rows[-1].text.rstrip("\r\n")) + 1 if rows else None


def _refuse_data_above(header: Record, above: list[Record], sample: Sample) -> None:
    for row in [row for row in above if row.line < header.line][-1:]:
        if len(sample.numeric) > 1 and sample.is_data(row) and len(row.cells) == len(header.cells):
            raise InputError(
                f"line {header.line} looks like the header, but line {row.line} looks like data; "
                f"give header={header.line} to leave out all above it"
            )


def _names(
    header: Record | None, data: list[Record], dialect: Dialect, given: Sequence[str]
) -> list[str]:
    """A column that the header leaves blank has an empty name."""
    rows = [row.cells for row in data]
    width = (
        usual_width(rows) if dialect.delimiter == " " else max(map(filled_width, rows), default=0)
    )
    if header is None or (dialect.delimiter == " " and len(given) >= width > 0):
        names = [f"V{j + 1}" for j in range(width)]
    else:
        names = list(map(tidy, header.cells))
        is_one_short = set(map(len, rows)) == {len(names) + 1} == {width}
        if is_one_short and len(given) < width:
            _require_row_names(header, data)
            names.insert(0, "")
    return [*given, *names[len(given) :]]


def _require_row_names(header: Record, data: list[Record]) -> None:
    """R's header has no name for the row names. It quotes them and the header, but no number."""
    are_quoted = all(row.text.startswith('"') for row in [header, *data])
    if not are_quoted or all(f'"{cell}"' in data[0].text for cell in data[0].cells[1:]):
        raise InputError(
            f"the header on line {header.line} has one name less than the rows have cells; "
            "name every column with names="
        )
