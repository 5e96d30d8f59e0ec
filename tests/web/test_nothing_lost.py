"""Reloads, dropped lines, resets, faults and restarts."""

import signal
import subprocess
import sys

import numpy as np
import pytest

from fuzzyweb.rules.file_format.storage import loads
from fuzzyweb.web.failures import UNEXPECTED
from fuzzyweb.web.state.undo import MOST_REPLAYS
from tests.web.client import ROOT, Client, Server
from tests.web.samples import assert_surface_is_the_printed_book, cars, csv

RULE = "IF origin IS usa THEN mpg FALLS BY 7.5"

# Seed 13 fails at its 30th step. Seed 14 has a step that never ends, as a huge fit might seem to.
FAULTS = """
import itertools
from fuzzyweb.learning.learner import Learner
make, step = Learner.__init__, Learner.step
def remember(self, examples, settings, *rest):
    self.seed, self.counter = settings.seed, itertools.count(1)
    make(self, examples, settings, *rest)
def faulty(self):
    count = next(self.counter)
    if (self.seed, count) == (13, 30):
        raise ZeroDivisionError("a private detail")
    if (self.seed, count) == (14, 2):
        print("mid-fit", flush=True)
        sum(1 for _ in itertools.count())
    step(self)
Learner.__init__, Learner.step = remember, faulty
"""


def first_rule(tab):
    return min(tab.numbered)


def test_a_reload_comes_back_to_the_same_table_edits_and_undo(tab, connect):
    tab.use_table(csv(cars())).act("step").edit("write", text=RULE).act("view", x="origin")
    tab.close()
    back = connect().open("iris", token=tab.token, seed=9)
    assert back.resumed
    for section in ("status", "data", "view", "settings", "book", "surface", "edits"):
        assert back.state[section] == tab.state[section]
    np.testing.assert_array_equal(back.losses, tab.losses)
    assert RULE not in back.act("undo").rules


def test_a_run_whose_line_drops_goes_on_to_the_same_rules(open_tab, connect):
    whole, tab = open_tab().finish(), open_tab(steps_per_frame=3).act("train")
    tab.socket.shutdown()
    back = connect().open(token=tab.token)
    assert back.status["state"] == "Training"
    back.act("configure", settings={"steps_per_frame": 100})
    back.until(lambda: back.status["state"] == "Finished")
    assert back.rules == whole.rules
    np.testing.assert_array_equal(back.losses, whole.losses)


def test_a_woken_laptop_takes_its_run_from_the_line_that_still_looks_alive(xor, connect):
    back = connect().open(token=xor.token)
    assert "no run" in xor.ask("reset")["error"]
    xor.close()
    assert back.caught_up().rules == xor.rules


@pytest.mark.parametrize("step", [12, None])
def test_a_duplicated_tab_has_the_table_the_run_and_the_undo_and_takes_nothing(tab, connect, step):
    tab.use_table(csv(cars())).edit("write", text=RULE)
    if step:
        tab.advance_to(5).act("configure", settings={"learning_rate": 0.3}).advance_to(step)
    else:
        tab.finish()
    twin = connect().open(token=tab.token, page="another")
    assert twin.token != tab.token
    assert twin.state["work"]["id"] != tab.state["work"]["id"]
    for section in ("data", "book", "surface", "edits", "settings"):
        assert twin.state[section] == tab.state[section]
    before = dict(tab.state)
    twin.finish()
    assert (tab.caught_up().state["book"], tab.status) == (before["book"], before["status"])
    assert tab.finish().rules == twin.rules
    for each in (twin, tab):
        while each.state["edits"]["undo"] == "Training on":
            each.act("undo")
        assert each.rules == [RULE]


def test_undo_reaches_a_paused_run_that_has_lost_its_learner(open_tab):
    plain, tab = open_tab().finish(), open_tab().advance_to(9)
    paused = tab.state["surface"]
    for _ in range(MOST_REPLAYS + 1):
        tab.act("reset").act("step")
    while tab.state["edits"]["undo"]:
        tab.act("undo")
    assert (tab.status["step"], tab.state["surface"]) == (9, paused)
    assert tab.finish().rules == plain.rules


