"""The theorem: each enclosure holds the solution. And what follows: the nearest float."""

import random
from fractions import Fraction as F
from itertools import islice

import gallery
import oracle
import pytest

from pure_lsq import Matrix, SingularError, lstsq
from pure_lsq.arithmetic import FLOAT
from pure_lsq.arithmetic.precision import ladder
from pure_lsq.arithmetic.scaled import scaled
from pure_lsq.rounded.condition import ENOUGH, good_bits
from pure_lsq.solvers import square
from pure_lsq.solvers.data_matrix import DataMatrix


def assert_encloses(enclosures, solution):
    widths = []
    for centre, radii, denominator in islice(enclosures, 4):
        assert all(abs(x * denominator - c) <= r for x, c, r in zip(solution, centre, radii))
        widths.append(F(max(radii), denominator))
    assert widths[-1] <= widths[0] / 2**12


@pytest.mark.parametrize("name", gallery.FAMILIES)
@pytest.mark.parametrize("n", [3, 7])
def test_every_error_bound_contains_the_exact_answer(name, n):
    rows, (b,) = gallery.FAMILIES[name](n), gallery.gaussian(n, 1, n)
    A = DataMatrix(rows, n, FLOAT)
    field = next(f for f in ladder(FLOAT, rows) if good_bits(f.bits, A.lu(f)[1], n) >= ENOUGH)
    lu, lost = A.lu(field)
    by_elimination = square._Eliminated(A, lu, field, lost)
    x = [row[-1] for row in oracle.rref([[*row, v] for row, v in zip(rows, b)])[0]]
    assert_encloses(by_elimination.refine(scaled(b)), x)
    assert_encloses(A.equations.basic.refine(A.columns.moments(scaled(b))), x)


@pytest.mark.parametrize("seed", range(12))
def test_the_bound_survives_the_step_to_the_shortest_solution(seed):
    rng = random.Random(seed)
    m, n = rng.randint(2, 8), rng.randint(3, 8)
    rows = oracle.planted(rng, m, n, rng.randint(1, min(m, n - 1)))
    (b,), A = gallery.gaussian(seed, 1, m), DataMatrix(rows, n, FLOAT)
    solver = A.equations.shortest(A.equations.basic)
    assert_encloses(solver.refine(A.columns.moments(scaled(b))), oracle.lstsq(rows, b))


def test_solve_gives_the_nearest_float():
    assert Matrix([[1, 2], [3, 4]]).solve([5, 6]) == [-4.0, 4.5]
    for rows in (gallery.planted(1e7, 60), gallery.wilkinson(60)):
        (b,) = gallery.gaussian(0, 1, 60)
        x, _ = gallery.solve(rows, [[v] for v in b])
        assert Matrix(rows).solve(b) == [float(v) for (v,) in x]


@pytest.mark.parametrize("digits", [None, 30])
@pytest.mark.parametrize("condition", [10, 1e12])
def test_solve_gives_exact_zeros_and_settles_ties(condition, digits):
    rows = gallery.planted(condition, 6)
    x = [0, F(1, 3), 1 + F(1, 2**53), 0, 1 + F(3, 2**53), F(1, 10**200)]
    b = [v for (v,) in oracle.multiply(oracle.exact(rows), [[v] for v in x])]
    found = Matrix(rows).solve(b, exact=False, digits=digits)
    assert (found[0], found[3]) == (0, 0)
    assert digits or found == list(map(float, x))


def test_the_pseudoinverse_of_a_rotated_kahan_matrix_keeps_its_digits():
    A = gallery.rotated(gallery.kahan(60), 1, height=61)
    expected = gallery.least_squares(A, [row[:3] for row in oracle.identity(61)])
    assert oracle.distance(Matrix(A).pinv()[:, :3], expected) < oracle.largest(expected) / 10**15


def test_a_float_matrix_that_is_singular_only_to_rounding_says_so():
    A = Matrix(oracle.hilbert(12), exact=False)
    with pytest.raises(SingularError, match="to working precision.*exact=True or digits=") as error:
        A.solve([1] * 12)
    assert "no solution" not in str(error.value)
    x, _ = gallery.solve(A.tolist(), [[1]] * 12)
    assert list(map(float, A.solve([1] * 12, digits=30))) == [float(v) for (v,) in x]


def test_a_matrix_whose_rows_are_long_text_keeps_its_digits():
    rows = [["1", f"1.00000000000000000000{k}"] for k in (101, 301, 701)]
    found = lstsq(rows, [101, 301, 701])
    assert (found.rank, found.x) == (2, [-1e23, 1e23])
