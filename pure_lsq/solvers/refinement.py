"""Iterative refinement: from approximate factors to the nearest number.

Rounded factors of A give an x with some digits right. Its residual r = b - Ax can be had exactly,
on integers. The error of x solves Ae = r, so the same factors give the leading digits of that, and
x + e has twice as many right. Each further round adds as many again (Wilkinson).

With a bound on the error that remains, x *encloses* the solution in an interval. If both ends of
the interval round to the same number, so does the solution (Ziv's test). An entry that lies exactly
half way between two numbers never passes that test, and is left to an exact method.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from itertools import islice, repeat
from typing import NamedTuple

from ..arithmetic import Arithmetic
from ..arithmetic.scaled import Scaled
from ..errors import RangeError

_MOST_ROUNDS = 300
_SMALLEST_FLOAT = 1080  # bits below 1; an interval about 0 must shrink this far to round to 0


class Enclosure(NamedTuple):
    """Each entry lies within (centre ± radius) / denominator."""

    centre: list[int]
    radii: list[int]
    denominator: int


Enclosures = Iterator[Enclosure]


class Solver(ABC):
    """A linear map from b to x, in two forms: exact, and ever closer."""

    @abstractmethod
    def exactly(self, rhs: Sequence[Scaled]) -> list[Scaled] | None:
        """None if that is out of reach."""

    def refine(self, b: Scaled) -> Enclosures:
        """Enclosures of x. One that knows only the exact way gives intervals of no width."""
        ((x, denominator),) = self.exactly([b]) or []
        return repeat(Enclosure(x, [0] * len(x), denominator))


class Factored(Solver):
    """A matrix with approximate factors. Below, A stands for its numerators, which are integers."""

    denominator: int
    sizes: list[int]  # an error in xⱼ counts 2^sizes[j] times, as its column does
    good_bits: int  # of an approximate solution, counted from its largest entry

    @abstractmethod
    def approximate(self, r: list[int]) -> Scaled:
        """Nearly A⁻¹r."""

    @abstractmethod
    def measure(self, r: list[int], step: list[int], step_bits: int) -> tuple[list[int], int]:
        """The exact r - A·step, and the bits that bound the error which that leaves."""

    def refine(self, b: Scaled) -> Enclosures:
        """Ever narrower enclosures of the x with Ax = b. Both x and r are over the denominator."""
        r, denominator = [v * self.denominator for v in b.ints], b.denominator
        x = [0] * len(r)
        while any(r):
            step, step_bits, shift = self._good_part(self.approximate(r))
            x = [(old << shift) + new for old, new in zip(x, step)]
            r, error = self.measure([v << shift for v in r], step, step_bits)
            denominator <<= shift
            if any(r):
                yield Enclosure(x, [1 << max(0, error - size) for size in self.sizes], denominator)
        yield from repeat(Enclosure(x, [0] * len(x), denominator))

    def _good_part(self, step: Scaled) -> tuple[list[int], int, int]:
        """The step without its doubtful bits, times 2^shift; its size in bits; and that shift.

        Rounding those bits away lands exactly on a short solution, such as (1, 0, 2.5).
        """
        ints, d = step
        peak = max([n.bit_length() + size for n, size in zip(ints, self.sizes) if n], default=0)
        peak -= d.bit_length() - 1  # the bits of its largest entry, weighed by its column
        shift = max(0, self.good_bits + max(self.sizes) - peak)
        last_places = [peak - self.good_bits - size + shift for size in self.sizes]
        rounded = [  # each to the nearest multiple of 2^place
            ((2 * n << shift) // (d << place) + 1) // 2 << place
            for n, place in zip(ints, last_places)
        ]
        return rounded, peak + shift, shift


def rounds_alike(x: Enclosure, arithmetic: Arithmetic) -> bool:
    """Ziv's test."""
    ratio, d = arithmetic.ratio, x.denominator
    try:
        return all(ratio(c - e, d) == ratio(c + e, d) for c, e in zip(x.centre, x.radii) if e)
    except RangeError:
        return False


Test = Callable[[Enclosure, Arithmetic], bool]


def solutions(
    solver: Solver, rhs: Sequence[Scaled], arithmetic: Arithmetic, test: Test = rounds_alike
) -> list[Scaled]:
    """For each b, an x that passes the test: by default, one that rounds as the solution does."""
    if arithmetic.exact:
        return solver.exactly(rhs) or []
    found = []
    for b in rhs:
        for x in islice(solver.refine(b), _MOST_ROUNDS):
            passed = not any(x.radii) or test(x, arithmetic)
            if passed or _is_hopeless(x, arithmetic):
                break
        if not passed and (exact := solver.exactly([b])):
            found += exact
        else:  # an interval that still holds 0 is so narrow that its entry is 0
            centre = [0 if abs(c) <= radius else c for c, radius in zip(x.centre, x.radii)]
            found.append(Scaled(centre, x.denominator))
    return found


def _is_hopeless(x: Enclosure, arithmetic: Arithmetic) -> bool:
    """So narrow that only an entry on a boundary between two roundings can have failed."""
    size = min(x.denominator, max(map(abs, x.centre)))
    return max(x.radii) << 2 * arithmetic.bits + _SMALLEST_FLOAT < size
