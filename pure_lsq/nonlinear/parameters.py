"""Which names of a formula are parameters, and the user's starts and bounds for them."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

from .. import limits
from ..arithmetic import FLOAT
from ..arithmetic.numbers import Exact, convert_each, rational
from ..errors import InputError, quote
from ..formula.expressions import Input, Node, inputs, operands, operator_of, subtrees
from ..formula.syntax import ExpressionParser, in_units_of, nearest, pointing
from ..formula.terms import Multiplicand
from ..matrix.entries import is_sequence
from ..tables.columns import folded
from .problems import Bounds


class ModelEquation(NamedTuple):
    """response ~ expression, in which parameters and columns are both still inputs."""

    text: str
    response: Multiplicand
    expression: Node
    positions: dict[str, int]  # of each name in the text


def parse_equation(text: str, columns: Sequence[str] = ()) -> ModelEquation:
    if not isinstance(text, str):
        raise InputError(f"a formula is text such as 'y ~ a*exp(-x/tau)', not {quote(text)}")
    parser = ExpressionParser(text, columns)
    start, response = parser.next, Multiplicand(*parser.labelled(parser.sum))
    parser.expect("~")
    if not parser.positions:
        parser.fail("the response must use a column", start)
    return ModelEquation(text, response, parser.whole(parser.sum), parser.positions)


def parameters_of(
    equation: ModelEquation, columns: Sequence[str], started: Collection[str]
) -> list[str]:
    """The names that are no column, in the order of their first use."""
    leaves = inputs(equation.expression)
    # A name that is read as a time or compared with a label can only mean a column.
    names = list({leaf.name for leaf in leaves} - {u.name for u in leaves if u.kind != "column"})
    names = sorted(
        (name for name in names if name not in columns), key=equation.positions.__getitem__
    )
    for name in (name for name in names if name not in started):
        if meant := next((c for c in columns if _is_typo(name, c, equation)), None):
            message = (
                f"the data have no column {quote(name)}; did you mean {meant}? If it is a "
                "parameter, give it a value in start="
            )
            raise pointing(equation.text, equation.positions[name], message)
    if "e" in names and "e" not in started and _has_power_of_e(equation.expression):
        message = "for a power of Euler's e, write exp(...). If e is a parameter, give it in start="
        raise pointing(equation.text, equation.positions["e"], message)
    if all(leaf.name in names for leaf in leaves):
        raise InputError(f"the model uses no column of the data, which has {quote(list(columns))}")
    if not names:
        raise InputError("the formula has no parameter: every name in it is a column")
    limits.PARAMETERS.check(len(names))
    return names


def _has_power_of_e(expression: Node) -> bool:
    powers = (node for node in subtrees(expression) if operator_of(node) == "pow")
    return any(operands(node)[0] == Input("e") for node in powers)


def predictors_of(equation: ModelEquation, columns: Collection[str]) -> list[Node]:
    leaves = [leaf for leaf in inputs(equation.expression) if leaf.name in columns]
    return [in_units_of(leaf, equation.expression) for leaf in leaves]


def symbols(parameters: list[str], columns: Collection[str]) -> list[str]:
    """The parameters as the formula spells them. A named model's may clash with a column."""
    return [f"{name}_" if name in columns else name for name in parameters]


def _is_typo(name: str, column: str, equation: ModelEquation) -> bool:
    """Beside t, T is a period, and beside time, time0 is an origin. But tiem is a slip."""
    own, other = folded(name), folded(column)
    if own == other:
        return len(own) > 1 or column not in equation.positions
    is_subscripted = own.rstrip("0123456789") == other or own.startswith(f"{other}_")
    if is_subscripted or min(len(own), len(other)) < 3 or own[0] != other[0]:
        return False
    from difflib import SequenceMatcher

    return SequenceMatcher(None, own, other).ratio() >= 0.75


def starts_and_bounds(names: list[str], start: Any, bounds: Any) -> tuple[dict[int, float], Bounds]:
    """Both by position."""
    if bounds is not None and not hasattr(bounds, "keys"):  # scipy's (lows, highs) would misread
        raise InputError(f"bounds must be a dict by name, such as {{{names[0]!r}: (0, None)}}")
    pairs = _by_position(names, "bounds", bounds)
    ends = [_pair(name, pairs.get(j, (None, None))) for j, name in enumerate(names)]
    values = {}
    for j, given in _by_position(names, "start", start).items():
        (value,) = convert_each(rational, [given], lambda _: f"the start of {names[j]}")  # noqa: B023
        low, high = ends[j]
        if (low is not None and value < low) or (high is not None and value > high):
            raise InputError(f"the start of {names[j]}, {quote(given)}, is outside its bounds")
        values[j] = FLOAT.number(value)
    return values, ends


def _by_position(names: list[str], option: str, given: Any) -> dict[int, Any]:
    if given is None:
        return {}
    if not hasattr(given, "keys"):
        if not is_sequence(given) or len(given) != len(names):
            raise InputError(
                f"{option} must be a dict by name, or list one for each of {', '.join(names)}"
            )
        return dict(enumerate(given))
    given = dict(given)
    for name in given:
        if name not in names:
            hint = nearest(str(name), names) or "."
            raise InputError(
                f"{option} has {quote(name)}, which is no parameter{hint} "
                f"They are: {', '.join(names)}"
            )
    return {names.index(name): value for name, value in given.items()}


def _pair(name: str, given: Any) -> tuple[Exact | None, Exact | None]:
    if not is_sequence(given) or len(given) != 2:
        raise InputError(f"the bounds of {name} must be a pair (low, high), not {quote(given)}")
    low, high = (
        None
        if end is None or str(end).lstrip("+") == infinite or end == float(infinite)
        else convert_each(rational, [end], lambda _: f"a bound of {name}")[0]
        for end, infinite in zip(given, ("-inf", "inf"))
    )
    if low is not None and high is not None and low > high:
        raise InputError(f"the lower bound of {name} is above its upper bound: {quote(given)}")
    return low, high
