"""Certified and independently computed answers: NIST, the Statistics Quiz, and our own two sets."""

import csv
import json
import math
import re
from decimal import Decimal
from fractions import Fraction as F

import pytest
from conftest import ROOT
from oracle import value

from pure_lsq import InputError, Matrix, RankWarning, SingularError, fit, fit_curve, lstsq, polyfit

WORKED = json.loads((ROOT / "tests/reference/worked_examples.json").read_text())
PITFALLS = json.loads((ROOT / "tests/reference/pitfalls.json").read_text())
NIST = {
    **{"Norris": "x", "Pontius": "poly(x, 2)", "NoInt1": "0 + x", "NoInt2": "x - 1"},
    **{"Filip": "poly(x, 10)", "Longley": "."},
    **{f"Wampler{k}": "poly(x, 5)" for k in range(1, 6)},
}
every_arithmetic = pytest.mark.parametrize(
    "options", [{}, {"exact": True}, {"digits": 30}], ids=str
)


def close(got, want, rel):
    got, want = ([*x] if isinstance(x, (list, type({}.values()))) else [x] for x in (got, want))
    pairs = [(value(g), F(str(w))) for g, w in zip(got, want)]
    return len(got) == len(want) and all(abs(g - w) <= F(rel) * abs(w) for g, w in pairs)


def is_certified(got, text):
    """Within half a unit of the 15th digit, plus the rounding of the float that holds it."""
    want = Decimal(text)
    unit = F(10) ** (want.adjusted() - 14) if want else 0
    return abs(value(got) - F(want)) <= unit / 2 + (
        F(math.ulp(got)) / 2 if isinstance(got, float) else 0
    )


@every_arithmetic
@pytest.mark.parametrize("name", NIST)
def test_nist(shared, name, options):
    path = shared / "nist" / f"{name}.dat"
    lines = path.read_text().splitlines()
    header, rows = "\n".join(lines[:60]), [line.split() for line in lines[60:] if line.strip()]
    names = ["y", "x"] if len(rows[0]) == 2 else ["y", *"abcdef"]
    f = fit(f"y ~ {NIST[name]}", dict(zip(names, zip(*rows))), **options)
    certified = re.findall(r"^\s+B\d+\s+(\S+)\s+(\S+)", header, re.M)
    assert len(certified) == len(f.coef) == f.rank
    for term, (estimate, stderr) in zip(f.coef, certified):
        assert is_certified(f.coef[term], estimate) and is_certified(f.stderr[term], stderr), term
    assert is_certified(f.sigma, re.search(r"Residual\s+Standard Deviation\s+(\S+)", header)[1])
    assert is_certified(f.r_squared, re.search(r"R-Squared\s+(\S+)", header)[1])
    statistic = re.search(r"^Regression\s+\d+\s+\S+\s+\S+\s+(\S+)", header, re.M)[1]
    if statistic == "Infinity":
        assert f.f_statistic is None and "perfect" in f.undefined["f_statistic"]
    else:
        assert is_certified(f.f_statistic, statistic)


@pytest.mark.parametrize(
    "name", ["thermocouple", "parabola", "advertising", "thermocouple_weighted"]
)
def test_worked_examples(name):
    case = WORKED[name]
    exact, mp30, r = case["exact"], case["mp30"], case["R"]
    weights = [1 / F(s) ** 2 for s in case["sigma"]] if "sigma" in case else None

    def run(**options):
        return polyfit(case["x"], case["y"], len(exact["coef"]) - 1, weights=weights, **options)

    f = run(exact=True)
    assert list(f.coef.values()) == list(map(F, exact["coef"])) and f.df_resid == case["df_resid"]
    for key in ("rss", "tss", "r_squared", "adj_r_squared", "sigma_squared"):
        assert getattr(f, key) == F(exact[key])
    assert f.f_statistic == F(exact["F"]) and type(f.sigma) is float
    unscaled = [[c / f.sigma_squared for c in row.values()] for row in f.covariance.values()]
    assert unscaled == [list(map(F, row)) for row in exact["cov_unscaled"]]
    assert list(run(exact=False).coef.values()) == [float(F(c)) for c in exact["coef"]]
    for f, want, rel in [
        (run(exact=False), mp30, 1e-15),
        (run(digits=30), mp30, 1e-29),
        (run(exact=True), r, 1e-12),
    ]:
        for ours, theirs in {"coef": "coef", "stderr": "se", "t": "t", "p": "p"}.items():
            assert close(getattr(f, ours).values(), want[theirs], rel)
        for ours, theirs in {
            "f_p": "F_p",
            "log_likelihood": "loglik",
            "aic": "aic",
            "bic": "bic",
        }.items():
            assert close(getattr(f, ours), want[theirs], rel), ours
    assert close([i.low for i in f.conf_int().values()], r["ci95_low"], 1e-12)
    assert close([i.high for i in f.conf_int().values()], r["ci95_high"], 1e-12)


