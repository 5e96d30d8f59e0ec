"""What the user leaves with: the saved book, the exports, the report and predictions."""

import io
import re
import zipfile

import pandas as pd
import pytest
from playwright.sync_api import expect
from sklearn.metrics import r2_score

from fuzzyweb import RuleBook
from fuzzyweb.exports import FORMATS
from tests.browser.samples import FAN_RULES, csv, fans

EDITED = [line.replace("high", "hot").replace("700", "720") for line in FAN_RULES]


@pytest.fixture
def edited(fan):
    fan.type("Name of temperature high", "hot")
    fan.open_rule(FAN_RULES[1])
    fan.type("Then speed", 720)
    expect(fan("#rules .printed")).to_have_text(EDITED)
    return fan


def test_edits_and_names_reach_the_saved_file_and_every_export(edited, tmp_path):
    name, text = edited.download("Rule book (JSON)")
    assert name == "fans-rules.json"
    (tmp_path / name).write_text(text)
    book, screen, rows = RuleBook.load(tmp_path / name), edited.book, fans(20)
    assert list(map(str, book.rules)) == EDITED
    assert book.predict(rows) == pytest.approx([screen.predict(r) for _, r in rows.iterrows()])

    assert edited.download("Printed rules")[1].startswith("\n".join(EDITED))
    for key, format in FORMATS.items():
        edited.press("Save")
        with edited.page.expect_download() as download:
            edited.press(format.label)
        assert download.value.suggested_filename == f"fans-rules{format.suffix}"
        saved = download.value.path()
        if format.binary:
            with zipfile.ZipFile(saved) as parts:
                assert any(b"IS hot" in parts.read(part) for part in parts.namelist())
        else:
            assert saved.read_text("utf-8") == book.export(key)
            assert "hot" in book.export(key)


def test_a_saved_book_loads_alone_and_is_scored_once_its_table_is_open(edited, new_tab):
    name, text = edited.download("Rule book (JSON)")
    other = new_tab().visit()
    other.press("Save")
    other.pick_file("Load a saved rule book…", name, text)
    expect(other("#rules .printed")).to_have_text(EDITED)
    assert other.book == edited.book
    expect(other.button("Train")).to_be_disabled()

    other.open_table(csv(fans()), "fans.csv", then="Keep my rules")
    # Written rules were trained on no rows, so they are scored on all.
    rows, screen = fans(), edited.book
    fit = r2_score(rows.speed, [screen.predict(row) for _, row in rows.iterrows()])
    expect(other.score).to_have_text(f"{fit:.3f}")
    assert other.book == edited.book


def test_predictions_for_another_table(edited):
    rows = fans(30)[["room", "humidity", "temperature"]].replace({"hall": "garage"})
    edited.press("Save")
    name, text = edited.downloaded(
        lambda: edited.pick_file("Predictions for a table…", "new.csv", csv(rows))
    )
    assert name == "new-predictions.csv"
    expect(edited.notice).to_contain_text("garage")
    result, screen = pd.read_csv(io.StringIO(text)), edited.book
    pd.testing.assert_frame_equal(result[rows.columns], rows, check_dtype=False)
    expected = [screen.predict(row) for _, row in rows.iterrows()]
    assert list(result.iloc[:, 3]) == pytest.approx(expected, abs=0.01)


def test_the_report_opens_offline_with_the_numbers_of_the_page(edited, new_tab):
    lines = edited.train().lines
    expect(edited("#baselines tbody tr")).to_have_count(4)
    scores = edited("#baselines td").all_inner_texts()
    name, text = edited.download("Report (HTML)")
    assert name == "fans-rules.html"

    report = new_tab(offline=True)
    report.page.set_content(text)
    shown = " ".join(report("body").inner_text().split())
    for line in lines:
        # A term's meaning may stand after it.
        assert re.search(re.sub(r"\\ (?=AND|THEN)", "( [^A-Z]+)? ", re.escape(line)), shown)
    for words in [*scores, "Gradient boosting"]:
        assert words in shown
    expect(report("svg").first).to_be_visible()


def test_there_is_nothing_to_save_before_there_are_rules(tab):
    tab.press("Save")
    tab.press("Rule book (JSON)")
    expect(tab.notice).to_contain_text("no rules yet")
