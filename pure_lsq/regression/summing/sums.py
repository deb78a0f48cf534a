"""The exact moments of a regression, and what was seen of its rows.

They are all that least squares needs of the data, and they add. So rows can arrive in any order,
in any batches and on any machine, and the result is the same to the last bit. Levels are recorded
as they appear, and a baseline is chosen only at the end.
"""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction

from ... import limits
from ...arithmetic import FLOAT, Arithmetic, wider
from ...errors import InputError, LimitError, quote
from ...formula.expressions import Input, Node, apply, inputs, operands, operator_of, subtrees
from ...tables.account import Account
from ...tables.columns import Batch, quoted_name
from ...tables.sources import Part
from .model import Model
from .observations import Observations
from .products import Products
from .selection import rows_at
from .strata import Size, Stratum, bits_known, strata_of

LISTED_ROWS = 1000  # of those dropped; the rest are only counted
_FEW_ROWS = 32  # whose exact quotients may share a denominator


class Sums:
    def __init__(self) -> None:
        self.strata: dict[Size, Stratum] = {}
        self.n = self.n_dropped = self.n_weightless = self.n_excluded = 0
        self.dropped: list[tuple[str, int]] = []
        self.account = Account()  # of the files that were read
        self.levels: dict[Input, set[str]] = {}
        self.orders: dict[Input, list[str]] = {}  # of the levels, where the data declare one
        self.first_cells: dict[tuple[Input, bool], str] = {}  # by input, and whether it is a level
        self.ranges: dict[Node, tuple[Fraction, Fraction]] = {}  # kept for a lone predictor
        self.known: dict[Input, int] = {}  # the bits of all inputs but whole numbers and times
        self.log_density: Fraction | None = Fraction(0)  # Σ ½·log w + log|dresponse/dy|
        self.arithmetic: Arithmetic = FLOAT
        self.rounded_in: set[Arithmetic] = set()

    @property
    def products(self) -> Products:
        """Over all the rows."""
        total = Products()
        for stratum in self.strata.values():
            total.absorb(stratum.products)
        return total

    @property
    def n_read(self) -> int:
        return self.n + self.n_dropped + self.n_weightless + self.n_excluded

    def absorb(self, other: Sums) -> None:
        """Add the other sums to these."""
        for size, stratum in other.strata.items():
            self.strata.setdefault(size, Stratum()).absorb(stratum)
        self.n += other.n
        self.n_dropped += other.n_dropped
        self.n_weightless += other.n_weightless
        self.n_excluded += other.n_excluded
        self.dropped = (self.dropped + other.dropped)[:LISTED_ROWS]
        self.account += other.account
        for leaf, levels in other.levels.items():
            self.levels.setdefault(leaf, set()).update(levels)
        for leaf, order in other.orders.items():
            self.orders[leaf] = min(order, self.orders.get(leaf, order))
        for axis, ends in other.ranges.items():
            both = ends + self.ranges.get(axis, ())
            self.ranges[axis] = min(both), max(both)
        for leaf, bits in other.known.items():
            self.known[leaf] = max(bits, self.known.get(leaf, 0))
        self.first_cells = {**other.first_cells, **self.first_cells}
        mine, theirs = self.log_density, other.log_density
        self.log_density = None if mine is None or theirs is None else mine + theirs
        self.arithmetic = wider(self.arithmetic, other.arithmetic)
        self.rounded_in |= other.rounded_in
        self.check()

    def require_rows(self, where: str | None) -> None:
        causes = {
            f"failed where={quote(where)}": self.n_excluded,
            "had missing values": self.n_dropped,
            "had zero weight": self.n_weightless,
        }
        if not self.n:
            lost = "".join(f"; {count:,} {cause}" for cause, count in causes.items() if count)
            raise InputError(f"there are no rows to fit{lost}")

    def check(self) -> None:
        for leaf, levels in self.levels.items():
            if (leaf, False) in self.first_cells:
                raise InputError(
                    f"{self.first_cells[leaf, True]} is not a number; correct it, or if these are "
                    f"a formula's categories, write C({quoted_name(leaf.name)})"
                )
            try:
                limits.LEVELS.check(len(levels))
            except LimitError as error:
                raise LimitError(f"column {quote(leaf.name)}: {error}") from None


def sums_of(model: Model, part: Part) -> Sums:
    """The sums of one part of the data. This is the work that an executor shares out."""
    seen = Observations(model, part.load(), model.terms)
    sums = counts_of(seen)
    if sums.n:
        _add_products(seen, sums)
    return sums


def counts_of(seen: Observations) -> Sums:
    """What was seen of the rows, with no products yet."""
    sums = Sums()
    sums.n, sums.n_dropped = len(seen.rows), len(seen.dropped)
    sums.n_weightless, sums.n_excluded = seen.weightless, seen.excluded
    sums.dropped = [(seen.origin, row) for row in seen.dropped[:LISTED_ROWS]]
    sums.arithmetic, sums.account = seen.arithmetic, seen.batch.account
    if sums.n:
        _describe_inputs(seen, sums)
        sums.check()
    return sums


def _describe_inputs(seen: Observations, sums: Sums) -> None:
    sums.levels = {leaf: set(labels) for leaf, labels in seen.labels.items()}
    first, axis = seen.kept[0], seen.model.axis
    for leaf, column in seen.columns.items():
        cell = f"{column.place(first)}: {quote(column.cells[first])}"
        sums.first_cells[leaf, leaf in seen.labels] = cell
        if leaf in seen.labels:
            sums.orders.update({leaf: list(column.order)} if column.order else {})
        elif leaf.kind == "column" and (
            bits := bits_known(seen.evaluate(leaf), column, seen.arithmetic)
        ):
            sums.known[leaf] = bits
    if axis and not seen.labels:
        ints, d = seen.evaluate(axis)
        sums.ranges[axis] = Fraction(min(ints), d), Fraction(max(ints), d)


def _add_products(seen: Observations, sums: Sums) -> None:
    """Exact quotients need a denominator as long as their column, so those are added by halves."""
    if seen.arithmetic.exact and len(seen.rows) > _FEW_ROWS and _has_quotients(seen.model):
        middle = len(seen.kept) // 2
        for half in (seen.kept[:middle], seen.kept[middle:]):
            sums.absorb(_products_alone(seen, rows_at(seen.batch, half)))
        return
    sums.strata = strata_of(seen)
    sums.log_density = log_density(seen)
    sums.rounded_in = {seen.arithmetic} if seen.evaluate.rounded else set()


def _products_alone(whole: Observations, batch: Batch) -> Sums:
    model, sums = whole.model._replace(where=None, arithmetic=whole.arithmetic), Sums()
    _add_products(Observations(model, batch, whole.terms, whole.labels), sums)
    return sums


def _has_quotients(model: Model) -> bool:
    nodes: Sequence[Node | None] = [*(term.node for term in model.terms), model.weight]
    parts = (part for node in nodes if node for part in subtrees(node))
    return any(operator_of(part) == "/" and inputs(operands(part)[1]) for part in parts)


def log_density(seen: Observations) -> Fraction | None:
    """What weights and a transformed response add to the log-likelihood, if that is finite."""
    total = Fraction(0)
    for node, share in ((seen.model.weight, Fraction(1, 2)), (seen.model.jacobian, Fraction(1))):
        if node:
            try:
                ints, d = seen.evaluate(apply("log", apply("abs", node)))
            except InputError:  # as for sqrt(y) at y = 0
                return None
            total += share * Fraction(sum(ints), d)
    return total
