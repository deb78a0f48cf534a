"""Least squares in y itself, for a curve g(y) = α + β·h(x), by Gauss and Newton's method.

Near the current fit, a small change in η = α + β·h(x) moves the curve by dy/dη times that change.
So the residuals, divided by that slope, are a straight line's data, to be fitted with the weights
w·(dy/dη)². That line is the correction, and the linear engine finds it. Repeat until it vanishes.
"""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction
from functools import cached_property
from operator import mul
from typing import NamedTuple

from ..arithmetic import Arithmetic
from ..arithmetic.scaled import Scaled, concatenated, scaled
from ..arithmetic.vectors import dot
from ..errors import ConvergenceError, InputError
from ..exact import dispatch
from ..formula.evaluation import Evaluator
from ..formula.expressions import Constant, Input, Node, apply, derivative, square
from .shapes import ETA

H, Y, W = map(Input, "hyw")


class Linearised(NamedTuple):
    """The curve at one (α, β), as the weighted straight-line problem for its correction."""

    rss: Fraction
    weights: Scaled  # w·(dy/dη)²
    pull: Scaled  # w·(dy/dη)·residual


class Totals(NamedTuple):
    """Sums over the rows, which add from batch to batch."""

    rss: Fraction
    w: Fraction
    wy: Fraction
    wyy: Fraction
    log_w: Fraction


class Problem:
    """`back` gives y from η. The data are h(x), y and the weights."""

    def __init__(self, back: Node, data: Sequence[Scaled], arithmetic: Arithmetic) -> None:
        self.back, self.known, self.arithmetic = back, dict(zip((H, Y, W), data)), arithmetic
        self.y = self.known[Y]

    @classmethod
    def joined(cls, batches: Sequence[Problem]) -> Problem:
        data = list(map(concatenated, zip(*(batch.known.values() for batch in batches))))
        return cls(batches[0].back, data, batches[0].arithmetic)

    @cached_property
    def size(self) -> Fraction:
        return _total(self._evaluator({})(apply("*", W, square(Y))))

    def fitted_and_residuals(self, alpha: Fraction, beta: Fraction) -> tuple[Scaled, Scaled]:
        evaluate, _, residual = self._along(alpha, beta)
        return evaluate(self.back), evaluate(residual)

    def totals(self, alpha: Fraction, beta: Fraction) -> Totals:
        evaluate, _, residual = self._along(alpha, beta)
        summed = (
            apply("*", W, square(residual)),
            W,
            apply("*", W, Y),
            apply("*", W, square(Y)),
            apply("log", W),
        )
        return Totals(*(_total(evaluate(node)) for node in summed))

    def _evaluator(self, more: dict[Node, Scaled]) -> Evaluator:
        return Evaluator(
            [*self.known.items(), *more.items()], len(self.known[H].ints), self.arithmetic
        )

    def _along(self, alpha: Fraction, beta: Fraction) -> tuple[Evaluator, Node, Node]:
        """An evaluator on this curve, and the expressions for dy/dη and for the residual."""
        eta = self._evaluator({})(apply("+", Constant(alpha), apply("*", Constant(beta), H)))
        return (
            self._evaluator({ETA: eta}),
            derivative(self.back, ETA),
            apply("+", Y, apply("-", self.back)),
        )

    def working_response(self, alpha: Fraction, beta: Fraction) -> Scaled:
        """The data as the straight line sees them."""
        evaluate, slope, residual = self._along(alpha, beta)
        return evaluate(apply("+", ETA, apply("/", residual, slope)))

    def at(self, alpha: Fraction, beta: Fraction) -> Linearised:
        evaluate, slope, residual = self._along(alpha, beta)
        return Linearised(
            _total(evaluate(apply("*", W, square(residual)))),
            evaluate(apply("*", W, square(slope))),
            evaluate(apply("*", W, slope, residual)),
        )

    def gradient(self, here: Linearised) -> list[Fraction]:
        (pull, d), (h, e) = here.pull, self.known[H]
        return [Fraction(sum(pull), d), Fraction(dot(pull, h), d * e)]

    def correction(self, here: Linearised) -> list[Fraction]:
        (w, d), (h, e) = here.weights, self.known[H]
        wh = list(map(mul, w, h))
        G = [[sum(w) * e * e, sum(wh) * e], [sum(wh) * e, dot(wh, h)]]
        c = scaled([g * d * e * e for g in self.gradient(here)])
        return dispatch.solve(G, [c.ints])[0].divided_by(c.denominator).fractions()


def _total(values: Scaled) -> Fraction:
    return Fraction(sum(values.ints), values.denominator)


def refine(problem: Problem, start: list[Fraction]) -> list[Fraction]:
    """The (α, β) of the least-squares curve, found from `start`."""
    arithmetic = problem.arithmetic
    eps = Fraction(1, 2**arithmetic.bits)
    point, here = start, problem.at(*start)
    for _ in range(200 + 5 * arithmetic.bits):
        step = problem.correction(here)
        gain = dot(step, problem.gradient(here))  # the fall in rss that the step promises
        if gain <= (4 * eps) ** 2 * problem.size:
            return point
        point, here = _line_search(problem, point, here, step, gain, eps)
    raise ConvergenceError("Gauss-Newton did not converge; the curve may not suit the data", point)


def _line_search(
    problem: Problem,
    point: list[Fraction],
    here: Linearised,
    step: list[Fraction],
    gain: Fraction,
    eps: Fraction,
) -> tuple[list[Fraction], Linearised]:
    """Go as much of the step as lowers rss, and does not pass far beyond the lowest point."""
    share, unit = Fraction(1), 2 ** (2 * problem.arithmetic.bits)
    for _ in range(60):
        moved = [_shortened(p + share * s, unit) for p, s in zip(point, step)]
        try:
            there = problem.at(*moved)
        except InputError:  # the curve overflows or has a pole there
            share /= 2
            continue
        blur = 64 * eps * (here.rss + eps * problem.size)  # rss cannot show a change below this
        overshot = dot(step, problem.gradient(there)) < -gain / 2
        if not overshot and (there.rss <= here.rss + blur or gain < eps * problem.size):
            return moved, there
        share /= 2
    raise ConvergenceError("Gauss-Newton found no way down; the curve may not suit the data", point)


def _shortened(value: Fraction, unit: int) -> Fraction:
    """The value to twice the working precision, so that fractions do not grow from step to step."""
    scale = unit * Fraction(2) ** (value.denominator.bit_length() - value.numerator.bit_length())
    return round(value * scale) / scale
