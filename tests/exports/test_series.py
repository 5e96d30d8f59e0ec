"""Books of time series, whose inputs are made from time and whose targets may be changes."""

import io
import re
from dataclasses import replace

import numpy as np
import openpyxl
import pandas as pd
import pytest

from fuzzyweb import FuzzywebError, RuleBook
from fuzzyweb.exports import FORMATS
from fuzzyweb.rules.spelling import name_text
from tests.exports import engines
from tests.exports.books import rows_for

TRIANGLES = "TERM low: at 100\nTERM high: at 200"
GAUSSIANS = "TERM low: centre 120, width 40\nTERM high: centre 180, width 40"
SHAPES = "TERM low: triangle 90, 110, 140\nTERM high: trapezoid 160, 180, 210, 220"
VOCABULARY = """
INPUT month: one of January, February, March
INPUT {last}: range 100 to 200, blank 140, missing -99
{terms}
INPUT stock_before: range 0 to 10, blank 4
INPUT step_before: range -9 to 9, blank 1
TIME {time}: every 1 month, within shop
  MADE month: month
  MADE {last}: value of {sales}, 1 ago
  MADE stock_before: value of stock, 1 ago
  MADE step_before: change of {sales}, 1 ago
  MADE step: change of {sales}, 0 ago
  MADE flow: change of stock, 0 ago
"""
EFFECTS = """
START step AT 2
IF {last} IS high THEN step RISES BY 12
IF month IS January THEN step FALLS BY 16
OUTPUT step: range -9 to 9
"""
SUGENO = """
IF {last} IS low THEN step IS 3 + 0.05 * {last}
IF {last} IS high AND month IS March THEN step IS -4
"""


def book_of(text, terms=TRIANGLES, sales="sales", last="sales_before", time="date"):
    names = {"sales": name_text(sales), "last": name_text(last), "time": name_text(time)}
    return RuleBook.parse((text + VOCABULARY).format(terms=terms, **names))


def sugeno(otherwise, options=""):
    ending = f"OTHERWISE step IS {otherwise}\nSYSTEM sugeno\nOUTPUT step: range -9 to 9{options}"
    return book_of(SUGENO + ending, SHAPES)


BOOKS = {
    "effects": book_of(EFFECTS),
    "no rule names the last value": book_of(EFFECTS.replace("{last} IS high", "month IS March")),
    "only a start": book_of("START step AT 2\nOUTPUT step: range -9 to 9"),
    "factors": book_of(
        "START step AT 2\nIF {last} IS high THEN step TIMES 7\nOUTPUT step: range 1 to 9, link log"
    ),
    "no change": book_of(EFFECTS.replace("step", "price")),
    "cases, two changes of three": book_of(
        """
        IF {last} IS low THEN flow IS 1 AND price IS 3 AND step IS -5
        IF {last} IS high AND month IS March THEN flow IS -2 AND price IS 8 AND step IS 7
        IF {last} IS BLANK THEN flow IS 0 AND price IS 1 AND step IS 2
        OTHERWISE flow IS 0.5 AND price IS 5 AND step IS 1 (weight 0.002)
        OUTPUT flow: range -3 to 3
        OUTPUT price: range 0 to 10
        OUTPUT step: range -9 to 9
        """,
        GAUSSIANS,
    ),
    "linear": book_of(
        """
        IF {last} IS low THEN step IS 3 + 0.05 * {last} - 0.5 * step_before
        IF {last} IS high THEN step IS -4 + 0.3 * step_before
        SYSTEM linear
        OUTPUT step: range -9 to 9, clamped
        """,
        GAUSSIANS,
    ),
    "awkward": book_of(
        EFFECTS, sales="=1+1 */ boom(); /*\nboom()", last="x'\"\n; boom() --\\", time="a\rboom()??/"
    ),
    "sugeno": sugeno(20, ", clamped"),
    "blank where no rule fires": sugeno("BLANK"),
    "keeps previous": sugeno(2, ", keeps previous"),
    "mamdani": book_of(
        """
        IF {last} IS low THEN step IS up
        IF {last} IS high THEN step IS down
        SYSTEM mamdani
        OUTPUT step: range -9 to 9
          TERM down: triangle -9, -5, 1
          TERM up: triangle -1, 4, 9
        """,
        SHAPES,
    ),
}
CLASSICAL = ["sugeno", "blank where no rule fires", "keeps previous", "mamdani"]


def trending(book, count=40):
    """The last values start where no rule of a Sugeno book fires, and end far beyond the range."""
    rows = rows_for(book, count)
    for variable in book.inputs[1:3]:
        climb = np.r_[0.5, 0.52, np.linspace(-1, 1.2, count - 12), np.geomspace(2, 90, 10)]
        values = variable.low + (variable.high - variable.low) * climb
        values[5], values[9] = np.nan, (*variable.missing_codes, np.nan)[0]
        rows[variable.name] = values
    return rows.assign(step_before=np.linspace(-10, 10, count))


def workbook(book, rows, folder):
    return engines.Workbook(book, folder).answers(rows)


ENGINES = {
    engines.python: (1e-12, []),
    engines.gcc: (1e-12, []),
    workbook: (1e-9, ["mamdani"]),
    engines.pyfuzzylite: (1e-9, ["keeps previous"]),
    engines.fuzzylite_fll: (1e-4, ["keeps previous"]),
    engines.octave: (1e-12, CLASSICAL),  # it stops where no rule fires
}


