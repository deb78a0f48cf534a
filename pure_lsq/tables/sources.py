"""Every kind of data, as a stream of batches."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, count, islice
from typing import Any, Union

from ..errors import InputError, ShapeError, quote
from ..matrix.entries import is_sequence, require_same_index
from .account import Account
from .cells import POINT_IF_ALONE, label
from .columns import Batch, Declared, Wanted, declared_like, quoted_name
from .delimited import TextBlock, text_blocks
from .files import is_path, opened
from .options import ReadOptions, read_options

BATCH_ROWS = 8192
_BITS = {"float32": 24, "float16": 11}
Part = Union[Batch, TextBlock]  # `load()` makes a Batch of either


def paths_of(data: Any) -> list[Any]:
    """The data's paths, if it consists of paths."""
    if isinstance(data, (list, tuple)) and all(map(is_path, data)):
        return list(data)
    return [data] if is_path(data) else []


def is_columns(data: Any) -> bool:
    return isinstance(data, Mapping) or hasattr(data, "columns")


def parts(data: Any, options: ReadOptions, wanted: Wanted) -> Iterator[Part]:
    if is_columns(data):
        yield from _from_columns(data, options, wanted)
    elif is_path(data) or hasattr(data, "read"):
        with opened(data, options) as file:
            yield from text_blocks(file, wanted)
    elif isinstance(data, Iterable):
        items = iter(data)
        head = list(islice(items, 1))
        if head and (is_path(head[0]) or hasattr(head[0], "read")):
            for source in chain(head, items):
                yield from parts(source, options, wanted)
        elif head and isinstance(head[0], (Batch, TextBlock)):  # a stream that was peeked into
            yield from chain(head, items)
        else:
            yield from _from_records(chain(head, items), options, wanted)
    else:
        raise InputError(f"data must be a path, a file, columns or records, not {quote(data)}")


def batches(stream: Iterable[Part]) -> Iterator[Batch]:
    """The parts loaded in turn. Adding up their accounts checks that they agree."""
    account = Account()
    for part in stream:
        batch = part.load()
        account += batch.account
        yield batch


def two_columns(data: Any, keywords: Mapping[str, Any]) -> tuple[Any, str, str]:
    """The data, still whole, and the names of its only two columns, or only two of numbers."""
    options = read_options({key: keywords[key] for key in ReadOptions._fields if key in keywords})
    stream = parts(data, options, Wanted())
    if (first := next(stream, None)) is None:
        raise InputError("there are no rows to fit")
    names = [name for name in first.names if name]
    if len(names) > 2 and len(first.numeric) == 2:
        names = [name for j, name in enumerate(first.names) if name and j in first.numeric]
    if len(names) != 2:
        listed = list(map(quoted_name, names))
        raise InputError(
            f'give a formula, such as "{(listed or ["y"])[-1]} ~ .", since there are not just two '
            f"columns, but {len(names)}: {', '.join(listed[:12])}"
        )
    paths = paths_of(data)
    can_reopen = is_columns(data) or (paths and all(map(os.path.isfile, paths)))
    return data if can_reopen else chain([first], stream), names[0], names[1]


def as_cells(values: Any, name: str) -> Sequence[Any]:
    """A column of any library's, as plain Python values."""
    if not is_sequence(values):
        raise InputError(f"column {quote(name)} must be a sequence, not {quote(values)}")
    dtype = getattr(values, "dtype", "")
    kind = str(dtype).lower()
    if kind.startswith(("date", "time", "duration")):
        from .times import with_nanoseconds

        values = with_nanoseconds(values, kind)
    if hasattr(values, "to_list"):
        values = values.to_list()
    elif hasattr(values, "tolist"):
        values = values.tolist()
    cells = values if isinstance(values, (list, tuple, range)) else list(values)
    if kind.startswith(("categor", "enum")):
        # The categories of polars' Categorical are in no declared order.
        declared = () if kind.startswith("categorical") else getattr(dtype, "categories", ())
        return Declared(cells, list(map(label, declared)), 53)
    return Declared(cells, None, _BITS[kind]) if kind in _BITS else cells


def _from_columns(data: Any, options: ReadOptions, wanted: Wanted) -> Iterator[Batch]:
    if not hasattr(data, "__len__"):
        raise InputError("a lazy frame has no rows yet; collect it first")
    keys = list(data if isinstance(data, Mapping) else data.columns)
    names = _names(keys, options)
    given = {
        j: data.iloc[:, j] if hasattr(data, "iloc") else data[keys[j]]
        for j in wanted.positions(names)
    }
    require_same_index({quote(names[j]): values for j, values in given.items()})
    columns = {j: as_cells(values, names[j]) for j, values in given.items()}
    lengths = {len(cells): names[j] for j, cells in columns.items()}
    if len(lengths) > 1:
        sizes = ", ".join(f"{quote(name)} has {length}" for length, name in lengths.items())
        raise ShapeError(f"the columns differ in their number of rows: {sizes}")
    rows = range(max(lengths, default=0))
    for start in rows[::BATCH_ROWS] or [0]:
        part = slice(start, start + BATCH_ROWS)
        cells = {j: declared_like(own, own[part]) for j, own in columns.items()}
        yield _batch(names, cells, rows[part], options)


def _names(keys: list[Any], options: ReadOptions) -> list[str]:
    return [*options.names, *map(str, keys[len(options.names) :])][: len(keys)]


def _batch(
    names: list[str], cells: dict[int, Sequence[Any]], rows: range, options: ReadOptions
) -> Batch:
    marks: dict[int, str | None] = dict.fromkeys(cells, options.decimal or POINT_IF_ALONE)
    return Batch(names, cells, rows, "row", marks).settled(options.na)


def _from_records(items: Iterator[Any], options: ReadOptions, wanted: Wanted) -> Iterator[Batch]:
    """A key that a record lacks is a missing value."""
    keys: dict[Any, None] = {}
    for start in count(0, BATCH_ROWS):
        # Copies, since a source may hand out the same dict again with new contents.
        chunk = [_record(item, i) for i, item in enumerate(islice(items, BATCH_ROWS), start)]
        if not chunk:
            return
        keys.update(dict.fromkeys(chain.from_iterable(chunk)))
        order = list(keys)
        names = _names(order, options)
        cells: dict[int, Sequence[Any]] = {
            j: [record.get(order[j]) for record in chunk] for j in wanted.positions(names)
        }
        yield _batch(names, cells, range(start, start + len(chunk)), options)


def _record(item: Any, row: int) -> dict[Any, Any]:
    if not hasattr(item, "keys"):
        raise InputError(f"row {row} must be a dict of names and values, not {quote(item)}")
    record = dict(item)
    if isinstance(extra := record.get(None), list) and any(extra):  # as csv.DictReader keeps them
        raise InputError(f"row {row} has more cells than names: {quote(extra)} is left over")
    return record
