"""Edits, pins, written rules, training on, and the way back from each."""

import io
import json

import pandas as pd
import pytest

from fuzzyweb.evaluation.demos import DEMOS
from fuzzyweb.learning.problem.blank_book import blank_book
from fuzzyweb.learning.training import train
from fuzzyweb.rules.file_format.storage import dumps, loads
from fuzzyweb.rules.text.parsing import with_written
from fuzzyweb.rules.text.printing import book_text
from fuzzyweb.settings import Settings
from tests.web.samples import assert_surface_is_the_printed_book, cars, csv

RULES = """
IF x0 IS low AND x1 IS high THEN y IS 1
if X0 is HIGH and x1 is Low then Y is 0.9
"""
EDITS = [
    ("switch", {"rule": 2, "on": False}, "IF x0 IS low AND x1 IS high THEN y IS 1\nOTHERWISE"),
    ("remove_condition", {"rule": 1, "input": "x1"}, "IF x0 IS low THEN"),
    ("condition", {"rule": 1, "input": "x1", "terms": ["low"], "negated": True}, "x1 IS NOT low"),
    ("consequent", {"rule": 1, "output": 0, "number": 0.25}, "THEN y IS 0.25"),
    ("consequent", {"rule": 0, "output": 0, "number": 0.1}, "OTHERWISE y IS 0.1 "),
    ("weight", {"rule": 1, "weight": 0.5}, "(weight 0.5)"),
    ("rewrite", {"rule": 1, "text": "if x1 is high then y is 0.7"}, "IF x1 IS high THEN y IS 0.7"),
    ("move_term", {"input": "x1", "term": "high", "centre": 0.70001}, "high: centre 0.70001,"),
    (
        "move_term",
        {"input": "x1", "term": "high", "width": 0.1234567, "gesture": "a"},
        "width 0.123,",
    ),
    ("write", {"text": "IF x0 IS high AND x1 IS high THEN y IS 0"}, "x1 IS high THEN y IS 0\n"),
]


def term(tab, input, name):
    return next(term for term in tab.state["book"]["terms"][input] if term["name"] == name)


def test_each_edit_changes_the_model_at_once_and_can_be_undone_and_redone(tab):
    books = [tab.edit("write", text=RULES).state["book"]]
    for op, fields, printed in EDITS:
        before = tab.status["score"]
        assert printed not in tab.state["book"]["text"]
        books.append(tab.edit(op, **fields).state["book"])
        assert printed in books[-1]["text"]
        assert tab.state["edits"]["score_before"] == before != tab.status["score"]
        assert book_text(loads(tab.state["saved"]["text"])) == books[-1]["text"]
        assert_surface_is_the_printed_book(tab)
    for book in reversed(books[:-1]):
        assert tab.act("undo").state["book"] == book
    for book in books[1:]:
        assert tab.act("redo").state["book"] == book
    assert "nothing to redo" in tab.ask("redo")["error"]


@pytest.mark.parametrize(
    ("edit", "words"),
    [
        ({"op": "write", "text": "\nIF x0 IS hgih THEN y IS 1"}, ["ine 2", "high"]),
        ({"op": "rewrite", "rule": 1, "text": RULES.splitlines()[2]}, ["same conditions"]),
        ({"op": "rename_term", "input": "x0", "term": "low", "name": "HIGH"}, ["already"]),
        ({"op": "rename_term", "input": "x0", "term": "low", "name": " "}, ["name"]),
        ({"op": "move_term", "input": "x0", "term": "low", "width": 0}, ["A width must be"]),
        ({"op": "move_term", "input": "x0", "term": "low", "width": 1e90}, ["times the range"]),
        ({"op": "move_term", "input": "x0", "term": "low", "centre": 2}, ["0 to 1"]),
        ({"op": "move_term", "input": "x0", "term": "low", "centre": 0.95}, ["below high"]),
        ({"op": "consequent", "rule": 1, "output": 1, "number": 2}, ["no target"]),
        ({"op": "remove_condition", "rule": 0, "input": "x0"}, ["no condition"]),
        ({"op": "condition", "rule": 0, "input": "x0", "terms": ["low"]}, ["no conditions"]),
        ({"op": "condition", "rule": 1, "input": "x0", "terms": []}, ["one term"]),
        (
            {"op": "category", "rule": 1, "input": "x0", "category": "a", "included": True},
            ["ONE OF"],
        ),
        ({"op": "threshold", "probability": 0.2}, ["two classes"]),
        ({"op": "write", "text": "IF x0 IS low THEN y RISES BY 1"}, ["y IS"]),
        ({"op": "weight", "rule": 1, "weight": -1}, ["weight"]),
        ({"op": "switch", "rule": 6, "on": False}, ["6"]),
    ],
)
def test_a_mistaken_edit_is_named_and_changes_nothing(tab, edit, words):
    book = tab.edit("write", text=RULES).state["book"]
    error = tab.ask("edit", edit)["error"]
    assert all(word in error for word in words), error
    assert tab.caught_up().state["book"] == book


