"""where=, groups, weights as expressions, offsets, comparisons and splines."""

import json
import random
from fractions import Fraction

import pytest
from conftest import ROOT

from pure_lsq import InputError, MissingDataWarning, Moments, fit, fit_groups
from pure_lsq.cli import main

R = json.loads((ROOT / "tests/reference/rows_and_terms.json").read_text())
NEW = {"wt": [1, 2.7, 6], "hp": [60, 150, 300]}
MODELS = {
    "where": "mpg ~ wt + hp",
    "offset": "mpg ~ wt + offset(-hp/30)",
    "comparison": "mpg ~ wt + I(hp > 150) + I((wt > 3)*(wt - 3))",
    "spline": "mpg ~ hp + spline(wt, 2, 2.5, 3.5, 5)",
}
DATA = {
    "x": [0, 0.1, 2, 3, 4, 5, 6, 7],
    "y": [1, 2, 2, 5, 4, 7, 9, 8],
    "z": [1, None, 1, 1, 2, 2, 2, None],
    "g": list("aabbccab"),
    "t": [f"2024-01-0{day}" for day in range(1, 9)],
}
arithmetics = pytest.mark.parametrize("options", [{}, {"exact": True}, {"digits": 30}])
weighting = pytest.mark.parametrize("weights", [None, "1/disp^2"])


def assert_like_r(f, name, weights, same_terms=True):
    predictions = f.predict(NEW, interval="confidence")
    ours = {"n": [f.n], "sigma": [f.sigma], "aic": [f.aic], "fitted": f.fitted[:3]}
    ours |= {"fit": [p.fit for p in predictions], "fit_stderr": [p.stderr for p in predictions]}
    if same_terms:
        ours |= {"coef": f.coef.values(), "stderr": f.stderr.values()}
    theirs = R[name + " weighted" * bool(weights)]
    for key, values in ours.items():
        expected = theirs[key] if isinstance(theirs[key], list) else [theirs[key]]
        assert list(map(float, values)) == pytest.approx(expected, rel=1e-9), key


@arithmetics
@weighting
@pytest.mark.parametrize("name", MODELS)
def test_models_agree_with_r(shared, name, weights, options):
    where = "cyl != 6 and wt < 5 or gear == 5" if name == "where" else None
    f = fit(MODELS[name], shared / "tables/mtcars.csv", where=where, weights=weights, **options)
    assert_like_r(f, name, weights, same_terms=name != "spline")
    assert f.n + f.n_excluded == 32


@arithmetics
@weighting
def test_groups_agree_with_r(shared, weights, options):
    groups = fit_groups("mpg ~ wt", shared / "tables/mtcars.csv", "cyl", weights=weights, **options)
    assert list(groups) == ["4", "6", "8"]
    for level in (4, 6, 8):
        assert_like_r(groups[level], f"group {level}", weights)


@pytest.mark.parametrize(
    "where, rows",
    [
        ("x == 0.1", [1]),
        ("x > 0.1", [2, 3, 4, 5, 6, 7]),
        ("0.1 >= x", [0, 1]),
        ("2 <= x < 4", [2, 3]),
        ("x > 0 and log(x) < 1", [1, 2]),
        ("g == 'a' | g == \"c\"", [0, 1, 4, 5, 6]),
        ("g in ('b', 'c') & !(x > 4)", [2, 3, 4]),
        ("x not in [0, 2, 3] and not y > 4", [1, 4]),
        ("t >= '2024-01-07'", [6, 7]),
        ("t != '2024-01-02T00:00' and x < 3", [0, 2]),
        ("(x < 1) == True", [0, 1]),
        ("x < 1 or x > 6 or z == 1", [0, 1, 2, 3, 7]),
        ("1 < x < 7 and z == 2", [4, 5, 6]),
    ],
)
def test_a_condition_chooses_its_rows(where, rows):
    f = fit("y ~ 1", DATA, where=where)
    assert (f.rows, f.n_excluded, f.n_dropped) == (rows, 8 - len(rows), 0)
    assert f"Left out {8 - len(rows)} rows" in f.summary()


def test_a_float32_equals_the_number_that_it_was_typed_as():
    x = pytest.importorskip("numpy").array(DATA["x"], "float32")
    assert fit("y ~ 1", DATA | {"x": x}, where="x <= 0.1").rows == [0, 1]


