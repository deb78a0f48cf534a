"""The model at given points: the value v·b, and its variance σ²·vᵀ(XᵀWX)⁻¹v.

In a polynomial of timestamps both are small differences of enormous terms. They are summed here
in integers, from the unrounded solution, so nothing is lost.
"""

from __future__ import annotations

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from functools import cached_property
from itertools import repeat
from operator import add, mul
from typing import Any

from ...arithmetic.scaled import IntRows, Scaled, common_scale, scaled
from ...arithmetic.vectors import dot, pick
from ...errors import InputError, quote
from ...matrix.entries import is_sequence, require_same_index
from ...solvers.gram import Combination
from ...tables.columns import Batch, Wanted, folded
from ...tables.files import is_path
from ...tables.options import ReadOptions
from ...tables.sources import as_cells, batches, is_columns, parts
from ..inference import wald
from ..summing.model import Errors, Model
from ..summing.observations import Observations
from .describe import relations
from .estimate import Estimate
from .noise import atom_moves

_REACH = 2**20  # a point may miss a relation by 1,000 times as much as the data did
Row = tuple[tuple[int, ...], list[int]]  # the columns of X that may be non-zero, and their values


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
        return cls(estimate, list(rows), denominator, seen.evaluate(offset) if offset else None)

    def values(self) -> list[int]:
        """The numerators of v·b, without the offset."""
        layouts = {
            where: pick(self.estimate.basic.ints, where) for where in {w for w, _ in self.rows}
        }
        return [dot(v, layouts[where]) for where, v in self.rows]

    @cached_property
    def variances(self) -> list[int]:
        """In units of σ²."""
        places: dict[tuple[int, ...], list[int]] = defaultdict(list)
        for i, (where, _) in enumerate(self.rows):
            places[where].append(i)
        found = [0] * len(self.rows)
        for where, own in places.items():
            columns = list(zip(*(self.rows[i][1] for i in own)))
            for i, form in zip(own, _quadratic_forms(self.estimate.inverse_block(where), columns)):
                found[i] = form
        return found

    def with_offset(self, values: Scaled) -> Scaled:
        if self.offset is None:
            return values
        (u, v), denominator = common_scale([values, self.offset])
        return Scaled(list(map(add, u, v)), denominator)

    def fitted(self) -> Scaled:
        return self.with_offset(Scaled(self.values(), self.value_denominator))

    def fractions(self, with_variance: bool = True) -> list[tuple[Fraction, Fraction]]:
        """Each fitted value, with its variance over σ²."""
        variances = self.spreads().fractions() if with_variance else repeat(Fraction(0))
        return list(zip(self.fitted().fractions(), variances))

    def spreads(self) -> Scaled:
        """The variances over σ². Unlike the leverages, they follow robust errors."""
        if not self.estimate.sandwich:
            return Scaled(self.variances, self.variance_denominator)
        rows = (dict(zip(where, values)) for where, values in self.rows)
        found = scaled([wald.variance(self.estimate, row) for row in rows])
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


def _quadratic_forms(B: IntRows, columns: Sequence[Sequence[int]]) -> Iterable[int]:
    """vᵀBv for each row v of these columns, from the lower triangle of a symmetric B."""
    parts = []
    for j, (row, column) in enumerate(zip(B, columns)):
        weights = [2 * entry for entry in row[:j]] + [row[j]]
        products = [map(mul, repeat(weight), own) for weight, own in zip(weights, columns)]
        parts.append(map(mul, column, map(sum, zip(*products))))
    return map(sum, zip(*parts))


def new_data(model: Model, data: Any, columns: Mapping[str, Any]) -> tuple[Any, bool]:
    """The points in a form that the reader takes, and whether just one was given, as scalars."""
    names = list(dict.fromkeys(leaf.name for leaf in model.predictors))
    if data is not None and columns:
        raise InputError("give the points either as data or as keywords, not both")
    if data is None and (hidden := {"interval", "level", "weights", "sigma"}.intersection(names)):
        raise InputError(f"{hidden.pop()}= is an option of predict, so give the points as a dict")
    data = columns if data is None else data
    if _is_one_record(data, names):
        data = dict(data)
    if not is_columns(data) and not hasattr(data, "read") and not _names_a_file(data):
        data = list(data) if isinstance(data, Iterator) else data
        if is_sequence(data) and any(
            hasattr(item, "keys") or isinstance(item, Batch) for item in list(data)[:1]
        ):
            return data, False
        if len(names) != 1:
            raise InputError(f"name the predictors of each point, as in a dict of {quote(names)}")
        data = {names[0]: data}
    if not isinstance(data, Mapping):
        return data, False
    require_same_index({quote(key): value for key, value in data.items()})
    lists = {key: as_cells(value, key) for key, value in data.items() if is_sequence(value)}
    size = max(map(len, lists.values()), default=1)
    return {key: lists.get(key, [value] * size) for key, value in data.items()}, not lists


def _is_one_record(data: Any, names: list[str]) -> bool:
    """A row of a data frame is a Series, like a column, but its index holds the names."""
    if is_columns(data) or not hasattr(data, "keys"):
        return False
    keys = {folded(key) for key in data.keys() if isinstance(key, str)}  # noqa: SIM118 - no dict
    return keys.issuperset(map(folded, names))


def _names_a_file(data: Any) -> bool:
    return is_path(data) and os.path.exists(data)


def points_at(
    estimate: Estimate, data: Any, options: ReadOptions
) -> Iterator[tuple[Points, Observations]]:
    """The design rows for new data, but for rows that miss a value.

    A point that the fit does not determine is refused.
    """
    model = estimate.model._replace(
        weights=None, where=None, errors=Errors(), arithmetic=estimate.arithmetic
    )
    names = [leaf.name for leaf in model.predictors]
    if not names and isinstance(data, Mapping) and not data:
        data = {"": [0]}
    for batch in batches(parts(data, options, Wanted(names, everything=not names))):
        seen = Observations(model, batch, model.terms[:-1], estimate.design.levels)
        _require_known_levels(estimate, seen)
        points = Points.of(estimate, seen)
        if (i := points.undetermined()) is not None:
            raise InputError(
                f"{seen.origin} {seen.rows[i]}: the data do not determine a prediction here, as "
                f"this point breaks a relation that holds in them: {'; '.join(relations(estimate))}"
            )
        yield points, seen


def _require_known_levels(estimate: Estimate, seen: Observations) -> None:
    for leaf, labels in seen.labels.items():
        for i, label in enumerate(labels):
            if label not in estimate.sums.levels[leaf]:
                raise InputError(
                    f"{seen.columns[leaf].place(seen.kept[i])}: the fit has not seen the level "
                    f"{quote(label)}, only {quote(estimate.design.levels[leaf])}"
                )
