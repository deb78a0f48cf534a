"""A report is a list of blocks. Each format knows how to write each kind of block.

Every string in a heading, paragraph or table is plain text, which the format escapes. So a name
from a user's file stays text everywhere. Only equations hold markup, and they hold no names.
"""

from __future__ import annotations

import sys
from collections.abc import Sequence
from typing import NamedTuple, Union


class Heading(NamedTuple):
    text: str


class Paragraph(NamedTuple):
    text: str


class Table(NamedTuple):
    """The first column holds labels, and the others figures. A header of blanks is left out."""

    header: Sequence[str]
    rows: Sequence[Sequence[str]]


class Grid(NamedTuple):
    """A matrix of numbers as text, perhaps with a bar before one column."""

    rows: Sequence[Sequence[str]]
    bar: int | None = None


class Equation(NamedTuple):
    """A line of symbols, such as "AᵀA =", and grids."""

    parts: Sequence[str | Grid]


Block = Union[Heading, Paragraph, Table, Equation]


def printable(text: str) -> str:
    """The text with control characters spelled out, so that none can steer a terminal."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)


def can_print(text: str) -> bool:
    """Whether the encoding of standard output has a code for each character."""
    try:
        text.encode(getattr(sys.stdout, "encoding", None) or "utf-8")
    except UnicodeEncodeError:
        return False
    return True
