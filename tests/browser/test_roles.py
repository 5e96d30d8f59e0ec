"""Roles and lags in the dialog, a series from its file to its review, and second scores."""

import pytest
from playwright.sync_api import expect

from tests.browser.driver import number
from tests.browser.samples import csv
from tests.browser.test_legibility import assert_legible, labels
from tests.browser.test_safety import MARKUP, violations
from tests.web.samples import leaky, sales, shops


def test_dates_and_a_number_train_with_no_choices(tab):
    tab.pick_file("Open a table", "sales.csv", csv(sales()))
    expect(tab.field("Use of when")).to_have_value("time")
    expect(tab("#columns .reason").first).to_have_text("as dates that the rows follow")
    expect(tab("#table-task")).to_contain_text("from 5 inputs, 5 made from time")
    tab.use_table("sales.csv", "Open and train")
    assert tab.finished().number("#test-score") > 0.8
    expect(tab("#changes")).to_contain_text("The rules give the change in sold")
    expect(tab("#made")).to_contain_text("sold 1 month ago by when")
    expect(tab("#baselines")).to_contain_text("Same as last time")
    expect(tab("#over-time-caption")).to_contain_text("held-out rows, latest by when")

    tab.press("Explain a prediction")
    expect(tab(".result")).to_contain_text("that makes sold")
    last = number(tab.field("Value of sold_1_month_ago").input_value())
    assert tab.number(".result strong") == pytest.approx(last + tab.number(".prediction"), abs=0.02)

    tab.field("Scale of effects").select_option("log")
    expect(tab.notice).to_contain_text("the log link cannot apply")
    expect(tab.field("Scale of effects")).to_have_value("identity")


def test_roles_lags_and_made_columns_outlast_a_reload_and_undo(tab):
    tab.pick_file("Open a table", "shops.csv", csv(shops()))
    tab.field("Use of shop").select_option("group")
    tab.field("Lags").select_option("typed steps")
    tab.type("Steps back", "one")
    expect(tab("#table-problem")).to_contain_text("whole numbers")
    tab.type("Steps back", "1, 3")
    tab.field("Rules give").select_option("the value itself")
    tab.field("Use month").click()
    expect(tab("#table-task")).to_contain_text("from 2 inputs")
    tab.use_table("shops.csv")

    tab.press("Columns")
    tab.field("Use of shop").select_option("input")
    tab.field("Lags").select_option("none")
    tab.use_table("shops.csv")
    expect(tab("#input-count")).to_have_text("1")
    tab.page.reload()
    tab.online().page.keyboard.press("Control+z")
    expect(tab("#input-count")).to_have_text("2")
    tab.press("Columns")
    expect(tab.field("Use of shop")).to_have_value("group")
    expect(tab.field("Steps back")).to_have_value("1, 3")
    expect(tab.field("Rules give")).to_have_value("the value itself")
    expect(tab.field("Use month")).not_to_be_checked()


def test_one_click_leaves_a_giveaway_out_and_undo_brings_it_back(tab):
    tab.open_table(csv(leaky().rename(columns={"refunded": MARKUP})), then="Open and train")
    expect(tab("#second-scores")).to_contain_text(f'"{MARKUP}" gives the answer away. Without it')
    for place in ("#score-doubts", "#baselines-doubts"):
        expect(tab(place)).to_contain_text(f'Without "{MARKUP}", test accuracy is')
    expect(tab("#test-score")).to_have_text("100.0%")
    second = tab("#score-doubts").inner_text().split()[-1].rstrip(".")
    assert violations(tab) == []

    tab.press(f'Leave out "{MARKUP}"')
    expect(tab("#test-score")).to_have_text(second)
    expect(tab("#second-scores")).to_be_hidden()
    tab.press("Undo")
    expect(tab("#test-score")).to_have_text("100.0%")
    expect(tab("#score-doubts")).to_contain_text(second)


def test_the_dialog_and_the_review_of_a_series_are_legible_and_accessible(watched):
    tab = watched.visit(steps_per_frame=100, max_rules=2)
    frame = shops().rename(columns={"sold": "units_sold_over_the_counter"})
    tab.pick_file("Open a table", "shops.csv", csv(frame))
    tab.field("Lags").select_option("typed steps")
    expect(tab("#made-columns")).to_contain_text("for the same shop")
    assert_legible(tab, (1280, 768, 320, 390))
    assert violations(tab) == []

    tab.use_table("shops.csv", "Open and train")
    tab.finished().field("Group to draw").select_option("west")
    tab.until(lambda: any(text.startswith("12") for text in labels(tab, "#over-time")))
    assert any(text.startswith("2004-") for text in labels(tab, "#over-time"))
    assert_legible(tab, (320, 1280))
    assert violations(tab) == []
