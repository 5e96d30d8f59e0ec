"""The panels of a book of effects: its knots, and its switches by rule number."""

import numpy as np
import pytest
from playwright.sync_api import expect

from tests.browser.samples import csv, fans


def test_a_knot_on_a_logarithmic_axis_moves_by_the_distance_dragged(new_tab):
    frame = fans().assign(dose=10 ** np.linspace(-6, 6, 200)).sample(frac=1, random_state=0)
    line = "IF dose IS AT LEAST medium THEN speed RISES BY 100"
    tab = new_tab().begin_with(line, table=csv(frame[["dose", "humidity", "speed"]]))
    expect(tab("#curves-x-handles .width")).to_have_count(0)
    knot = tab.field("dose medium centre")
    before, box = knot.get_attribute("aria-valuenow"), knot.bounding_box()
    x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2

    tab.page.mouse.click(x, y)
    tab.drag((x, y), (x - 25, y))
    tab.until(lambda: knot.bounding_box()["x"] == pytest.approx(box["x"] - 25, abs=1))
    assert float(knot.get_attribute("aria-valuenow")) < float(before) / 3
    tab.page.keyboard.press("Control+z")
    expect(knot).to_have_attribute("aria-valuenow", before)


def test_pointing_at_a_switch_lights_the_rule_of_its_number(xor):
    xor.rules.first.get_by_role("switch").click()
    expect(xor.rules).to_have_count(3)
    assert "rule 1 0.00, rule 2 1.00" in xor("#switches").get_attribute("aria-label")
    lit = []
    for up in np.linspace(0.98, 0.2, 14):
        xor.page.mouse.move(*xor.place("#switches", 0.3, up))
        lit += xor("#rules .lit .printed").all_text_contents()
    assert list(dict.fromkeys(lit)) == xor.lines
