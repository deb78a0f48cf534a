"""Plain text for a terminal. Prose is 80 columns wide, and a table as wide as it must be."""

from __future__ import annotations

import re
from collections.abc import Sequence
from textwrap import fill
from unicodedata import combining, east_asian_width, name, normalize

from .document import Block, Equation, Grid, Heading, Paragraph, Table, can_print, printable

WIDTH = 80
_LONGEST_LABEL = 40  # a longer one goes on over several lines
_IN_ASCII = {
    **{"·": "*", "×": "x", "−": "-", "±": "+/-", "‖": "||", "√": "sqrt", "∞": "inf", "…": "..."},
    **{"≤": "<=", "≥": ">=", "≠": "!=", "≈": "~", "←": "<-", "→": "->", "↔": "<->", "⇒": "=>"},
}


def render(blocks: Sequence[Block]) -> str:
    return "\n\n".join(map(_block, blocks))


def _block(block: Block) -> str:
    if isinstance(block, Heading):
        text = fill(_shown(block.text), WIDTH)
        return f"{text}\n{'-' * min(_width(text), WIDTH)}"
    if isinstance(block, Paragraph):
        return fill(_shown(block.text), WIDTH, break_long_words=False, break_on_hyphens=False)
    return _table(block) if isinstance(block, Table) else _equation(block)


def _shown(text: str) -> str:
    """What standard output has no code for is spelled out: σ as sigma, A⁻¹ as A^-1."""
    text = printable(text)
    is_plain = text.isascii() or can_print(text)
    return text if is_plain else re.sub(r"[ᵀ⁺⁻¹²³]+|[^ -~]", _spelled, text)


def _spelled(match: re.Match[str]) -> str:
    symbol, words = match[0], name(match[0][0], "").split()
    if can_print(symbol):
        return symbol
    if words[:1] == ["GREEK"]:
        return words[-1].lower() if "SMALL" in words else words[-1].title()
    plain = "".join(_IN_ASCII.get(c, c) for c in normalize("NFKC", symbol))
    is_raised = plain != symbol and words[:1] in (["SUPERSCRIPT"], ["MODIFIER"])
    return "^" * is_raised + plain.encode("ascii", "backslashreplace").decode()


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
    rows = []
    for row in [table.header, *table.rows] if any(table.header) else table.rows:
        label, *figures = map(_shown, row)
        while len(label) > _LONGEST_LABEL:
            rows.append([label[:_LONGEST_LABEL], *[""] * len(figures)])
            label = label[_LONGEST_LABEL:]
        rows.append([label, *figures])
    columns = [_aligned(column, right=j > 0) for j, column in enumerate(zip(*rows))]
    return "\n".join("  ".join(cells).rstrip() for cells in zip(*columns))


def grid_lines(grid: Grid) -> list[str]:
    columns = [_aligned(list(map(_shown, column))) for column in zip(*grid.rows)]
    if grid.bar is not None:
        columns.insert(grid.bar, ["|"] * len(grid.rows))
    return [f"[{'  '.join(row)}]" for row in zip(*columns)] or ["[]"]


def _equation(equation: Equation) -> str:
    parts = [grid_lines(p) if isinstance(p, Grid) else [_shown(p)] for p in equation.parts]
    height = max(map(len, parts))
    padded = []
    for lines in parts:
        above = [""] * ((height - len(lines)) // 2)
        padded.append(_aligned(above + lines + [""] * (height - len(above) - len(lines))))
    return "\n".join(f"  {' '.join(row)}".rstrip() for row in zip(*padded))
