"""The Matrix Market format: a banner, comments, a size, and the entries.

An `array` lists its entries column by column, and a `coordinate` file lists "row column value",
counted from 1. A symmetric or skew-symmetric matrix gives only its lower triangle.
"""

from __future__ import annotations

from collections.abc import Iterator
from itertools import repeat
from typing import Any

from .. import limits
from ..arithmetic.numbers import Exact, parse
from ..errors import InputError, choose, quote

BANNER = r"(?i)\s*%%? ?MatrixMarket\b"
_MIRROR = {"general": 0, "symmetric": 1, "skew-symmetric": -1}


def read(lines: Iterator[str], sparse: bool) -> tuple[list[Any], int]:
    """The exact rows and the width. With `sparse`, a coordinate file's rows are mappings."""
    layout, field, symmetry = _banner(next(lines))
    reader = None
    for number, line in enumerate(lines, 2):
        words = line.partition("%")[0].split()
        try:
            if words and reader:
                reader.add(words)
            elif words:
                reader = _Entries(words, layout == "array", field == "pattern", _MIRROR[symmetry])
        except InputError as error:
            raise type(error)(f"line {number}: {error}") from None
    if reader is None:
        raise InputError("the line with the matrix's size is missing")
    rows, width = reader.rows(), reader.width
    if sparse and layout == "coordinate" and rows:
        rows[0].setdefault(width - 1, 0)  # sparse rows end at the last column that one names
        return rows, width
    limits.MATRIX_ENTRIES.check(len(rows) * width)
    return [list(map(row.get, range(width), repeat(0))) for row in rows], width


def _banner(line: str) -> tuple[str, str, str]:
    words = line.lower().strip("% ").split()
    if len(words) != 5 or words[1] != "matrix":
        raise InputError(
            "line 1 must read '%%MatrixMarket matrix FORMAT FIELD SYMMETRY', not "
            f"{quote(line.strip())}"
        )
    layout, field, symmetry = words[2:]
    if field == "complex":
        raise InputError("the matrix is complex, and only real numbers are supported")
    choose("the format", layout, ("array", "coordinate"))
    fields = ("real", "double", "integer", "unsigned-integer", "pattern")
    choose("the field", field, fields[:-1] if layout == "array" else fields)
    choose("the symmetry", symmetry, tuple(_MIRROR))
    return layout, field, symmetry


def _count(word: str) -> int:
    if not (word.isascii() and word.isdigit() and len(word) < 19):
        raise InputError(f"{quote(word)} is not a size or an index")
    return int(word)


class _Entries:
    def __init__(self, size: list[str], is_array: bool, is_pattern: bool, mirror: int) -> None:
        if len(size) != 3 - is_array:
            raise InputError(f"the size needs {3 - is_array} numbers, but there are {len(size)}")
        m, n, *listed = map(_count, size)
        limits.MATRIX_ENTRIES.check(25 * max(m, n))  # each row or column has a cost, even if empty
        if mirror and m != n:
            raise InputError(f"a symmetric matrix must be square, but this is {m}×{n}")
        self.height, self.width, self.mirror, self.is_pattern = m, n, mirror, is_pattern
        self.expected = listed[0] if listed else n * (n + mirror) // 2 if mirror else m * n
        columns = ((j, range(j + (mirror < 0) if mirror else 0, m)) for j in range(n))
        self.places = ((i, j) for j, stored in columns for i in stored) if is_array else None
        self.values: dict[tuple[int, int], Exact] = {}
        self.seen = 0

    def add(self, words: list[str]) -> None:
        self.seen += len(words) if self.places else 1
        if self.seen > self.expected:
            raise InputError(f"there are more entries than the {self.expected} declared")
        if self.places:
            self.values.update((next(self.places), parse(word)) for word in words)
            return
        if len(words) != 3 - self.is_pattern:
            raise InputError(
                f"an entry needs {3 - self.is_pattern} numbers, but there are {len(words)}"
            )
        i, j = _count(words[0]) - 1, _count(words[1]) - 1
        if not (0 <= i < self.height and 0 <= j < self.width):
            raise InputError(f"({i + 1}, {j + 1}) is outside a {self.height}×{self.width} matrix")
        value = 1 if self.is_pattern else parse(words[2])
        if self.mirror and i != j and (j, i) in self.values:
            raise InputError(f"({i + 1}, {j + 1}) is given in both triangles of a symmetric matrix")
        if self.mirror < 0 and i == j and value:
            raise InputError("a skew-symmetric matrix has zeros on its diagonal")
        self.values[i, j] = self.values.get((i, j), 0) + value  # repeated entries add up

    def rows(self) -> list[dict[int, Exact]]:
        if self.seen < self.expected:
            raise InputError(f"it ends after {self.seen} of the {self.expected} entries declared")
        rows: list[dict[int, Exact]] = [{} for _ in range(self.height)]
        for (i, j), value in self.values.items():
            rows[i][j] = value
            if self.mirror:
                rows[j][i] = self.mirror * value
        return rows
