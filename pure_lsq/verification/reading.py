"""Claims from files. Numbers stay text, so that they keep the digits that they show."""

from __future__ import annotations

import re
from typing import Any

from ..arithmetic import Rows
from ..arithmetic.vectors import transpose
from ..errors import InputError, quote
from ..tables.cells import is_missing, is_number, number, spelled_plainly
from ..tables.columns import Batch, Column, Wanted
from ..tables.options import read_options
from ..tables.reading import read_grid
from ..tables.sources import parts

# The headings of R, broom, statsmodels, Stata and Excel, in lower case and without punctuation.
_HEADINGS = {
    "coef": "coef coefficient coefficients estimate",
    "stderr": "stderr stderror se standarderror",
    "t": "t tvalue tstat statistic z zvalue",
    "p": "p pvalue prt pt prz pz sig",
    "low": "low conflow 0025 25 lower95",
    "high": "high confhigh 0975 975 upper95",
    "vif": "vif",
}
_FIGURE = {heading: name for name, headings in _HEADINGS.items() for heading in headings.split()}
_OF_THE_FIT = """n rank df_resid df_model rss tss sigma sigma_squared r_squared adj_r_squared
f_statistic f_p chi2 chi2_p log_likelihood aic bic durbin_watson""".split()


def read_claim(source: Any, **options: Any) -> Rows:
    """A claimed vector or matrix, without any labels."""
    return read_grid(source, lambda batch: transpose(map(_texts, _numbers(batch))), **options)


def _numbers(batch: Batch) -> list[Column]:
    """A first column holds labels if it has no name, or no number."""
    first, *rest = map(batch.at, range(len(batch.names)))
    is_labels = rest and not (first.name and any(map(is_number, first.cells)))
    return [column for column in (rest if is_labels else [first, *rest]) if column.name]


def _texts(column: Column) -> list[str]:
    """With a decimal point, and without the stars of significance."""
    texts = []
    for i, cell in enumerate(column.cells):
        text = str(cell).strip().rstrip("* ")
        digits = text.lstrip("<> ")
        if is_missing(text):
            texts.append(text)
            continue
        try:
            number(digits, column.mark)  # which refuses a number with two readings
        except InputError as error:
            raise InputError(f"{column.place(i)}: {error}") from None
        readings = (spelled_plainly(digits, mark) for mark in (column.mark or "")[:1] + ".,")
        texts.append(text[: -len(digits)].strip() + next(filter(None, readings)))
    return texts


def read_published(source: Any, **options: Any) -> tuple[Any, dict[str, Any]]:
    """The coefficients and the other figures of a table, as `verify_fit` takes them.

    A row for each term, and a column for each figure. A row that is named after a figure of the
    whole fit, such as r_squared, holds that one number.
    """
    labels: list[str] = []
    rows: Rows = []
    for part in parts(source, read_options(options), Wanted()):
        numbers = _numbers(batch := part.load())
        headings = [column.name for column in numbers]
        rows += transpose(map(_texts, numbers))
        labels += [] if batch.names[0] in headings else map(str.strip, batch.at(0).cells)
    if not (columns := transpose(rows)):
        raise InputError("the claim has no rows of numbers")
    if len(rows) == 1 and not labels:
        is_unnamed = all(re.fullmatch(r"V\d+", heading) for heading in headings)
        if is_unnamed or "coef" not in map(_figure_name, headings):
            return rows[0] if is_unnamed or len(rows[0]) == 1 else dict(zip(headings, rows[0])), {}
    whole = [i for i, label in enumerate(labels) if label in _OF_THE_FIT and not any(rows[i][1:])]
    if len(columns) == 1:  # then only its name tells a figure from a term, which may be n or rank
        whole = [i for i in whole if "_" in labels[i]]
    figures: dict[str, Any] = {labels[i]: rows[i][0] for i in whole}
    for name, column in zip(_figure_names(headings), columns):
        cells = {
            label: cell
            for i, (label, cell) in enumerate(zip(labels, column))
            if i not in whole and cell
        }
        figures[name] = cells if labels else column
    if "low" in figures:
        low, high = figures.pop("low"), figures.pop("high")
        figures["conf_int"] = (
            {t: (low[t], high.get(t)) for t in low} if labels else list(zip(low, high))
        )
    return figures.pop("coef"), figures


def _figure_name(heading: str) -> str:
    return _FIGURE.get(re.sub(r"[\W_]", "", heading.lower()), "")


def _figure_names(headings: list[str]) -> list[str]:
    if len(headings) == 1:
        return ["coef"]
    names = list(map(_figure_name, headings))
    for heading, name in zip(headings, names):
        if not name or names.count(name) > 1:
            raise InputError(
                f"the claim's columns must be headed {', '.join(_HEADINGS)} or the like, "
                f"each once, not {quote(heading)}"
            )
    if "coef" not in names or ("low" in names) != ("high" in names):
        raise InputError("the claim needs a column coef, and both or neither of low and high")
    return names
