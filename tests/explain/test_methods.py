import math
import random
from fractions import Fraction as F

import oracle
import pytest

from pure_lsq import Matrix, explain
from pure_lsq.cli import main

HILBERT = [[1 / (i + j + 1) for j in range(12)] for i in range(12)]
LAUCHLI = [[1, 1], [1e-8, 0], [0, 1e-8]]


def matrices():
    for seed in range(25):
        rng = random.Random(seed)
        m, n = rng.randint(1, 4), rng.randint(1, 4)
        yield oracle.planted(rng, m, m if seed % 2 else n, rng.randint(1, 4), size=3)


def replayed(worked, start):
    rows = oracle.exact(start)
    for step in (step for step in worked if step.values.get("operation")):
        kind, i, k, factor = step.values["operation"]
        if kind == "swap":
            rows[i - 1], rows[k - 1] = rows[k - 1], rows[i - 1]
        elif kind == "divide":
            rows[i - 1] = [x / factor for x in rows[i - 1]]
        else:
            rows[i - 1] = [x - factor * y for x, y in zip(rows[i - 1], rows[k - 1])]
        assert step.values["matrix"].tolist() == rows
    return rows


def test_the_listed_operations_give_the_reduced_form_and_the_inverse():
    for A in matrices():
        reduced, pivots, _ = oracle.rref(A)
        assert replayed(explain.rref(A), A) == reduced == explain.rref(A).result.tolist()
        assert oracle.distance(explain.rref(A, exact=False).result, reduced) < 1e-12
        if len(A) == len(A[0]):
            worked = explain.inv(A)
            rows = replayed(worked, [a + e for a, e in zip(A, oracle.identity(len(A)))])
            if len(pivots) < len(A):
                assert worked.result is None and "singular" in worked.steps[-1].text
            else:
                assert [r[len(A) :] for r in rows] == oracle.inverse(A) == worked.result.tolist()


def is_orthonormal(Q):
    return oracle.distance(Q.T @ Q, oracle.identity(Q.shape[1])) < 1e-11


def test_gram_schmidt_and_the_svd_give_factors_at_any_shape_and_rank():
    for A in filter(oracle.largest, matrices()):
        Q, R = explain.gram_schmidt(A).result
        assert is_orthonormal(Q) and oracle.distance(Q @ R, A) < 1e-12
        assert len(R) == len(oracle.rref(A)[1])
        U, s, Vt = explain.svd(A).result
        assert is_orthonormal(U) and is_orthonormal(Vt.T) and s == sorted(s, reverse=True)
        assert oracle.distance(U @ Matrix.diagonal(s) @ Vt, A) < 1e-11
    assert explain.svd([[3, 0], [4, 5]]).steps[1].values["polynomial"] == [1, -50, 225]


def test_classical_gram_schmidt_loses_the_orthogonality_that_the_modified_one_keeps():
    A = [[1, 1, 1], [1e-8, 0, 0], [0, 1e-8, 0], [0, 0, 1e-8]]
    classical, modified = (explain.gram_schmidt(A, modified=m).steps[-1] for m in (False, True))
    assert classical.values["QTQ"][1, 2] == pytest.approx(0.5)
    assert abs(modified.values["QTQ"][1, 2]) < 1e-15


def test_four_digits_fail_without_pivoting():
    """By hand: 5.291/0.003 = 1764, 1764·59.14 = 104300, and 1764·59.17 = 104400."""
    A, b = [[0.003, 59.14], [5.291, -6.130]], [59.17, 46.78]
    worked = explain.elimination(A, b, digits=4, pivoting=False)
    assert worked.steps[1].values["operation"].factor == 1764
    assert worked.steps[1].values["matrix"][1] == [0, -104300, -104400]
    assert list(map(float, worked.result)) == [-10, 1.001]
    assert "the true values are 10, 1" in worked.steps[-1].text
    assert explain.elimination(A, b, digits=4).result == [10, 1]


def test_pivoting_can_be_demanded_or_forbidden():
    assert explain.elimination([[1, 2], [3, 4]], pivoting=True).result.tolist() == [
        [3, 4],
        [0, F(2, 3)],
    ]
    for method in (explain.elimination, explain.rref, explain.inv):
        stuck = method([[0, 1], [1, 0]], pivoting=False)
        assert stuck.result is None and "is 0" in stuck.steps[-1].text


def test_four_digits_spoil_the_normal_equations():
    """By hand: 1.02² = 1.040 and 1.06² = 1.124; then 3.164 - 1.027·3.08 = 3.164 - 3.163."""
    worked = explain.lstsq([[1, 1], [1, "1.02"], [1, "1.06"]], [1, 2, 4], digits=4)
    assert [list(map(float, r)) for r in worked.steps[1].values["ATA"]] == [
        [3, 3.08],
        [3.08, 3.164],
    ]
    assert float(worked.result[1]) == 91 and "the true values are -49, 50" in worked.steps[2].text


def test_normal_equations_show_the_digits_that_make_them_solvable():
    worked = explain.lstsq(LAUCHLI, [3, 1e-8, 2e-8])
    assert "Rounding has made AᵀA singular" in worked.steps[2].text
    assert "1.0000000000000001" in worked.text() and worked.result == [1, 2]
    assert "1.000000000001" in explain.lstsq([[1, 1], [1e-6, 0], [0, 1e-6]], [3, 0, 0]).text()
    assert explain.svd(LAUCHLI).steps[-1].values["s"] == pytest.approx(
        [math.sqrt(2), 1e-8], rel=1e-14, abs=0
    )


@pytest.mark.parametrize("b", [None, [1] * 12, [1] + [0] * 11, list(map(sum, HILBERT))])
def test_rounding_is_not_called_a_contradiction(b):
    worked = explain.elimination(HILBERT, b)
    ending = worked.steps[-1].text
    assert (
        "singular to working precision" in ending and "exact=True" in ending and "digits=" in ending
    )
    assert not any("contradiction" in step.text for step in worked)


@pytest.mark.parametrize("topic", ["rref", "inv", "gram-schmidt", "svd"])
def test_each_method_is_a_command(topic, write, capsys):
    A = str(write("2 1\n1 1\n"))
    for options in ([], ["--digits", "4"], ["--float", "--format", "json"]):
        assert main(["explain", topic, A, *options]) == 0
    assert "Step 2" in capsys.readouterr().out
    assert main(["explain", topic, A, "--no-pivoting"]) == (0 if topic in ("rref", "inv") else 2)


def test_the_svd_blames_the_gram_matrix_only_for_digits_that_it_lost():
    pytest.importorskip("mpmath")
    assert "rounded away" not in explain.svd([[1, 1], [1, 1], [0, 0]], digits=4).steps[-1].text
    last = explain.svd([[1, 1], ["0.01", 0], [0, "0.01"]], digits=4).steps[-1]
    assert "rounded away" in last.text  # the values are √2.0001 and 0.01
    assert list(map(float, last.values["s"])) == [1.414, 0.01]
