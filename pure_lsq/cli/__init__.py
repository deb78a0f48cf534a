"""The command line: arguments in, report out, and never a traceback.

Each command lives in a file of its own, which declares its options and calls the public API.
`parsing.py` lists them, and `options.py` turns options into the library's keywords.
"""

from __future__ import annotations

import os
import signal
import sys
import warnings
from argparse import Namespace
from collections.abc import Sequence

from ..errors import InputError, PureLsqError, PureLsqWarning
from ..report.document import printable
from ..report.rendering import render
from .command import Command, Outcome
from .options import flags_of, respelled
from .parsing import parse

FAILED_CHECK, BAD_INPUT, INTERRUPTED, CLOSED_PIPE, TERMINATED = 1, 2, 130, 141, 143


def start() -> int:
    """`main`, as a process's whole life."""
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(TERMINATED))  # so that drafts are removed
    return main()


def main(argv: Sequence[str] | None = None) -> int:
    sys.stderr = sys.stderr or open(os.devnull, "w")  # noqa: SIM115
    try:
        _prepare_output()
        return _run(*parse(sys.argv[1:] if argv is None else list(argv)))
    except BrokenPipeError:
        _discard_output()
        return CLOSED_PIPE
    except KeyboardInterrupt:
        return INTERRUPTED
    except MemoryError:
        _tell("error", "there is not enough memory for this")
    except (PureLsqError, OSError) as error:
        _tell("error", str(error))
    return BAD_INPUT


def _run(command: Command, args: Namespace) -> int:
    flags = flags_of(command.options)
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", PureLsqWarning)
        try:
            outcome = command.run(args)
            text = _formatted(outcome, args.format)
        except PureLsqError as error:
            raise PureLsqError(respelled(str(error), flags)) from None
    if args.format != "text" or not sys.stdout.isatty():  # on a terminal the report says it
        for message in dict.fromkeys(str(warning.message) for warning in caught):
            _tell("warning", respelled(message, flags))
    _print(text)
    if outcome.failure:
        _tell("check failed", outcome.failure)
    return FAILED_CHECK if outcome.failure else 0


def _formatted(outcome: Outcome, form: str) -> str:
    if form == "json":
        from ..report.data import to_json

        return to_json(outcome.values())
    if form == "csv":
        from ..report.data import to_csv

        return to_csv(*outcome.values().values())
    return render(outcome.blocks(), form)


def _prepare_output() -> None:
    """A file gets UTF-8, and an old terminal what it can show."""
    if sys.stdout is None:
        raise InputError("standard output is closed")
    if hasattr(sys.stdout, "reconfigure"):
        encoding = None if sys.stdout.isatty() else "utf-8"
        sys.stdout.reconfigure(encoding=encoding, errors="backslashreplace")


def _print(text: str) -> None:
    try:
        print(text, flush=True)
    except BrokenPipeError:
        raise
    except OSError as error:
        _discard_output()
        raise InputError(f"cannot write to standard output: {error.strerror}") from None


def _discard_output() -> None:
    """Python flushes on exit, and would fail again."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _tell(kind: str, message: str) -> None:
    print(f"pure-lsq: {kind}:", "\n".join(map(printable, message.split("\n"))), file=sys.stderr)
