import json
import math
import pickle
import random
from fractions import Fraction
from fractions import Fraction as F

import mpmath
import oracle
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pure_lsq import (
    InputError,
    MissingDataWarning,
    Moments,
    PureLsqWarning,
    RangeError,
    RankWarning,
    ShapeError,
    SingularError,
    fit,
    fit_curve,
    polyfit,
)

X, Y = [1, 2, 3, 4, 5, 6], [2.1, 3.9, 6.2, 7.8, 10.3, 11.6]


@pytest.mark.parametrize("start", [1_760_000_000, 1_760_000_000.25])
def test_a_cubic_in_timestamps_is_right_to_the_last_bit(start):
    rng = random.Random(1)
    t, y = [start + 10 * k for k in range(12)], [20 + rng.random() for _ in range(12)]
    A = [[F(s) ** k for k in range(4)] for s in t]
    want, f = oracle.lstsq(A, y), polyfit(t, y, 3)
    assert f.rank == 4 and list(f.coef.values()) == [float(c) for c in want]
    assert f.predict(start + 55) == float(sum(c * F(start + 55) ** k for k, c in enumerate(want)))
    shifted = polyfit([s - start for s in t], y, 3)
    assert f.predict(start + 55, interval="prediction") == shifted.predict(
        55, interval="prediction"
    )
    assert (f.leverage, f.rss, f.t["x^3"]) == (shifted.leverage, shifted.rss, shifted.t["x^3"])


def test_a_clock_in_microseconds_keeps_its_slope():
    f = polyfit([1_760_000_000_000_000.0 + k for k in X], Y, 1)
    assert (f.coef["x"], f.stderr["x"]) == (
        polyfit(X, Y, 1).coef["x"],
        polyfit(X, Y, 1).stderr["x"],
    )


@given(seed=st.integers(0, 10**6), p=st.integers(1, 7), spread=st.sampled_from([0, 5, 140]))
def test_the_default_is_the_rounded_exact_answer(seed, p, spread):
    rng = random.Random(seed)
    scales = [10.0 ** rng.randint(-spread, spread) for _ in range(p + 1)]
    data = {name: [rng.gauss(3, 1) * s for _ in range(12)] for name, s in zip("yabcdefg", scales)}
    y, *columns = data.values()
    A = oracle.exact([1, *row] for row in zip(*columns))
    want, f = oracle.lstsq(A, y), fit("y ~ .", data)
    rss = sum((F(v) - sum(a * c for a, c in zip(row, want))) ** 2 for row, v in zip(A, y))
    inverse = oracle.inverse(oracle.multiply(oracle.transpose(A), A))
    assert list(f.coef.values()) == [float(c) for c in want] and f.rss == float(rss)
    for j, stderr in enumerate(f.stderr.values()):
        assert abs(F(stderr) ** 2 / (rss / (11 - p) * inverse[j][j]) - 1) < 3e-16


def test_exact_covariance_of_a_large_model():
    rng = random.Random(4)
    data = {"x": [rng.random() for _ in range(40)], "g": [chr(97 + k % 17) for k in range(40)]}
    f = fit("y ~ x + g", {**data, "y": [rng.randint(0, 9) for _ in range(40)]}, exact=True)
    A = [[1, F(x), *(g == chr(97 + k) for k in range(1, 17))] for x, g in zip(*data.values())]
    want = oracle.inverse(oracle.multiply(oracle.transpose(A), A))
    assert [[c / f.sigma_squared for c in row.values()] for row in f.covariance.values()] == want
    assert sum(f.leverage) == 18 and sum(row.sum_sq for row in f.anova()) == f.tss


def test_undefined_figures_are_none_with_a_reason():
    x = [0.1 * k for k in range(1, 9)]
    for f, names, reason in [
        (polyfit(x, [0.7] * 8, 1), "r_squared f_statistic aic", "constant"),
        (polyfit(x, [0.3, 0.1 + 0.2] * 4, 1), "r_squared f_statistic aic", "constant"),
        (
            polyfit(x, [3.7 * v * v - v + 0.3 for v in x], 2),
            "f_statistic log_likelihood",
            "perfect",
        ),
        (polyfit(x[:2], [1, 5], 1), "sigma adj_r_squared", "no more rows"),
    ]:
        for name in names.split():
            assert getattr(f, name) is None and reason in f.undefined[name]
        assert set(f.p.values()) == {None} == set(f.studentized_residuals)
        assert reason in " ".join(f.summary().split()) and f.durbin_watson is None


