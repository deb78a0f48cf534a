"""Matrix cases: the headline table, and every operation on sizes and inputs of many kinds."""

import math
import os
import random
from fractions import Fraction
from operator import mul

os.environ["SYMPY_GROUND_TYPES"] = "python"  # plain Python against plain Python
os.environ["MPMATH_NOGMPY"] = "1"

import flint
import mpmath
import numpy as np
import sympy
from mpmath import fp
from sympy.polys.matrices import DomainMatrix

from pure_lsq import Matrix, gradient_descent, lstsq
from pure_lsq.arithmetic.vectors import dot
from tests import oracle

from .timing import Case


def gauss():
    return random.gauss(0, 1)


def small():
    return random.randint(-99, 99)


def draw(entry, *shapes):
    """A maker of random matrices, for (m, n), and vectors, for n."""

    def one(shape):
        if isinstance(shape, int):
            return [entry() for _ in range(shape)]
        return [one(shape[1]) for _ in range(shape[0])]

    return lambda: list(map(one, shapes))


def planted(m, n, rank):
    return lambda: [oracle.planted(random, m, n, rank), [small() for _ in range(m)]]


def floor(multiply_adds, length):
    u, v = draw(gauss, length, length)()
    return lambda *_: [dot(u, v) for _ in range(int(multiply_adds / length))]


def exact(rows):
    return Matrix(rows, exact=True)


def domain(rows):
    rows = rows if isinstance(rows[0], list) else [[x] for x in rows]
    shape = len(rows), len(rows[0])
    if isinstance(rows[0][0], int):
        return DomainMatrix([[sympy.ZZ(x) for x in row] for row in rows], shape, sympy.ZZ)
    entries = [[sympy.QQ(x.numerator, x.denominator) for x in row] for row in rows]
    return DomainMatrix(entries, shape, sympy.QQ)


def divided(numerators, denominator):
    return lambda: [[sympy.QQ(x) / denominator for x in row] for row in numerators.to_list()]


def domain_solve(A, b):
    A, b = domain(A).unify(domain(b))
    return divided(*A.solve_den(b)) if A.domain.is_ZZ else A.lu_solve(b)


def domain_lstsq(A, b):
    A, b = domain(A).unify(domain(b))
    return divided(*(A.transpose() * A).solve_den(A.transpose() * b))


