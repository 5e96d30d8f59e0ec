"""The report as a file on disk: opened offline, read, and printed."""

from dataclasses import replace

import numpy as np
import pytest

from fuzzyweb.data.table import Table
from fuzzyweb.data.task import task_for_book
from fuzzyweb.evaluation.about import read_about, with_about
from fuzzyweb.evaluation.baselines import baselines
from fuzzyweb.evaluation.report import report_html
from fuzzyweb.evaluation.split import split_task
from fuzzyweb.rules.variables import CategoryInput, ClassTarget
from fuzzyweb.settings import Settings
from tests.exports import books

MARKUP = "</title></svg>\"'><img src=x onerror=alert(1)>{{7*7}}"


def measured(book, name="homes.csv", notes=()):
    rows = books.rows_for(book, 200).replace(-1e200, np.nan)
    answers = np.reshape(book.predict(rows), (len(rows), -1)).T
    rows = rows.assign(**{t.name: values for t, values in zip(book.targets, answers, strict=True)})
    split = split_task(task_for_book(Table(rows, name, notes), book), book)
    return with_about(book, split, Settings(), baselines(split, len(book.rules)))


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


def test_the_report_shows_the_rules_their_terms_the_scores_and_the_notes(opened):
    book = measured(books.mixed(), notes=("Skipped 2 rows above the table.",))
    page, about = opened(book), read_about(book)

    assert texts(page.locator(".rules tbody th")) == [str(rule) for rule in book.all_rules]
    assert texts(page.locator("figcaption")) == ["heat", "load", "origin"]
    assert "very hot flat above 28 12" in texts(page.locator("figure").first.locator("tr"))
    scores = texts(page.locator("section", has_text="These rules").locator("tbody tr"))
    assert scores == [
        "These rules 1.000 1.000 1.000",
        *(f"{other.label} {other.held_out:.3f} {other.test:.3f}" for other in about.baselines),
    ]
    assert len(scores) == 4
    assert "Skipped 2 rows above the table." in texts(page.locator("li"))


def test_a_term_s_picture_is_its_curve(opened):
    book = books.mixed()
    plot, heat = opened(book).locator("figure").first, book.input("heat")
    for term, curve in zip(heat.terms, plot.locator("polyline").all(), strict=True):
        x, y = np.array(
            [pair.split(",") for pair in curve.get_attribute("points").split()], float
        ).T
        values = heat.low + x / x.max() * (heat.high - heat.low)
        np.testing.assert_allclose(1 - y / 80, term.membership(values), atol=0.003)


def test_names_stay_text(opened):
    inputs = [books.number(MARKUP, names=(MARKUP, "b", "c")), CategoryInput("k", (MARKUP, "z"))]
    rules = [([(MARKUP, MARKUP), ("k", MARKUP)], [1, 0])]
    book = books.book_of(inputs, [ClassTarget(f"{MARKUP}y", (MARKUP, "no"))], rules, [0.4, 0.6])
    page = opened(measured(book, MARKUP, (MARKUP,)))

    assert page.locator("img, script").count() == 0
    assert page.title() == f"Rules for {MARKUP}y"
    assert texts(page.locator(".rules tbody th"))[0] == str(book.rules[0])
    assert texts(page.locator("li"))[0] == MARKUP


def test_scores_of_other_rules_are_not_shown(opened):
    book = measured(books.mixed())
    page = opened(replace(book, rules=book.rules[1:]))
    assert "holds no scores for its present rules" in page.inner_text("main")
    assert "No rules" in opened(books.no_rules()).inner_text("main")


def test_long_names_fit_a_phone_and_a_printed_page(opened):
    page = opened(books.awkward())
    for media, width in (("screen", 360), ("print", 670)):
        page.emulate_media(media=media)
        page.set_viewport_size({"width": width, "height": 800})
        assert page.evaluate("document.documentElement.scrollWidth") <= width
    assert opened(measured(books.mixed())).pdf(format="A4").count(b"/Type /Page\n") in (1, 2)
