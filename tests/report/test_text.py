import io
import json
import math
import sys
from fractions import Fraction

import pytest

from pure_lsq import explain, fit, fit_curve
from pure_lsq.report.data import to_json
from pure_lsq.report.document import Table
from pure_lsq.report.estimates import p_value, plus_minus, to_uncertainty
from pure_lsq.report.rendering import render

DATA = {"x": [1, 2, 3, 4], "y": [2.1, 3.9, 6.2, 7.7]}


@pytest.mark.parametrize(
    "value, stderr, text",
    [
        (64.5288574794, 1.7166, "64.5 ± 1.7"),
        (-0.0004, 1.7, "0.0 ± 1.7"),
        (9.996, 0.0996, "10.00 ± 0.10"),
        (123456.0, 1749.0, "123500 ± 1700"),
        (-6.62607e-34, 8.1e-38, "-6.62607e-34 ± 8.1e-38"),
        (6.02214e23, 3e20, "6.0221e+23 ± 3.0e+20"),
        (1760000000.5000007, 2e-5, "1760000000.500001 ± 0.000020"),
        (0.1, 1e-30, "0.1 ± 1.0e-30"),
        (2.5, 0.0, "2.5 ± 0"),
        (2.5, None, "2.5"),
        (Fraction(1, 3), 0.25, "1/3 ± 0.25"),
    ],
)
def test_digits_follow_the_uncertainty(value, stderr, text):
    assert plus_minus(value, stderr) == text


def test_no_p_is_printed_as_zero():
    assert list(map(p_value, [0.0, 2.346e-200, 0.04567])) == ["<1e-300", "2.35e-200", "0.0457"]


def test_no_report_has_a_p_of_zero():
    x = range(1, 400)
    data = {"x": x, "y": [k + k % 3 / 1000 for k in x]}
    f = fit("y ~ x", data)
    for report in (f, f.anova(), f.test("x = 0"), fit_curve("exp", "x", "y", data, sigma=0.001)):
        assert "<1e-300" in str(report)


def test_a_large_factor_takes_one_line_unless_asked_for():
    rows = range(600)
    f = fit(
        "y ~ x + C(g)", {"x": rows, "g": [k % 200 for k in rows], "y": [k * k % 7 for k in rows]}
    )
    assert "C(g) has 199 coefficients" in str(f) and "C(g)[17]" not in str(f)
    assert "\nC(g)[17] " in f.summary(all_levels=True) and len(f.to_dict()["stderr"]) == 201


def test_a_wide_table_stays_in_one_piece():
    table = Table(["term", *"abcdefghij"], [["x", *["1.234567890"] * 10]])
    assert len(render([table], "text").splitlines()) == 2


@pytest.mark.parametrize("encoding", ["cp1252", "cp437", "ascii"])
def test_reports_print_in_any_encoding(monkeypatch, encoding):
    stream = io.TextIOWrapper(io.BytesIO(), encoding)
    monkeypatch.setattr(sys, "stdout", stream)
    f = fit("y ~ 温度", {"温度": DATA["x"], "y": DATA["y"]}, sigma=0.1)
    A = [[1, 0], [1, 1], [1, 2]]
    print(f, f.summary(), f.markdown(), explain.lstsq(A, [1, 2, 4]), explain.qr(A), flush=True)
    text = stream.buffer.getvalue().decode(encoding)
    assert "chi" in text and "A^TA" in text and r"\u6e29" in text


def test_the_latex_table_stands_alone():
    lines = fit("y ~ x", DATA).latex_table().splitlines()
    assert (lines[0], lines[-1]) == (r"\begin{tabular}{lrrrrrr}", r"\end{tabular}")
    assert [line.split(" & ")[0] for line in lines if "&" in line] == ["term", "Intercept", "x"]


def test_json_is_that_of_the_standard_library():
    values = {"é\n": [1, -0.0, 1e300, None, True, {}, []], "b": {"c": ('x"', [2.5])}}
    assert to_json(values) == json.dumps(values, indent=2)
    assert json.loads(to_json([Fraction(1, 3), -math.inf])) == ["1/3", "-inf"]


def test_a_float_is_rounded_as_its_exact_value_is():
    for value in (0.0, -0.004, 0.125, -64.5288, 999999999.95):
        for stderr in (0.0996, 0.5, 1.7, 3e-6):
            assert to_uncertainty(value, stderr) == to_uncertainty(Fraction(value), stderr)
