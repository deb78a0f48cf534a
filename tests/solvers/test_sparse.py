"""Sparse least squares gives the answers of dense least squares, without its zeros."""

import gzip
import random
from fractions import Fraction as F

import gallery
import oracle
import pytest

from pure_lsq import InputError, LimitError, Matrix, ShapeError, SingularError, lstsq
from pure_lsq.rounded.ordering import minimum_degree


def network(side, weight=lambda: 1):
    """Height differences between the neighbours of a grid."""
    pairs = [(k, k + 1) for k in range(side * side) if (k + 1) % side]
    pairs += [(k, k + side) for k in range(side * side - side)]
    return [{i: -w, j: w} for (i, j), w in ((pair, weight()) for pair in pairs)]


def dense(rows, width):
    return [[row.get(j, 0) for j in range(width)] for row in rows]


def random_rows(rng, m, n):
    return [{j: rng.gauss(0, 1) for j in (i % n, *rng.sample(range(n), 2))} for i in range(m)]


@pytest.mark.parametrize("seed", range(3))
def test_sparse_rows_and_noticed_zeros_give_the_nearest_floats(seed):
    rng = random.Random(seed)
    rows, b = random_rows(rng, 90, 45), [rng.gauss(0, 1) for _ in range(90)]
    expected = [x for (x,) in gallery.least_squares(dense(rows, 45), [[v] for v in b])]
    assert lstsq(rows, b).x == lstsq(dense(rows, 45), b).x == list(map(float, expected))
    assert oracle.distance([lstsq(rows, b, digits=30).x], [expected]) < 1e-29
    assert lstsq(rows, b, "qr").x == pytest.approx(expected, rel=1e-9)


@pytest.mark.parametrize("is_weighted", [False, True])
def test_a_network_with_no_fixed_point_has_heights_that_sum_to_zero(is_weighted):
    rng = random.Random(1)
    rows = network(6, lambda: rng.uniform(1, 2) if is_weighted else 1)
    b = [rng.gauss(0, 1) for _ in rows]
    with_datum = dense(rows, 36) + [[1] * 36]
    expected = [x for (x,) in gallery.least_squares(with_datum, [[v] for v in [*b, 0]])]
    found = lstsq(rows, b)
    assert (found.rank, found.x) == (35, list(map(float, expected)))
    assert found.residuals[0] == float(
        F(b[0]) - sum(F(v) * F(found.x[j]) for j, v in rows[0].items())
    )


def test_wide_sparse_rows_and_unused_columns():
    rows = [{0: 1, 5: 2}, {5: "0.5", 9: F(1, 3)}, {0: 2, 5: 4}, {}, {11: 0}]
    for count in (2, 5):
        A, b = rows[:count], [1, 2, 3, 4, 5][:count]
        expected = oracle.lstsq(dense(A, 10 if count == 2 else 12), b)
        assert lstsq(A, b).x == expected
        assert lstsq(A, b, exact=False).x == list(map(float, expected))


def test_a_large_network_stays_sparse_even_with_a_tie_and_a_zero(peak_memory):
    rows = [*network(22), {0: 1}, {484: 1}, {484: 1}, {485: 3}]
    b = [i % 7 / 10 for i in range(len(rows) - 4)] + [0, 1, 1 + 2**-52, 0]
    x = lstsq(rows, b).x
    assert (x[0], x[485]) == (0, 0) and x[484] in (1, 1 + 2**-52)
    assert peak_memory(lstsq, rows, b) < 5_000_000


def test_a_factors_columns_are_eliminated_before_the_intercept():
    pattern = [set(range(50))] + [{0, j} for j in range(1, 50)]
    order, sparse_count = minimum_degree(pattern)
    assert sorted(order) == list(range(50)) and order.index(0) >= sparse_count > 30


def test_scipy_matrices_of_any_format():
    sparse = pytest.importorskip("scipy.sparse")
    A = sparse.coo_matrix(([1.0, 2.0, 4.0, 1.0], ([0, 0, 1, 2], [0, 0, 1, 1])), shape=(3, 3))
    for form in (A, A.tocsc(), A.todok(), sparse.csr_array(A)):
        assert lstsq(form, [3, 4, 1]).x == [1, 1, 0]
    assert Matrix(A).tolist() == [[3, 0, 0], [0, 4, 0], [0, 1, 0]]


@pytest.mark.parametrize(
    "rows, error, message",
    [
        ([{0: 1}, {-1: 2}], InputError, "row 1 of A: columns are whole numbers from 0, not -1"),
        ([{0: 1}, {"x": 2}], InputError, "not 'x'"),
        ([{0: 1}, {7: "six"}], InputError, "row 1, column 7 of A: 'six' is not a number"),
        ([{0: 1}, {7: float("nan")}], InputError, "row 1, column 7 of A: nan is not finite"),
        ([{0: 1}, [2]], ShapeError, "row 1 of A must be a mapping"),
        ([{0: 1}, {10**12: 2}], LimitError, "columns of a sparse matrix"),
    ],
)
def test_bad_sparse_rows_are_named(rows, error, message):
    with pytest.raises(error, match=message):
        lstsq(rows, [1, 2])


def test_illc1850(shared):
    def numbers(name):
        with gzip.open(shared / "mtx" / "lsq" / name, "rt") as file:
            return [line.split() for line in file if not line.startswith("%")][1:]

    rows = [{} for _ in range(1850)]
    for i, j, entry in numbers("illc1850.mtx.gz"):
        rows[int(i) - 1][int(j) - 1] = float(entry)
    found = lstsq(rows, [float(line[-1]) for line in numbers("illc1850_rhs1.mtx.gz")])
    assert (found.rank, round(found.residual_norm, 7)) == (712, 1.2781393)


@pytest.mark.parametrize("is_weighted", [False, True])
def test_each_separate_part_of_a_network_is_solved_as_if_alone(is_weighted):
    rng = random.Random(2)
    parts = [network(2, lambda: rng.uniform(1, 2) if is_weighted else 1) for _ in range(40)]
    sides = [[rng.gauss(0, 1) for _ in part] for part in parts]
    rows = [{4 * k + j: v for j, v in row.items()} for k, part in enumerate(parts) for row in part]
    found = lstsq(rows, [v for b in sides for v in b])
    expected = [float(x) for part, b in zip(parts, sides) for x in oracle.lstsq(dense(part, 4), b)]
    assert (found.rank, found.x) == (120, expected)


def test_a_sparse_square_system_gives_the_nearest_floats_or_is_refused():
    n = 200
    second_differences = [{i - 1: -1, i: 2, i + 1: -1} for i in range(n)]
    A = dense(second_differences, n)
    assert Matrix(A).solve([1] + [0] * (n - 1)) == [(n - i) / (n + 1) for i in range(n)]
    A[0][0] = A[-1][-1] = 1
    with pytest.raises(SingularError, match="rank 199 of 200.*no solution"):
        Matrix(A).solve([1] * n)
