"""The right minimum is found, from any start or none, and nothing else passes for one."""

import math
import random
import warnings
from functools import partial

import pytest
from benchmarks import nist_nonlinear as nist

from pure_lsq import (
    ConvergenceError,
    InputError,
    PureLsqWarning,
    RankWarning,
    fit_curve,
    fit_nonlinear,
)

X = [k / 4 for k in range(41)]


def noisy(function, xs=X, noise=0.01):
    rng = random.Random(1)
    return {"x": xs, "y": [function(x) + rng.gauss(0, noise) for x in xs]}


def peak(x, centre=5, width=0.7):
    return math.exp(-(((x - centre) / width) ** 2) / 2)


@pytest.mark.parametrize("name", "BoxBOD Eckerle4 Lanczos1 MGH09 MGH10 MGH17 Rat43".split())
def test_nist_from_both_starts(shared, name):
    s = nist.load(shared, name)
    for start in s.starts:
        found = fit_nonlinear(s.formula, s.data, start=start)
        assert nist.digits(map(found.params.get, s.params), s.params) >= 10
        assert nist.digits(map(found.stderr.get, s.params), s.stderr) >= 8


@pytest.mark.parametrize("name", ["Bennett5", "MGH10", "Misra1c", "Rat42", "Roszman1"])
def test_nist_with_no_start(shared, name):
    s = nist.load(shared, name)
    assert fit_nonlinear(s.formula, s.data).rss == pytest.approx(s.rss, rel=1e-9)


@pytest.mark.parametrize(
    "origin, unit, height", [(0, 1e-9, 1e12), (1.7e9, 1, 1), (-4e6, 1e3, 1e-150)]
)
def test_units_and_origin_change_nothing(origin, unit, height):
    data = noisy(lambda x: 3 * peak(x) + 1)
    plain = fit_curve("gaussian", data["x"], data["y"])
    moved = fit_curve("gaussian", [origin + unit * x for x in X], [height * y for y in data["y"]])
    assert (moved.params["centre"] - origin) / unit == pytest.approx(plain.params["centre"], 1e-7)
    for name, scale in (("width", unit), ("height", height)):
        assert moved.params[name] / scale == pytest.approx(plain.params[name], rel=1e-9)
        assert moved.stderr[name] / scale == pytest.approx(plain.stderr[name], rel=1e-8)


@pytest.mark.parametrize(
    "kind, function, params",
    [
        ("decay", lambda x: 5 * math.exp(-x / 2) + 1, [5, 2, 1]),
        ("logistic", lambda x: 7 / (1 + math.exp(-2 * (x - 4))), [7, 2, 4]),
        ("4pl", lambda x: 1 + 8 / (1 + (x / 3) ** 2), [1, 9, 3, -2]),
        ("michaelis_menten", lambda x: 6 * x / (1.5 + x), [6, 1.5]),
        ("sine", lambda x: 2 * math.sin(math.tau * 1.3 * x - 2.5) + 4, [2, 1.3, -2.5, 4]),
    ],
)
def test_named_models_recover_their_parameters(kind, function, params):
    found = fit_curve(kind, X, list(map(function, X)))
    assert list(found.params.values()) == pytest.approx(params, rel=1e-12)


def test_a_function_agrees_with_its_formula_far_from_the_origin():
    def model(x, a, centre, width):
        return a * peak(x, centre, width)

    data = noisy(lambda x: 3 * peak(x - 1e8), [1e8 + x for x in X])
    exact = fit_nonlinear("y ~ a*exp(-((x - centre)/width)^2/2)", data)
    found = fit_curve(model, data["x"], data["y"], start=[1, 1e8 + 4, 1])
    assert found.params == pytest.approx(exact.params, rel=1e-6)
    assert found.stderr == pytest.approx(exact.stderr, rel=1e-6)


def test_a_start_that_leads_nowhere_falls_back_on_the_search():
    data = noisy(lambda x: 3 * peak(x))
    for start in ({"c": 500, "w": 1}, {"c": 5, "w": 0}, {"c": 0, "w": 0.01}):
        found = fit_nonlinear("y ~ a*exp(-(x - c)^2/(2*w^2))", data, start=start)
        assert list(found.params.values()) == pytest.approx([3, 5, 0.7], rel=0.01)


