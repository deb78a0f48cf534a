"""Gaussian elimination modulo a prime.

Modulo p every non-zero number has an inverse, so elimination works as it does in fractions, yet
no number grows. A minor that is not zero modulo p is not zero, so the rank modulo p is at most
the true rank. It is lower only for the few *unlucky* primes that divide the minors concerned.

Each row is packed into one integer, 64 bits to an entry (see `arithmetic.packing`), so a row
operation is one multiplication and one addition. The primes are small enough that an entry
cannot overflow in n such operations, so only a pivot row is ever reduced.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache
from math import isqrt
from struct import pack, unpack
from typing import NamedTuple

from ..arithmetic.scaled import IntRows
from ..arithmetic.vectors import swap

_SLOT = 64
_FIRST = (1 << _SLOT) - 1


def primes(size: int) -> Iterator[int]:
    """The primes that suit a matrix with `size` pivots, largest first."""
    p = 1 << (_SLOT - 1 - size.bit_length()) // 2
    while p > 3:
        p = _prime_below(p)
        yield p


@cache
def _prime_below(n: int) -> int:
    odd = range((n - 2) | 1, 2, -2)
    return next(p for p in odd if all(map(p.__mod__, range(3, isqrt(p) + 1, 2))))


class ModularEchelon(NamedTuple):
    order: list[int]  # the original number of each row; the pivot rows come first
    pivots: list[int]
    pivot_product: int
    inverse: IntRows  # of the block of pivot rows and pivot columns, if asked for


def eliminate(A: IntRows, p: int, invert: bool = False) -> ModularEchelon:
    """Reduce A modulo p. To `invert`, clear above each pivot too, as Gauss and Jordan did."""
    width = len(A[0])
    rows = [_pack([x % p for x in row]) for row in A]  # the column in hand is the lowest entry
    order, product = list(range(len(A))), 1
    pivots: list[int] = []
    for j in range(width):
        k = len(pivots)
        i = next((i for i in range(k, len(A)) if (rows[i] & _FIRST) % p), None)
        if i is None:
            rows = [row >> _SLOT for row in rows]
            continue
        swap(k, i, rows, order)
        # The identity that becomes the inverse grows on the right, by a column for each pivot.
        entries = _unpack(rows[k], width - j + k) + (1,) if invert else _unpack(rows[k], width - j)
        pivot, *rest = entries
        reciprocal = pow(pivot, -1, p)
        pivot_row = _pack([x * reciprocal % p for x in rest])
        start = 0 if invert else k
        rows[start:] = [(row >> _SLOT) + -(row & _FIRST) % p * pivot_row for row in rows[start:]]
        rows[k] = pivot_row if invert else 0
        pivots.append(j)
        product = product * pivot % p
    rank = len(pivots)
    inverse = [[x % p for x in _unpack(row, rank)] for row in rows[:rank]] if invert else []
    return ModularEchelon(order, pivots, product, inverse)


def _pack(entries: list[int]) -> int:
    return int.from_bytes(pack(f"<{len(entries)}Q", *entries), "little")


def _unpack(row: int, length: int) -> tuple[int, ...]:
    return unpack(f"<{length}Q", row.to_bytes(8 * length, "little"))
