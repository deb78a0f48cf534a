"""Singular values and the 2-norm keep their digits."""

import math
import random
from fractions import Fraction as F

import mpmath
import oracle
import pytest

from pure_lsq import (
    Matrix,
)


def gaussian(seed, m, n):
    rng = random.Random(seed)
    return [[rng.gauss(0, 1) for _ in range(n)] for _ in range(m)]


def worst_relative_error(found, expected):
    return max(abs(oracle.value(a) / oracle.value(b) - 1) for a, b in zip(found, expected))


@pytest.mark.parametrize("options, eps", [({}, 1e-13), ({"digits": 50}, 1e-47)])
def test_small_singular_values_of_a_graded_matrix_keep_their_digits(options, eps):
    rng = random.Random(3)
    rows = [[rng.uniform(-1, 1) * 1e-30**j for j in (2, 0, 4, 1, 3)] for _ in range(7)]
    with mpmath.workdps(400):
        want = [oracle.value(s) for s in mpmath.svd_r(mpmath.matrix(rows), compute_uv=False)]
    for A in (Matrix(rows, **options), Matrix(rows, **options).T):
        assert all(abs(oracle.value(s) / w - 1) < eps for s, w in zip(A.svd().s, want))


def test_condition_numbers():
    assert Matrix(oracle.hilbert(4)).cond(1) == 28375
    with mpmath.workdps(80):
        s = mpmath.svd_r(mpmath.hilbert(20), compute_uv=False)
    assert Matrix(oracle.hilbert(20)).cond() == pytest.approx(float(s[0] / s[19]), rel=1e-13)
    assert Matrix([[1, 2], [2, 4]]).cond() == math.inf


@pytest.mark.parametrize("digits", [120, 320, 700])
@pytest.mark.parametrize("grading", [1, 4, 10**30])
def test_long_singular_values_keep_every_digit(digits, grading):
    rows = [[F(x) / grading**j for j, x in enumerate(row)] for row in gaussian(1, 7, 6)]
    A, peer = Matrix(rows, digits=digits), mpmath.MPContext()
    peer.dps = digits + 200
    expected = peer.svd_r(peer.matrix([list(map(peer.mpf, row)) for row in A]), compute_uv=False)
    U, s, Vt = A.svd()
    assert worst_relative_error(s, expected) < F(1, 10**digits)
    assert oracle.distance((U @ Matrix.diagonal(s) @ Vt).tolist(), A.tolist()) < F(1, 10**digits)


def test_a_long_svd_with_equal_singular_values():
    Q = Matrix(gaussian(2, 6, 6), digits=200).qr().Q
    s = (Q @ Matrix.diagonal([3, 3, 3, 2, 2, 1])).T.svd().s
    assert worst_relative_error(s, [3, 3, 3, 2, 2, 1]) < F(1, 10**200)


@pytest.mark.parametrize("digits", [None, 30, 320])
@pytest.mark.parametrize("shape", [(2, 2), (7, 7), (4, 7), (15, 3)])
@pytest.mark.parametrize("crowding", [None, 0, 1e-14, 1e-7])
def test_the_2_norm_is_the_largest_singular_value(digits, shape, crowding):
    rows, peer = gaussian(8, *shape), mpmath.MPContext()
    if crowding is not None:  # all the singular values lie about this close to 3
        rows = [[3 * (i == j) + crowding * x for j, x in enumerate(r)] for i, r in enumerate(rows)]
    peer.dps = (digits or 16) + 20
    expected = max(peer.svd_r(peer.matrix(rows), compute_uv=False))
    found = Matrix(rows, digits=digits).norm(2)
    assert worst_relative_error([found], [expected]) < F(1, 10 ** (digits or 15))


def test_the_2_norm_with_empty_lines_and_extreme_sizes():
    assert Matrix([[0, 0, 0], [0, 0, 3], [0, 0, 4]]).norm(2) == 5
    assert Matrix([[1e-300, 0], [0, 1e300]]).norm(2) == 1e300
    assert Matrix([[5e-324, 5e-324], [5e-324, 5e-324]]).norm(2) == 1e-323
