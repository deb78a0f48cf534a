import datetime
import io
import json
import zipfile
from fractions import Fraction as F

import oracle
import pytest
from conftest import ROOT
from hypothesis import given
from hypothesis import strategies as st

from pure_lsq import InputError, MissingDataWarning, fit, lstsq, read_matrix, read_table
from pure_lsq.tables import records
from pure_lsq.tables.decimal_text import plain_decimals

CLEAN = (ROOT / "docs/examples/thermocouple.csv").read_text()
BODY = CLEAN.partition("\n")[2]
LINE = [F(-5357, 2800), F(849, 14000)]
GERMAN = CLEAN.replace(",", ";").replace(".", ",")


def each_line(template, text=CLEAN):
    return "".join(template.format(*line.split(",")) + "\n" for line in text.splitlines())


SAME = {
    "semicolons": CLEAN.replace(",", ";"),
    "tabs": CLEAN.replace(",", "\t"),
    "uneven tabs": CLEAN.replace(",", "\t").replace("T\t", "T\t\t"),
    "spaces": each_line("  {}    {} "),
    "decimal commas": GERMAN,
    "tabs and decimal commas": GERMAN.replace(";", "\t"),
    "spaces and decimal commas": GERMAN.replace(";", " "),
    "quoted decimal commas": each_line('"{}","{}"').replace(".", ","),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "no last newline": CLEAN.strip(),
    "bom": "\ufeff" + CLEAN,
    "quotes": each_line('"{}", "{}"'),
    "sep line": "sep=;\n" + GERMAN,
    "comments": '# by "us, 2024\n' + CLEAN.replace("60,", '#58,9.9\n# 5" pipe\n60,'),
    "commented header": "# T,emf\n" + BODY,
    "titles": "Calibration, run 7\nOperator,Lab\nRate,100\n\n" + CLEAN,
    "padded title": "Calibration,\n,\n" + CLEAN,
    "units": "T,emf\n°C,mV\n" + BODY,
    "bracketed units": "Run 3\nT,emf\n(deg),[mV]\n\n" + BODY,
    "blank rows": CLEAN.replace("60,", "\n,\n  \n60,") + ",\n\n",
    "trailing separators": each_line("{},{},,"),
    "trailing separators in the data": "T,emf\n" + each_line("{},{},", BODY),
    "code fence": f"```csv\n{CLEAN}```\n",
    "exponents": "T,emf\n" + each_line("{}0E-1,{}e+00", BODY),
    "row names": ",T,emf\n" + each_line('"r{0}",{0},{1}', BODY),
}
WITH_FORMULA = {
    "case and padding": " t , EMF \n" + BODY,
    "unused rubbish": "id,T,emf,note,note\n" + each_line('#{0},{0},{1},"1,234\n6O",1e999999', BODY),
    "unknown units": "T,emf\ndegrees,millivolts\n" + BODY,
    "title with the names": "emf vs T\nT n emf\n" + each_line("{} 1 {}", BODY),
    "comments with the names": "# emf vs T\n# T emf\n" + each_line("{} {}", BODY),
    "other delimiters in a note": "T,emf,note\n" + each_line("{},{},a;1|2", BODY),
    "a note beside the table": CLEAN.replace("1.78", "1.78,slope,2.05"),
    "R's write.table": '"T" "emf"\n' + each_line('"r{0}" {0} {1}', BODY),
    "stray quote": "T,emf,size\n" + each_line('{},{},5"', BODY),
}


@pytest.fixture(params=[1 << 18, 150], ids=["one block", "many blocks"])
def block_size(request, monkeypatch):
    monkeypatch.setattr(records, "BLOCK_SIZE", request.param)


@pytest.mark.parametrize("text", {**SAME, **WITH_FORMULA}.values(), ids={**SAME, **WITH_FORMULA})
def test_ordinary_files_give_the_clean_result(write, text, block_size):
    f = fit("emf ~ T", write(text), exact=True)
    assert (f.n, list(f.coef.items())) == (7, list(zip(["Intercept", "T"], LINE)))


@pytest.mark.parametrize("text", SAME.values(), ids=SAME)
def test_the_header_is_found_without_a_formula(text):
    table = read_table(io.StringIO(text, newline=""))
    assert list(table) == ["T", "emf"] and len(table["T"]) == 7


def test_a_preamble_longer_than_the_table(write):
    path = write("gain,2\n" * 35 + "Param: 1\n" * 12 + CLEAN)
    assert list(fit("emf ~ T", path, exact=True).coef.values()) == LINE


