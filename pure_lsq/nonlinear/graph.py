"""Expressions as a graph of steps, for evaluating them again and again.

A model and its derivatives share most of their parts. Here each part is one step, which keeps its
value until a variable under it changes. A value is a single number or a whole column, and a column
takes one pass of `map`. A product multiplies its single numbers first, so -t/τ takes one pass.

Nothing raises. As in IEEE arithmetic, an overflow is infinite and an undefined value is NaN, so
1/(1 + exp(1000)) is 0.
"""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Iterator, Mapping
from decimal import Decimal
from functools import partial, reduce
from itertools import repeat
from typing import Any

from ..arithmetic import FLOAT, Arithmetic
from ..formula.expressions import (
    ONE,
    ZERO,
    Constant,
    Node,
    Power,
    operands,
    operator_of,
)
from .decimal_functions import DECIMAL_FUNCTIONS, without_traps

Value = Any  # a number, or a list with one for each row

_OPERATORS: dict[str, Callable[..., Any]] = {
    "+": operator.add,
    "*": operator.mul,
    "/": operator.truediv,
    "abs": abs,
}
_CONDITIONS: dict[str, Callable[..., Any]] = {
    **{"==": operator.eq, "!=": operator.ne, "<": operator.lt, "<=": operator.le},
    **{">": operator.gt, ">=": operator.ge},
    "and": lambda *values: all(values),
    "or": lambda *values: any(values),
    "not": operator.not_,
}


def _as_number(kind: type, condition: Callable[..., bool], *values: Value) -> Value:
    return kind(condition(*values))


def _table(kind: type, functions: dict[str, Callable[..., Any]]) -> dict[str, Callable[..., Any]]:
    conditions = {name: partial(_as_number, kind, test) for name, test in _CONDITIONS.items()}
    return {**_OPERATORS, **conditions, **functions}


_IN_DECIMALS = _table(Decimal, DECIMAL_FUNCTIONS)
_IN_FLOATS = _table(float, {name: getattr(math, name) for name in DECIMAL_FUNCTIONS})


class GraphStep:
    """An operator and its operands. A variable or a constant has neither, only a value."""

    def __init__(self, name: str = "", *operands: GraphStep, value: Value = None) -> None:
        self.name, self.operands, self.value = name, operands, value
        self.is_column: bool = isinstance(value, list) or any(u.is_column for u in operands)
        self.users: list[GraphStep] = []
        for operand in operands:
            operand.users.append(self)

    def set(self, value: Value) -> None:
        if value is not self.value:
            self.value = value
            for user in self.users:
                user.set(None)


class Graph:
    def __init__(self, variables: Mapping[Node, GraphStep], field: Arithmetic) -> None:
        self.field = field
        self._variables, self._steps = variables, dict(variables)
        self._shared: dict[tuple[Any, ...], GraphStep] = {}

    def step(self, node: Node) -> GraphStep:
        if node not in self._steps:
            self._steps[node] = self._translated(node)
        return self._steps[node]

    def _translated(self, node: Node) -> GraphStep:
        if isinstance(node, Constant):
            return GraphStep(value=self.field.nearest(node.value))
        if isinstance(node, Power):
            base, exponent = self.step(node.base), self.step(Constant(node.exponent))
            return base if node.exponent == 1 else self._once("pow", base, exponent)
        name = operator_of(node)
        if name in ("*", "/", "-"):
            return self._combined("*", list(self._factors(node)), self.step(ONE))
        steps = list(map(self.step, operands(node)))
        return (
            self._combined("+", steps, self.step(ZERO)) if name == "+" else self._once(name, *steps)
        )

    def _factors(self, node: Node, inverted: bool = False) -> Iterator[GraphStep]:
        name = operator_of(node)
        if name not in ("*", "/", "-") or node in self._variables:
            yield self._once("/", self.step(ONE), self.step(node)) if inverted else self.step(node)
            return
        if name == "-":
            yield self.step(Constant(-1))
        for k, operand in enumerate(operands(node)):
            yield from self._factors(operand, inverted != (name == "/" and k == 1))

    def _combined(self, name: str, steps: list[GraphStep], neutral: GraphStep) -> GraphStep:
        needed = sorted((u for u in steps if u is not neutral), key=lambda u: u.is_column)
        return self._once(name, *needed) if len(needed) > 1 else [*needed, neutral][0]

    def _once(self, name: str, *operands: GraphStep) -> GraphStep:
        if (name, *operands) not in self._shared:
            self._shared[(name, *operands)] = GraphStep(name, *operands)
        return self._shared[(name, *operands)]

    def value(self, step: GraphStep) -> Value:
        if step.value is None:
            values = list(map(self.value, step.operands))
            is_chain = step.name in ("+", "*")
            step.value = (
                reduce(partial(self._link, step.name), values)
                if is_chain
                else self._apply(step.name, *values)
            )
        return step.value

    def _link(self, name: str, u: Value, v: Value) -> Value:
        """u + v or u·v. A linear parameter is often 0, which saves the pass."""
        if u == 0:
            return v if name == "+" else u
        return self._apply(name, u, v)

    def _apply(self, name: str, *values: Value) -> Value:
        if self.field is not FLOAT:
            return _mapped(_IN_DECIMALS[name], values)
        try:
            return _mapped(_IN_FLOATS[name], values)
        except (ArithmeticError, ValueError):
            with without_traps(17):
                return _mapped(partial(_without_raising, name), values)


def _mapped(function: Callable[..., Any], values: tuple[Value, ...]) -> Value:
    if list not in map(type, values):
        return function(*values)
    return list(map(function, *[u if type(u) is list else repeat(u) for u in values]))


def _without_raising(name: str, *arguments: float) -> float:
    """Python's floats raise where IEEE arithmetic has an answer, which its decimals give."""
    try:
        return float(_IN_FLOATS[name](*arguments))
    except (ArithmeticError, ValueError):
        return float(_IN_DECIMALS[name](*map(Decimal, arguments)))
