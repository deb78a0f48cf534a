"""What the picture of a fit shows: the data with the fit, and below them the residuals."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from heapq import heappush, heappushpop
from math import inf
from random import Random
from typing import Any, NamedTuple, Optional

from ..arithmetic.scaled import Scaled
from ..errors import InputError
from .estimates import percent
from .plots import BLUE, GREY, MOST_POINTS, RED, Chart, Picture, Series, finite

# Okabe and Ito's colours, which stay apart for colour-blind readers.
COLOURS = "#0072b2 #d55e00 #009e73 #cc79a7 #e69f00 #56b4e9 #000000 #999999".split()
MOST_GROUPS = 36  # that have room for their names on an axis
_OUTLIERS = 20  # the largest residuals survive any thinning
_FIRST_SAMPLES, _MOST_SAMPLES = 64, 12_000
_GAP = (None, None)

Band = Optional[tuple[Any, Any, Any]]  # the fit and its interval, or None where it has no value
Model = Callable[[str, list[float]], Sequence[Band]]  # for a group, at these x


class Row(NamedTuple):
    x: Any
    y: Any
    residual: Any
    weight: Any = 1  # 1/σ², where the fit has each row's σ
    group: str = ""


class Captions(NamedTuple):
    title: str
    x: str
    y: str
    level: Any = 0.95
    weighting: str | None = None  # "weights" or "sigma"
    times: bool = False  # whether x is in seconds since 1970
    groups: str = ""  # what they are levels of


def in_floats(values: Scaled) -> list[float | None]:
    """Rows are plotted from their exact values, as a fit's own few digits could merge them."""
    limit = values.denominator * 10**308
    return [n / values.denominator if abs(n) < limit else None for n in values.ints]


def with_curves(
    rows: Iterable[Row], model: Model, captions: Captions, groups: Sequence[str] = ("",)
) -> Picture:
    """y against x, with a colour and a curve for each group. A lone curve has its band."""
    shown, name = _thinned(rows)
    heights = [row.y for row in shown]
    reach = max(heights) - min(heights) or abs(heights[0]) or 1.0
    window = (min(heights) - reach, max(heights) + reach)  # so that a pole flattens nothing
    colours, series = dict(zip(groups, COLOURS)), []
    for group, colour in colours.items():
        xs = sorted({row.x for row in shown if row.group == group})
        samples = _sampled(model, group, xs, window)
        fit, low, high = ([(x, band[i]) for x, band in samples.items()] for i in range(3))
        style = "line" if len(samples) < MOST_POINTS else "thin"
        if len(groups) > 1:
            series.append(Series(f"{captions.groups} = {group}", fit, style, colour))
            continue
        series.append(Series("fit", fit, style, RED))
        if style == "line":
            band = [*low, _GAP, *high]
            series.append(Series(f"{percent(captions.level)} confidence", band, "dashes", GREY))
    if len(groups) > 1 and name == "data":
        name = ""
    return _picture(shown, name, colours, series, captions)


def by_group(rows: Iterable[Row], means: Mapping[str, Band], captions: Captions) -> Picture:
    """A one-way layout: the groups along the axis, each with its mean and that mean's interval."""
    places, shift = {group: i for i, group in enumerate(means)}, Random(0).uniform
    shown, name = _thinned(row._replace(x=places[row.group] + shift(-0.15, 0.15)) for row in rows)
    levels: list[tuple[Any, Any]] = []
    intervals: list[tuple[Any, Any]] = []
    for x, band in enumerate(means.values()):
        mean, low, high = band or (None, None, None)
        levels += [(x - 0.3, mean), (x + 0.3, mean), _GAP]
        intervals += [(x + 0.25, low), (x + 0.25, high), _GAP]
    series = [
        Series("mean", levels, "line", RED),
        Series(f"{percent(captions.level)} confidence", intervals, "line", GREY),
    ]
    return _picture(shown, name, {}, series, captions, list(means))


def against_fitted(rows: Iterable[Row], captions: Captions) -> Picture:
    """For several predictors. Each row's x becomes its fitted value."""
    shown, name = _thinned(map(_at_fitted, rows))
    diagonal = [(x, x) for x in (min(shown).x, max(shown).x)]
    return _picture(shown, name, {}, [Series("observed = fitted", diagonal, "line", RED)], captions)


def _at_fitted(row: Row) -> Row:
    y, residual = finite(row.y), finite(row.residual)
    return row._replace(x=None if y is None or residual is None else y - residual)


