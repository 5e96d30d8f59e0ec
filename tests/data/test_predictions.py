"""A saved book gives the same predictions however the same rows are saved."""

import codecs
import csv
import io
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fuzzyweb import FuzzywebError, RuleBook
from fuzzyweb.data import predictions
from fuzzyweb.data.choices import Choices
from fuzzyweb.data.csv_text import csv_lines
from fuzzyweb.data.predictions import predict_table
from fuzzyweb.data.reading import load_table
from fuzzyweb.data.task import prepare, task_for_book
from fuzzyweb.rules.file_format.storage import dumps, loads
from tests.data.shapes import SHAPES, as_bytes, german, homes, rows_of, saved, styled, workbook

BOOK = RuleBook.parse("""
    IF city IS Zürich AND área IS large THEN price IS 8000
    IF city IS NOT "New York" AND change IS up THEN price IS 3000
    IF income IS low THEN price IS 1000
    INPUT city: one of "New York", "São Paulo", Zürich
    INPUT área: range 20 to 200, blank 90, missing -200
      TERM large: centre 200, width 90
    INPUT income: range 900 to 90000
      TERM low: centre 900, width 50000
    INPUT change: range -9 to 9
      TERM up: centre 5, width 6
    OUTPUT price: range 500 to 9000
""")
HOMES = homes(12)


def csv_of(content, book=BOOK):
    return "".join(predict_table(book, load_table(as_bytes(content), book=book)).csv_blocks())


def predicted(content, book=BOOK):
    return pd.read_csv(io.StringIO(csv_of(content, book)))["predicted_price"].tolist()


WAYS = {
    **{name: SHAPES[name] for name in ("tabs", "German thousands", "Windows-1252", "xlsx")},
    "capitals": lambda f: saved(f).upper(),
    "other spacing": lambda f: saved(f.rename(columns={"income": "In Come", "city": "city_"})),
    "another order": lambda f: saved(f.iloc[:, ::-1]),
    "no target": lambda f: saved(f.drop(columns="price")),
    "an empty target": lambda f: saved(f.assign(price=np.nan)),
    "more columns": lambda f: saved(f.assign(agent="Jo")),
    "no header": lambda f: saved(f, header=False),
    "no header and no target": lambda f: saved(f.drop(columns="price"), header=False),
}


@pytest.mark.parametrize("way", WAYS)
def test_the_same_rows_give_the_same_predictions(way):
    assert predicted(WAYS[way](HOMES)) == pytest.approx(BOOK.predict(HOMES), rel=1e-12)
    assert predicted(WAYS[way](HOMES[:1])) == pytest.approx(BOOK.predict(HOMES[:1]), rel=1e-12)


def test_a_missing_code_a_blank_and_a_stray_word_all_read_as_the_stored_value():
    text = saved(HOMES.iloc[[0] * 6].assign(área=[90, -200, None, "NA", "oops", 90]))
    assert len(set(predicted(text))) == 1


def test_codes_match_after_a_spreadsheet_has_dropped_their_zeros():
    book = RuleBook.parse("""
        IF site IS 007 THEN price IS 1
        IF site IS 1.10 THEN price IS 2
        INPUT site: one of 007, 1.10, x
        OUTPUT price: range 0 to 2
    """)
    assert predicted("site\n7\n1.1\n007\n1.10\n", book) == pytest.approx([1, 2, 1, 2], abs=0.002)


def test_the_rows_come_back_with_a_prediction_and_a_flag():
    frame = HOMES.assign(ref="007")
    frame.loc[3, ["income", "city"]] = [10**9, "Oslo"]
    result = pd.read_csv(io.StringIO(csv_of(german(frame))), dtype={"ref": str})
    pd.testing.assert_frame_equal(result[frame.columns], frame)
    assert list(result)[-3:] == ["predicted_price", "uncovered", "doubts"]
    assert result["doubts"].dropna().to_dict() == {
        3: "city is unseen; income is far outside its range",
        4: "change is blank",
    }
    assert result.index[result["uncovered"]].tolist() == [3]
    assert np.isfinite(result["predicted_price"]).all()
    notes = predict_table(BOOK, load_table(saved(frame).encode())).notes
    assert "'Oslo' in row 5" in notes[0]


