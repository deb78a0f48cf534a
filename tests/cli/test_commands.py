import csv
import json
import os
import re
import shutil
import subprocess
import sys
import xml.etree.ElementTree as ET
from fractions import Fraction as F

import pytest
from conftest import ROOT

from pure_lsq import fit, gradient_descent, load_fit
from pure_lsq.cli import main, progress

THERMOCOUPLE = str(ROOT / "docs/examples/thermocouple.csv")
HOSTILE = '=1+1 <b>&$x$_%\\input{a}|*[l](u)* \x1b[31m°é中"'


@pytest.fixture
def run(capsys):
    def run(*argv, status=0):
        assert main(list(map(str, argv))) == status
        out, err = capsys.readouterr()
        assert status != 2 or (not out and err.startswith("pure-lsq: error: "))
        return err if status == 2 else out

    return run


@pytest.fixture
def as_json(run):
    return lambda *argv, **kw: json.loads(
        run(*argv, "--format", "json", **kw), parse_constant=(1).__truediv__
    )


@pytest.fixture
def system(write):
    return write("1 0\n1 1\n1 2\n", "A.txt"), write("1\n2\n4\n", "b.txt")


@pytest.fixture
def hostile(write):
    name = HOSTILE.replace('"', '""')
    return write(f'"{name}2","{name}"\n1,2\n2,3\n3,5\n4,6.5\n')


def test_fit_in_each_arithmetic(run, as_json):
    assert run("fit", THERMOCOUPLE).startswith("emf = -1.913214 + 0.060643·T\n")
    assert as_json("fit", THERMOCOUPLE, "--exact", "emf ~ T")["coef"]["T"] == "849/14000"
    assert (
        as_json("fit", THERMOCOUPLE, "--digits", 25)["coef"]["T"] == "0.06064285714285714285714286"
    )
    figures, f = as_json("fit", THERMOCOUPLE), fit("emf ~ T", THERMOCOUPLE)
    assert all(getattr(f, key) == value for key, value in figures.items() if key != "conf_int")


def test_fit_reaches_the_whole_regression(run, as_json, tmp_path, write):
    f, out = fit("emf ~ T", THERMOCOUPLE), tmp_path / "residuals.csv"
    options = ["--anova", "--compare", "emf ~ 1", "--covariance", "--diagnostics", "--level", 0.9]
    options += [
        "--predict",
        "T=62",
        "--predict",
        -5,
        "--predict",
        write("T\n1\n2\n"),
        "--invert",
        2,
    ]
    found = as_json("fit", THERMOCOUPLE, *options, "--residuals", out)
    assert [p["fit"] for p in found["predictions"]] == f.predict([62, -5, 1, 2])
    assert found["calibrations"][0]["low"] == f.invert(2, level=0.9).low
    assert found["anova"][0]["p"] == found["comparison"][0]["p"] == f.f_p
    rows = list(csv.DictReader(out.read_text().splitlines()))
    assert [float(row["cooks_distance"]) for row in rows] == f.cooks_distance
    assert max(map(len, run("fit", THERMOCOUPLE, *options[:-4]).splitlines())) <= 80
    curve = ["fit", ROOT / "docs/examples/advertising.csv", "--curve", "exp", "--refine"]
    found = as_json(*curve, "--predict", 0, "--invert", 300, "--residuals", out)
    assert round(found["params"]["a"], 3) == 101.881 == round(found["predictions"][0]["fit"], 3)


@pytest.mark.parametrize("method", ["auto", "normal", "qr", "svd", "gd", "steepest"])
def test_solve(as_json, system, method):
    assert as_json("solve", *system, "--method", method)["x"] == pytest.approx(
        [5 / 6, 1.5], rel=1e-10
    )
    assert as_json("solve", *system, "--method", method, "--digits", 30)["x"][0].startswith(
        "0.8333333333333333333"
    )


