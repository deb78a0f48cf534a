"""The integer algorithms at sizes where they go modular, and with unlucky primes."""

import random
from fractions import Fraction
from itertools import islice

import oracle
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pure_lsq import Matrix, SingularError, lstsq
from pure_lsq.arithmetic.packing import gram, product
from pure_lsq.exact import dispatch as integer
from pure_lsq.exact import modular

N = integer.SMALL + 3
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
    "fractions": dense(3, lambda rng: Fraction(rng.randint(-9, 9), rng.randint(1, 30))),
    "sparse": dense(4, lambda rng: rng.choice([0, 0, 0, 1, -2])),
    "hilbert": oracle.hilbert(N),
    "unimodular": with_determinant(-1),
    "one unlucky prime": with_determinant(UNLUCKY[0]),
    "three unlucky primes": with_determinant(UNLUCKY[0] * UNLUCKY[1] * UNLUCKY[2]),
    "all entries unlucky": [[x * UNLUCKY[0] for x in row] for row in SMALL_INTS],
    "singular": oracle.planted(random.Random(5), N, N, N - 4),
    "zero": [[0] * N] * N,
}


@pytest.mark.parametrize("rows", CASES.values(), ids=CASES)
def test_square(rows):
    A, (reduced, pivots, det) = Matrix(rows, exact=True), oracle.rref(rows)
    assert (A.det(), A.rank(), A.rref().tolist()) == (det, len(pivots), reduced)
    b = [Fraction(i * i - 7, i + 1) for i in range(N)]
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


@given(seed=st.integers(0, 999), bits=st.integers(0, 230) | st.just(700), size=st.integers(1, 12))
def test_packed_products_at_the_edge_of_each_width(seed, bits, size):
    def extreme(rng):
        return rng.choice([0, 1 - 2**bits, 2**bits - 1, rng.getrandbits(bits + 1)])

    A, B = dense(seed, extreme, 6, size), dense(seed + 1, extreme, size, 7)
    assert product(A, B) == oracle.multiply(A, B)
    columns = dense(seed, extreme, 3 * size, 40)
    assert gram(columns) == oracle.multiply(columns, oracle.transpose(columns))


def test_results_past_4300_digits_print():
    A = Matrix([[10**3000, 1], [0, 10**3000]], exact=True)
    assert str(A.det()) == "1" + "0" * 6000
    assert "0" * 6000 in str(A.inv()) and "0" * 6000 in repr(A @ A)
    assert Matrix([["7" * 5000]], exact=True)[0, 0] == (10**5000 - 1) // 9 * 7
