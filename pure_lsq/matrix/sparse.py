"""Sparse input, checked: rows that map a column to its entry, or a scipy.sparse matrix."""

from __future__ import annotations

from collections.abc import Mapping
from itertools import chain
from operator import index
from typing import Any

from .. import limits
from ..arithmetic import Rows
from ..errors import InputError, ShapeError, quote
from .entries import listed


def is_sparse(rows: Any) -> bool:
    if hasattr(rows, "tocoo"):
        return True
    return bool(rows) and type(rows[0]) is not list and isinstance(rows[0], Mapping)


def sparse_entries(source: Any) -> tuple[Rows, list[list[int]], int]:
    """Each row's entries, the column of each, and the width."""
    entries, keys, width = _from_scipy(source) if hasattr(source, "tocoo") else _from_rows(source)
    limits.SPARSE_COLUMNS.check(width)
    return entries, keys, width


def _from_scipy(matrix: Any) -> tuple[Rows, list[list[int]], int]:
    if len(matrix.shape) != 2:
        raise ShapeError("a sparse A must have rows and columns")
    compressed = matrix.tocsr(copy=True)
    compressed.sum_duplicates()
    data, columns = listed(compressed.data, "A"), compressed.indices.tolist()
    starts = compressed.indptr.tolist()
    rows = list(map(slice, starts, starts[1:]))
    return [data[row] for row in rows], [columns[row] for row in rows], int(matrix.shape[1])


def _from_rows(rows: list[Any]) -> tuple[Rows, list[list[int]], int]:
    """The width ends at the last column that is named, if only with a 0."""
    for i, row in enumerate(rows):
        if type(row) is not dict and not isinstance(row, Mapping):
            raise ShapeError(f"row {i} of A must be a mapping, as row 0 is, not {quote(row)}")
    keys = list(map(list, rows))
    if not set(map(type, chain(*keys))) <= {int} or min(chain(*keys), default=0) < 0:
        keys = [[_column(key, i) for key in row] for i, row in enumerate(keys)]
    return [list(row.values()) for row in rows], keys, max(chain(*keys), default=-1) + 1


def _column(key: Any, i: int) -> int:
    if isinstance(key, bool) or not hasattr(key, "__index__") or key < 0:
        raise InputError(f"row {i} of A: columns are whole numbers from 0, not {quote(key)}")
    return index(key)
