"""The loss ‖Ax - b‖² as descent meets it: rounded products to step by, exact ones to judge by.

Nothing here factors A or solves with it. Products skip the zeros of a sparse matrix.
"""

from __future__ import annotations

from collections.abc import Iterable
from fractions import Fraction
from functools import cached_property
from itertools import chain, islice, repeat
from math import prod
from operator import itemgetter, mul

from ...arithmetic import Arithmetic, Number, Rows, Vector
from ...arithmetic.numbers import Exact, rational
from ...arithmetic.scaled import Scaled, common_scale, scaled
from ...rounded.descent import Map, perpendicular, unit_vector
from ..data_matrix import DataMatrix
from ..noise import SLACK_BITS, within

_ALLOWANCE = 4  # times the noise, since a step's direction is not the flattest that there is
_CANCELLATION = 1000  # a sum that has not cancelled is about as large as its terms
_INNOCENT = 100  # times the noise: a column with a smaller share may only be fitting that noise


class Loss:
    """In one field, which must be active."""

    def __init__(self, A: DataMatrix, b: Vector, field: Arithmetic) -> None:
        self.A, self.b, self.field = A, scaled(b), field
        self._rows, columns = _entries(A.T, field), _entries(A, field)
        self.times = _multiplier(self._rows, A.T.columns.places, field)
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

    def sums_cancel(self, x: Scaled, r: Scaled, error: Fraction) -> bool:
        """Is each entry of Aᵀr, and of b - Ax - r, far below its own terms (Oettli and Prager)?

        Parts of r and of Ax that are within the error count as zeros.
        """
        u = _without_small(x, error, map(rational, self.lengths))
        s = _without_small(r, error, repeat(1))
        A, size, b = self.A.columns, self.A.columns.absolute, self.b
        in_rows = size.times(u.absolute().ints).divided_by(u.denominator).plus(b.absolute())
        misses, in_columns = A.residual(u, b).plus(s, -1), size.moments(s.absolute())
        return _is_far_below(A.moments(s), in_columns) and _is_far_below(misses, in_rows)

    def shares(self, x: Vector) -> Vector:
        """The length of each column's part in Ax."""
        return list(map(mul, map(abs, x), self.lengths))

    @cached_property
    def row_spread(self) -> Number:
        """The longest row over the shortest. A direction may rest on the short ones alone."""
        lengths = list(map(self.field.norm, self._rows))
        return max(lengths) / min(filter(None, lengths))

    @cached_property
    def _margins(self) -> Vector:
        """The relative noise of each column."""
        return [
            self.field.ratio(_ALLOWANCE << SLACK_BITS, 1 << bits)
            if bits and self.A.is_noisy
            else self.field.zero
            for bits in self.A.noise.known
        ]

    @cached_property
    def least_singular_value(self) -> Number:
        """The least that must not be missed, in the columns' own lengths. Mostly it is the noise.

        Whole numbers have none. The volume that such columns span is at least 1, which bounds the
        singular values. We follow that bound for up to twice as many digits.
        """
        noise = self.field.ratio(2, 1 << self.A.arithmetic.bits)
        if not self.A.is_noisy:
            return noise * noise
        whole = (a for a, margin in zip(self.lengths, self._margins) if a and not margin)
        return min(noise, max(noise * noise, 1 / prod(whole, start=self.field.one)))

    def null_direction(
        self, p: Vector, shares: Vector, curvature: Number, known: Rows
    ) -> Vector | None:
        """The part of p beyond the `known` null directions, if A takes it to mere noise.

        It is a unit vector, without its innocent columns if possible.
        """
        field = self.field
        if field.sqrt(curvature) > (noise := field.dot(shares, self._margins)):
            return None
        cleaned = [v if share > _INNOCENT * noise else field.zero for v, share in zip(p, shares)]
        for candidate in (cleaned, p):
            v = perpendicular(candidate, known, field)
            if any(v) and self._is_noise_in_each_row(v):
                return unit_vector(v, field)
        return None

    def _is_noise_in_each_row(self, p: Vector) -> bool:
        """Or the noise of a heavy row could pass for all that the light ones say."""
        columns, v, margin = self.A.columns, scaled(p).ints, scaled([max(self._margins)])
        sizes, d = columns.absolute.times(list(map(abs, v)))
        return within(
            columns.times(v), Scaled([s * margin.ints[0] for s in sizes], d * margin.denominator)
        )


def _without_small(v: Scaled, error: Fraction, weights: Iterable[Exact]) -> Scaled:
    least = error * v.denominator
    return Scaled([n * (abs(n) * w > least) for n, w in zip(v.ints, weights)], v.denominator)


def _is_far_below(sums: Scaled, terms: Scaled) -> bool:
    (totals, sizes), _ = common_scale([sums, terms])
    return all(_CANCELLATION * abs(total) <= size for total, size in zip(totals, sizes))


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
