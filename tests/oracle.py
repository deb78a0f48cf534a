"""Slow, obvious linear algebra on Fractions that shares no code with the package."""

from fractions import Fraction


def value(x):
    if hasattr(x, "_mpf_"):
        sign, mantissa, exponent, _ = x._mpf_
        return (-1) ** sign * int(mantissa) * Fraction(2) ** int(exponent)
    return Fraction(x)


def exact(rows):
    return [[value(x) for x in row] for row in rows]


def transpose(A):
    return [list(column) for column in zip(*A)]


def multiply(A, B):
    return [[sum(a * b for a, b in zip(row, column)) for column in zip(*B)] for row in A]


def identity(n):
    return [[Fraction(i == j) for j in range(n)] for i in range(n)]


def rref(A):
    """The reduced form, its pivot columns, and the determinant if A is square."""
    A, pivots, det = exact(A), [], Fraction(1)
    for j in range(len(A[0])):
        k = len(pivots)
        i = next((i for i in range(k, len(A)) if A[i][j]), None)
        if i is None:
            det = Fraction(0)
            continue
        A[k], A[i] = A[i], A[k]
        det *= A[k][j] if i == k else -A[k][j]
        A[k] = [x / A[k][j] for x in A[k]]
        A = [r if r is A[k] else [x - r[j] * y for x, y in zip(r, A[k])] for r in A]
        pivots.append(j)
    return A, pivots, det


def inverse(A):
    reduced, _, _ = rref([list(row) + unit for row, unit in zip(A, identity(len(A)))])
    return [row[len(A) :] for row in reduced]


def pinv(A):
    A = exact(A)
    reduced, pivots, _ = rref(A)
    if not pivots:
        return [[Fraction(0)] * len(A) for _ in A[0]]
    Ft, Ct = transpose(reduced[: len(pivots)]), [[row[j] for row in A] for j in pivots]
    return multiply(multiply(Ft, inverse(multiply(multiply(Ct, A), Ft))), Ct)


def lstsq(A, b):
    return [x for (x,) in multiply(pinv(A), exact([v] for v in b))]


def largest(A):
    return max((abs(value(x)) for row in A for x in row), default=0)


def distance(A, B):
    A, B = exact(A), exact(B)
    assert [len(row) for row in A] == [len(row) for row in B]
    return largest([[a - b for a, b in zip(*rows)] for rows in zip(A, B)])


def planted(rng, m, n, rank, size=9):
    """An integer matrix of at most this rank."""
    left = [[rng.randint(-size, size) for _ in range(rank)] for _ in range(m)]
    right = [[rng.randint(-size, size) for _ in range(n)] for _ in range(rank)]
    return multiply(left, right) if rank else [[0] * n for _ in range(m)]


def hilbert(n):
    return [[Fraction(1, i + j + 1) for j in range(n)] for i in range(n)]
