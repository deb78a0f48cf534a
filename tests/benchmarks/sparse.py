"""Sparse least squares: a survey beside numpy's dense solver, and how networks grow.

Each row runs in a process of its own, which gives its peak memory, and holds numpy to one thread.
It needs Linux.
"""

import gzip
import os
import random
import re
import subprocess
import sys
from functools import partial
from pathlib import Path

from pure_lsq import lstsq

from .timing import Case, duration, print_header, print_row, race, times_as

ROOT = Path(__file__).resolve().parents[2]
SURVEYS = Path(os.environ.get("PURE_LSQ_DATA", ROOT.parent / "shared" / "data")) / "mtx" / "lsq"


def survey(name, method="auto"):
    """numpy is given the dense array ready made."""
    import numpy as np

    def numbers(stem):
        (path,) = SURVEYS.glob(f"{stem}.mtx*")
        with (gzip.open if path.suffix == ".gz" else open)(path, "rt") as file:
            return [line.split() for line in file if not line.startswith("%")]

    (height, width, _), *entries = numbers(name)
    rows, A = [{} for _ in range(int(height))], np.zeros((int(height), int(width)))
    for i, j, entry in entries:
        rows[int(i) - 1][int(j) - 1] = A[int(i) - 1, int(j) - 1] = float(entry)
    b = [float(line[-1]) for line in numbers(f"{name}_rhs1")[1:]]
    return Case(
        name,
        list,
        lambda: lstsq(rows, b, method).x,
        peer=lambda: np.linalg.lstsq(A, b, rcond=None)[0],
        tolerance=1e-7,
    )


def differences(pairs):
    """A levelling network with no fixed point: each row is one height less another."""
    rows = [{i: -1, j: 1} for i, j in pairs]
    return Case("", lambda: [[random.gauss(0, 1) for _ in rows]], partial(lstsq, rows))


def grid(side):
    across = [(k, k + 1) for k in range(side * side) if (k + 1) % side]
    return differences(across + [(k, k + side) for k in range(side * side - side)])


def separate_triangles(count):
    return differences((3 * k + i, 3 * k + (i + 1) % 3) for k in range(count) for i in range(3))


def band(width):
    """As a spline has: four neighbouring columns in each row, and three rows to a column."""
    starts = [i // 3 for i in range(3 * (width - 3))]

    def make():
        rows = [{j + k: random.gauss(0, 1) for k in range(4)} for j in starts]
        return rows, [random.gauss(0, 1) for _ in rows]

    return Case("", make, lstsq)


SURVEY_CASES = {
    "illc1850": partial(survey, "illc1850"),
    "well1033, by descent": partial(survey, "well1033", "gd"),
}
CASES = {
    **(SURVEY_CASES if SURVEYS.is_dir() else {}),
    **{f"levelling grid {n}×{n}": partial(grid, n) for n in (25, 50, 100)},
    **{f"{n:,} separate triangles": partial(separate_triangles, n) for n in (300, 3000)},
    **{f"a band of {n:,} unknowns": partial(band, n) for n in (1000, 10000)},
}


def run(only):
    print_header("case", "ours", "numpy, dense", "we are faster", "MB, without numpy")
    environment = {**os.environ, "OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"}
    for name in CASES:
        if only in name:
            subprocess.run([sys.executable, "-m", __name__, name], env=environment, check=True)


def print_case(name):
    times = race(CASES[name](), seconds=1.5)
    ours, peer = times["ours"], times.get("peer")
    status = Path("/proc/self/status").read_text()  # getrusage would count the parent's peak
    megabytes = int(re.search(r"VmHWM:\s*(\d+)", status)[1]) // 1024
    memory = "" if peer else str(megabytes)
    print_row(name, duration(ours), duration(peer), times_as(peer, ours), memory)


if __name__ == "__main__":
    print_case(sys.argv[1])
