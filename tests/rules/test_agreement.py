"""The share of a rule's change that its book keeps, on books that can be worked by hand."""

from itertools import product

import numpy as np
import pandas as pd
import pytest

from fuzzyweb import RuleBook
from fuzzyweb.rules.explaining.agreement import kept_shares
from tests.rules.samples import FAN, rows_for

WORDS = """
INPUT a: range 0 to 2
  TERM low: at 0
  TERM medium: at 1
  TERM high: at 2
INPUT b: range 0 to 1
  TERM low: at 0
  TERM high: at 1
INPUT kind: one of p, q, r
"""
NUMBER = "START y AT 0\nOUTPUT y: range -99 to 99"
ROWS = pd.DataFrame(product([0, 1, 2], [0, 1], "pqrr"), columns=["a", "b", "kind"])


def kept(*rules, ending=NUMBER, rows=ROWS):
    book = RuleBook.parse("\n".join([*(f"IF {rule}" for rule in rules), WORDS, ending]))
    return kept_shares(book, book.encode(rows)).tolist()


def test_a_rule_that_only_corrects_another_argues_and_can_be_said_so_that_it_agrees():
    lone = ("a IS high THEN y RISES BY 10", "b IS high THEN y RISES BY 10")
    assert kept(*lone, "a IS high AND b IS high THEN y FALLS BY 4") == pytest.approx(
        [0.8, 1 - 0.4 / 3, -1.5]
    )
    lone = ("a IS high THEN y RISES BY 6", "b IS high THEN y RISES BY 6")
    assert kept(*lone, "a IS NOT high AND b IS low THEN y FALLS BY 4") == [1, 1, 1]


def test_xor_agrees():
    xor = (
        "a IS low AND b IS high THEN y RISES BY 1",
        "a IS NOT low AND b IS low THEN y RISES BY 1",
    )
    assert kept(*xor) == pytest.approx([1, 1])


def test_a_category_moves_to_the_others_as_often_as_they_occur():
    shares = kept("kind IS p THEN y RISES BY 3", "kind IS r THEN y RISES BY 6")
    assert shares == pytest.approx([(3 - 6 * 2 / 3) / 3, (6 - 3 / 2) / 6])


def test_a_middle_term_is_left_on_both_sides():
    middle = "a IS medium THEN y RISES BY 4"
    assert kept(middle, "a IS high THEN y RISES BY 6")[0] == pytest.approx((1 - 0.5) / 2)
    assert kept(middle, "a IS low THEN y RISES BY 2")[0] == pytest.approx((0.5 + 1) / 2)


def test_a_term_that_ends_just_past_the_last_row_is_left_on_that_side_too():
    rules = ("a IS medium THEN y RISES BY 4", "a IS high THEN y RISES BY 12")
    assert kept(*rules, rows=ROWS.replace({"a": {2: 1.999}}))[0] == pytest.approx(-0.5, abs=0.01)


def test_a_blank_moves_to_the_values_that_occur():
    rows = pd.concat([ROWS, ROWS.assign(b=np.nan)])
    rules = ("b IS BLANK THEN y RISES BY 1", "b IS low THEN y RISES BY 8")
    book = RuleBook.parse("\n".join([*(f"IF {rule}" for rule in rules), WORDS, NUMBER]))
    blank_is_low = book.truth(book.rules[1].conditions[0], book.encode(rows[-1:]))[0]
    assert kept(*rules, rows=rows)[0] == pytest.approx(1 + 8 * (blank_is_low - 0.5))


def test_of_two_classes_the_odds_of_one_count_against_the_other():
    ending = "START ODDS OF u AT 1 AND ODDS OF v AT 1\nOUTPUT y: one of u, v"
    rules = ("b IS high THEN ODDS OF u TIMES 2", "b IS NOT low THEN ODDS OF v TIMES 8")
    assert kept(*rules, ending=ending) == pytest.approx([-2, 2 / 3])


def test_of_more_classes_a_rule_argues_if_another_class_gains_more():
    ending = "START ODDS OF u AT 1 AND ODDS OF v AT 1 AND ODDS OF w AT 1\nOUTPUT y: one of u, v, w"
    rules = ("b IS high THEN ODDS OF u TIMES 2", "b IS high THEN ODDS OF v TIMES 7")
    assert kept(*rules, ending=ending) == pytest.approx([-1, 1 - np.log(1.5) / np.log(7)])


def test_cases_are_not_judged():
    assert (kept_shares(FAN, FAN.encode(rows_for(FAN))) == 1).all()
