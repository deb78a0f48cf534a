"""What the solver asks of a model, and a formula as a model."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from typing import Protocol

from ..arithmetic import FLOAT, Arithmetic, Number, Rows, Vector
from ..arithmetic.vectors import pick
from ..formula.expressions import Input, Node, derivative, operands, operator_of
from ..solvers.nonlinear.search import Guess
from .graph import Graph, GraphStep
from .guesses import Guesser


class ModelOnRows(Protocol):
    """A model on some rows. `x` holds a column for each predictor, and p the parameters."""

    x: Rows
    accuracy: Number  # the relative error of a derivative

    def values(self, p: Vector) -> Vector: ...

    def derivative(self, p: Vector, j: int) -> Vector:
        """∂f/∂pⱼ"""

    def slopes(self, p: Vector) -> Vector:
        """∂f/∂x, for a lone predictor."""


class NonlinearModel(Protocol):
    names: list[str]  # of the parameters

    @property
    def linear(self) -> list[int]:
        """The positions of those that can be projected out."""

    def on(self, x: Rows, field: Arithmetic) -> ModelOnRows: ...

    def guesser(self, x: Rows, y: Vector) -> Guess:
        """For rows in order of x."""


class FormulaModel:
    """An expression, with exact derivatives. `parameters` and `predictors` are its leaves."""

    def __init__(
        self, expression: Node, names: list[str], parameters: list[Input], predictors: list[Node]
    ) -> None:
        self.expression, self.parameters, self.predictors = expression, parameters, predictors
        self.names = names

    @cached_property
    def linear(self) -> list[int]:
        found: list[int] = []
        for j, leaf in enumerate(self.parameters):
            if _degree(self.expression, [leaf, *pick(self.parameters, found)]) == 1:
                found.append(j)
        return found

    @cached_property
    def derivatives(self) -> list[Node]:
        return [derivative(self.expression, leaf) for leaf in self.parameters]

    def on(self, x: Rows, field: Arithmetic) -> _FormulaOnRows:
        return _FormulaOnRows(self, x, field)

    def guesser(self, x: Rows, y: Vector) -> Guess:
        on = self.on(x, FLOAT)
        return Guesser(on.graph, on.model, on.parameters, dict(zip(on.inputs, x)), y)


def _degree(node: Node, variables: Sequence[Node]) -> int:
    """Of the expression as a polynomial in these variables, or at least 2 if it is none."""
    degrees, name = [_degree(u, variables) for u in operands(node)], operator_of(node)
    if not any(degrees):
        return int(node in variables)
    if name in ("+", "-") or (name == "/" and not degrees[1]):
        return max(degrees)
    return sum(degrees) if name == "*" else 2


class _FormulaOnRows:
    def __init__(self, source: FormulaModel, x: Rows, field: Arithmetic) -> None:
        self.x, self.accuracy, self._source = x, field.eps, source
        self.parameters = [GraphStep() for _ in source.parameters]
        self.inputs = [GraphStep(value=column) for column in x]
        leaves = [*source.parameters, *source.predictors]
        self.graph = Graph(dict(zip(leaves, self.parameters + self.inputs)), field)
        self.model = self.graph.step(source.expression)

    @cached_property
    def _derivatives(self) -> list[GraphStep]:
        return list(map(self.graph.step, self._source.derivatives))

    @cached_property
    def _slope(self) -> GraphStep:
        return self.graph.step(derivative(self._source.expression, self._source.predictors[0]))

    def values(self, p: Vector) -> Vector:
        return self._column(self.model, p)

    def derivative(self, p: Vector, j: int) -> Vector:
        column = self._column(self._derivatives[j], p)
        return column if j in self._source.linear else self._with_limits(column)

    def slopes(self, p: Vector) -> Vector:
        return self._with_limits(self._column(self._slope, p))

    def _column(self, step: GraphStep, p: Vector) -> Vector:
        for variable, value in zip(self.parameters + self.inputs, [*p, *self.x]):
            variable.set(value)
        value = self.graph.value(step)
        return value if isinstance(value, list) else [value] * len(self.x[0])

    def _with_limits(self, column: Vector) -> Vector:
        """A derivative is 0·∞ where the curve has levelled off, as xᵇ has at 0. Its limit is 0."""
        total = sum(column)
        return (
            column if total == total else [v if v == v else self.graph.field.zero for v in column]
        )
