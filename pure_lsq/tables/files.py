"""Opening a path or an open file as text."""

from __future__ import annotations

import io
import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any, NamedTuple, TextIO

from ..errors import InputError, quote
from .options import ReadOptions


class Opened(NamedTuple):
    text: TextIO
    name: str
    options: ReadOptions


def is_path(data: Any) -> bool:
    return isinstance(data, (str, os.PathLike))


@contextmanager
def opened(data: Any, options: ReadOptions) -> Iterator[Opened]:
    """The text of a file. Errors in reading it gain its name. A file given open is left open."""
    name = os.fspath(data) if is_path(data) else str(getattr(data, "name", "the file"))
    try:
        with ExitStack() as stack:
            file: Any = stack.enter_context(open(data, "rb")) if is_path(data) else data
            if isinstance(file.read(0), str):
                yield Opened(file, name, options)
            elif name.lower().endswith((".xlsx", ".xlsm")) or options.sheet is not None:
                from .xlsx import sheet_as_text

                text = stack.enter_context(
                    sheet_as_text(file, options.sheet, options.decimal or ".")
                )
                yield Opened(
                    text, name, options._replace(delimiter=",", comments=bool(options.comments))
                )
            elif name.lower().endswith((".xls", ".ods")):
                raise InputError("save it as .xlsx or .csv, since this format is not read")
            else:
                yield Opened(_decoded(file, options.encoding, stack), name, options)
    except UnicodeError:
        raise InputError(
            f"{name} is not {options.encoding or 'UTF-8'} text; name its encoding with --encoding "
            "(encoding=), such as cp1252 or utf-16"
        ) from None
    except OSError as error:
        raise InputError(f"cannot read {name}: {error.strerror or error}") from error
    except InputError as error:
        if str(error).startswith(name):
            raise
        raise type(error)(f"{name}: {error}") from None


def _decoded(file: Any, encoding: str | None, stack: ExitStack) -> TextIO:
    try:
        text = io.TextIOWrapper(file, encoding or "utf-8-sig", newline="")
    except LookupError:
        raise InputError(f"there is no text encoding {quote(encoding)}") from None
    stack.callback(lambda: file.closed or text.detach())
    return text
