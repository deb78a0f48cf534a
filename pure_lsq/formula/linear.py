"""Linear expressions in a fit's coefficients: contrasts, hypotheses and constraints.

They are the formula language's arithmetic, with each coefficient under the name that the fit gives
it. So in `C(cyl)[6] - 2*x^2`, both `C(cyl)[6]` and `x^2` are single names.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from fractions import Fraction
from math import prod
from typing import Any

from ..errors import InputError, quote
from .expressions import Input, Node, constant, difference, operands, operator_of
from .syntax import _TOKEN, ExpressionParser, Token, nearest

Linear = dict[int, Fraction]  # the multiple of each coefficient, by its place; none is 0
CONSTANT = -1  # the place of the constant term
_BRACKETED = re.compile(r"\(.*\)|\[.*\]|\^-")
_AMBIGUOUS = re.compile(r"[-+*=]|^[\d.]+$")
_INSIDE_WORD = re.compile(r"(?<=[\w.])[\w.]")


def contrast(text: Any, names: Sequence[str]) -> Linear:
    parser = _LinearParser(text, names)
    return parser.linear(parser.whole(parser.sum))


def equations(texts: Sequence[Any], names: Sequence[str]) -> dict[int, Linear]:
    """The equations in reduced echelon form: by pivot, an expression that is 0 and has 1 there.

    Those that follow from the others are left out.

    >>> equations(["a = b", "2*b = 2*a"], ["a", "b"])
    {1: {0: Fraction(-1, 1), 1: Fraction(1, 1)}}
    """
    solved: dict[int, Linear] = {}
    for text in texts:
        for form in _LinearParser(text, names).differences():
            for pivot in solved.keys() & form.keys():
                form = _plus(form, solved[pivot], -form[pivot])
            if form.keys() == {CONSTANT}:
                raise InputError(f"{quote(text)} contradicts the equations before it")
            if form:
                pivot = max(form)
                form = _plus({}, form, 1 / form[pivot])
                solved |= {k: _plus(f, form, -f[pivot]) for k, f in solved.items() if pivot in f}
                solved[pivot] = form
    return solved


def _plus(form: Linear, other: Linear, multiple: Fraction) -> Linear:
    total = form | {j: form.get(j, 0) + multiple * value for j, value in other.items()}
    return {j: value for j, value in total.items() if value}


class _LinearParser(ExpressionParser):
    def __init__(self, text: Any, names: Sequence[str]) -> None:
        if not isinstance(text, str):
            raise InputError(f'write each as text, such as "a - 2*b" or "a = b", not {quote(text)}')
        self.places = {name: j for j, name in enumerate(names)}
        super().__init__(text, self.places)
        self.tokens = list(_tokens(text, names))

    def differences(self) -> list[Linear]:
        """Of the two sides of each equation. A semicolon parts one from the next."""
        forms = self.chain()
        while self.take(";"):
            forms += self.chain()
        if self.next.kind != "end":
            self.fail(f"expected '=', '+', '-' or '*', but found {quote(self.next.text)}")
        return forms

    def chain(self) -> list[Linear]:
        """a = b = c is a - b and b - c. A lone expression is taken to be 0."""
        start, sides = self.next, [self.labelled(self.sum)[1]]
        while self.take("=", "=="):
            sides.append(self.labelled(self.sum)[1])
        forms = list(map(self.linear, list(map(difference, sides, sides[1:])) or sides))
        if any(form.keys() <= {CONSTANT} for form in forms):
            self.fail("this says nothing about any coefficient", start)
        return forms

    def primary(self) -> Node:
        token = self.next
        if token.kind != "name":
            return super().primary()
        if (name := self.column()) not in self.places:
            written = re.split(r"[-+*=;]", self.text[token.start :])[0].strip(" `")
            hint = nearest(written, list(self.places)) or f"; it has {quote(list(self.places))}"
            self.fail(f"the fit has no coefficient {quote(written)}{hint}", token)
        return Input(name)

    def linear(self, node: Node) -> Linear:
        if isinstance(node, Input):
            return {self.places[node.name]: Fraction(1)}
        if (value := constant(node)) is not None:
            return {CONSTANT: value} if value else {}
        name, parts = operator_of(node), operands(node)
        total: Linear = {}
        if name in ("+", "-"):
            for part in parts:
                total = _plus(total, self.linear(part), Fraction(1 if name == "+" else -1))
            return total
        varying = [part for part in parts if constant(part) is None]
        if name == "*" and len(varying) == 1:
            factors = [factor for factor in map(constant, parts) if factor is not None]
            return _plus({}, self.linear(*varying), Fraction(prod(factors)))
        if name == "/" and (divisor := constant(parts[1])):
            return _plus({}, self.linear(parts[0]), 1 / divisor)
        self.fail(
            "this is not linear: coefficients can only be added, and scaled by numbers",
            self.tokens[0],
        )


def _tokens(text: str, names: Sequence[str]) -> Iterator[Token]:
    """The longest coefficient's name is one token, unless it could be read as arithmetic."""
    bare = [name for name in names if not _AMBIGUOUS.search(_BRACKETED.sub("_", name))]
    spellings = {name.replace(" ", ""): name for name in bare} | {name: name for name in bare}
    reach, at = 2 * max(map(len, bare), default=0), 0
    while (found := _TOKEN.match(text, at)) and (kind := found.lastgroup):
        start, at = found.span(kind)
        token = Token(kind, found[kind], start)
        for end in range(start + 1, min(start + reach, len(text)) + 1):
            piece = text[start:end]
            name = spellings.get(piece) or spellings.get(piece.replace(" ", ""))
            if name and not _INSIDE_WORD.match(text, end):
                token, at = Token("name", f"`{name.replace('`', '``')}`", start), end
        yield token
        if kind == "end":
            return
