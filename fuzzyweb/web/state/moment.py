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
from fuzzyweb.rules.variables import NumberInput
from fuzzyweb.web.sources.dataset import Dataset
from fuzzyweb.web.state.sheet import Sheet

CHECKPOINT_STEPS = 4
"""One step in this many is scored and put into words at once. The others are when shown."""


class Measure(NamedTuple):
    loss: float = np.nan
    score: float | None = None


@dataclass(frozen=True, eq=False)
class Moment:
    """In a draft, `evaluate` is the circuit being trained. Otherwise it is the book's own."""

    step: int
    phase: Phase
    progress: float
    ids: tuple[int, ...]
    get_sheet: Callable[[], Sheet]
    switches: tuple[float, ...]
    evaluate: Callable[[Array], Array]
    draft: bool
    n_parameters: int
    loss: float
    held_out: Callable[[], Measure] = Measure

    @property
    def sheet(self) -> Sheet:
        return self.get_sheet()

    @property
    def book(self) -> RuleBook:
        return self.sheet.book

    @property
    def score(self) -> float | None:
        return self.held_out().score

    @property
    def is_checkpoint(self) -> bool:
        return self.step % CHECKPOINT_STEPS == 0 or self.phase == "finished"

    @property
    def losses(self) -> tuple[int, float, float]:
        return self.step, self.loss, self.held_out().loss if self.is_checkpoint else np.nan


def of_learner(learner: Learner, dataset: Dataset, first_step: int) -> Moment:
    snapshot = learner.snapshot()
    part = dataset.rows.held_out if learner.finished else dataset.live_part
    moment = Moment(
        step=first_step + snapshot.step,
        phase=snapshot.phase,
        progress=learner.progress,
        ids=snapshot.slots,
        get_sheet=cache(lambda: Sheet(snapshot.book, snapshot.slots)),
        switches=tuple(snapshot.switches),
        evaluate=snapshot.evaluate,
        draft=snapshot.phase == "search",
        n_parameters=snapshot.n_parameters,
        loss=snapshot.loss,
        held_out=cache(partial(_measure, snapshot.evaluate, part, dataset.rows)),
    )
    if moment.is_checkpoint:
        # Here, since this may be a thread, and an error must end the run.
        moment.get_sheet()
        moment.held_out()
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
        ids=sheet.ids,
        get_sheet=lambda: sheet,
        switches=tuple(np.isin(np.arange(n_switches), sheet.ids_on).astype(float).tolist()),
        evaluate=book.evaluate,
        draft=False,
        n_parameters=_count_parameters(book),
        loss=training.loss,
        held_out=lambda: held_out,
    )


def _measure(evaluate: Callable[[Array], Array], part: Part, split: Split) -> Measure:
    if not len(part):
        return Measure()
    outputs = evaluate(part.rows)
    loss = split.examples.loss(None, outputs, part.values)
    return Measure(loss, score_outputs(outputs, part.values, split.classify))


def _count_parameters(book: RuleBook) -> int:
    """A centre and a width for each term in use; a weight and a consequent for each rule."""
    n_terms = sum(isinstance(book.input(name), NumberInput) for name, _ in book.used_terms)
    return 2 * n_terms + len(book.rules) * (1 + len(book.output_names))