def test_tiny_but_real_scatter_is_not_a_perfect_fit():
    f = polyfit(X, [10**40 * x + (x == 3) for x in X], 1, digits=50)
    assert float(f.rss) == pytest.approx(86 / 105, rel=1e-15)


def test_r_squared_is_centred_whenever_the_columns_span_a_constant():
    data = {"y": Y, "g": list("aabbcc"), "x": X}
    assert fit("y ~ 0 + g", data).r_squared == fit("y ~ g", data).r_squared
    assert not fit("y ~ 0 + x", data).centered and "uncentred" in fit("y ~ 0 + x", data).summary()


def test_a_dependency_within_rounding_involves_only_its_own_terms():
    cost, other = [0.1, 0.7, 1.3, 2.9, 3.1, 4.7], [5.5, 1.5, 2.25, 9.1, 4.0, 0.3]
    data = {"y": Y, "cost": cost, "other": other, "third": [c / 3 for c in cost]}
    with pytest.warns(RankWarning, match="third = 0.333333333333·cost"):
        f = fit("y ~ cost + other + third", data)
    plain = fit("y ~ cost + other", data)
    assert f.stderr["other"] == plain.stderr["other"] and f.stderr["cost"] is None
    assert f.coef["cost"] == pytest.approx(0.9 * plain.coef["cost"], rel=1e-15)
    assert f.predict(cost=100, other=1, third=100 / 3) == pytest.approx(
        plain.predict(cost=100, other=1)
    )
    with pytest.raises(SingularError, match='"qr"'), pytest.warns(RankWarning):
        fit("y ~ cost + other + third", data, method="normal")


def test_fewer_rows_than_terms_is_deficient_rank():
    t = [1_760_000_000.5, 1_760_000_010.5]
    with pytest.warns(RankWarning, match="rank 2 of 4"):
        f = polyfit(t, [1, 2], 3)
    want = oracle.lstsq([[F(s) ** k for k in range(4)] for s in t], [1, 2])
    assert list(f.coef.values()) == [float(c) for c in want] and f.predict(t) == [1, 2]
    with pytest.raises(InputError, match="do not determine"):
        f.predict(t[0] + 5)


def test_missing_rows_are_dropped_counted_and_listed():
    data = {"x": [*X, None, 8, "NA"], "y": [*Y, 1, math.nan, 2], "unused": ["?"]}
    with pytest.warns(
        MissingDataWarning, match="3 rows with missing values: rows 6, 7, 8"
    ) as caught:
        f = fit("y ~ x", data)
    assert caught[0].filename == __file__
    assert (f.n, f.dropped_rows, f.coef) == (6, [6, 7, 8], polyfit(X, Y, 1).coef)
    with pytest.raises(InputError, match="row 6, column 'x': the value is missing"):
        fit("y ~ x", data, missing="error")


def test_zero_weights_leave_n_and_weights_are_relative():
    f, plain = polyfit([*X, 9], [*Y, 0], 1, weights=[5] * 6 + [0]), polyfit(X, Y, 1)
    assert (f.n, f.coef, f.stderr) == (6, plain.coef, plain.stderr)
    assert f.aic == pytest.approx(plain.aic, rel=1e-14)
    tiny = polyfit(X, Y, 1, sigma=[1e-200] * 6)
    assert tiny.coef == plain.coef and tiny.stderr["x"] == pytest.approx(1e-200 / 17.5**0.5, abs=0)


