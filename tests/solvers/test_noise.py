"""What is known of the entries decides the rank, and nothing else does."""

import math
import random
from fractions import Fraction as F
from functools import partial

import gallery
import oracle
import pytest

from pure_lsq import InputError, Matrix, lstsq


def test_whole_numbers_are_exact():
    rows = [[10**8 + 1, 10**8], [10**8, 10**8 - 1]]
    assert Matrix(rows).det() == -1.0
    assert (lstsq(rows, [1, 0]).x, lstsq(rows, [1, 0]).rank) == ([1 - 10**8, 10**8], 2)
    assert Matrix([*rows, [0.5, 0.5 - 0.5e-8]]).rank() == 2
    assert Matrix(gallery.pascal(18)).det() == 1.0 and Matrix(gallery.pascal(28)).rank() == 28


@pytest.mark.parametrize("unit", [1e-9, 1, 1e13, 1e15, 4e15, 1e17])
def test_floats_that_are_whole_by_chance_are_not_exact(unit):
    rng = random.Random(1)
    x = [rng.random() * unit for _ in range(200)]
    assert Matrix([[v, v / 3, 0.7 * unit] for v in x]).rank() == 2


def test_a_float32_has_its_own_last_place():
    np = pytest.importorskip("numpy")
    x = np.array(gallery.gaussian(0, 1, 30)[0], dtype=np.float32)
    array = np.column_stack([x, 3 * x])
    for rows in (array, [[1, *row] for row in array], Matrix(array).T.T):
        assert lstsq(rows, x).rank == Matrix(rows).rank() == len(rows[0]) - 1
    assert lstsq(array, x).x == pytest.approx([0.1, 0.3], rel=1e-6)
    assert Matrix(array.astype(float)).rank() == Matrix(array, exact=True).rank() == 2
    assert type(Matrix(array)[0, 0]) is float
    frame = pytest.importorskip("pandas").DataFrame({"x": x, "y": 3 * x, "z": range(30)})
    assert Matrix(frame).rank() == 2


def test_floats_printed_at_length_are_still_floats():
    rows = [[f"{v:.18e}", f"{v / 3:.18e}"] for v in gallery.gaussian(1, 1, 20)[0]]
    assert lstsq(rows, range(20)).rank == 1


def test_a_heavy_row_does_not_hide_a_dependency_nor_make_one():
    rows = [[a, a / 3, c] for a, c in gallery.gaussian(2, 8, 2)]
    heavy = [[[x * 1e40 ** (i < 2) for x in row] for i, row in enumerate(rows)] for _ in range(2)]
    heavy[1][5][1] *= 1 + 1e-9
    assert [Matrix(A).rank() for A in heavy] == [2, 3]


def test_a_smooth_kernel_has_the_rank_of_its_singular_values():
    points = [i / 59 for i in range(60)]
    A = Matrix([[2.0 ** (-9 * (p - q) ** 2) for q in points] for p in points])
    assert A.rank(rtol=1e-14) <= A.rank() == len(A.pivot_columns()) <= A.rank(rtol=1e-17)


WAVES = [[1, math.cos(math.pi * k), math.sin(math.pi * k)] for k in range(8)]
READINGS = [1, 3, 2, 5, 4, 6, 2, 1]


def test_a_column_that_may_be_noise_is_refused():
    c, s = math.cos(0.7), math.sin(0.7)
    there_and_back = [
        [x, c * (c * y) + s * (s * y), c * (s * y) - s * (c * y)]
        for x, y in gallery.gaussian(3, 9, 2)
    ]
    for rows in (WAVES, there_and_back):
        b = [*READINGS, 7][: len(rows)]
        for attempt in (Matrix(rows).rank, Matrix(rows).pinv, partial(lstsq, rows, b)):
            with pytest.raises(
                InputError, match="column 2 .*rtol=1e-12 drops it, and rtol=0 keeps"
            ):
                attempt()


def test_rtol_settles_a_column_that_may_be_noise():
    assert lstsq(WAVES, READINGS, rtol=1e-12).x == pytest.approx([3, -0.75, 0], abs=1e-14)
    assert lstsq(WAVES, READINGS, rtol=0).x == list(map(float, oracle.lstsq(WAVES, READINGS)))
    assert (Matrix(WAVES).rank(rtol=1e-12), Matrix(WAVES).rank(rtol=0)) == (2, 3)


def test_tiny_units_are_data_where_that_is_plain():
    u, noise = gallery.gaussian(4, 2, 12)
    rows, b = [[1, v * 1e-15] for v in u], [2 + 3 * v + e / 100 for v, e in zip(u, noise)]
    assert lstsq(rows, b).x == list(map(float, oracle.lstsq(rows, b)))
    for tiny in ([f"{v}e-16" for v in range(12)], [float(f"{v:.4}e-15") for v in u]):
        assert Matrix([[1, v] for v in tiny]).rank() == 2
    assert Matrix([[1, F(v)] for _, v in rows]).rank() == 2
    with pytest.raises(InputError, match="column 1"):
        lstsq(rows, [2] * 12)
