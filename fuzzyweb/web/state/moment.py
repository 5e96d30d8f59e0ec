"""A model at one instant, whether a run reached it or a person did. Every panel draws from one."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial
from typing import NamedTuple

import numpy as np

from fuzzyweb.data.split import Part, Split
from fuzzyweb.evaluation.scores import score_outputs
from fuzzyweb.learning.learner import Learner, Phase
from fuzzyweb.rules.book import RuleBook
from fuzzyweb.rules.variables import Array, NumberInput
from fuzzyweb.web.sources.dataset import Dataset
from fuzzyweb.web.state.sheet import Sheet

SCORED_EVERY = 4
"""In mid-run, one step in this many is scored at once. The others are if someone stops to look."""


class Measure(NamedTuple):
    loss: float = np.nan
    score: float | None = None


@dataclass(frozen=True, eq=False)
class Moment:
    """In a draft, `evaluate` is the circuit being trained. Otherwise it is the book's own."""

    step: int
    phase: Phase
    progress: float
    sheet: Sheet
    switches: tuple[float, ...]
    evaluate: Callable[[Array], Array]
    draft: bool
    n_parameters: int
    loss: float
    held_out: Callable[[], Measure] = Measure

    @property
    def book(self) -> RuleBook:
        return self.sheet.book

    @property
    def score(self) -> float | None:
        return self.held_out().score

    @property
    def is_scored(self) -> bool:
        return self.step % SCORED_EVERY == 0 or self.phase == "finished"

    @property
    def losses(self) -> tuple[int, float, float]:
        return self.step, self.loss, self.held_out().loss if self.is_scored else np.nan


def of_learner(learner: Learner, dataset: Dataset, first_step: int) -> Moment:
    snapshot = learner.snapshot()
    part = dataset.rows.held_out if learner.finished else dataset.live_part
    moment = Moment(
        step=first_step + snapshot.step,
        phase=snapshot.phase,
        progress=learner.progress,
        sheet=Sheet(snapshot.book, tuple(snapshot.slots)),
        switches=tuple(snapshot.switches),
        evaluate=snapshot.evaluate,
        draft=snapshot.phase == "search",
        n_parameters=snapshot.n_parameters,
        loss=snapshot.loss,
        held_out=cache(partial(_measure, snapshot.evaluate, part, dataset.rows)),
    )
    if moment.is_scored:
        moment.held_out()  # here, since this may be a thread
    return moment


def of_sheet(sheet: Sheet, dataset: Dataset, step: int, phase: Phase, n_switches: int) -> Moment:
    book, training, held_out = sheet.book, Measure(), Measure()
    if split := dataset.split:
        training, held_out = (
            _measure(book.evaluate, p, split) for p in (split.training, split.held_out)
        )
    n_switches = max(n_switches, max(sheet.ids, default=0) + 1)
    return Moment(
        step=step,
        phase=phase,
        progress=float(phase == "finished"),
        sheet=sheet,
        switches=tuple(np.isin(np.arange(n_switches), sheet.ids_on).astype(float).tolist()),
        evaluate=book.evaluate,
        draft=False,
        n_parameters=_count_parameters(book),
        loss=training.loss,
        held_out=lambda: held_out,
    )


def _measure(evaluate: Callable[[Array], Array], part: Part, split: Split) -> Measure:
    """The loss is the learner's: mean squared error, in units of each target's deviation."""
    if not len(part):
        return Measure()
    outputs = evaluate(part.rows)
    loss = np.square((outputs - part.values) / split.examples.spread).mean()
    return Measure(float(loss), score_outputs(outputs, part.values, split.classify))


def _count_parameters(book: RuleBook) -> int:
    """A centre and a width for each term in use; a weight and a consequent for each rule."""
    n_terms = sum(isinstance(book.input(name), NumberInput) for name, _ in book.used_terms)
    return 2 * n_terms + len(book.rules) * (1 + len(book.output_names))
