"""Why this prediction, what a rule does, how many rules to keep, and replay."""

import re

import numpy as np
import pytest
from playwright.sync_api import expect

from fuzzyweb.evaluation.demos import DEMOS
from tests.browser.driver import number
from tests.browser.samples import FAN_RULES, TRUTH_TABLE, csv, fans

CANVASES = ["#surface canvas", "#curves-x", "#curves-y", "#switches"]


def column(tab, selector):
    return [number(text) for text in tab(selector).all_inner_texts()]


def check_explanation(tab, point):
    """To the digits shown: three decimals of a strength, four figures of the target's range."""
    book, lines = tab.book, "#explanation tbody"
    assert column(tab, f"{lines} .strength") == pytest.approx(book.strengths(point), abs=6e-4)
    assert column(tab, f"{lines} .share") == pytest.approx(book.shares(point), abs=6e-4)
    contributions = column(tab, f"{lines} .contribution")
    assert contributions == pytest.approx(book.contributions(point), abs=0.51)
    assert tab.number(".prediction") == pytest.approx(book.predict(point), abs=0.51)
    assert tab.number("#explanation tfoot td") == tab.number(".prediction")


def rows_of(part):
    """XOR's rows, each as a point and its true value."""
    return [
        ({"x0": x0, "x1": x1}, y) for (x0, x1), (y,) in zip(part.rows, part.values, strict=True)
    ]


def r_squared(book, rows):
    errors = [book.predict(point) - y for point, y in rows]
    return 1 - np.mean(np.square(errors)) / np.var([y for _, y in rows])


def test_a_click_is_explained_and_marked_on_the_curves(xor):
    plain = xor.pictures("#curves-x")
    point, prediction = xor.ask_at(0.3, 0.8)
    assert point["x0"] < 0.5 < point["x1"]
    assert sum(column(xor, "#explanation tbody .contribution")) == pytest.approx(
        number(prediction), abs=3e-3
    )
    expect(xor(".leading")).to_contain_text(TRUTH_TABLE[1])
    marked = dict(re.findall(r"(\w+) (\d\.\d+)", xor("#curves-x-summary").text_content()))
    for term in ("low", "high"):
        expected = xor.book.membership("x0", term, point["x0"])
        assert float(marked[term]) == pytest.approx(expected, abs=6e-4)
    assert xor.pictures("#curves-x") != plain


def test_typed_values_are_explained(fan):
    fan.press("Explain a prediction")
    fan.page.get_by_text("Type values").click()
    fan.type("Value of temperature", 33.5)
    expect(fan(".headline")).to_contain_text("temperature = 33.5")
    fan.field("Value of room").select_option("kitchen")
    expect(fan(".leading")).to_contain_text(FAN_RULES[2])
    check_explanation(fan, {"temperature": 33.5, "room": "kitchen"})


def test_a_picked_row_is_explained_beside_its_true_value(fan):
    fan.press("Explain a prediction")
    fan.page.get_by_text("Pick a row").click()
    link = fan("#explanation .rows .link").nth(4)
    row_number = int(link.inner_text())
    link.click()
    row = fans().iloc[row_number - 2]  # as a spreadsheet counts, with the header as row 1
    expect(fan(".headline")).to_contain_text(f"Row {row_number}")
    expect(fan(".headline")).to_contain_text(f"actually {row.speed:,.0f}")
    check_explanation(fan, row)


def test_pointing_at_a_rule_lights_its_region_terms_and_switch(xor):
    xor.page.mouse.move(0, 0)
    plain = xor.pictures(*CANVASES)
    xor.rule(TRUTH_TABLE[1]).hover()
    xor.until(lambda: xor.level_at(0.75, 0.3) is None)
    assert xor.level_at(0.14, 0.95) > 0.6
    assert all(lit != unlit for lit, unlit in zip(xor.pictures(*CANVASES), plain, strict=True))
    names = xor("#terms .lit .term-name input").evaluate_all("all => all.map((f) => f.ariaLabel)")
    assert names == ["Name of x0 low", "Name of x1 high"]

    xor.page.mouse.move(0, 0)
    xor.until(lambda: xor.pictures(*CANVASES) == plain)


def test_a_rule_shows_its_rows_its_error_and_its_worth(xor):
    # The rows midway between two terms would be ties.
    for input in ("x0", "x1"):
        xor.type(f"Exact centre of {input} low", 0.1)
        expect(xor.field(f"{input} low centre")).to_have_attribute("aria-valuenow", "0.1")
    split, book, line = DEMOS["xor"].split(), xor.book, TRUTH_TABLE[1]
    training, held_out = rows_of(split.training), rows_of(split.held_out)
    led = [(p, y) for p, y in training if book.lines[np.argmax(book.shares(p))] == line]

    share, error, worth = map(number, xor.rule(line).locator(".rule-footer b").all_inner_texts())
    assert share == pytest.approx(len(led) / len(training), abs=6e-4)
    assert error == pytest.approx(np.mean([abs(book.predict(p) - y) for p, y in led]), rel=6e-3)
    whole = r_squared(book, held_out)
    assert worth == pytest.approx(whole - r_squared(book.without(line), held_out), abs=6e-4)
    assert xor.number("#score") == pytest.approx(whole, abs=6e-4)
    assert xor.number("#test-score") == pytest.approx(
        r_squared(book, rows_of(split.test)), abs=6e-4
    )

    xor.open_rule(line)
    expect(xor(".rows .total")).to_have_text(str(len(led)))
    listed = zip(*(column(xor, f".rows td:nth-child({n})") for n in (5, 6)), strict=True)
    assert sorted(listed) == sorted((p["x0"], p["x1"]) for p, _ in led)


