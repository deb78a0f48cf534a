"""Whole files at once: `read_table` and `read_matrix`."""

from __future__ import annotations

import io
import re
from collections.abc import Callable
from itertools import chain
from typing import Any, Literal, overload

from ..arithmetic import EXACT, Rows
from ..arithmetic.vectors import transpose
from ..errors import InputError, quote
from ..matrix.matrix import Matrix
from . import matrix_market
from .columns import Batch, Wanted, folded
from .delimited import text_blocks
from .files import opened
from .options import read_options
from .sources import batches, parts


def read_table(source: Any, **options: Any) -> dict[str, list[str]]:
    """A file's columns by name, as the text in their cells: what `fit` sees.

    >>> read_table(io.StringIO("Run 7\\nT;emf\\n50;1,16\\n55;1,30\\n"))
    {'T': ['50', '55'], 'emf': ['1,16', '1,30']}
    """
    table: dict[str, list[str]] = {}
    for part in parts(source, read_options(options), Wanted()):
        batch = part.load()
        names = list(filter(None, batch.names))
        table = table or {name: [] for name in names}
        if set(map(folded, names)) != set(map(folded, table)):
            raise InputError(f"the tables differ in their columns: {[*table]} and {names}")
        for name, cells in table.items():
            cells.extend(batch.column(name).cells)
    return table


@overload
def read_matrix(source: Any, *, sparse: Literal[True], **options: Any) -> Any: ...
@overload
def read_matrix(source: Any, **options: Any) -> Matrix: ...
def read_matrix(
    source: Any,
    *,
    exact: bool | None = None,
    digits: int | None = None,
    sparse: bool = False,
    **options: Any,
) -> Any:
    """A matrix from a Matrix Market file, or from a grid of numbers in text or xlsx.

    With `sparse` it is exact rows, as `lstsq` takes them, and a coordinate file stays sparse.

    >>> read_matrix(io.StringIO("1 2/3\\n0.5 4\\n"), exact=True)
    Matrix([['1', '2/3'], ['1/2', '4']], exact=True)
    """
    rows, width = _read_grid(source, _grid, sparse, options)
    if not rows or not width:
        return Matrix.zeros(len(rows), width, exact=exact, digits=digits)
    return rows if sparse else Matrix(rows, exact=bool(exact), digits=digits)


def read_grid(source: Any, convert: Callable[[Batch], Rows], **options: Any) -> Rows:
    """Dense rows, which `convert` takes from each batch, unless the file is Matrix Market."""
    return _read_grid(source, convert, False, options)[0]


def _read_grid(
    source: Any, convert: Callable[[Batch], Rows], sparse: bool, options: Any
) -> tuple[Rows, int]:
    with opened(source, read_options(options)) as file:
        stretches = list(file.text)
        if re.match(matrix_market.BANNER, text := "".join(stretches)):
            return matrix_market.read(io.StringIO(text.lstrip(), newline=""), sparse)
        blocks = text_blocks(file._replace(text=iter(stretches)), Wanted())
        rows = list(chain.from_iterable(map(convert, batches(blocks))))
        if not rows:
            raise InputError("there are no rows of numbers in it")
        return rows, len(rows[0])


def _grid(batch: Batch) -> Rows:
    """Under a blank name, the first column holds row labels, and one of words holds notes."""
    columns = []
    kept = (j for j, name in enumerate(batch.names) if name or (j and j in batch.numeric))
    for column in map(batch.at, kept):
        values, missing = column.numbers(EXACT)
        if missing:
            place, cell = column.place(missing[0]), quote(column.cells[missing[0]])
            raise InputError(f"{place}: a matrix needs a number here, not {cell}")
        columns.append(values.ints if values.denominator == 1 else values.fractions())
    return transpose(columns)
