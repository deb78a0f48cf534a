"""A worksheet as delimited text, so that one reader finds the table in both."""

from __future__ import annotations

import csv
import io
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta
from tempfile import SpooledTemporaryFile
from typing import Any, BinaryIO, TextIO, cast

from .. import limits
from ..errors import InputError, PureLsqError, quote
from ..extras import require


@contextmanager
def sheet_as_text(file: BinaryIO, sheet: str | int | None, mark: str) -> Iterator[TextIO]:
    """The sheet with commas between its cells, one line to each row."""
    openpyxl = require("openpyxl", "xlsx", "reading xlsx")
    with SpooledTemporaryFile(1 << 22, "w+", encoding="utf-8", newline="") as text:
        try:
            file = file if file.seekable() else io.BytesIO(file.read())
            with zipfile.ZipFile(file) as archive:
                limits.XLSX_SIZE.check(sum(entry.file_size for entry in archive.infolist()))
            with warnings.catch_warnings():
                warnings.filterwarnings("ignore", module="openpyxl")  # of styles, which we skip
                book = openpyxl.load_workbook(file, read_only=True, data_only=True)
                csv.writer(text).writerows(_rows(_choose(book, sheet), mark))
        except PureLsqError:
            raise
        except Exception as error:  # openpyxl lets through whatever a damaged file causes
            raise InputError(f"it is not a readable xlsx workbook ({error})") from None
        text.seek(0)
        yield cast(TextIO, text)


def _choose(book: Any, sheet: str | int | None) -> Any:
    sheets = book.worksheets
    if sheet is None:
        return next((s for s in sheets if s.sheet_state == "visible"), sheets[0])
    by_name = [s for s in sheets if s.title.casefold() == str(sheet).casefold()]
    by_number = [s for number, s in enumerate(sheets, 1) if str(number) == str(sheet)]
    if not by_name and not by_number:
        titles = ", ".join(quote(s.title) for s in sheets)
        raise InputError(f"it has no sheet {quote(sheet)}, only {titles}")
    return (by_name or by_number)[0]


def _rows(sheet: Any, mark: str) -> Iterator[list[str]]:
    sheet.reset_dimensions()  # the size that a file states may be wrong, and would cut rows off
    for number, row in enumerate(sheet.iter_rows(values_only=True), 1):
        limits.XLSX_ROWS.check(number)  # openpyxl fills any gap before a row's stated number
        yield [_text(cell, mark) for cell in row]


def _text(cell: Any, mark: str) -> str:
    if isinstance(cell, float):  # its shortest spelling is the decimal that was typed
        text = repr(cell)
        has_three_decimals = text[-4:-3] == "." and "e" not in text  # 1.234 might read as 1234
        return (text + "0" * has_three_decimals).replace(".", mark)
    if isinstance(cell, timedelta) and cell.days >= 0:
        return f"{cell.days * 24 + cell.seconds // 3600}:{datetime.min + cell:%M:%S.%f}"
    return "" if cell is None else " ".join(str(cell).splitlines())
