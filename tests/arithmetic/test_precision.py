"""Our precision neither disturbs nor depends on the caller's."""

import decimal
import random
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction as F

import mpmath
import oracle
import pytest

from pure_lsq import (
    Matrix,
    fit,
    lstsq,
)


def gaussian(seed, m, n):
    rng = random.Random(seed)
    return [[rng.gauss(0, 1) for _ in range(n)] for _ in range(m)]


def results(A):
    definite = A.T @ A
    methods = [lstsq(A, [1, 2, 3, 4], method).x for method in ("normal", "qr", "svd", "gd")]
    factors = [*A.qr(), *A.svd(), *definite.cholesky(), A.qr().solve([1, 2, 3, 4])]
    return [*methods, *factors, A.pinv(), A.cond(), definite.inv(), definite.det()]


def test_threads_at_different_digits_do_not_disturb_each_other():
    def work(digits):
        A = Matrix([[3, 1], [1, 7]], digits=digits)
        return [(A.svd().s, A.solve([1, 1]), A.norm()) for _ in range(20)]

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(work, [20, 200, 20, 90])) == list(map(work, [20, 200, 20, 90]))
    assert mpmath.mp.dps == 15


def test_the_callers_decimal_settings_change_nothing():
    expected = results(Matrix(gaussian(4, 4, 3), digits=30))
    traps = [decimal.Inexact, decimal.Rounded, decimal.FloatOperation]
    with decimal.localcontext(decimal.Context(2, decimal.ROUND_UP, traps=traps)) as context:
        assert results(Matrix(gaussian(4, 4, 3), digits=30)) == expected
        assert decimal.getcontext() is context and context.prec == 2


@pytest.mark.parametrize("kind", [F, mpmath.mpf])
def test_columns_of_other_number_types(kind):
    x, y = gaussian(6, 2, 9)
    coef = fit("y ~ x", {"x": list(map(kind, x)), "y": list(map(kind, y))}, exact=True).coef
    assert list(coef.values()) == oracle.lstsq(oracle.exact([[1, v] for v in x]), list(map(F, y)))
