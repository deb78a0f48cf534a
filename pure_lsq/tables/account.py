"""What was read, and how. Each block has an account, and adding them checks that they agree."""

from __future__ import annotations

import os
from collections.abc import Mapping
from typing import NamedTuple

from ..errors import InputError

_LISTED = 3  # files


class Extent(NamedTuple):
    """The data in a file, or in one block of it."""

    first: int  # line
    last: int
    rows: int
    skipped: int  # comments and repeated headers
    marks: frozenset[str]

    def joined(self, other: Extent) -> Extent:
        return Extent(
            min(self.first, other.first),
            max(self.last, other.last),
            self.rows + other.rows,
            self.skipped + other.skipped,
            self.marks | other.marks,
        )


class Source(NamedTuple):
    name: str
    header: int  # its line, or 0
    form: str  # the delimiter, or the sheet


class Account:
    """`marks` has, by origin and column, a mark that the layout left open, and a cell with it."""

    def __init__(
        self,
        files: Mapping[Source, Extent] | None = None,
        marks: Mapping[tuple[str, str], tuple[str, str]] | None = None,
    ) -> None:
        self.files, self.marks = dict(files or {}), dict(marks or {})

    @property
    def paths(self) -> list[str]:
        """Of the files that were read, which no output may replace."""
        return [os.path.abspath(file.name) for file in self.files]

    def __add__(self, other: Account) -> Account:
        total = Account(self.files, self.marks)
        for source, extent in other.files.items():
            total.files[source] = (
                extent.joined(self.files[source]) if source in self.files else extent
            )
        for column, (mark, cell) in other.marks.items():
            earlier_mark, earlier_cell = total.marks.setdefault(column, (mark, cell))
            if mark != earlier_mark:
                raise InputError(
                    f"{cell} has the decimal mark {mark!r}, but {earlier_cell} was read with "
                    f"{earlier_mark!r}; name the mark with decimal="
                )
        return total

    def __str__(self) -> str:
        told = [_describe(*file) for file in list(self.files.items())[:_LISTED]]
        if len(self.files) > _LISTED:
            told.append(f"and {len(self.files) - _LISTED:,} more")
        return f"Read {'; '.join(told)}." if told else ""


def _describe(source: Source, extent: Extent) -> str:
    facts = [
        f"header on line {source.header}" if source.header else "no header",
        f"{extent.rows:,} row{'s' * (extent.rows != 1)} on lines {extent.first}-{extent.last}",
        *[f"{extent.skipped:,} skipped as comment or header"] * bool(extent.skipped),
        source.form,
        *(f"decimal {'point' if mark == '.' else 'comma'}" for mark in sorted(extent.marks)),
    ]
    return f"{source.name}: {', '.join(facts)}"
