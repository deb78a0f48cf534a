"""Which character separates the cells of a file."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress

from ..errors import InputError
from .cells import is_number
from .columns import folded
from .records import Dialect, Record, filled_width, records, usual_width, without_comments

_JUDGED = 30  # rows, from the end of the sample: titles are at the start
Table = list[list[str]]


def find_delimiter(sample: str, dialect: Dialect, names: Sequence[str], decimal: str | None) -> str:
    """The first candidate that cuts numbers out of about as many rows as any does.

    One that also cuts out a header with the formula's `names` goes before any that does not. A
    comma comes late in the order, because it may be the decimal mark.
    """
    candidates = [d for d in "\t;|, " if d in sample or d == " "]
    tables = {d: _rows(sample, dialect._replace(delimiter=d)) for d in candidates}
    scores = {d: sum(map(_has_figures, rows[-_JUDGED:])) for d, rows in tables.items()}
    scores = {d: n for d, n in scores.items() if n and _has_header(tables[d], names)} or scores
    words = (cell for row in tables[" "] for cell in row)
    could_be_marks = all(is_number(word) for word in words if "," in word)
    best = max(scores.values())
    if not best:  # there are no numbers, or there is one column
        return next((d for d in "\t;|," if d in tables and _is_even(tables[d])), ",")
    good = [d for d in scores if scores[d] >= 0.6 * best]
    if " " in good and good[0] == "\t" and _is_even(tables[" "]) and not _is_even(tables["\t"]):
        return " "  # lined up by eye, with as many tabs as it took
    if could_be_marks and (good == [",", " "] or (good == [","] and decimal == ",")):
        return " " if " " in good else ";"  # which leaves a lone column whole
    return good[0]


def _rows(sample: str, dialect: Dialect) -> Table:
    found: list[Record] = []
    with suppress(InputError):  # a wrong delimiter may leave a quote open
        found += records(sample, dialect, 1)
    return [row.cells for row in without_comments(found, dialect)]


def _has_header(rows: Table, names: Sequence[str]) -> bool:
    keys, width = set(map(folded, names)), usual_width(rows[-_JUDGED:])
    fitting = (row for row in rows[:100] if 1 < filled_width(row) <= width)
    return bool(keys) and any(keys <= set(map(folded, row)) for row in fitting)


def _has_figures(row: list[str]) -> bool:
    return len(row) > 1 and any(map(is_number, row))


def _is_even(rows: Table) -> bool:
    widths = set(map(len, rows[-_JUDGED:]))
    return len(widths) == 1 and widths != {1}
