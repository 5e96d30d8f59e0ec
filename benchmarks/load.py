"""A classroom on one server, measured. Each part starts its own server on a loopback port.

    python -m benchmarks.load [PART ...]

The parts are classroom, neighbour, stalled, idle, cycles, limits, classes, draft and signals.
Needs Linux and a quiet machine. The exit status is 1 if any figure is missed.
"""

import json
import re
import signal
import sys
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from pathlib import Path

import numpy as np
import pandas as pd
import psutil
from sklearn.datasets import make_blobs
from websocket import WebSocketTimeoutException

from fuzzyweb.web.application import PING_SECONDS
from fuzzyweb.web.limits import LIMITS, MB
from fuzzyweb.web.state.undo import MOST_REPLAYS
from tests.web.client import CAP_MEMORY, COUNT_GREENLETS, Client, Server
from tests.web.samples import OVERSIZE, csv, wave

TABS = 30
CYCLES = 1000
LONG_PATIENCE = 1800
FLAT_MB = 10
"""Memory counts as flat if it grows by less than this."""

Findings = Iterator[tuple[bool, str]]


def classroom() -> Findings:
    """Many tabs train at once, each on its own seed, while one more pauses and resumes."""
    for dataset in ("xor", "random"):
        with Server(forked=False) as server, ExitStack() as stack:
            tabs = [stack.enter_context(Client(server).open(dataset, seed=n)) for n in range(TABS)]
            pauser = stack.enter_context(Client(server).open(dataset))
            before = _cpu_seconds(server)
            with ThreadPoolExecutor(TABS) as pool:
                runs = [pool.submit(_rate_to_finish, tab) for tab in tabs]
                waits = []
                while not any(run.done() for run in runs):
                    waits.append(_time_to_pause(pauser))
                slowest = min(run.result() for run in runs)
            frames = sum(len(tab.frame_times) for tab in (*tabs, pauser))
            cost = 1000 * (_cpu_seconds(server) - before) / frames
            same = sum(
                tab.state["book"] == _book_alone(server, dataset, n) for n, tab in enumerate(tabs)
            )
        reply, shown = 1000 * np.percentile(waits, 95, axis=0)
        yield (
            slowest >= 5,
            f"{TABS} tabs on {dataset}: the slowest gets {slowest:.1f} frames/s, "
            f"at {cost:.1f} ms of the server's CPU a frame",
        )
        yield same == TABS, f"{same} of {TABS} end with the rules they get alone"
        yield (
            reply <= 100,
            f"Pause, 95th percentile of {len(waits)}: "
            f"answered in {reply:.0f} ms, shown in {shown:.0f} ms",
        )


def neighbour() -> Findings:
    """One tab parses and trains a large table while another runs XOR again and again."""
    table = csv(wave(100_000, 20))
    with (
        Server(forked=False) as server,
        Client(server).open() as small,
        Client(server).open() as large,
    ):
        alone, times = _rate_to_finish(small), []

        def parse_and_train() -> None:
            times.append(time.monotonic())
            large.use_table(table)
            times.append(time.monotonic())
            large.finish().until(lambda: large.state["baselines"] and large.state["review"])
            times.append(time.monotonic())

        with ThreadPoolExecutor(1) as pool:
            job = pool.submit(parse_and_train)
            while not job.done():
                small.act("reset").finish()
            job.result()
    rates = np.histogram(small.frame_times, times)[0] / np.diff(times)
    for work, rate, seconds in zip(("parsed", "trained"), rates, np.diff(times), strict=True):
        yield (
            rate >= alone / 2,
            f"While 100,000 rows × 20 inputs are {work} ({seconds:.1f} s), "
            f"XOR keeps {rate / alone:.2f} of its {alone:.0f} frames/s",
        )


