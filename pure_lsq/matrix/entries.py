"""Users' rows and vectors, checked. An error names the row, the column and the value."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Set
from functools import partial
from typing import Any

from ..arithmetic import FLOAT, Arithmetic, Number, Rows
from ..arithmetic.numbers import (
    PLAIN,
    RATIONAL,
    Exact,
    Types,
    are_mpfs,
    are_ordinary,
    convert_each,
    rational,
)
from ..errors import InputError, ShapeError, quote

CELL = "row {0}, column {1}"  # a place, for messages


def is_sequence(value: Any) -> bool:
    if type(value) in PLAIN or hasattr(value, "_mpf_"):  # the tests below are far slower
        return False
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


def require_same_index(named: Mapping[str, Any]) -> None:
    """We pair rows by position, and pandas by index. Refuse values on which the two differ."""
    indexes = {name: getattr(values, "index", None) for name, values in named.items()}
    indexed: list[tuple[str, Any]] = [(n, i) for n, i in indexes.items() if hasattr(i, "equals")]
    for (first, own), (second, other) in zip(indexed, indexed[1:]):
        if not own.equals(other):
            raise InputError(
                f"{first} and {second} have different indexes, so their rows do not pair; "
                "align them, or use .to_numpy() to pair them by position"
            )


def rectangle(rows: Any, name: str = "the matrix", line: str = "row") -> tuple[Rows, int]:
    """The rows as lists, and their common length."""
    table = listed(rows, name)
    if set(map(type, table)) != {list}:
        table = [listed(row, f"{line} {i} of {name}") for i, row in enumerate(table)]
    width = len(table[0]) if table else (*getattr(rows, "shape", ()), 0, 0)[1]
    if len(set(map(len, table))) > 1:
        i = next(i for i, row in enumerate(table) if len(row) != width)
        raise ShapeError(
            f"{line} {i} of {name} has {len(table[i])} entries, but {line} 0 has {width}"
        )
    return table, width


def converted(rows: Rows, types: Types, arithmetic: Arithmetic, place: str = CELL) -> Rows:
    """The entries, rounded to the arithmetic."""
    return arithmetic.ready(rows, types) or _one_by_one(arithmetic.number, rows, place)


def as_given(rows: Rows, types: Types, arithmetic: Arithmetic, place: str) -> Rows:
    """The entries at their exact values, for solvers that round only their answer."""
    if arithmetic is FLOAT:  # what a float cannot hold is refused here, with its place
        floats = converted(rows, types, FLOAT, place)
        if types == {float} or all(issubclass(kind, float) for kind in types):
            return floats
    plain = types <= RATIONAL or (types <= PLAIN and FLOAT.ready(rows, types))
    if plain or (are_mpfs(types) and are_ordinary(rows)):
        return list(map(list, rows))
    return _one_by_one(rational, rows, place)


def _one_by_one(convert: Callable[[Any], Number], rows: Rows, place: str) -> Rows:
    return [convert_each(convert, row, partial(place.format, i)) for i, row in enumerate(rows)]


def is_flat(items: list[Any], source: Any) -> bool:
    """Are the items listed from this source numbers, rather than rows?"""
    return not is_sequence(items[0]) if items else len(getattr(source, "shape", ())) < 2


def as_rows(values: Any, name: str) -> tuple[Any, bool]:
    """Rows, and whether they were made from a flat sequence, taken as a column."""
    items = listed(values, name)
    flat = is_flat(items, values)
    return [[item] for item in items] if flat else items or values, flat


def one_number(name: str, value: Any) -> Exact:
    return convert_each(rational, [value], lambda _: name)[0]


def at_least_zero(name: str, value: Any) -> Exact:
    number = one_number(name, value)
    if number < 0:
        raise InputError(f"{name} must not be negative, but is {quote(value)}")
    return number
