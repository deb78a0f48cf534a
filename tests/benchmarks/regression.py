"""Regression in memory. No plain-Python tool gives inference, so statsmodels is the yardstick."""

import random
import statistics
import warnings
from operator import mul

import pandas as pd
import statsmodels.formula.api as smf

from pure_lsq import fit, fit_groups, lstsq, polyfit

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
            lambda f, d: [p.low for p in f.predict(d, interval="prediction")],
            lambda m, d: m.get_prediction(d).conf_int(obs=True)[:, 0],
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


def growth():
    """Each case at a usual size and at ten times that, so that a cliff shows."""
    for times in (1, 10):
        yield from _many_levels(times)
        yield from _choices(10_000 * times)
        yield _deficient(300 * times)
        yield _exact_quotients(2000 * times)
        yield Case(
            f"polyfit of degree {10 * times}: 1,000 rows",
            table(1000, 1),
            lambda d, degree=10 * times: polyfit([w - 1.5 for w in d["w"]], d["y"], degree).rank,
        )


def _many_levels(times):
    rows, levels = 5000 * times, 1000 * times
    yield Case(
        f"summary: {rows:,} rows, {levels:,} levels",
        table(rows, 1, levels),
        lambda d: fit("y ~ g + x0", d).summary(),
    )

    def panel():
        (data,) = table(4 * rows, 1, 2 * levels)()
        return [data | {"h": [f"h{random.randrange(20)}" for _ in data["y"]]}]

    yield Case(
        f"clustered errors: {4 * rows:,} rows, {2 * levels:,} and 20 levels",
        panel,
        lambda d: fit("y ~ g + h + x0", d, cluster="g").summary(),
    )


def _choices(rows):
    runs = {
        "where": lambda d: fit("y ~ x0", d, where="x0 > 0 and g != 'g001'").stderr,
        "weights 1/w^2": lambda d: fit("y ~ x0", d, weights="1/w^2").stderr,
        "spline of 5 knots": lambda d: fit("y ~ spline(x0, -2, -1, 0, 1, 2)", d).stderr,
        "logarithm": lambda d: fit("y ~ log(w)", d).stderr,
        "50 groups": lambda d: fit_groups("y ~ x0", d, "g").text(),
    }
    for name, run in runs.items():
        yield Case(f"{name}: {rows:,} rows", table(rows, 1, 50), run)


def _deficient(rows):
    def make():
        mixes = [[random.randint(-9, 9) for _ in range(50)] for _ in range(100)]
        hidden = [[random.gauss(0, 1) for _ in range(50)] for _ in range(rows)]
        A = [[sum(map(mul, row, mix)) for mix in mixes] for row in hidden]
        y = [random.gauss(0, 1) for _ in A]
        return [A, {**{f"x{j}": column for j, column in enumerate(zip(*A))}, "y": y}]

    return Case(
        f"rank 50 of 100: {rows:,} rows",
        make,
        lambda _, data: list(fit("y ~ 0 + .", data).coef.values()),
        "our `lstsq`",
        lambda A, data: lstsq(A, data["y"]).x,
    )


def _exact_quotients(rows):
    def make():
        (data,) = table(rows, 1)()
        return [data | {"w": [f"{w:.4f}" for w in data["w"]]}]

    title = f"exact, with σ of 5 digits: {rows:,} rows"
    return Case(title, make, lambda data: fit("y ~ x0", data, sigma="w", exact=True).rank)


def _curves(rows):
    def make():
        x = [random.uniform(1, 5) for _ in range(rows)]
        return [x, [2 * 1.5**v + random.gauss(0, 0.2) for v in x]]

    def line(x, y):
        return list(polyfit(x, y, 1).coef.values())

    name = "`statistics.linear_regression`"
    yield Case(
        f"line: {rows:,} rows",
        make,
        line,
        name,
        lambda x, y: statistics.linear_regression(x, y)[::-1],
    )
    yield Case(
        f"calibration on a parabola: {rows:,} rows", make, lambda x, y: polyfit(x, y, 2).invert(8)
    )
