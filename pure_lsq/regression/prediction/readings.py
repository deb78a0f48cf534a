"""New readings for a calibration: their scale, their precision, and whether they are replicates."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import Any

from ...arithmetic import Arithmetic
from ...arithmetic.numbers import Exact, convert_each, rational
from ...arithmetic.scaled import scaled
from ...errors import InputError, quote
from ...formula.evaluation import Evaluator
from ...formula.expressions import Node, inputs
from ...formula.terms import parse_expression
from ...matrix.entries import is_sequence
from ...report.numbers import show
from ...tables.columns import folded
from ..summing.model import Model, require_scale
from .predictor import Precision

_MOST_SCATTER = 7  # in units of σ, which a few standards may underestimate several times over


def value_at(node: Node, known: Mapping[Node, Exact], arithmetic: Arithmetic) -> Fraction:
    columns = [(leaf, scaled([value])) for leaf, value in known.items()]
    return Evaluator(columns, 1, arithmetic, lambda *_: "the reading")(node).fractions()[0]


class Readings:
    """Values of what was measured. Where that is not the response's scale, they must be named.

    `beside` has other columns of their table, for an expression of their weight or σ to use.
    """

    def __init__(
        self,
        model: Model,
        arithmetic: Arithmetic,
        bare: Any,
        named: Mapping[str, Any],
        beside: Mapping[Node, Exact],
    ) -> None:
        y, self._model, self._arithmetic = model.measured, model, arithmetic
        if not y or inputs(model.response) != [y]:
            raise InputError(
                "invert needs a reading, of a response that is a function of one column"
            )
        self._has_two_scales = model.response != y and not model.sigma_of_y
        call = f"invert({y.name}=...)" if y.name.isidentifier() else "invert(y=...)"
        if bare is not None and self._has_two_scales:
            raise InputError(
                f"the response is {model.formula.response.label}, so a bare number could be on "
                f"either scale; give the reading of {y.name} by name, as in {call}"
            )
        given = [*named.values(), *[bare] * (bare is not None)]
        if len(given) != 1 or not {"y", folded(y.name)}.issuperset(map(folded, named)):
            raise InputError(f"invert takes one reading or one list of them, as in {call}")
        listed = given[0] if is_sequence(given[0]) else given
        values = convert_each(rational, listed, lambda _: "the reading")
        if not values:
            raise InputError("invert needs a reading, but the list is empty")
        self._known: dict[Node, Exact] = {**beside, y: _mean(values)}
        self.responses = [value_at(model.response, {y: value}, arithmetic) for value in values]
        self.mean_response = _mean(self.responses)

    def precision(self, given: Precision, x: Fraction) -> Precision:
        """The weight and σ of one reading. An expression, such as the fit's own, is worked out."""
        model, (weights, sigma) = self._model, given
        known = {**self._known, axis: x} if (axis := model.axis) else self._known
        if weights is None and sigma is None and model.weights:
            if not all(leaf in known for leaf in inputs(model.weights.node)):
                return given
            value = value_at(model.weights.node, known, self._arithmetic)
            return Precision(sigma=value) if model.absolute else Precision(weights=value)
        if sigma is not None and self._has_two_scales:
            require_scale(parse_expression(str(sigma)), model)
        return Precision(self._worked_out(weights, known), self._worked_out(sigma, known))

    def _worked_out(self, given: Any, known: Mapping[Node, Exact]) -> Any:
        if not isinstance(given, str):
            return given
        node = parse_expression(given).node
        for leaf in (leaf for leaf in inputs(node) if leaf not in known):
            raise InputError(f"{quote(given)} needs {quote(leaf.name)}, which a reading lacks")
        return value_at(node, known, self._arithmetic)

    def require_replicates(self, variance: Fraction) -> None:
        """`variance` is that of one response, as the fit expects it."""
        squares = sum((value - self.mean_response) ** 2 for value in self.responses)
        if variance and squares > _MOST_SCATTER**2 * variance * (len(self.responses) - 1):
            ratio = self._arithmetic.root(squares / variance, len(self.responses) - 1)
            raise InputError(
                f"these readings scatter by {show(ratio, 3)} times a reading's σ, so they are not "
                "replicates of one sample; invert each on its own"
            )


def _mean(values: Sequence[Exact]) -> Fraction:
    return Fraction(sum(values), len(values))
