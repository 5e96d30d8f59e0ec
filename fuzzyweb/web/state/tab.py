"""One browser tab's state, and what each request does to it.

Every method works out its result before it changes anything, so a refusal changes nothing.
"""

import time
from collections.abc import Callable
from dataclasses import replace
from typing import Literal

from fuzzyweb.book import RuleBook
from fuzzyweb.errors import FuzzywebError
from fuzzyweb.settings import Settings
from fuzzyweb.web import edits, green, messages
from fuzzyweb.web.failures import explained
from fuzzyweb.web.pacing import Loop
from fuzzyweb.web.sources import catalogue, painting
from fuzzyweb.web.sources.dataset import Dataset
from fuzzyweb.web.sources.uploads import Upload
from fuzzyweb.web.state.explained_row import Explain, ExplainedRow, explained_row
from fuzzyweb.web.state.model_state import ModelState
from fuzzyweb.web.state.run import Run
from fuzzyweb.web.state.size_chart import SizeChart
from fuzzyweb.web.state.undo import Undo
from fuzzyweb.web.state.view import ChangeView, View
from fuzzyweb.web.state.workspace import Workspace

LONGEST_FRAME_SECONDS = 0.05
"""A frame goes out after this long, even if fewer steps were taken than the speed asks for."""


class Tab:
    def __init__(self, workspace: Workspace, speed: int) -> None:
        self.workspace, self.speed = workspace, speed
        self.mode: Literal["idle", "training", "paused"] = "idle"
        self.view = View.of(workspace.dataset)
        self.replayed: ModelState | None = None
        self.focused: int | None = None
        self.explained: ExplainedRow | None = None
        self.undo = Undo()
        self.previewed: Upload | None = None
        self.on_change: Callable[[], None] | None = None
        """Set while a connection watches. Without one the tab does no work."""
        self._gesture: tuple[str, ModelState] | None = None
        self._trainer = Loop(self._trains, self._train_for_a_frame)
        self._charter = Loop(self._charts, self._extend_chart, period=0)

    @property
    def shown(self) -> ModelState:
        return self.replayed or self.workspace.present

    @property
    def state(self) -> str:
        present = self.workspace.present
        if self.mode == "training":
            return "Training"
        if present.phase == "finished":
            return "Finished"
        return "Paused" if self.mode == "paused" or present.step else "Ready"

    @property
    def settled(self) -> bool:
        """Whether the book on show is a result, and not a step on the way to one."""
        held = self.workspace.held is not None and not self.workspace.untouched
        return not self.replayed and (held or self.state == "Finished")

    def wake(self) -> None:
        """Start whatever work the state calls for."""
        self._trainer.wake()
        self._charter.wake()
        if self.on_change:
            self.on_change()

    def configure(self, dataset: Dataset | None, changes: dict[str, float]) -> None:
        workspace = self.workspace
        base = (
            catalogue.with_presets(workspace.settings, dataset) if dataset else workspace.settings
        )
        settings, speed = catalogue.configured(base, self.speed, changes)
        rate_only = replace(settings, learning_rate=base.learning_rate) == base
        if dataset:
            self.start_afresh("Change of data set", dataset, settings)
        elif (workspace.held and workspace.steered) or rate_only:
            self.workspace = replace(workspace, settings=settings)
        else:
            self.start_afresh("Change of settings", workspace.dataset, settings)
        self.speed = speed

    def start_afresh(self, action: str, dataset: Dataset, settings: Settings) -> None:
        heavy = dataset.is_heavy(settings.max_rules)
        self.replace_workspace(
            action, green.compute(lambda: Workspace.fresh(dataset, settings), heavy)
        )

    def reset(self) -> None:
        self.start_afresh("Reset", self.workspace.dataset, self.workspace.settings)

    def train(self) -> None:
        self._prepare_to_train()
        self.mode = "training"

    def pause(self) -> None:
        if self.mode == "training":
            self.mode = "paused"

    def step(self) -> None:
        self._prepare_to_train()
        self.mode = "paused"
        self._advance(1, lambda: True)

    def change_view(self, change: ChangeView) -> None:
        self.view = self.view.changed(change, self.workspace.dataset)
        if self.explained and change.at:
            self.explained = self.explained.moved(change.at, self.workspace.dataset)

    def focus(self, focus: messages.Focus) -> None:
        if focus.rule is not None and focus.rule > len(self.shown.switches):
            raise FuzzywebError("There is no such rule.")
        self.focused = focus.rule

    def explain(self, question: Explain) -> None:
        self.explained = explained_row(question, self.workspace.dataset, self.view)
        if self.explained:
            self.view = self.view.through(self.explained.encoded[0], self.workspace.dataset)

    def replay(self, replay: messages.Replay) -> None:
        if replay.step is None:
            self.replayed = None
        elif not self.workspace.run:
            raise FuzzywebError("This book has no run to replay.")
        else:
            self.replayed = self.workspace.run.history.nearest(replay.step)
            self.pause()

    def edit(self, edit: edits.Edit) -> None:
        workspace, shown = self.workspace, self.shown
        heavy = workspace.heavy or edits.is_slow(edit)
        edited = green.compute(lambda: workspace.edited(shown, edit), heavy)
        gesture = edit.gesture
        if gesture and self._gesture == (gesture, workspace.present):
            self._show(replace(edited, score_before=workspace.score_before))
        else:
            self.replace_workspace("Edit", edited)
        self._gesture = (gesture, edited.present) if gesture else None

    def go_back(self) -> None:
        self._show(self.undo.back(self.workspace))

    def go_forward(self) -> None:
        self._show(self.undo.forward(self.workspace))

    def chart_sizes(self) -> None:
        workspace, book = self.workspace, self.workspace.present.book
        if not self.settled or not workspace.dataset.split:
            raise FuzzywebError("The size chart needs a finished run.")
        if not (
            workspace.chart
            and workspace.chart.settings == workspace.settings
            and workspace.chart.offers(book)
        ):
            self.workspace = replace(
                workspace, chart=SizeChart(workspace.dataset.split, workspace.settings, book)
            )

    def adopt(self, choice: messages.Adopt) -> None:
        workspace = self.workspace
        if not workspace.chart or choice.size not in workspace.chart.found:
            raise FuzzywebError("The size chart has no book of that size.")
        book = workspace.chart.found[choice.size].book
        adopted = green.compute(
            lambda: workspace.steered_to(book, workspace.present.score), workspace.heavy
        )
        self.replace_workspace("Choice of size", adopted)

    def paint(self, stroke: messages.Paint) -> None:
        workspace, paused = self.workspace, self.mode == "paused"
        if workspace.dataset.painted is None:
            raise FuzzywebError("Choose the data set Draw your own to paint.")
        dataset = painting.repainted(workspace.dataset.painted, stroke)
        if stroke.clear:
            self.start_afresh("Clearing", dataset, workspace.settings)
        elif workspace.held and workspace.steered:
            self.replace_workspace("Painting", workspace.repainted(dataset))
        else:
            self._show(workspace.repainted(dataset))
        self.mode = "paused" if paused else "training" if dataset.split else "idle"

    def finished_book(self) -> RuleBook:
        """The book to save, export or predict with."""
        if self.workspace.untouched:
            raise FuzzywebError("There are no rules yet. Train first, or write some.")
        return self.workspace.present.book

    def use_table(self, dataset: Dataset, book: RuleBook | None = None) -> None:
        """Start afresh on a table, or score `book` on it."""
        old = self.workspace
        if book:
            new = green.offload(lambda: Workspace.of_book(book, old.settings, dataset))
        else:
            kept = old.dataset.upload is not None
            settings = old.settings if kept else catalogue.with_presets(old.settings, dataset)
            new = green.offload(lambda: Workspace.fresh(dataset, settings))
        self.replace_workspace("Change of data set", new)
        self.previewed = None
        self.wake()

    def replace_workspace(self, action: str, workspace: Workspace) -> None:
        """Go on to `workspace`, leaving a way back to anything that could not be had again at once."""
        old = self.workspace
        leaves_rows = old.dataset.is_users_own and workspace.dataset is not old.dataset
        if workspace.steered or not old.untouched or leaves_rows:
            self.undo.remember(action, old)
        self._show(workspace)

    def fail(self, run: Run | None, cause: str) -> None:
        if self.workspace.run is run and not self.workspace.problem:
            self.workspace, self.mode = (
                self.workspace.failed(f"The run ended early. {cause}"),
                "idle",
            )

    def _show(self, workspace: Workspace) -> None:
        old = self.workspace.dataset
        if workspace.dataset is not old and not (old.key == workspace.dataset.key == "draw"):
            self.view, self.explained = View.of(workspace.dataset), None
        if workspace.run is not self.workspace.run:
            self.focused = None
        self.workspace, self.mode, self.replayed = workspace, "idle", None

    def _prepare_to_train(self) -> None:
        workspace = self.workspace
        if workspace.held or workspace.present.phase == "finished":
            self.replace_workspace(
                "Training on", green.compute(workspace.training_on, workspace.heavy)
            )
        self.replayed = None

    def _trains(self) -> bool:
        return self.mode == "training" and self.on_change is not None

    def _train_for_a_frame(self) -> None:
        run, owed = self.workspace.run, self.speed
        deadline = time.monotonic() + LONGEST_FRAME_SECONDS

        def wanted() -> bool:
            return self._trains() and self.workspace.run is run

        while owed and wanted() and time.monotonic() < deadline:
            owed -= self._advance(owed, wanted)
        self.wake()

    def _advance(self, most_steps: int, wanted: Callable[[], bool]) -> int:
        run, taken = self.workspace.run, 0
        assert run
        run.learner.learning_rate = self.workspace.settings.learning_rate
        try:
            taken = run.advance(most_steps, wanted)
        except Exception as error:
            self.fail(run, explained(error))
        if self.workspace.present.phase == "finished":
            self.mode = "idle"
        return taken

    def _charts(self) -> bool:
        chart = self.workspace.chart
        return bool(self.on_change and chart and not chart.done)

    def _extend_chart(self) -> None:
        chart = self.workspace.chart
        assert chart
        try:
            chart.find_next(self.workspace.heavy)
        except Exception as error:
            problem = f"The size chart stopped early. {explained(error)}"
            if self.workspace.chart is chart:
                self.workspace = replace(self.workspace, problem=problem)
        self.wake()
