"""Time and memory on large tables, and the cost of one step: python -m benchmarks.scale"""

import tracemalloc
from functools import partial

import numpy as np
from sklearn.datasets import make_friedman1
from sklearn.ensemble import HistGradientBoostingRegressor
from threadpoolctl import threadpool_limits

from benchmarks.protocol import print_table, timed
from fuzzyweb import FuzzyRegressor
from fuzzyweb.evaluation.demos import DEMOS
from fuzzyweb.learning.learner import objective_for
from fuzzyweb.learning.search import BATCH, Search
from fuzzyweb.settings import Settings

Line = tuple[str, float, float]
"""What is compared, our figure, and the figure that it is compared with."""

table = partial(make_friedman1, noise=1, random_state=0)


def against_boosting() -> list[Line]:
    X, y = table(1_000_000, 20)
    ours, boosting = FuzzyRegressor(), HistGradientBoostingRegressor(random_state=0)
    fits = [timed(partial(model.fit, X, y))[1] for model in (ours, boosting)]
    predictions = [timed(partial(model.predict, X))[1] for model in (ours, boosting)]
    fresh = table(20_000, 20, random_state=1)
    tracemalloc.start()
    FuzzyRegressor().fit(X, y)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return [
        ("seconds to fit 1,000,000 × 20, against boosting", *fits),
        ("seconds to predict them, against boosting", *predictions),
        ("R² on fresh rows, against boosting", ours.score(*fresh), boosting.score(*fresh)),
        ("peak MB above the table, against the table", peak / 1e6, (X.nbytes + y.nbytes) / 1e6),
    ]


def tenfold() -> list[Line]:
    def seconds(rows: int, inputs: int) -> float:
        return timed(partial(FuzzyRegressor().fit, *table(rows, inputs)))[1]

    by_rows = {rows: seconds(rows, 20) for rows in (100, 1000, 10_000, 100_000, 1_000_000)}
    by_inputs = {inputs: seconds(10_000, inputs) for inputs in (5, 50, 500)}
    return [
        (f"seconds for {size:,} {what}, against a tenth", time, times[size // 10])
        for what, times in (("rows", by_rows), ("inputs", by_inputs))
        for size, time in list(times.items())[1:]
    ]


def against_finite_differences() -> list[Line]:
    """A whole step on Random, against one forward pass on a like batch for each parameter."""
    random = np.random.default_rng(0)
    objective = objective_for(DEMOS["random"].split().examples, Settings(), None, random)
    search, batch = Search(objective, random), objective.sample.take(np.arange(BATCH))

    def loss(vector: np.ndarray) -> float:
        return float(np.mean(np.square(search.circuit.outputs(vector, batch) - batch.y)))

    nudges = 1e-3 * np.eye(search.circuit.size)
    steps = timed(lambda: [search.step(number, 0.1) for number in range(300)])[1] / 300
    differences = (
        timed(lambda: [loss(search.vector + n) for _ in range(10) for n in nudges])[1] / 10
    )
    return [("ms for a step by forward differences, against ours", 1e3 * differences, 1e3 * steps)]


def main() -> None:
    with threadpool_limits(1):
        lines = [*against_boosting(), *tenfold(), *against_finite_differences()]
    rows = (
        [what, f"{one:.3g}", f"{other:.3g}", f"{one / other:.3g}"] for what, one, other in lines
    )
    print_table(["measure", "first", "second", "ratio"], rows)


if __name__ == "__main__":
    main()
