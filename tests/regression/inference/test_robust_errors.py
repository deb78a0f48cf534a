import json
import random
from fractions import Fraction
from math import log10

import pytest
from conftest import ROOT

from pure_lsq import InputError, Matrix, fit, fit_curve, fit_groups

REFERENCE = json.loads((ROOT / "tests" / "reference" / "inference.json").read_text())["fits"]
KINDS = [{"robust": f"HC{k}"} for k in range(4)] + [{"cluster": "c"}, {"lags": 2}]
every_kind = pytest.mark.parametrize("kind", KINDS, ids=str)


def close(expected):
    return pytest.approx(expected, rel=1e-9, abs=0)


def close_p(expected):
    """A tiny p magnifies the peer's rounding errors in the statistic by about its exponent."""
    return pytest.approx(expected, rel=1e-9 * max(1, -log10(expected)), abs=0)


def rows(count, levels=3, seed=0):
    rng = random.Random(seed)
    for i in range(count):
        x = rng.randint(1, 99)
        y = x + rng.randint(-x, x)
        yield {"x": x, "y": y, "g": f"g{i % levels:03}", "c": rng.randrange(5), "w": 1 + i % 4}


@pytest.mark.parametrize("case", REFERENCE, ids=lambda c: f"{c['formula']} {c['options']}")
def test_figures_agree_with_statsmodels(case, shared):
    path = shared / "tables" / f"{case['table']}.csv"
    f = fit(case["formula"], path, **case["options"])
    assert f.stderr == close(case["stderr"])
    assert f.p == {name: close_p(p) for name, p in case["p"].items()}
    assert {name: ends.low for name, ends in f.conf_int().items()} == close(case["low"])
    test, estimate = f.test(*case["hypotheses"]), f.estimate(case["contrast"])
    assert [test.statistic, test.p] == close(case["test"])
    assert [estimate.value, estimate.stderr, estimate.high] == close(case["estimate"])
    mean = f.predict(path, interval="confidence")[0]
    assert [mean.stderr, mean.low] == close(case["mean"])
    if f.f_statistic is None:  # fewer clusters than terms, where statsmodels tests only some
        assert f.clusters <= f.df_model and "singular" in f.undefined["f_statistic"]
    else:
        assert [f.f_statistic, f.f_p] == [close(case["f"][0]), close_p(case["f"][1])]

    held = fit(case["formula"], path, constraints=case["hypotheses"][0], **case["options"])
    for name, expected in case["constrained"].items():
        assert getattr(held, name) == pytest.approx(expected, rel=1e-9, abs=1e-14)


def textbook_covariance(data, robust=None, cluster=None, lags=None):
    """B·M·B for y ~ x + g, where M weighs each pair of rows as the definitions do."""
    levels = sorted({row["g"] for row in data})[1:]
    X = [[1, row["x"], *(int(row["g"] == g) for g in levels)] for row in data]
    A, WA = (
        Matrix([[r["w"] ** k * v for v in x] for x, r in zip(X, data)], exact=True) for k in (0, 1)
    )
    B = (A.T @ WA).inv()
    H = A @ B @ WA.T
    n, p = A.shape
    e = [r["y"] - sum(H[i, j] * data[j]["y"] for j in range(n)) for i, r in enumerate(data)]
    G = len({row["c"] for row in data})

    def share(i, j):
        if cluster:
            return (data[i]["c"] == data[j]["c"]) * Fraction(G * (n - 1), (G - 1) * (n - p))
        if lags:
            return max(0, 1 - Fraction(abs(i - j), lags + 1))
        h = H[i, i]
        return (i == j) * [1, Fraction(n, n - p), 1 / (1 - h), 1 / (1 - h) ** 2][int(robust[2])]

    omega = Matrix([[e[i] * e[j] * share(i, j) for j in range(n)] for i in range(n)], exact=True)
    V = B @ WA.T @ omega @ WA @ B
    return [[V[i, j] for j in range(p)] for i in range(p)]


@every_kind
def test_each_arithmetic_gives_the_definition_to_its_last_place(kind):
    data = list(rows(18))
    expected = textbook_covariance(data, **kind)

    def covariance(**options):
        f = fit("y ~ x + g", data, weights="w", **kind, **options)
        return [list(row.values()) for row in f.covariance.values()]

    assert covariance(exact=True) == expected
    assert covariance() == [list(map(float, row)) for row in expected]
    pytest.importorskip("mpmath")
    assert Matrix(covariance(digits=40)) == Matrix(expected, digits=40)


@every_kind
def test_a_distant_origin_does_not_change_the_error_of_a_curvature(kind):
    near = list(rows(40))
    far = [{**row, "x": row["x"] + 1_700_000_000} for row in near]
    errors = [fit("y ~ poly(x, 3)", data, **kind).stderr["x^3"] for data in (near, far)]
    assert errors[0] == errors[1]


@every_kind
def test_the_split_into_files_does_not_matter(kind, write):
    data = [f"{r['x']}.{'5' * (i // 9)},{r['y']},{r['c']}\n" for i, r in enumerate(rows(27))]
    parts = [write("x,y,c\n" + "".join(data[i : i + 9]), f"{i}.csv") for i in (0, 9, 18)]
    whole = write("x,y,c\n" + "".join(data))
    assert fit("y ~ x", parts, **kind).covariance == fit("y ~ x", whole, **kind).covariance


