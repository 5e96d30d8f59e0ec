"""What a person decided stays decided when training goes on."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from fuzzyweb.learning.learner import Learner
from fuzzyweb.learning.numbering import with_numbers_kept
from fuzzyweb.learning.problem.problem import Problem
from fuzzyweb.learning.rows.examples import Examples
from fuzzyweb.learning.training import train, tuned
from fuzzyweb.rules import editing
from fuzzyweb.rules.differences import differences
from fuzzyweb.rules.editing_terms import with_term_moved, with_term_renamed
from fuzzyweb.rules.file_format.storage import dumps, loads
from fuzzyweb.rules.rule import Condition
from fuzzyweb.rules.text.parsing import with_written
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


def test_a_deleted_rules_number_is_never_given_again(book):
    number = min(rule.number for rule in book.rules)
    later = editing.without_rule(book, number)
    for seed in (1, 2):
        later = train(examples(), Settings(seed=seed), loads(dumps(later)))
        assert len(later.rules) >= len(book.rules)
        assert number not in {rule.number for rule in later.rules}
    assert with_written(later, "IF noise > 0.5 THEN y RISES BY 1").rules[-1].number != number


def test_a_dropped_rules_number_is_retired(book):
    start = with_written(book, "IF noise > 0.5 THEN y RISES BY 1")
    useless = start.rules[-1].number
    trained = train(examples(), Settings(), editing.unpinned(start))
    assert useless in trained.retired
    assert with_written(trained, "IF damp > 0.9 THEN y RISES BY 1").rules[-1].number != useless


def test_a_number_follows_its_rule_and_not_its_place(book):
    damp, room, heat = (rule_on(book, name) for name in ("damp", "room", "heat"))
    stranger = replace(heat, conditions=(Condition("noise", ("high",)),))
    swapped = (replace(damp, number=room.number), replace(room, number=damp.number), stranger)
    kept = with_numbers_kept(replace(book, rules=swapped), Problem(examples(), Settings(), book))
    assert kept.rules[:2] == (damp, room)
    assert kept.rules[2].number not in {rule.number for rule in book.rules}
    assert heat.number in kept.retired


def test_a_kept_draft_rule_has_the_number_and_the_meaning_that_it_showed():
    learner = Learner(examples(), Settings())
    for _ in range(15):
        learner.step()
    draft = learner.snapshot()
    rule = next(r for r in draft.book.rules if r.conditions[0].input == "heat")
    settled = draft.settle(keep=(rule.number,))
    assert settled.rule(rule.number) == rule
    assert settled.meaning(rule.conditions[0]) == draft.book.meaning(rule.conditions[0])


def test_a_term_that_is_named_by_its_place_stays_there(book):
    low, high = book.input("heat").terms
    named = with_term_renamed(book, "heat", low.name, low.value_name)
    pinned = with_term_moved(named, "heat", high.name, 0.9)
    trained = train(examples(bend=0.3), Settings(), pinned).input("heat").terms[0]
    assert trained.name == trained.value_name
