"""What fixes a run, so that its books can record it and any of its steps can be reached again."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from fuzzyweb.book import RuleBook
from fuzzyweb.evaluation.about import with_training
from fuzzyweb.learning.snapshot import Snapshot
from fuzzyweb.rules.differences import differences
from fuzzyweb.rules.system import FuzzySystem
from fuzzyweb.settings import Settings
from fuzzyweb.web.sources.dataset import Dataset


@dataclass(frozen=True, eq=False)
class Provenance:
    """What a run learns from, which each of its books records."""

    dataset: Dataset
    settings: Settings
    start: RuleBook | None = None
    follows_paint: bool = False
    """`start` is only where the last stroke left off, and nobody's given rules."""
    before_stroke: RuleBook | None = None
    """The book that stood before a stroke. Each dab starts a run from the draft of the last."""
    rate_changed: bool = False

    def recorded(self, book: FuzzySystem, *notes: str) -> RuleBook:
        split = self.dataset.rows
        notes += ("The learning rate was changed during the run.",) * self.rate_changed
        if notes:
            split = replace(split, notes=(*split.notes, *notes))
        given = None if self.follows_paint else self.start
        return with_training(RuleBook.of(book), split, self.settings, given)

    def settled(self, snapshot: Snapshot, keep: Collection[int]) -> RuleBook:
        note = f"The run was stopped at its step {snapshot.step}, and finished from there."
        return self.recorded(snapshot.settle(keep), note)

    def what_changed(self, book: RuleBook) -> tuple[str, ...]:
        """What the run did to the rules that it was given. Tuning has findings of its own."""
        if not self.start or self.follows_paint or book.is_classical:
            return ()
        return tuple(differences(self.before_stroke or self.start, book)) or ("Nothing changed.",)


class Origin(NamedTuple):
    """A run began at `first_step` of its history, and took a step at each of these rates."""

    provenance: Provenance
    first_step: int
    rates: Sequence[float]
