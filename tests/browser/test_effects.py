"""A book of effects: its list, its editor, its waterfall and its monotone inputs."""

import re

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

from tests.browser.books import (
    FAN_EFFECTS,
    LOAN_EFFECTS,
    column,
    explain,
    with_fan_effects,
    with_loan_effects,
)
from tests.browser.samples import csv, fans

SHOWN_MEANING = "clause => getComputedStyle(clause, '::after').content"


@pytest.fixture
def effects(new_tab):
    return with_fan_effects(new_tab())


def await_prediction(tab, point):
    expected = pytest.approx(tab.book.predict(point), abs=0.51)
    tab.until(lambda: tab.number(".prediction") == expected)


def test_start_comes_first_and_each_rule_has_its_meaning_and_its_evidence(effects):
    book, first = effects.book, effects.rules.first
    assert book.lines == [*FAN_EFFECTS, "START speed AT 280"]
    assert effects("#start").bounding_box()["y"] < first.bounding_box()["y"]
    low, medium = (book.terms["temperature", name][1] for name in ("low", "medium"))
    meaning = first.locator(".condition").evaluate(SHOWN_MEANING)
    assert f"at or over {(low + medium) / 2:g}, fully from {medium:g}" in meaning

    expect(effects("#evidence-source")).to_contain_text("held-out rows, random split.")
    expect(first).not_to_contain_text("95% interval")
    effects.open_rule(FAN_EFFECTS[0])
    expect(first).to_contain_text("95% interval")
    expect(effects(".rows .total")).to_be_visible()
    listed = effects(".rows tbody tr").filter(has_text="held-out").locator(".link")
    rows = fans().iloc[[int(row) - 2 for row in listed.all_inner_texts()]]
    assert min(book.strengths(row)[0] for _, row in rows.iterrows()) >= 0.5
    finding = effects("#rules .selected .finding").inner_text()
    assert f"Fits {len(rows)} rows" in finding
    assert f"average {rows.speed.mean():,.0f}," in finding
    expect(effects("#rules .selected .judged")).to_have_text("Confirmed.")
    effects.field("speed rises or falls").select_option("FALLS BY")
    expect(effects("#rules .selected .contradicted")).to_have_text("Contradicted.")
    expect(effects("#rules .selected .finding")).to_contain_text("The rows show the opposite: +")


def test_a_written_rule_that_argues_with_its_book_is_kept_and_says_so(effects):
    line = "IF temperature IS AT LEAST medium AND room IS hall THEN speed FALLS BY 5"
    expect(effects(".finding").first).to_be_visible()
    expect(effects(".argues")).to_have_count(0)
    effects.write(line)
    expect(effects.rule(line).locator(".argues")).to_contain_text("moves the other way")


def test_each_part_of_an_effect_can_be_changed(effects):
    effects.open_rule(FAN_EFFECTS[2])
    choose = lambda label, text: lambda: effects.field(label).select_option(text)  # noqa: E731
    edits = [
        (lambda: effects.field("office").check(), "room IS ONE OF kitchen, hall, office THEN"),
        (lambda: effects.field("kitchen").uncheck(), "room IS ONE OF hall, office THEN"),
        (choose("room is or is not", "IS NOT ONE OF"), "room IS NOT ONE OF hall, office THEN"),
        (choose("Term of temperature", "medium"), "temperature IS medium AND"),
        (choose("temperature is or is not", "IS AT MOST"), "temperature IS AT MOST medium AND"),
        (choose("temperature is or is not", "IS AT LEAST"), "temperature IS AT LEAST medium AND"),
        (lambda: effects.type("Then speed", 75.5), "RISES BY 75.5"),
        (choose("speed rises or falls", "FALLS BY"), "FALLS BY 75.5"),
    ]
    for edit, text in edits:
        edit()
        expect(effects("#rules .selected .printed")).to_contain_text(text)
    await_prediction(effects, explain(effects, temperature=20, humidity=40, room="kitchen"))

    effects.open_rule(FAN_EFFECTS[3])
    effects.field("Term of humidity").select_option("BLANK")
    expect(effects.rules.last).to_contain_text("IF humidity IS BLANK THEN")
    point = explain(effects, humidity=None) | {"temperature": 20, "room": "kitchen"}
    expect(effects("#explanation [data-rule='4'] .contribution")).to_have_text("−15")
    await_prediction(effects, point)


def test_the_start_can_be_changed_and_is_kept_through_training(effects):
    effects("#start .rule-text").click()
    effects.type("Start speed", 301.5)
    expect(effects("#start .printed")).to_have_text("START speed AT 301.5")
    effects.train()
    expect(effects("#start .printed")).to_have_text("START speed AT 301.5")


def test_a_rule_keeps_its_place_and_number_when_switched_off_and_on(effects):
    tops = lambda: [rule.bounding_box()["y"] for rule in effects(".rule-lists li").all()]  # noqa: E731
    effects.field("Use rule 2").click()
    expect(effects("#rules-off .printed")).to_have_text(FAN_EFFECTS[1])
    assert np.argsort(tops()).tolist() == [0, 3, 1, 2]
    effects.field("Use rule 2").click()
    expect(effects("#rules .printed")).to_have_text(FAN_EFFECTS)
    expect(effects.rules.nth(1).locator(".rule-text")).to_have_attribute("data-number", "2")