@pytest.mark.parametrize("scale", [1, -1e-30, 6.022e23, 1e300])
def test_a_float_equals_the_number_that_it_prints_as(scale):
    rng = random.Random(0)
    x = [rng.random() * scale for _ in range(20)]
    for cut in x:
        chosen = fit("y ~ 1", {"x": x, "y": x}, where=f"{cut} <= x and x <= {cut}")
        assert chosen.rows == [x.index(cut)]


def test_whole_numbers_and_text_are_compared_exactly():
    ids = {"id": [2**53, 2**53 + 1], "x": ["0.5", "0.50000000000000000001"], "y": [1, 2]}
    assert fit("y ~ 1", ids, where=f"id == {2**53 + 1}").rows == [1]
    assert fit("y ~ 1", ids, where="x == 0.50000000000000000001").rows == [1]


@arithmetics
def test_a_quotient_equals_its_exact_value(options):
    data = {"a": range(1, 20), "b": [20] * 19, "y": range(19)}
    for a in data["a"]:
        assert fit("y ~ 1", data, where=f"a/b == {a / 20}", **options).rows == [a - 1]


def test_the_words_of_conditions_may_still_name_columns():
    f = fit("y ~ in + I(not + 1)", {"y": DATA["y"], "in": DATA["x"], "not": [1, 3, 2, 7] * 2})
    assert list(f.coef) == ["Intercept", "in", "I(not+1)"]


def test_a_reading_within_a_jump_has_no_x():
    f = fit("y ~ x + I(x > 3.5)", DATA | {"y": [y + 20 * (y > 3) * (y != 5) for y in DATA["y"]]})
    with pytest.raises(InputError, match="jumps"):
        f.invert(15)


def test_a_condition_on_a_missing_value_drops_the_row_and_says_so():
    with pytest.warns(MissingDataWarning, match="rows 1, 7"):
        assert fit("y ~ x", DATA, where="not z == 1").rows == [4, 5, 6]
    with pytest.raises(InputError, match="row 1.*missing"):
        fit("y ~ x", DATA, where="z == 1", missing="error")


def test_rows_that_are_left_out_are_never_read():
    data = {"x": [1, 2, 3, 0], "y": ["1", "2", "4", "broken"], "ok": [True, True, True, False]}
    assert fit("y ~ 0 + 1/x", data, where="ok", exact=True).coef == {"1/x": Fraction(120, 49)}


def test_moments_take_conditions_and_expressions():
    options = {"where": "x > 0", "weights": "1/x"}
    halves = [{k: v[i::2] for k, v in DATA.items()} for i in (0, 1)]
    total = sum(Moments("y ~ x", **options).add(half) for half in halves)
    assert total.fit().to_dict() == fit("y ~ x", DATA, **options).to_dict()
    with pytest.raises(InputError, match="where="):
        total + Moments("y ~ x", weights="1/x")


def test_a_column_of_weights_may_have_any_name():
    data = {**DATA, "1/x (a.u.)": DATA["y"]}
    assert fit("y ~ x", data, weights="1/x (a.u.)").coef == fit("y ~ x", data, weights="y").coef


@pytest.mark.parametrize(
    "formula, options, message",
    [
        ("y ~ x", {"where": "x > 100"}, "no rows to fit; 8 failed where='x > 100'"),
        ("y ~ x", {"where": "x = 1"}, "write =="),
        ("y ~ x", {"where": "x + 1"}, "not a condition"),
        ("y ~ x", {"where": "g == a"}, "a level goes in quotes"),
        ("y ~ x", {"where": "g < 'b'"}, "text has no order"),
        ("y ~ x", {"where": "__import__('os') == 1"}, "no function"),
        ("y ~ x", {"where": [True] * 8}, "a condition is text"),
        ("y ~ x", {"weights": "1/x^2"}, "row 0, column 'x': division by zero"),
        ("y ~ x", {"weights": "x - 1"}, "row 0, column 'x': a weight must not be negative"),
        ("y ~ x", {"sigma": "0.1*x"}, "σ must be above 0"),
        ("y ~ x > 1", {}, r"write I\(x > 12\)"),
        ("y ~ g:offset(x)", {}, "added on its own"),
        ("y ~ spline(x, 3, 1, 5)", {}, "rising knots"),
        ("y ~ x", {"cov_type": "HC3"}, "robust="),
        ("y ~ x", {"subset": "x > 1"}, "where="),
        ("y ~ factor(x)", {}, r"write C\(x\)"),
        ("y ~ bs(x, 4)", {}, r"write spline\("),
        ("y ~ np.log(x)", {}, "did you mean log"),
    ],
)
def test_bad_input_names_its_cause(formula, options, message):
    with pytest.raises(InputError, match=message):
        fit(formula, DATA, **options)


