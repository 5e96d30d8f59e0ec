"""R² for numbers and accuracy for classes, with their intervals. Every score uses row weights.

They are made from each row's error, which the jackknife needs too. The page scores every frame,
and scikit-learn's r2_score and accuracy_score take 6 to 70 times as long.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from fuzzyweb.evaluation.jackknife import Interval, Jackknife
from fuzzyweb.evaluation.split import Part
from fuzzyweb.rules.arrays import Array
from fuzzyweb.rules.system import FuzzySystem, blocks, values_in, with_value_everywhere

Evaluate: TypeAlias = Callable[[Array], Array]
"""Encoded rows to (rows, outputs), like `FuzzySystem.evaluate`."""

_PERCENTAGES = ("accuracy", "recall", "precision", "share")
_MOST_ABLATION_WORK = 500_000_000  # rows × rules × outputs
_MOST_CLASSICAL_RULES = 200


@dataclass(frozen=True)
class Baseline:
    """Another model's scores on the same split. `auc` is on the test rows, for two classes."""

    name: str
    label: str
    held_out: float | None
    test: float | None
    auc: float | None = None


def metric_name(book: FuzzySystem) -> str:
    return "accuracy" if book.class_target else "R²"


def score_text(value: float | None, metric: str) -> str:
    """The one way of writing a score: 98.7% for a share of rows, and 0.953 for R² or AUC."""
    if value is None:
        return "–"
    return format(value, "z.1%" if metric in _PERCENTAGES else "z.3f")


def score(book: FuzzySystem, part: Part) -> float | None:
    return score_of_errors(_errors(book, part), part, bool(book.class_target))


def score_of_errors(errors: Array, part: Part, classify: bool) -> float | None:
    """`errors` is (rows, targets): squared errors, or 1 for each wrong class.

    Several targets give their mean R². None where there are no rows, or no target varies.
    """
    weights = part.row_weights
    if not weights.any():
        return None
    if classify:
        return float(1 - weights @ errors[:, 0] / weights.sum())
    if not (varies := _varies(part)).any():
        return None
    variation = weights @ np.square(_deviations(part))
    return float(1 - np.mean((weights @ errors)[varies] / variation[varies]))


def interval(book: FuzzySystem, part: Part) -> Interval | None:
    """Where the score on endless rows like these would lie, with 95% confidence."""
    part = part.take(part.row_weights > 0)
    errors = _errors(book, part)
    whole = score_of_errors(errors, part, bool(book.class_target))
    jackknife = Jackknife(part.row_weights, part.clusters)
    if whole is None or jackknife.n_clusters < 2:
        return None
    if book.class_target:
        return jackknife.accuracy_interval(whole, errors)
    varies = _varies(part)
    return jackknife.r2_interval(whole, errors[:, varies], _deviations(part)[:, varies])


def worth_name(book: FuzzySystem) -> str:
    return "R² of the chances" if book.class_target else "R²"


def scores_lost(book: FuzzySystem, part: Part) -> list[float | None]:
    """For each rule, how far R² falls when it is left out and nothing is tuned again.

    For classes that is the R² of their probabilities, Brier's skill score. No threshold moves it.
    """
    book, classify = with_value_everywhere(book), bool(book.class_target)
    # A classical book must be run again without each rule.
    work = (
        len(book.rules) * len(book.output_names) * (1 + book.is_classical * (len(book.rules) + 99))
    )
    part = part.take(slice(None, None, len(part) * work // _MOST_ABLATION_WORK + 1))
    weights = part.row_weights
    is_too_large = book.is_classical and len(book.rules) > _MOST_CLASSICAL_RULES
    if is_too_large or not weights.any() or not (varies := _varies(part)).any():
        return [None] * len(book.rules)
    added = np.zeros((len(book.rules), len(book.output_names)))
    for block in blocks(len(part)):
        scores, actual = book.scores(part.rows[block]), part.values[block]
        actual = actual == np.arange(len(scores)) if classify else actual
        whole = weights[block] @ np.square(book.outputs_of(scores) - actual)
        for place, without in enumerate(_ablations(book, part.rows[block], scores)):
            added[place] += weights[block] @ np.square(book.outputs_of(without) - actual) - whole
    if classify:
        totals = np.bincount(part.codes + 1, weights)
        return list((added.sum(axis=1) / (totals @ (1 - totals / totals.sum()))).tolist())
    variation = weights @ np.square(_deviations(part))
    return list((added[:, varies] / variation[varies]).mean(axis=1).tolist())


def _ablations(book: FuzzySystem, rows: Array, scores: Array) -> Iterator[Array]:
    """The scores as each rule in turn is left out."""
    if book.is_classical:
        truths, shape = book.truths(rows), (len(rows),)
        votes = book.votes_of(truths, shape)
        for is_kept in ~np.eye(len(book.rules), len(votes), dtype=bool):
            yield book.concluded(votes * is_kept[:, None], values_in(truths, shape))
        return
    for values, share in zip(book.consequents, book.shares(rows)[:-1], strict=False):
        without = scores - np.outer(values, share)
        yield without / (1 - share) if book.averages else without


def _errors(book: FuzzySystem, part: Part) -> Array:
    errors, book = np.empty(part.values.shape), with_value_everywhere(book)
    for block in blocks(len(part)):
        outputs = book.evaluate(part.rows[block])
        errors[block] = row_errors(book, outputs, part.values[block])
    return errors


def row_errors(book: FuzzySystem, outputs: Array, values: Array) -> Array:
    if book.class_target:
        return book.class_codes(outputs)[:, None] != values
    return np.square(outputs - values)


def _varies(part: Part) -> np.ndarray:
    return np.ptp(part.levels[part.row_weights > 0], axis=0) > 0


def _deviations(part: Part) -> Array:
    return part.levels - np.average(part.levels, axis=0, weights=part.row_weights)
