"""Settings do what they show, and the page is told when its link no longer repeats the run."""

import numpy as np
import pytest

from fuzzyweb.rules.file_format.storage import loads
from tests.web.samples import cars, csv, printed_book


@pytest.fixture
def table(tab):
    return tab.use_table(csv(cars()))


def test_rules_conditions_and_terms_apply_when_an_edited_book_trains_on(table):
    table.finish().edit("rename_term", input="power", term="high", name="strong")
    edited = table.rules
    assert len(edited) > 2
    table.act("configure", settings={"max_rules": 2, "max_conditions": 1, "n_terms": 2})
    assert table.rules == edited
    book = printed_book(table.finish())
    assert [len(rule.conditions) for rule in book.rules] == [1, 1]
    assert all(len(v.term_names) <= 2 for v in book.used_inputs if v.name != "origin")
    trained = table.rules
    assert table.act("configure", settings={"max_rules": 1}).rules == trained
    assert len(table.finish().rules) == 1


def test_a_setting_changed_while_training_on_keeps_the_pins(table):
    written = "IF origin IS usa THEN mpg FALLS BY 7.5"
    table.edit("write", text=written).advance_to(5).act("configure", settings={"max_rules": 2})
    assert written in table.finish().rules
    assert len(table.rules) == 2


def test_monotone_waits_for_the_next_training_and_goes_with_its_book(table, open_tab):
    learned = table.finish().rules
    assert table.act("configure", settings={"monotone": {"power": 1}}).rules == learned
    saved = table.finish().download("json")
    assert loads(saved).monotone == {"power": 1}
    rows = cars().iloc[[1] * 50].assign(power=np.linspace(50, 300, 50))
    assert (np.diff(printed_book(table).predict(rows)) >= 0).all()
    assert table.act("configure", dataset="diabetes").state["settings"]["monotone"] == {}
    other = open_tab()
    other.post("/model", saved.encode())
    settings = other.caught_up().state["settings"]
    assert (settings["monotone"], settings["form"]) == ({"power": 1}, "effects")


def test_form_and_link_decide_the_rules_and_put_a_book_of_another_kind_aside(table):
    written = "IF origin IS usa THEN mpg IS 21.5"
    table.edit("write", text=written).act("configure", settings={"form": "cases"})
    assert table.rules == [written]
    assert "log" in table.ask("configure", {"settings": {"link": "log"}})["error"]
    table.act("configure", settings={"form": "effects", "link": "log"})
    assert table.state["edits"]["undo_restores_edits"]
    assert all(" TIMES " in rule for rule in table.finish().rules)
    assert table.use_table(csv(cars().assign(mpg=cars().mpg - 30))).status["can_train"]


@pytest.mark.parametrize(
    ("name", "value", "error"),
    [
        ("max_rules", 0, "Rules must be a whole number from 1 to 500, not 0."),
        ("seed", None, "Seed must be a whole number from 0 to 4294967295, not empty."),
        ("learning_rate", "fast", "Learning rate must be a number from 0.001 to 1.0, not 'fast'."),
        ("steps_per_frame", 1.5, "Speed must be a whole number from 1 to 100, not 1.5."),
    ],
)
def test_a_refusal_uses_the_label_on_screen(tab, name, value, error):
    assert tab.ask("configure", {"settings": {name: value}})["error"] == error


@pytest.mark.parametrize(
    ("depart", "reason"),
    [
        (lambda tab: tab.edit("switch", rule=min(tab.numbered), on=False), "edited"),
        (lambda tab: tab.download("text"), "finished early"),
        (lambda tab: tab.finish().act("step"), "trained on"),
        (lambda tab: tab.act("configure", settings={"learning_rate": 0.5}).act("step"), "setting"),
        (lambda tab: tab.use_table(csv(cars())).act("step"), "your table"),
    ],
)
def test_the_page_is_told_when_its_link_no_longer_repeats_the_run(tab, depart, reason):
    tab.act("configure", settings={"learning_rate": 0.2}).advance_to(30)
    assert tab.status["unrepeatable"] is None
    depart(tab)
    assert reason in tab.caught_up().status["unrepeatable"]


def test_parameters_are_counted_alike_for_a_learned_an_edited_and_a_loaded_book(table):
    count = table.finish().status["n_parameters"]
    assert count == printed_book(table).n_parameters
    table.post("/model", table.download("json").encode())
    table.edit("pin_rule", rule=min(table.numbered), pin="whole")
    assert table.status["n_parameters"] == count


def test_a_rule_keeps_its_number_through_a_choice_of_size(table):
    def conditions():
        return {n: text.split("THEN")[0] for n, text in table.numbered.items()}

    first, *_, last = table.finish().numbered
    table.edit("switch", rule=first, on=False).edit("pin_rule", rule=last, pin="conditions")
    before = conditions()
    size = len(before) - 1
    table.act("sizes").until(lambda: size in [p["size"] for p in table.state["sizes"]["points"]])
    table.act("adopt", size=size)
    assert conditions()[last] == before[last]
    assert conditions().keys() < before.keys()
    assert [rule["number"] for rule in table.state["book"]["off"]] == [first]


def test_the_score_has_its_split_its_interval_and_the_classes_never_predicted(open_tab):
    tab = open_tab("iris").edit("write", text="IF petal_width IS low THEN species IS setosa")
    tab.edit("write", text="IF petal_width IS NOT low THEN species IS virginica")
    certainty = tab.awaited("certainty")
    assert tab.status["split"] == "random split"
    assert certainty["interval"][0] < tab.status["score"] < certainty["interval"][1]
    assert "versicolor" in certainty["never_predicted"]
    assert "setosa" not in certainty["never_predicted"]
