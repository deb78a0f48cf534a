"""Charts as SVG, drawn by leather."""

from __future__ import annotations

import re
import xml.etree.ElementTree as ET
from collections.abc import Iterable, Sequence
from decimal import Context, localcontext
from functools import cached_property
from math import isfinite, log10
from typing import Any, NamedTuple

from ..errors import InputError
from ..extras import require
from . import axes
from .document import printable
from .files import refuse_inputs, replacing

WIDTH = 720
MOST_POINTS = 2000
BLUE, RED, GREY = "#2b6cb0", "#c53030", "#718096"
_LETTERING = {"font-family": "Helvetica, Arial, sans-serif", "font-size": "13", "fill": "#222"}
_LETTERS_ACROSS = 76  # that fit along the x axis


class Series(NamedTuple):
    name: str  # in the legend, unless it is blank
    points: Sequence[tuple[Any, Any]]  # in a line, a y of None leaves a gap
    style: str = "dots"  # or "line", "thin" or "dashes"
    colour: str = BLUE


class Chart(NamedTuple):
    title: str
    x_name: str
    y_name: str
    series: Sequence[Series]
    height: int = 420
    times: bool = False  # whether x is in seconds since 1970
    groups: Sequence[str] = ()  # the names of x = 0, 1, 2 and so on


