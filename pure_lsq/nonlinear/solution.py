"""A minimum as plain, exact data: the parameters, and the model's linearisation there.

With J = QR, the Gram matrix JᵀJ is RᵀR. Its rank and inverse then come from the linear engine.
"""

from __future__ import annotations

from fractions import Fraction
from typing import NamedTuple

from ..arithmetic import FLOAT, Arithmetic
from ..arithmetic.vectors import others, scatter
from ..solvers.columns import Columns
from ..solvers.gram import Combination, Gram
from ..solvers.normal.equations import NormalEquations
from .decimal_functions import computing_in
from .minimum import Minimum
from .problems import ExactRows


class Optimum(NamedTuple):
    values: list[Fraction]  # of the parameters
    rss: Fraction
    rank: int
    inverse: list[list[Fraction]]  # of JᵀWJ, with zeros for dependent and held parameters
    relations: list[list[int]]  # changes of the parameters that leave the curve as it is
    held: list[int]  # the parameters on a bound or at a corner

    @property
    def unidentified(self) -> set[int]:
        return {j for v in self.relations for j, weight in enumerate(v) if weight}


class _DerivativeNoise(NamedTuple):
    """A derivative is known as a whole column, and no better row by row."""

    known: list[int]

    def moves(self, v: Combination) -> list[tuple[int, Combination]]:
        return [(self.known[j], {j: weight}) for j, weight in v.items()]

    def explains(self, v: Combination) -> bool:
        return True

    def reweighted(self, v: Combination) -> Gram | None:
        return None


def solution_at(minimum: Minimum, data: ExactRows, arithmetic: Arithmetic) -> Optimum:
    count, held = len(minimum.at.p), minimum.on_bounds
    bits = int(1 / Fraction(minimum.problem.accuracy)).bit_length() - 4
    equations = NormalEquations(
        _gram(minimum), minimum.problem.field, _DerivativeNoise([bits] * count)
    )
    inverse, positions = equations.inverse, range(count)
    return Optimum(
        values=list(map(Fraction, minimum.at.p)),
        rss=_rss(minimum, data, arithmetic),
        rank=equations.rank,
        inverse=[
            [Fraction(inverse.entry(i, j), inverse.denominator) for j in positions]
            for i in positions
        ],
        relations=[
            scatter(v.values(), v, count) for j, v in equations.relations.items() if j not in held
        ],
        held=held,
    )


def _gram(minimum: Minimum) -> Gram:
    """JᵀJ, with zeros for held parameters. The descent's R gives it, unless that left some out."""
    at, problem = minimum.at, minimum.problem
    columns, moving = at.R, others(minimum.on_bounds, len(at.p))
    if sorted(columns) != moving:
        with computing_in(problem.field):
            columns = {j: problem.derivative(at.p, j) for j in moving}
    height = max(map(len, columns.values()), default=1)
    return Columns([columns.get(j, [0] * height) for j in range(len(at.p))], height).gram()


def _rss(minimum: Minimum, data: ExactRows, arithmetic: Arithmetic) -> Fraction:
    """0 for a perfect fit, whose residuals are only our rounding errors or those of y."""
    misfit, noise = Fraction(minimum.at.misfit), Fraction(minimum.at.noise)
    if data.y.denominator > 1:
        noise += Fraction(minimum.problem.size) / 2 ** max(arithmetic.bits, FLOAT.bits)
    return misfit**2 if misfit > 4 * noise else Fraction(0)
