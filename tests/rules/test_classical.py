"""Mamdani and Sugeno books: their text and file, their edits, and how they explain themselves."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings

from fuzzyweb import FuzzyRegressor, FuzzywebError, RuleBook
from fuzzyweb.evaluation.report import report_html
from fuzzyweb.rules import editing, editing_terms
from fuzzyweb.rules.consequents import Said
from fuzzyweb.rules.file_format.storage import dumps
from fuzzyweb.rules.holes import spread_rows
from fuzzyweb.rules.text.parsing import with_rewritten, with_written
from tests.rules.samples import CARS
from tests.rules.strategies import classical_books

AIR = """
INPUT temperature: range 0 to 40
  TERM low: falling 10, 30
  TERM high: rising 10, 30
INPUT humidity: range 0 to 100
  TERM low: z-curve 20, 80
  TERM high: s-curve 20, 80
"""
MAMDANI = RuleBook.parse(f"""
IF temperature IS HIGH AND humidity IS LOW THEN fan speed IS FAST
if temperature is low or humidity is high then fan speed is slow
{AIR}
OUTPUT fan speed: range 0 to 100
  TERM slow: triangle 0, 20, 40
  TERM fast: triangle 60, 80, 100
""")
SUGENO = RuleBook.parse(f"""
IF temperature IS high THEN fan IS 10 + 2 * temperature - 0.1 * humidity AND noise IS loud
IF temperature IS low AND humidity IS NOT high THEN fan IS 5 (weight 0.5)
OTHERWISE noise IS BLANK
{AIR}
OUTPUT fan: range 0 to 100
OUTPUT noise: range 0 to 9
  TERM loud: 7
