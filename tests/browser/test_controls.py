"""Controls do what they show: the settings, the link and the brush."""

from urllib.parse import parse_qs, urlsplit

from playwright.sync_api import expect

from tests.browser.samples import csv, fans

# Safari's limit, which a test can lift.
RATIONED_HISTORY = """
const replaceState = history.replaceState.bind(history);
history.replaceState = (...details) => {
  if (window.isRationed) throw new DOMException("Too many calls", "SecurityError");
  replaceState(...details);
};
"""


def link(tab):
    return {name: values[-1] for name, values in parse_qs(urlsplit(tab.page.url).query).items()}


def points(tab):
    kept = "JSON.parse(sessionStorage.fuzzyweb).work?.painted ?? []"
    return tab.page.evaluate(kept)


def test_no_fast_or_held_step_is_lost(tab):
    seed = tab.field("Seed")
    plus = tab(".stepper").filter(has=seed).locator(".nudge").last
    seed.focus()
    for _ in range(60):
        tab.page.keyboard.down("ArrowUp")
    plus.click(click_count=15)
    tab.until(lambda: link(tab)["seed"] == "75")
    expect(seed).to_have_value("75")

    tab.page.mouse.down()
    tab.until(lambda: int(seed.input_value()) >= 80)
    tab.page.mouse.up()
    held = seed.input_value()
    tab.press("Step")
    expect(tab("#step")).to_have_text("1")
    assert link(tab)["seed"] == seed.input_value() == held


def test_an_empty_field_is_auto_or_is_refused_by_its_label(new_tab):
    tab = new_tab().visit(dataset="iris", max_rules=3)
    tab.type("Rules", "")
    expect(tab.field("Rules")).to_have_value("auto")
    tab.until(lambda: link(tab)["max_rules"] == "auto")
    tab.field("Rules").press("ArrowDown")
    expect(tab.field("Rules")).to_have_value("15")
    tab.type("Learning rate", "")
    expect(tab.notice).to_contain_text("Learning rate must be a number")
    expect(tab.field("Learning rate")).to_have_value("0.1")


def test_settings_apply_when_an_edited_book_trains_on(new_tab):
    tab = new_tab().begin_with(table=csv(fans())).train()
    expect(tab("#rules")).to_contain_text(" BY ")
    tab.type("Name of temperature high", "hot")
    expect(tab("#edit-effect")).to_be_visible()
    assert len(tab.lines) > 2
    tab.type("Rules", 2)
    tab.type("Conditions per rule", 1)
    tab.train()
    assert len(tab.lines) <= 2
    assert not any(" AND " in line for line in tab.lines)
    tab.field("Scale of effects").select_option("log")
    expect(tab.button("Bring it back")).to_be_visible()
    expect(tab.train()("#rules")).to_contain_text(" TIMES ")


def test_the_link_repeats_the_run_or_the_page_says_that_it_does_not(new_tab):
    tab = new_tab().visit(dataset="diabetes", seed=3, monotone="bmi:-1", steps_per_frame=100)
    tab.type("Rules", 3)
    lines = tab.train().lines
    assert link(tab)["monotone"] == "bmi:-1"
    expect(tab("#unrepeatable")).to_be_hidden()
    other = new_tab()
    other.page.goto(tab.page.url)
    assert other.online().train().lines == lines

    tab.rules.first.get_by_role("switch").click()
    expect(tab("#unrepeatable")).to_contain_text("edited")
    tab.press("Undo")
    expect(tab("#unrepeatable")).to_be_hidden()


def test_a_link_resets_the_settings_that_it_does_not_name(new_tab):
    plain = new_tab().visit(dataset="peaks", n_terms=3)
    tab = new_tab().visit(seed=9, learning_rate=0.5, steps_per_frame=20, max_conditions=1)
    tab.visit(dataset="peaks", n_terms=3)
    expect(tab("#watch")).to_contain_text("Peaks")
    tab.until(lambda: link(tab) == link(plain))
    expect(tab.field("Seed")).to_have_value("0")


def test_a_browser_that_refuses_to_change_the_url_breaks_nothing_and_catches_up(new_tab):
    tab = new_tab()
    tab.page.add_init_script(RATIONED_HISTORY)
    tab.visit().page.evaluate("window.isRationed = true")
    tab.type("Seed", 8)
    tab.press("Step")
    expect(tab("#step")).to_have_text("1")
    assert link(tab)["seed"] == "0"
    tab.page.evaluate("window.isRationed = false")
    tab.until(lambda: link(tab)["seed"] == "8")


def test_a_stroke_is_undone_whole_and_a_painting_waits_to_be_chosen_again(new_tab):
    tab = new_tab().visit(dataset="draw", steps_per_frame=100)
    for value, up in (("1", 0.8), ("0", 0.3)):
        tab("#brush").get_by_text(value, exact=True).click()
        tab.drag(tab.place("#target", 0.25, up), tab.place("#target", 0.75, up))
    both, lines = points(tab.finished()), tab.lines
    assert {point[2] for point in both} == {0, 1}

    tab.field("Dataset").select_option("peaks")
    expect(tab.rules).to_have_count(0)
    tab.field("Dataset").select_option(label="Draw your own")
    expect(tab("#rules .printed")).to_have_text(lines)
    assert points(tab) == both

    tab("#brush").get_by_text("Eraser").click()
    tab.drag(*(tab.place("#target", across, 0.3) for across in (0.3, 0.5)))
    tab.until(lambda: len(points(tab)) < len(both))
    tab.press("Undo")
    tab.until(lambda: points(tab) == both)
    for _ in range(3):  # the two changes of data set, and the second stroke
        tab.press("Undo")
    tab.until(lambda: points(tab) == [point for point in both if point[2] == 1])
    expect(tab.rules).to_have_count(0)
