"""The rank, the echelon form and the null space, in any units."""

import random
from fractions import Fraction as F

import oracle
import pytest
from hypothesis import given
from hypothesis import strategies as st
from oracle import distance, exact, largest
from problems import assert_rank, every_arithmetic, problems

from pure_lsq import (
    Matrix,
    SingularError,
    lstsq,
)


def test_units_never_decide_the_rank():
    assert Matrix([[1, 1e20, 0], [0, 1, 1e20], [0, 0, 1]]).inv()[0, 2] == 1e40
    assert Matrix([[1, 1], [1e-20, 0], [0, 1e-20]]).rank() == 2
    assert Matrix([[1e300, 1e-300], [1e-300, 0]]).rank() == 2
    assert Matrix([[1, 1], [1, 1 + 2e-16]]).rank() == 1 < Matrix([[1, 1], [1, 1 + 1e-14]]).rank()


@pytest.mark.parametrize("small", [1e-70, 1e-200])
def test_underflow_is_not_dependence(small):
    rows = [[{i: 1, i + 1: small}.get(j, 0) for j in range(7)] for i in range(5)]
    assert Matrix([*rows, [0, 0, 0, 0, 0, 1, 1], [1, 0, 0, 0, 0, 0, 0]]).rank() == 7


def test_a_small_entry_in_a_huge_row_does_not_lower_the_rank():
    A = Matrix([[-9, 1e-8, 11, 6], [-10, -1, 6, 4], [-2, 17, -2, 8], [-12, 16, 4, 12 + 1e-6]])
    for k in range(0, 100, 7):
        assert (Matrix.diagonal([10.0**k, 1, 3, 7]) @ A).rank() == 4


def test_pivots_do_not_need_the_weights_to_fit_in_floats():
    assert Matrix([[1e-300, 1e300]]).pivot_columns() == [0]


@pytest.mark.parametrize("options", [{}, {"digits": 30}, {"digits": 320}])
def test_spare_digits_do_not_hide_a_dependency_within_rounding(options):
    B = [[F(1, 3), F(1, 7)], [F(2, 11), F(5, 13)], [F(3, 17), F(1, 19)]]
    A = Matrix(oracle.multiply(B, oracle.transpose(B)), **(options or {"exact": False}))
    assert (A.rank(), A.det(), lstsq(A, [1, 2, 3]).rank) == (2, 0, 2)
    assert lstsq(A.hstack(A), [1, 2, 3]).rank == 2
    for refused in (A.inv, A.cholesky):
        with pytest.raises(SingularError, match="rank 2"):
            refused()


def test_rows_outside_the_sample_count_for_the_rank():
    rows = [[1.0, float(i), float(i == 37)] for i in range(200)]
    assert Matrix(rows).rank() == 3
    assert Matrix([[a, b, a / 3 + b / 7] for a, b, _ in rows]).rank() == 2


@every_arithmetic
@given(problem=problems(spread=200))
def test_rank_rref_and_null_space(options, eps, problem):
    A = Matrix(problem[0], **options)
    reduced, pivots, _ = oracle.rref(problem[0])
    assert A.rank(rtol=0) == A.T.rank(rtol=0) == len(A.T.pivot_columns()) == len(pivots)
    assert_rank(A, len(pivots))
    assert_rank(A.T, len(pivots))
    assert A.pivot_columns() == pivots
    for got, want in zip(exact(A.rref()), reduced):
        assert all(abs(g - w) <= eps * abs(w) for g, w in zip(got, want))
    N = A.null_space()
    assert N.shape == (A.shape[1], A.shape[1] - len(pivots))
    for row in exact(A):
        for column in exact(N.T):
            terms = [a * x for a, x in zip(row, column)]
            assert abs(sum(terms)) <= eps * largest([terms])


