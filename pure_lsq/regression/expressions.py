"""What an expression is made of, and its derivative."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator
from fractions import Fraction
from math import prod
from typing import Any

from ..arithmetic.numbers import Exact

Node = tuple[Any, ...]
INPUTS = ("column", "seconds", "factor")  # the leaves that read data; their first operand names it


def number(value: Exact) -> Node:
    return ("number", value)


ONE = number(1)


def _over(node: Node) -> Node:
    return ("/", ONE, node)


def square(node: Node) -> Node:
    return ("^", node, number(2))


# Each function, with its derivative.
FUNCTIONS: dict[str, Callable[[Node], Node]] = {
    "log": _over,
    "log2": lambda u: _over(("*", u, ("log", number(2)))),
    "log10": lambda u: _over(("*", u, ("log", number(10)))),
    "log1p": lambda u: _over(("+", ONE, u)),
    "exp": lambda u: ("exp", u),
    "sqrt": lambda u: _over(("*", number(2), ("sqrt", u))),
    "abs": lambda u: ("/", u, ("abs", u)),
    "sin": lambda u: ("cos", u),
    "cos": lambda u: ("-", ("sin", u)),
    "tan": lambda u: _over(square(("cos", u))),
    "asin": lambda u: _over(("sqrt", ("+", ONE, ("-", square(u))))),
    "acos": lambda u: ("-", FUNCTIONS["asin"](u)),
    "atan": lambda u: _over(("+", ONE, square(u))),
    "sinh": lambda u: ("cosh", u),
    "cosh": lambda u: ("sinh", u),
    "tanh": lambda u: _over(square(("cosh", u))),
}


def operands(node: Node) -> tuple[Node, ...]:
    return () if node[0] in (*INPUTS, "number") else node[1:]


def subtrees(node: Node) -> Iterator[Node]:
    yield node
    for operand in operands(node):
        yield from subtrees(operand)


def inputs(*nodes: Node) -> list[Node]:
    """The leaves that read data, each once."""
    return list(dict.fromkeys(n for node in nodes for n in subtrees(node) if n[0] in INPUTS))


def is_irrational(node: Node) -> bool:
    return any(n[0] != "abs" and n[0] in (*FUNCTIONS, "pow") for n in subtrees(node))


def degree(node: Node) -> int:
    """By how many times the expression multiplies the length of a number."""
    if node[0] == "^":
        return degree(node[1]) * max(1, int(node[2][1]))
    degrees = list(map(degree, operands(node)))
    return sum(degrees) if node[0] in ("*", "/") else max(degrees, default=1)


def constant(node: Node) -> Fraction | None:
    """The expression's value, if it is plain arithmetic on numbers."""
    if node[0] == "number":
        return Fraction(node[1])
    values: list[Any] = list(map(constant, operands(node)))
    if node[0] not in _ARITHMETIC or None in values or (node[0] == "/" and not values[1]):
        return None
    return Fraction(_ARITHMETIC[node[0]](values))


_ARITHMETIC: dict[str, Callable[[list[Any]], Any]] = {
    "+": sum,
    "*": prod,
    "-": lambda v: -v[0],
    "/": lambda v: v[0] / v[1],
    "^": lambda v: v[0] ** v[1],
}


def monomial(node: Node) -> Counter[Node]:
    """The expression as a product of powers of *atoms*, which are not themselves products."""
    if node[0] == "*":
        return sum(map(monomial, node[1:]), Counter())
    if node[0] == "^":
        return Counter({atom: power * node[2][1] for atom, power in monomial(node[1]).items()})
    if node[0] == "/" and (divisor := constant(node[2])):
        return monomial(node[1]) + Counter([number(1 / divisor)])
    return Counter([node])


def derivative(node: Node, x: Node) -> Node:
    """The derivative with respect to the input x, by the rules of a first course."""
    if node == x or x not in subtrees(node):
        return number(int(node == x))
    operator, u, *rest = node
    du = derivative(u, x)
    if operator in ("+", "-"):
        return (operator, du, *(derivative(v, x) for v in rest))
    if operator == "*":
        others = ("*", *rest)
        return ("+", ("*", du, others), ("*", u, derivative(others, x))) if rest else du
    if operator in FUNCTIONS:
        return ("*", FUNCTIONS[operator](u), du)
    (v,) = rest
    if operator == "/":
        return ("/", ("+", ("*", du, v), ("-", ("*", u, derivative(v, x)))), square(v))
    if operator == "^":
        return ("*", v, ("^", u, number(max(v[1] - 1, 0))), du)
    by_base = ("*", v, ("pow", u, ("+", v, number(-1))), du)
    return (
        ("+", by_base, ("*", node, ("log", u), derivative(v, x))) if x in subtrees(v) else by_base
    )
