"""The live demo: its controls, its link, and the promise that the rules shown are the model."""

import re
from urllib.parse import parse_qs, urlsplit

import pytest
from playwright.sync_api import expect

from tests.browser.driver import PHONE, number

PANELS = ["#target", "#surface", "#curves-x", "#curves-y", "#switches", "#loss"]
SPOTS = [(0.2, 0.25), (0.25, 0.85), (0.5, 0.6), (0.75, 0.3)]
PRESS_WHEN_ENABLED = """button => void new MutationObserver(() => {
  if (button.ariaDisabled === "true") return;
  button.click();
  button.dataset.pressed = true;
}).observe(button, { attributeFilter: ["aria-disabled"] })"""


def link_of(tab):
    return {name: values[0] for name, values in parse_qs(urlsplit(tab.page.url).query).items()}


def test_xor_ends_with_its_truth_table_in_view(tab):
    expect(tab.status).to_have_text("Ready")
    assert tab.level_at(0.2, 0.25) == pytest.approx(tab.level_at(0.25, 0.85), abs=0.1)
    tab.train()

    found = {
        (x0, x1): round(float(y))
        for line in tab.lines
        for x0, x1, y in re.findall(r"IF x0 IS (\w+) AND x1 IS (\w+) THEN y IS (\S+)", line)
    }
    terms = ("low", "high")
    assert found == {(x0, x1): int(x0 != x1) for x0 in terms for x1 in terms}
    expect(tab.rules).to_have_count(4)
    expect(tab("#rule-count")).to_have_text("4")
    assert tab.number("#score") >= 0.95
    switches = re.findall(r"\d\.\d\d", tab("#switches").get_attribute("aria-label"))
    assert sorted(round(float(value)) for value in switches) == [0, 0, 1, 1, 1, 1]
    for selector in ["#controls", *PANELS, ".rule-lists", "#otherwise"]:
        expect(tab(selector)).to_be_in_viewport(ratio=1)


@pytest.mark.parametrize("dataset", ["xor", "peaks"])
def test_the_rules_on_the_screen_give_the_prediction_and_the_picture(new_tab, dataset):
    tab = new_tab().visit(dataset=dataset, steps_per_frame=100).train()
    book = tab.book
    low, high = re.search(
        r"OUTPUT y: range (\S+) to (\S+)", tab("#book-text").text_content()
    ).groups()
    for spot in SPOTS:
        point, prediction = tab.ask_at(*spot)
        assert number(prediction) == pytest.approx(book.predict(point), abs=6e-4)
        coloured = float(low) + tab.level_at(*spot) * (float(high) - float(low))
        assert coloured == pytest.approx(book.predict(point), abs=0.04)


def test_step_pause_and_reset(new_tab):
    tab = new_tab().visit()
    for step in ("1", "2"):
        tab.press("Step")
        expect(tab("#step")).to_have_text(step)
    expect(tab.status).to_have_text("Paused")
    expect(tab("#draft")).to_be_visible()
    expect(tab("#rule-count")).to_have_text(str(tab.rules.count()))

    # A slow test could miss the whole run, so the page presses Pause as soon as it can be pressed.
    tab.button("Pause").evaluate(PRESS_WHEN_ENABLED)
    tab.press("Train")
    expect(tab.button("Pause")).to_have_attribute("data-pressed", "true")
    expect(tab.status).to_have_text("Paused")
    paused_at = tab.number("#step")
    tab.press("Step")
    expect(tab("#step")).to_have_text(f"{paused_at + 1:.0f}")

    tab.press("Reset")
    expect(tab.status).to_have_text("Ready")
    expect(tab("#step")).to_have_text("0")
    expect(tab.rules).to_have_count(0)


def test_rate_and_speed_apply_during_a_run(new_tab):
    tab = new_tab().visit()
    tab.press("Step")
    tab.type("Learning rate", 0.05)
    tab.type("Speed", 100)
    tab.until(lambda: link_of(tab)["steps_per_frame"] == "100")
    assert link_of(tab)["learning_rate"] == "0.05"
    expect(tab("#step")).to_have_text("1")
    tab.train()
    expect(tab("#draft")).to_be_hidden()


