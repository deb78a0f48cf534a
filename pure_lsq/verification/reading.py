"""Claims from files. Numbers stay text, so that they keep the digits that they show."""

from __future__ import annotations

import re
from typing import Any
from unicodedata import normalize

from ..arithmetic import Rows
from ..arithmetic.vectors import transpose
from ..errors import InputError, quote
from ..tables.cells import is_missing, is_number, number, spelled_plainly
from ..tables.columns import Batch, Column, Wanted
from ..tables.options import read_options
from ..tables.reading import read_grid
from ..tables.sources import parts

# What R, broom, statsmodels, Stata and Excel call each figure, in lower case and unpunctuated.
_BY_TERM = {
    "coef": "coef coefficient coefficients estimate",
    "stderr": "stderr stderror se standarderror",
    "t": "t tvalue tstat statistic z zvalue",
    "p": "p pvalue prt pt prz pz sig",
    "low": "low conflow 0025 25 lower95",
    "high": "high confhigh 0975 975 upper95",
    "vif": "vif",
}
_OF_THE_FIT = {
    "r_squared": "rsquared r2 rsquare multiplersquared",
    "adj_r_squared": "adjrsquared adjr2 adjustedr2 adjustedrsquared adjustedrsquare",
    "f_statistic": "fstatistic f",
    "n": "n nobs observations",
    **{
        name: name.replace("_", "")
        for name in """rank df_resid df_model rss tss sigma sigma_squared f_p chi2 chi2_p
        log_likelihood aic bic durbin_watson""".split()
    },
}


def read_claim(source: Any, **options: Any) -> Rows:
    """A claimed vector or matrix, without any labels."""
    return read_grid(source, lambda batch: transpose(map(_texts, _split(batch)[1])), **options)


def read_published(source: Any, **options: Any) -> tuple[Any, dict[str, Any]]:
    """The coefficients and the other figures of a table, as `verify_fit` takes them.

    There is a row for each term and a column for each figure, or just one row of coefficients.
    """
    labels: list[str] = []
    rows: Rows = []
    for part in parts(source, read_options(options), Wanted()):
        names, columns = _split(part.load())
        headings = [column.name for column in columns]
        labels, rows = labels + names, rows + transpose(map(_texts, columns))
    if not rows:
        raise InputError("the claim has no rows of numbers")
    names = ["coef"] if len(headings) == 1 else [_figure(h, _BY_TERM) for h in headings]
    if len(rows) == 1 and not labels and "coef" not in names:
        is_unnamed = all(re.fullmatch(r"V\d+", heading) for heading in headings)
        return rows[0] if is_unnamed else dict(zip(headings, rows[0])), {}
    _check_headings(headings, names)
    figures = _labelled(labels, rows, names) if labels else dict(zip(names, transpose(rows)))
    if "low" in figures:
        low, high = figures.pop("low"), figures.pop("high")
        pairs = {term: (low[term], high.get(term)) for term in low} if labels else zip(low, high)
        figures["conf_int"] = pairs if labels else list(pairs)
    return figures.pop("coef"), figures


def _labelled(labels: list[str], rows: Rows, names: list[str]) -> dict[str, Any]:
    """A row that is named after a figure of the whole fit holds that one number."""
    figures: dict[str, Any] = {name: {} for name in names}
    for label, row in zip(labels, rows):
        if labels.count(label) > 1:
            raise InputError(f"the claim has several rows named {quote(label)}")
        # A term may be called n or rank. In a lone column, no blank cells tell that it is not one.
        is_term = any(row[1:]) or (len(row) == 1 and label.isalnum())
        if not is_term and (name := _figure(label, _OF_THE_FIT)):
            figures[name] = row[0]
            continue
        for name, cell in zip(names, row):
            if cell or name == "coef":
                figures[name][label] = cell
    return figures


def _figure(text: str, spellings: dict[str, str]) -> str:
    bare = re.sub(r"[\W_]", "", normalize("NFKC", text).lower())
    return next((name for name, words in spellings.items() if bare in words.split()), "")


def _check_headings(headings: list[str], names: list[str]) -> None:
    for heading, name in zip(headings, names):
        if not name or names.count(name) > 1:
            raise InputError(
                f"the claim's columns must be headed {', '.join(_BY_TERM)} or the like, "
                f"each once, not {quote(heading)}"
            )
    if "coef" not in names or ("low" in names) != ("high" in names):
        raise InputError("the claim needs a column coef, and both or neither of low and high")


def _split(batch: Batch) -> tuple[list[str], list[Column]]:
    """The rows' labels, from a first column with no name or no number; and the other columns."""
    columns = [c for c in map(batch.at, range(len(batch.names))) if c.name or any(c.cells)]
    first, *rest = columns
    if not rest or (first.name and any(map(is_number, first.cells))):
        return [], [column for column in columns if column.name]
    return [cell.strip() for cell in first.cells], [column for column in rest if column.name]


def _texts(column: Column) -> list[str]:
    """With a decimal point, and without stars of significance or brackets."""
    texts = [cell.strip("*() \t") for cell in column.cells]
    for i, text in enumerate(texts):
        if is_missing(text):
            continue
        digits = text.lstrip("<> ")
        try:
            number(digits, column.mark)  # which refuses a number with two readings
        except InputError as error:
            raise InputError(f"{column.place(i)}: {error}") from None
        readings = (spelled_plainly(digits, mark) for mark in (column.mark or "")[:1] + ".,")
        texts[i] = text.removesuffix(digits).strip() + next(filter(None, readings))
    return texts
