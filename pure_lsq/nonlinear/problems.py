"""A model and its data, as the solver's problem: errors in y alone, or in x as well."""

from __future__ import annotations

from collections.abc import Sequence
from operator import add, mul, sub
from typing import NamedTuple

from ..arithmetic import Arithmetic, Rows, Vector
from ..arithmetic.numbers import Exact
from ..arithmetic.scaled import Scaled
from ..arithmetic.vectors import pick
from ..solvers.nonlinear.projection import Problem, Undefined, length
from .models import ModelOnRows, NonlinearModel

Bounds = Sequence[tuple["Exact | None", "Exact | None"]]  # for each parameter


class ExactRows(NamedTuple):
    """The rows, exactly, by column."""

    x: list[Scaled]
    y: Scaled
    sigma_x: Scaled | None = None
    weights: Scaled | None = None  # 1/σ², if σ is known

    def rounded(self, field: Arithmetic) -> RoundedRows:
        roots = self.weights and list(map(field.sqrt, field.vector(self.weights)))
        sigma_x = self.sigma_x and field.vector(self.sigma_x)
        return RoundedRows(
            list(map(field.vector, self.x)), field.vector(self.y), roots, sigma_x, field
        )


class RoundedRows(NamedTuple):
    """The rows in the numbers of one field."""

    x: Rows
    y: Vector
    root_weights: Vector | None
    sigma_x: Vector | None
    field: Arithmetic

    def weighted(self, column: Vector) -> Vector:
        return list(map(mul, self.root_weights, column)) if self.root_weights else column

    def only(self, rows: Sequence[int]) -> RoundedRows:
        """These rows, with errors in y alone."""
        roots = self.root_weights and pick(self.root_weights, rows)
        return RoundedRows(
            [pick(x, rows) for x in self.x], pick(self.y, rows), roots, None, self.field
        )


def problem_of(model: NonlinearModel, sample: RoundedRows, bounds: Bounds) -> Problem:
    f, field = model.on(sample.x, sample.field), sample.field
    infinity = type(field.one)("inf")
    problem = Problem(
        residuals=lambda p: sample.weighted(list(map(sub, sample.y, f.values(p)))),
        derivative=lambda p, j: sample.weighted(f.derivative(p, j)),
        linear=model.linear,
        lower=[-infinity if low is None else field.nearest(low) for low, _ in bounds],
        upper=[infinity if high is None else field.nearest(high) for _, high in bounds],
        field=field,
        size=field.norm(sample.weighted(sample.y)),
        accuracy=f.accuracy,
    )
    if not sample.sigma_x:
        return problem
    distances = _Distances(f, sample)
    return problem._replace(
        residuals=distances.residuals, derivative=distances.derivative, linear=[]
    )


class _Distances:
    """Errors in both variables: a row's residual is its distance from the curve, in σs.

    The nearest point of the curve is at some x + δ. Take the tangent there, of slope m, and let e
    be the row's height above it. Then e has the variance v = σy² + m²σx², the distance is e/√v,
    and the tangent's nearest point is at δ = e·m·σx²/v. Repeating that finds δ. Since the distance
    is least there, its derivative with respect to a parameter is the same as if δ were fixed.
    """

    _MOST_STEPS = 200

    def __init__(self, f: ModelOnRows, sample: RoundedRows) -> None:
        assert sample.root_weights and sample.sigma_x
        self._f, self._field, self._x, self._y = f, sample.field, sample.x[0], sample.y
        self._sigma_x, self._sigma_y = sample.sigma_x, [1 / w for w in sample.root_weights]
        rows = zip(self._x, self._y, self._sigma_x, self._sigma_y)
        rounding, slope_error = 8 * self._field.eps, 64 * f.accuracy
        self._tolerances = [
            rounding * (abs(x) + sx * abs(y) / sy) + slope_error * sx for x, y, sx, sy in rows
        ]
        self._has_exact_x = not all(self._sigma_x)
        self._p: Vector = []

    def residuals(self, p: Vector) -> Vector:
        self._settle(p)
        return [e / s for e, s in zip(self._heights, self._sigmas)]

    def derivative(self, p: Vector, j: int) -> Vector:
        self._settle(p)
        return [d / s for d, s in zip(self._f.derivative(p, j), self._sigmas)]

    def _settle(self, p: Vector) -> None:
        if p == self._p:
            return
        self._p = []
        zero, one, count = self._field.zero, self._field.one, len(self._x)
        delta, last, shares = [zero] * count, [zero] * count, [one] * count
        for _ in range(self._MOST_STEPS):
            moves = self._moves(p, delta)
            if not any(abs(move) > most for move, most in zip(moves, self._tolerances)):
                self._p = list(p)
                return
            # Where the curve bends sharply, a row swings to and fro. Shorter steps settle it.
            shares = [
                s / 2 if m * old < -old * old / 2 else s for s, m, old in zip(shares, moves, last)
            ]
            delta, last = list(map(add, delta, map(mul, shares, moves))), moves
        raise Undefined

    def _moves(self, p: Vector, delta: Vector) -> Vector:
        """From each δ to the nearest point of the tangent there."""
        self._f.x = [list(map(add, self._x, delta))]
        slopes, norm = self._f.slopes(p), self._field.norm
        if self._has_exact_x:  # such a row needs no slope, and √x has none at 0
            slopes = [m if sx else sx for m, sx in zip(slopes, self._sigma_x)]
        rows = zip(self._y, self._f.values(p), slopes, map(sub, self._f.x[0], self._x))
        self._heights = [y - f + m * d for y, f, m, d in rows]
        length(self._heights, self._field)
        across = list(map(mul, slopes, self._sigma_x))
        self._sigmas = list(map(norm, zip(across, self._sigma_y)))
        parts = zip(self._heights, across, self._sigmas, self._sigma_x, delta)
        return [e / s * a / s * sx - d for e, a, s, sx, d in parts]
