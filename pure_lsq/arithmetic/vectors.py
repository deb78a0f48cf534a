"""The inner loops.

Python spends its time interpreting, so the way to be fast is to hand a whole vector to one
built-in call. A dot product can be handed over whole and an update `a*x + y` cannot, which makes
it three to seven times cheaper. Most algorithms here are therefore arranged as dot products.
"""

from __future__ import annotations

import sys
from collections.abc import Iterable, Mapping, Sequence
from itertools import repeat
from operator import mul
from typing import Any, TypeVar

T = TypeVar("T")

if sys.version_info >= (3, 12):
    from math import sumprod

    dot: Any = sumprod  # of two vectors of equal length

    def minus_dot(a: Any, u: Sequence[Any], v: Sequence[Any]) -> Any:
        """a - u·v, as far as v goes."""
        return a - dot(u[: len(v)], v)

else:

    def dot(u: Any, v: Any, /) -> Any:
        return sum(map(mul, u, v))

    def minus_dot(a: Any, u: Sequence[Any], v: Sequence[Any]) -> Any:
        """a - u·v, as far as v goes."""
        return a - sum(map(mul, u, v))


def sparse_dot(u: Mapping[int, int], v: Mapping[int, int]) -> int:
    """Of two vectors that map each position to its entry, and leave out zeros."""
    short, long = (u, v) if len(u) <= len(v) else (v, u)
    return int(dot(short.values(), map(long.get, short, repeat(0))))


def sparse_combination(
    vectors: Sequence[Mapping[int, int]], weights: Mapping[int, int]
) -> dict[int, int]:
    """Σ weights[j]·vectors[j]: a matrix, given by its sparse columns, times a sparse vector."""
    total: dict[int, int] = {}
    for j, weight in weights.items():
        for i, entry in vectors[j].items():
            total[i] = total.get(i, 0) + weight * entry
    return total


def sparse_transpose(vectors: Iterable[Mapping[int, int]], length: int) -> list[dict[int, int]]:
    """Each of the vectors has this length, which counts its zeros."""
    across: list[dict[int, int]] = [{} for _ in range(length)]
    for j, vector in enumerate(vectors):
        for i, entry in vector.items():
            across[i][j] = entry
    return across


def transpose(rows: Iterable[Iterable[T]]) -> list[list[T]]:
    return list(map(list, zip(*rows)))


def pick(vector: Sequence[T], positions: Iterable[int]) -> list[T]:
    return [vector[i] for i in positions]


def block(rows: Sequence[Sequence[T]], positions: Sequence[int]) -> list[list[T]]:
    """The square block of a matrix in these rows and the same columns."""
    return [pick(rows[i], positions) for i in positions]


def scatter(values: Iterable[Any], positions: Iterable[int], size: int, zero: Any = 0) -> list[Any]:
    """The inverse of `pick`: a vector with `values` at `positions`, and zeros elsewhere."""
    vector = [zero] * size
    for i, value in zip(positions, values):
        vector[i] = value
    return vector


def swap(i: int, j: int, *lists: list[Any]) -> None:
    for items in lists:
        items[i], items[j] = items[j], items[i]


def others(positions: Iterable[int], size: int) -> list[int]:
    """The positions below `size` that are not among `positions`."""
    return sorted(set(range(size)).difference(positions))


def identity(size: int, one: Any = 1) -> list[list[Any]]:
    zeros = [type(one)(0)] * size
    return [[*zeros[:i], one, *zeros[i + 1 :]] for i in range(size)]


def permutation_sign(order: Sequence[int]) -> int:
    """+1 if an even number of swaps makes this order, and -1 if an odd number does."""
    order, sign = list(order), 1
    for i in range(len(order)):
        while (j := order[i]) != i:
            order[i], order[j], sign = order[j], j, -sign
    return sign
