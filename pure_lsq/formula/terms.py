"""Model formulas: `response ~ term + term + ...`, where a term is a product of parts."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from itertools import combinations_with_replacement
from math import comb
from typing import NamedTuple

from .. import limits
from ..errors import InputError, quote
from ..tables.columns import folded
from .expressions import (
    CONDITIONS,
    Input,
    Node,
    Power,
    apply,
    constant,
    degree,
    inputs,
    monomial,
    operator_of,
)
from .splines import natural_spline
from .syntax import ExpressionParser, Token


class Multiplicand(NamedTuple):
    label: str
    node: Node


class Term(NamedTuple):
    parts: tuple[Multiplicand, ...]
    group: str = ""  # the name that the terms of one poly() or spline() share

    @property
    def label(self) -> str:
        return ":".join(part.label for part in self.parts) or "Intercept"

    @property
    def node(self) -> Node:
        return apply("*", *(part.node for part in self.parts))

    @property
    def key(self) -> Hashable:
        """The same for terms that are the same, such as x:x and x^2."""
        return frozenset(monomial(self.node).items())


INTERCEPT = Term(())


class Formula(NamedTuple):
    text: str
    response: Term
    terms: tuple[Term, ...]  # without the intercept
    intercept: bool
    positions: dict[str, int]  # of each column's name in the text
    has_dot: bool
    offsets: tuple[Multiplicand, ...] = ()  # terms whose coefficient is 1


class Expression(NamedTuple):
    """One that stands alone, as weights and conditions do."""

    text: str
    node: Node
    positions: dict[str, int]


def parse_formula(text: str, columns: Sequence[str] = (), reserved: Iterable[str] = ()) -> Formula:
    """Read a formula. A dot stands for the `columns` that are not `reserved` or in the response.

    >>> [term.label for term in parse_formula("y ~ a*b + poly(x, 2) + 1/z").terms]
    ['a', 'b', 'a:b', 'x', 'x^2', '1/z']
    """
    if not isinstance(text, str):
        raise InputError(f"a formula is text such as 'y ~ x', not {quote(text)}")
    return _FormulaParser(text, columns, reserved).formula()


def _distinct(terms: Iterable[Term]) -> list[Term]:
    first: dict[Hashable, Term] = {}
    for term in terms:
        first.setdefault(term.key, term)
    limits.TERMS.check(len(first))
    return list(first.values())


def _interactions(left: list[Term], right: list[Term]) -> list[Term]:
    limits.TERMS.check(len(left) * len(right))
    products = []
    for a, b in ((a, b) for b in right for a in left):
        group = f"{a.group or a.label}:{b.group or b.label}" if a.group or b.group else ""
        products.append(Term(a.parts + b.parts, group))
        limits.POWER.check(degree(products[-1].node))
    return products


class _FormulaParser(ExpressionParser):
    def __init__(self, text: str, columns: Sequence[str], reserved: Iterable[str]) -> None:
        super().__init__(text, columns)
        self.names, self.reserved = columns, list(reserved)
        self.intercept, self.has_dot = True, False
        self.offsets: list[Multiplicand] = []

    def formula(self) -> Formula:
        start = self.next
        response = Multiplicand(*self.labelled(self.sum))
        self.expect("~")
        if not self.positions:
            self.fail("the response must use a column", start)
        self.reserved += self.positions
        terms = self.terms()
        if self.next.kind != "end":
            self.unexpected("expected '+'")
        if not terms and not self.intercept and (self.names or not self.has_dot):
            self.fail("the model has no terms")
        return Formula(
            self.text,
            Term((response,)),
            tuple(terms),
            self.intercept,
            self.positions,
            self.has_dot,
            tuple(self.offsets),
        )

    def terms(self) -> list[Term]:
        terms: list[Term] = []
        sign = self.take("-", "+") or "+"
        while True:
            token = self.next
            if token.text in ("0", "1") and self.tokens[self.at + 1].text in ("+", "-", ")", ""):
                self.at += 1
                self.intercept = (token.text == "1") == (sign == "+")
            elif sign == "+" and not self.depth and self.calls("offset"):
                self.offsets.append(Multiplicand(*self.closed(self.labelled(self.sum))))
            elif sign == "+":
                terms += self.crossed()
                limits.TERMS.check(len(terms))
            else:
                terms = self.without(terms, self.crossed(), token)
            if not (sign := self.take("+", "-") or ""):
                return _distinct(terms)

    def without(self, terms: list[Term], unwanted: list[Term], token: Token) -> list[Term]:
        def key(term: Term) -> Hashable:
            return frozenset(Counter(folded(part.label) for part in term.parts).items())

        keys = {term.key for term in unwanted} | set(map(key, unwanted))
        kept = [term for term in terms if term.key not in keys and key(term) not in keys]
        if len(kept) == len(terms) and (self.names or not self.has_dot):
            self.fail(
                "'-' removes a term, and this one is not in the model; to subtract, write I(a - b)",
                token,
            )
        return kept

    def crossed(self) -> list[Term]:
        """a*b is a + b + a:b."""
        terms = self.interacted()
        while self.take("*"):
            right = self.interacted()
            terms = _distinct(terms + right + _interactions(terms, right))
            terms.sort(key=lambda term: len(term.parts))
        return terms

    def interacted(self) -> list[Term]:
        terms = self.operand()
        while self.take(":"):
            terms = _distinct(_interactions(terms, self.operand()))
        return terms

    def operand(self) -> list[Term]:
        token = self.next
        if self.take("."):
            return self.other_columns()
        if self.calls("C"):
            name = self.closed(self.column())
            return [Term((Multiplicand(f"C({name})", Input(name, "factor")),))]
        if self.calls("poly"):
            return self.polynomial(token)
        if self.calls("spline"):
            return self.spline(token)
        if self.calls("offset"):
            self.fail("an offset is added on its own, as in y ~ x + offset(z)", token)
        if token.text == "(" and not self.opens_arithmetic():
            self.at += 1
            with self.nested():
                return list(self.closed(self.terms()))
        part = Multiplicand(*self.labelled(lambda: self.product("/")))
        if not inputs(part.node):
            self.fail("a number is not a term; to compute with it, write I(2*x)", token)
        return [Term((part,))]

    def opens_arithmetic(self) -> bool:
        """Do these parentheses hold the start of a quotient or a power, rather than terms?"""
        depth, has_sum = 0, False
        for end, token in enumerate(self.tokens[self.at :], self.at):
            depth += (token.text == "(") - (token.text == ")")
            has_sum |= depth == 1 and token.text in ("+", "-", "*", ":", ".")
            if not depth:
                after = self.tokens[end + 1]
                if has_sum and after.text in ("^", "**"):
                    self.fail(
                        "(a + b)^2 is ambiguous: write I((a + b)^2) for the square, or a*b for "
                        "the interactions",
                        after,
                    )
                return after.text in ("/", "^", "**")
        return False

    def other_columns(self) -> list[Term]:
        self.has_dot = True
        taken = {name for name in self.reserved if name in self.names}
        loosely = {folded(name) for name in self.reserved if name not in taken}
        names = [n for n in self.names if n and n not in taken and folded(n) not in loosely]
        return [Term((Multiplicand(name, Input(name)),)) for name in names]

    def arguments(self) -> list[Multiplicand]:
        parts = [Multiplicand(*self.labelled(self.sum))]
        while self.take(","):
            parts.append(Multiplicand(*self.labelled(self.sum)))
        return parts

    def spline(self, start: Token) -> list[Term]:
        x, *given = self.arguments()
        knots = [knot for part in given if (knot := constant(part.node)) is not None]
        if len(knots) < max(2, len(given)) or knots != sorted(set(knots)) or not inputs(x.node):
            self.fail(
                "spline() takes a column and rising knots, as in spline(x, 0, 10, 20)",
                start,
            )
        self.expect(")")
        limits.KNOTS.check(len(knots))
        limits.POWER.check(3 * degree(x.node))
        group = f"spline({', '.join(part.label for part in (x, *given))})"
        basis = enumerate(natural_spline(x.node, knots), 1)
        return [Term((Multiplicand(f"spline({x.label})[{k}]", node),), group) for k, node in basis]

    def polynomial(self, start: Token) -> list[Term]:
        """poly(a, b, 2) is every product of a and b of degree 1 or 2."""
        *variables, last = self.arguments()
        highest = constant(last.node) or 0
        if not variables or highest.denominator != 1 or highest < 1:
            self.fail("poly() takes columns and then a whole degree, as in poly(x, 3)", start)
        self.expect(")")
        limits.POWER.check(int(highest) * max(degree(v.node) for v in variables))
        limits.TERMS.check(comb(len(variables) + int(highest), int(highest)) - 1)
        group = f"poly({', '.join(v.label for v in variables)}, {highest})"
        sizes = range(1, int(highest) + 1)
        choices = (c for size in sizes for c in combinations_with_replacement(variables, size))
        return [Term(tuple(_power(*pair) for pair in Counter(c).items()), group) for c in choices]


def _power(part: Multiplicand, power: int) -> Multiplicand:
    is_arithmetic = isinstance(part.node, Power) or operator_of(part.node) in (*"+-*/", "pow")
    is_compound = is_arithmetic and not part.label.startswith(("I(", "days("))
    base = f"({part.label})" if is_compound else part.label
    return Multiplicand(f"{base}^{power}" if power > 1 else base, Power(part.node, power))


def parse_expression(text: str, columns: Sequence[str] = ()) -> Expression:
    """Read one expression, such as 1/conc^2."""
    parser = ExpressionParser(text, columns)
    return Expression(text, parser.whole(parser.condition), parser.positions)


def parse_condition(text: str, columns: Sequence[str] = ()) -> Expression:
    """Read a condition, such as run == 1 and conc > 0. A column of flags is one too."""
    if not isinstance(text, str):
        raise InputError(f"a condition is text such as 'x > 0', not {quote(text)}")
    condition = parse_expression(text, columns)
    if operator_of(condition.node) not in CONDITIONS and not isinstance(condition.node, Input):
        raise InputError(f"{quote(text)} is not a condition; compare it, as in 'x > 0'")
    return condition
