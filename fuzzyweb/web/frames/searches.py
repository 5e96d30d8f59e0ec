"""The sections of a frame that answer a search: what would change it, and the most and least."""

from collections.abc import Callable
from typing import Any

import pandas as pd

from fuzzyweb.book import RuleBook
from fuzzyweb.rules.asking.counterfactuals import counterfactuals
from fuzzyweb.rules.asking.refits import interval_sentence
from fuzzyweb.web.failures import explained
from fuzzyweb.web.frames.recipes import NOTHING, Recipe, ready, recipe
from fuzzyweb.web.frames.scene import Scene
from fuzzyweb.web.state.explained_row import ExplainedRow
from fuzzyweb.web.state.model_state import ModelState
from fuzzyweb.web.state.searches import Bounds, Counterfactuals
from fuzzyweb.web.state.view import decoded_row

_SEARCHING = ready({"searching": True, "text": "Searching…", "rows": []})


def plan(scene: Scene) -> dict[str, Recipe]:
    tab, wanted = scene.tab, dict.fromkeys(("counterfactuals", "bounds"), NOTHING)
    if tab.explained and tab.settled:
        if tab.counterfactuals:
            start = tab.explained.origin or tab.explained
            wanted["counterfactuals"] = recipe(
                _answer, _counterfactuals, scene.shown, start, tab.counterfactuals
            )
        if tab.bounds:
            wanted["bounds"] = recipe(_answer, _bounds, scene.shown, tab.bounds)
    return {name: _when_found(scene, name, search) for name, search in wanted.items()}


def _when_found(scene: Scene, name: str, search: Recipe) -> Recipe:
    found = scene.in_background(name, search)
    return _SEARCHING if found is NOTHING and search is not NOTHING else found


def _answer(search: Callable[..., dict[str, Any]], state: ModelState, *asked: Any) -> Any:
    try:
        return search(state.book, *asked)
    except Exception as error:
        return {"refused": True, "text": explained(error), "rows": []}


def _counterfactuals(book: RuleBook, start: ExplainedRow, asked: Counterfactuals) -> dict[str, Any]:
    goal = asked.goal(book)
    found = counterfactuals(book, start.encoded[0], goal, asked.vary)
    before, rows = decoded_row(book.inputs, found.start), []
    for row, text in zip(found.rows, found.sentences, strict=False):
        after = decoded_row(book.inputs, row)
        moves = {name: new for name, new in after.items() if new != before[name]}
        interval = interval_sentence(book, row[None], quiet=True)
        rows += [{"text": text, "interval": interval, "point": moves}] * bool(moves)
    heading = f"The least changes after which {goal.text(book)}:"
    return {"text": heading if rows else found.sentences[0], "rows": rows}


def _bounds(book: RuleBook, asked: Bounds) -> dict[str, Any]:
    found = book.bounds({**asked.ranges, **asked.categories}, asked.output)
    ends = book.encode(pd.DataFrame([found.low_row, found.high_row]), warn=False)
    pairs = zip(ends, found.text.split("\n"), strict=True)
    rows = [{"text": text, "point": decoded_row(book.inputs, row)} for row, text in pairs]
    return {"text": "", "rows": rows}
