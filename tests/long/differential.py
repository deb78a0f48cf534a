"""Matrix, lstsq and gradient_descent against sympy and high-precision mpmath, on random input.

    python -m tests.long.differential --seconds 600 --seed 1

A case is a core matrix of moderate numbers, with its rows and columns rescaled by powers of two.
Exact answers must be equal, and the default lstsq correctly rounded. The textbook algorithms must
stay within the first-order effect of rounding their input. `--case K` runs one case again.
"""

import argparse
import random
import re
import signal
import sys
import time
import traceback
from collections import Counter
from fractions import Fraction as F
from functools import cached_property
from itertools import count, permutations

import mpmath
from sympy import QQ
from sympy.polys.matrices import DomainMatrix

from pure_lsq import (
    ConvergenceError,
    InputError,
    IrrationalError,
    Matrix,
    RangeError,
    SingularError,
    gradient_descent,
    lstsq,
)
from tests.oracle import exact, identity, largest, multiply, planted, transpose, value

ARITHMETICS = [{}] * 5 + [{"exact": True}] * 2 + [{"digits": n} for n in (15, 20, 50, 120)]
HUGE, TINY = F(sys.float_info.max), F(1, 2**1074)
SLACK = 1000  # rounding errors, for each row and column, that a stable algorithm may make
PATIENCE = 60  # seconds, after which a check counts as hanging


def in_sympy(A):
    rows = [[QQ(x.numerator, x.denominator) for x in row] for row in exact(A)]
    return DomainMatrix(rows, (len(A), len(A[0])), QQ)


def fraction(x):
    return F(int(x.numerator), int(x.denominator))


def from_sympy(M):
    return [list(map(fraction, row)) for row in M.to_list()]


def pseudoinverse(A):
    M = in_sympy(A)
    reduced, pivots = M.rref()
    if not pivots:
        return [[F(0)] * len(A) for _ in A[0]]
    Ct, Rt = M.extract(range(len(A)), pivots).transpose(), reduced[: len(pivots), :].transpose()
    if len(pivots) == len(A[0]):
        return from_sympy((Ct * M).inv() * Ct)
    return from_sympy(Rt * (Ct * M * Rt).inv() * Ct)


def singular_values(A):
    """Right to 300 digits beside the largest."""
    with mpmath.workdps(320):
        M = mpmath.matrix([[mpmath.mpf(x.numerator) / x.denominator for x in r] for r in A])
        return sorted(map(value, mpmath.svd_r(M, compute_uv=False)), reverse=True)


def times(A, x):
    return [sum(a * v for a, v in zip(row, x)) for row in A]


def absolute(A):
    return [list(map(abs, row)) for row in A]


def peaks(A):
    return [max(map(abs, row)) for row in A]


def core(rng, kind, m, n):
    if kind == "deficient":
        return planted(rng, m, n, rng.randint(0, min(m, n)), 3)
    if kind == "sparse":
        return [[rng.choice([0, 0, rng.randint(-9, 9)]) for _ in range(n)] for _ in range(m)]
    if kind == "nearly dependent":
        gap, rows = F(1, 2 ** rng.randint(10, 30)), planted(rng, m, n, min(m, n) - 1, 3)
        return [[x + gap * rng.randint(-99, 99) for x in row] for row in rows]
    entry = {"whole": lambda: rng.randint(-9, 9), "dense": lambda: rng.uniform(-1, 1)}[kind]
    return [[entry() for _ in range(n)] for _ in range(m)]