@every_arithmetic
def test_known_sigma_and_calibration(options):
    case = WORKED["thermocouple_weighted"]
    f, known = polyfit(case["x"], case["y"], 1, sigma=case["sigma"], **options), case["known_sigma"]
    assert close(f.stderr.values(), known["se"], 1e-14) and close(f.chi2, known["chi2"], 1e-14)
    assert close(f.chi2_p, known["chi2_p"], 1e-14) and close(
        f.log_likelihood, known["loglik"], 1e-13
    )
    plain = polyfit(case["x"], case["y"], 1, **options)
    for found, want in [
        (f.invert("2.00", sigma="0.08"), known["inverse_prediction"]),
        (plain.invert("2.00"), WORKED["thermocouple"]["inverse_prediction"]),
    ]:
        assert close(found.x, want["x0"], 0 if "exact" in options else 1e-15)
        assert close(found.stderr, want["se_delta_method"], 1e-14)


@every_arithmetic
def test_exponential_curve(options):
    case, rel = WORKED["advertising_exp"], 1e-29 if "digits" in options else 1e-14
    curve, in_y = fit_curve("exp", case["x"], case["y"], **options), case["original_scale"]
    assert close(curve.params.values(), [case["a"], case["b"]], rel)
    assert close(curve.linear.stderr.values(), case["mp30"]["se"], rel)
    assert close([curve.rss, curve.r_squared, curve.aic], list(in_y.values()), 1e-13)
    refined = fit_curve("exp", case["x"], case["y"], refine=True, **options)
    want = list(case["true_nonlinear_least_squares"].values())
    assert close([*refined.params.values(), refined.rss], want, 1e-13)
    assert (curve.minimized, refined.minimized) == ("log(y)", "y")


@every_arithmetic
@pytest.mark.parametrize("method", ["auto", "qr", "svd", "gd"])
def test_rank_deficient_advertising(options, method):
    case = WORKED["advertising"]
    data = {"sales": case["y"], "cost": case["x"], "c2": [2 * c for c in case["x"]]}
    with pytest.warns(RankWarning, match="c2 = 2·cost"):
        f = fit("sales ~ cost + c2", data, method=method, **options)
    want = WORKED["advertising_rank_deficient"]["minimum_norm"]
    assert f.rank == 2 and close(f.coef.values(), want, 2e-16 if method == "auto" else 1e-9)
    assert f.stderr["cost"] is f.p["c2"] is None and close(
        f.stderr["Intercept"], case["mp30"]["se"][0], 1e-15
    )
    assert close(f.predict(cost=0.1, c2=0.2), F(-9776, 425) + F(18971, 34000), 1e-15)
    with pytest.raises(InputError, match="do not determine.*c2 = 2·cost"):
        f.predict(cost=50, c2=101)


def run_pitfall(case, number):
    def convert(x):
        return list(map(convert, x)) if isinstance(x, list) else number(x)

    a, b, x, y = (convert(case.get(key, [])) for key in "abxy")
    if case["op"] == "lstsq":
        return {key: getattr(lstsq(a, b), key) for key in ("x", "rank")}
    if case["op"] == "polyfit":
        f = polyfit(x, y, case["degree"])
    elif case["op"] == "ols":
        columns = dict(zip("abc", zip(*x)))
        f = fit("y ~ ." if case["intercept"] else "y ~ 0 + .", {"y": y, **columns})
    else:
        result = getattr(Matrix(a), case["op"])(*[b] * bool(b))
        return {case["op"]: sum(result, []) if case["op"] == "inv" else result}
    return {"coef": list(f.coef.values()), "rank": f.rank, "r_squared": f.r_squared}


