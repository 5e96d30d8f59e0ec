from dataclasses import replace
from math import exp

import numpy as np
import pandas as pd
import pytest

from fuzzyweb import FuzzywebError, RuleBook, UnseenCategoryWarning
from fuzzyweb.rules.editing import with_threshold
from fuzzyweb.rules.text.parsing import with_written
from tests.rules.samples import BOOKS, CARS, FAN, FLOWERS, LOANS, PRICES, TWO_TARGETS, rows_for

LIGHT_AND_NEW = {"weight": 1850, "year": 1979, "origin": "japan"}


def test_a_prediction_is_what_a_calculator_gives():
    votes = np.array([exp(-((6 / 8) ** 2)), 0.5 * exp(-((4 / 5) ** 2)), 0.2, 0.001])
    expected = votes @ [90, 30, 90, 10] / votes.sum()
    assert FAN.predict({"heat": 24, "room": "attic"}) == pytest.approx([expected])


def test_rules_with_the_same_consequent_both_count_in_either_order():
    row = {"heat": 24, "room": "attic"}
    assert replace(FAN, rules=FAN.rules[::-1]).predict(row) == pytest.approx(FAN.predict(row))
    for rules in (FAN.rules[1:], FAN.rules[:-1]):
        assert replace(FAN, rules=rules).predict(row) < FAN.predict(row) - 1


def test_an_explanation_adds_up_to_the_prediction():
    row = pd.Series({"heat": 35, "room": ""})
    lines = FAN.explain(row)
    assert lines.rule.tolist() == [str(rule) for rule in FAN.all_rules]
    assert lines.strength.tolist() == pytest.approx([1, exp(-9), 0, 1])
    assert lines.share.sum() == pytest.approx(1)
    assert lines.contribution.sum() == pytest.approx(FAN.predict(row)[0])


@pytest.mark.parametrize(
    "row",
    [
        {"heat": np.nan, "room": "attic"},
        {"heat": -200, "room": "attic"},
        {"heat": "20", "room": " Attic "},
        {"ROOM": "attic", "Heat": 20, "other": 1},
        [20, "attic"],
    ],
)
def test_spellings_of_one_row_agree(row):
    assert FAN.predict(row) == FAN.predict({"heat": 20, "room": "attic"})


def test_a_row_that_no_rule_covers_gets_otherwise_and_the_flag():
    rows = pd.DataFrame({"heat": [-30, 22], "room": "cellar"})
    assert FAN.predict(rows)[0] == pytest.approx(10)
    assert FAN.uncovered(rows).tolist() == [True, False]


def test_no_rows_give_no_predictions():
    assert FAN.predict(pd.DataFrame({"heat": [], "room": []})).shape == (0,)


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ({"room": "attic"}, "missing: heat"),
        ({"heat": "warm", "room": "attic"}, "row 1 has 'warm'"),
        (np.zeros((2, 3)), "need 2 values"),
        (pd.DataFrame([[1, 2, "attic"]], columns=["heat", "heat", "room"]), "appears twice"),
    ],
)
def test_bad_rows_are_refused_with_the_cause(rows, message):
    with pytest.raises(FuzzywebError, match=message):
        FAN.predict(rows)


def test_effects_are_what_a_calculator_gives():
    row = {"weight": 2535, "year": 1974, "origin": "japan"}  # half low, and three quarters low
    assert CARS.predict(row) == pytest.approx([20 + 0.5 * 12 - 0.75 * 8 + 6])
    assert PRICES.predict(row | {"origin": "usa"}) == pytest.approx([5000 * 1.5**0.5 * 0.8**0.25])
    bad, good = 0.25 * 6**0.5, 3
    probabilities = LOANS.predict_proba({"months": 27, "savings": "plenty"})
    assert probabilities[0] == pytest.approx(np.array([good, bad]) / (good + bad))


def test_a_blank_number_can_have_a_rule_of_its_own():
    book = with_written(CARS, "IF weight IS BLANK THEN mpg FALLS BY 3")
    rows = pd.DataFrame({"weight": [np.nan, 2800], "year": 1980, "origin": "usa"})
    assert (book.predict(rows) - CARS.predict(rows)).tolist() == pytest.approx([-3, 0])


def test_the_threshold_decides_the_class():
    row = {"months": 6, "savings": "none"}  # one chance in five
    assert LOANS.predict(row) == with_threshold(LOANS, 0.21).predict(row) == ["good"]
    assert with_threshold(LOANS, 0.19).predict(row) == ["bad"]
    assert with_threshold(LOANS, 0.81, subject=0).predict(row) == ["bad"]


def test_an_unseen_category_is_warned_of_and_doubted():
    row = LIGHT_AND_NEW | {"origin": "korea"}
    with pytest.warns(UnseenCategoryWarning, match="korea") as caught:
        assert CARS.predict(row) == CARS.predict(row | {"origin": "usa"})
    assert caught[0].filename == __file__
    assert CARS.doubts(row).tolist() == ["origin is unseen"]


