"""The SQL query, in SQLite, DuckDB and PostgreSQL."""

from dataclasses import replace
from itertools import product

import numpy as np
import pandas as pd
import pytest

from fuzzyweb import FuzzywebError, RuleBook
from fuzzyweb.rules.rows.cells import NUMBER_BLANKS
from fuzzyweb.rules.rows.schema import Schema
from fuzzyweb.rules.variables import NumberInput, NumberTarget
from tests.exports import engines
from tests.exports.books import (
    AWKWARD_NAMES,
    BOOKS,
    awkward,
    book_called,
    book_of,
    number,
    rows_for,
)


def without_unused(book):
    """The query reads only the columns that rules use, so only those can be far outside."""
    return replace(book, inputs=book.used_inputs, columns=()) if book.rules else book


@pytest.mark.parametrize("name", BOOKS)
def test_the_query_predicts_as_the_book_does(name, query):
    # No table can have both max and MAX, and none in PostgreSQL two names alike for 63 bytes.
    unfit = ["MAX", *["a" * 81] * (query is engines.query_postgres)]
    names = [each for each in AWKWARD_NAMES if each not in unfit]
    book = awkward(names) if name == "awkward" else book_called(name)
    rows = rows_for(book)
    answers = engines.sql_answers(book, query(book.export("sql"), rows))
    engines.assert_agrees(book, rows, answers._replace(uncovered=None), 1e-9)
    if book.rules:
        used = without_unused(book)
        assert answers.uncovered == engines.flags(used, rows)


def test_a_table_keeps_its_own_columns_and_needs_only_those_that_rules_use(query):
    book = book_called("mixed")
    rows = rows_for(book, 30).drop(columns="unused").assign(id=range(30))
    table = query(book.export("sql"), rows)
    assert table["id"].tolist() == list(range(30))
    assert table["predicted_cost"].to_numpy() == pytest.approx(
        book.evaluate(engines.encoded(book, rows))[:, 0]
    )
    with pytest.raises(Exception, match="load"):
        query(book.export("sql"), rows.drop(columns="load"))


@pytest.mark.parametrize("name", ["amounts", "classes"])
def test_the_table_s_other_columns_never_matter(name, query):
    book = book_called(name)
    text, rows = book.export("sql"), rows_for(book, 30)
    alone = query(text, rows)
    ours = [column for column in alone if column not in rows]
    if query is engines.query_postgres:  # it stops at the name of a step's column
        with pytest.raises(Exception, match="ambiguous"):
            query(text, rows.assign(**{"rule 1": 7.0}))
        ours = ours[: ours.index("uncovered") + 1]
    crowded = query(text, rows.assign(**dict.fromkeys([*ours, "start", "otherwise"], 7.0)))
    first = crowded.loc[:, ~crowded.columns.duplicated()]
    pd.testing.assert_frame_equal(first[alone.columns], alone)
    assert (first["start"] == 7).all()

    result = f"predicted_{book.targets[0].name}"
    chosen = query(f"SELECT start, {result} FROM ({text}) AS scored", rows.assign(start=7))
    assert chosen.to_numpy().tolist() == [[7, value] for value in alone[result]]


@pytest.mark.parametrize("query", [engines.query_sqlite, engines.query_duckdb])
def test_a_stale_prediction_gives_its_name_up_to_the_new_one(query):
    book = book_called("factors")
    rows = rows_for(book, 30).assign(predicted_price=1, **{"fuzzyweb row": 1})
    book = replace(book, schema=Schema(tuple(rows)))
    table = query(f"SELECT predicted_price FROM ({book.export('sql')})", rows)
    assert engines.errors(book, rows, table).max() < 1e-9


@pytest.mark.parametrize(
    "weights",
    [
        ["3500", "", " NA", "-99.9", "nan", " 1.9e3 "],
        ["3500", "None", "missing", ".", "#N/A", "1900"],
        [3500, 0, 0, 0, 0, 1900],
    ],
)
def test_numbers_may_be_held_as_text_or_as_integers(weights, query):
    book = book_called("factors")
    rows = pd.DataFrame({"weight": weights, "x": -3, "origin": "usa", "clarity": "VS1"})
    expected = book.predict(rows.assign(weight=[3500, *[np.nan] * 4, 1900]))
    assert query(book.export("sql"), rows)["predicted_price"].to_numpy() == pytest.approx(expected)


@pytest.mark.parametrize("name", ["factors", "mixed", "classes", "odds", "threshold"])
def test_a_word_among_numbers_gets_no_prediction(name, query):
    book = book_called(name)
    column = next(v.name for v in book.used_inputs if isinstance(v, NumberInput))
    rows = rows_for(book, 30)[:7]
    rows = rows.assign(**{column: ["1", "n/k", "1,234", "70 kg", "7:30", "18.30.00", "12k"]})
    table = query(book.export("sql"), rows)
    predicted = table[f"predicted_{book.targets[0].name}"]
    assert predicted.isna().tolist() == [False] + [True] * 6
    assert table["uncovered"].tolist()[1:] == [1] * 6


def test_what_sql_cannot_hold_is_refused_and_just_less_runs(query):
    def book_with(names, n_rules=1):
        rules = [([(name, "low")], [n]) for name in names for n in range(n_rules)]
        return book_of(map(number, names), [NumberTarget("y", 0, 900)], rules, [0.5])

    for book, cause in [
        (book_called("awkward"), "max and MAX differ only in letter case"),
        (book_with(["a\0b"]), "NUL"),
        (book_with(["a"], 900), "at most 900 rules"),
        (book_with([f"c{n}" for n in range(320)]), "1,600 columns"),
    ]:
        with pytest.raises(FuzzywebError, match=cause):
            book.export("sql")
    book = book_with(["a"], 899)
    rows = rows_for(book, 20)
    engines.assert_agrees(
        book, rows, engines.sql_answers(book, query(book.export("sql"), rows)), 1e-9
    )


def test_a_column_of_text_is_read_as_python_reads_numbers(query):
    texts = ["".join(marks) for n in range(1, 6) for marks in product("05.e+-", repeat=n)]
    texts = [text for text in texts if text not in NUMBER_BLANKS]
    table = query(book_called("tiny").export("sql"), pd.DataFrame({"gap": texts}))
    for text, read, readable in zip(texts, table["gap as read"], table["is readable"], strict=True):
        try:
            number = float(text)
        except ValueError:
            assert pd.isna(readable), text
        else:
            assert readable == 1, text
            assert pd.isna(read) if abs(number) > 1e100 else read == pytest.approx(number), text


def test_a_table_that_duckdb_shares_among_threads_comes_back_in_order():
    rows = pd.DataFrame({"size": "S", "id": range(400_000)})
    table = engines.query_duckdb(book_called("text only").export("sql"), rows)
    assert table["id"].is_monotonic_increasing


@pytest.mark.parametrize("name", ["TRUE", "false"])
def test_a_column_may_be_named_like_a_truth(name):
    book = RuleBook.parse(
        f"START y AT 0\nIF {name} IS high THEN y RISES BY 8\nOUTPUT y: range 0 to 8\n"
        f"INPUT {name}: range 0 to 2\nTERM low: at 0\nTERM high: at 2"
    )
    table = engines.query_sqlite(book.export("sql"), pd.DataFrame({name: [0.5, 1.5]}))
    assert table["predicted_y"].tolist() == [2, 6]
