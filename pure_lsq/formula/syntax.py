"""The tokens of a formula, and its expressions: arithmetic, comparisons, and/or/not.

Text is only ever parsed into the trees of `expressions`. Nothing is passed to `eval`.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Container, Iterator
from contextlib import contextmanager, suppress
from typing import NamedTuple, NoReturn, TypeVar

from .. import limits
from ..arithmetic.numbers import parse
from ..errors import FormulaError, InputError, quote
from ..report.document import printable
from ..tables.cells import is_date, label
from .expressions import (
    COMPARISONS,
    FUNCTIONS,
    Constant,
    Input,
    Node,
    Power,
    apply,
    constant,
    degree,
    reciprocal,
    subtrees,
)

T = TypeVar("T")
_TOKEN = re.compile(
    r"""\s*(?:(?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?)
    |(?P<name>[^\W\d][\w.]*|`(?:[^`]|``)+`)|(?P<text>"[^"]*"|'[^']*')
    |(?P<symbol>\*\*|[<>=!]=|\S)|(?P<end>$))""",
    re.VERBOSE,
)
_TERM_MAKERS = ("C", "poly", "spline", "offset")
# What users of other tools write, and our way to say it.
_OUR_SPELLING = {
    **dict.fromkeys(["factor", "as.factor", "Categorical"], "C(x)"),
    **dict.fromkeys(["bs", "ns", "cr", "rcs", "s"], "spline(x, 0, 10, 20), which lists its knots"),
    **dict.fromkeys(["pow", "power", "square"], "x^2"),
    **dict.fromkeys(["scale", "center", "standardize"], "I((x - 20)/5), with your own numbers"),
    **dict.fromkeys(["ifelse", "where", "pmax", "max", "maximum"], "I((x > 12)*(x - 12))"),
    **{"Q": "the name in `backticks`", "relevel": "C(x), and give baseline="},
}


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

    def __init__(self, text: str, columns: Container[str] = ()) -> None:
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
        if self.next.text not in symbols:
            return None
        self.tokens[self.at] = token = self.next._replace(kind="symbol")  # so `and` is no name
        self.at += 1
        return token.text

    def expect(self, symbol: str) -> None:
        if not self.take(symbol):
            self.unexpected(f"expected {symbol!r}")

    def unexpected(self, expectation: str) -> NoReturn:
        if self.next.kind == "end":
            self.fail(f"{expectation}, but the formula ends")
        hint = "; put a name with spaces or symbols in `backticks`"
        if self.next.text == "=":
            hint = "; to compare, write =="
        elif self.next.text in COMPARISONS:
            hint = "; as a term, write I(x > 12), and join comparisons with and"
        elif self.next.text in "+*/^~:":
            hint = ""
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
        return "".join(map(_spelled, self.tokens[start : self.at])), node

    def whole(self, read: Callable[[], Node]) -> Node:
        """An expression that takes up the rest of the text."""
        _, node = self.labelled(read)
        if self.next.kind != "end":
            self.unexpected("expected an operator")
        return node

    def condition(self) -> Node:
        """The loosest level: arithmetic, or conditions joined by or."""
        return self.joined("or", "|", lambda: self.joined("and", "&", self.negation))

    def joined(self, word: str, symbol: str, read: Callable[[], Node]) -> Node:
        nodes = [read()]
        while self.take(word, symbol):
            nodes.append(read())
        return nodes[0] if len(nodes) == 1 else apply(word, *nodes)

    def negation(self) -> Node:
        after = self.tokens[min(self.at + 1, len(self.tokens) - 1)]
        is_operator = after.kind in ("name", "number") or after.text == "("  # else a column's name
        if self.take("!") or (is_operator and self.take("not")):
            with self.nested():
                return apply("not", self.negation())
        return self.comparison()

    def comparison(self) -> Node:
        """As in mathematics, a < x < b is a < x and x < b."""
        left = self.sum()
        if word := self.take("in", "not"):
            if word == "not":
                self.expect("in")
            return self.membership(left) if word == "in" else apply("not", self.membership(left))
        links: list[Node] = []
        while operator := self.take(*COMPARISONS):
            if self.next.kind == "text":
                return apply("and", *links, self.with_text(left, operator))
            right = self.sum()
            links.append(apply(operator, left, right))
            left = right
        return apply("and", *links) if len(links) > 1 else [*links, left][0]

    def membership(self, left: Node) -> Node:
        closing = {"(": ")", "[": "]"}.get(self.take("(", "[") or "")
        if not closing:
            self.unexpected("expected a list such as (1, 2)")
        choices: list[Node] = []
        while not choices or self.take(","):
            is_text = self.next.kind == "text"
            choices.append(self.with_text(left, "==") if is_text else apply("==", left, self.sum()))
        self.expect(closing)
        return apply("or", *choices)

    def with_text(self, left: Node, operator: str) -> Node:
        """A column's comparison with a level or a date."""
        token, text = self.next, self.quoted()
        if not isinstance(left, Input) or left.kind != "column":
            self.fail("only a column can be compared with text", token)
        if is_date(text):
            from ..tables.times import seconds

            with suppress(InputError):  # unless it is in ISO form, it is text like any other
                return apply(operator, Input(left.name, "seconds"), Constant(seconds(text, None)))
        if operator not in ("==", "!="):
            self.fail("text has no order, unless it is a date such as '2024-01-31'", token)
        return apply(operator, Input(left.name, "level", label(text)), Constant(1))

    def sum(self) -> Node:
        addends = [self.product()]
        while sign := self.take("+", "-"):
            addends.append(self.product() if sign == "+" else apply("-", self.product()))
        return addends[0] if len(addends) == 1 else apply("+", *addends)

    def product(self, operators: str = "*/") -> Node:
        above = [self.signed()]
        below: list[Node] = []
        while operator := self.take(*operators):
            (above if operator == "*" else below).append(self.signed())
        top, bottom = (
            nodes[0] if len(nodes) == 1 else apply("*", *nodes) for nodes in (above, below)
        )
        return apply("/", top, bottom) if below else top

    def signed(self) -> Node:
        with self.nested():
            if sign := self.take("+", "-"):
                return apply("-", self.signed()) if sign == "-" else self.signed()
            base = self.primary()
            return self.power(base) if self.take("^", "**") else base

    def power(self, base: Node) -> Node:
        exponent = self.signed()
        limits.POWER.check(degree(exponent))
        value = constant(exponent)
        if value is None or value.denominator != 1:
            return apply("pow", base, exponent)
        limits.POWER.check(abs(int(value)))
        whole = Power(base, abs(int(value)))
        return whole if value >= 0 else reciprocal(whole)

    def primary(self) -> Node:
        token = self.next
        if token.kind == "number":
            self.at += 1
            return Constant(parse(token.text))
        if self.take("(") or self.calls("I"):
            return self.closed(self.condition())
        if self.calls(*FUNCTIONS, "ln"):
            return apply("log" if token.text == "ln" else token.text, self.closed(self.sum()))
        if self.calls("days", "seconds"):
            seconds = Input(self.column(), "seconds", self.quoted() if self.take(",") else None)
            self.expect(")")
            return seconds if token.text == "seconds" else _in_days(seconds)
        if token.kind == "name" and self.tokens[self.at + 1].text == "(":
            self.no_such_function(token)
        if token.text == "pi" and "pi" not in self.columns:
            self.at += 1
            return apply("acos", Constant(-1))
        if token.text in ("True", "False") and self.tokens[self.at - 1].text in COMPARISONS:
            self.at += 1
            return Constant(int(token.text == "True"))
        return Input(self.column())

    def no_such_function(self, token: Token) -> NoReturn:
        if token.text in _TERM_MAKERS:
            self.fail(f"{token.text}() makes terms, so it cannot stand inside arithmetic")
        name = token.text.rpartition(".")[2]  # np.log is log
        hint = nearest(name, [*FUNCTIONS, *_TERM_MAKERS, "I", "days", "seconds"])
        if name in _OUR_SPELLING:
            hint = f"; write {_OUR_SPELLING[name]}"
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


def _in_days(seconds: Node) -> Node:
    return apply("/", seconds, Constant(86400))


def in_units_of(leaf: Input, *expressions: Node) -> Node:
    """An input, in the units that the expressions use: days(t) stays in days."""
    if leaf.kind != "seconds":
        return leaf
    nodes = [node for expression in expressions for node in subtrees(expression)]
    return _in_days(leaf) if nodes.count(_in_days(leaf)) == nodes.count(leaf) else leaf


def _spelled(token: Token) -> str:
    if token.kind == "symbol" and token.text.isalpha():
        return f" {token.text} "
    return _unquoted(token) if token.kind == "name" else {"**": "^"}.get(token.text, token.text)


def _unquoted(token: Token) -> str:
    return token.text[1:-1].replace("``", "`") if token.text[0] == "`" else token.text