def test_decimal_commas_in_a_column_with_a_stray_word_become_points_too():
    text = german(HOMES).replace("134,7", "oops")
    areas = [row[1] for row in csv.reader(io.StringIO(csv_of(text)))]
    assert areas[1:] == ["oops", *(f"{area:g}" for area in HOMES["área"][1:])]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (saved(HOMES.drop(columns=["área", "city"])), "missing: city, área"),
        (saved(HOMES.assign(income="lots")), "income must hold numbers, but row 2 has 'lots'"),
        (saved(HOMES.iloc[:, 1:3], header=False), "no header, and its 2 columns"),
    ],
    ids=["missing", "words", "no header"],
)
def test_a_file_that_does_not_fit_the_book_is_refused(text, cause):
    with pytest.raises(FuzzywebError, match=cause):
        predicted(text)


def test_no_cell_of_the_predictions_is_a_formula():
    formulas = ["=1+1", "@SUM(A1)", "+cmd|x", "-2+3", " =x", "a;=HYPERLINK(1)", "b\t+f(1)"]
    frame = HOMES[:7].assign(**{"=name": formulas})
    book = RuleBook.parse("""
        IF income IS low THEN "=y" IS "=yes"
        INPUT income: range 0 to 1
          TERM low: centre 1, width 1
        OUTPUT "=y": one of "=yes", "@no"
    """)
    text = csv_of(saved(frame, quoting=csv.QUOTE_NONNUMERIC), book)
    for separator in ",;\t":
        for row in csv.reader(io.StringIO(text), delimiter=separator):
            assert not any(cell.strip().startswith(("=", "@", "+", "-2+")) for cell in row)
    result = pd.read_csv(io.StringIO(text))
    assert result["'=name"].str.replace("'", "").tolist() == formulas
    assert result["change"].equals(frame["change"]), "negative numbers stay numbers"


def test_a_formula_among_numbers_is_made_text_too():
    text = saved(
        homes(60).astype({"change": object}).assign(**{"change": ["-2+3", *range(-59, 0)]})
    )
    assert pd.read_csv(io.StringIO(csv_of(text)))["change"][:2].tolist() == ["'-2+3", "-59"]


@given(st.lists(st.tuples(st.text('ab1.,"-\n é'), st.floats(allow_nan=False)), min_size=1))
def test_written_cells_read_back_as_they_were(rows):
    texts, numbers = zip(*rows, strict=True)
    lines = csv_lines([pd.array(["skipped", *texts], dtype="str")[1:], np.array(numbers)])
    read = [*csv.reader(io.StringIO(lines))]
    assert [(text.replace("'", ""), float(number)) for text, number in read] == rows
    assert not any(text.lstrip().startswith(("-a", "--1")) for text, _ in read)


def test_blocks_join_up_and_each_is_worked_out_only_when_it_is_asked_for(monkeypatch):
    book = RuleBook.parse("""
        IF x IS low THEN y IS 1 + 2 * x
        OTHERWISE y IS 50
        SYSTEM sugeno
        INPUT x: range 0 to 10
          TERM low: triangle 0, 2, 4
        OUTPUT y: range 0 to 99, keeps previous
    """)
    text = "x;z\n" + "".join(f"{x};-{x},5\n" for x in (9, 1, 9, 9, 9, 9, 3, "NA", 9))
    whole, sizes, results = csv_of(text, book), [], RuleBook.results
    assert pd.read_csv(io.StringIO(whole))["predicted_y"].tolist() == [50, *[3] * 5, *[7] * 3]
    monkeypatch.setattr(predictions, "_BLOCK_CELLS", 5)
    monkeypatch.setattr(RuleBook, "results", lambda *a: sizes.append(len(a[1])) or results(*a))
    blocks = predict_table(book, load_table(text.encode(), book=book)).csv_blocks()
    opening = next(blocks) + next(blocks)
    assert sizes == [2]
    assert opening + "".join(blocks) == whole


