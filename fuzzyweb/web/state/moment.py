"""A model at one instant, whether a run reached it or a person did. Every panel draws from one."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from fuzzyweb.evaluation.scores import score, score_outputs
from fuzzyweb.learning.learner import Learner, Phase
from fuzzyweb.rules.book import RuleBook
from fuzzyweb.rules.variables import Array, NumberInput
from fuzzyweb.web.sources.dataset import Dataset
from fuzzyweb.web.state.sheet import Sheet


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
    held_out_loss: float
    score: float | None

    @property
    def book(self) -> RuleBook:
        return self.sheet.book

    @property
    def losses(self) -> tuple[int, float, float]:
        return self.step, self.loss, self.held_out_loss


def of_learner(learner: Learner, dataset: Dataset, first_step: int) -> Moment:
    snapshot = learner.snapshot()
    part = dataset.rows.held_out if learner.finished else dataset.live_part
    held_out_loss, held_out_score = np.nan, None
    if len(part):
        outputs = snapshot.evaluate(part.rows)
        held_out_loss = learner.loss_of(outputs, part.values)
        held_out_score = score_outputs(outputs, part.values, dataset.rows.classify)
    return Moment(
        step=first_step + snapshot.step,
        phase=snapshot.phase,
        progress=learner.progress,
        sheet=Sheet(snapshot.book, tuple(snapshot.slots)),
        switches=tuple(snapshot.switches),
        evaluate=snapshot.evaluate,
        draft=snapshot.phase == "search",
        n_parameters=snapshot.n_parameters,
        loss=snapshot.loss,
        held_out_loss=held_out_loss,
        score=held_out_score,
    )


def of_sheet(sheet: Sheet, dataset: Dataset, step: int, phase: Phase, n_switches: int) -> Moment:
    book, loss, held_out_score = sheet.book, np.nan, None
    if dataset.split:
        training = dataset.split.training
        errors = (book.evaluate(training.rows) - training.values) / dataset.split.examples.spread
        loss, held_out_score = float(np.square(errors).mean()), score(book, dataset.split.held_out)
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
        loss=loss,
        held_out_loss=np.nan,
        score=held_out_score,
    )


def _count_parameters(book: RuleBook) -> int:
    """A centre and a width for each term in use; a weight and a consequent for each rule."""
    n_terms = sum(isinstance(book.input(name), NumberInput) for name, _ in book.used_terms)
    return 2 * n_terms + len(book.rules) * (1 + len(book.output_names))
