"""Descent's start, step, tolerance and failures."""

import decimal
import math
from fractions import Fraction as F

import oracle
import pytest

from pure_lsq import ConvergenceError, InputError, gradient_descent, lstsq

COST = [30, 40, 40, 50, 60, 70, 70, 70, 80, 90]
SALES = ["143.5", "192.2", "204.7", "266", "318.2", "457", "333.8", "312.1", "386.4", "503.9"]
ADVERTISING = [[1, c, 2 * c] for c in COST]
SHORTEST = [F(-9776, 425), F(18971, 17000), F(18971, 8500)]


@pytest.mark.parametrize("method", ["conjugate", "steepest"])
@pytest.mark.parametrize("options", [{}, {"exact": True}, {"digits": 30}])
def test_descent_from_zero_reaches_the_pseudoinverse(method, options):
    descent = gradient_descent(ADVERTISING, SALES, method, **options)
    assert oracle.distance([descent.x], [SHORTEST]) < 1e-9
    assert len(descent.history) == descent.iterations + 1
    assert float(descent.history[-1]) == pytest.approx(245142647 / 17000, rel=1e-12)


def test_descent_keeps_the_null_part_of_its_start():
    descent = gradient_descent(ADVERTISING, SALES, start=[5, -2, 1], exact=True)
    assert descent.x == [x + shift for x, shift in zip(SHORTEST, [0, -2, 1])]


def test_a_learning_rate_takes_the_textbook_step():
    seen = []
    descent = gradient_descent([[1, 0], [0, 2]], [1, 2], learning_rate=0.25, callback=seen.append)
    assert seen[:3] == [[0, 0], [0.25, 1], [0.4375, 1]]
    assert descent.x == pytest.approx([1, 1], rel=1e-10)


def test_divergence_and_exhaustion_say_what_to_change():
    with pytest.raises(ConvergenceError, match="diverges; lower learning_rate") as caught:
        gradient_descent(ADVERTISING, SALES, learning_rate=0.01)
    assert len(caught.value.x) == 3 and caught.value.history[-1] > caught.value.history[0]
    with pytest.raises(ConvergenceError, match="after 50 steps.*max_iterations"):
        gradient_descent(ADVERTISING, SALES, learning_rate=1e-6, max_iterations=50)


@pytest.mark.parametrize("small", [1e-9, 1e-18, 1e-100])
def test_a_small_gradient_is_not_convergence(small):
    A, b = [[1, 0], [0, small]], [1, small]
    with pytest.raises(ConvergenceError):
        gradient_descent(A, b, learning_rate=1, max_iterations=200)
    assert gradient_descent(A, b).x == pytest.approx([1, 1], rel=1e-10)


@pytest.mark.parametrize("zeros", [[], [0]])
def test_descent_is_judged_in_the_users_units(zeros):
    A = [[0, 3.71e27, *zeros], [-2e13, 0, *zeros], [0, 0, *zeros]]
    assert lstsq(A, [7.42e27, -4e12, 1], "gd").x == pytest.approx([0.2, 2, *zeros], rel=1e-10)


def test_a_distant_start_does_not_hide_a_small_answer():
    try:
        (x,) = gradient_descent([[2.0**400], [1]], [0, 1], start=[1], digits=50).x
    except ConvergenceError:
        return
    assert float(x) == pytest.approx(2.0**-800, rel=1e-10, abs=0)


def test_descent_states_a_tolerance_below_floats():
    assert "within 1e-400 of" in gradient_descent([[2]], [1], tolerance="1e-400", digits=500).reason


def test_a_callback_must_be_callable():
    with pytest.raises(InputError, match="callback"):
        gradient_descent([[1]], [1], callback=3)


@pytest.mark.parametrize("options", [{"digits": 4}, {"digits": 30}])
def test_a_callback_has_its_callers_decimal_context(options):
    seen = set()
    with decimal.localcontext(decimal.Context(prec=7)):
        gradient_descent(
            [[1, 0], [0, 2]],
            [1, 2],
            callback=lambda x: seen.add(str(decimal.Decimal(1) / 3)),
            **options,
        )
    assert seen == {"0.3333333"}


def test_descent_refuses_a_column_of_noise_without_factoring(monkeypatch):
    monkeypatch.setattr("pure_lsq.solvers.data_matrix.NormalEquations", None)
    A = [[1, math.cos(math.pi * k), math.sin(math.pi * k)] for k in range(8)]
    for rows in (A, [dict(enumerate(row)) for row in A]):
        with pytest.raises(InputError, match="column 2 is as small as the rounding errors"):
            lstsq(rows, [1, 3, 2, 5, 4, 6, 2, 1], "gd")
    b = [2 + 1e15 * row[2] for row in A]  # which plainly depends on that column
    assert lstsq(A, b, "gd").x[2] == pytest.approx(1e15, rel=1e-9)


def test_rows_whose_sizes_span_more_than_a_float_can_square():
    tiny = 2.0**-600
    assert gradient_descent([[1, 1], [tiny, -tiny]], [3, tiny]).x == pytest.approx([2, 1], rel=1e-9)
