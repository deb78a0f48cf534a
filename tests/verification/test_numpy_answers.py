"""numpy's sound answers pass, and those with a planted or a real error fail."""

from fractions import Fraction

import pytest

from pure_lsq import verify, verify_factors, verify_pinv

numpy = pytest.importorskip("numpy")
sound_answers = pytest.importorskip("tests.benchmarks.sound_answers")
every_kind = pytest.mark.parametrize("kind", sound_answers.MATRICES)


@every_kind
def test_solutions_pass_until_an_error_is_planted(kind):
    sound, planted = sound_answers.tally(kind, 9)
    assert all(sound) and not any(planted) and len(planted) > 2 * len(sound)


@every_kind
def test_factors_pass_until_an_error_is_planted(kind):
    for A, _ in sound_answers.problems(kind, 2):
        G = A.T @ A + numpy.eye(A.shape[1])
        claims = [
            ("qr", A, numpy.linalg.qr(A)),
            ("svd", A, numpy.linalg.svd(A)),
            ("eigh", G, numpy.linalg.eigh(G)),
            ("cholesky", G, [numpy.linalg.cholesky(G)]),
            ("inv", G, [numpy.linalg.inv(G)]),
        ]
        for name, M, (*others, last) in claims:
            assert verify_factors(name, M, *others, last)
            assert not verify_factors(name, M, *others, with_error(last))
        assert verify_pinv(A, numpy.linalg.pinv(A))
        assert not verify_pinv(A, with_error(numpy.linalg.pinv(A)))


def with_error(M):
    return M * (1 + 1e-6 * (abs(M) == abs(M).max()))


def test_dropping_a_real_direction_fails(shared):
    lines = (shared / "nist/Filip.dat").read_text().splitlines()[60:]
    y, x = zip(*filter(None, map(str.split, lines)))
    exact = [[Fraction(value) ** k for k in range(11)] for value in x]
    A, b = numpy.array(exact, float), numpy.array(y, float)
    for given in ((A, b), (exact, y)):
        assert verify(*given, numpy.linalg.lstsq(A, b, rcond=None)[0]).status == "wrong"
        Q, R = numpy.linalg.qr(A)
        assert verify(*given, numpy.linalg.solve(R, Q.T @ b)).status == "stable"
    assert not verify_pinv(A, numpy.linalg.pinv(A))
