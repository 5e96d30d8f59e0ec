"""What belongs in a tab's frames, as a recipe for each section."""

import time
from collections.abc import Callable

from fuzzyweb.web import downloads
from fuzzyweb.web.frames import grids, questions, sections
from fuzzyweb.web.frames.recipes import NOTHING, Background, Recipe, ready, recipe
from fuzzyweb.web.sources.catalogue import SPEED
from fuzzyweb.web.state.moment import Moment
from fuzzyweb.web.state.tab import Tab

CROWD = 16
SAVE_SECONDS = 1.0
SAVES_A_SECOND = 8
"""A tab in training gets a new copy of its book each second, or its share of this many."""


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
        training = tab.mode == "training"
        # Putting a draft into words costs half of a frame, so in a crowd it is done less often.
        worded = tab.desk.checkpoint if training and shown.draft and n_training > CROWD else shown
        if not sections.is_first_draft(worded):
            tab.view = tab.view.following(worded.book, worded.phase == "finished")
        view, axes = tab.view, tab.view.axes
        scored = tab.settled and dataset.split
        baselines = self._baselines.result(
            recipe(sections.baselines, dataset, len(shown.book.rules)) if scored else NOTHING
        )
        cells = grids.moving_cells(n_training) if training else grids.SURFACE_CELLS
        return {
            "status": ready(sections.status(tab, worded)),
            "data": recipe(sections.data, dataset),
            "view": recipe(sections.view, dataset, view),
            "edits": ready(sections.edits(tab)),
            "settings": ready({**vars(tab.desk.settings), SPEED: tab.speed}),
            "target": recipe(grids.target, dataset, view),
            "surface": recipe(grids.surface, dataset, shown, view, cells),
            "points": recipe(grids.points, dataset, axes, view.output),
            "histograms": recipe(grids.histograms, dataset, axes),
            "curves": recipe(sections.curves, dataset, worded, axes),
            "switches": ready(shown.switches),
            "book": recipe(sections.book, worded, training),
            "region": self._region(worded),
            "explanation": (
                recipe(questions.explanation, worded, tab.probe, axes) if tab.probe else NOTHING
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
