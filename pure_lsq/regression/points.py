"""The model at given points: the value v·b, and its variance σ²·vᵀ(XᵀWX)⁻¹v.

In a polynomial of timestamps both are small differences of enormous terms. They are summed here
in integers, from the unrounded solution, so nothing is lost.
"""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from functools import cached_property
from typing import Any

from ..arithmetic.scaled import IntRows
from ..arithmetic.vectors import dot, pick
from ..errors import InputError, quote
from ..linalg.gram_inverse import times
from ..matrix.entries import is_sequence
from ..tables.columns import Wanted
from ..tables.files import is_path
from ..tables.options import ReadOptions
from ..tables.sources import as_cells, is_columns, parts
from .describe import relations
from .estimate import Estimate
from .observations import Observations

Row = tuple[tuple[int, ...], list[int]]  # the columns of X that may be non-zero, and their values


class Points:
    """Rows of the design matrix, all over one denominator."""

    def __init__(self, estimate: Estimate, rows: Sequence[Row], denominator: int) -> None:
        self.estimate, self.rows, self.denominator = estimate, rows, denominator
        self.value_denominator = denominator * estimate.basic.denominator
        self.variance_denominator = denominator**2 * estimate.inverse.denominator

    @classmethod
    def of(cls, estimate: Estimate, seen: Observations) -> Points:
        rows, denominator = estimate.design.rows(seen)
        return cls(estimate, list(rows), denominator)

    def values(self) -> list[int]:
        layouts = {
            where: pick(self.estimate.basic.ints, where) for where in {w for w, _ in self.rows}
        }
        return [dot(v, layouts[where]) for where, v in self.rows]

    @cached_property
    def variances(self) -> list[int]:
        """In units of σ²."""
        blocks: dict[tuple[int, ...], IntRows] = {}
        for where in {where for where, _ in self.rows}:
            blocks[where] = self.estimate.inverse_block(where)
        return [dot(v, times(blocks[where], v)) for where, v in self.rows]

    def fractions(self, with_variance: bool = True) -> list[tuple[Fraction, Fraction]]:
        variances = self.variances if with_variance else [0] * len(self.rows)
        return [
            (Fraction(value, self.value_denominator), Fraction(variance, self.variance_denominator))
            for value, variance in zip(self.values(), variances)
        ]

    def undetermined(self) -> int | None:
        """The first row that breaks a relation among the columns, by more than rounding could."""
        estimate = self.estimate
        relations = estimate.equations.relations
        misfits = {
            j: estimate.equations.misfit(j, r) / estimate.scale for j, r in relations.items()
        }
        mean_weight = Fraction(estimate.G[-2][-2], estimate.scale * estimate.sums.n)
        for i, ((where, v), variance) in enumerate(
            zip(self.rows, self.variances if relations else ())
        ):
            row, reach = (
                dict(zip(where, v)),
                1 / mean_weight + Fraction(variance, self.variance_denominator),
            )
            for j, (weights, d) in relations.items():
                terms = {k: w * row[k] for k, w in zip(estimate.basis, weights) if w and k in row}
                terms[j] = -d * row.get(j, 0)
                allowed = self._noise(terms) + 16 * misfits[j] * reach * (d * self.denominator) ** 2
                if sum(terms.values()) ** 2 > allowed:
                    return i
        return None

    def _noise(self, terms: Mapping[int, int]) -> Fraction:
        powers = self.estimate.powers
        atoms = {atom for j in terms for atom in powers[j]}
        moves = (
            self.estimate.tolerance(a) * sum(powers[j][a] * t for j, t in terms.items())
            for a in atoms
        )
        return sum((4 * move * move for move in moves), Fraction(0))


def new_data(estimate: Estimate, data: Any, columns: Mapping[str, Any]) -> tuple[Any, bool]:
    """The points in a form that the reader takes, and whether just one was given, as scalars."""
    names = list(dict.fromkeys(leaf[1] for leaf in estimate.model.predictors))
    if data is not None and columns:
        raise InputError("give the points either as data or as keywords, not both")
    if data is None and (hidden := {"interval", "level", "weights", "sigma"}.intersection(names)):
        raise InputError(f"{hidden.pop()}= is an option of predict, so give the points as a dict")
    data = columns if data is None else data
    if not is_columns(data) and not hasattr(data, "read") and not _names_a_file(data):
        data = list(data) if isinstance(data, Iterator) else data
        if is_sequence(data) and any(hasattr(item, "keys") for item in list(data)[:1]):
            return data, False
        if len(names) != 1:
            raise InputError(f"name the predictors of each point, as in a dict of {quote(names)}")
        data = {names[0]: data}
    if not isinstance(data, Mapping):
        return data, False
    lists = {key: as_cells(value, key) for key, value in data.items() if is_sequence(value)}
    size = max(map(len, lists.values()), default=1)
    return {key: lists.get(key, [value] * size) for key, value in data.items()}, not lists


def _names_a_file(data: Any) -> bool:
    return is_path(data) and os.path.exists(data)


def points_at(estimate: Estimate, data: Any, options: ReadOptions) -> Iterator[Points]:
    """The design rows for new data. A point that the fit does not determine is refused."""
    model = estimate.model._replace(
        weights=None, refuse_missing=True, arithmetic=estimate.arithmetic
    )
    names = [leaf[1] for leaf in model.predictors]
    if not names and isinstance(data, Mapping) and not data:
        data = {"": [0]}
    for part in parts(data, options, Wanted(names, everything=not names)):
        seen = Observations(model, part.load(), model.terms[:-1], estimate.design.levels)
        points = Points.of(estimate, seen)
        if (i := points.undetermined()) is not None:
            raise InputError(
                f"{seen.origin} {seen.rows[i]}: the data do not determine a prediction here, as "
                f"this point breaks a relation that holds in them: {'; '.join(relations(estimate))}"
            )
        yield points
