"""The options that settle what a file leaves open."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from ..errors import InputError, choose, quote, whole_number

_NAMED = {"tab": "\t", "\\t": "\t", "space": " ", "comma": ",", "semicolon": ";"}


class ReadOptions(NamedTuple):
    delimiter: str | None = None  # one character; " " stands for any run of blanks
    decimal: str | None = None  # "." or ","
    header: int | None = None  # the line that holds the names, or 0 for none
    first_line: int | None = None  # the line on which the data start
    footer: int | None = None  # how many lines at the end are not data
    comments: bool | None = None  # whether lines that start with # are comments
    comment: str | None = None  # what other comments start with
    quotes: bool | None = None  # whether " encloses a cell, or is a character like any other
    na: Sequence[str] = ()  # more markers of a missing value
    names: Sequence[str] = ()  # for the first columns, in place of their own
    encoding: str | None = None
    sheet: str | int | None = None  # a name, or a position from 1


def read_options(given: Mapping[str, Any]) -> ReadOptions:
    for name in given:
        choose("a keyword for reading", name, ReadOptions._fields)
    options = ReadOptions(**given)
    delimiter = _NAMED.get(str(options.delimiter), options.delimiter)
    if delimiter is not None and (
        not isinstance(delimiter, str) or len(delimiter) != 1 or delimiter in '"\r\n\0'
    ):
        raise InputError(f"delimiter must be one character, tab or space, not {quote(delimiter)}")
    choose("decimal", options.decimal, (None, ".", ","))
    choose("comments (for a prefix, give comment=)", options.comments, (None, True, False))
    choose("quotes", options.quotes, (None, True, False))
    for name, least in (("header", 0), ("first_line", 1), ("footer", 0)):
        if given.get(name) is not None:
            whole_number(name, given[name], least)
    if options.first_line and options.first_line <= (options.header or 0):
        raise InputError("first_line= must be below header=")
    for name in ("comment", "encoding"):
        if not isinstance(given.get(name), (str, type(None))):
            raise InputError(f"{name} must be text, not {quote(given[name])}")
    if not isinstance(options.names or "", Iterable):
        raise InputError(f"names must be a list of names, not {quote(options.names)}")
    names = options.names.split(",") if isinstance(options.names, str) else options.names
    return options._replace(delimiter=delimiter, names=_texts(names), na=_texts(options.na))


def _texts(values: Any) -> list[str]:
    """None, one value or many, as a list of text."""
    if isinstance(values, str) or not isinstance(values, Iterable):
        values = [] if values is None else [values]
    return [str(value).strip() for value in values]
