import bz2
import gzip
import io
import json
import lzma
import tempfile
from fractions import Fraction as F

import pytest
from conftest import ROOT

from pure_lsq import InputError, MissingDataWarning, fit, fit_nonlinear, read_table
from pure_lsq.tables import records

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
    "Markdown": each_line("| {} | {} |", CLEAN.replace("emf", "emf\n---,--:")),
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
        ("x,y\n10/24,1\n11/24,2\n,3\n", "line 2, column 'x': '10/24' is not a number.*days"),
        ("x,y\n23/10,1\n24/10,2\n", "days\\(x\\)"),
        ("x,y\n1,2\n2,5\n4,4\n7,11\n", "line 5 looks like the sum.*footer=1"),
        ("k,x,y\na,1.3,2\nb,2.3,5\nc,4.3,4\nd,1.3,1\n,9.3,12\n", "line 6 looks like the sum"),
        ("x,y\n1,2\n2,5\n4,4\n6,8\n3.25,4.75\n", "line 6 looks like the mean.*footer=1"),
        ("x,y\n1,2\n2,5\n4,4\n6,8\n\n3,5\n2,2\n", "line 7 looks like the mean.*footer=2"),
        ("x,y\n1,2\n2,5\n4,4\n6,8\n13,19\n3.3,4.8\n", "line 7 looks like the mean.*footer=2"),
        ("x,y\n1,.1234567\n2,.5\n4,.4\n5,.8\n3,.4558642\n", "line 6 looks like the mean"),
        ("x,y\n01MAR2024,1\n02MAR2024,2\n", "days\\(x\\)"),
        ("x,y\n5 mmol/L,1\n1.2 ± 0.1,2\n", "line 2, column 'x'"),
        ("", "no data"),
    ],
)
def test_what_is_ambiguous_or_malformed_is_named(write, text, message):
    with pytest.raises(InputError, match=message):
        fit("y ~ x", write(text))


def test_options_settle_hashes_footers_and_years(write):
    path = write("k,# cells,y\n#a,1,2\nb,2,5\nc,4,4\nTotal,7,11\n,,\n")
    assert [fit("y ~ `# cells`", path, comments=c, footer=1).n for c in (True, False)] == [2, 3]
    assert fit("y ~ `# cells`", write("# cells,y\n1,2\n2,5\n4,4\n")).n == 3
    with pytest.raises(InputError, match="header of years"):
        read_table(write("id,2019,2020\na,2,3\nb,4,5\n"))


@pytest.mark.parametrize("label", ["Subtotal", "East Total", "Total", "Zwischensumme"])
def test_subtotals_are_refused_even_when_the_grand_total_is_left_out(write, label):
    group = "a,1,2\na,2,5\na,4,4\n"
    path = write(f"k,x,y\n{group}{label},7,11\n{group * 4}Grand Total,35,55\n")
    with pytest.raises(InputError, match="line 5 is a total of the 3 rows above it.*footer=0"):
        fit("y ~ x", path, footer=1)
    assert fit("y ~ x", path, footer=0, where='k == "a"').n == 15


@pytest.mark.parametrize("ending", ["\n", "\n\n"])
def test_a_last_measurement_at_the_centre_is_no_row_of_means(write, ending):
    rows = ["x,y", "10,1.02", "20,1.99", "40,4.01", "50,4.98", "30,3.00"]
    assert fit("y ~ x", write(ending.join(rows))).n == 5


def test_unlabelled_sums_are_refused_below_many_blocks(write, monkeypatch):
    monkeypatch.setattr("pure_lsq.tables.records.BLOCK_SIZE", 8000)
    rows = [(k % 97, k % 13) for k in range(5000)]
    text = "x,y\n" + "".join(f"{x},{y}\n" for x, y in [*rows, map(sum, zip(*rows))])
    with pytest.raises(InputError, match="line 5002 looks like the sum"):
        fit("y ~ x", write(text))
    assert fit("y ~ x", write(text), footer=1).n == 5000


@pytest.mark.parametrize(
    "rows",
    [
        "a,1,2 b,2,4 c,3,6",
        "a,1,3 b,2,6 c,4,12 d,8,24",
        "a,1/2,3 b,1/3,4 c,2/3,8",
        "a,1,2 b,2,5 total-N,3,8 d,4,4",
        "Eva,1,2 Max,2,5 SD,3,8",
    ],
)
def test_what_only_resembles_totals_or_dates_is_data(write, rows):
    assert fit("y ~ x", write("\n".join(["k,x,y", *rows.split()]))).n == len(rows.split())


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


