"""Intervals, doubts and what questions cost: python -m benchmarks.asking FOLDER"""

from functools import partial
from pathlib import Path

import click
import numpy as np
import pandas as pd
from sklearn.datasets import make_friedman1
from sklearn.model_selection import KFold
from threadpoolctl import threadpool_limits

from benchmarks.protocol import FOLDER, Table, print_table, tables_in, timed
from fuzzyweb import FuzzyRegressor, RuleBook

_NEW_DOUBTS = "combination|outside|held"
_ASKED_ROWS = 5


def on_unseen_rows(table: Table) -> list[str]:
    """Five-fold cross-validation. Each book has its own five refits."""
    doubted, drawn, parts = [], [], []
    for train, test in KFold(5, shuffle=True, random_state=0).split(table.X):
        model = table.estimator(folds=None if table.classify else 5)
        book = model.fit(table.X.iloc[train], table.y.iloc[train]).rulebook_
        X, y = table.X.iloc[test], table.y.iloc[test]
        doubted.append(book.doubts(X).str.contains(_NEW_DOUBTS))
        drawn.append(book.doubts(at_random(table.X.iloc[train])).str.contains(_NEW_DOUBTS))
        if not table.classify:
            ends = book.interval(X)
            parts.append(pd.Series(y.between(ends.low, ends.high).to_numpy(), book.predict(X)))
    shares = [pd.concat(doubted).mean(), pd.concat(drawn).mean()]
    if parts:
        inside = pd.concat(parts).sort_index().to_numpy()
        shares += [inside.mean(), min(third.mean() for third in np.array_split(inside, 3))]
    return [table.name, *(f"{share:.1%}" for share in shares), *["–"] * (4 - len(shares))]


def at_random(X: pd.DataFrame) -> pd.DataFrame:
    random = np.random.default_rng(0)
    columns = {
        name: random.uniform(column.min(), column.max(), 1000)
        if column.dtype.kind in "if"
        else random.choice(column.dropna().unique(), 1000)
        for name, column in X.items()
    }
    return pd.DataFrame(columns)


def against_a_fit(table: Table) -> list[str]:
    """The slowest of some rows, each with a goal far from its prediction and every input free."""
    model, fitting = timed(partial(table.estimator().fit, table.X, table.y))
    book, rows = model.rulebook_, table.X.sample(_ASKED_ROWS, random_state=0)
    asked = [timed(partial(changes, book, table, rows.iloc[[n]])) for n in range(len(rows))]
    found = sum(len(each) > 0 for each, _ in asked)
    bounds = f"{timed(book.bounds)[1] / fitting:.2f}" if len(book.output_names) < 3 else "–"
    return [table.name, bounds, f"{max(time for _, time in asked) / fitting:.2f}", str(found)]


def changes(book: RuleBook, table: Table, row: pd.DataFrame) -> pd.DataFrame:
    (now,) = book.predict(row)
    if table.classify:
        return book.counterfactuals(row, to=next(c for c in table.y.unique() if c != now))
    if now < table.y.median():
        return book.counterfactuals(row, at_least=table.y.quantile(0.9))
    return book.counterfactuals(row, at_most=table.y.quantile(0.1))


def against_predicting() -> list[list[str]]:
    X, y = make_friedman1(1_000_000, 20, noise=1, random_state=0)
    book = FuzzyRegressor(folds=5).fit(X[:20_000], y[:20_000]).rulebook_
    asked = {"predict": book.predict, "interval": book.interval, "doubts": book.doubts}
    seconds = {n: min(timed(partial(ask, X))[1] for _ in range(3)) for n, ask in asked.items()}
    return [[name, f"{time / seconds['predict']:.2f}"] for name, time in seconds.items()]


@click.command()
@click.argument("folder", type=FOLDER)
def main(folder: Path) -> None:
    with threadpool_limits(1):
        header = ["table", "doubted", "of random rows", "in the 90% interval", "in the worst third"]
        print_table(header, map(on_unseen_rows, tables_in(folder)))
        header = ["table", "bounds, against a fit", "counterfactuals", f"found, of {_ASKED_ROWS}"]
        print_table(header, map(against_a_fit, tables_in(folder)))
        print_table(["1,000,000 rows", "against predict"], against_predicting())


if __name__ == "__main__":
    main()