def test_a_start_can_pick_the_lesser_of_two_peaks():
    data = noisy(lambda x: 2 * peak(x, 2, 0.4) + 3 * peak(x, 8, 0.4))
    with pytest.warns(PureLsqWarning, match="local minimum. A lower one is at a = 3"):
        found = fit_nonlinear("y ~ a*exp(-(x - c)^2/w^2)", data, start={"a": 2, "c": 2.2, "w": 0.5})
    assert found.params["c"] == pytest.approx(2, abs=0.01)


def test_rival_minima_are_reported():
    data = noisy(lambda x: peak(x, 2, 0.4) + peak(x, 8, 0.4))
    with pytest.warns(PureLsqWarning, match="Another curve fits about as well"):
        assert "Another curve" in fit_nonlinear("y ~ a*exp(-(x - c)^2/w^2)", data).summary()


def test_parameters_that_the_data_cannot_separate_are_named():
    data = noisy(lambda x: 5 * math.exp(-x / 2) + 1)
    with pytest.warns(RankWarning, match="a and c"):
        found = fit_nonlinear("y ~ a*exp(c - x/tau) + b", data)
    plain = fit_nonlinear("y ~ a*exp(-x/tau) + b", data)
    assert found.stderr["a"] is found.stderr["c"] is None
    assert found.stderr["tau"] == pytest.approx(plain.stderr["tau"], rel=1e-9)
    assert found.predict(3, interval="confidence") == pytest.approx(
        plain.predict(3, interval="confidence")
    )


@pytest.mark.parametrize(
    "formula, y",
    [
        ("y ~ a*exp(-x/tau) + b", [2 * x + 1 for x in X]),  # a line is only the limit of decays
        ("y ~ a/(1 + exp(-k*(x - 5.1)))", [float(x > 5.1) for x in X]),  # as a step is of these
        ("y ~ log(-k^2*x - 1)", X),
    ],
)
def test_where_there_is_no_minimum_the_fit_fails(formula, y):
    with pytest.raises(ConvergenceError, match="start="):
        fit_nonlinear(formula, {"x": X, "y": y})


@pytest.mark.parametrize("bounds, held", [({"b": (1.2, None)}, "1.2"), ({"tau": (0, 1.5)}, "1.5")])
def test_a_parameter_on_a_bound_is_a_constant(bounds, held):
    data, (name,) = noisy(lambda x: 5 * math.exp(-x / 2) + 1), bounds
    found = fit_nonlinear("y ~ a*exp(-x/tau) + b", data, bounds=bounds)
    fixed = fit_nonlinear("y ~ a*exp(-x/tau) + b".replace(name, held), data)
    assert found.params == pytest.approx({**fixed.params, name: float(held)}, rel=1e-10)
    assert found.stderr[name] is None
    assert {k: found.stderr[k] for k in fixed.stderr} == pytest.approx(fixed.stderr, rel=1e-9)
    assert f"{name} is on a bound" in found.summary()


def test_a_corner_of_the_rss_is_a_minimum():
    data = {"x": [0, 1, 2, 3, 4, 5, 6], "y": [3, 2, 1, -1, 1, 2, 3.1]}
    found = fit_nonlinear("y ~ a + b*abs(x - c)", data)
    assert found.params["c"] == pytest.approx(3, abs=1e-9) and "corner" in found.summary()


def test_an_amplitude_that_no_float_holds_is_no_flat_fit():
    data = noisy(lambda x: 5 * math.exp(-x / 2) + 1)
    with pytest.raises(ConvergenceError, match="subtract .* from the predictor"):
        fit_curve("decay", [1.7e9 + x for x in X], data["y"])


def test_a_term_that_exact_data_lack_has_no_shape():
    with pytest.warns(RankWarning, match="determine tau"):
        found = fit_curve("decay", X, [3] * len(X))
    assert found.params["amplitude"] == 0 and found.stderr["tau"] is None


