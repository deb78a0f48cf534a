"""Every example in the README and the docs runs, and prints what it shows.

A `pycon` block is a doctest. In a `console` block each `$` line is a command of ours, followed by
its output. In both, `...` stands for anything. A page's blocks share one namespace, and one
scratch folder that holds a copy of docs/examples.
"""

import doctest
import re
import shlex
import shutil
from contextlib import redirect_stderr, redirect_stdout
from io import StringIO

import pytest
from conftest import ROOT

from pure_lsq.cli import main

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
every_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
FLAGS = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE


def run_console(block):
    for command, shown in re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", block, re.M):
        ours = re.fullmatch(r"(?:pure-lsq|python3 -m pure_lsq) (.*)", command)
        assert ours, f"not a command of ours: {command}"
        with redirect_stdout(StringIO()) as printed, redirect_stderr(printed):
            main(shlex.split(ours[1]))
        got = printed.getvalue()
        assert doctest.OutputChecker().check_output(shown, got, FLAGS), f"{command}\n{got}"


@every_page
@pytest.mark.filterwarnings("ignore::pure_lsq.PureLsqWarning")
def test_examples(page, tmp_path, monkeypatch):
    text = page.read_text(encoding="utf-8")
    for library in re.findall(r"<!-- needs (\w+) -->", text):
        pytest.importorskip(library)
    shutil.copytree(ROOT / "docs" / "examples", tmp_path / "docs" / "examples")
    monkeypatch.chdir(tmp_path)
    names = {"__name__": "__main__"}
    blocks = re.findall(r"^(?:<!-- optional (\w+) -->\n)?```(\w*)\n(.*?)^```$", text, re.M | re.S)
    for library, language, block in blocks:
        if library:  # such a block comes last on its page
            pytest.importorskip(library)
        assert language in ("pycon", "console", "sh", "text"), "an example that nothing runs"
        if language == "console":
            run_console(block)
        elif language == "pycon":
            test = doctest.DocTestParser().get_doctest(block, names, page.name, str(page), 0)
            assert not doctest.DocTestRunner(optionflags=FLAGS).run(test, clear_globs=False).failed
            names = test.globs


@every_page
def test_links_lead_somewhere(page):
    text = page.read_text(encoding="utf-8")
    for label, target in re.findall(r"\[([^\]\n]*)\]\((?!https?:)([^)#\s]+)[^)]*\)", text):
        path = page.parent / target
        assert path.exists(), target
        if path.suffix == ".py" and (name := re.fullmatch(r"`(?:\w+\.)*(\w+)`", label)):
            defined = re.search(rf"(def|class) {name[1]}\b", path.read_text(encoding="utf-8"))
            assert defined or name[1] in ("py", path.stem), f"{label} is not in {target}"
