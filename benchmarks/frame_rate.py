"""How many frames one tab draws each second, and how long a run takes to watch.

python -m benchmarks.frame_rate

A frame counts when the learned surface is redrawn with a new step, at most once for each refresh
of the screen. Chromium runs headless, without a GPU, on the same machine as the server.
"""

import statistics
import sys

from fuzzyweb.assets import build_libraries
from tests.browser.driver import LAPTOP, Tab, chromium
from tests.web.client import Server

DATASETS = ("xor", "random", "wine")
SEEDS = range(3)
FEWEST_FRAMES_A_SECOND = 50
XOR_SECONDS = (5, 10)

_WATCH_A_RUN = """() => new Promise((resolve) => {
  const text = (id) => document.getElementById(id).textContent;
  const surface = document.querySelector("#surface canvas").getContext("2d");
  let [frames, step, redrawn] = [0, text("step"), false];
  surface.drawImage = new Proxy(surface.drawImage, {
    apply: (...call) => ((redrawn = true), Reflect.apply(...call)),
  });
  const start = performance.now();
  (function refresh() {
    if (redrawn && text("step") !== step) frames += 1;
    [step, redrawn] = [text("step"), false];
    if (text("status") !== "Finished") requestAnimationFrame(refresh);
    else resolve([frames, (performance.now() - start) / 1000]);
  })();
  document.getElementById("train-button").click();
})"""


def main() -> None:
    build_libraries()
    misses = []
    with Server() as server, chromium() as browser:
        window = browser.new_context(viewport=LAPTOP)
        for dataset in DATASETS:
            runs = []
            for seed in SEEDS:
                tab = Tab(window, server.address).visit(dataset=dataset, seed=seed)
                runs.append(tab.page.evaluate(_WATCH_A_RUN))
                tab.page.close()
            rate = statistics.median(frames / seconds for frames, seconds in runs)
            seconds = statistics.median(seconds for _, seconds in runs)
            print(f"{dataset}: {rate:.1f} frames/s for {seconds:.1f} s (medians of {len(runs)})")
            if rate < FEWEST_FRAMES_A_SECOND:
                misses.append(f"{dataset} is under {FEWEST_FRAMES_A_SECOND} frames/s.")
            if dataset == "xor" and not XOR_SECONDS[0] <= seconds <= XOR_SECONDS[1]:
                misses.append(f"xor does not take {XOR_SECONDS[0]} to {XOR_SECONDS[1]} s.")
    sys.exit("\n".join(misses) or None)


if __name__ == "__main__":
    main()