def scales(rng, grading, m, n, spread):
    """A power of two for each row, and one for each column."""
    level = {"subnormal": -1040, "tiny": -990, "huge": 990, "near overflow": 1016}.get(grading, 0)
    rows, columns = (spread * (grading in (name, "both")) for name in ("rows", "columns"))
    share = 2 if grading == "both" else 1
    return (
        [F(2) ** (level + rng.randint(-rows, rows) // share) for _ in range(m)],
        [F(2) ** (rng.randint(-columns, columns) // share) for _ in range(n)],
    )


KINDS = ["whole", "dense", "deficient", "sparse", "nearly dependent"]
GRADINGS = ["none", "rows", "columns", "both"] * 2 + ["subnormal", "tiny", "huge", "near overflow"]


class Case:
    def __init__(self, name):
        self.rng = rng = random.Random(name)
        large = rng.random() < 0.01
        m, n = (rng.randint(15, 25) if large else rng.randint(1, 6) for _ in range(2))
        self.m, self.n = m, n = (m, m) if rng.random() < 0.4 else (m, n)
        self.options, kind, grading = map(rng.choice, (ARITHMETICS, KINDS, GRADINGS))
        spread = 8 if large else rng.choice([20, 100, 1000])
        self.r, self.c = scales(rng, grading, m, n, spread)
        self.core = exact(core(rng, kind, m, n))
        self.A = self.graded(self.core, self.r, self.c)
        self.rows = [list(map(float, row)) for row in self.A]
        self.matrix = Matrix(self.rows, **self.options)
        sizes = rng.choice([self.r, self.r, [max(self.r)] * m, [1] * m])
        self.B = self.graded(exact(core(rng, rng.choice(KINDS), m, 2)), sizes, [1, 1])
        self.b = [row[0] for row in self.B]
        self.floats = not self.options
        self.is_exact = "exact" in self.options
        self.bits = mpmath.libmp.dps_to_prec(self.options.get("digits", 15))
        self.eps = 0 if self.is_exact else F(SLACK * (m + n), 2**self.bits)
        self.floor = TINY * SLACK * self.floats
        self.name = f"{name}: {m}×{n} {kind}, {grading} {spread}, {self.options}"

    @staticmethod
    def graded(rows, r, c):
        def nearest_float(x):
            return F(float(max(-HUGE, min(x, HUGE))))

        return [[nearest_float(x * s * t) for x, t in zip(row, c)] for row, s in zip(rows, r)]

    @property
    def given_b(self):
        return list(map(float, self.b))

    @property
    def may_hold_noise(self):
        """Is a column, or a row, near the rounding level of another? Then floats may refuse."""
        sizes = (list(filter(None, peaks(M))) for M in (self.A, transpose(self.A)))
        pairs = (pair for line in sizes for pair in permutations(line, 2))
        return self.floats and any(10**12 < a / b < 10**19 for a, b in pairs)

    @cached_property
    def reduced(self):
        reduced, pivots = in_sympy(self.A).rref()
        return from_sympy(reduced), list(pivots)

    @property
    def rank(self):
        return len(self.reduced[1])

    @cached_property
    def P(self):
        return pseudoinverse(self.A)

    @cached_property
    def x(self):
        return times(self.P, self.b)

    @cached_property
    def s(self):
        return singular_values(self.A)

    def numbers(self, found):
        """The exact values of a list or a Matrix, whose numbers must be of the right type."""
        if isinstance(found, Matrix):
            return list(map(self.numbers, found))
        for x in found:
            if "digits" in self.options:
                assert hasattr(x, "_mpf_") and x.context.prec == self.bits, f"a {type(x)}"
            else:
                assert isinstance(x, F if self.is_exact else float), f"a {type(x)}"
        return list(map(value, found))

    def nearest(self, x):
        if self.is_exact or self.floats:
            return x if self.is_exact else F(float(x))
        parts = mpmath.libmp.from_rational(x.numerator, x.denominator, self.bits, "n")
        return value(mpmath.mp.make_mpf(parts))

    def rounded(self, compute, want):
        """The result is correctly rounded, or else floats cannot hold it."""
        found = self.attempt(compute, want)
        assert found is None or self.numbers(found) == list(map(self.nearest, want)), "misrounded"

    def attempt(self, compute, sizes):
        """The result; or None if it is refused, and these sizes are indeed past floats."""
        try:
            return compute()
        except RangeError:
            assert self.floats and max(map(abs, sizes)) > HUGE * F(99, 100), "a needless RangeError"
            return None

    def close(self, compute, want, bounds):
        """Each entry is right to within the effect of rounding, as given by `bounds`."""
        allowed = [self.eps * (bound + abs(w)) + self.floor for w, bound in zip(want, bounds)]
        found = self.attempt(compute, [abs(w) + a for w, a in zip(want, allowed)])
        if found is not None:
            assert len(found) == len(want), "the wrong length"
            errors = [abs(x - w) for x, w in zip(self.numbers(found), want)]
            assert all(e <= a for e, a in zip(errors, allowed)), "inaccurate"

    def same(self, found, want, size):
        """Two matrices agree, to within rounding beside size(i, j)."""
        for i, rows in enumerate(zip(found, want)):
            for j, (x, w) in enumerate(zip(*rows)):
                assert abs(x - w) <= self.eps * size(i, j) + self.floor, "the factors are wrong"

    def product_is(self, left, right, want):
        """left·right = want, to within the rounding of the factors' entries."""
        sizes = multiply(absolute(left), absolute(right))
        lost = TINY * self.floats * 2**self.bits * (largest(left) + largest(right))
        self.same(multiply(left, right), want, lambda i, j: sizes[i][j] + lost)

    def orthonormal(self, columns):
        self.same(multiply(columns, transpose(columns)), identity(len(columns)), lambda i, j: 1)

    def least_squares_bounds(self, squared=False):
        """How far x moves if each column, or each row of a wide A, changes by its own size."""
        P, x = self.P, self.x
        if self.rank == self.m < self.n:
            condition = max(times(absolute(P), peaks(self.A)))
            return [condition * max(map(abs, x))] * self.n
        sizes = peaks(transpose(self.A))
        reach = max(map(abs, self.b)) + sum(s * abs(v) for s, v in zip(sizes, x))
        misfit = reach if squared else max(abs(v - w) for v, w in zip(self.b, times(self.A, x)))
        second = times(absolute(multiply(P, transpose(P))), sizes)
        return [sum(map(abs, row)) * reach + s * misfit for row, s in zip(P, second)]

    def square_bounds(self, x):
        """How far x moves if each entry of the core changes by 1: units play no part."""
        reach = largest(self.core) * sum(c * abs(v) for c, v in zip(self.c, x))
        return [reach * v for v in times(absolute(self.P), self.r)]


def refuses(error, compute):
    try:
        compute()
    except error:
        return
    raise AssertionError(f"no {error.__name__}")


def check_product(t):
    x = [float(t.rng.randint(-9, 9) / c) for c in t.c]
    want, sizes = times(t.A, exact([x])[0]), times(absolute(t.A), absolute(exact([x]))[0])
    t.close(lambda: t.matrix @ x, want, sizes)


def check_rank(t):
    assert t.matrix.rank() == t.rank == t.matrix.T.rank(), "the wrong rank"


def check_rank_in_other_units(t):
    def units(size):
        return [F(t.rng.randint(1, 999), 7) * F(10) ** t.rng.randint(-99, 99) for _ in range(size)]

    r, c = units(t.m), units(t.n)
    rows = [[x * s * u for x, u in zip(row, c)] for row, s in zip(t.core, r)]
    A = Matrix(rows, **(t.options or {"exact": False}))
    assert len(A.pivot_columns()) == in_sympy(t.core).rank(), "the wrong rank"


def check_rounded_dependence(t):
    """Columns that depend on each other only to within rounding have the same shortest answer."""
    if t.is_exact or max(t.m, t.n) > 6:
        return
    units = [F(t.rng.randint(1, 999), 7) * 10 ** t.rng.randint(0, 3) for _ in range(t.n)]
    A = [list(map(F.__mul__, units, r)) for r in planted(t.rng, t.m, t.n, t.rng.randint(1, 3), 3)]
    P, b = pseudoinverse(A), [t.rng.randint(-9, 9) for _ in A]
    bound = largest(P) ** 2 * largest(A)
    for method in ("auto", "qr", "svd"):
        found = lstsq(Matrix(A, **(t.options or {"exact": False})), b, method)
        assert found.rank == in_sympy(A).rank(), "the wrong rank"
        t.close(lambda found=found: found.x, times(P, b), [bound] * t.n)


def check_rref(t):
    reduced, pivots = t.reduced
    assert t.matrix.pivot_columns() == pivots, "the wrong pivots"
    t.rounded(lambda: sum(t.matrix.rref(), []), sum(reduced, []))
    N = t.attempt(t.matrix.null_space, sum(reduced, []))
    if N is not None and t.rank < t.n:
        assert N.shape == (t.n, t.n - t.rank)
        t.product_is(t.A, t.numbers(N), [[0] * N.shape[1]] * t.m)


def check_solve(t):
    if t.m != t.n:
        return
    for solve in (t.matrix.solve, lambda b: t.matrix.lu().solve(b)):
        if t.rank < t.n:
            refuses(SingularError, lambda: t.matrix.solve(t.given_b))
        elif solve == t.matrix.solve or largest(t.A) < HUGE / 2**t.n:
            t.rounded(lambda solve=solve: solve(t.given_b), t.x)


def check_inverse(t):
    if t.m == t.n == t.rank:
        columns = transpose(t.P)
        bounds = sum(map(t.square_bounds, columns), [])
        t.close(lambda: sum(t.matrix.inv().T, []), sum(columns, []), bounds)
    elif t.m == t.n:
        refuses(SingularError, t.matrix.inv)


def check_determinant(t):
    if t.m != t.n:
        return
    det = fraction(in_sympy(t.A).det())
    if t.floats and 0 < abs(det) <= TINY / 2:
        return refuses(RangeError, t.matrix.det)
    condition = largest(t.core) * sum(c * v for c, v in zip(t.c, times(absolute(t.P), t.r)))
    t.close(lambda: [t.matrix.det()], [det], [abs(det) * condition])


def check_pseudoinverse(t):
    A, P = (t.A, t.P) if t.m >= t.n else (transpose(t.A), transpose(t.P))
    rows = peaks(P)
    condition = sum(s * p for s, p in zip(peaks(transpose(A)), rows))
    bounds = [condition * size for size in rows for _ in A]
    t.close(
        lambda: sum(t.matrix.pinv() if t.m >= t.n else t.matrix.pinv().T, []), sum(P, []), bounds
    )


def norms(A):
    """The 1-, infinity- and 2-norms, and the Frobenius norm."""
    s = singular_values(A)
    frobenius = singular_values([[x] for x in s])[0]
    one, infinity = (max(map(sum, absolute(M))) for M in (transpose(A), A))
    return {1: one, "inf": infinity, 2: s[0], "fro": frobenius}


def check_figure(t, compute, want, condition=1):
    """A figure that may be irrational, and is then a float even in exact arithmetic."""
    try:
        found = compute()
    except RangeError:
        assert "digits" not in t.options and want > HUGE * F(99, 100), "a needless RangeError"
        return
    eps = t.eps or F(SLACK, 2**53)
    assert abs(value(found) - want) <= eps * condition * want + TINY, "inaccurate"
    assert t.is_exact or t.numbers([found])


def check_norms(t):
    if max(t.m, t.n) > 6:
        return
    inverse_norms = norms(t.P)
    for kind, norm in norms(t.A).items():
        check_figure(t, lambda kind=kind: t.matrix.norm(kind), norm)
        if t.rank < min(t.m, t.n):
            assert t.matrix.cond(kind) == float("inf")
        else:
            condition = largest(t.core) * largest(pseudoinverse(t.core))
            check_figure(t, lambda k=kind: t.matrix.cond(k), norm * inverse_norms[kind], condition)


def check_lu(t):
    if factors := t.attempt(t.matrix.lu, [largest(t.A) * 2**t.m]):
        P, L, U = map(t.numbers, factors)
        assert all(row[i] == 1 and not any(row[i + 1 :]) for i, row in enumerate(L))
        assert not any(any(row[:i]) for i, row in enumerate(U))
        t.product_is(L, U, multiply(P, t.A))


def check_qr(t):
    full, pivoting = t.rng.random() < 0.5, t.rng.random() < 0.5
    try:
        factors = t.attempt(lambda: t.matrix.qr(full=full, pivoting=pivoting), [largest(t.A) * t.m])
    except IrrationalError:
        assert t.is_exact
        return
    if factors:
        Q, R, A = t.numbers(factors.Q), t.numbers(factors.R), multiply(t.A, t.numbers(factors.P))
        t.orthonormal(transpose(Q))
        assert not any(any(row[:i]) for i, row in enumerate(R))
        sizes = peaks(transpose(A))
        t.same(multiply(Q, R), A, lambda i, j: sizes[j])
        t.rounded(lambda: factors.solve(t.given_b), t.x)


def check_orthogonalize(t):
    sizes, Q, R = peaks(transpose(t.A)), [], []
    for a in transpose(t.A):
        R.append([sum(map(F.__mul__, q, a)) / sum(x * x for x in q) for q in Q if any(q)])
        basis = [q for q in Q if any(q)]
        Q.append([x - sum(w * q[i] for w, q in zip(R[-1], basis)) for i, x in enumerate(a)])
    if factors := t.attempt(t.matrix.orthogonalize, sum(Q + R, [])):
        Q, R = map(t.numbers, factors)
        lost = TINY * t.floats * 2**t.bits * (largest(Q) + largest(R))
        t.same(multiply(Q, R), t.A, lambda i, j: sizes[j] + lost)
        columns = transpose(Q)
        G, lengths = multiply(columns, Q), peaks(columns)
        lengths = [size + TINY * t.floats * 2**t.bits for size in lengths]
        off = [[g * (i != j) for j, g in enumerate(row)] for i, row in enumerate(G)]
        t.same(off, [[0] * t.n] * t.n, lambda i, j: lengths[i] * lengths[j])
        assert sum(map(any, columns)) == t.rank or largest(t.A) < 2**-900, "the wrong rank"


def check_cholesky(t):
    G = multiply(transpose(t.core), t.core)
    G = [[g + (i == j) for j, g in enumerate(row)] for i, row in enumerate(G)]
    d = [F(2) ** t.rng.randint(-1, 1) * 2 ** t.rng.choice([0, 0, 500]) for _ in G]
    d = [1 / x for x in d] if t.rng.random() < 0.5 else d
    G = t.graded(G, d, d)
    A = Matrix([list(map(float, row)) for row in G], **t.options)
    L, D = map(t.numbers, A.ldl())
    t.product_is(multiply(L, D), transpose(L), G)
    if not t.is_exact:
        L, Lt = map(t.numbers, A.cholesky())
        t.product_is(L, Lt, G)
        x = times(pseudoinverse(G), d)
        reach = max(abs(v) * s for v, s in zip(x, d)) * largest(t.core) ** 2 * t.m
        t.close(lambda: A.cholesky().solve(list(map(float, d))), x, [reach / s for s in d])
    refuses(SingularError, (-A).ldl)


def check_svd(t):
    if t.is_exact:
        return refuses(IrrationalError, t.matrix.svd)
    if factors := t.attempt(t.matrix.svd, t.s):
        U, s, Vt = map(t.numbers, factors)
        assert s == sorted(s, reverse=True) and s[-1] >= 0
        t.close(lambda: factors.s, t.s, [t.s[0]] * len(s))
        t.orthonormal(transpose(U))
        t.orthonormal(Vt)
        t.same(multiply(U, [[v * x for x in r] for v, r in zip(s, Vt)]), t.A, lambda i, j: s[0])
        t.rounded(lambda: factors.solve(t.given_b), t.x)


def check_default(t):
    t.rounded(lambda: lstsq(t.rows, t.given_b, **t.options).x, t.x)
    B = [list(map(float, row)) for row in t.B]
    t.rounded(lambda: sum(lstsq(t.matrix, B).x, []), sum(multiply(t.P, t.B), []))


def check_sparse_rows(t):
    """Copies of the case on the diagonal, shuffled, with an unused column, solve as it does."""
    copies = t.rng.choice([1, 1, 8]) if max(t.m, t.n) <= 6 else 1
    places = t.rng.sample(range(copies * t.n + 1), copies * t.n + 1)
    rows = [
        {places[k * t.n + j]: x for j, x in enumerate(row) if x}
        for k in range(copies)
        for row in t.rows
    ]
    rows[0].setdefault(copies * t.n, 0)
    want = [x for _, x in sorted(zip(places, t.x * copies + [F(0)]))]
    t.rounded(lambda: lstsq(rows, t.given_b * copies, **t.options).x, want)


def check_sparse_square(t):
    if t.m == t.n == t.rank and t.n <= 6 and not t.is_exact:
        copies = 60 // t.n
        zeros = [0] * t.n
        rows = [zeros * k + row + zeros * (copies - k - 1) for k in range(copies) for row in t.rows]
        t.rounded(lambda: Matrix(rows, **t.options).solve(t.given_b * copies), t.x * copies)


def check_residuals(t):
    if result := t.attempt(lambda: lstsq(t.rows, t.given_b, **t.options), t.x):
        assert result.rank == t.rank, "the wrong rank"
        r = [v - w for v, w in zip(t.b, times(t.A, t.numbers(result.x)))]
        t.rounded(lambda: result.residuals, r)
        if not t.floats or sum(v * v for v in r) < HUGE:
            t.rounded(lambda: [result.rss], [sum(v * v for v in r)])


def is_difficult(t, power):
    """Would the condition number of A, suitably rescaled, use up all the digits at this power?"""
    A, P = (transpose(t.A), transpose(t.P)) if t.rank == t.m < t.n else (t.A, t.P)
    return max(s * p for s, p in zip(peaks(transpose(A)), peaks(P))) ** power * t.eps > 1


def check_method(t, method):
    if method == "normal" and t.rank < t.n:
        return refuses(SingularError, lambda: lstsq(t.rows, t.given_b, method, **t.options))
    bounds = t.least_squares_bounds(squared=method == "normal")
    try:
        t.close(lambda: lstsq(t.rows, t.given_b, method, **t.options).x, t.x, bounds)
    except SingularError:
        assert is_difficult(t, 2 if method == "normal" else 1), "a needless SingularError"


def check_normal(t):
    check_method(t, "normal")


def check_qr_method(t):
    check_method(t, "qr")


def check_svd_method(t):
    check_method(t, "svd")


def check_arrival(t, compute, goal, tolerance):
    """Descent may give up on a hard problem. What it does return is right."""
    try:
        x = t.attempt(compute, goal)
    except ConvergenceError:
        return False
    if x is not None:
        sizes = [s for s in peaks(transpose(t.A)) if s]
        scale = max(map(abs, goal)) or max(map(abs, t.b)) / min(sizes, default=1)
        errors = [abs(v - w) for v, w in zip(t.numbers(x), goal)]
        assert max(errors) <= 2 * tolerance * scale + t.floor, "a wrong answer, as converged"
    return True


def check_gd_method(t):
    tolerance = 0 if t.is_exact else F(SLACK, 2 ** (t.bits * 2 // 3))
    if max(t.m, t.n) <= 6 or not t.is_exact:
        done = check_arrival(
            t, lambda: lstsq(t.rows, t.given_b, "gd", **t.options).x, t.x, tolerance
        )
        far_off = largest([t.b]) * t.eps > largest([times(t.A, t.x)])
        assert done or is_difficult(t, 6) or far_off or len(set(t.c)) > 1, (
            "a needless ConvergenceError"
        )


def check_descent(t):
    if t.is_exact and (max(t.m, t.n) > 6 or len(set(t.r + t.c)) > 2):
        return
    method, start = t.rng.choice(["conjugate", "steepest"]), t.rng.choice([0, 0, 1])
    start = [start * t.rng.randint(-3, 3) for _ in range(t.n)]
    goal = [x + s - p for x, s, p in zip(t.x, start, times(t.P, times(t.A, start)))]

    def descend():
        options = {"start": start, "tolerance": 1e-8, "max_iterations": 60, **t.options}
        found = gradient_descent(t.rows, t.given_b, method, **options)
        assert len(found.history) == found.iterations + 1
        t.numbers([loss for loss in found.history if loss != float("inf")])
        return found.x

    if any(goal) or not any(start):
        check_arrival(t, descend, goal, F(1e-8))


def check_rtol(t):
    rtol = F(1, 10**6)
    if t.is_exact or not t.s[0] or any(rtol / 100 < s / t.s[0] < rtol * 100 for s in t.s):
        return
    rank = sum(s > rtol * t.s[0] for s in t.s)
    assert t.matrix.rank(rtol=1e-6) == rank, "the wrong rank"
    if rank == t.rank:
        bound = max(map(abs, t.b)) * t.s[0] / t.s[rank - 1] ** 2
        t.close(lambda: lstsq(t.matrix, t.given_b, rtol=1e-6).x, t.x, [bound] * t.n)


def check_ridge(t):
    root = F(2) ** t.rng.choice([-300, -20, 0, 1, 300])
    if max(t.m, t.n) <= 6 or root == 1:
        taller = t.A + [[root * x for x in row] for row in identity(t.n)]
        want = times(pseudoinverse(taller), t.b)
        t.rounded(lambda: lstsq(t.rows, t.given_b, ridge=root**2, **t.options).x, want)


def check_nonnegative(t):
    """The exact answer meets the conditions for a minimum, and the others are it, rounded."""
    if max(t.m, t.n) > 6 and t.rank < t.n:
        return
    x = lstsq(t.rows, t.given_b, nonnegative=True, exact=True).x
    pull = times(transpose(t.A), [v - w for v, w in zip(t.b, times(t.A, x))])
    assert all(v >= 0 >= g and not v * g for v, g in zip(x, pull)), "not the minimum"
    assert min(t.x) < 0 or x == t.x, "not the shortest"
    t.rounded(lambda: lstsq(t.rows, t.given_b, nonnegative=True, **t.options).x, x)


def check_equations(t):
    """By Lagrange, [AᵀA Cᵀ; C 0] takes (x, λ) to (Aᵀb, d). We want the shortest x."""
    if max(t.m, t.n) > 6:
        return
    C = exact(core(t.rng, "whole", t.rng.randint(1, t.n), t.n))
    d = times(C, [t.rng.randint(-3, 3) for _ in range(t.n)])
    A, b = t.core, [t.rng.randint(-9, 9) for _ in t.core]
    top = [[*g, *c] for g, c in zip(multiply(transpose(A), A), transpose(C))]
    bottom = [[*c, *[0] * len(C)] for c in C]
    want = times(pseudoinverse(top + bottom), times(transpose(A), b) + d)[: t.n]
    options = t.options or {"exact": False}
    t.rounded(lambda: lstsq(A, b, equal=(C, d), **options).x, want)


def check_bounds(t):
    """At a minimum the residual pulls an entry only against a bound that holds it."""
    if max(t.m, t.n) > 6:
        return
    low = [t.rng.choice([None, -1, 0]) for _ in range(t.n)]
    high = [t.rng.choice([None, 0, 2]) for _ in range(t.n)]
    x = lstsq(t.rows, t.given_b, bounds=(low, high), exact=True).x
    pull = times(transpose(t.A), [v - w for v, w in zip(t.b, times(t.A, x))])
    for v, g, least, most in zip(x, pull, low, high):
        assert (least is None or least <= v) and (most is None or v <= most), "out of bounds"
        assert not g or v == (most if g > 0 else least), "not the minimum"
    t.rounded(lambda: lstsq(t.rows, t.given_b, bounds=(low, high), **t.options).x, x)


def check_empty(t):
    m, n = t.rng.choice([(0, 0), (0, t.n), (t.m, 0)])
    A, b = Matrix.zeros(m, n, **t.options), [1] * m
    found = [lstsq(A, b, method).x for method in ("auto", "qr", "svd", "gd")]
    found += [lstsq(A, b, **option).x for option in ({"ridge": 1}, {"nonnegative": True})]
    found += [lstsq(A, b, "qr", ridge=1).x, A.qr().solve(b), A.pinv() @ b, gradient_descent(A, b).x]
    found += [] if t.is_exact else [A.svd().solve(b), lstsq(A, b, rtol=0.1).x]
    assert all(t.numbers(x) == [0] * n for x in found)
    assert t.numbers([lstsq(A, b).rss, *gradient_descent(A, b).history]) == [m, m]
    Q, R = A.orthogonalize()
    assert Q @ R == A == A.rref() and A.null_space() == Matrix.identity(n)


CHECKS = [
    check
    for name, check in list(globals().items())
    if name.startswith("check_") and check.__code__.co_argcount == 1
]


def failure(check, case):
    """What went wrong, or None."""
    signal.alarm(PATIENCE)
    try:
        check(case)
    except Exception as error:
        if isinstance(error, InputError) and "rtol=0" in str(error) and case.may_hold_noise:
            return None
        place = traceback.extract_tb(error.__traceback__)[-1]
        return f"{check.__name__}: {type(error).__name__} in {place.name}: {str(error)[:60]}"
    finally:
        signal.alarm(0)
    return None


def hang(*_):
    raise TimeoutError


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--seconds", type=float, default=60)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--case", type=int, help="run only this case")
    parser.add_argument("--only", default="", help="run only the checks whose names match this")
    options = parser.parse_args()
    signal.signal(signal.SIGALRM, hang)
    checks = [check for check in CHECKS if re.search(options.only, check.__name__)]
    end, cases, failures = time.monotonic() + options.seconds, 0, Counter()
    for k in count() if options.case is None else [options.case]:
        if time.monotonic() > end:
            break
        cases += 1
        case = Case(f"{options.seed}/{k}")
        for check in checks:
            case.rng.seed(f"{case.name} {check.__name__}")
            if problem := failure(check, case):
                failures[problem] += 1
                if failures[problem] <= 3:
                    print(f"{problem} [{case.name}]", flush=True)
    for problem, number in sorted(failures.items()):
        print(f"{number:6} {problem}")
    print(f"{cases} cases of {len(checks)} checks each, {sum(failures.values())} failures")
    return bool(failures)


if __name__ == "__main__":
    sys.exit(main())
