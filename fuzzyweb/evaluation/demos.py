"""The data sets on the page's list: five functions, and three tables from scikit-learn."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from sklearn.datasets import load_diabetes, load_iris, load_wine

from fuzzyweb.data.table import Table
from fuzzyweb.data.task import prepare
from fuzzyweb.evaluation.split import Split, encode_part, split_task
from fuzzyweb.learning.rows.examples import Examples
from fuzzyweb.rules.arrays import Array

FRESH_POINTS = 2000


@dataclass(frozen=True)
class Demo:
    """`presets` are values for `Settings`. The learner never knows which data set it has.

    A synthetic set has `function`, from (rows, inputs) in [0, 1] to the target, and its training
    `points`. The others have `load`.
    """

    title: str
    watch: str
    presets: Mapping[str, Any] = field(default_factory=dict)
    function: Callable[[Array], Array] | None = None
    points: Array = field(default_factory=lambda: np.empty((0, 0)), compare=False)
    load: Callable[[], pd.DataFrame] | None = None

    def split(self) -> Split:
        if self.load:
            frame = self.load()
            return split_task(prepare(Table(frame.set_axis(frame.index + 1), self.title)))
        examples = Examples.from_frames(*self._frames(self.points))
        fresh = np.random.RandomState(1).random_sample((2, FRESH_POINTS, self.points.shape[1]))
        held_out, test = (encode_part(examples, *self._frames(points)) for points in fresh)
        note = "Held-out and test rows are fresh uniform points that training never saw."
        return Split(examples, held_out, test, (note,), source=self.title, name="fresh points")

    def _frames(self, points: Array) -> tuple[pd.DataFrame, pd.DataFrame]:
        assert self.function
        numbers = pd.RangeIndex(1, len(points) + 1)
        inputs = pd.DataFrame(points, numbers).add_prefix("x")
        return inputs, pd.DataFrame({"y": self.function(points)}, numbers)


def _grid(side: int) -> Array:
    steps = np.linspace(0, 1, side)
    return np.stack(np.meshgrid(steps, steps, indexing="ij"), axis=-1).reshape(-1, 2)


def _uniform(count: int) -> Array:
    return np.random.RandomState(0).random_sample((count, 5))


def _xor(x: Array) -> Array:
    return x[:, 0] * (1 - x[:, 1]) + (1 - x[:, 0]) * x[:, 1]


def _step(x: Array) -> Array:
    # The margin keeps rounding from scattering the grid points that lie on the diagonal.
    return np.where(x[:, 0] + x[:, 1] > 1 + 1e-9, 0.9, 0.1)


def _peaks(x: Array) -> Array:
    bumps = [np.exp(-np.square(x - centre).sum(axis=1) / 0.05) for centre in (0.3, 0.7)]
    return np.minimum(1, bumps[0] + bumps[1])


def _sparse(x: Array) -> Array:
    return _xor(x[:, [0, 3]])


def _random(x: Array) -> Array:
    wave = 0.35 * np.sin(np.pi * x[:, 0]) * np.cos(np.pi * x[:, 1])
    return np.clip(0.5 + wave + 0.25 * np.sin(2 * np.pi * x[:, 2]) + 0.3 * x[:, 3] * x[:, 4], 0, 1)


def _iris() -> pd.DataFrame:
    iris = load_iris()
    names = ["sepal_length", "sepal_width", "petal_length", "petal_width"]
    return pd.DataFrame(iris.data, columns=names).assign(species=iris.target_names[iris.target])


def _wine() -> pd.DataFrame:
    wine = load_wine()
    frame = pd.DataFrame(wine.data, columns=wine.feature_names)
    return frame.assign(cultivar=wine.target_names[wine.target])


def _diabetes() -> pd.DataFrame:
    diabetes = load_diabetes(scaled=False)
    names = ["age", "sex", "bmi", "blood_pressure", "total_cholesterol", "ldl", "hdl"]
    names += ["cholesterol_hdl_ratio", "log_triglycerides", "glucose"]
    return pd.DataFrame(diabetes.data, columns=names).assign(progression=diabetes.target)


DEMOS: dict[str, Demo] = {
    "xor": Demo(
        "XOR",
        "y is high where x0 and x1 differ. Watch the rules find its truth table.",
        {"form": "cases", "max_rules": 6, "n_terms": 2},
        _xor,
        _grid(5),
    ),
    "step": Demo(
        "Step",
        "A sharp diagonal edge. Watch how closely a few smooth rules can follow it.",
        {"form": "cases", "max_rules": 6, "n_terms": 5},
        _step,
        _grid(12),
    ),
    "peaks": Demo(
        "Peaks",
        "Two bumps. Watch the terms slide under them and narrow.",
        {"form": "cases", "max_rules": 8, "n_terms": 4},
        _peaks,
        _grid(9),
    ),
    "sparse": Demo(
        "Sparse (5D)",
        "Only x0 and x3 matter. Watch the other three inputs drop out of the rules.",
        {"form": "cases", "max_rules": 8, "n_terms": 2},
        _sparse,
        _uniform(200),
    ),
    "random": Demo(
        "Random (5D)",
        "All five inputs matter. Watch the rules share them out, then change the axes.",
        {"form": "cases", "max_rules": 12, "n_terms": 4},
        _random,
        _uniform(400),
    ),
    "iris": Demo(
        "Iris",
        "Three species of flower. Watch the petals take over from the sepals.",
        load=_iris,
    ),
    "wine": Demo(
        "Wine",
        "Three cultivars and 13 measurements. Watch how few of them the rules need.",
        load=_wine,
    ),
    "diabetes": Demo(
        "Diabetes",
        "A noisy medical table. Watch most switches close: more rules would only fit the noise.",
        load=_diabetes,
    ),
}