class Picture:
    """Charts, one above another, that share their x axis. A notebook shows it."""

    def __init__(self, charts: Sequence[Chart]) -> None:
        require("leather", "plot", "plotting")
        self.charts = [c._replace(series=list(map(_in_floats, c.series))) for c in charts]
        if not all(map(_points, self.charts)):
            raise InputError("there is nothing to plot within the range of floats")

    def labelled(self, title: str | None, x_name: str | None, y_name: str | None) -> Picture:
        """With each of these that is not None in place of its own."""
        given = {"title": title, "x_name": x_name, "y_name": y_name}
        names: dict[str, Any] = {key: str(text) for key, text in given.items() if text is not None}
        top = self.charts[0]._replace(**names)
        return Picture([top, *(chart._replace(x_name=top.x_name) for chart in self.charts[1:])])

    @cached_property
    def svg(self) -> str:
        charts = self.charts
        across = _x_axis(charts)
        ups = [axes.of_numbers((y for _, y in _points(c)), c.height // 42) for c in charts]
        indent = 1 + max(len(label) for up in ups for label in up.ticks.values())
        height = sum(chart.height for chart in charts)
        size = {"width": str(WIDTH), "height": str(height), "viewBox": f"0 0 {WIDTH} {height}"}
        root, top = ET.Element("svg", {"xmlns": "http://www.w3.org/2000/svg", **size}), 0
        for chart, up in zip(charts, ups):
            with localcontext(Context(prec=28)):  # leather works in the caller's decimal context
                drawing = _draw(chart, across, up, indent)
            ET.SubElement(root, "g", transform=f"translate(0 {top})").append(_for_print(drawing))
            top += chart.height
        return ET.tostring(root, encoding="unicode")

    def saved(self, path: Any, inputs: Iterable[Any] = ()) -> Picture:
        if path is not None:
            check_path(path, inputs)
            with replacing(path) as file:
                file.write(self.svg)
        return self

    def _repr_svg_(self) -> str:
        return self.svg


def check_path(path: Any, inputs: Iterable[Any]) -> None:
    refuse_inputs(path, inputs)
    if not str(path).lower().endswith(".svg"):
        raise InputError(f"plots are SVG, so the name must end in .svg, and {path} does not")
    require("leather", "plot", "plotting")


def finite(value: Any) -> float | None:
    try:
        return float(value) if value is not None and isfinite(value) else None
    except OverflowError:
        return None


def _in_floats(series: Series) -> Series:
    points = [(finite(x), finite(y)) for x, y in series.points]
    return series._replace(points=[(None, None) if None in point else point for point in points])


def _points(chart: Chart) -> list[tuple[float, float]]:
    return [point for series in chart.series for point in series.points if None not in point]


def _x_axis(charts: Sequence[Chart]) -> axes.Axis:
    """As many ticks as leave room for their labels."""
    if groups := charts[0].groups:
        return axes.of_groups([_cut(name, 18) for name in groups])
    values = [x for chart in charts for x, _ in _points(chart)]
    for room in range(9, 2, -1):
        axis = (axes.of_times if charts[0].times else axes.of_numbers)(values, room)
        if sum(len(label) + 3 for label in axis.ticks.values()) <= _LETTERS_ACROSS:
            break
    return axis


def _cut(text: str, most: int) -> str:
    text = printable(text)
    return text if len(text) <= most else f"{text[: most - 6]}…{text[-5:]}"


def _draw(chart: Chart, across: axes.Axis, up: axes.Axis, indent: int) -> Any:
    leather = require("leather", "plot", "plotting")
    drawing = leather.Chart(_cut(chart.title, 80))
    is_crowded = (
        len(across.ticks) * max(map(len, across.ticks.values()), default=0) > _LETTERS_ACROSS
    )
    drawing.add_x_scale(0, 1)
    drawing.add_y_scale(0, 1)
    drawing.add_x_axis(**_ticks(across, 0), name="" if is_crowded else _cut(chart.x_name, 80))
    drawing.add_y_axis(**_ticks(up, indent), name=_cut(chart.y_name, chart.height // 8))
    dots = sum(len(series.points) for series in chart.series if series.style == "dots")
    for series in chart.series:
        data = [
            (x, y) if x is None else (across.position(x), up.position(y)) for x, y in series.points
        ]
        if any(x is not None for x, _ in data):
            named = leather.Series(data, name=_cut(series.name, 40))
            drawing.add_series(named, _shape(leather, series, dots))
    group = drawing.to_svg_group(WIDTH, chart.height)
    for label in group.iterfind(".//g[@class='axis bottom']/g/text") if is_crowded else ():
        slant = f"rotate(-30 {label.get('x')} {label.get('y')})"
        label.attrib.update({"transform": slant, "text-anchor": "end"})
    return group


def _ticks(axis: axes.Axis, width: int) -> dict[str, Any]:
    """Labels of one `width` line the charts up."""
    labels = {axis.position(tick): label.rjust(width) for tick, label in axis.ticks.items()}
    return {"ticks": list(labels), "tick_formatter": lambda position, *_: labels[position]}


def _shape(leather: Any, series: Series, dots: int) -> Any:
    if series.style == "dots":
        shape = leather.Dots(series.colour, 3.5 if dots < 300 else 1.5)
    else:
        width = 2 if series.style == "line" else 1
        shape = leather.Line(series.colour, width, "5 4" if series.style == "dashes" else "none")
    if not series.name:
        shape.legend_to_svg = lambda *_: []
    return shape


def _for_print(drawing: ET.Element) -> ET.Element:
    """A white ground, plain letters, and coordinates to a hundredth of a pixel."""
    drawing[0].set("fill", "white")
    for element in drawing.iter():
        stated = {name: value for name, value in element.items() if value}  # "" is invalid SVG
        element.attrib = {name: re.sub(r"(\.\d\d)\d+", r"\1", v) for name, v in stated.items()}
        if element.tag == "text":
            element.attrib.update(_LETTERING)
    return drawing


def loss_by_step(history: Sequence[Any]) -> Picture:
    stride = len(history) // MOST_POINTS + 1
    steps = sorted({*range(0, len(history), stride), len(history) - 1})
    losses, name = [finite(history[step]) for step in steps], "loss"
    positive = [loss for loss in losses if loss]
    if len(positive) == len(losses) and positive[0] > 100 * positive[-1]:
        losses, name = [log10(loss) for loss in positive], "log10 of the loss"
    title = "Loss by step" + (f", thinned to one step in {stride}" if stride > 1 else "")
    return Picture([Chart(title, "step", name, [Series("", list(zip(steps, losses)), "line")])])
