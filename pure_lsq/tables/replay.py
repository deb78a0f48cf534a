"""A second look at data that was streamed, for the figures that need each row."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator
from typing import IO, Any

from ..errors import InputError
from .sources import Part, is_columns, paths_of

_KEPT = 4  # parts; small data stays in memory, and is then safe from changes to its source


class Replay:
    """Large files are read again. Data that can be read only once goes to a temporary file."""

    def __init__(self, data: Any, read: Callable[[Any], Iterator[Part]]) -> None:
        self.paths = [os.path.abspath(path) for path in paths_of(data)]
        self._read, self._in_memory = read, is_columns(data)
        self._stamps = self._stamp() if all(map(os.path.isfile, self.paths)) else []
        self._kept: list[Part] = []
        self._spool: IO[bytes] | None = None
        self._offsets: list[int] = []
        self._complete = True

    def record(self, parts: Iterator[Part]) -> Iterator[Part]:
        for part in parts:
            if self._in_memory or len(self._kept) < _KEPT:
                self._kept.append(part)
            elif self._stamps:
                self._complete = False
            else:
                self._store(part)
            yield part

    def __iter__(self) -> Iterator[Part]:
        if not self._complete:
            if self._stamp() != self._stamps:
                raise InputError("the data's file has changed since the fit, so fit it again")
            yield from self._read(self.paths)
            return
        yield from self._kept
        for offset in self._offsets:
            import pickle

            assert self._spool
            self._spool.seek(offset)
            yield pickle.load(self._spool)

    def __getstate__(self) -> dict[str, Any]:
        spooled = {"_kept": list(self), "_spool": None, "_offsets": []} if self._spool else {}
        return {**vars(self), **spooled}

    def __del__(self) -> None:
        if getattr(self, "_spool", None):
            self._spool.close()  # type: ignore[union-attr]

    def _store(self, part: Part) -> None:
        import pickle
        from tempfile import TemporaryFile

        self._spool = self._spool or TemporaryFile()  # noqa: SIM115 - it lives as long as we do
        self._offsets.append(self._spool.tell())
        pickle.dump(part, self._spool)

    def _stamp(self) -> list[tuple[float, int] | None]:
        return [
            (os.path.getmtime(p), os.path.getsize(p)) if os.path.exists(p) else None
            for p in self.paths
        ]
