import math
import pickle
import random
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal
from fractions import Fraction as F

import mpmath
import oracle
import pytest

from pure_lsq import (
    InputError,
    IrrationalError,
    Matrix,
    RangeError,
    ShapeError,
    SingularError,
    lstsq,
)

every_arithmetic = pytest.mark.parametrize("options", [{}, {"exact": True}, {"digits": 30}])


def test_entries_imply_the_arithmetic():
    assert type(Matrix([[1, "2/4"]])[0, 1]) is float
    assert Matrix([[F(1, 3), 0.5]]).tolist() == [[F(1, 3), F(1, 2)]]
    assert Matrix([[Decimal("1.16")]])[0, 0] == F(29, 25)
    assert Matrix([["1.16", 0.1]], exact=True).tolist() == [[F(29, 25), F(0.1)]]
    assert type(Matrix([[1]], exact=True)[0, 0]) is F
    with mpmath.workdps(60):
        third = mpmath.mpf(1) / 3
    assert oracle.value(Matrix([[third]])[0, 0]) == oracle.value(third)
    assert mpmath.mp.dps == 15


def test_mixing_never_decays_to_float():
    third = Matrix([[F(1, 3)]])
    assert (Matrix([[3.0]]) @ third).exact and (0.5 * third)[0, 0] == F(1, 6)
    assert (third + Matrix([[1]], digits=40)).digits == 40
    assert Matrix([[3.0]]).solve([F(1)]) == [F(1, 3)]
    assert (Matrix([[1]], exact=True) / 3)[0, 0] == F(1, 3)
    assert Matrix(third, exact=False)[0, 0] == 1 / 3


@every_arithmetic
def test_construction_indexing_and_algebra(options):
    A = Matrix((iter(row) for row in [(1, 2, 3), (4, 5, 6)]), **options)
    assert A == Matrix.from_columns([[1, 4], [2, 5], [3, 6]], **options) == A.T.transpose()
    assert (A.shape, A[1, -1], A[0, :], A[:, 1], A[1]) == ((2, 3), 6, [1, 2, 3], [2, 5], [4, 5, 6])
    assert A[:, 1:].tolist() == [[2, 3], [5, 6]]
    assert A.hstack([7, 8]).vstack([0, 0, 0, 9]).tolist() == [
        [1, 2, 3, 7],
        [4, 5, 6, 8],
        [0, 0, 0, 9],
    ]
    assert (A @ [1, 0, 2], [1, 1] @ A) == ([7, 16], [5, 7, 9])
    assert A + A == 2 * A == A * 4 / 2 == A - -A
    assert Matrix.diagonal([1, 1], **options) == Matrix.identity(2, **options)
    assert Matrix.zeros(2, 3, **options) == A - A
    fibonacci = Matrix([[1, 1], [1, 0]], **options)
    assert (fibonacci**10)[0, 1] == 55 and fibonacci**-2 @ fibonacci**2 == fibonacci**0
    assert (A.norm(1), A.norm("inf"), float(A.norm())) == (9, 15, math.sqrt(91))
    assert float(A.norm(2)) == pytest.approx(math.sqrt((91 + math.sqrt(8065)) / 2), rel=1e-15)
    assert pickle.loads(pickle.dumps(A / 3)) == A / 3 and hash(A) == hash(Matrix(A.tolist()))
    assert eval(repr(A)) == A and "<td>6</td>" in A._repr_html_()


def test_a_matrix_is_immutable():
    rows = [[1.0, 2.0]]
    A = Matrix(rows)
    rows[0][0] = A.tolist()[0][0] = A[0, :][0] = 9.0
    assert A[0, 0] == 1
    with pytest.raises(TypeError):
        A[0, 0] = 9


def test_numpy_arrays():
    np = pytest.importorskip("numpy")
    A = Matrix(np.array([[2, 1], [1, 3]]))
    assert A.solve(np.array([3, 5], dtype=np.float32)) == [0.8, 1.4]
    assert np.float64(2) * A == A + A and np.eye(2) @ A == A
    assert Matrix([[np.int64(2**62), np.True_]], exact=True).tolist() == [[2**62, 1]]


