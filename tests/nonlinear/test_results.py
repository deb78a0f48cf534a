"""The figures of a nonlinear fit. R's come from tests/reference/nls.R."""

import json
import math
import pickle

import mpmath
import pytest
from conftest import ROOT

from pure_lsq import (
    ConvergenceError,
    FormulaError,
    InputError,
    LimitError,
    MissingDataWarning,
    fit,
    fit_curve,
    fit_nonlinear,
    read_table,
)
from pure_lsq.cli import main

DECAY, COUNTS = "N ~ a*exp(-t/tau) + b", ROOT / "docs/examples/decay.csv"
PEARSON = {
    "x": [0, 0.9, 1.8, 2.6, 3.3, 4.4, 5.2, 6.1, 6.5, 7.4],
    "y": [5.9, 5.4, 4.4, 4.6, 3.5, 3.7, 2.8, 2.8, 2.4, 1.5],
    "sx": [w**-0.5 for w in (1000, 1000, 500, 800, 200, 80, 60, 20, 1.8, 1)],
    "sy": [w**-0.5 for w in (1, 1.8, 4, 8, 20, 20, 70, 70, 100, 500)],
}


def figures(found):
    return [*found.params.values(), *found.stderr.values(), found.rss, found.aic]


def rows_of(path, column, value):
    header, *lines = (line.split(",") for line in path.read_text().splitlines())
    return [row for row in (dict(zip(header, cells)) for cells in lines) if row[column] == value]


@pytest.mark.parametrize(
    "weights, by_r",
    [
        (None, [212.683743, 0.0641212814, 6.94715515, 0.00828094947, 1195.44881, 95.2709686]),
        ("conc", [218.151658, 0.0747101827, 3.39676004, 0.00865985028, 137.444732, 91.176997]),
    ],
)
def test_michaelis_menten_agrees_with_r(shared, weights, by_r):
    treated = rows_of(shared / "tables/Puromycin.csv", "state", "treated")
    found = fit_curve("michaelis_menten", "conc", "rate", treated, weights=weights)
    assert list(found.params) == ["Vmax", "Km"] and figures(found) == pytest.approx(by_r, rel=1e-7)


def test_dose_response_agrees_with_r(shared):
    found = fit_curve("4pl", "conc", "density", rows_of(shared / "tables/DNase.csv", "Run", "1"))
    estimates = [-0.00789714004, 2.37723875, 4.51498941, 0.941106893]
    errors = [0.0171997124, 0.109516358, 0.46088944, 0.0504804069]
    assert figures(found) == pytest.approx([*estimates, *errors, 0.00470725496, -74.6937921], 1e-5)


def test_a_hyperbola_with_a_pole_in_the_data_is_refused_and_can_be_refined(shared):
    run = rows_of(shared / "tables/DNase.csv", "Run", "1")
    with pytest.raises(InputError, match="pole.*refine=True"):
        fit_curve("hyperbola", "conc", "density", run)
    a, b = fit_curve("hyperbola", "conc", "density", run, refine=True).params.values()
    assert [1 / a, b / a] == pytest.approx([2.2586, 4.0211], abs=5e-5)


def test_a_refined_curve_needs_no_log_of_y():
    found = fit_curve("exp", range(6), [80, 37, 19, 7, 0, 2], refine=True)
    assert found.params == pytest.approx({"a": 80.2051, "b": -0.775041}, rel=1e-6)


@pytest.mark.parametrize("options", [{}, {"weights": "s"}, {"sigma": "s"}])
def test_a_linear_model_has_the_figures_of_a_linear_fit(options):
    line, found = fit("N ~ t", COUNTS, **options), fit_nonlinear("N ~ a + b*t", COUNTS, **options)
    new = dict.fromkeys(options, 3)

    def everything(f):
        own = [
            f.rss,
            f.r_squared,
            f.aic,
            f.bic,
            f.chi2 or 0,
            f.chi2_p or 0,
            *f.residuals,
            *f.fitted,
        ]
        by_name = [*f.stderr.values(), *f.p.values(), *sum(f.conf_int(0.9).values(), ())]
        return [*own, *by_name, *f.predict(7, interval="prediction", **new), *f.invert(300, **new)]

    assert everything(found) == pytest.approx(everything(line), rel=1e-11)
    assert found.covariance["a"]["b"] == pytest.approx(line.covariance["Intercept"]["t"], rel=1e-11)


