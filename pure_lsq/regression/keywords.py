"""The keywords that every kind of fit takes: checking them, and reading the rows they ask for."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from ..arithmetic import Arithmetic
from ..errors import InputError, ShapeError, choose, quote
from ..matrix.entries import is_sequence, require_same_index
from ..tables.columns import Wanted, quoted_name
from ..tables.options import ReadOptions
from ..tables.sources import Part, as_cells, parts, two_columns
from .summing.model import Request

# The keywords of other tools, and ours for each.
_OUR_KEYWORDS = {
    **dict.fromkeys(["cov_type", "vcov", "se_type"], 'robust="HC3", cluster="firm" or lags=12'),
    **dict.fromkeys(["cov_kwds", "clusters", "groups"], 'cluster="firm"'),
    **dict.fromkeys(["subset", "filter", "query"], 'where="x > 0"'),
    **dict.fromkeys(["w", "weight", "sample_weight"], "weights="),
    **dict.fromkeys(["yerr", "absolute_sigma"], "sigma=, which is absolute, or weights="),
    **dict.fromkeys(["intercept", "fit_intercept"], "y ~ 0 + x for a model without one"),
    **dict.fromkeys(["p0", "x0", "guess"], "start=, in fit_nonlinear or fit_curve"),
    **{"offset": "offset(z) in the formula", "by": "fit_groups(formula, data, by=...)"},
    **{"na_values": "na=", "na_action": "missing=", "sep": "delimiter="},
}


def request_of(
    formula: str,
    weights: str | None,
    sigma: str | None,
    where: str | None,
    missing: str,
    arithmetic: Arithmetic | None,
) -> Request:
    choose("missing", missing, ("drop", "error"))
    if weights is not None and sigma is not None:
        raise InputError("give weights= or sigma=, not both")
    text, absolute = (weights, False) if sigma is None else (sigma, True)
    return Request(formula, text, absolute, False, missing == "error", arithmetic, where)


def with_formula(formula: str | None, data: Any, options: Mapping[str, Any]) -> tuple[str, Any]:
    """With no formula, the second of two columns is fitted on the first."""
    if formula is not None:
        return formula, data
    data, x, y = two_columns(data, options)
    return f"{quoted_name(y)} ~ {quoted_name(x)}", data


def refuse_foreign(options: Mapping[str, Any]) -> None:
    for name in _OUR_KEYWORDS.keys() & options.keys():
        raise InputError(f"there is no keyword {name}=; write {_OUR_KEYWORDS[name]}")
    for name in options.keys() & {"start", "bounds", "sigma_x"}:
        raise InputError(f"{name}= is for fit_nonlinear, which takes linear models too")


def check_hooks(executor: Any, progress: Any = None) -> None:
    if executor is not None and not hasattr(executor, "submit"):
        raise InputError(f"executor must be a concurrent.futures executor, not {quote(executor)}")
    if progress is not None and not callable(progress):
        raise InputError(f"progress must be a function of a count of rows, not {quote(progress)}")


def _row_weights(values: Any, name: str, data: Any) -> Any:
    """A list with a value for each row, or one value for all."""
    require_same_index(
        {f"{name}=": values, "the data": data, **(data if isinstance(data, Mapping) else {})}
    )
    return list(as_cells(values, name)) if is_sequence(values) else values


def as_columns(data: Any, **given: Any) -> tuple[list[str | None], dict[str, Any]]:
    """Each of the weights or σ as text; and the columns to add for those that were not text."""
    added = {
        f"{name}=": _row_weights(values, name, data)
        for name, values in given.items()
        if not isinstance(values, (str, type(None)))
    }
    return [f"{name}=" if f"{name}=" in added else text for name, text in given.items()], added


def read_parts(
    options: ReadOptions, wanted: Wanted, added: Mapping[str, Any], data: Any
) -> Iterator[Part]:
    names = [name for name in wanted.names if name not in added]
    stream = parts(data, options, wanted._replace(names=names))
    for name, values in added.items():
        stream = _with_column(stream, name, values)
    return stream


def _with_column(parts: Iterable[Part], name: str, values: Any) -> Iterator[Part]:
    """The parts with one more column: a list dealt out row by row, or one value for all rows."""
    used, is_list = 0, isinstance(values, list)
    for part in parts:
        batch, j = part.load(), len(part.names)
        size = len(batch.rows)
        cells, used = values[used : used + size] if is_list else [values] * size, used + size
        if len(cells) == size:
            yield batch._replace(names=[*batch.names, name], cells={**batch.cells, j: cells})
    if is_list and used != len(values):
        raise ShapeError(f"the data has {used} rows, but {name} has {len(values)} values")