def test_matrix_commands(run, as_json, system, write):
    A = write("4 2\n2 10\n", "S.txt")
    assert as_json("solve", A, write("6 12\n", "row.txt"), "--method", "lu", "--exact")["x"] == [
        "1",
        "1",
    ]
    assert as_json("solve", *system, "--exact")["rss"] == "1/6"
    assert as_json("pinv", system[0], "--exact")["pinv"][1] == ["-1/2", "0", "1/2"]
    assert as_json("cholesky", A)["L"] == [[2, 0], [1, 3]] and as_json("det", A) == {"det": 36}
    assert as_json("cond", write("1 1\n1 1\n")) == {"cond": "inf"}
    for command in "inv rank rref null-space lu qr svd".split():
        assert run(command, A).strip() and as_json(command, A)
    assert "singular" in run("inv", write("1 1\n1 1\n"), status=2)


def test_options_of_the_factorizations(as_json, system, write):
    A = write("1 2\n3 4\n")
    assert as_json("lu", A, "--no-pivoting")["U"] == [[1, 2], [0, -2]]
    assert as_json("lu", A)["U"][0] == [3, 4] and as_json("trace", A) == {"trace": 5}
    assert [len(row) for row in as_json("svd", system[0], "--full")["U"]] == [3, 3, 3]
    basis = as_json("column-space", write("1 2\n2 4\n"), "--exact")["column_space"]
    assert basis == [["1"], ["2"]]


def test_a_negative_value_is_not_taken_for_an_option(as_json, write):
    found = as_json("fit", write("x,y\n0,0\n1,2\n2,4\n"), "--predict", "-1e-3")
    assert found["predictions"][0]["fit"] == -0.002


def test_verify_sets_the_exit_status(run, as_json, system, write):
    x = write("0.83333\n1.5\n", "x.txt")
    assert "5.3 correct digits" in run("verify", *system, x, "--min-digits", 5)
    assert as_json("verify", *system, x, "--min-digits", 6, status=1)["digits"][1] == "inf"
    coef = write('"","x"\n"(Intercept)",-1.9132142857\n"T",0.0606428571\n')
    assert as_json("verify", "--fit", "emf ~ T", THERMOCOUPLE, coef)["exact"][1] == "849/14000"
    assert "exactly" in run("verify", "--pinv", system[0], write("5/6 1/3 -1/6\n-1/2 0 1/2\n"))


def test_verify_reads_a_claim_in_the_encoding_given(run, system, tmp_path):
    x = tmp_path / "x.txt"
    x.write_bytes("Lösung\n0.83333\n1.5\n".encode("latin-1"))
    assert "5.3 correct digits" in run("verify", *system, x, "--encoding", "latin-1")


def test_a_dash_sends_the_residuals_to_standard_output(tmp_path):
    command = [sys.executable, "-m", "pure_lsq", "fit", THERMOCOUPLE, "--residuals", "-"]
    paths = {**os.environ, "PYTHONPATH": os.pathsep.join(sys.path)}
    done = subprocess.run(command, capture_output=True, text=True, cwd=tmp_path, env=paths)
    assert done.stdout.startswith("line,") and not list(tmp_path.iterdir())


def test_explain_is_exact_by_default(run, as_json, system):
    assert as_json("explain", "lstsq", *system)["result"] == ["5/6", "3/2"]
    assert as_json("explain", "descent", *system, "--float")["result"] == pytest.approx(
        [5 / 6, 1.5]
    )
    assert as_json("explain", "qr", system[0])["steps"][1]["v"][0] == 1
    assert "849/14000" in run("explain", "fit", THERMOCOUPLE)
    assert "--limit" in run("explain", "pinv", system[0], "--limit", 2, status=2)


def test_points_and_readings_take_the_decimal_mark(run, as_json, write):
    path = write("x;y\n0,5;1\n1,25;2,5\n2;4\n")
    assert "--decimal" in run("fit", path, "--predict", "1,500", status=2)
    found = as_json("fit", path, "--decimal", ",", "--predict", "x=1,500", "--invert", "2,5")
    assert (found["predictions"][0]["fit"], found["calibrations"][0]["x"]) == (3, 1.25)


@pytest.mark.parametrize(
    "question",
    [
        ["--predict", "50,80"],
        ["--predict", "T=50,80"],
        ["--predict", "50 800"],
        ["--predict", "50,800", "--decimal", "."],
        ["--predict", "1,2,3", "--decimal", ","],
        ["--invert", "1,2"],
        ["--invert", "1.5;2.5"],
    ],
)
def test_a_list_is_not_taken_for_one_number(run, write, question):
    data = write("T\temf\n50\t1\n60\t2\n70\t4\n")
    assert "one number or several" in run("fit", data, *question, status=2)


