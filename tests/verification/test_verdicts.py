import math
from decimal import Decimal
from fractions import Fraction as F

import oracle
import pytest

from pure_lsq import InputError, Matrix, ShapeError, lstsq, verify, verify_pinv

A, B = [[1, 0], [1, 1], [1, 2]], [1, 2, 4]  # x = 5/6, 3/2
TENTHS = [[0.1, 0.2, 0.3], [0.4, 0.5, 0.6], [0.7, 0.8, 0.9]]


@pytest.mark.parametrize(
    ("x", "status", "passes"),
    [
        (["5/6", 1.5], "exact", True),
        ([5 / 6, 1.5], "rounded", True),
        (["0.83", "1.50"], "printed", True),
        ([Decimal("0.833"), "15e-1"], "printed", True),
        ([5 / 6 + 1e-15, 1.5], "stable", True),
        ([repr(5 / 6 + 1e-15), "1.5"], "stable", True),
        ([5 / 6 + 1e-11, 1.5], "close", False),
        (["0.8330", "1.5"], "close", False),
        ([0.83, 1.5], "close", False),
        (["0.84", "1.5"], "close", False),
        ([5, 1.5], "wrong", False),
    ],
)
def test_a_verdict_is_true_only_if_the_claim_passes(x, status, passes):
    verdict = verify(A, B, x)
    assert (verdict.status, bool(verdict), verdict.to_dict()["passed"]) == (status, passes, passes)


def test_a_failed_assertion_says_why_in_a_line():
    with pytest.raises(AssertionError, match=r"x1 is 1, not 5 \(0.0 correct digits\)"):
        assert verify([[1]], [1], [5])
    assert "\n" not in repr(verify(A, B, [1, 1])) and "backward error" in str(verify(A, B, [1, 1]))


def test_min_digits_asks_for_more_and_never_for_less():
    assert verify(A, B, ["0.8333", "1.5"], min_digits=4)
    assert "and 5 are required" in verify(A, B, ["0.8333", "1.5"], min_digits=5).verdict
    assert not verify(A, B, ["0.8333", "1.5"], min_digits=5)
    assert not verify(A, B, [0.8333, 1.5], min_digits=1)
    with pytest.raises(InputError, match="min_digits"):
        verify(A, B, [1, 1], min_digits=-1)


def test_an_entry_that_is_nearly_zero_is_judged_by_its_effect():
    M = [[0.1, 0.7], [0.3, 0.2]]
    b = [0.1 * 3, 0.3 * 3]  # so the exact x2 is rounding error
    assert 0 < abs(oracle.lstsq(M, b)[1]) < 1e-15
    assert verify(M, b, [3, -3e-16], min_digits=14) and verify(M, b, ["3.000", "2.220e-16"])
    assert not verify(M, b, [3, 1e-9])
    verdict = verify(A, [1e9] * 3, [1e9, 50])
    assert (verdict.status, verdict.verdict) == ("wrong", "Fails: x2 is 0, not 50.")
    assert verify([[1], [1]], [1, -1], [1e-17])


@pytest.mark.parametrize("small", [1e-8, 1e-14, 1e-20, 1e-200])
def test_a_small_column_counts(small):
    M = [[1, 0], [0, small]]
    assert not verify(M, [1, 1], [1, 0]) and not verify(M, [1, small], [1, 0])
    assert not verify(M, [1, small], [1, 1 + 1e-6]) and verify(M, [1, small], [1, 1 + 1e-15])
    assert not verify_pinv(M, [[1, 0], [0, 0]])


def test_whole_numbers_have_no_direction_to_spare():
    M = [[10**8 + 1, 10**8], [10**8, 10**8 - 1]]
    assert not verify(M, [1, 2], lstsq(M, [1, 2], rtol=1e-15).x)


def test_a_matrix_is_judged_at_the_rank_that_floats_give():
    for x in (lstsq(TENTHS, B).x, [2.5, 5 / 3, 5 / 6]):
        verdict = verify(TENTHS, B, x)
        assert verdict and verdict.rank == 2 and "judged at rank 2" in verdict.verdict
    assert "judged at rank 2" in verify_pinv(TENTHS, Matrix(TENTHS).pinv()).verdict
    assert verify_pinv(TENTHS, Matrix(TENTHS).pinv())
    exact = oracle.lstsq(TENTHS, B)
    assert verify(TENTHS, B, exact).status == "exact"
    assert not verify(TENTHS, B, [float(x) + 100 for x in exact])
    assert not verify(TENTHS, B, [2.5 + 1e-6, 5 / 3 - 2e-6, 5 / 6 + 1e-6])


def test_a_column_of_rounding_noise_may_be_dropped_or_kept():
    M = [[1, math.cos(math.pi * k), math.sin(math.pi * k)] for k in range(8)]
    b = [1, 3, 2, 5, 4, 6, 2, 1]
    assert "judged at rank 2" in verify(M, b, [3, -0.75, 0]).verdict and verify(M, b, [3, -0.75, 0])
    assert verify(M, b, oracle.lstsq(M, b)) and not verify(M, b, [3, -0.7, 0])


def test_another_solution_passes_only_when_that_is_allowed():
    deficient = [[*row, 2 * row[1]] for row in A]
    for x in ([5 / 6, 1.5, 0], ["0.83", "1.50", "NA"]):
        assert not verify(deficient, B, x) and verify(deficient, B, x, minimum_norm=False)
    assert not verify(deficient, B, ["0.83", "1.51", "NA"], minimum_norm=False)
    assert not verify([[1, 1], [1, 1]], [2, 2], [1e15, -1e15], minimum_norm=False)


def test_several_right_hand_sides():
    sides = [[1, 1], [2, 1], [4, 1]]
    verdict = verify(A, sides, [[5 / 6, 1], [1.5, 0]])
    assert verdict and [column.status for column in verdict.columns] == ["rounded", "exact"]
    assert verdict.exact.tolist() == [[F(5, 6), 1], [F(3, 2), 0]]
    verdict = verify(A, sides, [[5 / 6, 1], [1.5, 0.1]])
    assert not verdict and "column 2" in verdict.verdict and "Column 2" in str(verdict)
    with pytest.raises(ShapeError, match="b has 2 columns, but x has 1"):
        verify(A, sides, [1, 2])


def test_ridge():
    x = oracle.lstsq([*A, [2, 0], [0, 2]], [*B, 0, 0])
    assert verify(A, B, x, ridge=4).status == "exact" and verify(A, B, x, ridge=4).exact == x
    assert not verify(A, B, x) and not verify(A, B, [5 / 6, 1.5], ridge=4)


@pytest.mark.parametrize("M", [A, oracle.transpose(A), [[1, 2], [2, 4], [3, 6]]])
def test_a_pseudoinverse_gets_the_same_verdicts(M):
    exact = oracle.pinv(M)

    def status(change):
        return verify_pinv(M, [[change(float(x)) for x in row] for row in exact]).status

    assert verify_pinv(M, exact).exact.tolist() == exact
    assert status(float) == "rounded" and status("{:.3f}".format) == "printed"
    assert status(lambda x: x + 3e-16 * float(exact[0][0])) == "stable"
    assert status(lambda x: x * (1 + 1e-6)) == "close"
    assert not verify_pinv(M, [[f"{float(x):.3f}" for x in row] for row in exact], min_digits=6)