def test_no_header_and_the_options(write):
    assert list(fit("V2 ~ V1", write("A title\n" + BODY), exact=True).coef.values()) == LINE
    assert list(fit("e ~ t", write(BODY), names="t,e", exact=True).coef.values()) == LINE
    path = write("1|2\n" + BODY.replace(",", "|") + "printed 2024\n")
    assert fit("`2` ~ `1`", path, header=1, delimiter="|", footer=1).n == 7


@pytest.mark.parametrize(
    "text, message",
    [
        ('x,y\n1,"1,234"\n2,"2,345"\n', "line 2, column 'y': '1,234' could be.*decimal="),
        ("x\ty\n1\t950\n2\t1,234\n", "line 3.*could be.*decimal="),
        ("x;y\n1;950\n2;1.234\n", "line 3.*could be.*decimal="),
        ("x;y\n1;9,5\n2;1.5\n", "line 3.*decimal mark"),
        ("x,y,y\n1,2,3\n2,3,4\n", "columns 2 and 3 are both named 'y'.*names="),
        ("x,y\n6O,1\n2,3\n3,4\n4,4\n", "line 2, column 'x': '6O' is not a number"),
        ("x,y\n6O,1O\n2,3\n3,4\n4,4\n", "line 2, column 'x': '6O' is not a number"),
        ("x,y\n1,2\n1_0,3\n", "line 3, column 'x'"),
        ("x,y\n1,2\n2,3,4\n3\n4,5\n", "line 3 has 3 cells, but there are 2 columns"),
        ("x z y\n1 2 3\n4 5\n6 7 8\n", "line 3 has 2 cells"),
        ('x,y\n1,2\n2,"3\n4,5\n', "quote opens on line 3"),
        ("k,x,y\na,1,2\nb,2,5\nc,4,4\nTotal,7,11\n", "line 5 is labelled 'Total'.*footer=1"),
        ("x,y\n2024-01-02,1\n2024-01-03,2\n", "line 2, column 'x'.*days\\(x\\) or seconds\\(x\\)"),
        ("x,y\n2 Jan 2024,1\n3 Jan 2024,2\n", "days\\(x\\)"),
        ("x,y\n12:45,1\n12:46,2\n", "seconds\\(x\\)"),
        ("x,y\n5%,1\n7%,2\n", "line 2, column 'x': '5%' is not a number"),
        ("x,y\n5 kg,1\n7 kg,2\n", "line 2, column 'x': '5 kg' is not a number"),
        ("x;y\n1.5;1,234\n2.5;2,345\n", "line 2.*could be.*decimal="),
        ("k,x,y\n#a,1,2\nb,2,5\nc,4,4\n", "line 2 could be a comment.*comments=False"),
        ("k,x,y\nS1,blank,n.d.\nS2,1,2\nS3,2,5\n", "line 2, column '.': '.*' is not a number"),
        ("x,y\nctl,l2.5\na,2\na,3\nb,4\n", "line 2, column 'y'"),
        ("x|y|k\n1|2|a\n2|5|b\n3|7|Sum \n1|3|Mean\n||\n||\n", "line 4 .*footer=2"),
        ('x,y,note\n1,2,ok\n2,3,"\n3,5,"\n4,4,ok\n', "quote on line 3 takes in"),
        ("x,y\n01/2024,1\n02/2024,2\n", "days\\(x\\)"),
        ("x,y\n01MAR2024,1\n02MAR2024,2\n", "days\\(x\\)"),
        ("x,y\n5 mmol/L,1\n1.2 ± 0.1,2\n", "line 2, column 'x'"),
        ("", "no data"),
    ],
)
def test_what_is_ambiguous_or_malformed_is_named(write, text, message):
    with pytest.raises(InputError, match=message):
        fit("y ~ x", write(text))


def test_thousands_are_read_where_the_file_shows_the_decimal_mark(write):
    for text, options in [
        ('x,y\n0.5,"1,234"\n', {}),
        ('x,y\n"0,5","1.234,0"\n', {}),
        ("x;y\n0,5;1\u202f234\n", {}),
        ('x,y\n1/2,"1,234"\n', {"decimal": "."}),
    ]:
        assert fit("y ~ 0 + x", write(text), **options).coef == {"x": 2468}


def test_only_the_columns_in_use_decide_the_decimal_mark(write):
    for text in ("x;y;firmware\n1;1,234;2.1\n", "x\ty\tlist\n1\t1.234\t1,2\n"):
        assert fit("y ~ 0 + x", write(text)).coef == {"x": 1.234}
    assert fit("y ~ 0 + x", write("x,y\n" + "0,0\n" * 600 + "1,1.234\n")).coef == {"x": 1.234}
    with pytest.raises(InputError, match="could be"):
        fit("y ~ 0 + x", {"x": [1], "y": ["1,234"]})