def test_points_in_a_file_keep_their_names_and_their_gaps(as_json, write):
    points = write("T;note\n62,5;a\n;b\n", "points.csv")
    first, second = as_json("fit", THERMOCOUPLE, "--predict", points)["predictions"]
    assert (first["at"], first["fit"]) == ("T=62,5", fit("emf ~ T", THERMOCOUPLE).predict(62.5))
    assert second["fit"] is None


def test_a_transformed_response_is_reported_on_both_scales(run, as_json, write):
    command = ["fit", write("x,y\n1,10\n2,110\n3,900\n4,10500\n"), "log10(y) ~ x"]
    (found,) = as_json(*command, "--predict", 2)["predictions"]
    assert [found["y"], found["y_low"]] == pytest.approx([10 ** found["fit"], 10 ** found["low"]])
    assert re.search(r"at +log10\(y\) .* y +low +high", run(*command, "--predict", 2))
    (back,) = as_json(*command, "--invert", f"y={found['y']}")["calibrations"]
    assert back["x"] == pytest.approx(2)
    assert "y=" in run(*command, "--invert", 100, status=2)


def test_replicates_are_inverted_together(as_json):
    found = as_json("fit", THERMOCOUPLE, "--invert", "2.0", "--invert", "2.1", "--replicates")
    both = fit("emf ~ T", THERMOCOUPLE).invert(["2.0", "2.1"])
    assert found["calibrations"] == [{"reading": "2.0 2.1", **both._asdict()}]


def test_messages_spell_keywords_as_options(run, write):
    assert "give --na " in run("fit", write("x,y\n1,2\n2,***\n3,5\n4,7\n"), "y ~ x", status=2)
    assert "--lags must be" in run("fit", THERMOCOUPLE, "--lags", -1, status=2)
    assert "level=3" in run("fit", THERMOCOUPLE, "--where", "level=3", status=2)
    data = write("x,y,s\n1,2,1\n2,3,2\n3,5,1\n")
    error = run("fit", data, "y ~ x", "--sigma", "s", "--invert", 2, status=2)
    assert "--new-sigma" in error and "sigma=" not in error


def test_a_saved_fit_predicts(run, as_json, write, tmp_path):
    (f := fit("emf ~ T", THERMOCOUPLE)).save(saved := tmp_path / "fit.json")
    found = as_json("predict", saved, 62, "T=-5", write("T\n1\n2\n"), "--interval", "prediction")
    expected = f.predict([62, -5, 1, 2], interval="prediction")
    assert [(p["fit"], p["low"]) for p in found["predictions"]] == [p[:2] for p in expected]
    (row,) = csv.DictReader(run("predict", saved, -5, "--format", "csv").splitlines())
    assert (row["at"], float(row["fit"])) == ("T=-5", f.predict(-5))
    assert "data.csv" in run("predict", write("T\n1\n"), 62, status=2)


def test_a_saved_fit_inverts_each_sample_in_a_file(run, as_json, write, tmp_path):
    (f := fit("emf ~ T", THERMOCOUPLE)).save(saved := tmp_path / "fit.json")
    today = write("id,emf,w\n=A1,2.0,4\nB,2.5,1\n=A1,2.1,4\nC,,1\n")
    found = as_json("invert", saved, today, "--by", "id", "--new-weights", "w")["calibrations"]
    both = f.invert(["2.0", "2.1"], weights=4)
    assert (found[0]["x"], found[0]["stderr"]) == (both.x, both.stderr)
    assert [row["x"] for row in found[1:]] == [f.invert("2.5").x, None]
    assert "\n'=A1," in run("invert", saved, today, "--by", "id", "--format", "csv")
    assert len(as_json("invert", saved, today)["calibrations"]) == 4


