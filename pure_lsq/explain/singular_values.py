"""The SVD as a course finds it, from the eigenvectors of AᵀA. `Matrix.svd` never forms AᵀA."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from ..arithmetic import Rows, Vector
from ..arithmetic.precision import GUARD_DIGITS
from ..arithmetic.vectors import transpose
from ..matrix.matrix import Matrix
from ..report.document import Equation
from ..report.numbers import linear_sum
from ..rounded.svd import orthonormal
from .steps import Explanation, Step, short, showing
from .worksheet import LIMIT, Worksheet, given_system, worksheet

_POWERS = ["", "λ", "λ²", "λ³"]  # as far as a class would go by hand


def svd(
    A: Any, *, exact: bool | None = None, digits: int | None = None, limit: int = LIMIT
) -> Explanation:
    """Factor A = UΣVᵀ. The result is U, s and Vt, thin. Fractions give way to floats for the roots.

    >>> svd([[0, 2], [3, 0]]).result[1]
    [3.0, 2.0]
    """
    matrix, _ = given_system(A, None, exact, digits, limit)
    with worksheet(matrix) as sheet:
        G = sheet.matrix(sheet.product(transpose(sheet.rows), sheet.rows))
    text = "If A = UΣVᵀ, then AᵀA = VΣ²Vᵀ. So the eigenvectors and eigenvalues of AᵀA give V and Σ."
    steps, rank = [showing(text, A=matrix, ATA=G)], len(matrix.pivot_columns())
    if matrix.exact:
        steps += [_characteristic_polynomial(G)] if len(G) < len(_POWERS) else []
        matrix, G = Matrix(matrix, exact=False), Matrix(G, exact=False)
    with worksheet(matrix) as sheet:
        steps += _from_eigenvectors(sheet, G, rank)
    U, s, Vt = (steps[-1].values[name] for name in ("U", "s", "VT"))
    steps += _lost_digits(matrix, s[:rank])
    return Explanation("The singular value decomposition", steps, (U, s, Vt))


def _lost_digits(A: Matrix, s: Vector) -> list[Step]:
    """A warning, if the singular values are further out than plain rounding would leave them."""
    finer = Matrix(A, digits=A.digits + GUARD_DIGITS) if A.digits else A
    true = finer.svd().s[: len(s)]
    expected = min(3, A.digits - 2) if A.digits else 3  # correct digits
    if all(abs(x - y) * 10**expected <= y for x, y in zip(s, true)):
        return []
    text = "Forming AᵀA has rounded away digits that matter. A.svd() avoids it. These are right."
    return [showing(text, s=Matrix([true], digits=A.digits).tolist()[0])]


def _characteristic_polynomial(G: Matrix) -> Step:
    """By Faddeev and LeVerrier's recurrence."""
    n, coefficients = len(G), [1]
    M = unit = Matrix.identity(n, exact=True)
    for k in range(1, n + 1):
        coefficients.append(-(G @ M).trace() / k)
        M = G @ M + unit * coefficients[-1]
    powers = _POWERS[n::-1]
    polynomial = linear_sum((short(c), power) for c, power in zip(coefficients, powers) if c)
    text = "The eigenvalues are the roots of the characteristic polynomial."
    return Step(text, {"polynomial": coefficients}, [Equation([f"det(λI - AᵀA) = {polynomial}"])])


def _from_eigenvectors(sheet: Worksheet, G: Matrix, rank: int) -> Iterator[Step]:
    field, count = sheet.field, min(sheet.A.shape)
    ascending, vectors = G.eigh()
    V, (eigenvalues,) = sheet.numbers(vectors.T)[::-1], sheet.numbers([ascending[::-1]])
    # Past the rank they are zero but for rounding, which may also have made some negative.
    eigenvalues = [
        max(x, field.zero) if k < rank else field.zero for k, x in enumerate(eigenvalues)
    ]
    text = "Take the eigenvalues λ from the largest down, and their unit eigenvectors for V."
    yield showing(text, **{"λ": sheet.vector(eigenvalues), "V": sheet.matrix(V).T})
    s = [field.sqrt(x) if x else x for x in eigenvalues[:count]]
    yield showing("The singular values are their square roots.", s=sheet.vector(s))
    U: Rows = [[x / sigma for x in sheet.times(sheet.rows, v)] for v, sigma in zip(V, s) if sigma]
    text = "AV = UΣ, so each column of U is u = Av/σ."
    if len(U) < count:
        text += " Where σ is 0, any unit vector will do that is perpendicular to the others."
        U += orthonormal(U or [[field.zero] * len(sheet.rows)], count, field)[len(U) :]
    yield showing(text, U=sheet.matrix(U).T)
    factors = {"U": sheet.matrix(U).T, "s": sheet.vector(s), "VT": sheet.matrix(V[:count])}
    yield showing("So A = UΣVᵀ, with s on the diagonal of Σ.", **factors)
