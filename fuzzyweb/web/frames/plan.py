"""What belongs in a tab's frames, as a recipe for each section."""

import time
from collections import defaultdict
from collections.abc import Callable

from fuzzyweb.web import downloads
from fuzzyweb.web.frames import panels, sections, status
from fuzzyweb.web.frames.recipes import NOTHING, Background, Recipe, ready, recipe
from fuzzyweb.web.frames.scene import Scene
from fuzzyweb.web.sources.catalogue import SPEED
from fuzzyweb.web.state.tab import Tab

CROWD = 16
SAVE_SECONDS = 1.0
SAVES_A_SECOND = 8
"""A tab in training gets a new copy of its book each second, or its share of this many."""


class Planner:
    def __init__(self, tab: Tab, on_built: Callable[[], None]) -> None:
        self._tab = tab
        self._slow: dict[str, Background] = defaultdict(lambda: Background(tab, on_built))
        self._saved = NOTHING
        self._saved_at = 0.0

    def stop(self) -> None:
        for section in self._slow.values():
            section.result(NOTHING)

    def plan(self, n_training: int) -> dict[str, Recipe]:
        """`n_training` is how many tabs are training on the whole server."""
        tab, dataset, shown = self._tab, self._tab.workspace.dataset, self._tab.shown
        training = tab.mode == "training"
        # Putting a draft into words costs half of a frame, so in a crowd it is done less often.
        worded = (
            tab.workspace.checkpoint if training and shown.draft and n_training > CROWD else shown
        )
        if not worded.is_random:
            tab.view = tab.view.following(worded.book, worded.phase == "finished")
        scene = Scene(
            dataset=dataset,
            settings=tab.workspace.settings,
            shown=shown,
            worded=worded,
            view=tab.view,
            focused=tab.focused,
            explained=tab.explained,
            size_chart=tab.workspace.chart,
            training=training,
            n_training=n_training,
            untouched=tab.workspace.untouched,
            settled=tab.settled,
            heavy=tab.workspace.heavy,
            later=lambda name, wanted: self._slow[name].result(wanted),
        )
        plan = panels.plan(scene) | sections.plan(scene)
        return plan | {
            "status": ready(status.status(tab, worded)),
            "edits": ready(status.edits(tab)),
            "settings": ready({**vars(tab.workspace.settings), SPEED: tab.speed}),
            "painted": recipe(status.painted, dataset),
            "saved": self._saving(training, n_training, plan["baselines"] != NOTHING),
        }

    def _saving(self, training: bool, n_training: int, with_baselines: bool) -> Recipe:
        workspace, now = self._tab.workspace, time.monotonic()
        if workspace.untouched:
            self._saved = NOTHING
        elif not training or now > self._saved_at + max(SAVE_SECONDS, n_training / SAVES_A_SECOND):
            self._saved_at = now
            settings = None if training else workspace.settings
            arguments = workspace.dataset, workspace.present, settings, with_baselines
            self._saved = recipe(downloads.saved, *arguments)
        return self._saved