@every_arithmetic
@pytest.mark.parametrize("m, n", [(0, 0), (0, 3), (3, 0), (2, 3)])
def test_empty_and_zero_matrices(options, m, n):
    A = Matrix.zeros(m, n, **options)
    assert (A.rank(), A.norm(), A.norm(2), A.rref()) == (0, 0, 0, A)
    assert A.pinv() == Matrix.zeros(n, m) and A.null_space() == Matrix.identity(n)
    (Q, R), (P, L, U) = A.qr(full=True), A.lu()
    assert Q @ R == A == P.T @ L @ U
    for method in ("auto", "qr", "svd", "gd"):
        assert lstsq(A, [1] * m, method).x == [0] * n
    if m == n:
        assert (A.det(), A.inv(), A.solve([])) == (1, A, [])


@pytest.mark.parametrize(
    "rows, error, message",
    [
        ([[1, 2], [3]], ShapeError, "row 1 of the matrix has 1 entries"),
        ([1, 2], ShapeError, "row 0 of the matrix must be a sequence"),
        (["12", "34"], ShapeError, "must be a sequence"),
        ([[1, math.nan]], InputError, "row 0, column 1: nan is not finite"),
        ([[1], [-math.inf]], InputError, "row 1, column 0: -inf is not finite"),
        ([[mpmath.inf]], InputError, "not finite"),
        ([[Decimal("NaN")]], InputError, "not finite"),
        ([[1, 2j]], InputError, "column 1: 2j is complex"),
        ([["6O"]], InputError, "'6O' is not a number"),
        ([["1/0"]], InputError, "'1/0' is not a number"),
        ([[None]], InputError, "None is not a number"),
    ],
)
@every_arithmetic
def test_bad_entries(options, rows, error, message):
    with pytest.raises(error, match=message):
        Matrix(rows, **options)
    with pytest.raises(error):
        lstsq(rows, [1] * len(rows), **options)


def test_mismatched_shapes_are_named():
    A = Matrix.zeros(2, 3)
    for attempt in (lambda: A @ A, lambda: A + A.T, A.inv, A.det, lambda: lstsq(A, [1, 2, 3])):
        with pytest.raises(ShapeError, match="2×3"):
            attempt()


@every_arithmetic
def test_factorizations_solve_again(options):
    A, B = Matrix([[9, 12], [12, 25]], **options), Matrix([[33, 9], [62, 12]], **options)
    for factors in [A.lu(), A.qr(), A.cholesky()] + [A.svd() for _ in range(not A.exact)]:
        assert oracle.distance([factors.solve([33, 62])], [[1, 2]]) < 1e-14
        assert oracle.distance(factors.solve(B), [[1, 1], [2, 0]]) < 1e-14
    assert Matrix([[3, 0], [4, 3]]) == A.cholesky().L
    singular = Matrix([[3, 6], [4, 8]], **options)
    assert singular.qr().solve([15, 20]) == [1, 2]
    with pytest.raises(SingularError, match="infinitely many"):
        singular.lu().solve([15, 20])


def test_irrational_roots_point_to_the_root_free_forms():
    A = Matrix([[2, 1], [1, 2]], exact=True)
    for method, advice in [(A.qr, "orthogonalize"), (A.cholesky, "ldl"), (A.svd, "pinv")]:
        with pytest.raises(IrrationalError, match=f"digits=.*{advice}"):
            method()
    (Q, R), (L, D) = A.orthogonalize(), A.ldl()
    assert Q @ R == A == L @ D @ L.T and (Q.T @ Q)[0, 1] == 0


@every_arithmetic
def test_cholesky_refuses(options):
    with pytest.raises(InputError, match="not symmetric"):
        Matrix([[4, 1], [2, 4]], **options).cholesky()
    for rows in ([[1, 2], [2, 1]], [[0, 1], [1, 0]], [["0.1", "0.3"], ["0.3", "0.9"]]):
        with pytest.raises(SingularError, match="not positive definite"):
            Matrix(rows, **options).cholesky()


@pytest.mark.parametrize("scale", [1e300, 1e-300, 1e307, 2.0**-1060])
def test_extreme_entries(scale):
    A, b = Matrix([[3, 1], [4, 2]]) * scale, [5 * scale, 8 * scale]
    assert A.solve(b) == pytest.approx([1, 2], rel=1e-13)
    for method in ("auto", "normal", "qr", "svd", "gd"):
        assert lstsq(A, b, method).x == pytest.approx([1, 2], rel=1e-10)
    assert A.qr().R[0, 0] == pytest.approx(-5 * scale, rel=1e-15, abs=0)
    assert A.svd().s[0] == pytest.approx(math.sqrt(15 + 221**0.5) * scale, rel=1e-15, abs=1e-323)
    assert A.cond() == pytest.approx((15 + 221**0.5) / 2, rel=1e-13)
    with pytest.raises(RangeError):
        A.det()


