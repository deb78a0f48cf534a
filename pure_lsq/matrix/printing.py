"""A matrix as text, as code and in a notebook. Of a large one, only the corners are shown."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from ..arithmetic import Arithmetic, Rows
from ..report.document import Equation, Grid
from ..report.numbers import brief, show
from ..report.rendering import render

_SHOWN = 20  # rows or columns
_WHOLE_CODE = 1000  # entries, up to which `repr` can be pasted back


def as_text(rows: Rows) -> str:
    from ..report.text import grid_lines

    return "\n".join(grid_lines(_grid(rows)))


def as_html(rows: Rows) -> str:
    return render([Equation([_grid(rows)])], "html")


def as_code(rows: Rows, width: int, arithmetic: Arithmetic) -> str:
    digits = arithmetic.digits
    option = ", exact=True" if arithmetic.exact else f", digits={digits}" if digits else ""
    if not rows:
        return f"Matrix.zeros(0, {width}{option})"
    if len(rows) * width > _WHOLE_CODE:
        return f"<{len(rows)}×{width} Matrix{option}:\n{as_text(rows)}>"
    return f"Matrix({[[show(x) if option else x for x in row] for row in rows]}{option})"


def _grid(rows: Rows) -> Grid:
    corners = [_ends(row, None) for row in _ends(rows, [None] * len(rows[0]) if rows else [])]
    return Grid([["..." if x is None else brief(x) for x in row] for row in corners])


def _ends(items: Sequence[Any], gap: Any) -> Sequence[Any]:
    half = _SHOWN // 2
    return items if len(items) <= _SHOWN else [*items[:half], gap, *items[-half:]]
