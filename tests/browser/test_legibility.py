"""Nothing overflows, is cut off or is written over, from a small phone to a desktop."""

import re
from itertools import pairwise

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

from fuzzyweb.rules.terms import term_words
from tests.browser.samples import csv

WIDTHS = (320, 390, 620, 768, 1100, 1280)
SETTLED = "() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))"

# Seeded spans of every size, offset and scale, each laid out on a canvas of a random size.
RANDOM_AXES = """async (count) => {
  const { layOut } = await import("/static/drawing/plot.js");
  const { textWidth } = await import("/static/drawing/canvas.js");
  let seed = 1;
  const next = () => (seed = (seed * 48271) % 2147483647) / 2147483647;
  const random = (low, high) => low + next() * (high - low);
  const size = (low, high) => 10 ** random(low, high);
  const kinds = [
    (low = random(-1, 1) * size(-9, 12)) => ({ low, high: low + Math.abs(low) * size(-7, 2) }),
    (low = size(-8, 2)) => ({ low, high: low * (1 + size(-2, 12)), log: true }),
    (high = size(-3, 12), low = next() < 0.5 ? 0 : -high) =>
      ({ low, high, linear_width: high * size(-12, -1.4) }),
    () => ({ low: 0.5, high: Math.ceil(size(0.1, 5)) + 0.5, whole: true }),
    (length = Math.ceil(size(0.1, 2.2))) =>
      ({ categories: Array.from({ length }, (_, i) => `district ${i}`) }),
  ];
  return Array.from({ length: count }, (_, i) => {
    const span = { name: "x", ...kinds[i % kinds.length]() };
    const canvas = { width: Math.round(random(135, 700)), height: Math.round(random(100, 400)) };
    const { x, y } = layOut(canvas, span, span);
    const read = (axis, extent) => ({
      name: axis.name,
      ticks: axis.ticks.map((tick) => ({
        text: tick.text,
        value: axis.scale.invert(tick.at),
        from: tick.middle - extent(tick.text) / 2,
        to: tick.middle + extent(tick.text) / 2,
      })),
    });
    return { span, width: canvas.width, axes: [read(x, textWidth), read(y, () => 11)] };
  });
}"""

# The longest run of pixels in the colour of an open switch, across or down.
LONGEST_BAR = """(canvas) => {
  const { width, height } = canvas;
  const { data } = canvas.getContext("2d").getImageData(0, 0, width, height);
  const [across, down] = [0, 1].map(() => new Array(width * height).fill(0));
  for (let i = 0; i < width * height; i += 1) {
    if (data[4 * i + 2] - data[4 * i + 1] < 100) continue;
    [across[i], down[i]] = [1 + (across[i - 1] ?? 0), 1 + (down[i - width] ?? 0)];
  }
  return [...across, ...down].reduce((a, b) => Math.max(a, b));
}"""


def assert_legible(tab, widths=WIDTHS):
    faults = []
    for width in widths:
        resize(tab, width)
        faults += [f"{width} px: {fault}" for fault in tab.page.evaluate("legibilityFaults()")]
    assert not faults, "\n".join(faults)


def resize(tab, width):
    tab.page.set_viewport_size({"width": width, "height": 800})
    tab.page.evaluate(SETTLED)


def labels(tab, chart):
    return [label["text"] for label in tab.page.evaluate("chartLabels", chart)]


def written_number(text):
    prefixes = {"k": "e3", "M": "e6", "G": "e9", "T": "e12", "−": "-", ",": "", " ": ""}
    return float(text.translate(str.maketrans(prefixes)))


def test_every_axis_has_two_true_labels_that_stand_apart(tab):
    for case in tab.page.evaluate(RANDOM_AXES, 1500):
        for axis in case["axes"]:
            ticks = sorted(axis["ticks"], key=lambda tick: tick["from"])
            assert len(ticks) >= 2, case
            assert all(a["to"] < b["from"] for a, b in pairwise(ticks)), case
            if "categories" not in case["span"]:
                shift = written_number(axis["name"][1:] or "0")
                shown = [written_number(tick["text"]) - shift for tick in ticks]
                spacing = np.abs(np.diff(shown)).min()
                values = [tick["value"] for tick in ticks]
                assert shown == pytest.approx(values, rel=1e-9, abs=spacing / 20), case
        across = case["axes"][0]["ticks"]
        assert -0.01 <= across[0]["from"] < across[-1]["to"] <= case["width"] + 0.01, case


def test_the_opening_screen_with_the_longest_settings(watched):
    watched.visit(seed=2**32 - 1, learning_rate=0.0015, steps_per_frame=100, form="effects")
    assert_legible(watched)
    assert_legible(watched.unfold())
    watched.field("Dataset").select_option(label="Draw your own")
    expect(watched("#brush")).to_be_visible()
    watched("#step").evaluate("step => step.textContent = 125010")
    assert_legible(watched)


def test_a_table_with_long_names_from_its_dialog_to_its_review(watched):
    random = np.random.default_rng(0)
    stamp, dose = 1.7e9 + random.uniform(0, 3600, 300).round(), 10 ** random.uniform(-6, 6, 300)
    grades = [f"grade {name} of the long-term assessment" for name in ("one", "two", "three")]
    frame = pd.DataFrame(
        {
            "seconds on the laboratory's master clock": stamp,
            "dose_in_micrograms_per_cubic_metre": dose,
            "site": random.choice(["Newcastle upon Tyne", "Kingston upon Hull", "Ely"], 300),
            "outcome": np.take(grades, (dose > 1) * 1 + (stamp > 1.7e9 + 1800)),
        }
    )
    name = "a_table_with_a_long_name_that_has_no_spaces_in_it_at_all.csv"
    watched.visit(steps_per_frame=100).pick_file("Open a table", name, csv(frame))
    watched.press("Order of site")
    watched.field("Split").select_option("by the group")
    expect(watched("#table-problem")).not_to_be_empty()
    assert_legible(watched, (320, 768))

    watched.field("Split").select_option("random")
    expect(watched("#table-problem")).to_be_empty()
    watched.use_table(name, "Open and train")
    watched.finished()
    watched("#surface").click()
    expect(watched("#explanation")).to_be_visible()
    watched.rules.first.locator(".rule-text").click()
    expect(watched("#confusion")).to_be_visible()
    assert_legible(watched)


def test_seven_terms_are_named_in_full(watched):
    watched.visit(dataset="peaks", n_terms=7)
    for width in WIDTHS:
        resize(watched, width)
        assert set(term_words(7)) <= set(labels(watched, "#curves-x"))
    assert_legible(watched)


@pytest.mark.parametrize("count", [6, 16, 50, 500])
def test_many_switches_keep_their_length(watched, count):
    watched.visit(max_rules=count).write("IF x0 IS low THEN y IS 1")
    expect(watched("#switches")).to_have_attribute("aria-label", re.compile(f"rule {count} 0.00$"))
    for width in (320, 1280):
        resize(watched, width)
        assert watched("#switches").evaluate(LONGEST_BAR) >= 50
    assert_legible(watched, (320, 1280))
