"""What a person decided stays decided, and whatever else changes is said."""

import re

import pytest
from playwright.sync_api import expect

from tests.browser.books import explain
from tests.browser.samples import csv, fans
from tests.browser.test_nothing_is_lost import KEEP, recent
from tests.web.client import Client

TABLE = csv(fans())

NOTE_PERSIST = "navigator.storage.persist = async () => (window.askedToLast = true);"

# Frames reach the page late, so that each one shows what was typed a while ago.
SLOW_FRAMES = "window.requestAnimationFrame = (draw) => setTimeout(draw, 150);"


@pytest.fixture(scope="module")
def saved(page_server):
    with Client(page_server).open("xor", steps_per_frame=100) as client:
        return client.use_table(TABLE.encode()).finish().download("json")


def with_book(tab, saved):
    tab.begin_with(table=TABLE, name="fans.csv").drop("fans.json", saved)
    expect(tab.notice).to_contain_text("scored on the data in use")
    expect(tab.rule("kitchen").first).to_be_visible()
    return tab


@pytest.fixture
def learned(new_tab, saved):
    return with_book(new_tab(), saved)


def number_of(rule):
    return rule.locator(".rule-text").get_attribute("data-number")


def expect_pinned(tab, name, pinned=True):
    expect(tab.button(f"Pin {name}")).to_have_attribute("aria-pressed", str(pinned).lower())


def set_monotone(tab, *names):
    tab.page.get_by_text("Monotone inputs").click()
    for name in names:
        tab.field(f"As {name} rises").select_option("never falls")
    expect(tab("#monotone-count")).to_have_text(f"{len(names)} set")


def test_an_edit_pins_what_it_touched_and_training_says_what_it_changed(learned):
    tab, number = learned, number_of(learned.rules.first)
    tab.rules.first.locator(".rule-text").click()
    tab.type("Then speed", 777)
    expect(tab("#edit-said")).to_have_text(f"Pinned, so that training keeps it: rule {number}.")
    tab("#start .rule-text").click()
    tab.type("Start speed", 333)
    tab.type("Exact centre of temperature high", 38.5)
    expect(tab("#edit-said")).to_contain_text("the term temperature high")
    expect(tab("#edit-said")).to_contain_text("terms that moved")

    tab.train()
    expect(tab.rule("BY 777")).to_have_count(1)
    expect(tab("#start")).to_contain_text("333")
    expect(tab.field("Exact centre of temperature high")).to_have_value("38.5")
    expect(tab("#what-changed")).to_contain_text(re.compile(r"After training: Rules? \d"))
    expect(tab("#what-changed")).to_be_in_viewport()
    for name in (f"rule {number}", "temperature high"):
        expect_pinned(tab, name)
        tab.press(f"Pin {name}")
        expect_pinned(tab, name, pinned=False)
    tab.press("Pin START")
    expect(tab.button("Pin START")).to_be_hidden()
    expect(tab("#what-changed")).to_be_hidden()


def test_a_draft_is_pinned_as_it_is_on_screen(new_tab):
    tab = new_tab().begin_with(table=TABLE).pause_at(12)
    rule = tab.rule("temperature").first

    def reading(rule):
        meanings = rule.locator(".condition").evaluate_all("all => all.map(c => c.dataset.meaning)")
        return rule.locator(".printed").text_content(), meanings

    number, seen = number_of(rule), reading(rule)
    tab.press(f"Pin rule {number}")
    expect_pinned(tab, f"rule {number}")
    pinned = tab.rules.filter(has=tab.button(f"Pin rule {number}"))
    assert reading(pinned) == seen
    tab.train()
    assert reading(pinned) == seen


