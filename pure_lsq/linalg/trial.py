"""Can rounded factors be trusted? Try them on a problem whose answer is known.

Take an x, form Ax, and solve. If A is close to singular, or factoring it overflowed or magnified
its errors, x does not come back. That costs n² steps, where the factors cost n³.

The trial's x gives each column an equal share of Ax, and it is in those shares that the errors are
small. Another x may rest on a column whose share is tiny, and that entry then has fewer digits.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import lru_cache
from math import ceil, inf, sqrt
from operator import mul, sub, truediv
from typing import NamedTuple

from ..arithmetic import Arithmetic, Rows, Vector
from ..arithmetic.scaled import scaled
from .elimination import Elimination


class Trial(NamedTuple):
    magnification: float  # by how many last places x was missed
    sizes: Vector  # of the columns

    def slack(self, allowed: int = 0) -> int:
        """How often the error fits into `allowed` last places, or those usual at this size."""
        most = max(allowed, 1000 * len(self.sizes) ** 2)
        return most // ceil(self.magnification + 1) if self.magnification < inf else 0

    def shows_full_rank(self, arithmetic: Arithmetic) -> bool:
        """A matrix within rounding of singular would lose nearly every digit, and not keep 15."""
        return self.slack() > 0 or self.magnification * 1e15 < 1 << arithmetic.bits

    def vouches_for(self, solutions: Rows, slack: int) -> bool:
        """Is each solution's error, beside its largest entry, within `slack` times the trial's?"""
        reach = slack * min(self.sizes)
        return max(self.sizes) <= reach or all(
            max(map(abs, map(mul, x, self.sizes))) <= reach * max(map(abs, x)) for x in solutions
        )

    def slack_for_any_solution(self) -> int:
        largest, smallest = scaled([max(self.sizes), min(self.sizes)]).ints
        return 2 * largest // smallest


FAILED = Trial(inf, [])


def trial(A: Rows, solve: Callable[[Vector], Vector], arithmetic: Arithmetic) -> Trial:
    dot, shares = arithmetic.dot, _shares(len(A[0]), arithmetic)
    sizes = [max(map(abs, column)) for column in zip(*A)]
    x = list(map(truediv, shares, sizes))
    found = solve([dot(row, x) for row in A]) if arithmetic.finite([x]) else x
    errors = list(map(abs, map(sub, map(mul, found, sizes), shares)))
    if not arithmetic.finite([errors]):
        return FAILED
    return Trial(float(max(errors) / arithmetic.eps), sizes)


def lu_trial(A: Rows, factors: Elimination) -> Trial:
    complete = A and len(factors.pivots) == len(A[0]) > 0
    return trial(A, factors.solve, factors.arithmetic) if complete else FAILED


@lru_cache(maxsize=64)
def _shares(n: int, arithmetic: Arithmetic) -> Vector:
    """Numbers near 1 that match no matrix's pattern, and fill every digit, so that Ax rounds."""
    prime = 999_999_937
    return [arithmetic.ratio(int((sqrt(j + 2.5) * 977 % 1 + 0.7) * prime), prime) for j in range(n)]
