import json
from fractions import Fraction

import pytest
from conftest import ROOT

from pure_lsq import InputError, Moments, fit

TYPE_TWO = json.loads((ROOT / "tests" / "reference" / "inference.json").read_text())["type_two"]
DATA = {
    "a": [1, 2, 3, 4, 5, 6, 7, 9, 11, 12],
    "b": [3, 1, 4, 1, 5, 9, 2, 6, 5, 3],
    "g": ["O'Neil", "x-ray", "A b"] * 3 + ["A b"],
    "y": [2, 7, 1, 8, 2, 8, 1, 9, 12, 17],
    "s": [1, 2, 1, 2, 1, 4, 1, 2, 1, 2],
}
pytestmark = pytest.mark.filterwarnings("ignore::pure_lsq.PureLsqWarning")
every_arithmetic = pytest.mark.parametrize(
    "options", [{}, {"exact": True}, {"digits": 30}], ids=str
)


def close(expected, rel=1e-9):
    return pytest.approx(expected, rel=rel, abs=0)


def fitted(formula, options, **more):
    if "digits" in options:
        pytest.importorskip("mpmath")
    return fit(formula, DATA, **options, **more)


@every_arithmetic
def test_a_test_is_the_comparison_with_the_model_that_it_implies(options):
    full = fitted("y ~ a + b + g", options, weights="s")
    expected = full.anova(fitted("y ~ I(a + b)", options, weights="s"))
    test = full.test("a = b", "g[O'Neil] = g[x-ray] = 0")
    assert (test.statistic, test.df, test.p) == (expected.f_statistic, (3, 5), expected.p)


def test_a_known_sigma_gives_chi_squared():
    full, small = (fit(f, DATA, sigma="s", exact=True) for f in ("y ~ a + b", "y ~ 1"))
    test = full.test("a", "b")
    assert (test.statistic, test.df) == (small.chi2 - full.chi2, (2, None))
    assert test.p == close(2.718281828459045 ** float(-test.statistic / 2))
    assert "χ²" in test.markdown()


@pytest.mark.parametrize("robust", [None, "HC3"])
def test_powers_of_timestamps_are_tested_as_in_exact_arithmetic(robust):
    data = {"t": [1_700_000_000 + 60 * a for a in DATA["a"]], "y": DATA["y"]}
    f, exact = (fit("y ~ poly(t, 4)", data, robust=robust, exact=e) for e in (False, True))
    assert f.test("t", "t^2", "t^3", "t^4").statistic == float(exact.f_statistic) == f.f_statistic


def test_a_robust_covariance_that_is_singular_but_for_rounding_is_refused():
    data = {"g": list("aabbbccc"), "x": [0, 0, 1, 2, 4, 1, 3, 8], "y": [1, 1, 2, 5, 3, 9, 4, 7]}
    f = fit("y ~ g + x", data, robust="HC0")  # the rows of level a have no residuals
    with pytest.raises(InputError, match="singular"):
        f.test("Intercept + x/3 = 0", "x = 0")


def test_hypotheses_that_follow_from_the_others_do_not_count():
    f = fit("y ~ a + b", DATA)
    assert f.test("a = 1", "b = 1", "a = b").to_dict()["df"] == (2, 7)
    assert f.test(["a = 1", "b = 1"]).statistic == f.test("a = b = 1").statistic


def test_a_contrast_at_a_point_is_the_prediction_there():
    f = fit("y ~ poly(a, 2) + 1/b + I(a - b) + log(a):g", DATA, exact=True, robust="HC0")
    point = f.predict(a=1, b=2, g="A b", interval="confidence")
    contrast = f.estimate("Intercept + a + a^2 + (1/b)/2 - I(a - b)")
    assert (contrast.value, contrast.low, contrast.high, contrast.stderr) == tuple(point)
    assert f.estimate("`a^2`*2 + 1").value == 2 * f.coef["a^2"] + 1
    assert f.estimate("log(a):g[A b]").stderr == f.stderr["log(a):g[A b]"]


def test_a_name_that_looks_like_arithmetic_needs_backticks():
    f = fit("y ~ a + b + `a-b`", {**DATA, "a-b": DATA["s"]}, exact=True)
    assert f.estimate("a-b").value == f.coef["a"] - f.coef["b"]
    assert f.estimate("`a-b`").value == f.coef["a-b"]


def test_only_what_the_data_determine_is_estimated():
    f, plain = fit("y ~ a + b + I(a + b)", DATA), fit("y ~ a + b", DATA)
    assert f.estimate("a + I(a + b)").stderr == plain.stderr["a"]
    assert f.test("a = b").statistic == plain.test("a = b").statistic
    for question in (f.estimate, f.test):
        with pytest.raises(InputError, match="do not determine"):
            question("a")


