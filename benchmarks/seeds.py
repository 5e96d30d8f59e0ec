"""Seeds and a higher ceiling on real tables: python -m benchmarks.seeds FOLDER"""

from itertools import combinations
from pathlib import Path

import click
import joblib
import numpy as np

from benchmarks.protocol import FOLDER, Table, fuzzyweb_result, print_table, tables_in

SEEDS = range(10)


def agreement(table: Table) -> float:
    """The median Jaccard overlap of two seeds' books, where a rule is the set of its inputs."""
    books = (table.estimator(random_state=s).fit(table.X, table.y).rulebook_ for s in SEEDS)
    named = [{frozenset(c.input for c in r.conditions) for r in book.rules} for book in books]
    return float(np.median([len(a & b) / len(a | b) for a, b in combinations(named, 2)]))


def measured(table: Table) -> list[str]:
    scores = [fuzzyweb_result(table, random_state=seed).score for seed in SEEDS[:3]]
    roomy = fuzzyweb_result(table, max_rules=40)
    return [
        table.name,
        f"{agreement(table):.2f}",
        f"{min(scores):.3f} to {max(scores):.3f}",
        f"{roomy.score:.3f} ({roomy.rules:.0f} rules)",
    ]


def same_on_dask(table: Table) -> bool:
    from dask.distributed import Client

    model = table.estimator(n_restarts=4)
    alone = model.fit(table.X, table.y).rulebook_
    with Client(n_workers=2, dashboard_address=None), joblib.parallel_config("dask"):
        return model.set_params(n_jobs=-1).fit(table.X, table.y).rulebook_ == alone


@click.command(help=__doc__)
@click.argument("folder", type=FOLDER)
@click.option("--jobs", default=1, help="Processes, each with one thread.")
@click.option("--dask", is_flag=True, help="Also run restarts on a local Dask cluster.")
def main(folder: Path, jobs: int, dask: bool) -> None:
    tables = list(tables_in(folder))
    header = ["table", "overlap of ten seeds", "score over three seeds", "with max_rules=40"]
    print_table(header, joblib.Parallel(jobs)(joblib.delayed(measured)(t) for t in tables))
    if dask:
        print(f"Restarts on a local Dask cluster give the same book: {same_on_dask(tables[0])}")


if __name__ == "__main__":
    main()
