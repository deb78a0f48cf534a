"""Agreement with R's lm, whose figures tests/reference/lm.R recorded."""

import csv
import json
import math

import pytest
from conftest import ROOT

from pure_lsq import fit

MODELS = json.loads((ROOT / "tests/reference/lm.json").read_text())["models"]
BY_ROW = "fitted residuals leverage standardized_residuals studentized_residuals cooks_distance"
JACOBIANS = {"log(": lambda y: -math.log(y), "sqrt(": lambda y: -math.log(2 * math.sqrt(y))}


def flat(value):
    if isinstance(value, dict):
        value = list(value.values())
    return (
        [x for v in value for x in flat(v)] if isinstance(value, (list, tuple)) else [float(value)]
    )


@pytest.mark.filterwarnings("ignore::pure_lsq.MissingDataWarning")
@pytest.mark.parametrize("options", [{}, {"exact": True}, {"digits": 30}], ids=str)
@pytest.mark.parametrize("model", MODELS, ids=lambda m: m["formula"])
def test_lm(shared, model, options):
    path, formula = shared / "tables" / f"{model['table']}.csv", model["formula"]
    options = {"weights": model["weights"] or None, **options}
    f = fit(formula, path, **options)
    rows = list(csv.DictReader(path.read_text().splitlines()))
    used, response = [rows[line - 2] for line in f.rows], formula.partition("~")[0]
    null = fit(f"{response} ~ {'1' if f.centered else '0 + speed'}", used, **options)
    table, nested = f.anova(), f.anova(null)
    ours = {
        "conf_int": f.conf_int(0.9),
        "covariance": next(iter(f.covariance.values())),
        "anova_df": [row.df for row in table],
        "anova_sum_sq": [row.sum_sq for row in table],
        "anova_f": [row.f_statistic for row in table[:-1]],
        "anova_p": [row.p for row in table[:-1]],
        "nested": [nested.f_statistic, nested.p],
        "confidence": [p[:3] for p in f.predict(used[:4], interval="confidence")],
        "prediction": [p[:3] for p in f.predict(used[:4], interval="prediction", weights=2)],
        **{name: getattr(f, name)[:4] for name in BY_ROW.split()},
    }
    for start, log_slope in JACOBIANS.items():  # R leaves the Jacobian out
        if response.startswith(start):
            shift = sum(log_slope(float(row[response.strip()[len(start) : -1]])) for row in used)
            ours.update(log_likelihood=float(f.log_likelihood) - shift)
            ours.update(aic=float(f.aic) + 2 * shift, bic=float(f.bic) + 2 * shift)
    for name, want in model["figures"].items():
        got = ours[name] if name in ours else getattr(f, name)
        if name == "covariance":  # where the true value is 0, R has rounding noise
            want = [0 if abs(c) < 1e-14 * want[0] else c for c in want]
        assert flat(got) == pytest.approx(want, rel=1e-9, abs=0), name
