"""The section of a frame that says whether a book still holds on a table other than its own."""

from typing import Any

from fuzzyweb.evaluation.breakdown import breakdown
from fuzzyweb.rules.asking.shifts import shift_sentences
from fuzzyweb.web.frames.recipes import NOTHING, Recipe, ready, recipe
from fuzzyweb.web.frames.scene import Scene
from fuzzyweb.web.sources.dataset import Dataset
from fuzzyweb.web.state.model_state import ModelState


def plan(scene: Scene) -> Recipe:
    dataset, wanted = scene.dataset, NOTHING
    if dataset.upload and scene.tab.settled and scene.shown.is_foreign:
        wanted = recipe(_scored, dataset, scene.shown, scene.tab.scores_by)
    section = scene.in_background("later", wanted)
    return ready({"shifts": dataset.shifts, "columns": []}) if dataset.shifts else section


def _scored(dataset: Dataset, state: ModelState, by: str | None) -> dict[str, Any]:
    assert dataset.upload
    book, part, column = state.book, dataset.rows.all_rows, dataset.column(by)
    return {
        "shifts": shift_sentences(book, part.rows),
        "columns": [*dataset.upload.table.frame.columns],
        "by": by,
        "groups": None if column is None else breakdown(book, part, column).table(book),
    }
