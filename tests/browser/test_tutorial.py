"""The tutorial and the demo, followed as written. Code, labels and typed text are the docs'."""

import re
from pathlib import Path

import pandas as pd
import pytest
from playwright.sync_api import expect

from fuzzyweb import RuleBook
from tests.pages import Passage


def test_the_tutorial_works_as_written(tab, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    parts = (open_a_table, read, question, correct, take_away)
    for follow, section in zip(parts, Passage.of("docs/tutorial.md").sections, strict=True):
        follow(tab, section)


def heading(tab, name):
    return tab.page.get_by_role("heading", name=name, exact=True)


def without_numbers(text):
    return re.sub(r"\b\d[\d,]*(\.\d+)?", "N", text)


def open_a_table(tab, section):
    section.run_python()
    (choose, confirm), (_, file, target, category) = section.labels, section.typed
    tab.pick_file(choose, file, Path(file).read_bytes())
    expect(tab.field("Column to predict")).to_have_value(target)
    expect(tab.dialog).to_contain_text(re.search(r"from \d+ inputs", section.text)[0])
    expect(tab.field(f"Kind of {category}")).to_have_value("category")
    tab.use_table(file, confirm)


def read(tab, section):
    finished, *headings = section.labels
    expect(tab.status).to_have_text(finished)
    for name in headings:
        expect(heading(tab, name)).to_be_visible()

    def gist(line):
        return without_numbers(re.sub(r"(AT LEAST )?\w*(high|medium)\w*", "high", line))

    ((start, *rules),) = map(str.splitlines, section.blocks())
    assert gist(tab("#start .printed").text_content()) == gist(start)
    assert gist(rules[1]) in map(gist, tab.lines)
    (evidence,) = re.findall(r"^> (.*)", section.text, re.MULTILINE)
    tab.until(lambda: without_numbers(evidence) in without_numbers(tab("#rules").inner_text()))


def question(tab, section):
    _, click, change, review = section.steps
    tab.rules.first.hover()
    expect(tab("#terms .lit").first).to_be_attached()

    surface, why = click.labels
    expect(heading(tab, surface)).to_be_visible()
    tab.ask_at(0.6, 0.6)
    expect(heading(tab, why)).to_be_visible()
    expect(tab("#interval")).to_contain_text("90% interval is")

    search, find = change.labels
    tab.page.get_by_text(search, exact=True).click()
    tab.field("Goal at least").fill("1250")
    tab.press(find)
    tab("#what-would-change li button").first.click()
    tab.until(lambda: tab.number(".prediction") >= 1250)
    tab.field("Goal at least").fill("1,300")
    tab.press(find)
    expect(tab("#what-would-change .answer li").first).to_be_visible()

    link, *cards = review.labels
    tab.page.get_by_role("link", name=link).click()
    for name in cards:
        expect(heading(tab, name)).to_be_visible()


def correct(tab, section):
    rename, move, write, monotone, train = section.steps
    learned = tab.number("#score")

    column, old, new = rename.typed
    tab(f"section:has(> h2:text-is('{rename.labels[0]}'))").get_by_label(
        f"Name of {column} {old}", exact=True
    ).click()
    tab.page.keyboard.type(f"{new}\n")
    (centre,) = move.typed
    tab.type(f"Exact centre of {column} {new}", centre)
    expect(tab("#score-before")).to_be_visible()
    expect(tab.button(f"Pin {column} {new}")).to_have_attribute("aria-pressed", "true")

    (opening, adding), (rule,) = write.labels, map(str.strip, write.blocks())
    tab.press(opening)
    tab.page.keyboard.type(rule)
    tab.press(adding)
    expect(tab.rule(rule)).to_have_count(1)

    card, direction = monotone.labels
    tab.page.get_by_text(card).click()
    tab.field(f"As {monotone.typed[0]} rises").select_option(direction)
    expect(tab("#monotone-count")).to_be_visible()

    step = tab("#step").inner_text()
    tab.press(*train.labels)
    expect(tab("#step")).not_to_have_text(step)
    tab.finished()
    assert tab.number("#score") > learned - 0.01
    expect(tab("#what-changed")).to_be_visible()
    expect(tab.rule(rule)).to_have_count(1)
    expect(tab.field(f"Exact centre of {column} {new}")).to_have_value(centre)


def take_away(tab, section):
    menu, *entries = section.labels
    for entry in entries:
        tab.press(menu)
        name, text = tab.downloaded(lambda entry=entry: tab.press(entry))
        Path(name).write_text(text, encoding="utf-8")
    about = float(re.search(r"# about (\d+)", section.text)[1])
    assert section.run_python()["speed"] == pytest.approx(about, rel=0.05)

    section.run_commands()
    book, rows = RuleBook.load("fans-rules.json"), pd.read_csv("predictions.csv")
    assert book.monotone == {"temperature": 1}
    assert rows["predicted_speed"].to_numpy() == pytest.approx(book.predict(rows), abs=0.01)
    assert Path("fans.sql").read_text(encoding="utf-8").strip() == book.export("sql").strip()


def test_the_demo_works_as_written(tab):
    page = Passage.of("docs/demo.md")
    field, demo, train, form, fold, go_on = page.labels
    expect(tab.button(fold)).to_be_visible()
    expect(tab.field(field).locator("option:checked")).to_have_text(demo)
    expect(tab.field(form)).to_have_value("cases")
    tab.press(train)
    tab.finished()
    expect(tab.rules).to_have_count(4)
    (rule,) = page.blocks()
    expect(tab.rule(without_numbers(rule).split(" N")[0])).to_have_count(1)
    tab("#loss").press("Home")
    expect(tab.button(go_on)).to_be_visible()
