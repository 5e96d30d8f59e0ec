"""A Mamdani or Sugeno system on the page, from its file to a tuned or a smaller one."""

import re

import pytest
from playwright.sync_api import expect

from fuzzyweb import RuleBook
from tests.browser.books import column, explain
from tests.browser.driver import PHONE
from tests.browser.samples import csv
from tests.browser.test_legibility import assert_legible, labels
from tests.browser.test_nothing_is_lost import reopen
from tests.browser.test_safety import MARKUP, violations
from tests.web.samples import FAN, VALVE, fan_log, large_system

FAN_LINES = [str(rule) for rule in RuleBook.loads(FAN).rules]


def opened(tab, name, text):
    tab.drop(name, text)
    expect(tab("#watch")).to_contain_text(name)
    expect(tab("#findings")).to_contain_text("Check")
    return tab


def corners(tab, title, letters="abc"):
    return [float(tab.field(f"Exact {letter} of {title}").input_value()) for letter in letters]


@pytest.fixture
def system(tab):
    tab.field("Dataset").select_option(label="Fan controller")
    expect(tab("#findings")).to_contain_text("No holes")
    return tab


def test_a_dropped_system_outlasts_a_refusal_a_reload_and_its_tab(tab, new_tab):
    name = "own fan.FIS"
    opened(tab, name, FAN.replace("[35 60 80]", "[35 61 80]"))
    assert tab.lines == FAN_LINES
    tab.pick_file("Open a table", "broken.fis", FAN.replace("[16 25 34]", "[16 2s 34]"))
    expect(tab.notice).to_contain_text("Line 20: '2s' is not a number.")
    tab.page.reload()
    expect(tab("#rules .printed")).to_have_text(FAN_LINES)

    other = new_tab().visit()
    reopen(other, name)
    expect(other("#watch")).to_contain_text(name)
    assert corners(other, "fan_speed steady") == [35, 61, 80]
    assert "[35 61 80]" in other.download("MATLAB")[1]
    other.press("Save")
    other.press("SQL")
    expect(other.notice).to_contain_text("SQL cannot hold Mamdani rules")


def test_a_rule_is_edited_and_the_check_and_the_holes_follow(system):
    system.open_rule(FAN_LINES[0])
    system.field("AND or OR").select_option("OR")
    system.field("Term of fan_speed").select_option("slow")
    expect(system("#rules .printed").first).to_contain_text("IS slow")
    system.field("fan_speed is or is not").select_option("IS NOT")
    system.type("Weight", 0.5)
    line = "IF temperature IS high OR humidity IS low THEN fan_speed IS NOT slow (weight 0.5)"
    expect(system("#rules .printed").first).to_have_text(line)
    expect(system("#rule-grid")).to_be_hidden()

    system.press("Delete the rule")
    expect(system("#rules .printed")).to_have_text(FAN_LINES[1:])
    system.field("Use rule 2").click()
    expect(system("#findings .fault")).to_contain_text("No rule fires for fan_speed on")
    expect(system("#surface-caption")).to_contain_text("No rule covers the hatched area")
    explain(system, temperature=39, humidity=10)
    expect(system("#explanation .caution")).to_contain_text("No rule fires here for fan_speed")
    expect(system("#union")).to_have_count(0)


def test_an_output_term_is_dragged_whole_and_by_a_corner_typed_and_renamed(system):
    def drag(handle, pixels):
        before = corners(system, "fan_speed slow")
        x, y = system.place(f'[aria-label="fan_speed slow {handle}"]', 0.5, 0.5)
        system.drag((x, y), (x + pixels, y))
        system.until(lambda: corners(system, "fan_speed slow") != before)
        system.type("Name of fan_speed idle", f"idle_{handle}")  # comes after the drag's last move
        system.type(f"Name of fan_speed idle_{handle}", "idle")
        return [b - a for a, b in zip(before, corners(system, "fan_speed slow"), strict=True)]

    a, b, c = drag("centre", 20)
    assert 5 < a == pytest.approx(b) == c
    a, b, c = drag("c", -20)
    assert (a, b, c < -5) == (0, 0, True)
    system.type("Exact s of humidity medium", 12.5)
    system.type("Name of fan_speed slow", MARKUP)
    expect(system("#book-text")).to_contain_text("TERM medium: gaussian 50, 12.5")
    system.ask_at(0.5, 0.5)
    for part in ("#rules", "#rule-grid", "#explanation"):
        expect(system(part)).to_contain_text(MARKUP)
    expect(system("main img")).to_have_count(0)


def test_a_mamdani_prediction_draws_its_rules_their_union_and_its_centre(watched):
    explain(watched.visit(dataset="fan"), temperature=30, humidity=0)
    value = RuleBook.loads(FAN).predict([[30, 0]])[0]
    expect(watched(".prediction")).to_have_text(f"{value:.1f}")
    assert f"centroid {value:.1f}" in labels(watched, "#union")
    assert column(watched, ".votes td.strength") == [0.444, 0.444, 0.004, 0.004]
    picture = watched.pictures("#union canvas")
    watched('.votes [data-rule="4"]').hover()
    watched.until(lambda: watched.pictures("#union canvas") != picture)


