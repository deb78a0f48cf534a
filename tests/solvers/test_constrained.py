import json
import math
import random
from decimal import Decimal
from fractions import Fraction as F
from itertools import product

import gallery
import oracle
import pytest

from pure_lsq import InputError, Matrix, ShapeError, lstsq
from pure_lsq.cli import main


def times(A, x):
    return [sum(F(a) * v for a, v in zip(row, x)) for row in A]


def best_on_face(A, b, C, d):
    """The shortest minimiser with Cx = d: C⁺d, plus least squares in the null space of C."""
    n, pinv = len(A[0]), oracle.pinv(C)
    start = times(pinv, d)
    N = [[(i == j) - p for j, p in enumerate(r)] for i, r in enumerate(oracle.multiply(pinv, C))]
    rest = oracle.lstsq(oracle.multiply(A, N), [v - w for v, w in zip(b, times(A, start))])
    return [start[j] + rest[j] for j in range(n)] if times(C, start) == d else None


def best_of_all_faces(A, b, C, d, low, high):
    found, units = [], oracle.identity(len(low))
    for held in product(*({None, *ends} for ends in zip(low, high))):
        rows = [unit for unit, bound in zip(units, held) if bound is not None]
        sides = [bound for bound in held if bound is not None]
        x = best_on_face(A, b, [[0] * len(low), *C, *rows], [0, *d, *sides])
        if x and all(
            (a is None or a <= v) and (z is None or v <= z) for v, a, z in zip(x, low, high)
        ):
            loss = sum((v - w) ** 2 for v, w in zip(b, times(A, x)))
            found.append((loss, sum(v * v for v in x), x))
    return min(found)[2] if found else None


@pytest.mark.parametrize("seed", range(60))
def test_the_answer_is_the_best_of_all_active_sets(seed):
    """Small whole numbers make ties and degenerate corners common."""
    rng = random.Random(seed)
    m, n = rng.randint(1, 5), rng.randint(1, 4)
    A, b = (
        oracle.planted(rng, m, n, rng.randint(0, min(m, n) + 1), 2),
        rng.choices(range(-4, 5), k=m),
    )
    C = oracle.planted(rng, rng.randint(0, 2), n, rng.randint(1, 2), 1)
    d, ridge = rng.choices([0, 0, 1, -2], k=len(C)), rng.choice([0, 0, 0, 4])
    low, high = rng.choices([None, 0, 0, -1], k=n), rng.choices([None, None, 0, 1], k=n)
    taller = A + [[x * math.isqrt(ridge) for x in row] for row in oracle.identity(n)]
    expected = best_of_all_faces(taller, b + [0] * n, C, d, low, high)
    options = {"equal": (C, d), "bounds": (low, high), "ridge": ridge}
    if expected is None:
        with pytest.raises(InputError, match="the constraints are infeasible"):
            lstsq(A, b, **options)
        return
    assert lstsq(A, b, exact=True, **options).x == expected
    assert lstsq(A, b, **options).x == list(map(float, expected))
    assert oracle.distance([lstsq(A, b, digits=30, **options).x], [expected]) < 1e-29


@pytest.mark.parametrize("m, n, rank", [(12, 40, 12), (20, 20, 8), (40, 15, 15)])
def test_larger_problems_meet_the_conditions_for_a_minimum(m, n, rank):
    rng = random.Random(n)
    A, b = oracle.planted(rng, m, n, rank), rng.choices(range(-999, 999), k=m)
    x = lstsq(A, b, bounds=(0, 1), exact=True).x
    pull = times(oracle.transpose(A), [v - w for v, w in zip(b, times(A, x))])
    assert all(0 <= v <= 1 and (not g or v == (g > 0)) for v, g in zip(x, pull))
    assert lstsq(A, b, bounds=(0, 1)).x == list(map(float, x))


def test_columns_that_depend_to_within_rounding_are_not_exploited():
    left, right = Matrix(gallery.gaussian(1, 10, 4)), Matrix(gallery.gaussian(2, 4, 10))
    (b,) = gallery.gaussian(3, 1, 10)
    expected = lstsq(Matrix(left, exact=True) @ right, b, nonnegative=True).x
    assert lstsq(left @ right, b, nonnegative=True).x == pytest.approx(expected, abs=1e-12)


