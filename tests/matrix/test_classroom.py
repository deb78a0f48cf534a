"""What a class does with a matrix: few digits, no pivoting, indices and subspaces."""

import copy
import math
import pickle
from fractions import Fraction as F

import gallery
import oracle
import pytest

from pure_lsq import InputError, Matrix, SingularError, lstsq

every_arithmetic = pytest.mark.parametrize("options", [{}, {"exact": True}, {"digits": 30}])


def shown(matrix):
    return [[str(x) for x in row] for row in matrix]


def test_four_digits_are_four_decimal_digits():
    A = Matrix([["1.00049", "2/3"]], digits=4)
    assert shown(A) == [["1.0", "0.6667"]] and Matrix(A, exact=True).tolist() == [[1, F("0.6667")]]
    assert shown(Matrix([["1.001"]], digits=4) * "1.5") == [["1.502"]]  # 1.5015, to even
    assert Matrix([["0.1", "0.3"]], digits=4) @ [3, -1] == [0]
    assert shown([lstsq([[3]], [1], digits=4).x]) == [["0.3333"]]


def test_elimination_without_pivoting_fails_in_four_digits():
    A = Matrix([["0.003", "59.14"], ["5.291", "-6.13"]], digits=4)
    _, L, U = A.lu(pivoting=False)
    # By hand: 5.291 / 0.003 = 1764, and 1764·59.14 = 104300, which swallows the 6.13.
    assert (L[1, 0], U[1, 1]) == (1764, -104300)
    assert shown(A.lu().U) == [["5.291", "-6.13"], ["0.0", "59.14"]]
    assert A.solve(["59.17", "46.78"]) == [10, 1]


def test_each_subtraction_rounds_as_on_the_blackboard():
    A = Matrix([[1, 0, "0.4"], [0, 1, "0.4"], [1, 1, 2000]], digits=4)
    assert A.lu().U[2, 2] == 2000  # 2000 - 0.4 is 2000, twice over; 2000 - 0.8 would be 1999


def test_the_normal_equations_fail_in_four_digits_where_qr_does_not():
    A, b = [[1, 1], ["0.01", 0], [0, "0.01"]], [2, "0.01", "0.01"]
    with pytest.raises(SingularError, match="AᵀA is singular in working precision"):
        lstsq(A, b, "normal", digits=4)
    for method in ("qr", "svd"):
        assert list(map(float, lstsq(A, b, method, digits=4).x)) == pytest.approx([1, 1], abs=0.1)


@every_arithmetic
def test_lu_without_pivoting(options):
    P, L, U = Matrix([[1, 2], [4, 4]], **options).lu(pivoting=False)
    assert (P, L.tolist(), U.tolist()) == (Matrix.identity(2), [[1, 0], [4, 1]], [[1, 2], [0, -4]])
    with pytest.raises(SingularError, match="pivot in row 0 is 0.*pivoting=True"):
        Matrix([[0, 1], [1, 1]], **options).lu(pivoting=False)


@pytest.mark.parametrize("shape", [(5, 2), (2, 5), (3, 3), (3, 0)])
@pytest.mark.parametrize("digits", [None, 30])
def test_the_full_svd_has_square_orthogonal_factors(shape, digits):
    A = Matrix(gallery.gaussian(1, *shape), digits=digits)
    (U, s, Vt), eps = A.svd(full=True), 10.0 ** -(digits or 15) * 9
    for Q, size in zip((U, Vt), shape):
        assert oracle.distance(Q @ Q.T, oracle.identity(size)) < eps and Q.shape == (size, size)
    if s:
        assert oracle.distance(U[:, : len(s)] @ Matrix.diagonal(s) @ Vt[: len(s), :], A) < eps


def test_the_svd_method_sees_a_zero_singular_value_itself(monkeypatch):
    monkeypatch.setattr("pure_lsq.solvers.data_matrix.NormalEquations", None)
    A, b = [[0.1, 0.2, 0.3], [0.4, 0.5, 0.6], [0.7, 0.8, 0.9]], [1, 2, 4]
    expected = oracle.lstsq([[F(str(x)) for x in row] for row in A], b)
    found = lstsq(A, b, "svd")
    assert found.rank == 2 and found.x == pytest.approx(expected, rel=1e-13)


@every_arithmetic
def test_trace_column_space_and_lists_as_indices(options):
    A = Matrix([[1, 2, 3], [2, 4, 5], [3, 6, 7]], **options)
    assert A.trace() == 12 and A.column_space() == A[:, [0, 2]] == Matrix([[1, 3], [2, 5], [3, 7]])
    assert A[:, [0]].shape == (3, 1) and A[[2, 0], [-1]].tolist() == [[7], [3]]
    assert (A[1, [2, 0]], A[[0, 1], 1], A[[], :].shape) == ([5, 2], [2, 4], (0, 3))
    assert Matrix([[1e16, 0], [0, 1]]).hstack([0, 0]).vstack([0, 0, -1e16]).trace() == 1


@pytest.mark.parametrize("key", [slice(None, None, 0), (0, 1.5), (slice(None), [True]), "a", [[0]]])
def test_a_bad_index_is_our_error(key):
    with pytest.raises(InputError, match="whole number"):
        Matrix([[1, 2]])[key]


def test_a_large_matrix_has_a_short_repr():
    text = repr(Matrix.identity(500))
    assert text.startswith("<500×500 Matrix") and "..." in text and len(text) < 3000


def test_cholesky_takes_an_inverse_that_rounding_left_asymmetric():
    B = Matrix(gallery.planted(30, 6))
    X = (B.T @ B).inv()
    L, Lt = X.cholesky()
    assert X != X.T and (L @ Lt - X).norm() < 1e-12 * X.norm()
    with pytest.raises(InputError, match=r"entries \[0, 1\] and \[1, 0\] differ"):
        Matrix([[4, 1], [1.000001, 4]]).cholesky()


def test_fractions_of_numpy_integers_do_not_overflow():
    a = pytest.importorskip("numpy").random.default_rng(0).integers(-999, 999, (8, 8))
    rows, expected = [[F(v) for v in row] for row in a], oracle.rref(a.tolist())
    assert Matrix(rows).det() == expected[2]
    assert lstsq(rows, rows[0]).x == oracle.lstsq(a.tolist(), a[0].tolist())


def test_an_infinite_condition_number_survives_copying():
    infinity = Matrix([[1, 2], [2, 4]], digits=40).cond()
    assert copy.copy(infinity) == pickle.loads(pickle.dumps(infinity)) == math.inf


def test_a_long_exact_result_formats():
    assert f"{Matrix([[10**3000, 1], [0, 10**3000]], exact=True).det()}" == "1" + "0" * 6000
