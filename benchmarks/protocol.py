"""Five-fold cross-validation of one learner on one table, whose last column is the target."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from time import process_time
from typing import Any, NamedTuple

import click
import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.metrics import accuracy_score, log_loss, r2_score, roc_auc_score
from sklearn.model_selection import KFold, StratifiedKFold
from threadpoolctl import threadpool_limits

from fuzzyweb import FuzzyClassifier, FuzzyRegressor, RuleBook
from tests.learning.checks import faults

FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)


class Result(NamedTuple):
    """`score` is R² for numbers, AUC for two classes, and accuracy for more.

    The last five count what `tests/learning/checks.py` finds at fault, and the verdicts of the fold
    that training never saw.
    """

    score: float
    log_loss: float
    rules: float
    conditions: float
    seconds: float
    arguing: float = np.nan
    misnamed: float = np.nan
    unsupported: float = np.nan
    confirmed: float = np.nan
    contradicted: float = np.nan


@dataclass(frozen=True)
class Table:
    name: str
    X: pd.DataFrame
    y: pd.Series

    @property
    def classify(self) -> bool:
        return not pd.api.types.is_numeric_dtype(self.y)

    def estimator(self, **options: Any) -> FuzzyClassifier | FuzzyRegressor:
        return (FuzzyClassifier if self.classify else FuzzyRegressor)(**options)

    def scores(self, actual: Any, model: Any, X: Any) -> tuple[float, float]:
        """The score, and the log loss of two classes."""
        if self.y.nunique() != 2:
            score = accuracy_score if self.classify else r2_score
            return float(score(actual, np.ravel(model.predict(X)))), np.nan
        predict = getattr(model, "predict_proba", None)
        second = predict(X)[:, 1] if predict else model.predict(X)
        return float(roc_auc_score(actual, second)), float(log_loss(actual, second))

    def cross_validate(self, run: Callable[[np.ndarray, np.ndarray], Result]) -> Result:
        folds = (StratifiedKFold if self.classify else KFold)(5, shuffle=True, random_state=0)
        with threadpool_limits(1):
            results = np.array([run(*fold) for fold in folds.split(self.X, self.y)])
        # The median time, since a library's first fit also pays for loading it.
        seconds = np.median(results[:, Result._fields.index("seconds")])
        return Result(*results.mean(axis=0))._replace(seconds=seconds)


def tables_in(folder: Path) -> Iterator[Table]:
    for path in sorted(folder.glob("*.csv")):
        frame = pd.read_csv(path)
        yield Table(path.stem, frame.iloc[:, :-1], frame.iloc[:, -1])


def timed(work: Callable[[], Any]) -> tuple[Any, float]:
    """The result, and the processor time it took."""
    start = process_time()
    return work(), process_time() - start


def print_table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    for line in (header, ["---"] * len(header)):
        print(f"| {' | '.join(line)} |")
    for line in rows:
        print(f"| {' | '.join(line)} |", flush=True)
    print()


def fuzzyweb_result(table: Table, **options: Any) -> Result:
    """The score is that of the printed text, read back: not of anything the learner kept."""

    def run(train: np.ndarray, test: np.ndarray) -> Result:
        model, X, y = table.estimator(**options), table.X.iloc[test], table.y.iloc[test]
        _, seconds = timed(lambda: model.fit(table.X.iloc[train], table.y.iloc[train]))
        book = RuleBook.parse(str(model.rulebook_))
        verdicts = book.evidence(X, y).verdict
        judged = (verdicts == "confirmed").sum(), (verdicts == "contradicted").sum()
        conditions = sum(len(rule.conditions) for rule in book.rules)
        size = len(book.rules), conditions, seconds
        return Result(*table.scores(y, book, X), *size, *faults(book, table.X.iloc[train]), *judged)

    return table.cross_validate(run)


def peer_result(table: Table, peer: Any, setup: Any, scaler: Any) -> Result:
    numbers = pd.get_dummies(table.X).astype(float)
    y = pd.factorize(table.y, sort=True)[0] if table.classify else table.y.to_numpy(dtype=float)

    def run(train: np.ndarray, test: np.ndarray) -> Result:
        filled = numbers.fillna(numbers.iloc[train].median()).to_numpy()
        X = clone(scaler).fit(filled[train]).transform(filled)
        target = y if table.classify else (y - y[train].mean()) / y[train].std()
        model, seconds = timed(lambda: peer.fit(X[train], target[train], table.classify, setup))
        scores = table.scores(target[test], model, X[test])
        return Result(*scores, *peer.size(model, X.shape[1]), seconds)

    return table.cross_validate(run)
