"""How much each rule and each input moves the prediction, as shares that add up to 1."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from fuzzyweb.errors import FuzzywebError
from fuzzyweb.rules.arrays import Array, Indices
from fuzzyweb.rules.forms import FORMS
from fuzzyweb.rules.links import LINKS
from fuzzyweb.rules.system import FuzzySystem, with_value_everywhere

_FEWEST_ROWS, _MOST_ROWS = 2000, 20_000
_MOST_CELLS = 12_000_000  # rows × rules


class Importance:
    """On one `sample` of the rows, which is encoded for `book`: it has only the inputs in use."""

    def __init__(self, book: FuzzySystem, rows: Array, weights: Array | None = None) -> None:
        self.book, self.sample, self._chosen = _sampled(book, rows, weights)
        self._rows = rows
        self.truths = self.book.truths(self.sample)
        self._shares = self.book.shares_of(self.truths, (len(self.sample),))

    def whole_rows(self, places: Indices) -> Array:
        """These rows of the sample, with all their inputs."""
        return self._rows[self._chosen[places]]

    @cached_property
    def outputs(self) -> Array:
        return self.book.evaluate_truths(self.truths, (len(self.sample),))

    @cached_property
    def of_rules(self) -> Array:
        """For each rule: the deviation, over the rows, of what it adds to the score.

        A case adds its share of its distance from the mean prediction.
        """
        book, shares = self.book, self._shares
        mean_scores = np.nan_to_num(book.consequents).T @ shares.mean(axis=1, keepdims=True)
        anchor = FORMS[book.form].defuzzifier.anchor(mean_scores)
        distances = np.nan_to_num(book.consequents - anchor.T)  # a rule may leave an output out
        if not LINKS[book.link].multiplies:
            distances /= book.spans
        return _as_shares((shares.std(axis=1) * np.linalg.norm(distances, axis=1))[:-1])

    @cached_property
    def of_inputs(self) -> dict[str, float]:
        """For each input in use: permutation importance, by how far the predictions move."""
        book, truths = self.book, self.truths
        moves = np.zeros(len(book.inputs))
        for name, conditions in book.conditions_on.items():
            shuffled = truths | {c: np.roll(truths[c], 1) for c in conditions}
            changes = book.evaluate_truths(shuffled, (len(self.sample),)) - self.outputs
            moves[book.place_of(name)] = np.linalg.norm(changes / book.spans)
        shares = zip(book.input_names, _as_shares(moves).tolist(), strict=True)
        return {name: share for name, share in shares if name in book.conditions_on}


def rule_importance(book: FuzzySystem, rows: Array, weights: Array | None = None) -> Array:
    return Importance(book, rows, weights).of_rules


def _sampled(
    book: FuzzySystem, rows: Array, weights: Array | None
) -> tuple[FuzzySystem, Array, Indices]:
    """The book with only the inputs that it uses, and shuffled rows of those that count alike,
    with their places.

    A row is drawn in proportion to its weight. A small table is repeated whole.
    """
    totals = np.cumsum(np.ones(len(rows)) if weights is None else weights)
    if not len(rows) or totals[-1] <= 0:
        raise FuzzywebError("There are no rows to measure the rules on.")
    count = min(len(rows) * -(-_FEWEST_ROWS // len(rows)), _MOST_ROWS)
    count = min(count, max(_MOST_CELLS // len(book.all_rules), _FEWEST_ROWS))
    random = np.random.default_rng(0)
    # One draw from each of `count` equal stretches, so that no pattern in the row order matters.
    draws = (np.arange(count) + random.random(count)) * (totals[-1] / count)
    chosen = random.permutation(np.searchsorted(totals[:-1], draws, side="right"))
    kept = book.inputs if book.is_classical else book.used_inputs  # a spare line may name any
    used = np.array([book.place_of(variable.name) for variable in kept], dtype=int)
    schema = replace(book.schema, series=None)
    narrowed = replace(with_value_everywhere(book), inputs=kept, off=(), monotone={}, schema=schema)
    return narrowed, np.asfortranarray(rows[np.ix_(chosen, used)].astype(float)), chosen


def _as_shares(sizes: Array) -> Array:
    return sizes / sizes.sum() if sizes.any() else sizes
