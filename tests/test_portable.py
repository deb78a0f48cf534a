"""The package needs nothing but Python, and no fixed name. Each test has a fresh interpreter."""

import os
import shutil
import subprocess
import sys
import zipfile
from textwrap import dedent

import pytest
from conftest import ROOT

OPTIONAL = ["mpmath", "openpyxl", "leather", "tqdm", "distributed", "dask"]
ORDINARY_FIT = """
    result = pure_lsq.fit("emf ~ T", "data.csv")
    assert result.coef == {"Intercept": -5357 / 2800, "T": 849 / 14000}
    assert 0 < result.p["T"] < 1e-4 and "emf" in result.summary()
    assert pure_lsq.lstsq([[1, 0], [1, 1], [1, 2]], [1, 3, 5]).x == [1, 2]
"""


@pytest.fixture
def python(tmp_path):
    """Runs pieces of code as one program, in a folder that has data.csv and data.xlsx."""
    shutil.copy(ROOT / "docs" / "examples" / "thermocouple.csv", tmp_path / "data.csv")
    zipfile.ZipFile(tmp_path / "data.xlsx", "w").close()

    def python(*pieces, without=(), path=ROOT, flags=()):
        blocker = f"import sys; sys.modules.update(dict.fromkeys({list(without)}))"
        done = subprocess.run(
            [sys.executable, *flags, "-c", "\n".join(map(dedent, [blocker, *pieces]))],
            cwd=tmp_path,
            env={**os.environ, "PYTHONPATH": str(path), "PYTHONIOENCODING": "utf-8"},
            capture_output=True,
            encoding="utf-8",
            timeout=120,
        )
        assert done.returncode == 0, done.stderr
        return done

    return python


def says_how_to_install(message, library, extra):
    return f"pip install {library}" in message and f'pip install ".[{extra}]"' in message


@pytest.mark.parametrize(
    "library, extra, feature",
    [
        ("mpmath", "mp", "pure_lsq.lstsq([[1], [2]], [1, 3], digits=30)"),
        ("mpmath", "mp", "pure_lsq.fit('emf ~ T', 'data.csv', digits=30)"),
        ("openpyxl", "xlsx", "pure_lsq.fit('emf ~ T', 'data.xlsx')"),
        ("leather", "plot", "pure_lsq.fit('emf ~ T', 'data.csv').plot('fit.svg')"),
    ],
)
def test_a_missing_library_costs_only_its_feature(python, tmp_path, library, extra, feature):
    attempt = f"""
        import pure_lsq
        try:
            {feature}
        except pure_lsq.MissingExtraError as error:
            assert isinstance(error, ImportError)
            print(error)
    """
    done = python(attempt, ORDINARY_FIT, without=[library])
    assert says_how_to_install(done.stdout, library, extra)
    assert not (tmp_path / "fit.svg").exists()


@pytest.mark.parametrize(
    "library, extra, arguments",
    [
        ("mpmath", "mp", ["data.csv", "--digits", "30"]),
        ("openpyxl", "xlsx", ["data.xlsx"]),
        ("leather", "plot", ["data.csv", "--plot", "fit.svg"]),
    ],
)
def test_the_command_line_names_a_missing_library(python, library, extra, arguments):
    command = f"from pure_lsq.cli import main; assert main({['fit', *arguments]}) == 2"
    done = python(command, without=[library])
    assert says_how_to_install(done.stderr, library, extra)
    assert not done.stdout


def test_without_tqdm_a_long_fit_says_so_once_and_goes_on(python):
    """The command line catches this MissingExtraError, since a bar is not worth losing a fit."""
    long_fit_on_a_terminal = """
        import pure_lsq
        from pure_lsq.cli import main, progress

        class Terminal:
            write, flush, isatty = sys.stderr.write, sys.stderr.flush, lambda self: True

        sys.stderr, progress.PATIENCE = Terminal(), -1
        assert main(["fit", "data.csv", "data.csv", "emf ~ T"]) == 0
    """
    done = python(long_fit_on_a_terminal, ORDINARY_FIT, without=["tqdm"])
    assert says_how_to_install(done.stderr, "tqdm", "progress")
    assert done.stderr.count("needs tqdm") == 1
    assert "Intercept" in done.stdout


def test_fitting_does_not_even_look_for_another_library(python):
    """Attempts are recorded, so this holds whether or not the libraries are installed."""
    watch = """
        sought = set()

        class Watcher:
            def find_spec(self, name, path=None, target=None):
                sought.add(name.partition(".")[0])

        sys.meta_path.insert(0, Watcher())
        import pure_lsq
        from pure_lsq import *
        from pure_lsq.cli import main

        assert main(["fit", "data.csv", "emf ~ T"]) == 0
    """
    done = python(watch, ORDINARY_FIT, "print(*sought, *sys.modules, file=sys.stderr)")
    names = set(done.stderr.split())
    assert "pure_lsq" in names
    assert not names & {*OPTIONAL, "numpy", "scipy", "pandas", "polars"}


def test_a_copy_works_inside_another_package(python, tmp_path):
    host = tmp_path / "site" / "host"
    shutil.copytree(ROOT / "pure_lsq", host / "lsq", ignore=shutil.ignore_patterns("__pycache__"))
    (host / "__init__.py").touch()
    every_module = """
        import importlib, pkgutil
        from host import lsq as pure_lsq

        for module in pkgutil.walk_packages(pure_lsq.__path__, "host.lsq."):
            importlib.import_module(module.name)
        for name in pure_lsq.__all__:
            getattr(pure_lsq, name)
    """
    the_rest = """
        import pickle, warnings
        from host.lsq.cli import main

        assert main(["fit", "data.csv", "emf ~ T"]) == 0
        moments = pure_lsq.Moments("emf ~ T").add("data.csv")
        assert pickle.loads(pickle.dumps(moments)).fit().coef == result.coef
        with warnings.catch_warnings(record=True) as caught:
            pure_lsq.fit("y ~ x", {"x": [0, 1, 2, 3], "y": [1, 3, None, 8]})
        assert [warning.filename for warning in caught] == ["<string>"]  # the caller's file
    """
    # -S hides everything that is installed, and with it any other copy.
    done = python(
        every_module, ORDINARY_FIT, the_rest, without=["pure_lsq"], path=host.parent, flags=["-S"]
    )
    assert "Intercept" in done.stdout
