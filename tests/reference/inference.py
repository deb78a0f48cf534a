"""Writes inference.json: statsmodels' figures for robust errors, hypotheses and constraints.

From the project's root: python tests/reference/inference.py ../shared/data/tables
"""

import json
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import patsy
import statsmodels
import statsmodels.api as sm
import statsmodels.formula.api as smf

# table, formula, weights, clusters, two hypotheses, a contrast
MODELS = [
    (
        "engel",
        "foodexp ~ income",
        "income",
        None,
        ["income = 0.5", "Intercept = 100"],
        "Intercept + 1000*income",
    ),
    (
        "grunfeld",
        "invest ~ value + capital",
        "value",
        "firm",
        ["value = capital", "Intercept = -30"],
        "value - 2*capital",
    ),
    (
        "grunfeld",
        "invest ~ value + capital + firm",
        "value",
        "year",
        ["value = 0.1", "firm[IBM] = firm[Chrysler]"],
        "firm[IBM] - firm[Goodyear]",
    ),
    (
        "mtcars",
        "mpg ~ wt*hp + C(cyl)",
        "qsec",
        "carb",
        ["C(cyl)[6] = C(cyl)[8]", "wt + 100*wt:hp = -4"],
        "(C(cyl)[6] + C(cyl)[8])/2 + 1",
    ),
]
TYPE_TWO = [
    ("mtcars", "mpg ~ C(cyl)*C(am) + wt", "qsec"),
    ("iris", "Sepal_Length ~ Species*Petal_Length + Sepal_Width", "Petal_Width"),
]


def table(name):
    return pd.read_csv(Path(sys.argv[1], f"{name}.csv")).rename(
        columns=lambda c: c.replace(".", "_")
    )


def theirs(text):
    return text.replace("[", "[T.")


def by_term(values):
    return {name.replace("[T.", "["): float(value) for name, value in values.items()}


def errors(data, clusters):
    yield {}, {}
    for kind in ("HC0", "HC1", "HC2", "HC3"):
        yield {"robust": kind}, {"cov_type": kind}
    yield {"lags": 3}, {"cov_type": "HAC", "cov_kwds": {"maxlags": 3}}
    if clusters:
        groups = pd.factorize(data[clusters])[0]
        yield {"cluster": clusters}, {"cov_type": "cluster", "cov_kwds": {"groups": groups}}


def figures(result, hypotheses, contrast):
    test = result.f_test(list(map(theirs, hypotheses)))
    estimate = result.t_test(theirs(contrast))
    shift = float(contrast.endswith("+ 1"))  # t_test reports the contrast without its constant
    mean = result.t_test(result.model.exog[0])  # get_prediction would ignore the clusters' df
    return {
        "stderr": by_term(result.bse),
        "p": by_term(result.pvalues),
        "low": by_term(result.conf_int()[0]),
        "test": [float(test.fvalue), float(test.pvalue)],
        "estimate": [
            estimate.effect.item() + shift,
            estimate.sd.item(),
            estimate.conf_int()[0, 1] + shift,
        ],
        "mean": [mean.sd.item(), mean.conf_int()[0, 0]],
        "f": [float(result.fvalue), float(result.f_pvalue)],
    }


def constrained(model, hypotheses, keywords):
    """By substitution: the coefficients are b₀ + Nγ, where N spans the constraints' null space."""
    wanted = patsy.DesignInfo(model.exog_names).linear_constraint(theirs(hypotheses[0]))
    row, units = wanted.coefs[0], np.eye(len(model.exog_names))
    k = np.flatnonzero(row)[0]
    start = units[k] * wanted.constants.item() / row[k]
    N = np.delete(units - np.outer(units[k], row / row[k]), k, axis=1)
    y, X = model.endog - model.exog @ start, model.exog @ N
    result = sm.WLS(y, X, model.weights).fit(method="qr", use_t=True, **keywords)
    variances = np.diag(N @ result.cov_params() @ N.T)
    return {
        "coef": by_term(dict(zip(model.exog_names, start + N @ result.params))),
        "stderr": by_term(dict(zip(model.exog_names, np.sqrt(np.abs(variances))))),
        "rss": result.ssr,
        "df_resid": int(result.df_resid),
    }


def fits():
    for name, formula, column, clusters, hypotheses, contrast in MODELS:
        data = table(name)
        for weights in (None, column):
            model = smf.wls(formula, data, weights=data[weights] if weights else 1.0)
            for options, keywords in errors(data, clusters):
                result = model.fit(method="qr", use_t=True, **keywords)
                yield {
                    "table": name,
                    "formula": formula,
                    "options": {**options, "weights": weights},
                    "hypotheses": hypotheses,
                    "contrast": contrast,
                    **figures(result, hypotheses, contrast),
                    "constrained": constrained(model, hypotheses, keywords),
                }


def type_two():
    for name, formula, column in TYPE_TWO:
        data = table(name)
        for weights in (None, column):
            result = smf.wls(formula, data, weights=data[weights] if weights else 1.0).fit()
            rows = sm.stats.anova_lm(result, typ=2)[:-1]
            yield {
                "table": name,
                "formula": formula.replace("_", "."),
                "weights": weights and weights.replace("_", "."),
                "rows": {term.replace("_", "."): list(row) for term, row in rows.iterrows()},
            }


def lines(cases):
    return "[\n" + ",\n".join(map(json.dumps, cases)) + "\n]"


if __name__ == "__main__":
    Path(__file__).with_suffix(".json").write_text(
        f'{{"statsmodels": "{statsmodels.__version__}",\n'
        f'"fits": {lines(fits())},\n"type_two": {lines(type_two())}}}\n'
    )