@pytest.mark.parametrize(
    ("texts", "message"),
    [
        (["aa = 1"], "no coefficient 'aa'; did you mean a"),
        (["g[xray] = 0"], "no coefficient 'g.xray.'; did you mean g.x-ray."),
        (["a*b = 1"], "not linear"),
        (["1/a = 1"], "not linear"),
        (["a/0 = 1"], "not linear"),
        (["a > 1"], "expected '='"),
        (["a = "], "ends"),
        (["1 = 1"], "nothing about any coefficient"),
        (["a = 1", "b = 2", "a = b"], "'a = b' contradicts"),
        (["__import__('os') = 1"], "no coefficient"),
        ([3], "as text"),
    ],
)
def test_bad_equations_name_the_cause(texts, message):
    with pytest.raises(InputError, match=message):
        fit("y ~ a + b + g", DATA).test(*texts)
    with pytest.raises(InputError, match=message):
        fit("y ~ a + b + g", DATA, constraints=texts)


def test_more_hypotheses_than_clusters_allow_are_refused():
    with pytest.raises(InputError, match="singular.*3 clusters"):
        fit("y ~ a + b", DATA, cluster="g").test("Intercept", "a", "b")


@every_arithmetic
def test_a_constraint_is_a_substitution(options):
    held = fitted("y ~ a + b", options, constraints=["a + b = 1"], weights="s")
    free = fitted("I(y - b) ~ I(a - b)", options, weights="s")
    assert held.coef["a"] == free.coef["I(a-b)"]
    assert held.stderr["a"] == held.stderr["b"] == free.stderr["I(a-b)"]
    for name in ("rss", "df_resid", "rank", "sigma", "aic", "residuals", "leverage"):
        assert getattr(held, name) == getattr(free, name)
    assert held.covariance["a"]["b"] == -held.covariance["a"]["a"]
    assert "a + b = 1" in held.summary()


def test_a_fixed_coefficient_has_no_error_and_no_test():
    f = fit("y ~ a + b", DATA, constraints="Intercept = 0.1")
    assert (f.coef["Intercept"], f.stderr["Intercept"], f.p["Intercept"]) == (0.1, 0, None)
    assert "constraint" in f.undefined["p"]
    with pytest.raises(InputError, match="constraints"):
        f.test("Intercept = 0")


def test_every_coefficient_may_be_fixed():
    f = fit("y ~ a", DATA, constraints=["a = 1", "Intercept = 0"])
    assert (f.rss, f.df_resid) == (sum((y - a) ** 2 for y, a in zip(DATA["y"], DATA["a"])), 10)
    assert f.predict(3) == 3 and f.summary()


def test_a_constraint_can_tell_dependent_terms_apart():
    data = {**DATA, "u": [1, 0] * 5, "v": [0, 1] * 5}
    f = fit("y ~ u + v", data, constraints="u + v = 0", exact=True)
    assert f.coef == {"Intercept": Fraction(67, 10), "u": Fraction(-31, 10), "v": Fraction(31, 10)}
    assert None not in f.stderr.values() and not f.relations


def test_terms_that_stay_dependent_get_the_shortest_solution():
    f = fit("y ~ a + I(2*a) + b", DATA, constraints="b = 1", exact=True)
    slope = fit("I(y - b) ~ a", DATA, exact=True).coef["a"]
    assert list(f.coef.values())[1:] == [slope / 5, 2 * slope / 5, 1]
    assert f.stderr["a"] is None and f.predict(a=1, b=0) == f.coef["Intercept"] + slope


def test_comparing_with_a_constrained_fit_is_the_test_of_its_constraints():
    free, held = fit("y ~ a + b", DATA), fit("y ~ a + b", DATA, constraints="a + b = 1")
    assert free.anova(held).f_statistic == free.test("a + b = 1").statistic
    with pytest.raises(InputError, match="nested"):
        fit("y ~ a", DATA).anova(fit("y ~ a + b + s", DATA, constraints="a = 5"))


def test_moments_take_constraints():
    f = Moments("y ~ a + b").add(DATA).fit(constraints=["a = b"])
    assert f.coef == fit("y ~ a + b", DATA, constraints=["a = b"]).coef


@pytest.mark.parametrize("case", TYPE_TWO, ids=lambda case: f"{case['table']} {case['weights']}")
def test_type_two_table_agrees_with_statsmodels(case, shared):
    f = fit(case["formula"], shared / "tables" / f"{case['table']}.csv", weights=case["weights"])
    table = f.anova(kind=2)
    assert len(table) == len(case["rows"]) + 1
    for term, expected in case["rows"].items():
        row = table[term]
        assert [row.sum_sq, row.df, row.f_statistic, row.p] == close(expected)


@pytest.mark.parametrize("terms", ["0 + g + C(s)", "a:g + a:C(s)", "poly(a, 2) + g + a:g"])
def test_a_type_two_table_that_would_depend_on_the_baselines_is_refused(terms):
    with pytest.raises(InputError, match="depend on the baselines"):
        fit(f"y ~ {terms}", DATA).anova(kind=2)


def test_a_sequential_table_that_would_depend_on_the_baselines_is_refused():
    with pytest.raises(InputError, match="depend on the baselines"):
        fit("y ~ poly(a, b, 2):g + a:b", DATA).anova()


