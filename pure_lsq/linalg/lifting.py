"""Exact solutions of Ax = b from one inverse modulo a prime, after Dixon.

x₀ = A⁻¹b mod p is the last digit of x in base p. Then b - Ax₀ is divisible by p, and the quotient
is the right-hand side for the next digit. Each digit costs two matrix-vector products on small
numbers, and k digits give x modulo M = pᵏ.

A fraction with a short numerator and denominator is determined by its value modulo a long M, and
Euclid's algorithm finds it. The candidate y/d satisfies Ay = db modulo M by construction. If both
sides are too small to differ by M, they are equal: the answer is proved, not just probable.
"""

from __future__ import annotations

from math import isqrt

from ..arithmetic.packing import Combiner
from ..arithmetic.scaled import IntRows, Scaled
from ..arithmetic.vectors import dot, transpose


class Lifter:
    """Solves Ax = b for any number of b, given A⁻¹ modulo p."""

    def __init__(self, A: IntRows, inverse: IntRows, p: int) -> None:
        self.p = p
        self.times_A = Combiner(transpose(A), p.bit_length())
        self.times_inverse = Combiner(transpose(inverse), p.bit_length())
        self.row_sum = max(sum(map(abs, row)) for row in A)
        self.determinant_bits = hadamard_bits(A)
        # Solutions share their denominator, and knowing it halves the digits that the next needs.
        self.denominator, self.digits = 1, 2

    def solve(self, b: list[int]) -> Scaled:
        p, largest = self.p, max(map(abs, b))
        sure_bits = 2 * (self.determinant_bits + (len(b) * largest * self.row_sum).bit_length()) + 4
        enough = sure_bits // (p.bit_length() - 1) + 1  # by Cramer's rule
        x, modulus, count, residual = [0] * len(b), 1, 0, b
        while count < enough:
            digits = []
            for _ in range(min(max(self.digits - count, count // 2, 1), enough - count)):
                digit = [v % p for v in self.times_inverse([r % p for r in residual])]
                residual = [(r - v) // p for r, v in zip(residual, self.times_A(digit))]
                digits.append(digit)
            x = [low + modulus * high for low, high in zip(x, _from_digits(digits, p))]
            modulus, count = modulus * p ** len(digits), count + len(digits)
            y, d = _as_fractions(x, modulus, self.denominator)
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


def _from_digits(digits: IntRows, base: int) -> list[int]:
    """Σ digits[k]·baseᵏ. Joining them in pairs keeps the multiplications balanced."""
    while len(digits) > 1:
        pairs = zip(digits[::2], digits[1::2])
        joined = [[a + base * b for a, b in zip(low, high)] for low, high in pairs]
        digits, base = joined + digits[2 * len(joined) :], base * base
    return digits[0]


def _as_fractions(x: list[int], modulus: int, d: int) -> tuple[list[int], int]:
    """Short numerators y and a multiple of d with y = d·x modulo `modulus`; no y if that fails."""
    y: list[int] = []
    half = modulus // 2
    most = isqrt(half // d)  # by how much the denominator may grow
    for entry in x:
        numerator = (entry * d + half) % modulus - half
        if most and abs(numerator) * most > half:
            numerator, factor = _short_fraction(numerator, modulus, half // most)
            if factor > most:
                return [], d
            y, d, most = [v * factor for v in y], d * factor, most // factor
        y.append(numerator)
    return y, d


def _short_fraction(value: int, modulus: int, bound: int) -> tuple[int, int]:
    """(n, d) with n = d·value modulo `modulus` and |n| ≤ bound, by Euclid's algorithm."""
    r0, r1, t0, t1 = modulus, value % modulus, 0, 1
    while r1 > bound:
        quotient, remainder = divmod(r0, r1)
        r0, r1, t0, t1 = r1, remainder, t1, t0 - quotient * t1
    return (r1, t1) if t1 > 0 else (-r1, -t1)
