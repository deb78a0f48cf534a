"""Robust errors, tests, constraints and saved fits, at a usual size and at ten times that."""

import tempfile
from pathlib import Path

import numpy
import pandas
import statsmodels.api as sm
import statsmodels.formula.api as smf

from pure_lsq import fit, load_fit

from .timing import Case

rng = numpy.random.default_rng()
FORMULA = "y ~ a + b + c + g"


def panel(rows, firms):
    a, b, c = rng.normal(size=(3, rows)).round(4)
    columns = {
        "y": (a + 2 * b + (1 + abs(c)) * rng.normal(size=rows)).round(4),
        **{"a": a, "b": b, "c": c, "g": rng.choice(list("pqrs"), rows)},
        **{"firm": rng.integers(firms, size=rows), "year": rng.integers(20, size=rows)},
    }
    return {name: values.tolist() for name, values in columns.items()}, pandas.DataFrame(columns)


def theirs(frame, **keywords):
    if keywords.get("cov_type") == "cluster":
        keywords["cov_kwds"] = {"groups": frame["firm"]}
    return smf.ols(FORMULA, frame).fit(**keywords)


def saved_and_loaded(data):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "fit.json")
        fit(FORMULA, data).save(path)
        return [load_fit(path).stderr["a"]]


def robust(ours, **keywords):
    return (
        lambda data: [fit(FORMULA, data, **ours).stderr["a"]],
        lambda frame: [theirs(frame, **keywords).bse["a"]],
    )


CONTESTS = {
    "HC1": robust({"robust": "HC1"}, cov_type="HC1"),
    "HC3": robust({"robust": "HC3"}, cov_type="HC3"),
    "clusters": robust({"cluster": "firm"}, cov_type="cluster"),
    "12 lags": robust({"lags": 12}, cov_type="HAC", cov_kwds={"maxlags": 12}),
    "F test": (
        lambda data: [fit(FORMULA, data).test("a = b", "c = 0").statistic],
        lambda frame: [theirs(frame).f_test("a = b, c = 0").fvalue],
    ),
    "type II table": (
        lambda data: [fit(FORMULA, data).anova(kind=2)["a"].f_statistic],
        lambda frame: [sm.stats.anova_lm(theirs(frame), typ=2)["F"]["a"]],
    ),
    "constraint": (
        lambda data: [fit(FORMULA, data, constraints="a + b = 3").coef["a"]],
        lambda frame: [smf.glm(FORMULA, frame).fit_constrained("a + b = 3").params["a"]],
    ),
    "save and load": (saved_and_loaded, None),
}


def cases():
    for name, (ours, peer) in CONTESTS.items():
        for rows in (1_000, 10_000):
            yield Case(
                f"{name}, {rows:,} rows",
                lambda rows=rows: panel(rows, rows // 20),
                lambda data, _, ours=ours: ours(data),
                "statsmodels",
                peer and (lambda _, frame, peer=peer: peer(frame)),
            )
    for rows in (20_000, 200_000):
        yield Case(
            f"clustered errors, {rows:,} rows, factors of {rows // 10:,} and 20 levels",
            lambda rows=rows: panel(rows, rows // 10)[:1],
            lambda data: fit("y ~ a + b + C(firm) + C(year)", data, cluster="firm").stderr,
        )
