"""A batch of rows, held by column, and the ways to read a column."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from ..arithmetic import FLOAT, Arithmetic
from ..arithmetic.numbers import Exact, are_mpfs, are_ordinary, convert_each
from ..arithmetic.scaled import Scaled, scaled
from ..errors import InputError, quote
from .cells import evident_mark, is_date, is_label, is_missing, label, number, tidy
from .decimal_text import plain_decimals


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


class Categories(list[Any]):
    """Cells that their source declares to be levels, even if they are numbers."""


class Column(NamedTuple):
    name: str
    cells: Sequence[Any]
    rows: Sequence[int]
    origin: str  # what a row's number counts: "data.csv, line", or "row"
    mark: str | None  # the decimal mark, as `cells.number` takes it

    def place(self, i: int) -> str:
        return f"{self.origin} {self.rows[i]}, column {quote(self.name)}"

    def missing(self) -> list[int]:
        return [i for i, cell in enumerate(self.cells) if is_missing(cell)]

    def holds_labels(self) -> bool:
        """Is this a factor? Not if any cell might be a number: a typo never makes a factor."""
        if isinstance(self.cells, Categories):
            return True
        first = next((cell for cell in self.cells if not is_missing(cell)), None)
        if not is_label(first):
            return False
        distinct = set(self.cells) if set(map(type, self.cells)) == {str} else self.cells
        return all(is_label(cell) or is_missing(cell) for cell in distinct)

    def labels(self) -> tuple[list[str], list[int]]:
        """The levels, and the positions of the missing cells."""
        if set(map(type, self.cells)) == {str} and not any(map(is_missing, set(self.cells))):
            levels = {cell: label(cell) for cell in set(self.cells)}
            return list(map(levels.__getitem__, self.cells)), []
        return list(map(label, self.cells)), self.missing()

    def numbers(self, arithmetic: Arithmetic) -> tuple[Scaled, list[int]]:
        """The exact values, with 0 for a missing cell, and the positions of those."""
        if (values := _all_ordinary(self.cells, self.mark, arithmetic)) is not None:
            return values, []
        missing, cells = self.missing(), list(self.cells)
        zero = "0" if any(isinstance(cell, str) for cell in cells) else 0.0
        for i in missing:
            cells[i] = zero
        mark = self.mark if self.mark in (".", ",") else evident_mark(cells) or self.mark
        values = _all_ordinary(cells, mark, arithmetic)
        return values or self._each(
            lambda cell: self._number(cell, mark, arithmetic), cells
        ), missing

    def seconds(self, form: str | None) -> tuple[Scaled, list[int]]:
        from .times import seconds

        values = self._each(lambda cell: 0 if is_missing(cell) else seconds(cell, form), self.cells)
        return values, self.missing()

    def _each(self, convert: Callable[[Any], Exact], cells: Sequence[Any]) -> Scaled:
        return scaled(convert_each(convert, cells, self.place))

    def _number(self, cell: Any, mark: str | None, arithmetic: Arithmetic) -> Exact:
        try:
            value = number(cell, mark)
        except InputError as error:
            name = quoted_name(self.name)
            if is_date(cell):
                advice = f"in a formula, days({name}) or seconds({name}) reads a date or time"
            elif isinstance(cell, str) and str(error).endswith("a number"):
                advice = f"correct it, or if these are a formula's categories, write C({name})"
            else:
                raise
            raise InputError(f"{quote(cell)} is not a number; {advice}") from None
        if arithmetic is FLOAT and not -(10**308) < value < 10**308:
            FLOAT.number(cell if isinstance(cell, str) and mark != "," else value)
        return value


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
    return (
        name
        if name.replace(".", "_").isidentifier() and name[0] != "."
        else f"`{name.replace('`', '``')}`"
    )


class Batch(NamedTuple):
    names: Sequence[str]
    cells: dict[int, Sequence[Any]]  # by position; only the columns that were wanted
    rows: Sequence[int]
    origin: str
    marks: dict[int, str | None]

    def load(self) -> Batch:
        return self

    def column(self, name: str) -> Column:
        """The column of this name, or failing that, of this name in any case and padding."""
        found = [j for j, own in enumerate(self.names) if own == name]
        found = found or [j for j, own in enumerate(self.names) if folded(own) == folded(name)]
        if len(found) > 1:
            raise InputError(
                f"columns {found[0] + 1} and {found[1] + 1} are both named {quote(name)}; "
                "rename them with --names (names=)"
            )
        if not found:
            raise KeyError(name)
        return self.at(found[0])._replace(name=name)

    def at(self, j: int) -> Column:
        return Column(self.names[j], self.cells[j], self.rows, self.origin, self.marks.get(j, "."))
