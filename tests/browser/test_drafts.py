"""A draft is never passed off as a model, and a replay only looks."""

import pytest
from playwright.sync_api import expect

from fuzzyweb import RuleBook
from tests.browser.samples import csv, fans


def fit_to_fans(text):
    frame = fans()
    return 1 - ((RuleBook.parse(text).predict(frame) - frame.speed) ** 2).mean() / frame.speed.var()


@pytest.fixture
def draft(new_tab):
    tab = new_tab().begin_with(table=csv(fans())).pause_at(60)
    expect(tab("#draft")).to_be_visible()
    expect(tab("#score-remarks")).to_contain_text("draft")
    return tab


def test_saving_a_draft_finishes_it_on_screen_and_says_so_with_its_score(draft):
    step, text = draft("#step").inner_text(), draft.download("Printed rules")[1]
    expect(draft("#draft")).to_be_hidden()
    expect(draft.notice).to_contain_text(f"draft at step {step} was finished")
    expect(draft.notice).to_contain_text(f"held-out R² {draft.score.inner_text()}")
    expect(draft("#score-remarks")).to_contain_text("random split; 95% interval")
    assert draft.lines == [line for line in text.splitlines() if line.startswith("IF")]
    assert fit_to_fans(text) > 0.9


def test_pinning_a_rule_of_a_draft_compares_with_the_score_that_was_seen(draft):
    seen = draft.score.inner_text()
    draft.rules.first.get_by_role("button", name="Pin").click()
    expect(draft.notice).to_contain_text("was finished")
    expect(draft("#edit-effect")).to_contain_text(seen)
    expect(draft("#edit-effect")).to_contain_text(draft.score.inner_text())
    assert draft.number("#score") > 0.9
    draft.press("Take it back")
    expect(draft.status).to_have_text("Paused")
    expect(draft.score).to_have_text(seen)


def test_after_a_restart_a_paused_draft_comes_back_as_a_real_book_and_says_so(new_tab, new_server):
    with new_server() as server:
        tab = new_tab(server).visit().open_table(csv(fans()), "fans.csv").pause_at(60)
        tab.until(lambda: "was finished" in tab.page.evaluate("sessionStorage.fuzzyweb"))
    with new_server(port=server.port):
        expect(tab.notice).to_contain_text("restored. The draft at step")
        assert fit_to_fans(tab.download("Printed rules")[1]) > 0.9


def test_a_replay_only_looks_and_escape_leaves_it_from_anywhere(tab):
    finished, last = tab.train().book, tab("#step").inner_text()
    tab.replay(0.4).rules.first.get_by_role("button", name="Pin").click(force=True)
    tab.field("Seed").focus()
    tab.page.keyboard.press("Escape")
    expect(tab("#step")).to_have_text(last)
    assert tab.book == finished
    expect(tab("#undo-redo")).to_be_hidden()

    tab.replay(0.4).press("Go on from this step")
    expect(tab("#end-replay")).to_be_hidden()
    expect(tab("#draft")).to_be_visible()
    assert tab.number("#step") < int(last)
    tab.press("Undo")
    expect(tab("#step")).to_have_text(last)
    assert tab.book == finished
