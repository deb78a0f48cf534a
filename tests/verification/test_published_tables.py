"""The figures are those that R 4.2.2 prints for lm(mpg ~ wt + hp, mtcars)."""

import io
import re

import pytest

from pure_lsq import InputError, ShapeError, fit, verify_fit
from pure_lsq.cli import main

COEF = ["37.22727", "-3.87783", "-0.03177"]
FIGURES = {
    "stderr": ["1.59879", "0.63273", "0.00903"],
    "t": {"wt": "-6.129", "(Intercept)": "23.285"},
    "p": ["< 2e-16", "1.12e-06", "0.00145"],
    "sigma": "2.593",
    "df_resid": 29,
    "r_squared": "0.8268",
    "adj_r_squared": "0.8148",
    "f_statistic": "69.21",
    "f_p": "9.109e-12",
    "conf_int": {"wt": ["-5.17191604", "-2.58374544"]},
}
TABLE = """\
"","Estimate","Std. Error","t value","Pr(>|t|)"
"(Intercept)",37.22727,1.59879,23.285,<2e-16
"wt",-3.87783,0.63273,-6.129,1.12e-06
"hp",-0.03177,0.00903,-3.519,0.00145
"r_squared",0.8268,,,
"""


@pytest.fixture
def mtcars(shared):
    return shared / "tables/mtcars.csv"


def test_coefficients_are_held_to_their_printed_digits(mtcars):
    assert verify_fit("mpg ~ wt + hp", mtcars, ["37.23", "-3.88", "-0.03"]).status == "printed"
    assert not verify_fit("mpg ~ wt + hp", mtcars, ["37.00000", "-3.90000", "-0.03200"])


def test_the_wrong_figures_are_listed(mtcars):
    verdict = verify_fit("mpg ~ wt + hp", mtcars, COEF, figures=FIGURES)
    assert verdict and len(verdict.figures) == 16 and verdict.wrong == []
    changes = {"stderr": ["1.59879", "0.63274", "0.00903"], "r_squared": "0.8269", "f_p": "<1e-12"}
    verdict = verify_fit("mpg ~ wt + hp", mtcars, COEF, figures={**FIGURES, **changes})
    assert not verdict and verdict.wrong == ["stderr[wt]", "r_squared", "f_p"]
    assert "r_squared is 0.8267855, not 0.8269" in repr(verdict)


@pytest.mark.parametrize(
    ("figures", "error", "message"),
    [
        ({"rsquared": 1}, InputError, "no figure 'rsquared'"),
        ({"stderr": [1, 2]}, ShapeError, "stderr has 3 entries, but 2"),
        ({"t": {"weight": 1}}, InputError, "not 'weight'"),
        ({"sigma": "two"}, InputError, "sigma: 'two' is not a number"),
        ({"summary": 1}, InputError, "not a number of the fit"),
    ],
)
def test_figures_that_cannot_be_checked_are_refused(mtcars, figures, error, message):
    with pytest.raises(error, match=message):
        verify_fit("mpg ~ wt + hp", mtcars, COEF, figures=figures)


def test_statsmodels_passes_under_its_own_names(mtcars):
    api, pandas = pytest.importorskip("statsmodels.formula.api"), pytest.importorskip("pandas")
    np = pytest.importorskip("numpy")  # noqa: F841  the formula uses it
    theirs = api.ols("mpg ~ np.log(hp) + C(cyl) + I(wt**2)", pandas.read_csv(mtcars)).fit()
    figures = {"stderr": theirs.bse, "p": theirs.pvalues, "conf_int": theirs.conf_int()}
    figures.update(r_squared=theirs.rsquared, residuals=theirs.resid, f_p=theirs.f_pvalue)
    formula = "mpg ~ log(hp) + C(cyl) + wt^2"
    assert verify_fit(formula, mtcars, theirs.params, figures=figures)
    spoiled = {name: value * (1 + 1e-6) for name, value in figures.items()}
    wrong = verify_fit(formula, mtcars, theirs.params, figures=spoiled).wrong
    assert {name.partition("[")[0] for name in wrong} == set(figures)


