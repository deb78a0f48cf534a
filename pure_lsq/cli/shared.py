"""What the commands have in common."""

from __future__ import annotations

import os
import sys
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import chain
from typing import Any, NamedTuple

from ..errors import InputError, MissingExtraError, quote
from ..extras import require
from ..report.document import Block
from ..tables.columns import Wanted, quoted_name
from ..tables.delimited import TextBlock
from ..tables.options import ReadOptions, read_options
from ..tables.sources import parts

_PATIENCE = 1.0  # seconds, after which work counts as long


class Outcome(NamedTuple):
    """Only the form that was asked for is worked out."""

    blocks: Callable[[], list[Block]]
    values: Callable[[], Mapping[str, Any]]
    failure: str | None = None


def source(name: str) -> Any:
    return sys.stdin.buffer if name == "-" else name


def inputs(names: Sequence[str]) -> list[str | int]:
    """The files that output must not replace. Standard input may be one too."""
    return [0 if name == "-" else name for name in names]


def reading(args: Any) -> dict[str, Any]:
    return {name: getattr(args, name) for name in ReadOptions._fields}


def assignments(items: Sequence[str], option: str) -> dict[str, str]:
    pairs = [item.partition("=") for item in items]
    for name, sign, _ in pairs:
        if not sign:
            raise InputError(f"{option} takes NAME=VALUE, not {quote(name)}")
    return {name.strip(" `"): value.strip() for name, _, value in pairs}


def model_options(args: Any) -> dict[str, Any]:
    baseline = assignments(args.baseline, "--baseline")
    return {
        "weights": args.weights,
        "sigma": args.sigma,
        "missing": args.missing,
        "baseline": baseline,
        **reading(args),
    }


def files_and_formula(words: Sequence[str]) -> tuple[list[str], str | None]:
    if len(words) > 1 and words[-1] != "-" and not os.path.exists(words[-1]):
        is_a_lost_file = "~" not in words[-1] and words[-1].lower().endswith(
            (".csv", ".tsv", ".txt", ".xlsx")
        )
        return (list(words), None) if is_a_lost_file else (list(words[:-1]), words[-1])
    return list(words), None


def data_and_formula(files: Sequence[str], formula: str | None, args: Any) -> tuple[Any, str]:
    """With no formula, a table with two columns of numbers has the second fitted on the first."""
    data = list(map(source, files))
    if formula is not None:
        return data, formula
    stream = parts(data, read_options(reading(args)), Wanted())
    first = next(stream)
    names = [quoted_name(name) for name in first.names if name]
    if len(names) > 2 and isinstance(first, TextBlock) and len(first.layout.numeric) == 2:
        names = [
            quoted_name(first.names[j])
            for j in first.layout.numeric
            if first.names[j:] and first.names[j]
        ]
    if len(names) != 2:
        raise InputError(
            f'give a formula, such as "{(names or ["y"])[-1]} ~ .", since there are not just two '
            f"columns, but {len(names)}: {', '.join(names[:12])}"
        )
    can_reopen = all(map(os.path.isfile, files))
    return data if can_reopen else chain([first], stream), f"{names[1]} ~ {names[0]}"


@contextmanager
def progress(unit: str) -> Iterator[Callable[[int], Any] | None]:
    """A counter of work done, which a terminal shows once the work has become long."""
    if not sys.stderr.isatty():
        yield None
        return
    bars: list[Any] = []
    start, done = time.monotonic(), 0

    def advance(count: int) -> None:
        nonlocal done
        done += count
        if not bars and time.monotonic() - start > _PATIENCE:
            bars.append(_bar(unit, done))
        elif bars and bars[0] is not None:
            bars[0].update(count)

    try:
        yield advance
    finally:
        if bars and bars[0] is not None:
            bars[0].close()


def _bar(unit: str, done: int) -> Any:
    try:
        return require("tqdm", "progress", "a progress bar").tqdm(
            initial=done, unit=f" {unit}", unit_scale=True, leave=False
        )
    except MissingExtraError as error:
        print(f"pure-lsq: still working; {error}", file=sys.stderr)
        return None
