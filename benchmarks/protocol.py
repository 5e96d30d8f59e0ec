"""Five-fold cross-validation of one learner on one table, whose last column is the target."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from time import process_time
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.metrics import accuracy_score, r2_score
from sklearn.model_selection import KFold, StratifiedKFold
from threadpoolctl import threadpool_limits

from fuzzyweb import FuzzyClassifier, FuzzyRegressor


class Result(NamedTuple):
    score: float
    rules: float
    conditions: float
    seconds: float


@dataclass(frozen=True)
class Table:
    name: str
    X: pd.DataFrame
    y: pd.Series

    @property
    def classify(self) -> bool:
        return not pd.api.types.is_numeric_dtype(self.y)

    def score(self, actual: Any, predicted: Any) -> float:
        return float((accuracy_score if self.classify else r2_score)(actual, predicted))

    def cross_validate(self, run: Callable[[np.ndarray, np.ndarray], Result]) -> Result:
        folds = (StratifiedKFold if self.classify else KFold)(5, shuffle=True, random_state=0)
        with threadpool_limits(1):
            results = np.array([run(*fold) for fold in folds.split(self.X, self.y)])
        # The median time, since a library's first fit also pays for loading it.
        return Result(*results[:, :3].mean(axis=0), np.median(results[:, 3]))


def tables_in(folder: Path) -> Iterator[Table]:
    for path in sorted(folder.glob("*.csv")):
        frame = pd.read_csv(path)
        yield Table(path.stem, frame.iloc[:, :-1], frame.iloc[:, -1])


def timed(work: Callable[[], Any]) -> tuple[Any, float]:
    """The result, and the processor time it took."""
    start = process_time()
    return work(), process_time() - start


def print_table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    lines = [header, ["---"] * len(header), *rows]
    print("".join(f"| {' | '.join(line)} |\n" for line in lines), flush=True)


def fuzzyweb_result(table: Table, **options: Any) -> Result:
    """The score is that of the printed text, read back: not of anything the learner kept."""

    def run(train: np.ndarray, test: np.ndarray) -> Result:
        model = (FuzzyClassifier if table.classify else FuzzyRegressor)(**options)
        _, seconds = timed(lambda: model.fit(table.X.iloc[train], table.y.iloc[train]))
        book = model.rulebook_.parse(str(model.rulebook_))
        score = table.score(table.y.iloc[test], book.predict(table.X.iloc[test]))
        return Result(score, len(book.rules), sum(len(r.conditions) for r in book.rules), seconds)

    return table.cross_validate(run)


def peer_result(table: Table, peer: Any, setup: Any, scaler: Any) -> Result:
    numbers = pd.get_dummies(table.X).astype(float)
    y = pd.factorize(table.y, sort=True)[0] if table.classify else table.y.to_numpy(dtype=float)

    def run(train: np.ndarray, test: np.ndarray) -> Result:
        filled = numbers.fillna(numbers.iloc[train].median()).to_numpy()
        X = clone(scaler).fit(filled[train]).transform(filled)
        target = y if table.classify else (y - y[train].mean()) / y[train].std()
        model, seconds = timed(lambda: peer.fit(X[train], target[train], table.classify, setup))
        score = table.score(target[test], np.ravel(model.predict(X[test])))
        return Result(score, *peer.size(model, X.shape[1]), seconds)

    return table.cross_validate(run)
