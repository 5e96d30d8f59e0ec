"""What belongs in a tab's frames, as a recipe for each section.

A recipe is a function and its arguments, none of which ever changes. So a section is built again
only when its recipe differs from the last one, and it can be built in a thread.
"""

import time
from collections.abc import Callable
from dataclasses import asdict
from typing import Any, NamedTuple

from fuzzyweb.web import downloads, green, grids, questions, sections
from fuzzyweb.web.catalogue import SPEED
from fuzzyweb.web.failures import explained
from fuzzyweb.web.moment import Moment
from fuzzyweb.web.pacing import Loop
from fuzzyweb.web.tab import Tab
from fuzzyweb.web.wire import to_wire

SAVE_SECONDS = 1.0


class Recipe(NamedTuple):
    function: Callable[..., Any]
    arguments: tuple[Any, ...]

    def build(self) -> Any:
        return self.function(*self.arguments)


def recipe(function: Callable[..., Any], *arguments: Any) -> Recipe:
    return Recipe(function, arguments)


def ready(value: Any) -> Recipe:
    return recipe(_itself, value)


class Background:
    """A slow section, which is null until its latest recipe has been built in a thread."""

    def __init__(self, on_built: Callable[[], None]) -> None:
        self._on_built = on_built
        self._wanted: Recipe | None = None
        self._built: Recipe | None = None
        self._value: Any = None
        self._loop = Loop(lambda: self._wanted not in (None, self._built), self._build, period=0)

    def value(self, wanted: Recipe | None) -> Any:
        self._wanted = wanted
        self._loop.wake()
        return self._value if wanted and wanted == self._built else None

    def _build(self) -> None:
        def build_latest() -> tuple[Recipe | None, Any]:
            wanted = self._wanted
            try:
                return wanted, to_wire(wanted.build()) if wanted else None
            except Exception as error:
                explained(error)
                return wanted, None

        self._built, self._value = green.in_background(build_latest)
        self._on_built()


class Planner:
    def __init__(self, tab: Tab, on_built: Callable[[], None]) -> None:
        self._tab = tab
        self._baselines, self._review = Background(on_built), Background(on_built)
        self._saved: Recipe = ready(None)
        self._saved_at = 0.0

    def stop(self) -> None:
        self._baselines.value(None)
        self._review.value(None)

    def plan(self) -> dict[str, Recipe]:
        tab, dataset, shown = self._tab, self._tab.desk.dataset, self._tab.shown
        if not sections.is_first_draft(shown):
            tab.view = tab.view.following(shown.book)
        view, axes, training = tab.view, tab.view.axes, tab.mode == "training"
        scored = tab.settled and dataset.split
        baselines = self._baselines.value(
            recipe(sections.baselines, dataset, len(shown.book.rules)) if scored else None
        )
        return {
            "status": ready(sections.status(tab)),
            "data": recipe(sections.data, dataset),
            "view": recipe(sections.view, dataset, view),
            "edits": ready(sections.edits(tab)),
            "settings": ready({**asdict(tab.desk.settings), SPEED: tab.speed}),
            "target": recipe(grids.target, dataset, view),
            "surface": recipe(grids.surface, dataset, shown, view),
            "points": recipe(grids.points, dataset, axes, view.output),
            "histograms": recipe(grids.histograms, dataset, axes),
            "curves": recipe(sections.curves, dataset, shown, axes),
            "switches": ready(shown.switches),
            "book": recipe(sections.book, shown, training),
            "region": self._region(shown),
            "explanation": (
                recipe(questions.explanation, shown, tab.probe, axes) if tab.probe else ready(None)
            ),
            "review": self._reviewed(shown, training),
            "baselines": ready(baselines),
            "sizes": ready(sections.sizes(tab)),
            "painted": recipe(sections.painted, dataset),
            "saved": self._saving(training, with_baselines=baselines is not None),
        }

    def _region(self, shown: Moment) -> Recipe:
        tab, id = self._tab, self._tab.focused
        if id is None or id not in shown.sheet.ids:
            return ready(None)
        return recipe(grids.region, tab.desk.dataset, shown, id, tab.view)

    def _reviewed(self, shown: Moment, training: bool) -> Recipe:
        desk = self._tab.desk
        wanted = None
        if desk.dataset.split and not training and not desk.untouched:
            wanted = recipe(questions.review, desk.dataset, shown, self._tab.view.output)
        later = self._review.value(wanted if desk.heavy else None)
        return wanted if wanted and not desk.heavy else ready(later)

    def _saving(self, training: bool, with_baselines: bool) -> Recipe:
        desk, now = self._tab.desk, time.monotonic()
        if desk.untouched:
            self._saved = ready(None)
        elif not training or now > self._saved_at + SAVE_SECONDS:
            self._saved_at = now
            settings = None if training else desk.settings
            arguments = desk.dataset, desk.present, settings, with_baselines
            self._saved = recipe(downloads.saved, *arguments)
        return self._saved


def _itself(value: Any) -> Any:
    return value
