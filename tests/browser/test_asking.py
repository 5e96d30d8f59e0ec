"""The interval, the searches and a later table, as a user works them."""

import re

import pytest
from playwright.sync_api import expect

from tests.browser.books import explain, with_loan_effects
from tests.browser.driver import PHONE
from tests.browser.samples import csv
from tests.browser.test_safety import MARKUP, violations
from tests.web.samples import engines

HAS_GREY = """(canvas) => {
  const [x, y] = [0.3 * canvas.width, 0.15 * canvas.height];
  return canvas.getContext("2d").getImageData(x, y, 1, 1).data[3] > 100;
}"""


def unfold(tab, summary):
    tab.page.get_by_text(summary, exact=True).press("Enter")


def assert_fits_and_is_accessible(tab):
    assert tab.page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]
    assert violations(tab) == []


def test_a_refused_loan_gets_reasons_changes_and_bounds_by_keyboard_on_a_phone(new_tab):
    tab = new_tab(viewport=PHONE, color_scheme="dark")
    explain(with_loan_effects(tab), months=70, savings="none")
    expect(tab("#reasons li").last).to_have_text("Rule 2: savings is none, so the odds of bad ×4.")
    unfold(tab, "What would change it")
    tab.field("Vary savings").press("Space")
    tab.button("Find changes").press("Enter")
    change = tab("#what-would-change li button")
    expect(change).to_have_text(re.compile(r"Change months from 70 to \d+: risk is good"))
    change.press("Enter")
    expect(tab(".prediction")).to_have_text("good")
    expect(change).to_have_attribute("aria-pressed", "true")
    expect(change).to_be_focused()
    tab.press("Back to the row")
    expect(tab.field("Value of months")).to_have_value("70")

    unfold(tab, "The most and the least")
    tab.field("Values of savings").select_option(["some", "plenty"])
    tab.type("Least months", 60)
    ends = tab("#most-and-least li button")
    expect(ends.first).to_contain_text("months is 60")
    ends.last.press("Enter")
    expect(tab.field("Value of savings")).not_to_have_value("none")
    tab.until(lambda: tab.number("#explanation tfoot .contribution") == pytest.approx(3 / 4))
    assert_fits_and_is_accessible(tab)


def test_refits_then_a_later_table_with_and_without_its_target(new_tab):
    tab = new_tab(viewport=PHONE)
    named = {"oil": MARKUP}
    tab.begin_with(table=csv(engines().rename(columns=named))).type("Rules", 3)
    tab.train().field("Across").select_option("load")
    tab.field("Up").select_option("speed")
    expect(tab("#surface-caption")).to_contain_text("Grey is beyond the data")
    tab.until(lambda: tab("#surface canvas").nth(1).evaluate(HAS_GREY))
    explain(tab, load=8.5, speed=2)
    expect(tab("#interval")).to_contain_text("Its 90% interval is")
    expect(tab("#explanation .caution")).to_contain_text("like no training row")
    for part in ("#verdict", "#baselines-refits"):
        expect(tab(part)).to_contain_text("rows that 5 refits left out")
    expect(tab(".effect .whisker")).to_have_count(2)

    later = engines(300, seed=1).query("load > 5")
    tab.open_table(csv(later.rename(columns=named)), "later.csv", "Keep my rules")
    tab.field("Scores by").select_option(MARKUP)
    expect(tab("#groups tbody th")).to_have_text(["new", "old"])
    for words in ("all 1", "intervals hold for", "Confirmed.", "load is over", MARKUP):
        expect(tab("#later")).to_contain_text(words)
    expect(tab("main img")).to_have_count(0)
    assert_fits_and_is_accessible(tab)

    bare = later.drop(columns="heat").rename(columns=named)
    tab.open_table(csv(bare), "bare.csv", "Keep my rules")
    expect(tab("#later")).to_contain_text("no values of heat")
    expect(tab("#shifts")).to_contain_text("load is over")
    expect(tab("#scores")).to_be_hidden()
