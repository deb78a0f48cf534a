"""Exact answers for integer matrices: which algorithm gives rank, solutions and determinants.

Small matrices go to fraction-free elimination. In larger ones its numbers grow long, so we work
modulo a prime and lift. The prime only proposes: what it finds is checked in the integers, and
an unlucky prime gives way to the next.
"""

from __future__ import annotations

from math import gcd, lcm, prod
from typing import NamedTuple

from ..arithmetic.packing import product
from ..arithmetic.scaled import IntRows, Scaled, common_scale
from ..arithmetic.vectors import dot, identity, others, pick, scatter, transpose
from ..errors import SingularError
from . import bareiss, dixon, modular
from .determinant import cofactor

SMALL = 14  # rows or columns; up to here, fraction-free elimination is the faster
_LOOSE = 4000  # bits by which a determinant may lie below its bound before primes cost too much


class Dependencies(NamedTuple):
    """The reduced row echelon form, by columns."""

    pivots: list[int]  # the leftmost independent columns
    relations: dict[int, Scaled]  # each other column, as a combination of those


def dependencies(A: IntRows) -> Dependencies:
    width = len(A[0])
    if min(len(A), width) <= SMALL:
        echelon = bareiss.eliminate(A)
        free = others(echelon.pivots, width)
        return Dependencies(echelon.pivots, {j: echelon.combination(j) for j in free})
    proposals = (_dependencies_modulo(A, p) for p in modular.primes(min(len(A), width)))
    return next(filter(None, proposals))


def _dependencies_modulo(A: IntRows, p: int) -> Dependencies | None:
    order, pivots, _, inverse = modular.eliminate(A, p, invert=True)
    if not pivots:
        is_zero = not any(map(any, A))  # or else p divides every entry
        return Dependencies([], dict.fromkeys(range(len(A[0])), Scaled([], 1))) if is_zero else None
    top, bottom = pick(A, order[: len(pivots)]), pick(A, order[len(pivots) :])
    free = others(pivots, len(A[0]))
    rhs = [[row[j] for row in top] for j in free]
    relations = dict(zip(free, dixon.solve([pick(row, pivots) for row in top], inverse, p, rhs)))
    unused = [pick(row, pivots) for row in bottom]
    for j, (weights, d) in relations.items():
        uses_later_column = any(w for w, pivot in zip(weights, pivots) if pivot > j)
        holds_below = all(dot(a, weights) == d * row[j] for a, row in zip(unused, bottom))
        if uses_later_column or not holds_below:
            return None
    return Dependencies(pivots, relations)


def pivots_modulo_prime(A: IntRows) -> modular.ModularEchelon:
    """Rows and columns that are certainly independent, and almost always as many as the rank."""
    return modular.eliminate(A, next(modular.primes(min(len(A), len(A[0])))))


def independent_columns(A: IntRows) -> list[int]:
    """A largest set of independent columns."""
    most = min(len(A), len(A[0])) if A else 0
    pivots = pivots_modulo_prime(A).pivots if most else []
    return pivots if len(pivots) == most else dependencies(A).pivots


def basic_solution(A: IntRows, b: list[int], width: int) -> Scaled | None:
    """An x with Ax = b on the leftmost independent columns, if there is one, at any rank."""
    if not any(b):
        return Scaled([0] * width, 1)
    pivots, relations = dependencies([[*row, side] for row, side in zip(A, b)])
    if width in pivots:
        return None
    return Scaled(scatter(relations[width].ints, pivots, width), relations[width].denominator)


def solve(A: IntRows, rhs: IntRows) -> list[Scaled]:
    """The x with Ax = b for each b in `rhs`. A is square."""
    n = len(A)
    if not n or not rhs:
        return [Scaled([], 1) for _ in rhs]
    if len(rhs) > 2 * n:  # a product costs less than a solve
        columns, denominator = common_scale(solve(A, identity(n)))
        return [Scaled(x, denominator) for x in product(rhs, columns)]
    rows = [[*row, *ends] for row, ends in zip(A, zip(*rhs))]
    if n <= 4:
        return _solve_augmented(rows)
    # Over more steps, factors that a whole row or column shares would lengthen every number.
    rows = list(map(_primitive, rows))
    contents = [gcd(*column) or 1 for column in zip(*rows)]
    if any(c > 1 for c in contents):
        rows = [[x // c for x, c in zip(row, contents)] for row in rows]
    solutions = _solve_augmented(rows)
    return [_rescaled(x, contents[:n], c) for x, c in zip(solutions, contents[n:])]


def _primitive(row: list[int]) -> list[int]:
    content = gcd(*row)
    return [x // content for x in row] if content > 1 else row


def _rescaled(x: Scaled, divisors: list[int], factor: int) -> Scaled:
    common = lcm(*divisors)
    if common == factor == 1:
        return x
    return Scaled(
        [v * factor * (common // c) for v, c in zip(x.ints, divisors)], x.denominator * common
    )


def _solve_augmented(rows: IntRows) -> list[Scaled]:
    """Solve [A | B], in which each column of B must be a combination of the columns of A."""
    n = len(rows)
    pivots, relations = dependencies(rows)
    if pivots != list(range(n)):
        raise SingularError("the matrix is singular")
    return list(relations.values())


def determinant(A: IntRows) -> int:
    if len(A) <= SMALL:
        return bareiss.determinant(A)
    content, A = prod(gcd(*row) for row in A), list(map(_primitive, A))
    try:
        (x,) = solve(A, [[pow(3, i, 101) - 50 for i in range(len(A))]])
    except SingularError:
        return 0
    divisor = x.reduced().denominator
    bound = min(dixon.hadamard_bits(A), dixon.hadamard_bits(transpose(A)))
    missing = bound - divisor.bit_length() + 1
    if missing > _LOOSE:  # the minors are likely to be short too, and Bareiss's numbers are minors
        return content * bareiss.determinant(A)
    return content * divisor * cofactor(A, divisor, missing)
