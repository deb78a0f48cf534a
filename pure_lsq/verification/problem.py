"""A least-squares problem by its exact moments, and the backward error of a claimed solution.

The *backward error* of x is the least change to A and b that would make x the exact solution. With
column j changed in units of dⱼ, and r = b - Ax, Karlson and Waldén's estimate of it is

    ‖(AᵀA + η²D²)^-½ Aᵀr‖ / s,    where s² = ‖Dx‖² + ‖b‖² and η = ‖r‖/s.

Taking every dⱼ = ‖A‖ is the usual, *normwise* measure, which can overlook the loss of a whole small
column. Taking dⱼ = √n·‖aⱼ‖ is *columnwise*: each column counts alike, whatever its units.

The shortest solution also lies in the row space. If x = Aᵀy + z, with z in the null space, then
adding yzᵀ/‖y‖² to A puts it there. So ‖D⁻¹z‖/‖y‖ is the backward error of being the shortest.
"""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction
from functools import cached_property
from math import inf, log10
from typing import NamedTuple

from ..arithmetic import EXACT, FLOAT, Arithmetic
from ..arithmetic.numbers import Exact
from ..arithmetic.scaled import Scaled, common_scale
from ..arithmetic.vectors import dot, pick, scatter
from ..exact.dispatch import independent_columns
from ..solvers.gram import Gram
from ..solvers.noise import Noise
from ..solvers.normal.equations import NormalEquations
from ..solvers.refinement import Enclosure, rounds_alike
from .claims import log_size
from .verdicts import ENOUGH_DIGITS

_ERROR_BITS = 12  # to which the error of a claim is found


class Side(NamedTuple):
    """All that is needed of a right-hand side."""

    moments: Scaled  # Aᵀb
    square: Exact  # bᵀb


class Measurement(NamedTuple):
    """An x for one right-hand side, and the exact gradient Aᵀ(Ax - b) there."""

    side: Side
    x: Scaled
    gradient: Scaled

    @property
    def rss(self) -> Fraction:
        return self.side.square - inner(self.x, self.side.moments) + inner(self.x, self.gradient)


