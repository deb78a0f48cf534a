"""Least squares by the normal equations, for a matrix or for a formula."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from ..arithmetic import Rows, Vector
from ..arithmetic.numbers import magnitude
from ..arithmetic.vectors import pick, transpose
from ..errors import InputError
from ..matrix import solving
from ..matrix.matrix import Matrix
from ..report.document import Equation
from ..report.numbers import show
from .steps import Explanation, Step, grouped, rounding_note, short, showing, symbol
from .worksheet import LIMIT, Worksheet, check_size, given_system, worksheet

_LONG = 10**12


def lstsq(
    A: Any, b: Any, *, exact: bool | None = None, digits: int | None = None, limit: int = LIMIT
) -> Explanation:
    """Minimise ‖Ax - b‖. The result is x.

    >>> print(lstsq([[1], [1]], [1, 2]).steps[1].values["ATA"])
    [2]
    """
    with worksheet(*given_system(A, b, exact, digits, limit)) as sheet:
        opening = showing("Find the x that brings Ax closest to b.", A=sheet.A, b=sheet.b)
        steps = [opening, *_normal_equations(sheet, None)]
    x = next(step.values["x"] for step in steps if "x" in step.values)
    return Explanation("Least squares", steps, x)


def fit(
    formula: str | None,
    data: Any,
    *,
    exact: bool | None = None,
    digits: int | None = None,
    limit: int = LIMIT,
    **options: Any,
) -> Explanation:
    """A regression, from its design matrix on. The keywords and the result are `fit`'s."""
    from ..regression import fitting

    if options.get("constraints"):
        raise InputError("the normal equations take no constraints=, so there are no steps to show")
    is_open = exact is None and digits is None
    result = fitting.fit(formula, data, exact=is_open or exact, digits=digits, **options)
    check_size(max(result.n, len(result.coef)), limit)
    rows, y, weights = result.design_matrix()
    text = (
        "The design matrix A has a row for each observation, and a column for each of "
        f"{', '.join(result.coef)}. b holds the response."
    )
    if is_open:  # a logarithm is rounded, and as a fraction it would be too long to read
        exact = all(x.denominator < _LONG for row in [*rows, y] for x in row)
    with worksheet(*given_system(rows, y, exact, digits, limit)) as sheet:
        w = sheet.vector(weights) if weights else None
        steps = [showing(text, A=sheet.A, b=sheet.b), *_normal_equations(sheet, w)]
    if is_open and not exact:  # the equation of the exact fit would be too long to read, too
        values = (f"{name} = {show(value, 7)}" for name, value in result.coef.items())
        steps.append(Step(f"So the fit has {', '.join(values)}."))
    else:
        steps.append(Step(f"So the fit is {result.equation}."))
    return Explanation(f"Least squares for {result.formula}", steps, result)


def _normal_equations(sheet: Worksheet, weights: Vector | None) -> Iterator[Step]:
    """With weights, AᵀW stands wherever Aᵀ does."""
    A, name = sheet.A, "ATW" if weights else "AT"
    w = sheet.numbers([weights])[0] if weights else [sheet.field.one] * len(A)
    if weights:
        yield showing("The weights w stand on the diagonal of W.", w=weights)
    left = [[a * weight for a, weight in zip(column, w)] for column in transpose(sheet.rows)]
    G, c = sheet.product(left, sheet.rows), sheet.times(left, sheet.rhs)
    text = (
        "At the best x the residual b - Ax is perpendicular to every column of A. That gives the "
        f"normal equations, {symbol(name)}Ax = {symbol(name)}b."
    )
    digits = min(_digits_needed(A), 17) if not A.exact and not A.digits else None
    yield showing(text, digits, **{f"{name}A": sheet.matrix(G), f"{name}b": sheet.vector(c)})
    solving_steps = list(_solved(sheet, G, c, weights, name))
    yield from solving_steps
    if A.shape[1] == 2 == len(A.pivot_columns()) and set(A[:, 0]) == {1} and not weights:
        yield from _closed_form(sheet)
    (x,) = sheet.numbers([solving_steps[-1].values["x"]])
    r = [b - fitted for b, fitted in zip(sheet.rhs, sheet.times(sheet.rows, x))]
    rss = sheet.number(sheet.field.dot(w, [value * value for value in r]))
    squares = "weighted squares" if weights else "squares"
    yield showing(
        f"The residual is r = b - Ax, and its {squares} add up to {short(rss)}.", r=sheet.vector(r)
    )
    text = (
        f"Check that r is perpendicular to the columns{'' if A.exact else ', to within rounding'}."
    )
    yield showing(text, None, **{f"{name}r": sheet.vector(sheet.times(left, r))})


