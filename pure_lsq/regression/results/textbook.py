"""A regression's coefficients by a textbook method in working precision, for comparison."""

from __future__ import annotations

from collections.abc import Iterable
from fractions import Fraction
from itertools import product
from operator import mul

from ...arithmetic import Rows, Vector
from ...arithmetic.scaled import Scaled, scaled
from ...arithmetic.vectors import scatter
from ...solvers import textbook
from ...solvers.data_matrix import DataMatrix
from ...solvers.descent.run import descend
from ..estimation.estimate import Estimate
from ..inference.diagnostics import RowFigures


def design_matrix(estimate: Estimate, batches: Iterable[RowFigures]) -> tuple[Rows, Vector, Vector]:
    """X, y and the weights, written out in fractions.

    A dependent column is the combination of the others that it was found to be, without its noise.
    """
    X: Rows = []
    y: Vector = []
    weights: Vector = []
    for batch in batches:
        for where, values in batch.points.rows:
            fractions = Scaled(list(values), batch.points.denominator).fractions()
            X.append(scatter(fractions, where, estimate.design.width))
        y += batch.seen.values[-1].fractions()
        weights += batch.weights.fractions()
    for row, (k, v) in product(X, estimate.relations.items()):
        row[k] -= Fraction(sum(row[j] * weight for j, weight in v.items()), v[k])
    return X, y, weights


def coefficients(estimate: Estimate, batches: Iterable[RowFigures], method: str) -> Vector:
    """The shortest solution of √W·X b = √W·y. A direct method works on the independent columns."""
    arithmetic, equations = estimate.arithmetic, estimate.equations
    if method == "normal" and estimate.relations:
        raise textbook.normal_refusal(estimate.rank, estimate.design.width)
    if arithmetic.exact:  # with no rounding, every method ends at the same point
        return arithmetic.vector(estimate.coef)
    rows, responses, weights = design_matrix(estimate, batches)
    roots = list(map(arithmetic.root, weights))
    if method == "gd":  # it takes every column, unrounded, so that dependencies stay exact
        exact = scaled(roots).fractions()
        X = [[root * entry for entry in row] for row, root in zip(rows, exact)]
        A = DataMatrix(X, estimate.design.width, arithmetic, is_noisy=False)
        return descend(A, list(map(mul, exact, responses))).x
    X = [
        [root * arithmetic.nearest(row[j]) for j in estimate.basis]
        for row, root in zip(rows, roots)
    ]
    y = [root * arithmetic.nearest(response) for response, root in zip(responses, roots)]
    A = DataMatrix(X, estimate.rank, arithmetic, is_noisy=False)  # the fit has decided the rank
    x = textbook.solve(A, [y], method)[0][0]
    basic = scaled(scatter(x, estimate.basis, estimate.design.width))
    return arithmetic.vector(equations.minimum_norm([basic])[0]) if estimate.relations else x
