"""Each command, from files to printed text, beside a script with mpmath, sympy or statsmodels."""

import json
import math
import os
import random
import sys
from fractions import Fraction
from pathlib import Path
from tempfile import TemporaryDirectory

from pure_lsq import fit, lstsq

from .processes import OURS, measure
from .timing import Case, check, duration, flat, print_header, print_row, times_as

SIZES = (3, 15, 150)
READ = "import sys; A, *b = [[line.split() for line in open(name)] for name in sys.argv[1:]]\n"
MPMATH = """
from mpmath import {} as m
m.dps = 50
if not hasattr(m, "hypot"): from math import hypot; m.hypot = hypot  # which 1.3 lacks
A, *b = [m.matrix([[m.mpf(x) for x in row] for row in rows]) for rows in [A, *b]]
def pinv(U, s, Vt): return Vt.T * m.diag([1 / value for value in s]) * U.T
def show(*results):
    for result in results: print(*result)
"""
SYMPY = """
from sympy import ZZ
from sympy.polys.matrices import DM
sys.set_int_max_str_digits(0)
A, *b = [DM([[int(x) for x in row] for row in rows], ZZ) for rows in [A, *b]]
def show(M, d=1): print(*(M.to_field() / M.domain.get_field()(d)).to_list_flat())
"""
FP, MP = MPMATH.format("fp"), MPMATH.format("mp")

# The command, its files, the part of its result that the script prints first, and that script.
# A and b hold decimals, Z and z integers, and S is positive definite.
COMMANDS = [
    ("solve", "Ab", "x", FP + "show(m.lu_solve(A, *b))"),
    ("solve --method lu", "Ab", "x", FP + "show(m.lu_solve(A, *b))"),
    ("inv", "A", "inv", FP + "show(m.inverse(A))"),
    ("det", "A", "det", FP + "print(m.det(A))"),
    ("pinv", "A", "pinv", FP + "show(pinv(*m.svd_r(A)))"),
    ("rank", "A", "rank", FP + "print(sum(s > 1e-9 for s in m.svd_r(A, compute_uv=False)))"),
    ("cond", "A", "cond", FP + "s = m.svd_r(A, compute_uv=False); print(max(s) / min(s))"),
    ("lu", "S", "U", FP + "show(*m.lu(A)[::-1])"),
    ("cholesky", "S", "L", FP + "L = m.cholesky(A); show(L, L.T)"),
    ("svd", "A", "s", FP + "U, s, Vt = m.svd_r(A); show(s, U, Vt)"),
    ("svd --full", "A", "s", FP + "U, s, Vt = m.svd_r(A, True); show(s, U, Vt)"),
    ("eigh", "S", "w", FP + "show(*m.eigsy(A))"),
    ("trace", "A", "trace", FP + "print(sum(A[i, i] for i in range(A.rows)))"),
    ("lu --no-pivoting", "S", "U", FP + "show(*m.lu(A)[::-1])"),
    ("qr", "A", "R", MP.replace("50", "15") + "show(*m.qr(A)[::-1])"),
    ("solve --digits 50", "Ab", "x", MP + "show(m.lu_solve(A, *b))"),
    ("solve --exact", "Zz", "x", SYMPY + "show(*A.solve_den(*b))"),
    ("inv --exact", "Z", "inv", SYMPY + "show(*A.inv_den())"),
    ("det --exact", "Z", "det", SYMPY + "print(A.det())"),
    ("rref --exact", "Z", "rref", SYMPY + "show(A.rref()[0])"),
    (
        "null-space --exact",
        "W",
        "null_space",
        SYMPY + "N = A.nullspace(); show(N, N[0, -1].element)",
    ),
    ("column-space --exact", "W", None, None),
    ("solve --bounds 0 1", "Ab", None, None),
    ("verify", "Abx", None, None),
    ("explain elimination --limit 15", "Zz", None, None),
]

ROWS = (1_000, 10_000)
STATSMODELS = """
import sys, pandas, statsmodels.formula.api as smf
d = pandas.read_csv(sys.argv[1])
"""
LINE = "m = smf.ols('y ~ x', d).fit"
CURVE_FIT = """
import sys, numpy, scipy.optimize
x, _, g, z = numpy.loadtxt(sys.argv[1], delimiter=",", skiprows=1).T
model = lambda x, a, tau: a * numpy.exp(-x / tau)
print(*scipy.optimize.curve_fit(model, x, z, [5, 2])[0])
"""
# The command, the part of its result that the script prints, and that script. {0} is a table of
# x, y, g and z, and {1} the saved fit of y on x. The peers of `predict` have to fit again.
ON_TABLES = [
    ("fit {0} y~x --robust HC3", "stderr", f"{LINE}(cov_type='HC3'); print(*m.bse)"),
    (
        "fit {0} y~x --cluster g",
        "stderr",
        f"{LINE}(cov_type='cluster', cov_kwds=dict(groups=d.g)); print(*m.bse)",
    ),
    ("fit {0} y~x --where x>1", "coef", f"d = d.query('x > 1'); {LINE}(); print(*m.params)"),
    ("fit {0} y~x --by g", None, None),
    ("fit {0} y~x+C(g) --anova2 --test x=2", None, None),
    ("fit {0} y~x --plot {1}.svg", None, None),
    ("fit {0} y~x --residuals {1}.csv", None, None),
    ("fit {0} z~a*exp(-x/tau) --nonlinear --start a=5 --start tau=2", "params", CURVE_FIT),
    ("fit {0} y~x --save {1}", None, None),
    (
        "predict {1} {0}",
        "predictions",
        f"{LINE}(); print(*m.get_prediction(d).summary_frame().mean_ci_lower)",
    ),
    ("invert {1} {0}", None, None),
]