def test_a_link_repeats_a_run(tab, new_tab):
    tab.field("Dataset").select_option(label="Step")
    expect(tab("#watch")).to_contain_text("Step")
    tab.type("Rules", 4)
    tab.type("Seed", 7)
    tab.until(lambda: link_of(tab)["seed"] == "7")
    tab.train()
    token = tab.page.evaluate("JSON.parse(sessionStorage.fuzzyweb).token")
    assert token not in tab.page.url

    other = new_tab().visit(**link_of(tab))
    expect(other.field("Rules")).to_have_value("4")
    assert other.train().book == tab.book


def test_bad_settings_are_refused_with_their_range(new_tab):
    tab = new_tab().visit(max_rules="many")
    expect(tab.notice).to_contain_text("This link's settings were not used")
    tab.type("Rules", 5000)
    expect(tab.notice).to_contain_text("from 1 to")
    expect(tab.field("Rules")).to_have_value("6")


def test_every_data_set_opens_and_says_what_to_watch(tab):
    inputs = {"Step": 2, "Peaks": 2, "Sparse (5D)": 5, "Random (5D)": 5}
    for title, count in (inputs | {"Iris": 4, "Wine": 13, "Diabetes": 10, "XOR": 2}).items():
        tab.field("Dataset").select_option(label=title)
        expect(tab("#watch")).to_have_text(re.compile(rf"{re.escape(title)}\.\s.*Watch"))
        expect(tab("#input-count")).to_have_text(str(count))
        tab.press("Step")
        expect(tab("#step")).to_have_text("1")


def test_the_axes_follow_the_rules_until_the_user_picks(new_tab):
    tab = new_tab().visit(dataset="sparse", steps_per_frame=100)
    expect(tab.field("Up")).to_have_value("x1")
    tab.train()
    expect(tab.field("Across")).to_have_value("x0")
    expect(tab.field("Up")).to_have_value("x3")
    assert tab.level_at(0.2, 0.3) < 0.3 < 0.7 < tab.level_at(0.2, 0.9)

    tab.field("Up").select_option("x1")
    expect(tab("#curves-y-title")).to_contain_text("x1")
    expect(tab.field("Most important")).not_to_be_checked()
    tab.press("Other inputs")
    tab.type("x3", 1)
    tab.until(lambda: tab.level_at(0.2, 0.3) > 0.7)
    tab.type("x3", 0)
    tab.until(lambda: tab.level_at(0.2, 0.3) < 0.3)


def test_the_keyboard_alone_trains_asks_and_edits(tab):
    keys = tab.page.keyboard

    def tab_to(locator):
        for _ in range(80):
            keys.press("Tab")
            if locator.evaluate("element => element === document.activeElement"):
                return
        pytest.fail(f"Tab never reaches {locator}.")

    tab_to(tab.button("Train"))
    keys.press("Enter")
    tab.finished()
    tab_to(tab("#surface"))
    keys.press("Shift+ArrowRight")
    expect(tab(".headline")).to_contain_text("At x0 = 0.625, x1 = 0.5")
    keys.press("Escape")
    expect(tab("#explanation")).to_be_hidden()

    tab_to(tab.rules.first.get_by_role("switch"))
    expect(tab.rules.first).to_have_class(re.compile("lit"))
    keys.press("Space")
    expect(tab.rules).to_have_count(3)
    expect(tab("#rules-off").get_by_role("switch")).to_be_focused()
    keys.press("Control+z")
    expect(tab.rules).to_have_count(4)


def test_the_theme_follows_the_system_until_the_user_picks(new_tab):
    tab = new_tab(color_scheme="dark").visit()
    expect(tab("html")).to_have_attribute("data-theme", "dark")
    dark = tab.pictures("#switches")
    tab.press("Dark theme")
    assert tab.pictures("#switches") != dark
    tab.page.reload()
    expect(tab("html")).to_have_attribute("data-theme", "light")


def test_a_phone_gets_sharp_panels_and_no_sideways_scroll(new_tab):
    tab = new_tab(viewport=PHONE, device_scale_factor=2, has_touch=True, is_mobile=True)
    tab.visit(dataset="iris", steps_per_frame=100).train()
    tab("#surface").tap()
    tab.page.get_by_role("link", name="See the explanation").tap()
    expect(tab(".headline")).to_be_in_viewport()
    tab.rules.first.locator(".rule-text").tap()
    expect(tab(".editor")).to_be_visible()
    expect(tab.button("Train")).to_be_in_viewport()

    assert tab.page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]
    densities = tab("#panels canvas:visible").evaluate_all(
        "all => all.map((c) => c.width / c.clientWidth)"
    )
    assert densities == pytest.approx([2] * len(densities), abs=0.02)
