"""`fit_groups`: the same model, fitted apart to the rows of each level of a column."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from ..arithmetic import FLOAT
from ..errors import InputError, MissingDataWarning, quote
from ..formula.terms import parse_condition, parse_formula
from ..report.document import Block, Heading, Paragraph, Table
from ..report.estimates import plus_minus
from ..report.numbers import show
from ..report.rendering import Report
from ..tables.cells import label
from ..tables.columns import Batch, Wanted, folded
from ..tables.options import ReadOptions, read_options
from .estimation.describe import counted
from .estimation.design import in_order
from .fitting import fit, warn
from .keywords import as_columns, read_parts, with_formula
from .results.linear import Fit
from .summing.selection import find_column, rows_at, truths


class Groups(Report, Mapping[str, Fit]):
    """The fit of each level, in order. `n_dropped` rows had no level."""

    def __init__(
        self, formula: str, by: str, fits: dict[str, Fit], n_dropped: int, n_excluded: int
    ) -> None:
        self.formula, self.by, self._fits = formula, by, fits
        self.n_dropped = n_dropped + sum(own.n_dropped for own in fits.values())
        self.n_excluded = n_excluded

    def __getitem__(self, level: Any) -> Fit:
        return self._fits[label(level)]

    def __iter__(self) -> Iterator[str]:
        return iter(self._fits)

    def __len__(self) -> int:
        return len(self._fits)

    def to_dict(self, level: Any = 0.95) -> dict[str, Any]:
        groups = {name: own.to_dict(level) for name, own in self.items()}
        counts = {"n_dropped": self.n_dropped, "n_excluded": self.n_excluded}
        return {"formula": self.formula, "by": self.by, **counts, "groups": groups}

    def blocks(self) -> list[Block]:
        terms = list(dict.fromkeys(term for own in self.values() for term in own.coef))
        is_absolute = any(own.chi2 is not None for own in self.values())
        rows = [
            [
                name,
                str(own.n),
                *(_estimate(own, term) for term in terms),
                show(own.chi2 if is_absolute else own.sigma, 4),
                show(own.r_squared, 4),
            ]
            for name, own in self.items()
        ]
        kinds = dict.fromkeys(own.errors for own in self.values() if own.errors)
        robust = f", which is robust: {'; '.join(kinds)}" if kinds else ""
        left_out = {"with missing values": self.n_dropped, "that fail where=": self.n_excluded}
        return [
            Heading(f"{self.formula}, for each {self.by}"),
            Table([self.by, "rows", *terms, "χ²" if is_absolute else "σ", "R²"], rows),
            Paragraph(f"Each estimate is ± its standard error{robust}."),
            *map(Paragraph, self._baseline_notes()),
            *(Paragraph(f"Rows left out {why}: {n:,}.") for why, n in left_out.items() if n),
        ]

    def _baseline_notes(self) -> Iterator[str]:
        """A group that lacks a factor's first level has another, which changes what terms mean."""
        groups: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
        for name, own in self.items():
            for factor, level in own.baselines.items():
                groups[factor][level].append(name)
        for factor, by_level in groups.items():
            if len(by_level) == 1:
                yield f"The baseline of {factor} is {next(iter(by_level))}."
                continue
            each = (f"{level} for {self.by} = {', '.join(own)}" for level, own in by_level.items())
            yield (
                f"The groups' estimates do not compare, as the baseline of {factor} differs: "
                f"{'; '.join(each)}. With baseline=, choose a level that all groups have."
            )


def _estimate(own: Fit, term: str) -> str:
    return plus_minus(own.coef[term], own.stderr[term]) if term in own.coef else "-"


def fit_groups(
    formula: str | None, data: Any, by: str, *, where: str | None = None, **options: Any
) -> Groups:
    """Fit the model to each level of the column `by`. The other keywords are those of `fit`.

    >>> data = {"run": [1, 1, 2, 2], "x": [0, 1, 0, 1], "y": [1, 3, 1, 4]}
    >>> {run: f.coef["x"] for run, f in fit_groups("y ~ x", data, by="run").items()}
    {'1': 2.0, '2': 3.0}
    """
    if not isinstance(by, str):
        raise InputError(f"by must be a column's name, not {quote(by)}")
    formula, data = with_formula(formula, data, options)
    reading = read_options({key: options.pop(key) for key in ReadOptions._fields if key in options})
    parsed, split = parse_formula(formula), _Split(by, where, options.get("missing") == "error")
    (options["weights"], options["sigma"]), added = as_columns(
        data, weights=options.get("weights"), sigma=options.get("sigma")
    )
    for part in read_parts(reading, Wanted(), added, data):
        split.add(part.load(), hide=parsed.has_dot and by not in parsed.positions)
    if not split.batches:
        raise InputError(
            f"there are no rows to fit; {split.n_excluded:,} failed where=, "
            f"and {split.n_dropped:,} had missing values"
        )
    if split.n_dropped:
        rows = counted(split.n_dropped, "row")
        warn(f"Dropped {rows} with no value for by= or where=.", MissingDataWarning)
    fits = {
        level: _fit_of(f"{by} = {level}", formula, split.batches[level], options)
        for level in in_order(split.batches, split.order)
    }
    return Groups(formula, by, fits, split.n_dropped, split.n_excluded)


class _Split:
    """The chosen rows of each level."""

    def __init__(self, by: str, where: str | None, refuse_missing: bool) -> None:
        self._by, self._where, self._refuse_missing = by, where, refuse_missing
        self.batches: dict[str, list[Batch]] = defaultdict(list)
        self.order: Sequence[str] = ()
        self.n_dropped = self.n_excluded = 0

    def add(self, batch: Batch, hide: bool) -> None:
        """With `hide`, the column of levels loses its name, so that a dot does not take it in."""
        column, rows = find_column(batch, self._by, []), defaultdict(list)
        chosen: list[bool | None] = [True] * len(batch.rows)
        if self._where is not None:
            chosen = truths(parse_condition(self._where, batch.names), batch, FLOAT)
        for i, (level, truth) in enumerate(zip(column.labels()[0], chosen)):
            if level and truth:
                rows[level].append(i)
            elif truth is False:
                self.n_excluded += 1
            elif self._refuse_missing:
                raise InputError(
                    f"{batch.origin} {batch.rows[i]}: by= or where= needs a missing value"
                )
            else:
                self.n_dropped += 1
        if hide:
            batch = batch._replace(names=[n * (folded(n) != folded(self._by)) for n in batch.names])
        for level, own in rows.items():
            self.batches[level].append(rows_at(batch, own))
        self.order = column.order


def _fit_of(group: str, formula: str, batches: list[Batch], options: dict[str, Any]) -> Fit:
    try:
        result = fit(formula, batches, **options)
    except InputError as error:
        raise type(error)(f"in the group {group}: {error}") from None
    if result.n < len(result.coef):
        raise InputError(
            f"the group {group} is too small to fit: the model has {len(result.coef)} terms, and "
            f"the group's rows number {result.n}; leave it out with where="
        )
    return result
