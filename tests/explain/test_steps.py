import random
from fractions import Fraction as F

import oracle
import pytest
from conftest import ROOT
from hypothesis import given
from hypothesis import strategies as st

from pure_lsq import LimitError, explain

THERMOCOUPLE = ROOT / "docs/examples/thermocouple.csv"


@given(seed=st.integers(0, 10**6), m=st.integers(1, 5), n=st.integers(1, 5), exact=st.booleans())
def test_the_listed_row_operations_reproduce_each_matrix(seed, m, n, exact):
    rng = random.Random(seed)
    A = oracle.planted(rng, m, n, rng.randint(0, 5), size=2)
    b = [sum(row) + rng.choice([0, 0, 0, F(1, 2)]) for row in A]
    worked, rows = (
        explain.elimination(A, b, exact=exact),
        oracle.exact([*r, v] for r, v in zip(A, b)),
    )
    for step in (step for step in worked if "matrix" in step.values):
        if operation := step.values["operation"]:
            i, k = operation.row - 1, operation.other - 1
            if operation.kind == "swap":
                if exact:  # only at a zero pivot
                    assert rows[i][next(j for j, x in enumerate(rows[k]) if x)] == 0
                rows[i], rows[k] = rows[k], rows[i]
            else:
                rows[i] = [x - F(operation.factor) * y for x, y in zip(rows[i], rows[k])]
        assert oracle.distance(step.values["matrix"], rows) <= (0 if exact else 1e-12)
    pivots = oracle.rref([[*row, v] for row, v in zip(A, b)])[1]
    if n in pivots:
        row = rows[worked.steps[-1].values["contradiction"] - 1]
        assert worked.result is None and oracle.largest([row[:-1]]) < 1e-12 < abs(row[-1])
    else:
        directions = worked.steps[-1].values["directions"]
        assert len(directions) == n - len(pivots)
        images = oracle.multiply(oracle.exact([worked.result, *directions]), oracle.transpose(A))
        assert oracle.distance(images, [b] + [[0] * m] * len(directions)) <= (0 if exact else 1e-12)


def test_each_reflector_is_the_mirror_that_it_claims():
    for A in ([[12, -51, 4], [6, 167, -68], [-4, 24, -41]], [[1, 1], [1, 2], [1, 4]]):
        worked, now = explain.qr(A), oracle.exact(A)
        mirrors = [step.values for step in worked if "v" in step.values]
        for mirror in mirrors:
            (v,), tau = oracle.exact([mirror["v"]]), F(mirror["tau"])
            H = [[(i == j) - tau * p * q for j, q in enumerate(v)] for i, p in enumerate(v)]
            now = oracle.multiply(H, now)
            assert oracle.distance(mirror["matrix"], now) < 1e-14
        assert len(mirrors) == 2 and oracle.distance(worked.result.R, now[: len(A[0])]) < 1e-14
        assert worked.result.R.exact == (A[0][0] == 12) != ("rounded" in worked.steps[0].text)


def test_a_fit_from_its_design_matrix():
    worked = explain.fit("emf ~ T", THERMOCOUPLE)
    values = {name: value for step in worked for name, value in step.values.items()}
    assert values["ATA"].tolist() == [[7, 455], [455, 30275]] and values["sum_tb"] == F("965.45")
    assert values["x"] == [F(-5357, 2800), F(849, 14000)] and values["ATr"] == [0, 0]
    assert explain.fit("emf ~ T", THERMOCOUPLE, weights="T").steps[-2].values == {"ATWr": [0, 0]}


def test_deficient_least_squares_and_the_pseudoinverse():
    A = [[1, 2, 3], [2, 4, 6], [1, 0, 1], [0, 1, 1]]
    assert explain.lstsq(A, [1, 2, 3, 4]).result == oracle.lstsq(A, [1, 2, 3, 4])
    worked = explain.pinv(A)
    factors, inverses = worked.steps[1].values, worked.steps[2].values
    assert (factors["C"] @ factors["F"]).tolist() == A
    assert (
        (inverses["F_pinv"] @ inverses["C_pinv"]).tolist()
        == oracle.pinv(A)
        == worked.result.tolist()
    )
    assert worked.text().count("holds.") == 4 and explain.pinv([[0]]).result[0, 0] == 0


def test_descent_says_why_it_stopped():
    A, b = [[1, 0], [0, 3]], [1, 3]
    assert "exactly zero" in explain.descent(A, b).steps[-1].text
    assert "negligible" in explain.descent(A, b, "steepest", exact=False).steps[-1].text
    failed = explain.descent(A, b, learning_rate=1)
    assert failed.result is None and "diverges" in failed.steps[-1].text


def test_a_large_problem_is_refused_until_the_limit_is_raised():
    with pytest.raises(LimitError, match="limit is 12"):
        explain.elimination(oracle.identity(13))
    assert explain.elimination(oracle.identity(13), limit=13).steps[-1].values == {"rank": 13}
