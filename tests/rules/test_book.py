from dataclasses import replace
from math import exp

import numpy as np
import pandas as pd
import pytest

from fuzzyweb import FuzzywebError, RuleBook

FAN = RuleBook.parse("""
    IF heat IS hot AND room IS NOT cellar THEN fan IS 90
    IF heat IS mild THEN fan IS 30 (weight 0.5)
    IF room IS attic THEN fan IS 90 (weight 0.2)
    OTHERWISE fan IS 10 (weight 0.001)
    INPUT heat: range -40 to 40, blank 20, missing -200
      TERM mild: centre 20, width 5
      TERM hot: centre 30, width 8, flat above
    INPUT room: one of attic, cellar, BLANK
    OUTPUT fan: range 0 to 100
""")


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
    row = pd.Series({"heat": 35, "room": "hall"})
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
