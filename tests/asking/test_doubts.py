import json
from contextlib import suppress
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from fuzzyweb import FuzzyRegressor, FuzzywebError, RuleBook
from fuzzyweb.rules.asking.profile import read_familiarity
from fuzzyweb.rules.asking.shifts import shift_sentences
from fuzzyweb.rules.editing import without_rule
from fuzzyweb.rules.file_format.storage import dumps
from tests.asking.tables import loans, mixes

USUAL = {"cement": 300, "slag": 150, "sand": 1050, "age": 28}
UNLIKE = "like no training row"


def doubt(book, **values):
    return book.doubts(USUAL | values)[0]


def test_real_rows_pass_and_rows_drawn_inside_the_ranges_do_not(mix_book, loan_book):
    unseen = mixes(3000, seed=1)
    assert (mix_book.doubts(unseen) != "").mean() < 0.02
    assert (loan_book.doubts(loans(3000, seed=1)) != "").mean() < 0.02
    random = np.random.default_rng(0)
    drawn = {name: random.uniform(own.min(), own.max(), 1000) for name, own in unseen.items()}
    assert mix_book.doubts(drawn).str.contains(UNLIKE).mean() > 0.6


def test_the_cause_names_the_inputs_that_do_not_go_together(mix_book):
    assert doubt(mix_book) == ""
    assert doubt(mix_book, cement=480, sand=1350).endswith(f"{UNLIKE}, above all cement and sand")


def test_a_blank_or_absent_input_is_no_surprise_but_the_others_still_are():
    rows = mixes(600).assign(water=lambda rows: rows.cement / 2 + rows.age / 10)
    book = FuzzyRegressor(3).fit(rows.drop(columns="strength"), rows.strength).rulebook_
    row = USUAL | {"water": 153, "sand": np.nan}
    assert UNLIKE not in book.doubts(row)[0]
    assert "cement and water" in book.doubts(row | {"water": 250})[0]


def test_categories_that_never_meet_are_doubted_together():
    rows = loans(600).assign(home=lambda rows: np.where(rows.owner, "own", "rent"))
    book = FuzzyRegressor(2).fit(rows[["owner", "home", "age"]], rows.months + rows.age).rulebook_
    asked = pd.DataFrame({"owner": [True, True], "home": ["own", "rent"], "age": 40})
    assert book.doubts(asked).str.contains(UNLIKE).tolist() == [False, True]


def test_the_corners_of_an_evenly_filled_square_are_familiar():
    X = np.random.default_rng(0).random((800, 2))
    book = FuzzyRegressor(2).fit(X, X.sum(axis=1)).rulebook_
    assert not book.doubts([[0.02, 0.02], [0.98, 0.02], [0.98, 0.98]]).any()


@pytest.mark.parametrize(("name", "value"), [("cement", 10), ("cement", 560), ("age", -1)])
def test_a_value_well_outside_is_doubted(mix_book, name, value):
    assert doubt(mix_book, **{name: value}).startswith(f"{name} is well outside its range")


def test_a_value_just_outside_is_not(mix_book):
    assert doubt(mix_book, age=95) == doubt(mix_book, age=0) == ""


def test_a_prediction_that_was_held_far_is_doubted():
    book = RuleBook.parse("""
        START y AT 0
        IF a IS high THEN y RISES BY 10
        IF b IS high THEN y RISES BY 10
        INPUT a: range 0 to 1
          TERM low: at 0
          TERM high: at 1
        INPUT b: range 0 to 1
          TERM low: at 0
          TERM high: at 1
        OUTPUT y: range 0 to 10
    """)
    held = book.doubts({"a": [0.5, 0.55, 1], "b": [0.5, 0.5, 1]}).str.contains("range of y")
    assert held.tolist() == [False, False, True]


def test_doubts_outlast_a_save_and_an_edit(mix_book):
    edited = RuleBook.loads(dumps(without_rule(mix_book, mix_book.rules[-1].number)))
    assert UNLIKE in doubt(edited, cement=480, sand=1350)


def test_the_file_holds_no_row_and_no_part_small_enough_to_show_one():
    rows = mixes(300)
    rows.loc[:2, ["cement", "slag"]] = [499.9, 0.1]
    book = FuzzyRegressor(3).fit(rows.iloc[:, :-1], rows.strength).rulebook_
    assert min(each.share for each in read_familiarity(book).components) * 300 >= 19.5
    more = mixes(3000)
    larger = FuzzyRegressor(3).fit(more.iloc[:, :-1], more.strength).rulebook_
    assert len(json.dumps(larger.about["profile"])) < 1.2 * len(json.dumps(book.about["profile"]))
    assert not read_familiarity(FuzzyRegressor().fit(rows.iloc[:15, :2], rows.age[:15]).rulebook_)


def paths(value, path=()):
    yield path
    if isinstance(value, dict | list):
        keys = value if isinstance(value, dict) else range(min(len(value), 1))
        for key in keys:
            yield from paths(value[key], (*path, key))


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("junk", [None, "other", -1, 0, 1e99, []])
def test_a_damaged_record_is_set_aside_and_never_crashes(mix_book, junk):
    document, rows = json.loads(dumps(mix_book)), mixes(30)
    document["about"] = {name: document["about"][name] for name in ("profile", "refits")}
    for *way, last in [*paths(document["about"])][1:]:
        holder = copy = json.loads(json.dumps(document["about"]))
        for key in way:
            holder = holder[key]
        holder[last] = junk
        book = replace(mix_book, about=copy)
        assert len(book.doubts(rows)) == len(rows)
        assert shift_sentences(book, book.encode(rows))
        with suppress(FuzzywebError):
            assert len(book.interval(rows)) == len(rows)
