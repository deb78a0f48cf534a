"""A nonlinear problem near one point, with its linear parameters projected out.

Many parameters enter a model linearly, as a and b do in a·exp(-t/τ) + b. For any value of the
others, their best values are a linear least-squares solution. Putting that in leaves a smaller
problem, which needs no start for them and has fewer curved valleys. This is variable projection
(Golub and Pereyra).

Take the QR of the derivatives, with the linear parameters' columns first. The later columns of Q
then see only what those cannot fit. So the lower right block of R stands for the smaller problem's
Jacobian J (Kaufman's form, whose gradient Jᵀr is exact).
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from math import inf
from operator import sub
from typing import NamedTuple

from ...arithmetic import Arithmetic, Number, Rows, Vector
from ...arithmetic.vectors import others
from ...rounded.cholesky_qr import CANCELLATION, CholeskyQR

_SAFETY_FACTOR = 64  # times its rounding error, a column must stand apart from the others


class Problem(NamedTuple):
    """Minimise ‖residuals(p)‖ for lower ≤ p ≤ upper. Where the model has no value, they are NaN."""

    residuals: Callable[[Vector], Vector]  # y - f(p)
    derivative: Callable[[Vector, int], Vector]  # ∂f/∂pⱼ
    linear: Sequence[int]  # f is linear in these parameters, jointly
    lower: Vector
    upper: Vector
    field: Arithmetic
    size: Number  # ‖y‖
    accuracy: Number  # the relative error of a derivative

    def clipped(self, p: Vector) -> Vector:
        return [min(max(value, low), high) for value, low, high in zip(p, self.lower, self.upper)]


class Undefined(ArithmeticError):
    """The model overflows at this point, or has no value there."""


def length(column: Vector, field: Arithmetic) -> Number:
    if (size := field.norm(column)) < inf:  # NaN fails too
        return size
    raise Undefined


def _secant_from_bound(problem: Problem, p: Vector, j: int) -> Vector:
    """A bound is often where the model ends, with no slope, as √a does at 0. Look just inside."""
    field, low, high = problem.field, problem.lower[j], problem.upper[j]
    if low < p[j] < high:
        raise Undefined
    r, h = problem.residuals(p), field.ratio(1 if p[j] == low else -1, 10**100)
    for _ in range(50):  # the parameter's scale is unknown, so h grows until it shows
        h *= 10**4
        inside = problem.clipped([*p[:j], p[j] + h, *p[j + 1 :]])
        rise = list(map(sub, r, problem.residuals(inside)))
        if 10**9 * length(rise, field) > problem.size or abs(h) > high - low:
            break
    return [value / ((inside[j] - p[j]) or 1) for value in rise]


class Point:
    """The problem at p, with the best values in place of the linear parameters."""

    def __init__(self, problem: Problem, p: Vector) -> None:
        self.problem, self.p = problem, list(p)
        self._lengths: dict[int, Number] = {}
        free = list(problem.linear)  # those that no bound has stopped
        while True:
            self._project(free)
            inside = problem.clipped(self.p)
            stopped = next((j for j in free if inside[j] != self.p[j]), None)
            if stopped is None:
                break
            self.p[stopped] = inside[stopped]
            free.remove(stopped)

    def _project(self, free: list[int]) -> None:
        """Correct these parameters by the fit of the residual to their columns."""
        problem, field, p = self.problem, self.problem.field, self.p
        self._basis, self._qr = self._independent(self._derivatives(free), CholeskyQR(field))
        size = field.norm(r := problem.residuals(p))
        if free and (self._basis != free or not size <= problem.size):  # then 0 is a better start
            for j in free:
                p[j] = field.zero
            size = field.norm(r := problem.residuals(p))
        if not size < inf:
            raise Undefined
        # The misfit need be no more accurate than the rounding of y leaves it.
        self._r = self._qr.split(r, size, max(1, min(problem.size / (size or 1), CANCELLATION)))
        for j, change in zip(self._basis, self._qr.solve(self._r)):
            p[j] += change
        self.misfit = self._r.distance
        length([self.misfit, *p], field)

    def _derivatives(self, parameters: list[int]) -> dict[int, Vector]:
        problem, columns = self.problem, {}
        for j in parameters:
            columns[j] = problem.derivative(self.p, j)
            try:
                self._lengths[j] = length(columns[j], problem.field)
            except Undefined:
                columns[j] = _secant_from_bound(problem, self.p, j)
                self._lengths[j] = length(columns[j], problem.field)
        return columns

    def _independent(
        self, columns: dict[int, Vector], qr: CholeskyQR
    ) -> tuple[list[int], CholeskyQR]:
        """Those that are more than rounding error apart from all before them, and the longer QR."""
        kept = []
        for j, column in columns.items():
            part = qr.split(column, self._lengths[j])
            if part.distance > _SAFETY_FACTOR * self.problem.accuracy * self._lengths[j]:
                kept.append(j)
                qr = qr.with_column(part)
        return kept, qr

    def linearised(self) -> Linearised:
        problem, field, p = self.problem, self.problem.field, self.p
        J = self._derivatives(others(problem.linear, len(p)))
        movable = {j: column for j, column in J.items() if not self._is_blocked(j, column)}
        free, qr = self._independent(movable, self._qr)
        zeros = [field.zero] * len(qr.W)
        R = {j: c + zeros[len(c) :] for j, c in zip(self._basis + free, qr.R_columns)}
        z, lengths = qr.later_coordinates(self._r), self._lengths
        noise = field.eps * (problem.size + sum(abs(p[j]) * size for j, size in lengths.items()))
        return Linearised(p, self.misfit, R, free, z, field.norm(z), lengths, noise)

    def _is_blocked(self, j: int, column: Vector) -> bool:
        """Is the parameter on a bound, with the way down leading out?"""
        on_lower, on_upper = self.p[j] <= self.problem.lower[j], self.p[j] >= self.problem.upper[j]
        if not on_lower and not on_upper:
            return False
        free, qr = self._independent({j: column}, self._qr)
        downhill = qr.later_coordinates(self._r)[0] if free else 0
        return bool((on_lower and downhill <= 0) or (on_upper and downhill >= 0))


class Linearised(NamedTuple):
    """With z = Qᵀr, a step s in the `free` parameters leaves ‖z - Js‖ of ‖z‖."""

    p: Vector
    misfit: Number  # ‖r‖
    R: dict[int, Vector]  # the column of each independent parameter: the linear, then the free
    free: list[int]
    z: Vector
    reducible: Number  # ‖z‖, the part of the residual that a step could remove. 0 at a minimum.
    lengths: dict[int, Number]  # of each ∂f/∂pⱼ, before the projection
    noise: Number  # how far rounding the data and the parameters can move the residual

    @property
    def J(self) -> Rows:
        """By columns."""
        return [self.R[j][-len(self.free) :] for j in self.free]

    @property
    def independence(self) -> Number:
        """The least share of a column that the columns before it leave unexplained."""
        return min((self.R[j][k] / self.lengths[j] for k, j in enumerate(self.R)), default=1)