def stalled() -> Findings:
    """A client reads nothing, but starts one run after another and then floods with requests."""
    with Server(forked=False) as server, Client(server).open("random", steps_per_frame=100) as tab:
        for _ in range(MOST_REPLAYS + 2):  # as many runs as undo keeps whole
            tab.act("reset").finish().awaited("baselines")
        before = _megabytes(server)
        for _ in range(5):
            for event in ("reset", "train"):
                tab.socket.send(f'42["{event}"]')
            time.sleep(3)
        tab.socket.settimeout(3)
        with suppress(WebSocketTimeoutException):
            for number in range(50_000):
                tab.socket.send(f'42{number}["rows"]')
        time.sleep(10)
        growth = _megabytes(server) - before
    yield growth < FLAT_MB, f"A client that stops reading for 25 s adds {growth:.1f} MB"


def idle() -> Findings:
    with Server(forked=False) as server, Client(server).open(steps_per_frame=100) as tab:
        tab.finish().awaited("baselines")
        tab.caught_up()
        before = _cpu_seconds(server)
        time.sleep(15)
        used = _cpu_seconds(server) - before
    yield used < 0.05, f"Idle with a tab open: {used:.2f} s of CPU in 15 s"


def cycles() -> Findings:
    """Tabs connect, train and leave in mid-run. The first 200 fill the room for absent tabs."""
    with Server(prelude=COUNT_GREENLETS, forked=False) as server:

        def after(count: int) -> tuple[int, float]:
            for _ in range(count):
                with Client(server).open(steps_per_frame=5) as tab:
                    tab.do("train")
                    tab.until(lambda: tab.status["step"] >= 10)
            time.sleep(PING_SECONDS + 1)  # Engine.IO's timer for the next ping has to run out
            return server.count_greenlets(), _megabytes(server)

        (first, start), (_, full), (last, end) = after(1), after(199), after(CYCLES - 200)
    yield last <= first, f"Greenlets after 1 cycle: {first}. After {CYCLES:,}: {last}"
    yield (
        end - full < FLAT_MB,
        f"Memory after 1, 200 and {CYCLES:,} cycles: {start:.0f}, {full:.0f} and {end:.0f} MB",
    )


def limits() -> Findings:
    """Input past each limit and a table just within them, on a server with a cap on its memory."""
    with Server(prelude=CAP_MEMORY, forked=False) as server, ExitStack() as stack:
        tab = stack.enter_context(Client(server).open(steps_per_frame=100))
        for name, (path, words, make) in OVERSIZE.items():
            body, began = make(), time.monotonic()
            error = json.loads(tab.http(path, body)[2]).get("error", "")
            seconds = time.monotonic() - began
            yield (
                words in error and seconds < 5,
                f"Past the limit ({name}): {seconds:.1f} s, peak {_peak(server):.0f} MB: {error}",
            )
        table = csv(wave(1_000_000, 12))
        opening, training = _open_and_train(tab, table)
        yield (
            not tab.status["problem"],
            f"1,000,000 rows × 12 inputs ({len(table) / MB:.0f} MB): "
            f"open in {opening:.0f} s, trained in {training:.0f} s, "
            f"peak {_peak(server):.0f} MB",
        )
        for _ in range(LIMITS.open_tabs - 1):
            stack.enter_context(Client(server).open())
        began = time.monotonic()
        reply = stack.enter_context(Client(server)).ask("open", {})
        waited = 1000 * (time.monotonic() - began)
        yield "busy" in reply, f"Tab {LIMITS.open_tabs + 1}, after {waited:.0f} ms: {reply}"


def classes() -> Findings:
    """A million rows with few classes, and on another server with many."""
    frame, peaks = wave(1_000_000, 3), []
    for n_classes in (5, 200):
        bands = pd.qcut(frame.x0, n_classes, labels=[f"c{n}" for n in range(n_classes)])
        with Server(forked=False) as server, Client(server).open(steps_per_frame=100) as tab:
            _open_and_train(tab, csv(frame.assign(y=bands)))
            for section in ("review", "certainty", "baselines"):
                tab.until(lambda section=section: tab.state[section], patience=LONG_PATIENCE)
            peaks.append(_peak(server))
    few, many = peaks
    yield (
        many < 1.5 * few,
        f"1,000,000 rows peak at {few:.0f} MB with 5 classes, and at {many:.0f} MB with 200",
    )


