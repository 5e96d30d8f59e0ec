"""Why this prediction, what a rule does, how many rules to keep, and replay."""

import re
from pathlib import Path

import numpy as np
import pytest
from playwright.sync_api import expect

from fuzzyweb.evaluation.demos import DEMOS
from tests.browser.books import column, explain
from tests.browser.driver import number
from tests.browser.samples import TRUTH_TABLE, csv, fans

CANVASES = ["#surface canvas", "#curves-x", "#curves-y", "#switches"]


def check_explanation(tab, point):
    """To the digits shown: three decimals of a strength, and three figures of a contribution."""
    book, lines = tab.book, "#explanation tbody"
    tab.until(lambda: tab.number(".prediction") == pytest.approx(book.predict(point), abs=0.51))
    *rules, base = book.values
    figures = zip(rules, book.strengths(point), book.shares(point), strict=False)
    moves = [(strength, share, share * (value - base)) for value, strength, share in figures]
    strengths, shares, contributions = zip(*(move for move in moves if move[2]), strict=True)
    assert column(tab, f"{lines} .strength") == pytest.approx(strengths, abs=6e-4)
    assert column(tab, f"{lines} .share") == pytest.approx(shares, abs=6e-4)
    shown = column(tab, f"{lines} .contribution")
    assert shown == pytest.approx([base, *contributions], rel=6e-3)
    assert tab.number("#explanation tfoot .contribution") == tab.number(".prediction")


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
    assert np.argmax(column(xor, "#explanation .share")) == 1
    marked = dict(re.findall(r"(\w+) (\d\.\d+)", xor("#curves-x-summary").text_content()))
    for term in ("low", "high"):
        expected = xor.book.membership("x0", term, point["x0"])
        assert float(marked[term]) == pytest.approx(expected, abs=6e-4)
    assert xor.pictures("#curves-x") != plain


def test_typed_values_are_explained(fan):
    point = explain(fan, temperature=33.5, room="kitchen")
    expect(fan(".headline")).to_contain_text("temperature = 33.5, room = kitchen")
    check_explanation(fan, point)


def test_a_value_far_out_of_range_is_explained_as_that(fan):
    point = explain(fan, room="kitchen", temperature=500)
    low, high = fan.book.ranges["temperature"]
    expect(fan("#explanation .caution")).to_have_text(
        f"temperature is far outside the range of the training rows, {low:g} to {high:g}. "
        f"The rules read it as {high:g}."
    )
    check_explanation(fan, point)
    explain(fan, temperature=None)
    expect(fan("#explanation .caution")).to_contain_text("temperature is blank")
    explain(fan, temperature=high + 1)
    expect(fan("#explanation .caution")).to_have_count(0)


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


def test_a_case_shows_its_rows_their_average_and_its_worth(xor):
    # The rows midway between two terms would be ties.
    for input in ("x0", "x1"):
        xor.type(f"Exact centre of {input} low", 0.1)
        expect(xor.field(f"{input} low centre")).to_have_attribute("aria-valuenow", "0.1")
    split, book, line = DEMOS["xor"].split(), xor.book, TRUTH_TABLE[1]
    training, held_out = rows_of(split.training), rows_of(split.held_out)
    led = [y for p, y in held_out if np.argmax(book.shares(p)) == 1]

    expect(xor.rule(line).locator(".judged")).to_have_text("Confirmed.")
    expect(xor.rule(line).locator(".finding")).to_contain_text(
        f"Its rows lie above the rest, as it says. Has the most say in {len(led)} rows "
        f"({len(led) / len(held_out):.0%}): average {np.mean(led):.3g}, against"
    )
    meanings = xor.rule(line).locator(".meanings").inner_text()
    under, over = map(float, re.findall(r"at or (?:under|over) ([\d.]+)", meanings))
    fitted = [(p, y) for p, y in held_out + training if p["x0"] <= under and p["x1"] >= over]
    xor.open_rule(line)
    whole = r_squared(book, held_out)
    worth = whole - r_squared(book.without(line), held_out)
    assert xor.number(".without") == pytest.approx(worth, abs=6e-4)
    assert xor.number("#score") == pytest.approx(whole, abs=6e-4)
    # Nobody knows which rows a book written by hand came from, so it is scored on them all.
    expect(xor("#verdict")).to_contain_text("on all 4,025 rows")
    every_row = training + held_out + rows_of(split.test)
    assert xor.number("#test-score") == pytest.approx(r_squared(book, every_row), abs=6e-4)

    expect(xor(".rows .total")).to_have_text(str(len(fitted)))
    listed = zip(*(column(xor, f".rows td:nth-child({n})") for n in (5, 6)), strict=True)
    expected = [(p["x0"], p["x1"]) for p, _ in fitted[:50]]
    assert np.array([*listed]) == pytest.approx(np.array(expected), abs=1e-3)


