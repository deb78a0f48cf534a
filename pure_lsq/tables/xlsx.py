"""A worksheet as delimited text, so that one reader finds the table in both."""

from __future__ import annotations

import csv
import io
import re
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache, partial
from itertools import islice
from typing import Any, BinaryIO

from .. import limits
from ..errors import InputError, PureLsqError, quote
from ..extras import require
from .cells import UNSAVED
from .times import duration_text

_ROWS_AT_ONCE = 4096
_LONGEST_DURATION = 10_000  # days; past this, a cell shown as h:mm holds a date that it hides
_openpyxl = partial(require, "openpyxl", "xlsx", "reading xlsx")


def sheet_as_text(file: BinaryIO, sheet: str | int | None, mark: str) -> tuple[str, Iterator[str]]:
    """The sheet's title; and its rows, one to a line, with tabs between their cells."""
    with _as_our_errors():
        book = _Book(file.read())
        title = book.title(sheet)
    return title, _stretches(book.rows(title, mark))


@contextmanager
def _as_our_errors() -> Iterator[None]:
    try:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", module="openpyxl")  # of styles, which we skip
            yield
    except PureLsqError:
        raise
    except Exception as error:  # openpyxl lets through whatever a damaged file causes
        raise InputError(f"it is not a readable xlsx workbook ({error})") from None


def _stretches(rows: Iterator[list[str]]) -> Iterator[str]:
    while True:
        text = io.StringIO()
        with _as_our_errors():
            csv.writer(text, delimiter="\t").writerows(islice(rows, _ROWS_AT_ONCE))
        if not text.tell():
            return
        yield text.getvalue()


class _Book:
    """openpyxl shows either the formulas or their saved values, so we may open the book twice."""

    def __init__(self, data: bytes) -> None:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            limits.XLSX_SIZE.check(sum(entry.file_size for entry in archive.infolist()))
            parts = [name for name in archive.namelist() if re.search(r"workbook\d*\.xml$", name)]
            settings = b"".join(map(archive.read, parts))
        # A writer that cannot calculate saves 0 for each formula, and asks for this.
        self.is_stale = bool(re.search(rb'fullCalcOnLoad="(1|true)"', settings))
        self.data = data
        self.formulas = self._open(data_only=False)

    def _open(self, data_only: bool) -> Any:
        book = _openpyxl().load_workbook(io.BytesIO(self.data), read_only=True, data_only=data_only)
        book._date_formats.clear()  # else it makes 18:00 a time of day, and 30:00 a date in 1900
        for sheet in book.worksheets:
            sheet.reset_dimensions()  # the size that a file states may be wrong
        return book

    def title(self, sheet: str | int | None) -> str:
        """A position counts every tab, charts too."""
        tables, titles = self.formulas.worksheets, self.formulas.sheetnames
        if sheet is None:
            return str(next((s for s in tables if s.sheet_state == "visible"), tables[0]).title)
        by_name = [title for title in titles if title.casefold() == str(sheet).casefold()]
        by_number = [title for number, title in enumerate(titles, 1) if str(number) == str(sheet)]
        if not by_name and not by_number:
            listed = ", ".join(map(quote, titles))
            raise InputError(f"it has no sheet {quote(sheet)}, only {listed}")
        title = str((by_name or by_number)[0])
        if self.formulas[title] not in tables:
            raise InputError(f"sheet {quote(title)} is a chart; name another with sheet=")
        return title

    def rows(self, title: str, mark: str) -> Iterator[list[str]]:
        saved_rows = None
        for number, row in enumerate(self.formulas[title].iter_rows(), 1):
            limits.XLSX_ROWS.check(number)  # openpyxl fills any gap before a row's stated number
            if saved_rows is None and any(cell.data_type == "f" for cell in row):
                saved_rows = self._open(data_only=True)[title].iter_rows(min_row=number)
            saved = next(saved_rows) if saved_rows else row
            yield [self._saved(cell, own, mark) for cell, own in zip(row, saved)]

    def _saved(self, cell: Any, saved: Any, mark: str) -> str:
        is_unsaved = saved.value is None or (self.is_stale and saved.value == 0)
        if cell.data_type == "f" and saved.data_type == "n" and is_unsaved:
            return UNSAVED
        return self._text(saved, mark)

    def _text(self, cell: Any, mark: str) -> str:
        value = cell.value
        if type(value) in (int, float) and (kind := _time_kind(cell.number_format)):
            if kind == "duration" or (kind == "clock" and value < _LONGEST_DURATION):
                return duration_text(round(value * 86_400_000) * 10**6)  # to Excel's millisecond
            with suppress(OverflowError):  # else it is no date, whatever its format
                return str(_openpyxl().utils.datetime.from_excel(value, self.formulas.epoch))
        if isinstance(value, float):  # its shortest spelling is the decimal that was typed
            text = repr(value)
            has_three_decimals = text[-4:-3] == "." and "e" not in text  # 1.234 might read as 1234
            return (text + "0" * has_three_decimals).replace(".", mark)
        return "" if value is None else " ".join(str(value).splitlines())


@cache
def _time_kind(number_format: str) -> str | None:
    if re.search(r"(?i)\[(h+|m+|s+)\]", number_format):
        return "duration"
    if not _openpyxl().styles.is_date_format(number_format):
        return None
    codes = re.sub(r'"[^"]*"|\[[^]]*\]|\\.', "", number_format).lower()
    return "clock" if re.search("[hs]", codes) and not re.search("y|mmm", codes) else "date"
