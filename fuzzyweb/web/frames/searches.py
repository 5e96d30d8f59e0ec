"""The sections of a frame that answer a search: what would change it, and the most and least."""

from collections.abc import Callable
from typing import Any

import pandas as pd

from fuzzyweb.book import RuleBook
from fuzzyweb.rules.arrays import Array
from fuzzyweb.rules.asking.counterfactuals import counterfactuals
from fuzzyweb.rules.asking.refits import interval_sentence
from fuzzyweb.web.failures import explained
from fuzzyweb.web.frames.recipes import NOTHING, Recipe, ready, recipe
from fuzzyweb.web.frames.scene import Scene
from fuzzyweb.web.state.explained_row import ExplainedRow
from fuzzyweb.web.state.model_state import ModelState
from fuzzyweb.web.state.searches import Changes, Region
from fuzzyweb.web.state.view import decoded

_SEARCHING = ready({"searching": True, "text": "Searching…", "rows": []})


def plan(scene: Scene) -> dict[str, Recipe]:
    wanted = dict.fromkeys(("changes", "bounds"), NOTHING)
    if scene.explained and scene.settled:
        if scene.changes:
            start = scene.explained.origin or scene.explained
            wanted["changes"] = recipe(_answer, _changes, scene.shown, start, scene.changes)
        if scene.region:
            wanted["bounds"] = recipe(_answer, _bounds, scene.shown, scene.region)
    return {name: _when_found(scene, name, search) for name, search in wanted.items()}


def _when_found(scene: Scene, name: str, search: Recipe) -> Recipe:
    found = scene.later(name, search)
    return _SEARCHING if found is NOTHING and search is not NOTHING else found


def _answer(search: Callable[..., dict[str, Any]], state: ModelState, *asked: Any) -> Any:
    try:
        return search(state.book, *asked)
    except Exception as error:
        return {"refused": True, "text": explained(error), "rows": []}


def _changes(book: RuleBook, start: ExplainedRow, asked: Changes) -> dict[str, Any]:
    goal = asked.goal(book)
    found = counterfactuals(book, start.encoded[0], goal, asked.vary)
    before, rows = _point(book, found.start), []
    for row, text in zip(found.rows, found.sentences, strict=False):
        moves = {name: new for name, new in _point(book, row).items() if new != before[name]}
        interval = interval_sentence(book, row[None], quiet=True)
        rows += [{"text": text, "interval": interval, "point": moves}] * bool(moves)
    heading = f"The least changes after which {goal.text(book)}:"
    return {"text": heading if rows else found.sentences[0], "rows": rows}


def _bounds(book: RuleBook, asked: Region) -> dict[str, Any]:
    found = book.bounds({**asked.ranges, **asked.categories}, asked.output)
    ends = book.encode(pd.DataFrame([found.low_row, found.high_row]), warn=False)
    pairs = zip(ends, found.text.split("\n"), strict=True)
    return {"text": "", "rows": [{"text": text, "point": _point(book, row)} for row, text in pairs]}


def _point(book: RuleBook, row: Array) -> dict[str, Any]:
    return {v.name: decoded(v, cell) for v, cell in zip(book.inputs, row, strict=True)}
