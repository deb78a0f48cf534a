"""Results for other programs: strict JSON, and CSV that is safe to open in a spreadsheet."""

from __future__ import annotations

import csv
from collections.abc import Iterable, Mapping, Sequence
from io import StringIO
from json import dumps
from json.encoder import encode_basestring_ascii as quoted
from math import isfinite
from typing import Any, TextIO

from ..arithmetic.numbers import looks_like_number
from .document import printable
from .numbers import show


def to_json(value: Any, indent: str = "\n") -> str:
    """What JSON has no number for becomes a string: fractions, mpmath numbers and infinity.

    The layout is that of `json.dumps` with an indent of 2, which takes three times as long.
    """
    if isinstance(value, float):
        return repr(value) if isfinite(value) else f'"{value}"'
    if isinstance(value, str):
        return quoted(value)
    if value is None or isinstance(value, int):
        return dumps(value)
    if hasattr(value, "to_dict") or hasattr(value, "_asdict"):
        return to_json(value.to_dict() if hasattr(value, "to_dict") else value._asdict(), indent)
    inner = indent + "  "
    if hasattr(value, "items"):
        ends, parts = "{}", [f"{quoted(str(k))}: {to_json(v, inner)}" for k, v in value.items()]
    elif isinstance(value, Iterable):
        ends, parts = "[]", [to_json(item, inner) for item in value]
    else:
        return quoted(show(value))
    return ends[0] + inner + f",{inner}".join(parts) + indent + ends[1] if parts else ends


def to_csv(records: Sequence[Mapping[str, Any]]) -> str:
    file = StringIO()
    write_csv(file, list(records[0]) if records else [], (list(r.values()) for r in records))
    return file.getvalue().removesuffix("\n")


def write_csv(file: TextIO, header: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    writer = csv.writer(file, lineterminator="\n")
    writer.writerow(map(_cell, header))
    writer.writerows(map(_cell, row) for row in rows)


def _cell(value: Any) -> str:
    if isinstance(value, float) and isfinite(value):
        return show(value)
    if value is None or isinstance(value, bool):
        return {None: "", True: "true", False: "false"}[value]
    text = printable(value) if isinstance(value, str) else show(value)
    # After a quote mark, a spreadsheet shows what it would run as a formula or take for a date.
    is_number = looks_like_number(text)
    is_risky = "/" in text if is_number else text.lstrip().startswith(("=", "+", "-", "@"))
    return "'" * is_risky + text
