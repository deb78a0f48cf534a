"""Steps as data, and what all explanations share."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from ..arithmetic import Number
from ..errors import LimitError, ShapeError, whole_number
from ..matrix.entries import as_rows, rectangle
from ..matrix.matrix import Matrix
from ..matrix.system import System
from ..report.document import Block, Equation, Grid, Heading, Paragraph, Report
from ..report.numbers import brief

LIMIT = 12  # rows or columns
_SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")


class Step(NamedTuple):
    text: str
    values: Mapping[str, Any]  # the matrices and numbers of this step, by name
    board: Sequence[Block]  # how they are written


class Explanation(Report):
    """A sequence of steps, and the `result` that they arrive at."""

    def __init__(self, title: str, steps: Sequence[Step], result: Any) -> None:
        self.title, self.steps, self.result = title, list(steps), result

    def __iter__(self) -> Iterator[Step]:
        return iter(self.steps)

    def blocks(self) -> list[Block]:
        blocks: list[Block] = [Heading(self.title)]
        for number, step in enumerate(self.steps, 1):
            blocks += [Paragraph(f"Step {number}. {step.text}"), *step.board]
        return blocks

    def to_dict(self) -> dict[str, Any]:
        steps = [{"text": step.text, **step.values} for step in self.steps]
        return {"title": self.title, "steps": steps, "result": self.result}


def showing(text: str, **values: Any) -> Step:
    """A step that writes each value as "name = value". In a name, T is a transpose."""
    board = [Equation([f"{symbol(name)} =", written(value)]) for name, value in values.items()]
    return Step(text, values, board)


def symbol(name: str) -> str:
    return name.replace("_pinv", "⁺").replace("_inv", "⁻¹").replace("T", "ᵀ")


def numbered(letter: str, index: int) -> str:
    return letter + str(index + 1).translate(_SUBSCRIPTS)


def short(value: Number) -> str:
    return brief(value, 6)


def written(value: Any, bar: int | None = None) -> str | Grid:
    """A matrix, a list as a column, or a number."""
    if isinstance(value, (Matrix, list)):
        return Grid([list(map(short, row)) for row in as_rows(value, "")[0]], bar)
    return short(value)


def operands(
    A: Any, b: Any, exact: bool | None, digits: int | None, limit: int
) -> tuple[Matrix, list[Number]]:
    """A and a flat b in one arithmetic, which is exact unless they hold rounded numbers."""
    tables = [rectangle(A, "A")[0], rectangle(as_rows(b, "b")[0], "b")[0] if b is not None else []]
    size = max(len(tables[0]), *map(len, tables[0][:1]), 0)
    check_size(size, limit)
    if not tables[0] or not tables[0][0]:
        raise ShapeError("there is nothing to explain in an empty matrix")
    is_rounded = any(
        isinstance(x, float) or hasattr(x, "_mpf_") for t in tables for row in t for x in row
    )
    if exact is None and digits is None and not is_rounded:
        exact = True
    system = System(A, [0] * len(tables[0]) if b is None else b, exact, digits)
    if len(system.rhs) != 1:
        raise ShapeError("an explanation takes one right-hand side")
    arithmetic = system.arithmetic
    return Matrix.of_numbers(
        arithmetic.rounded(system.A.rows), system.A.width, arithmetic
    ), arithmetic.public(arithmetic.rounded(system.rhs)[0])


def check_size(size: int, limit: int) -> None:
    if size > whole_number("limit", limit, 1):
        raise LimitError(
            f"steps for {size} rows or columns would be too long to read; the limit is {limit}, "
            "and limit= (--limit) raises it"
        )
