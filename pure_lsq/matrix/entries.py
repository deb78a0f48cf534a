"""Users' rows and vectors, checked. An error names the row, the column and the value."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Set
from typing import Any

from ..arithmetic import FLOAT, Arithmetic, Rows, Vector
from ..arithmetic.numbers import convert_each, rational
from ..errors import ShapeError, quote


def is_sequence(value: Any) -> bool:
    if isinstance(value, (str, bytes, Mapping, Set)) or not isinstance(value, Iterable):
        return False
    return getattr(value, "ndim", 1) != 0


def listed(values: Any, what: str) -> list[Any]:
    if type(values) is list:
        return values
    if not is_sequence(values):
        raise ShapeError(f"{what} must be a sequence, not {quote(values)}")
    if hasattr(values, "iter_rows"):  # frames iterate over their columns: polars
        return list(values.iter_rows())
    if hasattr(values, "itertuples"):  # and pandas
        return list(values.itertuples(index=False))
    return values.tolist() if hasattr(values, "tolist") else list(values)


def rectangle(rows: Any, name: str = "the matrix", line: str = "row") -> tuple[Rows, int]:
    """The rows as lists, and their common length."""
    table = [listed(row, f"{line} {i} of {name}") for i, row in enumerate(listed(rows, name))]
    width = len(table[0]) if table else (*getattr(rows, "shape", ()), 0, 0)[1]
    for i, row in enumerate(table):
        if len(row) != width:
            raise ShapeError(
                f"{line} {i} of {name} has {len(row)} entries, but {line} 0 has {width}"
            )
    return table, width


def _place(i: int, name: str) -> Callable[[int], str]:
    return lambda j: f"row {i}, column {j}" + (f" of {name}" if name else "")


def converted(rows: Rows, arithmetic: Arithmetic) -> Rows:
    """The entries, rounded to the arithmetic."""
    return [
        arithmetic.ready(row) or convert_each(arithmetic.number, row, _place(i, ""))
        for i, row in enumerate(rows)
    ]


def as_given(rows: Rows, arithmetic: Arithmetic, name: str) -> Rows:
    """The entries at their exact values, for solvers that round only their answer."""
    return [vector_as_given(row, arithmetic, _place(i, name)) for i, row in enumerate(rows)]


def vector_as_given(values: Vector, arithmetic: Arithmetic, place: Callable[[int], str]) -> Vector:
    if set(map(type, values)) <= {int, float} and FLOAT.ready(values) is not None:
        return list(values)
    if arithmetic is FLOAT:  # what a float cannot hold is refused here, with its place
        convert_each(FLOAT.number, values, place)
        return list(map(rational, values))
    return arithmetic.ready(values) or convert_each(rational, values, place)


def as_rows(values: Any, name: str) -> tuple[list[Any], bool]:
    """Rows, and whether they were made from a flat sequence, taken as a column."""
    items = listed(values, name)
    flat = not items or not is_sequence(items[0])
    return [[item] for item in items] if flat else items, flat
