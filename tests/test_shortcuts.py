"""The routes that exist for speed give the answers of the long way round, even at their edges."""

import decimal
import pickle
import random
from fractions import Fraction as F
from math import factorial, prod

import mpmath
import oracle
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pure_lsq import Matrix, RangeError, SingularError, fit, lstsq
from pure_lsq.exact.reconstruction import as_fractions

# mpmath work runs on decimals up to 300 digits, and on mpfs beyond.
both_workspaces = pytest.mark.parametrize("digits", [30, 320])


def gaussian(seed, m, n):
    rng = random.Random(seed)
    return [[rng.gauss(0, 1) for _ in range(n)] for _ in range(m)]


def worst_relative_error(found, expected):
    return max(abs(oracle.value(a) / oracle.value(b) - 1) for a, b in zip(found, expected))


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


@pytest.mark.parametrize("options", [{}, {"digits": 30}, {"digits": 320}])
def test_spare_digits_do_not_hide_a_dependency_within_rounding(options):
    B = [[F(1, 3), F(1, 7)], [F(2, 11), F(5, 13)], [F(3, 17), F(1, 19)]]
    A = Matrix(oracle.multiply(B, oracle.transpose(B)), **(options or {"exact": False}))
    assert (A.rank(), A.det(), lstsq(A, [1, 2, 3]).rank) == (2, 0, 2)
    assert lstsq(A.hstack(A), [1, 2, 3]).rank == 2
    for refused in (A.inv, A.cholesky):
        with pytest.raises(SingularError, match="rank 2"):
            refused()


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
    for value in reversed(b):
        x.insert(0, oracle.value(value) + sum(x))
    for solver in (A, A.lu(), A.qr()):
        assert oracle.distance([solver.solve(b)], [x]) < F(1000, 10 ** (digits or 16))


def test_a_column_too_small_for_a_trial():
    A = Matrix([[1, 0], [1, 1e-310]])
    assert [solver.solve([2, 2]) for solver in (A, A.lu(), A.qr(), A.svd())] == [[2, 0]] * 4


@pytest.mark.parametrize("scale", [1e-50, 1e50])
def test_a_difficult_determinant_beyond_the_range_of_floats(scale):
    with pytest.raises(RangeError):
        (Matrix(oracle.hilbert(10), exact=False) * scale).det()


@pytest.mark.parametrize("n", [1, 3, 6, 16])
def test_more_right_hand_sides_than_an_inverse_has(n):
    A, B = (oracle.exact(gaussian(7, n, width)) for width in (n, 2 * n + 1))
    assert oracle.multiply(A, Matrix(A).solve(B).tolist()) == B
    with pytest.raises(SingularError):
        Matrix([*A[1:], [0] * n], exact=True).solve(B)


def test_rows_outside_the_sample_count_for_the_rank():
    rows = [[1.0, float(i), float(i == 37)] for i in range(200)]
    assert Matrix(rows).rank() == 3
    assert Matrix([[a, b, a / 3 + b / 7] for a, b, _ in rows]).rank() == 2


def results(A):
    definite = A.T @ A
    methods = [lstsq(A, [1, 2, 3, 4], method).x for method in ("normal", "qr", "svd", "gd")]
    factors = [*A.qr(), *A.svd(), *definite.cholesky(), A.qr().solve([1, 2, 3, 4])]
    return [*methods, *factors, A.pinv(), A.cond(), definite.inv(), definite.det()]


def test_the_callers_decimal_settings_change_nothing():
    expected = results(Matrix(gaussian(4, 4, 3), digits=30))
    traps = [decimal.Inexact, decimal.Rounded, decimal.FloatOperation]
    with decimal.localcontext(decimal.Context(2, decimal.ROUND_UP, traps=traps)) as context:
        assert results(Matrix(gaussian(4, 4, 3), digits=30)) == expected
        assert decimal.getcontext() is context and context.prec == 2


@both_workspaces
def test_factors_survive_pickling(digits):
    A = Matrix(gaussian(5, 3, 3), digits=digits)
    A.det()
    assert pickle.loads(pickle.dumps(A.qr())).solve([1, 2, 3]) == A.qr().solve([1, 2, 3])


@pytest.mark.parametrize("kind", [F, mpmath.mpf])
def test_columns_of_other_number_types(kind):
    x, y = gaussian(6, 2, 9)
    coef = fit("y ~ x", {"x": list(map(kind, x)), "y": list(map(kind, y))}, exact=True).coef
    assert list(coef.values()) == oracle.lstsq(oracle.exact([[1, v] for v in x]), list(map(F, y)))