def test_inference_options_reach_the_fit_that_is_saved(as_json, tmp_path):
    data, saved = ROOT / "docs/examples/plots.csv", tmp_path / "fit.json"
    command = ["fit", data, "crop ~ N + P", "--save", saved]
    for name, value in {"robust": "HC3", "cluster": "soil", "lags": 0}.items():
        f = fit("crop ~ N + P", data, constraints=["P = 2*N"], **{name: value})
        found = as_json(*command, f"--{name}", value, "--constraints", "P = 2*N")
        assert found["stderr"] == f.stderr == load_fit(saved).stderr


@pytest.mark.parametrize(
    "option", ["--title=a", "--new-sigma=1", "--replicates", "--start=a=1", "--refine"]
)
def test_an_option_that_would_be_ignored_is_refused(run, option):
    assert f"{option.split('=')[0]} goes with" in run("fit", THERMOCOUPLE, option, status=2)


def test_an_empty_word_is_refused(capsys):
    with pytest.raises(SystemExit):
        main(["fit", THERMOCOUPLE, "--save", ""])
    assert "--save: must not be empty" in capsys.readouterr().err


@pytest.mark.parametrize("option", ["--where", "--cluster", "--weights"])
def test_a_second_value_does_not_replace_the_first(capsys, option):
    with pytest.raises(SystemExit):
        main(["fit", THERMOCOUPLE, option, "T > 50", option, "T < 80"])
    assert f"{option} may be given only once" in capsys.readouterr().err


@pytest.mark.parametrize("words", ["--bounds a=0: --bounds a=:5", "--start a=1,a=2"])
def test_a_second_value_for_a_name_does_not_replace_the_first(capsys, words):
    assert main(["fit", THERMOCOUPLE, "emf ~ a*T", "--nonlinear", *words.split()]) == 2
    assert "may be given only once for 'a'" in capsys.readouterr().err


def test_a_write_protected_file_is_not_replaced(run, write, monkeypatch):
    old = write("keep", "old.csv")
    monkeypatch.setattr(os, "access", lambda *_: False)  # root may write to any file
    assert "write-protected" in run("fit", THERMOCOUPLE, "--residuals", old, status=2)
    assert old.read_text() == "keep"


def test_a_nonlinear_fit_takes_a_start_and_gives_its_covariance(as_json):
    options = ["--nonlinear", "--start", "a=1,b=2", "--covariance"]
    found = as_json("fit", "emf ~ a + b*T", THERMOCOUPLE, *options)
    assert found["covariance"]["b"]["b"] == pytest.approx(0.0036799**2, rel=1e-4)


def test_errors(run, tmp_path):
    assert "cannot read" in run("fit", tmp_path / "absent.csv", "y ~ x", status=2)
    assert "did you mean emf" in run("fit", THERMOCOUPLE, "emv ~ T", status=2)
    assert "level" in run("fit", THERMOCOUPLE, "--level", 95, status=2)


def test_output_files_are_whole_and_never_an_input(run, write, tmp_path):
    data, old = write("x,y\n1,2\n2,3\n3,5\n"), write("keep", "old.csv")
    os.link(data, tmp_path / "alias.csv")
    assert "is an input" in run("fit", data, "--residuals", tmp_path / "alias.csv", status=2)
    run("fit", data, "--residuals", old, "--predict", "x=oops", status=2)
    run("fit", data, "--residuals", old, "--plot", tmp_path / "no" / "f.svg", status=2)
    assert old.read_text() == "keep" and data.read_text().startswith("x,y")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["alias.csv", "data.csv", "old.csv"]


