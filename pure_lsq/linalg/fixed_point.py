"""Correctly rounded solutions of Gx = c, from an approximate inverse and a proof.

Scale G by powers of two to H, whose diagonal is near 1. Factor H ≈ LLᵀ and invert W ≈ L⁻¹ on
integers that stand for multiples of 2⁻ᴾ. Each entry of LLᵀ - H is then below 3·2⁻ᴾ, and each of
LW - I below 2⁻ᴾ. Let K ≥ ΣWᵢⱼ² satisfy 12nK·2⁻ᴾ ≤ 1. Then ‖L⁻¹‖² ≤ 1.2K, and passing from LLᵀ to H
leaves ‖H⁻¹‖ ≤ 2K. We raise P until that holds with a working precision and `GUARD` bits to spare.

For any guess x, the residual r = c - Gx is exact, as G and c are integers. In the scale of H,
the true solution is within 2K‖r‖ of x. If both ends of that interval round to the same number, that
is the answer. If not, the correction WᵀWr gains another hundred bits. An answer that sits exactly
on the boundary between two roundings never settles, and is solved exactly instead.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import islice
from math import isqrt

from ..arithmetic import Arithmetic
from ..arithmetic.packing import bit_size
from ..arithmetic.scaled import IntRows, Scaled
from ..arithmetic.vectors import dot, pick
from ..errors import RangeError, SingularError
from .gram_inverse import ExactInverse, GramInverse, times

GUARD = 64
MAX_CORRECTIONS = 24  # enough to tell 0 from the smallest float
_CHEAP_EXACTLY = 500  # the bits of a determinant up to which exact elimination is the faster


def invert(G: IntRows, arithmetic: Arithmetic) -> GramInverse:
    """The inverse of a positive definite G, to the accuracy that the arithmetic needs."""
    if arithmetic.exact:
        return ExactInverse(G)
    # A determinant is at least 1, which bounds the precision that any such G can need.
    most = 4 * (arithmetic.bits + GUARD + len(G) * bit_size(G))
    inverse = try_to_invert(G, arithmetic, most)
    if inverse is None:
        raise SingularError("the matrix is singular")
    return inverse


def try_to_invert(G: IntRows, arithmetic: Arithmetic, most_bits: int) -> GramInverse | None:
    """The inverse, or None if G cannot be told from singular with `most_bits`."""
    if len(G) * bit_size(G) <= _CHEAP_EXACTLY:
        exact = ExactInverse(G)
        return exact if exact.exists else None
    shifts = [(row[i].bit_length() + 1) // 2 for i, row in enumerate(G)]
    P = arithmetic.bits + GUARD + 32
    while most_bits >= P:
        W = _inverse_factor(G, shifts, P)
        if W is not None:
            K = (sum(dot(w, w) for w in W) >> 2 * P) + 1
            if arithmetic.bits + GUARD + (12 * len(G) * K).bit_length() <= P:
                return FixedPointInverse(G, W, shifts, P, K, arithmetic)
        P += P // 2
    return None


def _inverse_factor(G: IntRows, shifts: list[int], P: int) -> IntRows | None:
    """W = L⁻¹ by rows, where LLᵀ = H is Cholesky's factorization, or None if that breaks down."""
    L: IntRows = []
    diagonal: list[int] = []
    W: IntRows = []
    W_columns: IntRows = []  # each from its diagonal down
    for i, g in enumerate(G):
        h = [(g[j] << 2 * P) >> (shifts[i] + shifts[j]) for j in range(i + 1)]
        row: list[int] = []
        for entry, above, d in zip(h, L, diagonal):
            row.append((entry - dot(above, row)) // d)
        square = h[i] - dot(row, row)
        if square <= 0:
            return None
        d = isqrt(square)
        L.append(row)
        diagonal.append(d)
        W.append([-dot(row[j:], column) // d for j, column in enumerate(W_columns)])
        W[i].append((1 << 2 * P) // d)
        W_columns.append([])
        for column, entry in zip(W_columns, W[i]):
            column.append(entry)
    return W


class FixedPointInverse(GramInverse):
    def __init__(
        self, G: IntRows, W: IntRows, shifts: list[int], P: int, K: int, arithmetic: Arithmetic
    ) -> None:
        super().__init__(G)
        self.shifts, self.P, self.K, self.arithmetic = shifts, P, K, arithmetic
        self.top = max(shifts)
        self._W = [[w << self.top - s for w, s in zip(row, shifts)] for row in W]  # H's, for G

    @property
    def W(self) -> IntRows:
        return self._W

    @property
    def denominator(self) -> int:
        return 1 << 2 * (self.P + self.top)

    def length(self, k: int) -> int:
        return self.denominator

    def combine(self, s: Sequence[int], t: Sequence[int]) -> int:
        return int(dot(s, t))

    def solve(
        self, rhs: IntRows, divisors: Sequence[int], M: IntRows | None = None
    ) -> list[Scaled]:
        sizes = M and [list(map(abs, row)) for row in M]
        found = [self._settle(c, divisor, M, sizes) for c, divisor in zip(rhs, divisors)]
        open_ = [k for k, x in enumerate(found) if x is None]
        exact = iter(ExactInverse(self.G).solve(pick(rhs, open_), pick(divisors, open_), M))
        return [x or next(exact) for x in found]

    def _settle(
        self, c: list[int], divisor: int, M: IntRows | None, sizes: IntRows | None
    ) -> Scaled | None:
        # Floats have a smallest number, so a zero settles at last. In mpmath it never does.
        tries = 4 if self.arithmetic.digits else MAX_CORRECTIONS
        for x, radii, shift in islice(self._enclosures(c), tries):
            centre = Scaled(times(M, x), divisor << shift)
            if self._rounds_alike(centre, times(sizes, radii)):
                return centre
        return None

    def _rounds_alike(self, centre: Scaled, radii: list[int]) -> bool:
        ratio, d = self.arithmetic.ratio, centre.denominator
        try:
            return all(ratio(x - r, d) == ratio(x + r, d) for x, r in zip(centre.ints, radii))
        except RangeError:
            return False

    def _enclosures(self, c: list[int]) -> Iterator[tuple[list[int], list[int], int]]:
        """Ever tighter (x, radii, shift): the solution times 2^shift is within x ± radii."""
        x, residual, shift = [0] * len(c), c, 0
        while True:
            gain = max(0, self.P + self.top - self._size(residual))  # room for P new bits
            along = self.along(residual)
            cut = 2 * (self.P + self.top)
            step = [(dot(column, along) << gain) >> cut for column in self.W_columns]
            x = [(old << gain) + new for old, new in zip(x, step)]
            residual = [(r << gain) - g for r, g in zip(residual, times(self.G, step))]
            shift += gain
            error = 2 * self.K * len(c) << max(0, self._size(residual))
            yield x, [(error >> s) + 1 if any(residual) else 0 for s in self.shifts], shift

    def _size(self, residual: list[int]) -> int:
        """In H's scale, every entry is below 2 to this power."""
        return max((r.bit_length() - s for r, s in zip(residual, self.shifts) if r), default=0)
