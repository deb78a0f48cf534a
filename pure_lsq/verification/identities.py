"""An identity between products of matrices, checked exactly.

A printed factor is known only to within margins. The product of X ± δX and Y ± δY is XY, give or
take (|X| + δX)(|Y| + δY) - |X||Y|. An identity that holds to within that is right as printed.
"""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from fractions import Fraction
from functools import reduce
from itertools import chain
from math import floor, inf, log10
from operator import matmul
from typing import NamedTuple

from ..arithmetic.numbers import Exact
from ..arithmetic.scaled import scaled
from ..errors import InputError, ShapeError
from ..matrix.matrix import Matrix
from .claims import Claim, log_size
from .verdicts import CLOSE_DIGITS, STATUSES, TOLERANCE


class Factor(NamedTuple):
    values: Matrix
    margins: Matrix

    @property
    def T(self) -> Factor:
        return Factor(self.values.T, self.margins.T)


class Check(NamedTuple):
    """How well one identity or property holds."""

    name: str
    status: str
    error: float

    def badness(self) -> tuple[int, float]:
        return STATUSES.index(self.status), self.error


def known(matrix: Matrix) -> Factor:
    return Factor(matrix, Matrix.zeros(*matrix.shape, exact=True))


def claimed_factors(claims: Mapping[str, list[list[Claim]]]) -> dict[str, Factor]:
    """A "1" or "0.0" has dropped its zeros, and is as precise as the longer numbers around it.

    Those are the ones in its own factor, or if that has none, in the others.
    """
    longer = {name: list(filter(_shows_decimals, chain(*rows))) for name, rows in claims.items()}
    for name, rows in claims.items():
        if not any(rows) or any(entry.is_missing for entry in chain(*rows)):
            raise InputError(f"{name} is empty, or has a missing entry")
    return {
        name: _factor(rows, longer[name] or list(chain(*longer.values())))
        for name, rows in claims.items()
    }


def _shows_decimals(entry: Claim) -> bool:
    has_decimals = entry.value.denominator > 1 or re.search(r"\.(\d\d|[1-9])", str(entry))
    return bool(entry.margin and has_decimals)


def _factor(rows: list[list[Claim]], longer: list[Claim]) -> Factor:
    finest = min((entry.margin for entry in longer), default=0)
    most_digits = min((e.margin / _leading_unit(e.value) for e in longer if e.value), default=0)

    def margin(entry: Claim) -> Exact:
        if not entry.margin or _shows_decimals(entry):
            return entry.margin
        return min(entry.margin, max(finest, most_digits * _leading_unit(entry.value)))

    values = Matrix([[entry.value for entry in row] for row in rows], exact=True)
    return Factor(values, Matrix([list(map(margin, row)) for row in rows], exact=True))


def _leading_unit(value: Exact) -> Fraction:
    return Fraction(10) ** floor(log_size(value)) if value else Fraction(0)


def check_identity(
    name: str,
    left: list[Factor],
    right: list[Factor],
    column_sizes: Sequence[float],
    row_sizes: Sequence[float] = (),
) -> Check:
    """An entry's error counts relative to its row's and column's sizes, given as logarithms."""
    one, other = product(name, left), product(name, right)
    if one.shape != other.shape:
        raise ShapeError(f"the sides of {name} are {shape_of(one)} and {shape_of(other)}")
    gaps = _absolute(one - other)

    def relative(errors: Matrix) -> float:
        logs = (
            log_size(error) - row_size - column_size
            for row, row_size in zip(errors, row_sizes or [0] * len(errors))
            for error, column_size in zip(row, column_sizes)
            if error > 0
        )
        return max(logs, default=-inf)

    error = relative(gaps)
    if error <= log10(TOLERANCE):
        status = "exact" if error == -inf else "stable"
    elif relative(gaps - _spread(left) - _spread(right)) <= log10(TOLERANCE):
        status = "printed"
    else:
        status = "close" if error < -CLOSE_DIGITS else "wrong"
    return Check(name, status, 10 ** min(max(error, -300), 300) if error > -inf else 0.0)


def product(name: str, factors: list[Factor]) -> Matrix:
    matrices = [factor.values for factor in factors]
    if any(X.shape[1] != len(Y) for X, Y in zip(matrices, matrices[1:])):
        raise ShapeError(f"in {name}, {' and '.join(map(shape_of, matrices))} do not multiply")
    return reduce(matmul, matrices)


def _spread(factors: list[Factor]) -> Matrix:
    """How far the product can move, within its factors' margins."""
    sizes = [_absolute(factor.values) for factor in factors]
    widened = [size + factor.margins for size, factor in zip(sizes, factors)]
    return reduce(matmul, widened) - reduce(matmul, sizes)


def _absolute(matrix: Matrix) -> Matrix:
    return Matrix([list(map(abs, row)) for row in matrix], exact=True)


def log_lengths(matrix: Matrix) -> list[float]:
    """log₁₀ of each row's length."""
    return [log_size(scaled(row).square()) / 2 for row in matrix]


def shape_of(matrix: Matrix) -> str:
    return "{}×{}".format(*matrix.shape)
