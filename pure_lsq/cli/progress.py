"""A progress bar, which a terminal shows once the work has become long."""

from __future__ import annotations

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from ..errors import MissingExtraError
from ..extras import require

PATIENCE = 1.0  # seconds, after which work counts as long


@contextmanager
def progress(unit: str) -> Iterator[Callable[[int], None] | None]:
    """A function to call with each amount of work done, or None if nobody is watching."""
    if not sys.stderr.isatty():
        yield None
        return
    start, done = time.monotonic(), 0
    bar, is_long = None, False

    def advance(count: int) -> None:
        nonlocal done, bar, is_long
        done += count
        if bar is not None:
            bar.update(count)
        elif not is_long and time.monotonic() - start > PATIENCE:
            bar, is_long = _bar(unit, done), True

    try:
        yield advance
    finally:
        if bar is not None:
            bar.close()


def _bar(unit: str, done: int) -> Any:
    try:
        tqdm = require("tqdm", "progress", "a progress bar").tqdm
    except MissingExtraError as error:  # a bar is not worth losing the result
        print(f"pure-lsq: still working; {error}", file=sys.stderr)
        return None
    return tqdm(initial=done, unit=f" {unit}", unit_scale=True, leave=False)
