"""The frequencies that stand out in data.

A wave of k cycles fits only if its frequency is right to one part in k, which random guesses
seldom are. The Fourier transform tries every frequency at once.
"""

from __future__ import annotations

import cmath
import math
from heapq import nlargest

from ..arithmetic import FLOAT, Vector
from ..rounded.qr import Householder

_MOST_BINS = 1 << 17
_MOST_FINE_STEPS = 4000


def strongest_waves(x: Vector, y: Vector, count: int) -> list[tuple[float, float]]:
    """The frequency f and phase φ of each sin(2πfx + φ), strongest first, once a trend is gone."""
    places = sorted(set(x))
    if len(places) < 4:
        return []
    low, steps = places[0], _steps_across(places)
    from_low = [at - low for at in x]
    level, slope = Householder([[1.0] * len(x), from_low], FLOAT).solve(y)
    size = min(1 << (4 * steps + 4).bit_length(), _MOST_BINS)  # empty bins refine the frequencies
    width = max(from_low) / min(steps, size // 2)
    bins = [0j] * size
    for at, value in zip(from_low, y):
        bins[round(at / width)] += value - level - slope * at
    spectrum = _fourier(bins)
    power = list(map(abs, spectrum))
    peaks = [k for k in range(1, size // 2) if power[k - 1] < power[k] >= power[k + 1]]
    level_with_top = 0.95 * max(power)  # such peaks may be aliases, so the slowest goes first
    strongest = nlargest(count, peaks, lambda k: (min(power[k], level_with_top), -k))
    waves = [(k / (size * width), cmath.phase(spectrum[k])) for k in strongest]
    return [(f, phase + math.pi / 2 - math.tau * f * low) for f, phase in waves]


def _steps_across(places: Vector) -> int:
    """Of a grid for these rows. Uneven rows show waves as fast as their shorter gaps allow."""
    gaps = sorted(b - a for a, b in zip(places, places[1:]))
    fine = (places[-1] - places[0]) / gaps[len(gaps) // 10]
    return max(len(gaps), round(min(fine, _MOST_FINE_STEPS)))


def _fourier(values: list[complex]) -> list[complex]:
    """Cooley and Tukey's transform, for a length that is a power of two."""
    size = len(values)
    if size == 1:
        return values
    even, odd = _fourier(values[::2]), _fourier(values[1::2])
    turned = [cmath.rect(1, -math.tau * k / size) * value for k, value in enumerate(odd)]
    return [a + b for a, b in zip(even, turned)] + [a - b for a, b in zip(even, turned)]