def test_an_open_rule_borrows_the_axes(fan):
    fan.write("IF humidity IS high THEN speed IS 900 (weight 0.01)")
    expect(fan("#curves-y-title")).to_contain_text("room")
    fan.rule("humidity").hover()
    expect(fan("#surface-caption")).to_contain_text("names neither axis")
    fan.open_rule("humidity")
    expect(fan("#curves-x-title")).to_contain_text("humidity")
    fan.page.keyboard.press("Escape")
    expect(fan.field("Most important")).to_be_checked()
    expect(fan("#curves-x-title")).to_contain_text("temperature")


def test_inputs_that_no_rule_covers_are_marked(new_tab):
    tab = new_tab().begin_with("IF room IS kitchen THEN speed IS 900", table=csv(fans()))
    expect(tab("#surface-caption")).to_contain_text("No rule covers the hatched area")
    uncovered = re.search(r"No rule covers (\S+%)", tab("#fit-caption").inner_text())[1]
    assert number(uncovered) == pytest.approx(2 / 3, abs=0.2)
    explain(tab, room="hall")
    expect(tab("#explanation .caution")).to_contain_text("No rule covers this point")
    assert tab.number(".prediction") == pytest.approx(tab.book.predict({"room": "hall"}), abs=0.51)


def test_predicted_against_actual_follows_the_book(xor):
    expect(xor("#fit-caption")).to_contain_text("2,000 held-out rows")
    before = xor.pictures("#fit")
    xor.field("Use rule 1").click()
    xor.until(lambda: xor.pictures("#fit") != before)


def test_classes_get_probabilities_and_a_confusion_matrix(new_tab):
    tab = new_tab()
    tab.page.add_init_script(path=Path(__file__).with_name("legibility.js"))
    tab.visit(dataset="iris", steps_per_frame=100, max_rules=4).train()
    classes = ["setosa", "versicolor", "virginica"]
    expect(tab("#class-legend li")).to_have_text(classes)
    matrix = np.reshape(column(tab, "#confusion td"), (3, 3))
    expect(tab("#confusion-caption")).to_contain_text(f"{matrix.sum():.0f} held-out rows")
    assert tab.number("#score") == pytest.approx(matrix.trace() / matrix.sum(), abs=6e-4)

    point, label = tab.ask_at(0.6, 0.6)
    expected = [tab.book.probability(point, name) for name in classes]
    assert label == classes[np.argmax(expected)]
    for name, probability in zip(classes, expected, strict=True):
        tab("#explanation .outputs button").filter(has_text=name).click()
        expect(tab("#explanation tfoot th")).to_have_text(f"probability of {name}")
        shown = tab("#explanation tfoot .contribution").inner_text()
        assert number(shown.strip("<>")) == pytest.approx(probability, abs=1e-3)

    tab("#sizes").scroll_into_view_if_needed()
    expect(tab(".stage:has(#sizes)")).to_have_attribute("aria-busy", "false")
    ticks = [label["text"] for label in tab.page.evaluate("chartLabels", "#sizes")]
    assert 90 < max(float(text[:-1]) for text in ticks if text.endswith("%")) <= 100


def test_baselines_stand_beside_our_score(fan):
    names = ["4 fuzzy rules", "Linear model", "Tree, 4 leaves", "Gradient boosting"]
    expect(fan("#baselines tbody th")).to_have_text(names)
    ours, linear, *_ = np.reshape(column(fan, "#baselines td"), (4, 2))
    assert ours[0] == fan.number("#score")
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
    expect(tab("#verdict")).to_contain_text("2,000 test rows")
    assert column(tab, "#baselines .ours td")[1] == tab.number("#test-score")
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
