"""Markdown, with pipe tables and LaTeX mathematics, as GitHub and Jupyter read it."""

from __future__ import annotations

import re
from collections.abc import Sequence

from .document import Block, Heading, Paragraph, Table, can_print, printable
from .latex import mathematics

# Markup; what would start a list; and what GitHub would turn into a link or a mention.
_SPECIAL = re.compile(r"[\\`*_\[\]<>|&#$~@]|^[-+](?=\s|-)|:(?=//)|(?<=www)\.")


def render(blocks: Sequence[Block]) -> str:
    text = "\n\n".join(map(_block, blocks))
    return text if can_print(text) else text.encode("ascii", "xmlcharrefreplace").decode()


def _escape(text: str) -> str:
    return _SPECIAL.sub(r"\\\g<0>", printable(text))


def _block(block: Block) -> str:
    if isinstance(block, Heading):
        return f"### {_escape(block.text)}"
    if isinstance(block, Paragraph):
        return re.sub(r"^(\d+)([.)] )", r"\1\\\2", _escape(block.text.strip()))  # no list
    if isinstance(block, Table):
        header, *rows = [list(map(_escape, row)) for row in [block.header, *block.rows]]
        rule = [":--"] + ["--:"] * (len(header) - 1)
        return "\n".join(f"| {' | '.join(row)} |" for row in [header, rule, *rows])
    return f"$$\n{mathematics(block)}\n$$"
