"""Rule books of every size up to the ceiling, found one at a time, with their held-out scores."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from fuzzyweb.book import RuleBook
from fuzzyweb.evaluation.scores import score
from fuzzyweb.learning.sizes import books_by_size
from fuzzyweb.settings import Settings
from fuzzyweb.web import green
from fuzzyweb.web.sources.dataset import Dataset
from fuzzyweb.web.state.model_state import ModelState
from fuzzyweb.web.state.provenance import Provenance
from fuzzyweb.web.state.refitting import Refitting, refitting_of


class Sized(NamedTuple):
    book: RuleBook
    score: float | None
    refitting: Refitting | None


class SizeChart:
    def __init__(self, dataset: Dataset, settings: Settings, state: ModelState) -> None:
        self.settings = settings
        self.found: dict[int, Sized] = {}
        self.done = False
        self._book = state.book
        self._coming = _sized_books(dataset, settings, state)

    def offers(self, book: RuleBook) -> bool:
        return book == self._book or any(book == sized.book for sized in self.found.values())

    def find_next(self, heavy: bool) -> None:
        sized = None
        try:
            sized = green.in_background(lambda: next(self._coming, None), heavy)
        finally:
            self.done = sized is None
        if sized:
            self.found[len(sized.book.rules)] = sized


def _sized_books(dataset: Dataset, settings: Settings, state: ModelState) -> Iterator[Sized]:
    book = state.book
    provenance = Provenance(dataset, settings, book)
    for other in books_by_size(dataset.rows.examples, settings, book):
        sized, refitting = book, state.refitting
        if other is not book:
            sized, ceiling = provenance.recorded(other), max(len(other.rules), 1)
            refitting = refitting_of(sized, dataset, replace(settings, max_rules=ceiling), book)
        yield Sized(sized, score(sized, dataset.rows.held_out), refitting)
