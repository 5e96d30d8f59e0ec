"""The library's way to learn from a table in time."""

from collections.abc import Sequence
from os import PathLike
from typing import Any, Literal

import pandas as pd

from fuzzyweb.book import RuleBook
from fuzzyweb.data.choices import Choices
from fuzzyweb.data.for_book import table_of
from fuzzyweb.data.reading import load_table
from fuzzyweb.data.task import prepare
from fuzzyweb.evaluation.about import with_training, with_training_summary
from fuzzyweb.evaluation.folds import refitted
from fuzzyweb.evaluation.split import split_task
from fuzzyweb.learning.training import train
from fuzzyweb.settings import Settings


def fit_series(
    table: pd.DataFrame | pd.Series | str | PathLike[str],
    target: str | None = None,
    *,
    time: str | None = None,
    group: str | None = None,
    lags: Literal["auto"] | Sequence[int] = "auto",
    change: bool | None = None,
    folds: int | None = None,
    **settings: Any,
) -> RuleBook:
    """Learn from every row of a table, with its calendar and its earlier values as inputs.

    The book's `predict` takes such a table as it is, and forecasts any last rows with no target.
    `folds` refits on so many stretches of the later rows, for intervals.
    `settings` are `max_rules`, `max_conditions`, `n_terms`, `form`, `link`, `monotone` and `seed`.
    """
    chosen = Settings(**settings)
    if isinstance(table, pd.Series):
        table = table.to_frame(table.name or "y")
    read = load_table(table) if isinstance(table, str | PathLike) else table_of(table)
    change = False if change is None and chosen.link == "log" else change
    choices = Choices([target] if target else [], date=time, group=group, lags=lags, change=change)
    split = split_task(prepare(read, choices), all_rows=True)
    book = with_training(RuleBook.of(train(split.examples, chosen)), split, chosen)
    book, refits = refitted(book, split, chosen, None, folds or 0)
    return with_training_summary(book, split.training, refits)
