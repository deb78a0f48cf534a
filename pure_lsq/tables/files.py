"""A path or an open file, as stretches of whole lines of text."""

from __future__ import annotations

import codecs
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from importlib import import_module
from itertools import chain
from typing import Any, NamedTuple

from .. import limits
from ..errors import InputError, quote
from . import records
from .options import ReadOptions

_COMPRESSORS = {".gz": "gzip", ".bz2": "bz2", ".xz": "lzma"}


class Opened(NamedTuple):
    text: Iterator[str]
    name: str
    options: ReadOptions
    sheet: str | None = None  # its title, if the text is that of a worksheet


def is_path(data: Any) -> bool:
    return isinstance(data, (str, os.PathLike))


@contextmanager
def opened(data: Any, options: ReadOptions) -> Iterator[Opened]:
    """The text of a file. Errors in reading it gain its name. A file given open is left open."""
    name = os.fspath(data) if is_path(data) else str(getattr(data, "name", None) or "the file")
    try:
        with open(data, "rb") if is_path(data) else nullcontext(data) as file:
            yield _by_extension(file, name, options)
    except UnicodeError:
        raise InputError(
            f"{name} is not {options.encoding or 'UTF-8'} text; name its encoding with encoding=, "
            "such as cp1252 or utf-16. An xlsx workbook under another name needs sheet=1, and a "
            "compressed file must be named .gz, .bz2 or .xz"
        ) from None
    except OSError as error:
        raise InputError(f"cannot read {name}: {error.strerror or error}") from error
    except InputError as error:
        if str(error).startswith(name):
            raise
        raise type(error)(f"{name}: {error}") from None


def _by_extension(file: Any, name: str, options: ReadOptions) -> Opened:
    extension = os.path.splitext(name)[1].lower()
    if isinstance(file.read(0), str):
        return Opened(_whole_lines(_pieces(file)), name, options)
    if extension in (".xlsx", ".xlsm") or options.sheet is not None:
        from .xlsx import sheet_as_text

        title, text = sheet_as_text(file, options.sheet, options.decimal or ".")
        options = options._replace(delimiter="\t", quotes=True, comments=bool(options.comments))
        return Opened(text, name, options, title)
    if extension in (".xls", ".ods", ".zip"):
        raise InputError(f"{extension} files are not read; save the table as .csv or .xlsx")
    encoding = options.encoding or "utf-8"
    try:
        "".encode(encoding)
    except (LookupError, ValueError):
        raise InputError(f"there is no text encoding {quote(encoding)}") from None
    library = _COMPRESSORS.get(extension)
    is_unpacked = type(file).__module__ == library  # a file from gzip.open keeps its name
    pieces = _unpacked(file, library) if library and not is_unpacked else _pieces(file)
    return Opened(_whole_lines(codecs.iterdecode(pieces, encoding)), name, options)


def _pieces(file: Any) -> Iterator[Any]:
    while piece := file.read(records.BLOCK_SIZE):
        yield piece


def _unpacked(file: Any, library: str) -> Iterator[bytes]:
    try:
        with import_module(library).open(file) as unpacked:
            yield from _pieces(unpacked)
    except Exception as error:  # each library has errors of its own
        raise InputError(f"{library} cannot unpack it: {error}") from None


def _whole_lines(pieces: Iterator[str]) -> Iterator[str]:
    first, text = next(pieces, ""), ""
    if 4 * first.count("\0") > len(first):
        raise UnicodeError  # as UTF-16 looks when it is taken for UTF-8
    for piece in chain([first.removeprefix(records.BOM)], pieces):
        text += piece
        limits.LINE_LENGTH.check(len(re.split("[\r\n]", text, maxsplit=1)[0]))
        end = max(text.rfind("\n"), text.rfind("\r", 0, -1)) + 1  # a last \r may be half of \r\n
        yield text[:end]
        text = text[end:]
    yield text
