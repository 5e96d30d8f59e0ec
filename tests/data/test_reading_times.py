"""Times, durations, thousands and millions are numbers, in training and in new rows alike."""

import io
from dataclasses import replace
from datetime import time, timedelta

import numpy as np
import pandas as pd
import polars as pl
import pytest
import xlsxwriter

from fuzzyweb import FuzzyRegressor, FuzzywebError, RuleBook
from fuzzyweb.data.predictions import predict_table
from fuzzyweb.data.reading import load_table
from fuzzyweb.rules.rows.cells import CLOCK
from fuzzyweb.rules.rows.schema import ColumnFormat, Schema


def file_of(cells):
    return ("x;n\n" + "".join(f"{cell};{n % 3}\n" for n, cell in enumerate(cells))).encode()


def echo(unit, high):
    """A book that predicts its input."""
    book = RuleBook.parse(f"""
        START y AT 0
        IF x IS high THEN y RISES BY {high}
        INPUT x: range 0 to {high}, blank 0
          TERM low: at 0
          TERM high: at {high}
        OUTPUT y: range 0 to {high}
    """)
    return replace(book, schema=Schema(("x", "y"), {"x": ColumnFormat(unit=unit)}))


@pytest.mark.parametrize(
    ("cells", "values", "unit"),
    [
        ("0:45:00|25:30:36|1:00:04.5|-0:30:00", [0.75, 25.51, 1.00125, -0.5], CLOCK),
        ("39:51|03:30|-|0:00", [39.85, 3.5, np.nan, 0], CLOCK),
        ("7:30 pm|12:15 AM|12:00 p.m.|9:00:36am", [19.5, 0.25, 12, 9.01], CLOCK),
        ("18.00.00|18.03.36|09.30.00", [18, 18.06, 9.5], CLOCK),
        ("0 days 01:30:00|1 day, 2:00:00|-1 days +23:00:00", [1.5, 26, -1], CLOCK),
        ("$937K|$3.1M|$12|($2B)", [937_000, 3_100_000, 12, -2e9], "$"),
        ("1.2bn|12k|950", [1.2e9, 12_000, 950], ""),
        ("1,2K|950|15K", [1200, 950, 15_000], ""),
        ("£2m|£500k", [2e6, 5e5], "£"),
        ("300K|280K|310K", [300, 280, 310], "K"),
        ("15M|0|12M", [15, 0, 12], "M"),
        ("1|2|12:30|4", [1, 2, np.nan, 4], ""),
    ],
)
def test_cells_that_are_numbers(cells, values, unit):
    table = load_table(file_of(cells.split("|")))
    assert table.frame["x"].tolist() == pytest.approx(values, nan_ok=True)
    assert table.format("x").unit == unit
    assert table.notes or table.strays
    assert table.as_written("x").tolist() == cells.split("|")


@pytest.mark.parametrize(
    "cells",
    [
        "3:1|2:2|0:1",
        "21:15|21:19|21:9|18:21",
        "18.03.04|19.03.04|01.01.00",
        "2024-03-01 10:30|2024-03-02 11:00",
        "1:05|45|1:10",
        "32B|34B|36|32",
        "1A|2B|3K",
        "300K|295|310K",
        "512B|4K|2M",
        "5m|12k|800",
    ],
)
def test_look_alikes_stay_text(cells):
    assert load_table(file_of(cells.split("|"))).frame["x"].tolist() == cells.split("|")


def test_minutes_beside_hours_are_never_guessed():
    cells = ["39:51", "1:01:15", "55:02"]
    table = load_table(file_of(cells))
    assert table.frame["x"].tolist() == cells
    assert "could be 39 minutes or 39 hours" in table.notes[0]
    with pytest.raises(FuzzywebError, match="could be 39 minutes or 39 hours"):
        echo(CLOCK, 2).predict({"x": cells})


def test_time_cells_of_workbooks_and_parquet_are_hours():
    spans, clocks = [timedelta(hours=h) for h in (24, 48, 72)], [time(7, 30), time(0), time(23, 15)]
    file = io.BytesIO()
    with xlsxwriter.Workbook(file) as workbook:
        sheet = workbook.add_worksheet()
        sheet.write_row(0, 0, ["span", "clock"])
        sheet.write_column(1, 0, [1, 2, 3], workbook.add_format({"num_format": "[h]:mm"}))
        sheet.write_column(1, 1, clocks, workbook.add_format({"num_format": "h:mm AM/PM"}))
    for data in (file.getvalue(), pd.DataFrame({"span": spans, "clock": clocks}).to_parquet()):
        table = load_table(data)
        assert table.frame.to_dict("list") == {"span": [24, 48, 72], "clock": [7.5, 0, 23.25]}
        assert {table.format(name).unit for name in table.frame} == {CLOCK}


@pytest.mark.parametrize(
    ("unit", "high", "cell", "value"),
    [
        *((CLOCK, 24, cell, 18.06) for cell in ("18:03:36", "18.03.36", "6:03:36 pm", "18.06")),
        (CLOCK, 24, time(7, 30), 7.5),
        (CLOCK, 48, timedelta(days=1), 24),
        ("$", 5_000_000, "$937K", 937_000),
        ("", 5_000_000, "937K", 937_000),
        ("", 400, "300K", 300),
        ("", 1000, "0.5k", 500),
        ("K", 400_000, "300K", 300),
    ],
)
def test_a_new_cell_is_read_as_training_read_it(unit, high, cell, value):
    book = echo(unit, high)
    from_file = predict_table(book, load_table(file_of([cell]), book=book)).frame["predicted_y"]
    for found in (from_file, book.predict({"x": cell}), book.predict(pl.DataFrame({"x": [cell]}))):
        assert list(found) == pytest.approx([value])


@pytest.mark.parametrize(
    ("unit", "cell"), [("", "7:30"), ("", timedelta(hours=1)), ("min", "1:30"), ("$M", "$937K")]
)
def test_a_new_cell_in_another_unit_is_refused(unit, cell):
    with pytest.raises(FuzzywebError, match=r"must hold numbers|Convert it first"):
        echo(unit, 100).predict({"x": cell})


def test_the_library_learns_from_durations():
    hours = np.linspace(0, 30, 61)
    spans = pd.DataFrame({"x": pd.to_timedelta(hours, unit="h")})
    model = FuzzyRegressor().fit(spans, 2 * hours)
    assert model.rulebook_.unit("x") == CLOCK
    assert model.predict(spans) == pytest.approx(2 * hours, abs=1)
    assert model.rulebook_.predict({"x": "7:30"}) == pytest.approx([15], abs=1)
    assert model.rulebook_.doubts(spans.shift()).tolist()[:2] == ["x is blank", ""]


def test_fractions_for_a_book_of_per_cents_never_pass_quietly():
    book = echo("%", 100)
    book = replace(book, inputs=(replace(book.inputs[0], fill=40),))
    with pytest.warns(UserWarning, match="0.81 could be 0.81% or 81%.*read as 0.81%"):
        assert book.predict({"x": 0.81}) == pytest.approx([0.81])
