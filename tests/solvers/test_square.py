"""Square systems that are badly scaled or badly conditioned."""

import random
from fractions import Fraction as F

import oracle
import pytest
from hypothesis import given
from hypothesis import strategies as st
from oracle import distance, largest, value
from problems import assert_rank, every_arithmetic, problems

from pure_lsq import (
    Matrix,
    SingularError,
    lstsq,
)

# mpmath work runs on decimals up to 300 digits, and on mpfs beyond.
both_workspaces = pytest.mark.parametrize("digits", [30, 320])


def gaussian(seed, m, n):
    rng = random.Random(seed)
    return [[rng.gauss(0, 1) for _ in range(n)] for _ in range(m)]


def worst_relative_error(found, expected):
    return max(abs(oracle.value(a) / oracle.value(b) - 1) for a, b in zip(found, expected))


def test_solve_survives_growth_and_ill_conditioning():
    n, rng = 70, random.Random(0)
    wilkinson = [[1 if j in (i, n - 1) else -(j < i) for j in range(n)] for i in range(n)]
    for rows in (wilkinson, Matrix(oracle.hilbert(10), exact=False).tolist()):
        b = [rng.random() for _ in rows]
        want = [row[-1] for row in oracle.rref([[*r, v] for r, v in zip(rows, b)])[0]]
        assert Matrix(rows).solve(b) == pytest.approx([float(x) for x in want], rel=1e-12)


@both_workspaces
def test_badly_scaled_systems(digits):
    rows = [
        [F(x) * F(10) ** (700 * j - 5 * i) for j, x in enumerate(row)]
        for i, row in enumerate(gaussian(3, 5, 5))
    ]
    A = Matrix(rows, digits=digits)
    stored, b, bound = oracle.exact(A.tolist()), [1, 2, 3, 4, 5], F(100, 10**digits)
    for x in (A.solve(b), A.qr().solve(b), lstsq(A, b, "qr").x):
        assert worst_relative_error(x, oracle.lstsq(stored, b)) < bound
    assert worst_relative_error([A.det()], [oracle.rref(stored)[2]]) < bound


@pytest.mark.parametrize(("digits", "n"), [(None, 7), (None, 11), (30, 12), (30, 20), (320, 9)])
def test_difficult_systems_keep_their_digits(digits, n):
    A, b = (
        Matrix(oracle.hilbert(n), exact=False if digits is None else None, digits=digits),
        [1] * n,
    )
    stored, bound = oracle.exact(A.tolist()), F(100, 10 ** (digits or 16))
    inverse = oracle.inverse(stored)
    assert oracle.distance(A.inv().tolist(), inverse) < bound * oracle.largest(inverse)
    x = [list(map(sum, inverse))]
    assert oracle.distance([A.solve(b)], x) < bound * oracle.largest(x)
    assert worst_relative_error([A.det()], [oracle.rref(stored)[2]]) < bound


@pytest.mark.parametrize("digits", [None, 30, 320])
@pytest.mark.parametrize(
    ("rows", "b"),
    [
        ([[1, 0, 0], [3e20, 1e10, 0], [0, 1e20, 1e-20]], [1, 3e20, 0]),
        ([[1, 0, 0], [2, 1e-30, 2], [3e20, 0, 1e-20]], [1, 2, 3e20]),
        ([[3e20, 0], [1e20, 1e-20]], [3e20, 1e20]),
        ([[7e-17, 6e-28, -7e16], [-6e-12, 7e17, -4e-17], [0, 6e-22, -3e6]], [-7e16, 7e17, -3e6]),
        ([[2, 1, 1], [3, 3e20, 3e20], [0, 1e-10, 0]], [1, 2, 3]),
        ([[3e40, 1e19], [1e19, 0.7]], [3e40, 1e19]),
    ],
)
def test_a_column_with_a_tiny_share_of_b_does_not_swamp_the_solution(rows, b, digits):
    A, x = Matrix(rows, digits=digits), [oracle.lstsq(rows, b)]
    solvers = [A, A.lu(), A.qr(), A.svd(), *([A.cholesky()] if A == A.T else [])]
    for solver in solvers:
        assert oracle.distance([solver.solve(b)], x) < oracle.largest(x) / 10 ** (
            (digits or 16) - 4
        )


@pytest.mark.parametrize("digits", [None, 60, 320])
def test_a_triangle_whose_diagonal_hides_its_condition(digits):
    rows = [[1 if i == j else -(j > i) for j in range(50)] for i in range(50)]
    A = Matrix(rows, digits=digits)
    b, x = A @ Matrix([[F(1 + i % 5, 7) for i in range(50)]], exact=False, digits=digits)[0], []
    for entry in reversed(b):
        x.insert(0, value(entry) + sum(x))
    for solver in (A, A.lu(), A.qr()):
        assert oracle.distance([solver.solve(b)], [x]) < F(1000, 10 ** (digits or 16))


def test_a_column_far_smaller_than_the_others():
    A = Matrix([[1, 0], [1, 1e-310]])
    assert [solver.solve([2, 2]) for solver in (A, A.lu(), A.qr(), A.svd())] == [[2, 0]] * 4


@every_arithmetic
@given(problem=problems(spread=100, square=True), seed=st.integers(0, 999))
def test_square_systems_in_any_units(options, eps, problem, seed):
    rng = random.Random(seed)
    units = [2.0 ** rng.randint(-40, 40) for _ in problem[1]]
    rows = [[x * unit for x in row] for row, unit in zip(problem[0], units)]
    b = [x * unit for x, unit in zip(problem[1], units)]
    A, (_, pivots, det) = Matrix(rows, **options), oracle.rref(rows)
    assert len(A.pivot_columns()) == len(pivots)
    assert_rank(A, len(pivots))
    assert abs(value(A.det()) - det) <= 1000 * eps * abs(det)
    if not det:
        with pytest.raises(SingularError, match="lstsq"):
            A.solve(b)
        return
    sizes = [largest([column]) for column in zip(*problem[0])]
    got, want = (
        [[value(v) * size for v, size in zip(x, sizes)]]
        for x in (A.solve(b), oracle.lstsq(rows, b))
    )
    assert distance(got, want) <= 1000 * eps * largest(want)
