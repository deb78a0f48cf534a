"""`pure-lsq fit`"""

from __future__ import annotations

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

from ..errors import InputError, PureLsqError, whole_number
from ..regression.fitting import fit
from ..regression.formula import parse_formula
from .shared import Outcome, data_and_formula, files_and_formula, model_options, progress

_LARGE = 2_000_000  # bytes, from which more processes repay their start
_EXTRAS = "anova compare covariance diagnostics predict invert residuals plot".split()
_BY_ROW = "compare curve diagnostics residuals plot".split()


def run(args: Any) -> Outcome:
    files, formula = files_and_formula(args.files)
    if not any(getattr(args, name) for name in _EXTRAS):
        result, _ = _fits(files, formula, args)
        return Outcome(partial(result.blocks, args.level), partial(result.to_dict, args.level))
    from . import fit_extras

    fit_extras.check_options(args, files)
    return fit_extras.outcome(*_fits(files, formula, args), args)


def _fits(files: list[str], formula: str | None, args: Any) -> tuple[Any, Any]:
    """The fit, and the one to compare it with, if any."""
    data, formula = data_and_formula(files, formula, args)
    options = model_options(args) | {
        name: getattr(args, name) for name in ("exact", "digits", "method")
    }
    needs_rows = args.method != "auto" or any(getattr(args, name) for name in _BY_ROW)
    with _executor(args.jobs, files) as executor, progress("rows") as advance:
        options.update(executor=executor, progress=advance, keep_rows=needs_rows)
        return _fit(formula, data, args, options), args.compare and fit(
            args.compare, data, **options
        )


def _fit(formula: str, data: Any, args: Any, options: dict[str, Any]) -> Any:
    if not args.curve:
        if args.refine:
            raise InputError("--refine goes with --curve")
        return fit(formula, data, **options)
    from ..regression.curves import fit_curve

    parsed = parse_formula(formula)
    nodes = [part.node for term in (*parsed.terms, parsed.response) for part in term.parts]
    if [node[0] for node in nodes] != ["column", "column"] or not parsed.intercept:
        raise InputError('with --curve the formula names just the two columns, as in "y ~ x"')
    return fit_curve(args.curve, nodes[0][1], nodes[1][1], data, refine=args.refine, **options)


@contextmanager
def _executor(jobs: int | None, files: list[str]) -> Iterator[Any]:
    if jobs is None:
        size = sum(os.path.getsize(file) for file in files if os.path.isfile(file))
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
        jobs = min(cores or 1, 16, size // _LARGE + 1)
    if whole_number("--jobs", jobs, 1) == 1 or sys.platform in ("emscripten", "wasi"):
        yield None
        return
    import signal
    from concurrent.futures import BrokenExecutor, ProcessPoolExecutor

    try:  # Ctrl-C reaches every process, and only this one should answer it.
        pool = ProcessPoolExecutor(
            jobs, initializer=signal.signal, initargs=(signal.SIGINT, signal.SIG_IGN)
        )
    except (NotImplementedError, OSError):  # a sandbox without semaphores
        yield None
        return
    try:
        _start_workers(pool, jobs)
        yield pool
    except BrokenExecutor:
        raise PureLsqError(
            "a worker process was killed; try again, perhaps with --jobs 1"
        ) from None
    finally:
        pool.shutdown(cancel_futures=True)


def _start_workers(pool: Any, jobs: int) -> None:
    """With Ctrl-C held back, as a worker that is still starting would print a traceback."""
    import signal

    if hasattr(signal, "pthread_sigmask"):
        before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
        try:
            for _ in range(jobs):
                pool.submit(int)
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, before)
