"""A model at one instant, whether a run reached it or a person did. Every panel draws from one."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial
from typing import NamedTuple

import numpy as np

from fuzzyweb.book import RuleBook
from fuzzyweb.evaluation.scores import score_outputs
from fuzzyweb.evaluation.split import Part, Split
from fuzzyweb.learning.learner import Learner, Phase
from fuzzyweb.rules.arrays import Array
from fuzzyweb.web.sources.dataset import Dataset

CHECKPOINT_STEPS = 4
"""One step in this many is scored and put into words at once. The others are when shown."""


class Measure(NamedTuple):
    loss: float = np.nan
    score: float | None = None


@dataclass(frozen=True, eq=False)
class ModelState:
    """In a draft, `evaluate` is the circuit being trained. Otherwise it is the book's own."""

    step: int
    phase: Phase
    progress: float
    numbers: tuple[int, ...]
    get_book: Callable[[], RuleBook]
    switches: tuple[float, ...]
    evaluate: Callable[[Array], Array]
    draft: bool
    n_parameters: int
    loss: float
    held_out: Callable[[], Measure] = Measure

    @property
    def book(self) -> RuleBook:
        return self.get_book()

    @property
    def is_random(self) -> bool:
        """Before the first step the rules are random, and none has been discovered."""
        return self.draft and self.step == 0

    @property
    def score(self) -> float | None:
        return self.held_out().score

    @property
    def is_checkpoint(self) -> bool:
        return self.step % CHECKPOINT_STEPS == 0 or self.phase == "finished"

    @property
    def losses(self) -> tuple[int, float, float]:
        return self.step, self.loss, self.held_out().loss if self.is_checkpoint else np.nan


def of_learner(learner: Learner, dataset: Dataset, first_step: int) -> ModelState:
    snapshot = learner.snapshot()
    part = dataset.rows.held_out if learner.finished else dataset.live_part
    get_book = cache(lambda: RuleBook.of(snapshot.book))
    state = ModelState(
        step=first_step + snapshot.step,
        phase=snapshot.phase,
        progress=learner.progress,
        numbers=tuple(slot + 1 for slot in snapshot.slots),
        get_book=get_book,
        switches=tuple(snapshot.switches),
        evaluate=snapshot.evaluate,
        draft=snapshot.phase == "search",
        n_parameters=snapshot.n_parameters,
        loss=snapshot.loss,
        held_out=cache(partial(_measure, get_book, snapshot.evaluate, part, dataset.rows)),
    )
    if state.is_checkpoint:
        # Here, since this may be a thread, and an error must end the run.
        state.get_book()
        state.held_out()
    return state


def of_book(
    book: RuleBook, dataset: Dataset, step: int, phase: Phase, n_switches: int
) -> ModelState:
    training, held_out = Measure(), Measure()
    if split := dataset.split:
        training, held_out = (
            _measure(lambda: book, book.evaluate, p, split)
            for p in (split.training, split.held_out)
        )
    n_switches = max(n_switches, 1, *(rule.number for rule in (*book.rules, *book.off)))
    numbers = tuple(rule.number for rule in book.rules)
    return ModelState(
        step=step,
        phase=phase,
        progress=float(phase == "finished"),
        numbers=numbers,
        get_book=lambda: book,
        switches=tuple(np.isin(np.arange(n_switches) + 1, numbers).astype(float).tolist()),
        evaluate=book.evaluate,
        draft=False,
        n_parameters=book.n_parameters,
        loss=training.loss,
        held_out=lambda: held_out,
    )


def _measure(
    get_book: Callable[[], RuleBook], evaluate: Callable[[Array], Array], part: Part, split: Split
) -> Measure:
    if not len(part):
        return Measure()
    outputs = evaluate(part.rows)
    loss = split.examples.loss(get_book(), outputs, part.values)
    return Measure(loss, score_outputs(outputs, part.values, split.classify))
