"""The files in tests/saved must open in every later release: add to them, and never rewrite one.

Beside each are its standard errors and one prediction, as the fit gave them before it was saved.
"""

import json
import os
import pickle
from datetime import date, timedelta
from hashlib import sha256

import pytest
from conftest import ROOT

from pure_lsq import (
    InputError,
    LimitError,
    Moments,
    fit,
    fit_curve,
    fit_groups,
    fit_nonlinear,
    limits,
    load_fit,
)
from pure_lsq.cli import main

SAMPLES = ROOT / "tests" / "saved"
X = [1, 2, 3, 4.5, 5, 6, 7.25, 8, 9, 10, 11, 12]
DATA = {
    "x": X,
    "y": [2.31, 3.52, 4.83, 6.14, 7.75, 8.16, 10.97, 11.28, 13.59, 14.11, 16.92, 18.73],
    "s": [0.1, 0.2, 0.3] * 4,
    "g": ["é", "b", "b", "a"] * 3,
    "k": [10, 2, 2] * 4,
    "t": [date(2026, 1, 1) + timedelta(7 * i) for i in range(12)],
    "third": [x / 3 for x in X],
    "gap": [None, *range(11)],
}
POINT = {"x": 5.5, "third": 5.5 / 3, "s": 0.25, "g": "b", "k": 2, "t": date(2026, 2, 3), "gap": 1}
FITS = {
    "weighted": lambda: fit("y ~ x", DATA, weights="1/x^2"),
    "listed_weights": lambda: fit("y ~ x", DATA, weights=X, where="x > 1"),
    "sigma": lambda: fit("log(y) ~ log(x)", DATA, sigma="s/y"),
    "factors": lambda: fit("y ~ x*g + C(k) + gap", DATA, baseline={"g": "é"}),
    "dot": lambda: fit("y ~ . - t - third", DATA, weights="s"),
    "spline": lambda: fit("y ~ spline(x, 1, 5, 12) + offset(x/2)", DATA, robust="HC3"),
    "dates": lambda: fit("y ~ days(t)", DATA, lags=2),
    "clusters": lambda: fit("y ~ x + s", DATA, cluster="g", constraints="3*x + s = 4"),
    "dependent": lambda: fit("y ~ x + third + s", DATA, constraints="s = 1/3", robust="HC0"),
    "exact": lambda: fit("y ~ poly(x, 2)", DATA, exact=True, weights="1/x"),
    "digits": lambda: fit("sqrt(y) ~ x", DATA, digits=40),
    "perfect": lambda: fit("third ~ 0 + x", DATA),
    "textbook": lambda: fit("y ~ poly(x, 3)", DATA, method="normal"),
    "moments": lambda: Moments("y ~ x").add(DATA).fit(),
    "curve": lambda: fit_curve("power", "x", "y", DATA, sigma="s"),
    "refined": lambda: fit_curve("exp", "x", "y", DATA, refine=True),
    "nonlinear": lambda: fit_nonlinear("y ~ a*x^b + c", DATA, sigma="s", start={"b": 1}),
    "bounded": lambda: fit_nonlinear("y ~ a*x^b", DATA, bounds={"b": (0, 0.5)}),
}
pytestmark = pytest.mark.filterwarnings("ignore::pure_lsq.PureLsqWarning")


def answers(f):
    """All that a fit says without its rows."""
    point = {name: POINT[name] for name in f.predictors}
    found = {"figures": f.to_dict(), "point": f.predict(point, interval="confidence")}
    questions = {
        "covariance": lambda: f.covariance,
        "new": lambda: f.predict(point, interval="prediction", weights=2),
        "invert": lambda: f.invert(weights=2, **{f.measured: 3.5}),
        "test": lambda: f.test(f"`{list(f.coef)[-1]}` = 1").p,
    }
    for name, question in questions.items():
        try:
            found[name] = question()
        except (InputError, AttributeError):
            found[name] = None
    return found


