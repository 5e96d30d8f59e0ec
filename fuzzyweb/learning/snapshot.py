"""A run at one step, as the page and the tests look at it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, TypeAlias

from fuzzyweb.rules.arrays import Array
from fuzzyweb.rules.system import FuzzySystem

Phase: TypeAlias = Literal["search", "commit", "tune", "finished"]


@dataclass(frozen=True)
class Snapshot:
    """A run at one step. Rule number n has `switches[n - 1]`, and `slots` are the open places.

    During the search `book` is a draft and `evaluate` runs the soft circuit. After it, they agree.
    `settle(keep=())` finishes this state into a real book, quickly, and leaves the run as it is.
    The rules whose numbers are in `keep` stay as they are, in number and in meaning.
    """

    step: int
    phase: Phase
    loss: float
    circuit_size: int
    switches: tuple[float, ...]
    slots: tuple[int, ...]
    get_book: Callable[[], FuzzySystem]
    evaluate: Callable[[Array], Array]
    settle: Callable[..., FuzzySystem]

    @classmethod
    def of_book(
        cls, book: FuzzySystem, step: int, phase: Phase, loss: float, n_slots: int = 1
    ) -> "Snapshot":
        """For a state that is a finished book already."""
        slots = {rule.number - 1 for rule in book.rules}
        n_slots = max([n_slots, *(rule.number for rule in book.on_and_off)])
        switches = tuple(float(slot in slots) for slot in range(n_slots))
        counted = step, phase, loss, 0, switches, tuple(sorted(slots))
        return cls(*counted, lambda: book, book.evaluate, lambda keep=(): book)

    @property
    def book(self) -> FuzzySystem:
        """It is made on first use, since that costs more than a step."""
        return self.get_book()

    @property
    def n_parameters(self) -> int:
        return self.circuit_size if self.phase == "search" else self.book.n_parameters