@pytest.mark.parametrize(
    "formula, changes, options, error, message",
    [
        ("y ~ x", {"x": [], "y": []}, {}, InputError, "no rows"),
        ("y ~ x", {"x": [1, 2]}, {}, ShapeError, "'x' has 2, 'y' has 6"),
        ("y ~ x", {}, {"weights": [1, 2]}, ShapeError, "6 rows, but weights= has 2"),
        ("y ~ x", {}, {"weights": [1, 1, -2, 1, 1, 1]}, InputError, "row 2.*not be negative.*-2"),
        ("y ~ x", {"s": [1, 0, 1, 1, 1, 1]}, {"sigma": "s"}, InputError, "row 1, column 's': σ"),
        ("y ~ log(x - 1)", {}, {}, InputError, "row 0, column 'x': log\\(0\\) is undefined"),
        ("sqrt(5 - y) ~ x", {}, {"digits": 20}, InputError, "row 2, column 'y': sqrt\\(-1.2\\)"),
        ("y ~ 1/(x - 4)", {}, {}, InputError, "row 3, column 'x': division by zero"),
        ("y ~ exp(999*x)", {}, {}, InputError, "row 0.*out of range"),
        ("y ~ x", {"x": ["6O", *X[1:]]}, {}, InputError, "row 0, column 'x': '6O' is not a number"),
        ("y ~ x", {"x": ["six", *X[1:]]}, {}, InputError, "row 0, column 'x': 'six'.*C\\(x\\)"),
        ("y ~ x", {"x": [f"${x}" for x in X]}, {}, InputError, "row 0, column 'x'"),
        ("y ~ x", {"x": [1, 2j, 3, 4, 5, 6]}, {}, InputError, "row 1.*complex"),
        ("y ~ x", {"y": ["1e400", *Y[1:]]}, {}, InputError, "row 0.*not finite"),
        ("y ~ x", {}, {"baseline": "b"}, InputError, "baseline must"),
        ("y ~ x", {}, {"executor": 2}, InputError, "executor must"),
        ("y ~ x", {}, {"names": 3}, InputError, "names must"),
        ("y ~ x", {}, {"wieghts": "x"}, InputError, "wieghts"),
    ],
)
def test_bad_input_names_its_place(formula, changes, options, error, message):
    with pytest.raises(error, match=message):
        fit(formula, {"x": X, "y": Y, **changes}, **options)


def test_prediction_takes_points_in_any_form():
    f = fit("y ~ x + g", {"x": X, "y": Y, "g": list("ababab")})
    want = [f.coef["Intercept"] + 2 * f.coef["x"] + k * f.coef["g[b]"] for k in (0, 1)]
    for points in ({"x": 2, "g": ["a", "b"]}, [{"x": 2, "g": "a"}, {"g": "b", "x": "2"}]):
        assert f.predict(points) == pytest.approx(want, rel=1e-15)
    with pytest.raises(InputError, match="row 1, column 'g'.*level 'c'"):
        f.predict(x=1, g=["a", "c"])
    with pytest.raises(InputError, match="no column 'g'"):
        f.predict(x=1)
    assert fit("y ~ 1", {"y": [1, 2]}).predict() == 1.5


def test_prediction_ignores_no_option():
    f = fit("y ~ x", {"x": X, "y": Y, "id": X})
    assert f.predict(x=2, y=0, id=0) == f.predict(2)
    with pytest.raises(InputError, match="alpha= is no column.*level="):
        f.predict(x=2, interval="confidence", alpha=0.1)
    with pytest.raises(InputError, match="not both"):
        f.predict(2, interval="prediction", weights=1, sigma=2)


def test_levels_differ_by_more_than_spelling():
    spelled = {"y": Y, "g": ["Zürich", " Zu\u0308rich", "A b", "A\u00a0b", "Bern", "bern"]}
    with pytest.warns(PureLsqWarning, match="Bern and bern"):
        assert list(fit("y ~ g", spelled).coef) == ["Intercept", "g[Bern]", "g[Zürich]", "g[bern]"]


def test_calibration_on_a_curve():
    x, y = [1, 2, 3, 4, 5, 6], [1.2, 4.1, 8.8, 16.3, 24.9, 36.2]
    f = polyfit(x, y, 2)
    c, b, a = f.coef.values()
    for reading in (20, 60):
        found, root = f.invert(reading), (-b + math.sqrt(b * b - 4 * a * (c - reading))) / (2 * a)
        assert found.x == pytest.approx(root, rel=1e-14) and found.extrapolated == (reading == 60)
        spread = f.predict(root, interval="prediction").stderr
        assert found.stderr == pytest.approx(spread / (b + 2 * a * root), rel=1e-12)
    assert (
        f.invert([19, 21]).x == f.invert(20).x and f.invert([19, 21]).stderr < f.invert(20).stderr
    )
    with pytest.raises(InputError, match="does not reach"):
        f.invert(-5)
    with pytest.raises(InputError, match="not monotonic"):
        polyfit(x, [(v - 3) ** 2 for v in x], 2).invert(2)