@pytest.mark.parametrize(
    "formula, function, rest",
    [
        ("y ~ a*exp(-x/w) + b*x + k", lambda x: 2 * x + 1, [2, 1]),
        ("y ~ a*exp(-(x - c)^2/w^2) + b*x + k", lambda x: x / 3 + 1, [1 / 3, 1]),
        ("y ~ a*sin(w*x) + b*x^k", lambda x: 3 * x**1.5, [3, 1.5]),
    ],
)
def test_a_term_of_the_size_of_rounding_is_zero(formula, function, rest):
    with pytest.warns(RankWarning, match="determine w"):
        found = fit_nonlinear(formula, {"x": X, "y": list(map(function, X))})
    assert [found.params[name] for name in "abk"] == pytest.approx([0, *rest], rel=1e-13, abs=0)
    assert found.rss == 0 and found.stderr["w"] is None


def test_a_vanished_term_costs_the_others_no_digits():
    mpmath = pytest.importorskip("mpmath")
    with pytest.warns(RankWarning, match="determine tau"):
        found = fit_curve("decay", X, ["0.1"] * len(X), digits=30)
    assert mpmath.nstr(found.params["baseline"], 28) == "0.1"


def test_a_row_where_the_model_is_undefined_is_named():
    with pytest.raises(InputError, match="row 0: log\\(0\\)"):
        fit_nonlinear("y ~ a*log(x) + b^2", noisy(math.sqrt))


def test_a_formula_finds_a_wave_of_many_cycles():
    data = noisy(lambda x: math.sin(1.7 * x + 1) + x / 100, range(600))
    found = fit_nonlinear("y ~ a*sin(w*x + phase) + b*x", data)
    assert [found.params["w"], found.params["b"]] == pytest.approx([1.7, 0.01], rel=1e-3)


def test_results_repeat():
    data = noisy(lambda x: 3 * peak(x))
    state = random.getstate()
    first, second = (fit_curve("gaussian", data["x"], data["y"]).to_dict() for _ in "12")
    assert first == second and random.getstate() == state


@pytest.mark.parametrize(
    "times, frequency",
    [
        (lambda rng: [2459000 + rng.uniform(0, 100) for _ in range(60)], 1.75),
        (lambda rng: [k for k in range(150) if rng.random() < 0.4], 0.43),
        (lambda rng: [k + delay for k in range(30) for delay in (0, 0.002)], 0.31),
    ],
    ids=["at random", "with gaps", "in pairs"],
)
@pytest.mark.filterwarnings("ignore:Another curve")  # rows in pairs have aliases
def test_a_wave_is_found_in_uneven_rows(times, frequency):
    data = noisy(lambda x: math.sin(math.tau * frequency * x), times(random.Random(2)), 0.1)
    found = fit_curve("sine", data["x"], data["y"])
    assert found.params["frequency"] == pytest.approx(frequency, abs=0.003)


@pytest.mark.parametrize("origin, count, last_low", [(0, 40, 14), (1.7e9, 600, 217)])
def test_a_jump_is_placed_between_the_right_rows(origin, count, last_low):
    xs = [origin + k for k in range(count)]
    data = noisy(lambda x: 1 + 2 * (x > origin + last_low), xs, 0.2)
    with pytest.warns(RankWarning, match="determine c"):
        found = fit_nonlinear("y ~ a + b*(x > c)", data)
    assert last_low <= found.params["c"] - origin < last_low + 1


def test_a_wave_in_few_rows_is_not_left_to_the_periodogram():
    rng = random.Random(3)
    xs = [rng.uniform(0, 10) for _ in range(rng.randint(9, 15))]
    frequency = rng.uniform(0.03, 0.3)
    ys = [math.sin(math.tau * frequency * x + 1) + rng.gauss(0, 0.1) for x in xs]
    assert fit_curve("sine", xs, ys).params["frequency"] == pytest.approx(frequency, rel=0.05)


def test_errors_in_x_at_the_edge_of_the_domain_are_named():
    data = {"x": [0, 1, 2, 3, 4], "y": [0.1, 1, 1.5, 1.7, 2]}
    with pytest.raises(ConvergenceError, match="needs a slope at each x"):
        fit_nonlinear("y ~ a*sqrt(x)", data, sigma=0.1, sigma_x=0.1)


def rise(x, a, tau, b):
    return a * (1 - math.exp(-x / tau)) + b