def _thinned(rows: Iterable[Row]) -> tuple[list[Row], str]:
    """The rows to show, in floats with weighted residuals, and their name in the legend.

    The sample is random, since every k-th row could hide a pattern of period k.
    """
    chance, count = Random(0).random, 0
    sample: list[tuple[float, int, Row]] = []
    largest: list[tuple[float, int, Row]] = []
    for *numbers, group in rows:
        x, y, residual, weight = map(finite, numbers)
        if not (x is None or y is None or residual is None or weight is None):
            row = Row(x, y, residual * weight**0.5, weight, group)
            (heappush if count < MOST_POINTS else heappushpop)(sample, (chance(), count, row))
            (heappush if count < _OUTLIERS else heappushpop)(largest, (abs(row[2]), count, row))
            count += 1
    if not count:
        raise InputError("there is nothing to plot within the range of floats")
    kept = [row for _, row in sorted({i: row for _, i, row in sample + largest}.items())]
    return kept, "data" if len(kept) == count else f"data, thinned to {len(kept):,} of {count:,}"


def _sampled(
    model: Model, group: str, xs: Sequence[float], window: tuple[float, float]
) -> dict[float, list[float | None]]:
    """The curve, at enough points that straight lines between them are true to about a pixel.

    An interval is split at a random place, since an even grid takes a fast cycle for a slow one.
    Its parts are split again if it or a neighbour was bent: one can pass by luck, but hardly three.
    """
    share, tolerance = Random(0).uniform, (window[1] - window[0]) / 1000
    samples: dict[float, list[float | None]] = {}

    def measure(places: list[float]) -> None:
        for x, band in zip(places, model(group, places)):
            heights = map(finite, band or (None, None, None))
            samples[x] = [y if y is None or window[0] <= y <= window[1] else None for y in heights]

    def bend(a: float, x: float, b: float) -> float:
        left, middle, right = samples[a][0], samples[x][0], samples[b][0]
        if left is None or middle is None or right is None:
            return 0 if left is middle is right else inf
        return abs(middle - left - (right - left) * ((x - a) / (b - a)))

    if not xs:
        return samples
    even = [xs[0] + (xs[-1] - xs[0]) / _FIRST_SAMPLES * i for i in range(_FIRST_SAMPLES)]
    grid = sorted({*even, *xs[:: len(xs) // _FIRST_SAMPLES + 1], xs[-1]})
    measure(grid)
    intervals, finest = list(zip(grid, grid[1:])), (xs[-1] - xs[0]) / 1e6
    while intervals and len(samples) < _MOST_SAMPLES:
        splits = [(a, a + (b - a) * share(0.35, 0.65), b) for a, b in intervals]
        measure([x for _, x, _ in splits])
        bent = [b - a > finest and bend(a, x, b) > tolerance for a, x, b in splits]
        unsure = [split for i, split in enumerate(splits) if any(bent[max(i - 1, 0) : i + 2])]
        intervals = [part for a, x, b in unsure if a < x < b for part in ((a, x), (x, b))]
    return dict(sorted(samples.items()))


def _picture(
    shown: list[Row],
    name: str,
    colours: Mapping[str, str],
    fit: list[Series],
    captions: Captions,
    groups: Sequence[str] = (),
) -> Picture:
    by_colour: dict[str, list[Row]] = {}
    for row in shown:
        by_colour.setdefault(colours.get(row.group, BLUE), []).append(row)
    above, below = [], [Series("", [(min(shown).x, 0), (max(shown).x, 0)], "thin", GREY)]
    for colour, rows in by_colour.items():
        if captions.weighting == "sigma":
            above.append(Series("", _error_bars(rows), "thin", colour))
        above.append(Series("" if below[1:] else name, [row[:2] for row in rows], "dots", colour))
        below.append(Series("", [(row.x, row.residual) for row in rows], "dots", colour))
    residual = {"weights": "residual × √weight", "sigma": "residual / σ", None: "residual"}
    return Picture(
        [
            Chart(captions.title, captions.x, captions.y, fit + above, 420, captions.times, groups),
            Chart("", captions.x, residual[captions.weighting], below, 260),
        ]
    )


def _error_bars(rows: Iterable[Row]) -> list[tuple[Any, Any]]:
    bars: list[tuple[Any, Any]] = []
    for row in rows:
        sigma = row.weight**-0.5 if row.weight else inf
        bars += [(row.x, row.y - sigma), (row.x, row.y + sigma), _GAP]
    return bars
