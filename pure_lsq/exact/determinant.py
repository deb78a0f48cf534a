"""The determinant of a large integer matrix, from a known divisor and a few primes.

By Cramer's rule, the denominator of any solution of Ax = b divides det A, and it is usually most
of it. Elimination modulo a prime gives the missing factor modulo that prime. The Chinese remainder
theorem joins such residues, and once the primes' product passes twice a bound on the factor, only
one integer fits them all.
"""

from __future__ import annotations

from ..arithmetic.scaled import IntRows
from ..arithmetic.vectors import permutation_sign
from . import modular


def cofactor(A: IntRows, divisor: int, bits: int) -> int:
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