@pytest.mark.parametrize(
    "discard",
    [
        lambda tab, _: tab.do("reset"),
        lambda tab, _: tab.do("configure", dataset="iris"),
        lambda tab, _: tab.use_table(csv(cars(50))),
        lambda tab, model: tab.post("/model", model),
    ],
)
def test_whatever_puts_edits_aside_leaves_a_way_back(tab, xor_model, discard):
    before = dict(tab.use_table(csv(cars())).edit("write", text=RULE).state)
    discard(tab, xor_model)
    assert RULE not in tab.caught_up().rules
    tab.act("undo")
    assert (tab.state["book"], tab.state["data"]) == (before["book"], before["data"])


def test_edits_and_paintings_outlast_the_runs_that_follow_them(xor):
    edited = xor.edit("weight", rule=first_rule(xor), weight=0.123).rules
    dabs = np.random.default_rng(0).random((30, 3)).round(2).tolist()
    assert xor.act("configure", dataset="draw").state["edits"]["undo_restores_edits"]
    xor.act("paint", points=dabs).act("configure", dataset="step")
    for _ in range(MOST_REPLAYS + 2):
        xor.do("step")
        xor.do("reset")
    while xor.state["data"]["key"] == "step":
        xor.act("undo")
    assert xor.state["painted"] == dabs
    assert xor.act("undo").state["painted"] == []
    assert xor.act("undo").rules == edited


def test_settings_leave_an_edited_book_in_place(xor):
    edited = xor.edit("weight", rule=first_rule(xor), weight=0.123).rules
    assert xor.act("configure", settings={"max_rules": 9, "seed": 4}).rules == edited


def test_an_error_ends_one_run_and_its_saved_book_outlives_the_server(open_tab):
    with (
        Server(prelude=FAULTS) as server,
        Client(server).open(seed=13, steps_per_frame=7) as unlucky,
        Client(server).open(steps_per_frame=100) as neighbour,
    ):
        neighbour.do("train")
        unlucky.finish()
        assert UNEXPECTED in unlucky.status["problem"]
        assert unlucky.status["step"] == 28
        assert [str(rule) for rule in loads(unlucky.download("json")).rules] == unlucky.rules != []
        assert_surface_is_the_printed_book(unlucky)
        neighbour.until(lambda: neighbour.status["state"] == "Finished")
        assert (len(neighbour.rules), neighbour.status["problem"]) == (4, None)
        assert "a private detail" in server.log
        assert unlucky.token not in server.log
        assert unlucky.act("reset").status["problem"] is None
        neighbour.edit("rename_term", input="x0", term="high", name="hot")
    restarted = open_tab(token=neighbour.token)
    assert not restarted.resumed
    kept = {"dataset": "xor", "text": neighbour.state["saved"]["text"]}
    assert restarted.post("/restore", kept)["matched"]
    assert restarted.caught_up().state["book"]["text"] == neighbour.state["book"]["text"]


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_stops_the_server_in_mid_fit(stop, tmp_path):
    file = tmp_path / "cars.csv"
    file.write_bytes(csv(cars(60_000)))
    with Server(file, prelude=FAULTS) as server, Client(server).open(seed=14) as tab:
        assert (tab.state["data"]["key"], tab.state["data"]["targets"]) == ("file", ["mpg"])
        tab.do("train")
        assert server.process.stdout.readline() == "mid-fit\n"
        assert tab.act("pause").status["state"] == "Paused"
        server.process.send_signal(stop)
        assert server.process.wait(10) == 0
        assert server.log == ""


def test_a_port_in_use_gets_one_clear_line(server):
    port = str(server.port)
    command = [sys.executable, "app.py", "--port", port, "--no-browser"]
    second = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, timeout=120)
    assert second.returncode == 1
    assert (
        second.stderr.splitlines()[-1]
        == f"Error: Port {port} is in use. Choose another with --port."
    )