@pytest.mark.filterwarnings("ignore::pure_lsq.RankWarning")
def test_a_group_that_is_too_small_is_named():
    with pytest.raises(InputError, match="group g = c is too small"):
        fit_groups("y ~ x + x^2", DATA, "g")
    assert list(fit_groups("y ~ x + x^2", DATA, "g", where="g != 'c'")) == ["a", "b"]


def test_groups_split_a_sequence_of_weights_and_keep_their_column_from_a_dot():
    data = {"run": [2, 10] * 4, "x": DATA["x"], "y": DATA["y"]}
    groups = fit_groups("y ~ .", data, "run", weights=DATA["y"])
    assert list(groups) == ["2", "10"]
    assert groups[10].coef == fit("y ~ x", data, where="run == 10", weights="y").coef


def test_the_command_line_chooses_and_groups_rows(shared, capsys):
    path = str(shared / "tables/mtcars.csv")
    words = ["fit", path, "mpg ~ wt", "--by", "cyl", "--where", "cyl > 4", "--weights", "1/disp^2"]
    main([*words, "--format", "json"])
    found = json.loads(capsys.readouterr().out)
    assert list(found["groups"]) == ["6", "8"] and found["n_excluded"] == 11
    assert list(found["groups"]["8"]["coef"].values()) == pytest.approx(
        R["group 8 weighted"]["coef"], rel=1e-9
    )
    main(words)
    lines = capsys.readouterr().out.splitlines()
    assert [line.split()[:2] for line in lines if line.count("±") == 2] == [["6", "7"], ["8", "14"]]


def test_fits_with_different_offsets_are_refused_for_that_reason():
    data = {"x": [1, 2, 3, 4, 5], "z": [2, 1, 4, 3, 7], "y": [3, 5, 8, 8, 14]}
    with pytest.raises(InputError, match="same offset"):
        fit("y ~ x + z", data).anova(fit("y ~ x + offset(z)", data))


def test_groups_say_when_their_baselines_differ():
    data = {"k": [1] * 6 + [2] * 4, "g": list("aabbccbbcc"), "y": [0, 1, 5, 6, 9, 10, 5, 6, 9, 10]}
    report = " ".join(str(fit_groups("y ~ g", data, by="k")).split())
    assert "the baseline of g differs: a for k = 1; b for k = 2" in report
    shared = fit_groups("y ~ g", data, by="k", baseline={"g": "b"})
    assert shared[1].coef["g[c]"] == shared[2].coef["g[c]"] == 4
    assert "The baseline of g is b." in str(shared)


@pytest.mark.parametrize("keyword", ["start", "bounds", "sigma_x", "p0"])
def test_a_keyword_of_nonlinear_fits_points_to_them(keyword):
    with pytest.raises(InputError, match="fit_nonlinear"):
        fit("y ~ x", {"x": [1, 2], "y": [3, 5]}, **{keyword: 1})


def test_inverting_for_one_of_two_predictors_names_that_cause():
    data = {"x": [1, 2, 3, 4], "g": list("abab"), "y": [3, 5, 8, 8]}
    with pytest.raises(InputError, match="one predictor"):
        fit("y ~ x + g", data).invert(6, g="a")


def test_a_formula_with_parameters_points_to_nonlinear_fits():
    with pytest.raises(InputError, match=r"no column 'a'.*needs fit_nonlinear"):
        fit("y ~ a*exp(-x/tau)", {"x": [1, 2], "y": [3, 5]})


def test_a_row_in_no_group_is_dropped_with_its_weight():
    weights = [1, 9, 2, 3, 4, 5, 6, 9]
    with pytest.warns(MissingDataWarning, match="Dropped 2 rows"):
        groups = fit_groups("y ~ 1", DATA, by="z", weights=weights, exact=True)
    means = [f.coef["Intercept"] for f in groups.values()]
    assert means == [Fraction(1 + 4 + 15, 6), Fraction(16 + 35 + 54, 15)]
    with pytest.raises(InputError, match="row 1: by= or where= needs a missing value"):
        fit_groups("y ~ 1", DATA, by="z", missing="error")
