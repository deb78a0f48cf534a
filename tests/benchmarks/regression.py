"""Regression in memory. No plain-Python tool gives inference, so statsmodels is the yardstick."""

import random
import statistics
import warnings

import pandas as pd
import statsmodels.formula.api as smf
from scipy.optimize import curve_fit

from pure_lsq import fit, fit_curve, polyfit

from .timing import Case

warnings.simplefilter("ignore")


def table(rows, predictors, levels=0):
    def make():
        data = {f"x{j}": [random.gauss(0, 1) for _ in range(rows)] for j in range(predictors)}
        data["y"] = [sum(row) + random.gauss(0, 1) for row in zip(*data.values())]
        data["w"] = [random.uniform(1, 2) for _ in range(rows)]
        data["g"] = [f"g{i % max(levels, 1):03}" for i in range(rows)]
        return [data]

    return make


def case(title, rows, predictors, ours, theirs, levels=0, weights=None, **options):
    terms = [*["g"] * bool(levels), *(f"x{j}" for j in range(predictors))]
    formula = "y ~ " + " + ".join(terms)

    def peer(data):
        frame = pd.DataFrame(data)
        model = smf.wls(formula, frame, weights=frame.w) if weights else smf.ols(formula, frame)
        return theirs(model.fit(), frame)

    def mine(data):
        return ours(fit(formula, data, weights=weights, **options), data)

    size = f"{rows:,} rows, " + (f"{levels} levels" if levels else f"{predictors} predictors")
    return Case(f"{title}: {size}", table(rows, predictors, levels), mine, "statsmodels", peer)


def cases():
    errors = (lambda f, _: list(f.stderr.values()), lambda m, _: m.bse)
    yield case("standard errors", 5000, 1, *errors, levels=200)
    yield case("exact", 5000, 1, *errors, levels=200, exact=True)
    for rows, predictors in ((20, 2), (2000, 5), (100_000, 5), (2000, 60)):
        yield case("standard errors", rows, predictors, *errors)
    for rows in (20, 2000, 20_000):
        yield case("weighted", rows, 5, *errors, weights="w")
        yield case("exact", rows, 5, *errors, exact=True)
        yield case("50 digits", rows, 5, *errors, digits=50)
        yield case(
            "summary",
            rows,
            5,
            lambda f, _: f.summary() and f.aic - 2,
            lambda m, _: str(m.summary()) and m.aic,
        )
        yield case("predict", rows, 5, lambda f, d: f.predict(d), lambda m, d: m.predict(d))
        yield case(
            "intervals",
            rows,
            5,
            lambda f, d: [p.low for p in f.predict(d, interval="confidence")],
            lambda m, d: m.get_prediction(d).conf_int()[:, 0],
        )
        yield case(
            "Cook's distance",
            rows,
            5,
            lambda f, _: f.cooks_distance,
            lambda m, _: m.get_influence().cooks_distance[0],
        )
    yield case(
        "summary",
        5000,
        1,
        lambda f, _: f.summary() and f.aic - 2,
        lambda m, _: str(m.summary()) and m.aic,
        levels=200,
    )
    yield case(
        "leverage",
        5000,
        1,
        lambda f, _: f.leverage,
        lambda m, _: m.get_influence().hat_matrix_diag,
        levels=200,
    )
    for rows in (20, 2000):
        yield from _curves(rows)


def _curves(rows):
    def make():
        x = [random.uniform(1, 5) for _ in range(rows)]
        return [x, [2 * 1.5**v + random.gauss(0, 0.2) for v in x]]

    def by_scipy(x, y):
        return curve_fit(lambda t, a, b: a * 2.718281828459045 ** (b * t), x, y, p0=(2, 0.4))[0]

    def line(x, y):
        return list(polyfit(x, y, 1).coef.values())

    def refined(x, y):
        return list(fit_curve("exp", x, y, refine=True).params.values())

    name = "`statistics.linear_regression`"
    yield Case(
        f"line: {rows:,} rows",
        make,
        line,
        name,
        lambda x, y: statistics.linear_regression(x, y)[::-1],
    )
    yield Case(f"refined curve: {rows:,} rows", make, refined, "scipy `curve_fit`", by_scipy, 1e-5)
    yield Case(
        f"calibration on a parabola: {rows:,} rows", make, lambda x, y: polyfit(x, y, 2).invert(8)
    )
