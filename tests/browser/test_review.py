"""The review of a book: scores for classes, the threshold, and each input's effect."""

import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect
from sklearn.metrics import confusion_matrix, precision_score, recall_score, roc_auc_score

from fuzzyweb.data.reading import load_table
from fuzzyweb.data.task import prepare
from fuzzyweb.evaluation.split import split_task
from tests.browser.books import column, explain, loans, with_fan_effects, with_loan_effects
from tests.browser.driver import PHONE, number
from tests.browser.samples import csv
from tests.browser.test_legibility import assert_legible
from tests.browser.test_safety import violations
from tests.browser.test_touch import swipe


def held_out_loans(tab):
    """Whether each held-out loan is bad, and its probability by the rules on the screen."""
    table = load_table(csv(loans()).encode())
    rows = loans().iloc[split_task(prepare(table)).held_out.row_numbers - 2]
    book = tab.book
    probabilities = [book.probability(row, "bad") for _, row in rows.iterrows()]
    return (rows.risk == "bad").to_numpy(), np.array(probabilities)


def watching(new_tab, **options):
    tab = new_tab(**options)
    tab.page.add_init_script(path=Path(__file__).with_name("legibility.js"))
    return tab


def test_two_classes_get_the_scores_that_scikit_learn_gives(new_tab):
    tab = with_loan_effects(new_tab())
    is_bad, probability = held_out_loans(tab)
    actual, said = ~is_bad, probability < 0.5
    expect(tab("#classes-caption")).to_contain_text(f"{len(actual)} held-out rows, random split")
    for name, measure in {"recall": recall_score, "precision": precision_score}.items():
        expected = measure(actual, said, average=None)
        assert column(tab, f"#class-scores .{name}") == pytest.approx(expected, abs=6e-4)
    assert column(tab, "#confusion td") == confusion_matrix(actual, said).ravel().tolist()
    figures = [np.mean(actual == said), actual.mean(), roc_auc_score(is_bad, probability)]
    assert column(tab, "#class-figures dd") == pytest.approx(figures, abs=6e-4)
    expect(tab("#verdict")).to_contain_text(re.compile(r"95% interval [\d.]+% to [\d.]+%"))
    expect(tab("#baselines tbody th").last).to_contain_text("Always good")

    lowest = probability < 0.1
    first_bin = f"{lowest.sum()} rows given {probability[lowest].mean():.1%}: "
    expect(tab("#calibration-summary")).to_contain_text(f"{first_bin}{is_bad[lowest].mean():.1%}")


def test_misses_and_false_alarms_follow_the_threshold_which_becomes_part_of_the_book(new_tab):
    tab = with_loan_effects(new_tab())
    is_bad, probability = held_out_loans(tab)

    def check(threshold):
        expect(tab("#misses")).to_have_text(str(np.sum(is_bad & (probability < threshold))))
        expect(tab("#false-alarms")).to_have_text(str(np.sum(~is_bad & (probability >= threshold))))

    check(0.5)
    tab.page.mouse.move(*tab.place("#threshold", 0.5, 0.5))
    tab.page.mouse.down()
    tab.page.mouse.move(*tab.place("#threshold", 0.2, 0.5), steps=4)
    percent = int(tab("#threshold").input_value())
    assert percent < 25
    check(percent / 100)  # while the slider is still held
    tab.page.mouse.up()
    expect(tab("#book-text")).to_contain_text(f"THRESHOLD bad: {percent}%")
    expect(tab("#confusion td").nth(1)).to_have_text(tab("#misses").inner_text())

    for _ in range(12):
        tab.page.keyboard.down("ArrowRight")
    expect(tab("#book-text")).to_contain_text(f"THRESHOLD bad: {percent + 12}%")
    tab.type("Exact threshold", 12.5)
    expect(tab("#book-text")).to_contain_text("THRESHOLD bad: 12.5%")
    check(0.125)
    explain(tab, months=10, savings="none")
    expect(tab(".waterfall tfoot .contribution")).to_have_text("28.6%")
    expect(tab(".prediction")).to_have_text("bad")

    tab.press("Undo")
    tab.press("Undo")
    expect(tab("#book-text")).not_to_contain_text("THRESHOLD")
    expect(tab("#threshold")).to_have_value("50")
    check(0.5)


def test_weighted_figures_stand_marked_beside_those_of_the_counts(new_tab):
    tab = watching(new_tab).visit()
    tab.pick_file("Open a table", "loans.csv", csv(loans()))
    tab.field("Balance the classes").check()
    tab.use_table("loans.csv")
    tab.write("IF months IS high THEN ODDS OF bad TIMES 9", "START ODDS OF bad AT 0.3")
    expect(tab("#class-scores tbody th")).to_have_text(["bad", "weighted", "good", "weighted"])
    expect(tab("#baselines tbody th").last).to_contain_text("the heaviest class")
    matrix = np.reshape(column(tab, "#confusion td"), (2, 2))
    precision = column(tab, "#class-scores tr:not(.weighted) .precision")
    assert precision == pytest.approx(matrix.diagonal() / matrix.sum(axis=0), abs=6e-4)
    assert column(tab, "#class-scores .weighted .precision") != precision
    plain = f"Without weights, accuracy is {matrix.trace() / matrix.sum():.1%}"
    expect(tab("#classes-caption")).to_contain_text(plain)
    for place in ("#score-remarks", "#class-figures", "#verdict", "#baselines-caption"):
        expect(tab(place)).to_contain_text(", weighted")
    expect(tab("#confusion-caption")).not_to_contain_text("weighted")
    assert_legible(tab, (1100, 320))


