"""Square systems, by Gaussian elimination: solutions, inverses and determinants.

Factor A = LU in floats, and estimate the bits that this loses. If it loses nearly all, then A is
singular, and refused, or just difficult, and factored again with more digits. A solution is then
refined to the last bit. An inverse or a determinant takes the first factors that lose few digits.
"""

from __future__ import annotations

from collections.abc import Sequence
from math import prod
from operator import sub

from ..arithmetic import FLOAT, Arithmetic, Number, Rows
from ..arithmetic.numbers import rational
from ..arithmetic.precision import ladder
from ..arithmetic.scaled import Scaled, scaled
from ..arithmetic.vectors import identity, permutation_sign
from ..errors import RangeError, SingularError
from ..exact import dispatch
from ..rounded.condition import ENOUGH, good_bits, lost_bits
from ..rounded.lu import LU
from . import least_squares
from .columns import SparseRows
from .data_matrix import DataMatrix
from .noise import type_bits
from .refinement import Factored, solutions

_FLOAT_LOSS = 13  # bits, or 4 digits, that an inverse or a determinant may lose to stay in floats
_SPARSE = 0.1  # the share of entries in AᵀA, below which its factors are quicker than those of A
_LEAST_GAIN = 20  # bits that a step of refinement keeps, since the estimate errs on the safe side


def solve(A: DataMatrix, rhs: Rows) -> Rows:
    """The x with Ax = b, for each b."""
    if A.arithmetic.exact or not A.width:
        return _solve_in_fractions(A, rhs)
    if A.sparse_rows and _has_sparse_gram(A.sparse_rows):
        return _solve_sparse(A, rhs)
    for field in ladder(A.arithmetic, A.rows):
        lu, lost = A.lu(field)
        if _is_singular(A, lost):
            raise singular(A, rhs)
        if good_bits(field.bits, lost, A.width) >= ENOUGH:
            break
    found = solutions(_Eliminated(A, lu, field, lost), list(map(scaled, rhs)), A.arithmetic)
    return list(map(A.arithmetic.vector, found))


def _is_singular(A: DataMatrix, lost: float) -> bool:
    """It can be only if elimination loses nearly all that is known of the entries."""
    known = type_bits(A.types, A.arithmetic)
    return good_bits(known, lost, A.width) < ENOUGH and A.equations.rank < A.width


class _Eliminated(Factored):
    """A, with its LU factors."""

    def __init__(self, A: DataMatrix, lu: LU, field: Arithmetic, lost: float) -> None:
        self._A, self._lu, self._field = A, lu, field
        self.denominator = A.columns.denominator
        self._sure_bits = int(good_bits(field.bits, lost, A.width))
        self.good_bits = max(self._sure_bits, _LEAST_GAIN)
        with field.active():  # U's columns are about as long as those of A
            lengths = scaled(list(map(field.norm, zip(*lu.U))))
        self.sizes = list(map(int.bit_length, lengths.ints))

    def approximate(self, r: list[int]) -> Scaled:
        unit = 1 << max(map(int.bit_length, r))  # it brings r near 1, where floats can hold it
        with self._field.active():
            x, d = scaled(self._lu.solve([self._field.ratio(v, unit) for v in r]))
        return Scaled([v * unit for v in x], d * self.denominator)

    def measure(self, r: list[int], step: list[int], step_bits: int) -> tuple[list[int], int]:
        residual = list(map(sub, r, self._A.columns.times(step).ints))
        # What a step gets wrong lies below its sure bits. That is an estimate, and no proof.
        return residual, step_bits - self._sure_bits + 2

    def exactly(self, rhs: Sequence[Scaled]) -> list[Scaled]:
        return _solve_exactly(self._A, rhs)


def _solve_exactly(A: DataMatrix, rhs: Sequence[Scaled]) -> list[Scaled]:
    """Each equation is first cleared of the denominator of its row."""
    rows = A.scaled_rows
    sides = [[v * row.denominator for v, row in zip(b.ints, rows)] for b in rhs]
    found = dispatch.solve([row.ints for row in rows], sides)
    return [x.divided_by(b.denominator) for x, b in zip(found, rhs)]


def _solve_in_fractions(A: DataMatrix, rhs: Rows) -> Rows:
    try:
        return list(map(A.arithmetic.vector, _solve_exactly(A, list(map(scaled, rhs)))))
    except SingularError:
        raise singular(A, rhs) from None


def _has_sparse_gram(rows: SparseRows) -> bool:
    """A row of k entries gives AᵀA at most k²."""
    return sum(len(row) ** 2 for row in rows) < _SPARSE * len(rows) ** 2


def _solve_sparse(A: DataMatrix, rhs: Rows) -> Rows:
    """By AᵀAx = Aᵀb, which has the same solution, and whose factors skip zeros."""
    if A.equations.rank < A.width:
        raise singular(A, rhs)
    return least_squares.solve(A, rhs)[0]


def inverse(A: DataMatrix) -> Rows:
    """The columns of A⁻¹, which solve for the columns of I."""
    if A.arithmetic.exact or not A.width:
        return solve(A, identity(A.width))
    for field in ladder(A.arithmetic, A.rows):
        lu, lost = A.lu(field)
        if _is_singular(A, lost):
            raise singular(A, [])
        if good_bits(field.bits, lost, A.width) >= ENOUGH:
            with field.active():
                X = list(map(lu.solve, identity(A.width, field.one)))
                lost = lost_bits(lu.L, lu.U, field, [max(map(abs, row)) for row in zip(*X)])
            if _is_bearable(lost, field, A.arithmetic):
                break
    return A.arithmetic.rounded(X)


def determinant(A: DataMatrix) -> Number:
    """The product of the pivots, signed by the swaps."""
    arithmetic = A.arithmetic
    if arithmetic.exact or not A.width:
        top = dispatch.determinant([row.ints for row in A.scaled_rows])
        return arithmetic.ratio(top, prod([row.denominator for row in A.scaled_rows]))
    for field in ladder(arithmetic, A.rows):
        lu, lost = A.lu(field)
        if _is_singular(A, lost):
            return arithmetic.zero
        if _is_bearable(lost, field, arithmetic):
            break
    # A partial product may overflow where the whole does not, so it is formed exactly.
    tops, bottoms = zip(*[rational(row[k]).as_integer_ratio() for k, row in enumerate(lu.U)])
    if not (product := arithmetic.ratio(permutation_sign(lu.order) * prod(tops), prod(bottoms))):
        raise RangeError
    return product


def _is_bearable(lost: float, field: Arithmetic, arithmetic: Arithmetic) -> bool:
    """Floats may lose a few digits. More digits cost little more, so those must lose none."""
    return lost <= (_FLOAT_LOSS if field is FLOAT else field.bits - arithmetic.bits - 10)


def singular(A: DataMatrix, rhs: Rows) -> SingularError:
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
    augmented = DataMatrix([[*row, b] for row, b in zip(A.rows, rhs[0])], A.width + 1, A.arithmetic)
    is_consistent = augmented.equations.rank <= equations.rank
    count = "infinitely many solutions" if is_consistent else "no solution"
    return SingularError(f"the matrix is singular {rank}, and the system has {count}; {advice}")