def test_forms_of_constraints():
    A, b = [[1, 0], [0, 1]], [3, -1]
    assert (
        lstsq(A, b, equal=([1, 1], 1)).x
        == lstsq(A, b, equal=([{0: 1, 1: 1}], [1])).x
        == [2.5, -1.5]
    )
    assert lstsq(A, b, equal=([{0: 2}], [1])).x == [0.5, -1]
    assert lstsq(A, b, equal=([[0.1, 0.2], [0.3, 0.6]], [0.1, 0.3])).x == pytest.approx([3, -1])
    assert lstsq(A, b, bounds=(-math.inf, ["1.5", math.inf])).x == [1.5, -1]
    assert lstsq(A, b, equal=({0: 2}, 1)).x == [0.5, -1]
    assert lstsq(A, b, bounds=(Decimal("-inf"), "+inf")).x == [3, -1]
    assert lstsq(A, b, bounds=(-5, 2), nonnegative=True).x == [2, 0]
    assert lstsq(A, [[3, 0], [-1, 9]], bounds=(0, 2)).x == Matrix([[2, 0], [0, 2]])


@pytest.mark.parametrize(
    "options, error, message",
    [
        ({"bounds": (1, [2, 0])}, InputError, "infeasible: entry 1 of x has the low bound 1"),
        (
            {"equal": ([[1, 1], [1, 0], [2, 2]], [1, 0, 3])},
            InputError,
            "row 2 .* contradicts row 0$",
        ),
        ({"equal": ([[0, 0]], [1])}, InputError, "row 0 of equal= sets 0 equal"),
        ({"equal": ([1, 1], 3), "bounds": (0, 1)}, InputError, "no x within bounds= satisfies"),
        ({"equal": ([1, 1], 0.2), "bounds": (0.1 + 1e-15, None)}, InputError, "no x within"),
        ({"equal": ([1, 1], 4e15 - 1), "bounds": (2e15, None)}, InputError, "no x within"),
        ({"equal": ([], 1)}, ShapeError, "C has 0 columns"),
        ({"bounds": 0}, InputError, "takes a pair"),
        ({"bounds": ([0], None)}, ShapeError, "2 unknowns, but 1 low bounds"),
        ({"bounds": (math.inf, None)}, InputError, "low bound 0: inf is not finite"),
        ({"equal": ([[1, 1, 1]], [1])}, ShapeError, "C has 3 columns"),
        ({"equal": ([[1, "x"]], [1])}, InputError, "in equal=.*row 0, column 1"),
        ({"bounds": (0, 1), "method": "qr"}, InputError, "their own algorithm"),
    ],
)
def test_bad_constraints_are_named(options, error, message):
    with pytest.raises(error, match=message):
        lstsq([[1, 0], [0, 1]], [1, 2], **options)


def test_the_command(write, capsys):
    texts = {"A": "1 0 0\n0 1 0\n0 0 1\n", "b": "3\n-4\n2\n", "C": "1 1 1\n", "d": "1\n"}
    A, b, C, d = (str(write(text, name)) for name, text in texts.items())
    options = ["--equal", C, d, "--bounds", "-1", "1,none,none", "--format", "json"]
    assert main(["solve", A, b, *options]) == 0
    assert json.loads(capsys.readouterr().out)["x"] == [1, -1, 1]


def test_bounds_near_the_end_of_the_range_of_floats():
    A = [
        [3.822680135743146e-298, -1.9113229793043398e-298],
        [1.911331637511738e-298, -9.556204770908099e-299],
    ]
    b = [4.0, 8.0]
    x = lstsq(A, b, nonnegative=True, exact=True).x
    pull = times(oracle.transpose(A), [F(v) - w for v, w in zip(b, times(A, x))])
    assert all(v >= 0 >= g and not v * g for v, g in zip(x, pull))


@pytest.mark.parametrize("n", range(2, 14))
@pytest.mark.parametrize("side", [0, 1])
def test_shares_that_miss_their_sum_only_by_rounding_are_feasible(n, side):
    bounds = [None, None]
    bounds[side] = 1 / n
    x = lstsq(Matrix.identity(n), list(range(n)), equal=([1] * n, 1), bounds=bounds).x
    assert x == pytest.approx([1 / n] * n, rel=0, abs=2e-16)
    assert all(v <= 1 / n if side else v >= 1 / n for v in x)


def test_only_rounded_equations_get_slack():
    A, b = Matrix.identity(12), [1] * 12
    options = {
        "equal": ([[1] * 11 + [0], [0] * 10 + [1, 0]], [1, 0]),
        "bounds": ([0.1] * 10 + [None, 0], None),
    }
    assert lstsq(A, b, **options).x == [0.1] * 10 + [0, 1]
    with pytest.raises(InputError, match="infeasible"):
        lstsq(A, b, exact=True, **options)