def draft() -> Findings:
    """A small table of 200 classes. Its draft is finished once, and once overtaken by Reset."""
    X, y = make_blobs(12_000, 6, centers=200, cluster_std=0.4, random_state=0)
    table = csv(pd.DataFrame(X.round(3)).add_prefix("x").assign(y=[f"c{n}" for n in y]))
    with (
        Server(forked=False) as server,
        Client(server).open() as tab,
        ThreadPoolExecutor(1) as pool,
    ):
        began = time.monotonic()
        tab.use_table(table).advance_to(12).until(lambda: tab.state["saved"], LONG_PATIENCE)
        finishing, peak = time.monotonic() - began, _peak(server)
        tab.advance_to(13)
        pool.submit(tab.http, "/download/json")
        time.sleep(2)
        began = time.monotonic()
        tab.do("reset")
        waited = time.monotonic() - began
    yield (
        waited < finishing / 5,
        f"A draft of 200 classes ({len(table) / MB:.1f} MB) is finished in {finishing:.0f} s, at "
        f"a peak of {peak:.0f} MB. Reset, during a save, is answered in {waited:.1f} s",
    )


def signals() -> Findings:
    """The signal comes while one tab trains on a large table and another uploads a larger one."""
    table, larger = csv(wave(100_000, 20)), csv(wave(500_000, 20))
    for stop in (signal.SIGINT, signal.SIGTERM):
        with (
            ThreadPoolExecutor(1) as pool,
            Server(forked=False) as server,
            Client(server).open() as tab,
            Client(server).open() as other,
        ):
            tab.use_table(table).act("train")
            pool.submit(other.http, "/table", larger)
            time.sleep(1)
            began = time.monotonic()
            server.process.send_signal(stop)
            server.process.wait(30)
            seconds = time.monotonic() - began
        yield seconds < 1, f"{stop.name} in mid-fit stops the server in {seconds:.2f} s"


def _open_and_train(tab: Client, table: bytes) -> tuple[float, float]:
    """The seconds that each takes."""
    began = time.monotonic()
    with ThreadPoolExecutor(1) as pool:
        upload = pool.submit(lambda: [tab.post("/table", table), tab.post("/table/use", {})])
        while not upload.done():  # a page answers pings meanwhile
            tab.caught_up()
            time.sleep(0.5)
        upload.result()
    opened = time.monotonic()
    tab.act("train").until(lambda: tab.status["state"] == "Finished", patience=LONG_PATIENCE)
    return opened - began, time.monotonic() - opened


def _rate_to_finish(tab: Client) -> float:
    began, before = time.monotonic(), len(tab.frame_times)
    tab.finish()
    return (len(tab.frame_times) - before) / (time.monotonic() - began)


def _time_to_pause(tab: Client) -> tuple[float, float]:
    if tab.status["step"] > 100:
        tab.act("reset")
    tab.do("train")
    tab.until(lambda: tab.status["state"] == "Training")
    time.sleep(0.3)
    began = time.monotonic()
    tab.do("pause")
    answered = time.monotonic()
    tab.until(lambda: tab.status["state"] == "Paused")
    return answered - began, time.monotonic() - began


def _book_alone(server: Server, dataset: str, seed: int) -> dict:
    with Client(server).open(dataset, seed=seed, steps_per_frame=100) as tab:
        return tab.finish().state["book"]


def _cpu_seconds(server: Server) -> float:
    return sum(psutil.Process(server.process.pid).cpu_times()[:2])


def _megabytes(server: Server) -> float:
    return psutil.Process(server.process.pid).memory_info().rss / MB


def _peak(server: Server) -> float:
    status = Path(f"/proc/{server.process.pid}/status").read_text()
    return int(re.findall(r"VmHWM:\s*(\d+)", status)[0]) / 1024


PARTS = {
    p.__name__: p
    for p in (classroom, neighbour, stalled, idle, cycles, limits, classes, draft, signals)
}


def main(names: list[str]) -> int:
    if not set(names) <= set(PARTS):
        sys.exit(__doc__)
    missed = False
    for name in names or PARTS:
        for holds, finding in PARTS[name]():
            print(f"{'ok' if holds else 'MISSED':7}{finding}", flush=True)
            missed |= not holds
    return int(missed)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
