"""What a person decided stays decided when training goes on."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from fuzzyweb.learning.rows.examples import Examples
from fuzzyweb.learning.training import train, tuned
from fuzzyweb.rules import editing
from fuzzyweb.rules.differences import differences
from fuzzyweb.rules.editing_terms import with_term_moved
from fuzzyweb.rules.rule import Condition
from fuzzyweb.settings import Settings


def examples(bend=0.5):
    random = np.random.default_rng(0)
    inputs = pd.DataFrame(random.random((400, 3)), columns=["heat", "damp", "noise"])
    inputs["room"] = random.choice(["hall", "office", "kitchen"], 400)
    y = 20 * (inputs.heat - bend).clip(0) + 5 * inputs.damp + 4 * (inputs.room == "kitchen")
    return Examples.from_frames(inputs, pd.DataFrame({"y": y + random.normal(0, 0.3, 400)}))


@pytest.fixture(scope="module")
def book():
    return replace(train(examples(), Settings()), about={"trainings": []})


def rule_on(book, input):
    return next(rule for rule in book.rules if [c.input for c in rule.conditions] == [input])


def test_edits_pin_what_they_touch_and_outlast_training(book):
    damp, room, heat = (rule_on(book, name) for name in ("damp", "room", "heat"))
    edited = editing.with_output(book, damp.number, 0, 3)
    edited = editing.with_condition(edited, room.number, Condition("room", ("office",)))
    term = book.input("heat").terms[0]
    edited = with_term_moved(edited, "heat", term.name, 0.3)
    assert [edited.rule(r.number).pin for r in (damp, room, heat)] == [
        "whole",
        "conditions",
        "none",
    ]
    trained = train(examples(), Settings(), edited)
    assert trained.rule(damp.number).values == (3,)
    assert trained.rule(room.number).conditions == edited.rule(room.number).conditions
    assert trained.input("heat").terms[0].centre == 0.3


@pytest.mark.parametrize("pin", ["conditions", "whole"])
def test_a_pinned_rule_keeps_its_meaning(book, pin):
    rule, later = rule_on(book, "heat"), examples(bend=0.3)
    pinned, meaning = editing.with_pin(book, rule.number, pin), book.meaning(rule.conditions[0])
    for result in (train(later, Settings(), pinned), tuned(later, pinned)):
        assert result.meaning(result.rule(rule.number).conditions[0]) == meaning
    assert tuned(later, book).meaning(rule.conditions[0]) != meaning


def test_a_rule_that_is_off_does_not_return_in_two_halves(book):
    off = editing.with_switch(book, rule_on(book, "room").number, on=False)
    assert "room" not in train(examples(), Settings(), off).conditions_on


def test_what_training_changed_is_said(book):
    assert differences(book, book) == []
    damp, room, heat = (rule_on(book, name).number for name in ("damp", "room", "heat"))
    other = editing.with_output(editing.without_rule(book, room), damp, 0, 3)
    other = with_term_moved(other, "heat", book.input("heat").terms[0].name, 0.3)
    assert differences(book, other) == [
        f"Rule {room} is gone.",
        f"Rule {heat} has terms that moved.",
        f"Rule {damp} has other numbers.",
    ]
    assert differences(other, book)[0] == f"Rule {room} is new."
