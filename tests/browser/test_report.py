"""The report as a file on disk: opened offline, read, and printed."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from fuzzyweb import RuleBook
from fuzzyweb.evaluation.about import read_about, with_scores
from fuzzyweb.evaluation.report import report_html
from fuzzyweb.rules.editing import with_consequent, with_switch
from fuzzyweb.rules.explaining.summary import read_summary
from fuzzyweb.rules.spelling import name_text
from tests.evaluation import samples

SAVED = Path(samples.__file__).parent / "saved"
MARKUP = "</title></svg>\"'><img src=x onerror=alert(1)>{{7*7}}"
LONG = "Blast_Furnace_Slag_(component_2)(kg_in_a_m^3_mixture)"
FRAME = samples.rows()


def measured(name, **options):
    book = samples.book(name)
    return samples.measured(book, samples.split_for(book, FRAME), **options)


def named(word):
    """A scored book in which every name and value that a user can choose holds this word."""
    x, room, side, low, hall, left, right = (name_text(f"{word}{end}") for end in "abcdefg")
    book = RuleBook.parse(f"""
        START ODDS OF {left} AT 1 AND ODDS OF {right} AT 0.3
        IF {x} IS {low} AND {room} IS {hall} THEN ODDS OF {left} TIMES 9
        IF {x} IS high THEN ODDS OF {right} TIMES 1.1
        INPUT {x}: range 0 to 1
          TERM {low}: at 0
          TERM high: at 1
        INPUT {room}: one of {hall}, loft, shed
        OUTPUT {side}: one of {left}, {right}
        MONOTONE {x}: rising
    """)
    frame = FRAME[["x", "room", "side"]].set_axis([f"{word}{end}" for end in "abc"], axis=1)
    frame = frame.replace({"hall": f"{word}e", "left": f"{word}f", "right": f"{word}g"})
    split = replace(samples.split_for(book, frame, word), notes=(word,))
    return samples.measured(book, split, with_baselines=True)


@pytest.fixture
def opened(browser, tmp_path):
    """Opens a book's report. It may ask for nothing but itself."""
    page, requests, path = browser.new_page(offline=True), [], tmp_path / "report.html"
    page.on("request", lambda request: requests.append(request.url))

    def open_report(book):
        path.write_text(report_html(book), "utf-8")
        page.goto(path.as_uri())
        return page

    yield open_report
    page.close()
    assert set(requests) == {path.as_uri()}


def texts(locator):
    return [" ".join(text.split()) for text in locator.all_inner_texts()]


def text(page, selector):
    return " ".join(texts(page.locator(selector)))


@pytest.mark.parametrize("name", samples.BOOKS)
def test_rules_come_by_importance_with_their_numbers_meanings_and_evidence(name, opened):
    book = measured(name)
    page, summary = opened(book), read_summary(book)
    items = [item for item in page.locator("#rules li").all() if text(item, ".number")]
    order = np.argsort(summary.rule_importance)[::-1]
    for item, place in zip(items, order, strict=True):
        rule = book.rules[place]
        assert (text(item, ".number"), text(item, ".words")) == (str(rule.number), str(rule))
        assert texts(item.locator(".meaning")) == [book.meaning(c) for c in rule.conditions]
        found = summary.evidence[place]
        assert found.verdict
        assert f"{found.opening} {found.sentence}" in text(item, ".evidence")
    assert book.otherwise.consequent_text in text(page, "#rules")
    ranked = [title.split(":")[0] for title in texts(page.locator("#effects figure"))]
    assert ranked == [effect.input for effect in summary.effects]
    assert page.locator("#terms svg").count() == 1


def test_the_waterfall_ends_at_the_prediction_for_the_commonest_category(opened):
    book = samples.book("effects on a number")
    frame = FRAME.assign(room=np.resize(["shed", "loft", "shed", "hall"], len(FRAME)))
    page = opened(samples.measured(book, samples.split_for(book, frame)))
    assert "x = 0.5, room = shed." in text(page, "#waterfall p")
    (prediction,) = book.predict(pd.DataFrame({"x": [0.5], "room": ["shed"]}))
    assert text(page, "#waterfall figure:visible").startswith(f"From 0 to {prediction:g} ")