def test_a_saved_book_remembers_its_target_s_missing_code():
    frame = homes(40)
    frame.loc[:4, "price"] = -999
    table = load_table(saved(frame).encode())
    schema = prepare(table, Choices(missing_codes={"price": [-999]})).schema
    book = loads(dumps(replace(BOOK, schema=schema)))
    assert task_for_book(table, book).targets["price"].tolist() == frame["price"][5:].tolist()
    assert len(task_for_book(table, BOOK).targets) == 40


def doubling(cells, low, high):
    """A book that doubles x, with the schema of a training file in which x has these cells."""
    book = RuleBook.parse(f"""
        START y AT {2 * low}
        IF x IS high THEN y RISES BY {2 * (high - low)}
        INPUT x: range {low} to {high}, blank {(low + high) / 2}
          TERM low: at {low}
          TERM high: at {high}
        OUTPUT y: range {2 * low} to {2 * high}
    """)
    training = "x;y\n" + "".join(f"{cell};{7 + 3 * n}\n" for n, cell in enumerate(cells))
    return loads(dumps(replace(book, schema=prepare(load_table(training.encode())).schema)))


def doubled(content, book):
    return predict_table(book, load_table(as_bytes(content), book=book)).frame["predicted_y"]


PER_CENT = doubling(["10%", "90%"], 0, 100)
FRACTIONS = doubling(["0.1", "0.9"], 0, 1)
KILOGRAMS = doubling(["50 kg", "90 kg"], 0, 200)
GERMAN = doubling(["1.234,5", "817,8"], 0, 5000)
ENGLISH = doubling(["1,234.5", "817.8"], 0, 5000)
PER_CENT_CELLS = styled([["x"], [0.81], [0.205]], "0%")

CONVERSIONS = {
    "per cent cells": (PER_CENT, PER_CENT_CELLS, [81, 20.5]),
    "per cent without the sign": (PER_CENT, "x\n81\n0.5\n", [81, 0.5]),
    "per cent cells for fractions": (FRACTIONS, PER_CENT_CELLS, [0.81, 0.205]),
    "per cent for bare per cent": (doubling(["10", "90"], 0, 100), "x\n81%\n", [81]),
    "truths for 0 and 1": (doubling(["0", "1"], 0, 1), "x\nTRUE\nfalse\n", [1, 0]),
    "a unit in capitals, or none": (KILOGRAMS, "x\n70 KG\n80\n", [70, 80]),
    "training's thousands": (GERMAN, "x\n4.500\n2.250\n", [4500, 2250]),
    "training's decimals": (GERMAN, "x\tz\n4,500\t1\n", [4.5]),
    "training's English thousands": (ENGLISH, "x\tz\n4,500\t1\n", [4500]),
    "a mark that the file shows": (GERMAN, "x;z\n4.500;0.5\n", [4.5]),
    "a workbook's true numbers": (GERMAN, workbook(new=[["x"], [4.125]]), [4.125]),
}


@pytest.mark.parametrize("case", CONVERSIONS)
def test_new_cells_are_read_as_the_training_cells_were(case):
    book, content, meant = CONVERSIONS[case]
    assert (doubled(content, book) / 2).tolist() == pytest.approx(meant)


@pytest.mark.parametrize(
    ("book", "text", "cause"),
    [
        (KILOGRAMS, "x\n150 lb\n", "x is in 'lb', but the rules learned it in 'kg'"),
        (KILOGRAMS, "x\n" + "70 kg\n" * 3000 + "150 lb\n", "'lb', but .* 'kg'"),
        (doubling(["5 mW", "9 mW"], 0, 9), "x\n5 MW\n", "'MW', but .* 'mW'"),
        (PER_CENT, "x\n0.81\n", "In x, 0.81 could be 0.81% or 81%"),
        (FRACTIONS, "x\n0.5%\n", "In x, 0.5% could be 0.5 or 0.005"),
        (GERMAN, "x,z\n4.500,1\n", "'4.500' is ambiguous: it could be 4.5 or 4500"),
    ],
    ids=["pounds", "one row in pounds", "milli", "fractions", "small per cent", "marks"],
)
def test_cells_with_two_readings_are_refused_with_both(book, text, cause):
    with pytest.raises(FuzzywebError, match=cause):
        doubled(text, book)


