"""Output files appear whole or not at all, and never in the place of an input or of a log."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import Any, TextIO

from ..errors import InputError


def refuse_inputs(path: Any, inputs: Iterable[Any]) -> None:
    """`inputs` are paths or file descriptors."""
    if os.path.isfile(path) and any(_is_same(path, source) for source in inputs):
        raise InputError(f"{path} is an input, and will not be overwritten")


@contextmanager
def replacing(path: str | os.PathLike[str]) -> Iterator[TextIO]:
    """A file that takes the place of `path` once it is complete.

    A device, or a stream that the shell opened for us, is written to and not replaced.
    """
    try:
        stream = _descriptor(path)
        if stream is None and (os.path.isfile(path) or not os.path.exists(path)):
            with _draft(os.path.realpath(path)) as file:
                yield file
        else:
            if sys.stdout:
                sys.stdout.flush()  # what was printed before comes first
            with _open(path if stream is None else os.dup(stream)) as file:
                yield file
    except BrokenPipeError:
        raise
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from None


@contextmanager
def _draft(target: str) -> Iterator[TextIO]:
    if os.path.isfile(target) and not os.access(target, os.W_OK):  # renaming would not ask
        raise InputError(f"cannot write {target}: it is write-protected")
    draft = f"{target}.{os.urandom(4).hex()}.part"
    try:
        with _open(draft) as file:
            if os.path.isfile(target):
                os.chmod(draft, os.stat(target).st_mode)
            yield file
        os.replace(draft, target)
    finally:
        with suppress(OSError):
            os.remove(draft)


def _open(file: Any) -> TextIO:
    return open(file, "w", encoding="utf-8", newline="")


def _descriptor(path: str | os.PathLike[str]) -> int | None:
    """The open stream that the path leads to: /dev/stdout, /dev/fd/3, or the log that they feed."""
    candidates, link = [1, 2], os.fspath(path)
    if link == "-":
        return 1
    while os.path.exists(link):  # which a loop of links does not
        if os.path.realpath(os.path.dirname(link)) == os.path.realpath("/dev/fd"):
            candidates.insert(0, int(os.path.basename(link) or 1))
        if not os.path.islink(link):
            break
        link = os.path.join(os.path.dirname(link), os.readlink(link))
    return next((stream for stream in candidates if _is_same(path, stream)), None)


def _is_same(one: Any, other: Any) -> bool:
    try:
        return os.path.samestat(os.stat(one), os.stat(other))
    except OSError:
        return False
