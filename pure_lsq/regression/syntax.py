"""The tokens of a formula, and its arithmetic expressions.

An expression is a tree of tuples, each an operator and its operands: x^2 + 1 is
("+", ("^", ("column", "x"), ("number", 2)), ("number", 1)). Nothing is ever passed to `eval`.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Container, Iterator
from contextlib import contextmanager
from typing import NamedTuple, NoReturn, TypeVar

from .. import limits
from ..arithmetic.numbers import parse
from ..errors import FormulaError, quote
from ..report.document import printable
from .expressions import FUNCTIONS, Node, constant, degree, number

T = TypeVar("T")
_TOKEN = re.compile(
    r"""\s*(?:(?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?)
    |(?P<name>[^\W\d][\w.]*|`(?:[^`]|``)+`)|(?P<text>"[^"]*"|'[^']*')|(?P<symbol>\*\*|\S)|(?P<end>$))""",
    re.VERBOSE,
)


class Token(NamedTuple):
    kind: str
    text: str
    start: int


def pointing(formula: str, position: int, message: str) -> FormulaError:
    """An error that shows the formula, with a caret under the place."""
    start = max(0, position - 50)
    before, after = printable(formula[start:position]), printable(formula[position : start + 76])
    return FormulaError(f"{message}\n  {before}{after}\n  {' ' * len(before)}^")


def nearest(name: str, candidates: list[str]) -> str:
    """A suggestion to add to a message, or nothing."""
    from difflib import get_close_matches

    by_case = {candidate.casefold(): candidate for candidate in candidates}
    close = get_close_matches(name.casefold(), by_case, 1, 0.5)
    return f"; did you mean {by_case[close[0]]}?" if close else ""


class ExpressionParser:
    """Recursive descent: each method reads one level of precedence, and calls the next."""

    def __init__(self, text: str, columns: Container[str]) -> None:
        limits.FORMULA_LENGTH.check(len(text))
        self.text, self.columns = text, columns
        found = _TOKEN.finditer(text)
        self.tokens = [Token(k, m[k], m.start(k)) for m in found if (k := m.lastgroup)]
        self.at = self.depth = 0
        self.positions: dict[str, int] = {}  # where each column is first named

    @property
    def next(self) -> Token:
        return self.tokens[self.at]

    def fail(self, message: str, token: Token | None = None) -> NoReturn:
        raise pointing(self.text, (token or self.next).start, message)

    def take(self, *symbols: str) -> str | None:
        if self.next.kind != "symbol" or self.next.text not in symbols:
            return None
        self.at += 1
        return self.tokens[self.at - 1].text

    def expect(self, symbol: str) -> None:
        if not self.take(symbol):
            self.unexpected(f"expected {symbol!r}")

    def unexpected(self, expectation: str) -> NoReturn:
        if self.next.kind == "end":
            self.fail(f"{expectation}, but the formula ends")
        hint = "; put a name with spaces or symbols in `backticks`" * (
            self.next.text not in "+*/^~:"
        )
        self.fail(f"{expectation}, but found {quote(self.next.text)}{hint}")

    def calls(self, *names: str) -> bool:
        """If a call of one of these functions comes next, step inside it."""
        found = self.next.text in names and self.tokens[self.at + 1].text == "("
        self.at += 2 * found
        return found

    @contextmanager
    def nested(self) -> Iterator[None]:
        self.depth += 1
        limits.NESTING.check(self.depth)
        yield
        self.depth -= 1

    def labelled(self, read: Callable[[], Node]) -> tuple[str, Node]:
        """An expression, and its text in one spelling: no blanks or backticks, and ^ for **."""
        start, node = self.at, read()
        limits.POWER.check(degree(node))
        words = [_unquoted(t) if t.kind == "name" else t.text for t in self.tokens[start : self.at]]
        return "".join("^" if word == "**" else word for word in words), node

    def sum(self) -> Node:
        addends = [self.product()]
        while sign := self.take("+", "-"):
            addends.append(self.product() if sign == "+" else ("-", self.product()))
        return addends[0] if len(addends) == 1 else ("+", *addends)

    def product(self, operators: str = "*/") -> Node:
        above = [self.signed()]
        below: list[Node] = []
        while operator := self.take(*operators):
            (above if operator == "*" else below).append(self.signed())
        top, bottom = (nodes[0] if len(nodes) == 1 else ("*", *nodes) for nodes in (above, below))
        return ("/", top, bottom) if below else top

    def signed(self) -> Node:
        with self.nested():
            if sign := self.take("+", "-"):
                return ("-", self.signed()) if sign == "-" else self.signed()
            base = self.primary()
            return self.power(base) if self.take("^", "**") else base

    def power(self, base: Node) -> Node:
        exponent = self.signed()
        limits.POWER.check(degree(exponent))
        value = constant(exponent)
        if value is None or value.denominator != 1:
            return ("pow", base, exponent)
        limits.POWER.check(abs(int(value)))
        whole = ("^", base, number(abs(int(value))))
        return whole if value >= 0 else ("/", number(1), whole)

    def primary(self) -> Node:
        token = self.next
        if token.kind == "number":
            self.at += 1
            return number(parse(token.text))
        if self.take("(") or self.calls("I"):
            return self.closed(self.sum())
        if self.calls(*FUNCTIONS, "ln"):
            return ("log" if token.text == "ln" else token.text, self.closed(self.sum()))
        if self.calls("days", "seconds"):
            seconds = self.closed(
                ("seconds", self.column(), self.quoted() if self.take(",") else None)
            )
            return seconds if token.text == "seconds" else ("/", seconds, number(86400))
        if token.kind == "name" and self.tokens[self.at + 1].text == "(":
            self.no_such_function(token)
        if token.text == "pi" and "pi" not in self.columns:
            self.at += 1
            return ("acos", number(-1))
        return ("column", self.column())

    def no_such_function(self, token: Token) -> NoReturn:
        if token.text in ("C", "poly"):
            self.fail(f"{token.text}() makes terms, so it cannot stand inside arithmetic")
        hint = nearest(token.text, [*FUNCTIONS, "I", "C", "poly", "days", "seconds"])
        self.fail(
            f"there is no function {quote(token.text)}{hint or '; quote a name in `backticks`'}"
        )

    def closed(self, node: T) -> T:
        self.expect(")")
        return node

    def column(self) -> str:
        if self.next.kind != "name":
            self.unexpected("expected a column's name")
        name = _unquoted(self.next)
        self.positions.setdefault(name, self.next.start)
        self.at += 1
        return name

    def quoted(self) -> str:
        if self.next.kind != "text":
            self.fail('expected a format in quotes, such as "%d/%m/%Y"')
        self.at += 1
        return self.tokens[self.at - 1].text[1:-1]


def _unquoted(token: Token) -> str:
    return token.text[1:-1].replace("``", "`") if token.text[0] == "`" else token.text
