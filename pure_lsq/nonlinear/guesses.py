"""Random starting values that suit a formula and its data, in whatever units.

A parameter matters only within a range, and its place in the formula shows which. Terms of a sum
matter when they are of like size, so in x - c or 1 + k·x we match them at a random row. A function
such as exp or sin bends when its argument changes by about 1, so we make that happen between two
random rows. Every parameter begins near 1, and is rescaled to meet the first such demand on it.
"""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from random import Random

from ..arithmetic import Vector
from ..formula.expressions import COMPARISONS
from .graph import Graph, GraphStep
from .periodogram import strongest_waves

_LOGARITHMS = {"log": 1.0, "log2": math.log(2), "log10": math.log(10)}  # and the log of each base


def near_one(rng: Random, factor: float) -> float:
    """Within this factor of 1, evenly in the logarithm. Most parameters are positive."""
    return float(factor ** rng.uniform(-1, 1)) * (1 if rng.random() < 0.8 else -1)


def two_rows(rng: Random, count: int) -> list[int]:
    """Of sorted rows. They are as likely to be neighbours as far apart, so all scales turn up."""
    gap = min(int(count ** rng.random()), count - 1)
    first = rng.randrange(count - gap)
    return rng.sample([first, first + gap], 2)


class Guesser:
    """`model` is a step of the graph, whose `inputs` take two rows of their columns at a time."""

    def __init__(
        self,
        graph: Graph,
        model: GraphStep,
        parameters: Sequence[GraphStep],
        inputs: Mapping[GraphStep, Vector],
        y: Vector,
    ) -> None:
        self.graph, self.model, self.parameters = graph, model, parameters
        self.inputs, self.y, self._x = inputs, y, next(iter(inputs.values()))

    @cached_property
    def _waves(self) -> list[tuple[float, float]]:
        return strongest_waves(self._x, self.y, 6)

    def __call__(self, rng: Random, kept: Mapping[int, float]) -> Vector:
        """Values for the parameters, but for those that are `kept`, by position."""
        self.rng = rng
        self.open = {p for j, p in enumerate(self.parameters) if j not in kept}
        for j, parameter in enumerate(self.parameters):
            parameter.set(kept[j] if j in kept else near_one(rng, 4))
        self._shape(self.model)
        row, _ = self._move()
        self._aim(self.model, self.y[row])
        return [parameter.value for parameter in self.parameters]

    def _move(self) -> list[int]:
        rows = two_rows(self.rng, len(self.y))
        for step, column in self.inputs.items():
            step.set([column[i] for i in rows])
        return rows

    def _at_rows(self, step: GraphStep) -> list[float]:
        value = self.graph.value(step)
        return value if isinstance(value, list) else [value, value]

    def _shape(self, step: GraphStep) -> None:
        """Meet the demands within this step, innermost first."""
        if not step.is_column or not step.operands:
            return
        for operand in step.operands:
            self._shape(operand)
        argument = step.operands[-1]
        if step.name == "+":
            self._balance(step.operands)
        elif step.name in COMPARISONS:  # x > c holds in some rows and not in others
            self._move()
            column, threshold = sorted(step.operands, key=lambda u: not u.is_column)
            self._aim(threshold, sum(self._at_rows(column)) / 2)
            self._close(step)
        elif step.name in _LOGARITHMS:
            self._move()
            self._aim(argument, 1.0)
            self._close(argument)
        elif step.name not in ("*", "/", "abs", "sqrt") and argument.is_column:
            self._bend(step)
        elif step.name == "pow" and step.operands[0].name == "*":  # as in (σ/r)¹², a ratio near 1
            self._move()
            self._aim(step.operands[0], math.copysign(1, self._at_rows(step.operands[0])[0]))

    def _balance(self, terms: Sequence[GraphStep]) -> None:
        """Match each term to the anchor: one that cannot be rescaled, if there is such."""
        fixed = [term for term in terms if not self._can_rescale(term)]
        anchor = (fixed or terms)[-1]
        for term in terms:
            if term is anchor or term in fixed:
                continue
            self._move()
            here, there = self._at_rows(anchor)
            if anchor.is_column and not term.is_column and self.rng.random() < 0.7:
                self._aim(term, -here + (here - there) * near_one(self.rng, 10) / 2)  # an origin
            else:
                self._aim(term, here * near_one(self.rng, 30))
            if fixed:
                self._close(term)

    def _bend(self, function: GraphStep) -> None:
        i, k = self._move()
        argument, change = function.operands[-1], near_one(self.rng, 5) / 2
        if function.name in ("sin", "cos") and self._waves and self.rng.random() < 0.5:
            frequency, _ = self.rng.choice(self._waves)
            change = math.tau * frequency * abs(self._x[i] - self._x[k])
        here, there = self._at_rows(argument)
        if self.rng.random() < 0.1:  # far from the origin, exp may overflow before it bends
            there = 0.0
        with suppress(ArithmeticError):
            ratio = change / abs(here - there)
            if self._can_rescale(argument):
                self._rescale(argument, ratio)
            elif function.name == "pow":  # bˣ is exp(x·log b)
                self._aim(function.operands[0], math.exp(ratio))
        self._close(function)

    def _aim(self, step: GraphStep, target: float) -> None:
        """Give the step this value at the first of the two rows, if that can be done."""
        with suppress(ArithmeticError, ValueError):
            if self._can_rescale(step):
                self._rescale(step, target / self._at_rows(step)[0])

    def _can_rescale(self, step: GraphStep) -> bool:
        if not step.operands:
            return step in self.open
        if step.name == "+":
            return all(map(self._can_rescale, step.operands))
        if step.name in ("*", "/", "abs", "sqrt", "exp", *_LOGARITHMS):
            return any(map(self._can_rescale, step.operands))
        return step.name == "pow" and self._can_rescale(self._lever(step))

    def _lever(self, power: GraphStep) -> GraphStep:
        """The base, unless that is a plain number, as in 10^p."""
        base, exponent = power.operands
        return base if base.is_column or base.operands or base in self.parameters else exponent

    def _rescale(self, step: GraphStep, ratio: float) -> None:
        """Multiply the step's value by the ratio, through its open parameters."""
        if not 0 < abs(ratio) < math.inf:
            return
        if not step.operands:
            step.set(step.value * ratio)
        elif step.name == "+":
            for term in step.operands:
                self._rescale(term, ratio)
        elif step.name in ("*", "abs"):
            self._rescale(next(filter(self._can_rescale, step.operands)), ratio)
        else:
            self._aim(*self._inverted(step, ratio))

    def _inverted(self, step: GraphStep, ratio: float) -> tuple[GraphStep, float]:
        """The operand to change, and the value that it needs."""
        u, v = step.operands[0], step.operands[-1]
        target = self._at_rows(step)[0] * ratio
        if step.name in _LOGARITHMS:
            return u, math.exp(target * _LOGARITHMS[step.name])
        if step.name == "pow" and self._lever(step) is u:
            return u, self._at_rows(u)[0] * abs(ratio) ** (1 / self._at_rows(v)[0])
        if step.name in ("pow", "exp"):
            return v, math.log(abs(target), math.e if u is v else u.value)
        return v, 1 / target if step.name == "/" else target * target

    def _close(self, step: GraphStep) -> None:
        self.open.discard(step)
        for operand in step.operands:
            self._close(operand)
