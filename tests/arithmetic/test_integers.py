"""Long integers: packed products, and their text."""

import random

import oracle
from hypothesis import given
from hypothesis import strategies as st

from pure_lsq import Matrix
from pure_lsq.arithmetic.packing import gram, product
from pure_lsq.exact import dispatch

N = dispatch.SMALL + 3


def dense(seed, entry, m=N, n=N):
    rng = random.Random(seed)
    return [[entry(rng) for _ in range(n)] for _ in range(m)]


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
