"""What an expression is made of, and its derivative.

An expression is a tree: x^2 + 1 is Operation("+", (Power(Input("x"), 2), Constant(1))). Trees are
immutable, and equal if they are built alike, so they serve as keys.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator
from fractions import Fraction
from math import prod
from typing import Literal, NamedTuple, Union

from ..arithmetic.numbers import Exact


class Constant(NamedTuple):
    value: Exact


class Input(NamedTuple):
    """A column of the data, and how its cells are read."""

    name: str
    kind: Literal["column", "factor", "seconds", "level"] = "column"
    detail: str | None = None  # the format of a time; or the level that reads as 1, and others as 0


class Power(NamedTuple):
    """To a whole exponent, 0 or more. Any other power is the operation "pow"."""

    base: Node
    exponent: int


class Operation(NamedTuple):
    """A sum or product of any length, "-" of one operand, "/", "pow", a function or a condition."""

    name: str
    operands: tuple[Node, ...]


Node = Union[Constant, Input, Power, Operation]

ZERO, ONE = Constant(0), Constant(1)
COMPARISONS = ("==", "!=", "<", "<=", ">", ">=")
CONDITIONS = (*COMPARISONS, "and", "or", "not")  # their value is 1 where they hold, and else 0


def apply(name: str, *operands: Node) -> Node:
    return Operation(name, operands)


def difference(u: Node, v: Node) -> Node:
    return apply("+", u, apply("-", v))


def reciprocal(node: Node) -> Node:
    return apply("/", ONE, node)


def square(node: Node) -> Node:
    return Power(node, 2)


# Each function, with its derivative.
FUNCTIONS: dict[str, Callable[[Node], Node]] = {
    "log": reciprocal,
    "log2": lambda u: reciprocal(apply("*", u, apply("log", Constant(2)))),
    "log10": lambda u: reciprocal(apply("*", u, apply("log", Constant(10)))),
    "log1p": lambda u: reciprocal(apply("+", ONE, u)),
    "exp": lambda u: apply("exp", u),
    "sqrt": lambda u: reciprocal(apply("*", Constant(2), apply("sqrt", u))),
    "abs": lambda u: apply("/", u, apply("abs", u)),
    "sin": lambda u: apply("cos", u),
    "cos": lambda u: apply("-", apply("sin", u)),
    "tan": lambda u: reciprocal(square(apply("cos", u))),
    "asin": lambda u: reciprocal(apply("sqrt", difference(ONE, square(u)))),
    "acos": lambda u: apply("-", FUNCTIONS["asin"](u)),
    "atan": lambda u: reciprocal(apply("+", ONE, square(u))),
    "sinh": lambda u: apply("cosh", u),
    "cosh": lambda u: apply("sinh", u),
    "tanh": lambda u: difference(ONE, square(apply("tanh", u))),
}


def operator_of(node: Node) -> str:
    """The name of an operation, and "" for any other node."""
    return node.name if isinstance(node, Operation) else ""


def operands(node: Node) -> tuple[Node, ...]:
    if isinstance(node, Operation):
        return node.operands
    return (node.base,) if isinstance(node, Power) else ()


def subtrees(node: Node) -> Iterator[Node]:
    yield node
    for operand in operands(node):
        yield from subtrees(operand)


def inputs(*nodes: Node | None) -> list[Input]:
    """The leaves that read data, each once."""
    found = (n for node in nodes if node for n in subtrees(node) if isinstance(n, Input))
    return list(dict.fromkeys(found))


def degree(node: Node) -> int:
    """By how many times the expression multiplies the length of a number."""
    if isinstance(node, Power):
        return degree(node.base) * max(1, node.exponent)
    if operator_of(node) in CONDITIONS:
        return 0
    degrees = list(map(degree, operands(node)))
    return sum(degrees) if operator_of(node) in ("*", "/") else max(degrees, default=1)


def constant(node: Node) -> Fraction | None:
    """The expression's value, if it is plain arithmetic on numbers."""
    if isinstance(node, (Constant, Input)):
        return Fraction(node.value) if isinstance(node, Constant) else None
    values = [value for value in map(constant, operands(node)) if value is not None]
    if len(values) < len(operands(node)):
        return None
    if isinstance(node, Power):
        return values[0] ** node.exponent
    if node.name in ("+", "*"):
        return Fraction(sum(values) if node.name == "+" else prod(values))
    if node.name == "/" and values[1]:
        return values[0] / values[1]
    return -values[0] if node.name == "-" else None


def monomial(node: Node) -> Counter[Node]:
    """The expression as a product of powers of *atoms*, which are not themselves products."""
    if isinstance(node, Power):
        return Counter({atom: k * node.exponent for atom, k in monomial(node.base).items()})
    name, factors = operator_of(node), operands(node)
    if name == "/" and (divisor := constant(factors[1])):
        name, factors = "*", (factors[0], Constant(1 / divisor))
    if name != "*":
        return Counter({node: 1})
    return monomial(factors[0]) if len(factors) == 1 else sum(map(monomial, factors), Counter())


def derivative(node: Node, x: Node) -> Node:
    """The derivative with respect to x, by the rules of a first course."""
    if node == x:
        return ONE
    if x not in subtrees(node) or operator_of(node) in CONDITIONS:
        return ZERO
    moving = [(k, u) for k, u in enumerate(operands(node)) if x in subtrees(u)]
    return apply("+", *(apply("*", slope(node, k), derivative(u, x)) for k, u in moving))


def slope(node: Node, k: int) -> Node:
    """The derivative of a node with respect to its k-th operand."""
    if isinstance(node, Power):
        return apply("*", Constant(node.exponent), Power(node.base, max(node.exponent - 1, 0)))
    name, (u, *rest) = operator_of(node), operands(node)
    if name in FUNCTIONS:
        return FUNCTIONS[name](u)
    if name == "*":
        return apply("*", *operands(node)[:k], *operands(node)[k + 1 :])
    if name == "/":
        return apply("-", apply("/", node, *rest)) if k else reciprocal(*rest)
    if name == "pow" and k:
        return apply("*", node, apply("log", u))
    if name == "pow":
        return apply("*", *rest, apply("pow", u, difference(rest[0], ONE)))
    return {"+": ONE, "-": Constant(-1)}.get(name, ZERO)
