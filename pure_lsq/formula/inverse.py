"""Undoing a transform: from log(y + 1) = η to y = exp(η) - 1, one operation at a time."""

from __future__ import annotations

from collections.abc import Callable

from .expressions import (
    ONE,
    ZERO,
    Constant,
    Input,
    Node,
    apply,
    difference,
    inputs,
    operands,
    operator_of,
    reciprocal,
    square,
)

_UNDO: dict[str, Callable[[Node], Node]] = {
    "-": lambda eta: apply("-", eta),
    "log": lambda eta: apply("exp", eta),
    "log2": lambda eta: apply("pow", Constant(2), eta),
    "log10": lambda eta: apply("pow", Constant(10), eta),
    "log1p": lambda eta: difference(apply("exp", eta), ONE),
    "exp": lambda eta: apply("log", eta),
    "sqrt": lambda eta: square(_not_negative(eta)),
}


def _not_negative(eta: Node) -> Node:
    """The same value, but undefined below 0, where no root lies."""
    return apply("/", eta, apply(">=", eta, ZERO))


def inverse(node: Node, eta: Node) -> Node | None:
    """The input at which the node equals `eta`, if it appears once and each step can be undone."""
    if isinstance(node, Input):
        return eta
    name, parts = operator_of(node), operands(node)
    moving = [k for k, part in enumerate(parts) if inputs(part)]
    if len(moving) != 1:
        return None
    (k,) = moving
    rest = (*parts[:k], *parts[k + 1 :])
    if name in _UNDO:
        return inverse(parts[k], _UNDO[name](eta))
    if name == "+":
        return inverse(parts[k], difference(eta, apply("+", *rest)))
    if name == "*":
        return inverse(parts[k], apply("/", eta, apply("*", *rest)))
    if name == "/":
        return inverse(parts[k], apply("*", *rest, reciprocal(eta) if k else eta))
    if name == "pow" and not k:
        return inverse(parts[k], apply("pow", _not_negative(eta), reciprocal(*rest)))
    return None
