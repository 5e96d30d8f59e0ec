"""Reloads, dropped connections, a restarted server, and the way back to edits."""

from playwright.sync_api import expect

from tests.browser.samples import FAN_RULES, TRUTH_TABLE, csv, fans
from tests.web.client import Server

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
    cut.type("Steps per frame", 100)
    assert cut.finished().book == tab.train().book
    assert cut.pictures("#loss") == tab.pictures("#loss")


def test_the_tab_keeps_its_edited_book_when_the_server_is_killed(new_tab):
    with Server() as server:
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

    with Server(port=int(server.address.split(":")[1])):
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


def test_a_duplicated_tab_gets_a_run_of_its_own(xor):
    with xor.page.expect_popup() as opened:
        xor.page.evaluate("window.open(location.href)")  # copies sessionStorage, as Duplicate does
    twin = opened.value
    expect(xor.notice).to_contain_text("restored")
    twin.get_by_label("Use rule 1").click()
    expect(twin.locator("#rules > li")).to_have_count(3)
    xor.page.reload()
    expect(xor("#rules .printed")).to_have_text(TRUTH_TABLE)
    expect(twin.locator("#rules > li")).to_have_count(3)


def test_a_newcomer_to_a_full_server_is_told_and_gets_in_when_there_is_room(new_tab):
    with Server(open_tabs=1) as server:
        first, second = new_tab(server).visit(), new_tab(server)
        second.page.goto(first.page.url)
        expect(second("#connection")).to_contain_text("full")
        first.page.close()
        expect(second.online().status).to_have_text("Ready")
