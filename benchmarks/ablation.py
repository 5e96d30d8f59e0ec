"""Turn off each mechanism of the learner in turn: python -m benchmarks.ablation FOLDER"""

import warnings
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack
from pathlib import Path
from typing import Any
from unittest.mock import patch

import click
import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from scipy.stats import gmean

from benchmarks.awkward import awkward_scores, demo_scores
from benchmarks.protocol import FOLDER, fuzzyweb_result, print_table, tables_in
from fuzzyweb.learning.commit.commit import Reviser
from fuzzyweb.learning.constants import DEFAULTS

Patches = list[AbstractContextManager]


def setting(name: str, value: Any) -> Patches:
    return [patch(f"fuzzyweb.learning.{name}", value)]


def default(part: str, **values: float) -> Patches:
    changed = {
        form: each._replace(**{part: getattr(each, part)._replace(**values)})
        for form, each in DEFAULTS.items()
    }
    return [patch.dict(DEFAULTS, changed)]


def skipping(method: str) -> Patches:
    return setting(f"revision.Reviser.{method}", lambda self: iter([False]))


def near_only(
    self: Reviser, tolerance: float, far: bool = False, grown: Any = Reviser.grown
) -> Any:
    return None if far else grown(self, tolerance)


def mechanisms() -> dict[str, Patches]:
    return {
        "nothing": [],
        "the gradient search (its seeds go straight on)": default("effort", search_steps=1),
        "the search and its seeds": default("effort", search_steps=1) + setting("search.SHOWN", 2),
        "the whole revision": skipping("trials") + skipping("growing"),
        "growing from far": setting("revision.Reviser.grown", near_only),
        "growing on more rows": setting("learner.GROWTH_CELLS", 0),
        "rewording": skipping("_rewording"),
        "straightening": skipping("_straightening"),
        "new knots": setting("shapes.Partition.earns_terms", False),
        "the last tuning": setting("learner.TUNE_STEPS", 0),
        "the fitted ridge": setting("finishing.SHRINKAGE", 0),
        "the priors' straight tails": setting("fit.PRIOR_BEND", 1e3),
        "the prior on terms": setting("conditions.TERM_PRECISION", 1e-6),
        "the price of sharpness": default("price_list", sharpness=0),
        "the price of little support": default("price_list", support=0),
        "the price of a contrary rule": default("price_list", contrary=0),
        "the price of interactions": default("price_list", interaction=0, interaction_per_row=0),
        "the price of inputs": default("price_list", input=0),
        "the price of middle terms": default("price_list", middle=0),
        "the price of crowding": default("price_list", crowding=0),
        "the prices for few rows": default("price_list", few_rows=0)
        + setting("prices.FEW_ROWS", 0),
        "the price of a first rule": setting("learner.FIRST_RULE_PRICE", -1e3),
    }


def measured(name: str, folder: Path) -> tuple[pd.DataFrame, pd.Series]:
    with ExitStack() as stack, warnings.catch_warnings(action="ignore"):
        for change in mechanisms()[name]:
            stack.enter_context(change)
        tables = pd.DataFrame([fuzzyweb_result(table) for table in tables_in(folder)])
        return tables, pd.Series(awkward_scores() | demo_scores())


def lines(names: list[str], results: Iterator[tuple[pd.DataFrame, pd.Series]]) -> Iterator[list]:
    whole, whole_others = pd.DataFrame(), pd.Series()
    for name, (tables, others) in zip(names, results, strict=True):
        if whole.empty:
            whole, whole_others = tables, others
        changes = others - whole_others
        yield [
            name,
            f"{tables.score.mean():.4f}",
            f"{tables.conditions.mean():.1f}",
            f"{tables.terms.mean():.1f}",
            f"{tables.true_rules.sum() / tables.rules[tables.true_rules.notna()].sum():.1%}",
            f"{gmean(tables.seconds / whole.seconds):.2f}",
            ", ".join(
                f"{task} {by:+.2f}" for task, by in changes[np.abs(changes) >= 0.015].items()
            ),
        ]


@click.command(help=__doc__)
@click.argument("folder", type=FOLDER)
@click.option("--only", multiple=True, help="Turn off only what has this in its name.")
@click.option("--jobs", default=1, help="Processes, each with one thread.")
def main(folder: Path, only: tuple[str, ...], jobs: int) -> None:
    first, *names = mechanisms()
    names = [first, *(name for name in names if any(word in name for word in only or [""]))]
    results = Parallel(jobs, return_as="generator")(delayed(measured)(n, folder) for n in names)
    header = [
        "without",
        "mean score",
        "conditions",
        "terms",
        "true",
        "time",
        "made-up tasks that change",
    ]
    print_table(header, lines(names, results))


if __name__ == "__main__":
    main()