""")


def test_the_articles_first_sentence_is_a_rule():
    assert MAMDANI.form == "mamdani"
    assert MAMDANI.predict([[40, 0], [0, 0], [20, 50]]) == pytest.approx([80, 20, 50])
    assert (
        str(MAMDANI.rules[1])
        == 'IF temperature IS low OR humidity IS high THEN "fan speed" IS slow'
    )


def test_a_rule_may_say_nothing_of_an_output():
    (both, cold) = SUGENO.predict([[20, 50], [5, 0]])
    assert both == pytest.approx([(0.5 * 45 + 0.125 * 5) / 0.625, 7])
    assert cold[0] == 5
    assert np.isnan(cold[1])
    assert SUGENO.doubts([[20, 50], [5, 0]]).tolist() == ["", "no rule covers it"]


def test_an_output_can_keep_its_previous_value():
    book = with_written(SUGENO, "OUTPUT fan: range 0 to 100, keeps previous")
    rows = [[5, 100], [40, 0], [5, 100], [5, 0]]
    assert book.predict(rows)[:, 0].tolist() == [50, 90, 90, 5]
    assert book.uncovered(rows)[[0, 2]].all()


@settings(max_examples=100)
@given(classical_books())
def test_any_classical_book_prints_parses_saves_and_opens_whole(book):
    assert RuleBook.parse(str(book)) == book
    assert RuleBook.loads(dumps(book).encode()) == book
    for rule in book.rules:
        rewritten = with_rewritten(book, rule.number, str(rule)).rule(rule.number)
        assert replace(rewritten, pin="none") == rule
    rows = spread_rows(book, 20)
    assert np.isfinite(book.evaluate(rows)[~book.holes(rows)]).all()
    assert all(sentence.endswith(".") for sentence in book.check())


@pytest.mark.parametrize(
    ("book", "text", "cause"),
    [
        (MAMDANI, "IF humidity IS low OR humidity IS high AND x", "AND or OR, not both"),
        (MAMDANI, "IF humidity IS low THEN fan speed IS 3", "unknown term"),
        (MAMDANI, "INPUT humidity\nTERM wet: at 3", "Line 2.*expected a shape"),
        (MAMDANI, "INPUT humidity\nTERM wet: triangle 3, 2, 5", "Line 2.*3 before 2"),
        (MAMDANI, "INPUT humidity\nTERM wet: triangle 3, 4", "needs 3 numbers"),
        (MAMDANI, "SYSTEM mamdani: and max", "conjunction is min or prod"),
        (MAMDANI, "SYSTEM sugeno", "keeps its form"),
        (MAMDANI, "OUTPUT fan speed: range 0 to 9, weighted sum", "cannot take the weighted sum"),
        (MAMDANI, "START fan speed AT 3", "no START"),
        (SUGENO, "IF humidity IS low THEN noise IS NOT loud", "NOT needs a fuzzy set"),
        (SUGENO, "IF humidity IS low THEN fan IS 2*humidity", r"spaces around \*"),
        (SUGENO, "IF humidity IS low THEN fan IS 2 * hummidity", "Did you mean humidity"),
        (CARS, "IF weight IS low OR origin IS usa THEN mpg RISES BY 1", "a rule for each"),
        (CARS, "INPUT weight\nTERM low: triangle 1, 2, 3", "expected at"),
    ],
)
def test_mistakes_are_named(book, text, cause):
    with pytest.raises(FuzzywebError, match=cause):
        with_written(book, text)


def test_a_system_is_no_start_for_the_learner():
    with pytest.raises(FuzzywebError, match="tune it"):
        FuzzyRegressor(rules=str(MAMDANI)).fit([[0, 1], [1, 0], [2, 2]], [0, 1, 2])


def test_edits_change_the_prediction():
    row = [[40, 0]]
    assert editing.with_said(MAMDANI, 1, "fan speed", Said("fan speed", "slow")).predict(row) == 20
    assert editing.with_connective(MAMDANI, 2, "and").predict([[0, 0]]) == 50
    moved = editing_terms.with_term_moved(MAMDANI, "fan speed", "fast", 70)
    assert moved.predict(row) == pytest.approx(70)
    renamed = editing_terms.with_term_renamed(moved, "fan speed", "fast", "flat out")
    assert renamed.rules[0].consequent_text == '"fan speed" IS "flat out"'
    assert renamed.predict(row) == moved.predict(row)
    dragged = editing_terms.with_term_numbers(MAMDANI, "fan speed", "fast", [91.23, 80, 100], True)
    assert dragged.output("fan speed").term("fast").numbers == (80, 80, 100)
    changed = with_written(MAMDANI, "OUTPUT fan speed: range 0 to 100, first of maximum")
    assert changed.predict([[20, 50]]) == 10


def test_a_sugeno_prediction_is_the_sum_of_its_parts():
    rows = pd.DataFrame(spread_rows(SUGENO, 50), columns=SUGENO.columns)
    expected = SUGENO.predict(rows)[:, 0]
    assert SUGENO.uncovered(rows).any()
    assert SUGENO.contributions(rows, "fan").sum(axis=1).to_numpy() == pytest.approx(expected)
    for place in range(10):
        row, fall = rows.iloc[place], SUGENO.waterfall(rows.iloc[place], "fan")
        assert SUGENO.explain(row)["contribution_fan"].sum() == pytest.approx(expected[place])
        assert [fall.start, *(step.after for step in fall.steps)][-1] == pytest.approx(fall.result)


def test_a_blank_prediction_has_no_waterfall_to_draw():
    assert SUGENO.waterfall([5, 0], "fan").result == 5
    with pytest.raises(FuzzywebError, match="No rule fires for noise, so it is blank"):
        SUGENO.waterfall([5, 0], "noise")


def test_a_mamdani_prediction_claims_no_parts():
    assert MAMDANI.explain([20, 50])["strength"].tolist()[:2] == [0.5, 0.5]
    assert "contribution" not in MAMDANI.explain([20, 50])
    with pytest.raises(FuzzywebError, match="no parts that add up"):
        MAMDANI.contributions([[20, 50]])


def test_evidence_contradicts_a_rule_that_says_the_opposite_of_its_rows():
    rows = spread_rows(MAMDANI, 400)
    noise = np.random.default_rng(0).normal(0, 3, len(rows))
    for values, verdict in (
        (MAMDANI.predict(rows), "confirmed"),
        (100 - MAMDANI.predict(rows), "contradicted"),
    ):
        found = MAMDANI.evidence(rows, values + noise)
        assert found["verdict"].tolist() == [verdict] * 2
    either = (rows[:, 0] <= 20) | (rows[:, 1] >= 50)
    assert found["rows"][2] == either.sum()


@pytest.mark.parametrize("book", [MAMDANI, SUGENO], ids=["mamdani", "sugeno"])
def test_the_report_and_the_notebook_show_the_whole_book(book):
    for page in (report_html(book), book._repr_html_()):
        assert "at or over 20, fully from 30" in page
        assert (" OR " in page or ">OR<" in page) == (book is MAMDANI)
        assert ("Terms of fan speed" in page) == (book is MAMDANI)
    assert ("No rule fires for noise" in report_html(book)) == (book is SUGENO)