def test_an_explanation_shows_the_hold_to_the_range():
    lines = CARS.explain(LIGHT_AND_NEW)
    assert list(lines.columns) == list(FAN.explain([20, "attic"]).columns)
    assert lines.contribution.tolist() == pytest.approx([12, -1, 6, 20, -1])
    assert lines.rule.iloc[-1] == "Held to the range of mpg"
    assert CARS.predict(LIGHT_AND_NEW) == [36]
    assert len(CARS.explain(LIGHT_AND_NEW | {"origin": "usa"})) == len(CARS.all_rules)


@pytest.mark.parametrize(
    ("book", "link"), [(CARS, np.asarray), (FAN, np.asarray), (PRICES, np.exp)]
)
def test_contributions_add_up_to_a_number(book, link):
    rows = rows_for(book, 9000).set_axis(range(5, 9005))  # more than one block
    parts = book.contributions(rows)
    assert parts.index.equals(rows.index)
    np.testing.assert_allclose(link(parts.sum(axis=1)), book.predict(rows))
    lines = book.explain(rows.iloc[-1]).contribution
    np.testing.assert_allclose(parts.iloc[-1, : len(lines)], lines, atol=1e-12)


def test_contributions_for_two_classes_add_up_to_the_log_odds():
    rows = rows_for(LOANS)
    good, bad = LOANS.predict_proba(rows).T
    assert list(LOANS.contributions(rows)) == ["rule_1", "rule_2", "start"]
    np.testing.assert_allclose(LOANS.contributions(rows).sum(axis=1), np.log(bad / good))
    np.testing.assert_allclose(LOANS.contributions(rows, "good").sum(axis=1), np.log(good / bad))


def test_contributions_have_a_group_for_each_of_several_outputs():
    rows = rows_for(TWO_TARGETS)
    sums = TWO_TARGETS.contributions(rows).T.groupby(level=0, sort=False).sum().T
    np.testing.assert_allclose(sums, TWO_TARGETS.predict(rows))
    rows = rows_for(FLOWERS)
    parts = FLOWERS.contributions(rows)
    assert list(parts["c"]) == ["rule_2", "start"]
    odds = np.exp(parts.T.groupby(level=0, sort=False).sum().T)
    np.testing.assert_allclose(odds.div(odds.sum(axis=1), axis=0), FLOWERS.predict_proba(rows))
    with pytest.raises(FuzzywebError, match="The classes are a, b, c"):
        FLOWERS.contributions(rows, "d")


@pytest.mark.parametrize("book", BOOKS.values(), ids=BOOKS)
def test_a_waterfall_runs_from_the_base_rule_to_the_prediction(book):
    for _, row in rows_for(book, 25).iterrows():
        fall = book.waterfall(row)
        output = book.output_names.index(fall.output)
        levels = [fall.start, *(step.after for step in fall.steps)]
        assert [step.before for step in fall.steps] == pytest.approx(levels[:-1])
        assert levels[-1] == pytest.approx(book.evaluate(book.encode(row))[0, output])
        bare = replace(book, rules=())
        assert fall.start == pytest.approx(bare.evaluate(bare.encode(row))[0, output])


def test_a_waterfall_names_its_steps():
    steps = CARS.waterfall(LIGHT_AND_NEW).steps
    assert [(s.number, s.change) for s in steps] == [(1, "+12"), (2, "−1"), (3, "+6"), (None, "−1")]
    steps = LOANS.waterfall({"months": 48, "savings": "some"}).steps
    assert [step.change for step in steps] == ["odds of bad ×6", "odds of good ×3"]


@pytest.mark.parametrize(
    ("book", "change", "message"),
    [
        (CARS, {"inputs": (*CARS.inputs, FAN.inputs[0]), "columns": ()}, "needs Triangle terms"),
        (CARS, {"rules": CARS.rules[:1] * 2}, "rule number 1 appears 2 times"),
        (CARS, {"off": CARS.rules[:1]}, "rule number 1 appears 2 times"),
        (CARS, {"rules": PRICES.rules}, "does not give the book's targets"),
        (CARS, {"monotone": {"colour": 1}}, "no input 'colour'"),
        (CARS, {"monotone": {"year": 2}}, "1 or -1"),
        (FLOWERS, {"monotone": {"petal": 1}}, "two classes"),
        (FLOWERS, {"threshold": with_threshold(LOANS, 0.2).threshold}, "two classes"),
    ],
)
def test_a_book_that_contradicts_itself_cannot_be_made(book, change, message):
    with pytest.raises(FuzzywebError, match=message):
        replace(book, **change)


def test_rules_cannot_multiply_a_target_that_reaches_zero():
    with pytest.raises(FuzzywebError, match="range of price above zero"):
        RuleBook.parse(str(PRICES).replace("range 100 to", "range 0 to"))
