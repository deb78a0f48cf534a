"""The report of a nonlinear fit."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from ..regression.results.summary import (
    criteria,
    parameter_table,
    scatter,
    scatter_notes,
    weighting_notes,
)
from ..regression.summing.model import Model
from ..report.document import Block, Paragraph
from ..report.estimates import figure_table
from ..report.numbers import show


def blocks(title: str, model: Model, figures: Mapping[str, Any], level: Any) -> list[Block]:
    """`figures` are the fit's `to_dict`."""
    overall = {"rows": figures["n"], "R²": figures["r_squared"]}
    if not model.absolute:
        overall["rss"] = figures["rss"]
    remarks = [*figures["notes"], *scatter_notes(figures["chi2_p"]), *weighting_notes(model)]
    if not figures["df_resid"]:
        remarks.append("There are no more rows than parameters, so none is left to estimate σ.")
    values = [f"{name} = {show(value, 10)}" for name, value in figures["params"].items()]
    return [
        Paragraph(f"{title}, with {', '.join(values)}"),
        parameter_table(figures, level, "parameter"),
        figure_table(overall | scatter(model, figures) | criteria(model, figures)),
        *map(Paragraph, filter(None, [*remarks, figures["reading"]])),
    ]
