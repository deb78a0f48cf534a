"""The named models: a formula each, and for some a rule for the start or a customary form."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import NamedTuple

from ..arithmetic import Vector
from .periodogram import strongest_waves

Values = dict[str, float]


class Named(NamedTuple):
    parameters: str
    formula: str  # in {x}
    start: Callable[[Vector, Vector], Values] | None = None  # from x and y
    customary: Callable[[Values], Values] | None = None  # other values for the same curve
    is_of_doses: bool = False


def _strongest_wave(x: Vector, y: Vector) -> Values:
    waves = strongest_waves(x, y, 1)
    return dict(zip(("frequency", "phase"), waves[0])) if waves else {}


def _flat(x: Vector, y: Vector) -> Values:
    return {"b": 0.0}


def _least_phase(p: Values) -> Values:
    phase = p["phase"] + math.pi * (p["amplitude"] < 0)
    return p | {"amplitude": abs(p["amplitude"]), "phase": math.remainder(phase, math.tau)}


def _top_above_bottom(p: Values) -> Values:
    swapped = {"bottom": p["top"], "top": p["bottom"], "hill": -p["hill"]}
    return p | swapped if p["top"] < p["bottom"] else p


NAMED = {
    "decay": Named("amplitude tau baseline", "amplitude*exp(-{x}/tau) + baseline"),
    "gaussian": Named(
        "height centre width baseline", "height*exp(-({x} - centre)^2/(2*width^2)) + baseline"
    ),
    "logistic": Named("top rate midpoint", "top/(1 + exp(-rate*({x} - midpoint)))"),
    "4pl": Named(
        "bottom top ec50 hill",
        "bottom + (top - bottom)/(1 + (ec50/{x})^hill)",
        None,
        _top_above_bottom,
        is_of_doses=True,
    ),
    "michaelis_menten": Named("Vmax Km", "Vmax*{x}/(Km + {x})"),
    "sine": Named(
        "amplitude frequency phase baseline",
        "amplitude*sin(2*pi*frequency*{x} + phase) + baseline",
        _strongest_wave,
        _least_phase,
    ),
    # The curves that a transform makes straight, for refine=True.
    "exp": Named("a b", "a*exp(b*{x})", _flat),
    "power": Named("a b", "a*{x}^b"),
    "exp_reciprocal": Named("a b", "a*exp(b/{x})", _flat),
    "hyperbola": Named("a b", "{x}/(a*{x} + b)"),
    "s_curve": Named("a b", "1/(a + b*exp(-{x}))"),
}
