"""What belongs in a tab's frames, as a recipe for each section.

A recipe is a function and its arguments, none of which ever changes. So a section is built again
only when its recipe differs from the last one, and it can be built in a thread.
"""

import time
from collections.abc import Callable
from typing import Any, NamedTuple

from fuzzyweb.web import downloads, green
from fuzzyweb.web.failures import explained
from fuzzyweb.web.frames import grids, questions, sections
from fuzzyweb.web.pacing import Loop
from fuzzyweb.web.sources.catalogue import SPEED
from fuzzyweb.web.state.moment import Moment
from fuzzyweb.web.state.tab import Tab

SAVE_SECONDS = 1.0
SAVES_A_SECOND = 8
"""A tab in training gets a new copy of its book each second, or its share of this many."""


class Recipe(NamedTuple):
    function: Callable[..., Any]
    arguments: tuple[Any, ...]

    def build(self) -> Any:
        return self.function(*self.arguments)


def recipe(function: Callable[..., Any], *arguments: Any) -> Recipe:
    return Recipe(function, arguments)


def _itself(value: Any) -> Any:
    return value


def ready(value: Any) -> Recipe:
    return recipe(_itself, value)


NOTHING = ready(None)


class Background:
    """A slow section, which is null until its latest recipe has been built in a thread."""

    def __init__(self, tab: Tab, on_built: Callable[[], None]) -> None:
        self._tab, self._on_built = tab, on_built
        self._wanted = self._built = self._result = NOTHING
        self._loop = Loop(lambda: self._wanted not in (NOTHING, self._built), self._build, period=0)

    def result(self, wanted: Recipe) -> Recipe:
        self._wanted = wanted
        self._loop.wake()
        return self._result if wanted == self._built else NOTHING

    def _build(self) -> None:
        def build_latest() -> tuple[Recipe, Recipe]:
            wanted = self._wanted
            try:
                value = wanted.build()
            except Exception as error:
                explained(error)
                return wanted, NOTHING
            return wanted, recipe(lambda: value)  # not `ready`: arrays cannot be compared

        self._built, self._result = green.in_background(build_latest, self._tab.desk.heavy)
        self._on_built()


class Planner:
    def __init__(self, tab: Tab, on_built: Callable[[], None]) -> None:
        self._tab = tab
        self._baselines, self._review = Background(tab, on_built), Background(tab, on_built)
        self._saved = NOTHING
        self._saved_at = 0.0

    def stop(self) -> None:
        self._baselines.result(NOTHING)
        self._review.result(NOTHING)

    def plan(self, n_training: int) -> dict[str, Recipe]:
        """`n_training` is how many tabs are training on the whole server."""
        tab, dataset, shown = self._tab, self._tab.desk.dataset, self._tab.shown
        if not sections.is_first_draft(shown):
            tab.view = tab.view.following(shown.book, shown.phase == "finished")
        view, axes, training = tab.view, tab.view.axes, tab.mode == "training"
        scored = tab.settled and dataset.split
        baselines = self._baselines.result(
            recipe(sections.baselines, dataset, len(shown.book.rules)) if scored else NOTHING
        )
        cells = grids.surface_cells(n_training) if training else grids.SURFACE_CELLS
        return {
            "status": ready(sections.status(tab)),
            "data": recipe(sections.data, dataset),
            "view": recipe(sections.view, dataset, view),
            "edits": ready(sections.edits(tab)),
            "settings": ready({**vars(tab.desk.settings), SPEED: tab.speed}),
            "target": recipe(grids.target, dataset, view),
            "surface": recipe(grids.surface, dataset, shown, view, cells),
            "points": recipe(grids.points, dataset, axes, view.output),
            "histograms": recipe(grids.histograms, dataset, axes),
            "curves": recipe(sections.curves, dataset, shown, axes),
            "switches": ready(shown.switches),
            "book": recipe(sections.book, shown, training),
            "region": self._region(shown),
            "explanation": (
                recipe(questions.explanation, shown, tab.probe, axes) if tab.probe else NOTHING
            ),
            "review": self._reviewed(shown, training),
            "baselines": baselines,
            "sizes": ready(sections.sizes(tab)),
            "painted": recipe(sections.painted, dataset),
            "saved": self._saving(training, n_training, with_baselines=baselines != NOTHING),
        }

    def _region(self, shown: Moment) -> Recipe:
        tab, id = self._tab, self._tab.focused
        if id is None or id not in shown.sheet.ids:
            return NOTHING
        return recipe(grids.region, tab.desk.dataset, shown, id, tab.view)

    def _reviewed(self, shown: Moment, training: bool) -> Recipe:
        desk = self._tab.desk
        wanted = NOTHING
        if desk.dataset.split and not training and not desk.untouched:
            wanted = recipe(questions.review, desk.dataset, shown, self._tab.view.output)
        later = self._review.result(wanted if desk.heavy else NOTHING)
        return later if desk.heavy else wanted

    def _saving(self, training: bool, n_training: int, with_baselines: bool) -> Recipe:
        desk, now = self._tab.desk, time.monotonic()
        if desk.untouched:
            self._saved = NOTHING
        elif not training or now > self._saved_at + max(SAVE_SECONDS, n_training / SAVES_A_SECOND):
            self._saved_at = now
            settings = None if training else desk.settings
            arguments = desk.dataset, desk.present, settings, with_baselines
            self._saved = recipe(downloads.saved, *arguments)
        return self._saved