@pytest.mark.parametrize(
    ("table", "status", "shown"),
    [
        (TABLE, 0, "r_squared"),
        (TABLE.replace("0.63273", "0.63200"), 1, "stderr[wt] is 0.6327335, not 0.63200"),
        (TABLE.replace("0.8268", "0.8270"), 1, "r_squared is"),
        (TABLE.replace(",", ";").replace(".", ","), 0, "stderr[hp]"),
        (TABLE.replace("t value", "mood"), 2, "not 'mood'"),
        ("term coef se\nhp -0.032** 0.009\nwt -3.88*** 0.63\nconst 37.2*** 1.6\n", 0, "stderr[hp]"),
        ("coef,low,high\n37.2,34.0,40.5\n-3.9,-5.2,-2.6\n-0.03,-0.05,-0.01\n", 0, "conf_int[wt]"),
        (
            "|term|coef|se|\n|-|-|-|\n|const|37|(1.6)|\n|wt|-4||\n|hp|0.0|0.01|\n|R²|0.9||\n",
            1,
            "r_squared is",
        ),
        (TABLE + '"hp",-0.03177,,,\n', 2, "several rows named 'hp'"),
        ("37.23\n-3.88\n-0.03\n", 0, "right as printed"),
        ("37.00000,-3.90000,-0.03200\n", 1, "check failed"),
        ("hp,wt,Intercept\n-0.03,-3.88,37.23\n", 0, "right as printed"),
        ("Intercept,37.23\nwt,-3.88\nhp,-0.03\nr_squared,0.84\n", 1, "r_squared is"),
    ],
)
def test_the_exit_status_follows_the_verdict(mtcars, write, capsys, table, status, shown):
    found = main(["verify", "--fit", "mpg ~ wt + hp", str(mtcars), str(write(table))])
    printed = "".join(capsys.readouterr())
    assert (found, shown in printed) == (status, True), printed


def test_every_kind_of_claim_is_read_from_files(write):
    def status(*words):
        files = [write(w, f"{k}.txt") if "\n" in w else w for k, w in enumerate(words)]
        return main(["verify", *map(str, files)])

    A, b = "1 0\n1 1\n1 2\n", "1\n2\n4\n"
    assert status(A, b, "0.83 1.50\n") == 0 and status(A, b, "0.8300\n1.5\n") == 1
    assert status(A, b, "x1,0.833\nx2,1.5\n") == 0
    assert (
        status(A, b, "%%MatrixMarket matrix array real general\n2 1\n0.8333333333333334\n1.5\n")
        == 0
    )
    assert status(A, "1 1\n2 1\n4 1\n", "0.833 1\n1.5 0\n") == 0
    assert status(A, b, "0.6111\n0.9074\n", "--ridge", "4") == 0
    assert (
        status("1 1\n", "2\n", "2\n0\n") == 1
        and status("1 1\n", "2\n", "2\n0\n", "--any-solution") == 0
    )
    assert status("--factors", "qr", "1\n1\n", "0.707\n0.707\n", "1.414\n") == 0
    assert status("--factors", "qr", "1\n1\n", "0.707\n0.707\n", "1.500\n") == 1
    assert status("--pinv", A, "0.83 0.33 -0.17\n-0.50 0.00 0.55\n") == 1
    assert status("--pinv", A) == 2


@pytest.mark.parametrize(("name", "terms"), [("Filip", "poly(x, 10)"), ("Pontius", "poly(x, 2)")])
def test_certified_values_are_right_as_printed(shared, name, terms):
    text = (shared / f"nist/{name}.dat").read_text()
    y, x = zip(*filter(None, map(str.split, text.splitlines()[60:])))
    coef, stderr = zip(*re.findall(r"B\d+ +(-?\d\S*) +(\S+)", text))
    verdict = verify_fit(f"y ~ {terms}", {"x": x, "y": y}, coef, figures={"stderr": stderr})
    assert verdict and verdict.status == "printed"


@pytest.mark.filterwarnings("ignore::pure_lsq.RankWarning")
def test_figures_are_judged_at_the_rank_of_the_coefficients():
    celsius = [20.1, 20.7, 21.3, 22.9, 23.3]
    data = {"C": celsius, "F": [1.8 * c + 32 for c in celsius], "y": [1, 3, 2, 5, 4]}
    line, both = fit("y ~ C", data), fit("y ~ C + F", data)
    verdict = verify_fit("y ~ C + F", data, both.coef, figures={"rss": line.rss, "rank": 2})
    assert verdict and "judged at rank 2" in verdict.verdict