def test_options_settle_hashes_footers_and_years(write):
    path = write("k,# cells,y\n#a,1,2\nb,2,5\nc,4,4\nTotal,7,11\n,,\n")
    assert [fit("y ~ `# cells`", path, comments=c, footer=1).n for c in (True, False)] == [2, 3]
    assert fit("y ~ `# cells`", write("# cells,y\n1,2\n2,5\n4,4\n")).n == 3
    with pytest.raises(InputError, match="header of years"):
        read_table(write("id,2019,2020\na,2,3\nb,4,5\n"))


def test_a_typo_far_into_a_file_is_placed_and_never_makes_a_factor(write, block_size):
    rows = [f"{k},{k % 7}\r\n" for k in range(90)]
    with pytest.raises(InputError, match="line 92, column 'x': 'n.d.' is not a number"):
        fit("y ~ x", write("x,y\r\n" + "".join(rows) + "n.d.,1\r\n" * 60))


def test_missing_cells_are_listed_by_line(write):
    with pytest.warns(MissingDataWarning, match="lines 3, 6"):
        f = fit("y ~ x", write("x,y\n1,2\n2,NA\n\n3,5\n,1\n4,5\n"))
    assert (f.dropped_rows, f.rows) == ([3, 6], [2, 5, 7])


def test_decoding_is_one_call_with_an_option(write):
    for encoding in ("cp1252", "utf-16", "utf-16-le"):
        path = write(CLEAN.replace("T,", "T °C,"), encoding=encoding)
        with pytest.raises(InputError, match="encoding="):
            fit("emf ~ .", path)
        assert fit("emf ~ `T °C`", path, encoding=encoding).n == 7


def test_open_files_stay_open():
    for file in (io.StringIO(CLEAN), io.BytesIO(CLEAN.encode())):
        assert len(fit("emf ~ T", file).residuals) == 7 and not file.closed


@pytest.mark.parametrize(
    "term, cell, want",
    [
        ("days(t)", "1970-01-11", 10),
        ("days(t)", datetime.date(1970, 1, 11), 10),
        ("seconds(t)", "1970-01-02T01:00:00.123456789+01:00", F("86400.123456789")),
        ("seconds(t)", "2024-02-29 12:00Z", 1709208000),
        ("seconds(t)", "19700101T000007", 7),
        ("seconds(t)", "12:45:33", 45933),
        ("seconds(t)", "36:00:01", 129601),
        ('seconds(t, "%Hh%M")', "1h30", 5400),
        ('days(t, "%d.%m.%Y %H:%M")', "02.01.1970 12:00", F(3, 2)),
    ],
)
def test_dates_and_times(term, cell, want):
    (slope,) = fit(f"y ~ 0 + {term}", {"t": [cell], "y": [1]}, exact=True).coef.values()
    assert 1 / slope == want


def test_a_date_that_is_not_iso_asks_for_its_format():
    for cell in ("01/02/2024", "2023-02-29", "45293"):
        with pytest.raises(InputError, match="row 0, column 't'.*give its format"):
            fit("y ~ days(t)", {"t": [cell], "y": [1]})


@given(st.lists(st.text("0123456789..+-eE _\n", max_size=6), min_size=1, max_size=3))
def test_the_quick_reader_is_right_or_declines(cells):
    if (values := plain_decimals(cells, ".")) is not None:
        assert values.fractions() == [F(cell) for cell in cells] and "_" not in "".join(cells)


@pytest.mark.parametrize(
    "cells", [["5.", "."], [".-5", "1.25"], ["1.5", "1.2.5"], ["1", "2.5", "3"]]
)
def test_the_quick_reader_on_near_misses(cells):
    values = plain_decimals(cells, ".")
    assert values is None if len(cells) == 2 else values.fractions() == list(map(F, cells))


def test_xlsx(tmp_path):
    openpyxl = pytest.importorskip("openpyxl")
    book = openpyxl.Workbook()
    book.active.append(["nothing here"])
    sheet = book.create_sheet("Results")
    for row in [["Calibration"], [], ["T", "emf", "when"], ["°C", "mV"]]:
        sheet.append(row)
    for day, line in enumerate(BODY.split(), 1):
        sheet.append([*map(float, line.split(",")), datetime.datetime(2024, 1, day)])
    book.save(path := tmp_path / "book.xlsx")
    for name in ("results", 2):
        assert list(fit("emf ~ T", path, sheet=name, exact=True).coef.values()) == LINE
    f = fit("T ~ days(when)", path, sheet=2)
    assert f.coef["days(when)"] == 5 and f.rows[0] == 5
    with pytest.raises(InputError, match="no column 'T'.*--sheet"):
        fit("emf ~ T", path)
    with pytest.raises(InputError, match="no sheet 'Other', only 'Sheet', 'Results'"):
        fit("emf ~ T", path, sheet="Other")
    sheet = book.create_sheet("Typed")
    for row in [["k", "t", "y"], ["#1a", datetime.timedelta(hours=25), 1.234], ["B", None, None]]:
        sheet.append(row)
    book.save(path)
    with pytest.warns(MissingDataWarning):
        f = fit("y ~ 0 + seconds(t)", path, sheet=3, decimal=",", exact=True)
    assert f.coef == {"seconds(t)": F("1.234") / 90000}
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("not", "a workbook")
    with pytest.raises(InputError, match="not a readable xlsx"):
        fit("emf ~ T", path)


