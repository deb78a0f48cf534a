"""A nonlinear problem near one point, with its linear parameters projected out.

Many parameters enter a model linearly, as a and b do in a·exp(-t/τ) + b. For any value of the
others, their best values are a linear least-squares solution. Putting that in leaves a smaller
problem, which needs no start for them and has fewer curved valleys. This is variable projection
(Golub and Pereyra).

If QR factors the linear parameters' columns, the rows of Qᵀ below R see only what those columns
cannot fit. Applied to the residual they give the smaller problem's residual r, and applied to the
other derivatives, its Jacobian J (Kaufman's form, whose gradient Jᵀr is exact).
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from math import inf
from typing import NamedTuple

from ...arithmetic import Arithmetic, Number, Rows, Vector
from ...rounded.qr import Householder
from ...rounded.triangular import back_substitute

_SLACK = 64  # times its rounding error, a column must stand apart from the others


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
    if abs(sum(column)) < inf and (size := field.norm(column)) < inf:  # NaN fails too
        return size
    raise Undefined


def factor_independent(
    columns: dict[int, Vector], lengths: dict[int, Number], problem: Problem
) -> tuple[list[int], Householder]:
    """The columns that are more than rounding error apart from those before them, and their QR."""
    kept = [j for j in columns if lengths[j]]
    while True:
        qr = Householder([columns[j] for j in kept], problem.field)
        apart = [abs(row[k]) for k, row in enumerate(qr.R)] + [0] * len(kept)
        weak = [j for j, part in zip(kept, apart) if part <= _SLACK * problem.accuracy * lengths[j]]
        if not weak:
            return kept, qr
        kept.remove(weak[0])


class Point:
    """The problem at p, with the best values in place of the linear parameters."""

    def __init__(self, problem: Problem, p: Vector) -> None:
        self.problem, field = problem, problem.field
        held: dict[int, Number] = {}  # linear parameters that a bound has stopped
        while True:
            self.p: Vector = [
                held.get(j, field.zero) if j in problem.linear else v for j, v in enumerate(p)
            ]
            self._project([j for j in problem.linear if j not in held])
            inside = problem.clipped(self.p)
            stopped = [j for j in problem.linear if inside[j] != self.p[j]]
            if not stopped:
                break
            held[stopped[0]] = inside[stopped[0]]

    def _project(self, free: list[int]) -> None:
        problem = self.problem
        target = problem.residuals(self.p)
        columns = {j: problem.derivative(self.p, j) for j in free}
        self._lengths = {j: length(column, problem.field) for j, column in columns.items()}
        self._basis, self._qr = factor_independent(columns, self._lengths, problem)
        rotated = self._qr.apply_Qt(target)
        top, self.r = rotated[: len(self._basis)], rotated[len(self._basis) :]
        for j, value in zip(self._basis, back_substitute(self._qr.R, top, problem.field)):
            self.p[j] = value
        self.misfit = length(self.r, problem.field)
        length(self.p, problem.field)

    def linearised(self) -> Linearised:
        problem, field, p = self.problem, self.problem.field, self.p
        J, lengths = {}, dict(self._lengths)
        for j in range(len(p)):
            if j not in problem.linear:
                column = problem.derivative(p, j)
                lengths[j] = length(column, field)
                J[j] = self._qr.apply_Qt(column)[len(self._basis) :]
        movable = {j: column for j, column in J.items() if not self._is_blocked(j, column)}
        free, qr = factor_independent(movable, lengths, problem)
        z = qr.apply_Qt(self.r)[: len(free)]
        noise = field.eps * (problem.size + sum(abs(p[j]) * size for j, size in lengths.items()))
        return Linearised(p, self.misfit, free, qr.R, z, field.norm(z), lengths, noise)

    def _is_blocked(self, j: int, column: Vector) -> bool:
        """Is the parameter on a bound, with the way down leading out?"""
        on_lower, on_upper = self.p[j] <= self.problem.lower[j], self.p[j] >= self.problem.upper[j]
        if not on_lower and not on_upper:
            return False
        downhill = self.problem.field.dot(column, self.r)
        return bool((on_lower and downhill <= 0) or (on_upper and downhill >= 0))


class Linearised(NamedTuple):
    """With J = QR and z = Qᵀr, a step s in the free parameters leaves ‖z - Rs‖ of ‖z‖."""

    p: Vector
    misfit: Number  # ‖r‖
    free: list[int]
    R: Rows
    z: Vector
    reducible: Number  # ‖z‖, the part of the residual that a step could remove. 0 at a minimum.
    lengths: dict[int, Number]  # of each ∂f/∂pⱼ, before the projection
    noise: Number  # how far rounding the data and the parameters can move the residual

    @property
    def independence(self) -> Number:
        """The least share of a free column that the columns before it leave unexplained."""
        return min(
            (abs(self.R[k][k]) / self.lengths[j] for k, j in enumerate(self.free)), default=1
        )
