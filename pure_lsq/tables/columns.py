"""A batch of rows, held by column, and the ways to read a column."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from itertools import filterfalse
from operator import indexOf
from typing import Any, NamedTuple

from ..arithmetic import FLOAT, Arithmetic
from ..arithmetic.numbers import Exact, are_mpfs, are_ordinary, convert_each
from ..arithmetic.scaled import Scaled, scaled
from ..errors import InputError, quote
from .account import Account
from .advice import layout_advice
from .cells import (
    POINT_IF_ALONE,
    are_dates,
    is_date,
    is_label,
    is_missing,
    is_missing_label,
    is_number,
    label,
    number,
    tidy,
)
from .decimal_text import plain_decimals
from .marks import evident_mark, has_hundreds, marked_numbers
from .missing import blanked


def folded(name: str) -> str:
    """A name without its case and padding."""
    return tidy(name).casefold()


class Wanted(NamedTuple):
    """The names that will be asked for, and whether any other column may be."""

    names: Sequence[str] = ()
    everything: bool = True

    def positions(self, names: Sequence[str]) -> list[int]:
        keys = {*map(folded, self.names), "pi"}  # a column of that name hides the constant
        return [j for j, name in enumerate(names) if self.everything or folded(name) in keys]


class Declared(list[Any]):
    """Cells with what their source declares: that they are levels, or floats of fewer bits."""

    def __init__(self, cells: Iterable[Any], levels: Sequence[str] | None, bits: int) -> None:
        super().__init__(cells)
        self.levels, self.bits = levels, bits


def declared_like(source: Sequence[Any], cells: Sequence[Any]) -> Sequence[Any]:
    return Declared(cells, source.levels, source.bits) if isinstance(source, Declared) else cells


class Column(NamedTuple):
    name: str
    cells: Sequence[Any]
    rows: Sequence[int]
    origin: str  # what a row's number counts: "data.csv, line", or "row"
    mark: str | None  # the decimal mark, as `cells.number` takes it
    is_numeric: bool = False  # whether its file shows it to be a column of numbers

    @property
    def order(self) -> Sequence[str]:
        """The levels in their declared order, if the source has one."""
        return getattr(self.cells, "levels", None) or ()

    @property
    def bits(self) -> int:
        """Of the significand of the source's floats."""
        return getattr(self.cells, "bits", 53)

    def place(self, i: int) -> str:
        return f"{self.origin} {self.rows[i]}, column {quote(self.name)}"

    def missing(self) -> list[int]:
        return [i for i, cell in enumerate(self.cells) if is_missing(cell)]

    def holds_labels(self) -> bool:
        """Is this a factor? Not if any cell might be a number: a typo never makes a factor."""
        if getattr(self.cells, "levels", None) is not None:
            return True
        first = next(filterfalse(is_missing_label, self.cells), None)
        if self.is_numeric or not is_label(first):
            return False
        distinct = set(self.cells) if set(map(type, self.cells)) == {str} else self.cells
        return all(is_label(cell) or is_missing(cell) for cell in distinct)

    def labels(self) -> tuple[list[str], list[int]]:
        """The levels, and the positions of the missing cells."""
        if set(map(type, self.cells)) <= {str, int, float, type(None)}:  # others may not hash
            known = {cell: self._level(cell) for cell in set(self.cells)}
            levels = list(map(known.__getitem__, self.cells))
        else:
            levels = list(map(self._level, self.cells))
        return levels, [] if all(levels) else [i for i, level in enumerate(levels) if not level]

    def _level(self, cell: Any) -> str:
        """Empty for a missing cell. A declared level is never missing, even if it is NA."""
        is_gap = is_missing(cell) if self.is_numeric else is_missing_label(cell)
        if is_gap and not (isinstance(cell, str) and cell in self.order):
            return ""
        return label(cell, self.mark)

    def numbers(self, arithmetic: Arithmetic) -> tuple[Scaled, list[int]]:
        """The exact values, with 0 for a missing cell, and the positions of those."""
        if (values := _all_ordinary(self.cells, self.mark, arithmetic)) is not None:
            return values, []
        missing, cells = self.missing(), list(self.cells)
        zero = "0" if any(isinstance(cell, str) for cell in cells) else 0.0
        for i in missing:
            cells[i] = zero
        if values := _all_ordinary(cells, self.mark, arithmetic):
            return values, missing
        filled = list(filterfalse(is_missing, self.cells))
        dates = set(map(str, filled)) if are_dates(filled) else set()
        return self._each(partial(self._number, dates, arithmetic), cells), missing

    def seconds(self, form: str | None) -> tuple[Scaled, list[int]]:
        from .times import seconds

        def read(cell: Any) -> Exact:
            try:
                return 0 if is_missing(cell) else seconds(cell, form)
            except InputError as error:
                advice = [] if is_date(cell) else self._layout_advice(cell)
                raise InputError(", or ".join([str(error), *advice])) from None

        return self._each(read, self.cells), self.missing()

    def _each(self, convert: Callable[[Any], Exact], cells: Sequence[Any]) -> Scaled:
        return scaled(convert_each(convert, cells, self.place))

    def _number(self, dates: set[str], arithmetic: Arithmetic, cell: Any) -> Exact:
        is_word = isinstance(cell, str) and not is_number(cell)
        if (dates and str(cell) in dates) or (is_word and is_date(cell)):
            name = quoted_name(self.name)
            raise InputError(
                f"{quote(cell)} is not a number; in a formula, days({name}) or seconds({name}) "
                "reads a date or time"
            )
        if is_word:
            raise InputError(f"{quote(cell)} is not a number; {self._advice(cell)}")
        value = number(cell, self.mark)
        if arithmetic is FLOAT and not -(10**308) < value < 10**308:
            FLOAT.number(cell if isinstance(cell, str) and self.mark != "," else value)
        return value

    def _advice(self, cell: str) -> str:
        advice = ["correct it", *self._layout_advice(cell)]
        if self.is_numeric and all(map(is_number, cell.split())):
            advice.append('give delimiter="space" if blanks separate the cells')
        marker = f'"{cell.strip()}"' if len(cell) < 20 and cell.isprintable() else ""
        advice.append(f"give na={marker} if it marks a missing value")
        if not self.is_numeric or len(advice) == 2:
            advice.append(f"write C({quoted_name(self.name)}) if these are a formula's categories")
        return ", or ".join(advice)

    def _layout_advice(self, cell: Any) -> list[str]:
        if self.origin == "row":
            return []
        is_data = [is_number(own) or is_date(own) for own in map(str, self.cells)]
        return layout_advice(cell, self.cells.index(cell), self.rows, is_data)