def test_classes_get_their_own_scores_and_one_never_predicted_is_named(opened):
    book = measured("effects on three classes", with_baselines=True)
    page, (card,) = opened(book), read_about(book).scorecards
    classes = card.classes
    assert texts(page.locator("header dd")) == [
        f"{card.score:.1%}",
        f"{classes.commonest_accuracy:.1%}",
        f"{classes.auc:.3f}",
    ]
    assert "test rows, random split 95% interval" in text(page, "header")
    assert texts(page.locator(".models tbody tr"))[1:] == [
        f"{other.label} {other.held_out:.1%} {other.test:.1%}" for other in card.baselines
    ]
    small, middling, _ = classes.classes
    assert texts(page.locator(".classes tbody tr"))[:2] == [
        f"small {small.rows} {small.recall:.1%} {small.precision:.1%}",
        f"middling {middling.rows} 0.0% –",
    ]
    assert texts(page.locator(".confusion tbody td")) == [*map(str, np.ravel(classes.confusion))]
    assert page.locator(".scores figure circle").count() == len(classes.calibration)
    for place in ("header", ".scores"):
        assert "The rules never predict middling." in text(page, place)


def test_thresholds_promises_and_switched_off_rules_are_shown(opened):
    page = opened(samples.book("effects on two classes"))
    assert "right is predicted when its probability is at least 30%" in text(page, "main")
    book = measured("effects on a number")
    assert text(opened(book), "#monotone") == "As x rises, the prediction never falls."

    page = opened(with_switch(with_consequent(book, 2, [-0.3]), 1, on=False))
    assert (text(page, "#off .number"), text(page, "#off .words")) == ("1", str(book.rules[0]))
    assert page.locator("#monotone .warning").count() == 1
    assert "edited since training" in text(page, "header")
    assert "holds no scores for its present rules" in text(page, "main")
    assert "No rules" in text(opened(replace(book, rules=())), "main")


def test_another_table_adds_a_score_and_claims_no_training(opened):
    book = measured("effects on a number")
    page = opened(with_scores(book, samples.split_for(book, samples.rows(300, 1), "new.csv")))
    assert "learned from rooms.csv." in text(page, "header")
    assert texts(page.locator(".scores h2")) == [
        "Scores on 60 test rows, random split",
        "Scores on all 300 rows of new.csv",
    ]
    assert "The evidence is from all 300 rows of new.csv" in text(page, "main")
    assert "Seed = 7" in text(page, "#provenance")


def test_a_version_1_file_gives_all_that_it_recorded(opened):
    page = opened(RuleBook.load(SAVED / "version-1-numbers.json"))
    assert texts(page.locator(".models tbody tr")) == [
        "These rules 0.994 0.992 0.995",
        "Linear model 0.993 0.998",
        "Tree, 3 leaves 0.810 0.839",
        "Gradient boosting 0.986 0.992",
    ]
    for figure in ("44.3%", "1.77", "2.121"):
        assert figure in texts(page.locator("#rules li"))[0]
    for fact in ("fans.csv", "Left out as constant: site.", "140 rows", "Rules = 3"):
        assert fact in text(page, "#provenance")
    assert "centre 38.7, width 46.9, flat above" in text(page, "#terms")


def test_names_stay_text(opened):
    book = named(MARKUP)
    page = opened(book)
    assert page.locator("img, script").count() == 0
    assert page.title() == f"Rules for {MARKUP}c"
    assert str(book.rules[0]) in text(page, "#rules .words")
    assert texts(page.locator("#provenance li"))[0] == MARKUP


def test_long_names_fit_a_phone_and_a_printed_page(opened):
    page = opened(named(LONG))
    for media, width in (("screen", 320), ("screen", 720), ("print", 670)):
        page.emulate_media(media=media)
        page.set_viewport_size({"width": width, "height": 800})
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        hidden = "tables => tables.map(table => table.scrollWidth - table.clientWidth)"
        assert page.locator(".scrolls").evaluate_all(hidden) == [0, 0]
    assert opened(measured("effects on a number")).pdf(format="A4").count(b"/Type /Page\n") <= 3