def test_overflow_on_the_way_does_not_spoil_an_answer():
    assert Matrix([[1e300, 1e300, 1]]) @ [1e300, -1e300, 7] == [7]
    assert Matrix.diagonal([2.0**900, 2.0**900, 2.0**-900, 2.0**-900]).det() == 1
    assert Matrix.diagonal([1e300, 1e-300]).svd().s == [1e300, 1e-300]
    with pytest.raises(RangeError):
        Matrix([[1e300]]) @ [1e300]
    with pytest.raises(RangeError):
        lstsq([[1e-300]], [1e300])


@pytest.mark.parametrize("method", ["auto", "qr", "svd"])
def test_huge_and_tiny_entries_together(method):
    assert lstsq([[1e300, 0], [0, 1e-300]], [2e300, 1e-300], method).x == pytest.approx([2, 1])


def test_units_never_decide_the_rank():
    assert Matrix([[1, 1e20, 0], [0, 1, 1e20], [0, 0, 1]]).inv()[0, 2] == 1e40
    assert Matrix([[1, 1], [1e-20, 0], [0, 1e-20]]).rank() == 2
    assert Matrix([[1e300, 1e-300], [1e-300, 0]]).rank() == 2
    assert Matrix([[1, 1], [1, 1 + 2e-16]]).rank() == 1 < Matrix([[1, 1], [1, 1 + 1e-14]]).rank()


def test_solve_survives_growth_and_ill_conditioning():
    n, rng = 70, random.Random(0)
    wilkinson = [[1 if j in (i, n - 1) else -(j < i) for j in range(n)] for i in range(n)]
    for rows in (wilkinson, Matrix(oracle.hilbert(10), exact=False).tolist()):
        b = [rng.random() for _ in rows]
        want = [row[-1] for row in oracle.rref([[*r, v] for r, v in zip(rows, b)])[0]]
        assert Matrix(rows).solve(b) == pytest.approx([float(x) for x in want], rel=1e-12)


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


def test_threads_at_different_digits_do_not_disturb_each_other():
    def work(digits):
        A = Matrix([[3, 1], [1, 7]], digits=digits)
        return [(A.svd().s, A.solve([1, 1]), A.norm()) for _ in range(20)]

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(work, [20, 200, 20, 90])) == list(map(work, [20, 200, 20, 90]))
    assert mpmath.mp.dps == 15


def test_factors_of_extreme_matrices_solve_to_full_precision():
    A, b = Matrix([[3, 1], [4, 2]]) * 2.0**-1060, [5 * 2.0**-1060, 8 * 2.0**-1060]
    for x in (A.qr().solve(b), A.svd().solve(b), lstsq(A, b, rtol=1e-6).x):
        assert x == pytest.approx([1, 2], rel=1e-14)
    A, b = Matrix([[1e300, 0], [1e-300, 1e-300]]), [1e300, 0]
    assert A.solve(b) == A.lu().solve(b) == lstsq(A, b, "qr").x == [1, -1]
    assert Matrix([[1.5e308, 1.5e308]] * 2).rank(rtol=1e-9) == 1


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


def test_orthogonal_columns_of_a_matrix_with_graded_rows():
    rows = Matrix.diagonal([1e60, 1e30, 1]) @ [[3, 1, 4], [1, 5, 9], [2, 6, 5]]
    for got, want in zip(rows.orthogonalize(), Matrix(rows, exact=True).orthogonalize()):
        assert got == Matrix(want, exact=False)


def test_an_exact_norm_does_not_vanish():
    with pytest.raises(RangeError):
        Matrix([[F(1, 10**400)] * 2]).norm()


def test_sympy_fractions_stay_exact():
    sympy = pytest.importorskip("sympy")
    assert Matrix(sympy.Matrix([[1, 3]]) / 3).tolist() == [[F(1, 3), 1]]


def test_bad_scalars_and_indices_are_named():
    A = Matrix([[1]])
    with pytest.raises(InputError, match="the scalar: None is not a number"):
        A * None
    with pytest.raises(InputError, match="rtol: 'x' is not a number"):
        A.rank(rtol="x")
    with pytest.raises(IndexError, match="3 indices"):
        A[0, 0, 0]
