"""Users' text stays text, and axe-core finds nothing.

Every browser test also fails on a breach of the content policy or a request to another host.
"""

import pytest
from playwright.sync_api import expect

from tests.browser.driver import PHONE
from tests.browser.samples import csv, fans
from tests.web.client import ROOT

MARKUP = "<img src=x onerror=alert(1)>"


def violations(tab):
    if not tab.page.evaluate("'axe' in window"):
        tab.page.evaluate((ROOT / "node_modules/axe-core/axe.min.js").read_text("utf-8"))
    # Without `preload: false`, axe fetches the style sheets itself.
    found = tab.page.evaluate("axe.run({ preload: false, resultTypes: ['violations'] })")
    return [
        (rule["id"], node["target"], node["failureSummary"])
        for rule in found["violations"]
        for node in rule["nodes"]
    ]


def test_names_that_look_like_markup_stay_text(tab, new_tab):
    frame = fans().replace({"room": {"kitchen": f"room {MARKUP}"}})
    frame["speed"] = (frame.speed > 750).map({True: f"fast {MARKUP}", False: "slow"})
    frame = frame.rename(columns={"temperature": MARKUP, "speed": f"mode {MARKUP}"})
    tab.pick_file("Open a table", f"{MARKUP}.csv", csv(frame))
    expect(tab("#table-name")).to_have_text(f"{MARKUP}.csv")
    expect(tab("#columns tbody th").first).to_have_text(MARKUP)
    expect(tab("main img")).to_have_count(0)

    tab.use_table(MARKUP, "Open and train")
    tab.finished().write(
        f'IF room IS "room {MARKUP}" AND "{MARKUP}" IS high THEN ODDS OF slow TIMES 2'
    )
    tab.type(f"Name of {MARKUP} high", MARKUP)
    expect(tab("#rules")).to_contain_text(f'"{MARKUP}" IS "{MARKUP}"')
    assert "\n".join(tab.lines) in tab("#book-text").text_content()
    tab.rules.last.locator(".rule-text").click()
    tab.ask_at(0.7, 0.6)
    for part in ("#class-legend", "#confusion", "#explanation", "#rules .editor", "#terms"):
        expect(tab(part)).to_contain_text(MARKUP)
    expect(tab("main img")).to_have_count(0)

    report = new_tab(offline=True)
    report.page.set_content(tab.download("Report (HTML)")[1])
    expect(report("body")).to_contain_text(f'"{MARKUP}" IS "{MARKUP}"')
    expect(report("img")).to_have_count(0)


def test_the_content_policy_stops_an_inline_script(tab):
    tab.page.evaluate(
        "document.body.append(Object.assign(document.createElement('script'), {text: 'ran = 1'}))"
    )
    tab.until(lambda: tab.faults)
    assert "Content Security Policy" in tab.faults.pop()
    assert not tab.page.evaluate("'ran' in window")


@pytest.mark.parametrize("theme", ["light", "dark"])
def test_axe_finds_nothing(new_tab, theme):
    tab = new_tab(color_scheme=theme).visit(steps_per_frame=100)
    assert violations(tab) == []
    tab.unfold().press("R²")
    assert violations(tab) == []

    tab.pick_file("Open a table", "fans.csv", csv(fans().assign(constant=1)))
    tab.field("Column to predict").select_option("speed")
    assert violations(tab) == []
    tab.use_table("fans.csv", "Open and train")
    tab.finished().rules.last.get_by_role("switch").click()
    expect(tab("#rules-off")).to_be_visible()
    tab.ask_at(0.6, 0.6)
    tab.page.get_by_text("Type values").click()
    tab.rules.first.locator(".rule-text").click()
    expect(tab("#rules .rows")).to_be_visible()
    tab.press("Write a rule")
    tab("#written").fill("IF nonsense")
    tab.press("Add to the book")
    expect(tab("#writing-mistake")).to_be_visible()
    tab.type("Rules", 0)
    expect(tab.notice).to_contain_text("from 1 to")
    tab.press("Other inputs")
    assert violations(tab) == []

    # Figures that await their replacements can show at any moment.
    expect(tab(".effect").first).to_be_visible()
    expect(tab(".stale:visible")).to_have_count(0)
    tab("#book, #scores, #effects").evaluate_all("all => all.map((e) => e.classList.add('stale'))")
    assert violations(tab) == []


def test_axe_finds_nothing_on_a_phone_with_classes_or_a_brush(new_tab):
    tab = new_tab(viewport=PHONE)
    tab.visit(dataset="iris", steps_per_frame=100, max_rules=3).train()
    tab("#sizes").scroll_into_view_if_needed()
    expect(tab(".size-point").first).to_be_visible()
    tab.press("Save")
    assert violations(tab) == []
    tab.page.keyboard.press("Escape")
    tab.field("Dataset").select_option(label="Draw your own")
    expect(tab("#brush")).to_be_visible()
    assert violations(tab) == []
