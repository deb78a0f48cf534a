"""The shape of the package: what may import what, and what may be used from another folder."""

import ast
import sys
from collections import defaultdict
from graphlib import TopologicalSorter
from pathlib import Path

import pytest
from conftest import ROOT

ORDER = """errors limits extras arithmetic exact rounded report solvers matrix tables
formula regression nonlinear loading explain verification cli""".split()
ORDER_IN_REGRESSION = """special distributions summing keywords estimation inference prediction
results fitting moments groups""".split()
PACKAGE = ROOT / "pure_lsq"
TREES = {p.relative_to(PACKAGE): ast.parse(p.read_text("utf-8")) for p in PACKAGE.rglob("*.py")}
# Of named tuples, mpmath, openpyxl, argparse, os and sys.
FOREIGN = """_replace _asdict _fields _make _mpf_ _date_formats _negative_number_matcher _exit
_getframe""".split()


def nodes(tree, *kinds):
    return [node for node in ast.walk(tree) if isinstance(node, kinds)]


def file_of(stem):
    return next((p for p in (Path(f"{stem}.py"), stem / "__init__.py") if p in TREES), None)


def imports(path, skipped=()):
    """Each name that a file takes from the package, even lazily, and the file that it is from."""
    for node in (
        node for node in nodes(TREES[path], ast.ImportFrom) if node.level and node not in skipped
    ):
        stem = path.parents[node.level - 1].joinpath(*(node.module or "").split("."))
        for alias in node.names:
            yield alias.name, file_of(stem / alias.name) or file_of(stem)


def is_private(name):
    return name.startswith("_") and not name.endswith("_")


def defined_in(tree):
    """The names of functions, variables and attributes."""
    stored = [n for n in nodes(tree, ast.Name, ast.Attribute) if isinstance(n.ctx, ast.Store)]
    names = {node.name for node in nodes(tree, ast.FunctionDef, ast.ClassDef)}
    return names | {node.id if isinstance(node, ast.Name) else node.attr for node in stored}


@pytest.mark.parametrize("folder, order", [(".", ORDER), ("regression", ORDER_IN_REGRESSION)])
def test_imports_point_one_way(folder, order):
    """The command line comes last, and may use any public name."""

    def place(path):
        part = path.relative_to(folder).parts[0] if path.is_relative_to(folder) else "__"
        return None if part.startswith("__") else order.index(part.removesuffix(".py"))

    for path in (path for path in TREES if place(path) is not None):
        for name, source in imports(path):
            assert (place(source) or 0) <= place(path), (path, source)
            assert source != Path("__init__.py") or name == "__version__" or "cli" in path.parts


def only_for_annotations(tree):
    blocks = [node for node in nodes(tree, ast.If) if ast.unparse(node.test) == "TYPE_CHECKING"]
    return [statement for block in blocks for statement in block.body]


def test_no_modules_import_each_other_in_a_circle():
    graph = {
        path: {source for _, source in imports(path, only_for_annotations(tree))} - {path}
        for path, tree in TREES.items()
    }
    assert len(list(TopologicalSorter(graph).static_order())) == len(TREES)


def test_no_private_name_is_imported_from_another_folder():
    for path in TREES:
        for name, source in imports(path):
            assert source.parent == path.parent or not is_private(name), (path, name)


def test_a_private_attribute_is_used_only_in_the_folder_that_defines_it():
    defined = defaultdict(set)
    for path, tree in TREES.items():
        defined[path.parent] |= defined_in(tree)
    for path, tree in TREES.items():
        used = {node.attr for node in nodes(tree, ast.Attribute) if is_private(node.attr)}
        assert not used.difference(defined[path.parent], FOREIGN), path


def ancestors(path, child):
    """The package's classes that a class inherits from, with their files."""
    for name in (base.id for base in child.bases if isinstance(base, ast.Name)):
        source = dict(imports(path)).get(name, path)
        for parent in (c for c in nodes(TREES[source], ast.ClassDef) if c.name == name):
            yield source, parent
            yield from ancestors(source, parent)


def test_no_class_overrides_a_private_name_from_another_folder():
    for path, tree in TREES.items():
        for child in nodes(tree, ast.ClassDef):
            for source, parent in ancestors(path, child):
                shared = list(filter(is_private, defined_in(child) & defined_in(parent)))
                assert source.parent == path.parent or not shared, (path, child.name)


@pytest.mark.skipif(sys.version_info < (3, 10), reason="needs the list of standard modules")
def test_only_the_standard_library_is_imported():
    for path, tree in TREES.items():
        names = [alias.name for node in nodes(tree, ast.Import) for alias in node.names]
        names += [node.module for node in nodes(tree, ast.ImportFrom) if not node.level]
        assert {name.split(".")[0] for name in names} <= sys.stdlib_module_names, path
