"""The inverse of a Gram matrix G = AᵀA of integers: all that least squares and regression need.

Gram-Schmidt turns the columns of A into orthogonal ones, Awₖ, where wₖ combines columns 0 to k.
Since (Au)·(Av) = uᵀGv, finding the wₖ takes G alone. Then G⁻¹ = Σ wₖwₖᵀ / ‖Awₖ‖², and Awₖ is
what the earlier columns leave unexplained of column k.

Here the wₖ are exact, and their entries grow long. `fixed_point` keeps them short.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from fractions import Fraction
from functools import cached_property
from math import gcd, lcm
from operator import mul

from ..arithmetic.scaled import IntRows, Scaled, common_scale
from ..arithmetic.vectors import dot, identity, transpose
from ..exact import bareiss as fraction_free
from . import integer


class GramInverse(ABC):
    def __init__(self, G: IntRows) -> None:
        self.G = G
        self._entries: dict[tuple[int, int], int] = {}

    @property
    @abstractmethod
    def W(self) -> IntRows:
        """Row k holds the k + 1 entries of wₖ, at any scale."""

    @property
    @abstractmethod
    def denominator(self) -> int:
        """The common denominator of G⁻¹."""

    @abstractmethod
    def length(self, k: int) -> int:
        """‖Awₖ‖²"""

    @abstractmethod
    def combine(self, s: Sequence[int], t: Sequence[int]) -> int:
        """The numerator of Σ sₖtₖ / ‖Awₖ‖²."""

    @abstractmethod
    def solve(
        self, rhs: IntRows, divisors: Sequence[int], M: IntRows | None = None
    ) -> list[Scaled]:
        """G⁻¹c / divisor for each c, or M times that, so accurate that it rounds correctly."""

    @cached_property
    def W_columns(self) -> IntRows:
        return transpose(row + [0] * (len(self.G) - len(row)) for row in self.W)

    def along(self, c: Sequence[int]) -> list[int]:
        """wₖ·c for each k."""
        return [dot(w, c[: len(w)]) for w in self.W]

    def entry(self, i: int, j: int) -> int:
        """The numerator of (G⁻¹)ᵢⱼ."""
        key = (i, j) if i < j else (j, i)
        if key not in self._entries:
            self._entries[key] = self.combine(self.W_columns[i], self.W_columns[j])
        return self._entries[key]

    @cached_property
    def inflation(self) -> Fraction:
        """Σ Gⱼⱼ(G⁻¹)ⱼⱼ, about the squared condition number of A with its columns normalised."""
        total = sum(row[j] * self.entry(j, j) for j, row in enumerate(self.G))
        return Fraction(total, self.denominator)


class ExactInverse(GramInverse):
    """Eliminating on [G | I] leaves the wₖ where I was, and the minors of G as the pivots."""

    @cached_property
    def _smaller(self) -> tuple[IntRows, list[int], int]:
        """H, m and q with Hᵢⱼ = mᵢ·Gᵢⱼ·mⱼ/q: the same columns, each in its own smallest unit."""
        contents = [gcd(*row) or 1 for row in self.G]
        common = lcm(*contents)
        m = [common // content for content in contents]
        H = [[a * g * b for g, b in zip(row, m)] for row, a in zip(self.G, m)]
        q = gcd(*(gcd(*row) for row in H)) or 1
        return [[h // q for h in row] for row in H], m, q

    @cached_property
    def _stairs(self) -> fraction_free.Echelon:
        H = self._smaller[0]
        return fraction_free.eliminate([h + e for h, e in zip(H, identity(len(H)))])

    @cached_property
    def _minors(self) -> list[int]:
        return self._stairs.minors

    @property
    def exists(self) -> bool:
        return all(j < len(self.G) for j in self._stairs.pivots)

    @cached_property
    def W(self) -> IntRows:
        n = len(self.G)
        m = self._smaller[1]
        return [list(map(mul, row[n : n + k + 1], m)) for k, row in enumerate(self._stairs.U)]

    @property
    def denominator(self) -> int:
        return self._lifted[1] if self._is_large else self._determinant

    @property
    def _determinant(self) -> int:
        """Of H, times q."""
        return self._minors[-1] * self._smaller[2]

    @property
    def _is_large(self) -> bool:
        return len(self.G) > integer.SMALL

    @cached_property
    def _lifted(self) -> tuple[IntRows, int]:
        return common_scale(integer.solve(self.G, identity(len(self.G))))

    def entry(self, i: int, j: int) -> int:
        """A large inverse comes far quicker by lifting than from the wₖ."""
        return self._lifted[0][i][j] if self._is_large else super().entry(i, j)

    def length(self, k: int) -> int:
        return self._minors[k] * self._minors[k + 1] * self._smaller[2]

    def combine(self, s: Sequence[int], t: Sequence[int]) -> int:
        total = 0  # the sum so far, times the latest minor: always a whole number
        for a, b, previous, minor in zip(s, t, self._minors, self._minors[1:]):
            total = (total * minor + a * b) // previous
        return total * self.denominator // self._determinant if self._is_large else total

    def solve(
        self, rhs: IntRows, divisors: Sequence[int], M: IntRows | None = None
    ) -> list[Scaled]:
        return [
            Scaled(times(M, x), denominator * divisor)
            for (x, denominator), divisor in zip(self._solutions(rhs), divisors)
        ]

    def _solutions(self, rhs: IntRows) -> list[Scaled]:
        if "W" not in vars(self) or self._is_large:
            return integer.solve(self.G, rhs)
        # The wₖ are at hand, which saves a second elimination.
        found = ([self.combine(w, along) for w in self.W_columns] for along in map(self.along, rhs))
        return [Scaled(x, self.denominator) for x in found]


def times(M: IntRows | None, x: list[int]) -> list[int]:
    """Mx, where None stands for the identity."""
    return x if M is None else [dot(row, x) for row in M]


def squared_distance(G: IntRows, c: Sequence[int], b_squared: int, x: Scaled) -> Fraction:
    """‖Ax - b‖² = xᵀGx - 2c·x + b·b, exactly, from G = AᵀA and c = Aᵀb."""
    d = x.denominator
    return Fraction(dot(x.ints, times(G, x.ints)) - 2 * d * dot(c, x.ints), d * d) + b_squared
