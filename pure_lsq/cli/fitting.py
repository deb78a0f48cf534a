"""`pure-lsq fit`"""

from __future__ import annotations

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from ..errors import InputError, PureLsqError, whole_number
from ..regression.fitting import fit
from ..regression.formula import parse_formula
from .shared import Outcome, data_and_formula, files_and_formula, model_options, progress

_LARGE = 2_000_000  # bytes, from which more processes repay their start
_SECTIONS = ("anova", "compare", "covariance", "diagnostics", "predict", "invert")


def run(args: Any) -> Outcome:
    files, formula = files_and_formula(args.files)
    wants_more = args.residuals or args.plot or any(getattr(args, name) for name in _SECTIONS)
    if wants_more:
        from . import fit_extras

        fit_extras.check_options(args, files)
    data, formula = data_and_formula(files, formula, args)
    needs_rows = (
        args.residuals
        or args.plot
        or args.diagnostics
        or args.compare
        or args.curve
        or args.method != "auto"
    )
    with _executor(args.jobs, files) as executor, progress("rows") as advance:
        options = {
            "exact": args.exact,
            "digits": args.digits,
            "method": args.method,
            **model_options(args),
        }
        options.update(executor=executor, progress=advance, keep_rows=bool(needs_rows))
        result = _fit(formula, data, args, options)
        other = fit(args.compare, data, **options) if args.compare else None
    sections = fit_extras.sections(result, other, args) if wants_more else []
    outcome = Outcome(
        lambda: (
            result.blocks(args.level) + [block for section in sections for block in section.blocks]
        ),
        lambda: {
            **result.to_dict(args.level),
            **{k: v for section in sections for k, v in section.values.items()},
        },
    )
    if wants_more:
        result.conf_int(args.level)  # a bad level must fail before any file is written
        fit_extras.write_files(result, args)
    return outcome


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
        yield pool
    except BrokenExecutor:
        raise PureLsqError(
            "a worker process was killed; try again, perhaps with --jobs 1"
        ) from None
    finally:
        pool.shutdown(cancel_futures=True)
