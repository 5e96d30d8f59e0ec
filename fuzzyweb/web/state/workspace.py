"""All that undo brings back: a data set, settings, a run, and the book put in front of it.

A workspace never changes. Making the next one may be slow or fail, and until then nothing is lost.
"""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import count
from typing import Any

from fuzzyweb.book import RuleBook
from fuzzyweb.errors import FuzzywebError
from fuzzyweb.evaluation.shrinking import shrinking_settings
from fuzzyweb.learning.problem.blank_book import blank_book, starting_book
from fuzzyweb.rules.differences import differences
from fuzzyweb.settings import SETTINGS, Settings
from fuzzyweb.web import edits
from fuzzyweb.web.limits import require_showable
from fuzzyweb.web.sources import catalogue, painting
from fuzzyweb.web.sources.dataset import Dataset
from fuzzyweb.web.sources.table_datasets import reopened_for, table_dataset
from fuzzyweb.web.sources.uploads import shown_name
from fuzzyweb.web.state import model_state
from fuzzyweb.web.state.model_state import ModelState
from fuzzyweb.web.state.provenance import Provenance
from fuzzyweb.web.state.refitting import Refitting
from fuzzyweb.web.state.run import Run
from fuzzyweb.web.state.size_chart import SizeChart

_work_numbers = count()


