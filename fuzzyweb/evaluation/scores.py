"""R² for numbers and accuracy for classes, with their intervals. Every score uses row weights."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from scipy.special import stdtrit

from fuzzyweb.evaluation.split import Part
from fuzzyweb.rules.arrays import Array
from fuzzyweb.rules.forms import FORMS
from fuzzyweb.rules.system import FuzzySystem, blocks

Evaluate: TypeAlias = Callable[[Array], Array]
"""Encoded rows to (rows, outputs), like `FuzzySystem.evaluate`."""

_PERCENTAGES = ("accuracy", "recall", "precision", "share")
_UPPER_TAIL = 0.975  # of a 95% interval
_MOST_ABLATION_WORK = 500_000_000  # rows × rules × outputs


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


def score(book: FuzzySystem, part: Part, evaluate: Evaluate | None = None) -> float | None:
    """`evaluate` stands in for the book's own, as a circuit in training does."""
    return score_of_errors(_errors(book, part, evaluate), part, bool(book.class_target))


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


def interval(book: FuzzySystem, part: Part) -> tuple[float, float] | None:
    """A 95% interval, from the jackknife: how the score moves as each cluster of rows is left out.

    R² gets Student's interval on log(1 - R²). Accuracy gets Wilson's, for the number of
    independent rows that would vary as much.
    """
    part = part.take(part.row_weights > 0)
    errors, weights = _errors(book, part), part.row_weights
    whole = score_of_errors(errors, part, bool(book.class_target))
    given = np.arange(len(part)) if part.clusters is None else part.clusters
    names, clusters = np.unique(given, return_inverse=True)
    if whole is None or len(names) < 2:
        return None

    def rest(values: Array) -> Array:
        """(clusters, columns): the weighted sums without each cluster."""
        sums = np.column_stack([np.bincount(clusters, weights * column) for column in values.T])
        return sums.sum(axis=0) - sums

    quantile = stdtrit(len(names) - 1, _UPPER_TAIL)
    counts = rest(np.ones((len(part), 1)))
    if book.class_target:
        variance = _jackknife_variance(rest(errors) / counts)
        n_rows = weights.sum() ** 2 / np.square(weights).sum()
        if 0 < whole < 1 and variance > 0:
            n_rows = min(n_rows, whole * (1 - whole) / variance)
        else:  # with no variation to measure, a cluster counts as one row
            n_rows = weights.sum() ** 2 / np.square(weights.sum() - counts).sum()
        return _wilson(whole, n_rows, quantile)
    if whole == 1:
        return whole, whole
    varies = _varies(part)
    deviations = _deviations(part)[:, varies]
    variation = rest(np.square(deviations)) - np.square(rest(deviations)) / counts
    unexplained = rest(errors[:, varies])
    if (variation <= 1e-12 * variation.max(axis=0)).any() or not unexplained.any(axis=1).all():
        return None  # one cluster holds all of the variation or all of the error
    logs = np.log((unexplained / variation).mean(axis=1))
    factor = np.exp(min(quantile * np.sqrt(_jackknife_variance(logs)), 50))
    return float(1 - (1 - whole) * factor), float(1 - (1 - whole) / factor)


def scores_lost(book: FuzzySystem, part: Part) -> list[float | None]:
    """For each rule, how far the score falls when it is left out and nothing is tuned again."""
    form, classify = FORMS[book.form], bool(book.class_target)
    work = len(part) * len(book.rules) * len(book.output_names)
    part = part.take(slice(None, None, work // _MOST_ABLATION_WORK + 1))
    whole = score(book, part)
    if whole is None:
        return [None] * len(book.rules)
    errors = np.empty((len(book.rules), *part.values.shape), np.float32 if classify else float)
    for block in blocks(len(part)):
        shares = book.shares(part.rows[block])
        scores = form.scores(shares, book.consequents)
        for place, share in enumerate(shares[:-1]):
            without = scores - np.outer(book.consequents[place], share)
            if form.averages:
                without /= 1 - share
            errors[place, block] = _row_errors(book, book.outputs_of(without), part.values[block])
    rest = (score_of_errors(each, part, classify) for each in errors)
    return [None if other is None else whole - other for other in rest]


def _errors(book: FuzzySystem, part: Part, evaluate: Evaluate | None = None) -> Array:
    errors = np.empty(part.values.shape)
    for block in blocks(len(part)):
        outputs = (evaluate or book.evaluate)(part.rows[block])
        errors[block] = _row_errors(book, outputs, part.values[block])
    return errors


def _row_errors(book: FuzzySystem, outputs: Array, values: Array) -> Array:
    if book.class_target:
        return book.class_codes(outputs)[:, None] != values
    return np.square(outputs - values)


def _varies(part: Part) -> np.ndarray:
    return np.ptp(part.values[part.row_weights > 0], axis=0) > 0


def _deviations(part: Part) -> Array:
    return part.values - np.average(part.values, axis=0, weights=part.row_weights)


def _jackknife_variance(estimates: Array) -> float:
    return float((len(estimates) - 1) * estimates.var())


def _wilson(share: float, n_rows: float, quantile: float) -> tuple[float, float]:
    prior = quantile**2 / n_rows
    centre = (share + prior / 2) / (1 + prior)
    margin = np.sqrt(max(0, prior * share * (1 - share)) + prior**2 / 4) / (1 + prior)
    return float(np.clip(centre - margin, 0, share)), float(np.clip(centre + margin, share, 1))


def score_outputs(outputs: Array, values: Array, classify: bool) -> float | None:
    errors = outputs.argmax(axis=1)[:, None] != values if classify else np.square(outputs - values)
    return score_of_errors(errors, Part(values, values, values), classify)
