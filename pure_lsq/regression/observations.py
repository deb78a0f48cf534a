"""A batch of rows, read for a model: missing rows set aside, and each term evaluated."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from fractions import Fraction
from functools import partial
from typing import NamedTuple

from ..arithmetic import Arithmetic, implied_by
from ..arithmetic.numbers import looks_like_number, parse, types_in
from ..arithmetic.scaled import Scaled
from ..arithmetic.vectors import others, pick
from ..errors import InputError, quote
from ..report.numbers import show
from ..tables.columns import Batch, Column, quoted_name
from .evaluation import Evaluator
from .expressions import ONE, Node, derivative, inputs, number, square, subtrees
from .formula import CONSTANT, Formula, Term
from .syntax import nearest, pointing

Levels = tuple[str, ...]


class Model(NamedTuple):
    """All that is needed to turn rows into sums."""

    formula: Formula
    weights: str | None = None  # the column of weights, or of σ
    absolute: bool = False  # whether it holds σ
    sigma_of_y: bool = False  # whether that σ is of the response before its transform
    refuse_missing: bool = False
    arithmetic: Arithmetic | None = None  # None leaves it to the data

    @property
    def terms(self) -> list[Term]:
        """The constant, the formula's terms, and the response. Sums are kept for all of these."""
        return [CONSTANT, *self.formula.terms, self.formula.response]

    @property
    def predictors(self) -> list[Node]:
        return inputs(*(term.node for term in self.formula.terms))

    @property
    def axis(self) -> Node | None:
        """The lone predictor, in the units that the formula uses: days(t) stays in days."""
        if len(self.predictors) != 1:
            return None
        (leaf,) = self.predictors
        nodes = [node for term in self.formula.terms for node in subtrees(term.node)]
        days = ("/", leaf, number(86400))
        return days if leaf[0] == "seconds" and nodes.count(days) == nodes.count(leaf) else leaf

    @property
    def measured(self) -> Node | None:
        """The column that the response is a function of, if there is just one such."""
        own = [leaf for leaf in inputs(self.formula.response.node) if leaf not in self.predictors]
        return own[0] if len(own) == 1 else None

    @property
    def stretch(self) -> Node | None:
        """The derivative of a transformed response with respect to what was measured."""
        response, y = self.formula.response.parts[0].node, self.measured
        return derivative(response, y) if y and response != y else None

    @property
    def weight(self) -> Node | None:
        if self.weights is None:
            return None
        given = ("column", self.weights)
        if self.sigma_of_y and self.stretch:
            return ("/", ONE, square(("*", given, self.stretch)))
        return ("/", ONE, square(given)) if self.absolute else given


def factors_of(term: Term, is_factor: Mapping[Node, object]) -> list[Node]:
    return list(dict.fromkeys(part.node for part in term.parts if part.node in is_factor))


def numeric_part(term: Term, is_factor: Mapping[Node, object]) -> Node:
    return ("*", *(part.node for part in term.parts if part.node not in is_factor))


