"""Every entry point and arithmetic on the gallery, at sizes on both sides of each threshold."""

from fractions import Fraction
from functools import cache

import gallery
import oracle
import pytest
from oracle import distance, largest, transpose, value

from pure_lsq import Matrix, lstsq

# 4 and 14 divide the exact methods, 10 the Gram products, 12 the ordering, 30 the sparse route.
CASES = [(name, n) for name in gallery.FAMILIES for n in (4, 9, 15)]
CASES += [(name, 31) for name in ("kahan", "wilkinson", "lauchli", "condition 1e11")]
every_matrix = pytest.mark.parametrize("name, n", CASES)


def right_side(height):
    return [row[0] for row in gallery.gaussian(height, height, 1)]


def column(rows):
    return [row[0] for row in rows]


@cache
def square(name, n):
    A, b = gallery.FAMILIES[name](n), right_side(n)
    X, det = gallery.solve(A, [[v, *unit] for v, unit in zip(b, oracle.identity(n))])
    return A, b, column(X), [row[1:] for row in X], det


@cache
def tall(name, n):
    """With two more rows, which are thirds of the first and the last."""
    A = gallery.FAMILIES[name](n)
    A += [[float(x // 3 if isinstance(x, int) else x / 3) for x in A[i]] for i in (0, -1)]
    b = right_side(n + 2)
    X = gallery.least_squares(A, [[v, *unit] for v, unit in zip(b, oracle.identity(n + 2))])
    return A, b, column(X), [row[1:] for row in X]


def has_digits(found, expected, digits):
    return all(abs(value(f) - e) <= abs(e) / 10**digits for f, e in zip(found, expected))


@every_matrix
def test_square_systems_in_floats(name, n):
    rows, b, x, inverse, det = square(name, n)
    A, nearest = Matrix(rows), list(map(float, x))
    for solver in (A, A.lu(), A.qr()):
        assert solver.solve(b) == nearest
    assert lstsq(rows, b).x == nearest and A.rank() == n
    for found in (A.inv(), A.pinv()):
        assert distance(found, inverse) <= largest(inverse) / 10**11
    assert has_digits([A.det()], [det], 11)


@every_matrix
def test_square_systems_in_digits_and_fractions(name, n):
    rows, b, x, inverse, det = square(name, n)
    A = Matrix(rows, digits=40)
    assert has_digits(A.solve(b), x, 40) and has_digits([A.det()], [det], 40)
    assert distance(A.inv(), inverse) <= largest(inverse) / 10**40
    A = Matrix(rows, exact=True)
    assert has_digits(A.solve(b), x, 100) and has_digits([A.det()], [det], 100)


@every_matrix
def test_tall_and_wide_least_squares(name, n):
    A, b, x, pinv = tall(name, n)
    assert lstsq(A, b).x == list(map(float, x))
    assert has_digits(lstsq(A, b, digits=40).x, x, 40)
    assert n > 9 or has_digits(lstsq(A, b, exact=True).x, x, 100)
    assert distance(Matrix(A).pinv(), pinv) <= largest(pinv) / 10**15
    shortest = [sum(Fraction(v) * p for v, p in zip(b, row)) for row in transpose(pinv)]
    assert lstsq(transpose(A), b[:n], rtol=0).x == list(map(float, shortest))


@every_matrix
def test_a_repeated_column_shares_its_coefficient(name, n):
    A, b, x, _ = tall(name, n)
    found = lstsq([[*row, 2 * row[1]] for row in A], b)
    assert found.rank == n
    assert found.x == list(map(float, [x[0], x[1] / 5, *x[2:], x[1] * 2 / 5]))


@pytest.mark.parametrize("name", gallery.FAMILIES)
@pytest.mark.parametrize("method", ["normal", "qr", "svd"])
def test_textbook_methods_with_digits_to_spare(name, method):
    A, b, x, _ = tall(name, 9)
    assert distance([lstsq(A, b, method, digits=90).x], [x]) <= largest([x]) / 10**20


@every_matrix
def test_factors_multiply_back(name, n):
    rows = gallery.FAMILIES[name](n)
    A = Matrix(rows)
    (P, L, U), (Q, R), (W, s, Vt) = A.lu(), A.qr(), A.svd()
    for product in (P.T @ L @ U, Q @ R, W @ Matrix.diagonal(s) @ Vt):
        assert (product - A).norm() <= 1e-14 * A.norm()
