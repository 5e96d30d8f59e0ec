"""One browser tab's state, and what each request does to it.

Every method works out its result before it changes anything, so a refusal changes nothing.
Requests take turns under `lock`.
"""

import secrets
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from typing import Any

from fuzzyweb.book import RuleBook
from fuzzyweb.errors import FuzzywebError
from fuzzyweb.evaluation.breakdown import breakdown
from fuzzyweb.learning.cancelling import Result, while_wanted
from fuzzyweb.web import edits, green, messages
from fuzzyweb.web.sources import catalogue, painting
from fuzzyweb.web.sources.dataset import Dataset
from fuzzyweb.web.sources.uploads import Upload
from fuzzyweb.web.state.explained_row import NO_ROW, Explain, ExplainedRow, explained_row
from fuzzyweb.web.state.model_state import ModelState
from fuzzyweb.web.state.searches import Bounds, Counterfactuals
from fuzzyweb.web.state.size_chart import SizeChart
from fuzzyweb.web.state.trainer import Trainer
from fuzzyweb.web.state.undo import Undo, UndoStep
from fuzzyweb.web.state.view import ChangeView, View
from fuzzyweb.web.state.workspace import Workspace

NO_RULES_YET = "There are no rules yet. Train first, or write some."
REPLAY_ONLY_LOOKS = (
    "A replay only looks. To change rules, choose Back to the present, or Go on from this step."
)


