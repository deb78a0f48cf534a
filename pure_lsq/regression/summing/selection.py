"""Finding a batch's columns, and choosing its rows by a condition.

A condition on a missing value is neither true nor false, but "false and unknown" is false, and
"true or unknown" is true. Each part of a condition sees only the rows that are still open, so
`x > 0 and log(x) < 2` never takes the logarithm of 0.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from math import isnan

from ...arithmetic import Arithmetic
from ...arithmetic.scaled import Scaled
from ...arithmetic.vectors import others, pick
from ...errors import InputError, quote
from ...formula.evaluation import Evaluator
from ...formula.expressions import Input, Node, inputs, operands, operator_of
from ...formula.syntax import nearest, pointing
from ...formula.terms import Expression, Formula
from ...tables.columns import Batch, Column, declared_like, quoted_name


def find_column(batch: Batch, name: str, texts: Iterable[Formula | Expression | None]) -> Column:
    """An error points to the name in the first of the `texts` that has it."""
    try:
        return batch.column(name)
    except KeyError:
        names = [quoted_name(own) for own in batch.names if own]
    listed = ", ".join(names[:12]) + ", ..." * (len(names) > 12)
    where = batch.origin.removesuffix(", line") if batch.origin != "row" else "the data"
    message = f"{where} has no column {quote(name)}{nearest(name, names) or '.'} It has: {listed}"
    if where.lower().endswith((".xlsx", ".xlsm")):
        message += "; sheet= reads another sheet"
    for source in texts:
        if source and name in source.positions:
            hint = _other_meaning(source, name)
            raise pointing(source.text, source.positions[name], message + hint)
    raise InputError(message)


def _other_meaning(source: Formula | Expression, name: str) -> str:
    """What a name that is no column may have been meant as."""
    before = source.text[: source.positions[name]].rstrip()
    if before.endswith("="):
        return "; a level goes in quotes"
    if isinstance(source, Formula) and "~" in before and set(source.text) & set("*/^"):
        return "; a model with parameters needs fit_nonlinear, or --nonlinear"
    return ""


def read_numbers(leaf: Input, column: Column, arithmetic: Arithmetic) -> tuple[Scaled, list[int]]:
    """An input's values, and the positions of those that are missing."""
    if leaf.kind == "level":
        labels, gaps = column.labels()
        return Scaled([int(label == leaf.detail) for label in labels], 1), gaps
    return column.seconds(leaf.detail) if leaf.kind == "seconds" else column.numbers(arithmetic)


def evaluator(
    numbers: Mapping[Input, Scaled], batch: Batch, kept: Sequence[int], arithmetic: Arithmetic
) -> Evaluator:
    """For the rows of a batch at these positions."""
    rows, known = batch.rows, dict(numbers)
    if len(kept) < len(rows):
        rows = pick(rows, kept)
        known = {leaf: Scaled(pick(ints, kept), d) for leaf, (ints, d) in numbers.items()}
    place = partial(_place, batch.origin, rows)
    return Evaluator(known.items(), len(rows), arithmetic, place, partial(_float_bits, batch))


def _float_bits(batch: Batch, leaf: Input) -> int:
    column = batch.column(leaf.name)
    has_floats = any(isinstance(cell, float) and not isnan(cell) for cell in column.cells)
    return column.bits if has_floats else 0


def _place(origin: str, rows: Sequence[int], i: int, leaves: list[Input]) -> str:
    names = " and ".join(quote(leaf.name) for leaf in leaves)
    return f"{origin} {rows[i]}" + (f", column {names}" if names else "")


def rows_at(batch: Batch, positions: Sequence[int]) -> Batch:
    if len(positions) == len(batch.rows):
        return batch
    cells = {j: declared_like(own, pick(own, positions)) for j, own in batch.cells.items()}
    return batch._replace(cells=cells, rows=pick(batch.rows, positions))


def truths(where: Expression, batch: Batch, arithmetic: Arithmetic) -> list[bool | None]:
    """For each row, whether the condition holds. None if it turns on a missing value."""

    def of(node: Node, batch: Batch) -> list[bool | None]:
        if operator_of(node) == "not":
            return [None if truth is None else not truth for truth in of(operands(node)[0], batch)]
        if operator_of(node) not in ("and", "or"):
            return _compared(node, where, batch, arithmetic)
        deciding = operator_of(node) == "or"
        found: list[bool | None] = [not deciding] * len(batch.rows)
        for part in operands(node):
            still_open = [i for i, truth in enumerate(found) if truth is not deciding]
            for i, truth in zip(still_open, of(part, rows_at(batch, still_open))):
                if truth is None or truth is deciding:
                    found[i] = truth
        return found

    return of(where.node, batch)


def _compared(
    node: Node, where: Expression, batch: Batch, arithmetic: Arithmetic
) -> list[bool | None]:
    numbers, missing = {}, set()
    columns = {leaf: find_column(batch, leaf.name, [where]) for leaf in inputs(node)}
    for leaf, column in columns.items():
        numbers[leaf], gaps = read_numbers(leaf, column, arithmetic)
        missing.update(gaps)
    kept = others(missing, len(batch.rows))
    found: list[bool | None] = [None] * len(batch.rows)
    for i, value in zip(kept, evaluator(numbers, batch, kept, arithmetic)(node).ints):
        found[i] = bool(value)
    return found
