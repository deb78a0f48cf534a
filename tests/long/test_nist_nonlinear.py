"""All of NIST's nonlinear sets: python -m pytest tests/long/test_nist_nonlinear.py"""

import pytest
from benchmarks import nist_nonlinear as nist

from pure_lsq import fit_nonlinear


def test_every_set_from_both_starts_and_from_none(shared):
    for name in nist.formulas(shared):
        s = nist.load(shared, name)
        for start in s.starts:
            found = fit_nonlinear(s.formula, s.data, start=start)
            assert nist.digits(map(found.params.get, s.params), s.params) >= 10, name
            assert nist.digits(map(found.stderr.get, s.params), s.stderr) >= 8, name
        assert fit_nonlinear(s.formula, s.data).rss == pytest.approx(s.rss, rel=1e-9, abs=0), name
