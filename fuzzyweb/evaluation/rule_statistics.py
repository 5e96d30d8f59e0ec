"""What each rule does: the rows it leads, its error there, and what is lost without it."""

from dataclasses import dataclass

import numpy as np

from fuzzyweb.book import RuleBook
from fuzzyweb.evaluation.scores import scores_lost
from fuzzyweb.evaluation.split import Split
from fuzzyweb.rules.arrays import Array

_BLOCK_ROWS = 20_000


@dataclass(frozen=True)
class RuleStatistics:
    """A rule leads the rows in which it has the largest share of the prediction.

    `rows` are the places in `split.training` of the rows it leads, and `share` is their share.
    `error` is the book's mean absolute error there, on the first target, or its share of wrong
    classes. `score_lost` is how far the held-out score falls when the rule is left out.
    """

    share: float
    error: float | None
    score_lost: float | None
    rows: np.ndarray


def rule_statistics(book: RuleBook, split: Split) -> list[RuleStatistics]:
    """One for each rule, then one for OTHERWISE, which cannot be left out."""
    leaders, errors = _leaders_and_errors(book, split.examples.rows, split.examples.values)
    statistics = []
    for place, lost in enumerate([*scores_lost(book, split.held_out), None]):
        rows = np.flatnonzero(leaders == place)
        error = float(errors[rows].mean()) if len(rows) else None
        statistics.append(RuleStatistics(len(rows) / len(leaders), error, lost, rows))
    return statistics


def _leaders_and_errors(book: RuleBook, rows: Array, values: Array) -> tuple[np.ndarray, Array]:
    leaders, errors = np.empty(len(rows), dtype=int), np.empty(len(rows))
    for start in range(0, len(rows), _BLOCK_ROWS):
        block = slice(start, start + _BLOCK_ROWS)
        shares = book.shares(rows[block])
        outputs = book.evaluate(rows[block])
        leaders[block] = shares.argmax(axis=0)
        if book.class_target:
            errors[block] = book.class_codes(outputs) != values[block, 0]
        else:
            errors[block] = np.abs(outputs[:, 0] - values[block, 0])
    return leaders, errors
