"""The command line: arguments in, report out, and never a traceback."""

from __future__ import annotations

import atexit
import gc
import os
import sys
import warnings
from collections.abc import Sequence
from importlib import import_module
from typing import Any

from ..errors import PureLsqError, PureLsqWarning
from ..report.document import printable, render
from .arguments import parse_arguments

FAILED_CHECK, BAD_INPUT, INTERRUPTED, CLOSED_PIPE = 1, 2, 130, 141


def start() -> int:
    """`main`, as a process's whole life. Hunting for cycles would take a tenth of a short one."""
    if sys.implementation.name == "cpython":
        gc.set_threshold(50_000)
        atexit.register(gc.freeze)
    return main()


def main(argv: Sequence[str] | None = None) -> int:
    if hasattr(sys.stdout, "reconfigure"):  # a file gets UTF-8; an old terminal, what it can show
        encoding = None if sys.stdout.isatty() else "utf-8"
        sys.stdout.reconfigure(encoding=encoding, errors="backslashreplace")
    try:
        status = _run(parse_arguments(sys.argv[1:] if argv is None else list(argv)))
        sys.stdout.flush()
        return status
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # Python flushes on exit
        return CLOSED_PIPE
    except KeyboardInterrupt:
        return INTERRUPTED
    except MemoryError:
        _tell("error", "there is not enough memory for this")
    except (PureLsqError, OSError) as error:
        _tell("error", str(error))
    return BAD_INPUT


def _run(args: Any) -> int:
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", PureLsqWarning)
        outcome = import_module(f".{args.module}", __name__).run(args)
    if args.format == "json":
        from ..report.data import to_json

        text = to_json(outcome.values())
    else:
        text = render(outcome.blocks(), args.format)
    if args.format == "json" or not sys.stdout.isatty():  # on a terminal the report says it
        for warning in caught:
            _tell("warning", str(warning.message))
    print(text)
    if outcome.failure:
        _tell("check failed", outcome.failure)
    return FAILED_CHECK if outcome.failure else 0


def _tell(kind: str, message: str) -> None:
    print(f"pure-lsq: {kind}:", "\n".join(map(printable, message.split("\n"))), file=sys.stderr)
