"""The loss ‖Ax - b‖² as descent meets it: rounded products to step by, exact ones to judge by.

Nothing here factors A or solves with it. Products skip the zeros of a sparse matrix.
"""

from __future__ import annotations

from fractions import Fraction
from itertools import chain, islice, repeat
from operator import itemgetter, mul

from ...arithmetic import Arithmetic, Number, Rows, Vector
from ...arithmetic.scaled import Scaled, scaled
from ...rounded.descent import Map
from ..data_matrix import DataMatrix


class Loss:
    """In one field, which must be active."""

    def __init__(self, A: DataMatrix, b: Vector, field: Arithmetic) -> None:
        self.A, self.b, self.field = A, scaled(b), field
        self.rows, columns = _entries(A.T, field), _entries(A, field)
        self.times = _multiplier(self.rows, A.T.columns.places, field)
        self.transposed_times = _multiplier(columns, A.columns.places, field)
        self.lengths = list(map(field.norm, columns)) if field.eps else []

    def residual(self, x: Scaled) -> Scaled:
        """r = b - Ax, exactly."""
        return self.A.columns.residual(x, self.b)

    def gradient(self, r: Scaled) -> tuple[Vector, Fraction]:
        """Aᵀr, rounded once, in a unit that keeps it from underflow however small it gets."""
        ints, d = self.A.columns.moments(r)
        shift = max(0, d.bit_length() - max(map(abs, ints)).bit_length())
        return self.field.vector(Scaled([n << shift for n in ints], d)), Fraction(1, 1 << shift)

    def slope(self, g: Vector) -> Number:
        """The steepest entry of a gradient, in the columns' own lengths."""
        return max(abs(v) / length for v, length in zip(g, self.lengths) if length)

    def shares(self, x: Vector) -> Vector:
        """The length of each column's part in Ax."""
        return list(map(mul, map(abs, x), self.lengths))


def _entries(A: DataMatrix, field: Arithmetic) -> Rows:
    return list(map(field.public, field.rounded(list(map(list, A.columns.entries)))))


def _multiplier(columns: Rows, places: list[list[int]] | None, field: Arithmetic) -> Map:
    """The map from y to its dot product with each of these columns."""
    if places is None:
        return lambda y: [field.dot(column, y) for column in columns]
    # Sparse columns are short, so all the products are formed at once, and then added in runs.
    entries, counts = list(chain(*columns)), list(map(len, columns))
    gather = itemgetter(*chain(*places), 0)  # one more, so that it always gives a tuple

    def multiply(y: Vector) -> Vector:
        products = map(mul, entries, gather(y))
        return list(map(sum, map(islice, repeat(products), counts), repeat(field.zero)))

    return multiply


def sizes(A: DataMatrix, *vectors: Vector) -> Rows:
    """What decides whether floats have the range. Descent multiplies by A twice, so squares."""
    lines = (*A.columns.vectors, *A.T.columns.vectors, *map(scaled, vectors))
    largest = {Fraction(max(map(abs, ints), default=0), d) for ints, d in lines} - {0}
    return [[end(largest, default=0) ** 2] for end in (min, max)]
