"""The section of a frame that stands beside a score: each doubt, and then its second score."""

from typing import Any

from fuzzyweb.data.roles import Doubt
from fuzzyweb.evaluation.scores import metric_name, score_text
from fuzzyweb.evaluation.second_scores import cause_text, open_doubts, worded_scores
from fuzzyweb.evaluation.split import Split
from fuzzyweb.rules.explaining.findings import names_text
from fuzzyweb.web.frames.recipes import NOTHING, Recipe, recipe
from fuzzyweb.web.frames.scene import Scene
from fuzzyweb.web.sources.dataset import Dataset, OtherScores
from fuzzyweb.web.state.model_state import ModelState

# For each kind of doubt: the rows of its second score, and the button that takes that reading.
_WORDS = {
    "without": ("Without {}", "Leave out {}"),
    "group": ("For new values of {}", "Split by {}"),
    "latest": ("For the latest rows", "Test on the latest rows"),
    "random": ("For random rows", "Test on random rows"),
}


def plan(scene: Scene) -> Recipe:
    dataset, shown, fitting, section = scene.dataset, scene.shown, NOTHING, NOTHING
    if dataset.split and (doubts := doubts_of(dataset.split, shown)):
        is_due = scene.tab.settled and not shown.is_foreign
        section = recipe(named, dataset, doubts, is_due)
        if is_due and (known := dataset.known_scores(shown.book, scene.tab.workspace.settings)):
            section = recipe(scored, dataset, shown, known)
        elif is_due:
            fitting = recipe(dataset.other_scores, shown.book, scene.tab.workspace.settings)
    scene.in_background("second", fitting)  # once it is built, the next plan finds the scores known
    return section


def doubts_of(split: Split, state: ModelState) -> list[Doubt]:
    """A book from other rows is scored on all of these, so their split casts no doubt on it."""
    return [d for d in open_doubts(split) if d.kind == "without" or not state.is_foreign]


def named(dataset: Dataset, doubts: list[Doubt], is_coming: bool) -> list[dict[str, Any]]:
    entries = []
    for doubt in doubts:
        text = cause_text(dataset.rows, doubt)
        text += " Working out a second score…" * (is_coming and doubt.kind in _WORDS)
        entries.append(_entry(doubt, text))
    return entries


def scored(dataset: Dataset, state: ModelState, others: OtherScores) -> list[dict[str, Any]]:
    entries, metric = [], metric_name(state.book)
    for doubt, second in zip(others, worded_scores(state.book, dataset.rows, others), strict=True):
        entry = _entry(doubt, second.text)
        if second.score is None:
            entry["action"] = None
        else:
            rows = _WORDS[doubt.kind][0].format(names_text(doubt.columns))
            entry["brief"] = f"{rows}, test {metric} is {score_text(second.score, metric)}."
        entries.append(entry | {"score": second.score})
    return entries


def _entry(doubt: Doubt, text: str) -> dict[str, Any]:
    words = _WORDS.get(doubt.kind)
    action = words and words[1].format(names_text(doubt.columns))
    return {"kind": doubt.kind, "text": text, "brief": text, "action": action, "score": None}
