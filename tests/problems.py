"""Random least-squares problems for property tests, and the arithmetics to run them in."""

import random
from contextlib import contextmanager
from itertools import permutations
from math import hypot

import oracle
import pytest
from hypothesis import strategies as st

from pure_lsq import InputError

ARITHMETICS = {"float": ({}, 1e-13), "exact": ({"exact": True}, 0), "mp": ({"digits": 40}, 1e-38)}
every_arithmetic = pytest.mark.parametrize("options, eps", ARITHMETICS.values(), ids=ARITHMETICS)
rounded = pytest.mark.parametrize("options, eps", [ARITHMETICS["float"], ARITHMETICS["mp"]])


@st.composite
def problems(draw, spread=0, square=False):
    """(A, b). Powers of two scale the columns, so a planted rank survives in floats."""
    m = draw(st.integers(1, 7))
    n = m if square else draw(st.integers(1, 7))
    rank = min(m, n) - draw(st.integers(0, min(m, n))) * draw(st.booleans())
    rng = random.Random(draw(st.integers(0, 10**9)))
    scales = [2.0 ** rng.randint(-spread, spread) for _ in range(n)]
    A = [[x * s for x, s in zip(row, scales)] for row in oracle.planted(rng, m, n, rank)]
    return A, [rng.uniform(-5, 5) for _ in range(m)]


@contextmanager
def refused_only_for_noise(A):
    """Floats may refuse A only if one column really is at the rounding level of another."""
    try:
        yield
    except InputError as error:
        assert "rtol=0 keeps it" in str(error) and not A.exact and not A.digits
        lengths = [hypot(*column) for column in A.T if any(column)]
        assert any(1e-18 <= a / b <= 1e-13 for a, b in permutations(lengths, 2))


def assert_rank(A, expected):
    with refused_only_for_noise(A):
        assert A.rank() == expected
