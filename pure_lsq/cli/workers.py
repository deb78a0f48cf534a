"""Processes that share the reading of large files, and that end when their parent does."""

from __future__ import annotations

import os
import signal
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING

from ..errors import PureLsqError, whole_number

if TYPE_CHECKING:
    from concurrent.futures import Executor

_BYTES_PER_JOB = 2_000_000  # from which another process repays its start
_MOST_BY_DEFAULT = 16
_MOST_JOBS = 61  # all that Windows can wait for, and more than one reader can keep busy


@contextmanager
def workers(jobs: int | None, files: Sequence[str]) -> Iterator[Executor | None]:
    """A pool of processes, or None where one process should do it all."""
    jobs = _jobs_for(files) if jobs is None else min(whole_number("--jobs", jobs, 1), _MOST_JOBS)
    if jobs == 1 or sys.platform in ("emscripten", "wasi"):
        yield None
        return
    from concurrent.futures import BrokenExecutor, ProcessPoolExecutor

    try:
        pool = ProcessPoolExecutor(jobs, initializer=_follow_parent)
    except (NotImplementedError, OSError):  # a sandbox without semaphores
        yield None
        return
    try:
        _start(pool, jobs)
        yield pool
    except BrokenExecutor:
        raise PureLsqError("a worker was killed; try again, perhaps with --jobs 1") from None
    finally:
        pool.shutdown(cancel_futures=True)


def _jobs_for(files: Sequence[str]) -> int:
    size = sum(os.path.getsize(file) for file in files if os.path.isfile(file))
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(cores or 1, _MOST_BY_DEFAULT, size // _BYTES_PER_JOB + 1)


def _start(pool: Executor, jobs: int) -> None:
    """With Ctrl-C held back, as a worker that is still starting would print a traceback."""
    if hasattr(signal, "pthread_sigmask"):
        before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
        try:
            for _ in range(jobs):
                pool.submit(int)
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _follow_parent() -> None:
    """Run in each worker: leave Ctrl-C to the parent, and end when it ends, however it does."""
    from multiprocessing import parent_process
    from threading import Thread

    def end_with_parent() -> None:
        if parent := parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    Thread(target=end_with_parent, daemon=True).start()
