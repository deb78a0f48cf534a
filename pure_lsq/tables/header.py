"""Which row of a file is the header, and where its data start.

The last rows of a sample show which columns hold numbers. Data start where those columns start to
hold them. Of the rows of words above that, one is the header: the one with the names that the
formula asks for, or else the last that is not a row of units.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import filterfalse, takewhile, zip_longest

from ..errors import InputError
from .cells import is_missing, is_nearly_a_number, is_number
from .columns import folded
from .records import Record, filled_width, usual_width

_UNIT = (
    r"[\[(].*[\])]|.*[°%/µμΩ].*|-|deg.*|[YMDhms:. -]{5,}|[ymd:. -]{5,}|(?i:units?|text|date)"
    r"|[pnumckMG]?(?:[smgVAWJNKLlFC]|Hz|Pa|bar|mol|[oO]hms?|eV)(?:\^\d|[23])?"
    r"|sec|min|h|d|ppm|rpm|dB|rad|in|ft|lb|psi|mph|counts?|a\.?u\.?"
)
_RULE = re.compile(r"\s*(:?[-=]+:?)?\s*")
_EXPRESSION = r"(?=.*(\d|pi|π))(sqrt|exp|log|ln|sin|cos|tan|pi|[π√e\d\s.()*/^+-])+"
_LEAD = re.compile(r"\s*([%;!*]+|//|\w+:)(?=\s)")  # what stands before a comment in some formats


class Sample:
    """The first rows of a file, without its comments."""

    def __init__(self, rows: list[Record], first_line: int | None) -> None:
        """Titles may fill the first half, unless the first line below them is known."""
        below = [row.cells for row in rows if row.line >= (first_line or 0)]
        tail = below[max(len(below) // 2, len(below) - 30) :]
        self.numeric = sorted(_numeric(tail) | _numeric(below[:30] if first_line else []))
        self.rows, self.width = rows, usual_width(row[: filled_width(row)] for row in tail)
        self.start = first_line or next(filter(self.is_data, rows), rows[-1]).line

    def _figures(self, row: Record) -> list[str]:
        """What the row has in the columns of numbers."""
        cells = [row.cells[j].strip() for j in self.numeric if j < len(row.cells)]
        return [cell for cell in cells if cell]

    def is_data(self, row: Record) -> bool:
        cells = [cell for cell in self._figures(row) if not is_missing(cell)]
        return 2 * len(cells) > len(self.numeric) and all(map(is_number, cells))

    def _is_wordy(self, row: Record) -> bool:
        """Could this be a row of names or units? A row of mistyped numbers could not."""
        cells = self._figures(row)
        return not any(map(is_number, cells)) and not all(map(_is_meant_as_number, cells))

    def _could_be_header(self, row: Record) -> bool:
        """Only the first column of numbers may lack a name, as it may number the rows."""
        unnamed = 0 in self.numeric and not row.cells[0].strip()
        return self._is_wordy(row) and 2 * (len(self._figures(row)) + unnamed) > len(self.numeric)

    def named_row(self, candidates: list[Record], names: Sequence[str]) -> Record | None:
        """A title may use the names too, so the row that fits best and stands closest wins."""

        def merit(row: Record) -> tuple[bool, bool, bool, int]:
            fits, distance = filled_width(row.cells) == self.width, row.line - self.start
            return self._could_be_header(row), fits, distance <= 0, -abs(distance)

        keys = set(map(folded, names))
        near = (row for row in candidates if keys and row.line < self.start + 100)
        return max((r for r in near if keys <= set(map(folded, r.cells))), key=merit, default=None)

    def likely_header(self, candidates: list[Record]) -> Record | None:
        if not self.numeric:
            return next(iter(candidates), None)
        above = [row for row in candidates if row.line < self.start]
        found = [i for i, row in enumerate(above) if self._could_be_header(row)]
        if not found:
            return None
        i = found[-1]
        while i - 1 in found and all(map(_is_unit, self._figures(above[i]))):
            i -= 1
        return above[i]

    def fits(self, row: Record) -> bool:
        return filled_width(row.cells) == self.width and self._could_be_header(row)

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
        if all(map(_RULE.fullmatch, row.cells)):
            return True
        figures = self._figures(row)
        labels = [cell.strip() for j, cell in enumerate(row.cells) if j not in self.numeric]
        known = any(all(map(_is_unit, filter(None, cells))) for cells in (labels, figures))
        return self._is_wordy(row) and known and not re.search(r"\d[.,]\d", " ".join(figures))


def lead(row: Record) -> str:
    """What stands before the words of a comment, or of a line such as "Data: y x"."""
    found = _LEAD.match(row.text)
    return row.sign or (found[1] if found else "")


def _is_meant_as_number(cell: str) -> bool:
    return is_nearly_a_number(cell) or is_missing(cell) or bool(re.fullmatch(_EXPRESSION, cell))


def _is_unit(cell: str) -> bool:
    return bool(re.fullmatch(_UNIT, cell))


def _numeric(rows: list[list[str]]) -> set[int]:
    """The columns in which at least half of the filled cells are numbers."""
    columns = (list(filterfalse(is_missing, c)) for c in zip_longest(*rows, fillvalue=""))
    return {j for j, c in enumerate(columns) if c and 2 * sum(map(is_number, c)) >= len(c)}
