"""One browser tab's state, and what each request does to it.

Every method works out its result before it changes anything, so a refusal changes nothing.
"""

import time
from collections.abc import Callable
from dataclasses import replace
from typing import Literal

from fuzzyweb.errors import FuzzywebError
from fuzzyweb.settings import Settings
from fuzzyweb.web import green, messages
from fuzzyweb.web.failures import explained
from fuzzyweb.web.pacing import Loop
from fuzzyweb.web.sources import catalogue, painting
from fuzzyweb.web.sources.dataset import Dataset
from fuzzyweb.web.sources.uploads import Upload
from fuzzyweb.web.state.desk import Desk
from fuzzyweb.web.state.moment import Moment
from fuzzyweb.web.state.probe import Probe, probe_for
from fuzzyweb.web.state.run import Run
from fuzzyweb.web.state.sheet import Sheet
from fuzzyweb.web.state.size_chart import SizeChart
from fuzzyweb.web.state.undo import Undo
from fuzzyweb.web.state.view import View

LONGEST_FRAME_SECONDS = 0.05
"""A frame goes out after this long, even if fewer steps were taken than the speed asks for."""


class Tab:
    def __init__(self, desk: Desk, speed: int) -> None:
        self.desk, self.speed = desk, speed
        self.mode: Literal["idle", "training", "paused"] = "idle"
        self.view = View.of(desk.dataset)
        self.replayed: Moment | None = None
        self.focused: int | None = None
        self.probe: Probe | None = None
        self.undo = Undo()
        self.previewed: Upload | None = None
        self.on_change: Callable[[], None] | None = None
        """Set while a connection watches. Without one the tab does no work."""
        self._gesture: tuple[str, Moment] | None = None
        self._trainer = Loop(self._trains, self._train_for_a_frame)
        self._charter = Loop(self._charts, self._extend_chart, period=0)

    @property
    def shown(self) -> Moment:
        return self.replayed or self.desk.present

    @property
    def state(self) -> str:
        present = self.desk.present
        if self.mode == "training":
            return "Training"
        if present.phase == "finished":
            return "Finished"
        return "Paused" if self.mode == "paused" or present.step else "Ready"

    @property
    def settled(self) -> bool:
        """Whether the book on show is a result, and not a step on the way to one."""
        held = self.desk.held is not None and not self.desk.untouched
        return not self.replayed and (held or self.state == "Finished")

    def wake(self) -> None:
        """Start whatever work the state calls for."""
        self._trainer.wake()
        self._charter.wake()
        if self.on_change:
            self.on_change()

    def configure(self, dataset: Dataset | None, changes: dict[str, float]) -> None:
        desk = self.desk
        base = catalogue.with_presets(desk.settings, dataset) if dataset else desk.settings
        settings, speed = catalogue.configured(base, self.speed, changes)
        rate_only = replace(settings, learning_rate=base.learning_rate) == base
        if dataset:
            self.start_afresh("Change of data set", dataset, settings)
        elif (desk.held and desk.steered) or rate_only:
            self.desk = replace(desk, settings=settings)
        else:
            self.start_afresh("Change of settings", desk.dataset, settings)
        self.speed = speed

    def start_afresh(self, action: str, dataset: Dataset, settings: Settings) -> None:
        heavy = dataset.is_heavy(settings.max_rules)
        self.replace_desk(action, green.compute(lambda: Desk.fresh(dataset, settings), heavy))

    def reset(self) -> None:
        self.start_afresh("Reset", self.desk.dataset, self.desk.settings)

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

    def change_view(self, change: messages.ChangeView) -> None:
        self.view = self.view.changed(change, self.desk.dataset)
        if self.probe and change.at:
            self.probe = self.probe.moved(change.at, self.desk.dataset)

    def focus(self, focus: messages.Focus) -> None:
        if focus.rule is not None and focus.rule >= len(self.shown.switches):
            raise FuzzywebError("There is no such rule.")
        self.focused = focus.rule

    def explain(self, question: messages.Explain) -> None:
        self.probe = probe_for(question, self.desk.dataset, self.view)
        if self.probe:
            self.view = self.view.through(self.probe.encoded[0], self.desk.dataset)

    def replay(self, replay: messages.Replay) -> None:
        if replay.step is None:
            self.replayed = None
        elif not self.desk.run:
            raise FuzzywebError("This book has no run to replay.")
        else:
            self.replayed = self.desk.run.history.nearest(replay.step)
            self.pause()

    def edit(self, edit: messages.Edit) -> None:
        desk, shown = self.desk, self.shown
        heavy = desk.heavy or isinstance(edit, messages.Write | messages.Rewrite)
        edited = green.compute(lambda: desk.edited(shown, edit), heavy)
        gesture = edit.gesture if isinstance(edit, messages.MoveTerm) else None
        if gesture and self._gesture == (gesture, desk.present):
            self._show(replace(edited, score_before=desk.score_before))
        else:
            self.replace_desk("Edit", edited)
        self._gesture = (gesture, edited.present) if gesture else None

    def go_back(self) -> None:
        self._show(self.undo.back(self.desk))

    def go_forward(self) -> None:
        self._show(self.undo.forward(self.desk))

    def chart_sizes(self) -> None:
        desk, book = self.desk, self.desk.present.book
        if not self.settled or not desk.dataset.split:
            raise FuzzywebError("The size chart needs a finished run.")
        if not (desk.chart and desk.chart.settings == desk.settings and desk.chart.offers(book)):
            self.desk = replace(desk, chart=SizeChart(desk.dataset.split, desk.settings, book))

    def adopt(self, choice: messages.Adopt) -> None:
        desk = self.desk
        if not desk.chart or choice.size not in desk.chart.found:
            raise FuzzywebError("The size chart has no book of that size.")
        sheet = Sheet.of(desk.chart.found[choice.size].book)
        adopted = green.compute(lambda: desk.steered_to(sheet, desk.present.score), desk.heavy)
        self.replace_desk("Choice of size", adopted)

    def paint(self, stroke: messages.Paint) -> None:
        desk, paused = self.desk, self.mode == "paused"
        if desk.dataset.painted is None:
            raise FuzzywebError("Choose the data set Draw your own to paint.")
        dataset = painting.repainted(desk.dataset.painted, stroke)
        if stroke.clear:
            self.start_afresh("Clearing", dataset, desk.settings)
        elif desk.held and desk.steered:
            self.replace_desk("Painting", desk.repainted(dataset))
        else:
            self._show(desk.repainted(dataset))
        self.mode = "paused" if paused else "training" if dataset.split else "idle"

    def replace_desk(self, action: str, desk: Desk) -> None:
        """Go on to `desk`, leaving a way back to anything that could not be had again at once."""
        old = self.desk
        leaves_rows = old.dataset.is_users_own and desk.dataset is not old.dataset
        if desk.steered or not old.untouched or leaves_rows:
            self.undo.remember(action, old)
        self._show(desk)

    def fail(self, run: Run | None, cause: str) -> None:
        if self.desk.run is run and not self.desk.problem:
            self.desk, self.mode = self.desk.failed(f"The run ended early. {cause}"), "idle"

    def _show(self, desk: Desk) -> None:
        old = self.desk.dataset
        if desk.dataset is not old and not (old.key == desk.dataset.key == "draw"):
            self.view, self.probe = View.of(desk.dataset), None
        if desk.run is not self.desk.run:
            self.focused = None
        self.desk, self.mode, self.replayed = desk, "idle", None

    def _prepare_to_train(self) -> None:
        desk = self.desk
        if desk.held or desk.present.phase == "finished":
            self.replace_desk("Training on", green.compute(desk.training_on, desk.heavy))
        self.replayed = None

    def _trains(self) -> bool:
        return self.mode == "training" and self.on_change is not None

    def _train_for_a_frame(self) -> None:
        run, owed = self.desk.run, self.speed
        deadline = time.monotonic() + LONGEST_FRAME_SECONDS

        def wanted() -> bool:
            return self._trains() and self.desk.run is run

        while owed and wanted() and time.monotonic() < deadline:
            owed -= self._advance(owed, wanted)
        self.wake()

    def _advance(self, most_steps: int, wanted: Callable[[], bool]) -> int:
        run, taken = self.desk.run, 0
        assert run
        run.learner.learning_rate = self.desk.settings.learning_rate
        try:
            taken = run.advance(most_steps, wanted)
        except Exception as error:
            self.fail(run, explained(error))
        if self.desk.present.phase == "finished":
            self.mode = "idle"
        return taken

    def _charts(self) -> bool:
        chart = self.desk.chart
        return bool(self.on_change and chart and not chart.done)

    def _extend_chart(self) -> None:
        chart = self.desk.chart
        assert chart
        try:
            chart.find_next(self.desk.heavy)
        except Exception as error:
            problem = f"The size chart stopped early. {explained(error)}"
            if self.desk.chart is chart:
                self.desk = replace(self.desk, problem=problem)
        self.wake()
