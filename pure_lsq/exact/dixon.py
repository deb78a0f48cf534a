"""Exact solutions of Ax = b from one inverse modulo a prime, after Dixon.

Let C be A⁻¹ modulo p, so that CA = I - pE for a matrix E of small integers. Multiplying Ax = b by
C gives x = Cb + p·Ex. So Cb gives the last digit of x in base p, and each digit, through E, gives
the next. A digit costs one matrix-vector product on small numbers, and k digits give x modulo
M = pᵏ.

A fraction with a short numerator and denominator is determined by its value modulo a long M, and
`reconstruction` finds it. The candidate y/d satisfies Ay = db modulo M by construction. If both
sides are too small to differ by M, they are equal: the answer is proved, not just probable.
"""

from __future__ import annotations

from ..arithmetic.packing import Combiner, product
from ..arithmetic.scaled import IntRows, Scaled
from ..arithmetic.vectors import dot, transpose
from .reconstruction import as_fractions


def solve(A: IntRows, C: IntRows, p: int, rhs: IntRows) -> list[Scaled]:
    """The x with Ax = b for each b in `rhs`, given C = A⁻¹ modulo p."""
    if not rhs:
        return []
    return list(map(_Lifter(A, C, p).solve, rhs, product(rhs, transpose(C))))


class _Lifter:
    def __init__(self, A: IntRows, C: IntRows, p: int) -> None:
        self.p = p
        E = [
            [((i == j) - v) // p for j, v in enumerate(row)] for i, row in enumerate(product(C, A))
        ]
        self.times_E = Combiner(transpose(E), p.bit_length())
        self.row_sum = max(sum(map(abs, row)) for row in A)
        self.determinant_bits = hadamard_bits(A)
        # Solutions share their denominator, and knowing it halves the digits that the next needs.
        self.denominator, self.digits = 1, 2

    def solve(self, b: list[int], Cb: list[int]) -> Scaled:
        p, largest = self.p, max(map(abs, b))
        sure_bits = 2 * (self.determinant_bits + (len(b) * largest * self.row_sum).bit_length()) + 4
        enough = sure_bits // (p.bit_length() - 1) + 1  # by Cramer's rule
        x, modulus, count, carry = [0] * len(b), 1, 0, Cb
        while count < enough:
            # Try as many digits as the last solution took, and then half as many again.
            goal = min(enough, max(self.digits, 3 * count // 2 + 1))
            for _ in range(count, goal):
                digits = [v % p for v in carry]
                carry = [v // p + e for v, e in zip(carry, self.times_E(digits))]
                x = [low + modulus * digit for low, digit in zip(x, digits)]
                modulus *= p
            count = goal
            y, d = as_fractions(x, modulus, self.denominator)
            bound = self.row_sum * max(map(abs, y), default=modulus) + d * largest
            if bound < modulus:
                self.denominator, self.digits = d, (bound.bit_length() + 8) // p.bit_length() + 1
                return Scaled(y, d)
        raise AssertionError("Hadamard's bound guarantees a solution by now")


def hadamard_bits(A: IntRows) -> int:
    """|det A| is below 2 to this power: a box is largest when its edges are perpendicular."""
    volume_squared = 1
    for row in A:
        volume_squared *= dot(row, row)
    return volume_squared.bit_length() // 2 + 1
