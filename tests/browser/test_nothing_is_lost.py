"""Reloads, dropped connections, a restarted server, and the way back to edits."""

from pathlib import Path

import pytest
from playwright.sync_api import expect

from fuzzyweb import RuleBook
from tests.browser.samples import FAN_RULES, TRUTH_TABLE, csv, fans

# Lets a test cut the page's socket, and keep new ones from opening.
CUTTABLE_LINE = """
window.WebSocket = class extends WebSocket {
  constructor(...details) {
    super(...details);
    window.line = this;
    if (window.isCut) this.close();
  }
};
"""

EVERYTHING_STORED = """async () => {
  const done = (request) => new Promise((resolve) => (request.onsuccess = resolve));
  const database = (await done(indexedDB.open("fuzzyweb"))).target.result;
  const all = (await done(database.transaction("recent").objectStore("recent").getAll())).target;
  return JSON.stringify([all.result, { ...localStorage }, { ...sessionStorage }]);
}"""

KEEP = """async (work) => {
  const { Recent } = await import("/static/session/recent.js");
  await new Recent().keep(work);
}"""


@pytest.fixture
def fan(tab):
    """Opened and written in this very page, as what that leaves behind is under test."""
    return tab.open_table(csv(fans()), "fans.csv").write(*FAN_RULES)


def recent(tab):
    tab.press("Recent")
    expect(tab("#recent-menu")).to_contain_text("kept in this browser")
    entries = tab(".recent-work").all_inner_texts()
    tab.page.keyboard.press("Escape")
    return entries


def reopen(tab, title):
    tab.press("Recent")
    tab(".recent-work").filter(has_text=title).click()
    expect(tab.notice).to_contain_text(f"Reopened {title}")


def test_a_reload_comes_back_to_the_table_the_edits_and_their_undo(fan):
    fan.field("Use rule 1").click()
    expect(fan.rules).to_have_count(3)
    book, score = fan.book, fan.score.inner_text()
    fan.page.reload()
    expect(fan.score).to_have_text(score)
    expect(fan("#watch")).to_contain_text("fans.csv")
    assert fan.online().book == book
    fan.press("Undo")
    expect(fan("#rules .printed")).to_have_text(FAN_RULES)


def test_a_run_outlasts_a_dropped_connection(tab, new_tab):
    cut = new_tab()
    cut.page.add_init_script(CUTTABLE_LINE)
    cut.visit().press("Train")
    expect(cut("#step")).not_to_have_text("0")
    cut.page.evaluate("window.isCut = true; window.line.close()")
    expect(cut("#connection")).to_contain_text("Disconnected")
    expect(cut.button("Reset")).to_be_disabled()

    cut.page.evaluate("window.isCut = false")
    expect(cut("#connection")).to_be_hidden()
    cut.type("Speed", 100)
    assert cut.finished().book == tab.train().book
    assert cut.pictures("#loss") == tab.pictures("#loss")


def test_the_tab_keeps_its_edited_book_when_the_server_is_killed(new_tab, new_server):
    with new_server() as server:
        on_demo, on_table = new_tab(server).visit(), new_tab(server).visit()
        on_demo.write(*TRUTH_TABLE)
        on_table.open_table(csv(fans()), "fans.csv").write(*FAN_RULES)
        on_table.type("Name of temperature high", "hot")
        expect(on_table("#rules")).to_contain_text("hot")
        books = on_demo.book, on_table.book
        scores = on_demo.score.inner_text(), on_table.score.inner_text()

    name, text = on_table.downloaded(lambda: on_table.press("Save the last rule book"))
    assert name == "fans-rules.json"
    assert '"hot"' in text

    with new_server(port=server.port):
        for tab, book in zip((on_demo, on_table), books, strict=True):
            expect(tab("#connection")).to_be_hidden()
            expect(tab.notice).to_contain_text("restored")
            tab.until(lambda tab=tab, book=book: tab.book == book)
        expect(on_demo.score).to_have_text(scores[0])
        assert '"hot"' in on_table.download("Rule book (JSON)")[1]
        on_table.open_table(csv(fans()), "fans.csv", then="Keep my rules")
        expect(on_table.score).to_have_text(scores[1])


