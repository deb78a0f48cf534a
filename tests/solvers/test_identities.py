"""What least squares must satisfy, over shapes, planted ranks, scalings and arithmetics."""

import random
from fractions import Fraction

import oracle
import pytest
from hypothesis import given
from hypothesis import strategies as st
from oracle import distance, exact, largest, multiply, transpose, value
from problems import every_arithmetic, problems, refused_only_for_noise

from pure_lsq import Matrix, SingularError, gradient_descent, lstsq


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


@given(problem=problems(spread=400))
def test_default_is_the_rounded_exact_answer(problem):
    want = oracle.lstsq(*problem)
    assert lstsq(*problem, rtol=0).x == [float(x) for x in want]
    with refused_only_for_noise(Matrix(problem[0])):
        assert lstsq(*problem).x == [float(x) for x in want]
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
