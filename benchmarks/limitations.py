"""The rule ceiling, seeds and restarts on real tables: python -m benchmarks.limitations FOLDER"""

from pathlib import Path

import click
import joblib
import numpy as np
from dask.distributed import Client

from benchmarks.protocol import Table, fuzzyweb_result, print_table, tables_in
from fuzzyweb import FuzzyClassifier, FuzzyRegressor


def measured(table: Table) -> list[str]:
    seeds = [fuzzyweb_result(table, random_state=seed).score for seed in range(10)]
    roomy = fuzzyweb_result(table, max_rules=30)
    return [
        table.name,
        *(f"{score:.3f}" for score in (seeds[0], np.mean(seeds), min(seeds))),
        f"{np.std(seeds, ddof=1):.4f}",
        f"{roomy.score - seeds[0]:+.3f} ({roomy.rules:.0f} rules)",
        f"{fuzzyweb_result(table, n_restarts=4).score - seeds[0]:+.3f}",
    ]


def same_on_dask(table: Table) -> bool:
    model = (FuzzyClassifier if table.classify else FuzzyRegressor)(n_restarts=4)
    alone = model.fit(table.X, table.y).rulebook_
    with Client(n_workers=2, dashboard_address=None), joblib.parallel_config("dask"):
        return model.set_params(n_jobs=-1).fit(table.X, table.y).rulebook_ == alone


@click.command(help=__doc__)
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--jobs", default=1, help="Processes, each with one thread.")
def main(folder: Path, jobs: int) -> None:
    tables = list(tables_in(folder))
    header = [
        "table",
        "seed 0",
        "mean of 10 seeds",
        "lowest",
        "deviation",
        "30 rules",
        "4 restarts",
    ]
    print_table(header, joblib.Parallel(jobs)(joblib.delayed(measured)(t) for t in tables))
    print(f"Restarts on a local Dask cluster give the same book: {same_on_dask(tables[0])}")


if __name__ == "__main__":
    main()
