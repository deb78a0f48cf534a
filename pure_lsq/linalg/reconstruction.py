"""Short fractions from their values modulo M.

Euclid's algorithm on M and x makes ever smaller remainders r, each with an ever larger t such that
r = t·x modulo M. So x stands for each r/t, and halfway down both are below √M. If x came from a
fraction that short, this is it.

A quotient depends on the leading bits alone. So, after Lehmer, many steps are worked out on those,
and then applied to the long numbers at once.
"""

from __future__ import annotations

from math import isqrt

_HEAD = 240  # the leading bits, which settle the steps that remove nearly half as many

Step = tuple[int, int, int, int]  # two successive remainders, and the t of each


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
    step = modulus, value % modulus, 0, 1
    while step[1] > (bound + 1) << _HEAD:
        step = _leap(*step) or _euclid(*step, bound=step[1] - 1)
    _, r, _, t = _euclid(*step, bound=bound)
    return (r, t) if t > 0 else (-r, -t)


def _euclid(r0: int, r1: int, t0: int, t1: int, bound: int) -> Step:
    """Go on until the second remainder is within the bound."""
    while r1 > bound:
        quotient, remainder = divmod(r0, r1)
        r0, r1, t0, t1 = r1, remainder, t1, t0 - quotient * t1
    return r0, r1, t0, t1


def _leap(r0: int, r1: int, t0: int, t1: int) -> Step | None:
    """The steps that the leading bits suggest, if they leave remainders as true steps would."""
    shift = r0.bit_length() - _HEAD
    x, y = r0 >> shift, r1 >> shift
    u, v, b, d = _euclid(x, y, 0, 1, bound=1 << _HEAD // 2 + 8)
    a, c = (u - b * y) // x, (v - d * y) // x  # so that u = ax + by and v = cx + dy
    r0, r1 = a * r0 + b * r1, c * r0 + d * r1
    return (r0, r1, a * t0 + b * t1, c * t0 + d * t1) if b and r0 > r1 > 0 else None
