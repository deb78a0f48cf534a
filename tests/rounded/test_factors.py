"""The identities that define LU, QR and the SVD, over shapes, ranks and scalings."""

from hypothesis import given
from hypothesis import strategies as st
from oracle import distance, exact, identity, largest, multiply, transpose, value
from problems import every_arithmetic, problems, rounded

from pure_lsq import Matrix


@every_arithmetic
@given(problem=problems(spread=100))
def test_lu(options, eps, problem):
    A = problem[0]
    P, L, U = map(exact, Matrix(A, **options).lu())
    assert distance(multiply(P, exact(A)), multiply(L, U)) <= eps * largest(A)
    assert sorted(P, reverse=True) == identity(len(A))
    assert all(row[i] == 1 and not any(row[i + 1 :]) for i, row in enumerate(L))
    assert not any(any(row[:i]) for i, row in enumerate(U))


@rounded
@given(problem=problems(spread=100), full=st.booleans(), pivoting=st.booleans())
def test_qr(options, eps, problem, full, pivoting):
    A = exact(problem[0])
    Q, R, *P = map(exact, Matrix(problem[0], **options).qr(full=full, pivoting=pivoting))
    target = multiply(A, P[0]) if pivoting else A
    for got, want in zip(zip(*multiply(Q, R)), zip(*target)):
        assert distance([got], [want]) <= eps * largest([want])
    assert distance(multiply(transpose(Q), Q), identity(len(R))) <= eps
    assert len(R) == (len(A) if full else min(len(A), len(A[0])))
    assert not any(any(row[:i]) for i, row in enumerate(R))


@rounded
@given(problem=problems(spread=30))
def test_svd(options, eps, problem):
    U, s, Vt = Matrix(problem[0], **options).svd()
    assert s == sorted(s, reverse=True) and s[-1] >= 0
    U, Vt = exact(U), exact(Vt)
    rebuilt = multiply(U, [[value(v) * x for x in row] for v, row in zip(s, Vt)])
    assert distance(rebuilt, problem[0]) <= eps * largest(problem[0])
    assert distance(multiply(transpose(U), U), identity(len(s))) <= eps
    assert distance(multiply(Vt, transpose(Vt)), identity(len(s))) <= eps
