"""What each factorization returns, and what it refuses."""

import pickle
import random

import oracle
import pytest

from pure_lsq import (
    InputError,
    IrrationalError,
    Matrix,
    SingularError,
)

every_arithmetic = pytest.mark.parametrize("options", [{}, {"exact": True}, {"digits": 30}])
# mpmath work runs on decimals up to 300 digits, and on mpfs beyond.
both_workspaces = pytest.mark.parametrize("digits", [30, 320])


def gaussian(seed, m, n):
    rng = random.Random(seed)
    return [[rng.gauss(0, 1) for _ in range(n)] for _ in range(m)]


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


def test_orthogonal_columns_of_a_matrix_with_graded_rows():
    rows = Matrix.diagonal([1e60, 1e30, 1]) @ [[3, 1, 4], [1, 5, 9], [2, 6, 5]]
    for got, want in zip(rows.orthogonalize(), Matrix(rows, exact=True).orthogonalize()):
        assert got == Matrix(want, exact=False)


@both_workspaces
def test_factors_survive_pickling(digits):
    A = Matrix(gaussian(5, 3, 3), digits=digits)
    A.det()
    assert pickle.loads(pickle.dumps(A.qr())).solve([1, 2, 3]) == A.qr().solve([1, 2, 3])


def test_orthogonalize_on_many_columns_is_gram_schmidt_rounded():
    rng = random.Random(3)
    rows = [[rng.randint(-9, 9) for _ in range(16)] for _ in range(18)]
    expected = []
    for a in oracle.transpose(oracle.exact(rows)):
        for q in expected:
            weight = sum(u * v for u, v in zip(q, a)) / sum(u * u for u in q)
            a = [v - weight * u for u, v in zip(q, a)]
        expected.append(a)
    Q, R = Matrix(rows).orthogonalize()
    assert oracle.distance(oracle.exact(Q.T), expected) < 1e-15
    assert oracle.distance(oracle.multiply(oracle.exact(Q), oracle.exact(R)), rows) < 1e-13


@every_arithmetic
def test_ldl(options):
    L, D = Matrix([[4, 2, -2], [2, 10, 5], [-2, 5, 21]], **options).ldl()
    assert oracle.distance(oracle.exact(L * 6), [[6, 0, 0], [3, 6, 0], [-3, 4, 6]]) < 1e-14
    assert Matrix.diagonal([4, 9, 16]) == D


@every_arithmetic
def test_ldl_takes_no_roots_and_so_rounds_no_short_fraction(options):
    L, D = Matrix([[2, 1], [1, 2]], **options).ldl()
    assert (L.tolist(), D.tolist()) == ([[1, 0], [0.5, 1]], [[2, 0], [0, 1.5]])


def test_ldl_in_few_digits_rounds_as_by_hand():
    L, D = Matrix([[3, 2], [2, 2]], digits=3).ldl()  # 2/3 is 0.667, and 2 - 0.667·2 is 2 - 1.33
    assert (float(L[1, 0]), float(D[0, 0]), float(D[1, 1])) == (0.667, 3, 0.67)


def test_a_factorization_indexes_and_prints_as_its_factors():
    qr = Matrix([[2, 1], [0, 3]]).qr()
    assert (qr[0], qr[1], qr.P) == (qr.Q, qr.R, Matrix.identity(2))
    assert repr(qr) == f"QR(Q={qr.Q!r}, R={qr.R!r})"
