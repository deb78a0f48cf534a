"""Another tool's factors, judged by the identities that define them.

Factors are not unique: signs are free, and so is the basis for a repeated eigenvalue. So nothing
is compared with factors of ours. Each identity is multiplied out exactly, and each entry of the
difference between its sides is measured against the size that rounding errors have there.
"""

from __future__ import annotations

from collections.abc import Iterator
from math import inf, log10
from typing import Any

from ..arithmetic import Vector
from ..errors import InputError, ShapeError, choose
from ..matrix.matrix import Matrix
from ..report.document import Block, Paragraph, Table
from ..report.numbers import show
from .claims import claimed_rows, log_size
from .identities import (
    Check,
    Factor,
    check_identity,
    claimed_factors,
    known,
    log_lengths,
    product,
    shape_of,
)
from .verdicts import ENOUGH_DIGITS, TOLERANCE, Verdict, required_digits


class FactorVerification(Verdict):
    """`errors` has each identity's relative error, and `min_digits` the digits of the worst."""

    _KEYS = "errors min_digits"

    def __init__(self, checks: list[Check], required: float) -> None:
        self.errors = {check.name: check.error for check in checks}
        worst = max(checks, key=Check.badness)
        largest = max(self.errors.values())
        self.min_digits = max(0.0, -log10(largest)) if largest else inf
        reason = {
            "exact": "every identity holds exactly",
            "printed": "every identity holds to the digits printed",
            "stable": f"every identity holds to {show(largest, 2)}, as well as floats allow",
        }.get(worst.status, f"{worst.name} is false, by {show(worst.error, 2)} of its size")
        if worst.error == inf:
            reason = f"it is false that {worst.name}"
        self._conclude(worst.status, reason, self.min_digits, required)

    def blocks(self) -> list[Block]:
        rows = [[name, show(error, 2)] for name, error in self.errors.items()]
        return [Paragraph(self.verdict), Table(["claim", "relative error"], rows)]


def verify_factors(
    kind: str,
    A: Any,
    *factors: Any,
    min_digits: Any = None,
    decimal: str | None = None,
    encoding: str | None = None,
) -> FactorVerification:
    """Judge the factors of A, given in the order in which `Matrix` returns them.

    `kind` is "lu" (P, L, U), "qr" (Q, R and perhaps P), "cholesky" (L and perhaps Lt), "svd"
    (U, s, Vt), "eigh" (w, V) or "inv" (X).

    >>> verify_factors("qr", [[3], [4]], [["0.6"], ["0.8"]], [[5]])
    <Passes: every identity holds exactly.>
    """
    choose("kind", kind, list(_KINDS))
    check, *forms = _KINDS[kind]
    names = next((form.split(", ") for form in forms if form.count(",") + 1 == len(factors)), None)
    if names is None:
        raise InputError(
            f"the factors of {kind} are {' or '.join(forms)}; {len(factors)} are given"
        )
    matrix = Matrix(A, exact=True)
    if 0 in matrix.shape:
        raise ShapeError("there is nothing to verify in an empty matrix")
    if kind in ("cholesky", "eigh", "inv") and len(matrix) != len(matrix.T):
        raise ShapeError(f"{kind} needs a square matrix, but A is {shape_of(matrix)}")
    given = claimed_factors(
        {n: claimed_rows(f, n, decimal, encoding) for n, f in zip(names, factors)}
    )
    return FactorVerification(list(check(known(matrix), **given)), required_digits(min_digits))


def _lu(A: Factor, L: Factor, U: Factor, P: Factor | None = None) -> Iterator[Check]:
    sizes = log_lengths(A.values.T)
    if P is None:
        yield check_identity("A = LU", [A], [L, U], sizes)
    else:
        yield check_identity("PA = LU", [known(P.values), A], [L, U], sizes)
        yield _permutation(P)
    yield _holds("L is lower triangular", _is_upper(L.T))
    yield _holds("U is upper triangular", _is_upper(U))


def _qr(A: Factor, Q: Factor, R: Factor, P: Factor | None = None) -> Iterator[Check]:
    if P is None:
        yield check_identity("A = QR", [A], [Q, R], log_lengths(A.values.T))
    else:
        left = [A, known(P.values)]
        yield check_identity("AP = QR", left, [Q, R], log_lengths(product("AP = QR", left).T))
        yield _permutation(P)
    yield _orthonormal("Q", Q)
    yield _holds("R is upper triangular", _is_upper(R))