@pytest.mark.filterwarnings("ignore::pure_lsq.RankWarning")
def test_a_term_that_is_zero_but_for_rounding_has_no_coefficient():
    data = {"t": range(4), "y": [3, 1, 5, 3]}
    assert verify_fit("y ~ sin(pi*t) + cos(pi*t)", data, [3, 0, 1])
    assert not verify_fit("y ~ sin(pi*t) + cos(pi*t)", data, [3, 0, 1.001])


def test_a_constrained_fit_is_judged_under_its_constraints():
    """With a + b = 1, y - b is (1, 2, 2) and a - b is (1, 1, 2): the slope is 7/6."""
    data = {"a": [2, 1, 5], "b": [1, 0, 3], "y": [2, 2, 5]}

    def verdict(*coef):
        return verify_fit("y ~ 0 + a + b", data, coef, constraints=["a + b = 1"])

    assert verdict("7/6", "-1/6").status == "exact" and verdict("1.17", "-0.17")
    assert not verdict("1.18", "-0.18") and verdict("1.17", "-0.18").wrong == ["coef[b]"]


def test_a_constrained_coefficient_is_judged_whatever_the_figures():
    data, figures = {"x": [0, 1, 2], "y": [1, 4, 10]}, {"coef": {"Intercept": 2}}
    assert verify_fit("y ~ x", data, [2, 3], constraints="x = 3", figures=figures)
    assert not verify_fit("y ~ x", data, [2, 99], constraints="x = 3", figures=figures)


@pytest.mark.filterwarnings("ignore::pure_lsq.RankWarning")
@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"digits": 30}, "leave out digits="),
        ({"constraints": "a = b = c = 1"}, "fix every coefficient"),
        ({"constraints": "a = c"}, "still dependent"),
    ],
)
def test_what_cannot_be_judged_names_the_cause(options, message):
    data = {"a": [1, 2, 3, 5], "b": [2, 4, 6, 10], "c": [3, 6, 9, 15], "y": [1, 3, 2, 7]}
    with pytest.raises(InputError, match=message):
        verify_fit("y ~ 0 + a + b + c", data, [1, 1, 1], **options)


def test_a_table_with_robust_errors(write):
    """For a mean of 1, 2 and 6, HC0 is √14/3 = 1.247, and the usual error is √(7/3) = 1.528."""
    files = str(write("y\n1\n2\n6\n")), str(write("term,coef,se\nconst,3.0,1.247\n", "table.csv"))
    assert main(["verify", "--fit", "y ~ 1", *files, "--robust", "HC0"]) == 0
    assert main(["verify", "--fit", "y ~ 1", *files]) == 1


def test_rounding_errors_pass_for_the_zeros_of_a_perfect_fit():
    def wrong(size):
        figures = {"stderr": [size, size], "sigma": size, "rss": size**2}
        data = {"x": [1, 2, 3, 4], "y": [3, 5, 7, 9]}
        return verify_fit("y ~ x", data, [1, 2], figures=figures).wrong

    assert wrong(3e-16) == [] and len(wrong(1e-10)) == 4


@pytest.mark.filterwarnings("ignore::pure_lsq.RankWarning")
def test_data_that_can_be_read_only_once():
    """The line through the squares of 0 to 4 is 4i - 2, and leaves 14."""
    rows = [{"x": 0.1 * i, "u": 0.3 * i, "y": i * i} for i in range(5)]
    text = "x,u,y\n" + "".join("{x!r},{u!r},{y}\n".format(**row) for row in rows)
    for data in (iter(rows), io.StringIO(text), io.BytesIO(text.encode())):
        assert verify_fit("y ~ x + u", data, [-2, 4.0, 12.0], figures={"rss": 14})


def test_a_table_may_be_a_file(mtcars, write):
    verdict = verify_fit("mpg ~ wt + hp", mtcars, write(TABLE), figures={"sigma": "2.6"})
    assert verdict and len(verdict.figures) == 11
