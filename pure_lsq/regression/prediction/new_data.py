"""The points at which to predict, in any of the forms that `predict` takes."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping
from typing import Any

from ...errors import InputError, quote
from ...matrix.entries import is_sequence, require_same_index
from ...tables.columns import Batch, Wanted, folded
from ...tables.files import is_path
from ...tables.options import ReadOptions
from ...tables.sources import as_cells, batches, is_columns, parts
from ..summing.model import Errors, Model
from ..summing.observations import Factors, Observations


def new_data(
    model: Model, data: Any, columns: Mapping[str, Any], precision: Mapping[str, Any]
) -> tuple[Any, bool]:
    """The points in a form that the reader takes, and whether just one was given, as scalars.

    The weights or σ in `precision` must pair with them.
    """
    names = model.predictor_names
    _check_keywords(model, data, columns)
    data = columns if data is None else data
    if _is_one_record(data, names):
        data = dict(data)
    own = (
        {quote(k): v for k, v in data.items()} if isinstance(data, Mapping) else {"the data": data}
    )
    require_same_index({f"{name}=": values for name, values in precision.items()} | own)
    if not is_columns(data) and not hasattr(data, "read") and not _names_a_file(data):
        data = list(data) if isinstance(data, Iterator) else data
        if is_sequence(data) and any(
            hasattr(item, "keys") or isinstance(item, Batch) for item in list(data)[:1]
        ):
            return data, False
        if len(names) != 1:
            raise InputError(f"name the predictors of each point, as in a dict of {quote(names)}")
        data = {names[0]: data}
    if not isinstance(data, Mapping):
        return data, False
    lists = {key: as_cells(value, key) for key, value in data.items() if is_sequence(value)}
    size = max(map(len, lists.values()), default=1)
    return {key: lists.get(key, [value] * size) for key, value in data.items()}, not lists


def _check_keywords(model: Model, data: Any, columns: Mapping[str, Any]) -> None:
    """A mistyped option would otherwise pass for a column that the model does not use."""
    names = model.predictor_names
    known = set(map(folded, [*names, *model.formula.positions, *model.columns]))
    for name in (name for name in columns if folded(name) not in known):
        raise InputError(
            f"{name}= is no column of the fit; predict takes {quote(names)}, and the options "
            "interval=, level=, weights= and sigma="
        )
    if data is not None and columns:
        raise InputError("give the points either as data or as keywords, not both")
    if data is None and (hidden := {"interval", "level", "weights", "sigma"}.intersection(names)):
        raise InputError(f"{hidden.pop()}= is an option of predict, so give the points as a dict")


def _is_one_record(data: Any, names: list[str]) -> bool:
    """A row of a data frame is a Series, like a column, but its index holds the names."""
    if is_columns(data) or not hasattr(data, "keys"):
        return False
    keys = {folded(key) for key in data.keys() if isinstance(key, str)}  # noqa: SIM118 - no dict
    return keys.issuperset(map(folded, names))


def _names_a_file(data: Any) -> bool:
    return is_path(data) and os.path.exists(data)


def observed(model: Model, data: Any, factors: Factors) -> Iterator[Observations]:
    """The model's terms at the points. A level that is not among the `factors` is refused."""
    model = model._replace(weights=None, where=None, errors=Errors())
    names = model.predictor_names
    if not names and isinstance(data, Mapping) and not data:
        data = {"": [0]}
    for batch in batches(parts(data, ReadOptions(), Wanted(names, everything=not names))):
        seen = Observations(model, batch, model.terms[:-1], factors)
        for leaf, labels in seen.labels.items():
            if unknown := set(labels).difference(factors[leaf]):
                i = next(i for i, label in enumerate(labels) if label in unknown)
                raise InputError(
                    f"{seen.columns[leaf].place(seen.kept[i])}: the fit has not seen the level "
                    f"{quote(labels[i])}, only {quote(factors[leaf])}"
                )
        yield seen
