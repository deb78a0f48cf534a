"""Users' rows and vectors, checked. An error names the row, the column and the value."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Set
from fractions import Fraction
from itertools import chain
from typing import Any

from ..arithmetic import FLOAT, Arithmetic, Rows, Vector
from ..arithmetic.numbers import Exact, are_ordinary, convert_each, rational
from ..errors import InputError, ShapeError, quote

Place = Callable[[int], str]  # says where the k-th value stands


def is_sequence(value: Any) -> bool:
    if isinstance(value, (str, bytes, Mapping, Set)) or getattr(value, "ndim", 1) == 0:
        return False
    return isinstance(value, Iterable) or hasattr(value, "tolist")  # as sympy's matrices have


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
    table = listed(rows, name)
    if set(map(type, table)) != {list}:
        table = [listed(row, f"{line} {i} of {name}") for i, row in enumerate(table)]
    width = len(table[0]) if table else (*getattr(rows, "shape", ()), 0, 0)[1]
    for i, row in enumerate(table):
        if len(row) != width:
            raise ShapeError(
                f"{line} {i} of {name} has {len(row)} entries, but {line} 0 has {width}"
            )
    return table, width


def converted(rows: Rows, arithmetic: Arithmetic) -> Rows:
    """The entries, rounded to the arithmetic."""
    return _all_at_once(rows, lambda values, place: _converted(values, arithmetic, place), "")


def as_given(rows: Rows, arithmetic: Arithmetic, name: str) -> Rows:
    """The entries at their exact values, for solvers that round only their answer."""
    where = f" of {name}"
    return _all_at_once(
        rows, lambda values, place: vector_as_given(values, arithmetic, place), where
    )


def _all_at_once(rows: Rows, convert: Callable[[Vector, Place], Vector], where: str) -> Rows:
    width = len(rows[0]) if rows else 0
    flat = convert(list(chain(*rows)), lambda k: f"row {k // width}, column {k % width}{where}")
    return [flat[i * width : (i + 1) * width] for i in range(len(rows))]


def _converted(values: Vector, arithmetic: Arithmetic, place: Place) -> Vector:
    return arithmetic.ready(values) or convert_each(arithmetic.number, values, place)


def vector_as_given(values: Vector, arithmetic: Arithmetic, place: Place) -> Vector:
    types = set(map(type, values))
    if arithmetic is FLOAT:  # what a float cannot hold is refused here, with its place
        floats = _converted(values, FLOAT, place)
        if all(issubclass(kind, float) for kind in types):
            return floats
    elif all(hasattr(kind, "_mpf_") for kind in types) and are_ordinary(values):
        return list(values)
    plain = types <= {int, Fraction} or (types <= {int, float} and FLOAT.ready(values))
    return list(values) if plain else convert_each(rational, values, place)


def as_rows(values: Any, name: str) -> tuple[Any, bool]:
    """Rows, and whether they were made from a flat sequence, taken as a column."""
    items = listed(values, name)
    flat = not is_sequence(items[0]) if items else len(getattr(values, "shape", ())) < 2
    return [[item] for item in items] if flat else items or values, flat


def one_number(name: str, value: Any) -> Exact:
    return convert_each(rational, [value], lambda _: name)[0]


def at_least_zero(name: str, value: Any) -> Exact:
    number = one_number(name, value)
    if number < 0:
        raise InputError(f"{name} must not be negative, but is {quote(value)}")
    return number
