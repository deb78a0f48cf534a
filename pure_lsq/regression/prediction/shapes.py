"""The curves that a transform makes straight: g(y) = η = α + β·h(x)."""

from __future__ import annotations

from typing import NamedTuple

from ...formula.expressions import Node, apply, reciprocal
from ...tables.columns import quoted_name
from .link import ETA


class Shape(NamedTuple):
    equation: str
    formula: str
    inverse_link: Node  # y, from η

    def formula_in(self, x: str, y: str) -> str:
        """Of the straight line, for columns of these names."""
        return self.formula.format(x=quoted_name(x), y=quoted_name(y))

    @property
    def a_is_exponential(self) -> bool:
        """Whether the parameter a is exp(α). Otherwise it is α."""
        return self.inverse_link == _EXP


_EXP, _OVER = apply("exp", ETA), reciprocal(ETA)
CURVES = {
    "exp": Shape("{y} = {a}·exp({b}·{x})", "log({y}) ~ I({x})", _EXP),
    "power": Shape("{y} = {a}·{x}^{b}", "log({y}) ~ log({x})", _EXP),
    "log": Shape("{y} = {a} + {b}·log({x})", "{y} ~ log({x})", ETA),
    "reciprocal": Shape("{y} = {a} + {b}/{x}", "{y} ~ 1/{x}", ETA),
    "hyperbola": Shape("1/{y} = {a} + {b}/{x}", "1/{y} ~ 1/{x}", _OVER),
    "exp_reciprocal": Shape("{y} = {a}·exp({b}/{x})", "log({y}) ~ 1/{x}", _EXP),
    "s_curve": Shape("{y} = 1/({a} + {b}·exp(-{x}))", "1/{y} ~ exp(-{x})", _OVER),
}
