"""Which claims pass, and the result that says so.

A claim passes if it is exact, correctly rounded, right as printed, or stable. A claim is *stable*
if it is the exact answer to a problem that differs from the given one by little more than the
rounding of floats. No solver in floats can promise more, however few correct digits that leaves.
"""

from __future__ import annotations

from math import inf
from typing import Any

from ..arithmetic import FLOAT
from ..matrix.entries import at_least_zero
from ..report.rendering import Report

# The backward error that passes. LAPACK's solvers leave up to about 1e-14.
TOLERANCE = 1e-13
# The correct digits that excuse a solver for caring less about small columns than large ones.
ENOUGH_DIGITS = 7
# A claim that fails with fewer correct digits is "wrong", and with more it is "close".
CLOSE_DIGITS = 2

PASSING = ("exact", "rounded", "printed", "stable")
STATUSES = (*PASSING, "not_minimum_norm", "close", "wrong")  # from the best to the worst


class Verdict(Report):
    """True only if the claim passes. Its repr is one line, and printing it gives the report."""

    status: str
    reason: str
    passed: bool
    _KEYS = ""  # the other attributes that `to_dict` gives

    def _conclude(
        self,
        status: str,
        reason: str,
        digits: float = 0,
        required: float = 0,
        is_excused: bool = False,
    ) -> None:
        self.status, self.passed, self.reason = status, is_excused or status in PASSING, reason
        if self.passed and digits < required:
            self.passed = False
            self.reason = f"{digits_text(digits)} digits are correct, and {required:g} are required"

    @property
    def verdict(self) -> str:
        return f"{'Passes' if self.passed else 'Fails'}: {self.reason}."

    def __bool__(self) -> bool:
        return self.passed

    def __repr__(self) -> str:
        return f"<{self.verdict}>"

    def __str__(self) -> str:
        return self.text()

    def to_dict(self) -> dict[str, Any]:
        keys = ["passed", "status", "verdict", *self._KEYS.split()]
        return {key: getattr(self, key) for key in keys}


def required_digits(min_digits: Any) -> float:
    if min_digits is None or min_digits == inf:
        return float(min_digits or 0)
    return float(FLOAT.figure(at_least_zero("min_digits", min_digits)))


def digits_text(digits: float) -> str:
    """Rounded down, so that 5.96 digits never read as 6."""
    return "all" if digits == inf else f"{int(digits * 10 + 1e-9) / 10:.1f}"
