"""Past a limit comes a refusal that names it, and what leaves the server leaves nothing behind."""

import json
import time
from contextlib import ExitStack
from dataclasses import replace

import pytest
from websocket import WebSocketBadStatusException

from fuzzyweb import RuleBook
from fuzzyweb.rules.file_format.storage import dumps, loads
from tests.web.client import COUNT_GREENLETS, MB, Client, Server, eventually
from tests.web.samples import OVERSIZE, cars, csv, wave

RULE = "IF x0 IS low THEN y IS 0.123"
QUICK_PINGS = "from fuzzyweb.web import application; application.PING_SECONDS = 0.2"


@pytest.fixture(scope="module")
def small():
    limits = {"open_tabs": 3, "sockets": 5, "absent_tabs": 2, "all_tables_bytes": 2 * MB}
    with Server(prelude=COUNT_GREENLETS + QUICK_PINGS, absent_table_seconds=0, **limits) as server:
        yield server
        assert server.log == ""


@pytest.mark.parametrize("limit", OVERSIZE)
def test_a_file_past_a_limit_is_refused_by_a_server_with_capped_memory(xor, limit):
    path, words, body = OVERSIZE[limit]
    status, _, reply = xor.http(path, body())
    assert status in (400, 413)
    assert words in json.loads(reply)["error"]
    assert len(xor.caught_up().rules) == 4


def test_a_stated_length_is_refused_before_any_of_the_body_comes(server, tab):
    for path in ("/table", "/table/use", "/model"):
        headers = {"Authorization": f"Bearer {tab.token}", "Content-Length": str(10**12)}
        assert server.http(path, b"", headers)[0] == 413
    headers = {"Authorization": f"Bearer {tab.token}"}
    assert server.http("/table", iter([b"a,b\n1,2\n"]), headers)[0] == 411


def test_a_book_too_large_to_draw_is_refused(xor, xor_model):
    book = loads(xor_model)
    rule = replace(book.rules[0], number=0)
    for words, large in (
        ("2,500 rules", replace(book, rules=(rule,) * 2501)),
        ("5,000 as a rule's number", replace(book, rules=(replace(rule, number=5001),))),
        ("have inputs", replace(book, inputs=(), rules=())),
    ):
        status, _, reply = xor.http("/model", dumps(large).encode())
        assert (status, words in json.loads(reply)["error"]) == (400, True), reply
    terms = "".join(f"\nTERM t{n}: centre 0.5, width 1" for n in range(101))
    assert "100 terms" in xor.ask("edit", {"op": "write", "text": f"INPUT x0{terms}"})["error"]


def test_an_input_may_have_many_categories_or_no_term(tab):
    zones = ", ".join(f"z{n}" for n in range(3000))
    book = RuleBook.parse(
        f"START y AT 1\nIF zone IS z7 THEN y RISES BY 1\nINPUT zone: one of {zones}\n"
        "INPUT idle: range 0 to 1\nOUTPUT y: range 0 to 2"
    )
    tab.post("/model", dumps(book).encode())
    tab.edit("write", text="IF zone IS z2999 THEN y RISES BY 0.5")
    assert (len(tab.rules), tab.status["problem"]) == (2, tab.state["data"]["watch"])


def test_tabs_that_leave_in_mid_run_leave_no_greenlet(small):
    def visit():
        with Client(small).open() as tab:
            tab.edit("write", text=RULE).act("sizes").act("train")

    visit()
    time.sleep(1)
    before = small.count_greenlets()
    for _ in range(10):
        visit()
    eventually(lambda: small.count_greenlets() <= before)


def test_a_full_server_says_so_and_still_answers(small):
    with ExitStack() as stack:
        clients = [stack.enter_context(Client(small)) for _ in range(5)]
        for seated in clients[:3]:
            seated.open()
        reply = clients[3].ask("open", {})
        assert reply["busy"]
        assert "3 runs" in reply["error"]
        with pytest.raises(WebSocketBadStatusException, match="503"):
            Client(small)
        assert small.http("/health")[0] == 200
        assert clients[4].open(token=clients[1].token).resumed
        clients[0].close()
        eventually(lambda: "token" in clients[3].ask("open", {}))


def test_passers_by_do_not_push_out_an_absent_tab_with_edits(small):
    with Client(small).open() as edited:
        edited.edit("write", text=RULE)
    with Client(small).open() as plain:
        plain.do("step")
    for _ in range(3):
        with Client(small).open() as passer:
            passer.do("step")
    with (
        Client(small).open(token=edited.token) as back,
        Client(small).open(token=plain.token) as lost,
    ):
        assert (back.rules, lost.resumed) == ([RULE], False)
    with Client(small).open(token=passer.token) as latest:
        assert latest.resumed


def test_all_tabs_tables_share_one_limit_on_memory(small):
    table = csv(wave(11_000, 3))
    with Client(small).open() as second:
        with Client(small).open() as first:
            first.use_table(table).edit("write", text=RULE)
            status, _, reply = second.http("/table", table)
            assert (status, "2 MB" in reply.decode()) == (503, True)
            assert second.use_table(csv(cars())).state["data"]["targets"] == ["mpg"]
            # Its own earlier table gives way to a new one, but not in vain, and the edits stay.
            first.act("configure", dataset="xor")
            assert first.http("/table", table * 3)[0] == 503
            assert first.act("undo").state["data"]["has_table"]
            first.act("redo").use_table(table)
            assert first.act("undo").rules == [RULE]
        eventually(lambda: second.http("/table", table)[0] == 200)
