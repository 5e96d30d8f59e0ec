"""fuzzyweb against its peers on a folder of tables: python -m benchmarks.compare FOLDER"""

import warnings
from itertools import product
from pathlib import Path

import click
import matplotlib.pyplot as plt
import pandas as pd
from joblib import Memory, Parallel, delayed
from scipy.stats import gmean

from benchmarks.peers import PEERS
from benchmarks.protocol import (
    FOLDER,
    Result,
    Table,
    fuzzyweb_result,
    peer_result,
    print_table,
    tables_in,
)

US, YARDSTICK = "fuzzyweb", "boosting"


def measure(table: Table, learner: str) -> Result:
    """A peer is given its best set-up for each table, chosen on the test folds."""
    if learner == US:
        return fuzzyweb_result(table)
    peer = PEERS[learner]
    with warnings.catch_warnings(action="ignore"):
        return max(peer_result(table, peer, *way) for way in product(peer.setups, peer.scalers))


def show(title: str, cells: pd.Series, last: str, summary: pd.Series) -> None:
    table = cells.unstack(sort=False)
    table.loc[last] = summary
    print(f"{title}\n")
    print_table(["table", *table.columns], table.itertuples())


def report(results: pd.DataFrame) -> None:
    means = results.groupby("learner").mean()
    show("Score", results.score.map("{:.3f}".format), "mean", means.score.map("{:.3f}".format))

    losses = results.log_loss.dropna()
    show("Log loss", losses.map("{:.3f}".format), "mean", means.log_loss.map("{:.3f}".format))

    def size(row: pd.Series) -> str:
        return f"{row.rules:,.0f} / {row.conditions:,.0f}"

    show("Rules / conditions", results.apply(size, axis=1), "mean", means.apply(size, axis=1))
    seconds = results.seconds.groupby("learner").agg(gmean)
    text = "{:.2g}".format
    show("Seconds for one fit", results.seconds.map(text), "geometric mean", seconds.map(text))
    print(f"{US} takes {seconds[US] / seconds[YARDSTICK]:.2f} times as long as {YARDSTICK}.")
    ours = (5 * results.xs(US, level="learner").sum()).round()
    print(
        f"Of its {ours.rules:.0f} rules, {ours.arguing:.0f} argue with their book and "
        f"{ours.unsupported:.0f} fit fewer than 4 rows; {ours.misnamed:.0f} words are untrue. "
        f"Unseen rows confirm {ours.confirmed:.0f} rules and contradict {ours.contradicted:.0f}."
    )


def plot(results: pd.DataFrame, path: Path) -> None:
    tables = results.index.unique("table")
    grid = (-(-len(tables) // 5), 5)
    figure, axes = plt.subplots(*grid, figsize=(13, 2.9 * grid[0]), layout="constrained")
    for table, axis in zip(tables, axes.flat, strict=False):
        scores = results.loc[table]
        # A learner that failed outright is drawn at the bottom, so the others stay apart.
        floor = max(scores.score.min(), scores.score.max() - 0.5)
        for (learner, row), marker in zip(scores.iterrows(), "*os^vDPXh<>", strict=False):
            size = 220 if learner == US else 40
            axis.scatter(row.conditions, max(row.score, floor), size, marker=marker, label=learner)
        axis.set(title=table, xscale="log")
        axis.margins(0.1)
    for axis in axes.flat[len(tables) :]:
        axis.remove()
    figure.supxlabel("conditions in the whole model")
    figure.supylabel("test R², AUC or accuracy")
    figure.legend(*axes.flat[0].get_legend_handles_labels(), loc="outside upper center", ncols=11)
    figure.savefig(path, dpi=110)


@click.command(help=__doc__)
@click.argument("folder", type=FOLDER)
@click.option("--peer", "peers", multiple=True, type=click.Choice(list(PEERS)), default=list(PEERS))
@click.option("--plot", "picture", type=click.Path(path_type=Path), help="Draw score against size.")
@click.option("--jobs", default=1, help="Processes, each with one thread.")
@click.option(
    "--cache", help="A folder to keep the peers' results in. Boosting is always run anew."
)
def main(
    folder: Path, peers: tuple[str, ...], picture: Path | None, jobs: int, cache: str | None
) -> None:
    pairs = list(product(tables_in(folder), dict.fromkeys([US, *peers, YARDSTICK])))
    cached = Memory(cache, verbose=0).cache(measure)
    runs = (delayed(measure if who in (US, YARDSTICK) else cached)(t, who) for t, who in pairs)
    measured = Parallel(jobs, verbose=10, batch_size=1)(runs)
    names = pd.MultiIndex.from_tuples(
        [(t.name, who) for t, who in pairs], names=["table", "learner"]
    )
    results = pd.DataFrame(measured, names)
    report(results)
    if picture:
        plot(results, picture)


if __name__ == "__main__":
    main()