def test_a_sugeno_system_has_lines_a_waterfall_and_blanks(tab):
    opened(tab, "valve.fll", VALVE)
    assert (tab.level_at(0.48, 0.5), tab.level_at(0.7, 0.5)) == (None, 0)
    expect(tab("#curves-output")).to_be_hidden()
    explain(tab, level=5)
    expect(tab(".prediction")).to_have_text("blank")
    explain(tab, level=2, flow=0.5)
    expect(tab(".waterfall .share")).to_have_text(["66.7%", "33.3%"])
    tab.type("Exact flow of opening following", 10)
    expect(tab(".prediction")).to_have_text(f"{2 / 3 * (60 - 5 * 2 + 10 * 0.5):.1f}")

    tab.open_rule("IF level IS high")
    tab.type("The rule as text", "IF level IS high THEN opening IS 3 + 2 * level")
    tab.type("Slope of opening on level", -1)
    expect(tab("#rules .printed").last).to_have_text(
        "IF level IS high THEN opening IS 3 - 1 * level"
    )
    tab("#otherwise .rule-text").click()
    tab.type("Otherwise opening", 20)
    expect(tab("#findings")).to_contain_text("there it is 20")


def test_a_grid_of_rules_reads_as_a_table_whose_cells_open_their_rules(system):
    rows = [text.split() for text in system("#rule-grid tr").all_inner_texts()]
    assert rows == [
        ["low", "medium", "high"],
        ["high", "idle", "slow", "steady"],
        ["medium", "idle", "slow", "fast"],
        ["low", "slow", "steady", "fast"],
    ]
    system("#rule-grid tbody tr").last.get_by_role("button").nth(1).click()
    expect(system(".selected .printed")).to_have_text(FAN_LINES[3])
    system.field("Term of fan_speed").select_option("fast")
    expect(system("#rule-grid tbody tr").last).to_have_text(re.compile(r"slow\s+fast\s+fast"))


def test_a_system_is_tuned_to_a_log_and_undo_goes_back(system):
    system.open_table(csv(fan_log()), "log.csv", then="Keep my rules")
    before = system.number("#score")
    system.pause_at(2).train()
    expect(system("#findings")).to_contain_text("Moved fan_speed IS steady")
    assert system.lines == FAN_LINES
    assert before < 0.97 < 0.99 < system.number("#score")
    expect(system("#sizes-card")).to_be_hidden()
    system.press("Undo")
    expect(system("#findings")).to_contain_text("Against the training rows")
    assert corners(system, "fan_speed steady") == [35, 60, 80]


def test_shrink_states_the_gap_and_undo_returns_to_the_system(system):
    system.type("Rules", 3)
    system.press("Shrink")
    expect(system("#findings")).to_contain_text("The largest gap is")
    assert 0 < len(system.lines) <= 3
    expect(system.button("Shrink")).to_be_hidden()
    system.press("Undo")
    expect(system("#rules .printed")).to_have_text(FAN_LINES)


def test_of_2000_rules_a_page_is_listed_and_any_can_be_found_and_edited(tab):
    opened(tab, "large.fis", large_system())
    expect(tab("#more-rules")).to_contain_text("64 of 2,000 rules")
    tab.press("Show more rules")
    expect(tab.rules).to_have_count(128)
    conditions = "IF x0 IS t3 AND x1 IS t0 AND x2 IS t4 AND x3 IS t4 AND x4 IS t4"
    tab.field("Find rules").fill(conditions)
    tab.open_rule(conditions)
    tab.field("Term of y").select_option("t0")
    expect(tab("#rules .printed")).to_have_text([f"{conditions} THEN y IS t0"])


@pytest.mark.parametrize("look", [{"color_scheme": "dark"}, {"viewport": PHONE}])
def test_axe_finds_nothing_in_a_system(new_tab, look):
    tab = new_tab(**look).visit(dataset="fan-log")
    expect(tab("#findings .fault")).to_contain_text("Against the training rows")
    tab.ask_at(0.6, 0.5)
    tab.open_rule(FAN_LINES[0])
    tab.field("temperature low centre").focus()
    expect(tab.field("temperature low d")).to_be_visible()
    assert violations(tab) == []


def test_systems_are_legible_at_every_width(watched):
    long = FAN.replace("fan_speed", "the_speed_of_the_fan_in_percent_of_its_most")
    for name, text in (("fan.fis", long), ("valve.fll", VALVE)):
        opened(watched.visit(), name, text).ask_at(0.3, 0.5)
        watched(".rule-text").first.click()
        assert_legible(watched, (320, 768, 1100))
