"""The link function, η = g(y), which joins what is fitted to what is measured."""

from __future__ import annotations

from fractions import Fraction
from typing import NamedTuple

from ...arithmetic import Arithmetic
from ...arithmetic.numbers import Exact
from ...arithmetic.scaled import scaled
from ...errors import InputError
from ...formula.evaluation import Evaluator
from ...formula.expressions import Input, Node, derivative, operator_of
from ..inference.uncertainty import Interval

ETA = Input("η")


class Link(NamedTuple):
    inverse: Node  # y, from η
    arithmetic: Arithmetic

    @property
    def has_pole(self) -> bool:
        """Whether y is infinite at η = 0."""
        return operator_of(self.inverse) == "/"

    def y(self, eta: Fraction) -> Fraction:
        return eta if self.inverse is ETA else self._at(self.inverse, eta)

    def slope(self, eta: Fraction) -> Exact:
        """dy/dη."""
        return 1 if self.inverse is ETA else self._at(derivative(self.inverse, ETA), eta)

    def interval(self, eta: Fraction, margin: Fraction | None) -> Interval:
        """The interval for y, from η ± margin. One that holds a pole has no ends."""
        if margin is None or (self.has_pole and margin >= abs(eta)):
            return Interval(None, None)
        try:
            ends = sorted([self.y(eta - margin), self.y(eta + margin)])
        except InputError:  # beyond any number
            return Interval(None, None)
        return Interval(*map(self.arithmetic.irrational.figure, ends))

    def _at(self, node: Node, eta: Fraction) -> Fraction:
        evaluate = Evaluator([(ETA, scaled([eta]))], 1, self.arithmetic, lambda *_: "the curve")
        return evaluate(node).fractions()[0]
