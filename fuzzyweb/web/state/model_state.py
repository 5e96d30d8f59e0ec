"""A model at one instant, whether a run reached it or a person did. Every panel draws from one."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from typing import NamedTuple, TypeAlias

import numpy as np

from fuzzyweb.book import RuleBook
from fuzzyweb.evaluation.about import is_foreign
from fuzzyweb.evaluation.scores import (
    Evaluate,
    metric_name,
    row_errors,
    score,
    score_of_errors,
    score_text,
)
from fuzzyweb.evaluation.split import Part, Split
from fuzzyweb.learning.snapshot import Phase, Snapshot
from fuzzyweb.rules.spelling import counted
from fuzzyweb.rules.system import FuzzySystem, with_value_everywhere
from fuzzyweb.settings import Settings
from fuzzyweb.web import green
from fuzzyweb.web.sources.dataset import Dataset, sample
from fuzzyweb.web.state.provenance import Origin
from fuzzyweb.web.state.refitting import Refitting

CHECKPOINT_STEPS = 4
"""One step in this many is scored at once. The others are when a pause or a replay shows them."""

LOSS_ROWS = 8000
"""A loss needs every output of every row at once, so it is measured on a sample."""

RuleNumbers: TypeAlias = tuple[int, ...]


class Measure(NamedTuple):
    loss: float = np.nan
    score: float | None = None


@dataclass(frozen=True, eq=False)
class ModelState:
    step: int
    phase: Phase
    progress: float
    numbers: RuleNumbers
    """Of the rules that are on. Rule n has the switch `switches[n - 1]`."""
    switches: tuple[float, ...]
    get_book: Callable[[], RuleBook]
    evaluate: Evaluate
    """During the search, the soft circuit. Otherwise the book's own."""
    count_parameters: Callable[[], int]
    """It may need the book, which costs more than a step."""
    loss: float
    measure: Callable[[], Measure]
    """On the held-out rows, or on all rows if `is_foreign`."""
    settle: Callable[[RuleNumbers], RuleBook] | None = None
    """For a state on the way to a book: finishes it, sparing the given rules. None for a result."""
    is_random: bool = False
    """Nothing has been learned or written, so there are no rules to show."""
    is_foreign: bool = False
    """The book was learned from other rows, so none of these was held out from it."""
    finishing: str | None = None
    """Says so, if a run was cut short to give this book."""
    what_changed: tuple[str, ...] = ()
    """In the training or the edit that gave this book, beyond what was asked."""
    origin: Origin | None = None
    """Of the run that came to this step."""
    repeated_by: Settings | None = None
    """The settings with which a new run on the same rows comes to this state, if any do."""
    refitting: Refitting | None = None
    """Of the learned book that this is, or that it was edited from."""
    refits: tuple[FuzzySystem, ...] | None = None
    """Those that `book` has recorded. None until it has."""
    _refitted: list["ModelState"] = field(default_factory=list, init=False)

    @property
    def book(self) -> RuleBook:
        """For showing. What leaves the server or gets edited comes from `finished`."""
        return self.get_book()

    @property
    def draft(self) -> bool:
        """Whether `book` is only a reading of the circuit that `evaluate` runs."""
        return self.settle is not None and self.phase == "search"

    @property
    def score(self) -> float | None:
        return self.measure().score

    @property
    def summary(self) -> str:
        rules, metric = counted(len(self.numbers), "rule"), metric_name(self.book)
        name = f"{metric} on all rows" if self.is_foreign else f"held-out {metric}"
        return rules if self.score is None else f"{rules}, {name} {score_text(self.score, metric)}"

    @property
    def is_checkpoint(self) -> bool:
        return self.step % CHECKPOINT_STEPS == 0 or self.phase == "finished"

    @property
    def losses(self) -> tuple[int, float, float]:
        return self.step, self.loss, self.measure().loss if self.is_checkpoint else np.nan

    @cached_property
    def awaits_refits(self) -> bool:
        return bool(self.refitting and self.refits is None and self.refitting.is_for(self.book))

    @property
    def fullest(self) -> "ModelState":
        """The same state with its refits, once they have been recorded."""
        return self._refitted[0] if self._refitted else self

    def refitted(self, wanted: Callable[[], bool] = lambda: True) -> "ModelState":
        """Wait for the refits, if any are due, and for as long as they are wanted."""
        if self.refitting and self.fullest.awaits_refits:
            self.refitting.learn(wanted)
            green.offload(self.record_refits)
        return self.fullest

    def record_refits(self) -> None:
        if self.refitting and self.refitting.done and self.fullest.awaits_refits:
            book, refits = self.refitting.recorded(self.book), tuple(self.refitting.books)
            self._refitted.append(replace(self, get_book=lambda: book, refits=refits))

    def finished(self, dataset: Dataset, keep: RuleNumbers = ()) -> "ModelState":
        """This state if it is a result, and otherwise the book that it settles into."""
        if not self.settle:
            return self
        state = of_book(self.settle(keep), dataset, self.step, n_switches=len(self.switches))
        finishing = f"The draft at step {self.step} was finished into a book: {state.summary}."
        return replace(state, finishing=finishing, origin=self.origin)


