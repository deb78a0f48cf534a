"""Charts as SVG, drawn by leather."""

from __future__ import annotations

import xml.etree.ElementTree as ET
from collections.abc import Iterable, Sequence
from decimal import Decimal
from math import isfinite, log10
from typing import Any, NamedTuple

from ..errors import InputError
from ..extras import require
from .document import printable
from .files import refuse_inputs, replacing

WIDTH = 720
MOST_POINTS = 2000
BLUE, RED, GREY = "#2b6cb0", "#c53030", "#718096"
_LETTERING = {"font-family": "Menlo, Consolas, monospace", "font-size": "13", "fill": "#333"}


class Series(NamedTuple):
    name: str
    points: Sequence[tuple[Any, Any]]  # in a line, a y of None leaves a gap
    style: str = "dots"  # or "line", or "dashes"
    colour: str = BLUE


class Chart(NamedTuple):
    title: str
    x_name: str
    y_name: str
    series: Sequence[Series]
    height: int = 420


class Picture:
    """An SVG picture. A notebook shows it."""

    def __init__(self, charts: Sequence[Chart]) -> None:
        height = sum(chart.height for chart in charts)
        size = {"width": str(WIDTH), "height": str(height), "viewBox": f"0 0 {WIDTH} {height}"}
        root, top = ET.Element("svg", {"xmlns": "http://www.w3.org/2000/svg", **size}), 0
        for chart in charts:
            ET.SubElement(root, "g", transform=f"translate(0 {top})").append(_draw(chart))
            top += chart.height
        for text in root.iter("text"):
            stated = {name: value for name, value in text.items() if value}  # "" is invalid SVG
            text.attrib = {**stated, **_LETTERING}
        self.svg = ET.tostring(root, encoding="unicode")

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


class _Axis:
    """Round ticks around the values. leather then sees only positions from 0 to 1."""

    def __init__(self, values: Iterable[float], intervals: int) -> None:
        ordered = sorted(values) or [0.0]
        low, high = Decimal(ordered[0]), Decimal(ordered[-1])
        span = high - low or abs(high) or Decimal(1)
        self.low, self.span = low - span / 25, span * 27 / 25 if high > low else span * 2 / 25
        unit = Decimal(10) ** (self.span / intervals).adjusted()
        step = next(unit * k for k in (1, 2, 5, 10) if unit * k * intervals >= self.span)
        counts = range(int(self.low / step) - 1, int((self.low + self.span) / step) + 2)
        ticks = {self.position(k * step): f"{float(k * step):.15g}" for k in counts}
        self.labels = {position: label for position, label in ticks.items() if 0 <= position <= 1}

    def position(self, value: float | Decimal) -> float:
        return round(float((Decimal(value) - self.low) / self.span), 4)

    def options(self, name: str, width: int = 0) -> dict[str, Any]:
        labels = [label.rjust(width) for label in self.labels.values()]
        return {
            "ticks": list(self.labels),
            "tick_formatter": lambda _, i, __: labels[i],
            "name": _fitted(name, 40),
        }


def _fitted(text: str, most: int) -> str:
    text = printable(text)
    return text if len(text) <= most else text[: most - 3] + "..."


def _finite(value: Any) -> float | None:
    try:
        return float(value) if value is not None and isfinite(value) else None
    except OverflowError:
        return None


def _draw(chart: Chart) -> Any:
    leather = require("leather", "plot", "plotting")
    points = [[(_finite(x), _finite(y)) for x, y in series.points] for series in chart.series]
    shown = [(x, y) for part in points for x, y in part if x is not None and y is not None]
    if not shown:
        raise InputError("there is nothing to plot within the range of floats")
    across = _Axis((x for x, _ in shown), 8)
    if max(map(len, across.labels.values()), default=0) > 8:
        across = _Axis((x for x, _ in shown), 4)
    up = _Axis((y for _, y in shown), chart.height // 42)
    drawing = leather.Chart(_fitted(chart.title, 72))
    drawing.add_x_scale(0, 1)
    drawing.add_y_scale(0, 1)
    drawing.add_x_axis(**across.options(chart.x_name))
    drawing.add_y_axis(**up.options(chart.y_name, 6))  # one width lines the charts up
    for series, part in zip(chart.series, points):
        gap = (None, None)
        data = [
            gap if x is None or y is None else (across.position(x), up.position(y)) for x, y in part
        ]
        if set(data) - {gap}:
            _add(drawing, series, data)
    return drawing.to_svg_group(WIDTH, chart.height)


def _add(drawing: Any, series: Series, data: Sequence[Any]) -> None:
    name, _, style, colour = series
    if style == "dots":
        drawing.add_dots(data, name=name, fill_color=colour, radius=3.5 if len(data) < 300 else 1.5)
    else:
        dashes, width = ("5 4", 1) if style == "dashes" else ("none", 2)
        drawing.add_line(data, name=name, stroke_color=colour, width=width, stroke_dasharray=dashes)


def loss_by_step(history: Sequence[Any]) -> Picture:
    stride = len(history) // MOST_POINTS + 1
    steps = sorted({*range(0, len(history), stride), len(history) - 1})
    losses = [_finite(history[step]) for step in steps]
    is_steep = all(losses) and losses[0] > 100 * losses[-1]  # type: ignore[operator]
    points = [
        (step, log10(loss) if loss and is_steep else loss) for step, loss in zip(steps, losses)
    ]
    title = "Loss by step" + (f", thinned to one step in {stride}" if stride > 1 else "")
    return Picture(
        [
            Chart(
                title,
                "step",
                "log10 of the loss" if is_steep else "loss",
                [Series("loss", points, "line")],
            )
        ]
    )
