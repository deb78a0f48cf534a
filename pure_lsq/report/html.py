"""HTML, for notebooks."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from html import escape

from .document import Block, Grid, Heading, Paragraph, Table, printable

_LINE = "1px solid currentColor"
_BRACKETS = f"display:inline-table;vertical-align:middle;border-left:{_LINE};border-right:{_LINE}"


def render(blocks: Sequence[Block]) -> str:
    # The classes keep MathJax from reading a name with dollar signs as mathematics.
    body = "\n".join(map(_block, blocks))
    return f'<div class="tex2jax_ignore mathjax_ignore">\n{body}\n</div>'


def _escape(text: str) -> str:
    return escape(printable(text))


def _row(cells: Iterable[str], tag: str = "td", bar: int | None = None) -> str:
    style = {bar: f' style="border-left:{_LINE}"'}
    inner = "".join(f"<{tag}{style.get(j, '')}>{_escape(c)}</{tag}>" for j, c in enumerate(cells))
    return f"<tr>{inner}</tr>"


def _grid(grid: Grid) -> str:
    rows = "".join(_row(row, bar=grid.bar) for row in grid.rows)
    return f'<table style="{_BRACKETS}">{rows}</table>'


def _block(block: Block) -> str:
    if isinstance(block, Heading):
        return f"<h4>{_escape(block.text)}</h4>"
    if isinstance(block, Paragraph):
        return f"<p>{_escape(block.text)}</p>"
    if isinstance(block, Table):
        header = _row(block.header, "th") if any(block.header) else ""
        return f"<table>{header}{''.join(map(_row, block.rows))}</table>"
    parts = (_grid(part) if isinstance(part, Grid) else _escape(part) for part in block.parts)
    return f"<div>{' '.join(parts)}</div>"