class Observations:
    """The usable rows of a batch, for these terms. After a fit, `factors` has its levels."""

    def __init__(
        self,
        model: Model,
        batch: Batch,
        terms: Sequence[Term],
        factors: Mapping[Node, list[str]] | None = None,
    ) -> None:
        self.origin, self.rows = batch.origin, batch.rows
        weight = model.weight
        leaves = inputs(*(term.node for term in terms), *filter(None, [weight]))
        self.columns = {leaf: _column(batch, leaf[1], model.formula) for leaf in leaves}
        cells = [c.cells for c in self.columns.values() if not batch.origin.endswith("line")]
        self.arithmetic = model.arithmetic or implied_by(cells, types_in(cells))
        self.labels: dict[Node, list[str]] = {}
        self.numbers: dict[Node, Scaled] = {}
        missing = self._read(_bare(model), factors, model.refuse_missing)
        self.dropped = pick(self.rows, sorted(missing))
        weightless = self._weightless(model, missing) if weight else set()
        self.weightless = len(weightless)
        if missing or weightless:
            self._keep(others(missing | weightless, len(self.rows)))
        place = partial(_place, self.origin, self.rows)
        self.evaluate = Evaluator(self.numbers, len(self.rows), self.arithmetic, place)
        self.values = [self.evaluate(numeric_part(term, self.labels)) for term in terms]
        self.levels = [self._levels(term) for term in terms]
        self.weights = self.evaluate(weight) if weight else None

    def _read(
        self, bare: set[Node], factors: Mapping[Node, list[str]] | None, refuse: bool
    ) -> set[int]:
        """Read each input as levels or as numbers. Give the rows that miss a value."""
        missing: set[int] = set()
        for leaf, column in self.columns.items():
            if factors is None:
                is_factor = leaf[0] == "factor" or (leaf in bare and column.holds_labels())
            else:
                is_factor = leaf in factors
            if is_factor:
                self.labels[leaf], gaps = column.labels()
            elif leaf[0] == "seconds":
                self.numbers[leaf], gaps = column.seconds(leaf[2])
            else:
                self.numbers[leaf], gaps = column.numbers(self.arithmetic)
            if gaps and refuse:
                cell = quote(column.cells[gaps[0]])
                raise InputError(f"{column.place(gaps[0])}: the value is missing ({cell})")
            if factors and is_factor and refuse:
                self.labels[leaf] = _as_known(self.labels[leaf], factors[leaf], column)
            missing.update(gaps)
        return missing

    def _weightless(self, model: Model, missing: set[int]) -> set[int]:
        leaf = ("column", model.weights)
        ints, denominator = self.numbers[leaf]
        low = {i for i, value in enumerate(ints) if value <= 0} - missing
        for i in sorted(low):
            if ints[i] or model.absolute:
                rule = "σ must be above 0" if model.absolute else "a weight must not be negative"
                value = show(Fraction(ints[i], denominator), 12)
                raise InputError(f"{self.columns[leaf].place(i)}: {rule}, but is {value}")
        return low

    def _keep(self, kept: list[int]) -> None:
        self.rows = pick(self.rows, kept)
        self.labels = {leaf: pick(labels, kept) for leaf, labels in self.labels.items()}
        self.numbers = {
            leaf: Scaled(pick(ints, kept), d) for leaf, (ints, d) in self.numbers.items()
        }

    def _levels(self, term: Term) -> list[Levels] | None:
        factors = factors_of(term, self.labels)
        return list(zip(*(self.labels[factor] for factor in factors))) if factors else None


def _place(origin: str, rows: Sequence[int], i: int, leaves: list[Node]) -> str:
    names = " and ".join(quote(leaf[1]) for leaf in leaves)
    return f"{origin} {rows[i]}" + (f", column {names}" if names else "")


def _as_known(labels: list[str], levels: list[str], column: Column) -> list[str]:
    """The labels as levels of the fit. The number 6 may stand for the level "6.0"."""
    by_value = {parse(level): level for level in levels if looks_like_number(level)}
    spelled = {}
    for label in set(labels).difference(levels):
        spelled[label] = by_value.get(parse(label)) if looks_like_number(label) else None
    if None in spelled.values():
        i = next(i for i, label in enumerate(labels) if spelled.get(label, label) is None)
        raise InputError(
            f"{column.place(i)}: the fit has not seen the level {quote(labels[i])}, only "
            f"{quote(levels)}"
        )
    return [spelled.get(label) or label for label in labels]


def _bare(model: Model) -> set[Node]:
    """The columns that only ever stand alone in a term. Nothing else can be a factor."""
    parts = [part.node for term in model.formula.terms for part in term.parts]
    computed = [node for node in parts if node[0] != "column"]
    numeric = inputs(*computed, model.formula.response.node, *filter(None, [model.weight]))
    return set(parts).difference(numeric)


def _column(batch: Batch, name: str, formula: Formula) -> Column:
    try:
        return batch.column(name)
    except KeyError:
        names = [quoted_name(own) for own in batch.names if own]
    listed = ", ".join(names[:12]) + ", ..." * (len(names) > 12)
    where = batch.origin.removesuffix(", line") if batch.origin != "row" else "the data"
    message = f"{where} has no column {quote(name)}{nearest(name, names) or '.'} It has: {listed}"
    if where.lower().endswith((".xlsx", ".xlsm")):
        message += "; --sheet (sheet=) reads another sheet"
    if name in formula.positions:
        raise pointing(formula.text, formula.positions[name], message)
    raise InputError(message)