def test_a_transformed_response_has_the_likelihood_of_what_was_measured():
    line, found = fit("log(N) ~ t", COUNTS), fit_nonlinear("log(N) ~ a - t/tau", COUNTS)
    assert found.aic == pytest.approx(line.aic, rel=1e-12)
    assert found.invert(N=200) == pytest.approx(line.invert(N=200), rel=1e-10)


def test_prediction_and_calibration_follow_the_delta_method():
    found = fit_nonlinear(DECAY, COUNTS)
    a, tau, b = found.params.values()
    e = math.exp(-20 / tau)
    gradient = {"a": e, "tau": a * e * 20 / tau**2, "b": 1}
    variance = sum(
        u * v * found.covariance[i][j] for i, u in gradient.items() for j, v in gradient.items()
    )
    assert found.predict(t=20, interval="confidence").stderr == pytest.approx(variance**0.5, 1e-11)
    back = found.invert(a * e + b)
    assert back.x == pytest.approx(20, rel=1e-13)
    assert back.stderr == pytest.approx((variance + found.sigma**2) ** 0.5 / (a * e / tau), 1e-11)


def test_york_line():
    found = fit_nonlinear("y ~ a + b*x", PEARSON, sigma="sy", sigma_x="sx")
    assert found.params == pytest.approx({"a": 5.4799, "b": -0.4805}, abs=5e-5)
    assert found.chi2 == pytest.approx(11.866, abs=5e-4)


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_errors_in_both_variables_agree_with_odrpack():
    odr = pytest.importorskip("scipy.odr")
    model = odr.Model(lambda p, x: p[0] * math.e ** (-x / p[1]))
    data = odr.RealData(*PEARSON.values())
    theirs = odr.ODR(data, model, [6, 7], sstol=1e-15, partol=1e-15, maxit=500).run()
    options = {"data": PEARSON, "sigma": "sy", "sigma_x": "sx"}
    for found in (
        fit_nonlinear("y ~ a*exp(-x/tau)", **options),
        fit_curve(lambda x, a, tau: a * math.exp(-x / tau), "x", "y", start=[6, 7], **options),
    ):
        assert list(found.params.values()) == pytest.approx(theirs.beta, rel=1e-6)
        assert list(found.stderr.values()) == pytest.approx(theirs.cov_beta.diagonal() ** 0.5, 1e-5)
        assert found.chi2 == pytest.approx(theirs.sum_square, rel=1e-10)


@pytest.mark.parametrize(
    "name", "exp log log2 log10 log1p sqrt sin cos tan asin acos atan sinh cosh tanh".split()
)
def test_digits_polish_every_function(name):
    x, y = ["0.1", "0.3", "0.5", "0.7"], []
    with mpmath.workdps(60):
        function = (lambda u: mpmath.log(u, 2)) if name == "log2" else getattr(mpmath, name)
        y = [f"{float(function(float(u))) * 1.01:.3f}" for u in x]
        found = fit_nonlinear(f"y ~ {name}(k*x)", {"x": x, "y": y}, start={"k": 1}, digits=40)

        def rss(k):
            return sum((mpmath.mpf(v) - function(k * mpmath.mpf(u))) ** 2 for u, v in zip(x, y))

        k = mpmath.findroot(lambda k: mpmath.diff(rss, k), (1, 1.01))
        assert abs(found.params["k"] / k - 1) < 1e-39 and abs(found.rss / rss(k) - 1) < 1e-38


def test_missing_rows_are_left_out_and_reported():
    data = read_table(COUNTS)
    with pytest.warns(MissingDataWarning):
        found = fit_nonlinear(DECAY, {"t": [*data["t"], 60], "N": [*data["N"], None]})
    assert found.n_dropped == 1 and found.params == fit_nonlinear(DECAY, COUNTS).params


def test_a_fit_survives_pickling():
    found = fit_nonlinear(DECAY, COUNTS, sigma="s")
    assert pickle.loads(pickle.dumps(found)).summary() == found.summary()


