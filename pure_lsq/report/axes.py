"""Where a chart's ticks go: at round numbers, at round dates and times, or at named groups.

leather's own choice of ticks fails on very large numbers and can leave dates off the chart. So an
axis chooses them, and gives leather's linear scale only positions from 0 to 1.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from datetime import datetime, timedelta
from fractions import Fraction
from math import ceil, floor
from typing import NamedTuple

from ..arithmetic.numbers import magnitude
from .numbers import show

_EPOCH, _SECOND = datetime(1970, 1, 1), timedelta(seconds=1)
_MINUTE, _HOUR, _DAY, _MONTH = 60, 3600, 86_400, 2_629_746  # in seconds; the month is a mean
_CLOCK_STEPS = [
    *(1, 2, 5, 10, 15, 30),
    *(count * _MINUTE for count in (1, 2, 5, 10, 15, 30)),
    *(count * _HOUR for count in (1, 2, 3, 6, 12)),
    *(count * _DAY for count in (1, 2, 7, 14)),
]


class Axis(NamedTuple):
    low: Fraction
    high: Fraction
    ticks: dict[Fraction, str]

    def position(self, value: float | Fraction) -> float:
        return float((Fraction(value) - self.low) / (self.high - self.low))


def of_numbers(values: Iterable[float], room: int) -> Axis:
    """`room` is the most intervals between ticks."""
    low, high = _padded(values)
    step = _round_step((high - low) / room)
    return Axis(low, high, {tick: show(tick, 15) for tick in _multiples(step, low, high)})


def of_groups(names: Sequence[str]) -> Axis:
    """The groups stand at 0, 1, 2 and so on."""
    half = Fraction(1, 2)
    return Axis(-half, len(names) - half, {Fraction(i): name for i, name in enumerate(names)})


def of_times(seconds: Sequence[float], room: int) -> Axis:
    """For seconds since 1970. A time of day with no date counts from then too."""
    low, high = _padded(seconds)
    if high - low < 3 or low < _seconds(datetime.min) or high > _seconds(datetime.max):
        return of_numbers(seconds, room)
    least = (high - low) / room
    step = next((step for step in _CLOCK_STEPS if step >= least), None)
    if step is None:
        return Axis(low, high, _month_ticks(low, high, least / _MONTH))
    date = "%Y-%m-%d" if step >= _DAY else "%m-%d " if high - low > _DAY else ""
    clock = "" if step >= _DAY else "%H:%M" if step >= _MINUTE else "%H:%M:%S"
    ticks = _multiples(Fraction(step), low, high)
    return Axis(low, high, {tick: _moment(tick).strftime(date + clock) for tick in ticks})


def _month_ticks(low: Fraction, high: Fraction, least: Fraction) -> dict[Fraction, str]:
    step = next((n for n in (1, 2, 3, 6, 12) if n >= least), None) or 12 * _round_step(least / 12)
    first, last = (12 * moment.year + moment.month - 1 for moment in map(_moment, (low, high)))
    ticks = {}
    for count in _multiples(Fraction(step), first + 1, last):
        year, month = divmod(int(count), 12)
        label = f"{year}-{month + 1:02}" if step < 12 else str(year)
        ticks[_seconds(datetime(year, month + 1, 1))] = label
    return ticks


def _padded(values: Iterable[float]) -> tuple[Fraction, Fraction]:
    ordered = sorted(values)
    low, high = Fraction(ordered[0]), Fraction(ordered[-1])
    margin = (high - low or abs(high) or Fraction(25)) / 25
    return low - margin, high + margin


def _round_step(least: Fraction) -> Fraction:
    """The first of 1, 2 and 5 times a power of ten that is not below `least`."""
    unit = Fraction(10) ** floor(magnitude(least))
    return next(unit * k for k in (1, 2, 5, 10, 20) if unit * k >= least)


def _multiples(step: Fraction, low: Fraction | int, high: Fraction | int) -> list[Fraction]:
    return [step * count for count in range(ceil(low / step), floor(high / step) + 1)]


def _moment(seconds: Fraction) -> datetime:
    return _EPOCH + floor(seconds) * _SECOND


def _seconds(moment: datetime) -> Fraction:
    return Fraction((moment - _EPOCH) // _SECOND)
