"""Least squares by the normal equations, for a matrix or for a formula."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from ..arithmetic import Vector
from ..arithmetic.scaled import scaled
from ..matrix import solving
from ..matrix.matrix import Matrix
from ..regression import describe, fitting
from ..regression.expressions import is_irrational
from ..regression.textbook import design_matrix
from ..report.document import Equation
from .steps import LIMIT, Explanation, Step, check_size, operands, short, showing, symbol


def lstsq(
    A: Any, b: Any, *, exact: bool | None = None, digits: int | None = None, limit: int = LIMIT
) -> Explanation:
    """Minimise ‖Ax - b‖. The result is x.

    >>> print(lstsq([[1], [1]], [1, 2]).steps[1].values["ATA"])
    [2]
    """
    matrix, rhs = operands(A, b, exact, digits, limit)
    solution = solving.lstsq(matrix, rhs)
    opening = showing("Find the x that brings Ax closest to b.", A=matrix, b=rhs)
    return Explanation(
        "Least squares", [opening, *_normal_equations(matrix, rhs, solution.x, None)], solution.x
    )


def fit(
    formula: str,
    data: Any,
    *,
    exact: bool | None = None,
    digits: int | None = None,
    limit: int = LIMIT,
    **options: Any,
) -> Explanation:
    """A regression, from its design matrix on. The keywords and the result are `fit`'s."""
    exact = True if exact is None and digits is None else exact
    result = fitting.fit(formula, data, exact=exact, digits=digits, **options)
    check_size(max(result.n, len(result.coef)), limit)
    estimate = result._estimate
    rows, y, weights = design_matrix(estimate, result._batches())
    is_rational = not any(is_irrational(term.node) for term in estimate.model.terms)
    arithmetic = estimate.arithmetic if is_rational else estimate.arithmetic.irrational
    A = Matrix(rows, exact=arithmetic.exact, digits=digits)
    b, w, x = (arithmetic.vector(scaled(v)) for v in (y, weights, list(result.coef.values())))
    text = (
        "The design matrix A has a row for each observation, and a column for each of "
        f"{', '.join(result.coef)}. b holds {estimate.model.formula.response.label}."
    )
    steps = [
        showing(text, A=A, b=b),
        *_normal_equations(A, b, x, w if estimate.model.weights else None),
    ]
    steps.append(Step(f"So the fit is {describe.equation(estimate, x)}.", {}, []))
    return Explanation(f"Least squares for {formula}", steps, result)


def _normal_equations(A: Matrix, b: Vector, x: Vector, weights: Vector | None) -> Iterator[Step]:
    """With weights, AᵀW stands wherever Aᵀ does."""
    left, name = A.T, "AT"
    if weights:
        left, name = A.T @ Matrix.diagonal(weights), "ATW"
        yield showing("The weights w stand on the diagonal of W.", w=weights)
    text = (
        "At the best x the residual b - Ax is perpendicular to every column of A. That gives the "
        f"normal equations, {symbol(name)}Ax = {symbol(name)}b."
    )
    yield showing(text, **{f"{name}A": left @ A, f"{name}b": left @ b})
    if A.rank() == A.shape[1]:
        yield showing("The columns are independent, so these have one solution.", x=x)
    else:
        text = f"The rank is {A.rank()} with {A.shape[1]} columns, so these have many solutions."
        yield showing(
            f"{text} This is the shortest, A⁺b. Adding any combination of N's columns gives "
            "another.",
            x=x,
            N=A.null_space(),
        )
    if A.shape[1] == 2 == A.rank() and set(A[:, 0]) == {1} and not weights:
        yield _closed_form(A[:, 1], b, x)
    residuals = (Matrix.from_columns([b]) - Matrix.from_columns([A @ x]))[:, 0]
    rss = sum(w * r * r for w, r in zip(weights or [1] * len(b), residuals))
    yield showing(
        f"The residual is r = b - Ax, and its {'weighted ' * bool(weights)}squares add up to "
        f"{short(rss)}.",
        r=residuals,
    )
    yield showing(
        f"Check that r is perpendicular to the columns{_to_rounding(A)}.",
        **{f"{name}r": left @ residuals},
    )


def _closed_form(t: Vector, y: Vector, x: Vector) -> Step:
    n, sum_t, sum_y = len(t), sum(t), sum(y)
    sum_tt, sum_ty = sum(a * a for a in t), sum(a * b for a, b in zip(t, y))
    st, sy, stt, sty = (
        f"({short(s)})" if s < 0 else short(s) for s in (sum_t, sum_y, sum_tt, sum_ty)
    )
    board = [
        Equation(["x₂ = (n·Σtb - Σt·Σb) / (n·Σt² - Σt·Σt)"]),
        Equation([f"= ({n}·{sty} - {st}·{sy}) / ({n}·{stt} - {st}·{st}) = {short(x[1])}"]),
        Equation([f"x₁ = (Σb - x₂·Σt) / n = {short(x[0])}"]),
    ]
    text = "For a straight line b = x₁ + x₂·t, solving the two equations once gives a closed form."
    return Step(
        text, {"n": n, "sum_t": sum_t, "sum_b": sum_y, "sum_tt": sum_tt, "sum_tb": sum_ty}, board
    )


def _to_rounding(A: Matrix) -> str:
    return "" if A.exact else ", to within rounding"