def test_inputs_are_ranked_and_drawn_with_what_they_depend_on(new_tab):
    tab = with_fan_effects(new_tab())
    book = tab.book
    expect(tab(".effect .input")).to_have_text(["temperature", "room", "humidity"])
    assert sum(column(tab, ".effect .importance b")) == pytest.approx(1, abs=0.02)
    curve, bars = tab(".effect").first, tab(".effect").nth(1)
    expect(curve.locator("figcaption")).to_contain_text("room IS office")
    summary = curve.get_by_role("img").get_attribute("aria-label")
    first, last = map(number, re.findall(r"([\d,.]+) at", summary))
    rooms = ("hall", "kitchen", "office")
    hottest = [book.predict({"temperature": 40, "humidity": 55, "room": room}) for room in rooms]
    assert (first, last) == pytest.approx((280, np.mean(hottest)), abs=25)
    expect(bars.locator("tbody th")).to_have_text(rooms)
    hall, kitchen, office = map(number, bars.locator(".mean").all_inner_texts())
    assert hall == kitchen > office + 30

    before = tab.pictures(".effect canvas")
    tab.field("Use rule 2").click()
    tab.until(lambda: tab.pictures(".effect canvas") != before)


def test_dozens_of_classes_with_long_names_stay_usable(new_tab):
    names = [f"the_class_with_the_long_name_number_{number:02}" for number in range(40)]
    codes = np.arange(800) % 40
    frame = pd.DataFrame({"batch": [f"b{code}" for code in codes], "size": np.arange(800) % 17})
    lines = (f"IF batch IS b{n} THEN ODDS OF {names[n]} TIMES 500" for n in range(38))
    tab = watching(new_tab).begin_with(*lines, table=csv(frame.assign(kind=np.take(names, codes))))
    expect(tab("#classes-caption")).to_contain_text(f"never predict {names[38]}, {names[39]}.")
    expect(tab("#class-scores tbody tr")).to_have_count(40)
    expect(tab("#confusion tbody th")).to_have_text(names[38:])
    assert tab("#start .column:visible").count() == 6

    tab.field("Find rules").fill("number_17")
    expect(tab("#rules .printed")).to_have_text(
        [f"IF batch IS b17 THEN ODDS OF {names[17]} TIMES 500"]
    )
    tab.open_rule("b17")
    explain(tab, batch="b17")
    expect(tab(".prediction")).to_have_text(names[17])
    assert_legible(tab, (320, 1100))


def test_long_names_fit_from_320_px(new_tab):
    names = {"bad": "defaulted_within_the_first_year", "good": "repaid in full and on time"}
    frame = loans().replace({"risk": names}).rename(columns={"months": "agreed_duration_in_months"})
    tab = watching(new_tab, color_scheme="dark").begin_with(table=csv(frame))
    tab.type("Terms per input", 7)
    tab.write(
        "IF agreed_duration_in_months IS AT LEAST medium_high AND savings IS ONE OF none, some "
        f"THEN ODDS OF {names['bad']} TIMES 12.345"
    )
    tab.open_rule("savings")
    tab.page.get_by_text("Monotone inputs").click()
    explain(tab, agreed_duration_in_months=70, savings="none")
    expect(tab(".waterfall .step")).to_have_count(1)
    expect(tab(".term-name input")).to_have_count(7)
    expect(tab(".effect")).to_have_count(2)
    assert_legible(tab, (1100, 768, 320))
    for part in (".waterfall", "#confusion", "#class-scores", "#baselines", ".term-name input"):
        overhangs = tab(part).evaluate_all("all => all.map((e) => e.scrollWidth - e.clientWidth)")
        assert max(overhangs) <= 1, part
    assert violations(tab) == []


def test_a_vertical_swipe_on_the_review_only_scrolls(new_tab):
    tab = with_loan_effects(new_tab(viewport=PHONE, has_touch=True, is_mobile=True))
    expect(tab(".effect")).to_have_count(2)
    for chart in ("#threshold", "#calibration", ".effect canvas", ".effect table"):
        assert swipe(tab, chart, (10, 90)) < -30, chart
    tab("#threshold").evaluate("slider => slider.scrollIntoView({ block: 'center' })")
    tab.type("Exact threshold", 10)
    expect(tab("#threshold")).to_have_value("10")
    assert swipe(tab, "#threshold", (10, 90)) < -30  # this one starts away from the thumb
    expect(tab("#threshold")).to_have_value("10")
    tab.press("Undo")
    expect(tab("#book-text")).not_to_contain_text("THRESHOLD")