@pytest.mark.parametrize(
    "model, weight, is_refused",
    [
        ("y ~ a*(1 - exp(-x/tau)) + b", 1e20, False),
        ("y ~ a*(1 - exp(-x/tau)) + b", 1e30, True),
        ("y ~ a*(1 - exp(-x/tau)) + b", 1e60, True),
        ("y ~ a - (a - b)*exp(-x/tau)", 1e100, True),
        (rise, 1e12, False),
        (lambda x, a, tau, b: rise(x + 1, a, tau, b), 1e18, True),
    ],
)
def test_a_heavy_row_pins_the_curve_or_is_refused(model, weight, is_refused):
    data, weights = noisy(lambda x: rise(x, 5, 2, 1)), [weight] + [1] * 40
    run = partial(fit_curve, model, "x", "y") if callable(model) else partial(fit_nonlinear, model)
    if is_refused:
        with pytest.raises(InputError, match="weigh so much"):
            run(data, weights=weights)
        return
    found = run(data, weights=weights)
    pinned = fit_nonlinear(f"y ~ a*(1 - exp(-x/tau)) + {data['y'][0]!r}", data)
    assert found.params["tau"] == pytest.approx(pinned.params["tau"], rel=1e-6)
    assert found.rss == pytest.approx(pinned.rss, rel=1e-6)


def test_uneven_weights_leave_a_perfect_fit_perfect():
    data = {"x": X, "y": [3 * math.exp(-4 * x) for x in X]}
    found = fit_nonlinear("y ~ a*exp(-k*x)", data, weights="1/y^2")
    assert found.params == pytest.approx({"a": 3, "k": 4}, rel=1e-14) and found.rss == 0


@pytest.mark.parametrize(
    "kind, function, bounds, params",
    [
        ("4pl", lambda x: 1 + 8 / (1 + (x / 3) ** 2), {"bottom": (0, None)}, [1, 9, 3, -2]),
        ("4pl", lambda x: 1 + 8 / (1 + (x / 3) ** 2), {"hill": (2, 2)}, [9, 1, 3, 2]),
        (
            "sine",
            lambda x: 2 * math.sin(math.pi * x - 2.5),
            {"baseline": (0, 0)},
            [2, 0.5, -2.5, 0],
        ),
    ],
)
def test_a_named_model_keeps_its_usual_form_if_the_bounds_allow(kind, function, bounds, params):
    found = fit_curve(kind, X, list(map(function, X)), bounds=bounds)
    assert list(found.params.values()) == pytest.approx(params, rel=1e-11) and len(found.notes) < 2


def test_a_bound_that_the_other_form_escapes_is_reported():
    data, bounds = noisy(lambda x: 8 / (1 + (x / 3) ** 2) - 0.2), {"bottom": (0, None)}
    with pytest.warns(PureLsqWarning, match="usual form this curve has bottom = -0.[12]"):
        fit_curve("4pl", "x", "y", data, bounds=bounds)
    found = fit_curve("4pl", "x", "y", data, bounds=bounds, start={"hill": -2})
    assert found.params["bottom"] == 0 and found.params["hill"] < 0


def test_bounds_in_scipys_order_are_not_misread():
    with pytest.raises(InputError, match="dict by name, such as {'Vmax'"):
        fit_curve("michaelis_menten", X, X, bounds=([0, 0], [10, 10]))


@pytest.mark.parametrize("model", ["y ~ sqrt(a)*x + b", lambda x, a, b: math.sqrt(a) * x + b])
@pytest.mark.parametrize(
    "y, expected", [([4, 2, 0], {"a": 0, "b": 2}), ([1, 5, 7], {"a": 9, "b": -5 / 3})]
)
@pytest.mark.parametrize("start", [None, {"a": 0, "b": 0}])
def test_a_bound_may_lie_where_the_model_has_no_slope(model, y, expected, start):
    data, options = {"x": [1, 2, 3], "y": y}, {"bounds": {"a": (0, None)}, "start": start}
    fitting = (
        partial(fit_curve, model, "x", "y") if callable(model) else partial(fit_nonlinear, model)
    )
    assert fitting(data, **options).params == pytest.approx(expected)


def test_a_threshold_may_be_fixed_at_the_first_row():
    data = {"x": [1, 2, 5, 10], "y": [0, 2, 4, 7]}
    found = fit_nonlinear("y ~ a*sqrt(x - c)", data, bounds={"c": (1, 1)})
    assert found.params["a"] == pytest.approx(31 / 14)


