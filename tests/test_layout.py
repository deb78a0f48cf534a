import ast
import sys

import pytest
from conftest import ROOT

ORDER = """errors limits extras arithmetic exact rounded report solvers matrix tables
formula regression nonlinear loading explain verification cli""".split()
SOURCES = [path.relative_to(ROOT / "pure_lsq") for path in (ROOT / "pure_lsq").rglob("*.py")]


def imports(path):
    tree = ast.parse((ROOT / "pure_lsq" / path).read_text("utf-8"))
    return [node for node in ast.walk(tree) if isinstance(node, (ast.Import, ast.ImportFrom))]


def test_imports_point_one_way():
    """The command line comes last, and may use any public name."""
    for path in (path for path in SOURCES if not path.parts[0].startswith(("__", "cli"))):
        place = ORDER.index(path.parts[0].removesuffix(".py"))
        for node in (n for n in imports(path) if getattr(n, "level", 0) == len(path.parts)):
            targets = [node.module.split(".")[0]] if node.module else [a.name for a in node.names]
            assert all(t == "__version__" or ORDER.index(t) < place for t in targets), path


@pytest.mark.skipif(sys.version_info < (3, 10), reason="needs the list of standard modules")
def test_only_the_standard_library_is_imported():
    for path in SOURCES:
        for node in (n for n in imports(path) if not getattr(n, "level", 0)):
            names = [node.module] if hasattr(node, "module") else [a.name for a in node.names]
            assert {name.split(".")[0] for name in names} <= sys.stdlib_module_names, path
