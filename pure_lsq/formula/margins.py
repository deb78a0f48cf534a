"""How far rounding may have moved an expression's value.

If an operand u moves by δ, a node f(u) moves by about |f'(u)|·δ. The moves start at two kinds of
*source*: an input, which is known only to its last place, and a node that we round. So sin(πk) may
be off by πk times the rounding of π, which is more than its computed value.

Only orders of magnitude matter here. Each size is held as its logarithm to base 2, which cannot
overflow, and the size of a sum is that of its largest part.
"""

from __future__ import annotations

from functools import reduce
from math import inf, log2
from operator import add
from typing import Optional

from ..errors import InputError
from .evaluation import Evaluator
from .expressions import CONDITIONS, Input, Node, Power, inputs, operands, operator_of, slope

Sizes = list[float]  # log₂|value| for each row
Source = Optional[Input]  # None stands for all our own roundings
Moves = dict[Source, Sizes]


class Margins:
    """`of(node)` has, for each source, the node's move if that source moved by its own size."""

    def __init__(self, evaluate: Evaluator) -> None:
        self._evaluate = evaluate
        self._sizes: dict[Node, Sizes] = {}
        self._moves: dict[Node, Moves] = {}

    def of(self, node: Node) -> Moves:
        if node not in self._moves:
            self._moves[node] = self._carried(node)
        return self._moves[node]

    def _carried(self, node: Node) -> Moves:
        if isinstance(node, Input):
            return {node: self.size(node)}
        moves: Moves = {}
        if node in self._evaluate.rounded:
            moves[None] = self.size(node)
        for k, operand in enumerate(() if operator_of(node) in CONDITIONS else operands(node)):
            for source, sizes in self.of(operand).items():
                is_sum = operator_of(node) in ("+", "-")
                move = sizes if is_sum else _times(sizes, self._slope(node, k))
                moves[source] = list(map(max, move, moves[source])) if source in moves else move
        return moves

    def _slope(self, node: Node, k: int) -> Sizes:
        if operator_of(node) == "pow" and not k:  # v·uᵛ/u, since uᵛ⁻¹ may not exist at 0
            u, v = operands(node)
            return _over(_times(self.size(v), self.size(node)), self.size(u))
        try:
            return self.size(slope(node, k))
        except InputError:  # 0ᵛ and (-1)ᵛ have no slope in v
            return [-inf] * self._evaluate.size

    def size(self, node: Node) -> Sizes:
        if node not in self._sizes:
            self._sizes[node] = self._measured(node)
        return self._sizes[node]

    def _measured(self, node: Node) -> Sizes:
        """Products and quotients are quicker to size than to evaluate."""
        if isinstance(node, Power) and node.exponent:
            return [node.exponent * size for size in self.size(node.base)]
        if operator_of(node) == "/":
            return _over(*map(self.size, operands(node)))
        if operator_of(node) in ("*", "-") and operands(node):
            return reduce(_times, map(self.size, operands(node)))
        ints, d = self._evaluate(node)
        unit, copies = log2(d), 1 if inputs(node) else len(ints)
        return [log2(abs(n)) - unit if n else -inf for n in ints[:: copies or 1]] * copies


def _times(u: Sizes, v: Sizes) -> Sizes:
    return list(map(add, u, v))


def _over(top: Sizes, bottom: Sizes) -> Sizes:
    """A slope that divides by 0, as that of √x does at 0, belongs to a point that is exact."""
    return [a - b if b > -inf else -inf for a, b in zip(top, bottom)]