def test_a_drag_is_one_step_back_whatever_the_page_asks_meanwhile(xor):
    book, score = xor.state["book"], xor.status["score"]
    for centre in (0.1, 0.2, 0.3):
        xor.edit("move_term", input="x0", term="low", centre=centre, gesture="a").act("sizes")
    assert xor.state["edits"]["score_before"] == score
    assert xor.act("undo").state["book"] == book


def test_a_new_name_reaches_rules_that_are_off_and_every_download(xor):
    number, *_ = xor.numbered
    xor.edit("switch", rule=number, on=False)
    for name in ("low", "high"):
        xor.edit("rename_term", input="x0", term=name, name=f"toasty_{name}")
    assert "x0 IS toasty" in xor.state["book"]["off"][0]["text"]
    for format in xor.post("/declarations", None)["formats"]:
        content = xor.download(format["key"])
        if format["key"] == "xlsx":
            content = pd.read_excel(
                io.BytesIO(content), sheet_name=None, header=None, engine="openpyxl"
            )
            content = "".join(sheet.to_csv() for sheet in content.values())
        assert "toasty_high" in content, format
    assert len(xor.edit("switch", rule=number, on=True).rules) == 4


def test_the_other_classes_share_what_a_probability_leaves(open_tab):
    tab = open_tab("iris").edit("write", text="IF petal_width IS low THEN species IS setosa")
    tab.edit("consequent", rule=1, output=1, number=0.25)
    assert tab.rules[0].endswith("setosa (75%) OR versicolor (25%)")


def test_a_set_of_categories_keeps_at_least_one(tab):
    tab.use_table(csv(cars())).edit(
        "write", text="IF origin IS ONE OF usa, japan THEN mpg RISES BY 2"
    )
    change = {"op": "category", "rule": 1, "input": "origin", "included": False}
    tab.act("edit", **change, category="japan")
    assert "at least one" in tab.ask("edit", change | {"category": "usa"})["error"]
    assert "mars" in tab.ask("edit", change | {"category": "mars", "included": True})["error"]
    assert tab.caught_up().rules == ["IF origin IS ONE OF usa THEN mpg RISES BY 2"]


def test_training_on_keeps_what_is_pinned_and_fits_the_rest(xor):
    first, second, third, _ = xor.numbered
    xor.edit("consequent", rule=first, output=0, number=0.456).edit(
        "pin_rule", rule=first, pin="whole"
    )
    xor.edit("consequent", rule=second, output=0, number=0.456).edit(
        "pin_rule", rule=second, pin="conditions"
    )
    xor.edit("switch", rule=third, on=False).edit(
        "rename_term", input="x1", term="high", name="hot"
    )
    xor.edit("move_term", input="x0", term="low", centre=0.111, width=0.4)
    xor.edit("pin_term", input="x0", term="low", pinned=True)
    edited, score, pinned = xor.state["book"], xor.status["score"], term(xor, "x0", "low")
    xor.finish()
    assert edited["rules"][0]["text"] in xor.rules
    (refitted,) = [rule for rule in xor.state["book"]["rules"] if rule["pin"] == "conditions"]
    assert refitted["text"].split(" THEN ")[0] == edited["rules"][1]["text"].split(" THEN ")[0]
    assert refitted["numbers"] != [0.456]
    assert term(xor, "x0", "low") == pinned
    assert term(xor, "x1", "hot")
    assert xor.status["score"] > score
    assert xor.act("undo").state["book"] == edited


def test_rules_written_first_give_the_book_that_the_library_gives(tab):
    tab.edit("write", text=RULES).finish()
    examples, settings = DEMOS["xor"].split().examples, Settings(**DEMOS["xor"].presets)
    book = train(examples, settings, with_written(blank_book(examples, settings), RULES))
    assert tab.state["book"]["text"] == book_text(book)
    assert "IF x0 IS high AND x1 IS low THEN y IS 0.9" in tab.rules


def test_an_edit_in_mid_run_finishes_the_draft_and_undo_lets_the_run_end_as_it_would_have(open_tab):
    plain, tab = open_tab().finish(), open_tab(steps_per_frame=1)
    tab.advance_to(5).act("train").edit("write", text=RULES)
    assert (tab.status["state"], tab.state["book"]["draft"]) == ("Finished", False)
    assert_surface_is_the_printed_book(tab)
    tab.act("undo").act("configure", settings={"steps_per_frame": 100})
    assert tab.finish().rules == plain.rules


def test_rules_with_the_same_conditions_keep_their_own_numbers(tab):
    book = loads(tab.edit("write", text=RULES).download("json"))
    document = json.loads(dumps(book))
    document["rules"].append(document["rules"][0] | {"number": 3})
    tab.post("/model", document)
    tab.edit("switch", rule=1, on=False).edit("write", text="IF x0 IS low THEN y IS 0")
    assert list(tab.numbered) == [2, 3, 4]
