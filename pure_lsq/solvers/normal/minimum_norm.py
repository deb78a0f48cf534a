"""The shortest of many least-squares solutions.

Adding a vector of the null space to x changes nothing in Ax. Every x is the sum of its part in the
null space and its part in the row space, and these are perpendicular. So the shortest solution is
the row-space part of any solution z: project z on the row space, or subtract its projection on the
null space, whichever space is the smaller.

A projection on the columns of N is itself a least-squares fit: Nt, where NᵀNt = Nᵀz. It lengthens
no vector, and so magnifies no error of z.
"""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction
from itertools import islice

from ...arithmetic import Arithmetic
from ...arithmetic.scaled import Scaled
from ..columns import Columns, sparse_columns
from ..refinement import Enclosure, Enclosures, Solver
from .factor import ExactBasis
from .rank import Relations, factor_basis


class Given(Solver):
    """The solver for a solution that is known already."""

    def exactly(self, rhs: Sequence[Scaled]) -> list[Scaled]:
        return list(rhs)


class Image(Solver):
    """M times another solver's solution."""

    def __init__(self, M: Columns, solver: Solver) -> None:
        self._M, self._solver = M, solver

    def refine(self, b: Scaled) -> Enclosures:
        for centre, radii, d in self._solver.refine(b):
            x = self._M.times(centre)
            yield Enclosure(x.ints, self._M.absolute.times(radii).ints, x.denominator * d)

    def exactly(self, rhs: Sequence[Scaled]) -> list[Scaled] | None:
        found = self._solver.exactly(rhs)
        return found and [self._M.times(x).divided_by(d) for x, d in found]


class MinimumNorm(Solver):
    """The row-space part of another solver's solution."""

    def __init__(
        self, solver: Solver, relations: Relations, width: int, arithmetic: Arithmetic
    ) -> None:
        self._solver = solver
        self._tied = {j for v in relations.values() for j in v}  # the other entries never change
        self._on_null_space = 2 * len(relations) <= len(self._tied)  # which the relations span
        basis = list(relations.values()) if self._on_null_space else _row_space(relations)
        self._N = sparse_columns(basis, width)
        G = self._N.gram()
        if arithmetic.exact:
            self._projection = Image(self._N, ExactBasis(G, list(range(len(basis)))))
        else:
            self._projection = Image(self._N, factor_basis(G, arithmetic.bits)[0])

    def refine(self, b: Scaled) -> Enclosures:
        for count, (z, radii, d) in enumerate(self._solver.refine(b)):
            # The projection takes as many rounds as z has had, and inherits the errors of z.
            projections = self._projection.refine(self._N.moments(Scaled(z, 1)))
            part, part_radii, e = next(islice(projections, count, None))
            reach = e * sum(radii[j] for j in self._tied)
            wider = [
                reach + own if j in self._tied else e * radius
                for j, (radius, own) in enumerate(zip(radii, part_radii))
            ]
            yield Enclosure(self._row_space_part(z, Scaled(part, e)), wider, d * e)

    def exactly(self, rhs: Sequence[Scaled]) -> list[Scaled] | None:
        found = self._solver.exactly(rhs)
        if found is None:
            return None
        parts = self._projection.exactly([self._N.moments(Scaled(z, 1)) for z, _ in found])
        if parts is None:
            return None
        return [
            Scaled(self._row_space_part(z, part), d * part.denominator)
            for (z, d), part in zip(found, parts)
        ]

    def _row_space_part(self, z: list[int], projection: Scaled) -> list[int]:
        part, e = projection
        if self._on_null_space:
            return [e * whole - p for whole, p in zip(z, part)]
        return [p if j in self._tied else e * whole for j, (whole, p) in enumerate(zip(z, part))]


def _row_space(relations: Relations) -> list[dict[int, Fraction]]:
    """For each basis column in some relation, a vector that is perpendicular to all of them."""
    rows: dict[int, dict[int, Fraction]] = {}
    for k, v in relations.items():
        for j in v.keys() - {k}:
            rows.setdefault(j, {j: Fraction(1)})[k] = Fraction(-v[j], v[k])
    return list(rows.values())
