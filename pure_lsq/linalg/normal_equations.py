"""Least squares from exact moments, at any rank.

‖Ax - b‖ is least when the residual is perpendicular to every column: Gx = c, with G = AᵀA and
c = Aᵀb. In floats, forming G doubles the digits lost. In integers it loses nothing.

If only the *basis* columns B are independent, each other column is a combination of them, so
A = BF, where F holds an identity and those *relations*. Least squares on B alone gives z, and
every x with Fx = z fits equally well. The shortest is x = Fᵀy with FFᵀy = z: it lies in the row
space of F, and any other solution adds to it something perpendicular.
"""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction
from functools import cached_property
from math import prod
from operator import add

from ..arithmetic import Arithmetic
from ..arithmetic.packing import gram
from ..arithmetic.scaled import IntRows, Scaled, common_scale
from ..arithmetic.vectors import block, identity, others, pick, scatter, transpose
from ..exact import bareiss as fraction_free
from . import integer
from .fixed_point import invert, try_to_invert
from .gram_inverse import GramInverse, squared_distance, times

_SMALL_WORK = 60_000  # n² times the bits of a determinant, up to which elimination is the faster
_NOISE = 2**20  # a weight is noise if dropping it worsens the squared misfit by less than this


def solve_with(
    inverse: GramInverse, rhs: Sequence[Scaled], M: IntRows | None = None
) -> list[Scaled]:
    return inverse.solve([c.ints for c in rhs], [c.denominator for c in rhs], M)


def shortest_solutions(F: IntRows, rhs: Sequence[Scaled], arithmetic: Arithmetic) -> list[Scaled]:
    """The x of least norm with Fx = z, for each z. The rows of F must be independent."""
    return solve_with(invert(gram(F), arithmetic), rhs, transpose(F))


def small_solutions(G: IntRows, rhs: Sequence[Scaled], arithmetic: Arithmetic) -> list[Scaled]:
    """G⁻¹c for each c, by one exact elimination. Nothing if G is large, or its rank in doubt."""
    n, diagonal = len(G), [row[j] for j, row in enumerate(G)]
    box = prod(diagonal)
    if not 0 < n <= integer.SMALL or box.bit_length() * n * n > _SMALL_WORK:
        return []
    sides = transpose([c.ints for c in rhs]) or [[]] * n
    stairs = fraction_free.eliminate(list(map(add, G, sides)))
    if stairs.pivots != list(range(n)):
        return []
    if not arithmetic.exact and not _is_clear(n * box, stairs.U[-1][n - 1], n, arithmetic):
        return []
    return [stairs.combination(j).divided_by(c.denominator) for j, c in enumerate(rhs, n)]


def _is_clear(top: int, bottom: int, n: int, arithmetic: Arithmetic) -> bool:
    """Is an `inflation` of top / bottom too small for rounding to have hidden a dependency?

    Hadamard's inequality bounds the inflation by n times the product of G's diagonal, over det G.
    """
    return top * (4000 * n * n) ** 2 < bottom << 2 * arithmetic.bits


