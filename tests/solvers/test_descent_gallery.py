"""Descent on seeded hard problems, against the exact answer for the data that they stand for."""

import math
import random
from fractions import Fraction as F

import oracle
import pytest

from pure_lsq import ConvergenceError, RankWarning, fit, gradient_descent, lstsq
from pure_lsq.solvers.descent.run import descend


def mixed_units(rng, m):
    units = [10.0 ** rng.uniform(-20, 20) for _ in range(rng.randint(2, 5))]
    return [[rng.gauss(0, 1) * unit for unit in units] for _ in range(m)]


def timestamps(rng, m):
    step, degree = rng.choice([1, 60, 3600]), rng.randint(1, 2)
    return [
        [(1_700_000_000 + step * k) ** p for p in range(degree + 1)][:2]
        + [rng.random()][: degree - 1]
        for k in range(m)
    ]


def high_degree(rng, m):
    degree, origin = rng.randint(5, 9), rng.choice([0, 1])
    return [[(origin + k / m) ** p for p in range(degree + 1)] for k in range(m)]


def near_dependence(rng, m):
    gap = 10.0 ** -rng.randint(5, 12)
    return [[1, c, c + gap * rng.gauss(0, 1)] for c in (rng.uniform(1, 9) for _ in range(m))]


def exact_dependence(rng, m):
    n = rng.randint(3, 6)
    units = [2.0 ** rng.randint(-25, 25) for _ in range(n)]
    return [
        [x * u for x, u in zip(r, units)] for r in oracle.planted(rng, m, n, rng.randint(1, n - 1))
    ]


def rounded_dependence(rng, m):
    """Exact in fractions, and so dependent only to within rounding in floats."""
    unit, places = F(10) ** rng.choice([0, 0, -25, 6]), 10 ** rng.randint(0, 2)
    celsius = [F(rng.randint(-10 * places, 40 * places), places) for _ in range(m)]
    return [[1, c, c * F(9, 5) + 32, unit * F(rng.randint(1, 999), 100)] for c in celsius]


def graded_rows(rng, m):
    return [[rng.gauss(0, 1) * 1e25 ** (i < 2) for _ in range(4)] for i in range(m)]


def tiny_column_beside_a_dependency(rng, m):
    unit = F(10) ** rng.randint(-40, -5)
    pairs = [(F(rng.random()), F(rng.random())) for _ in range(m)]
    return [[p * unit, q, q / 3] for p, q in pairs]


def rounded_low_rank_in_mixed_units(rng, m):
    n = rng.randint(3, 6)
    # None is large: under a huge b, rounding A would itself move the answer past the tolerance.
    units = [F(10) ** rng.randint(-24, 0) / 11 for _ in range(n)]
    rows = oracle.planted(rng, m, n, rng.randint(1, n - 1))
    return [[x * unit for x, unit in zip(row, units)] for row in rows]


def wide_in_mixed_units(rng, m):
    units = [10.0 ** rng.uniform(-15, 15) for _ in range(6)]
    return [[rng.gauss(0, 1) * unit for unit in units] for _ in range(m - 9)]


def triangular(rng, m):
    """Its condition number is up to 1e70, although no row or column is small."""
    small = 10 ** -rng.uniform(2, 5)
    return [
        [small * (j == i) + rng.uniform(1, 2) * (j == i + 1) for j in range(m)] for i in range(m)
    ]


KINDS = [triangular, mixed_units, timestamps, high_degree, near_dependence, exact_dependence]
KINDS += [rounded_dependence, graded_rows, tiny_column_beside_a_dependency]
KINDS += [rounded_low_rank_in_mixed_units, wide_in_mixed_units]


@pytest.mark.parametrize("kind", KINDS)
def test_no_hard_problem_is_wrong_and_nine_in_ten_are_solved(kind):
    solved = 0
    for seed in range(30):
        rng = random.Random(seed)
        true = kind(rng, rng.randint(11, 14))
        A = [[x if isinstance(x, int) else float(x) for x in row] for row in true]
        b = [rng.gauss(0, 1) + seed % 2 * float(sum(row)) for row in A]
        try:
            x = gradient_descent(A, b).x
        except ConvergenceError:
            continue
        expected = oracle.lstsq(true, b)
        assert oracle.distance([x], [expected]) <= oracle.largest([expected]) * F(1, 10**10), seed
        solved += 1
    assert solved >= 27


@pytest.mark.parametrize("n, row", [(20, 0), (20, 19), (40, 0), (40, 39)])
def test_a_singular_value_that_only_zeros_make_possible_is_not_missed(n, row):
    A = [[0.001 * (j == i) + 1.1 * (j == i + 1) for j in range(n)] for i in range(n)]
    b = [float(i == row) for i in range(n)]
    expected = oracle.lstsq(A, b)
    found = gradient_descent(A, b).x
    assert oracle.distance([found], [expected]) <= oracle.largest([expected]) * F(1, 10**10)


CHAIN = [[(j == i) - 1000000.5 * (j == i + 1) for j in range(11)] for i in range(11)]


