"""Nonlinear fits: NIST's 27 sets beside scipy and R, and the time as a process and in memory."""

import json
import math
import random
import subprocess
import sys
import time
import tracemalloc
import warnings
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy
import sympy
from scipy.optimize import curve_fit

from pure_lsq import ConvergenceError, fit_curve, fit_nonlinear

from . import nist_nonlinear as nist
from .processes import OURS, measure
from .timing import Case, duration, print_header, print_row, race, times_as

SHARED = Path(__file__).resolve().parents[3] / "shared" / "data"
DECAY = "y ~ a*exp(-x/tau) + b"
SCIPY_SCRIPT = """
import sys, numpy
from numpy import exp
from scipy.optimize import curve_fit
y, x = numpy.loadtxt(sys.argv[1], delimiter=",", skiprows=1).T
print(*curve_fit(lambda x, {names}: {model}, x, y, {start})[0])
"""


def as_csv(data):
    return "\n".join(map(",".join, [data, *zip(*data.values())])) + "\n"


def ours(s, start):
    try:
        found = fit_nonlinear(s.formula, s.data, start=start)
    except ConvergenceError:
        return None
    return [found.params[b] for b in s.params], found.rss, [found.stderr[b] for b in s.params]


def by_scipy(s, start):
    columns = {name: numpy.array(cells, float) for name, cells in s.data.items()}
    response, model = (
        sympy.lambdify([*columns, *start], side) for side in sympy.sympify(s.formula.split("~"))
    )
    y = response(*columns.values(), *start.values())
    try:
        p, _ = curve_fit(lambda _, *p: model(*columns.values(), *p), y, y, list(start.values()))
    except RuntimeError:
        return None
    return p, sum((y - model(*columns.values(), *p)) ** 2)


def by_r(s, start):
    values = ", ".join(f"{name} = {value!r}" for name, value in start.items())
    script = (
        f"d <- read.csv('stdin'); m <- nls({s.formula}, d, list({values}));"
        "cat(sprintf('%.17g', c(coef(m), deviance(m))))"
    )
    done = subprocess.run(
        ["Rscript", "-e", script], input=as_csv(s.data), capture_output=True, text=True
    )
    numbers = list(map(float, done.stdout.split()))
    return (numbers[:-1], numbers[-1]) if numbers else None


def scores(s, solve):
    """The digits from each official start, and whether a start of all ones finds the minimum."""
    *official, from_ones = (solve(s, start) for start in [*s.starts, dict.fromkeys(s.params, 1.0)])
    return (
        official,
        [found and nist.digits(found[0], s.params) for found in official],
        reaches(s, from_ones),
    )


def reaches(s, found):
    return bool(found) and math.isclose(found[1], s.rss, rel_tol=1e-4, abs_tol=1e-20)


def shown(digits):
    return ", ".join("fails" if d is None else f"{d:.1f}" for d in digits)


def accuracy(only):
    print_header("set", "ours", "standard errors", "no start", "scipy", "R")
    solvers = {"ours": ours, "scipy `curve_fit`": by_scipy, "R `nls`": by_r}
    totals = {name: [] for name in solvers}
    for name in (name for name in nist.formulas(SHARED) if only in name):
        s = nist.load(SHARED, name)
        own, *peers = results = [scores(s, solve) for solve in solvers.values()]
        for total, result in zip(totals.values(), results):
            total.append(result[1:])
        errors = [found and nist.digits(found[2], s.stderr) for found in own[0]]
        begun = time.process_time()
        searched = f"{time.process_time() - begun:.2f} s" if reaches(s, ours(s, None)) else "fails"
        print_row(name, shown(own[1]), shown(errors), searched, *(shown(p[1]) for p in peers))
    print_header("", "10 digits", "4 digits", "under 1 digit", "refused", "from all ones")
    for name, total in totals.items():
        digits = [d for pair, _ in total for d in pair if d is not None]
        counts = [
            sum(d >= 10 for d in digits),
            sum(d >= 4 for d in digits),
            sum(d < 1 for d in digits),
        ]
        print_row(
            name, *map(str, [*counts, 2 * len(total) - len(digits), sum(ok for _, ok in total)])
        )


def whole_processes(folder, only):
    print_header("process, with a start", "ours", "a scipy script", "we are faster")
    for name in (name for name in ("Misra1a", "Thurber", "Gauss1") if only in f"process {name}"):
        s, path = nist.load(SHARED, name), folder / "data.csv"
        path.write_text(as_csv(s.data))
        start, model = s.starts[1], s.formula.split("~")[1].replace("^", "**")
        script = SCIPY_SCRIPT.format(
            names=", ".join(start), model=model, start=list(start.values())
        )
        options = [f"--start={b}={value}" for b, value in start.items()]
        commands = [
            [*OURS, "fit", path, s.formula, "--nonlinear", *options, "--format", "json"],
            [sys.executable, "-c", script, path],
        ]
        (own, _, text), (theirs, _, printed) = measure(commands, folder, 4)
        params = {b: json.loads(text)["params"][b] for b in start}
        assert nist.digits(map(float, printed.split()), params) > 3, "the answers differ"
        print_row(name, duration(own), duration(theirs), times_as(theirs, own))


def decay(rows):
    x = [random.uniform(0, 10) for _ in range(rows)]
    return x, [5 * math.exp(-t / 2) + 1 + random.gauss(0, 0.05) for t in x]


def growth(rows):
    x = [random.uniform(0, 5) for _ in range(rows)]
    return x, [2 * math.exp(0.4 * t) * random.gauss(1, 0.05) for t in x]


def fit_decay(x, y, start=None):
    return list(fit_nonlinear(DECAY, {"x": x, "y": y}, start=start).params.values())


def memory_cases():
    def scipy_decay(x, y):
        return curve_fit(lambda t, a, tau, b: a * numpy.exp(-t / tau) + b, x, y, (4, 1, 0))[0]

    def scipy_growth(x, y):
        return curve_fit(lambda t, a, b: a * numpy.exp(b * t), x, y, (1, 0.3))[0]

    def started(x, y):
        return fit_decay(x, y, {"a": 4, "tau": 1, "b": 0})

    def refined(x, y):
        return list(fit_curve("exp", x, y, refine=True).params.values())

    for rows in (2_000, 100_000):
        for name, make, own, peer in [
            ("decay", decay, started, scipy_decay),
            ("decay with no start", decay, fit_decay, scipy_decay),
            ("refined curve", growth, refined, scipy_growth),
        ]:
            yield Case(f"{name}: {rows:,} rows", lambda m=make, n=rows: m(n), own, "", peer, 1e-5)


def in_memory(only):
    print_header("in memory", "ours", "MB", "scipy `curve_fit`", "we are slower")
    for case in (case for case in memory_cases() if only in case.name):
        t, data = race(case, 0.3), case.make()
        tracemalloc.start()
        case.ours(*data)
        size = tracemalloc.get_traced_memory()[1] / 1e6
        tracemalloc.stop()
        print_row(
            case.name,
            duration(t["ours"]),
            f"{size:.1f}",
            duration(t["peer"]),
            times_as(t["ours"], t["peer"]),
        )


def run(only):
    with TemporaryDirectory() as name:
        whole_processes(Path(name), only)
    in_memory(only)


def run_nist(only):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        accuracy(only)