def test_a_reset_or_another_data_set_leaves_a_way_back(fan):
    for leave in (lambda: fan.press("Reset"), lambda: fan.field("Dataset").select_option("peaks")):
        leave()
        expect(fan.rules).to_have_count(0)
        fan.press("Bring it back")
        expect(fan("#rules .printed")).to_have_text(FAN_RULES)
        expect(fan("#watch")).to_contain_text("fans.csv")


def test_a_duplicated_tab_gets_its_own_copy_of_the_table_and_the_undo(fan):
    with fan.page.expect_popup() as opened:
        fan.page.evaluate("window.open(location.href)")  # copies sessionStorage, as Duplicate does
    twin = opened.value
    expect(twin.locator("#watch")).to_contain_text("fans.csv")
    twin.get_by_label("Use rule 1").click()
    expect(twin.locator("#rules > li")).to_have_count(3)

    fan.page.reload()
    expect(fan("#rules .printed")).to_have_text(FAN_RULES)
    expect(fan("#watch")).to_contain_text("fans.csv")
    fan.online().press("Undo")
    expect(fan.rules).to_have_count(0)
    expect(twin.locator("#rules > li")).to_have_count(3)
    for count in (4, 0):
        twin.get_by_role("button", name="Undo", exact=True).click()
        expect(twin.locator("#rules > li")).to_have_count(count)


@pytest.mark.parametrize("way", ["an anchor before", "a link before", "a link after"])
def test_back_and_then_reload_keeps_the_table(tab, way):
    if way == "an anchor before":
        tab.page.evaluate("location.hash = 'book'")
    if way == "a link before":
        tab.visit(dataset="peaks")
    tab.open_table(csv(fans()), "fans.csv").write(*FAN_RULES)
    if way == "a link after":
        expect(tab.visit(dataset="peaks")("#watch")).to_contain_text("Peaks")
    tab.page.go_back()
    tab.page.reload()
    expect(tab.online()("#watch")).to_contain_text("fans.csv")
    expect(tab("#rules .printed")).to_have_text(FAN_RULES)


def test_a_reload_before_the_page_has_marked_its_entry_keeps_the_table(fan):
    """Back can lead to an entry with an old link, which the page rewrites a moment later."""
    fan.page.add_init_script("history.replaceState(null, '', '?dataset=xor')")
    fan.page.reload()
    expect(fan.online()("#watch")).to_contain_text("fans.csv")
    expect(fan("#rules .printed")).to_have_text(FAN_RULES)


def test_recent_books_outlast_the_tab_and_the_server_and_can_be_forgotten(new_tab, new_server):
    table = fans()
    table.insert(0, "owner", [f"Quennell {n}" for n in table.index])
    with new_server() as server:
        first = new_tab(server).visit()
        first.open_table(csv(table), "fans.csv").write(*FAN_RULES)
        first.field("Use rule 2").click()
        expect(first.rules).to_have_count(3)
        book, off = first.book, first("#rules-off .printed").all_text_contents()
        first.field("Dataset").select_option("draw")
        expect(first("#brush")).to_be_visible()
        first.drag(first.place("#target", 0.3, 0.3), first.place("#target", 0.7, 0.4))
        first.type("Seed", 1)  # its answer comes after that of every dab
        first.until(lambda: "seed=1" in first.page.url)
        entries = [entry.splitlines()[:2] for entry in recent(first)]
        stored = first.page.evaluate(EVERYTHING_STORED)
        first.page.close()
    assert "temperature" in stored
    assert "Quennell" not in stored

    with new_server(port=server.port):
        later = new_tab(server).visit()
        assert [entry.splitlines()[0] for entry in recent(later)] == ["Draw your own", "fans.csv"]
        reopen(later, "fans.csv")
        later.until(lambda: later.book == book)
        expect(later("#rules-off .printed")).to_have_text(off)
        reopen(later, "Draw your own")
        expect(later("#brush")).to_be_visible()
        assert [entry.splitlines()[:2] for entry in recent(later)] == entries

        later.press("Recent")
        for title in ("fans.csv", "Draw your own"):
            later.press(f"Forget {title}")
            expect(later("#recent-menu")).not_to_contain_text(title)
        later.page.reload()
        assert recent(later.online()) == []