@given(seed=st.integers(0, 10**6), m=st.integers(2, 12), n=st.integers(2, 12))
def test_rank_sees_through_rounding(seed, m, n):
    rng = random.Random(seed)
    rank = rng.randint(1, min(m, n) - 1)
    left = Matrix([[rng.gauss(0, 1) for _ in range(rank)] for _ in range(m)])
    A = left @ Matrix([[rng.gauss(0, 1) for _ in range(n)] for _ in range(rank)])
    rows, columns = ([10.0 ** rng.uniform(-100, 100) for _ in range(k)] for k in (m, n))
    assert A.rank() == rank
    in_other_units = Matrix.diagonal(rows) @ A @ Matrix.diagonal(columns)
    assert len(in_other_units.pivot_columns()) == rank
    assert_rank(in_other_units, rank)
    b = [rng.gauss(0, 1) for _ in range(m)]
    want = A.pinv(rtol=1e-11) @ b
    for method in ("auto", "qr", "svd", "gd"):
        assert distance([lstsq(A, b, method).x], [want]) <= 1e-8 * largest([want])


@pytest.mark.parametrize("noise", [3e-16, 1e-15, 3e-15])
def test_at_the_edge_of_the_noise_a_wide_matrix_has_as_many_pivots_as_its_rank(noise):
    for seed in range(40):
        rng = random.Random(seed)
        m, n = rng.randint(2, 4), rng.randint(5, 18)
        rows = oracle.planted(rng, m, n, rng.randint(1, m - 1))
        A = Matrix([[x / 7 * (1 + noise * rng.gauss(0, 1)) for x in row] for row in rows])
        N = A.null_space()
        assert A.rank() == len(A.pivot_columns()) == sum(map(any, A.rref())) == n - N.shape[1]
        assert (A @ N).norm() <= 1e-13 * A.norm() * N.norm()


@pytest.mark.parametrize("multiple", [2, 3, 1 / 7])
def test_a_multiple_of_a_barely_independent_column_is_no_pivot(multiple):
    a, near = [0.3, -1.7, 0.9], [0.3 + 2e-9, -1.7 + 1e-9, 0.9 - 3e-9]
    A = Matrix.from_columns([a, near, [multiple * x for x in near], [0.2, 0.6, 1.1], [1.3, 0.1, 0]])
    assert A.pivot_columns() == [0, 1, 3]
    assert A.rref()[:, 2] == [0, pytest.approx(multiple, rel=1e-15), 0]


@pytest.mark.parametrize(
    "rows, exponents",
    [
        ([[25, 71, -34], [-15, 47, -82], [0, -63, 72]], [-386, -968, 71]),
        ([[24, 61, 30, -67], [0, 71, 18, -65]], [142, 777]),
        ([[-12, 24, 8, 0, 56, -56], [0, 15, -10, 15, 35, -40]], [-204, -438]),
        ([[-7, 34, -19, -5, 32], [-51, 42, -15, -9, 0]], [-221, 575]),
    ],
)
def test_rref_is_correctly_rounded_whatever_the_units_of_the_rows(rows, exponents):
    A = Matrix([[x * 2.0**e for x in row] for row, e in zip(rows, exponents)])
    assert A.rref() == Matrix(oracle.rref(rows)[0], exact=False)


def test_an_exact_dependency_is_found_whatever_the_units_of_the_rows():
    rows = [[-14, -63, -56, 42, 0], [14, -8, 2, 0, 12], [19, -21, -5, 6, 18]]
    A = [[x * 2.0**e for x in row] for row, e in zip(rows, [-18, -139, -168])]
    b = [0.3 * 2.0**-18, -1.1 * 2.0**-139, 0.7 * 2.0**-168]
    assert lstsq(A, b).x == list(map(float, oracle.lstsq(A, b)))


def test_rref_settles_a_tie_beside_a_long_fraction():
    rows = [[1, 0, 0, 2**-53], [-1, 1, 0, 1 + 2**-52], [0, 0, 0.7, 0.1]]
    assert Matrix(rows).rref()[:, 3] == [2**-53, 1 + 2**-51, 0.1 / 0.7]


def test_many_digits_decide_a_singular_value_that_floats_cannot():
    A = Matrix([[1, 0, 0], [0, "0.5" + "0" * 30 + "1", 0], [0, 0, "1e-30"]], digits=50)
    assert [A.rank(rtol) for rtol in ("0.6", "0.5", "1e-29", "1e-31")] == [1, 2, 2, 3]