@pytest.mark.parametrize(
    "A, b",
    [
        ([[0, 1e-60, 1], [0, 0, 1], [1, 1, 0]], [1, 1, 1]),
        (CHAIN, list(map(sum, CHAIN))),
        (CHAIN + CHAIN, [math.sin(k) for k in range(22)]),
    ],
)
def test_a_singular_value_that_b_hides_is_not_missed(A, b):
    expected = oracle.lstsq(A, b)
    found = gradient_descent(A, b).x
    assert oracle.distance([found], [expected]) <= oracle.largest([expected]) * F(1, 10**10)


def test_a_direction_that_rests_on_a_short_row_is_not_missed():
    A = [[7e22, 7.0000000001e22], [4.6e-5, 4.5999999998e-5]]
    assert gradient_descent(A, [7e22, 4.6e-5]).x == pytest.approx([1, 0], abs=1e-10)


def test_a_solution_that_decays_without_end_is_reached():
    """Smoothing an impulse: 3xᵢ = xᵢ₋₁ + xᵢ₊₁, so each entry is (3 - √5)/2 of the last."""
    n, ratio = 500, (3 - 5**0.5) / 2
    A = [{i: 1} for i in range(n)] + [{i: 1, i + 1: -1} for i in range(n - 1)]
    found = gradient_descent(A, [1] + [0] * (2 * n - 2), max_iterations=600)
    assert found.x == pytest.approx([(1 - ratio) * ratio**i for i in range(n)], abs=1e-11)


def test_the_first_step_is_the_one_by_hand():
    seen = []
    gradient_descent([[1.0, 0], [0, 3]], [1, 3], callback=seen.append)
    assert seen[:2] == [[0, 0], [82 / 730, 9 * (82 / 730)]]


@pytest.mark.parametrize("options", [{}, {"exact": True}, {"digits": 30}, {"digits": 4}])
def test_descent_calls_no_factorization_and_no_solver(options, monkeypatch):
    for name in ("data_matrix.eliminate", "data_matrix.NormalEquations", "columns.Gram"):
        monkeypatch.setattr(f"pure_lsq.solvers.{name}", None)
    monkeypatch.setattr("pure_lsq.exact.dispatch.dependencies", None)
    A, b = [[1, 2], [2, 4]], [5, 10]
    for x in (lstsq(A, b, "gd", **options).x, gradient_descent(A, b, "steepest", **options).x):
        assert list(map(float, x)) == pytest.approx([1, 2], rel=1e-10)


def test_sparse_rows_are_never_made_dense(monkeypatch):
    monkeypatch.setattr("pure_lsq.solvers.data_matrix.scatter", None)
    rows = [{k: -1, k + 1: 1} for k in range(40)]
    assert gradient_descent(rows, [1] * 40).x == pytest.approx(range(-20, 21), abs=1e-9)


def test_a_start_can_descend_to_zero():
    assert gradient_descent([[1, 2], [3, 5]], [0, 0], start=[1, 1]).x == pytest.approx(
        [0, 0], abs=1e-10
    )


def test_just_enough_iterations_are_enough():
    found = gradient_descent([[1, 0], [0, 3]], [1, 3], max_iterations=2)
    assert found.iterations == 2 and found.x == pytest.approx([1, 1], rel=1e-12)
    with pytest.raises(ConvergenceError, match="after 1 steps.*max_iterations") as caught:
        gradient_descent([[1, 0], [0, 3]], [1, 3], max_iterations=1)
    assert caught.value.x == pytest.approx([82 / 730, 738 / 730])


@pytest.mark.parametrize("n", [10**8, 10**12, 10**15])
def test_whole_numbers_are_exact_however_close_to_dependent(n):
    A, b = [[n + 1, n], [n, n - 1]], [3 * n + 1, 3 * n - 2]
    assert gradient_descent(A, b).x == pytest.approx([1, 2], rel=1e-10)


@pytest.mark.parametrize("method", ["conjugate", "steepest"])
def test_few_digits_round_as_by_hand(method):
    # g = (2, 10) and Ag = (2, 30, 12). In two digits g·g is 100 and ‖Ag‖² is 1,000, so t = 0.1.
    A, b, seen = [[1, 0], [0, 3], [1, 1]], [1, 3, 1], []
    found = gradient_descent(A, b, method, digits=2, callback=seen.append)
    assert list(map(float, seen[1])) == [0.2, 1.0]  # where t = 104/1048 would give 0.99
    assert list(map(float, found.x)) == pytest.approx([10 / 19, 18 / 19], abs=1 / 16)


def test_a_fit_descends_on_its_dependent_columns(monkeypatch):
    data = {"c": [0.1, 7.3, 12.9, 21.7], "y": [1, 3, 2, 5], "w": [1, 4, 1, 9]}
    data["f"] = [1.8 * c + 32 for c in data["c"]]
    widths = []

    def spy(A, b):
        widths.append(A.width)
        return descend(A, b)

    monkeypatch.setattr("pure_lsq.regression.results.textbook.descend", spy)
    with pytest.warns(RankWarning):
        found = list(fit("y ~ c + f", data, weights="w", method="gd").coef.values())
    roots = [1, 2, 1, 3]
    A = [[r, r * F(c), r * (F(c) * F(9, 5) + 32)] for c, r in zip(data["c"], roots)]
    expected = oracle.lstsq(A, [r * y for r, y in zip(roots, data["y"])])
    assert widths == [3] and found == pytest.approx(list(map(float, expected)), rel=1e-9)
