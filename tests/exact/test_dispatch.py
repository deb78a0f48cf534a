"""The integer algorithms at sizes where they go modular, and with unlucky primes."""

import random
from fractions import Fraction as F
from itertools import islice
from math import factorial, prod

import oracle
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pure_lsq import Matrix, SingularError, lstsq
from pure_lsq.exact import dispatch, modular
from pure_lsq.exact.reconstruction import as_fractions

N = dispatch.SMALL + 3
UNLUCKY = list(islice(modular.primes(N), 3))


def dense(seed, entry, m=N, n=N):
    rng = random.Random(seed)
    return [[entry(rng) for _ in range(n)] for _ in range(m)]


def with_determinant(factor):
    """A dense matrix whose determinant is `factor`."""
    L = [[x if j < i else int(i == j) for j, x in enumerate(r)] for i, r in enumerate(SMALL_INTS)]
    U = oracle.transpose(L)
    U[5][5] = factor
    return oracle.multiply(L, U)


SMALL_INTS = dense(1, lambda rng: rng.randint(-9, 9))
CASES = {
    "small": SMALL_INTS,
    "twenty digits": dense(2, lambda rng: rng.randint(-(10**20), 10**20)),
    "fractions": dense(3, lambda rng: F(rng.randint(-9, 9), rng.randint(1, 30))),
    "sparse": dense(4, lambda rng: rng.choice([0, 0, 0, 1, -2])),
    "hilbert": oracle.hilbert(N),
    "unimodular": with_determinant(-1),
    "one unlucky prime": with_determinant(UNLUCKY[0]),
    "three unlucky primes": with_determinant(UNLUCKY[0] * UNLUCKY[1] * UNLUCKY[2]),
    "all entries unlucky": [[x * UNLUCKY[0] for x in row] for row in SMALL_INTS],
    "singular": oracle.planted(random.Random(5), N, N, N - 4),
    "zero": [[0] * N] * N,
}


def gaussian(seed, m, n):
    rng = random.Random(seed)
    return [[rng.gauss(0, 1) for _ in range(n)] for _ in range(m)]


@pytest.mark.parametrize("rows", CASES.values(), ids=CASES)
def test_square(rows):
    A, (reduced, pivots, det) = Matrix(rows, exact=True), oracle.rref(rows)
    assert (A.det(), A.rank(), A.rref().tolist()) == (det, len(pivots), reduced)
    b = [F(i * i - 7, i + 1) for i in range(N)]
    if det:
        assert A.inv().tolist() == oracle.inverse(rows)
        assert A @ A.solve(b) == b == A @ A.lu().solve(b)
    else:
        with pytest.raises(SingularError):
            A.solve(b)
        assert lstsq(A, b).x == oracle.lstsq(rows, b)


def test_a_prime_that_moves_a_pivot_is_caught():
    rows = dense(6, lambda rng: rng.randint(-9, 9), N, N + 2)
    for row in rows:
        row[1] = row[0] + UNLUCKY[0] * row[1]
    assert Matrix(rows, exact=True).rref().tolist() == oracle.rref(rows)[0]


def test_a_prime_that_hides_a_row_is_caught():
    rows = oracle.planted(random.Random(7), N + 3, N, 6)
    rows[-1][-1] += UNLUCKY[0]
    assert Matrix(rows, exact=True).rank() == 7


def test_an_unlucky_prime_does_not_change_least_squares():
    rows = CASES["one unlucky prime"] + [[0] * N]
    assert lstsq(rows, range(N + 1), exact=True).x == oracle.lstsq(rows, range(N + 1))


@pytest.mark.parametrize("sign", [1, -1])
def test_a_determinant_far_below_hadamards_bound(sign):
    def c(n):
        return prod(map(factorial, range(n)))

    rows = oracle.hilbert(52)
    rows[0] = [sign * x for x in rows[0]]
    assert Matrix(rows).det() == sign * F(c(52) ** 4, c(104))  # Hilbert's own formula


def test_a_large_determinant_with_a_small_denominator():
    rows = [[random.Random(i * 15 + j).randint(-9, 9) for j in range(15)] for i in range(15)]
    scale = 3**200
    expected = oracle.rref(rows)[2] * scale**15
    assert Matrix([[x * scale for x in row] for row in rows], exact=True).det() == expected


@given(seed=st.integers(0, 999), top=st.integers(0, 1500), bottom=st.integers(1, 1500))
def test_fractions_come_back_from_their_residues(seed, top, bottom):
    rng, modulus = random.Random(seed), (2**127 - 1) ** 24
    x = F(rng.getrandbits(top + 1) - 2**top, rng.getrandbits(bottom) + 1)
    (numerator,), denominator = as_fractions(
        [x.numerator * pow(x.denominator, -1, modulus) % modulus], modulus, 1
    )
    assert F(numerator, denominator) == x


@pytest.mark.parametrize("n", [1, 3, 6, 16])
def test_more_right_hand_sides_than_an_inverse_has(n):
    A, B = (oracle.exact(gaussian(7, n, width)) for width in (n, 2 * n + 1))
    assert oracle.multiply(A, Matrix(A).solve(B).tolist()) == B
    with pytest.raises(SingularError):
        Matrix([*A[1:], [0] * n], exact=True).solve(B)
