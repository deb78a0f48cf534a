"""Which option would leave out a line that is not data, to name it in an error."""

from __future__ import annotations

import re
from collections.abc import Sequence

_NEAR = 50  # rows, from either end


def layout_advice(text: str, i: int, lines: Sequence[int], is_data: Sequence[bool]) -> list[str]:
    """For the row at position i, which starts with this text, among rows on these lines."""
    advice = []
    above, below = any(is_data[:i]), any(is_data[i + 1 :])
    if sign := re.match(r"\s*(%|//|[!;'](?=\s))", text):
        advice.append(f'give comment="{sign[1]}" if that starts a comment')
    if below and not above and i < _NEAR:
        start = lines[is_data.index(True, i + 1)]
        advice.append(f"give first_line={start} if the data start there")
    if above and not below and len(lines) - i < _NEAR:
        advice.append(f"give footer={len(lines) - i} if the data end above it")
    return advice
