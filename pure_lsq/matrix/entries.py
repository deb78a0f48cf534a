"""Users' rows and vectors, checked. An error names the row, the column and the value."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Set
from functools import partial
from typing import Any

from ..arithmetic import EXACT, FLOAT, Arithmetic, Number, Rows
from ..arithmetic.floats import NARROW_FLOATS
from ..arithmetic.numbers import (
    PLAIN,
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
        return _marked(list(values.iter_rows()), values.dtypes)
    if hasattr(values, "itertuples"):  # and pandas
        return _marked(list(values.itertuples(index=False)), values.dtypes)
    if hasattr(values, "toarray"):  # scipy.sparse
        return listed(values.toarray(), what)
    items = values.tolist() if hasattr(values, "tolist") else list(values)
    narrow = NARROW_FLOATS.get(str(getattr(values, "dtype", "")).lower())
    return _each(narrow, items) if narrow else items


def _marked(rows: list[Any], dtypes: Iterable[Any]) -> list[Any]:
    """Listing turns a float32 into a float, and the rank rule must still know which it was."""
    kinds = [NARROW_FLOATS.get(str(dtype).lower()) for dtype in dtypes]
    if not any(kinds):
        return rows
    return [[_each(kind, x) if kind else x for kind, x in zip(kinds, row)] for row in rows]


def _each(kind: type, item: Any) -> Any:
    if isinstance(item, list):
        return [_each(kind, x) for x in item]
    return kind(item) if isinstance(item, float) else item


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
    if not table:  # an array with no rows still has a width
        return table, (*getattr(rows, "shape", ()), 0, 0)[1]
    width = len(table[0])
    if len(set(map(len, table))) > 1:
        i = next(i for i, row in enumerate(table) if len(row) != width)
        raise ShapeError(
            f"{line} {i} of {name} has {len(table[i])} entries, but {line} 0 has {width}"
        )
    return table, width


def converted(rows: Rows, types: Types, arithmetic: Arithmetic, place: str = CELL) -> Rows:
    """The entries, rounded to the arithmetic."""
    return arithmetic.ready(rows, types) or _one_by_one(arithmetic.number, rows, place)


def as_given(
    rows: Rows,
    types: Types,
    arithmetic: Arithmetic,
    place: str,
    keys: list[list[int]] | None = None,
) -> Rows:
    """The entries at their exact values, for solvers that round only their answer.

    Sparse rows have `keys`: the column of each entry.
    """
    if arithmetic is FLOAT:  # what a float cannot hold is refused here, with its place
        floats = FLOAT.ready(rows, types) or _one_by_one(FLOAT.number, rows, place, keys)
        if types <= {float} or all(issubclass(kind, float) for kind in types):
            return floats
    plain = types <= PLAIN and (arithmetic is FLOAT or FLOAT.ready(rows, types))
    if plain or EXACT.ready(rows, types) or (are_mpfs(types) and are_ordinary(rows)):
        return list(map(list, rows))
    return _one_by_one(_exact_value, rows, place, keys)


def _exact_value(value: Any) -> Number:
    """A float stays one, since its type tells how it was rounded."""
    exact = rational(value)
    is_float = isinstance(value, float) or type(value).__name__ in NARROW_FLOATS
    return FLOAT.number(value) if is_float else exact


def _one_by_one(
    convert: Callable[[Any], Number], rows: Rows, place: str, keys: list[list[int]] | None = None
) -> Rows:
    def named(i: int, j: int) -> str:
        return place.format(i, keys[i][j] if keys else j)

    return [convert_each(convert, row, partial(named, i)) for i, row in enumerate(rows)]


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


def cutoff_of(rtol: Any) -> Exact:
    """The value of `rtol`, or 0 if no singular value is to be cut off."""
    return 0 if rtol is None else at_least_zero("rtol", rtol)
