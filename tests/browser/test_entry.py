"""What a person types or clicks arrives as they meant it."""

from playwright.sync_api import expect

from tests.browser.books import FAN_EFFECTS, loans, with_fan_effects
from tests.browser.samples import FAN_RULES, csv


def test_clicking_a_terms_name_selects_it(fan):
    fan.field("Name of temperature high").click()
    fan.page.keyboard.type("hot\n")
    expect(fan("#rules .printed")).to_have_text([r.replace("high", "hot") for r in FAN_RULES])


def test_a_centre_typed_past_its_neighbour_is_refused_and_the_next_entry_stays_with_its_term(fan):
    before = fan.book.terms
    fan.field("Exact centre of temperature low").click()
    fan.page.keyboard.type("39")
    fan.page.keyboard.press("Tab")
    expect(fan.notice).to_contain_text("low must stay below medium")
    fan.page.keyboard.type("4.5\n")
    low = ("temperature", "low")
    fan.until(lambda: "width 4.5" in fan("#book-text").text_content())
    assert fan.book.terms == before | {low: (*before[low][:2], 4.5)}


def test_a_typed_number_is_kept_to_its_last_digit(new_tab):
    tab = with_fan_effects(new_tab())
    tab.type("Exact centre of temperature medium", 32.25)
    expect(tab("#book-text")).to_contain_text("TERM medium: at 32.25")
    expect(tab.field("Exact centre of temperature medium")).to_have_value("32.25")
    expect(tab.rules.first).to_contain_text("from 32.25")


def test_no_press_of_a_held_arrow_key_is_lost(new_tab):
    tab = with_fan_effects(new_tab())
    tab.open_rule(FAN_EFFECTS[0])
    tab.field("Then speed").focus()
    for _ in range(30):
        tab.page.keyboard.down("ArrowUp")
    expect(tab.rules.first.locator(".printed")).to_contain_text("RISES BY 750")
    expect(tab.field("Then speed")).to_have_value("750")


def test_a_frame_does_not_overwrite_a_field_that_is_being_typed_in(new_tab):
    tab = with_fan_effects(new_tab())
    tab.field("Exact centre of temperature low").click()
    tab.page.keyboard.type("12\n")
    tab.page.keyboard.type(".5")
    expect(tab("#book-text")).to_contain_text("TERM low: at 12 ")
    tab.page.keyboard.press("Enter")
    expect(tab("#book-text")).to_contain_text("TERM low: at 12.5 ")


def test_a_probability_is_typed_as_it_is_printed(new_tab):
    line = "IF months IS high THEN risk IS bad (70%) OR good (30%)"
    tab = new_tab().begin_with(line, table=csv(loans()))
    tab.open_rule("months")
    expect(tab.field("Then probability of bad")).to_have_value("70")
    for typed, rest in (("90", "10"), ("66.7", "33.3")):
        tab.type("Then probability of bad", typed)
        expect(tab("#rules .printed")).to_contain_text(f"bad ({typed}%) OR good ({rest}%)")
        expect(tab.field("Then probability of good")).to_have_value(rest)
    tab.type("Then probability of bad", 120)
    expect(tab.notice).to_contain_text("from 0% to 100%")
    expect(tab.field("Then probability of bad")).to_have_value("66.7")


def test_a_double_click_adds_a_rule_once_and_presses_nothing_else(fan):
    lines = fan.lines
    for delay in (0, 250):  # the second click comes before the answer, or after it
        fan.press("Write a rule")
        fan("#written").fill("IF humidity IS high THEN speed IS 900")
        fan.button("Add to the book").dblclick(delay=delay)
        expect(fan.rules).to_have_count(len(lines) + 1)
        expect(fan(".editor")).to_have_count(0)
        fan.press("Undo")
        expect(fan("#rules .printed")).to_have_text(lines)
