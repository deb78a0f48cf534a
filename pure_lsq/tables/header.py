"""Which row of a file is the header, and where its data start.

The last rows of a sample show which columns hold numbers. Data start where those columns start to
hold them. Of the rows of words above that, one is the header: the one with the names that the
formula asks for, or else the last that is not a row of units.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import filterfalse, takewhile, zip_longest
from math import inf

from ..errors import InputError
from .cells import is_missing, is_nearly_a_number, is_number
from .columns import folded
from .options import ReadOptions
from .records import Dialect, Record, filled_width, records, usual_width

_UNIT = (
    r"[\[(].*[\])]|.*[°%/µμΩ].*|-|deg.*|[YMDhms:. -]{5,}|[ymd:. -]{5,}|(?i:units?|text|date)"
    r"|[pnumckMG]?(?:[smgVAWJNKLlFC]|Hz|Pa|bar|mol|[oO]hms?|eV)(?:\^\d|[23])?"
    r"|sec|min|h|d|ppm|rpm|dB|rad|in|ft|lb|psi|mph|counts?|a\.?u\.?"
)
_RULE = re.compile(r"\s*(:?[-=]+:?)?\s*")
_EXPRESSION = r"(?=.*(\d|pi|π))((sqrt|exp|log|ln|sin|cos|tan)\(|(pi|e)\b|[π√\d\s.()*/^+-])+"
_LEAD = re.compile(r"\s*([%;!*]+|//|\w+:(?=\s))")  # what stands before a comment in some formats


class Sample:
    """The first rows of a file, without its comments."""

    def __init__(self, rows: list[Record], first_line: int | None) -> None:
        """Titles may fill the first half, unless the first line below them is known."""
        below = [row.cells for row in rows if row.line >= (first_line or 0)]
        tail = below[max(len(below) // 2, len(below) - 30) :]
        self.numeric = sorted(_numeric(tail) | _numeric(below[:30] if first_line else []))
        self.rows, self.width = rows, usual_width(row[: filled_width(row)] for row in tail[-9:])
        self.start = first_line or next(filter(self._is_data, rows), rows[-1]).line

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
        return not any(map(is_number, cells)) and not all(map(_is_meant_as_number, cells))

    def _could_be_header(self, row: Record) -> bool:
        unnamed = 0 in self.numeric and not row.cells[0].strip()  # a column of row numbers
        return self._is_wordy(row) and 2 * (len(self._figures(row)) + unnamed) > len(self.numeric)

    def named_row(self, candidates: list[Record], names: Sequence[str]) -> Record | None:
        """A title may use the names too, so the row that fits best and stands closest wins.

        Two of them will do in a row of the table's width, as the rest may be parameters.
        """
        keys, ranked = set(map(folded, names)), []
        for row in (row for row in candidates if keys and row.line < self.start + 100):
            found, distance = keys.intersection(map(folded, row.cells)), row.line - self.start
            fits = filled_width(row.cells) == self.width
            if found == keys or (len(found) > 1 and fits):
                merit = found == keys, self._could_be_header(row), fits, distance <= 0
                ranked.append((*merit, -abs(distance), row))
        return max(ranked)[-1] if ranked else None

    def likely_header(self, candidates: list[Record]) -> Record | None:
        if not self.numeric:
            return next(iter(candidates), None)
        above = [row for row in candidates if row.line < self.start and not _is_rule(row)]
        found = [i for i, row in enumerate(above) if self._could_be_header(row)]
        if not found:
            return None
        i = found[-1]
        while i - 1 in found and all(map(_is_unit, self._figures(above[i]))):
            i -= 1
        return above[i]

    def below(self, header: Record, options: ReadOptions) -> Sample:
        """Rows above the header say nothing of its columns, nor do rows that overrun it."""
        rows = [row for row in self.rows if row.line > header.line]
        width = max(len(header.cells), len(options.names))
        rows = [row for row in rows if filled_width(row.cells) <= width] or rows
        return Sample(rows, options.first_line or rows[0].line) if rows else self

    def refuse_data_above(self, header: Record, table: Sample) -> None:
        for row in [row for row in self.rows if row.line < header.line][-1:]:
            is_as_wide = len(row.cells) == len(header.cells)
            if is_as_wide and len(table.numeric) > 1 and table._is_data(row):
                raise InputError(
                    f"line {header.line} looks like the header, but line {row.line} looks like "
                    f"data; give header={header.line} to leave out all above it"
                )

    def refuse_years(self) -> None:
        first_two = [row for row in self.rows if row.line >= self.start][:2]
        years = [
            [cell for cell in self._figures(row) if re.fullmatch(r"(19|20)\d\d", cell)]
            for row in first_two
        ]
        if len(years) == 2 and len(years[0]) == len(self.numeric) > 1 and not years[1]:
            raise InputError(
                f"line {self.start} could be data, or a header of years; "
                f"give header=0 or header={self.start}"
            )

    def titles(self) -> list[Record]:
        """Of a file with no header. A row that may be data with a slip in it is no title."""
        above = (row for row in self.rows if row.line < self.start)
        return list(takewhile(lambda row: not self._figures(row) or self._is_wordy(row), above))

    def units(self) -> list[Record]:
        """Of a sample that starts below the header."""
        return list(takewhile(self._holds_units, self.rows[:3]))

    def _holds_units(self, row: Record) -> bool:
        """Words where the numbers go. Beside a label, they may be data with a slip in it."""
        if _is_rule(row):
            return True
        figures = self._figures(row)
        if not self._is_wordy(row) or re.search(r"\d[.,]\d", " ".join(figures)):
            return False
        labels = [cell.strip() for j, cell in enumerate(row.cells) if j not in self.numeric]
        levels = {cell.strip() for own in filter(self._is_data, self.rows) for cell in own.cells}
        known = any(all(map(_is_unit, filter(None, cells))) for cells in (labels, figures))
        return known and not any(label.isalpha() and label in levels for label in labels)


def find_header(
    sample: Sample, rows: list[Record], dialect: Dialect, options: ReadOptions, names: Sequence[str]
) -> Record | None:
    """Among the sample's rows, or among the comments that `rows` has too."""
    plain = [row for row in sample.rows if row.line < (options.first_line or inf)]
    if dialect.delimiter == " ":  # a lead would pass for the first name, and shift the others
        plain = [row for row in plain if not _lead(row) or _lead(row) != row.cells[0]]
    led = [row for row in rows if _lead(row) and row.line < (options.first_line or inf)]
    comments = [_without_lead(row, dialect, sample.width) for row in led]
    proved = [row for row in led + comments if _are_names(row, dialect, sample.width, names)]
    header = sample.named_row(plain + proved, names)
    if not header and not options.names and (comment := sample.named_row(comments, names)):
        raise InputError(
            f"line {comment.line} is a comment, so its words are not known to be the columns' "
            f"names; give header={comment.line} if they are, or else names="
        )
    last_comment = [row for row in comments if row.line < sample.start and sample.numeric][-1:]
    header = header or sample.likely_header(plain)
    header = header or sample.likely_header([row for row in last_comment if row in proved])
    if header and not options.first_line:
        sample.refuse_data_above(header, sample.below(header, options))
    if not header and not options.first_line:
        sample.refuse_years()
    return header