def test_calibration_is_in_the_formulas_units():
    f = fit("y ~ days(t)", {"t": ["1970-01-02", "1970-01-04", "1970-01-06"], "y": [1, 2, 3]})
    assert f.invert(2.5).x == 4


def test_a_curve_whose_scale_no_float_holds_is_refused():
    years, y = [2020, 2021, 2022, 2023], [1, 2, 4, 8]
    for values in (y, y[::-1]):
        with pytest.raises(RangeError, match="nearer origin"):
            fit_curve("exp", years, values)
    assert abs(fit_curve("exp", years, y, digits=20).params["a"] * 2**2020 - 1) < 1e-16


def test_one_sigma_for_all_rows_and_inflation_without_an_intercept():
    assert polyfit(X, Y, 1, sigma=0.5).stderr == polyfit(X, Y, 1, sigma=[0.5] * 6).stderr
    assert set(fit("y ~ 0 + g", {"y": Y, "g": list("aabbcc")}).vif.values()) == {1}


def test_the_f_test_needs_nested_fits_of_the_same_rows():
    data = {"x": [1, 1, 2, 2, 3, 3], "z": X, "y": Y}
    line, means = fit("y ~ x", data), fit("y ~ C(x)", data)
    assert line.anova(means).f_statistic == pytest.approx((line.rss - means.rss) / (means.rss / 3))
    with pytest.raises(InputError, match="does not list the term 'x'"):
        line.anova(fit("y ~ z + z^2", data))
    with pytest.raises(InputError, match="does not list the term 'x'"):
        line.anova(Moments("y ~ C(x)").add(data).fit())
    with pytest.raises(InputError, match="neither model contains the other"):
        line.anova(fit("y ~ z + x^2", data))
    with pytest.raises(InputError, match="same response"):
        line.anova(fit("z ~ C(x)", data))


def test_a_row_that_fits_itself_has_no_studentized_residual():
    rng = random.Random(3)
    data = {name: [rng.random() for _ in range(12)] for name in "yabcd"}
    f = fit("y ~ .", {**data, "g": ["lone"] + ["rest"] * 11})
    assert (f.residuals[0], f.leverage[0], f.cooks_distance[0]) == (0, 1, None)
    assert sum(f.leverage) == pytest.approx(6, rel=1e-15)


def test_the_summary_wraps_only_prose_and_the_fit_pickles():
    data = {"y": [v * 1e-120 for v in Y], "a rather long name " * 3: [x * 1e100 for x in X]}
    for options in ({}, {"digits": 25}):
        f = fit("y ~ .", data, **options)
        assert max(len(line) for line in str(f).splitlines() if "  " not in line) <= 80
        assert str(f).count("Intercept") == 1 and str(f).startswith("y = ")
        assert pickle.loads(pickle.dumps(f)).residuals == f.residuals


@pytest.mark.parametrize("library", ["pandas", "polars"])
def test_data_frames(library):
    frames = pytest.importorskip(library)
    data = {"x": [*X, None], "y": [*Y, 1.0], "g": [*"ababab", "a"]}
    with pytest.warns(MissingDataWarning):
        f, plain = fit("y ~ x + g", frames.DataFrame(data)), fit("y ~ x + g", data)
    assert f.to_dict() == plain.to_dict()
    assert f.predict(frames.DataFrame({"x": [2], "g": ["b"]})) == [plain.predict(x=2, g="b")]
    if library == "pandas":
        frame = frames.DataFrame({"y": Y, "k": frames.Categorical([1, 2] * 3)})
        with pytest.raises(InputError, match="different indexes"):
            fit("y ~ k", frame[::-1], weights=frame.y)
        frame["t"] = frames.date_range("2024-01-01", periods=6)
        assert list(fit("y ~ k + days(t)", frame).coef) == ["Intercept", "k[2]", "days(t)"]


CURVES = {
    "exp": lambda a, b, x: a * mpmath.exp(b * x),
    "power": lambda a, b, x: a * x**b,
    "log": lambda a, b, x: a + b * mpmath.log(x),
    "reciprocal": lambda a, b, x: a + b / x,
    "hyperbola": lambda a, b, x: x / (a * x + b),
    "exp_reciprocal": lambda a, b, x: a * mpmath.exp(b / x),
    "s_curve": lambda a, b, x: 1 / (a + b * mpmath.exp(-x)),
}


