"""The reduced row echelon form and the null space: two views of how the columns depend."""

from __future__ import annotations

from ..arithmetic import Rows, Vector
from ..arithmetic.scaled import Scaled
from ..arithmetic.vectors import block, identity, scatter, transpose
from ..linalg import integer, rank
from ..linalg.normal_equations import NormalEquations
from .problem import Problem


def pivot_columns(A: Problem) -> list[int]:
    """The leftmost independent columns."""
    if A.arithmetic.exact and A.height and A.width:
        return integer.dependencies(A.integer_rows).pivots
    return rank.leftmost_columns(A.rows, A.rank, A.arithmetic)


def dependencies(A: Problem) -> tuple[list[int], dict[int, Vector]]:
    """The leftmost independent columns, and each other column's weights on them."""
    arithmetic = A.arithmetic
    if arithmetic.exact and A.height and A.width:
        pivots, relations = integer.dependencies(A.integer_rows)
    else:
        pivots = pivot_columns(A)
        relations = _leftward_relations(A, pivots)
    return pivots, {j: arithmetic.vector(weights) for j, weights in relations.items()}


def _leftward_relations(A: Problem, pivots: list[int]) -> dict[int, Scaled]:
    """Each column without a pivot, in terms of the pivot columns to its left."""
    relations = {}
    for count, (after, before) in enumerate(zip([-1, *pivots], [*pivots, A.width])):
        if between := list(range(after + 1, before)):
            equations = NormalEquations(
                block(A.G, pivots[:count] + between), list(range(count)), A.arithmetic
            )
            for j, (ints, denominator) in zip(between, equations.relations.values()):
                relations[j] = Scaled(ints + [0] * (len(pivots) - count), denominator)
    return relations


def rref(A: Problem) -> Rows:
    pivots, columns = dependencies(A)
    columns.update(zip(pivots, identity(len(pivots), A.arithmetic.one)))
    zero_rows = [[A.arithmetic.zero] * A.width for _ in range(A.height - len(pivots))]
    return transpose(columns[j] for j in range(A.width)) + zero_rows


def null_space(A: Problem) -> Rows:
    """One vector for each column without a pivot: that column, less its combination of the rest."""
    pivots, relations = dependencies(A)
    zero, one = A.arithmetic.zero, A.arithmetic.one
    return [
        scatter([one, *(zero - w for w in weights)], [j, *pivots], A.width, zero)
        for j, weights in relations.items()
    ]