class NormalEquations:
    """Gx = c, for a G whose independent columns are known."""

    def __init__(
        self,
        G: IntRows,
        basis: list[int],
        arithmetic: Arithmetic,
        inverse: GramInverse | None = None,
    ) -> None:
        self.G, self.basis, self.arithmetic = G, basis, arithmetic
        self.dependent = others(basis, len(G))
        self.inverse = inverse or invert(block(G, basis), arithmetic)

    @classmethod
    def if_clearly_independent(cls, G: IntRows, arithmetic: Arithmetic) -> NormalEquations | None:
        """The equations, if the columns are so far from dependent that no rank test is needed."""
        n = len(G)
        if arithmetic.exact:
            independent = len(integer.pivots_modulo_prime(G)) == n
            return cls(G, list(range(n)), arithmetic) if independent else None
        inverse = try_to_invert(G, arithmetic, 4 * arithmetic.bits + 150)
        if inverse and _is_clear(*inverse.inflation.as_integer_ratio(), n, arithmetic):
            return cls(G, list(range(n)), arithmetic, inverse)
        return None

    def basic_solutions(self, rhs: Sequence[Scaled]) -> list[Scaled]:
        """Least squares on the basis columns alone."""
        return solve_with(self.inverse, self._on_basis(rhs))

    def solutions(self, rhs: Sequence[Scaled]) -> list[Scaled]:
        """The least-squares solutions of least norm."""
        if not self.dependent:
            return self.basic_solutions(rhs)
        if self.exactly_dependent:
            return self._shortest_with_moments(self._on_basis(rhs))
        return self.shortest_like(self.basic_solutions(rhs))

    def shortest_like(self, basic: Sequence[Scaled]) -> list[Scaled]:
        """For each z, the shortest x with Ax = Bz."""
        if self.exactly_dependent:
            moments = [Scaled(times(self.inverse.G, z.ints), z.denominator) for z in basic]
            return self._shortest_with_moments(moments)
        F, denominator = self.F
        rhs = [Scaled([v * denominator for v in z.ints], z.denominator) for z in basic]
        return self._shortest(F, rhs)

    def _shortest_with_moments(self, moments: Sequence[Scaled]) -> list[Scaled]:
        """The basis rows of G are BᵀB·F, so with BᵀBz they state Fx = z, and nothing is rounded."""
        return self._shortest(pick(self.G, self.basis), moments)

    def _shortest(self, F: IntRows, rhs: Sequence[Scaled]) -> list[Scaled]:
        if not self.basis:
            return [Scaled([0] * len(self.G), 1) for _ in rhs]
        return shortest_solutions(F, rhs, self.arithmetic)

    @cached_property
    def exactly_dependent(self) -> bool:
        """Do the relations hold exactly, and not just to within rounding?"""
        return self.arithmetic.exact or len(integer.pivots_modulo_prime(self.G)) <= len(self.basis)

    @cached_property
    def relations(self) -> dict[int, Scaled]:
        """Each dependent column, as a combination of the basis."""
        found = self.basic_solutions([Scaled(self.G[j], 1) for j in self.dependent])
        if self.arithmetic.exact:
            return dict(zip(self.dependent, found))
        return {j: self._without_noise(j, weights) for j, weights in zip(self.dependent, found)}

    @cached_property
    def F(self) -> tuple[IntRows, int]:
        """The rows of F, over one denominator."""
        columns = dict(zip(self.basis, (Scaled(e, 1) for e in identity(len(self.basis)))))
        columns.update(self.relations)
        ints, denominator = common_scale([columns[j] for j in range(len(self.G))])
        return transpose(ints), denominator

    def misfit(self, j: int, weights: Scaled) -> Fraction:
        """The squared distance from column j to this combination of the basis."""
        return squared_distance(self.inverse.G, pick(self.G[j], self.basis), self.G[j][j], weights)

    def _without_noise(self, j: int, weights: Scaled) -> Scaled:
        """The relation, refitted without the columns that explain only its rounding errors.

        Left in, such a weight would tie an innocent column to the dependent ones.
        """
        inverse, allowed = self.inverse, _NOISE * self.misfit(j, weights)
        # Dropping column k adds weightₖ² / (G⁻¹)ₖₖ to the misfit.
        bar = allowed * weights.denominator**2 / inverse.denominator
        top, bottom = bar.as_integer_ratio()
        needed = [
            k for k, w in enumerate(weights.ints) if w * w * bottom > top * inverse.entry(k, k)
        ]
        if not allowed or len(needed) == len(self.basis):
            return weights
        fewer = NormalEquations(self.G, pick(self.basis, needed), self.arithmetic)
        ((ints, denominator),) = fewer.basic_solutions([Scaled(self.G[j], 1)])
        refit = Scaled(scatter(ints, needed, len(self.basis)), denominator)
        return refit if self.misfit(j, refit) <= allowed * len(self.basis) else weights

    def _on_basis(self, rhs: Sequence[Scaled]) -> list[Scaled]:
        return [Scaled(pick(c.ints, self.basis), c.denominator) for c in rhs]