@pytest.mark.parametrize("name", FITS)
def test_a_loaded_fit_gives_the_same_bits(name, tmp_path):
    if name == "digits":
        pytest.importorskip("mpmath")
    f, first, second = FITS[name](), tmp_path / "first.json", tmp_path / "second.json"
    f.save(first)
    loaded = load_fit(first)
    assert type(loaded) is type(f)
    assert answers(loaded) == answers(f) and loaded.summary() == f.summary()
    loaded.save(second)
    assert second.read_bytes() == first.read_bytes()


@pytest.mark.parametrize("path", sorted(SAMPLES.glob("*.json")), ids=lambda path: path.stem)
def test_the_kept_samples_open_with_their_figures(path):
    if "digits" in path.stem:
        pytest.importorskip("mpmath")
    f = load_fit(path)
    point = f.predict({name: POINT[name] for name in f.predictors}, interval="confidence")
    assert (
        list(map(str, [*f.stderr.values(), *point])) == path.with_suffix(".txt").read_text().split()
    )


def test_tables_and_pickles_need_no_rows(tmp_path):
    f = FITS["factors"]()
    f.save(tmp_path / "fit.json")
    loaded = load_fit(tmp_path / "fit.json")
    assert loaded.anova(kind=2).rows == f.anova(kind=2).rows
    assert pickle.loads(pickle.dumps(loaded)).stderr == f.stderr
    with pytest.raises(InputError, match="needs the rows"):
        loaded.residuals  # noqa: B018


def test_the_file_does_not_grow_with_the_rows(tmp_path):
    def size(count):
        data = {"x": range(count), "y": [i * i % 17 for i in range(count)]}
        fit("y ~ x", data, cluster="x").save(tmp_path / "fit.json")
        return (tmp_path / "fit.json").stat().st_size

    assert size(2000) < 1.2 * size(20)


@pytest.fixture
def saved(tmp_path):
    FITS["weighted"]().save(tmp_path / "fit.json")
    return tmp_path / "fit.json"


def test_new_indentation_and_line_ends_do_no_harm(saved):
    text = json.dumps(json.loads(saved.read_text()), indent=4, sort_keys=True)
    saved.write_bytes(text.replace("\n", "\r\n").encode("utf-8-sig"))
    assert load_fit(saved).coef == FITS["weighted"]().coef


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda text: text[:-40], "is damaged: it is not complete JSON"),
        (lambda text: "", "is not a saved fit"),
        (lambda text: text[:50] + "[" * 100_000, "is damaged"),
        (lambda text: text.replace('"used": 12', '"used": 13'), "is damaged: it has changed"),
        (lambda text: text.replace("y ~ x", "x ~ y"), "is damaged: it has changed"),
        (lambda text: text.replace('"version": 1', '"version": 2'), "has version 2.*upgrade"),
        (lambda text: text.replace('"version": 1', '"version": "1"'), "is damaged.*'version'"),
        (lambda text: '{"coef": {"x": 1}}', "is not a saved fit"),
        (lambda text: "x,y\n1,2\n", "is not a saved fit"),
    ],
)
def test_a_bad_file_is_refused_by_name(saved, change, message):
    saved.write_text(change(saved.read_text()))
    with pytest.raises(InputError, match=f"fit.json {message}"):
        load_fit(saved)


def test_a_file_past_the_limit_is_neither_read_nor_written(saved, monkeypatch):
    before = saved.read_bytes()
    monkeypatch.setattr(limits, "SAVED_FIT", limits.SAVED_FIT._replace(most=100))
    with pytest.raises(LimitError, match="fit.json"):
        load_fit(saved)
    with pytest.raises(LimitError):
        FITS["factors"]().save(saved)
    assert saved.read_bytes() == before


