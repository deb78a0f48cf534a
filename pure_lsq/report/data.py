"""Results for other programs: strict JSON, and CSV that is safe to open in a spreadsheet."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from math import isfinite
from typing import Any, TextIO

from .document import printable
from .numbers import show


def _plain(value: Any) -> Any:
    """What JSON has no number for becomes a string: fractions, mpmath numbers and infinity."""
    if value is None or isinstance(value, (str, int)):
        return value
    if isinstance(value, float):
        return value if isfinite(value) else str(value)
    if hasattr(value, "to_dict"):
        return _plain(value.to_dict())
    if hasattr(value, "_asdict"):
        return _plain(value._asdict())
    if isinstance(value, Mapping):
        return {key: _plain(item) for key, item in value.items()}
    return list(map(_plain, value)) if isinstance(value, Iterable) else show(value)


def to_json(values: Mapping[str, Any]) -> str:
    import json

    return json.dumps(_plain(values), indent=2, allow_nan=False)


def write_csv(file: TextIO, header: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    import csv

    writer = csv.writer(file, lineterminator="\n")
    writer.writerow(map(_cell, header))
    writer.writerows(map(_cell, row) for row in rows)


def _cell(value: Any) -> str:
    if not isinstance(value, str):
        text = "" if value is None else show(value)
        return f"'{text}" if "/" in text else text  # a spreadsheet would take 1/3 for a date
    # After a quote mark, a spreadsheet shows what it would otherwise run as a formula.
    return "'" * value.lstrip().startswith(("=", "+", "-", "@")) + printable(value)