def write_files(folder, n):
    def grid(width, entry):
        return [[entry() for _ in range(width)] for _ in range(n)]

    def decimal():
        return round(random.gauss(0, 3), 3)

    def whole():
        return random.randint(-99, 99)

    A = grid(n, decimal)
    S = [
        [round(A[i][j] + A[j][i] + 30 * n**0.5 * (i == j), 3) / 100 for j in range(n)]
        for i in range(n)
    ]
    grids = {"A": A, "b": grid(1, decimal), "S": S}
    grids |= {"Z": grid(n, whole), "z": grid(1, whole), "W": grid(n + 1, whole)}
    grids["x"] = [
        [repr(x)] for x in lstsq([list(map(str, r)) for r in A], [str(v) for (v,) in grids["b"]]).x
    ]
    paths = {name: folder / f"{ord(name)}.txt" for name in grids}  # some systems ignore case
    for name, rows in grids.items():
        paths[name].write_text("\n".join(" ".join(map(str, row)) for row in rows))
    return paths


def timed(folder, command, files, key, script, repeats):
    """Our time, and how many times longer the script takes. The answers must agree."""
    ours = [*OURS, *command.split(), *files]
    if not script:
        return duration(measure([ours], folder, repeats)[0][0])
    mine, theirs = measure([ours, [sys.executable, "-c", READ + script, *files]], folder, repeats)
    answer = json.loads(measure([[*ours, "--format", "json"]], folder, 1)[0][2])[key]
    numbers = flat(answer), theirs[2].splitlines()[0].split()
    case = Case(command, None, None, tolerance=0 if "--exact" in command else 1e-8)
    check(case, *([abs(Fraction(x)) for x in side] for side in numbers))  # QR's signs are a choice
    return f"{duration(mine[0])}, {times_as(theirs[0], mine[0])}"


def write_table(path, rows):
    lines = ["x,y,g,z"]
    for _ in range(rows):
        x = random.uniform(0, 10)
        y, z = random.gauss(1 + 2 * x, 0.5), random.gauss(4 * math.exp(-x / 3), 0.1)
        lines.append(f"{x:.4f},{y:.4f},{random.randrange(20)},{z:.4f}")
    path.write_text("\n".join(lines))


def timed_on_table(folder, rows, command, key, script):
    table, saved = folder / f"{rows}.csv", folder / f"{rows}.json"
    if not table.exists():
        write_table(table, rows)
        fit("y ~ x", table).save(saved)
    ours = [*OURS, *(word.format(table, saved) for word in command.split()), "--format", "json"]
    if not script:
        return duration(measure([ours], folder, 2)[0][0])
    script = script if script is CURVE_FIT else STATSMODELS + script
    mine, theirs = measure([ours, [sys.executable, "-c", script, table]], folder, 2)
    answer = json.loads(mine[2])[key]
    numbers = [point["low"] for point in answer] if key == "predictions" else [*answer.values()]
    check(Case(command, None, None, tolerance=1e-6), numbers, list(map(float, theirs[2].split())))
    return f"{duration(mine[0])}, {times_as(theirs[0], mine[0])}"


def on_tables(only):
    print_header("command", *(f"{rows:,} rows" for rows in ROWS))
    with TemporaryDirectory() as name:
        for command, key, script in ON_TABLES:
            if only in command:
                cells = [timed_on_table(Path(name), rows, command, key, script) for rows in ROWS]
                print_row(f"`{command.format('DATA', 'FIT')}`", *cells)


def run(only):
    on_matrices(only)
    on_tables(only)


def on_matrices(only):
    os.environ.update(SYMPY_GROUND_TYPES="python", MPMATH_NOGMPY="1")
    print_header("command", *(f"{n}×{n}" for n in SIZES))
    for command, names, key, script in COMMANDS:
        if only not in command:
            continue
        cells = []
        with TemporaryDirectory() as name:
            folder = Path(name)
            for n in SIZES[:2] if "explain" in command else SIZES:
                files = list(map(write_files(folder, n).get, names))
                cells.append(timed(folder, command, files, key, script, 6 if n < 100 else 1))
        print_row(f"`{command}`", *cells)
    sparse = [Path("../shared/data/mtx/lsq", f"illc1033{end}.mtx") for end in ("", "_rhs1")]
    if only in "illc1033" and sparse[0].exists():
        with TemporaryDirectory() as name:
            print("\n`solve`, illc1033:", timed(Path(name), "solve", sparse, None, None, 3))
