import gallery
import mpmath
import oracle
import pytest

from pure_lsq import InputError, IrrationalError, Matrix, ShapeError
from pure_lsq.cli import main

SPECTRA = {
    "spread": [-7, -1e-3, 0, 2, 5, 11],
    "repeated": [1, 1, 1, 2, 2, -2],
    "opposite": [-3, -3, -1, 1, 3, 3],
    "crowded": [1 + k * 1e-13 for k in range(6)],
    "graded": [10.0**-k for k in range(0, 18, 3)],
    "rank one": [0, 0, 0, 0, 0, 4],
}


def assert_decomposes(A, eps):
    (w, V), n = A.eigh(), len(A)
    assert w == sorted(w) and all(max(v, key=abs) > 0 for v in V.T)
    assert oracle.distance(V.T @ V, oracle.identity(n)) <= eps
    assert oracle.distance(A @ V, V @ Matrix.diagonal(w)) <= eps * oracle.largest(A) * n
    return w


@pytest.mark.parametrize("spectrum", SPECTRA.values(), ids=SPECTRA)
def test_planted_eigenvalues_come_back(spectrum):
    half = gallery.rotated(Matrix.diagonal(spectrum).tolist(), 1)
    w = assert_decomposes(Matrix(gallery.rotated(oracle.transpose(half), 1)), 1e-14)
    assert w == pytest.approx(sorted(spectrum), abs=1e-14 * max(spectrum), rel=0)


@pytest.mark.parametrize("digits", [30, 330])
def test_eigenvalues_with_digits_agree_with_mpmath(digits):
    A = Matrix(gallery.gaussian(2, 6, 6), digits=digits)
    A, peer = A + A.T, mpmath.MPContext()
    peer.dps = digits + 20
    expected = sorted(peer.eigsy(peer.matrix(A.tolist()), eigvals_only=True))
    w = assert_decomposes(A, oracle.Fraction(10, 10**digits))
    assert oracle.distance([w], [expected]) * 10**digits < 5


@pytest.mark.parametrize("scale", [1, 1e300, 1e-300])
def test_shapes_that_stall_a_simple_shift(scale):
    path = [[abs(i - 10) if i == j else int(abs(i - j) == 1) for j in range(21)] for i in range(21)]
    for rows in ([[0, 1], [1, 0]], [[5]], [[0, 0], [0, 0]], [[1] * 30] * 30, path):
        assert_decomposes(Matrix(rows) * scale, 1e-14)
    assert Matrix([]).eigh().w == []


def test_eigh_refuses_what_it_cannot_do():
    with pytest.raises(InputError, match=r"entries \[0, 1\] and \[1, 0\] differ"):
        Matrix([[1, 2], [3, 4]]).eigh()
    with pytest.raises(ShapeError, match="eigh needs a square matrix"):
        Matrix([[1, 2]]).eigh()
    with pytest.raises(IrrationalError, match="digits="):
        Matrix([[1]], exact=True).eigh()


def test_the_command(write, capsys):
    assert main(["eigh", str(write("3 0\n0 -1\n")), "--format", "json"]) == 0
    assert "".join(capsys.readouterr().out.split()) == '{"w":[-1.0,3.0],"V":[[0.0,1.0],[1.0,0.0]]}'
