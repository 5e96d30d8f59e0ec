"""The text sections of a frame. `grids` has the pictures."""

from collections.abc import Set
from functools import lru_cache
from typing import Any

from fuzzyweb.rules.printing import NO_RULES
from fuzzyweb.rules.rule import Condition, Rule
from fuzzyweb.rules.variables import Input, NumberInput, NumberTarget
from fuzzyweb.web.frames import grids
from fuzzyweb.web.sources.dataset import Dataset
from fuzzyweb.web.state.history import History
from fuzzyweb.web.state.moment import Moment
from fuzzyweb.web.state.sheet import OTHERWISE
from fuzzyweb.web.state.tab import Tab
from fuzzyweb.web.state.view import View, decoded


def status(tab: Tab, worded: Moment) -> dict[str, Any]:
    desk, shown = tab.desk, tab.shown
    scored = desk.checkpoint if tab.mode == "training" else shown
    return {
        "state": tab.state,
        "step": shown.step,
        "progress": shown.progress,
        "phase": shown.phase,
        "loss": shown.loss,
        "score": scored.score,
        "n_inputs": len(desk.dataset.inputs),
        "n_parameters": shown.n_parameters,
        "n_rules": 0 if is_first_draft(worded) else len(worded.book.rules),
        "can_train": not desk.why_not_train,
        "replaying": tab.replayed is not None,
        "edited": desk.steered and desk.held is not None,
        "settled": tab.settled,
        "problem": desk.problem or desk.why_not_train,
    }


def edits(tab: Tab) -> dict[str, Any]:
    past, future = tab.undo.past, tab.undo.future
    return {
        "undo": past[-1].action if past else None,
        "redo": future[-1].action if future else None,
        "undo_restores_edits": bool(past) and past[-1].desk.steered and not tab.desk.steered,
        "score_before": tab.desk.score_before,
    }


def data(dataset: Dataset) -> dict[str, Any]:
    split = dataset.split
    parts = (split.training, split.held_out, split.test) if split else ((), (), ())
    ranges = [(t.name, t.low, t.high) for t in dataset.targets if isinstance(t, NumberTarget)]
    ranges += [(name, 0, 1) for name in dataset.classes or ()]
    return {
        "key": dataset.key,
        "title": dataset.title,
        "watch": dataset.watch,
        "metric": "accuracy" if dataset.classes else "R²",
        "notes": split.notes if split else (),
        "has_table": dataset.upload is not None,
        "counts": dict(zip(("training", "held_out", "test"), map(len, parts), strict=True)),
        "inputs": [
            {"name": v.name, "kind": "number", "low": v.low, "high": v.high}
            if isinstance(v, NumberInput)
            else {"name": v.name, "kind": "category", "categories": v.categories}
            for v in dataset.inputs
        ],
        "targets": [target.name for target in dataset.targets],
        "classes": dataset.classes,
        "outputs": [{"name": name, "low": low, "high": high} for name, low, high in ranges],
    }


def view(dataset: Dataset, view: View) -> dict[str, Any]:
    at = {v.name: decoded(v, cell) for v, cell in zip(dataset.inputs, view.at, strict=True)}
    axes = grids.by_side([dataset.inputs[axis].name for axis in view.axes])
    return {**axes, "follow": view.follow, "output": view.output, "at": at}


def curves(dataset: Dataset, moment: Moment, axes: grids.Axes) -> dict[str, Any]:
    inputs, used = moment.book.inputs, moment.book.used_terms
    return grids.by_side(
        [
            {
                "input": inputs[axis].name,
                "terms": _terms(inputs[axis], used),
                **grids.curves(dataset.inputs[axis], inputs[axis]),
            }
            for axis in axes
        ]
    )


def book(moment: Moment, training: bool) -> dict[str, Any]:
    sheet, model = moment.sheet, moment.book
    ids, used = () if is_first_draft(moment) else sheet.ids_on, model.used_terms
    nothing_found = moment.phase == "finished" and not sheet.ids
    return {
        "draft": moment.draft,
        "rules": [_rule(id, sheet.rule(id)) for id in ids],
        "off": [_rule(id, sheet.rule(id)) for id in sorted(sheet.off)],
        "otherwise": _rule(OTHERWISE, model.otherwise),
        "text": None if training or is_first_draft(moment) else str(model),
        "remark": NO_RULES if nothing_found else None,
        "terms": {
            variable.name: _terms(variable, used)
            for variable in (model.used_inputs if training else model.inputs)
            if isinstance(variable, NumberInput)
        },
    }


def sizes(tab: Tab) -> dict[str, Any] | None:
    if not (chart := tab.desk.chart):
        return None
    points = [
        {"size": size, "conditions": sum(len(r.conditions) for r in book.rules), "score": score}
        for size, (book, score) in sorted(chart.found.items())
    ]
    return {"done": chart.done, "points": points}


def baselines(dataset: Dataset, n_rules: int) -> list[dict[str, Any]]:
    return [
        {"name": baseline.label, "held_out": baseline.held_out, "test": baseline.test}
        for baseline in dataset.baselines(n_rules)
    ]


def marks(history: History) -> dict[str, Any]:
    return {
        "phases": [{"step": step, "phase": phase} for step, phase in history.phases],
        "prunes": [{"step": step, "rule": id} for id, step in history.pruned_at.items()],
    }


def painted(dataset: Dataset) -> list[list[float]] | None:
    return None if dataset.painted is None else dataset.painted.tolist()


def is_first_draft(moment: Moment) -> bool:
    """Before the first step the rules are random, and none has been discovered."""
    return moment.draft and moment.step == 0


def _rule(id: int | str, rule: Rule) -> dict[str, Any]:
    return {
        "id": id,
        "text": str(rule),
        "conditions": list(map(_condition, rule.conditions)),
        "values": rule.values,
        "then": rule.consequent_text,
        "weight": rule.weight,
        "pin": rule.pin,
    }


@lru_cache(1024)
def _condition(condition: Condition) -> dict[str, Any]:
    return {**vars(condition), "term": condition.term, "text": str(condition)}


def _terms(variable: Input, used: Set[tuple[str, str]]) -> list[dict[str, Any]]:
    if isinstance(variable, NumberInput):
        terms = [vars(term) for term in variable.terms]
    else:
        terms = [{"name": name} for name in variable.categories]
    return [{**term, "used": (variable.name, term["name"]) in used} for term in terms]
