"""Importance, each input's effect, and the summary that keeps them."""

from dataclasses import replace

import numpy as np
import pytest

from fuzzyweb import RuleBook
from fuzzyweb.rules.editing import with_consequent, with_pin
from fuzzyweb.rules.editing_terms import with_term_moved
from fuzzyweb.rules.explaining.dependence import input_effects
from fuzzyweb.rules.explaining.importance import Importance
from fuzzyweb.rules.explaining.summary import read_summary
from fuzzyweb.rules.file_format.storage import dumps, loads
from tests.rules.samples import BOOKS, CARS, LOANS, rows_for, summarised

LINE = "range 0 to 1\nTERM low: at 0\nTERM high: at 1"
SUM = RuleBook.parse(f"""
START y AT 0
IF a IS high THEN y RISES BY 1
IF b IS high THEN y RISES BY 3
INPUT a: {LINE}
INPUT unused: {LINE}
INPUT b: {LINE}
OUTPUT y: range -9 to 9
""")
XOR = RuleBook.parse(f"""
START y AT 0
IF a IS high AND b IS low THEN y RISES BY 1
IF a IS low AND b IS high THEN y RISES BY 1
INPUT a: {LINE}
INPUT b: {LINE}
OUTPUT y: range 0 to 1
""")


@pytest.mark.parametrize("side", [2, 5, 30, 150])
def test_inputs_that_act_only_together_have_flat_curves(side):
    rows = np.array(np.meshgrid(*[np.linspace(0, 1, side)] * 2)).reshape(2, -1).T
    for effect in input_effects(XOR, rows):
        assert effect.curves[0].values == pytest.approx([0.5] * len(effect.x or "ab"), abs=0.002)


def test_importance_follows_how_far_each_moves_the_prediction():
    rows = SUM.encode(rows_for(SUM))
    assert Importance(SUM, rows).of_rules == pytest.approx([0.25, 0.75], abs=0.02)
    assert Importance(SUM, rows).of_inputs == pytest.approx({"a": 0.25, "b": 0.75}, abs=0.02)
    rows[:1000, 2] = 1
    weights = np.arange(2000) < 1000
    assert Importance(SUM, rows, weights).of_inputs == {"a": 1, "b": 0}


def test_the_order_of_many_rows_does_not_matter():
    rows = SUM.encode(rows_for(SUM, 60_000))
    rows[:, 2] = np.arange(60_000) % 3 == 0
    shuffled = np.random.default_rng(0).permutation(rows)
    expected = pytest.approx(Importance(SUM, shuffled).of_inputs, abs=0.01)
    assert Importance(SUM, rows).of_inputs == expected


def test_a_curve_is_the_mean_prediction_over_the_rows():
    rows = rows_for(SUM)
    rows["b"] **= 3
    b, a = input_effects(SUM, SUM.encode(rows))
    assert (b.input, a.input, b.partner) == ("b", "a", None)
    assert a.curves[0].values == pytest.approx(np.add(a.x, 3 * rows.b.mean()), abs=0.05)
    assert sum(b.distribution) == pytest.approx(1)
    assert b.distribution[0] == pytest.approx((1 / len(b.distribution)) ** (1 / 3), abs=0.03)


def test_an_effect_that_depends_on_another_input_shows_how():
    effects = {e.input: e for e in input_effects(CARS, CARS.encode(rows_for(CARS)))}
    origin = effects["origin"]
    assert (origin.labels, origin.partner) == (["europe", "japan", "usa"], "weight")
    gaps = {curve.given: curve.values[0] - curve.values[2] for curve in origin.curves[1:]}
    assert gaps == pytest.approx({"weight IS low": 5.4, "weight IS high": 0}, abs=0.3)


def test_blanks_two_values_and_many_categories():
    zones = [f"z{n}" for n in range(150)]
    book = RuleBook.parse(f"""
        START y AT 0
        IF zone IS ONE OF {", ".join(zones[:50])} THEN y RISES BY 4
        IF a IS BLANK THEN y RISES BY 2
        IF flag IS 1 THEN y RISES BY 1
        INPUT zone: one of {", ".join(zones)}
        INPUT a: {LINE}
        INPUT flag: range 0 to 1\nTERM 0: at 0\nTERM 1: at 1
        OUTPUT y: range -9 to 9
    """)
    rows = rows_for(book)
    rows = rows.assign(a=rows.a.where(rows.a < 0.6), flag=rows.flag.round())
    zone, a, flag = input_effects(book, book.encode(rows))
    assert [label.partition(" and ")[2] for label in zone.labels] == ["97 more", "47 more"]
    assert np.diff(zone.curves[0].values) == pytest.approx([4])
    assert a.curves[0].blank - a.curves[0].values[0] == pytest.approx(2)
    assert rows.zone.value_counts()[zone.commonest] == rows.zone.value_counts().max()
    assert flag.labels == ["0", "1"]


def test_of_two_classes_the_one_that_the_rules_speak_of_is_drawn():
    for rule, name in zip(LOANS.rules, ("bad", "good"), strict=True):
        book = replace(LOANS, rules=(rule,))
        (effect,) = input_effects(book, book.encode(rows_for(book)))
        assert [curve.output for curve in effect.curves] == [name]


def test_an_input_over_many_decades_gets_a_bar_for_each_term():
    book = RuleBook.parse("""
        START y AT 0
        IF dose IS medium THEN y RISES BY 1
        INPUT dose: range 0 to 1e6\nTERM low: at 0.001\nTERM medium: at 1\nTERM high: at 1000
        OUTPUT y: range 0 to 1
    """)
    (dose,) = input_effects(book, np.logspace(-6, 6, 1000)[:, None])
    assert dose.labels == ["low (at 0.001)", "medium (at 1)", "high (at 1,000)"]
    assert dose.curves[0].values == [0, 1, 0]
    assert dose.distribution == pytest.approx([0.475, 0.25, 0.275], abs=0.01)


@pytest.mark.parametrize("book", BOOKS.values(), ids=BOOKS)
def test_a_summary_survives_saving(book):
    book = summarised(book)
    summary = read_summary(loads(dumps(book)))
    assert summary == read_summary(book)
    assert (summary.label, len(summary.effects)) == (
        "the 2,000 training rows",
        len(book.used_inputs),
    )


def test_a_summary_is_of_the_rules_that_were_measured():
    book = summarised(CARS)
    assert read_summary(with_pin(book, 1, "none"))
    assert read_summary(with_consequent(book, 1, [11])) is None
    assert read_summary(with_term_moved(book, "weight", "high", 5000)) is None
    assert read_summary(replace(book, about={"summary": [1]})) is None
    book.about["summary"]["effects"][0]["x"].pop()
    assert read_summary(book) is None
