"""The status of a claimed solution, and the reason for it."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import cached_property
from math import inf

from ..arithmetic import Rows
from ..arithmetic.scaled import Scaled
from ..report.numbers import show
from .claims import Claim
from .comparison import Entry, compare, values
from .data import Data
from .problem import LinearProblem
from .verdicts import CLOSE_DIGITS, ENOUGH_DIGITS, PASSING, STATUSES, TOLERANCE, digits_text

Claims = Sequence[list[Claim]]  # a solution for each right-hand side


class Assessment:
    """Claimed solutions against one problem. Several are judged together, as one matrix."""

    def __init__(self, data: Data, problem: LinearProblem, rhs: Rows, claims: Claims) -> None:
        self._data, self.problem, self._rhs, self._claims = data, problem, rhs, claims
        self.sides = list(map(data.side, rhs))
        self.candidates = list(map(problem.candidate, self.sides, map(values, claims)))
        self.solutions = [problem.solution(side, x) for side, x, _ in self.candidates]
        self.columns = self._compared(self.solutions)
        self._entries = [entry for column in self.columns for entry in column]
        self.min_digits = min(entry.digits for entry in self._entries)
        self.status = self._status()

    @cached_property
    def exact(self) -> Rows:
        return self._data.exact_solutions(self.problem, self._rhs)

    @property
    def least_rss(self) -> Fraction:
        """Very nearly."""
        best = map(self.problem.candidate, self.sides, self.solutions)
        return sum((candidate.rss for candidate in best), Fraction(0))

    def _compared(self, solutions: Sequence[Scaled]) -> list[list[Entry]]:
        return [
            list(compare(self.problem, *own)) for own in zip(self.sides, self._claims, solutions)
        ]

    def _status(self) -> str:
        if self.min_digits == inf:
            return "exact"
        if all(entry.is_rounded for entry in self._entries):
            return "rounded"
        if _is_as_printed(self._entries):
            return "printed"
        if self._is_stable():
            return "stable"
        if self.problem.rank < self.problem.width and self.other_digits is not None:
            return "not_minimum_norm"
        is_close = self.min_digits >= CLOSE_DIGITS and not self._worst()[2].is_negligible
        return "close" if is_close else "wrong"

    @cached_property
    def backward_error(self) -> float:
        """Columnwise."""
        return self.problem.backward_error(self.candidates, True)

    def _is_stable(self) -> bool:
        problem = self.problem
        if problem.rank == problem.width and any(e.claim.is_missing for e in self._entries):
            return False
        claims = self.candidates
        if self._solves_a_nearby_problem and problem.null_space_error(claims, True) <= TOLERANCE:
            return True
        # The SVD keeps its errors small beside the largest column only. That may do no harm.
        if self.min_digits < ENOUGH_DIGITS:
            return False
        errors = problem.backward_error(claims, False), problem.null_space_error(claims, False)
        return max(errors) <= TOLERANCE

    @property
    def _solves_a_nearby_problem(self) -> bool:
        problem, error = self.problem, self.backward_error
        # The rank of whole numbers is certain, so a change that could lower it is not small.
        if error > TOLERANCE or (problem.has_exact_entries and error * problem.condition > 1 / 2):
            return False
        return not any(map(problem.neglects_an_equation, self.candidates))

    @cached_property
    def other_digits(self) -> float | None:
        """The claim's digits as some least-squares solution, if it passes as one."""
        problem = self.problem
        nearest = list(map(problem.nearest_solution, self.candidates))
        entries = [entry for column in self._compared(nearest) for entry in column]
        # Huge entries can agree closely, and have a tiny backward error, and still fit badly.
        excess = sum(claim.rss for claim in self.candidates) - self.least_rss
        fits = abs(excess) * 100**ENOUGH_DIGITS <= sum(side.square for side in self.sides)
        passes = _is_as_printed(entries) or (fits and self._solves_a_nearby_problem)
        return min(entry.digits for entry in entries) if passes else None

    def _worst(self) -> tuple[int, int, Entry]:
        """The row, column and entry that is least right, of those that are not as printed."""
        places = [(j, k, e) for k, column in enumerate(self.columns) for j, e in enumerate(column)]
        return min(places, key=lambda place: (place[2].is_as_printed, place[2].digits))

    def reason(self, what: str, name: Callable[[int, int], str]) -> str:
        """Why the claim has its status. `name` gives that of the entry in a row and column."""
        digits = f"{digits_text(self.min_digits)} correct digits"
        if self.status in ("close", "wrong"):
            row, column, entry = self._worst()
            shown = min(17, max(7, int(min(entry.digits, 17)) + 3))
            true = show(Fraction(*entry.ratio), shown)
            reason = f"{name(row, column)} is {true}, not {entry.claim}"
            if not entry.is_negligible:
                reason += f" ({digits_text(entry.digits)} correct digits)"
        else:
            reason = {
                "exact": f"this is exactly {what}",
                "rounded": f"this is {what}, correctly rounded to floats",
                "printed": f"this is right as printed, to {digits}",
                "stable": f"this is as good as floats allow, with {digits}",
            }.get(self.status, "this is a least-squares solution, but not the minimum-norm one")
        rank = self.problem.rank
        if self._data.is_cleaned or self.problem.is_rounded_down:
            reason += f"; judged at rank {rank}, which the matrix has to within rounding"
        return reason


def _is_as_printed(entries: list[Entry]) -> bool:
    is_right = all(entry.is_as_printed or entry.is_rounded for entry in entries)
    return is_right and any(entry.claim.margin for entry in entries)


def assess(data: Data, rhs: Rows, claims: Claims) -> Assessment:
    """Judge at the rank that floats give, unless the claim does better on another fair reading."""
    problem = data.in_floats
    found = Assessment(data, problem, rhs, claims)
    may_be_exact = problem.rank < problem.width and found.min_digits > 15
    if may_be_exact or (problem.is_rounded_down and found.status not in PASSING):
        # Only accuracy counts here: at the exact rank, huge wrong answers would be stable.
        other = Assessment(data, data.exactly, rhs, claims)
        if STATUSES.index(other.status) <= min(map(STATUSES.index, [found.status, "printed"])):
            return other
    if found.status not in PASSING and (cleaned := data.without_noise_columns(rhs)):
        other = Assessment(cleaned, cleaned.in_floats, rhs, claims)
        if other.status in PASSING:
            return other
    return found
