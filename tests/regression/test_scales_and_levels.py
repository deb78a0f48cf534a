"""Transformed responses, the levels of factors, and what goes into `predict` and `invert`."""

import math
from fractions import Fraction

import pytest

from pure_lsq import InputError, fit, fit_curve, fit_nonlinear, polyfit

X = [10, 20, 50, 100, 200, 500]
DATA = {"x": X, "y": [21, 39, 104, 207, 395, 1010], "s": [1, 2, 4, 9, 20, 45]}


def test_a_reading_of_a_transformed_response_goes_by_name():
    f = fit("log(y) ~ log(x)", DATA)
    with pytest.raises(InputError, match=r"either scale.*invert\(y=\.\.\.\)"):
        f.invert(f.predict(100))
    assert f.invert(y=math.exp(f.predict(100))).x == pytest.approx(100)
    assert fit_curve("power", X, DATA["y"]).invert(210).x == pytest.approx(f.invert(y=210).x)
    with pytest.raises(InputError, match="one reading"):
        f.invert(x=210)


@pytest.mark.parametrize(
    "response", ["y", "log10(y)", "sqrt(y + 1)", "1/y", "y^0.25", "I(2 - y/3)"]
)
def test_the_transform_is_undone(response):
    f = fit(f"{response} ~ x", DATA)
    assert f.back_transform(f.fitted[2] + f.residuals[2]) == pytest.approx(104)


def test_a_transform_without_a_single_inverse_is_not_undone():
    assert fit("y^2 ~ x", DATA).back_transform(4) is None


@pytest.mark.parametrize("root", ["sqrt(y)", "y^0.5"])
def test_a_root_is_never_negative(root):
    f = fit(f"{root} ~ x", DATA)
    assert [f.back_transform(value) for value in (-2, 0, 3)] == [None, 0, 9]


def test_a_nonlinear_fit_labels_the_scale_of_its_predictions():
    line, curve = fit("log(y) ~ x", DATA), fit_nonlinear("log(y) ~ a + b*x", DATA)
    assert curve.response == "log(y)"
    assert str(curve.predict_table({"x": [50]})) == str(line.predict_table({"x": [50]}))


def test_sigma_of_a_transformed_response_must_name_its_scale():
    for sigma in ("s", DATA["s"]):
        with pytest.raises(InputError, match=r'"s/y".*"I\(s\)"'):
            fit("log(y) ~ log(x)", DATA, sigma=sigma)
    logs = {"x": X, "y": list(map(math.log, DATA["y"]))}
    relative = [s / y for s, y in zip(DATA["s"], DATA["y"])]
    for sigma, values in (("s/y", relative), ("I(s)", DATA["s"])):
        f = fit("log(y) ~ log(x)", DATA, sigma=sigma)
        assert f.stderr == pytest.approx(fit("y ~ log(x)", logs, sigma=values).stderr)
    with pytest.raises(InputError, match='"3/y"'):
        f.invert(y=200, sigma=3)
    assert f.invert(y=200, sigma="3/y") == pytest.approx(f.invert(y=200, sigma="I(0.015)"))
    with pytest.raises(InputError, match="which scale"):
        f.invert(y=200, sigma=Fraction(3, 2))


def test_sigma_in_a_table_of_readings_must_name_its_scale_too():
    f = fit("log(y) ~ log(x)", DATA, sigma="s/y")
    table = {"vial": ["A", "A", "B"], "y": [199, 201, 50], "s": [1.5, 1.5, None]}
    with pytest.raises(InputError, match=r'"s/y".*"I\(s\)"'):
        f.invert_table(table, sigma="s")
    for sigma, of_log in (("s/y", "I(0.0075)"), ("I(s)", "I(1.5)")):
        first, second = f.invert_table(table, by="vial", sigma=sigma).rows
        assert first["stderr"] == f.invert(y=[199, 201], sigma=of_log).stderr
        assert second["x"] is None


