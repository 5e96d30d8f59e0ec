"""The sections of a frame that say where the run stands."""

from typing import Any

from fuzzyweb.web.sources.dataset import Dataset
from fuzzyweb.web.state.history import History
from fuzzyweb.web.state.model_state import ModelState
from fuzzyweb.web.state.tab import Tab


def status(tab: Tab, worded: ModelState) -> dict[str, Any]:
    workspace, shown = tab.workspace, tab.shown
    scored = workspace.checkpoint if tab.mode == "training" else shown
    return {
        "state": tab.state,
        "step": shown.step,
        "progress": shown.progress,
        "phase": shown.phase,
        "loss": shown.loss,
        "score": scored.score,
        "n_inputs": len(workspace.dataset.inputs),
        "n_parameters": shown.n_parameters,
        "n_rules": 0 if worded.is_random else len(worded.book.rules),
        "can_train": not workspace.why_not_train,
        "replaying": tab.replayed is not None,
        "edited": workspace.steered and workspace.held is not None,
        "settled": tab.settled,
        "problem": workspace.problem or workspace.why_not_train,
    }


def edits(tab: Tab) -> dict[str, Any]:
    past, future = tab.undo.past, tab.undo.future
    return {
        "undo": past[-1].action if past else None,
        "redo": future[-1].action if future else None,
        "undo_restores_edits": bool(past)
        and past[-1].workspace.steered
        and not tab.workspace.steered,
        "score_before": tab.workspace.score_before,
    }


def marks(history: History) -> dict[str, Any]:
    return {
        "phases": [{"step": step, "phase": phase} for step, phase in history.phases],
        "prunes": [{"step": step, "rule": id} for id, step in history.pruned_at.items()],
    }


def painted(dataset: Dataset) -> list[list[float]] | None:
    return None if dataset.painted is None else dataset.painted.tolist()