@dataclass(frozen=True, eq=False)
class Workspace:
    dataset: Dataset
    settings: Settings
    run: Run | None = None
    held: ModelState | None = None
    """Shown in place of the run's latest state. It is always a real book, and never a draft."""
    edited: bool = False
    """The book owes something to the user, even after training on."""
    score_before: float | None = None
    """The score that was on screen before the last edit."""
    tuned_from: RuleBook | None = None
    """The classical book that the run began with, until its result is edited."""
    chart: SizeChart | None = None
    problem: str | None = None
    work: int = field(default_factory=lambda: next(_work_numbers))
    """Stays the same through edits, strokes and training on: one entry among the recent books."""

    @classmethod
    def fresh(cls, dataset: Dataset, settings: Settings) -> "Workspace":
        if dataset.system:
            return replace(cls.of_book(dataset.system, settings, dataset), edited=False)
        if settings.link == "log" and dataset.has_change:
            raise FuzzywebError(
                "These rules give a change, which can be zero or less, so the log link cannot "
                "apply. Under Columns, let the rules give the value itself."
            )
        if dataset.split:
            return cls(dataset, settings, Run(Provenance(dataset, settings))).loaded()
        if dataset.painted is None:
            raise FuzzywebError("There are no rows to start afresh on. Choose a data set.")
        book = replace(painting.unpainted_book(settings), monotone=settings.monotone)
        blank = model_state.of_book(book, dataset, 0, "search", settings.max_rules or 1)
        return cls(dataset, settings, held=replace(blank, is_random=True))

    @classmethod
    def of_book(
        cls, book: RuleBook, settings: Settings, dataset: Dataset | None = None
    ) -> "Workspace":
        dataset = dataset or Dataset.of_book(book)
        n_switches = 1 if book.is_classical else settings.max_rules or 1
        held = model_state.of_book(book, dataset, n_switches=n_switches)
        return cls(dataset, _suited(settings, book), held=held, edited=True)

    @classmethod
    def of_loaded(
        cls, book: RuleBook, settings: Settings, at_hand: Dataset | None, name: str
    ) -> "Workspace":
        """On the rows at hand if they have the book's columns, and otherwise alone."""
        require_showable(book)
        rows = at_hand and _rows_for(book, at_hand)
        return cls.of_book(book, settings, rows or Dataset.of_book(book, shown_name(name)))

    @property
    def present(self) -> ModelState:
        if self.held:
            return self.held.fullest
        assert self.run
        return self.run.history.latest.fullest

    @property
    def checkpoint(self) -> ModelState:
        """The latest state that is known to have a score."""
        return self.run.history.checkpoint if self.run and not self.held else self.present

    @property
    def result(self) -> ModelState | None:
        """The present state, unless it is only on the way to a book."""
        state = self.held or (self.run and self.run.result)
        return state.fullest if state and not state.is_random else None

    @property
    def untouched(self) -> bool:
        return self.present.is_random

    @property
    def heavy(self) -> bool:
        return self.dataset.is_heavy(len(self.present.switches))

    @property
    def why_not_train(self) -> str | None:
        if self.dataset.split:
            return None
        return self.dataset.watch if self.dataset.painted is None else painting.TOO_LITTLE

    def loaded(self) -> "Workspace":
        """With its run ready to be shown, which takes time for a new one or a copy."""
        if self.run:
            _ = self.run.history
        return self

    def holding(self, state: ModelState) -> "Workspace":
        """With `state` as the present, finished into a book if it is not one yet."""
        held = state.finished(self.dataset)
        return replace(self, held=held, score_before=None, chart=None, problem=None)

    def with_edit(self, edit: edits.Edit, score_seen: float | None) -> "Workspace":
        present = self.present
        if self.untouched and self.dataset.split:
            book = self._first_book(edit)
            bare = replace(book, rules=())  # what came before, and not the search's first guess
            changed = edits.what_changed(edit, bare, book)
            return self.with_book(book, model_state.of_book(bare, self.dataset).score, changed)
        number = getattr(edit, "rule", None)
        before = present.finished(self.dataset, keep=(number,) if number in present.numbers else ())
        edited = replace(self, held=before, chart=None)
        book = edits.applied(edit, before.book)
        edited = edited.with_book(book, score_seen, edits.what_changed(edit, before.book, book))
        if before is present:
            return edited
        return edited.noting(finishing=before.finishing)

    def noting(self, **fields: Any) -> "Workspace":
        """With more to say of the book that it holds."""
        return replace(self, held=replace(self.present, **fields))

    def adopting(self, book: RuleBook, refitting: Refitting | None) -> "Workspace":
        """A book of another size is other work, so the one that it replaces stays under Recent."""
        old = self.present
        book = replace(book, retired=book.retired | old.book.retired | set(old.numbers))
        new = self.with_book(book, old.score, differences(old.book, book), refitting)
        return replace(new, work=next(_work_numbers))

    def with_directions(self, signs: Mapping[str, int]) -> "Workspace":
        """With those monotone inputs that its book can have, whether or not it was trained so."""
        kept = catalogue.possible_directions(signs, self.dataset, self.present.book.form)
        return replace(self, settings=replace(self.settings, monotone=kept))

    def rewound(self, state: ModelState) -> "Workspace":
        """As it was at a replayed step. This is slow, as it takes the run's steps again."""
        assert self.run
        run = self.run.until(state)
        was = run.provenance
        settings = replace(was.settings, learning_rate=self.settings.learning_rate)
        system = was.start if was.start and was.start.is_classical else None
        edited = self.edited and bool(was.start) and not was.follows_paint
        return Workspace(was.dataset, settings, run, edited=edited, tuned_from=system).loaded()

    def with_book(
        self,
        book: RuleBook,
        score_seen: float | None,
        what_changed: Iterable[str],
        refitting: Refitting | None = None,
    ) -> "Workspace":
        old, settings = self.present, self.settings
        held = model_state.of_book(book, self.dataset, old.step, old.phase, len(old.switches))
        held = replace(held, refitting=refitting or old.refitting, what_changed=tuple(what_changed))
        held.record_refits()  # at once, so that they do not flicker as a threshold is dragged
        if book.monotone and book.monotone != old.book.monotone:
            settings = replace(settings, monotone=book.monotone)
        edited = replace(self, settings=settings, held=held, edited=True, score_before=score_seen)
        return replace(edited, tuned_from=None, problem=None)

    def with_settings(self, settings: Settings) -> "Workspace":
        """Edited rules stay if they can, and the settings apply when they train on."""
        old, book = self.settings, self.present.book
        changed = {name for name, value in vars(settings).items() if value != getattr(old, name)}
        if not changed:
            return self
        for name in settings.monotone:
            self.dataset.place_of(name)
        if changed & {"form", "link"} and not _can_train_on(book, settings):
            return Workspace.fresh(_without_system(self.dataset), settings)
        if self.untouched:
            return Workspace.fresh(self.dataset, settings)
        same = replace(self, settings=settings)
        if changed == {"learning_rate"}:
            return same
        if self.dataset.system or (self.result and (self.edited or changed == {"monotone"})):
            replace(book, monotone=settings.monotone)  # refuses what this book could not honour
            return same
        if self.edited and self.run:
            return same._training_from(self.run.provenance.start)
        return Workspace.fresh(self.dataset, settings)

    def training_on(self) -> "Workspace":
        """A new run from the present book."""
        if self.why_not_train:
            raise FuzzywebError(self.why_not_train)
        return self._training_from(self.present.book)

    def shrinking(self, system: RuleBook) -> "Workspace":
        name = "the system" if self.dataset.split else self.dataset.title
        settings = shrinking_settings(system, self.settings)
        return Workspace.fresh(Dataset.of_surface(system, name), settings)

    def repainted(self, dataset: Dataset) -> "Workspace":
        if dataset.split:
            book, seen = self.present.book, self.result.book if self.result else None
            if self.run and not seen:
                seen = self.run.provenance.before_stroke or self.run.provenance.start
            # Rules come and go with every dab, and each retired number keeps an empty switch. So
            # they retire only once a person works on the rules, and only from a finished book.
            retired = seen.retired | set(seen.rule_places) if seen and self.edited else frozenset()
            # A draft has no `about`, without which its pinned rules would not hold their terms.
            book = replace(book, retired=retired, about=book.about or (seen.about if seen else {}))
            return replace(self, dataset=dataset)._training_from(book, seen)
        if self.edited and dataset.has_paint:
            book = self.present.finished(self.dataset).book
            workspace = Workspace.of_book(book, self.settings, dataset)
        else:
            workspace = Workspace.fresh(dataset, self.settings)
        return replace(workspace, work=self.work) if dataset.has_paint else workspace

    def failed(self, problem: str) -> "Workspace":
        """The run is over. Its last sound state is finished into a book, if that still works."""
        try:
            workspace = self if self.untouched else self.holding(self.checkpoint)
        except Exception:
            start = self.run and self.run.provenance.start
            if start and self.edited and self.dataset.painted is None:
                workspace = Workspace.of_book(start, self.settings, self.dataset)
            else:
                workspace = Workspace.fresh(self.dataset, self.settings)
        return replace(workspace, problem=problem)

    def shelved(self) -> "Workspace":
        """The same model in little memory, without its replay."""
        if held := self.held or self.result:
            return replace(self, run=None, held=held, chart=None)
        return replace(self, run=self.run and self.run.copy())

    def _first_book(self, edit: edits.Edit) -> RuleBook:
        """A run's first draft is random, so the first edit goes into an empty book."""
        examples = self.dataset.rows.examples
        if isinstance(edit, edits.Write):  # the text may choose the form
            schema = self.dataset.rows.schema
            book = RuleBook.of(starting_book(examples, self.settings, edit.text, schema))
            require_showable(book)
        else:
            book = edits.applied(edit, RuleBook.of(blank_book(examples, self.settings)))
        return replace(book, schema=self.dataset.rows.schema)

    def _training_from(
        self, start: RuleBook | None, before_stroke: RuleBook | None = None
    ) -> "Workspace":
        start = start and replace(start, monotone=self.settings.monotone)
        follows_paint = self.dataset.painted is not None and not self.edited
        provenance = Provenance(self.dataset, self.settings, start, follows_paint, before_stroke)
        run = Run(provenance, self.run.history if self.run else None)
        system = start if start and start.is_classical else None
        return Workspace(
            self.dataset, self.settings, run, edited=self.edited, tuned_from=system, work=self.work
        ).loaded()


