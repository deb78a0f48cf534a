"""Entries near the ends of the range of floats spoil no answer that floats can hold."""

import math
from fractions import Fraction as F

import oracle
import pytest

from pure_lsq import (
    Matrix,
    RangeError,
    lstsq,
)


@pytest.mark.parametrize("scale", [1e300, 1e-300, 1e307, 2.0**-1060])
def test_extreme_entries(scale):
    A, b = Matrix([[3, 1], [4, 2]]) * scale, [5 * scale, 8 * scale]
    assert A.solve(b) == pytest.approx([1, 2], rel=1e-13)
    for method in ("auto", "normal", "qr", "svd", "gd"):
        assert lstsq(A, b, method).x == pytest.approx([1, 2], rel=1e-10)
    assert A.qr().R[0, 0] == pytest.approx(-5 * scale, rel=1e-15, abs=0)
    assert A.svd().s[0] == pytest.approx(math.sqrt(15 + 221**0.5) * scale, rel=1e-15, abs=1e-323)
    assert A.cond() == pytest.approx((15 + 221**0.5) / 2, rel=1e-13)
    with pytest.raises(RangeError):
        A.det()


def test_overflow_on_the_way_does_not_spoil_an_answer():
    assert Matrix([[1e300, 1e300, 1]]) @ [1e300, -1e300, 7] == [7]
    assert Matrix.diagonal([2.0**900, 2.0**900, 2.0**-900, 2.0**-900]).det() == 1
    assert Matrix.diagonal([1e300, 1e-300]).svd().s == [1e300, 1e-300]
    with pytest.raises(RangeError):
        Matrix([[1e300]]) @ [1e300]
    with pytest.raises(RangeError):
        lstsq([[1e-300]], [1e300])


@pytest.mark.parametrize("method", ["auto", "qr", "svd"])
def test_huge_and_tiny_entries_together(method):
    assert lstsq([[1e300, 0], [0, 1e-300]], [2e300, 1e-300], method).x == pytest.approx([2, 1])


def test_factors_of_extreme_matrices_solve_to_full_precision():
    A, b = Matrix([[3, 1], [4, 2]]) * 2.0**-1060, [5 * 2.0**-1060, 8 * 2.0**-1060]
    for x in (A.qr().solve(b), A.svd().solve(b), lstsq(A, b, rtol=1e-6).x):
        assert x == pytest.approx([1, 2], rel=1e-14)
    A, b = Matrix([[1e300, 0], [1e-300, 1e-300]]), [1e300, 0]
    assert A.solve(b) == A.lu().solve(b) == lstsq(A, b, "qr").x == [1, -1]
    assert Matrix([[1.5e308, 1.5e308]] * 2).rank(rtol=1e-9) == 1


def test_an_exact_norm_does_not_vanish():
    with pytest.raises(RangeError):
        Matrix([[F(1, 10**400)] * 2]).norm()


@pytest.mark.parametrize("scale", [1e-50, 1e50])
def test_a_difficult_determinant_beyond_the_range_of_floats(scale):
    with pytest.raises(RangeError):
        (Matrix(oracle.hilbert(10), exact=False) * scale).det()


@pytest.mark.parametrize("method", ["normal", "qr", "svd", "gd"])
def test_a_column_that_spans_the_range_of_floats(method):
    assert lstsq([[1e200], [1e-280]], [3e200, 0], method).x == pytest.approx([3], rel=1e-14)


def test_a_determinant_notices_that_its_condition_estimate_overflowed():
    """No row or column is small, but the last pivot is."""
    assert Matrix([[-3, 0, 0], [2, 1e-320, 0], [1, -3, -3]]).det() == 9 * 1e-320
    c, e = 0.08726672350451548, 3e-300  # the last two columns are parallel, to within noise
    A = Matrix([[2, 1e-310, 0, 1e-310], [-3, 1, c, 2], [e, -3, 0, e], [0, -3, c, 2]])
    assert (A.rank(), A.det()) == (3, 0)


def test_a_solve_notices_that_its_condition_estimate_overflowed():
    assert Matrix([[-3, 0, 0], [2, 1e-320, 0], [1, -3, -3]]).solve([0, 1e-320, 3]) == [0, 1, -2]
    e, f, c = 1e-320, 1e-60, 0.385
    rows = [[0, e, 0, 2, -3], [f, c, 2, 0, 0], [c, 0, e, f, e], [-3, e, e, 1, f], [f, e, 0, 0, e]]
    b = [2, 0, -3, -3, e]
    assert Matrix(rows).solve(b) == list(map(float, oracle.lstsq(rows, b)))


def test_an_inverse_past_the_range_is_refused():
    with pytest.raises(RangeError):
        Matrix([[2, 0.7361717896039452, 1], [1, 0, 1e-310], [0.7361717896039452, 0, 1e-320]]).inv()