@pytest.mark.parametrize(
    "formula, options, error, message",
    [
        ("N ~ a*exp(-T/tau)", {}, FormulaError, "did you mean t"),
        ("N ~ a*exp(-time/tau)", {}, InputError, "no column"),
        ("n0 ~ a*t", {}, FormulaError, "no column 'n0'"),
        ("N ~ a*e^(-t/tau)", {}, FormulaError, "write exp"),
        ("N ~ exp(-t)", {}, InputError, "no parameter"),
        (DECAY, {"start": {"tua": 1}}, InputError, "tua.*did you mean tau"),
        (DECAY, {"start": {"tau": "slow"}}, InputError, "tau"),
        (DECAY, {"start": {"tau": 9}, "bounds": {"tau": (0, 5)}}, InputError, "outside"),
        (DECAY, {"bounds": {"tau": (5, 1)}}, InputError, "tau"),
        (DECAY, {"bounds": {"tau": 5}}, InputError, "pair"),
        (DECAY, {"sigma_x": 1}, InputError, "sigma="),
        (DECAY, {"exact": True}, InputError, "digits="),
        ("N ~ " + " + ".join(f"p{j}*t" for j in range(13)), {}, InputError, "12 rows"),
        ("N ~ " + " + ".join(f"p{j}*t" for j in range(101)), {}, LimitError, "parameters"),
    ],
)
def test_bad_input_is_named(formula, options, error, message):
    with pytest.raises(error, match=message):
        fit_nonlinear(formula, COUNTS, **options)


def test_start_makes_a_parameter_of_a_name_like_a_columns():
    found = fit_nonlinear("N ~ a*exp(-t/S) + b", COUNTS, start={"S": 10})
    assert found.params["S"] == pytest.approx(fit_nonlinear(DECAY, COUNTS).params["tau"], rel=1e-11)


def test_a_mistake_in_a_function_is_not_hidden():
    with pytest.raises(NameError):
        fit_curve(lambda x, a: undefined(a), [1, 2], [1, 2], start=[1])  # noqa: F821
    with pytest.raises(TypeError):
        fit_curve(lambda x, a: math.exp(x, a), [1, 2], [1, 2], start=[1])
    with pytest.raises(InputError, match="one number"):
        fit_curve(lambda x, a: [a], [1, 2], [1, 2], start=[1])


def test_command_line(capsys, tmp_path):
    pytest.importorskip("leather")
    files = ["--residuals", str(tmp_path / "r.csv"), "--plot", str(tmp_path / "p.svg")]
    options = (
        "--nonlinear --sigma s --start tau=9 --bounds b=0:inf --predict 20 --format json".split()
    )
    assert main(["fit", str(COUNTS), DECAY, *options, *files]) == 0
    printed, found = json.loads(capsys.readouterr().out), fit_nonlinear(DECAY, COUNTS, sigma="s")
    assert printed["params"] == pytest.approx(found.params, rel=1e-11)
    assert printed["predictions"][0]["fit"] == pytest.approx(found.predict(20), rel=1e-11)
    written = read_table(tmp_path / "r.csv")["residuals"]
    assert list(map(float, written)) == pytest.approx(found.residuals, rel=1e-9)
    assert "<svg" in (tmp_path / "p.svg").read_text("utf-8")


def test_a_decay_in_timestamps_is_told_which_origin_to_subtract():
    t = [1_700_000_000 + 10 * k for k in range(40)]
    y = [5 * math.exp(-k / 9) + 1 for k in range(40)]
    with pytest.raises(ConvergenceError, match="^found no minimum: subtract 1700000000 from"):
        fit_curve("decay", t, y)
    shifted = fit_curve("decay", [time - 1_700_000_000 for time in t], y)
    assert shifted.params == pytest.approx({"amplitude": 5, "tau": 90, "baseline": 1})


def test_the_table_of_residuals_says_how_it_read_levels_and_dates():
    days = [f"2024-01-0{k}" for k in range(1, 5)]
    data = {"g": list("abab"), "t": days, "y": [1, 3, 2, 5]}
    found = fit_nonlinear('y ~ c*(g == "a") + k*days(t) + b', data)
    assert found.residual_table()[0][1:3] == ["g[a]", "days(t)"]
