"""Editing rules and terms, pinning them, writing new ones, and painting a data set."""

import pytest
from playwright.sync_api import expect

from tests.browser.driver import number
from tests.browser.samples import FAN_RULES, TRUTH_TABLE


def check_screen_is_the_model(tab, spot=(0.3, 0.8)):
    point, prediction = tab.ask_at(*spot)
    assert number(prediction) == pytest.approx(tab.book.predict(point), abs=6e-4)


def test_switching_a_rule_off_shows_the_score_before_and_after(xor):
    score, level = xor.score.inner_text(), xor.level_at(0.2, 0.85)
    xor.field("Use rule 2").click()
    expect(xor("#rules-off .printed")).to_have_text(TRUTH_TABLE[1])
    expect(xor("#score-before")).to_have_text(score)
    assert xor.number("#score-after") == xor.number("#score") < number(score)
    check_screen_is_the_model(xor)
    xor.until(lambda: xor.level_at(0.2, 0.85) is not None)
    assert xor.level_at(0.2, 0.85) < level - 0.3

    xor.field("Use rule 2").click()
    expect(xor.score).to_have_text(score)
    assert xor.lines == TRUTH_TABLE


def test_each_part_of_a_rule_can_be_changed_undone_and_redone(xor):
    xor.open_rule(TRUTH_TABLE[1])
    line = xor("#rules .selected .printed")
    edits = {
        "IF x0 IS low AND x1 IS high THEN y IS 0.8": lambda: xor.type("Then y", 0.8),
        "IF x0 IS low AND x1 IS high THEN y IS 0.8 (weight 0.5)": lambda: xor.type("Weight", 0.5),
        "IF x0 IS low THEN y IS 0.8 (weight 0.5)": lambda: xor.press("Remove the condition on x1"),
        "IF x0 IS high THEN y IS 0.8 (weight 0.5)": (
            lambda: xor.field("Term of x0").select_option("high")
        ),
        "IF x0 IS NOT high THEN y IS 0.8 (weight 0.5)": (
            lambda: xor.field("x0 is or is not").select_option("IS NOT")
        ),
        "IF x0 IS NOT high AND x1 IS high THEN y IS 0.8 (weight 0.5)": (
            lambda: xor.press("Add a condition")
        ),
        "IF x1 IS high THEN y IS 0.6": (
            lambda: xor.type("The rule as text", "if X1 is HIGH then y is .6")
        ),
    }
    history = [(TRUTH_TABLE[1], xor.score.inner_text())]
    for text, edit in edits.items():
        edit()
        expect(line).to_have_text(text)
        expect(xor("#score-before")).to_have_text(history[-1][1])
        history.append((text, xor.score.inner_text()))
    check_screen_is_the_model(xor)

    for button, states in (("Undo", history[-2::-1]), ("Redo", history[1:])):
        for text, score in states:
            xor.press(button)
            expect(line).to_have_text(text)
            expect(xor.score).to_have_text(score)


def test_a_refused_edit_says_why_and_changes_nothing(xor):
    xor.open_rule(TRUTH_TABLE[1])
    xor.field("Term of x1").select_option("low")
    expect(xor.notice).to_contain_text("Rule 1 has the same conditions")
    expect(xor.field("Term of x1")).to_have_value("high")
    xor.type("Weight", 7)
    expect(xor.notice).to_contain_text("A weight must be")
    expect(xor.field("Weight")).to_have_value("1")
    assert xor.lines == TRUTH_TABLE