def rounded_cases(label, digits, n, tall, thin):
    """Every operation in floats (no digits) or in mpmath, by name."""
    peer = mpmath.MPContext() if digits else fp
    if digits:
        peer.dps = digits
    M, name = peer.matrix, "mpmath `mp`" if digits else "mpmath `fp`"
    entry = (lambda: peer.mpf(gauss()) * peer.pi) if digits else gauss
    tolerance = 10.0 ** (8 - min(digits or 16, 300))

    def ours(rows):
        return Matrix(rows, digits=digits)

    def case(title, shapes, mine, theirs, work=None, compiled=None):
        make = shapes if callable(shapes) else draw(entry, *shapes)
        extra = (work and floor(*work), compiled) if not digits else ()
        return Case(
            f"{label} {title}", make, mine, name if theirs else "", theirs, tolerance, *extra
        )

    def definite():
        A = Matrix(draw(gauss, (n, n))()[0])
        return [ours(A.T @ A + Matrix.identity(n)).tolist()]

    def difficult():
        A, b = draw(entry, (n, n), n)()
        return [[*A[1:], [sum(column[1:]) + column[0] / 10**5 for column in zip(*A)]], b]

    def graded():
        A, b = draw(entry, (n, n), n)()
        scales = [10 ** random.randint(0, 8) for _ in A]
        return [[[x * s for x in row] for row, s in zip(A, scales)], list(map(mul, b, scales))]

    def in_mixed_units():
        A, b = draw(entry, (n, n), n)()
        scales = [10 ** random.randint(0, 8) for _ in A]
        return [[list(map(mul, row, scales)) for row in A], b]

    def volume(U):
        return lambda: abs(math.prod(U[i, i] for i in range(n)))

    def diagonal(R):
        return [abs(R[i, i]) for i in range(thin[1])]

    def values(A):
        return peer.svd_r(M(A), compute_uv=False)

    def count_values(A):
        return sum(s > 1e-8 for s in values(A))

    def spread(A):
        return max(s := values(A)) / min(s)

    def by_svd(A):
        U, s, Vt = peer.svd_r(M(A))
        return Vt.T * peer.diag([1 / value for value in s]) * U.T

    def svd_solve(A, b):
        U, s, Vt = peer.svd_r(M(A))
        return Vt.T * M([along / value for along, value in zip(U.T * M(b), s)])

    def least_squares(method):
        return lambda A, b: lstsq(A, b, method, digits=digits).x

    def solve(A, b):
        return ours(A).solve(b)

    def lu_solve(A, b):
        return peer.lu_solve(M(A), M(b))

    def qr_solve(A, b):
        return peer.qr_solve(M(A), M(b))[0]

    def shortest(A, b):
        return M(A).T * peer.lu_solve(M(A) * M(A).T, M(b))

    square, (m, k), la = (n, n), tall, np.linalg
    size, tall_size, thin_size = (f"{a}×{b}" for a, b in (square, tall, thin))
    cases = {
        "product": case(
            f"product {size}",
            [square, square],
            lambda A, B: (ours(A) @ ours(B)).tolist(),
            lambda A, B: M(A) * M(B),
            (n**3, n),
            lambda A, B: np.array(A) @ np.array(B),
        ),
        "solve": case(
            f"solve {size}",
            [square, n],
            solve,
            lu_solve,
            (n**3 / 3, max(1, n // 3)),
            la.solve,
        ),
        "lstsq": case(
            f"lstsq {tall_size}",
            [tall, m],
            least_squares("auto"),
            qr_solve,
            (m * k * (k + 3) / 2, m),
            lambda A, b: la.lstsq(A, b, rcond=None),
        ),
        "svd": case(
            f"SVD {thin_size}",
            [thin],
            lambda A: ours(A).svd().s,
            lambda A: peer.svd_r(M(A))[1],
            (3 * thin[0] * thin[1] ** 2 + 12 * thin[1] ** 3, thin[1]),
            lambda A: la.svd(A, full_matrices=False),
        ),
        "sum": case(
            f"sum {size}",
            [square, square],
            lambda A, B: ours(A) + ours(B),
            lambda A, B: M(A) + M(B),
        ),
        "multiple": case(f"multiple {size}", [square], lambda A: 3 * ours(A), lambda A: 3 * M(A)),
        "transpose": case(f"transpose {size}", [square], lambda A: ours(A).T, lambda A: M(A).T),
        "apply": case(
            f"product {size} by a vector",
            [square, n],
            lambda A, x: ours(A) @ x,
            lambda A, x: M(A) * M(x),
        ),
        "lu": case(  # the two choose other pivots, so only their products compare
            f"LU {size}",
            [square],
            lambda A: volume(ours(A).lu().U),
            lambda A: volume(peer.lu(M(A))[2]),
        ),
        "difficult": case(f"solve {size}, condition 1e6", difficult, solve, lu_solve)._replace(
            tolerance=tolerance**0.6
        ),
        "graded": case(f"solve {size}, graded rows", graded, solve, lu_solve),
        "units": case(f"solve {size}, graded columns", in_mixed_units, solve, lu_solve),
        "norm": case(
            f"norm {size}", [square], lambda A: ours(A).norm(), lambda A: peer.mnorm(M(A), "f")
        ),
        "power": case(f"fifth power {size}", [square], lambda A: ours(A) ** 5, lambda A: M(A) ** 5),
        "det": case(f"det {size}", [square], lambda A: ours(A).det(), lambda A: peer.det(M(A))),
        "inv": case(
            f"inverse {size}", [square], lambda A: ours(A).inv(), lambda A: peer.inverse(M(A))
        ),
        "cond": case(
            f"cond {size}", [square], lambda A: ours(A).cond(1), lambda A: peer.cond(M(A))
        ),
        "2-norm": case(
            f"2-norm {thin_size}", [thin], lambda A: ours(A).norm(2), lambda A: max(values(A))
        ),
        "2-cond": case(f"cond {size}, 2-norm", [square], lambda A: ours(A).cond(), spread),
        "cut-off": case(
            f"rank {thin_size}, `rtol`", [thin], lambda A: ours(A).rank(1e-8), count_values
        ),
        "cholesky": case(
            f"Cholesky {size}",
            definite,
            lambda A: ours(A).cholesky().L,
            lambda A: peer.cholesky(M(A)),
        ),
        "qr": case(
            f"QR {thin_size}",
            [thin],
            lambda A: diagonal(ours(A).qr().R),
            lambda A: diagonal(peer.qr(M(A), mode="skinny")[1]),
        ),
        "pinv": case(f"pinv {thin_size}", [thin], lambda A: ours(A).pinv(), by_svd),
        "rank": case(
            f"rank {thin_size}, deficient",
            lambda: planted(*thin, thin[1] * 2 // 3)()[:1],
            lambda A: ours(A).rank(),
            count_values,
        ),
        "wide": case(f"lstsq {k}×{m}", [(k, m), k], least_squares("auto"), shortest),
        "many": case(
            f"solve {size}, {n} right-hand sides",
            [square, square],
            lambda A, B: ours(A).solve(B),
            lambda A, B: peer.inverse(M(A)) * M(B),
        ),
    }
    if not digits:  # `fp` has no QR of its own
        cases["qr"] = cases["qr"]._replace(peer_name="", peer=None)
    # Each textbook method meets the peer's version of the same method. mpmath has no descent.
    for method, theirs in [
        ("normal", lu_solve),  # it forms AᵀA for a tall A
        ("qr", qr_solve),
        ("svd", svd_solve),
        ("gd", None),
    ]:
        textbook = case(f'lstsq {tall_size}, "{method}"', [tall, m], least_squares(method), theirs)
        cases[f"by {method}"] = textbook._replace(tolerance=tolerance**0.6)
    return cases


def exact_cases(label, entry, n, tall):
    """Every operation in fractions, by name."""

    def case(title, shapes, mine, theirs, compiled=None):
        peer = "sympy `DomainMatrix`"
        return Case(
            f"exact {title}{label}", draw(entry, *shapes), mine, peer, theirs, 0, None, compiled
        )

    def inverse(A):
        return divided(*domain(A).inv_den()) if domain(A).domain.is_ZZ else domain(A).inv()

    def null_space(A):
        N = A.nullspace()
        return lambda: [
            [x / next(filter(None, row[::-1])) for x in row] for row in N.to_field().to_list()
        ]

    Z, square, size = flint.fmpz_mat, (n, n), f"{n}×{n}"
    return {
        "product": case(
            f"product {size}",
            [square, square],
            lambda A, B: exact(A) @ exact(B),
            lambda A, B: domain(A) * domain(B),
            lambda A, B: Z(A) * Z(B),
        ),
        "listed": case(
            f"product {size}, then `tolist()`",
            [square, square],
            lambda A, B: (exact(A) @ exact(B)).tolist(),
            lambda A, B: (domain(A) * domain(B)).to_list(),
        ),
        "solve": case(
            f"solve {size}",
            [square, n],
            lambda A, b: exact(A).solve(b),
            domain_solve,
            lambda A, b: Z(A).solve(Z(n, 1, b)),
        ),
        "det": case(
            f"det {size}",
            [square],
            lambda A: exact(A).det(),
            lambda A: domain(A).det(),
            lambda A: Z(A).det(),
        ),
        "rank": case(
            f"rank {size}",
            [square],
            lambda A: exact(A).rank(),
            lambda A: domain(A).rank(),
            lambda A: Z(A).rank(),
        ),
        "inv": case(
            f"inverse {size}", [square], lambda A: exact(A).inv(), inverse, lambda A: Z(A).inv()
        ),
        "lstsq": case(
            "lstsq {}×{}".format(*tall),
            [tall, tall[0]],
            lambda A, b: lstsq(A, b, exact=True).x,
            domain_lstsq,
            lambda A, b: (Z(A).transpose() * Z(A)).solve(Z(A).transpose() * Z(len(b), 1, b)),
        ),
        "rref": case(
            f"rref {n}×{2 * n}",
            [(n, 2 * n)],
            lambda A: exact(A).rref(),
            lambda A: domain(A).rref()[0],
        ),
        "sum": case(
            f"sum {size}",
            [square, square],
            lambda A, B: exact(A) + exact(B),
            lambda A, B: domain(A) + domain(B),
        ),
        "power": case(
            f"fifth power {size}", [square], lambda A: exact(A) ** 5, lambda A: domain(A) ** 5
        ),
        "null": case(
            f"null space {n}×{n + 2}",
            [(n, n + 2)],
            lambda A: exact(A).null_space().T,
            lambda A: null_space(domain(A)),
        ),
        "lu": case(
            f"LU {size}",
            [square],
            lambda A: exact(A).lu().U,
            lambda A: domain(A).to_field().lu()[1],
        ),
    }


def exact_pinv(m, n, rank):
    return Case(
        f"exact pinv {m}×{n}, rank {rank}",
        planted(m, n, rank),
        lambda A, _: exact(A).pinv(),
        "sympy `Matrix.pinv`",
        lambda A, _: sympy.Matrix(A).pinv(),
        0,
    )


def conditioned(condition, n=100):
    """A system whose singular values fall evenly, from 1 to 1 / condition."""
    U, V = (Matrix(rows).qr().Q for rows in draw(gauss, (n, n), (n, n))())
    A = (U @ Matrix.diagonal([condition ** (-k / (n - 1)) for k in range(n)]) @ V).tolist()

    def make():
        return [random.sample(A, n), *draw(gauss, n)()]

    name = f"float solve {n}×{n}, condition 1e{math.log10(condition):.0f}"
    return Case(name, make, lambda A, b: Matrix(A).solve(b))


def eigenvalues(n):
    def make():
        (A,) = draw(gauss, (n, n))()
        return [(Matrix(A) + Matrix(A).T).tolist()]

    return Case(
        f"float eigh {n}×{n}",
        make,
        lambda A: Matrix(A).eigh().w,
        "mpmath `fp`",
        lambda A: fp.eigsy(fp.matrix(A))[0],
        compiled=np.linalg.eigh,
    )


def nonnegative(m, n, rank):
    name = f"float non-negative {m}×{n}, rank {rank}"
    return Case(name, planted(m, n, rank), lambda A, b: lstsq(A, b, nonnegative=True))


def headline():
    floats = rounded_cases("float", None, 100, (500, 20), (60, 40))
    fifty = rounded_cases("50 digits,", 50, 40, (200, 10), (30, 20))
    large, smaller = (exact_cases("", small, n, (500, 20)) for n in (200, 100))
    four = ("product", "solve", "lstsq", "svd")
    yield from (floats[key] for key in four)
    yield from (conditioned(10), conditioned(1e11), eigenvalues(40))
    yield from (large[key] for key in ("product", "listed", "solve", "det", "rank"))
    yield from (smaller["inv"], smaller["lstsq"], exact_pinv(60, 40, 25))
    yield from (fifty[key] for key in four)


def width():
    def fraction():
        return Fraction(small(), random.randint(1, 30))

    def long():
        return random.randint(-(10**20), 10**20)

    for n, tall, thin in [
        (3, (6, 2), (4, 3)),
        (15, (50, 5), (15, 10)),
        (150, (5000, 10), (150, 50)),
    ]:
        cases = rounded_cases("float", None, n, tall, thin).values()
        yield from (case._replace(floor=None, compiled=None) for case in cases)
    yield from rounded_cases("50 digits,", 50, 3, (6, 2), (4, 3)).values()
    yield from rounded_cases("50 digits,", 50, 30, (100, 8), (30, 15)).values()
    yield from rounded_cases("500 digits,", 500, 15, (50, 5), (15, 10)).values()
    for label, entry, n, tall in [
        ("", small, 3, (6, 2)),
        ("", small, 12, (50, 5)),
        ("", small, 60, (5000, 10)),
        (", 20 digits", long, 30, (200, 15)),
        (", mixed denominators", fraction, 30, (200, 15)),
    ]:
        yield from (c._replace(compiled=None) for c in exact_cases(label, entry, n, tall).values())
    hilbert = exact_cases(", Hilbert", small, 60, (1, 1))
    for key, count in (("solve", 2), ("det", 1), ("inv", 1)):
        data = [oracle.hilbert(60), [Fraction(1)] * 60][:count]
        yield hilbert[key]._replace(make=data.copy, compiled=None)
    deficient = exact_cases(", rank 30", small, 60, (1, 1))["rank"]
    yield deficient._replace(make=lambda: planted(60, 60, 30)()[:1], compiled=None)
    yield from (exact_pinv(4, 3, 2), exact_pinv(15, 10, 6))
    yield from (nonnegative(20, 80, 20), nonnegative(30, 30, 15))
    for m, n in ((20, 6), (200, 60)):
        yield Case(f"float lstsq {m}×{n}, rank {n // 2}", planted(m, n, n // 2), lstsq)
        yield Case(f"float descent {m}×{n}, rank {n // 2}", planted(m, n, n // 2), gradient_descent)
        yield Case(
            f"float null space {n}×{m}", draw(gauss, (n, m)), lambda A: Matrix(A).null_space()
        )
        problem = draw(gauss, (m, n), m)
        yield Case(f"float ridge {m}×{n}", problem, lambda A, b: lstsq(A, b, ridge=1))
        yield Case(
            f"float non-negative {m}×{n}", problem, lambda A, b: lstsq(A, b, nonnegative=True)
        )
        tall = draw(gauss, (m, n))
        yield Case(f"float orthogonalize {m}×{n}", tall, lambda A: Matrix(A).orthogonalize())
        yield Case(f"float lstsq {m}×{n}, `rtol`", problem, lambda A, b: lstsq(A, b, rtol=1e-9))
