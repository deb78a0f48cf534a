"""The model at given points: the value v·b, and its variance σ²·vᵀ(XᵀWX)⁻¹v.

In a polynomial of timestamps both are small differences of enormous terms. They are summed here
in integers, from the unrounded solution, so nothing is lost.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from functools import cache, cached_property, partial, reduce
from itertools import repeat
from operator import add, mul

from ...arithmetic.scaled import IntRows, Scaled, common_scale, scaled
from ...arithmetic.vectors import dot, pick, transpose
from ...formula.evaluation import Evaluator
from ...formula.expressions import ZERO, Input, Node, derivative
from ...solvers.gram import Combination
from ..summing.observations import Observations, numeric_part
from .design import Row
from .estimate import Estimate
from .noise import atom_moves

_REACH = 2**20  # a point may miss a relation by 1,000 times as much as the data did
Columns = Sequence[Sequence[int]]


class Points:
    """Rows of the design matrix, all over one denominator."""

    def __init__(
        self,
        estimate: Estimate,
        rows: Sequence[Row],
        denominator: int,
        offset: Scaled | None = None,
    ) -> None:
        self.estimate, self.rows, self.denominator = estimate, rows, denominator
        self.offset, self.value_denominator = offset, denominator * estimate.basic.denominator

    @property
    def variance_denominator(self) -> int:
        return self.denominator**2 * self.estimate.inverse.denominator

    @classmethod
    def of(cls, estimate: Estimate, seen: Observations) -> Points:
        rows, denominator = estimate.design.rows(seen)
        offset = estimate.model.offset
        return cls(estimate, rows, denominator, seen.evaluate(offset) if offset else None)

    @classmethod
    def along(
        cls,
        estimate: Estimate,
        evaluate: Evaluator,
        levels: Mapping[Input, str],
        slope_in: Node | None = None,
    ) -> Points:
        """At one level of each factor, and at the numbers that `evaluate` knows.

        With `slope_in`, the rows and so the fitted values are derivatives in that predictor.
        """
        design = estimate.design
        keys = [(t, tuple(map(levels.__getitem__, own))) for t, own in enumerate(design.factors)]
        where = tuple(j for key in keys for j in design.in_X(key))
        nodes = [numeric_part(design.terms[design.columns[j].term], levels) for j in where]
        nodes.append(estimate.model.offset or ZERO)
        *terms, offset = (evaluate(derivative(n, slope_in) if slope_in else n) for n in nodes)
        columns, denominator = common_scale(terms)
        rows = [(where, [column[i] for column in columns]) for i in range(evaluate.size)]
        return cls(estimate, rows, denominator, offset)

    def values(self) -> list[int]:
        """The numerators of v·b, without the offset."""
        b = cache(partial(pick, self.estimate.basic.ints))
        return [dot(b(where), row) for where, row in self.rows]

    @cached_property
    def variances(self) -> list[int]:
        """In units of σ². Rows that use the same columns of X are worked on together."""
        places: dict[tuple[int, ...], list[int]] = defaultdict(list)
        for i, (where, _) in enumerate(self.rows):
            places[where].append(i)
        found, entry = [0] * len(self.rows), self.estimate.inverse.entry
        for where, own in places.items():
            columns = transpose([self.rows[i][1] for i in own])
            B = [[entry(i, j) for j in where] for i in where]
            for i, value in zip(own, _quadratic_forms(B, columns) if where else ()):
                found[i] = value
        return found

    def with_offset(self, values: Scaled) -> Scaled:
        return values.plus(self.offset) if self.offset else values

    def fitted(self) -> Scaled:
        return self.with_offset(Scaled(self.values(), self.value_denominator))

    def unscaled_variances(self) -> Scaled:
        """The variances over σ². Unlike the leverages, they follow robust errors."""
        if not self.estimate.sandwich:
            return Scaled(self.variances, self.variance_denominator)
        rows = (dict(zip(where, values)) for where, values in self.rows)
        found = scaled([self.estimate.sandwich.variance(row) for row in rows])
        return found.divided_by(self.denominator**2)

    def undetermined(self) -> int | None:
        """The first row that breaks a relation among the columns, by more than rounding could."""
        estimate, G = self.estimate, self.estimate.G
        misfits = [(v, Fraction(G.square(v), G.denominator)) for v in estimate.fitted_relations]
        one = estimate.design.constant
        per_weight = estimate.sums.n / estimate.product(one, one)
        for i, (where, values) in enumerate(self.rows if misfits else ()):
            for v, misfit in misfits:
                terms = {j: v[j] * value for j, value in zip(where, values) if j in v}
                if miss := sum(terms.values()):
                    reach = per_weight + Fraction(self.variances[i], self.variance_denominator)
                    if miss**2 > self._noise(terms) + _REACH * misfit * reach * self.denominator**2:
                        return i
        return None

    def _noise(self, terms: Combination) -> Fraction:
        """The squared rounding error of a sum of these terms."""
        arithmetic = self.estimate.arithmetic
        if arithmetic.exact and not self.estimate.sums.rounded_in:
            return Fraction(0)
        moves = atom_moves(terms, self.estimate.design.powers).values()
        return Fraction(64 * sum(sum(move.values()) ** 2 for move in moves), 4**arithmetic.bits)


def _total(columns: Iterable[Iterable[int]]) -> Iterable[int]:
    return reduce(lambda total, column: list(map(add, total, column)), columns)


def _combination(weights: Sequence[int], columns: Columns) -> Iterable[int]:
    return _total(map(mul, repeat(weight), own) for weight, own in zip(weights, columns))


def _quadratic_forms(B: IntRows, columns: Columns) -> Iterable[int]:
    """vᵀBv for each row v of these columns, from the lower triangle of a symmetric B."""
    halves = ([2 * entry for entry in row[:j]] + [row[j]] for j, row in enumerate(B))
    return _total(map(mul, own, _combination(row, columns)) for row, own in zip(halves, columns))