@pytest.mark.parametrize(
    ("engine", "name"),
    [(engine, name) for engine, (_, left) in ENGINES.items() for name in BOOKS if name not in left],
)
def test_a_trend_is_followed_as_the_book_follows_it(engine, name, tmp_path):
    book = BOOKS[name]
    rows = trending(book)
    engines.assert_agrees(book, rows, engine(book, rows, tmp_path), ENGINES[engine][0])


@pytest.mark.parametrize("name", [name for name in BOOKS if name != "mamdani"])
def test_a_database_follows_the_trend_too(name, query):
    book, rows = BOOKS[name], trending(BOOKS[name])
    answers = engines.sql_answers(book, query(book.export("sql"), rows))
    engines.assert_agrees(book, rows, answers, 1e-9)


def test_the_rows_leave_the_range_and_the_change_is_held_to_its_own():
    book = BOOKS["effects"]
    rows = trending(book).assign(month="March")
    assert book.predict(rows)[[5, 9, -1]] == pytest.approx([140 + 6.8, 140 + 6.8, 9100 + 9])


def test_the_fis_file_of_a_written_system_states_the_last_step_too(tmp_path):
    book = BOOKS["sugeno"]
    rows = trending(book).assign(month="March")
    rows = rows[~book.in_hole(engines.encoded(book, rows))]
    engines.assert_agrees(book, rows, engines.octave(book, rows, tmp_path), 1e-12)


@pytest.mark.parametrize("format", ["fll", "fis"])
def test_a_format_that_would_keep_the_previous_change_refuses(format):
    with pytest.raises(FuzzywebError, match=r"keeps the previous sales, .* Export Python or C"):
        BOOKS["keeps previous"].export(format)


def words_of(book, format):
    if format != "xlsx":
        return book.export(format)
    sheets = openpyxl.load_workbook(io.BytesIO(book.export(format)))
    lines = [*sheets["Rules"].values, next(sheets["Predict"].values)]
    return "\n".join(str(cell) for line in lines for cell in line)


@pytest.mark.parametrize("format", FORMATS)
def test_the_file_says_how_to_make_what_it_reads_and_names_the_result(format):
    text = words_of(BOOKS["no rule names the last value"], format)
    assert "month is the English name of the month of date." in text
    assert "sales_before is sales 1 month ago by date, for the same shop." in text
    assert "at the start or after a gap, the input is blank" in text
    assert "The prediction of sales adds sales_before, never clamped." in text
    assert "- stock_before is" not in text
    own = {"c": "OUT_SALES,", "python": "TARGETS = ['sales']", "fis": "prediction is of sales"}
    assert own.get(format, "predicted_sales") in text


def test_the_fuzzy_formats_say_where_each_last_value_goes():
    book = BOOKS["cases, two changes of three"]
    assert "where last = [stock_before, 0, sales_before], with blanks filled" in book.export("fis")
    text = book.export("fll")
    assert "sales_before_unclamped is sales_before once more" in text
    assert re.findall(r"putVariable: (\w+)", text)[4:] == [
        *("sales_before_is_blank", "stock_before_unclamped", "sales_before_unclamped"),
        *("flow", "price", "step", "predicted_stock", "predicted_price", "predicted_sales"),
    ]


def test_a_last_value_that_no_rule_names_is_still_needed_and_checked():
    book, model = BOOKS["no rule names the last value"], {}
    exec(book.export("python"), model)
    with pytest.raises(KeyError, match="missing: sales_before"):
        model["predict"]({"month": "March"})
    rows = pd.DataFrame({"month": "March", "sales_before": ["500", "n/k"]})
    table = engines.query_sqlite(book.export("sql"), rows)
    assert table["predicted_sales"].tolist() == pytest.approx([509, np.nan], nan_ok=True)


@pytest.mark.parametrize("name", ["effects", "sugeno"])
def test_the_example_kept_in_the_workbook_has_the_last_value_added(name):
    book = BOOKS[name]
    kept = openpyxl.load_workbook(io.BytesIO(book.export("xlsx")), data_only=True)["Predict"]
    row = {"month": "January", "sales_before": 140}
    assert kept["A2"].value == pytest.approx(book.predict(row)[0])


def test_the_window_in_the_comment_makes_what_the_book_makes_across_gaps(query):
    book = BOOKS["effects"]
    series = book.schema.series
    made = [replace(m, ago=2) if m.name == "stock_before" else m for m in series.made[:-1]]
    book = replace(book, schema=replace(book.schema, series=replace(series, made=tuple(made))))
    text = book.export("sql")
    assert "then x 2 months ago is this" in text
    window = re.search(r"^-- +(MAX\(x\) .*)$", text, re.MULTILINE)[1]

    months = [1, 2, 3, 5, 6, 9, 11, 12]
    rows = pd.DataFrame({"t": months * 2, "g": [*"a" * 8, *"b" * 8], "x": np.arange(16.0)})
    raw = rows.assign(date=[f"2020-{t:02}-01" for t in rows.t], shop=rows.g, stock=rows.x, sales=1)
    expected = book.encode(raw, warn=False)[:, book.place_of("stock_before")]
    table = query(f"SELECT {window} AS made FROM inputs ORDER BY x", rows)
    assert table["made"].to_numpy(float) == pytest.approx(expected, nan_ok=True)
    assert np.isfinite(expected).sum() == 6
