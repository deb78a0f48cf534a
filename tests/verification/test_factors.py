import pytest

from pure_lsq import InputError, Matrix, ShapeError, verify_factors

A = Matrix([[4, 1, 2], [1, 3, 0], [2, 0, 6]])
EYE, SWAP, SHEAR = [[1, 0], [0, 1]], [[0, 1], [1, 0]], [[1, 1], [0, 1]]


def printed(factor):
    if isinstance(factor, list):
        return [f"{x:.4g}" for x in factor]
    return [[f"{x:.4g}" for x in row] for row in factor]


@pytest.mark.parametrize("kind", ["lu", "qr", "cholesky", "svd", "inv"])
def test_our_factors_pass_as_floats_and_as_printed(kind):
    factors = [A.inv()] if kind == "inv" else list(getattr(A, kind)())
    assert verify_factors(kind, A, *factors).status in ("exact", "stable")
    assert verify_factors(kind, A, *map(printed, factors)).status == "printed"
    assert not verify_factors(kind, A, *map(printed, factors), min_digits=8)
    assert not verify_factors(kind, A * 1.01, *map(printed, factors))
    assert not verify_factors(kind, A * (1 + 1e-9), *factors)


def test_signs_and_the_order_of_eigenvalues_are_free():
    Q, R, P = A.qr(pivoting=True)
    assert verify_factors("qr", A, -Q, -R, P)
    U, s, Vt = A.svd()
    assert verify_factors("svd", A, -U, s, -Vt) and verify_factors("eigh", A, s, -U)


@pytest.mark.parametrize(
    ("kind", "M", "factors", "reason"),
    [
        ("lu", SHEAR, [EYE, SHEAR, EYE], "L is lower triangular"),
        ("lu", EYE, [SHEAR, EYE, SHEAR], "P is a permutation"),
        ("qr", SHEAR, [SHEAR, EYE], "QᵀQ = I"),
        ("qr", SWAP, [EYE, SWAP], "R is upper triangular"),
        ("qr", SHEAR, [[["1", "0"], ["0", "1"]], [["1", "0"], ["0", "1"]]], "A = QR"),
        ("qr", [[1, 0], [0, 1e-20]], [EYE, [[1, 0], [0, 0]]], "A = QR"),
        ("cholesky", [[2, 1], [1, 1]], [SHEAR], "L is lower triangular"),
        ("svd", [[1, 0], [0, -1]], [EYE, [1, -1], EYE], "s descends"),
        ("eigh", EYE, [[1, 1], [[1, 1], [0, 0]]], "VᵀV = I"),
        ("inv", [[1, 1], [1, 1]], [[[1e16, -1e16], [-1e16, 1e16]]], "= I"),
    ],
)
def test_each_defining_property_is_required(kind, M, factors, reason):
    verdict = verify_factors(kind, M, *factors)
    assert not verdict and reason in verdict.verdict


def test_elimination_without_pivoting_is_caught():
    M = Matrix([[1e-12, 0.7], [0.3, 0.1]])
    assert verify_factors("lu", M, *M.lu()) and not verify_factors("lu", M, *M.lu(pivoting=False))


def test_factors_that_cannot_be_checked_are_refused():
    with pytest.raises(InputError, match="U, s, Vt; 1 are given"):
        verify_factors("svd", A, A)
    with pytest.raises(ShapeError, match="3×3 and 2×2 do not multiply"):
        verify_factors("qr", A, A, EYE)
    with pytest.raises(InputError, match="row 0, column 1 of Q"):
        verify_factors("qr", EYE, [[1, "x"], [0, 1]], EYE)


@pytest.mark.parametrize("scale", [1, 1234, 1e150])
def test_printed_factors_pass_at_any_size(scale):
    M = A * scale
    for kind in ("qr", "svd"):
        factors = list(map(printed, getattr(M, kind)()))
        assert verify_factors(kind, M, *factors) and not verify_factors(kind, M * 1.01, *factors)


def test_printed_zeros_after_the_point_keep_their_margin():
    assert verify_factors("cholesky", [["9.01"]], [["3.00"]])
    assert not verify_factors("cholesky", [["9.1"]], [["3.00"]])


def test_a_printed_inverse_cannot_hide_behind_its_size():
    singular = [[1, 2, 3], [4, 5, 6], [7, 8, 9]]
    garbage = Matrix([[3.15251974e15 * u * v for v in (1, -2, 1)] for u in (1, -2, 1)])
    assert "inverse" in verify_factors("inv", singular, printed(garbage)).reason
    M, inverse = [[1, 1], [1, "1.000001"]], Matrix([[1000001, -(10**6)], [-(10**6), 10**6]])
    assert verify_factors("inv", M, [["1.00e6", "-1.00e6"], ["-1.00e6", "1.00e6"]])
    assert not verify_factors("inv", M, printed(inverse * 1.234))
