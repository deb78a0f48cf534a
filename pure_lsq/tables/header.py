"""Which row of a file is the header, and where its data starts.

The last rows of a sample show which columns hold numbers. Data starts where those columns start
to hold them. Of the rows of words above that, one is the header: the one with the names that the
formula asks for, or else the last that is not a row of units.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import zip_longest

from ..errors import InputError
from .cells import is_missing, is_nearly_a_number, is_number
from .columns import folded
from .records import Record, filled_width

_UNIT = (
    r"[\[(].*[\])]|.*[°%/µμΩ].*|-|deg.*|[YMDhms:. -]{5,}|[ymd:. -]{5,}|(?i:units?|text|date)"
    r"|[pnumckMG]?(?:[smgVAWJNKLlFC]|Hz|Pa|bar|mol|[oO]hms?|eV)(?:\^\d|[23])?"
    r"|sec|min|h|d|ppm|rpm|dB|rad|in|ft|lb|psi|mph|counts?|a\.?u\.?"
)
_RULE = re.compile(r"\s*[-=:]{3,}\s*|")


class Sample:
    """The first rows of a file. `comments` are those that start with #, with and without it."""

    def __init__(self, rows: list[Record], comments: list[Record]) -> None:
        self.rows, self.comments = rows, comments
        tail = rows[max(len(rows) // 2, len(rows) - 30) :]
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
        """A title may use the names too, so the row that fits best and stands closest wins."""
        keys, width = set(map(folded, wanted)), filled_width(self.rows[-1].cells)
        start = self.rows[min(self.first, len(self.rows) - 1)].line

        def merit(row: Record) -> tuple[bool, bool, bool, int]:
            fits = filled_width(row.cells) == width
            return self._could_be_header(row), fits, row.line <= start, -abs(row.line - start)

        near = self.rows[: self.first + 100] + [row for row in self.comments if row.line < start]
        named = [row for row in near if keys and keys <= set(map(folded, row.cells))]
        return max(named, key=merit, default=None)

    def likely_header(self) -> Record | None:
        if not self.numeric:
            return self.rows[0]
        above = self.rows[: self.first]
        found = [i for i, row in enumerate(above) if self._could_be_header(row)]
        if not found:
            return self._commented_header() or self._refuse_years()
        i = found[-1]
        while i - 1 in found and all(_is_unit(cell) for cell in self._figures(above[i])):
            i -= 1
        return above[i]

    def _commented_header(self) -> Record | None:
        start, width = self._first_figures().line, filled_width(self.rows[-1].cells)
        last = [row for row in self.comments if row.line < start and row.cells][-1:]
        return next(
            (r for r in last if filled_width(r.cells) == width and self._could_be_header(r)), None
        )

    def _refuse_years(self) -> Record | None:
        years = [
            [cell for cell in self._figures(row) if re.fullmatch(r"(19|20)\d\d", cell)]
            for row in self.rows[self.first :][:2]
        ]
        if len(years) == 2 and len(years[0]) == len(self.numeric) > 1 and not years[1]:
            line = self.rows[self.first].line
            raise InputError(
                f"line {line} could be data, or a header of years; "
                f"give --header 0 or --header {line} (header=)"
            )
        return None

    def _first_figures(self) -> Record:
        """Rows that may be data with a slip in them must not pass for titles."""
        above = self.rows[: self.first + 1]
        return next((r for r in above if self._figures(r) and not self._is_wordy(r)), self.rows[0])

    def last_of_preamble(self, header: Record | None) -> Record | None:
        """The last row that is a title, the header, or units."""
        if header is None:
            start = self._first_figures().line
            return next((row for row in reversed(self.rows) if row.line < start), None)
        last = header
        for row in [row for row in self.rows if row.line > header.line][:3]:
            if not self._holds_units(row):
                break
            last = row
        return last

    def _holds_units(self, row: Record) -> bool:
        """Words where the numbers go. Beside a label, they may be data with a slip in it."""
        if all(map(_RULE.fullmatch, row.cells)):
            return True
        if not self._is_wordy(row):
            return False
        figures = self._figures(row)
        labels = [cell.strip() for j, cell in enumerate(row.cells) if j not in self.numeric]
        known = any(all(map(_is_unit, filter(None, cells))) for cells in (labels, figures))
        return known and not re.search(r"\d[.,]\d", " ".join(figures))


def _is_unit(cell: str) -> bool:
    return bool(re.fullmatch(_UNIT, cell))


def _mostly_numbers(cells: Sequence[str]) -> bool:
    filled = [cell for cell in cells if not is_missing(cell)]
    return bool(filled) and 2 * sum(map(is_number, filled)) >= len(filled)
