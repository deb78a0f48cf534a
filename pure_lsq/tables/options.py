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
    footer: int | None = None  # how many lines at the end are not data
    comments: bool | None = None  # whether lines that start with # are comments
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
    if options.header is not None:
        whole_number("header, the line of the column names,", options.header, 0)
    if options.footer is not None:
        whole_number("footer", options.footer, 0)
    choose("comments", options.comments, (None, True, False))
    if not isinstance(options.names or "", Iterable) or not isinstance(options.encoding or "", str):
        raise InputError("names must be a list of names, and encoding the name of one")
    names = options.names.split(",") if isinstance(options.names, str) else options.names or ()
    return options._replace(delimiter=delimiter, names=[str(name).strip() for name in names])
