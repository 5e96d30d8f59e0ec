"""Learn the rules again on folds of the training rows, to see how sure they are."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from fuzzyweb.errors import FuzzywebError
from fuzzyweb.evaluation import wording
from fuzzyweb.evaluation.classes import auc
from fuzzyweb.evaluation.partition import ordered_folds, stratified_folds
from fuzzyweb.evaluation.scores import row_errors, score_of_errors
from fuzzyweb.evaluation.split import Split
from fuzzyweb.evaluation.split_methods import (
    FEWEST_ROWS_TO_SPLIT,
    LATEST,
    NO_SPLIT,
    RANDOM,
    assign_parts,
)
from fuzzyweb.learning.rows.examples import Examples
from fuzzyweb.learning.training import Progress, train
from fuzzyweb.rules.arrays import Indices, Mask
from fuzzyweb.rules.asking.intervals import errors_of
from fuzzyweb.rules.asking.refits import Refits, agreeing, changed, with_refits
from fuzzyweb.rules.explaining.observations import some_of
from fuzzyweb.rules.links import LINKS
from fuzzyweb.rules.spelling import counted
from fuzzyweb.rules.system import Book, FuzzySystem, with_value_everywhere
from fuzzyweb.rules.text.printing import fingerprint
from fuzzyweb.settings import FOLDS, Settings

_MOST_CELLS = 2_000_000  # of the left-out rows' outputs
_COMPARED_ROWS = 3000
_TOO_FEW = "There are too few independent rows to refit on folds, so there is no interval."


class Folds:
    """They keep to the split's groups. In time, each refit learns from the rows before its fold."""

    def __init__(self, split: Split, count: int) -> None:
        self.split, part = split, split.training
        clusters, self.name = part.clusters, split.name
        if self.name == NO_SPLIT and split.task:
            try:
                assigned = assign_parts(split.task, all_rows=False)
                clusters, self.name = assigned.clusters, assigned.name
            except FuzzywebError:  # such as for two groups
                clusters = np.zeros(len(part), np.intp)
        self.name = RANDOM if self.name == NO_SPLIT else self.name
        if clusters is None:
            clusters = np.arange(len(part))
        clusters = np.unique(clusters, return_inverse=True)[1]
        self._in_time = self.name.startswith(LATEST)
        strata = part.codes + 1 if split.classify else np.zeros(len(part), np.intp)
        self._folds: Indices = np.full(len(part), -1)
        if (part.row_weights > 0).sum() >= FEWEST_ROWS_TO_SPLIT and clusters.max() >= 2:
            self._folds = (
                ordered_folds(clusters, count)
                if self._in_time
                else stratified_folds(clusters, strata, count)
            )
        self._numbers = np.unique(self._folds[(self._folds >= 0) & (part.row_weights > 0)])

    def __len__(self) -> int:
        return len(self._numbers)

    def examples(self) -> Iterator[Examples]:
        """What each refit learns from."""
        for number in self._numbers:
            yield self._of(self._folds < number if self._in_time else self._folds != number)

    def _of(self, kept: Mask) -> Examples:
        whole, part = self.split.examples, self.split.training.take(kept)
        return Examples(
            whole.inputs, whole.targets, whole.columns, part.rows, part.values, part.weights
        )

    def recorded(self, book: Book, refits: Sequence[FuzzySystem]) -> Book:
        """The book, with what a refit on each of the `examples` shows."""
        if not refits:
            return with_refits(book, Refits(0, _TOO_FEW, fingerprint(book)))
        training, own = self.split.training, with_value_everywhere(book)
        refits = [with_value_everywhere(refit) for refit in refits]
        places = np.flatnonzero((self._folds >= 0) & (training.row_weights > 0))
        places = places[some_of(len(places), _MOST_CELLS // (len(book.output_names) + 20))]
        part, outputs = training.take(places), np.empty((len(places), len(book.output_names)))
        offsets = part.levels - part.values
        for number, refit in zip(self._numbers, refits, strict=True):
            left_out = self._folds[places] == number
            outputs[left_out] = refit.evaluate(part.rows[left_out])
            if self._in_time and left_out.any():  # or a trend between folds would flatter R²
                offsets[left_out] -= part.levels[left_out].mean(axis=0)
        part = replace(part, offsets=offsets)
        link, rows = LINKS[book.link], self.split.examples.overview[:_COMPARED_ROWS]
        pairs = () if book.class_target else zip(outputs.T, part.values.T, strict=True)
        label = f"the {counted(len(part), 'row')} that {counted(len(refits), 'refit')} left out, "
        label += wording.with_weighting(self.name, self.split)
        record = Refits(
            len(refits),
            label,
            fingerprint(book),
            score_of_errors(row_errors(book, outputs, part.values), part, self.split.classify),
            auc(np.asarray, replace(part, rows=outputs)) if book.class_target else None,
            [
                errors_of(book, place, part.rows, *map(link.score_of, pair))
                for place, pair in enumerate(pairs)
            ],
            agreeing(own, refits, rows),
            changed(own, refits, rows),
        )
        return with_refits(book, record)


def refit_start(start: FuzzySystem | None) -> FuzzySystem | None:
    """Only what a person decided, since learned rules have seen the rows that a fold leaves out."""
    if not start:
        return None
    return replace(start, rules=tuple(rule for rule in start.rules if rule.pin != "none"))


def checked_folds(count: object) -> int:
    folds: int = FOLDS.checked("folds", count)
    if folds == 1:
        raise FuzzywebError("Refits need at least 2 folds.")
    return folds


def refitted(
    book: Book,
    split: Split,
    settings: Settings,
    start: FuzzySystem | None,
    count: int,
    on_progress: Progress = lambda share: None,
) -> tuple[Book, list[FuzzySystem]]:
    """The book with its record of so many refits, and those refits."""
    if not count:
        return book, []
    folds, refits = Folds(split, count), []
    for examples in folds.examples():
        refits.append(train(examples, settings, refit_start(start)))
        on_progress(len(refits) / len(folds))
    return folds.recorded(book, refits), refits
