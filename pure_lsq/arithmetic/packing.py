"""Integer matrix products, a whole row to each machine operation (Kronecker substitution).

Write the vector (v₀, v₁, v₂, ...) as the one integer v₀ + v₁·B + v₂·B² + ..., for a base B = 2ʷ.
Adding such integers adds the vectors, and multiplying one by a number scales its vector, as long
as every entry of the result stays below B/2 in size. Python's big integers then run the loop
over the entries in C.
"""

from __future__ import annotations

import struct
from collections.abc import Sequence
from itertools import chain, repeat
from operator import add, lshift

from .scaled import IntRows
from .vectors import dot, transpose

_STRUCT_CODES = {2: "h", 4: "i", 8: "q"}
FEW_LINES = 4  # rows or columns of a product, which are too few to repay packing
_MANY, _LONGEST_PRODUCT = 10, 310  # columns and bits, between which a Gram matrix repays packing
_LONGEST_WEIGHT = 200  # bits; past this, multiplying the room left for it costs more than a loop


class Packer:
    """Packs and unpacks vectors of `length` signed entries, each below 2**bits in size."""

    def __init__(self, length: int, bits: int) -> None:
        needed = bits // 8 + 1
        self.size = min((size for size in _STRUCT_CODES if size >= needed), default=needed)
        self.machine_words = self.size in _STRUCT_CODES
        code = _STRUCT_CODES.get(self.size, f"{self.size}s")
        self.layout = struct.Struct(f"<{length}{code}" if self.machine_words else code * length)
        self.half = 1 << (8 * self.size - 1)
        # Adding B/2 to every entry makes it positive, so that none borrows from its neighbour.
        self.offset = int.from_bytes(self.half.to_bytes(self.size, "little") * length, "little")

    def pack(self, vector: Sequence[int]) -> int:
        if self.machine_words:  # two's complement differs from the offset form by its top bit
            return (int.from_bytes(self.layout.pack(*vector), "little") ^ self.offset) - self.offset
        data = b"".join([(v + self.half).to_bytes(self.size, "little") for v in vector])
        return int.from_bytes(data, "little") - self.offset

    def unpack(self, packed: int) -> list[int]:
        packed += self.offset
        if self.machine_words:
            data = (packed ^ self.offset).to_bytes(self.layout.size, "little")
            return list(self.layout.unpack(data))
        slots = self.layout.unpack(packed.to_bytes(self.layout.size, "little"))
        read, half = int.from_bytes, self.half
        return [read(slot, "little") - half for slot in slots]


def bit_size(rows: Sequence[Sequence[int]]) -> int:
    """The length in bits of the largest entry."""
    return max(map(abs, chain.from_iterable(rows)), default=0).bit_length()


class Combiner:
    """Forms linear combinations of fixed vectors, with weights below 2**weight_bits in size."""

    def __init__(self, vectors: IntRows, weight_bits: int) -> None:
        bits = bit_size(vectors) + weight_bits + len(vectors).bit_length()
        self.packer = Packer(len(vectors[0]), bits)
        worth_packing = weight_bits <= _LONGEST_WEIGHT and len(vectors[0]) > FEW_LINES
        self.packed = list(map(self.packer.pack, vectors)) if worth_packing else None
        self.columns = [] if worth_packing else transpose(vectors)

    def __call__(self, weights: Sequence[int]) -> list[int]:
        if self.packed is None:
            return [dot(weights, column) for column in self.columns]
        return self.packer.unpack(dot(weights, self.packed))


def product(A: IntRows, B: IntRows) -> IntRows:
    """A·B: each of its rows combines the rows of B.

    >>> product([[1, -2]], [[1, 2, 3, 4, 5], [6, 7, 8, 9, 0]])
    [[-11, -12, -13, -14, 5]]
    """
    if min(len(A), len(B[0]) if B else 0) <= FEW_LINES:
        columns = transpose(B)
        return [[dot(row, column) for column in columns] for row in A]
    size = bit_size(A)
    if size > _LONGEST_WEIGHT >= bit_size(B):  # the shorter numbers make the better weights
        return transpose(product(transpose(B), transpose(A)))
    return list(map(Combiner(B, size), A))


def gram(columns: IntRows, weighted: IntRows | None = None) -> IntRows:
    """The dot products of all pairs of columns, AᵀA; or AᵀWA, given the columns of WA too."""
    left, n = weighted or columns, len(columns)
    if n >= _MANY and (bits := _product_bits(columns, left)) < _LONGEST_PRODUCT:
        lower = _packed_products(columns, left, Packer(n, bits))
    else:
        lower = [[dot(u, v) for v in columns[: j + 1]] for j, u in enumerate(left)]
    return [lower[i] + [below[i] for below in lower[i + 1 :]] for i in range(n)]


def _product_bits(columns: IntRows, weighted: IntRows) -> int:
    size = bit_size(columns)
    return (
        size + (size if weighted is columns else bit_size(weighted)) + len(columns[0]).bit_length()
    )


def _packed_products(columns: IntRows, weighted: IntRows, packer: Packer) -> IntRows:
    """The rows of A grow by one packed column at a time, so only a triangle is formed."""
    rows, lower = [0] * len(columns[0]), []
    for j, column in enumerate(columns):
        rows = list(map(add, map(lshift, rows, repeat(8 * packer.size)), column))
        lower.append(packer.unpack(dot(weighted[j], rows))[j::-1])
    return lower
