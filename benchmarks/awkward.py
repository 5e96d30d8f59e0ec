"""Made-up tasks of the kinds that public tables lack. Each gives a score from about 0 to 1."""

from collections.abc import Callable
from itertools import product

import numpy as np

from fuzzyweb import FuzzyClassifier, FuzzyRegressor
from fuzzyweb.evaluation.demos import DEMOS
from fuzzyweb.evaluation.scores import score
from fuzzyweb.learning.training import train
from fuzzyweb.settings import Settings

Task = Callable[[np.random.Generator], float]


def few_rows(random: np.random.Generator) -> float:
    X = random.normal(size=(1040, 11))
    y = X[:, 0] + 0.6 * X[:, 10]
    return FuzzyRegressor().fit(X[:40, :10], y[:40]).score(X[40:, :10], y[40:])


def noise(random: np.random.Generator) -> float:
    """1 if it gets no rules."""
    X = random.normal(size=(200, 7))
    return not FuzzyRegressor().fit(X[:, 1:], X[:, 0]).rulebook_.rules


def line(random: np.random.Generator) -> float:
    """1 over the number of rules."""
    x = random.normal(size=(1000, 1))
    return 1 / len(FuzzyRegressor().fit(x, 50 * x[:, 0]).rulebook_.rules)


def hidden_xor(random: np.random.Generator) -> float:
    """1 if it is found, on its two inputs alone."""
    X = random.random((1000, 30))
    y = X[:, 3] + X[:, 7] - 2 * X[:, 3] * X[:, 7] + random.normal(0, 0.05, 1000)
    return [v.name for v in FuzzyRegressor().fit(X, y).rulebook_.used_inputs] == ["x3", "x7"]


def truth_table(random: np.random.Generator) -> float:
    X, y = np.array(list(product([0, 1], repeat=3))), random.permutation(8) % 2
    return FuzzyRegressor().fit(X, y).score(X, y)


def rare_band(random: np.random.Generator) -> float:
    """The recall of a class that has one row in a thousand."""
    X = random.random((60_000, 3))
    y = np.abs(X[:, 0] - random.uniform(0.1, 0.9)) < 0.0005
    return FuzzyClassifier().fit(X[:20_000], y[:20_000]).predict(X[20_000:][y[20_000:]]).mean()


def decades(random: np.random.Generator) -> float:
    X = 10 ** random.uniform(-6, 6, (1200, 2))
    y = np.log10(X).sum(axis=1)
    return FuzzyRegressor().fit(X[:600], y[:600]).score(X[600:], y[600:])


def heavy_tail(random: np.random.Generator) -> float:
    """Against the true means."""
    X = random.lognormal(0, 0.8, (1000, 4))
    y = 3 * X[:, 0]
    return FuzzyRegressor().fit(X, y + random.standard_t(1.5, 1000)).score(X, y)


def typo(random: np.random.Generator) -> float:
    X = random.random((300, 3))
    y = X[:, 0] + random.normal(0, 0.1, 300)
    return FuzzyRegressor().fit(X, np.append(9999, y[1:])).score(X, y)


def awkward_scores() -> dict[str, float]:
    tasks: dict[Task, int] = {few_rows: 8, noise: 8, line: 2, hidden_xor: 4, truth_table: 4}
    tasks |= {rare_band: 2, decades: 1, heavy_tail: 4, typo: 1}
    return {
        task.__name__.replace("_", " "): float(
            np.mean([max(task(np.random.default_rng(seed)), 0) for seed in range(repeats)])
        )
        for task, repeats in tasks.items()
    }


def demo_scores(seeds: int = 2) -> dict[str, float]:
    """The lowest R² over some seeds, for each demo function. They are learned as cases."""
    scores = {}
    for demo in (demo for demo in DEMOS.values() if demo.function):
        split = demo.split()
        books = (train(split.examples, Settings(seed=s, **demo.presets)) for s in range(seeds))
        scores[demo.title] = min(score(book, split.test) or 0 for book in books)
    return scores