THREE = "x,y\n1,2.1\n2,3.9\n3,6.2\n"
RIGHT = [F(-1, 30), F(41, 20)]  # by hand: Sxy/Sxx = 4.1/2


def coefficients(path, formula="y ~ x", **options):
    return list(fit(formula, path, exact=True, **options).coef.values())


READ = {
    "a header in a comment, between blanks": "# x y\n1,2.1\n2,3.9\n3,6.2\n",
    "a header after a percent sign": "% run 7\n% x y\n1 2.1\n2 3.9\n3 6.2\n",
    "a header after a word": "Model: y = a + b*x\n\nData:  y  x\n  2.1 1\n  3.9 2\n  6.2 3\n",
    "a word after a row": "x y\n1 2.1\n2 3.9\n3 6.2 Provisional\n",
    "a repeated header": "x,y\ns,V\n1,2.1\n2,3.9\n\ufeffx,y\ns,V\n3,6.2\n",
    "tabs and spaces": "x\ty\n1 2.1\n2\t3.9\n3 \t6.2\n",
    "spaces in the header alone": "x y\n1\t2.1\n2\t3.9\n3\t6.2\n",
    "Markdown": "| x | y |\n|:-|--:|\n| 1 | 2.1 |\n| 2 | 3.9 |\n| 3 | 6.2 |\n",
    "a percent sign before the names": "%" + THREE,
    "an empty sep line": "sep=\r\n" + THREE,
    "a quoted label with a hash": 'k,x,y\na,1,2.1\n"# 3 pencil",2,3.9\nc,3,6.2\n',
    "a hash inside a note": 'x,y,n\n1,2.1,"notes\n# heading"\n2,3.9,\n3,6.2,"a, b"\n',
    "R's row names": '"x","y","g"\n"1",1,2.1,"a"\n"2",2,3.9,"b"\n"3",3,6.2,"a"\n',
    "R's row names, in German": '"x";"y"\n"1";1;2,1\n"2";2;3,9\n"3";3;6,2\n',
    "a level that sounds like a total": "k,x,y\nmean,1,2.1\nb,2,3.9\nmean,3,6.2\n",
    "a long block of comments": "# about this file\n" * 600 + THREE,
    "padding after a power cut": THREE + "\0" * 5,
}


@pytest.mark.parametrize("text", READ.values(), ids=READ)
def test_what_the_file_proves_needs_no_option(write, text):
    assert coefficients(write(text)) == RIGHT


