"""A matrix as a value: its entries, its algebra and its errors."""

import math
import pickle
from decimal import Decimal
from fractions import Fraction as F

import mpmath
import oracle
import pytest

from pure_lsq import (
    InputError,
    Matrix,
    ShapeError,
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


@pytest.mark.parametrize(
    "mistake, message",
    [
        (lambda A: A**0.5, "power must be a whole number"),
        (lambda A: A * A, "the matrix product is A @ B"),
        (lambda A: A / 0, "cannot divide a matrix by 0"),
        (lambda A: A.hstack([1, 2, 3]), "beside a 3×1 matrix"),
        (lambda A: A.vstack([1, 2, 3]), "above a 1×3 matrix"),
    ],
)
def test_a_misused_operator_names_the_cause(mistake, message):
    with pytest.raises(InputError, match=message):
        mistake(Matrix([[1, 2], [3, 4]]))
