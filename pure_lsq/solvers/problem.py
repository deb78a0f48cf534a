"""The earlier view of a matrix, for the callers that have not moved to `Operand`."""

from __future__ import annotations

from math import frexp, ldexp

from ..arithmetic import FLOAT, Arithmetic, Number, Rows, Vector
from ..arithmetic.scaled import Scaled, scaled
from ..arithmetic.vectors import transpose
from .operand import Operand


class Problem:
    def __init__(self, given: Rows, width: int, arithmetic: Arithmetic) -> None:
        self.operand = Operand(given, width, arithmetic)
        self.height, self.width, self.arithmetic = len(given), width, arithmetic
        self.basis = self.operand.equations.basis
        self.rank = len(self.basis)
        self.columns = transpose(arithmetic.rounded(given)) or [[] for _ in range(width)]
        self.scaled_columns = self.operand.columns.vectors

    def times(self, x: Vector) -> Scaled:
        ints, d = scaled(x)
        return self.operand.columns.times(ints).divided_by(d)

    def solve(self, rhs: Rows) -> list[Scaled]:
        return self.operand.equations.solve([self.operand.columns.moments(scaled(b)) for b in rhs])


def unit(x: Number, arithmetic: Arithmetic) -> Number:
    return ldexp(0.5, frexp(x)[1]) if x and arithmetic is FLOAT else arithmetic.one