@pytest.mark.parametrize(
    "name, options, formula, rows, first",
    [
        (
            "hobo_logger.txt",
            {"names": ["t", "a", "b"]},
            'b ~ a + days(t, "%d-%m-%y %H:%M:%S")',
            198,
            "69.771",
        ),
        ("picoscope.txt", {}, "`Kanal A` ~ Frequenz", 50, "2.986236"),
        ("drycal_flowmeter.csv", {}, "`DryCal smL/min` ~ seconds(Time)", 29, "14.584"),
        ("genesys150_utf16.csv", {"encoding": "utf-16"}, "Absorbance ~ 1", 28, "0.7373"),
    ],
)
def test_instrument_exports(shared, name, options, formula, rows, first):
    f = fit(formula, shared / "lab" / name, exact=True, **options)
    assert f.n == rows and f.fitted[0] + f.residuals[0] == F(first)
    assert {len(cells) for cells in read_table(shared / "lab" / name, **options).values()} == {rows}


def test_csv_spectrum(shared):
    paths = sorted((shared / "csv-spectrum").glob("*.csv"))
    assert len(paths) == 11
    for path in paths:
        table = read_table(path)
        rows = [dict(zip(table, row)) for row in zip(*table.values())]
        assert rows == json.loads(path.with_suffix(".json").read_bytes()), path.name


def test_matrix_market_formats(shared):
    folder = shared / "mtx" / "formats"
    pairs = [(path, folder / f"{path.stem}_general.mtx") for path in folder.glob("*.mtx")]
    pairs = [pair for pair in pairs if pair[1].exists()]
    assert len(pairs) == 5
    for packed, expanded in [*pairs, (folder / "nist_ex1.mtx", folder / "nist_ex1_freeformat.mtx")]:
        assert read_matrix(packed) == read_matrix(expanded)
    assert read_matrix(folder / "2col_array.mtx").tolist() == [[10, 20], [11, 21], [12, 22]]
    assert read_matrix(folder / "nist_ex1.mtx", exact=True)[3, :] == [0, 250.5, 0, -280, F("33.32")]
    assert read_matrix(
        folder / "matrix_coordinate_pattern_general.mtx"
    ).tolist() == oracle.identity(3)
    with pytest.raises(InputError, match="complex"):
        read_matrix(folder / "matrix_coordinate_complex_general.mtx")
    for exact in (False, True):
        assert read_matrix(shared / "mtx/square/Ragusa16.mtx", exact=exact).rank() == 18


def test_illc1033(shared):
    A, b = (read_matrix(shared / f"mtx/lsq/illc1033{end}.mtx") for end in ("", "_rhs1"))
    result = lstsq(A, b[:, 0])
    assert result.rank == 320 and round(result.residual_norm, 8) == 0.75215787


@pytest.mark.parametrize(
    "text, message",
    [
        ("coordinate real general\n2 2 2\n1 1 5\n", "ends after 1 of the 2"),
        ("coordinate real general\n2 2 1\n3 1 5\n", "line 3: \\(3, 1\\) is outside"),
        ("coordinate real symmetric\n2 2 2\n2 1 5\n1 2 5\n", "both triangles"),
        ("array real general\n1 1\n5\n6\n", "line 4: there are more entries"),
        ("array real general\n1 1\nnan\n", "line 3: 'nan' is not finite"),
    ],
)
def test_bad_matrix_market(text, message):
    with pytest.raises(InputError, match=message):
        read_matrix(io.StringIO(f"%%MatrixMarket matrix {text}"))


def test_grids():
    for text in ("1 2/3\n4 5\n", "a,b\n1,2/3\n4,5,\n", ",a,b\n0,1,2/3\n1,4,5\n", "1;2/3\n4,0;5\n"):
        assert read_matrix(io.StringIO(text), exact=True).tolist() == [[1, F(2, 3)], [4, 5]]
    for text in ("1,2\n3\n", "1 2 3\n4 5\n", "1O\n2\n3\n", "1 x\n2 3\n4 5\n", "1\n2 3\n4 5\n"):
        with pytest.raises(InputError, match="line"):
            read_matrix(io.StringIO(text))
