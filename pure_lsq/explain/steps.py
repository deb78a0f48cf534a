"""Steps as data, and how their numbers are written."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from ..arithmetic import Number, Vector
from ..matrix.entries import as_rows
from ..matrix.matrix import Matrix
from ..report.document import Block, Equation, Grid, Heading, Paragraph
from ..report.numbers import show
from ..report.rendering import Report

_SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")


class Step(NamedTuple):
    text: str
    values: Mapping[str, Any] = {}  # the matrices and numbers of this step, by name
    board: Sequence[Block] = ()  # how they are written


class Explanation(Report):
    """A sequence of steps, and the `result` that they arrive at."""

    def __init__(self, title: str, steps: Iterable[Step], result: Any) -> None:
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


def showing(text: str, digits: int | None = None, **values: Any) -> Step:
    """A step that writes each value as "name = value". In a name, T is a transpose."""
    board = [
        Equation([f"{symbol(name)} =", written(v, None, digits)]) for name, v in values.items()
    ]
    return Step(text, values, board)


def symbol(name: str) -> str:
    return name.replace("_pinv", "⁺").replace("_inv", "⁻¹").replace("T", "ᵀ")


def numbered(letter: str, index: int) -> str:
    return letter + str(index + 1).translate(_SUBSCRIPTS)


def short(value: Number) -> str:
    """A float to six digits, unless that would pass off 1.00000001 as 1. Other numbers in full."""
    if not isinstance(value, float):
        return show(value)
    return show(value, 12 if show(value, 6) == show(value, 3) else 6)


def written(value: Any, bar: int | None = None, digits: int | None = None) -> str | Grid:
    """A matrix, a list as a column, or a number."""
    if not isinstance(value, (Matrix, list)):
        return short(value)
    rows = as_rows(value, "")[0]
    return Grid([[show(x, digits) if digits else short(x) for x in row] for row in rows], bar)


def grouped(value: Number) -> str:
    """As an operand, in brackets if it has a sign or a stroke."""
    text = short(value)
    return f"({text})" if value < 0 or "/" in text else text


def rounding_note(worked: Vector, accurate: Vector) -> str:
    """A sentence to add, if rounding errors show in the digits that are written."""
    gap = max(abs(x - y) for x, y in zip(worked, accurate))
    if gap * 10**6 <= max(map(abs, accurate)):
        return ""
    return f" Rounding has changed it: the true values are {', '.join(map(short, accurate))}."
