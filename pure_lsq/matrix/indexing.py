"""The rows and columns that an index such as A[1:, [0, 2]] selects."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

from ..errors import InputError, quote
from .entries import is_sequence, listed


class Selection(NamedTuple):
    positions: Sequence[int]
    is_single: bool  # one whole number, which takes a dimension away


def selection(key: Any, shape: tuple[int, int]) -> tuple[Selection, Selection]:
    if isinstance(key, tuple) and len(key) != 2:
        raise IndexError(f"a matrix takes a row and a column, not {len(key)} indices")
    rows, columns = key if isinstance(key, tuple) else (key, slice(None))
    return _along(rows, shape, 0), _along(columns, shape, 1)


def _along(key: Any, shape: tuple[int, int], axis: int) -> Selection:
    line, everything = ("row", "column")[axis], range(shape[axis])
    if isinstance(key, slice):
        try:
            return Selection(everything[key], False)
        except (TypeError, ValueError):
            raise InputError(
                f"a slice of {line}s takes whole numbers, and a step other than 0, not {quote(key)}"
            ) from None
    is_single = not is_sequence(key)
    positions = [key] if is_single else listed(key, "an index")
    for k in positions:
        # True would mean 1 here, and a mask to users of numpy.
        if not hasattr(k, "__index__") or isinstance(k, bool) or is_sequence(k):
            raise InputError(f"a {line} is picked by a whole number, not {quote(k)}")
        if not -len(everything) <= k < len(everything):
            raise IndexError("a {}×{} matrix has no {} {}".format(*shape, line, k))
    return Selection(positions, is_single)
