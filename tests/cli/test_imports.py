"""The command line computes and reads through the public API, as any other program would."""

import ast

from conftest import ROOT

import pure_lsq
from pure_lsq.cli import fit, solve
from pure_lsq.regression.prediction.shapes import CURVES
from pure_lsq.solvers import METHODS

NODES = [
    node
    for path in (ROOT / "pure_lsq/cli").glob("*.py")
    for node in ast.walk(ast.parse(path.read_text("utf-8")))
]


def test_only_public_names_are_imported():
    imports = [node for node in NODES if isinstance(node, ast.ImportFrom) and node.level == 2]
    names = {name.name for node in imports if not node.module for name in node.names}
    assert "lstsq" in names and names <= {*pure_lsq.__all__, "__version__"}
    folders = {node.module.split(".")[0] for node in imports if node.module}
    assert folders == {"report", "errors", "extras"}


def test_no_private_attribute_is_used():
    used = {node.attr for node in NODES if isinstance(node, ast.Attribute)}
    of_the_standard_library = {"_exit", "_negative_number_matcher"}
    assert {name for name in used if name.startswith("_")} == of_the_standard_library


def test_the_help_lists_the_choices_that_the_library_has():
    assert list(CURVES) == fit._STRAIGHTENED and set(METHODS) < set(solve._METHODS)
