"""Time and memory on large tables: python -m benchmarks.scale"""

import tracemalloc
from collections.abc import Callable
from functools import partial

from sklearn.datasets import make_blobs, make_friedman1
from sklearn.ensemble import HistGradientBoostingRegressor
from threadpoolctl import threadpool_limits

from benchmarks.protocol import print_table, timed
from fuzzyweb import FuzzyClassifier, FuzzyRegressor

Line = tuple[str, float, float]
"""What is compared, our figure, and the figure that it is compared with."""

table = partial(make_friedman1, noise=1, random_state=0)


def peak_bytes(work: Callable[[], object]) -> int:
    tracemalloc.start()
    work()
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return peak


def against_boosting() -> list[Line]:
    X, y = table(1_000_000, 20)
    ours, boosting = FuzzyRegressor(), HistGradientBoostingRegressor(random_state=0)
    fits = [timed(partial(model.fit, X, y))[1] for model in (ours, boosting)]
    predictions = [timed(partial(model.predict, X))[1] for model in (ours, boosting)]
    fresh = table(20_000, 20, random_state=1)
    parts = timed(partial(ours.rulebook_.contributions, X))[1]
    peak = peak_bytes(partial(FuzzyRegressor().fit, X, y))
    return [
        ("seconds to fit 1,000,000 × 20, against boosting", *fits),
        ("seconds to predict them, against boosting", *predictions),
        ("seconds for their contributions, against predicting", parts, predictions[0]),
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


def many_classes() -> list[Line]:
    X, y = make_blobs(1_000_000, 6, centers=200, cluster_std=0.4, random_state=0)
    model = FuzzyClassifier()
    peak, seconds = timed(lambda: peak_bytes(lambda: model.fit(X, y).predict(X)))
    what = f"200 classes (accuracy {model.score(X[:20_000], y[:20_000]):.3f}, {seconds:.0f} s)"
    return [(f"peak MB to fit and predict {what}, against rows × classes", peak / 1e6, 1600)]


def main() -> None:
    with threadpool_limits(1):
        lines = [*against_boosting(), *tenfold(), *many_classes()]
    rows = (
        [what, f"{one:.3g}", f"{other:.3g}", f"{one / other:.3g}"] for what, one, other in lines
    )
    print_table(["measure", "first", "second", "ratio"], rows)


if __name__ == "__main__":
    main()
