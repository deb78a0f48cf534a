"""A claimed solution beside the true one, entry by entry.

An entry's *correct digits* are -log₁₀ of its relative error. That says nothing of an entry that
is zero but for the rounding of the data. Such an entry is *negligible*, and its error is measured
by its effect: against ‖b‖/‖aⱼ‖, the value at which its column alone would be as long as b.
"""

from __future__ import annotations

from collections.abc import Iterator
from math import inf, log10
from typing import NamedTuple

from ..arithmetic import FLOAT
from ..arithmetic.scaled import Scaled, scaled
from ..errors import RangeError
from .claims import Claim, log_size
from .problem import LinearProblem, Side
from .verdicts import ENOUGH_DIGITS, TOLERANCE

_LOG_ERROR = 1e-9  # allowed for, so that a tie stays a tie


class Entry(NamedTuple):
    claim: Claim
    ratio: tuple[int, int]  # of the true value
    digits: float
    is_negligible: bool
    is_as_printed: bool

    @property
    def is_rounded(self) -> bool:
        try:
            return self.digits > 15 and FLOAT.nearest(self.claim.value) == FLOAT.ratio(*self.ratio)
        except RangeError:
            return self.digits == inf


def values(claims: list[Claim]) -> Scaled:
    return scaled([claim.value for claim in claims])


def compare(
    problem: LinearProblem, side: Side, claims: list[Claim], true: Scaled
) -> Iterator[Entry]:
    """Every size here is a logarithm."""
    sizes, errors = _logs(true), _logs(true.plus(values(claims), -1))
    b_length = log_size(side.square or 1) / 2
    lengths, sensitivities = problem.log_lengths, problem.log_sensitivities
    largest_term = max(b_length, *(size + length for size, length in zip(sizes, lengths)))
    log_extent = problem.log_extent(side, true)
    for j, claim in enumerate(claims):
        scale = b_length - lengths[j]
        # How far a stable solver may move the entry, unless that would show in Ax or in x.
        movable = log10(TOLERANCE) + largest_term + sensitivities[j]
        negligible = min(movable, min(scale, log_extent) - ENOUGH_DIGITS)
        is_negligible = sizes[j] <= negligible
        digits = max(0.0, round((scale if is_negligible else sizes[j]) - errors[j], 9))
        allowed = max(log_size(claim.margin) + _LOG_ERROR, negligible if is_negligible else -inf)
        is_as_printed = errors[j] <= allowed
        if claim.is_missing and problem.rank == problem.width:  # no column may be dropped
            digits, is_as_printed = 0.0, False
        ratio = true.ints[j], true.denominator
        yield Entry(claim, ratio, digits, is_negligible, is_as_printed)


def _logs(vector: Scaled) -> list[float]:
    unit = log10(vector.denominator)
    return [log10(abs(n)) - unit if n else -inf for n in vector.ints]
