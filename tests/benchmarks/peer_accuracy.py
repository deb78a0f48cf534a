"""How many digits do the usual tools get right on three hard problems from NIST? And do
the verdicts tell numpy's sound answers from spoiled ones?

Run `python -m tests.benchmarks.peer_accuracy`. It needs numpy, statsmodels and Rscript.

Every solver gets the same floats: each entry of the exact design matrix, rounded once. So they
share the loss from storage, and the rest is their own. `fit` alone reads the decimal text.
"""

import os
import platform
import subprocess
import sys
from fractions import Fraction
from pathlib import Path

import numpy
import statsmodels.api

import pure_lsq
from pure_lsq.verification.verdicts import digits_text

from . import sound_answers

ROOT = Path(__file__).resolve().parents[2]
NIST = Path(os.environ.get("PURE_LSQ_DATA", ROOT.parent / "shared" / "data")) / "nist"
DEGREES = {"Longley": 1, "Wampler5": 5, "Filip": 10}  # of the polynomial in each predictor
HEADER_LINES = 60

# The numbers travel in hexadecimal, so that no decimal conversion rounds them.
LM = """
rows <- strsplit(readLines(file("stdin")), " ")
data <- do.call(rbind, lapply(rows, as.numeric))
cat(sprintf("%a", coef(lm(data[, 1] ~ data[, -(1:2)]))))
"""


def rscript(program, text=""):
    command = ["Rscript", "--vanilla", "-e", program.strip().replace("\n", "; ")]
    return subprocess.run(command, input=text, capture_output=True, text=True, check=True).stdout


def by_r(A, b):
    """`lm` adds its own intercept, and gives NA for a column that it drops."""
    text = "".join(" ".join(map(float.hex, [y, *row])) + "\n" for row, y in zip(A, b))
    return [None if word == "NA" else float.fromhex(word) for word in rscript(LM, text).split()]


SOLVERS = {
    "`numpy.linalg.lstsq`": lambda A, b: numpy.linalg.lstsq(A, b)[0].tolist(),
    "statsmodels `OLS`": lambda A, b: statsmodels.api.OLS(b, A).fit().params.tolist(),
    "R `lm`": by_r,
    "`pure_lsq.lstsq`": lambda A, b: pure_lsq.lstsq(A, b).x,
}


def read(name):
    """The response and the predictors, as columns of decimal text."""
    lines = (NIST / f"{name}.dat").read_text(encoding="ascii").splitlines()[HEADER_LINES:]
    y, *predictors = map(list, zip(*filter(None, map(str.split, lines))))
    return y, {f"x{j}": column for j, column in enumerate(predictors, 1)}


def table_rows(name, degree):
    y, predictors = read(name)
    powers = range(1, degree + 1)
    A = [[1, *(Fraction(x) ** k for x in row for k in powers)] for row in zip(*predictors.values())]
    floats = [list(map(float, row)) for row in A], list(map(float, y))
    for solver, solve in SOLVERS.items():
        found = pure_lsq.verify(A, y, solve(*floats))
        storage = digits_text(min(found.storage_digits)) if found.storage_digits else "all"
        own = digits_text(min(found.solver_digits or found.digits))
        yield [name, solver, digits_text(found.min_digits), storage, own, found.status]
    formula = "y ~ " + " + ".join(f"poly({x}, {degree})" for x in predictors)
    data = {"y": y, **predictors}
    found = pure_lsq.verify(A, y, list(pure_lsq.fit(formula, data).coef.values()))
    yield [name, "`pure_lsq.fit`, from text", digits_text(found.min_digits), "-", "-", found.status]


def main():
    if not NIST.is_dir():
        sys.exit(f"NIST's linear regression files are not in {NIST}")
    print("| data | solver | correct digits | left by storage | solver's digits | status |")
    print("|---|---|--:|--:|--:|---|")
    for name, degree in DEGREES.items():
        for row in table_rows(name, degree):
            print("|", " | ".join(row), "|")
    print("\n| matrix | numpy's answers | pass | with a planted error | pass |")
    print("|---|--:|--:|--:|--:|")
    for kind in sound_answers.MATRICES:
        counts = [(len(own), sum(map(bool, own))) for own in sound_answers.tally(kind, 100)]
        print("|", " | ".join([kind, *(str(n) for pair in counts for n in pair)]), "|")
    print(
        f"\nnumpy {numpy.__version__}, statsmodels {statsmodels.api.__version__},",
        f"R {rscript('cat(format(getRversion()))')},",
        f"{platform.python_implementation()} {platform.python_version()},",
        f"{platform.system()} {platform.machine()}",
    )


if __name__ == "__main__":
    main()