CAMPBELL = '"TOA5","CR1000"\n"TIMESTAMP","x","y"\n"TS","RN","Volts"\n"","","Avg"\n'
SETTLED = {  # the text, what the refusal says, and the options that it names
    "stars": (THREE + "4,***\n", r'na="\*\*\*"', {"na": "***"}),
    "a dash": ("x,y\n0,-\n" + THREE[4:], 'na="-"', {"na": ["-"]}),
    "percent comments": (THREE.replace("2,", "% lunch\n2,"), 'comment="%"', {"comment": "%"}),
    "percent comments between blanks": (
        "x y\n1 2.1\n% back from lunch\n2 3.9\n# and\n3 6.2\n",
        'comment="%"',
        {"comment": "%"},
    ),
    "a logger's extra headings": (
        CAMPBELL + each_line('"2024-01-01 00:0{0}",{0},{1}', THREE[4:]),
        "first_line=5",
        {"first_line": 5},
    ),
    "units beside settings": (
        "x,y,Start,Increment\nVolt,Volt,-1.0e-03,2.0e-05\n" + THREE[4:],
        "first_line=3",
        {"first_line": 3},
    ),
    "an end mark": (THREE + ">>>>>End Data<<<<<\n", "footer=1", {"footer": 1}),
    "an end mark between blanks": (
        THREE.replace(",", " ") + "End of the data\n",
        "footer=1",
        {"footer": 1},
    ),
    "stray quotes": (
        'x,y,n\n1,2.1,"big\n2,3.9,ok\n3,6.2,12" wide\n',
        "line 2 takes in the lines down to 4.*quotes=False",
        {"quotes": False},
    ),
    "stray quotes that pair up": (
        'n,x,y\n"big,1,2.1\n12",2,3.9\nok,3,6.2\n',
        "quotes=False",
        {"quotes": False},
    ),
    "a thousand that may have pushed a number into the notes": (
        "k,x,y,note\n7,1,2.1\n8,2,3.9\n9,003,6.2,5\n",
        "line 4 may have a comma inside a number.*names=",
        {"names": ["k"]},
    ),
    "ditto marks": ('g,x,y\na,1,2.1\n",2,3.9\n",3,6.2\n', "quotes=False", {"quotes": False}),
    "a quote in a title": ('"Run 7\n' + THREE, "quotes=False", {"quotes": False}),
    "a note that looks like a row": (
        'x,y,n\n1,2.1,"was\n9,9,"\n2,3.9,\n3,6.2,\n',
        "quotes=True",
        {"quotes": True},
    ),
    "a label that looks like a comment": (
        "k,x,y\na,1,2.1\n# b,2,3.9\nc,3,6.2\n",
        "comments=False",
        {"comments": False},
    ),
    "row names without quotes": (
        "x,y,g\n1,1,2.1,a\n2,2,3.9,b\n3,3,6.2,a\n",
        "one name less.*names=",
        {"names": "row,x,y,g"},
    ),
    "a comment's words": (
        "#  x y std dev\n2001 1 2.1 0.3\n2002 2 3.9 0.3\n2003 3 6.2 0.3\n",
        "line 1 is a comment.*names=",
        {"names": "year,x,y,sd"},
    ),
    "a comment that is the header": (
        "# x n y\n1 0 2.1\n2 0 3.9\n3 0 6.2\n",
        "header=1",
        {"header": 1},
    ),
    "a sign in place of a name": (
        "% x y\n1 2.1 7\n2 3.9 8\n3 6.2 8\n",
        "line 1 is a comment.*names=",
        {"names": "x,y"},
    ),
    "a sum under consumers": (
        "k,x,y\nconsumer1,1,2.1\nconsumer2,2,3.9\nconsumer3,3,6.2\nsum,6,12.2\n",
        "footer=1",
        {"footer": 1},
    ),
    "a total with a remark": (
        "k,x,y\na,1,2.1\nb,2,3.9\nc,3,6.2\nTotal,6,12.2\n# Total excludes tax\n",
        "footer=2",
        {"footer": 2},
    ),
    "a total above notes": (
        "k,x,y,z\na,1,2.1,0\nb,2,3.9,0\nc,3,6.2,0\nTOTAL ALL SITES,6,12.2\n" + "Note\n" * 9,
        "footer=10",
        {"footer": 10},
    ),
    "extremes": (
        "k,x,y\na,1,2.1\nb,2,3.9\nc,3,6.2\nMin,1,2.1\nMax,3,6.2\n",
        "footer=2",
        {"footer": 2},
    ),
    "statistics above a mean": (
        "k,x,y\na,1,2.1\nb,2,3.9\nc,3,6.2\nCount,3,3\nSD,1,2.06\nMean,2,4.07\n",
        "line 5 is labelled 'Count'.*footer=3",
        {"footer": 3},
    ),
    "a total below a label that could be a statistic": (
        "k,x,y\nSC,1,2.1\nSD,2,3.9\nTN,3,6.2\nTotal,6,12.2\n",
        "footer=1",
        {"footer": 1},
    ),
    "a first row whose label could be a unit": (
        "k,x,y\nm,-,-\nf,1,2.1\nm,2,3.9\nf,3,6.2\n",
        'na="-"',
        {"na": "-"},
    ),
    "labelled data above the header": (
        "a,7,7\nk,x,y\nb,1,2.1\nc,2,3.9\nd,3,6.2\n",
        "header=2",
        {"header": 2},
    ),
    "data above the header": ("7,7\n8,9\n" + THREE, "header=3", {"header": 3}),
}


@pytest.mark.filterwarnings("ignore::pure_lsq.MissingDataWarning")
@pytest.mark.parametrize("text, message, options", SETTLED.values(), ids=SETTLED)
def test_a_refusal_names_the_option_that_settles_it(write, text, message, options):
    with pytest.raises(InputError, match=message):
        coefficients(write(text))
    assert coefficients(write(text), **options) == RIGHT


def test_r_row_names_shift_no_column(write):
    text = '"x","y","g"\n"1",10,2.1,"a"\n"2",20,3.9,"b"\n"3",40,6.2,"a"\n"4",50,9,"b"\n'
    assert coefficients(write(text)) == [F("0.47"), F("0.161")]
    assert coefficients(write(text), "b ~ a", names="a,b,c") == [F("0.47"), F("0.161")]


