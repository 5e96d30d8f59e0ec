"""R² for numbers, accuracy for classes."""

from dataclasses import dataclass

import numpy as np

from fuzzyweb.book import RuleBook
from fuzzyweb.evaluation.split import Part
from fuzzyweb.rules.arrays import Array


@dataclass(frozen=True)
class Baseline:
    """Another model's scores on the same split."""

    name: str
    label: str
    held_out: float | None
    test: float | None


def metric_name(book: RuleBook) -> str:
    return "accuracy" if book.class_target else "R²"


def score(book: RuleBook, part: Part) -> float | None:
    return score_outputs(book.evaluate(part.rows), part.values, bool(book.class_target))


def score_outputs(outputs: Array, values: Array, classify: bool) -> float | None:
    """Several targets give their mean R². None where there are no rows, or no target varies."""
    if not len(values):
        return None
    if classify:
        return float(hits(outputs, values).mean())
    varies = np.ptp(values, axis=0) > 0
    if not varies.any():
        return None
    squared_errors = np.square(outputs - values).mean(axis=0)
    return float(np.mean(1 - squared_errors[varies] / values.var(axis=0)[varies]))


def hits(outputs: Array, values: Array) -> np.ndarray:
    """True where the likeliest class is the row's own."""
    return values[np.arange(len(values)), outputs.argmax(axis=1)] > 0
