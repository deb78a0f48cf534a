"""New points and readings, as words of the command line or as rows of a file."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from ..arithmetic import EXACT
from ..errors import InputError, quote
from ..tables.account import Account
from ..tables.cells import is_number, number
from ..tables.columns import Batch, Column, Wanted
from ..tables.options import read_options
from ..tables.sources import parts
from .inputs import names_a_file, source
from .options import assignment, assignments

_SEVERAL_NUMBERS = r"[-+.\deE]*\d\.?([,;\s]+[-+.\deE]*\d\.?)+"


class Points(NamedTuple):
    names: list[str]  # as the report lists them
    data: list[Batch]


class Reading(NamedTuple):
    text: str
    value: Any  # None if it is missing
    column: str | None  # as `invert` is to be told it, if the reading has a name
    sample: str  # readings of one sample are replicates
    precision: dict[str, Any]  # its weights= or sigma=


def points(word: str, predictors: Sequence[str], keywords: Mapping[str, Any]) -> Points:
    """A word is a file, the value of a lone predictor such as 62, or a point such as a=1,b=2."""
    if names_a_file(word):
        batches = _table(word, keywords)
        return Points([name for b in batches for name in _row_names(b, predictors)], batches)
    if "=" not in word and len(predictors) != 1:
        example = ",".join(f"{name}=..." for name in predictors)
        raise InputError(f"{quote(word)} does not name the predictors, as in {example}")
    pairs = assignments(word) if "=" in word else [(predictors[0], word)]
    cells = {name: [_one_value(text, keywords)] for name, text in pairs}
    if len(cells) < len(pairs):
        raise InputError(f"{quote(word)} names a column twice; give each point on its own")
    options = read_options({"decimal": keywords.get("decimal")})
    return Points([word], [part.load() for part in parts(cells, options, Wanted())])


def readings(
    word: str,
    measured: str | None,
    by: str | None,
    precision: Mapping[str, str],
    keywords: Mapping[str, Any],
) -> Iterator[Reading]:
    """A word is a file, a number, or a number with its column's name, such as y=210."""
    if not names_a_file(word):
        if by:
            raise InputError(f"--by needs readings in a file, and {quote(word)} is none")
        name, text = assignment(word) if "=" in word else (None, word)
        own = {key: stated(value, [], keywords) for key, value in precision.items()}
        yield Reading(word, _number(text, keywords), name, "", own)
        return
    for batch in _table(word, keywords):
        column = _column(batch, measured)
        samples = _samples(_column(batch, by)) if by else [""] * len(batch.rows)
        each = {key: stated(text, [batch], keywords) for key, text in precision.items()}
        for i, value in enumerate(_values(column)):
            own = {key: v[i] if isinstance(v, list) else v for key, v in each.items()}
            yield Reading(column.cells[i].strip(), value, "y", samples[i], own)


def stated(text: str, batches: Sequence[Batch], keywords: Mapping[str, Any]) -> Any:
    """A number, or a column's values. Any other text is an expression, which the fit reads."""
    if is_number(text):
        return _number(text, keywords)
    if batches and text in batches[0].names:
        return [value for batch in batches for value in _values(batch.column(text))]
    return text


def _number(text: str, keywords: Mapping[str, Any]) -> Any:
    return number(_one_value(text, keywords), keywords.get("decimal", "."))


def _one_value(text: str, keywords: Mapping[str, Any]) -> str:
    """50,80 could be one number or two, so a comma is a decimal mark only if declared so."""
    declared = text.replace(",", ".", 1) if keywords.get("decimal") == "," else text
    if re.fullmatch(_SEVERAL_NUMBERS, declared.strip()):
        raise InputError(
            f"{quote(text)} could be one number or several: give each value on its own, "
            "or for a decimal comma add --decimal ,"
        )
    return text


def _table(name: str, keywords: Mapping[str, Any]) -> list[Batch]:
    batches = [part.load() for part in parts(source(name), read_options(keywords), Wanted())]
    sum((batch.account for batch in batches), Account())  # which checks that they agree
    return batches


def _column(batch: Batch, name: str | None) -> Column:
    try:
        return batch.column(name or "")
    except KeyError:
        listed = ", ".join(map(quote, batch.names[:12]))
        raise InputError(f"the new data have no column {quote(name)}, only {listed}") from None


def _row_names(batch: Batch, predictors: Sequence[str]) -> list[str]:
    columns = [_column(batch, name) for name in predictors]
    return [
        ",".join(f"{column.name}={column.cells[i].strip()}" for column in columns)
        for i in range(len(batch.rows))
    ]


def _values(column: Column) -> list[Any]:
    values, gaps = column.numbers(EXACT)
    missing = set(gaps)
    return [None if i in missing else value for i, value in enumerate(values.fractions())]


def _samples(column: Column) -> list[str]:
    labels, gaps = column.labels()
    if gaps:
        raise InputError(f"{column.place(gaps[0])}: the sample has no name")
    return labels
