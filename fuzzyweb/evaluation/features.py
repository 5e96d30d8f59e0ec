"""Encoded rows as the matrix of numbers that a baseline learns from."""

from collections.abc import Sequence

import numpy as np

from fuzzyweb.evaluation.split import Part
from fuzzyweb.rules.arrays import Array, Indices
from fuzzyweb.rules.variables import UNSEEN, CategoryInput, Input

_MOST_ONE_HOT = 64
_MOST_ENCODED_CLASSES = 8
_FOLDS = 5


class Features:
    """A number is filled as for the rules, with a 0/1 column for its blanks if it has any.

    A category input is one-hot, or target-encoded if it has many values: each is replaced by the
    mean target of its training rows. A training row gets the mean of the other folds, so that it
    does not see its own target. scikit-learn's TargetEncoder takes no weights and only one target,
    and makes a column for every class, where this makes at most 8.
    """

    def __init__(self, inputs: Sequence[Input], training: Part, classify: bool) -> None:
        self._inputs, self._training = inputs, training
        self._folds = np.random.RandomState(0).permutation(len(training)) % _FOLDS
        self._means: dict[int, Array] = {}
        self._with_blanks = set()
        for place, variable in enumerate(inputs):
            if not isinstance(variable, CategoryInput):
                if variable.is_blank(training.rows[:, place]).any():
                    self._with_blanks.add(place)
            elif len(variable.categories) > _MOST_ONE_HOT:
                self._means[place] = self._fold_means(place, len(variable.categories), classify)
        self.width = self.of(training.rows[:1]).shape[1]

    def of(self, rows: Array) -> Array:
        return self._matrix(rows, np.full(len(rows), _FOLDS))

    def of_training(self, places: Indices) -> Array:
        return self._matrix(self._training.rows[places], self._folds[places])

    def _matrix(self, rows: Array, folds: Indices) -> Array:
        columns = []
        for place, (variable, values) in enumerate(zip(self._inputs, rows.T, strict=True)):
            if place in self._means:
                columns.append(self._means[place][folds, values.astype(int) - UNSEEN])
            elif isinstance(variable, CategoryInput):
                columns.append(values[:, None] == np.arange(len(variable.categories)))
            else:
                columns.append(variable.filled(values))
                columns += [variable.is_blank(values)] if place in self._with_blanks else []
        return np.column_stack(columns).astype(float)

    def _fold_means(self, place: int, n_categories: int, classify: bool) -> Array:
        """(folds + 1, unseen + categories, answers): without each fold, and then with all."""
        training = self._training
        weights = training.row_weights / training.row_weights.mean()
        answers = list(training.values.T)
        if classify:
            commonest = np.argsort(-np.bincount(training.codes))[:_MOST_ENCODED_CLASSES]
            answers = [training.codes == code for code in commonest]
        cells = self._folds * (n_categories + 1) + training.rows[:, place].astype(int) - UNSEEN

        def other_folds(values: Array) -> Array:
            sums = np.bincount(cells, values, (_FOLDS + 1) * (n_categories + 1))
            by_fold = sums.reshape(_FOLDS + 1, -1)
            return by_fold.sum(axis=0) - by_fold

        # One imagined row at the overall mean steadies a rare category.
        counts = other_folds(weights) + 1
        centred = (answer - np.average(answer, weights=weights) for answer in answers)
        return np.stack([other_folds(weights * answer) / counts for answer in centred], axis=-1)
