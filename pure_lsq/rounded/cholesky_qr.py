"""The R of A = QR from dot products, for tall matrices that are factored again and again.

R is the Cholesky factor of AᵀA. That takes only dot products, which cost a quarter of the updates
that reflectors make. A new column a has the coordinates z = Qᵀa along the columns before it, and
the distance √(‖a‖² - ‖z‖²) from them.

That difference cancels if a lies close to those columns, which is how AᵀA loses digits. So there we
subtract the fit from a, as Gram and Schmidt do, and measure what is left. The columns W that we
keep then span what A spans, but stand well apart, and so WᵀW = LLᵀ is safe. Q is WL⁻ᵀ.
"""

from __future__ import annotations

from itertools import zip_longest
from operator import add, mul
from typing import NamedTuple

from ..arithmetic import Field, Number, Vector
from .triangular import back_substitute, forward_substitute

CANCELLATION = 16  # that a distance may suffer, which costs it 256 last places
_MOST_ROUNDS = 4  # two are enough, unless only rounding errors are left
_MODERATE = 10**6  # a column of W keeps this near to length 1, so that dot products stay in range


class Split(NamedTuple):
    """A vector a, as its part along the columns and its distance from them."""

    z: Vector  # Qᵀa
    distance: Number
    rest: Vector  # a, less whatever had to be subtracted
    rest_z: Vector  # Qᵀ·rest
    length: Number  # ‖rest‖


class CholeskyQR(NamedTuple):
    """With no columns at first. It grows by `with_column`."""

    field: Field
    W: tuple[Vector, ...] = ()
    lengths: tuple[Number, ...] = ()  # of the columns of W
    L: tuple[Vector, ...] = ()
    R_columns: tuple[Vector, ...] = ()  # each as far as the diagonal

    def split(self, a: Vector, length: Number, cancellation: Number = CANCELLATION) -> Split:
        """The terms of a's fit may outweigh its distance by the factor `cancellation`."""
        field = self.field
        z = rest_z = [field.zero] * len(self.W)
        for _ in range(_MOST_ROUNDS):
            if not length or not self.W:
                break
            rest_z = forward_substitute(self.L, [field.dot(w, a) for w in self.W], field)
            z, share = list(map(add, z, rest_z)), field.norm(rest_z) / length
            distance = length * field.sqrt(max(1 - share * share, field.zero))
            weights = back_substitute(list(zip_longest(*self.L)), rest_z, field)
            if field.norm(list(map(mul, weights, self.lengths))) / cancellation <= distance:
                return Split(z, distance, a, rest_z, length)
            for weight, w in zip(weights, self.W):
                a = field.axpy(-weight, w, a)
            length = field.norm(a)
        return Split(z, length, a, [field.zero] * len(z), length)

    def with_column(self, a: Split) -> CholeskyQR:
        """Its distance must not be zero."""
        w, row, length = a.rest, [*a.rest_z, a.distance], a.length
        if not 1 < _MODERATE * length < _MODERATE**2:
            w, row = ([entry / length for entry in vector] for vector in (w, row))
            length = self.field.one
        R_columns = (*self.R_columns, [*a.z, a.distance])
        return CholeskyQR(
            self.field, (*self.W, w), (*self.lengths, length), (*self.L, row), R_columns
        )

    def later_coordinates(self, a: Split) -> Vector:
        """Those along the columns that have joined since a was split."""
        z = list(a.rest_z)
        for w, row in zip(self.W[len(z) :], self.L[len(z) :]):
            z.append(self.field.minus_dot(self.field.dot(w, a.rest), row, z) / row[-1])
        return z[len(a.z) :]

    def solve(self, b: Split) -> Vector:
        """The x that minimises ‖Ax - b‖."""
        return back_substitute(list(zip_longest(*self.R_columns)), b.z, self.field)