def test_names_stay_text(run, as_json, hostile, tmp_path):
    assert list(as_json("fit", hostile)["coef"]) == ["Intercept", HOSTILE + "2"]
    assert "\x1b" not in run("fit", hostile) + run("fit", hostile, "y ~ x", status=2)
    markdown = run("fit", hostile, "--format", "markdown", "--residuals", tmp_path / "out.csv")
    assert not re.search(r"[<>*$\[`]", re.sub(r"\\.", "", markdown))
    assert next(csv.reader((tmp_path / "out.csv").read_text("utf-8").splitlines()))[1].startswith(
        "'="
    )
    page = ET.fromstring(fit(f"`{HOSTILE}` ~ .", hostile)._repr_html_())
    assert not list(page.iter("b")) and "<b>&$x$" in "".join(page.itertext())


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_latex_compiles(run, hostile, system, tmp_path):
    commands = [["fit", hostile, "--anova", "--exact"], ["fit", THERMOCOUPLE, "--sigma", "T"]]
    commands += [["explain", topic, *system] for topic in ("elimination", "lstsq", "descent")]
    commands += [["explain", "qr", system[0]], ["explain", "pinv", system[0]], ["svd", system[0]]]
    pages = [run(*command, "--format", "latex").split("\\begin{document}") for command in commands]
    body = "".join(page[1].replace("\\end{document}", "") for page in pages)
    assert "\\input{" not in body
    (tmp_path / "all.tex").write_text(
        f"{pages[0][0]}\\begin{{document}}{body}\\end{{document}}", "utf-8"
    )
    tex = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "-no-shell-escape", "all.tex"]
    done = subprocess.run(tex, cwd=tmp_path, capture_output=True, text=True, errors="replace")
    assert done.returncode == 0, done.stdout[-1500:]


def test_plots(run, hostile, system, tmp_path):
    pytest.importorskip("leather")

    def text(svg):
        return " ".join(ET.fromstring(svg).itertext())

    run("fit", hostile, "--plot", out := tmp_path / "plot.svg")
    assert "<b>&$x$" in text(out.read_text("utf-8")) and "95% confidence" in text(
        out.read_text("utf-8")
    )
    run("fit", THERMOCOUPLE, "--curve", "power", "--plot", out)
    assert out.read_text("utf-8").count("<circle") == 14
    run("solve", *system, "--method", "gd", "--plot", out)
    assert "Loss by step" in text(out.read_text("utf-8"))
    n = range(5000)
    large = fit(
        "y ~ x + z", {"x": n, "z": [k % 7 for k in n], "y": [k * k % 11 * 1e300 for k in n]}
    )
    assert re.search(
        r"observed = fitted.*thinned to [\d,]+ of 5,000", text(large.plot()._repr_svg_())
    )
    assert "<path" in gradient_descent([[1]], [F(1, 3)]).plot().svg


def test_a_progress_bar_appears_on_a_terminal(capsys, monkeypatch):
    pytest.importorskip("tqdm")
    monkeypatch.setattr(progress, "PATIENCE", -1)
    main(["fit", THERMOCOUPLE])
    assert not capsys.readouterr().err
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    main(["fit", THERMOCOUPLE])
    assert "rows" in capsys.readouterr().err


def test_a_new_reading_may_be_weighted_by_an_expression(run, as_json, write):
    """The mean of 1 and 3 has s² = 2. A new reading of weight 1/4 adds 8 to its variance of 1."""
    command = ["fit", write("x,y\n1,1\n1,3\n"), "y ~ 0 + x", "--interval", "prediction"]
    found = as_json(*command, "--predict", 1, "--new-weights", "1/(x + 1)^2")
    assert found["predictions"][0]["stderr"] == 3
    assert "--new-weights may" in run(*command, "--predict", 1, "--new-weights", "z", status=2)


def test_two_columns_need_no_formula(run, as_json, write):
    data = write("g,my x,y\na,1,2\na,2,4\na,3,8\nb,1,3\nb,2,9\nb,3,27\n")
    assert as_json("fit", data, "--by", "g")["groups"]["b"]["coef"]["my x"] == 12
    for formula in ([], ["y ~ `my x`"]):
        found = as_json("fit", data, *formula, "--curve", "exp", "--where", "g == 'b'")
        assert found["params"] == pytest.approx({"a": 1, "b": 1.0986122886681098})
    assert "just the two" in run("fit", data, "log(y) ~ g", "--curve", "exp", status=2)
    assert "needs a formula" in run("fit", data, "--nonlinear", status=2)


def test_a_row_that_misses_its_weight_gets_no_answer(as_json, write):
    new = write("T,emf,w\n62,2,1\n63,2,\n", "new.csv")
    questions = ["--predict", new, "--invert", new, "--interval", "prediction"]
    found = as_json("fit", THERMOCOUPLE, *questions, "--new-weights", "w")
    assert [row["fit"] is None for row in found["predictions"]] == [False, True]
    assert [row["x"] is None for row in found["calibrations"]] == [False, True]
