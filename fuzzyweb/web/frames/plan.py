"""What belongs in a tab's frames, as a recipe for each section."""

from collections import defaultdict
from collections.abc import Callable

from fuzzyweb.web.frames import panels, sections, status
from fuzzyweb.web.frames.recipes import NOTHING, Background, Recipe
from fuzzyweb.web.frames.scene import Scene
from fuzzyweb.web.state.model_state import ModelState
from fuzzyweb.web.state.tab import Tab

CROWD = 16
FRAMES_A_WORDING, FRAMES_A_DRAFT = 8, 2
"""Putting rules into words costs half of a frame. In a run it is done only this often: in a crowd,
and otherwise for a draft, which changes faster than anyone reads."""
QUIET_SECONDS = 0.5
"""A paused draft is finished for the browser's copy only once it has stood still this long."""
CHECK_SECONDS = 0.25
"""A book is checked, and a paused run reviewed, once it has stood still this long. So neither slows
a drag, a replay or a short pause."""


class Planner:
    def __init__(self, tab: Tab, on_built: Callable[[], None]) -> None:
        self._tab = tab
        self._slow: dict[str, Background] = defaultdict(lambda: Background(tab, on_built))
        self._slow["saved"] = Background(tab, on_built, QUIET_SECONDS)
        for name in ("findings", "step review"):
            self._slow[name] = Background(tab, on_built, CHECK_SECONDS)
        for name in ("second", "counterfactuals", "bounds"):
            self._slow[name] = Background(tab, on_built, CHECK_SECONDS, long=True)
        self._worded, self._worded_run, self._age = tab.shown, tab.workspace.run, 0

    def stop(self) -> None:
        for section in self._slow.values():
            section.result(NOTHING)

    def plan(self, n_training: int) -> dict[str, Recipe]:
        """`n_training` is how many tabs are training on the whole server."""
        tab = self._tab
        before, worded = self._worded, self._to_word(n_training)
        if not (worded.is_random or (tab.training and worded is before)):
            tab.view = tab.view.following(worded.book, not worded.settle, tab.workspace.dataset)
        scene = Scene(tab, tab.shown_dataset, tab.shown, worded, n_training, self._in_background)
        return status.plan(scene) | panels.plan(scene) | sections.plan(scene)

    def _in_background(self, name: str, wanted: Recipe) -> Recipe:
        return self._slow[name].result(wanted)

    def _to_word(self, n_training: int) -> ModelState:
        tab, self._age = self._tab, self._age + 1
        frames = FRAMES_A_WORDING if n_training > CROWD else FRAMES_A_DRAFT * tab.shown.draft
        may_stay = self._age < frames or tab.shown.get_book is self._worded.get_book
        if not (may_stay and tab.training and tab.workspace.run is self._worded_run):
            self._worded, self._worded_run, self._age = tab.shown, tab.workspace.run, 0
        return self._worded