def test_a_poly_contains_its_first_power():
    table = fit("y ~ a + poly(a, 2):g", DATA).anova(kind=2)
    assert table["a"].sum_sq == close(136.1984126984128)


def test_a_term_does_not_contain_its_own_square():
    """The sums of squares are those of statsmodels, for a and then its square."""
    table = fit("y ~ a + a:a", DATA).anova(kind=2)
    assert [row.sum_sq for row in table[:2]] == close([136.1984126984128, 34.200010620361816])


def test_main_effects_come_before_the_interaction_that_blocks_confound(shared):
    """As R's anova(lm(yield ~ N*P*K + block, npk)) has it."""
    table = fit("yield ~ N*P*K + C(block)", shared / "tables" / "npk.csv").anova()
    assert [row.term for row in table][:4] == ["N", "P", "K", "C(block)"]
    assert (table["C(block)"].df, table["C(block)"].p) == (5, close(0.015939, 1e-4))
    assert table.confounded == ["N:P:K"] and len(table) == 8


def test_tables_follow_robust_errors():
    f = fit("y ~ a + g", DATA, robust="HC1")
    expected = f.test("g[O'Neil] = g[x-ray] = 0")
    for row in (f.anova()["g"], f.anova(kind=2)["g"], f.anova(fit("y ~ a", DATA))[0]):
        assert (row.f_statistic, row.p) == (expected.statistic, expected.p)
    assert f.anova(kind=2)["a"].p == f.p["a"]


def test_a_robust_sequential_f_tests_what_its_sum_of_squares_stands_for():
    """The first term's is that a's slope is 0 in a fit of the full model's mean to a alone."""
    f = fit("y ~ a + b", DATA, robust="HC2", exact=True)
    slope = fit("b ~ a", DATA, exact=True).coef["a"]
    assert f.anova()["a"].f_statistic == f.test(f"a + {slope}*b").statistic
    assert fit("y ~ a + b", DATA, robust="HC2").anova()["a"].p == f.anova()["a"].p


def test_a_robust_f_may_test_more_terms_than_there_are_spare_rows():
    """As statsmodels has it."""
    f = fit("y ~ a*b + s + a^2", DATA, robust="HC1")
    assert (f.df_model, f.df_resid, f.f_statistic) == (5, 4, close(33.16814712496035))


def test_a_term_that_is_partly_confounded_has_a_robust_f():
    """It is t² in statsmodels, for the one direction that the last term adds."""
    data = {
        "g": list("aacacabcbccac"),
        "k": [10, 1, 2, 10, 10, 2, 2, 10, 10, 1, 1, 1, 1],
        "z": [3.62, 3.83, 7.31, 4.2, 2.92, 2.25, 8.74, 7.0, 7.22, 8.24, 3.73, 1.51, 2.34],
        "y": [1, 2, 10, 2, 3, 3, 3, 9, 4, 1, 2, 6, 5],
    }
    row = fit("y ~ g*C(k)*1/z", data, robust="HC0").anova()["g:C(k):1/z"]
    assert (row.df, row.f_statistic) == (1, close(24.711461131575774))


def test_fits_that_lost_different_rows_are_told_the_remedy():
    data = {**DATA, "b": [None, *DATA["b"][1:]]}
    small, large = fit("y ~ a", data), fit("y ~ a + b", data)
    with pytest.raises(InputError, match='10 and 9 rows.*where=.b != ""'):
        small.anova(large)
    assert fit("y ~ a", data, where='b != ""').anova(large).p == close(large.p["b"])


def test_fits_of_other_data_under_the_same_names_do_not_compare():
    with pytest.raises(InputError, match="same data, but 'a' differs"):
        fit("y ~ a + b", DATA).anova(fit("y ~ a", DATA | {"a": DATA["a"][::-1]}))


def test_splines_with_other_knots_are_other_terms_though_named_alike():
    few, many = "y ~ spline(a, 1, 4, 12)", "y ~ spline(a, 1, 4, 8, 12)"
    assert fit(many, DATA).anova(fit(few, DATA)).f_statistic == close(1.2677310235656)  # by R
    with pytest.raises(InputError, match="less some of its terms"):
        fit(many, DATA, robust="HC1").anova(fit(few, DATA))


@pytest.mark.filterwarnings("ignore::pure_lsq.RankWarning")
@pytest.mark.parametrize("terms", ["a + b + c + d", "d + a + b + c"])
def test_a_constraint_determines_a_coefficient_beside_columns_that_add_up_to_rounding(terms):
    a, b = ([value / 7 for value in DATA[name]] for name in "ab")
    data = {"a": a, "b": b, "c": [u + v for u, v in zip(a, b)], "d": DATA["s"], "y": DATA["y"]}
    found = fit(f"y ~ {terms}", data, constraints=["d = a - b"])
    substituted = fit("y ~ c + I(a + d)", data)  # b·c + (a - b)·(a + d) is the same model
    assert found.stderr["d"] == pytest.approx(list(substituted.stderr.values())[-1], rel=1e-12)
    assert found.stderr["a"] is None
