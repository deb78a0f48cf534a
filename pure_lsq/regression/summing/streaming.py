"""Adding up the parts of the data, here or on an executor, in bounded memory."""

from __future__ import annotations

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from ...tables.sources import Part
from .model import Model
from .sums import Sums, sums_of

IN_FLIGHT = 32  # parts handed to an executor and not yet added


def accumulate(
    model: Model,
    parts: Iterable[Part],
    executor: Any = None,
    progress: Callable[[int], Any] | None = None,
) -> Sums:
    """The sums of all parts. `progress` is told the number of rows that each part adds."""
    total = Sums()
    results = (
        _on_executor(executor, model, parts) if executor else (sums_of(model, p) for p in parts)
    )
    for sums in results:
        total.absorb(sums)
        if progress:
            progress(sums.n_read)
    return total


def _on_executor(executor: Any, model: Model, parts: Iterable[Part]) -> Iterator[Sums]:
    """Each part is one task with one result, so a task that is run again is still counted once.

    Results are taken in order, so the first error in the data is the one reported.
    """
    waiting: deque[tuple[Part, Any]] = deque()
    try:
        for part in parts:
            waiting.append((part, executor.submit(_task, model, part, os.urandom(16))))
            if len(waiting) >= IN_FLIGHT:
                yield _result(model, *waiting.popleft())
        while waiting:
            yield _result(model, *waiting.popleft())
    finally:
        for _, future in waiting:
            future.cancel()


def _result(model: Model, part: Part, future: Any) -> Sums:
    try:
        sums: Sums = future.result()
    except TypeError:  # Dask raises this in place of a result that arrived as its worker died
        sums = sums_of(model, part)
    return sums


def _task(model: Model, part: Part, name: bytes) -> Sums:
    """Dask names a task by its arguments. A unique one keeps a cancel from hitting a retry."""
    return sums_of(model, part)
