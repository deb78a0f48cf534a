import csv
import datetime
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction as F

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pure_lsq import (
    InputError,
    MissingDataWarning,
    fit,
    polyfit,
    read_matrix,
    read_table,
)
from pure_lsq.tables import records, sources
from pure_lsq.tables.columns import Wanted
from pure_lsq.tables.decimal_text import plain_decimals
from pure_lsq.tables.options import ReadOptions
from pure_lsq.tables.sources import parts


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


def column(data, name, **options):
    (batch,) = (part.load() for part in parts(data, ReadOptions(**options), Wanted()))
    return batch.column(name)


def test_a_column_has_one_decimal_mark_in_all_its_blocks(write, monkeypatch):
    monkeypatch.setattr(records, "BLOCK_SIZE", 2000)
    monkeypatch.setattr(sources, "BATCH_ROWS", 100)
    xs = range(600, 600_000, 700)
    ys = [f"{2 * x + 1:,}".replace(",", ".") for x in xs]
    path = write("x\ty\n" + "".join(f"{x}\t{y}\n" for x, y in zip(xs, ys)))
    for data in (path, {"x": xs, "y": ys}):
        with pytest.raises(InputError, match="'1.201'.*decimal="):
            fit("y ~ x", data)
        assert fit("y ~ x", data, decimal=",").coef == {"Intercept": 1, "x": 2}
    with ThreadPoolExecutor(2) as executor, pytest.raises(InputError, match="decimal="):
        fit("y ~ x", path, executor=executor)
    with pytest.raises(InputError, match="decimal="):
        fit("x ~ y", {"x": [1, 2], "y": [3, 5]}).predict(path)
    with pytest.raises(InputError, match="decimal="):
        read_matrix(path)


def test_a_mark_that_first_shows_late_is_read(write, monkeypatch):
    monkeypatch.setattr(records, "BLOCK_SIZE", 500)
    assert fit("y ~ 0 + x", write("x\ty\n" + "0\t0\n" * 600 + "1\t1,5\n")).coef == {"x": 1.5}


def test_a_possible_thousand_beside_hundreds_is_refused(write):
    with pytest.raises(InputError, match="'1.001' could be"):
        fit("y ~ x", write("x\ty\n400\t801\n500\t1.001\n600\t1.201\n"))


@pytest.mark.parametrize("form", ["2024/{:02}", "{}/2024", "2024/{}", "{:02}/24", "202{0}/2{0}"])
def test_months_are_not_fractions(write, form):
    with pytest.raises(InputError, match=r"days\(x\)"):
        fit("y ~ x", write("x,y\n" + "".join(f"{form.format(k)},{k}\n" for k in (1, 2, 3))))


def test_a_dilution_is_a_fraction():
    assert fit("y ~ 0 + x", {"x": ["1/500", "1/2000"], "y": [4, 1]}).coef == {"x": 2000}


@pytest.mark.parametrize("cell", ["-99.99", " -99.990", "-9.999e1", -99.99, F("-99.99"), "n.d."])
def test_a_numeric_marker_matches_by_value(cell):
    data = {"x": [1, 2, 3], "y": ["2", cell, "6"]}
    with pytest.warns(MissingDataWarning):
        f = fit("y ~ 0 + x", data, na=[-99.99, "n.d."])
    assert (f.coef, f.dropped_rows) == ({"x": 2}, [1])


def test_a_marker_matches_in_the_file_s_own_spelling_and_nothing_else(write):
    path = write("x;y\n1;-9.999,0\n2;9999\n3;-9999,5\n4;-9999\n")
    assert read_table(path, na="-9999")["y"] == ["", "9999", "-9999,5", ""]


def test_a_marker_matches_single_precision():
    np = pytest.importorskip("numpy")
    found = column({"y": np.array([1, -99.99], "float32")}, "y", na=["-99.99"])
    assert (found.missing(), found.bits) == ([1], 24)


def test_none_is_a_label_among_labels_and_missing_among_numbers(write, monkeypatch):
    assert column({"g": ["None", "Na", "NA", "K", None, "none"]}, "g").labels()[1] == [2, 4]
    monkeypatch.setattr(records, "BLOCK_SIZE", 100)
    assert fit("y ~ g", write("g,y\n" + "None,1\n" * 60 + "Low,2\n" * 60)).n == 120
    with pytest.warns(MissingDataWarning):
        assert fit("y ~ x", write("x,y\n1,2\n2,5\n" + "None,1\n" * 60)).n == 2


