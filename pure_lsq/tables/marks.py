"""Which of . and , is a column's decimal mark. Only a number such as 1,234 leaves that open."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import filterfalse

from .cells import COMMA_IF_ALONE, POINT_IF_ALONE, is_number, spelled_plainly
from .missing import blanked
from .options import ReadOptions

_is_ambiguous = re.compile(r"\s*[+-]?[1-9]\d{0,2}[.,]\d{3}\s*").fullmatch
_MARKED = re.compile(r"[^:a-zA-Z]*[.,][\d\s]*([eEdD][+-]?\d+\s*)?")  # a quick first sieve
_HUNDREDS = re.compile(r"\s*[+-]?[1-9]\d\d\s*")


def marked_numbers(cells: Sequence[str]) -> Iterator[str]:
    """The numbers with a point or a comma: first those that read in one way only."""
    text = "".join(cells)
    if "." in text or "," in text:
        yield from filter(is_number, filter(_MARKED.fullmatch, filterfalse(_is_ambiguous, cells)))
        yield from filter(_is_ambiguous, cells)


def evident_mark(number: str) -> str | None:
    """The decimal mark of a number that can be read in one way only."""
    marks = [mark for mark in ".," if spelled_plainly(number, mark)]
    return marks[0] if len(marks) == 1 else None


def has_hundreds(cells: Sequence[str]) -> bool:
    """Beside 950, 1.234 looks like a thousand."""
    return any(map(_HUNDREDS.fullmatch, cells))


def decimal_marks(
    rows: list[list[str]], wanted: list[int], delimiter: str, options: ReadOptions
) -> dict[int, str | None]:
    """Each column's own evidence; else that of the other columns; else the delimiter's custom.

    None stands where these conflict, so that an ambiguous number there is refused.
    """
    if options.decimal:
        return dict.fromkeys(wanted, options.decimal)
    columns = {j: blanked([row[j] for row in rows if j < len(row)], options.na) for j in wanted}
    evident = {j: evident_mark(next(marked_numbers(c), "")) for j, c in columns.items()}
    seen = set(filter(None, evident.values()))
    agreed = seen.pop() if len(seen) == 1 else None
    custom = COMMA_IF_ALONE if delimiter == ";" else POINT_IF_ALONE

    def unproved(cells: Sequence[str]) -> str | None:
        if agreed:
            return None if agreed != custom[0] and custom[0] in "".join(cells) else agreed
        # Between commas, a thousand would have no point.
        return None if delimiter != "," and has_hundreds(cells) else custom

    return {j: evident[j] or unproved(cells) for j, cells in columns.items()}