def _rows_for(book: RuleBook, dataset: Dataset) -> Dataset | None:
    """A table is read again as the book reads it, with the same split and weights."""
    same_units = not dataset.upload or (book.schema == dataset.rows.schema and not book.outputs)
    if same_units and not dataset.system and dataset.key != "model" and dataset.encodes_like(book):
        return dataset
    if dataset.upload:
        with suppress(FuzzywebError):
            return reopened_for(book, dataset)
    return None


def _without_system(dataset: Dataset) -> Dataset:
    """A table that was read in a system's vocabulary is read again, to learn other rules."""
    if dataset.system and dataset.upload and dataset.choices:
        return table_dataset(dataset.upload, dataset.choices)
    return replace(dataset, system=None) if dataset.system else dataset


def _suited(settings: Settings, book: RuleBook) -> Settings:
    """The settings with the book's own form, link and monotone inputs."""
    is_named = settings.form != "auto" and book.form in SETTINGS["form"].choices
    form: Any = book.form if is_named else "auto"
    return replace(
        settings,
        form=form,
        link="log" if book.link == "log" else "identity",
        monotone=book.monotone,
    )


def _can_train_on(book: RuleBook, settings: Settings) -> bool:
    suited = _suited(settings, book)
    return (suited.form, suited.link) == (settings.form, settings.link)
