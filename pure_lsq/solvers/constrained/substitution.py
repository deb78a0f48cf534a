"""The normal equations under linear constraints, by substitution.

Each constraint is solved for one unknown. That writes x = x₀ + Nz, where z holds the free unknowns,
and leaves a plain fit of b - Ax₀ to the columns of AN. Its Gram matrix is NᵀGN. The variance of x
then comes from N(NᵀGN)⁻¹Nᵀ, which stands wherever G⁻¹ did.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from fractions import Fraction
from functools import cached_property
from math import lcm

from ...arithmetic import Arithmetic
from ...arithmetic.scaled import Scaled
from ...arithmetic.vectors import others, pick, sparse_combination, sparse_transpose
from ..columns import Columns, sparse_columns
from ..gram import Combination, Gram
from ..noise import Noise, column_moves
from ..normal.equations import NormalEquations
from ..normal.inverse import Factors, Inverse
from ..normal.minimum_norm import Image
from ..normal.rank import Relations
from ..refinement import Enclosure, Enclosures, Solver

_CANCELLED = 16  # bits, which a sum does not lose by chance


class Substitution:
    """x = x₀ + Nz, where N holds integers."""

    def __init__(self, solved: Mapping[int, Mapping[int, Fraction]], x0: Scaled) -> None:
        """Constraint k says that Σ solved[k][j]·(xⱼ - x₀ⱼ) = 0. It alone has xₖ, with weight 1."""
        width = len(x0.ints)
        self.x0, self.free = x0, others(solved, width)
        self.columns: list[Combination] = []
        for j in self.free:
            column = {j: Fraction(1)} | {k: -row[j] for k, row in solved.items() if j in row}
            scale = lcm(*(weight.denominator for weight in column.values()))
            self.columns.append({i: int(weight * scale) for i, weight in column.items()})
        self.rows = sparse_transpose(self.columns, width)
        self.N: Columns = sparse_columns(self.columns, width)

    def relation(self, w: Combination, noise: Noise | None) -> Combination:
        """A relation among the columns of AN, as one of A's: Nw.

        Where the weights of a solved unknown cancel, all but for noise, it takes no part.
        """
        v = {j: weight for j, weight in sparse_combination(self.columns, w).items() if weight}
        terms = {j: max(abs(n * w.get(k, 0)) for k, n in self.rows[j].items()) for j in v}
        kept = {j: weight for j, weight in v.items() if abs(weight) << _CANCELLED > terms[j]}
        return kept if noise and kept != v and noise.explains(kept) else v

    def reduced(self, relations: Relations) -> Relations:
        """Relations among the columns of A that keep to the constraints, as those of AN."""
        place = {j: k for k, j in enumerate(self.free)}
        return {
            place[i]: {place[j]: v[j] // self.columns[place[j]][j] for j in v if j in place}
            for i, v in relations.items()
        }

    def gram(self, G: Gram) -> Gram:
        """NᵀGN"""
        products = (sparse_combination(G.rows, column) for column in self.columns)
        return Gram([sparse_combination(self.rows, v) for v in products], G.denominator)


class ConstrainedEquations(NormalEquations):
    """Its basis, relations and solver are those of the fit to AN, carried back to x."""

    def __init__(
        self,
        G: Gram,
        arithmetic: Arithmetic,
        noise: Noise | None,
        relations: Relations | None,
        substitution: Substitution,
    ) -> None:
        self.G, self.arithmetic, self._substitution = G, arithmetic, substitution
        free = substitution.free
        self._reduced = reduced = NormalEquations(
            substitution.gram(G),
            arithmetic,
            noise and _ReducedNoise(noise, G, substitution),
            relations and substitution.reduced(relations),
        )
        self.basic = _Substituted(G, substitution, Image(substitution.N, reduced.basic))
        self.basis, self.rank = pick(free, reduced.basis), reduced.rank
        self.relations = relations or {
            free[k]: substitution.relation(v, noise) for k, v in reduced.relations.items()
        }

    @cached_property
    def inverse(self) -> Inverse:
        return _SubstitutedInverse(self._reduced.inverse, self._substitution)


class _Substituted(Solver):
    """The solver from c to x₀ + Nz, given one from Nᵀ(c - Gx₀) to Nz."""

    def __init__(self, G: Gram, substitution: Substitution, solver: Solver) -> None:
        self._N, self._x0, self._solver = substitution.N, substitution.x0, solver
        self._taken = Scaled(G.times(self._x0.ints), G.denominator * self._x0.denominator)

    def _moments(self, c: Scaled) -> Scaled:
        return self._N.moments(c.plus(self._taken, -1))

    def refine(self, b: Scaled) -> Enclosures:
        for centre, radii, d in self._solver.refine(self._moments(b)):
            x = self._x0.plus(Scaled(centre, d))
            yield Enclosure(x.ints, Scaled(radii, d).over(x.denominator), x.denominator)

    def exactly(self, rhs: Sequence[Scaled]) -> list[Scaled] | None:
        found = self._solver.exactly(list(map(self._moments, rhs)))
        return found and list(map(self._x0.plus, found))


class _SubstitutedInverse:
    """N(NᵀGN)⁻¹Nᵀ"""

    def __init__(self, inner: Inverse, substitution: Substitution) -> None:
        self._inner, self._N, self._rows = inner, substitution.N, substitution.rows
        self._columns, self.denominator = substitution.columns, inner.denominator

    def entry(self, i: int, j: int) -> int:
        left, right = self._rows[i].items(), self._rows[j].items()
        return sum(u * v * self._inner.entry(a, b) for a, u in left for b, v in right)

    def times(self, c: Sequence[int]) -> Scaled:
        z, denominator = self._inner.times(self._N.moments(Scaled(list(c), 1)).ints)
        return self._N.times(z).divided_by(denominator)

    def factors(self) -> Factors:
        U, R, scale = self._inner.factors()
        return Factors(
            [sparse_combination(U, row) for row in self._rows],
            [sparse_combination(self._columns, row) for row in R],
            scale,
        )


class _ReducedNoise:
    """The noise of the columns of AN, from that of A's."""

    def __init__(self, noise: Noise, G: Gram, substitution: Substitution) -> None:
        self._noise, self._substitution = noise, substitution
        self.known = [_known(column, noise.known, G) for column in substitution.columns]

    def moves(self, v: Combination) -> list[tuple[int, Combination]]:
        return column_moves(v, self.known)

    def explains(self, v: Combination) -> bool:
        return self._noise.explains(sparse_combination(self._substitution.columns, v))

    def reweighted(self, v: Combination) -> Gram | None:
        G = self._noise.reweighted(sparse_combination(self._substitution.columns, v))
        return G and self._substitution.gram(G)


def _known(v: Combination, known: Sequence[int | None], G: Gram) -> int | None:
    """The trusted bits of Av, which are fewer than its columns' where those cancel."""
    squares = (
        G.square({j: v[j]}).bit_length() - 2 * bits for j in v if (bits := known[j]) is not None
    )
    if (noisiest := max(squares, default=None)) is None:
        return None
    return max(0, (G.square(v).bit_length() - noisiest) // 2 - (len(v) - 1).bit_length())
