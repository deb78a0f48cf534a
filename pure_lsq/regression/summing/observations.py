"""A batch of rows, read for a model: unusable rows set aside, and each term evaluated."""

from __future__ import annotations

from collections.abc import Container, Mapping, Sequence
from fractions import Fraction
from functools import cached_property

from ...arithmetic import FLOAT, implied_by
from ...arithmetic.numbers import types_in
from ...arithmetic.scaled import Scaled
from ...arithmetic.vectors import others, pick
from ...errors import InputError, quote
from ...formula.expressions import Input, Node, apply, inputs
from ...formula.terms import Expression, Term
from ...report.numbers import show
from ...tables.columns import Batch, Column
from .model import Model
from .selection import evaluator, find_column, read_numbers, rows_at, truths

Levels = tuple[str, ...]
Factors = Mapping[Input, Sequence[str]]  # the levels of each


def factors_of(term: Term, factors: Container[Node]) -> list[Input]:
    return inputs(*(part.node for part in term.parts if part.node in factors))


def numeric_part(term: Term, factors: Container[Node]) -> Node:
    return apply("*", *(part.node for part in term.parts if part.node not in factors))


class Observations:
    """The usable rows of a batch, for these terms. After a fit, `factors` has its levels.

    The others are `excluded` by the condition, `dropped` for a missing value, or `weightless`.
    """

    def __init__(
        self, model: Model, batch: Batch, terms: Sequence[Term], factors: Factors | None = None
    ) -> None:
        self.model, self.terms, self.origin = model, terms, batch.origin
        self.dropped: list[int] = []
        self.excluded = self.weightless = 0
        self.batch = batch = self._chosen(batch, model.where) if model.where else batch
        weight, texts = model.weight, (model.formula, model.weights)
        leaves = inputs(*(term.node for term in terms), model.offset, weight)
        self.columns = {leaf: find_column(batch, leaf.name, texts) for leaf in leaves}
        cells = [c.cells for c in self.columns.values() if not batch.origin.endswith("line")]
        self.arithmetic = model.arithmetic or implied_by(cells, types_in(cells))
        self.labels: dict[Input, list[str]] = {}
        self.numbers: dict[Input, Scaled] = {}
        missing = self._read(factors)
        clusters = self._clusters(missing) if model.errors.cluster is not None else []
        self.dropped = sorted([*self.dropped, *pick(batch.rows, missing)])
        self.kept: Sequence[int] = (
            others(missing, len(batch.rows)) if missing else range(len(batch.rows))
        )
        self.evaluate = evaluator(self.numbers, batch, self.kept, self.arithmetic)
        if model.weights:
            self._drop_weightless(model.weights)
        self.rows = batch.rows
        if len(self.kept) < len(batch.rows):
            self.rows = pick(batch.rows, self.kept)
            self.labels = {leaf: pick(labels, self.kept) for leaf, labels in self.labels.items()}
        self.clusters = clusters and pick(clusters, self.kept)
        self.levels = [self._levels(term) for term in terms]

    @cached_property
    def values(self) -> list[Scaled]:
        """Of each term, apart from its factors."""
        return [self.evaluate(numeric_part(term, self.labels)) for term in self.terms]

    @cached_property
    def weights(self) -> Scaled | None:
        return self.evaluate(weight) if (weight := self.model.weight) else None

    def _chosen(self, batch: Batch, where: Expression) -> Batch:
        found = truths(where, batch, self.model.arithmetic or FLOAT)
        self.dropped = [row for row, truth in zip(batch.rows, found) if truth is None]
        self.excluded = found.count(False)
        if self.dropped and self.model.refuse_missing:
            raise InputError(
                f"{self.origin} {self.dropped[0]}: a value that where= needs is missing"
            )
        return rows_at(batch, [i for i, truth in enumerate(found) if truth])

    def _read(self, factors: Factors | None) -> set[int]:
        """Read each input as levels or as numbers. Give the rows that miss a value."""
        missing: set[int] = set()
        for leaf, column in self.columns.items():
            if leaf in factors if factors is not None else self._is_factor(leaf, column):
                self.labels[leaf], gaps = column.labels()
            else:
                self.numbers[leaf], gaps = read_numbers(leaf, column, self.arithmetic)
            missing.update(self._allowed(gaps, column))
        return missing

    def _clusters(self, missing: set[int]) -> list[str]:
        """Each row's cluster. Those that have none join the missing."""
        column = find_column(self.batch, str(self.model.errors.cluster), ())
        labels, gaps = column.labels()
        missing.update(self._allowed(gaps, column))
        return labels

    def _allowed(self, gaps: list[int], column: Column) -> list[int]:
        if gaps and self.model.refuse_missing:
            cell = quote(column.cells[gaps[0]])
            raise InputError(f"{column.place(gaps[0])}: the value is missing ({cell})")
        return gaps

    def _is_factor(self, leaf: Input, column: Column) -> bool:
        """A column of labels is one only if it always stands alone in a term."""
        if leaf.kind != "column" or not column.holds_labels():
            return leaf.kind == "factor"
        model = self.model
        parts = [part.node for term in model.formula.terms for part in term.parts]
        computed = [node for node in parts if not isinstance(node, Input)]
        return leaf not in inputs(*computed, model.response, model.offset, model.weight)

    def _drop_weightless(self, weights: Expression) -> None:
        ints, denominator = self.evaluate(weights.node)
        low = [i for i, value in enumerate(ints) if value <= 0]
        for i in low:
            if ints[i] or self.model.absolute:
                rule = (
                    "σ must be above 0" if self.model.absolute else "a weight must not be negative"
                )
                place, value = (
                    self.evaluate.place(i, inputs(weights.node)),
                    Fraction(ints[i], denominator),
                )
                raise InputError(f"{place}: {rule}, but is {show(value, 12)}")
        if low:
            self.weightless, self.kept = len(low), pick(self.kept, others(low, len(ints)))
            self.evaluate = evaluator(self.numbers, self.batch, self.kept, self.arithmetic)

    def _levels(self, term: Term) -> list[Levels] | None:
        factors = factors_of(term, self.labels) if self.labels else []
        return list(zip(*(self.labels[factor] for factor in factors))) if factors else None