def test_writing_says_how_it_was_read_and_what_else_it_changed(learned):
    tab, said = learned, learned("#edit-said")
    tab.write("if room = hall or office and humidity > 50 then speed increases by 100")
    read = "IF room IS ONE OF hall, office AND humidity IS AT LEAST over_50 THEN"
    expect(said).to_contain_text(read)
    expect(said).to_contain_text("humidity IS high now means")
    number = number_of(tab.rule("RISES BY 100"))
    tab.write(f"{read} speed RISES BY 7")
    expect(said).to_contain_text(re.compile(f"replaced rule {number}, which said: .* BY 100"))
    tab.write("INPUT humidity", "TERM over_50: at 60")
    expect(said).to_contain_text(f"In rule {number}, humidity IS AT LEAST over_50 now means")

    tab.field(f"Use rule {number}").click()
    tab.press(f"Delete rule {number}")
    expect(tab("#rules-off")).to_be_hidden()
    tab.write("IF humidity IS low THEN speed FALLS BY 3")
    assert number_of(tab.rule("FALLS BY 3")) != number

    tab.press("Write a rule")
    tab("#written").fill("IF humidity between 30 and 40 THEN speed RISES BY 5")
    tab.press("Add to the book")
    expect(tab("#writing-mistake")).to_contain_text("for example")
    advised = tab("#writing-mistake").inner_text().split("for example: ")[1]
    count = tab.rules.count()
    tab("#written").fill(advised)
    tab.press("Add to the book")
    expect(tab.rules).to_have_count(count + 2)


def test_switching_a_rule_off_offers_to_leave_its_input_out(learned):
    tab = learned.write("IF humidity > 80 THEN speed RISES BY 9")
    number = number_of(tab.rule("room").first)
    tab.field(f"Use rule {number}").click()
    tab.press("Leave out room altogether")
    expect(tab.notice).to_contain_text(re.compile(rf"Left out room\. Rules? .*{number}.* gone"))
    expect(tab("#rules-off")).to_be_hidden()
    tab.train()
    expect(tab.rule("room")).to_have_count(0)
    expect(tab.rule("RISES BY 9").last).to_contain_text("humidity")
    expect(tab("#rules .confirmed").first).to_be_visible()
    tab.press("Columns")
    expect(tab.dialog).to_contain_text("from 2 inputs")


def test_other_columns_keep_the_link_and_the_directions_that_still_apply(tab):
    table = fans().assign(speed=lambda rows: rows.speed + 2000)
    tab.open_table(csv(table), "fans.csv").field("Scale of effects").select_option("log")
    set_monotone(tab, "temperature", "humidity")
    tab.press("Columns")
    tab.field("Use of humidity").select_option("unused")
    tab.use_table("fans.csv")
    expect(tab.notice).to_contain_text("no longer applies: monotone humidity.")
    expect(tab("#monotone-count")).to_have_text("1 set")
    expect(tab.field("Scale of effects")).to_have_value("log")

    tab.press("Columns")
    tab.field("Column to predict").select_option("room")
    tab.use_table("fans.csv")
    expect(tab.notice).to_contain_text("the log link")
    expect(tab.field("Scale of effects")).to_have_value("identity")


def test_a_direction_that_was_not_trained_outlasts_a_restart(new_tab, new_server, saved):
    with new_server() as server:
        tab, bare = with_book(new_tab(server), saved), new_tab(server).visit()
        for each in (tab, bare.open_table(TABLE, "fans.csv")):
            set_monotone(each, "humidity")
    with new_server(port=server.port):
        expect(tab.notice).to_contain_text("restored")
        expect(bare.notice).to_contain_text("Open the table again")
        for each, then in ((tab, "Keep my rules"), (bare, "Open only")):
            each.online().open_table(TABLE, "fans.csv", then)
            expect(each("#monotone-count")).to_have_text("1 set")


def test_adopting_a_smaller_book_keeps_the_larger_under_recent(new_tab, saved):
    tab = with_book(new_tab(), saved)
    count = tab.rules.count()
    tab("#sizes").scroll_into_view_if_needed()
    tab.page.get_by_role("button", name="Adopt 1 rule").click()
    expect(tab.rules).to_have_count(1)
    expect(tab("#edit-said")).to_contain_text("gone")
    tab.until(lambda: len(recent(tab)) == 2)
    assert [entry.splitlines()[1].split()[0] for entry in recent(tab)] == ["1", str(count)]


