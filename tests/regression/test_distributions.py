"""Tails against mpmath, by numerical integration of the densities."""

import math

import mpmath
import pytest

from pure_lsq import InputError
from pure_lsq.regression.distributions import chi2_isf, chi2_sf, f_isf, f_sf, t_isf, t_sf

mp = mpmath.MPContext()
mp.dps = 30
PROBABILITIES = [0.5, 0.02, 1e-12, 1e-300]


def tail(log_density, x):
    """The integral beyond x, over u = log x, in steps that suit the density's rate of fall."""
    start = mp.log(x)
    top, step = log_density(start), mp.mpf(1e-7)
    while log_density(start + step) > top - 1:
        step *= 2
    points = [start + step * k for k in (0, 0.25, 0.5, 0.75, 1, 2, 4, 10, 30, 120)]
    return mp.exp(top) * mp.quad(
        lambda u: mp.exp(log_density(u) - top), points, method="gauss-legendre", maxdegree=4
    )


def chi2_tail(x, df):
    a = mp.mpf(df) / 2
    constant = mp.loggamma(a)
    return tail(lambda u: a * u - mp.exp(u) - constant, mp.mpf(x) / 2)


def f_tail(x, df1, df2):
    a, b = mp.mpf(df1) / 2, mp.mpf(df2) / 2
    constant = mp.log(mp.beta(a, b))
    return tail(lambda u: a * u - (a + b) * mp.log(1 + mp.exp(u)) - constant, x * a / b)


def check(sf, isf, reference, p, *df):
    x = isf(p, *df)
    want = reference(x, *df)
    assert abs(sf(x, *df) / want - 1) < 1e-14
    ends = [reference(x * (1 + way * mp.mpf(1e-14)), *df) for way in (1, -1)]
    assert ends[0] < p < ends[1]


@pytest.mark.parametrize("p", PROBABILITIES)
@pytest.mark.parametrize("df", [1, 2, 37, 10**4, 10**7])
def test_chi2_and_t(df, p):
    check(chi2_sf, chi2_isf, chi2_tail, p, df)
    check(t_sf, t_isf, lambda t, df: f_tail(mp.mpf(t) ** 2, 1, df) / 2, min(p, 0.49), df)


@pytest.mark.parametrize("p", PROBABILITIES)
@pytest.mark.parametrize("df", [(3, 2), (200, 15), (4, 10**7), (10**7, 5), (10**7, 10**7)])
def test_f(df, p):
    check(f_sf, f_isf, f_tail, p, *df)


def test_closed_forms_and_the_other_side():
    assert (t_sf(0, 3), t_isf(0.5, 3), t_sf(-1, 1), t_isf(0.75, 1)) == (0.5, 0, 0.75, -1)
    assert chi2_isf(1 - 2**-40, 2) == pytest.approx(-2 * math.log1p(-(2**-40)), rel=1e-15, abs=0)
    assert (chi2_sf(1e300, 5), f_sf(0, 2, 2), f_sf(3, 2, 2)) == (0, 1, 0.25)
    with mpmath.workdps(120):
        assert (
            abs(mpmath.mpf(chi2_sf(7, 1, digits=100)) / mpmath.erfc(mpmath.sqrt(3.5)) - 1) < 1e-100
        )
    for attempt in (lambda: t_isf(0, 3), lambda: t_sf(1, 0), lambda: f_sf(math.nan, 1, 1)):
        with pytest.raises(InputError):
            attempt()
