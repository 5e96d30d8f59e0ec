"""What the panels are sent, for tables whose inputs and classes are awkward to draw."""

import tracemalloc

import numpy as np
import pandas as pd
import pytest

from fuzzyweb.data.table import NO_LIMITS, ReadOptions
from fuzzyweb.web.frames import grids
from fuzzyweb.web.sources.axes import MOST_BANDS
from fuzzyweb.web.sources.table_datasets import table_dataset
from fuzzyweb.web.sources.table_messages import TableChoices
from fuzzyweb.web.sources.uploads import Upload
from fuzzyweb.web.state.view import View
from tests.web.samples import cars, csv, planes


@pytest.fixture
def random():
    return np.random.default_rng(0)


def points(tab):
    return np.frombuffer(tab.state["points"], "<f4").reshape(-1, 3)


def shares(cells):
    return np.frombuffer(cells, np.uint8) / 255


@pytest.mark.parametrize(
    "make",
    [
        lambda random: 10 ** random.uniform(-6, 6, 600),
        lambda random: random.choice([-1, 1], 600) * 10 ** random.uniform(0, 9, 600),
        lambda random: np.append(1e7, random.uniform(1000, 1001, 599)),
        lambda random: 1.7e12 + random.uniform(0, 5000, 600).round(),
    ],
    ids=["decades", "signed decades", "a wild cell", "far from zero"],
)
def test_the_rows_spread_along_the_axis(tab, random, make):
    frame = pd.DataFrame({"a": make(random), "b": random.random(600), "y": random.random(600)})
    tab.use_table(csv(frame))
    assert np.quantile(points(tab)[:, 0], [0.25, 0.5, 0.75]) == pytest.approx(
        [0.25, 0.5, 0.75], abs=0.13
    )
    counts = tab.state["histograms"]["x"]
    assert max(counts) < 0.12 * sum(counts)


def test_the_surface_and_the_rows_share_a_logarithmic_axis(tab, random):
    dose = 10 ** random.uniform(-6, 6, 600)
    tab.use_table(csv(pd.DataFrame({"dose": dose, "y": 9.5 * (dose > 0.01)}))).finish()
    levels, (across, _, values) = planes(tab.state["surface"])[0], points(tab).T
    under = levels[np.minimum(across * len(levels), len(levels) - 1).astype(int)] / 255
    assert np.mean(np.abs(under - values) < 0.1) > 0.95


@pytest.mark.parametrize("n_zones", [150, 1500])
def test_many_categories_stand_like_beside_like(tab, random, n_zones):
    zones = random.integers(0, n_zones, 20 * n_zones)
    frame = pd.DataFrame({"zone": [f"z{n}" for n in zones], "b": random.random(len(zones))})
    tab.use_table(
        csv(frame.assign(y=zones % 3 * 10 + random.random(len(zones)))), kinds={"zone": "category"}
    )
    axis = tab.state["axes"]["x"]
    groups = [int(name[1:]) % 3 for name in axis["categories"]]
    assert (groups, axis["n_categories"]) == (sorted(groups), n_zones)
    assert len(groups) == tab.state["surface"]["width"] == min(n_zones, MOST_BANDS)
    across, _, values = points(tab).T
    assert list(np.take(groups, (across * len(groups)).astype(int))) == list(np.round(2 * values))


def test_a_rules_region_follows_each_kind_of_condition(tab):
    tab.use_table(csv(cars())).act("view", x="weight", y="origin")
    rules = ["weight IS AT LEAST medium AND origin IS ONE OF japan, usa", "weight IS BLANK"]
    tab.edit("write", text="\n".join(f"IF {rule} THEN mpg FALLS BY 5" for rule in rules))
    first, second = (rule["number"] for rule in tab.state["book"]["rules"])

    europe, japan, usa = shares(tab.act("focus", rule=first).state["region"]["cells"]).reshape(
        3, -1
    )
    assert not europe.any()
    assert list(japan) == list(usa) == sorted(usa)
    assert (usa[0], usa[-1], usa[-20]) == pytest.approx((0, 1, 1), abs=0.05)
    assert set(tab.state["curves"]["x"]["used"]) >= {"medium", "high"}

    region = tab.act("focus", rule=second).state["region"]
    assert not shares(region["cells"]).any()
    blanks = len(points(tab)) - sum(tab.state["histograms"]["x"])
    assert shares(region["points"]).sum() == blanks > 0


def test_the_axes_avoid_an_input_with_two_values_unless_the_rules_name_no_other(tab, random):
    frame = pd.DataFrame(
        {"sex": random.integers(1, 3, 200), "smokes": random.choice(["y", "n"], 200)}
    )
    tab.use_table(csv(frame.join(cars().drop(columns="origin"))))

    def axes():
        return tab.state["view"]["x"], tab.state["view"]["y"]

    assert axes() == ("weight", "power")
    tab.edit("write", text="IF sex IS 1 THEN mpg RISES BY 2")
    assert "sex" in axes()
    tab.edit("write", text="IF sex IS 2 AND power IS low THEN mpg RISES BY 2")
    assert axes() == ("weight", "power")


def test_many_classes_are_drawn_without_a_matrix_of_rows_by_classes(random):
    n_rows, n_classes = 60_000, 200
    a, b = random.random((2, n_rows))
    frame = pd.DataFrame(
        {"a": a, "b": b, "kind": [f"k{n:03}" for n in (a * n_classes).astype(int)]}
    )
    upload = Upload.read(csv(frame), "many.csv", ReadOptions(), NO_LIMITS)
    dataset = table_dataset(upload, TableChoices(targets=["kind"], kinds={"kind": "category"}))
    tracemalloc.start()
    grid, drawn = grids.target(dataset, View.of(dataset)), grids.points(dataset, (0, 1), 0)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < n_rows * n_classes / 2
    assert set(drawn[:, 2]) == set(range(n_classes))
    assert drawn[:, 2] == pytest.approx(drawn[:, 0] * n_classes, abs=1.1)
    in_column = np.arange(grids.BINS) * n_classes // grids.BINS
    assert (np.abs(grid["cells"][1].reshape(-1, grids.BINS) - in_column - 4) <= 5).all()


def test_a_system_with_a_log_opens_without_a_complaint(open_tab):
    tab = open_tab("fan-log")
    assert "unfamiliar" in tab.act("view", follow=True).state
    assert tab.status["problem"] is None


def test_a_painting_along_one_edge_keeps_its_linear_axes(open_tab, random):
    dabs = [[random.uniform(0.001, 0.02), random.random(), n % 2] for n in range(60)]
    tab = open_tab().act("configure", dataset="draw").act("paint", points=dabs)
    assert points(tab)[:, 0].max() <= 0.02
