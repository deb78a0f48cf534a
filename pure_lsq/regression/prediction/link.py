"""The link function, η = g(y), which joins what is fitted to what is measured."""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction
from itertools import cycle
from typing import NamedTuple

from ...arithmetic import Arithmetic
from ...arithmetic.numbers import Exact
from ...arithmetic.scaled import Scaled, scaled
from ...errors import InputError
from ...formula.evaluation import Evaluator
from ...formula.expressions import Input, Node, derivative, operator_of
from ..inference.uncertainty import Interval

ETA = Input("η")


class Link(NamedTuple):
    inverse: Node  # y, from η
    arithmetic: Arithmetic

    @property
    def is_identity(self) -> bool:
        return self.inverse == ETA

    @property
    def has_pole(self) -> bool:
        """Whether y is infinite at η = 0."""
        return operator_of(self.inverse) == "/"

    def y(self, etas: Scaled) -> Scaled:
        return self._at(self.inverse, etas)

    def slopes(self, etas: Scaled) -> list[Fraction]:
        """dy/dη."""
        return self._at(derivative(self.inverse, ETA), etas).fractions()

    def carried_to_eta(self, variances: Sequence[Exact], etas: Scaled) -> Sequence[Exact]:
        """The variances of readings of y, one for each η or one for all, as those of η."""
        if self.is_identity:
            return variances
        return [v / slope**2 for v, slope in zip(cycle(variances), self.slopes(etas))]

    def interval(self, eta: Fraction, margin: Fraction) -> Interval:
        """The interval for y, from η ± margin. One that holds a pole has no ends."""
        if self.has_pole and margin >= abs(eta):
            return Interval(None, None)
        try:
            ends = sorted(self.y(scaled([eta - margin, eta + margin])).fractions())
        except InputError:  # beyond any number
            return Interval(None, None)
        return Interval(*map(self.arithmetic.irrational.figure, ends))

    def _at(self, node: Node, etas: Scaled) -> Scaled:
        return Evaluator([(ETA, etas)], len(etas.ints), self.arithmetic, lambda *_: "the curve")(
            node
        )
