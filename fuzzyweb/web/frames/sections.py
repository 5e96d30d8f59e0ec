"""The sections of a frame that show the rule book, and what is asked about it."""

from collections.abc import Set
from functools import lru_cache
from typing import Any

from fuzzyweb.rules.printing import NO_RULES
from fuzzyweb.rules.rule import Condition, Rule
from fuzzyweb.rules.variables import Input, NumberInput
from fuzzyweb.web.edits import OTHERWISE
from fuzzyweb.web.frames import questions
from fuzzyweb.web.frames.recipes import NOTHING, Recipe, ready, recipe
from fuzzyweb.web.frames.scene import Scene
from fuzzyweb.web.sources.dataset import Dataset
from fuzzyweb.web.state.model_state import ModelState
from fuzzyweb.web.state.size_chart import SizeChart


def plan(scene: Scene) -> dict[str, Recipe]:
    dataset, shown, worded = scene.dataset, scene.shown, scene.worded
    explanation = reviewed = compared = NOTHING
    if scene.explained:
        explanation = recipe(questions.explanation, worded, scene.explained, scene.view.axes)
    if dataset.split and not scene.training and not scene.untouched:
        reviewed = recipe(questions.review, dataset, shown, scene.view.output)
    if dataset.split and scene.settled:
        compared = recipe(baselines, dataset, len(shown.book.rules))
    return {
        "book": recipe(book, worded, scene.training),
        "explanation": explanation,
        "review": scene.later("review", reviewed) if scene.heavy else reviewed,
        "baselines": scene.later("baselines", compared),
        "sizes": ready(sizes(scene.size_chart)),
    }


def book(state: ModelState, training: bool) -> dict[str, Any]:
    model = state.book
    rules, used = () if state.is_random else model.rules, model.used_terms
    nothing_found = state.phase == "finished" and not model.rules and not model.off
    return {
        "draft": state.draft,
        "rules": [_rule(rule.number, rule) for rule in rules],
        "off": [_rule(rule.number, rule) for rule in model.off],
        "otherwise": _rule(OTHERWISE, model.otherwise),
        "text": None if training or state.is_random else str(model),
        "remark": NO_RULES if nothing_found else None,
        "terms": {
            variable.name: terms(variable, used)
            for variable in (model.used_inputs if training else model.inputs)
            if isinstance(variable, NumberInput)
        },
    }


def sizes(chart: SizeChart | None) -> dict[str, Any] | None:
    if not chart:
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


def terms(variable: Input, used: Set[tuple[str, str]]) -> list[dict[str, Any]]:
    if isinstance(variable, NumberInput):
        terms = [vars(term) for term in variable.terms]
    else:
        terms = [{"name": name} for name in variable.categories]
    return [{**term, "used": (variable.name, term["name"]) in used} for term in terms]
