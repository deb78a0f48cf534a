"""Hard matrices, and a 250-digit oracle for them that shares no code with the package."""

import decimal
import math
import random
from decimal import Decimal
from fractions import Fraction
from functools import partial

import oracle


def kahan(n, c=0.45):
    s = math.sqrt(1 - c * c)
    return [[s**i * (1 if i == j else -c * (j > i)) for j in range(n)] for i in range(n)]


def hilbert(n):
    """Scaled to whole numbers, so that it stays invertible, up to n = 19."""
    scale = math.lcm(*range(1, 2 * n))
    return [[scale // (i + j + 1) for j in range(n)] for i in range(n)]


def wilkinson(n):
    """Partial pivoting doubles its last column at every step."""
    return [[1 if j in (i, n - 1) else -(j < i) for j in range(n)] for i in range(n)]


def lauchli(n, small=1e-9):
    """Square, by leaving out its last row."""
    return [[1.0] * n] + [[small * (i == j) for j in range(n)] for i in range(n - 1)]


def pascal(n):
    return [[math.comb(i + j, i) for j in range(n)] for i in range(n)]


def vandermonde(n):
    return [[((i + 1) / n) ** j for j in range(n)] for i in range(n)]


def gaussian(seed, m, n):
    rng = random.Random(seed)
    return [[rng.gauss(0, 1) for _ in range(n)] for _ in range(m)]


def graded(n):
    rows = enumerate(gaussian(n, n, n))
    return [[x * 10.0 ** (3 * (7 * i % n) - 2 * j) for j, x in enumerate(row)] for i, row in rows]


def rotated(rows, seed, height=None):
    """Q times the rows, where Q has orthonormal columns, from three random reflections."""
    columns = [[*column, *[0] * ((height or len(rows)) - len(rows))] for column in zip(*rows)]
    for v in gaussian(seed, 3, len(columns[0])):
        weights = [2 * sum(map(math.prod, zip(v, c))) / math.hypot(*v) ** 2 for c in columns]
        columns = [[a - w * b for a, b in zip(c, v)] for c, w in zip(columns, weights)]
    return oracle.transpose(columns)


def planted(condition, n):
    """Its singular values fall evenly, from 1 to 1 / condition."""
    S = [[condition ** (-i / (n - 1)) * (i == j) for j in range(n)] for i in range(n)]
    return rotated(oracle.transpose(rotated(S, n)), n + 1)


FAMILIES = {
    f.__name__: f for f in (kahan, hilbert, wilkinson, lauchli, pascal, vandermonde, graded)
}
FAMILIES |= {f"condition 1e{k}": partial(planted, 10.0**k) for k in (1, 4, 7, 11, 14)}


def solve(A, B):
    """A⁻¹B and det A, by Gauss-Jordan elimination. Dust below 1e-170 of the largest is 0."""
    with decimal.localcontext(decimal.Context(250)):
        rows = [[_decimal(x) for x in (*a, *b)] for a, b in zip(A, B)]
        det, n = Decimal(1), len(A)
        for k in range(n):
            i = max(range(k, n), key=lambda i: abs(rows[i][k]))
            rows[k], rows[i] = rows[i], rows[k]
            det *= rows[k][k] if i == k else -rows[k][k]
            top = [x / rows[k][k] for x in rows[k]]
            rows = [[x - row[k] * y for x, y in zip(row, top)] if row[k] else row for row in rows]
            rows[k] = top
        dust = max(abs(x) for row in rows for x in row[n:]).scaleb(-170)
        return [[Fraction(x * (abs(x) > dust)) for x in row[n:]] for row in rows], Fraction(det)


def least_squares(A, B):
    """A⁺B, for independent columns."""
    with decimal.localcontext(decimal.Context(250)):
        A, B = ([list(map(_decimal, row)) for row in M] for M in (A, B))
        At = oracle.transpose(A)
        return solve(oracle.multiply(At, A), oracle.multiply(At, B))[0]


def _decimal(x):
    return Decimal(x.numerator) / x.denominator if isinstance(x, Fraction) else Decimal(x)
