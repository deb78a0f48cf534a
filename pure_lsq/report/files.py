"""Output files appear whole or not at all, and never in the place of an input."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import Any, TextIO

from ..errors import InputError


def refuse_inputs(path: Any, inputs: Iterable[Any]) -> None:
    """`inputs` are paths or file descriptors."""
    for source in inputs:
        with suppress(OSError):
            if os.path.isfile(path) and os.path.samestat(os.stat(path), os.stat(source)):
                raise InputError(f"{path} is an input, and will not be overwritten")


@contextmanager
def replacing(path: str | os.PathLike[str]) -> Iterator[TextIO]:
    """A file that takes the place of `path` once it is complete."""
    is_device = os.path.exists(path) and not os.path.isfile(path)  # such as /dev/stdout
    target = os.path.realpath(path)
    draft = path if is_device else f"{target}.{os.urandom(4).hex()}.part"
    try:
        with open(draft, "w", encoding="utf-8", newline="") as file:
            if os.path.isfile(target) and not is_device:
                os.chmod(draft, os.stat(target).st_mode)
            yield file
        if not is_device:
            os.replace(draft, target)
    except BrokenPipeError:
        raise
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from None
    finally:
        if not is_device:
            with suppress(OSError):
                os.remove(draft)