def test_a_failed_save_leaves_the_old_file(saved, monkeypatch):
    def full(*_):
        raise OSError(28, "No space left on device")

    before = saved.read_bytes()
    with pytest.raises(InputError, match="Python function"):
        fit_curve(lambda x, a: a * x, "x", "y", DATA, start=[1]).save(saved)
    monkeypatch.setattr(os, "replace", full)
    with pytest.raises(InputError, match="No space"):
        FITS["factors"]().save(saved)
    assert saved.read_bytes() == before and os.listdir(saved.parent) == ["fit.json"]


def test_the_data_is_never_overwritten(write):
    path = write("x,y,run\n1,2,1\n2,5,1\n3,6,1\n")
    with open(path) as file:
        of_open_file = fit("y ~ x", file)
    with open(path) as file:
        nonlinear = fit_nonlinear("y ~ a*x^b", file)
    for f in (
        fit("y ~ x", path),
        of_open_file,
        nonlinear,
        fit("y ~ x", path.parent.glob("*.csv")),
        fit_groups("y ~ x", path, by="run")[1],
        fit_curve("exp", "x", "y", path, refine=True).linear,
        fit("y ~ x", path, keep_rows=False),
        Moments("y ~ x").add(path).fit(),
    ):
        with pytest.raises(InputError, match="is an input"):
            f.save(path)


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(InputError, match="cannot read .*none.json"):
        load_fit(tmp_path / "none.json")


def test_the_command_line_tests_saves_and_predicts(tmp_path, capsys):
    data, path = ROOT / "docs" / "examples" / "plots.csv", tmp_path / "fit.json"
    f = fit("crop ~ N + P", data, cluster="field")
    options = ["--cluster", "field", "--test", "N = P; P = 1", "--estimate", "N - P", "--anova2"]
    assert not main(
        ["fit", str(data), f.formula, *options, "--save", str(path), "--format", "json"]
    )
    printed = json.loads(capsys.readouterr().out)
    assert printed["tests"][0]["p"] == f.test("N = P", "P = 1").p
    assert printed["contrasts"][0]["stderr"] == f.estimate("N - P").stderr
    assert printed["anova2"][0]["p"] == f.p["N"]
    assert load_fit(path).stderr == f.stderr


@pytest.mark.parametrize(
    ("name", "field", "change"),
    [
        ("exact", "rows", lambda rows: rows | {"used": 0}),
        ("factors", "rows", lambda rows: rows | {"used": 1}),
        ("weighted", "rows", lambda rows: rows | {"used": 10**30}),
        ("clusters", "meat", lambda meat: meat | {"scale": "-0x1/0x1"}),
        ("clusters", "meat", lambda meat: meat | {"clusters": 1}),
        ("dependent", "relations", lambda relations: [[relations[0][0], []]]),
        ("curve", "estimates", lambda _: ["0x1/0x1"]),
        ("curve", "squares", lambda squares: [squares[0], "0x0/0x1"]),
        ("curve", "curve", lambda _: "hyperbola"),
        ("nonlinear", "formula", lambda _: "y ~ a*z^b + c"),
        ("nonlinear", "n", lambda _: 0),
        ("nonlinear", "rank", lambda _: 99),
        ("nonlinear", "rss", lambda rss: "-" + rss),
        ("refined", "inverse", lambda rows: [row[::-1] for row in rows]),
        ("refined", "inverse", lambda rows: [[rows[0][0], "-0x9/0x1"], rows[1]]),
    ],
)
def test_an_edit_behind_a_matching_checksum_is_named(name, field, change, tmp_path):
    fields = json.loads((SAMPLES / f"{name}.json").read_text())
    del fields["sha256"]
    fields[field] = change(fields[field])
    digest = sha256(json.dumps(fields, sort_keys=True, separators=(",", ":")).encode())
    (tmp_path / "fit.json").write_text(json.dumps(fields | {"sha256": digest.hexdigest()}))
    with pytest.raises(InputError, match=f"is damaged: its field '({field}|clusters)'"):
        load_fit(tmp_path / "fit.json").predict(POINT, interval="confidence")