class Tab(Trainer):
    def __init__(self, workspace: Workspace, speed: int) -> None:
        super().__init__(workspace, speed)
        self.id = secrets.token_hex(8)
        self.view = View.of(workspace.dataset)
        self.focused: int | None = None
        self.explained: ExplainedRow | None = None
        self.counterfactuals: Counterfactuals | None = None
        self.bounds: Bounds | None = None
        self.scores_by: str | None = None
        """The column by which a later table's scores are broken down."""
        self.undo = Undo()
        self.previewed: Upload | None = None
        self.revision = 0
        """Counts requests, so that the page can tell which of them a frame already shows."""
        self.lock = green.Semaphore()
        self.resets_waiting = 0
        self._gesture: str | None = None

    @property
    def shown(self) -> ModelState:
        return self.replayed or self.workspace.present

    @property
    def shown_dataset(self) -> Dataset:
        """A painting had other points at a replayed step."""
        origin = self.replayed and self.replayed.origin
        return origin.provenance.dataset if origin else self.workspace.dataset

    @property
    def settled(self) -> bool:
        """Whether the book on show is the present result, and not a step on the way to one."""
        return not self.replayed and self.workspace.result is not None

    def duplicate(self) -> "Tab":
        """A tab with the same table, book and undo steps, which goes its own way from here."""

        def own(workspace: Workspace) -> Workspace:
            shareable = not workspace.run or workspace.run.result  # nothing advances it any more
            return replace(workspace, chart=None) if shareable else workspace.shelved()

        workspace = own(self.workspace)
        twin = Tab(green.offload(workspace.loaded), self.speed)
        twin.view = self.view
        twin.undo.past = [UndoStep(step.action, own(step.workspace)) for step in self.undo.past]
        twin.undo.future = [UndoStep(step.action, own(step.workspace)) for step in self.undo.future]
        return twin

    def configure(self, dataset: Dataset | None, changes: dict[str, Any]) -> None:
        old = self.workspace
        base = catalogue.with_presets(old.settings, dataset) if dataset else old.settings
        settings, speed = catalogue.configured(base, self.speed, changes)
        if dataset and dataset.key == old.dataset.key == "draw" and changes:
            dataset = None  # a link with other settings, for the painting in hand
        if dataset:
            heavy = dataset.is_heavy(settings.max_rules)
            new = green.compute(lambda: Workspace.fresh(dataset, settings), heavy)
        else:
            new = self._made(lambda: old.with_settings(settings))
        if (new.run, new.held) == (old.run, old.held):
            self.workspace = new  # the same model, so a run or a replay goes on
        else:
            self._go_to(new, "Change of data set" if dataset else "Change of settings")
        self.speed = speed

    def return_to(self, key: str) -> bool:
        """Go back to the user's own table or painting, as it was left. False if there is none."""
        earlier = self.workspace if self.workspace.dataset.key == key else self.undo.last_on(key)
        if not earlier or not earlier.dataset.is_users_own:
            return False
        if earlier is not self.workspace:
            self._go_to(green.offload(earlier.loaded), "Change of data set")
        return True

    def reset(self) -> None:
        old = self.workspace
        self._go_to(self._made(lambda: Workspace.fresh(old.dataset, old.settings)), "Reset")

    def train(self) -> None:
        self._prepare_to_train()
        self.mode = "training"

    def step(self) -> None:
        self._prepare_to_train()
        self.mode = "paused"
        self.advance(1, lambda: True)

    def shrink(self) -> None:
        """Begin to learn a small book from the surface of the system on screen."""
        with self.standing_still():
            old, shown = self.workspace, self.shown
            if not shown.book.is_classical:
                raise FuzzywebError("Only a Mamdani or Sugeno system can be shrunk.")
            self._go_to(green.offload(lambda: old.shrinking(shown.book)), "Shrinking")
            self.mode = "training"

    def change_view(self, change: ChangeView) -> None:
        self.view = self.view.changed(change, self.workspace.dataset)
        if self.explained and change.at:
            self.explained = self.explained.moved(change.at, self.workspace.dataset)

    def focus(self, focus: messages.Focus) -> None:
        if focus.rule is not None and focus.rule > len(self.shown.switches):
            raise FuzzywebError("There is no such rule.")
        self.focused = focus.rule

    def explain(self, question: Explain) -> None:
        self.explained = explained_row(question, self.workspace.dataset, self.view, self.explained)
        if self.explained:
            self.view = self.view.through(self.explained.encoded[0], self.workspace.dataset)
        else:
            self.counterfactuals = self.bounds = None

    def seek_counterfactuals(self, question: Counterfactuals) -> None:
        self._require_row(question.vary)
        question.goal(self.shown.book)
        if not question.vary:
            raise FuzzywebError("Choose at least one input that may vary.")
        self.counterfactuals = question

    def seek_bounds(self, question: Bounds) -> None:
        self._require_row([*question.ranges, *question.categories])
        self.bounds = question

    def break_down(self, choice: messages.BreakDown) -> None:
        dataset, shown = self.workspace.dataset, self.shown
        if (column := dataset.column(choice.column)) is not None:
            if not shown.is_foreign:
                raise FuzzywebError("Only the scores on a later table are broken down.")
            green.offload(lambda: breakdown(shown.book, dataset.rows.all_rows, column))  # or refuse
        self.scores_by = choice.column

    def replay(self, replay: messages.Replay) -> None:
        if replay.step is None:
            self.replayed = None
        elif not self.workspace.run:
            raise FuzzywebError("This book has no run to replay.")
        else:
            self.replayed = self.workspace.run.history.nearest(replay.step)

    def keep_replayed(self) -> None:
        """Make the replayed step the present, from which the run goes on."""
        workspace, state, was_training = self.workspace, self.replayed, self.mode == "training"
        if not state:
            raise FuzzywebError("Replay a step first.")
        if state.step != workspace.present.step or workspace.held:
            self._go_to(green.offload(lambda: workspace.rewound(state)), "Going on from a step")
        self.replayed = None
        if self.workspace.present.settle:
            self.mode = "training" if was_training else "paused"

    def edit(self, edit: edits.Edit) -> None:
        if self.replayed:
            raise FuzzywebError(REPLAY_ONLY_LOOKS)
        with self.standing_still() as was_training:
            old = self.workspace
            seen = None if was_training else old.present.score  # a moving score cannot be read
            if goes_on := edit.gesture and edit.gesture == self._gesture:
                seen = old.score_before
            heavy = old.heavy or not old.result or edits.is_slow(edit)
            new = self._unless_reset(lambda: old.with_edit(edit, seen), heavy)
            if goes_on:
                sentences = (*old.present.what_changed, *new.present.what_changed)
                new = new.noting(what_changed=tuple(dict.fromkeys(sentences)))
            self._go_to(new, "Edit", edit.gesture)

    def go_back(self) -> None:
        self._revisit(self.undo.past, self.undo.back)

    def go_forward(self) -> None:
        self._revisit(self.undo.future, self.undo.forward)

    def chart_sizes(self) -> None:
        workspace, book, chart = self.workspace, self.shown.book, self.workspace.chart
        if not self.settled or not workspace.dataset.split:
            raise FuzzywebError("The size chart needs a finished run.")
        if book.is_classical:
            raise FuzzywebError("The size chart is for effects and cases.")
        if not (chart and chart.settings == workspace.settings and chart.offers(book)):
            chart = SizeChart(workspace.dataset, workspace.settings, self.shown)
            self.workspace = replace(workspace, chart=chart)

    def adopt(self, choice: messages.Adopt) -> None:
        old = self.workspace
        if self.replayed:
            raise FuzzywebError(REPLAY_ONLY_LOOKS)
        if not old.chart or choice.size not in old.chart.found:
            raise FuzzywebError("The size chart has no book of that size.")
        book, _, refitting = old.chart.found[choice.size]
        new = self._made(lambda: old.adopting(book, refitting))
        self._go_to(new, "Choice of size")

    def paint(self, stroke: messages.Paint) -> None:
        old, paused = self.workspace, self.mode == "paused"
        if old.dataset.painted is None:
            raise FuzzywebError("Choose the data set Draw your own to paint.")
        dataset = painting.repainted(old.dataset.painted, stroke)
        if dataset is None:
            return
        action = "Clearing" if stroke.clear else "Painting"
        self._go_to(old.repainted(dataset), action, stroke.gesture)
        self.mode = "paused" if paused else "training" if dataset.split else "idle"

    def finished(self) -> ModelState:
        """The book on screen, to save, export or predict with. No other may leave the server.

        A draft is first finished into a book, which takes its place on screen.
        """
        with self.lock, self.standing_still():
            workspace, shown = self.workspace, self.shown
            if shown.is_random:
                raise FuzzywebError(NO_RULES_YET)
            finish = partial(shown.finished, self.shown_dataset)
            finished = self._unless_reset(finish, bool(shown.settle))
            if self.replayed:
                self.replayed = finished
            elif finished is not shown:
                self._go_to(workspace.holding(finished), "Finishing the draft")
        return finished

    def use_table(self, dataset: Dataset, book: RuleBook | None = None) -> list[str]:
        """Start afresh on a table, or score `book` on it. Says which settings could not stay."""
        old = self.workspace

        def on_table() -> Workspace:
            if book:
                new = Workspace.of_book(book, old.settings, dataset)
                return new.with_directions(old.settings.monotone)
            return Workspace.fresh(dataset, catalogue.carried(old.settings, old.dataset, dataset))

        self.take(new := green.offload(on_table), "Change of data set")
        self.previewed = None
        return catalogue.not_kept(old.settings, new.settings)

    def take(self, workspace: Workspace, action: str) -> None:
        """Go on to a workspace that an HTTP request has made."""
        with self.lock:
            self._go_to(workspace, action)
        self.wake()

    def _require_row(self, inputs: Iterable[str]) -> None:
        if not self.explained:
            raise FuzzywebError(NO_ROW)
        for name in inputs:
            self.workspace.dataset.place_of(name)

    def _unless_reset(self, job: Callable[[], Result], heavy: bool) -> Result:
        """Finishing a draft can take long, and Reset must not wait for it."""
        return green.compute(partial(while_wanted, lambda: not self.resets_waiting, job), heavy)

    def _made(self, make: Callable[[], Workspace]) -> Workspace:
        return green.compute(make, self.workspace.heavy)

    def _go_to(self, new: Workspace, action: str, gesture: str | None = None) -> None:
        """Leave a way back to anything that could not be had again at once."""
        old = self.workspace
        is_loss = not old.untouched or (
            new.dataset is not old.dataset and old.dataset.key in ("table", "draw")
        )
        if (is_loss or not new.untouched) and not (gesture and gesture == self._gesture):
            self.undo.remember(action, old)
        self._show(new)
        self._gesture = gesture

    def _revisit(self, steps: list[UndoStep], move: Callable[[Workspace], Workspace]) -> None:
        if steps and steps[-1].workspace.run:
            green.offload(steps[-1].workspace.loaded)
        is_stroke = bool(steps) and steps[-1].action == "Painting" and self.mode != "paused"
        self._show(move(self.workspace))
        if is_stroke and self.workspace.present.settle:
            self.mode = "training"  # the rules follow the painting, backwards too

    def _show(self, workspace: Workspace) -> None:
        old, new = self.workspace.dataset, workspace.dataset
        if new is not old and not (old.key == new.key == "draw"):
            self.view, self.explained = View.of(new), None
            self.counterfactuals = self.bounds = self.scores_by = None
        if workspace.run is not self.workspace.run:
            self.focused = None
        self.workspace, self.mode, self.replayed, self._gesture = workspace, "idle", None, None

    def _prepare_to_train(self) -> None:
        if self.replayed:
            self.keep_replayed()
        if not self.workspace.present.settle:
            self._go_to(self._made(self.workspace.training_on), "Training on")
