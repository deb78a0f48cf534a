"""Bounds, far above real use, that turn a hang or a full memory into an immediate refusal."""

from __future__ import annotations

from typing import NamedTuple

from .errors import LimitError, quote


class Limit(NamedTuple):
    what: str
    most: int

    def check(self, size: int) -> None:
        if size > self.most:
            shown = f"{size:,}" if size < 10**18 else quote(size)
            raise LimitError(f"the limit on {self.what} is {self.most:,}, and {shown} is past it")


NUMBER_LENGTH = Limit("the characters of a number", 100_000)
EXPONENT = Limit("the size of a number's decimal exponent", 10_000)
COMPUTED_BITS = Limit("the bits that a computed term or mpmath vector spans", 200_000)
DIGITS = Limit("digits", 10_000)
PYPY_DIGITS = Limit("the working digits of a p-value on PyPy", 2_000)
FORMULA_LENGTH = Limit("the characters of a formula", 20_000)
NESTING = Limit("a formula's nesting", 50)
POWER = Limit("a power in a formula", 100)
TERMS = Limit("the terms of a model", 2_000)
KNOTS = Limit("the knots of a spline", 100)
PARAMETERS = Limit("the parameters of a nonlinear model", 100)
LEVELS = Limit("the levels of a factor", 100_000)
COLUMNS = Limit("the columns of a model beside those of its largest term", 2_000)
LINE_LENGTH = Limit("the characters of a line", 1_000_000)
XLSX_SIZE = Limit("the unpacked bytes of an xlsx file", 500_000_000)
XLSX_ROWS = Limit("the rows of a worksheet", 1_048_576)
SPARSE_COLUMNS = Limit("the columns of a sparse matrix", 1_000_000)
SAVED_FIT = Limit("the bytes of a saved fit", 200_000_000)
MATRIX_ENTRIES = Limit("the entries of a Matrix Market matrix", 25_000_000)
