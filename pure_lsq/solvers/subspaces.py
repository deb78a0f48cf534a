"""How the columns depend on each other: the rank, the reduced echelon form and the null space."""

from __future__ import annotations

from ..arithmetic import FLOAT, Rows, Vector
from ..arithmetic.precision import in_range
from ..arithmetic.scaled import Scaled
from ..arithmetic.vectors import identity, scatter, transpose
from ..exact import dispatch
from ..rounded.condition import ENOUGH, good_bits
from .data_matrix import DataMatrix
from .least_squares import VERY_WIDE


def rank(A: DataMatrix) -> int:
    """The count of independent columns, which is also that of independent rows."""
    if not A.height or not A.width:
        return 0
    if A.arithmetic.exact:
        return len(dispatch.independent_columns([row.ints for row in A.scaled_rows]))
    tall = A.T if A.height < A.width else A  # it has the smaller Gram matrix
    if _is_full_at_a_glance(tall) or tall.equations.rank == tall.width:
        return tall.width
    return (tall if A.width > VERY_WIDE * A.height else A).equations.rank  # as `lstsq` finds it


def _is_full_at_a_glance(A: DataMatrix) -> bool:
    """Columns that are far from dependent in floats, and in a sample of the rows, are so in all."""
    if A.sparse_rows is not None:
        return False
    sample = A.rows[:: max(1, A.height // (2 * A.width))]
    if not in_range(sample):
        return False
    rows = [list(map(float, row)) for row in sample]
    _, lost = DataMatrix(rows, A.width, FLOAT).lu(FLOAT)
    return good_bits(min(A.entry_bits, FLOAT.bits), lost, A.width) >= ENOUGH


def dependencies(A: DataMatrix) -> tuple[list[int], dict[int, Scaled]]:
    """The leftmost independent columns, and each other column's weights on them.

    In rounded numbers A = BF to within noise, where F has an identity under the basis and the
    relations elsewhere. So F has the dependencies that A should have, and has them exactly.
    """
    if A.arithmetic.exact and A.height and A.width:
        return dispatch.dependencies([row.ints for row in A.scaled_rows])
    basis, relations = A.equations.basis, A.equations.relations
    if not basis:
        return [], dict.fromkeys(relations, Scaled([], 1))
    # Each column of F is cleared of its own denominator, which the weights then get back.
    scales = [relations[k][k] if k in relations else 1 for k in range(A.width)]
    F = [
        [-relations[k].get(j, 0) if k in relations else int(k == j) for k in range(A.width)]
        for j in basis
    ]
    pivots, weights = dispatch.dependencies(F)
    return pivots, {
        k: Scaled([w * scales[j] for w, j in zip(ints, pivots)], d * scales[k])
        for k, (ints, d) in weights.items()
    }


def _rounded_dependencies(A: DataMatrix) -> tuple[list[int], dict[int, Vector]]:
    pivots, relations = dependencies(A)
    return pivots, {j: A.arithmetic.vector(weights) for j, weights in relations.items()}


def rref(A: DataMatrix) -> Rows:
    pivots, columns = _rounded_dependencies(A)
    columns.update(zip(pivots, identity(len(pivots), A.arithmetic.one)))
    zero_rows = [[A.arithmetic.zero] * A.width for _ in range(A.height - len(pivots))]
    return transpose(columns[j] for j in range(A.width)) + zero_rows


def null_space(A: DataMatrix) -> Rows:
    """One vector for each column without a pivot: that column, less its combination of the rest."""
    pivots, relations = _rounded_dependencies(A)
    zero, one = A.arithmetic.zero, A.arithmetic.one
    return [
        scatter([one, *(zero - w for w in weights)], [j, *pivots], A.width, zero)
        for j, weights in relations.items()
    ]
