"""QR from dot products keeps the digits that plain Cholesky on AᵀA loses."""

import math

import gallery
import pytest
from oracle import exact, lstsq, multiply, transpose

from pure_lsq.arithmetic import FLOAT
from pure_lsq.rounded.cholesky_qr import CholeskyQR


def factored(columns):
    qr = CholeskyQR(FLOAT)
    for column in columns:
        qr = qr.with_column(qr.split(column, math.hypot(*column)))
    return qr


def squared_distance(columns):
    """Of the last from the others, exactly."""
    A, b = transpose(exact(columns[:-1])), exact(columns)[-1]
    fit = multiply(A, [[x] for x in lstsq(A, b)])
    return sum((y - f) ** 2 for y, (f,) in zip(b, fit))


@pytest.mark.parametrize("condition", [1e1, 1e4, 1e8, 1e12])
@pytest.mark.parametrize("unit", [1, 2.0**-900, 2.0**900])
def test_the_diagonal_loses_the_condition_number_and_not_its_square(condition, unit):
    columns = transpose(gallery.planted(condition, 7))
    qr = factored([[unit * x for x in column] for column in columns])
    for k in range(1, 7):
        expected = math.sqrt(squared_distance(columns[: k + 1]))
        assert qr.R_columns[k][k] / unit == pytest.approx(expected, rel=1e-13 * condition, abs=0)


def test_a_dependent_column_has_only_rounding_errors_left():
    u, v = gallery.gaussian(1, 2, 50)
    w = [3 * a - 7 * b for a, b in zip(u, v)]
    qr = factored([u, v])
    split = qr.split(w, math.hypot(*w))
    assert split.distance < 4 * FLOAT.eps * math.hypot(*w)
    assert qr.solve(split) == pytest.approx([3, -7], rel=1e-14)


def test_later_coordinates_are_those_of_a_fresh_split():
    *columns, b = gallery.gaussian(2, 5, 30)
    early, qr = factored(columns[:2]).split(b, math.hypot(*b)), factored(columns)
    R, z = transpose([c + [0] * (4 - len(c)) for c in qr.R_columns]), early.z
    expected = multiply(exact(R), [[x] for x in lstsq(transpose(exact(columns)), exact([b])[0])])
    assert z + qr.later_coordinates(early) == pytest.approx([x for (x,) in expected], rel=1e-12)
