"""Plain text for a terminal, 80 columns wide."""

from __future__ import annotations

from collections.abc import Sequence
from textwrap import fill
from unicodedata import combining, east_asian_width

from .document import Block, Equation, Grid, Heading, Paragraph, Table, printable

WIDTH = 80
_LONGEST_LABEL = 40  # a longer one goes on over several lines


def render(blocks: Sequence[Block]) -> str:
    return "\n\n".join(map(_block, blocks))


def _block(block: Block) -> str:
    if isinstance(block, Heading):
        text = fill(printable(block.text), WIDTH)
        return f"{text}\n{'-' * min(_width(text), WIDTH)}"
    if isinstance(block, Paragraph):
        return fill(printable(block.text), WIDTH, break_long_words=False, break_on_hyphens=False)
    return _table(block) if isinstance(block, Table) else _equation(block)


def _width(text: str) -> int:
    if text.isascii():
        return len(text)
    return sum(0 if combining(c) else 2 if east_asian_width(c) in "WF" else 1 for c in text)


def _aligned(cells: Sequence[str], right: bool = True) -> list[str]:
    widths = list(map(_width, cells))
    widest = max(widths, default=0)
    gaps = [" " * (widest - width) for width in widths]
    return [gap + cell if right else cell + gap for cell, gap in zip(cells, gaps)]


def _table(table: Table) -> str:
    """Columns that do not fit continue in another table below, beside the same labels."""
    rows = []
    for label, *figures in [table.header, *table.rows] if any(table.header) else table.rows:
        label = printable(label)
        *starts, end = [
            label[i : i + _LONGEST_LABEL] for i in range(0, len(label) or 1, _LONGEST_LABEL)
        ]
        rows += [[start, *[""] * len(figures)] for start in starts] + [
            [end, *map(printable, figures)]
        ]
    labels, *columns = [_aligned(column, right=j > 0) for j, column in enumerate(zip(*rows))] or [
        []
    ]
    parts = [labels]
    for column in columns:
        if parts[-1] is not labels and _width(parts[-1][0]) + 2 + _width(column[0]) > WIDTH:
            parts.append(labels)
        parts[-1] = [f"{line}  {cell}" for line, cell in zip(parts[-1], column)]
    return "\n\n".join("\n".join(map(str.rstrip, part)) for part in parts)


def grid_lines(grid: Grid) -> list[str]:
    columns = [_aligned(column) for column in zip(*grid.rows)]
    if grid.bar is not None:
        columns.insert(grid.bar, ["|"] * len(grid.rows))
    return [f"[{'  '.join(row)}]" for row in zip(*columns)] or ["[]"]


def _equation(equation: Equation) -> str:
    parts = [grid_lines(p) if isinstance(p, Grid) else [p] for p in equation.parts]
    height = max(map(len, parts))
    padded = []
    for lines in parts:
        above = [""] * ((height - len(lines)) // 2)
        padded.append(_aligned(above + lines + [""] * (height - len(above) - len(lines))))
    return "\n".join(f"  {' '.join(row)}".rstrip() for row in zip(*padded))
