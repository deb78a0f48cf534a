"""What a command declares, and what it gives back."""

from __future__ import annotations

from argparse import Namespace
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from ..report.document import Block
from .options import Options


class Outcome(NamedTuple):
    """A command's result, as a report and as data. Only the form asked for is worked out."""

    blocks: Callable[[], list[Block]]
    values: Callable[[], Mapping[str, Any]]
    failure: str | None = None  # why a check did not pass


class Command(NamedTuple):
    """Each command's file has a function `command`, which gives this for a command's name."""

    run: Callable[[Namespace], Outcome]
    options: Sequence[Options]
    examples: Sequence[str]
