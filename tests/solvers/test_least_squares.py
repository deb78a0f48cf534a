"""Examples of `lstsq`, by every method and option."""

import random
from fractions import Fraction as F

import oracle
import pytest

from pure_lsq import InputError, Matrix, SingularError, lstsq

COST = [30, 40, 40, 50, 60, 70, 70, 70, 80, 90]
SALES = ["143.5", "192.2", "204.7", "266", "318.2", "457", "333.8", "312.1", "386.4", "503.9"]
ADVERTISING = [[1, c, 2 * c] for c in COST]
SHORTEST = [F(-9776, 425), F(18971, 17000), F(18971, 8500)]


def floats(values):
    return [float(x) for x in values]


def test_text_is_solved_as_the_decimals_it_spells():
    assert lstsq(ADVERTISING, SALES).x == floats(SHORTEST)
    assert lstsq([[2**60 + 1], [0]], [2**60 + 1, 1]).rss == 1


def test_many_right_hand_sides():
    result = lstsq([[1, 0], [1, 1], [1, 2]], [[1, 0], [2, 0], [4, 6]], exact=True)
    assert result.x == Matrix([[F(5, 6), -1], [F(3, 2), 3]])
    assert result.rss == [F(1, 6), 6] and result.residuals[:, 1] == [1, -2, 1]


@pytest.mark.parametrize("options", [{}, {"digits": 30}])
def test_zeros_and_ties_are_exact(options):
    rng = random.Random(1)
    A = [[rng.random() for _ in range(8)] for _ in range(12)]
    assert lstsq(A, [row[2] for row in A], **options).x == [0, 0, 1, 0, 0, 0, 0, 0]
    tie = 1 + F(1, 2**53)  # half way between two floats
    b = [F(row[0]) * tie + F(row[1]) / 3 for row in A]
    assert lstsq(A, b, exact=False).x[:3] == [1.0, 1 / 3, 0.0]


@pytest.mark.parametrize("method", ["auto", "qr", "svd", "gd"])
def test_rounding_noise_does_not_tie_in_an_innocent_column(method):
    rng = random.Random(2)
    u, v, b = ([rng.random() for _ in range(9)] for _ in range(3))
    A = [[p * 1e-30, q, q / 3] for p, q in zip(u, v)]
    want = oracle.lstsq([[row[0], row[1], F(row[1]) / 3] for row in A], b)
    assert lstsq(A, b, method).x == pytest.approx(floats(want), rel=1e-9)


def test_a_smooth_kernel_is_fitted_to_rounding():
    points = [i / 39 for i in range(40)]
    A = [[2.0 ** (-9 * (p - q) ** 2) for q in points] for p in points]
    result = lstsq(A, [p**3 - p for p in points])
    assert 14 <= result.rank <= 22 and result.rss < 1e-15


def test_rtol_cuts_off_singular_values():
    result = lstsq([[2, 0], [0, 1e-9]], [2, 1], rtol=1e-6)
    assert (result.x, result.rank) == ([1, 0], 1)


@pytest.mark.parametrize("method", ["auto", "normal", "qr", "svd", "gd"])
@pytest.mark.parametrize("options", [{}, {"exact": True}, {"digits": 30}])
def test_ridge(method, options):
    taller = ADVERTISING + [[3 * x for x in row] for row in oracle.identity(3)]
    want = oracle.lstsq(taller, SALES + [0] * 3)
    result = lstsq(ADVERTISING, SALES, method, ridge=9, **options)
    assert floats(result.x) == pytest.approx(
        floats(want), rel=0 if method == "auto" else 1e-9, abs=0
    )


@pytest.mark.parametrize(
    "options",
    [{"method": "xy"}, {"ridge": -1}, {"digits": 0}, {"digits": 5, "exact": True}, {"rtol": "x"}],
)
def test_bad_options(options):
    with pytest.raises(InputError):
        lstsq([[1]], [1], **options)


