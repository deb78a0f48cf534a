import datetime
import io
import re
import zipfile
from fractions import Fraction as F

import pytest
from conftest import ROOT

from pure_lsq import (
    InputError,
    MissingDataWarning,
    fit,
    read_matrix,
    read_table,
)

CLEAN = (ROOT / "docs/examples/thermocouple.csv").read_text()
BODY = CLEAN.partition("\n")[2]
LINE = [F(-5357, 2800), F(849, 14000)]


def test_sheets_titles_and_typed_cells(tmp_path):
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
    with pytest.raises(InputError, match="no column 'T'.*sheet="):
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


def saved(rows, number_format=None):
    book = pytest.importorskip("openpyxl").Workbook()
    for row in rows:
        book.active.append(row)
    for (cell,) in book.active.iter_rows(min_row=2, max_col=1) if number_format else ():
        cell.number_format = number_format
    return book


def uploaded(book):
    book.save(file := io.BytesIO())
    return io.BytesIO(file.getvalue())


@pytest.mark.parametrize("number_format", ["h:mm", "[h]:mm:ss", "mm:ss", 'd "days" h:mm'])
def test_hours_run_on_past_midnight(number_format):
    rows = [[hours / 24, hours] for hours in (-6, 12, 18, 24, 30, 36, 1430, 1450)]
    f = fit("y ~ days(t)", uploaded(saved([["t", "y"], *rows], number_format)), sheet=1, exact=True)
    assert (list(f.coef.values()), f.rss) == ([0, 24], 0)


def test_a_date_shown_as_a_time_is_still_a_date():
    book = saved([["t", "y"], [datetime.datetime(2024, 1, 1, 12), 1]], "h:mm")
    assert read_table(uploaded(book), sheet=1)["t"] == ["2024-01-01 12:00:00"]


def test_a_formula_without_a_saved_value_is_refused_where_it_is_used():
    book = saved([["x", "y", "z"], *([k, f"=2*A{k + 1}", 3 * k] for k in (1, 2, 3))])
    assert fit("z ~ 0 + x", uploaded(book), sheet=1).coef == {"x": 3}
    for formula in ("z ~ .", "y ~ x", "z ~ C(y)"):
        with pytest.raises(InputError, match="line 2, column 'y'.*recalculate"):
            fit(formula, uploaded(book), sheet=1)
    with pytest.raises(InputError, match="recalculate"):
        read_matrix(uploaded(saved([[1, "=A1"], [2, "=A2"]])), sheet=1)


def with_saved_values(values, settings):
    """A workbook whose formulas have these values, as a writer with these settings saves it."""
    book = saved([["x", "y"], *([k, f"=A{k + 2}"] for k in range(len(values)))])
    left, changed = list(values), io.BytesIO()
    with zipfile.ZipFile(uploaded(book)) as old, zipfile.ZipFile(changed, "w") as new:
        for name in old.namelist():
            text = re.sub(
                "</f><v ?(/>|></v>)", lambda _: f"</f><v>{left.pop(0)}</v>", old.read(name).decode()
            )
            new.writestr(name, text.replace('fullCalcOnLoad="1"', settings))
    return io.BytesIO(changed.getvalue())


def test_a_zero_that_awaits_calculation_is_refused():
    assert fit("y ~ 0 + x", with_saved_values([0, 1, 2], ""), sheet=1).coef == {"x": 1}
    with pytest.raises(InputError, match="recalculate"):
        fit("y ~ x", with_saved_values([0, 0, 0], 'fullCalcOnLoad="1"'), sheet=1)


def test_a_sheet_s_position_counts_charts():
    book = saved([["run"], [1]])
    book.create_sheet("Run2").append(["other"])
    book.create_chartsheet("Chart1", 0).add_chart(pytest.importorskip("openpyxl.chart").BarChart())
    assert read_table(uploaded(book), sheet=2) == {"run": ["1"]}
    with pytest.raises(InputError, match="'Chart1' is a chart"):
        read_table(uploaded(book), sheet=1)


def test_a_workbook_without_a_name_asks_for_its_sheet():
    with pytest.raises(InputError, match="xlsx workbook.*sheet=1"):
        read_table(uploaded(saved([["x"], [1]])))


def test_hidden_rows_are_read_and_a_merged_cell_fills_only_its_first_row():
    book = saved([["g", "y"], ["a", 1], ["a", 2], ["b", 3]])
    book.active.merge_cells("A2:A3")
    book.active.row_dimensions[4].hidden = True
    assert read_table(uploaded(book), sheet=1) == {"g": ["a", "", "b"], "y": ["1", "2", "3"]}
