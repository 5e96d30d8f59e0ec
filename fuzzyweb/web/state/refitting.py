"""A learned book's refits on folds, found in slices, so that they can give way at any time."""

import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import islice

from fuzzyweb.book import RuleBook
from fuzzyweb.evaluation.about import read_about
from fuzzyweb.evaluation.folds import Folds, refit_start
from fuzzyweb.learning.classical.tuner import Tuner
from fuzzyweb.learning.learner import Learner
from fuzzyweb.learning.training import learner_for
from fuzzyweb.rules.asking.refits import Refits, with_refits
from fuzzyweb.rules.system import FuzzySystem
from fuzzyweb.rules.text.printing import fingerprint
from fuzzyweb.settings import FOLDS, Settings
from fuzzyweb.web import green
from fuzzyweb.web.failures import explained
from fuzzyweb.web.sources.dataset import Dataset

SLICE_SECONDS = 0.05


class Refitting:
    """`books` has the refits so far. One that is given up half way starts again."""

    def __init__(
        self, book: RuleBook, dataset: Dataset, settings: Settings, start: RuleBook | None
    ) -> None:
        self.books: list[FuzzySystem] = []
        self.done = False
        self._book, self._settings, self._start = book, settings, refit_start(start)
        self._split = dataset.rows
        self._folds: Folds | None = None
        self._failure = ""
        self._learning = green.Semaphore()

    def is_for(self, book: RuleBook) -> bool:
        """A threshold plays no part in learning, so the same refits serve under any."""
        return fingerprint(replace(book, threshold=self._book.threshold)) == fingerprint(self._book)

    def learn(self, wanted: Callable[[], bool]) -> None:
        """Go on to the end, or for as long as they are wanted."""
        with self._learning:
            try:
                while not self.done and wanted():
                    self._learn_next(wanted)
            except Exception as error:
                self._failure, self.books, self.done = explained(error), [], True

    def recorded(self, book: RuleBook) -> RuleBook:
        if self._folds is not None and not self._failure:
            try:
                return self._folds.recorded(book, self.books)
            except Exception as error:
                self._failure, self.books = explained(error), []
        cause = f"The refits failed, so there is no interval. {self._failure}"
        return with_refits(book, Refits(0, cause, fingerprint(book)))

    def _learn_next(self, wanted: Callable[[], bool]) -> None:
        learner = green.in_spare_time(self._next_learner)
        self.done = learner is None
        while learner and wanted():
            if book := green.in_spare_time(partial(_after_a_slice, learner)):
                self.books.append(book)
                return

    def _next_learner(self) -> Learner | Tuner | None:
        if self._folds is None:
            self._folds = Folds(self._split, int(FOLDS.default or 0))
        if len(self.books) == len(self._folds):
            return None
        examples = next(islice(self._folds.examples(), len(self.books), None))
        return learner_for(examples, self._settings, self._start)


def refitting_of(
    book: RuleBook, dataset: Dataset, settings: Settings, start: RuleBook | None
) -> Refitting | None:
    """For a book that was just learned from a table. Tuning somebody's system is not learning."""
    if not dataset.upload:
        return None
    if start and start.is_classical:
        if start.form != "linear" or read_about(book).trainings[0].given_rules:
            return None
        settings, start = replace(settings, form="linear"), None
    return Refitting(book, dataset, settings, start)


def _after_a_slice(learner: Learner | Tuner) -> FuzzySystem | None:
    deadline = time.monotonic() + SLICE_SECONDS
    while not learner.finished and time.monotonic() < deadline:
        learner.step()
    return learner.snapshot().book if learner.finished else None
