import math
from fractions import Fraction as F

import mpmath
import oracle
import pytest
from conftest import ROOT

from pure_lsq import InputError, ShapeError, lstsq, verify, verify_fit, verify_pinv

A, B = [[1, 0], [1, 1], [1, 2]], [1, 2, 4]


def test_digits_excess_and_status():
    v = verify(A, B, [F(5, 6) * (1 + F(1, 10**7)), F(3, 2)])
    assert v.exact == [F(5, 6), F(3, 2)] and v.digits == [pytest.approx(7), math.inf]
    assert v.excess_residual == 3 * F(5, 6 * 10**7) ** 2 and v.rss == F(1, 6)
    assert (v.status, v.storage_digits) == ("close", None) and "7.0 correct digits" in v.verdict
    statuses = [verify(A, B, x).status for x in (["5/6", "1.5"], [5 / 6, 1.5], [1, 1])]
    assert statuses == ["exact", "rounded", "wrong"]
    assert verify([[1, 0], [0, 1]], [1, 0], [1, 1e-9]).digits[1] == pytest.approx(9)
    with pytest.raises(ShapeError, match="2 unknowns, but x has 3"):
        verify(A, B, [1, 2, 3])


@pytest.mark.parametrize("true", [1, 3, 7, F(11, 13), F(10**400 + 1, 3**900)])
def test_a_whole_number_of_digits_is_not_missed_by_a_hair(true):
    v = verify([[1]], [true], [true * F(101, 100)])
    assert (v.digits, v.status) == ([2], "close")


@pytest.mark.parametrize("b", [[1, 3], [0.1, 0.3], ["0.001", "0.003"]])
def test_a_claim_for_a_column_of_zeros_is_measured_against_b(b):
    size = math.hypot(*map(float, b))
    assert verify([[0, 1], [0, 1]], b, [size / 10, 0]).digits[0] == pytest.approx(1)


def test_the_backward_error_is_near_the_optimal_one():
    """Waldén, Karlson and Sun's exact formula, with b weighted by ‖A‖/‖b‖."""
    for x in ([0.8, 1.5], [0.83333, 1.50001], [0, 0]):
        with mpmath.workdps(40):
            M, b, claim = mpmath.matrix(A), mpmath.matrix(B), mpmath.matrix(x)
            r, size = b - M * claim, mpmath.mnorm(M, "f")
            eta = mpmath.norm(r) / mpmath.hypot(mpmath.norm(claim), mpmath.norm(b) / size)
            beside = eta * (mpmath.eye(3) - r * r.T / mpmath.norm(r) ** 2)
            joined = mpmath.matrix([p + q for p, q in zip(M.tolist(), beside.tolist())])
            optimal = min(eta, *mpmath.svd_r(joined, compute_uv=False)) / size
        assert 0.7 < verify(A, B, x).backward_error / optimal < 1.01


def test_another_solution_is_told_from_a_wrong_one():
    deficient = [[*row, 2 * row[1]] for row in A]
    assert verify(deficient, B, lstsq(deficient, B).x).status == "rounded"
    for x in ([5 / 6, 1.5, None], [5 / 6, 1.5, math.nan], ["0.8333333", "-0.5", "1"]):
        v = verify(deficient, B, x)
        assert "a least-squares solution, but not the minimum-norm one" in v.verdict
    assert verify([[1, 2], [3, 6]], ["0.1", "0.3"], [0.1, 0]).status == "not_minimum_norm"
    assert verify([[1, 1], [1, 1]], [2, 2], [1e15, -1e15]).status == "wrong"
    assert verify([[1, 0], [0, 1]], [2, 0], [2, math.nan]).status == "wrong"
    assert verify(deficient, B, [5 / 6, 1.4, 0]).status == "wrong"


def test_storage_is_told_from_the_solver():
    text, b = [[f"1/{i + j + 1}" for j in range(8)] for i in range(8)], [1] * 8
    stored = oracle.lstsq([[float(F(x)) for x in row] for row in text], b)
    v = verify(text, b, [float(x) for x in stored])
    assert min(v.solver_digits) > 15.5 and 6 < v.min_digits < 9
    assert v.storage_digits == pytest.approx(v.digits, abs=1e-4)


def test_pseudoinverses():
    M = [[1, 2], [2, 4], [0, 0]]
    assert verify_pinv(M, oracle.pinv(M)).status == "exact"
    v = verify_pinv(M, [[1, 0, 0], [0, 0, 0]])
    assert v.status == "wrong" and [gap > 0 for gap in v.penrose.values()] == [
        False,
        False,
        True,
        True,
    ]


def test_fits_by_order_or_by_another_tools_names():
    path = ROOT / "docs/examples/parabola.csv"
    coef = {"I(x^2)": "1.028571", "x": "-4.142857", "(Intercept)": "3.157143"}
    v = verify_fit("y ~ poly(x, 2)", path, coef)
    assert v.exact == [F(221, 70), F(-29, 7), F(36, 35)] and 6 < v.min_digits < 7
    assert verify_fit("y ~ 1", {"y": [1, 4]}, [3], weights=[1, 2]).status == "exact"
    with pytest.raises(InputError, match="must be named"):
        verify_fit("y ~ x", path, {"a": 1, "x": 2})
