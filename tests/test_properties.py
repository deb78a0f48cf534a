"""Identities that must hold over shapes, planted ranks, scalings and arithmetics."""

import random
from fractions import Fraction

import oracle
import pytest
from hypothesis import given
from hypothesis import strategies as st
from oracle import distance, exact, identity, largest, multiply, transpose, value

from pure_lsq import Matrix, SingularError, gradient_descent, lstsq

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


@every_arithmetic
@given(problem=problems(spread=3))
def test_penrose_conditions(options, eps, problem):
    A, X = exact(problem[0]), exact(Matrix(problem[0], **options).pinv())
    AX, XA = multiply(A, X), multiply(X, A)
    slack = eps * largest(A) * largest(X)
    assert distance(multiply(AX, A), A) <= slack * largest(A)
    assert distance(multiply(XA, X), X) <= slack * largest(X)
    assert distance(AX, transpose(AX)) <= slack
    assert distance(XA, transpose(XA)) <= slack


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


@every_arithmetic
@given(problem=problems(spread=200))
def test_rank_rref_and_null_space(options, eps, problem):
    A = Matrix(problem[0], **options)
    reduced, pivots, _ = oracle.rref(problem[0])
    assert A.rank(rtol=0) == A.T.rank(rtol=0) == len(A.T.pivot_columns()) == len(pivots)
    assert A.pivot_columns() == pivots
    for got, want in zip(exact(A.rref()), reduced):
        assert all(abs(g - w) <= eps * abs(w) for g, w in zip(got, want))
    N = A.null_space()
    assert N.shape == (A.shape[1], A.shape[1] - len(pivots))
    for row in exact(A):
        for column in exact(N.T):
            terms = [a * x for a, x in zip(row, column)]
            assert abs(sum(terms)) <= eps * largest([terms])


@every_arithmetic
@given(problem=problems(spread=100, square=True), seed=st.integers(0, 999))
def test_square_systems_in_any_units(options, eps, problem, seed):
    rng = random.Random(seed)
    units = [2.0 ** rng.randint(-40, 40) for _ in problem[1]]
    rows = [[x * unit for x in row] for row, unit in zip(problem[0], units)]
    b = [x * unit for x, unit in zip(problem[1], units)]
    A, (_, pivots, det) = Matrix(rows, **options), oracle.rref(rows)
    assert len(A.pivot_columns()) == len(pivots)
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


@given(problem=problems(spread=400))
def test_default_is_the_rounded_exact_answer(problem):
    want = oracle.lstsq(*problem)
    assert lstsq(*problem, rtol=0).x == [float(x) for x in want]  # some units look like noise
    assert lstsq(*problem, exact=True).x == want
    for got, x in zip(lstsq(*problem, digits=60).x, want):
        assert abs(value(got) - x) <= abs(x) / 10**60


@given(seed=st.integers(0, 10**6), n=st.integers(2, 9), closeness=st.integers(0, 12))
def test_default_rounds_correctly_when_ill_conditioned(seed, n, closeness):
    rng = random.Random(seed)
    shared = [rng.gauss(0, 1) for _ in range(n + 4)]
    A = [[s + rng.gauss(0, 10.0**-closeness) for _ in range(n)] for s in shared]
    b = [rng.gauss(0, 1) for _ in A]
    assert lstsq(A, b).x == [float(x) for x in oracle.lstsq(A, b)]


@every_arithmetic
@pytest.mark.parametrize("method", ["normal", "qr", "svd", "gd"])
@given(problem=problems(spread=20))
def test_all_methods_agree(options, eps, method, problem):
    A, b = problem
    rank = len(oracle.rref(A)[1])
    if method == "normal" and rank < len(A[0]):
        with pytest.raises(SingularError, match='"qr"'):
            lstsq(A, b, method, **options)
        return
    if method == "gd" and rank == len(A) < len(A[0]):  # the one case that cannot be rescaled
        A = [[x / (largest([c]) or 1) for x, c in zip(row, zip(*A))] for row in exact(A)]
        A = [[float(x) for x in row] for row in A]
    result, want = lstsq(A, b, method, **options), oracle.lstsq(A, b)
    assert result.rank == rank
    allowed = 10 * eps ** (2 / 3)
    if method == "normal":  # its error is the rounding unit times the squared condition number
        G = multiply(transpose(exact(A)), exact(A))
        allowed = eps * sum(G[j][j] * row[j] for j, row in enumerate(oracle.inverse(G)))
    assert distance([result.x], [want]) <= allowed * largest([want])


@given(problem=problems(spread=5))
def test_residual_is_perpendicular_to_the_columns(problem):
    result = lstsq(*problem, exact=True)
    assert not any(multiply([result.residuals], exact(problem[0]))[0])
    assert result.rss == sum(r * r for r in result.residuals)


@given(problem=problems())
def test_exact_conjugate_directions_end_within_rank_steps(problem):
    descent = gradient_descent(*problem, exact=True)
    assert descent.x == oracle.lstsq(*problem)
    assert descent.iterations <= len(oracle.rref(problem[0])[1])
    assert descent.history == sorted(descent.history, reverse=True)


@given(seed=st.integers(0, 10**6), m=st.integers(2, 12), n=st.integers(2, 12))
def test_rank_sees_through_rounding(seed, m, n):
    rng = random.Random(seed)
    rank = rng.randint(1, min(m, n) - 1)
    left = Matrix([[rng.gauss(0, 1) for _ in range(rank)] for _ in range(m)])
    A = left @ Matrix([[rng.gauss(0, 1) for _ in range(n)] for _ in range(rank)])
    rows, columns = ([10.0 ** rng.uniform(-100, 100) for _ in range(k)] for k in (m, n))
    assert A.rank() == rank
    assert len((Matrix.diagonal(rows) @ A @ Matrix.diagonal(columns)).pivot_columns()) == rank
    b = [rng.gauss(0, 1) for _ in range(m)]
    want = A.pinv(rtol=1e-11) @ b
    for method in ("auto", "qr", "svd", "gd"):
        assert distance([lstsq(A, b, method).x], [want]) <= 1e-8 * largest([want])


@given(problem=problems(), ridge=st.sampled_from([0, Fraction(1, 3)]))
def test_nonnegative_is_the_best_of_all_active_sets(problem, ridge):
    A, b = exact(row[:5] for row in problem[0]), exact([problem[1]])[0]
    n = len(A[0])
    G = multiply(transpose(A), A)
    G = [[g + ridge * (i == j) for j, g in enumerate(row)] for i, row in enumerate(G)]
    (c,) = multiply([b], A)
    candidates = []
    for mask in range(2**n):
        on = [mask >> j & 1 for j in range(n)]
        masked = [[g * p * q for g, q in zip(row, on)] for row, p in zip(G, on)]
        x = oracle.lstsq(masked, [v * p for v, p in zip(c, on)])
        if min(x) >= 0:
            candidates.append((-sum(u * v for u, v in zip(c, x)), sum(v * v for v in x), x))
    assert lstsq(A, b, nonnegative=True, ridge=ridge).x == min(candidates)[2]
