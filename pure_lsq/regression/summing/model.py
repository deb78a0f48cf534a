"""What the user asked to fit: a formula, with the choice of rows and their weights."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from ...arithmetic import Arithmetic
from ...errors import FormulaError, InputError, choose, quote, whole_number
from ...formula.expressions import (
    ZERO,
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
)
from ...formula.syntax import in_units_of
from ...formula.terms import (
    INTERCEPT,
    Expression,
    Formula,
    Multiplicand,
    Term,
    parse_condition,
    parse_expression,
    parse_formula,
)
from ...tables.columns import Wanted, folded, quoted_name


class Errors(NamedTuple):
    """Which robust errors are wanted. With none of these, the usual ones are."""

    robust: str | None = None
    cluster: str | None = None  # a column's name
    lags: int | None = None

    @property
    def are_robust(self) -> bool:
        return self != Errors()

    def checked(self, absolute: bool) -> Errors:
        robust, cluster, lags = self
        choose("robust", robust, (None, "HC0", "HC1", "HC2", "HC3"))
        if not isinstance(cluster, (str, type(None))):
            raise InputError(f"cluster= takes the name of one column, not {quote(cluster)}")
        if self.count(None) < 2:
            raise InputError("give only one of robust=, cluster= and lags=")
        if self.are_robust and absolute:
            raise InputError(
                "sigma= states each row's variance, and robust errors estimate it; to have both, "
                'write weights="1/s^2"'
            )
        return self if lags is None else Errors(lags=whole_number("lags", lags, 0))


class Model(NamedTuple):
    """All that is needed to turn rows into sums."""

    formula: Formula
    weights: Expression | None = None  # the weights, or σ
    absolute: bool = False  # whether they are σ
    sigma_of_y: bool = False  # whether that σ is of the response before its transform
    refuse_missing: bool = False
    arithmetic: Arithmetic | None = None  # None leaves it to the data
    where: Expression | None = None
    errors: Errors = Errors()
    constraints: tuple[str, ...] = ()  # these can be read only once the levels are known
    columns: Sequence[str] = ()  # of the data, which gave the text its meaning

    @property
    def terms(self) -> list[Term]:
        """The constant, the formula's terms, and the response less any offset."""
        response = self.formula.response
        if offset := self.offset:
            response = Term((Multiplicand(response.label, difference(self.response, offset)),))
        return [INTERCEPT, *self.formula.terms, response]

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
    def predictor_names(self) -> list[str]:
        return list(dict.fromkeys(leaf.name for leaf in self.predictors))

    @property
    def axis(self) -> Node | None:
        """The lone predictor, in the units that the formula uses: days(t) stays in days."""
        leaves = self.predictors
        if len(leaves) != 1 or (leaf := leaves[0]).kind == "level":
            return None
        return in_units_of(leaf, *(term.node for term in self.formula.terms), self.offset or ZERO)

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
    errors: Errors = Errors()

    def wanted(self) -> Wanted:
        formula = parse_formula(self.formula)
        names = [
            *formula.positions,
            *(parse_condition(self.where).positions if self.where is not None else ()),
            *filter(None, [self.errors.cluster]),
            *names_in_weights(self.weights),
        ]
        return Wanted(names, everything=formula.has_dot)

    def model(self, columns: Sequence[str]) -> Model:
        weights = parse_weights(self.weights, columns)
        where = None if self.where is None else parse_condition(self.where, columns)
        is_column = weights and isinstance(weights.node, Input)
        reserved: Iterable[str] = weights.positions if weights and is_column else ()
        formula = parse_formula(
            self.formula, columns, [*reserved, *filter(None, [self.errors.cluster])]
        )
        model = Model(
            formula,
            weights,
            self.absolute,
            self.sigma_of_y,
            self.refuse_missing,
            self.arithmetic,
            where,
            self.errors,
            columns=tuple(columns),
        )
        if weights and self.absolute and not self.sigma_of_y:
            require_scale(weights, model)
        return model


def names_in_weights(text: str | None) -> Iterator[str]:
    """The columns that the text may stand for."""
    if text is not None:
        yield text
        with suppress(FormulaError):  # a column's name need not be an expression
            yield from parse_expression(text).positions


def parse_weights(text: str | None, columns: Sequence[str]) -> Expression | None:
    if text is None:
        return None
    is_name = folded(text) in map(folded, columns)
    return parse_expression(quoted_name(text) if is_name else text, columns)


def require_scale(sigma: Expression, model: Model) -> None:
    """A bare σ could be that of y or of log y."""
    is_computed = operands(sigma.node) and inputs(sigma.node)
    if is_computed or sigma.text.lstrip().startswith("I(") or not model.changes_scale:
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


def listed(equations: Any) -> tuple[Any, ...]:
    """One equation, several or None, as a tuple."""
    if isinstance(equations, (list, tuple)):
        return tuple(equations)
    return () if equations is None else (equations,)