@pytest.mark.filterwarnings("ignore::pure_lsq.RankWarning")
@pytest.mark.parametrize("number", [float, F, Decimal])
@pytest.mark.parametrize("case", PITFALLS, ids=lambda case: case["id"])
def test_pitfalls(case, number):
    if "error" in case["expect"]:
        messages = {
            "singular-solve": r"singular \(rank 2 of 3\), and the system has no solution",
            "inf-in-matrix": "row 0, column 0: inf is not finite",
            "non-finite-y": "row 2, column 'y': inf is not finite",
        }
        with pytest.raises((InputError, SingularError), match=messages[case["id"]]):
            run_pitfall(case, float if "float mode" in case["expect"]["error"] else number)
        return
    results = run_pitfall(case, number)
    rtol, atol = (F(case.get(key, 0)) * (number is float) for key in ("rtol", "atol"))
    for key, want in case["expect"].items():
        want = sum(want, []) if key == "inv" else want
        for g, w in zip(*([x] if not isinstance(x, list) else x for x in (results[key], want))):
            assert abs(F(g) - F(w)) <= rtol * abs(F(w)) + atol


@pytest.mark.parametrize("as_floats", [False, True])
def test_statistics_quiz(shared, as_floats):
    data = shared / "nasty.csv"
    if as_floats:
        rows = csv.DictReader(data.read_text().splitlines())
        data = [{k: float(v) for k, v in row.items() if k not in ("LABEL", "MISS")} for row in rows]
    assert fit("BIG ~ X", data).coef == {"Intercept": 99999990, "X": 1}
    assert fit("X ~ X", data).coef == {"Intercept": 0, "X": 1}
    f = fit("X ~ " + " + ".join(f"X^{k}" for k in range(2, 10)), data)
    published = re.findall(r"\| (-?\d+/\d+) \|", (shared / "nasty.md").read_text())
    assert list(f.coef.values()) == [float(F(c)) for c in published] and f.sigma is None
    with pytest.warns(RankWarning, match="singular.*LITTLE = .*1e-08·BIG"):
        assert fit("X ~ BIG + LITTLE", data).rank == 2
    zero = fit("ZERO ~ X", data)
    assert zero.tss == 0 and zero.r_squared is None and "no variance" in zero.summary()
    for name in ("BIG", "LITTLE", "HUGE", "TINY", "ROUND"):
        assert fit(f"{name} ~ X", data).r_squared == 1
        spread = fit(f"{name} ~ 1", data).sigma
        assert f"{spread:.7e}".startswith("2.738612")


def test_statistics_quiz_missing_column(shared):
    with pytest.raises(InputError, match="no rows to fit; 9 had missing values"):
        fit("MISS ~ X", shared / "nasty.csv")


def test_statistics_quiz_unbalanced_anova():
    cells = {(1, 1): [2, 1, 3, 2], (1, -1): [3, 4, 5], (-1, 1): [4, 6, 5], (-1, -1): [2, 4, 5]}
    data = [{"a": a, "b": b, "y": y} for (a, b), ys in cells.items() for y in ys]
    full = fit("y ~ a*b", data)
    assert (round(full.rss, 3), full.df_resid) == (10.667, 9)
    for smaller, want in {
        "b + a:b": (5.689, 4.8),
        "a + a:b": (0.356, 0.3),
        "a + b": (8.889, 7.5),
        "b + I(a*(1 - b))": (15.429, 13.018),
        "b + I(a*(1 + b))": (0.167, 0.141),
    }.items():
        row = full.anova(fit(f"y ~ {smaller}", data))[0]
        assert (round(row.sum_sq, 3), round(row.f_statistic, 3)) == want
