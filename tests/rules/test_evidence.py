from dataclasses import replace

import numpy as np
import pandas as pd
import polars as pl
import pytest

from fuzzyweb import FuzzywebError
from fuzzyweb.rules.editing import with_consequent, with_output
from fuzzyweb.rules.explaining.evidence import true_rules
from fuzzyweb.rules.text.parsing import with_written
from tests.rules.samples import (
    BOOKS,
    CARS,
    FAN,
    FLOWERS,
    LOANS,
    PRICES,
    TWO_TARGETS,
    WEATHER,
    outcomes_for,
    rows_for,
    values_for,
)

FOUR_CARS = pd.DataFrame({"weight": [1700, 1850, 5140, 5200], "year": 1981, "origin": "usa"})


def test_evidence_is_what_a_calculator_gives():
    table = CARS.evidence(FOUR_CARS, [29, 31, 20, 22])
    first = table.loc[1]
    assert (first.rows, first.share, first.average) == (2, 0.5, 30)
    assert (first.stated, first.shown, first.agrees) == (12, 10, True)
    assert first.evidence == "Fits 2 rows (50%): average 30, showing +10 where the rule states +12."
    assert table.loc[2].evidence == "Fits none of the rows."
    assert np.isnan(table.loc[2].shown)


@pytest.mark.parametrize("book", [CARS, PRICES, LOANS, FLOWERS, TWO_TARGETS])
def test_rows_show_the_true_effect_whatever_the_rule_states(book):
    rows = rows_for(book, 20_000)
    rows = rows[rows.weight.between(1900, 2900)] if "weight" in rows else rows  # none is held
    outcomes = outcomes_for(book, rows)
    truth = book.evidence(rows, outcomes).loc[1]
    assert truth.shown == pytest.approx(truth.stated, rel=0.1)
    wrong = 1 / truth.stated if book.link != "identity" else -truth.stated
    edited = with_output(book, 1, book.output_names.index(truth.output), wrong)
    found = edited.evidence(rows, outcomes).loc[1]
    assert (truth.agrees, found.agrees) == (True, False)
    assert found.shown == pytest.approx(truth.shown, rel=1e-2)


def test_a_case_is_shown_beside_its_rows():
    rows = pd.DataFrame({"heat": [-10, -5, 0, 0, 25]})
    table = WEATHER.evidence(rows, ["snow", "snow", "snow", "rain", "rain"])
    assert table.evidence.tolist() == [
        "Fits 4 rows (80%): 75% snow, where the rule states 70%.",
        "Fits 1 row (20%): 0% sun, where the rule states 90%.",
    ]
    assert table.agrees.tolist() == [True, False]


@pytest.mark.parametrize("book", BOOKS.values(), ids=BOOKS)
def test_a_weight_counts_as_so_many_copies_of_a_row(book):
    rows = rows_for(book, 3000)
    outcomes = outcomes_for(book, rows)
    if not book.class_target:
        outcomes = outcomes * np.random.default_rng(2).uniform(0.5, 1.5, outcomes.shape)
    copies = np.arange(len(rows)) % 4
    repeated = np.repeat(np.arange(len(rows)), copies)
    weighed = book.evidence(rows, outcomes, sample_weight=copies)
    copied = book.evidence(rows.iloc[repeated], outcomes[repeated])
    np.testing.assert_allclose(weighed[["share", "average"]], copied[["share", "average"]])
    assert "by weight" in weighed.evidence[1]
    assert "by weight" not in copied.evidence[1]
    np.testing.assert_allclose(weighed.shown, copied.shown, rtol=2e-3)
    np.testing.assert_allclose(weighed.importance, copied.importance, atol=0.02)


def test_each_of_several_targets_has_its_evidence():
    rows = rows_for(TWO_TARGETS)
    y = pd.DataFrame(TWO_TARGETS.predict(rows), columns=["mpg", "price"])
    table = TWO_TARGETS.evidence(rows, y[["price", "mpg"]])
    assert table.output.tolist() == ["price", "mpg"]
    assert table.shown_mpg.tolist() == pytest.approx([2, 5])
    assert table.loc[1].shown_price == pytest.approx(-2000)


def test_a_row_without_a_target_value_plays_no_part():
    for y in ([np.nan, 31, 20, 22], pl.Series("any name", [None, 31, 20, 22])):
        assert CARS.evidence(FOUR_CARS, y).loc[1, ["rows", "shown"]].tolist() == [1, 11]


@pytest.mark.parametrize(
    ("book", "y", "weights", "message"),
    [
        (CARS, [1, 2, 3], None, "4 rows, but 3 target values"),
        (CARS, [1, 2, 3, "many"], None, "row 4 has 'many'"),
        (CARS, [1, 2, 3, 4], [1, 1, 1, -1], "cannot be negative"),
        (CARS, [1, 2, 3, 4], [0, 0, 0, 0], "no rows"),
        (LOANS, [0, 1, 0, 1], None, "classes: good, bad"),
    ],
)
def test_bad_targets_and_weights_are_refused(book, y, weights, message):
    with pytest.raises(FuzzywebError, match=message):
        book.evidence(rows_for(book, 4), y, weights)


@pytest.mark.parametrize("book", [CARS, PRICES, LOANS, FLOWERS, TWO_TARGETS, WEATHER])
def test_the_rules_that_made_the_rows_are_true_of_them(book):
    rows = rows_for(book)
    assert all(true_rules(book, book.encode(rows), values_for(book, rows)))


def test_each_way_of_being_false_is_caught():
    rows = rows_for(CARS)

    def verdicts(book, rows=rows, maker=CARS):
        return true_rules(book, book.encode(rows), values_for(maker, rows))

    assert verdicts(with_consequent(CARS, 2, [8]))[1] is False
    assert verdicts(CARS, rows[rows.weight > 2600]) == [False, True, True]
    cancelling = with_written(
        CARS, "IF origin IS usa THEN mpg RISES BY 99\nIF origin IS NOT usa THEN mpg RISES BY 99"
    )
    cancelling = with_consequent(cancelling, 0, [20 - 99])
    assert verdicts(cancelling) == [True, True, True, False, False]
    assert verdicts(with_consequent(FAN, 1, [2]), rows_for(FAN), FAN)[0] is False


def test_a_book_without_rules_has_no_evidence():
    assert replace(CARS, rules=()).evidence(FOUR_CARS, [1, 2, 3, 4]).empty
