"""Iterative refinement: from approximate factors to the nearest number.

Rounded factors of A give an x with some digits right. Its residual r = b - Ax can be had exactly,
on integers. The error of x solves Ae = r, so the same factors give the leading digits of that, and
x + e has twice as many right. Each further round adds as many again (Wilkinson).

With a bound on the error that remains, x *encloses* the solution in an interval. If both ends of
the interval round to the same number, so does the solution (Ziv's test). An entry that lies exactly
half way between two numbers never passes that test, and is left to an exact method.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple, Protocol

from ..arithmetic import Arithmetic
from ..arithmetic.scaled import Scaled
from ..errors import RangeError

_MOST_ROUNDS = 300
_SMALLEST_FLOAT = 1080  # bits below 1; an interval about 0 must shrink this far to round to 0


class Factored(Protocol):
    """An integer matrix A with approximate factors. Errors in x are measured as xⱼ·2^sizes[j]."""

    @property
    def sizes(self) -> list[int]: ...

    @property
    def good_bits(self) -> int:
        """Of an approximate solution, counted from its largest entry."""

    def times(self, x: list[int]) -> list[int]:
        """Ax, exactly."""

    def approximate(self, r: list[int]) -> Scaled:
        """Nearly A⁻¹r."""

    def error_bits(self, step_bits: int, r: list[int]) -> int:
        """A step below 2^step_bits has left the residual r. The error is below 2 to this power."""


class Enclosure(NamedTuple):
    """Each entry lies within (centre ± radius) / denominator."""

    centre: list[int]
    radii: list[int]
    denominator: int


Enclosures = Iterator[Enclosure]


def refine(A: Factored, b: Scaled) -> Enclosures:
    """Ever narrower enclosures of the x with Ax = b."""
    r, denominator = b
    x = [0] * len(r)
    while any(r):
        step, step_bits, shift = _good_part(A.approximate(r), A)
        x = [(old << shift) + new for old, new in zip(x, step)]
        r = [(old << shift) - taken for old, taken in zip(r, A.times(step))]
        denominator <<= shift
        if any(r):
            error = A.error_bits(step_bits, r)
            yield Enclosure(x, [1 << max(0, error - size) for size in A.sizes], denominator)
    while True:
        yield Enclosure(x, [0] * len(x), denominator)


def _good_part(step: Scaled, A: Factored) -> tuple[list[int], int, int]:
    """The step without its doubtful bits, times 2^shift; its size in bits; and that shift.

    Rounding those bits away lands exactly on a short solution, such as (1, 0, 2.5).
    """
    ints, d = step
    peak = max([n.bit_length() + size for n, size in zip(ints, A.sizes) if n], default=0)
    peak -= d.bit_length() - 1
    places = [peak - A.good_bits - size for size in A.sizes]  # of each entry's last good bit
    shift = max(0, -min(places))
    rounded = [
        ((n << shift + 1) // (d << place + shift) + 1) >> 1 << place + shift
        for n, place in zip(ints, places)
    ]
    return rounded, peak + shift, shift


def rounds_alike(x: Enclosure, arithmetic: Arithmetic) -> bool:
    """Ziv's test."""
    ratio, d = arithmetic.ratio, x.denominator
    try:
        return all(ratio(c - e, d) == ratio(c + e, d) for c, e in zip(x.centre, x.radii) if e)
    except RangeError:
        return False


def is_narrow(x: Enclosure, arithmetic: Arithmetic) -> bool:
    """A weaker test: is every entry known to the last place of the largest?"""
    return max(x.radii) << arithmetic.bits + 8 <= max(map(abs, x.centre))


class Solver(Protocol):
    """A linear map from b to x, in the two ways that `solutions` may need it."""

    def enclosures(self, b: Scaled) -> Enclosures: ...

    def exactly(self, rhs: Sequence[Scaled]) -> list[Scaled] | None:
        """None if that is out of reach."""


Test = Callable[[Enclosure, Arithmetic], bool]


def solutions(
    solver: Solver, rhs: Sequence[Scaled], arithmetic: Arithmetic, test: Test = rounds_alike
) -> list[Scaled]:
    """For each b, an x that passes the test: by default, one that rounds as the solution does."""
    if arithmetic.exact:
        return solver.exactly(rhs) or []
    found = []
    for b in rhs:
        x, passed = _first_to_pass(solver.enclosures(b), arithmetic, test)
        exact = None if passed else solver.exactly([b])
        centre = [0 if abs(c) <= radius else c for c, radius in zip(x.centre, x.radii)]
        found.append(exact[0] if exact else Scaled(centre, x.denominator))
    return found


def _first_to_pass(
    enclosures: Enclosures, arithmetic: Arithmetic, test: Test
) -> tuple[Enclosure, bool]:
    for x in islice(enclosures, _MOST_ROUNDS):
        if not any(x.radii) or test(x, arithmetic):
            return x, True
        size = min(x.denominator, max(map(abs, x.centre)))
        if max(x.radii) << 2 * arithmetic.bits + _SMALLEST_FLOAT < size:
            break
    return x, False