def test_a_waterfall_runs_from_the_start_to_the_prediction_and_shows_a_hold(effects):
    point = explain(effects, temperature=30, humidity=30, room="hall")
    await_prediction(effects, point)
    book = effects.book
    *amounts, start = np.multiply(book.values, book.strengths(point))
    shown = column(effects, ".waterfall tbody .contribution")
    assert shown == pytest.approx([start, *amounts], rel=6e-3)
    bars = [bar.bounding_box() for bar in effects(".waterfall .step .track span").all()]
    assert bars[1]["x"] == pytest.approx(bars[0]["x"] + bars[0]["width"], abs=1)
    assert bars[1]["width"] / bars[0]["width"] == pytest.approx(amounts[1] / amounts[0], abs=0.02)

    effects.write("IF room IS hall THEN speed RISES BY 5000")
    held = effects(".waterfall .step").last
    expect(held).to_contain_text("Held to the range of speed")
    assert effects.number(".prediction") == book.limits[1]
    shown = column(effects, ".waterfall tbody .contribution")
    assert sum(shown) == pytest.approx(book.limits[1], abs=2)


def test_with_the_log_link_rules_multiply(new_tab):
    tab = new_tab().begin_with(table=csv(fans()))
    tab.field("Scale of effects").select_option("log")
    tab.write("START speed AT 500", "IF temperature IS high THEN speed TIMES 2")
    tab.open_rule("temperature")
    tab.type("Then speed", 2.5)
    expect(tab("#rules .printed")).to_contain_text("speed TIMES 2.5")
    point = explain(tab, temperature=33)
    await_prediction(tab, point)
    factor = 2.5 ** tab.book.strengths(point)[0]
    expect(tab(".step .contribution")).to_have_text(f"×{factor:.3g}")


def test_a_factor_on_the_odds_and_its_class_can_be_changed(new_tab):
    tab = with_loan_effects(new_tab())
    tab.open_rule(LOAN_EFFECTS[1])
    tab.type("Then factor", 0.2)
    expect(tab.rules.last.locator(".printed")).to_contain_text("ODDS OF bad TIMES 0.2")
    tab.field("Class that the rule speaks for").select_option("ODDS OF good")
    expect(tab.rules.last.locator(".printed")).to_contain_text("ODDS OF good TIMES 0.2")
    point = explain(tab, months=60, savings="none")
    tab("#explanation .outputs button").filter(has_text="bad").click()
    expected = f"{tab.book.probability(point, 'bad'):.1%}"
    expect(tab(".waterfall tfoot .contribution")).to_have_text(expected)


@pytest.mark.parametrize("dataset", ["xor", "diabetes", "iris"])
def test_the_writers_example_is_a_rule_that_the_book_accepts(new_tab, dataset):
    tab = new_tab().visit(dataset=dataset)
    tab.press("Write a rule")
    example = tab("#written").get_attribute("placeholder")
    tab.press("Cancel")
    assert tab.write(example).lines == [example]


def test_a_direction_is_kept_by_training_and_an_edit_that_breaks_it_says_so(new_tab):
    tab = new_tab().begin_with(table=csv(fans()))
    tab.page.get_by_text("Monotone inputs").click()
    tab.field("As temperature rises").select_option("never falls")
    expect(tab("#monotone-count")).to_have_text("1 set")
    book = tab.train().book
    expect(tab("#book-text")).to_contain_text("MONOTONE temperature: rising")
    point = {"humidity": 50, "room": "hall"}
    speeds = [book.predict(point | {"temperature": t}) for t in np.linspace(10, 40, 61)]
    assert np.diff(speeds).min() >= -1e-9
    assert speeds[-1] > speeds[0] + 500
    expect(tab("#monotone-breaks")).to_be_hidden()

    tab.write("IF temperature IS high AND humidity IS high THEN speed FALLS BY 2000")
    expect(tab("#monotone-breaks")).to_contain_text("speed should never fall with temperature")
    expect(tab("#monotone-breaks")).to_be_in_viewport()
    tab.press("Undo")
    expect(tab("#monotone-breaks")).to_be_hidden()


def test_a_set_of_many_zones_is_folded_and_can_be_searched_and_edited(new_tab):
    zones = [f"zone_{number:03}" for number in range(150)]
    rows = np.arange(3000)
    frame = pd.DataFrame({"zone": zones * 20, "rent": rows % 3 * 100 + rows / 1000})
    line = f"IF zone IS ONE OF {', '.join(zones[2::3])} THEN rent RISES BY 150"
    tab = new_tab().begin_with(line, table=csv(frame))
    assert tab.lines == [line]
    assert tab("#rules .listed:visible").count() == 6
    assert tab("#rules .fold").get_attribute("data-more") == "44"

    tab.open_rule("zone")
    expect(tab("#rules .listed:visible")).to_have_count(50)
    tab.field("Find a value of zone").fill("_14")
    expect(tab(".categories label")).to_have_count(10)
    tab(".categories input").evaluate_all("boxes => boxes.forEach((box) => box.click())")
    expect(tab(".category-picker")).to_contain_text("52 of 150 chosen")
    chosen = set(re.findall(r"zone_\d+", tab.lines[0]))
    assert chosen == set(zones[2::3]) ^ set(zones[140:])
