"""Work that nobody awaits stops, and no packet upsets the server."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.web.client import Client, Server

ENDLESS_FINISHING = """
import time
from fuzzyweb.learning import cancelling, learner
def endless(*_):
    print("began", flush=True)
    try:
        while True:
            cancelling.stop_if_unwanted()
            time.sleep(0.01)
    finally:
        print("stopped", flush=True)
learner._settled = endless
"""


@pytest.fixture(scope="module")
def slow_server():
    with Server(prelude=ENDLESS_FINISHING) as server:
        yield server
        assert server.log == ""


def said(server):
    return server.process.stdout.readline().strip()


@pytest.mark.parametrize("leaving", ["reset", "train", "close"])
def test_a_draft_is_no_longer_finished_once_it_is_gone(slow_server, leaving):
    with Client(slow_server).open() as tab:
        tab.advance_to(3)
        assert said(slow_server) == "began"
        tab.socket.close() if leaving == "close" else tab.do(leaving)
        assert said(slow_server) == "stopped"


@pytest.mark.parametrize("asking", ["edit", "save"])
def test_reset_does_not_wait_behind_a_draft_that_was_asked_for(slow_server, asking):
    with Client(slow_server).open() as tab, ThreadPoolExecutor(1) as pool:
        tab.advance_to(3)
        assert said(slow_server) == "began"
        if asking == "edit":
            edit = {"op": "write", "text": "IF x0 IS low THEN y IS 1"}
            tab.socket.send(f"42{json.dumps(['edit', edit])}")
        else:
            saving = pool.submit(tab.http, "/download/json")
        assert said(slow_server) == "began"
        assert tab.act("reset").status["step"] == 0
        assert [said(slow_server), said(slow_server)] == ["stopped"] * 2
        assert asking == "edit" or b"not finished" in saving.result()[2]


def test_requests_keep_their_order_and_count_even_if_the_page_leaves_at_once(connect):
    tab = connect().open()
    for seed in range(1, 40):
        tab.socket.send(f"42{json.dumps(['configure', {'settings': {'seed': seed}}])}")
    tab.socket.send("41")
    tab.socket.send("40")
    while not str(tab.socket.recv()).startswith("40"):  # so all before it has been read
        pass
    assert connect().open(token=tab.token).state["settings"]["seed"] == 39


@pytest.mark.parametrize(
    "packet",
    [
        *(
            "",
            "x",
            "9",
            "4",
            "4x",
            "49",
            "44",
            "40{",
            "40/other,",
            "41/other,",
            "42/other,[]",
            "43",
        ),
        *("431{}", "4399[]", "45", "451-", '451-["edit",{"_placeholder":true,"num":9}]', "46", "b"),
        *("42" + "9" * 200 + "[]", "459999999999-[]", b"", b"\0\1", b"42[]"),
    ],
    ids=lambda packet: repr(packet)[:20],
)
def test_a_malformed_packet_leaves_nothing_in_the_log(connect, packet):
    tab = connect().open()
    for part in (packet, b"\0"):
        (tab.socket.send_binary if isinstance(part, bytes) else tab.socket.send)(part)
    assert connect().open().caught_up().status["state"] == "Ready"
