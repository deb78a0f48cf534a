"""A matrix as the solvers are given it, with each costly fact about it worked out once."""

from __future__ import annotations

from functools import cached_property
from itertools import compress
from typing import Any

from ..arithmetic import Arithmetic, Rows
from ..arithmetic.numbers import types_in
from ..arithmetic.scaled import Scaled, scaled_each
from ..arithmetic.vectors import scatter, transpose
from .columns import Columns, SparseRows, by_columns
from .elimination import Elimination
from .noise import EntryNoise, type_bits
from .normal_equations import NormalEquations

_WIDE = 30  # columns; in fewer, skipping zeros saves too little
_SPARSE = 0.2  # the share of entries up to which it pays


class Operand:
    """`given` holds the rows at their exact values: as lists, or as mappings from column to entry.

    With `is_noisy` off, the entries count as exact for the rank, in any arithmetic.
    """

    def __init__(
        self, given: list[Any], width: int, arithmetic: Arithmetic, is_noisy: bool = True
    ) -> None:
        self.given, self.height, self.width = given, len(given), width
        self.arithmetic, self.is_noisy = arithmetic, is_noisy and not arithmetic.exact
        self.is_dense = not given or isinstance(given[0], list)
        self._eliminations: dict[Arithmetic, Elimination] = {}

    @cached_property
    def rows(self) -> Rows:
        if self.is_dense:
            return self.given
        return [scatter(row.values(), row, self.width) for row in self.given]

    @cached_property
    def scaled_rows(self) -> list[Scaled]:
        return scaled_each(self.rows)

    @cached_property
    def sparse_rows(self) -> SparseRows | None:
        """The rows without their zeros, if most entries are zeros."""
        if not self.is_dense:
            return self.given
        sample = self.given[:: self.height // 50 + 1] if self.width >= _WIDE else []
        if sum(sum(map(bool, row)) for row in sample) >= _SPARSE * len(sample) * self.width:
            return None
        columns = list(range(self.width))
        return [{j: row[j] for j in compress(columns, row)} for row in self.given]

    @cached_property
    def entries(self) -> tuple[Rows, list[list[int]] | None]:
        """By columns; and the row of each, if the matrix is sparse."""
        if self.sparse_rows is not None:
            return by_columns(self.sparse_rows, self.width)
        return transpose(self.given) or [[] for _ in range(self.width)], None

    @cached_property
    def columns(self) -> Columns:
        entries, places = self.entries
        return Columns(scaled_each(entries), self.height, places)

    @cached_property
    def equations(self) -> NormalEquations:
        noise = (
            EntryNoise(self.columns, self.entries[0], self.arithmetic) if self.is_noisy else None
        )
        return NormalEquations(self.columns.gram(), self.arithmetic, noise)

    @cached_property
    def least_bits(self) -> int:
        """That are known of any entry."""
        return type_bits(types_in(self.rows), self.arithmetic)

    @cached_property
    def T(self) -> Operand:
        entries, places = self.entries
        rows = entries if places is None else list(map(dict, map(zip, places, entries)))
        return Operand(rows, self.height, self.arithmetic, self.is_noisy)

    def elimination(self, field: Arithmetic) -> Elimination:
        if field not in self._eliminations:
            self._eliminations[field] = Elimination.of(self.rows, field)
        return self._eliminations[field]