class LinearProblem:
    """With `noise`, columns that are dependent to within it count as dependent.

    The rank cannot exceed `most`.
    """

    def __init__(self, G: Gram, most: int, noise: Noise | None = None) -> None:
        self.G, self._noise, self.width = G, noise, len(G.rows)
        self.squares = [Fraction(row.get(j, 0), G.denominator) for j, row in enumerate(G.rows)]
        self._total = sum(self.squares) or Fraction(1)
        self._row_sums = [sum(map(abs, row.values())) for row in G.rows]
        # Exact dependence is found far sooner by exact methods.
        can_round = noise is not None or self.exact_rank == self.width
        self._equations = NormalEquations(G, FLOAT if can_round else EXACT, noise)
        self.rank = self._equations.rank
        self.is_rounded_down = self.rank < most and self.rank < self.exact_rank

    @cached_property
    def exact_rank(self) -> int:
        return len(independent_columns(self.G.dense()))

    def exact_solutions(self, sides: Sequence[Side]) -> list[Scaled]:
        noise = self._noise if self.is_rounded_down else None
        return NormalEquations(self.G, EXACT, noise).solve([side.moments for side in sides])

    def solution(self, side: Side, claimed: Scaled) -> Scaled:
        """So near the exact solution that it rounds alike, and shows the claim's error truly."""

        def shows_the_error(x: Enclosure, arithmetic: Arithmetic) -> bool:
            errors = Scaled(x.centre, x.denominator).plus(claimed, -1)
            unit = errors.denominator // x.denominator << _ERROR_BITS
            is_sharp = all(radius * unit <= abs(e) for radius, e in zip(x.radii, errors.ints))
            return is_sharp and rounds_alike(x, arithmetic)

        return self._equations.solve([side.moments], shows_the_error)[0]

    def candidate(self, side: Side, x: Scaled) -> Measurement:
        product = Scaled(self.G.times(x.ints), self.G.denominator * x.denominator)
        return Measurement(side, x, product.plus(side.moments, -1))

    def nearest_solution(self, claim: Measurement) -> Scaled:
        """The least-squares solution nearest to x, if possible without the columns that x drops."""
        used, equations = list(range(self.width)), self._equations
        kept = [j for j in used if claim.x.ints[j]]
        if self.rank <= len(kept) < self.width:
            fewer = NormalEquations(self.G.restricted(kept), FLOAT)
            if fewer.rank == self.rank:
                used, equations = kept, fewer
        slope, d = claim.gradient
        ((step, e),) = equations.solve([Scaled(pick(slope, used), d)])
        return claim.x.plus(Scaled(scatter(step, used, self.width), e), -1)

    @cached_property
    def variances(self) -> list[Fraction]:
        """The diagonal of (AᵀA)⁻¹, with zeros for dependent columns."""
        inverse = self._equations.inverse
        return [Fraction(inverse.entry(j, j), inverse.denominator) for j in range(self.width)]

    @cached_property
    def log_lengths(self) -> list[float]:
        """Of the columns. A column of zeros counts as one of length 1."""
        return [log_size(square or 1) / 2 for square in self.squares]

    @cached_property
    def log_sensitivities(self) -> list[float]:
        """How far each unknown can move, when b moves by 1."""
        pairs = zip(self.variances, self.log_lengths)
        return [max(log_size(variance) / 2, -length) for variance, length in pairs]

    @cached_property
    def condition(self) -> float:
        """In the Frobenius norm, of the independent columns scaled to equal lengths."""
        return root(self.rank * dot(self.squares, self.variances))

    @property
    def has_exact_entries(self) -> bool:
        return self._noise is None or not any(self._noise.known)

    def log_extent(self, side: Side, x: Scaled) -> float:
        """log₁₀ of the size of x as a whole: its largest entry, or ‖b‖/‖A‖ if that is more."""
        largest = Fraction(max(map(abs, x.ints)), x.denominator)
        return log_size(max(largest**2, side.square / self._total)) / 2

    def neglects_an_equation(self, claim: Measurement) -> bool:
        """Is a normal equation off by much of its own size? A norm overlooks the small ones."""
        side, x, (slope, d) = claim
        allowed = self.log_extent(side, x) + log10(d) - log10(self.G.denominator) - ENOUGH_DIGITS
        return any(log_size(g) > allowed + log_size(size) for g, size in zip(slope, self._row_sums))

    def _units(self, columnwise: bool) -> list[Fraction]:
        """Each dⱼ²."""
        return [self.width * own if columnwise and own else self._total for own in self.squares]

    def backward_error(self, claims: Sequence[Measurement], columnwise: bool) -> float:
        """Several right-hand sides count as one matrix."""
        sides, X, gradients = zip(*claims)
        if not any(any(g.ints) for g in gradients):
            return 0.0
        units = self._units(columnwise)
        s_squared = _weighted_squares(X, units) + sum(side.square for side in sides)
        eta_squared = sum(claim.rss for claim in claims) / s_squared
        shifted = NormalEquations(_plus_diagonal(self.G, [eta_squared * d for d in units]), FLOAT)
        return root(_inverse_form(shifted, gradients) / s_squared)

    def null_space_error(self, claims: Sequence[Measurement], columnwise: bool) -> float:
        if self.rank == self.width:
            return 0.0
        X = [claim.x for claim in claims]
        shortest = self._equations.minimum_norm(X)
        weights = [1 / unit for unit in self._units(columnwise)]
        z_squared = _weighted_squares([x.plus(own, -1) for x, own in zip(X, shortest)], weights)
        y_squared = _inverse_form(self._equations, shortest)
        return root(z_squared / y_squared) if y_squared else inf if z_squared else 0.0


def inner(u: Scaled, v: Scaled) -> Fraction:
    return Fraction(dot(u.ints, v.ints), u.denominator * v.denominator)


def root(square: Exact) -> float:
    return float(FLOAT.root(max(0, min(square, 10**600))))


def _weighted_squares(X: Sequence[Scaled], weights: list[Fraction]) -> Fraction:
    columns, d = common_scale(X)
    return Fraction(dot(weights, [dot(row, row) for row in zip(*columns)]), d * d)


def _inverse_form(equations: NormalEquations, vectors: Sequence[Scaled]) -> Fraction:
    """The sum of vᵀG⁻¹v."""
    forms = (inner(v, equations.inverse.times(v.ints)) / v.denominator for v in vectors)
    return sum(forms, Fraction(0))


def _plus_diagonal(G: Gram, diagonal: list[Fraction]) -> Gram:
    """The diagonal is rounded to 60 bits or more, which keeps the integers short."""
    shift = 60 + int(1 / (min(diagonal) * G.denominator)).bit_length()
    rows = [{j: g << shift for j, g in row.items()} for row in G.rows]
    for j, (row, extra) in enumerate(zip(rows, diagonal)):
        row[j] = row.get(j, 0) + int(extra * (G.denominator << shift))
    return Gram(rows, G.denominator << shift)
