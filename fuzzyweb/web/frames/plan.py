"""What belongs in a tab's frames, as a recipe for each section."""

from collections import defaultdict
from collections.abc import Callable

from fuzzyweb.web.frames import panels, sections, status
from fuzzyweb.web.frames.recipes import NOTHING, Background, Recipe
from fuzzyweb.web.frames.scene import Scene
from fuzzyweb.web.state.tab import Tab

CROWD = 16
QUIET_SECONDS = 0.5
"""A paused draft is finished for the browser's copy only once it has stood still this long."""


class Planner:
    def __init__(self, tab: Tab, on_built: Callable[[], None]) -> None:
        self._tab = tab
        self._slow: dict[str, Background] = defaultdict(lambda: Background(tab, on_built))
        self._slow["saved"] = Background(tab, on_built, QUIET_SECONDS)

    def stop(self) -> None:
        for section in self._slow.values():
            section.result(NOTHING)

    def plan(self, n_training: int) -> dict[str, Recipe]:
        """`n_training` is how many tabs are training on the whole server."""
        tab, workspace, shown = self._tab, self._tab.workspace, self._tab.shown
        # Putting a draft into words costs half of a frame, so in a crowd it is done less often.
        lags = tab.training and shown.draft and n_training > CROWD
        worded = workspace.checkpoint if lags else shown
        if not worded.is_random:
            tab.view = tab.view.following(worded.book, worded.phase == "finished")
        scene = Scene(
            dataset=workspace.dataset,
            settings=workspace.settings,
            shown=shown,
            worded=worded,
            view=tab.view,
            focused=tab.focused,
            explained=tab.explained,
            size_chart=workspace.chart,
            training=tab.training,
            n_training=n_training,
            untouched=workspace.untouched,
            settled=tab.settled,
            heavy=workspace.heavy,
            later=lambda name, wanted: self._slow[name].result(wanted),
        )
        return status.plan(scene, tab) | panels.plan(scene) | sections.plan(scene)
