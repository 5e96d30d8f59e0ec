"""The sections of a frame for the controls and the readout, and what the browser keeps."""

from typing import Any

from fuzzyweb.evaluation.classes import never_predicted, never_predicted_text
from fuzzyweb.evaluation.scores import interval
from fuzzyweb.rules.file_format.storage import dumps
from fuzzyweb.web.downloads import file_name
from fuzzyweb.web.frames.recipes import NOTHING, Recipe, ready, recipe
from fuzzyweb.web.frames.scene import Scene
from fuzzyweb.web.frames.second import doubts_of
from fuzzyweb.web.sources.catalogue import SPEED
from fuzzyweb.web.sources.dataset import Dataset
from fuzzyweb.web.state.history import History
from fuzzyweb.web.state.model_state import ModelState
from fuzzyweb.web.state.tab import Tab
from fuzzyweb.web.state.workspace import Workspace

_MOST_RULES_SAVED_AT_ONCE = 500
_NOT_IN_A_LINK = {"table": "your table", "draw": "your painting", "model": "a saved rule book"}


def plan(scene: Scene) -> dict[str, Recipe]:
    tab, workspace, dataset = scene.tab, scene.tab.workspace, scene.dataset
    work = {"id": f"{tab.id}-{workspace.work}", "edited": workspace.edited}
    scored = copy = NOTHING
    if dataset.split and not scene.shown.settle and not workspace.untouched:
        scored = recipe(certainty, dataset, scene.shown)
    if not workspace.untouched and tab.mode != "training":
        copy = recipe(saved, workspace.dataset, workspace.present)
    is_quick = workspace.result and len(workspace.result.numbers) <= _MOST_RULES_SAVED_AT_ONCE
    slow_copy = scene.in_background("saved", NOTHING if is_quick else copy)
    return {
        "status": ready(status(tab, scene.worded)),
        "certainty": scene.in_background("certainty", scored),
        "edits": ready(edits(tab)),
        "settings": ready({**vars(workspace.settings), SPEED: tab.speed}),
        "revision": ready(tab.revision),
        "work": ready(work | {"untouched": workspace.untouched}),
        "painted": recipe(painted, workspace.dataset),
        "saved": copy if is_quick else slow_copy,
    }


def status(tab: Tab, worded: ModelState) -> dict[str, Any]:
    workspace, shown, split = tab.workspace, tab.shown, tab.workspace.dataset.split
    scored = workspace.checkpoint if tab.training else shown
    return {
        "state": tab.state,
        "step": shown.step,
        "progress": shown.progress,
        "phase": shown.phase,
        "loss": None if shown.is_random else shown.loss,
        "score": None if scored.is_random else scored.score,
        "scored_on": "all rows" if shown.is_foreign else "held-out",
        "split": split.name if split and len(split.held_out) and not shown.is_foreign else None,
        "weighted": bool(split and split.examples.weights is not None),
        "unfinished": shown.settle is not None and not shown.is_random,
        "n_inputs": len(workspace.dataset.inputs),
        "n_parameters": None if worded.is_random else worded.count_parameters(),
        "n_rules": 0 if worded.is_random else len(worded.numbers),
        "can_train": not workspace.why_not_train,
        "replaying": tab.replayed is not None,
        "edited": workspace.edited and workspace.held is not None,
        "settled": tab.settled,
        "finishing": shown.finishing,
        "unrepeatable": _why_no_link_repeats(workspace),
        "problem": workspace.problem or workspace.why_not_train,
    }


def certainty(dataset: Dataset, state: ModelState) -> dict[str, Any]:
    """What must be read beside a book's score."""
    split, book = dataset.rows, state.book
    parts = [split.all_rows] if state.is_foreign else [split.training, split.held_out]
    return {
        "interval": interval(book, parts[-1]) if len(parts[-1]) else None,
        "never_predicted": never_predicted_text(never_predicted(book, *parts)),
    }


def edits(tab: Tab) -> dict[str, Any]:
    past, future, workspace = tab.undo.past, tab.undo.future, tab.workspace
    return {
        "undo": past[-1].action if past else None,
        "redo": future[-1].action if future else None,
        "undo_restores_edits": bool(past) and past[-1].workspace.edited and not workspace.edited,
        "score_before": workspace.score_before,
        "what_changed": [] if tab.replayed else workspace.present.what_changed,
    }


def saved(dataset: Dataset, state: ModelState) -> dict[str, Any]:
    """The copy that the browser keeps: a finished book, even while a draft is on screen."""
    state = state.finished(dataset)
    is_in_doubt = bool(dataset.split and doubts_of(dataset.split, state))
    return {
        "text": dumps(state.book),
        "name": file_name(dataset.title, "rules.json"),
        "summary": state.summary + " (in doubt)" * is_in_doubt,
        "finishing": state.finishing,
    }


def marks(history: History) -> dict[str, Any]:
    return {
        "phases": [{"step": step, "phase": phase} for step, phase in history.phases],
        "prunes": [{"step": step, "rule": number} for number, step in history.pruned_at.items()],
    }


def painted(dataset: Dataset) -> list[list[float]] | None:
    return None if dataset.painted is None else dataset.painted.tolist()


def _why_no_link_repeats(workspace: Workspace) -> str | None:
    present, key = workspace.present, workspace.dataset.key
    if workspace.untouched:
        return None
    if key in _NOT_IN_A_LINK:
        return f"it cannot hold {_NOT_IN_A_LINK[key]}"
    is_as_opened = workspace.held and workspace.held.book is workspace.dataset.system
    if present.repeated_by == workspace.settings or is_as_opened:
        return None
    if workspace.edited:
        return "the rules were edited or loaded"
    if present.finishing:
        return "the run was finished early"
    if workspace.run and workspace.run.provenance.start:
        return "the rules were trained on from an earlier book"
    return "a setting was changed after the run began"
