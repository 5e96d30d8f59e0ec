"""How much each rule and each input moves the prediction, as shares that add up to 1."""

import numpy as np

from fuzzyweb.rules.arrays import Array
from fuzzyweb.rules.forms import FORMS
from fuzzyweb.rules.links import LINKS
from fuzzyweb.rules.sampling import sampled
from fuzzyweb.rules.system import FuzzySystem


def rule_importance(book: FuzzySystem, rows: Array, weights: Array | None = None) -> Array:
    """For each of `book.rules`: the deviation, over the rows, of what it adds to the score.

    A case adds its share of its distance from the mean prediction.
    """
    book, sample = sampled(book, rows, weights)
    shares = book.shares(sample)
    mean_scores = book.consequents.T @ shares.mean(axis=1, keepdims=True)
    distances = book.consequents - FORMS[book.form].anchor(mean_scores).T
    if not LINKS[book.link].multiplies:
        distances /= book.spans
    return _as_shares((shares.std(axis=1) * np.linalg.norm(distances, axis=1))[:-1])


def input_importance(book: FuzzySystem, rows: Array, weights: Array | None = None) -> Array:
    """For each of `book.inputs`: how far predictions move when its values are shuffled."""
    narrowed, sample = sampled(book, rows, weights)
    truths, shape = narrowed.truths(sample), (len(sample),)
    outputs = narrowed.evaluate_truths(truths, shape)
    moves = np.zeros(len(book.inputs))
    for name, conditions in narrowed.conditions_on.items():
        shuffled = truths | {c: np.roll(truths[c], 1) for c in conditions}
        changes = narrowed.evaluate_truths(shuffled, shape) - outputs
        moves[book.place_of(name)] = np.linalg.norm(changes / book.spans)
    return _as_shares(moves)


def _as_shares(sizes: Array) -> Array:
    return sizes / sizes.sum() if sizes.any() else sizes
