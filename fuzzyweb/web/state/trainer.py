"""The part of a tab that works by itself: it advances the run, the refits and the size chart."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Literal

from fuzzyweb.web import green
from fuzzyweb.web.failures import explained
from fuzzyweb.web.pacing import Loop
from fuzzyweb.web.state.model_state import ModelState
from fuzzyweb.web.state.run import Run
from fuzzyweb.web.state.workspace import Workspace

LONGEST_FRAME_SECONDS = 0.05
"""A frame goes out after this long, even if fewer steps were taken than the speed asks for."""
FIRST_TUNING_SECONDS = 0.4
"""Tuning does most in its first few steps, so those stay on screen for about this long."""
REFIT_DELAY_SECONDS = 0.25
"""The review of a finished book gets this head start on its refits."""


class Trainer:
    def __init__(self, workspace: Workspace, speed: int) -> None:
        self.workspace, self.speed = workspace, speed
        self.mode: Literal["idle", "training", "paused"] = "idle"
        self.replayed: ModelState | None = None
        """An earlier state on show. The run waits meanwhile."""
        self.on_change: Callable[[], None] | None = None
        """Set while a connection watches. Without one the tab does no work."""
        self._held_still = False
        self._training = Loop(self._trains, self._train_for_a_frame)
        self._charting = Loop(self._charts, self._extend_chart, period=0)
        self._refitting = Loop(self._refits, self._refit, period=0)

    @property
    def training(self) -> bool:
        return self.mode == "training" and not self.replayed

    @property
    def state(self) -> str:
        present = self.workspace.present
        if self.training:
            return "Training"
        if present.phase == "finished":
            return "Finished"
        return "Paused" if self.mode != "idle" or present.step else "Ready"

    def wake(self) -> None:
        """Start whatever work the state calls for."""
        self._training.wake()
        self._charting.wake()
        self._refitting.wake()
        if self.on_change:
            self.on_change()

    def pause(self) -> None:
        if self.mode == "training":
            self.mode = "paused"

    @contextmanager
    def standing_still(self) -> Iterator[bool]:
        """Hold the run while its present state is worked on, and say whether it was moving."""
        self._held_still = True
        try:
            if self.workspace.run:
                self.workspace.run.wait_for_slice()
            yield self.training
        finally:
            self._held_still = False
            self.wake()

    def advance(self, most_steps: int, wanted: Callable[[], bool]) -> int:
        run, taken = self.workspace.run, 0
        assert run
        try:
            taken = run.advance(most_steps, self.workspace.settings.learning_rate, wanted)
        except Exception as error:
            self.fail(run, explained(error))
        if self.workspace.present.phase == "finished":
            self.mode = "idle"
        return taken

    def fail(self, run: Run | None, cause: str) -> None:
        old = self.workspace
        if old.run is run:
            self.mode = "idle"
        if old.run is run and not old.problem:
            new = green.offload(lambda: old.failed(f"The run ended early. {cause}"))
            if self.workspace is old:
                self.workspace = new

    def _trains(self) -> bool:
        return self.training and self.on_change is not None and not self._held_still

    def _train_for_a_frame(self) -> None:
        run, owed, began = self.workspace.run, self.speed, time.monotonic()
        deadline = began + LONGEST_FRAME_SECONDS

        def wanted() -> bool:
            return self._trains() and self.workspace.run is run

        while owed and wanted() and time.monotonic() < deadline:
            owed -= self.advance(owed, wanted)
        self.wake()
        if run and self.workspace.tuned_from and self.speed == 1:
            shown_until = began + FIRST_TUNING_SECONDS / (1 + run.n_steps / 4)
            green.sleep(max(0, shown_until - time.monotonic()))

    def _refits(self) -> bool:
        return self.on_change is not None and self.workspace.present.awaits_refits

    def _refit(self) -> None:
        green.sleep(REFIT_DELAY_SECONDS)
        state = self.workspace.present
        state.refitted(
            lambda: self._refits() and self.workspace.present.refitting is state.refitting
        )
        self.wake()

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