def of_snapshot(
    snapshot: Snapshot,
    dataset: Dataset,
    step: int,
    progress: float,
    settle: Callable[[RuleNumbers], RuleBook],
    like: FuzzySystem,
) -> ModelState:
    """`like` is any book of the run. It tells how to score, so this step's need not be made."""

    def measure() -> Measure:
        if not like.is_classical:
            return _live_measure(like, snapshot.evaluate, dataset)
        book = with_value_everywhere(snapshot.book)
        return _live_measure(book, book.evaluate, dataset)

    return ModelState(
        step=step,
        phase=snapshot.phase,
        progress=progress,
        numbers=tuple(slot + 1 for slot in snapshot.slots),
        switches=tuple(snapshot.switches),
        get_book=cache(lambda: RuleBook.of(snapshot.book)),
        evaluate=snapshot.evaluate,
        count_parameters=cache(lambda: snapshot.n_parameters),
        loss=snapshot.loss,
        measure=cache(measure),
        settle=cache(settle),
    )


def of_book(
    book: RuleBook, dataset: Dataset, step: int = 0, phase: Phase = "finished", n_switches: int = 1
) -> ModelState:
    loss, measured, foreign = np.nan, Measure(), False
    if split := dataset.split:
        foreign = is_foreign(book, split)
        part = split.all_rows if foreign else split.held_out
        evaluate = with_value_everywhere(book).evaluate
        loss = _loss(book, evaluate, split.training, split)
        measured = Measure(_loss(book, evaluate, part, split), score(book, part))
    numbers = tuple(rule.number for rule in book.rules)
    n_switches = max(n_switches, 1, *numbers, *(rule.number for rule in book.off))
    return ModelState(
        step=step,
        phase=phase,
        progress=float(phase == "finished"),
        numbers=numbers,
        switches=tuple(np.isin(np.arange(n_switches) + 1, numbers).astype(float).tolist()),
        get_book=lambda: book,
        evaluate=book.evaluate,
        count_parameters=cache(lambda: book.n_parameters),
        loss=loss,
        measure=lambda: measured,
        is_foreign=foreign,
    )


def _live_measure(book: FuzzySystem, evaluate: Evaluate, dataset: Dataset) -> Measure:
    part = dataset.live_part
    if not len(part):
        return Measure()
    outputs, is_classes = evaluate(part.rows), bool(book.class_target)
    loss = dataset.rows.examples.loss(book, outputs, part.values, part.weights)
    return Measure(loss, score_of_errors(row_errors(book, outputs, part.values), part, is_classes))


def _loss(book: FuzzySystem, evaluate: Evaluate, part: Part, split: Split) -> float:
    if not len(part):
        return np.nan
    part = sample(part, LOSS_ROWS)
    return split.examples.loss(book, evaluate(part.rows), part.values, part.weights)