@pytest.mark.parametrize(
    "header, row",
    [("x,y,note", "1,000,2001,ok"), ("x,y,note", "1,000,2001,"), ("x,y,z", "1,000,2001,NA")]
    + [("x,y,z", "1,000,2001,")],
)
def test_an_unquoted_thousand_is_refused(write, header, row):
    last = "ok" if header.endswith("note") else "5"
    with pytest.raises(InputError, match="line 4 has 4 cells"):
        fit("y ~ x", write(f"{header}\n1,3,{last}\n2,5,{last}\n{row}\n4,9,{last}\n"))


def test_a_label_of_two_words_between_blanks_is_refused(write):
    with pytest.raises(InputError, match="line 3 has 3 cells"):
        fit("y ~ g", write("y g\n1 Ohio\n2 New York\n3 Utah\n4 Ohio\n"))


def test_a_footer_may_be_longer_than_a_block(write, monkeypatch):
    monkeypatch.setattr(records, "BLOCK_SIZE", 500)
    path = write("x,y\n" + "".join(f"{k},{k % 7}\n" for k in range(2000)))
    assert fit("y ~ x", path, footer=500).n == 1500


def test_an_option_changes_no_other_guess(write):
    path = write("t in x\ty in g\n" + THREE[4:].replace(",", "\t"))
    assert coefficients(path, names="x,y") == RIGHT
    path = write("Run 7\nx;y\ns;V\n0;0,5\n1;2,1\n# note\n2;3,9\n3;6,2\n")
    for options in ({}, {"header": 2}, {"delimiter": ";"}, {"comment": "%"}, {"names": "x,y"}):
        assert coefficients(path, first_line=5, **options) == RIGHT


def test_a_header_or_first_line_past_the_end_is_refused(write):
    for option in ("header", "first_line"):
        with pytest.raises(InputError, match=f"{option}="):
            fit("y ~ x", write(THREE), **{option: 10**20})


@pytest.mark.parametrize("library, ending", [(gzip, "gz"), (bz2, "bz2"), (lzma, "xz")])
def test_compressed_files_go_by_their_extension(tmp_path, library, ending):
    path, packed = tmp_path / f"data.csv.{ending}", library.compress(THREE.encode())
    path.write_bytes(packed)
    with library.open(path) as unpacked, open(path, "rb") as raw:
        assert [coefficients(data) for data in (path, unpacked, raw)] == [RIGHT] * 3
    with pytest.raises(InputError, match="compressed"):
        coefficients(io.BytesIO(packed))
    path.write_bytes(packed[:-9])
    with pytest.raises(InputError, match="cannot unpack"):
        coefficients(path)


def test_a_spooled_upload_is_read():
    with tempfile.SpooledTemporaryFile() as file:
        file.write(THREE.encode())
        file.seek(0)
        assert coefficients(file) == RIGHT


def test_nist_files_need_no_line_numbers(shared):
    assert fit("y ~ x", shared / "nist/Norris.dat").n == 36
    assert fit("y ~ x", shared / "nist-nonlinear/Misra1a.dat").n == 14
    assert fit("y ~ x", shared / "nist-nonlinear/BoxBOD.dat").n == 6
    assert fit("y ~ x1", shared / "nist/Longley.dat", header=60).n == 16
    assert len(read_table(shared / "nist/Norris.dat", header=60)["x"]) == 36


def test_the_report_says_what_was_read(write, block_size):
    path = write("Run 7\nx;y\n" + "1;2,5\n2;4\n" * 20 + "# pause\n3;7\nEnd\n")
    f = fit("y ~ x", path, footer=1)
    assert f.reading == (
        f"Read {path}: header on line 2, 41 rows on lines 3-44, 1 skipped as comment or header, "
        "semicolons between cells, decimal comma."
    )
    assert "41 rows on lines 3-44" in " ".join(f.summary().split())
    assert fit("y ~ x", {"x": [1, 2], "y": [1, 3]}).reading == ""


def test_a_model_s_parameters_do_not_hide_the_header(write):
    f = fit_nonlinear("y ~ a + b*x", write("gain,2\n" * 35 + THREE))
    assert f.n == 3 and "header on line 36" in f.reading


def test_several_files_make_one_table_only_if_they_have_the_same_columns(write):
    first = write("x,y\n1,2\n", "first.csv")
    assert read_table([first, write("Y,X\n4,3\n")]) == {"x": ["1", "3"], "y": ["2", "4"]}
    with pytest.raises(InputError, match="differ in their columns"):
        read_table([first, write("x,z\n3,4\n")])
