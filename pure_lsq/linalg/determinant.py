"""The determinant of an integer matrix.

By Cramer's rule, the denominator of any solution of Ax = b divides det A, and it is usually most
of it. Elimination modulo a prime gives the missing factor modulo that prime. The Chinese remainder
theorem joins such residues, and once the primes' product passes twice a bound on the factor, only
one integer fits them all.
"""

from __future__ import annotations

from math import prod

from ..arithmetic import FLOAT
from ..arithmetic.packing import gram, product
from ..arithmetic.scaled import IntRows
from ..arithmetic.vectors import permutation_sign, transpose
from ..errors import SingularError
from . import fixed_point, fraction_free, integer, modular
from .lifting import hadamard_bits

_LOOSE = 4000  # bits; their primes would cost more than a tight bound does


def determinant(A: IntRows) -> int:
    n = len(A)
    if n <= integer.SMALL:
        order, _, U, _ = fraction_free.eliminate(A)
        return 0 if len(U) < n else permutation_sign(order) * U[-1][-1] if n else 1
    try:
        (x,) = integer.solve(A, [[pow(3, i, 101) - 50 for i in range(n)]])
    except SingularError:
        return 0
    divisor = x.reduced().denominator
    bits = min(hadamard_bits(A), hadamard_bits(transpose(A)))
    if bits - divisor.bit_length() > _LOOSE:
        bits = _tight_bits(A)
    return divisor * _cofactor(A, divisor, bits - divisor.bit_length() + 1)


def _tight_bits(A: IntRows) -> int:
    """Hadamard's bound is exact for perpendicular rows, so first make them nearly so.

    For any triangular W, det A is det WA over the product of W's diagonal. A poor W could only
    loosen the bound.
    """
    inverse = fixed_point.invert(gram(A), FLOAT)
    diagonal = prod(row[-1] for row in inverse.W)
    return hadamard_bits(product(transpose(inverse.W_columns), A)) - diagonal.bit_length() + 1


def _cofactor(A: IntRows, divisor: int, bits: int) -> int:
    """det A / divisor, which is below 2**bits in size."""
    rest, modulus = 0, 1
    for p in modular.primes(len(A)):
        if modulus.bit_length() > bits + 2:
            break
        if divisor % p:
            order, pivots, residue, _ = modular.eliminate(A, p)
            residue *= permutation_sign(order) * (len(pivots) == len(A)) * pow(divisor, -1, p)
            rest += modulus * ((residue - rest) * pow(modulus, -1, p) % p)
            modulus *= p
    return rest - modulus if 2 * rest > modulus else rest
