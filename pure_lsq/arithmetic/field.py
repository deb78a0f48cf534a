"""What an algorithm may ask of its numbers, beyond the operators + - * /."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence

from .numbers import Number, Vector
from .vectors import dot


class Field(ABC):
    zero: Number
    one: Number
    eps: Number  # the gap between 1 and the next number

    @abstractmethod
    def sqrt(self, x: Number) -> Number: ...

    def dot(self, u: Sequence[Number], v: Sequence[Number]) -> Number:
        return dot(u, v)

    def minus_dot(self, a: Number, u: Sequence[Number], v: Sequence[Number]) -> Number:
        """a - u·v, as far as v goes."""
        return a - self.dot(u[: len(v)], v)

    def axpy(self, a: Number, x: Sequence[Number], y: Sequence[Number]) -> Vector:
        """a·x + y"""
        return [a * xi + yi for xi, yi in zip(x, y)]

    def norm(self, u: Sequence[Number]) -> Number:
        return self.sqrt(self.dot(u, u))
