"""The main path, in a second browser engine."""

import pytest

from fuzzyweb import RuleBook
from fuzzyweb.assets import build_libraries
from tests.browser.driver import number
from tests.browser.firefox import firefox
from tests.browser.samples import csv, fans
from tests.web.client import Server

pytestmark = pytest.mark.firefox

COLOURS = """["#target canvas", "#surface canvas", "#curves-x", "#switches", "#loss"]
.map((chart) => {
  const { width, height } = $(chart);
  const { data } = $(chart).getContext("2d").getImageData(0, 0, width, height);
  return new Set(new Uint32Array(data.buffer)).size;
})"""
LINES = "$$('#rules .printed').map((rule) => rule.textContent)"


def test_from_the_demo_to_a_saved_book_of_a_table(tmp_path):
    build_libraries()
    (tmp_path / "fans.csv").write_text(csv(fans()))
    with Server() as server, firefox(tmp_path) as tab:
        tab.visit(f"http://{server.address}/?steps_per_frame=100")
        tab.shows("#status", "Ready")
        tab.click("#train-button[aria-disabled=false]")
        tab.shows("#status", "Finished")
        assert len(tab.value(LINES)) == 4
        assert min(tab.value(COLOURS)) > 20
        assert tab.value("document.documentElement.scrollWidth <= innerWidth")

        tab.pick_file("#table-file", tmp_path / "fans.csv")
        tab.click("dialog button", "Open and train")
        tab.shows("#watch", "fans.csv")
        tab.shows("#status", "Finished")
        assert number(tab.value("$('#score').textContent")) > 0.9
        tab.click("#surface")
        tab.shows(".headline", "temperature")

        learned = tab.value(LINES)
        tab.click("#rules [role=switch]")
        tab.shows("#rules-off", learned[0])
        tab.click("button", "Save")
        tab.click("#formats button", "Rule book (JSON)")
        saved = tmp_path / "fans-rules.json"
        tab.until(lambda: saved.exists() and saved.stat().st_size)
        assert list(map(str, RuleBook.load(saved).rules)) == learned[1:]

        tab.visit(tab.value("location.href"))
        tab.shows("#rules-off", learned[0])
        assert tab.value(LINES) == learned[1:]
        assert tab.faults == []
