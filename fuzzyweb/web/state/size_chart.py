"""Rule books of every size up to the ceiling, found one at a time, with their held-out scores."""

from collections.abc import Iterator
from typing import NamedTuple

from fuzzyweb.book import RuleBook
from fuzzyweb.evaluation.scores import score
from fuzzyweb.evaluation.split import Split
from fuzzyweb.learning.sizes import books_by_size
from fuzzyweb.settings import Settings
from fuzzyweb.web import green


class Sized(NamedTuple):
    book: RuleBook
    score: float | None


class SizeChart:
    def __init__(self, split: Split, settings: Settings, book: RuleBook) -> None:
        self.settings = settings
        self.found: dict[int, Sized] = {}
        self.done = False
        self._book = book
        self._coming: Iterator[Sized] = (
            Sized(other, score(other, split.held_out))
            for other in map(RuleBook.of, books_by_size(split.examples, settings, book))
        )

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