@pytest.mark.parametrize("method", ["qr", "svd"])
def test_an_exact_relation_is_not_rounded(method):
    scales = [2.0**660, 2.0**-715, 2.0**-374]
    A = [[x * s for x, s in zip(row, scales)] for row in [[2, 2, 0], [1, 1, 3], [-2, -2, -2]]]
    assert lstsq(A, [0.391, 0.62, 0.301], method).x[1] == 0


def test_a_breakdown_is_our_error():
    with pytest.raises(SingularError, match="breaks down"):
        lstsq([["3", "3.00001"], ["4", "4"]], [1, 2], "qr", digits=3)


def test_the_svd_does_not_divide_by_a_singular_value_that_is_lost_in_rounding():
    rows = [
        [1, 0, -6, 0, 3],
        [0, 5, 1, 0, -7],
        [0, -8, 0, 4, 0],
        [3, 0, 4, 0, 0],
        [0, -8, 0, -9, 0],
    ]
    A = [[x * 2.0**k for x in row] for row, k in zip([[0] * 5, *rows], [0, -56, 48, -36, -15, -36])]
    b = [-320, *map(sum, A[1:])]
    assert lstsq(A, b, "qr").x == pytest.approx([1] * 5, rel=1e-14)
    with pytest.raises(SingularError, match="breaks down"):
        lstsq(A, b, "svd")


def test_nonnegative_does_not_exploit_rounding():
    column = [0.1, 0.7, 1.3, 0.2]
    result = lstsq([[x, -x / 3] for x in column], [1, 0, 2, 5], nonnegative=True)
    assert result.x == pytest.approx([3.7 / 2.23, 0], rel=1e-14)


@pytest.mark.parametrize("ridge", [F(1, 10**30), F(1, 3), 10**6])
def test_ridge_on_a_wide_matrix_with_dependent_rows(ridge):
    A, b = oracle.planted(random.Random(3), 4, 9, 2), [1, -2, 4, 3]
    G = oracle.multiply(oracle.transpose(A), A)
    shifted = [[g + ridge * (i == j) for j, g in enumerate(row)] for i, row in enumerate(G)]
    want = oracle.lstsq(shifted, oracle.multiply([b], A)[0])
    assert lstsq(A, b, ridge=ridge, exact=True).x == want
    assert lstsq(A, b, ridge=ridge).x == floats(want)


@pytest.mark.parametrize("rank", [1, 2, 4])
def test_a_very_wide_matrix_of_deficient_rank(rank):
    A, b = oracle.planted(random.Random(rank), 5, 24, rank), [1, -2, 4, 3, 0.1]
    want = oracle.lstsq(A, b)
    assert lstsq(A, b, exact=True).x == want
    assert (lstsq(A, b).x, lstsq(A, b).rank) == (floats(want), rank)


@pytest.mark.parametrize("spread", [0, 4])
def test_many_centred_columns_lose_one_rank(spread):
    rng = random.Random(spread)
    columns = [[F(rng.randint(-99, 99)) for _ in range(6)] for _ in range(40)]
    units = [F(10) ** rng.randint(-spread, spread) / 7 for _ in columns]
    A = oracle.transpose([[u * (x - sum(c) / 6) for x in c] for c, u in zip(columns, units)])
    b = [rng.gauss(0, 1) for _ in A]
    found, want = lstsq(list(map(floats, A)), b), oracle.lstsq(A, b)
    assert found.rank == Matrix(A, exact=False).rank() == 5
    assert oracle.distance([found.x], [want]) < 1e-12 * oracle.largest([want])


def test_the_method_lu_is_for_square_systems():
    for A in ([[2, 1], [1, 3]], [{0: 2, 1: 1}, {0: 1, 1: 3}]):
        assert lstsq(A, [3, 5], "lu").x == [0.8, 1.4]
    with pytest.raises(InputError, match="square"):
        lstsq([[1], [1]], [1, 2], "lu")


@pytest.mark.parametrize("method", ["normal", "qr", "svd"])
def test_an_ordinary_b_does_not_hide_a_column_whose_square_underflows(method):
    tiny = 2.0**-700
    found = lstsq([[6 * tiny, -8], [-tiny, 2]], [-10, 3], method).x
    assert found == pytest.approx([1 / tiny, 2], rel=1e-12)
