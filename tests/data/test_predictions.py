"""A saved book gives the same predictions however the same rows are saved."""

import csv
import io
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from fuzzyweb import FuzzywebError, RuleBook
from fuzzyweb.data.predictions import predict_table
from fuzzyweb.data.reading import load_table
from fuzzyweb.data.task import Choices, prepare, task_for_book
from fuzzyweb.evaluation.about import with_about
from fuzzyweb.evaluation.split import split_task
from fuzzyweb.rules.storage import dumps, loads
from fuzzyweb.settings import Settings
from tests.data.shapes import SHAPES, as_bytes, german, homes, saved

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
    assert list(result)[-2:] == ["predicted_price", "uncovered"]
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


def test_a_saved_book_remembers_its_target_s_missing_code():
    frame = homes(40)
    frame.loc[:4, "price"] = -999
    table = load_table(saved(frame).encode())
    split = split_task(prepare(table, Choices(missing_codes={"price": [-999]})), BOOK)
    book = loads(dumps(with_about(BOOK, split, Settings(), [])))
    assert task_for_book(table, book).targets["price"].tolist() == frame["price"][5:].tolist()
    assert len(task_for_book(table, replace(book, about={"file": 3})).targets) == 40