def _all_ordinary(cells: Sequence[Any], mark: str | None, arithmetic: Arithmetic) -> Scaled | None:
    """The quick way, for plain decimal text or for finite numbers."""
    if not cells or not isinstance(cells[0], str):
        rows, types = [list(cells)], set(map(type, cells))
        plain = FLOAT.ready(rows, types) or (
            arithmetic is not FLOAT and are_mpfs(types) and are_ordinary(rows)
        )
        return scaled(cells) if plain else None
    try:
        return plain_decimals(cells, mark[0]) if mark else None
    except TypeError:  # not all are text
        return None


def quoted_name(name: str) -> str:
    """The name as a formula must spell it."""
    is_plain = name.replace(".", "_").isidentifier() and name[0] != "."
    return name if is_plain else f"`{name.replace('`', '``')}`"


class Batch(NamedTuple):
    names: Sequence[str]
    cells: dict[int, Sequence[Any]]  # by position; only the columns that were wanted
    rows: Sequence[int]
    origin: str
    marks: dict[int, str | None]
    numeric: Sequence[int] = ()  # the positions of a file's columns of numbers
    account: Account = Account()

    def load(self) -> Batch:
        return self

    def settled(self, na: Sequence[str], may_have_thousands: bool = False) -> Batch:
        """With the markers `na` blanked, and with each open decimal mark taken from the cells.

        Another batch might take another mark, so the choice goes into the account.
        """
        cells, marks, choices = dict(self.cells), dict(self.marks), {}
        for j, column in ((j, self.at(j)) for j in self.cells):
            cells[j] = declared_like(
                column.cells, blanked(column.cells, na, column.mark, column.bits)
            )
            if column.mark in (".", ","):
                continue
            texts = _texts(cells[j])
            if (first := next(marked_numbers(texts), None)) is None:
                marks[j] = column.mark or POINT_IF_ALONE  # either reads whole numbers
                continue
            guess = None if may_have_thousands and has_hundreds(texts) else column.mark
            marks[j] = mark = evident_mark(first) or guess
            if mark:
                place = column.place(indexOf(map(str, cells[j]), first))
                choices[self.origin, column.name] = mark[0], f"{place}: {quote(first)}"
        account = Account(marks=choices)
        return Batch(self.names, cells, self.rows, self.origin, marks, self.numeric, account)

    def column(self, name: str) -> Column:
        """The column of this name, or failing that, of this name in any case and padding."""
        found = [j for j, own in enumerate(self.names) if own == name]
        found = found or [j for j, own in enumerate(self.names) if folded(own) == folded(name)]
        if len(found) > 1:
            raise InputError(
                f"columns {found[0] + 1} and {found[1] + 1} are both named {quote(name)}; "
                "rename them with names="
            )
        if not found:
            raise KeyError(name)
        return Column(name, *self.at(found[0])[1:])

    def at(self, j: int) -> Column:
        mark = self.marks.get(j, ".")
        return Column(self.names[j], self.cells[j], self.rows, self.origin, mark, j in self.numeric)


def _texts(cells: Sequence[Any]) -> Sequence[str]:
    are_text = {issubclass(kind, str) for kind in set(map(type, cells))}
    if len(are_text) > 1:
        return [cell for cell in cells if isinstance(cell, str)]
    return cells if all(are_text) else []
