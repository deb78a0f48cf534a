"""Whole processes, from start to exit: the command line beside pandas with statsmodels, and R."""

import json
import math
import os
import random
import shutil
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from .timing import duration, print_header, print_row, times_as

FORMULA = "y ~ a + b + c + d + e"
STATSMODELS = f"""
import sys, pandas, statsmodels.formula.api as smf
m = smf.ols("{FORMULA}", pandas.read_csv(sys.argv[1])).fit()
print(*m.params, *m.bse)
"""
R = f"""
s <- summary(lm({FORMULA}, read.csv(commandArgs(TRUE)[1])))
cat(sprintf("%.17g", s$coefficients[, 1:2]))
"""
SPELLINGS = {
    "4 decimals": "{:.4f}".format,
    "17 digits": repr,
    "mixed lengths": lambda x: f"{x:.{random.randint(0, 6)}f}",
}
OURS = [sys.executable, "-m", "pure_lsq"]


def measure(commands, folder, repeats):
    """For each command: its best time, its largest process's peak megabytes, and its output."""
    environment = {k: v for k, v in os.environ.items() if k != "PYTHONDONTWRITEBYTECODE"}
    environment["PYTHONPYCACHEPREFIX"] = str(folder / "compiled")  # as after an installation
    results = [(math.inf, 0, "")] * len(commands)
    for _ in range(repeats):
        for k, command in enumerate(commands):
            start = time.perf_counter()
            done = subprocess.run(
                ["time", "-f", "%M", *command],
                env=environment,
                capture_output=True,
                text=True,
                check=True,
            )
            seconds = time.perf_counter() - start
            results[k] = min(
                results[k], (seconds, int(done.stderr.split()[-1]) / 1024, done.stdout)
            )
    return results


def write_table(path, rows, spell):
    with open(path, "w") as file:
        file.write("y,a,b,c,d,e\n")
        for _ in range(rows):
            x = [random.gauss(0, 10) for _ in range(5)]
            file.write(",".join(map(spell, [sum(x) + random.gauss(5, 1), *x])) + "\n")


def fits(folder, only):
    print_header(
        "fit of a CSV file",
        "ours",
        "one core",
        "MB",
        "statsmodels",
        "we are faster",
        "R",
        "we are faster",
    )
    sizes = [(rows, "4 decimals") for rows in (100, 100_000, 1_000_000)]
    for rows, spelling in [*sizes, (1_000_000, "17 digits"), (1_000_000, "mixed lengths")]:
        if only not in (name := f"{rows:,} rows, {spelling}"):
            continue
        write_table(path := folder / "data.csv", rows, SPELLINGS[spelling])
        ours = [*OURS, "fit", path, FORMULA, "--format", "json"]
        commands = [ours, [*ours, "--jobs", "1"], [sys.executable, "-c", STATSMODELS, path]]
        commands += [["Rscript", "-e", R.strip().replace("\n", ";"), path]] * bool(
            shutil.which("Rscript")
        )
        (seconds, size, text), one_core, *peers = measure(commands, folder, 8 if rows < 1000 else 3)
        answer = [x for key in ("coef", "stderr") for x in json.loads(text)[key].values()]
        for _, _, theirs in peers:
            pairs = zip(answer, map(float, theirs.split()), strict=True)
            assert all(math.isclose(*pair, rel_tol=1e-8) for pair in pairs), (
                f"{name}: answers differ"
            )
        cells = [cell for t, _, _ in peers for cell in (duration(t), times_as(t, seconds))]
        print_row(
            name, duration(seconds), duration(one_core[0]), f"{max(size, one_core[1]):.0f}", *cells
        )


def imports(folder):
    print_header("process", "time", "MB")
    lines = ["pass", "import pure_lsq", "from pure_lsq import Matrix, lstsq, fit", "import numpy"]
    results = measure([[sys.executable, "-c", line] for line in lines], folder, 15)
    for line, (seconds, size, _) in zip(lines, results):
        print_row(f"`{line}`", duration(seconds), f"{size:.0f}")


def run(only):
    with TemporaryDirectory() as name:
        fits(Path(name), only)
        if only in "imports":
            imports(Path(name))