def _solved(
    sheet: Worksheet, G: Rows, c: Vector, weights: Vector | None, name: str
) -> Iterator[Step]:
    """The last step has x."""
    A, basis = sheet.A, sheet.A.pivot_columns()
    exact_A, exact_b = Matrix(A, exact=True), sheet.exact(sheet.b)
    left = exact_A.T @ Matrix.diagonal(sheet.exact(weights), exact=True) if weights else exact_A.T
    exact_G, exact_c = left @ exact_A, left @ exact_b
    accurate = sheet.vector(solving.lstsq(exact_G[basis, :], pick(exact_c, basis), exact=True).x)
    if len(basis) < len(G):
        text = (
            f"The rank is {len(basis)} with {len(G)} columns, so these have many solutions. This "
            "is the shortest, A⁺b. Adding any combination of N's columns gives another."
        )
        yield showing(text, x=accurate, N=A.null_space())
        return
    if found := sheet.solved(G, [c]):
        x = sheet.vector(found[0])
        text = "The columns are independent, so these have one solution."
        yield showing(text + rounding_note(x, accurate), x=x)
        return
    text = (
        f"Rounding has made {symbol(name)}A singular, although the columns are independent. The "
        "normal equations fail at this precision, since they need all these digits."
    )
    yield showing(text, _digits_needed(A), **{f"{name}A": exact_G, f"{name}b": exact_c})
    yield showing("With those digits kept, they have one solution.", x=accurate)


def _digits_needed(A: Matrix) -> int:
    """To write AᵀA so that its rank shows. Its condition number is the square of A's."""
    pivots = Matrix(A.column_space(), exact=True)
    G = pivots.T @ pivots
    inflation = sum(G[j, j] * row[j] for j, row in enumerate(G.inv()))
    return max(6, int(magnitude(inflation or 1)) + 3)


def _closed_form(sheet: Worksheet) -> Iterator[Step]:
    t, b, dot = transpose(sheet.rows)[1], sheet.rhs, sheet.field.dot
    n, sum_t, sum_b, sum_tt, sum_tb = len(t), sum(t), sum(b), dot(t, t), dot(t, b)
    if not (spread := n * sum_tt - sum_t * sum_t):
        return
    slope = (n * sum_tb - sum_t * sum_b) / spread
    x = sheet.vector([(sum_b - slope * sum_t) / n, slope])
    sums = sheet.vector([sum_t, sum_b, sum_tt, sum_tb])
    st, sb, stt, stb = map(grouped, sums)
    board = [
        Equation(["x₂ = (n·Σtb - Σt·Σb) / (n·Σt² - Σt·Σt)"]),
        Equation([f"= ({n}·{stb} - {st}·{sb}) / ({n}·{stt} - {st}·{st}) = {short(x[1])}"]),
        Equation([f"x₁ = (Σb - x₂·Σt) / n = {short(x[0])}"]),
    ]
    text = "For a straight line b = x₁ + x₂·t, solving the two equations once gives a closed form."
    yield Step(text, {"n": n, **dict(zip(["sum_t", "sum_b", "sum_tt", "sum_tb"], sums))}, board)
