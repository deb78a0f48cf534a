"""Which columns are independent, and how the others depend on them.

A rough factorization of the Gram matrix proposes: most columns are clearly independent. Each of
the rest is fitted to those by least squares, which gives a combination v with Av small. Then exact
measurement decides. If Av is zero, or is `noise`, the column is dependent and v is its *relation*.
If Av is more than that, the column joins the basis. If the precision cannot tell, it is doubled.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from fractions import Fraction
from math import isqrt

from ...arithmetic.scaled import Scaled
from ...arithmetic.vectors import dot, others, pick
from ...errors import SingularError
from ..gram import Combination, Gram
from ..noise import SLACK_BITS, Noise
from .factor import SIGMA_BITS, SPARE_BITS, Candidate, GramFactor, Order, clearly_independent

Relations = dict[int, Combination]  # for each dependent column k, a v with vₖ > 0 and Av ≈ 0

# A weight is suspected of fitting only noise if its share is below the misfit times 2 to this.
_SUSPECT_BITS = (36, 24, 12)
_HEADROOM = 14  # bits, with which one step of refinement is usually enough


def relation(k: int, columns: Iterable[int], weights: Scaled) -> Combination:
    """The relation which says that these columns, with these weights, give column k."""
    return {k: weights.denominator, **{j: -w for j, w in zip(columns, weights.ints) if w}}


def factor_basis(
    G: Gram, bits: int, noise: Noise | None = None, leftmost: bool = False
) -> tuple[GramFactor, Relations]:
    """The factors of a largest set of independent columns, and the relations of the others.

    With `leftmost`, each column is judged in its own turn, against those before it.
    """
    known = noise.known if noise else [None] * len(G.rows)
    clear = Order([], 0) if leftmost else clearly_independent(G, known)
    # L must carry the bits wanted, and those that K and δ take from it (see `GramFactor`).
    P = bits + SPARE_BITS + SIGMA_BITS + _HEADROOM + (12 * len(G.rows)).bit_length()
    relations: Relations = {}
    if len(clear.columns) == len(G.rows):  # the usual case
        return GramFactor(G, clear, P), relations
    while not (
        factor := _decide_the_rest(GramFactor(G, clear, P), relations, bits, noise, leftmost)
    ):
        P *= 2
    return factor, dict(sorted(relations.items()))


def _decide_the_rest(
    factor: GramFactor, relations: Relations, bits: int, noise: Noise | None, leftmost: bool
) -> GramFactor | None:
    """Add each other column to the factor or to the relations. None if that needs more bits."""
    rest = others([*factor.order.columns, *relations], len(factor.G.rows))
    relations.update({k: {k: 1} for k in rest if not factor.G.rows[k].get(k)})
    waiting = [factor.candidate(k) for k in rest if k not in relations]
    while waiting:
        # The farthest from the basis goes first: columns that barely differ would magnify noise.
        if noise and not leftmost:
            waiting.sort(key=lambda c: (-c.pivot, c.column))
        candidate = waiting.pop(0)
        fit = _Fit(factor, candidate, bits)
        if v := fit.exact_relation():
            relations[candidate.column] = v
            continue
        if noise and (v := fit.relation_within(noise)):
            if fit.may_hide_exact(v):
                return None
            relations[candidate.column] = v
            continue
        if candidate.pivot < -fit.error:
            raise SingularError("a Gram matrix cannot give a negative squared length")
        if candidate.pivot <= fit.error:
            return None
        factor = factor.with_column(candidate, fit.weights)
        if factor.good_bits < bits + SPARE_BITS:
            return None
        waiting = [factor.updated(other, candidate) for other in waiting]
    return factor


class _Fit:
    """The least-squares fit of one column to those of a factor, in the scale of H."""

    def __init__(self, factor: GramFactor, candidate: Candidate, bits: int) -> None:
        self._factor, self._candidate, self._bits = factor, candidate, bits
        self.weights = v = factor.weights(candidate)
        self._used = [j for j in v if j != candidate.column]
        # The pivot is vᵀLLᵀv, and so within δ‖v‖² of vᵀHv.
        self.error: int = 12 * len(v) * dot(v.values(), v.values()) >> factor.P
        self._misfit = isqrt(max(0, candidate.pivot) + self.error)  # at least ‖Av‖

    def exact_relation(self) -> Combination | None:
        """Read short fractions from the weights, and check them exactly."""
        if self._candidate.pivot > self.error:
            return None
        factor, weights = self._factor, list(self.weights.values())
        numerators = _short_numerators(weights, factor.P, factor.good_bits)
        v = numerators and factor.combination(dict(zip(self.weights, numerators)))
        return v if v and not factor.G.square(v) else None

    def may_hide_exact(self, v: Combination) -> bool:
        """Weights of very different sizes are long fractions, which take more bits to read."""
        lengths = [self.weights[j].bit_length() for j in v]
        needed = 2 * (max(lengths) - min(lengths)) + self._bits + _HEADROOM
        return self._candidate.pivot <= self.error and self._factor.good_bits < needed

    def relation_within(self, noise: Noise) -> Combination | None:
        moves, length = noise.moves(self.weights), self._factor.length
        most = sum(length(move) << SLACK_BITS >> max(0, known) for known, move in moves)
        if self._misfit > 2 * most:  # that bounds the length of E|v|
            return None
        if v := self._explained_by(noise):
            return v
        G = noise.reweighted(self._factor.combination(self.weights))
        return self._again(G, self._used)._explained_by(noise) if G else None

    def _explained_by(self, noise: Noise) -> Combination | None:
        return next(filter(noise.explains, self._relations()), None)

    def _relations(self) -> Iterator[Combination]:
        """The relation, first without the columns that may explain only its rounding errors.

        Left in, such a weight would tie an innocent column to the dependent ones.
        """
        factor = self._factor
        tried = self._used
        for margin in _SUSPECT_BITS:
            needed = [j for j in self._used if abs(self.weights[j]) > self._misfit << margin]
            if needed not in (tried, self._used):
                tried = needed
                yield factor.combination(self._again(factor.G, needed).weights)
        yield factor.combination(self.weights)

    def _again(self, G: Gram, columns: list[int]) -> _Fit:
        """The same column's fit to these independent columns."""
        columns = sorted(columns)
        part, _ = factor_basis(G.restricted(columns), self._bits)
        order = Order(pick(columns, part.order.columns), part.order.sparse_count)
        factor = GramFactor(G, order, part.P, part.L, part.K)
        return _Fit(factor, factor.candidate(self._candidate.column), self._bits)


def _short_numerators(values: list[int], P: int, good_bits: int) -> list[int] | None:
    """Of fractions over one short denominator that are near these multiples of 2⁻ᴾ, if any are."""
    one, error, denominator = 1 << P, max(map(abs, values)) >> good_bits, 1
    longest = isqrt(one // (2 * error))

    def is_whole(value: int) -> bool:
        return (value + error) * denominator % one <= 2 * error * denominator

    for value in values:
        if not is_whole(value):  # continued fractions give the nearest short one
            ratio, room = Fraction(value * denominator, one), longest // denominator or 1
            denominator *= ratio.limit_denominator(room).denominator
            if not is_whole(value):
                return None
    return [(value * denominator + one // 2) // one for value in values]
