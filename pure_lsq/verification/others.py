"""Judging a claimed pseudoinverse, and the claimed coefficients of a formula."""

from __future__ import annotations

import re
from collections.abc import Mapping
from fractions import Fraction
from math import inf
from typing import Any

from ..arithmetic import FLOAT
from ..errors import InputError, ShapeError, quote
from ..matrix.matrix import Matrix, penrose_conditions
from ..regression.fitting import fit
from ..regression.textbook import design_matrix
from ..report.document import Block, Equation, Grid, Paragraph, Report, Table
from ..report.numbers import show
from ..solvers.norms import norm_squared
from .digits import correct_digits, judge, written
from .solutions import Verification


class PseudoinverseVerification(Report):
    """`digits` has a figure for each entry. `penrose` has each condition's relative error."""

    def __init__(self, A: Matrix, X: Matrix) -> None:
        if X.shape != A.T.shape:
            raise ShapeError(
                "the pseudoinverse of a {}×{} matrix is {}×{}, but X is {}×{}".format(
                    *A.shape, *A.T.shape, *X.shape
                )
            )
        self.exact = A.pinv()
        claimed, true = _entries(X), _entries(self.exact)
        scale = _norm_squared(self.exact) if 0 in true else 1
        self.digits = [
            [correct_digits(*pair, scale) for pair in zip(*rows)] for rows in zip(X, self.exact)
        ]
        self.min_digits = min((d for row in self.digits for d in row), default=inf)
        self.penrose = {
            claim: _relative_gap(left, right) for claim, left, right in penrose_conditions(A, X)
        }
        self.status, self.verdict = judge("the pseudoinverse", claimed, true, self.min_digits)

    def to_dict(self) -> dict[str, Any]:
        return {
            name: getattr(self, name)
            for name in "verdict status exact digits min_digits penrose".split()
        }

    def blocks(self) -> list[Block]:
        conditions = [[claim, show(gap, 2)] for claim, gap in self.penrose.items()]
        return [
            Paragraph(self.verdict),
            Table(["Penrose condition", "relative error"], conditions),
            Paragraph("The correct digits of each entry:"),
            Equation([Grid([list(map(written, row)) for row in self.digits])]),
        ]


def _entries(matrix: Matrix) -> list[Any]:
    return [x for row in matrix for x in row]


def _norm_squared(matrix: Matrix) -> Fraction:
    return Fraction(norm_squared(matrix.operand, "fro"))


def _relative_gap(left: Matrix, right: Matrix) -> float:
    gap, size = _norm_squared(left - right), _norm_squared(right)
    return float(FLOAT.root(min(gap / size, Fraction(10**600))) if size else bool(gap))


def verify_pinv(A: Any, X: Any) -> PseudoinverseVerification:
    """Judge X as the pseudoinverse of A, at the cost of an exact one.

    >>> verify_pinv([[1, 1]], [[1], [0]]).penrose["(A⁺A)ᵀ = A⁺A"]
    1.0
    """
    return PseudoinverseVerification(Matrix(A, exact=True), Matrix(X, exact=True))


def verify_fit(formula: str, data: Any, coef: Any, **options: Any) -> Verification:
    """Judge a fit's coefficients, given in the formula's order or by name. Keywords are `fit`'s.

    >>> verify_fit("y ~ x", {"x": [0, 1], "y": [1, 3]}, {"(Intercept)": 1, "x": 2}).status
    'exact'
    """
    estimate = (result := fit(formula, data, exact=True, **options))._estimate
    names = list(result.coef)
    if hasattr(coef, "keys"):
        coef = _in_order(dict(coef), names)
    rows, y, weights = design_matrix(estimate, result._batches())
    return Verification(rows, y, coef, names, weights if estimate.model.weights else None)


def _spelling(name: str) -> tuple[str, ...]:
    """What is left of a term's name without the decorations of R, statsmodels or ourselves."""
    bare = re.sub(
        r"\b(I|C|(as\.)?factor)\(|\[T\.|[][()`\s]", "", name.replace("**", "^")
    ).casefold()
    return tuple(sorted(("intercept" if bare == "const" else bare).split(":")))


def _in_order(coef: Mapping[Any, Any], names: list[str]) -> list[Any]:
    loosely = {_spelling(str(name)): value for name, value in coef.items()}
    if not set(coef) == set(names) and (
        len(loosely) != len(names) or set(loosely) != set(map(_spelling, names))
    ):
        raise InputError(
            f"the coefficients must be named {', '.join(map(quote, names))}, not "
            f"{', '.join(map(quote, coef))}"
        )
    return [coef[name] if name in coef else loosely[_spelling(name)] for name in names]
