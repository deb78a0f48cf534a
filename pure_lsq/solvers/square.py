"""Square systems, by Gaussian elimination: solutions, inverses and determinants.

Factor A = LU in floats, and estimate the digits that this loses. If it loses nearly all, then A
is singular, and refused, or just difficult, and factored again with more digits. A solution is then
refined to the last bit. An inverse or a determinant takes the first factors that lose few digits.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from math import ceil, prod

from ..arithmetic import FLOAT, Arithmetic, Number, Rows
from ..arithmetic.numbers import rational, times_power_of_two
from ..arithmetic.precision import ladder
from ..arithmetic.scaled import Scaled, scaled
from ..arithmetic.vectors import dot, identity, permutation_sign
from ..errors import RangeError, SingularError
from ..exact import dispatch
from .elimination import Elimination, column_sizes, lost_bits
from .operand import Operand
from .refinement import Enclosures, refine, solutions

_FLOAT_LOSS = 13  # bits, or 4 digits, that an inverse or a determinant may lose to stay in floats
_LEAST_GAIN = 20  # bits that a step of refinement keeps, since the estimate errs on the safe side


def solve(A: Operand, rhs: Rows) -> Rows:
    """The x with Ax = b, for each b."""
    arithmetic, sides = A.arithmetic, [_like_rows(A, b) for b in rhs]
    try:
        if arithmetic.exact or not A.width:
            found = _solve_exactly(A, sides)
        else:
            found = solutions(_System(A, next(_eliminations(A))), sides, arithmetic)
    except SingularError:
        raise singular(A, rhs) from None
    return list(map(arithmetic.vector, found))


def inverse(A: Operand) -> Rows:
    """The columns of A⁻¹, which solve for the columns of I."""
    if A.arithmetic.exact or not A.width:
        return solve(A, identity(A.width))
    eliminations = _eliminations(A)
    while True:
        factors = next(eliminations)
        lu, field = factors.lu, factors.field
        with field.active():
            X = list(map(lu.solve, identity(A.width, field.one)))
            loss = lost_bits(lu.L, lu.U, column_sizes(X), field)
        if _is_bearable(loss, field, A.arithmetic):
            return A.arithmetic.rounded(X)


def determinant(A: Operand) -> Number:
    """The product of the pivots, signed by the swaps."""
    if A.arithmetic.exact or not A.width:
        top = dispatch.determinant([row.ints for row in A.scaled_rows])
        return A.arithmetic.ratio(top, prod([row.denominator for row in A.scaled_rows]))
    try:
        lu = next(e.lu for e in _eliminations(A) if _is_bearable(e.loss, e.field, A.arithmetic))
    except SingularError:
        return A.arithmetic.zero
    # A partial product may overflow where the whole does not, so it is formed exactly.
    tops, bottoms = zip(*[rational(row[k]).as_integer_ratio() for k, row in enumerate(lu.U)])
    if not (product := A.arithmetic.ratio(permutation_sign(lu.order) * prod(tops), prod(bottoms))):
        raise RangeError
    return product


def _eliminations(A: Operand) -> Iterator[Elimination]:
    """Factors that keep some digits, in ever more precise fields. A singular matrix has none."""
    known = A.least_bits
    for field in ladder(A.arithmetic, A.rows):
        factors = A.elimination(field)
        if not factors.keeps_enough_of(known) and A.equations.rank < A.width:
            raise singular(A, [])
        if factors.keeps_enough_of(field.bits):
            yield factors


def _is_bearable(loss: float, field: Arithmetic, arithmetic: Arithmetic) -> bool:
    """Floats may lose a few digits. More digits cost little more, so those must lose none."""
    return loss <= (_FLOAT_LOSS if field is FLOAT else field.bits - arithmetic.bits - 10)


class _System:
    """A with each row cleared of its denominator, as `refinement` needs it."""

    def __init__(self, A: Operand, factors: Elimination) -> None:
        self._A, self._lu, self._field = A, factors.lu, factors.field
        self._kept = factors.field.bits - ceil(factors.worst_loss)
        self.good_bits = max(self._kept, _LEAST_GAIN)
        with self._field.active():
            self.sizes = list(map(int.bit_length, scaled(column_sizes(factors.lu.U)).ints))

    def enclosures(self, b: Scaled) -> Enclosures:
        return refine(self, b)

    def exactly(self, rhs: Sequence[Scaled]) -> list[Scaled]:
        return _solve_exactly(self._A, rhs)

    def times(self, x: list[int]) -> list[int]:
        return [dot(row, x) for row, _ in self._A.scaled_rows]

    def approximate(self, r: list[int]) -> Scaled:
        pairs = [(v, row.denominator) for v, row in zip(r, self._A.scaled_rows)]
        size = max([v.bit_length() - d.bit_length() for v, d in pairs if v])
        up, down = times_power_of_two(1, 1, -size)  # bring it near 1, where floats can hold it
        with self._field.active():
            x = scaled(self._lu.solve([self._field.ratio(v * up, d * down) for v, d in pairs]))
        return Scaled([v * down for v in x.ints], x.denominator * up)

    def error_bits(self, step_bits: int, r: list[int]) -> int:
        return step_bits - self._kept + 1


def _like_rows(A: Operand, b: Sequence[Number]) -> Scaled:
    """b, with each entry times the denominator of its row of A."""
    ints, denominator = scaled(b)
    return Scaled([v * row.denominator for v, row in zip(ints, A.scaled_rows)], denominator)


def _solve_exactly(A: Operand, rhs: Sequence[Scaled]) -> list[Scaled]:
    found = dispatch.solve([row.ints for row in A.scaled_rows], [b.ints for b in rhs])
    return [x.divided_by(b.denominator) for x, b in zip(found, rhs)]


def singular(A: Operand, rhs: Rows) -> SingularError:
    equations = A.equations
    rank = f"(rank {equations.rank} of {A.width})"
    advice = "lstsq gives the least-squares solution of least norm, and pinv the pseudoinverse"
    if A.is_noisy and any(map(equations.G.square, equations.relations.values())):
        return SingularError(
            f"the matrix is singular to working precision {rank}; exact=True or digits= takes its "
            f"entries as they stand, {advice}"
        )
    if len(rhs) != 1:
        return SingularError(f"the matrix is singular {rank}; {advice}")
    augmented = Operand([[*row, b] for row, b in zip(A.rows, rhs[0])], A.width + 1, A.arithmetic)
    count = (
        "no solution" if augmented.equations.rank > equations.rank else "infinitely many solutions"
    )
    return SingularError(f"the matrix is singular {rank}, and the system has {count}; {advice}")