@pytest.mark.parametrize("kind", CURVES)
def test_curves_recover_their_parameters(kind):
    curve = fit_curve(kind, X, [float(CURVES[kind](2.5, 0.75, x)) for x in X])
    assert list(curve.params.values()) == pytest.approx([2.5, 0.75], rel=1e-13)
    y = float(CURVES[kind](2.5, 0.75, 3.5))
    assert curve.predict(3.5) == pytest.approx(y, rel=1e-13)
    assert curve.invert(y).x == pytest.approx(3.5, rel=1e-11)


@pytest.mark.parametrize("sigma", [None, [0.1, 0.3, 0.2, 0.1, 0.4, 0.2]])
@pytest.mark.parametrize("kind", CURVES)
def test_refined_curves_are_least_squares_in_y(kind, sigma):
    model, noise = CURVES[kind], [1.03, 0.96, 1.05, 0.98, 0.97, 1.02]
    y = [float(model(2.5, 0.75, x)) * k for x, k in zip(X, noise)]
    curve = fit_curve(kind, X, y, refine=True, sigma=sigma)
    (a, b), spread = curve.params.values(), sigma or [1] * 6

    def slopes(x):
        return [
            float(mpmath.diff(lambda a, b: model(a, b, x), (a, b), n)) for n in [(1, 0), (0, 1)]
        ]

    J = [[g / s for g in slopes(x)] for x, s in zip(X, spread)]
    r = [float(v - model(a, b, x)) / s for x, v, s in zip(X, y, spread)]
    assert oracle.largest([oracle.lstsq(J, r)]) < 1e-13
    variance = 1 if sigma else sum(e * e for e in r) / 4
    C = oracle.inverse(oracle.multiply(oracle.transpose(J), J))
    want = [math.sqrt(variance * C[j][j]) for j in (0, 1)]
    assert list(curve.stderr.values()) == pytest.approx(want, rel=1e-10)
    ((at_point,),) = oracle.multiply(oracle.multiply([slopes(3.5)], C), [[g] for g in slopes(3.5)])
    new = {"sigma": 0.5} if sigma else {}
    found = curve.predict(3.5, interval="prediction", **new).stderr
    assert found == pytest.approx(
        math.sqrt(variance * at_point + (0.25 if sigma else variance)), rel=1e-10
    )


def test_sigma_is_carried_through_a_curves_transform():
    sigma = [0.1, 0.3, 0.2, 0.1, 0.4, 0.2]
    line = polyfit(X, [math.log(v) for v in Y], 1, sigma=[s / v for s, v in zip(sigma, Y)])
    assert fit_curve("exp", X, Y, sigma=sigma).stderr["b"] == pytest.approx(
        line.stderr["x"], rel=1e-14
    )


@pytest.mark.parametrize("options", [{}, {"exact": True}, {"digits": 30}])
def test_json_keeps_every_digit_in_each_arithmetic(options):
    if "digits" in options:
        pytest.importorskip("mpmath")
    f = fit("y ~ x", {"x": [0, 1, 2], "y": [1, 2, 4]}, **options)
    written = json.loads(f.to_json())
    error = abs(Fraction(written["coef"]["Intercept"]) - Fraction(5, 6))
    assert error <= (0 if "exact" in options else 1e-29 if options else 1e-16)
    assert list(written) == list(f.to_dict())


def test_a_line_through_two_points_is_plotted_without_a_band():
    pytest.importorskip("leather")
    above, _ = fit("y ~ x", {"x": [1, 2], "y": [1, 3]}).plot().charts
    line, band = above.series[:2]
    assert line.points[0] == (1, 1) and line.points[-1] == (2, 3)
    assert all(y is None for _, y in band.points)


def test_a_curves_residuals_are_in_the_units_of_y():
    curve = fit_curve("exp", X, Y)
    a, b = curve.params.values()
    fitted = [a * math.exp(b * x) for x in X]
    assert curve.fitted == pytest.approx(fitted, rel=1e-14)
    assert curve.residuals == pytest.approx([y - f for y, f in zip(Y, fitted)], rel=1e-12)