def _are_names(comment: Record, dialect: Dialect, width: int, names: Sequence[str]) -> bool:
    """In "# date mean std dev" over four columns, the count of words agrees only by chance."""
    are_delimited = dialect.delimiter != " " and dialect.delimiter in comment.text
    are_all_used = set(map(folded, comment.cells)) <= set(map(folded, names))
    return filled_width(comment.cells) == width and (are_delimited or are_all_used)


def given_header(row: Record, dialect: Dialect, width: int) -> Record:
    is_part_of_a_name = not row.sign and len(row.cells) == width and row.cells[0] != _lead(row)
    return _without_lead(row, dialect, width) if _lead(row) and not is_part_of_a_name else row


def _lead(row: Record) -> str:
    """What stands before the words of a comment, or of a line such as "Data: y x"."""
    found = _LEAD.match(row.text)
    return row.sign or (found[1] if found else "")


def _without_lead(row: Record, dialect: Dialect, width: int) -> Record:
    """The names in a comment, which may stand between blanks whatever the delimiter."""
    text = row.text.lstrip().removeprefix(_lead(row)).lstrip("#")
    found = records(text, dialect._replace(comments=False, comment=None), row.line)
    cells = next((own.cells for own in found), [""])
    if len(cells) == 1 < width:
        cells = text.replace(",", " ").split() or cells
    return row._replace(cells=cells[1:] if len(cells) > width and not cells[0] else cells)


def _is_meant_as_number(cell: str) -> bool:
    return is_nearly_a_number(cell) or is_missing(cell) or bool(re.fullmatch(_EXPRESSION, cell))


def _is_rule(row: Record) -> bool:
    return all(map(_RULE.fullmatch, row.cells))


def _is_unit(cell: str) -> bool:
    return bool(re.fullmatch(_UNIT, cell))


def _numeric(rows: list[list[str]]) -> set[int]:
    """The columns in which at least half of the filled cells are numbers."""
    columns = (list(filterfalse(is_missing, c)) for c in zip_longest(*rows, fillvalue=""))
    return {j for j, c in enumerate(columns) if c and 2 * sum(map(is_number, c)) >= len(c)}
