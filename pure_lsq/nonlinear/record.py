"""What is kept of a nonlinear fit, and is enough to give all its figures."""

from __future__ import annotations

from fractions import Fraction
from typing import NamedTuple

from .solution import Optimum


class FitRecord(NamedTuple):
    """All of a fit but its rows, as plain data."""

    formula: str
    columns: list[str]
    parameters: list[str]
    kind: str | None  # the name of a named model
    solution: Optimum
    digits: int | None
    working_digits: int | None  # of the decimals that the fit needed
    weights: str | None  # the expression for the weights, or for σ
    weighting: str | None  # "weights", "sigma" or "sigma_x"
    n: int
    tss: Fraction
    log_density: Fraction | None
    ends: list[Fraction]  # of a lone predictor's data
    n_dropped: int
    dropped_rows: list[int]
    n_excluded: int
    reading: str
    notes: list[str]
