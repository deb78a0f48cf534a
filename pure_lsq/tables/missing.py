"""The markers of a missing value that `na=` adds. One that is a number matches by value."""

from __future__ import annotations

import re
from array import array
from collections.abc import Sequence
from contextlib import suppress
from numbers import Number
from typing import Any

from ..arithmetic.numbers import Exact
from ..errors import InputError
from .cells import number


def blanked(
    cells: Sequence[Any], markers: Sequence[str], mark: str | None = None, bits: int = 53
) -> Sequence[Any]:
    """The cells, with nothing in place of each marker.

    >>> blanked(["-99,990", "1,5", " *** ", -99.99], ["-99.99", "***"], ",")
    ['', '1,5', '', None]
    """
    if not markers:
        return cells
    values = {value for marker in markers if (value := _value(marker, None)) is not None}
    # Any spelling of a value has its significant digits, and few other cells do.
    digits = (re.sub(r"[eE].*|\D", "", marker).strip("0") or "0" for marker in markers)
    is_candidate = re.compile("|".join(r"\D?".join(own) for own in digits)).search
    floats = [float(value) for value in values if -(10**308) < value < 10**308]
    numbers = values.union(array("f" if bits == 24 else "d", floats))

    def blank(cell: Any) -> Any:
        if not isinstance(cell, str):
            return None if isinstance(cell, Number) and cell in numbers else cell
        is_marker = cell.strip() in markers or (is_candidate(cell) and _value(cell, mark) in values)
        return "" if is_marker else cell

    return list(map(blank, cells))


def _value(text: str, mark: str | None) -> Exact | None:
    with suppress(InputError):
        return number(text, mark or ".,")
    return None