@pytest.mark.parametrize("save", [saved, german, lambda frame: workbook(new=rows_of(frame))])
def test_every_row_comes_out_in_order_however_blank(save):
    names = ["one", None, "three", None, "the last row here"]
    frame = pd.DataFrame({"name": names, "x": [100.5, None, None, None, None], "z": None})
    table = load_table(as_bytes(save(frame)), book=KILOGRAMS)
    result = predict_table(KILOGRAMS, table).frame
    assert result["name"].fillna("").tolist() == [name or "" for name in names]
    assert result["doubts"].tolist() == ["", *["x is blank"] * 4]


def test_an_empty_line_between_rows_is_a_row_unless_the_file_is_double_spaced():
    assert doubled("x\n10\n\n30\n\n", KILOGRAMS).tolist() == pytest.approx([20, 200, 60])
    for end in ("\n", "\r\n"):
        text = end.join(["x,z", "", "10,1", "", "30,1", "40,1", "", " ", "5,1", "", ""])
        assert doubled(text, KILOGRAMS).tolist() == pytest.approx([20, 200, 60, 80, 200, 200, 10])
    assert len(doubled("x,z\n\n" + "10,1\n\n" * 5, KILOGRAMS)) == 5
    assert len(doubled("x,z\n10,1\n30,1\n" + ",\n" * 5000, KILOGRAMS)) == 2


def test_the_sheet_with_the_book_s_columns_is_predicted():
    content = workbook(other=rows_of(homes(30)), new=[["X"], [10]])
    assert doubled(content, KILOGRAMS).tolist() == pytest.approx([20])


def test_the_threshold_decides_the_predicted_class():
    text = """
        START ODDS OF good AT 1 AND ODDS OF bad AT 0.1
        IF city IS Oslo THEN ODDS OF bad TIMES 4
        INPUT city: one of Oslo, Rome
        OUTPUT risk: one of good, bad
    """
    for line, classes in (("", ["good", "good"]), ("THRESHOLD bad: 20%", ["bad", "good"])):
        result = predict_table(RuleBook.parse(text + line), load_table(b"city,n\nOslo,1\nRome,2\n"))
        assert result.frame["predicted_risk"].tolist() == classes


def test_only_a_file_for_excel_opens_with_a_byte_order_mark():
    result = predict_table(BOOK, load_table(saved(HOMES).encode()))
    piped, for_excel = ("".join(result.csv_blocks(bom)).encode() for bom in (False, True))
    assert piped.startswith("city,área".encode())
    assert for_excel == codecs.BOM_UTF8 + piped


@pytest.mark.parametrize(
    ("choices", "cause"),
    [
        (Choices(["income"]), "predict price, not income"),
        (Choices(excluded=["city"]), "have the input city"),
        (Choices(kinds={"income": "category"}), "another kind for income"),
        (Choices(kinds={"id": "number"}), "no input id"),
        (Choices(orders={"city": ["Zürich", "New York", "São Paulo"]}), "another order for city"),
    ],
)
def test_choices_that_contradict_a_book_are_refused(choices, cause):
    with pytest.raises(FuzzywebError, match=cause):
        task_for_book(load_table(saved(HOMES.assign(id=range(12))).encode()), BOOK, choices)


def test_choices_that_suit_a_book_apply():
    table = load_table(saved(HOMES.assign(share=2)).encode())
    task = task_for_book(table, BOOK, Choices(weight="share", missing_codes={"área": ["134.7"]}))
    assert task.weights.tolist() == [2] * 12
    assert task.inputs["área"].isna().tolist() == [True] + [False] * 11


def test_predicting_a_file_of_predictions_gives_the_names_to_the_new_ones():
    again = pd.read_csv(io.StringIO(csv_of(saved(HOMES.assign(predicted_price=1, doubts="old")))))
    assert again["predicted_price"].tolist() == pytest.approx(BOOK.predict(HOMES))
    assert (set(again["predicted_price_2"]), set(again["doubts_2"])) == ({1}, {"old"})
