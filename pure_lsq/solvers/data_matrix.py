"""A matrix as the solvers are given it, with each costly fact about it worked out once."""

from __future__ import annotations

from functools import cached_property
from itertools import chain, compress
from typing import Any

from ..arithmetic import Arithmetic, Rows
from ..arithmetic.numbers import Types, types_in
from ..arithmetic.scaled import Scaled, scaled
from ..arithmetic.vectors import scatter
from ..rounded.condition import lost_bits
from ..rounded.lu import LU, eliminate
from .columns import Columns, SparseRows, by_columns
from .noise import EntryNoise
from .normal.equations import NormalEquations

_WIDE = 30  # columns; in fewer, skipping zeros saves too little
_SPARSE = 0.2  # the share of entries up to which it pays
_SAMPLE = 50  # rows, in which that share is counted


class DataMatrix:
    """`given` holds the rows at their exact values: as lists, or as mappings from column to entry.

    With `is_noisy` off, the entries count as exact for the rank, in any arithmetic.
    """

    def __init__(
        self, given: list[Any], width: int, arithmetic: Arithmetic, is_noisy: bool = True
    ) -> None:
        self.given, self.height, self.width = given, len(given), width
        self.arithmetic, self.is_noisy = arithmetic, is_noisy and not arithmetic.exact
        self._factors: dict[Arithmetic, tuple[LU, float]] = {}
        self.is_dense = not given or isinstance(given[0], list)
        if self.is_dense:
            self.rows = given

    @cached_property
    def rows(self) -> Rows:
        """With their zeros written out."""
        return [scatter(row.values(), row, self.width) for row in self.given]

    @cached_property
    def scaled_rows(self) -> list[Scaled]:
        return list(map(scaled, self.rows))

    @cached_property
    def types(self) -> Types:
        return types_in(self.rows)

    def lu(self, field: Arithmetic) -> tuple[LU, float]:
        """The factors in this field, and the bits that solving with them loses."""
        if field not in self._factors:
            with field.active():
                lu = eliminate(field.rounded(self.rows), field)
                self._factors[field] = lu, lost_bits(lu.L, lu.U, field)
        return self._factors[field]

    @cached_property
    def sparse_rows(self) -> SparseRows | None:
        """The rows without their zeros, if most entries are zeros."""
        if not self.is_dense:
            return self.given
        if self.width < _WIDE:
            return None
        sample = self.given[:: self.height // _SAMPLE + 1]
        if sum(map(bool, chain(*sample))) >= _SPARSE * len(sample) * self.width:
            return None
        columns = list(range(self.width))
        return [{j: row[j] for j in compress(columns, row)} for row in self.given]

    @cached_property
    def columns(self) -> Columns:
        if self.sparse_rows is not None:
            return by_columns(self.sparse_rows, self.width)
        return Columns(list(zip(*self.given)) or [()] * self.width, self.height)

    @property
    def is_wide(self) -> bool:
        """Has it fewer rows than columns, not counting columns of zeros?"""
        return self.height < sum(map(any, self.columns.entries))

    @cached_property
    def noise(self) -> EntryNoise:
        return EntryNoise(self.columns, self.arithmetic)

    @cached_property
    def equations(self) -> NormalEquations:
        noise = self.noise if self.is_noisy else None
        return NormalEquations(self.columns.gram(), self.arithmetic, noise)

    @cached_property
    def T(self) -> DataMatrix:
        entries, places = self.columns.entries, self.columns.places
        if places is None:
            rows: list[Any] = list(map(list, entries))
        else:
            rows = [dict(zip(where, column)) for where, column in zip(places, entries)]
        return DataMatrix(rows, self.height, self.arithmetic, self.is_noisy)
