"""A first visit is calm: few controls, a chart in view, words explained, and nothing untrue."""

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

from tests.browser.driver import FOLDED
from tests.browser.samples import csv, fans

SMALL_PHONE = {"viewport": {"width": 320, "height": 568}, "has_touch": True, "is_mobile": True}
TABLET = {"viewport": {"width": 1024, "height": 768}}

# Whether its corners are on the screen, with nothing over them.
IS_IN_SIGHT = """(element) => {
  const { left, top, right, bottom } = element.getBoundingClientRect();
  const corners = [[left + 5, top + 5], [right - 5, bottom - 5]];
  return corners.every((corner) => element.contains(document.elementFromPoint(...corner)));
}"""

# Counts the circles that a canvas holds.
COUNT_DOTS = """
const { arc, reset } = CanvasRenderingContext2D.prototype;
Object.assign(CanvasRenderingContext2D.prototype, {
  reset() { this.canvas.dots = 0; reset.call(this); },
  arc(...details) { this.canvas.dots += 1; arc.apply(this, details); },
});
"""


def in_sight(tab, selector):
    return tab(selector).evaluate(IS_IN_SIGHT)


def test_the_bar_holds_three_fields_and_the_others_unfold_with_their_meanings(tab):
    labels = tab("#controls label:visible")
    expect(labels).to_have_text(["Dataset", "Rules", "Speed"])
    tab.button("More settings").press("Enter")
    expect(labels).to_have_text(["Dataset", "Rules", "Speed", *FOLDED])
    expect(tab("#more-settings .hint:visible")).to_have_count(len(FOLDED))
    expect(tab.field("Seed")).to_have_accessible_description("The same seed repeats the same run.")
    tab.press("More settings")
    expect(labels).to_have_count(3)


@pytest.mark.parametrize("screen", [SMALL_PHONE, TABLET, {}], ids=["phone", "tablet", "laptop"])
def test_the_first_screen_shows_a_rule_that_training_finds_and_a_chart_that_moves(new_tab, screen):
    tab = new_tab(**screen).visit(steps_per_frame=100)
    assert in_sight(tab, "#intro")
    promised = " ".join(tab(".specimen").text_content().split())
    tab.until(lambda: tab.level_at(0.4, 0.9))
    box, before = tab("#surface").bounding_box(), tab.pictures("#surface canvas")
    assert promised in tab.train().lines
    assert tab.pictures("#surface canvas") != before
    assert (tab("#surface").bounding_box(), tab.page.evaluate("scrollY")) == (box, 0)
    assert in_sight(tab, "#surface")


def test_a_tap_or_a_key_explains_a_word_where_it_stands(new_tab):
    tab = new_tab(**SMALL_PHONE).visit(steps_per_frame=100)
    tab.button("R²").press("Enter")
    expect(tab(".definition:visible")).to_contain_text("1 is perfect")
    tab.page.keyboard.press("Escape")
    expect(tab(".definition:visible")).to_have_count(0)

    tab.visit(dataset="iris", steps_per_frame=100).train()
    places = {"Held-out": ".readout", "commit": "#panels", "Test": "#verdict", "AUC": "#scores"}
    for word, place in places.items():
        tab(place).get_by_role("button", name=word, exact=True).tap()
        expect(tab(".definition:visible b")).to_have_text(word)
        assert in_sight(tab, ".definition:visible"), word
        tab.page.keyboard.press("Escape")


def test_nothing_is_scored_or_pointed_out_before_it_is_there(new_tab):
    tab = new_tab().visit(dataset="iris", steps_per_frame=100)
    figures, panels = tab("#score, #loss-value, #parameter-count"), tab("#panels")
    claims = ("Drag a dot", "▲", "commit", "Drag to replay")
    for _ in range(2):
        expect(figures).to_have_text(["–"] * 3)
        expect(tab("#score-remarks")).to_be_empty()
        assert not [claim for claim in claims if claim in panels.inner_text()]
        tab.train()
        for claim in claims:
            expect(panels).to_contain_text(claim)
        expect(tab(".handle.centre").first).to_have_css("opacity", "1")
        tab.press("Reset")
    tab.write("IF petal_length IS low THEN ODDS OF setosa TIMES 50")
    assert tab.number("#score-before") < 0.4
    tab.field("Dataset").select_option(label="Draw your own")
    expect(tab("#brush")).to_be_visible()
    expect(panels).not_to_contain_text("grey bars")


def test_before_training_each_switch_is_a_grey_bar(tab):
    """Its colour is the stylesheet's for the edge of a field."""
    has_grey = """canvas => {
      const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
      const grey = getComputedStyle(document.getElementById("dataset")).borderColor.match(/\\d+/g);
      return data.join().includes(Array(20).fill([...grey, 255]).join());
    }"""
    tab.until(lambda: tab("#switches").evaluate(has_grey))


def test_the_surface_opens_on_what_matters_most_with_the_review_one_screen_down(tab):
    frame = pd.DataFrame(np.random.default_rng(0).random((300, 3)), columns=["sand", "lime", "age"])
    tab.open_table(csv(frame.assign(y=frame.lime + frame.age**2))).write(
        *(f"IF sand IS {term} THEN y RISES BY 0.01" for term in ("low", "high")),
        "IF lime IS low THEN y FALLS BY 1",
        "IF age IS high THEN y RISES BY 1",
    )
    assert [tab.field(axis).input_value() for axis in ("Across", "Up")] == ["lime", "age"]
    expect(tab("#effects .input").last).to_have_text("sand")
    assert in_sight(tab, "#to-review")
    assert tab("#review").bounding_box()["y"] < 1.1 * tab.page.viewport_size["height"]

    tab.field("Across").select_option("sand")
    tab.train()
    expect(tab.field("Across")).to_have_value("sand")


def test_every_dot_of_a_painting_stays_on_show(new_tab):
    tab = new_tab()
    tab.page.add_init_script(COUNT_DOTS)
    tab.visit(dataset="draw", steps_per_frame=100)
    for value, up in (("1", 0.8), ("0", 0.3)):
        tab("#brush").get_by_text(value, exact=True).click()
        tab.drag(tab.place("#target", 0.25, up), tab.place("#target", 0.75, up))
    tab.finished().rules.first.hover()
    painted = tab.page.evaluate("JSON.parse(sessionStorage.fuzzyweb).work.painted")
    assert tab("#target canvas").nth(1).evaluate("canvas => canvas.dots") == len(painted) > 40


def test_on_a_phone_the_preview_opens_on_its_target_and_the_page_on_its_charts(new_tab):
    tab = new_tab(**SMALL_PHONE).visit()
    tab.pick_file("Open a table", "fans.csv", csv(fans()))
    expect(tab.button("Open and train")).to_be_focused()
    assert in_sight(tab, "#table-task")
    tab.use_table("fans.csv")
    assert in_sight(tab, "#surface")