def test_recent_drops_only_learned_books_and_asks_for_lasting_storage(new_tab):
    tab = new_tab()
    tab.page.add_init_script(NOTE_PERSIST)
    tab.visit()
    for edited in (False, True):
        assert not tab.page.evaluate("window.askedToLast")
        for n in range(32):
            title = f"{'edited' if edited else 'learned'} {n}"
            work = {"id": title, "title": title, "dataset": "xor", "edited": edited, "painted": []}
            tab.page.evaluate(KEEP, work | {"book": {"text": title}})
    kinds = [entry.split()[0] for entry in recent(tab)]
    assert (kinds.count("edited"), kinds.count("learned")) == (32, 30)
    assert tab.page.evaluate("window.askedToLast")


def test_a_new_seed_in_the_address_applies_to_the_table_in_hand(tab):
    tab.open_table(TABLE, "fans.csv")
    expect(tab.page).to_have_url(re.compile("dataset=table"))
    tab.page.goto(tab.page.url.replace("seed=0", "seed=5"))
    expect(tab.online().field("Seed")).to_have_value("5")
    expect(tab("#watch")).to_contain_text("fans.csv")


def dots(tab):
    return tab.pictures("#target canvas:nth-of-type(2)")


def paint(tab, value, up):
    tab("#brush").get_by_text(str(value), exact=True).click()
    tab.drag(tab.place("#target", 0.25, up), tab.place("#target", 0.85, up))


def test_a_painting_outlasts_a_new_seed_and_replays_with_the_points_of_each_step(new_tab):
    tab = new_tab().visit(dataset="draw", steps_per_frame=100)
    paint(tab, 1, 0.3)
    paint(tab, 0, 0.5)
    first, early = tab.finished().number("#step"), dots(tab)
    paint(tab, 1, 0.8)
    tab.until(lambda: tab.number("#step") > first)
    last, late = tab.finished().number("#step"), dots(tab)
    assert early != late
    tab("#loss").focus()
    tab.page.keyboard.press("End")
    while tab.number("#step") >= first:
        step = tab("#step").inner_text()
        tab.page.keyboard.press("ArrowLeft")
        expect(tab("#step")).not_to_have_text(step)
    tab.until(lambda: dots(tab) == early)
    tab.page.keyboard.press("End")
    tab.until(lambda: tab.number("#step") == last)

    tab.visit(dataset="draw", seed=5)
    expect(tab.field("Seed")).to_have_value("5")
    tab.until(lambda: dots(tab) == late)


@pytest.mark.parametrize("buttons", [["Go on from this step", "Step"], ["Step"]])
def test_a_replay_goes_on_with_the_next_step(tab, buttons):
    tab.pause_at(12)("#loss").focus()
    tab.page.keyboard.press("Home")
    for _ in range(8):
        tab.page.keyboard.press("ArrowRight")
    expect(tab("#step")).to_have_text("8")
    for name in buttons:
        tab.press(name)
    expect(tab("#step")).to_have_text("9")
    expect(tab("#loss")).to_have_attribute("aria-valuemax", "9")


def test_number_fields_take_a_decimal_comma_and_ctrl_z_undoes_the_book(xor):
    xor.type("Learning rate", "0,05")
    expect(xor.field("Learning rate")).to_have_value("0.05")
    before = xor.lines
    xor.rules.first.locator(".rule-text").click()
    for typed, read in (("0,05", "0.05"), ("1,250", "1250")):
        xor.field("Then y").click(click_count=3)
        xor.page.keyboard.type(f"{typed}\n")
        expect(xor.field("Then y")).to_have_value(read)
    xor.page.keyboard.type("7")
    xor.page.keyboard.press("Control+z")  # takes back only the typing
    expect(xor.field("Then y")).to_have_value("1250")
    for value in ("0.05", "0"):
        xor.page.keyboard.press("Control+z")
        expect(xor.field("Then y")).to_have_value(value)
    assert xor.lines == before


def test_fast_typing_of_values_drops_none(new_tab):
    tab = new_tab()
    tab.page.add_init_script(SLOW_FRAMES)
    explain(tab.visit(dataset="sparse").write("IF x0 IS low THEN y IS 0"))
    tab.field("Value of x0").click()
    for n in range(5):
        tab.page.keyboard.type(f"0.{n}1", delay=25)
        tab.page.keyboard.press("Tab")
    tab.page.reload()
    for n in range(5):
        expect(tab.field(f"Value of x{n}")).to_have_value(f"0.{n}1")
