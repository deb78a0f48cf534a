"""Short fractions from their values modulo M.

Euclid's algorithm on M and x makes ever smaller remainders r, each with an ever larger t such that
r = t·x modulo M. So x stands for each r/t, and halfway down both are below √M. If x came from a
fraction that short, this is it.
"""

from __future__ import annotations

from math import isqrt


def as_fractions(x: list[int], modulus: int, d: int) -> tuple[list[int], int]:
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
    """(n, d) with n = d·value modulo `modulus` and |n| ≤ bound."""
    previous, r = modulus, value % modulus
    previous_t, t = 0, 1
    while r > bound:
        quotient, remainder = divmod(previous, r)
        previous, r = r, remainder
        previous_t, t = t, previous_t - quotient * t
    return (r, t) if t > 0 else (-r, -t)