def test_a_book_that_0_2_0_left_under_recent_opens_whole_and_stays_one_entry(new_tab):
    path = Path(__file__).parents[1] / "rules" / "saved" / "version-2-numbers.json"
    book = {"text": path.read_text("utf-8"), "name": "rules.json", "summary": "some rules"}
    work = {"id": "old", "dataset": "table", "title": "old.csv", "edited": True, "book": book}
    tab = new_tab().visit()
    tab.page.evaluate(KEEP, work | {"settings": {}, "painted": []})
    reopen(tab, "old.csv")
    expect(tab("#rules .printed")).to_have_text([str(rule) for rule in RuleBook.load(path).rules])
    tab.until(lambda: tab.page.evaluate(EVERYTHING_STORED).count('"time":') == 2)
    assert [entry.splitlines()[0] for entry in recent(tab)] == ["old.csv"]


def test_train_keeps_switched_off_rules_an_edited_base_rule_and_every_number(xor):
    xor.field("Use rule 2").click()
    expect(xor("#rules-off .printed")).to_have_text([TRUTH_TABLE[1]])
    xor.write("OTHERWISE y IS 0.321 (weight 0.01)").train()
    expect(xor("#rules-off .printed")).to_have_text([TRUTH_TABLE[1]])
    expect(xor("#otherwise")).to_contain_text("0.321")
    assert not any(line.startswith(TRUTH_TABLE[1].split("THEN")[0] + "THEN") for line in xor.lines)

    saved = xor.download("Rule book (JSON)")[1]
    xor.press("Reset")
    expect(xor.rules).to_have_count(0)
    xor.press("Save")
    xor.pick_file("Load a saved rule book…", "rules.json", saved)
    for number, line in enumerate(TRUTH_TABLE, 1):
        listed = xor("#book li").filter(has=xor.field(f"Use rule {number}"))
        expect(listed.locator(".printed")).to_have_text(line)


def test_undo_reaches_the_learned_book_after_many_trainings(tab):
    learned = tab.train().book
    for _ in range(6):
        tab.train()
    for _ in range(6):
        step = tab("#step").inner_text()
        tab.press("Undo")
        expect(tab("#step")).not_to_have_text(step)
    assert tab.book == learned
    expect(tab("#unrepeatable")).to_be_hidden()


def test_a_notice_about_the_connection_goes_when_it_returns(new_tab):
    tab = new_tab()
    tab.page.add_init_script(CUTTABLE_LINE)
    tab.visit().write(*TRUTH_TABLE)
    tab.page.evaluate("window.isCut = true; window.line.close()")
    expect(tab("#connection")).to_be_visible()
    tab.field("Use rule 1").click()
    expect(tab.notice).to_contain_text("cannot be reached")
    tab.page.evaluate("window.isCut = false")
    expect(tab("#connection")).to_be_hidden()
    expect(tab.notice).to_be_empty()


def test_a_newcomer_to_a_full_server_is_told_and_gets_in_when_there_is_room(new_tab, new_server):
    with new_server(open_tabs=1) as server:
        first, second = new_tab(server).visit(), new_tab(server)
        second.page.goto(first.page.url)
        expect(second("#connection")).to_contain_text("full")
        first.page.close()
        expect(second.online().status).to_have_text("Ready")
