"""Rows enter a book in one way, whatever holds them."""

import tracemalloc
import warnings
from dataclasses import replace

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from fuzzyweb import FuzzywebError, RuleBook
from fuzzyweb.rules.asking.doubts import doubts
from fuzzyweb.rules.rows.frames import named_frame
from fuzzyweb.rules.rows.matching import match_values
from fuzzyweb.rules.rows.schema import ColumnFormat, Schema, UnseenCategoryWarning
from fuzzyweb.rules.variables import NumberInput

BOOK = RuleBook.parse("""
    START kwh AT 1
    IF heater IS True THEN kwh RISES BY 10
    IF room_kind IS office THEN kwh RISES BY 100
    IF load IS high THEN kwh RISES BY 1000
    INPUT heater: one of False, True
    INPUT room_kind: one of hall, office
    INPUT load: range 0 to 5000, blank 2500
      TERM low: at 0
      TERM high: at 5000
    OUTPUT kwh: range 0 to 2000
""")
ROWS = pd.DataFrame({"heater": [True, False], "room_kind": ["hall", "office"], "load": [500, None]})
BACKWARDS = ROWS.iloc[:, ::-1]

HOLDERS = {
    "pandas": BACKWARDS,
    "Arrow-backed": BACKWARDS.convert_dtypes(dtype_backend="pyarrow"),
    "nullable": BACKWARDS.convert_dtypes(),
    "categorical": BACKWARDS.astype("category"),
    "polars": pl.from_pandas(BACKWARDS),
    "lazy polars": pl.from_pandas(BACKWARDS).lazy(),
    "pyarrow": pa.Table.from_pandas(BACKWARDS),
    "a dict of lists": BACKWARDS.to_dict("list"),
    "a list of dicts": BACKWARDS.to_dict("records"),
    "an array": ROWS.to_numpy(),
    "whole-number labels": ROWS.set_axis([2, 0, 7], axis="columns"),
    "other spellings": {"HEATER": [1, 0], "Room Kind": [" Hall", "OFFICE"], "load": ["500", "NA"]},
    "words for truths": ROWS.assign(heater=["yes", "FALSE"]),
}


@pytest.mark.parametrize("holder", HOLDERS)
def test_the_same_rows_give_the_same_predictions_from_any_holder(holder):
    with warnings.catch_warnings(action="error"):
        assert BOOK.predict(HOLDERS[holder]).tolist() == pytest.approx([111, 601])


def test_a_polars_enum_keeps_its_order_and_the_schema_each_column_s_type():
    sizes = pl.Series(["S", "L"], dtype=pl.Enum(["S", "M", "L"]))
    frame = named_frame(pl.from_pandas(ROWS).with_columns(size=sizes))
    assert frame["size"].cat.ordered
    assert list(frame["size"].cat.categories) == ["S", "M", "L"]
    assert [(f.kind, f.labels) for f in Schema.of(frame).formats.values()] == [
        ("category", "boolean"),
        ("category", "text"),
        ("number", "text"),
        ("category", "text"),
    ]


def test_an_unseen_category_warns_and_each_row_says_why_it_is_doubtful():
    rows = pd.DataFrame(
        {"heater": True, "room_kind": ["hall", "attic", None], "load": [1, None, 1e6]}, [7, 7, 2]
    )
    with pytest.warns(UnseenCategoryWarning, match="room_kind .* 'attic' in row 2"):
        BOOK.predict(rows)
    assert doubts(BOOK, rows).tolist() == [
        "",
        "room_kind is unseen; load is blank",
        "room_kind is blank; load is far outside its range",
    ]


def with_format(name, **format):
    return replace(BOOK, schema=Schema(formats={name: ColumnFormat(**format)}))


def test_text_follows_the_training_table_s_marks_and_true_numbers_do_not():
    rows = ROWS.assign(load=pd.Series(["4.500 W", 4.125], dtype=object))
    assert with_format("load", unit="W", decimal=",").encode(rows)[:, 2].tolist() == [4500, 4.125]


def test_a_category_s_missing_code_is_blank_and_not_unseen():
    book = with_format("room_kind", kind="category", missing_codes=(-99.0,))
    assert doubts(book, ROWS.assign(room_kind=["hall", -99], load=1))[1] == "room_kind is blank"


@pytest.mark.parametrize(
    ("book", "rows", "cause"),
    [
        (with_format("load", unit="W"), ROWS.assign(load="2 hp"), "'hp', but .* 'W'"),
        (BOOK, ROWS.assign(load="4,500"), "could be 4.5 or 4500"),
        (BOOK, ROWS.assign(load=["1", "lots"]), "load must hold numbers, but row 2 has 'lots'"),
        (
            with_format("room_kind", kind="category"),
            ROWS.assign(room_kind=3),
            "'3', but .*'office'",
        ),
        (BOOK, ROWS.drop(columns="load"), "missing: load"),
        (BOOK, ROWS[["load", *ROWS]], "load appears twice"),
        (BOOK, np.zeros((2, 4)), "need 3 values each"),
        (BOOK, {"heater": [1], "load": [1, 2]}, "load has 2 values, and heater has 1"),
        (BOOK, [{"heater": 1}, [1, "hall", 2]], "Some rows name their columns"),
        (BOOK, ROWS.assign(room_kind=[["hall"], []]), "room_kind has a list"),
    ],
    ids=["unit", "mark", "word", "type", "missing", "twice", "width", "lengths", "forms", "list"],
)
def test_rows_that_cannot_be_read_without_doubt_are_refused(book, rows, cause):
    with pytest.raises(FuzzywebError, match=cause):
        book.predict(rows)


@pytest.mark.parametrize(
    ("known", "cells", "places"),
    [
        (["AA", "aa"], ["AA", "aa", "Aa"], [0, 1, -1]),
        (["007", "1.10"], [7, 1.1, "7.0"], [0, 1, 0]),
        (["NO", "SE"], ["no", 0], [0, -1]),
        (["0", "1"], [True, "false"], [1, 0]),
        (["", "NA"], ["NA", None, "N/A"], [1, 0, 0]),
        (["12345678901234567890"], ["12345678901234567891"], [-1]),
    ],
)
def test_a_value_matches_only_the_one_word_that_it_can_mean(known, cells, places):
    assert match_values(pd.Series(cells, dtype=object), known).tolist() == places


def test_encoding_an_array_of_floats_makes_one_copy_of_it():
    rows = np.random.default_rng(0).random((50_000, 20))
    inputs = [NumberInput(f"x{place}", 0, 1, 0.5) for place in range(20)]
    tracemalloc.start()
    encoded = Schema().encode(rows, inputs)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert np.array_equal(encoded, rows)
    assert peak < 1.25 * rows.nbytes
