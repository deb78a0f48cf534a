"""Pictures are read back from their SVG, with the ticks as the key to their coordinates."""

import decimal
import random
import re
import xml.etree.ElementTree as ET
from datetime import date, timedelta
from math import cos, pi, sin

import pytest

from pure_lsq import fit, fit_curve, fit_nonlinear

pytest.importorskip("leather")
LINE = {"x": [1, 2, 3, 4, 5], "y": [2.2, 3.9, 6.3, 7.6, 10.4], "s": [0.1, 0.2, 0.2, 0.4, 0.5]}


class Chart:
    def __init__(self, picture, index=0):
        self.root = ET.fromstring(picture.svg.replace("xmlns=", "ns="))[index]
        self.words = [text.text for text in self.root.iter("text")]

    def ticks(self, side):
        labels = self.root.findall(f".//g[@class='axis {side}']/g/text")
        return {label.text.strip(): float(label.get("xy"[side == "left"])) for label in labels}

    def height(self, pixel):
        (a, p), *_, (b, q) = self.ticks("left").items()
        return float(a) + (float(pixel) - p) / (q - p) * (float(b) - float(a))

    def dots(self):
        return [self.height(dot.get("cy")) for dot in self.root.iter("circle")]

    def lines(self, colour=None):
        paths = [p for p in self.root.iter("path") if colour in (None, p.get("stroke"))]
        return [[self.height(y) for y in path.get("d").split()[2::3]] for path in paths]


def test_stated_errors_are_bars_and_scale_the_residuals():
    f = fit("y ~ x", LINE, sigma="s")
    picture = f.plot()
    bars = [line for line in Chart(picture).lines() if len(line) == 2]
    assert [(high - low) / 2 for low, high in bars] == pytest.approx(LINE["s"], abs=1e-3)
    scaled = [e / s for e, s in zip(f.residuals, LINE["s"])]
    assert Chart(picture, 1).dots() == pytest.approx(scaled, abs=1e-2)
    assert "residual / σ" in Chart(picture, 1).words


def test_a_curve_has_its_bars_in_the_units_of_y():
    picture = fit_curve("power", "x", "y", LINE, sigma="s").plot()
    bars = [line for line in Chart(picture).lines() if len(line) == 2]
    assert [(high - low) / 2 for low, high in bars] == pytest.approx(LINE["s"], abs=1e-3)


def test_dates_are_shown_as_dates():
    days = [date(2023, 11, 20) + timedelta(9 * k) for k in range(15)]
    chart = Chart(fit("y ~ days(t)", {"t": days, "y": [k * k % 7 for k in range(15)]}).plot())
    assert list(chart.ticks("bottom")) == ["2023-12", "2024-01", "2024-02", "2024-03"]


def test_each_level_has_a_colour_and_a_line():
    data = {"x": [0, 1, 2] * 2, "g": list("aaabbb"), "y": [0, 1.5, 0, 9, 12.5, 13]}
    chart = Chart(fit("y ~ x * g", data).plot())
    first, second = dict.fromkeys(dot.get("fill") for dot in chart.root.iter("circle"))
    ends = [(line[0], line[-1]) for colour in (first, second) for line in chart.lines(colour)]
    assert sum(ends, ()) == pytest.approx((0.5, 0.5, 9.5, 13.5), abs=0.01)
    assert {"g = a", "g = b"} <= set(chart.words)


def test_a_one_way_layout_has_its_groups_on_the_axis():
    chart = Chart(fit("y ~ g", {"g": ["low", "high"] * 2, "y": [1, 10, 3, 14]}).plot())
    assert list(chart.ticks("bottom")) == ["high", "low"]
    assert [line[0] for line in chart.lines()[:2]] == pytest.approx([12, 2], abs=0.01)


def test_title_and_labels_stay_text():
    chart = Chart(fit("y ~ x", LINE).plot(title="<b>Run & 7</b>", xlabel="T / °C", ylabel="emf"))
    assert {"<b>Run & 7</b>", "T / °C", "emf"} <= set(chart.words)


def test_a_fast_cycle_is_drawn_as_it_is():
    noise, hours = random.Random(1), range(24 * 160)
    y = [3 * sin(2 * pi * t / 24) + 4 * cos(2 * pi * t / 24) + noise.gauss(0, 1) for t in hours]
    f = fit("y ~ sin(2*pi*t/24) + cos(2*pi*t/24)", {"t": hours, "y": y})
    (curve,) = Chart(f.plot()).lines()
    assert sum(a < 4.8 <= b for a, b in zip(curve, curve[1:])) == 160  # each peak is at 5


def test_the_decimal_context_changes_nothing():
    f = fit("y ~ x", {"x": [1000.001, 1000.002, 1000.004], "y": [1, 2, 5]})
    usual = f.plot().svg
    with decimal.localcontext(decimal.Context(4, decimal.ROUND_DOWN, traps=[decimal.Inexact])):
        assert f.plot().svg == usual


def test_few_digits_do_not_merge_the_points():
    pytest.importorskip("mpmath")
    start, count = 1_760_000_000, range(12)
    data = {"t": [start + 60 * i for i in count], "y": [start + i + i % 3 / 4 for i in count]}
    data["z"] = [i % 5 for i in count]
    fits = [fit(formula, data, digits=4) for formula in ("y ~ t", "y ~ t + z")]
    fits.append(fit_curve("log", "t", "y", data, digits=4))
    fits.append(fit_nonlinear(f"z ~ a + b*(t - {start})", data, digits=4))
    for fitted in fits:
        assert len(set(re.findall(r'cx="([\d.]+)"', fitted.plot().svg))) == 12
