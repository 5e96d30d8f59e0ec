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
from fuzzyweb.learning import constants
from fuzzyweb.learning.commit.commit import Commit
from fuzzyweb.learning.commit.neighbourhood import Neighbourhood

Patches = list[AbstractContextManager]


def setting(group: str, **values: float) -> Patches:
    groups = ("EFFECTS", "CASES") if group == "forms" else (group,)
    return [patch.multiple(getattr(constants, each), **values) for each in groups]


def replacing(name: str, value: Any) -> Patches:
    return [patch(f"fuzzyweb.learning.{name}", value)]


def skipping(method: str) -> Patches:
    return replacing(f"commit.commit.Commit.{method}", lambda *_, **__: iter([False]))


def near_only(self: Commit, tolerance: float, far: bool = False, grown: Any = Commit.grown) -> Any:
    return None if far else grown(self, tolerance)


def unturned(self: Neighbourhood, place: int, rest: Any, parts: Any = Neighbourhood.parts) -> Any:
    own = set(self.fit.model.rules[place].literals)
    return [parent for parent in parts(self, place, rest) if own.issuperset(parent.literals)]


def mechanisms() -> dict[str, Patches]:
    return {
        "nothing": [],
        "the limit of agreement": replacing("cost.fit.Fit._agreement", None)
        + replacing("finishing.LEAST_KEPT", -np.inf),
        "the limits of support": setting("LIMIT", rows=1)
        + replacing("cost.limits.Limits._rests_on_odd_rows", lambda self: False),
        "true words": replacing("problem.conversion.worded", lambda _, variable: variable.terms),
        "the gradient search": setting("forms", search_steps=1) + setting("SEARCH", shown=2),
        "the whole commit": skipping("trials"),
        "parents turned round": replacing("commit.neighbourhood.Neighbourhood.parts", unturned),
        "comparing several proposals": setting("EFFECTS", proposals=1),
        "growing from far": replacing("commit.commit.Commit.grown", near_only),
        "growing past a limit": skipping("_unblocking"),
        "rewording": skipping("_rewording"),
        "straightening": skipping("_straightening"),
        "new knots": replacing("problem.shapes.Partition.earns_terms", False),
        "the last tuning's rows": setting("ROWS", tune_cells=0),
        "the priors' straight tails": setting("PRIOR", bend=1e3),
        "the prior on terms": setting("PRIOR", term=1e-6),
        "the price of sharpness": setting("PRICE", sharpness=0),
        "the price of interactions": setting("forms", interaction=0, interaction_per_row=0),
        "the price of inputs": setting("forms", input=0),
        "the price of knots": setting("forms", knot=0),
        "the prices for few rows": setting("forms", few_rows=0) + setting("PRICE", few_rows=0),
        "the price of a first rule": setting("PRICE", first_rule=-1),
        "the count of a truth table": setting("ROWS", truth_table=0),
        "the detector of typos": setting("TYPO", rows_each=10**9),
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
            *(f"{5 * tables[name].sum():.0f}" for name in ("arguing", "misnamed", "unsupported")),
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
        "rules that argue",
        "untrue words",
        "rules on under 4 rows",
        "time",
        "made-up tasks that change",
    ]
    print_table(header, lines(names, results))


if __name__ == "__main__":
    main()