@pytest.mark.parametrize("kind", [{"robust": "HC3"}, {"cluster": "c"}, {"cluster": "g"}], ids=str)
def test_a_factor_of_many_levels_agrees_with_statsmodels(kind):
    smf = pytest.importorskip("statsmodels.formula.api")
    data = pytest.importorskip("pandas").DataFrame(rows(600, levels=120))
    keywords = {"cov_type": "HC3"}
    if "cluster" in kind:
        groups = data[kind["cluster"]].factorize()[0]
        keywords = {"cov_type": "cluster", "cov_kwds": {"groups": groups}}
    expected = smf.ols("y ~ g + x", data).fit(**keywords).bse
    found = list(fit("y ~ g + x", data, **kind).stderr.values())
    assert found == close([e * (e > 1e-10) for e in expected])  # one is 0, but for their rounding


@pytest.mark.filterwarnings("ignore::pure_lsq.RankWarning")
def test_dependent_terms_leave_the_others_errors_as_they_were():
    data = list(rows(30))
    f = fit("y ~ x + w + I(2*w)", data, robust="HC3")
    assert f.stderr["x"] == fit("y ~ x + w", data, robust="HC3").stderr["x"]
    assert f.stderr["w"] is None


def test_a_variance_of_zero_is_not_left_as_rounding_noise():
    f = fit("y ~ g", list(rows(21)), cluster="g")
    assert set(f.stderr.values()) == {0} and set(f.p.values()) == {None}
    assert "p" in f.undefined


def test_a_row_with_no_cluster_is_dropped_from_the_fit_too():
    data = list(rows(20))
    with pytest.warns(Warning, match="missing"):
        f = fit("y ~ x", [*data, {**data[0], "c": None}], cluster="c")
    assert f.stderr == fit("y ~ x", data, cluster="c").stderr and f.n_dropped == 1


def test_a_dot_leaves_out_the_clusters():
    data = [{key: row[key] for key in "xyc"} for row in rows(20)]
    assert list(fit("y ~ .", data, cluster="c").coef) == ["Intercept", "x"]


def test_rows_that_come_only_once_are_enough():
    expected = fit("y ~ x", list(rows(20)), robust="HC1").stderr
    assert fit("y ~ x", rows(20), robust="HC1", keep_rows=False).stderr == expected


def test_memory_does_not_grow_with_the_rows(monkeypatch, peak_memory):
    monkeypatch.setattr("pure_lsq.tables.sources.BATCH_ROWS", 200)

    def peak(count):
        data = ({"x": i % 7, "y": i % 11} for i in range(count))
        return peak_memory(fit, "y ~ x", data, robust="HC3")

    peak(1200)
    assert peak(6000) < 1.3 * peak(1500)


@pytest.mark.parametrize(
    ("kind", "name"),
    [({"robust": "HC2"}, "HC2"), ({"cluster": "c"}, "5 clusters"), ({"lags": 2}, "Newey-West")],
)
def test_the_report_names_the_kind(kind, name):
    f = fit("y ~ x", list(rows(30)), **kind)
    assert name in " ".join(f.summary().split()) and name in f.to_dict()["errors"]
    data = list(rows(90))
    for other in (fit_curve("log", "x", "y", data, **kind), fit_groups("y ~ x", data, "g", **kind)):
        assert name in " ".join(other.text().split())


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"robust": "HC4"}, "robust must be one of"),
        ({"robust": True}, "robust must be one of"),
        ({"robust": "HC1", "lags": 2}, "only one of"),
        ({"lags": -1}, "lags must be a whole number"),
        ({"lags": 12}, "below the number of rows"),
        ({"cluster": "one"}, "two clusters or more, but 'one' is 'a' in every row"),
        ({"cluster": "firm"}, "no column 'firm'"),
        ({"cluster": ["c", "g"]}, "one column"),
        ({"robust": "HC1", "sigma": "w"}, "sigma="),
    ],
)
def test_bad_options_name_the_cause(options, message):
    with pytest.raises(InputError, match=message):
        fit("y ~ x", [{**row, "one": "a"} for row in rows(12)], **options)


def test_a_row_that_fits_itself_is_named():
    with pytest.raises(InputError, match="row 3 has a leverage of 1"):
        fit("y ~ g", list(rows(7, levels=4)), robust="HC3")


def test_no_residual_is_no_ground_for_robust_errors():
    with pytest.raises(InputError, match="more rows than parameters"):
        fit("y ~ x", list(rows(2)), robust="HC0")


def test_without_a_constant_the_robust_f_tests_every_term():
    data = {
        "a": [1, 2, 3, 4, 5, 6, 7, 9],
        "b": [3, 1, 4, 1, 5, 9, 2, 6],
        "y": [2, 7, 1, 8, 2, 8, 1, 9],
    }
    f = fit("y ~ 0 + a + b", data, robust="HC1")
    assert f.f_statistic == close(17.082559157426417)  # by statsmodels
