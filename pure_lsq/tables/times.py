"""Dates and times as exact seconds since 1970-01-01, or since midnight for a time alone."""

from __future__ import annotations

import re
from contextlib import suppress
from datetime import date, datetime, time, timedelta, timezone
from fractions import Fraction
from typing import Any

from ..arithmetic.numbers import Exact, parse
from ..errors import InputError, quote

_EPOCH = datetime(1970, 1, 1, tzinfo=timezone.utc)
# Written out, since `fromisoformat` reads different things on different Pythons, and drops digits.
_ISO = re.compile(
    r"(?:(\d{4})[-/](\d\d)(?:[-/](\d\d))?|(\d{4})(\d\d)(\d\d))?"
    r"(?:(?:[T ]|^(?=\d\d?:))(\d\d?)(?::?(\d\d)(?::?(\d\d)([.,]\d+)?)?)?"
    r" ?(?:Z|UTC|([+-])(\d\d):?(\d\d)?)?)?",
    re.ASCII,
)
_DURATION = re.compile(r"(-?)(\d{1,9}):([0-5]\d):([0-5]\d(?:\.\d+)?)", re.ASCII)


def seconds(cell: Any, form: str | None) -> Exact:
    """Read ISO 8601, or a `strptime` format. A time with no zone counts as UTC."""
    if isinstance(cell, timedelta):  # pandas' kind has nanoseconds too
        nanoseconds = 1000 * (cell // timedelta(microseconds=1)) + getattr(cell, "nanoseconds", 0)
        return Fraction(nanoseconds, 10**9)
    if isinstance(cell, (date, time)):
        return _from_iso(cell.isoformat())
    text = str(cell).strip()
    if form is None:
        return _from_iso(text)
    if "%Z" in form and "%z" not in form and not re.search(r"(?i)UTC|GMT", text):
        raise InputError(
            f"{quote(cell)} names its time zone, and a name does not tell the offset; "
            "write the offset, such as +01:00, and read it with %z"
        )
    year, code = ("", "") if re.search("%[YyGcxDF]", form) else ("1970 ", "%Y ")
    try:
        moment = datetime.strptime(year + text, code + form)
    except (ValueError, re.error):
        raise InputError(f"{quote(cell)} does not match the format {quote(form)}") from None
    return _from_iso(moment.isoformat())


def duration_text(nanoseconds: int) -> str:
    minutes, rest = divmod(abs(nanoseconds), 60 * 10**9)
    sign = "-" if nanoseconds < 0 else ""
    return f"{sign}{minutes // 60}:{minutes % 60:02}:{rest // 10**9:02}.{rest % 10**9:09}"


def with_nanoseconds(column: Any, dtype: str) -> Any:
    """A column of times from numpy or polars as text, since Python's own end at microseconds."""
    if hasattr(column, "to_physical"):  # polars
        if dtype == "time" or dtype == "duration(time_unit='ns')":
            return [n if n is None else duration_text(n) for n in column.to_physical()]
        return column.cast(str) if "'ns'" in dtype else column
    if hasattr(column, "to_list"):  # pandas has types of its own
        return column
    if dtype == "timedelta64[ns]":
        return [n if n is None else duration_text(n) for n in column.tolist()]
    return column.astype(str) if dtype.startswith("datetime") else column


def _from_iso(text: str) -> Exact:
    if match := _DURATION.fullmatch(text):
        length = 3600 * int(match[2]) + 60 * int(match[3]) + parse(match[4])
        return -length if match[1] else length
    if text and (match := _ISO.fullmatch(text)):
        year, month, day = (
            int(a or b or c)
            for a, b, c in zip(match.group(1, 2, 3), match.group(4, 5, 6), (1970, 1, 1))
        )
        hour, minute, second, zone_hours, zone_minutes = (
            int(g or 0) for g in match.group(7, 8, 9, 12, 13)
        )
        with suppress(ValueError):
            elapsed = datetime(year, month, day, hour, minute, second, tzinfo=timezone.utc) - _EPOCH
            zone = (3600 * zone_hours + 60 * zone_minutes) * (-1 if match[11] == "-" else 1)
            return (
                elapsed // timedelta(seconds=1) - zone + parse((match[10] or "0").replace(",", "."))
            )
    raise InputError(
        f'{quote(text)} is not an ISO 8601 date or time; give its format, as in days(t, "%d/%m/%Y")'
    )