def test_an_open_rule_borrows_the_axes(fan):
    fan.write("IF humidity IS high THEN speed IS 900")
    expect(fan("#curves-y-title")).to_contain_text("room")
    fan.rule("humidity").hover()
    expect(fan("#surface-caption")).to_contain_text("names neither axis")
    fan.open_rule("humidity")
    expect(fan("#curves-x-title")).to_contain_text("humidity")
    fan.page.keyboard.press("Escape")
    expect(fan.field("Most used")).to_be_checked()
    expect(fan("#curves-x-title")).to_contain_text("temperature")


def test_inputs_that_no_rule_covers_are_marked(tab):
    tab.open_table(csv(fans())).write("IF room IS kitchen THEN speed IS 900")
    expect(tab("#surface-caption")).to_contain_text("No rule covers the hatched area")
    uncovered = re.search(r"No rule covers (\S+%)", tab("#fit-caption").inner_text())[1]
    assert number(uncovered) == pytest.approx(2 / 3, abs=0.2)
    tab.press("Explain a prediction")
    tab.page.get_by_text("Type values").click()
    tab.field("Value of room").select_option("hall")
    expect(tab("#explanation .caution")).to_contain_text("No rule covers this point")
    assert tab.number(".prediction") == pytest.approx(tab.book.predict({"room": "hall"}), abs=0.51)


def test_predicted_against_actual_follows_the_book(xor):
    expect(xor("#fit-caption")).to_contain_text("2,000 held-out rows")
    before = xor.pictures("#fit")
    xor.field("Use rule 1").click()
    xor.until(lambda: xor.pictures("#fit") != before)


def test_classes_get_probabilities_and_a_confusion_matrix(new_tab):
    tab = new_tab().visit(dataset="iris", steps_per_frame=100).train()
    classes = ["setosa", "versicolor", "virginica"]
    expect(tab("#class-legend li")).to_have_text(classes)
    matrix = np.reshape(column(tab, "#confusion td"), (3, 3))
    expect(tab("#fit-caption")).to_contain_text(f"{matrix.sum():.0f} held-out rows")
    assert tab.number("#score") == pytest.approx(matrix.trace() / matrix.sum(), abs=6e-4)

    point, label = tab.ask_at(0.6, 0.6)
    expected = [tab.book.probability(point, name) for name in classes]
    assert column(tab, "#explanation tfoot td") == pytest.approx(expected, abs=6e-4)
    assert label == classes[np.argmax(expected)]


def test_baselines_stand_beside_our_score(fan):
    names = ["4 fuzzy rules", "Linear model", "Tree, 4 leaves", "Gradient boosting"]
    expect(fan("#baselines tbody th")).to_have_text(names)
    ours, linear, *_ = np.reshape(column(fan, "#baselines td"), (4, 2))
    assert list(ours) == [fan.number("#score"), fan.number("#test-score")]
    assert min(linear) > 0.9


def test_a_point_of_the_size_chart_adopts_its_book(tab):
    tab.train()
    tab("#sizes").scroll_into_view_if_needed()
    expect(tab(".stage:has(#sizes)")).to_have_attribute("aria-busy", "false")
    expect(tab(".size-point")).to_have_count(6)
    point = tab.page.get_by_role("button", name="Adopt 2 rules")
    promised = point.get_attribute("aria-label").split()[-1]
    point.click()
    expect(tab.rules).to_have_count(2)
    expect(tab.score).to_have_text(promised)
    expect(point).to_have_attribute("aria-current", "true")
    test_rows = rows_of(DEMOS["xor"].split().test)
    assert tab.number("#test-score") == pytest.approx(r_squared(tab.book, test_rows), abs=6e-4)


def test_replay_shows_every_panel_as_it_was(tab):
    def screen():
        return tab.pictures(*CANVASES), tab.lines, tab(".readout").inner_text()

    start = screen()
    tab.train()
    end, last_step = screen(), tab.number("#step")

    tab.drag(tab.place("#loss", 0.9, 0.6), tab.place("#loss", 0.3, 0.6))
    tab.until(lambda: 0 < tab.number("#step") < last_step / 3)
    expect(tab("#draft")).to_be_visible()
    tab.until(lambda: tab("#loss").get_attribute("aria-valuenow") == tab("#step").inner_text())

    tab.drag(tab.place("#loss", 0.3, 0.6), tab.place("#loss", 0.01, 0.6))
    expect(tab("#step")).to_have_text("0")
    assert screen() == start
    tab.press("Back to the present")
    expect(tab("#step")).to_have_text(f"{last_step:.0f}")
    assert screen() == end