@pytest.mark.parametrize("part", ["centre", "width"])
def test_a_drag_moves_a_term_and_is_one_step_to_undo(xor, part):
    field = xor.field(f"Exact {part} of x0 low")
    before, score = field.input_value(), xor.score.inner_text()
    centres = [xor.book.terms["x0", term][1] for term in ("low", "high")]
    xs = [xor.place(f"[aria-label='x0 {term} centre']", 0.5, 0.5)[0] for term in ("low", "high")]
    expected = float(before) + 60 * (centres[1] - centres[0]) / (xs[1] - xs[0])

    x, y = xor.place(f"[aria-label='x0 low {part}']", 0.5, 0.5)
    xor.drag((x, y), (x + 60, y))
    xor.until(lambda: float(field.input_value()) == pytest.approx(expected, abs=0.006))
    expect(xor("#score-before")).to_have_text(score)
    check_screen_is_the_model(xor)
    xor.press("Undo")
    expect(field).to_have_value(before)


def test_a_renamed_term_keeps_the_score(fan):
    score = fan.score.inner_text()
    fan.type("Name of temperature high", "hot")
    expect(fan("#rules .printed")).to_have_text([r.replace("high", "hot") for r in FAN_RULES])
    expect(fan.score).to_have_text(score)


def test_training_on_fits_the_rest_around_the_pins(tab):
    tab.train()
    tab.open_rule("IF x0 IS low AND x1 IS high")
    tab.type("Then y", 0.85)
    pinned = tab("#rules .selected")
    expect(pinned.locator(".printed")).to_contain_text("y IS 0.85")
    line = pinned.locator(".printed").text_content()
    expect(pinned.get_by_role("button", name="Pin rule")).to_have_attribute("aria-pressed", "true")
    tab.type("Exact centre of x0 low", 0.21)
    expect(tab.button("Pin x0 low")).to_have_attribute("aria-pressed", "true")
    tab.type("Exact width of x1 low", 0.05)  # the pinned rule does not hold this term
    expect(tab.field("x1 low width")).to_have_attribute("aria-valuenow", "0.05")
    tab.press("Pin x1 low")
    expect(tab.button("Pin x1 low")).to_have_attribute("aria-pressed", "false")
    edited, spoiled_score = tab.book, tab.number("#score")

    tab.train()
    assert line in tab.lines
    assert tab.book.terms["x0", "low"] == edited.terms["x0", "low"]
    assert tab.number("#score") > spoiled_score + 0.05
    tab.press("Undo")
    tab.until(lambda: tab.book == edited)


def test_starting_rules_are_read_in_any_case_and_kept(tab):
    tab.write("if X0 is LOW and x1 is High then Y is 0.95")
    line = "IF x0 IS low AND x1 IS high THEN y IS 0.95"
    assert tab.lines == [line]
    tab.train()
    assert line in tab.lines
    assert tab.number("#score") > 0.9


def test_a_mistake_is_reported_with_its_place_and_the_nearest_name(fan):
    text = "IF room IS hall THEN speed IS 500\nIF temprature IS low THEN speed IS 1"
    fan.press("Write a rule")
    fan("#written").fill(text)
    fan.press("Add to the book")
    expect(fan("#writing-mistake")).to_contain_text("line 2, column 4", ignore_case=True)
    expect(fan("#writing-mistake")).to_contain_text("temperature")
    expect(fan("#written")).to_have_value(text)
    assert fan.lines == FAN_RULES


def test_the_rules_follow_a_painting(new_tab):
    tab = new_tab().visit(dataset="draw", max_rules=4)

    def paint(value, across):
        tab.field(value).check()
        tab.drag(*(tab.place("#target", across, up) for up in (0.25, 0.6, 0.9)))

    paint("1", 0.25)
    expect(tab("#target-caption")).to_contain_text("another value")
    paint("0", 0.7)
    tab.type("Speed", 100)
    tab.until(lambda: "steps_per_frame=100" in tab.page.url)  # so every dab has been taken in
    tab.finished()
    assert number(tab.ask_at(0.25, 0.6)[1]) > 0.85
    assert number(tab.ask_at(0.7, 0.6)[1]) < 0.15
    check_screen_is_the_model(tab)

    lines = tab.lines
    tab.press("Clear")
    expect(tab.rules).to_have_count(0)
    tab.press("Undo")
    expect(tab("#rules .printed")).to_have_text(lines)