@pytest.mark.parametrize(
    "depths, sizes",
    [((1e-22, 2e-18), (0, 7e-10)), ((8e-22, None), (3e-11, None)), ((None, 2e-18), (3e-11, 3e-7))],
)
def test_bounds_around_the_minimum_do_not_hide_it(depths, sizes):
    xs = [3.2e-10 + 2e-11 * k for k in range(25)]
    data = noisy(lambda x: 6.6e-21 * ((3.4e-10 / x) ** 12 - (3.4e-10 / x) ** 6), xs, 1e-23)
    found = fit_nonlinear("y ~ 4*u*((s/x)^12 - (s/x)^6)", data, bounds={"u": depths, "s": sizes})
    assert found.params == pytest.approx({"u": 1.65e-21, "s": 3.4e-10}, rel=0.01, abs=0)


def test_a_function_recovers_from_a_wild_start():
    data = noisy(lambda x: 2e-3 * x / (2.5e5 + x), [2e5 * k for k in range(12)], 1e-6)
    found = fit_curve(
        lambda x, q, K: q * K * x / (1 + K * x), "x", "y", data, start=[-34053.6, 57685.7]
    )
    assert found.params == pytest.approx({"q": 2e-3, "K": 4e-6}, rel=0.01)


def test_a_complex_power_in_a_function_rejects_the_trial_point():
    data = noisy(lambda x: 3 * math.exp(-((x / 2) ** 0.6)))
    found = fit_curve(lambda x, a, tau, b: a * math.exp(-((x / tau) ** b)), "x", "y", data)
    assert found.params == pytest.approx({"a": 3, "tau": 2, "b": 0.6}, rel=0.02)


@pytest.mark.parametrize("height", [-3, 3])
def test_a_function_finds_a_small_peak_on_a_high_baseline(height):
    data = noisy(lambda x: height * peak(x, 100_005) + 2000, [100_000 + x for x in X])
    found = fit_curve(lambda x, h, c, w, b: h * peak(x, c, w) + b, "x", "y", data)
    assert found.params == pytest.approx({"h": height, "c": 100_005, "w": 0.7, "b": 2000}, abs=0.02)


def test_a_row_with_no_error_in_x_needs_no_slope():
    data = {"x": [0, 1, 4, 9], "y": [0, 2, 4, 6]}
    found = fit_nonlinear("y ~ a*sqrt(x)", data, sigma=0.1, sigma_x="x/100")
    assert found.params["a"] == pytest.approx(2)


@pytest.mark.parametrize("centre", [1, 9])
def test_a_steep_slope_does_not_make_a_missed_peak_a_good_fit(centre):
    data = noisy(lambda x: 3 * peak(x) + 100 * x)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", PureLsqWarning)
        found = fit_nonlinear(
            "y ~ h*exp(-(x - c)^2/(2*w^2)) + b + m*x", data, start={"c": centre, "w": 1}
        )
    is_found = found.params["c"] == pytest.approx(5, abs=0.01)
    assert is_found or "A lower one is at h = 3.0" in found.notes[0]


@pytest.mark.parametrize("phase", [1, -2])
def test_what_the_start_leaves_out_takes_its_usual_form(phase):
    data = noisy(lambda x: 3 * math.sin(2 * x + phase))
    found = fit_curve("sine", "x", "y", data, start={"frequency": 0.3})
    assert [found.params["amplitude"], found.params["phase"]] == pytest.approx([3, phase], abs=0.01)
    assert abs(fit_nonlinear("y ~ a*sin(w*x + p)", data, start={"w": 2}).params["p"]) < math.pi


def test_logarithms_are_not_taken_for_doses():
    with pytest.raises(InputError, match="logarithms"):
        fit_curve("4pl", [-9, -8, -7, -6, -5], [1, 9, 50, 91, 99])


def test_a_function_finds_a_critical_point_beyond_the_data():
    data = noisy(lambda x: 2 * (631 - x) ** 0.36, [620 + x for x in X], 0.001)
    found = fit_curve(lambda x, a, c, b: a * (c - x) ** b, "x", "y", data)
    assert found.params == pytest.approx({"a": 2, "c": 631, "b": 0.36}, abs=0.01)
