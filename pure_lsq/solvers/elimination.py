"""Rounded LU factors, with an estimate of the bits that they lose."""

from __future__ import annotations

from functools import cached_property
from math import inf, log2

from ..arithmetic import Arithmetic, Field, Number, Rows, Vector
from ..rounded.condition import condition_estimate
from ..rounded.lu import LU, eliminate

_ENOUGH = 4  # good bits; with fewer, refinement may not converge, and noise may hide a dependency


class Elimination:
    def __init__(self, lu: LU, field: Arithmetic) -> None:
        self.lu, self.field = lu, field

    @classmethod
    def of(cls, rows: Rows, field: Arithmetic) -> Elimination:
        with field.active():
            return cls(eliminate(field.rounded(rows), field), field)

    @cached_property
    def loss(self) -> float:
        """In a solve with the pivot rows, where each xⱼ is measured by its column's share of b."""
        _, L, U, _ = self.lu
        if not U or len(U) < len(U[0]):
            return inf
        with self.field.active():
            return lost_bits(L[: len(U)], U, [1 / size for size in column_sizes(U)], self.field)

    @property
    def worst_loss(self) -> float:
        """With a margin, for errors that add up instead of cancelling."""
        return self.loss + 4 + log2(len(self.lu.L)) / 2

    def keeps_enough_of(self, bits: int) -> bool:
        return self.worst_loss + _ENOUGH <= min(bits, self.field.bits)


def lost_bits(L: Rows, U: Rows, d: Vector, field: Field) -> float:
    """In a solve for an x whose entries are as large as those of d."""
    estimate = condition_estimate(L, U, d, field)
    return log2(int(estimate) + 1) if estimate < inf else inf  # an overflow may leave no number


def column_sizes(U: Rows) -> list[Number]:
    return [max(map(abs, column)) for column in zip(*U)]