def test_an_expression_for_the_weights_serves_new_readings_too():
    f = fit("y ~ x", DATA, weights="1/x^2")
    found = f.invert(300)
    assert found == pytest.approx(f.invert(300, weights=found.x**-2))
    assert f.predict([4, None], interval="prediction") == [
        f.predict(4, interval="prediction", weights=1 / 16),
        None,
    ]


def test_readings_far_apart_are_not_replicates():
    f = fit("y ~ x", DATA)
    with pytest.raises(InputError, match="not replicates"):
        f.invert([500 - 15 * f.sigma, 500, 500 + 15 * f.sigma])
    assert f.invert([495, 500, 505]).x == f.invert(500).x


def test_each_likelihood_names_its_variable(shared):
    path = shared / "tables/trees.csv"
    own = fit("log(Volume) ~ log(Girth) + log(Height)", path)
    mixed = fit("I(log(Volume) - 2*log(Girth)) ~ log(Height)", path)
    assert (own.likelihood_of, round(own.aic, 1)) == ("Volume", 140.2)
    assert (mixed.likelihood_of, round(mixed.aic, 1)) == ("I(log(Volume)-2*log(Girth))", -64.7)


def test_numbers_are_levels_by_value():
    f = fit("y ~ C(k)", {"k": ["10", "1", "1.0", "2", "-3", "10"], "y": DATA["y"]})
    assert list(f.coef) == ["Intercept", "C(k)[1]", "C(k)[2]", "C(k)[10]"]
    assert f.predict(k=1.0) == pytest.approx(71.5)


def test_none_is_a_label_among_labels():
    f = fit("y ~ g", {"g": ["None", "Low", "Na"] * 2, "y": DATA["y"]})
    assert f.n == 6 and list(f.coef) == ["Intercept", "g[Na]", "g[None]"]


@pytest.mark.parametrize("library", ["pandas", "polars"])
def test_a_declared_order_is_kept(library):
    module, order = pytest.importorskip(library), ["None", "Low", "Unused", "High"]
    cells = ["High", "Low", "None"] * 2
    if library == "pandas":
        g = module.Categorical(cells, order, ordered=True)
    else:
        g = module.Series(cells, dtype=module.Enum(order))
    f = fit("y ~ g + x", module.DataFrame(DATA | {"g": g}), where="x > 0")
    assert list(f.coef) == ["Intercept", "g[Low]", "g[High]", "x"]


def test_series_must_pair_by_index():
    frame = pytest.importorskip("pandas").DataFrame(DATA)
    backwards = frame.y.sort_values(ascending=False)
    for call in (
        lambda: polyfit(frame.x, backwards, 1),
        lambda: fit_curve("exp", frame.x, backwards),
        lambda: fit("y ~ x", {"x": frame.x, "y": frame.y}, weights=backwards),
        lambda: fit("s ~ x + y", frame).predict(x=frame.x, y=backwards),
        lambda: fit("y ~ x", frame).predict(frame, interval="prediction", weights=backwards),
    ):
        with pytest.raises(InputError, match="different indexes"):
            call()


def test_a_row_of_a_frame_is_one_point():
    frame = pytest.importorskip("pandas").DataFrame(DATA)
    f = fit("y ~ x", frame)
    assert f.predict(frame.iloc[0]) == f.fitted[0] and f.predict(frame.x) == f.fitted


def test_a_missing_predictor_gives_no_prediction():
    f = fit("y ~ x", DATA)
    assert f.predict({"x": [1, None, 3]}) == [f.predict(1), None, f.predict(3)]


def test_variance_inflation_does_not_depend_on_the_coding():
    data = {"g": list("aaabbb"), "x": [11, 12, 13] * 2, "y": DATA["y"]}
    assert fit("y ~ 0 + g + x", data).vif["x"] == 1
    assert fit("y ~ g + x", data).vif == {"g[b]": 1, "x": 1}
