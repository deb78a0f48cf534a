"""Results for other programs: strict JSON, and CSV that is safe to open in a spreadsheet."""

from __future__ import annotations

import csv
import json
from collections.abc import Iterable, Mapping, Sequence
from io import StringIO
from math import isfinite
from typing import Any, TextIO

from ..arithmetic.numbers import looks_like_number
from .document import printable
from .numbers import show


def to_json(value: Any) -> str:
    return json.dumps(_plain(value), indent=2)


def _plain(value: Any) -> Any:
    """What JSON has no number for becomes a string: fractions, mpmath numbers and infinity."""
    if isinstance(value, float):
        return value if isfinite(value) else str(value)
    if value is None or isinstance(value, (str, int)):
        return value
    if hasattr(value, "to_dict") or hasattr(value, "_asdict"):
        return _plain(value.to_dict() if hasattr(value, "to_dict") else value._asdict())
    if hasattr(value, "items"):
        return {str(key): _plain(item) for key, item in value.items()}
    return list(map(_plain, value)) if isinstance(value, Iterable) else show(value)


def to_csv(records: Sequence[Mapping[str, Any]]) -> str:
    file = StringIO()
    write_csv(file, list(records[0]) if records else [], (list(r.values()) for r in records))
    return file.getvalue().removesuffix("\n")


def write_csv(file: TextIO, header: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    writer = csv.writer(file, lineterminator="\n")
    writer.writerow(map(_cell, header))
    writer.writerows(map(_cell, row) for row in rows)


def _cell(value: Any) -> str:
    if value is None or isinstance(value, bool):
        return {None: "", True: "true", False: "false"}[value]
    text = printable(value) if isinstance(value, str) else show(value)
    # After a quote mark, a spreadsheet shows what it would run as a formula or take for a date.
    is_number = looks_like_number(text)
    is_risky = "/" in text if is_number else text.lstrip().startswith(("=", "+", "-", "@"))
    return "'" * is_risky + text