def test_a_number_is_one_level_however_it_is_spelled(write):
    cells = ["1", "1.0", "01", 1.0, "+1", "1e0", "0.50", 0.5, "10", "-0.0", "1E2", "1/2"]
    levels = ["1"] * 6 + ["0.5", "0.5", "10", "0", "1E2", "1/2"]
    assert column({"k": cells}, "k").labels() == (levels, [])
    assert column(write("k;y\n1,0;1\n2,50;2\n"), "k").labels()[0] == ["1", "2.5"]


def test_a_declared_order_is_kept():
    pd, pl = pytest.importorskip("pandas"), pytest.importorskip("polars")
    order, cells = ["NA", "Low", "High"], ["High", None, "NA", "Low"]
    for values in (pd.Categorical(cells, order, True), pl.Series(cells, dtype=pl.Enum(order))):
        found = column({"g": values}, "g")
        assert (found.order, found.labels()[1]) == (order, [1])
    assert column({"g": pl.Series(cells, dtype=pl.Categorical)}, "g").order == ()


def test_series_whose_indexes_differ_are_refused():
    pd = pytest.importorskip("pandas")
    frame = pd.DataFrame({"x": [1, 2, 3], "y": [9, 6, 3]})
    assert polyfit(frame.x, frame.y, 1).coef["x"] == -3
    with pytest.raises(InputError, match="different indexes"):
        polyfit(frame.x, frame.y.sort_values(), 1)
    with pytest.raises(InputError, match="different indexes"):
        fit("y ~ x", {"x": frame.x, "y": frame.y.sort_values()})


def test_a_time_zone_s_name_is_refused_unless_it_is_utc():
    formula = 'y ~ 0 + seconds(t, "%H:%M %Z")'
    assert list(fit(formula, {"t": ["00:01 UTC"], "y": [60]}).coef.values()) == [1]
    with pytest.raises(InputError, match="offset"):
        fit(formula, {"t": ["01:00 CET", "03:00 CEST"], "y": [1, 2]})


def test_nanoseconds_are_kept():
    np, pd, pl = map(pytest.importorskip, ("numpy", "pandas", "polars"))
    counts = np.array([1500, -7, 2 * 10**14 + 1])
    for kind in ("timedelta64[ns]", "datetime64[ns]"):
        times = counts.astype(kind)
        for values in (times, pd.Series(times), pl.Series(times)):
            assert column({"t": values}, "t").seconds(None)[0].fractions() == [
                F(int(n), 10**9) for n in counts
            ]
    zoned = pl.Series(times).dt.replace_time_zone("UTC").dt.convert_time_zone("Europe/Berlin")
    assert column({"t": zoned}, "t").seconds(None)[0].fractions()[0] == F(1500, 10**9)


@pytest.mark.parametrize("size", [20, 1 << 18])
@pytest.mark.parametrize("xs", [range(1100), range(1700, 900, -1), [1] * 600 + [950, 1234] * 9])
def test_thousands_and_hundreds_may_meet_below_the_sample(write, monkeypatch, xs, size):
    monkeypatch.setattr(records, "BLOCK_SIZE", size * 50)
    path = write("x\ty\n" + "".join(f"{x}\t{x:,}\n".replace(",", ".") for x in xs))
    with pytest.raises(InputError, match="could be.*decimal="):
        fit("y ~ x", path)
    assert fit("y ~ x", path, decimal=",").coef == {"Intercept": 0, "x": 1}


def test_a_format_with_no_year_counts_from_1970():
    assert column({"t": ["28.02", "01.03"]}, "t").seconds("%d.%m")[0].fractions() == [
        58 * 86400,
        59 * 86400,
    ]


def test_records_take_names_and_refuse_a_row_that_overran_its_header():
    assert fit("y ~ 0 + x", [{"a": 1, "b": 2}], names="x,y").coef == {"x": 2}
    assert fit("y ~ 0 + x", csv.DictReader(["x,y", "1,2,"])).coef == {"x": 2}
    with pytest.raises(InputError, match="row 1 has more cells than names"):
        fit("y ~ x", csv.DictReader(["x,y", "1,2", "3,000,6", "4,8"]))
