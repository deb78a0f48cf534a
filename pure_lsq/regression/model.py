"""What the user asked to fit: a formula, with the choice of rows and their weights."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import NamedTuple

from ..arithmetic import Arithmetic
from ..errors import FormulaError, InputError
from ..formula.expressions import (
    Input,
    Node,
    apply,
    constant,
    derivative,
    difference,
    inputs,
    operands,
    reciprocal,
    square,
    subtrees,
)
from ..formula.syntax import in_days
from ..formula.terms import (
    CONSTANT,
    Expression,
    Formula,
    Part,
    Term,
    parse_condition,
    parse_expression,
    parse_formula,
)
from ..tables.columns import Wanted, folded, quoted_name


class Model(NamedTuple):
    """All that is needed to turn rows into sums."""

    formula: Formula
    weights: Expression | None = None  # the weights, or σ
    absolute: bool = False  # whether they are σ
    sigma_of_y: bool = False  # whether that σ is of the response before its transform
    refuse_missing: bool = False
    arithmetic: Arithmetic | None = None  # None leaves it to the data
    where: Expression | None = None

    @property
    def terms(self) -> list[Term]:
        """The constant, the formula's terms, and the response less any offset."""
        response = self.formula.response
        if offset := self.offset:
            response = Term((Part(response.label, difference(self.response, offset)),))
        return [CONSTANT, *self.formula.terms, response]

    @property
    def response(self) -> Node:
        return self.formula.response.parts[0].node

    @property
    def offset(self) -> Node | None:
        nodes = [part.node for part in self.formula.offsets]
        return apply("+", *nodes) if nodes else None

    @property
    def predictors(self) -> list[Input]:
        return inputs(*(term.node for term in self.formula.terms), self.offset)

    @property
    def axis(self) -> Node | None:
        """The lone predictor, in the units that the formula uses: days(t) stays in days."""
        leaves = self.predictors
        if len(leaves) != 1 or (leaf := leaves[0]).kind == "level":
            return None
        if leaf.kind != "seconds":
            return leaf
        parts = [*(term.node for term in self.formula.terms), *filter(None, [self.offset])]
        nodes = [node for part in parts for node in subtrees(part)]
        return in_days(leaf) if nodes.count(in_days(leaf)) == nodes.count(leaf) else leaf

    @property
    def outcomes(self) -> list[Input]:
        """The columns that only the response uses."""
        predictors = self.predictors
        return [leaf for leaf in inputs(self.response) if leaf not in predictors]

    @property
    def measured(self) -> Input | None:
        """The column that the response is a function of, if there is just one such."""
        return own[0] if len(own := self.outcomes) == 1 else None

    @property
    def jacobian(self) -> Node | None:
        """The derivative of a transformed response with respect to what was measured."""
        y = self.measured
        return derivative(self.response, y) if y and self.response != y else None

    @property
    def changes_scale(self) -> bool:
        """Whether an error in what was measured has another size in the response."""
        return any(constant(derivative(self.response, y)) not in (1, -1) for y in self.outcomes)

    @property
    def weight(self) -> Node | None:
        if self.weights is None or not self.absolute:
            return self.weights.node if self.weights else None
        sigma = self.weights.node
        if self.sigma_of_y and self.jacobian:
            sigma = apply("*", sigma, self.jacobian)
        return reciprocal(square(sigma))


class Request(NamedTuple):
    """A model as the user wrote it. Its text can be read only once the columns are known."""

    formula: str
    weights: str | None = None
    absolute: bool = False
    sigma_of_y: bool = False
    refuse_missing: bool = False
    arithmetic: Arithmetic | None = None
    where: str | None = None

    def wanted(self) -> Wanted:
        formula = parse_formula(self.formula)
        names = [
            *formula.positions,
            *(parse_condition(self.where).positions if self.where is not None else ()),
        ]
        if self.weights is not None:
            names.append(self.weights)
            with suppress(FormulaError):  # a column's name need not be an expression
                names += parse_expression(self.weights).positions
        return Wanted(names, everything=formula.has_dot)

    def model(self, columns: Sequence[str]) -> Model:
        weights = None if self.weights is None else _weights(self.weights, columns)
        where = None if self.where is None else parse_condition(self.where, columns)
        is_column = weights and isinstance(weights.node, Input)
        reserved: Iterable[str] = weights.positions if weights and is_column else ()
        formula = parse_formula(self.formula, columns, reserved)
        model = Model(
            formula,
            weights,
            self.absolute,
            self.sigma_of_y,
            self.refuse_missing,
            self.arithmetic,
            where,
        )
        if weights and self.absolute and not self.sigma_of_y:
            require_scale(weights, model)
        return model


def _weights(text: str, columns: Sequence[str]) -> Expression:
    is_name = folded(text) in map(folded, columns)
    return parse_expression(quoted_name(text) if is_name else text, columns)


def require_scale(sigma: Expression, model: Model) -> None:
    """A bare σ could be that of y or of log y."""
    if operands(sigma.node) or sigma.text.lstrip().startswith("I(") or not model.changes_scale:
        return
    s = "s" if "sigma=" in sigma.positions else sigma.text
    label, y = model.formula.response.label, quoted_name(model.outcomes[0].name)
    is_log = model.response == apply("log", model.outcomes[0])
    carried = f'"{s}/{y}"' if is_log else f"{s} times the size of the slope of {label} in {y}"
    raise InputError(
        f"the response is transformed, so say which scale σ is on: give sigma={carried} if it is "
        f'the σ of {y}, or sigma="I({s})" if it is that of {label}'
        + ("" if s == sigma.text else ", where s is a column or a number")
    )
