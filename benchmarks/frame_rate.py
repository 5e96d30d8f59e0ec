"""How many frames one tab draws each second, and how long a run takes to watch.

python -m benchmarks.frame_rate [DATASET ... | large]

A frame counts when a new step is on screen with its surface, at most once for each refresh. A step
that leaves the loss as it was is a rejected change, whose surface needs no drawing.
Chromium runs headless, without a GPU, on the same machine as the server.
The processor time of a frame says how much room is left: 50 frames a second allow 20 ms each.
`large` instead times the page's answers with a system of 2,000 rules.
"""

import statistics
import sys
import time
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import psutil
from playwright.sync_api import Browser, expect

from fuzzyweb.assets import build_libraries
from fuzzyweb.evaluation.demos import DEMOS
from tests.browser.driver import LAPTOP, Tab, chromium
from tests.web.client import Server
from tests.web.samples import large_system

SEEDS = range(3)
FEWEST_FRAMES_A_SECOND = 50
XOR_SECONDS = (5, 10)

_WATCH_A_RUN = """() => new Promise((resolve) => {
  const text = (id) => document.getElementById(id).textContent;
  const surface = document.querySelector("#surface canvas").getContext("2d");
  let [frames, step, loss, redrawn] = [0, text("step"), text("loss-value"), false];
  surface.drawImage = new Proxy(surface.drawImage, {
    apply: (...call) => ((redrawn = true), Reflect.apply(...call)),
  });
  const start = performance.now();
  (function refresh() {
    if ((redrawn || text("loss-value") === loss) && text("step") !== step) frames += 1;
    [step, loss, redrawn] = [text("step"), text("loss-value"), false];
    if (text("status") !== "Finished") requestAnimationFrame(refresh);
    else resolve([frames, (performance.now() - start) / 1000]);
  })();
  document.getElementById("train-button").click();
})"""


class Run(NamedTuple):
    rate: float
    seconds: float
    browser_ms: float
    server_ms: float


def watched_run(browser: Browser, server: Server, tab: Tab) -> Run:
    expect(tab.status).to_have_text("Ready")
    processes = browser.new_browser_cdp_session()

    def processor_seconds() -> tuple[float, float]:
        browsers = processes.send("SystemInfo.getProcessInfo")["processInfo"]
        servers = psutil.Process(server.process.pid).cpu_times()
        return sum(process["cpuTime"] for process in browsers), servers.user + servers.system

    before = processor_seconds()
    frames, seconds = tab.page.evaluate(_WATCH_A_RUN)
    spent = (1000 * (b - a) / frames for a, b in zip(before, processor_seconds(), strict=True))
    return Run(frames / seconds, seconds, *spent)


def time_a_large_system(tab: Tab) -> None:
    """From each action to the first refresh of the screen that shows its result."""
    seconds: dict[str, list[float]] = {}

    def timed(name: str, action: Callable[[], object], selector: str) -> None:
        text = f"document.querySelector({selector!r})?.textContent"
        before, began = tab.page.evaluate(text), time.monotonic()
        action()
        tab.page.wait_for_function(f"(before) => {text} != before", arg=before)
        seconds.setdefault(name, []).append(time.monotonic() - began)
        tab.page.wait_for_timeout(1500)  # for the check, which follows in the background

    file = {"name": "large.fis", "mimeType": "text/plain", "buffer": large_system().encode()}
    for turn in range(5):
        tab.visit(dataset="xor", seed=turn)
        timed("opening", lambda: tab("#table-file").set_input_files(file), "#rule-count")
        place = tab.place("#surface", 0.3, 0.5)
        timed("a click on the surface", partial(tab.page.mouse.click, *place), ".headline")
        timed("opening a rule", lambda: tab(".rule-text").first.dispatch_event("click"), ".editor")
        timed("an edit", lambda: tab.field("Term of y").select_option("t4"), "#rules .printed")
    for name, each in seconds.items():
        print(f"{name}: {statistics.median(each):.2f} s")


def main() -> None:
    build_libraries()
    misses = []
    with Server(forked=False) as server, chromium() as browser:
        tab = Tab(browser.new_context(viewport=LAPTOP), server)
        if sys.argv[1:] == ["large"]:
            return time_a_large_system(tab)
        for dataset in sys.argv[1:] or DEMOS:
            runs = [watched_run(browser, server, tab.visit(dataset=dataset, seed=s)) for s in SEEDS]
            run = Run(*map(statistics.median, zip(*runs, strict=True)))
            print(
                f"{dataset}: {run.rate:.1f} frames/s for {run.seconds:.1f} s; a frame takes "
                f"{run.browser_ms:.1f} ms of processor time in the browser and "
                f"{run.server_ms:.1f} ms in the server (medians of {len(runs)})",
                flush=True,
            )
            if run.rate < FEWEST_FRAMES_A_SECOND:
                misses.append(f"{dataset} is under {FEWEST_FRAMES_A_SECOND} frames/s.")
            if dataset == "xor" and not XOR_SECONDS[0] <= run.seconds <= XOR_SECONDS[1]:
                misses.append(f"xor does not take {XOR_SECONDS[0]} to {XOR_SECONDS[1]} s.")
    sys.exit("\n".join(misses) or None)


if __name__ == "__main__":
    main()
