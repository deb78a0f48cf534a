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
            digits = []
            for _ in range(_next_attempt(count, self.digits, enough) - count):
                digits.append([v % p for v in carry])
                carry = [v // p + e for v, e in zip(carry, self.times_E(digits[-1]))]
            x = [low + modulus * high for low, high in zip(x, _from_digits(digits, p))]
            modulus, count = modulus * p ** len(digits), count + len(digits)
            y, d = as_fractions(x, modulus, self.denominator)
            bound = self.row_sum * max(map(abs, y), default=modulus) + d * largest
            if bound < modulus:
                self.denominator, self.digits = d, (bound.bit_length() + 8) // p.bit_length() + 1
                return Scaled(y, d)
        raise AssertionError("Hadamard's bound guarantees a solution by now")


def _next_attempt(count: int, expected: int, enough: int) -> int:
    """After how many digits to look for fractions next.

    Most answers need nearly `enough`, so the attempts double up to that, and never just miss it.
    """
    if count < expected:
        return min(expected, enough)
    if count < 3 * expected // 2:
        return min(3 * expected // 2, enough)
    while enough // 2 > count:
        enough //= 2
    return enough


def hadamard_bits(A: IntRows) -> int:
    """|det A| is below 2 to this power: a box is largest when its edges are perpendicular."""
    volume_squared = 1
    for row in A:
        volume_squared *= dot(row, row)
    return volume_squared.bit_length() // 2 + 1


def _from_digits(digits: IntRows, base: int) -> list[int]:
    """Σ digits[k]·baseᵏ. Joining them in pairs keeps the multiplications balanced."""
    while len(digits) > 1:
        pairs = zip(digits[::2], digits[1::2])
        joined = [[a + base * b for a, b in zip(low, high)] for low, high in pairs]
        digits, base = joined + digits[2 * len(joined) :], base * base
    return digits[0]
