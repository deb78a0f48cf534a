"""Past a limit the refusal is immediate, and names it. Tried under caps on memory and time."""

import json
import math
import random
import subprocess
import sys
import zipfile
from fractions import Fraction

import pytest
from conftest import ROOT

from pure_lsq import InputError, fit, limits
from pure_lsq.arithmetic.numbers import fraction_text, parse
from pure_lsq.report.data import to_json
from pure_lsq.report.numbers import show

ATTEMPTS = {
    'Matrix([["1" * 100_001]], exact=True)': "characters of a number",
    'Matrix([["1e999999999"]], exact=True)': "decimal exponent",
    'Matrix([[Decimal("1e-999999999")]])': "decimal exponent",
    'fit("y ~ x", StringIO("x,y\\n1,2\\n1e99999999999,3\\n"))': "decimal exponent",
    'fit("y ~ x", StringIO("x,y\\n1,2\\n" + "1" * 120_000 + ",3\\n"))': "characters of a number",
    "Matrix([[1]], digits=10**9)": "digits",
    'fit("y ~ " + "x + " * 10**6 + "x", XY)': "characters of a formula",
    'fit("y ~ " + "(" * 5000 + "x" + ")" * 5000, XY)': "nesting",
    'fit("y ~ I(" + "-" * 5000 + "x)", XY)': "nesting",
    'fit("y ~ x^999999999", XY)': "power",
    'fit("y ~ x^9^9^9", XY)': "power",
    'fit("y ~ I(((x^99)^99)^99)", XY)': "power",
    'fit("y ~ I(x*1e9999^99)", XY)': "computed term",
    'fit("y ~ poly(a, b, c, d, e, f, 90)", XY)': "terms",
    'fit("y ~ " + "*".join("abcdefghijklmnopqrstuvwx"), XY)': "terms",
    'fit("y ~ C(x)", {"x": range(100_001), "y": range(100_001)})': "levels",
    'fit("y ~ C(x)*C(y)", {"x": range(900), "y": range(900)})': "levels",
    'fit("y ~ C(x) + C(y)", {"x": range(3000), "y": range(3000)})': "columns",
    'fit(f"y ~ spline(x, {str(list(range(200)))[1:-1]})", XY)': "knots",
    'fit("y ~ x", StringIO("x,y\\n" + "1," * 10**7))': "characters of a line",
    'read_matrix(StringIO(MM + "coordinate real general\\n99999 99999 0"))': "Matrix Market",
    'read_matrix(StringIO(MM + "array real general\\n999999999 0"))': "Matrix Market",
}
SCRIPT = """
import json, resource, sys
from decimal import Decimal
from io import StringIO
from pure_lsq import *
resource.setrlimit(resource.RLIMIT_AS, (2**30, 2**30))
resource.setrlimit(resource.RLIMIT_CPU, (30, 30))
MM = "%%MatrixMarket matrix "
XY = {"x": [1, 2, 3], "y": [1, 2, 4]}
for attempt in json.load(sys.stdin):
    try:
        eval(attempt)
        print("accepted")
    except LimitError as error:
        print(error)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="the caps need Linux")
def test_each_limit_refuses_at_once():
    done = subprocess.run(
        [sys.executable, "-c", SCRIPT],
        input=json.dumps(list(ATTEMPTS)),
        cwd=ROOT,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    for (attempt, name), message in zip(ATTEMPTS.items(), done.stdout.splitlines()):
        assert "the limit on" in message and name in message, attempt


def test_an_xlsx_that_unpacks_too_large(tmp_path):
    pytest.importorskip("openpyxl")
    with zipfile.ZipFile(path := tmp_path / "large.xlsx", "w") as archive:
        archive.writestr("xl/sharedStrings.xml", "")
        archive.filelist[0].file_size = limits.XLSX_SIZE.most + 1
    with pytest.raises(InputError, match="limit on the unpacked bytes"):
        fit("y ~ x", path)


def test_a_worksheet_that_claims_a_billion_rows(tmp_path):
    book = pytest.importorskip("openpyxl").Workbook()
    book.active["A77"] = 1
    book.save(tmp_path / "small.xlsx")
    with (
        zipfile.ZipFile(tmp_path / "small.xlsx") as small,
        zipfile.ZipFile(path := tmp_path / "tall.xlsx", "w") as tall,
    ):
        for name in small.namelist():
            tall.writestr(name, small.read(name).replace(b'<row r="77"', b'<row r="999999999"'))
    with pytest.raises(InputError, match="limit on the rows of a worksheet"):
        fit("y ~ x", path)


def test_very_long_exact_results_print_and_serialise():
    f = fit("y ~ 0 + x", {"x": ["3" * 5000, "0"], "y": ["1", "0"]}, exact=True)
    want = "1/" + "3" * 5000
    assert str(f.coef["x"]) == json.loads(to_json(f.to_dict()))["coef"]["x"] == want
    assert want in f.summary() and want in f.markdown()


def test_the_docs_state_every_limit():
    page = (ROOT / "docs/limits.md").read_text("utf-8")
    stated = [value for value in vars(limits).values() if isinstance(value, limits.Limit)]
    assert all(f"| {limit.what} | {limit.most:,} |" in page for limit in stated)


def test_long_numbers_convert_without_pythons_own_routines():
    rng = random.Random(0)
    for _ in range(300):
        x, count = rng.choice([-1, 1]) * 10 ** rng.uniform(-9, 9), rng.randint(1, 17)
        for value in (x, round(x, 1), 10.0 ** round(math.log10(abs(x)))):
            assert show(Fraction(value), count) == f"{value + 0.0:.{count}g}"
    for n in (-(7**2000), 10**1500, 10**1500 - 1):
        assert fraction_text(n) == str(n) and parse(str(n)) == n
    f = fit("y ~ x", {"x": ["1" * 5000, "0", "1"], "y": ["1", "0", "2"]}, exact=True)
    assert f.p["Intercept"] == pytest.approx(0.5)
