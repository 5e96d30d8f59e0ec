"""All that undo brings back: a data set, settings, a run, and the book put in front of it.

A workspace never changes. Making the next one may be slow or fail, and until it is made nothing is lost.
"""

from contextlib import suppress
from dataclasses import dataclass, replace

from fuzzyweb.book import RuleBook
from fuzzyweb.errors import FuzzywebError
from fuzzyweb.learning.blank_book import blank_book
from fuzzyweb.learning.learner import Phase
from fuzzyweb.settings import Settings
from fuzzyweb.web.edits import Edit, applied
from fuzzyweb.web.limits import require_showable
from fuzzyweb.web.sources import painting
from fuzzyweb.web.sources.dataset import Dataset
from fuzzyweb.web.state import model_state
from fuzzyweb.web.state.model_state import ModelState
from fuzzyweb.web.state.run import Run
from fuzzyweb.web.state.size_chart import SizeChart


@dataclass(frozen=True, eq=False)
class Workspace:
    """`held` is shown in place of the run's latest state, such as an edited or loaded book.

    `steered` says that the book owes something to the user, even after training on.
    """

    dataset: Dataset
    settings: Settings
    run: Run | None = None
    held: ModelState | None = None
    steered: bool = False
    score_before: float | None = None
    chart: SizeChart | None = None
    problem: str | None = None

    @classmethod
    def fresh(cls, dataset: Dataset, settings: Settings) -> "Workspace":
        if dataset.split:
            return cls(dataset, settings, Run(dataset, settings))
        if dataset.painted is None:
            raise FuzzywebError("There are no rows to start afresh on. Choose a data set.")
        blank = painting.unpainted_book(settings)
        return cls(dataset, settings)._holding(blank, 0, "search")

    @classmethod
    def of_book(
        cls, book: RuleBook, settings: Settings, dataset: Dataset | None = None
    ) -> "Workspace":
        workspace = cls(dataset or Dataset.of_book(book), settings, steered=True)
        return workspace._holding(book, 0, "finished")

    @property
    def present(self) -> ModelState:
        if self.held:
            return self.held
        assert self.run
        return self.run.history.latest

    @property
    def checkpoint(self) -> ModelState:
        """The latest state that is known to have a sound book and a score."""
        return self.run.history.checkpoint if self.run and not self.held else self.present

    @property
    def untouched(self) -> bool:
        return not self.steered and self.present.step == 0

    @property
    def has_handiwork(self) -> bool:
        """Whether it holds edits or a painting, which no new run could bring back."""
        return self.steered or self.dataset.has_paint

    @property
    def heavy(self) -> bool:
        return self.dataset.is_heavy(len(self.present.switches))

    @property
    def why_not_train(self) -> str | None:
        if self.dataset.split:
            return None
        return self.dataset.watch if self.dataset.painted is None else painting.TOO_LITTLE

    def edited(self, shown: ModelState, edit: Edit) -> "Workspace":
        book, before = shown.book, shown
        if self.untouched and self.dataset.split:
            # The first draft is random, so starting rules go on an empty book.
            book = RuleBook.of(blank_book(self.dataset.split.examples, self.settings))
        if shown is not self.held:
            before = model_state.of_book(book, self.dataset, 0, shown.phase, 0)
        return replace(self, chart=None).steered_to(applied(edit, book), before.score)

    def steered_to(self, book: RuleBook, score_before: float | None) -> "Workspace":
        workspace = replace(self, steered=True, score_before=score_before, problem=None)
        return workspace._holding(book, self.present.step, self.present.phase)

    def with_loaded(self, book: RuleBook) -> "Workspace":
        """On the present rows if they have the book's columns, and otherwise alone."""
        require_showable(book)
        dataset: Dataset | None = None
        if self.dataset.key != "model" and self.dataset.encodes_like(book):
            dataset = self.dataset
        elif self.dataset.upload:
            with suppress(FuzzywebError):
                dataset = self.dataset.upload.dataset_for(book)
        return Workspace.of_book(book, self.settings, dataset)

    def training_on(self) -> "Workspace":
        """A new run from the present book."""
        if self.why_not_train:
            raise FuzzywebError(self.why_not_train)
        run = Run(self.dataset, self.settings, self.present.book, self.run)
        return Workspace(self.dataset, self.settings, run, steered=self.steered)

    def repainted(self, dataset: Dataset) -> "Workspace":
        workspace = replace(self, dataset=dataset, chart=None, score_before=None)
        if dataset.split:
            return workspace.training_on()
        return workspace._holding(self.present.book, self.present.step, "search")

    def failed(self, problem: str) -> "Workspace":
        """The run is over, and its last good model stays."""
        last = replace(self.checkpoint, phase="finished")
        held = replace(last, evaluate=last.book.evaluate, draft=False, held_out=model_state.Measure)
        return replace(self, held=held if last.draft else last, problem=problem)

    def without_run(self) -> "Workspace":
        kept = replace(self.present, evaluate=self.present.book.evaluate)
        return replace(self, run=None, held=kept, chart=None)

    def _holding(self, book: RuleBook, step: int, phase: Phase) -> "Workspace":
        held = model_state.of_book(book, self.dataset, step, phase, self.settings.max_rules or 0)
        return replace(self, held=held)
