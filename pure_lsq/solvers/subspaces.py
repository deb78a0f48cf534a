"""How the columns depend on each other: the rank, the reduced echelon form and the null space."""

from __future__ import annotations

from ..arithmetic import FLOAT, Rows, Vector
from ..arithmetic.precision import in_range
from ..arithmetic.scaled import IntRows, Scaled
from ..arithmetic.vectors import identity, others, pick, scatter, transpose
from ..exact import dispatch
from ..rounded.condition import ENOUGH, good_bits
from .data_matrix import DataMatrix
from .least_squares import VERY_WIDE
from .noise import type_bits
from .normal.equations import NormalEquations
from .normal.rank import Relations, factor_basis, relation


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
    return good_bits(min(type_bits(A.types, A.arithmetic), FLOAT.bits), lost, A.width) >= ENOUGH


def echelon(A: DataMatrix) -> tuple[list[int], Relations]:
    """The leftmost independent columns, and each other column's relation to those before it."""
    if _is_exact(A):
        return _exact_echelon([row.ints for row in A.scaled_rows], A.width)
    G, basis, relations = A.equations.G, A.equations.basis, A.equations.relations
    if any(max(v) > k for k, v in relations.items()):  # the best basis is not the leftmost
        _, relations = factor_basis(G, A.arithmetic.bits, A.noise, leftmost=True)
    if A.width - len(relations) == (count := rank(A)):
        return others(relations, A.width), relations
    # At the very edge of the noise, the order of asking can change the count. Then `rank` decides:
    # that many vectors span the row space, and they are reduced exactly.
    if count == len(basis):
        return _exact_echelon(pick(G.dense(), basis), A.width)
    return _exact_echelon([A.scaled_rows[i].ints for i in A.T.equations.basis], A.width)


def _is_exact(A: DataMatrix) -> bool:
    """Whole numbers are, in any arithmetic."""
    return not A.is_noisy or not any(A.noise.known)


def _exact_echelon(rows: IntRows, width: int) -> tuple[list[int], Relations]:
    pivots, weights = dispatch.dependencies(rows or [[0] * width])
    return pivots, {k: relation(k, pivots, w) for k, w in weights.items()}


def _weights(A: DataMatrix) -> tuple[list[int], dict[int, Vector]]:
    """The pivot columns, and the weights with which they give each of the others."""
    pivots, relations = echelon(A)
    if not _is_exact(A):
        relations = _refined(A, relations)
    return pivots, {
        k: [A.arithmetic.ratio(-v.get(j, 0), v[k]) for j in pivots] for k, v in relations.items()
    }


def _refined(A: DataMatrix, relations: Relations) -> Relations:
    """A relation is accurate only beside its largest weight. Refinement rounds each correctly."""
    G, refined = A.equations.G, dict(relations)
    fitted_to: dict[tuple[int, ...], list[int]] = {}
    for k, v in relations.items():
        fitted_to.setdefault(tuple(sorted(v.keys() - {k})), []).append(k)
    for used, columns in fitted_to.items():
        sides = [Scaled(pick(G.column(k).ints, used), G.denominator) for k in columns]
        for k, x in zip(columns, NormalEquations(G.restricted(used), A.arithmetic).solve(sides)):
            if A.noise.explains(v := relation(k, used, x)):  # else it took weighted rows to find
                refined[k] = v
    return refined


def rref(A: DataMatrix) -> Rows:
    pivots, columns = _weights(A)
    columns.update(zip(pivots, identity(len(pivots), A.arithmetic.one)))
    zero_rows = [[A.arithmetic.zero] * A.width for _ in range(A.height - len(pivots))]
    return transpose(columns[j] for j in range(A.width)) + zero_rows


def null_space(A: DataMatrix) -> Rows:
    """One vector for each column without a pivot: that column, less its combination of the rest."""
    pivots, relations = _weights(A)
    zero, one = A.arithmetic.zero, A.arithmetic.one
    return [
        scatter([one, *(zero - w for w in weights)], [j, *pivots], A.width, zero)
        for j, weights in relations.items()
    ]
