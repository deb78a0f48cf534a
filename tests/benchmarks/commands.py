"""Each matrix command, from files to printed text, beside a script with mpmath or sympy."""

import json
import os
import random
import sys
from fractions import Fraction
from pathlib import Path
from tempfile import TemporaryDirectory

from .processes import OURS, measure
from .timing import Case, check, duration, flat, print_header, print_row, times_as

SIZES = (3, 15, 150)
READ = "import sys; A, *b = [[line.split() for line in open(name)] for name in sys.argv[1:]]\n"
MPMATH = """
from mpmath import {} as m
m.dps = 50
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
    ("verify", "Abb", None, None),
    ("explain elimination --limit 15", "Zz", None, None),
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


def run(only):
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
