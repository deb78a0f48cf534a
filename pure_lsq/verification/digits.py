"""Correct digits: -log₁₀ of the relative error. An exact entry has infinitely many."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from math import inf, log10

from ..arithmetic import FLOAT
from ..arithmetic.numbers import Exact, magnitude

WRONG_BELOW = 2  # digits; an answer with fewer is called wrong


def correct_digits(claimed: Exact, true: Exact, scale_squared: Exact) -> float:
    """A true 0 has no relative error, so there the error is measured against a natural scale."""
    if claimed == true:
        return inf
    (a, b), (c, d) = claimed.as_integer_ratio(), true.as_integer_ratio()
    error = log10(abs(a * d - c * b)) - log10(b * d)  # subtracting Fractions would cost a gcd
    size = magnitude(true) if true else magnitude(scale_squared or 1) / 2
    return max(0.0, round(size - error, 9))  # so that the logarithms' errors leave 2 digits 2


def are_nearest_floats(claimed: Iterable[Exact], true: Iterable[Exact]) -> bool:
    return all(FLOAT.figure(c) == FLOAT.figure(t) for c, t in zip(claimed, true))


def written(digits: float) -> str:
    """Rounded down, so that 5.96 digits never read as 6."""
    return "all" if digits == inf else f"{int(digits * 10 + 1e-9) / 10:.1f}"


def judge(
    what: str, claimed: Sequence[Exact], true: Sequence[Exact], worst: float
) -> tuple[str, str]:
    """A status, and the verdict in a sentence."""
    if worst == inf:
        return "exact", f"This is exactly {what}."
    if worst > 15 and are_nearest_floats(claimed, true):
        return "rounded", f"This is {what}, correctly rounded to floats."
    if worst >= WRONG_BELOW:
        return "close", f"This is {what}, to {written(worst)} correct digits in its worst entry."
    return "wrong", f"This is wrong: its worst entry has {written(worst)} correct digits."
