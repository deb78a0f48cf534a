"""Blocks in the format that is asked for. Each format is imported at its first use."""

from __future__ import annotations

from collections.abc import Sequence
from importlib import import_module

from .document import Block


def render(blocks: Sequence[Block], form: str) -> str:
    """The blocks as "text", "markdown", "latex", "latex-table" or "html"."""
    if form == "latex-table":
        return str(import_module(".latex", __package__).render_tables(blocks))
    return str(import_module(f".{form}", __package__).render(blocks))


class Report:
    """Gives every rendering to a class that can list its `blocks`."""

    def blocks(self) -> list[Block]:
        raise NotImplementedError

    def text(self) -> str:
        return render(self.blocks(), "text")

    def markdown(self) -> str:
        return render(self.blocks(), "markdown")

    def latex(self) -> str:
        """A whole document, ready to compile."""
        return render(self.blocks(), "latex")

    def latex_table(self) -> str:
        """The table alone, to paste into a document."""
        return render(self.blocks(), "latex-table")

    def _repr_html_(self) -> str:
        return render(self.blocks(), "html")

    def __repr__(self) -> str:
        return self.text()