def _cholesky(A: Factor, L: Factor, Lt: Factor | None = None) -> Iterator[Check]:
    # Entry i, j of a positive definite matrix is at most √(aᵢᵢ·aⱼⱼ).
    roots = [log_size(row[i]) / 2 for i, row in enumerate(A.values)]
    yield _holds("L is lower triangular", _is_upper(L.T))
    yield check_identity("A = LLᵀ", [A], [L, L.T], roots, roots)
    if Lt is not None:
        yield _holds("Lt is the transpose of L", Lt.values == L.values.T)


def _svd(A: Factor, U: Factor, s: Factor, Vt: Factor) -> Iterator[Check]:
    sigma, values = _diagonal("s", s, len(U.T.values), len(Vt.values))
    yield check_identity(
        "A = UΣVᵀ", [A], [U, sigma, Vt], [max(log_lengths(A.values))] * len(A.values.T)
    )
    yield _orthonormal("U", U)
    yield _orthonormal("V", Vt.T)
    yield _holds("s descends, to 0 at least", all(a >= b for a, b in zip(values, [*values[1:], 0])))


def _eigh(A: Factor, w: Factor, V: Factor) -> Iterator[Check]:
    n = len(A.values)
    eigenvalues, _ = _diagonal("w", w, n, n)
    yield check_identity("AV = VΛ", [A, V], [V, eigenvalues], [max(log_lengths(A.values))] * n)
    yield _orthonormal("V", V)


def _inv(A: Factor, X: Factor) -> Iterator[Check]:
    """Elimination makes AX - I small, or XA - I, but not always both. One is enough."""
    if X.values.shape != A.values.shape:
        raise ShapeError(f"A is {shape_of(A.values)}, but X is {shape_of(X.values)}")
    sides = [_right_inverse("AX = I", A, X), _right_inverse("XA = I", A.T, X.T)]
    yield (best := min(sides, key=Check.badness))
    if best.status == "printed" and not _is_near_inverse(A.values, X):
        yield _holds("X is the inverse, to the digits printed", False)


def _is_near_inverse(A: Matrix, X: Factor) -> bool:
    """The last digits of a huge X can explain any AX. But the inverse is unique, so compare."""
    if A.rank() < len(A):
        return False
    inverse = A.inv()
    columns = zip(inverse.T, (X.values - inverse).T, X.margins.T)
    return all(
        (abs(error) - margin) * 10**ENOUGH_DIGITS <= max(map(abs, true))
        for true, errors, margins in columns
        for error, margin in zip(errors, margins)
    )


def _right_inverse(name: str, A: Factor, X: Factor) -> Check:
    """A column of AX is measured by its largest term, but errors of 1/n could hide a singular A."""
    n, lengths = len(A.values), log_lengths(A.values.T)
    terms = [max(size + log_size(x) for size, x in zip(lengths, column)) for column in X.values.T]
    sizes = [min(max(term, 0), -log10(2 * n * TOLERANCE)) for term in terms]
    return check_identity(name, [A, X], [known(Matrix.identity(n, exact=True))], sizes)


_KINDS: dict[str, tuple[Any, ...]] = {
    "lu": (_lu, "P, L, U", "L, U"),
    "qr": (_qr, "Q, R", "Q, R, P"),
    "cholesky": (_cholesky, "L", "L, Lt"),
    "svd": (_svd, "U, s, Vt"),
    "eigh": (_eigh, "w, V"),
    "inv": (_inv, "X"),
}


def _orthonormal(letter: str, Q: Factor) -> Check:
    n = Q.values.shape[1]
    identity = known(Matrix.identity(n, exact=True))
    return check_identity(f"{letter}ᵀ{letter} = I", [Q.T, Q], [identity], [0.0] * n)


def _permutation(P: Factor) -> Check:
    lines = [sorted(line) for line in (*P.values, *P.values.T)]
    return _holds("P is a permutation", all(line == [0] * (len(line) - 1) + [1] for line in lines))


def _is_upper(R: Factor) -> bool:
    return not any(any(row[:i]) for i, row in enumerate(R.values))


def _holds(name: str, is_true: bool) -> Check:
    return Check(name, "exact", 0.0) if is_true else Check(name, "wrong", inf)


def _diagonal(name: str, entries: Factor, height: int, width: int) -> tuple[Factor, Vector]:
    """A list of numbers as the diagonal of a matrix of this shape, and as a list."""
    values, margins = ([x for row in matrix for x in row] for matrix in entries)
    if len(values) != min(height, width):
        raise ShapeError(f"{name} must have {min(height, width)} entries, but has {len(values)}")
    grids = (
        [[numbers[i] if i == j else 0 for j in range(width)] for i in range(height)]
        for numbers in (values, margins)
    )
    return Factor(*(Matrix(grid, exact=True) for grid in grids)), values
